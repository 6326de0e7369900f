import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import make_classification
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import (
    GridSearchCV,
    PredefinedSplit,
    cross_val_predict,
    cross_val_score,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import ExtraTreeClassifier
from statsmodels.stats.multitest import multipletests
from support import DATA, ROOT, codes, exactly, needs_data, refusal

import nofluke

X, Y = make_classification(120, 6, n_informative=3, flip_y=0.15, random_state=0)
MODELS = {"bayes": GaussianNB(), "near": KNeighborsClassifier(1)}

pytestmark = pytest.mark.usefixtures("write")


def by_sklearn(result, model, scoring="accuracy", y=Y):
    splits = map(PredefinedSplit, result.assignments)
    return np.array([cross_val_score(model, X, y, cv=cv, scoring=scoring) for cv in splits])


@pytest.mark.parametrize(("test", "j"), [("auto", 4), ("nadeau-bengio", 12)])
def test_folds_predictions_and_the_corrected_test_equal_the_references(test, j):
    result = nofluke.cross_validate(
        MODELS, X, Y, folds=4, repeats=3, fold_test=test, metrics=["accuracy", "macro_f1"]
    )
    a, b = (by_sklearn(result, model) for model in MODELS.values())
    stage = result.development
    assert stage.folds[0].values == exactly(a.ravel().tolist())
    assert stage.score("near").value == exactly(b.mean())
    pooled = [
        cross_val_predict(GaussianNB(), X, Y, cv=PredefinedSplit(f)) for f in result.assignments
    ]
    assert [list(p.values) for p in result.predictions[:3]] == [p.tolist() for p in pooled]
    macro = next(f for f in stage.folds if (f.system, f.metric) == ("bayes", "macro_f1"))
    assert macro.pooled == exactly(np.mean([f1_score(Y, p, average="macro") for p in pooled]))
    error = np.sqrt((1 / j + 30 / 90) * (b - a).var(ddof=1))
    d = stage.difference("bayes", "near")
    assert d.p == exactly(2 * stats.t.sf(abs((b - a).mean()) / error, 11))
    assert (d.low, d.high) == exactly(stats.t.interval(0.95, 11, (b - a).mean(), error))
    assert len(set(result.assignments)) == 3
    assert ("liberal-test" in codes(result)) is (test != "auto")


def test_the_5x2_tests_equal_their_published_formulas():
    t, f = (nofluke.cross_validate(MODELS, X, Y, fold_test=name) for name in ("5x2cv", "5x2cv-f"))
    d = by_sklearn(t, MODELS["near"]) - by_sklearn(t, MODELS["bayes"])
    squares = ((d - d.mean(axis=1, keepdims=True)) ** 2).sum(axis=1)
    assert t.development.differences[0].p == exactly(
        2 * stats.t.sf(abs(d[0, 0]) / np.sqrt(squares.mean()), 5)
    )
    assert f.development.differences[0].p == exactly(
        stats.f.sf((d**2).sum() / (2 * squares.sum()), 10, 5)
    )


def test_equal_models_and_perfect_scores_keep_honest_intervals():
    x = Y[:, None] + 0.0
    stage = nofluke.cross_validate({"a": MODELS["near"], "b": MODELS["near"]}, x, Y).development
    d = stage.difference("a", "b")
    assert d.p == 1 and d.low < 0 < d.high
    assert stage.score("a").low == exactly(
        stats.binomtest(120, 120).proportion_ci(method="wilson").low
    )


def test_probabilities_and_numbers_equal_sklearn():
    result = nofluke.cross_validate(LogisticRegression(), X, Y, metrics="roc_auc", folds=3)
    assert result.development.scores[0].value == exactly(
        by_sklearn(result, LogisticRegression(), "roc_auc").mean()
    )
    y = X[:, 0] ** 2
    result = nofluke.cross_validate(LinearRegression(), X, y, metrics="mae")
    expected = by_sklearn(result, LinearRegression(), "neg_mean_absolute_error", y)
    assert result.development.scores[0].value == exactly(-expected.mean())


def overlap(train, gold, inputs):
    seen = {text.split()[0] for text in train}
    return ["seen" if text.split()[0] in seen else "new" for text in inputs]


def test_groups_and_duplicates_never_train_their_own_test_items():
    gold, groups = ["new"] * 40, [i // 4 for i in range(40)]
    for texts, group in (
        ([f"g{g} text {i}" for i, g in enumerate(groups)], groups),
        ([f"g{g} text" for g in groups], None),
    ):
        result = nofluke.cross_validate(overlap, texts, gold, group=group, task="labels")
        assert set(result.predictions[0].values) == {"new"}


def test_a_class_smaller_than_k():
    gold = ["a"] * 117 + ["b"] * 3
    assert "'b' (3)" in refusal(nofluke.cross_validate, GaussianNB(), X, gold, stratify=True)
    assert "small-class" in codes(nofluke.cross_validate(GaussianNB(), X, gold))


def test_nested_tuning_cannot_see_the_outer_fold():
    """The right setting would be perfect on one outer fold, and is useless on its training data."""
    x = np.arange(120)[:, None]
    first = np.array(nofluke.cross_validate(GaussianNB(), x, Y, folds=3).assignments[0]) == 1

    def model(train, gold, inputs, cheat):
        rows = inputs[:, 0]
        return np.where(first[rows], Y[rows], 1 - Y[rows]) if cheat else np.zeros(len(rows), int)

    result = nofluke.cross_validate(model, x, Y, folds=3, tune={"cheat": [True, False]})
    assert (result.choices[0].fold, result.choices[0].settings) == ("fold 1", {"cheat": False})


def test_tuning_on_dev_equals_a_grid_search_and_leaves_the_test_set_unread():
    grid = {"n_neighbors": [1, 5, 15]}
    options = {"dev": (X[60:90], Y[60:90]), "tune": grid, "metrics": "accuracy"}
    unread = nofluke.cross_validate(
        KNeighborsClassifier(), X[:60], Y[:60], test_set="absent.csv", **options
    )
    assert unread.test is None and {"test-unread", "tuned-on-dev"} <= codes(unread)
    search = GridSearchCV(KNeighborsClassifier(), grid, cv=PredefinedSplit([-1] * 60 + [0] * 30))
    best = search.fit(X[:90], Y[:90]).best_params_
    result = nofluke.cross_validate(
        KNeighborsClassifier(), X[:60], Y[:60], test_set=(X[90:], Y[90:]), final=True, **options
    )
    assert result.choices[0].settings == best
    assert result.test.scores[0].value == exactly(
        KNeighborsClassifier(**best).fit(X[:60], Y[:60]).score(X[90:], Y[90:])
    )


def test_variants_and_seeds_make_a_grid_scored_as_compare_would():
    result = nofluke.cross_validate(
        ExtraTreeClassifier(random_state=9),
        X[:60],
        Y[:60],
        dev=(X[60:], Y[60:]),
        variants={"max_depth": [1, 4]},
        seeds=[0, 1, 2],
    )
    runs = {
        f"max_depth={depth}": nofluke.Runs(
            ExtraTreeClassifier(max_depth=depth, random_state=s).fit(X[:60], Y[:60]).predict(X[60:])
            for s in range(3)
        )
        for depth in (1, 4)
    }
    assert result.development.differences == nofluke.compare(Y[60:], runs).differences


def knower(train, gold, inputs, components):
    """Each component knows the answers to its own share of the items."""
    shares = {"big": range(40), "small": range(40, 52), "idle": ()}
    known = {n for name in components for n in shares[name]}
    return [("ab" if (n := int(text.split()[1])) in known else "ba")[n % 2] for text in inputs]


def items(word):
    return [f"{word} {n}" for n in range(100)], ["a", "b"] * 50


def ablation(**options):
    return nofluke.ablate(
        knower,
        ["idle", "small", "big"],
        *items("train"),
        dev=items("dev"),
        metrics="accuracy",
        **options,
    )


def test_an_ablation_with_known_drops():
    costs = {"big": 1, "small": 30, "idle": 1}
    outside = {"rival": ["a"] * 100, "paper": 0.9}
    human = ["b"] * 10 + ["a", "b"] * 45
    result = ablation(
        test_set=items("test"), final=True, systems=outside, human=human, costs=costs, worth=0.01
    )
    assert [(c.name, c.earns_cost) for c in result.components] == [
        ("big", "yes"),
        ("small", "no"),
        ("idle", "unclear"),
    ]
    for field in ("drop", "gain", "test_drop"):
        assert [getattr(c, field).delta for c in result.components] == exactly([0.4, 0.12, 0])
    raw = [stats.binomtest(0, 40).pvalue, stats.binomtest(0, 12).pvalue, 1]
    assert [c.drop.p_adjusted for c in result.components] == pytest.approx(
        multipletests(raw, method="holm")[1]
    )
    assert [result.test.score(name).value for name in ("rival", "human", "majority")] == [
        0.5,
        0.95,
        0.5,
    ]
    assert "paper (published)" in str(result)


def test_components_can_be_settings_of_an_estimator():
    off = {"neighbours": {"n_neighbors": 1}}
    result = nofluke.ablate(KNeighborsClassifier(9), off, X, Y, metrics="accuracy")
    twin = nofluke.cross_validate(
        {"a": KNeighborsClassifier(1), "b": KNeighborsClassifier(9)}, X, Y
    )
    assert result.components[0].drop.p == twin.development.differences[0].p


def test_the_final_run_goes_through_the_plan(write):
    test = write("test.tsv", ["text\tlabel", *map("\t".join, zip(*items("test"), strict=True))])
    nofluke.plan(test, metric="accuracy", against="base", margin=0.05)
    assert ablation(test_set=test).plan is None and not Path("test.ledger").exists()
    assert "seals" in refusal(nofluke.cross_validate, overlap, test)
    standing = ablation(test_set=test, final=True).plan
    assert standing.successes == ("full",) and standing.n_outputs == 4
    assert standing.history[0].gap == 0


def counter(train, gold, inputs):
    """Right on as many items as it was trained on."""
    assert gold.count("a") == gold.count("b")
    return [("ab" if n < len(train) else "ba")[n % 2] for n in range(len(inputs))]


def test_a_learning_curve_with_known_points():
    result = nofluke.learning_curve(
        counter, *items("train"), dev=items("dev"), sizes=[10, 0.5, 0.8]
    )
    assert [(p.n_train, p.score.value) for p in result.points] == [
        (n, exactly(n / 100)) for n in (10, 50, 80)
    ]
    assert all(p.score.low < p.score.value < p.score.high for p in result.points)
    assert result.points[2].gain.verdict == "better"
    assert "cannot train on 500" in refusal(
        nofluke.learning_curve, counter, *items("train"), sizes=[10, 500]
    )


def test_a_curve_over_folds_ends_at_the_cross_validated_score():
    curve = nofluke.learning_curve(MODELS, X, Y, sizes=[0.25, 1])
    whole = nofluke.cross_validate(MODELS, X, Y).development
    assert curve.points[1].score.value == whole.score("bayes").value
    assert curve.between[1].p == whole.differences[0].p


def tags(n_first_wrong, n_others_wrong):
    return [
        ["V" if i < n_first_wrong else "N", *["N" if i < n_others_wrong else "V"] * 3]
        for i in range(200)
    ]


def first_tag(outputs):
    return ["statement" if row[0] == "N" else "order" for row in outputs]


def test_an_intrinsic_gain_may_carry_over_be_lost_or_reverse():
    systems = {
        "old": tags(40, 80),
        "carried": tags(10, 80),
        "lost": tags(40, 10),
        "reversed": tags(70, 10),
    }
    truth = ["statement"] * 190 + ["order"] * 10
    result = nofluke.downstream(tags(0, 0), systems, first_tag, truth, against="old", margin=0.05)
    assert [t.outcome for t in result.transfers] == ["carries over", "lost", "reverses"]
    oracle = result.extrinsic.score("oracle")
    assert (oracle.value, oracle.role) == (0.95, "ceiling")
    assert result.extrinsic.difference("oracle", "old").p is None
    scores = [
        [stage.score(name).value for name in systems]
        for stage in (result.intrinsic, result.extrinsic)
    ]
    assert scores[1] == exactly([0.75, 0.9, 0.75, 0.6])
    assert result.kendall_tau == exactly(stats.kendalltau(*scores).statistic)


def test_a_downstream_command_gets_each_file(write):
    (
        write("gold.txt", ["a", "b"] * 10),
        write("old.txt", ["a"] * 20),
        write("upper.txt", ["A", "B"] * 10),
    )
    write("up.py", "import sys; print(open(sys.argv[1]).read().upper())")
    write(
        "x.toml",
        'experiment = "downstream"\ngold = "gold.txt"\nsystems = ["old.txt"]\n'
        'stage = ["{python}", "up.py", "{input}"]\ndownstream_gold = "upper.txt"',
    )
    assert [nofluke.run("x.toml").extrinsic.score(name).value for name in ("old", "oracle")] == [
        0.5,
        1,
    ]


@pytest.mark.parametrize(
    "kind", ["split", "audit", "plan", "crossvalidation", "ablation", "learningcurve", "downstream"]
)
def test_every_result_renders_and_loads(kind):
    result = nofluke.load(ROOT / f"tests/stored/{kind}-1.json")
    for extension in ("json", "md", "tex", "html", "csv", "txt"):
        result.save(f"result.{extension}")
        assert len(Path(f"result.{extension}").read_text("utf-8")) > 100
    assert nofluke.load("result.json") == result
    assert max(map(len, str(result).splitlines())) <= 80


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('experiment = "ablation"', "Did you mean ablate?"),
        ('experiment = "ablate"\ncomponent = []', "Did you mean components?"),
        ('experiment = "ablate"\nfolds = "5"', "wrong type"),
        ('experiment = "ablate"\nfinal = true', "unknown key 'final'"),
        ('experiment = "cross_validate"\nmodel = "a.py:b"', "the key train is missing"),
        ("version = 2", "newer"),
        ("experiment =", "line 1"),
    ],
)
def test_faults_in_the_file_are_named(write, cli, text, message):
    done = cli("run", write("x.toml", [text]))
    assert done.status == 2 and "x.toml" in done.err and message in done.err


@needs_data
def test_the_tagger_runs_on_a_treebank_and_scores_as_the_ud_scorer_counts(cli):
    shutil.copy(ROOT / "examples/pos/tagger.py", ".")
    described = (ROOT / "examples/pos/ablation.toml").read_text().partition("components =")[0]
    Path("x.toml").write_text(described + 'components = ["suffix"]\n')
    train, dev = (DATA / f"ud/fr_sequoia-{name}.conllu" for name in ("dev", "test"))
    stage = cli("run", "x.toml", "--train", train, "--dev", dev, "--json").json["development"]
    values = {score["system"]: score["value"] for score in stage["scores"]}
    assert values["base"] == values["majority"] == exactly(2132 / 10048)
    assert values["full"] > 0.7


@needs_data
def test_a_text_classifier_on_real_tweets_equals_sklearn():
    from sklearn.feature_extraction.text import CountVectorizer
    from sklearn.naive_bayes import MultinomialNB
    from sklearn.pipeline import make_pipeline

    files = [DATA / f"classification/emotion/train_{name}.txt" for name in ("text", "labels")]
    model = make_pipeline(CountVectorizer(), MultinomialNB())
    result = nofluke.cross_validate(model, *files, metrics="macro_f1")
    texts, labels = (file.read_text("utf-8").split("\n")[:-1] for file in files)
    cv = PredefinedSplit(result.assignments[0])
    assert result.development.scores[0].value == exactly(
        cross_val_score(model, texts, labels, cv=cv, scoring="f1_macro").mean()
    )
