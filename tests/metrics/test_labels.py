import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as sk
from support import by_system, codes, exactly, refusal, value, values

import nofluke

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
label = st.sampled_from(["a", "b", "猫", "NA", "x y", "q,(r)"])
items = st.lists(st.tuples(label, label | st.just("")), max_size=30).map(lambda x: [("a", "a"), *x])


@given(items, st.sampled_from(["micro", "macro", "weighted"]), st.sampled_from(["gold", "all"]))
def test_averages_equal_scikit_learn(pairs, average, classes):
    gold, output = map(list, zip(*pairs, strict=True))
    labels = sorted({*gold, *(output if classes == "all" else ())} - {""})
    options = {"labels": labels, "average": average, "zero_division": 0}
    names = [f"{average}_{m}(classes={classes})" for m in ("precision", "recall", "f1")]
    ours = values(gold, output, *names, f"{average}_fbeta(beta=0.5,classes={classes})")
    theirs = sk.precision_recall_fscore_support(gold, output, **options)[:3]
    assert ours == exactly([*theirs, sk.fbeta_score(gold, output, beta=0.5, **options)])


@given(items)
def test_whole_matrix_metrics_equal_scikit_learn(pairs):
    gold, output = map(list, zip(("b", "a"), *pairs, strict=True))
    theirs = [
        sk.accuracy_score,
        sk.balanced_accuracy_score,
        sk.matthews_corrcoef,
        sk.cohen_kappa_score,
    ]
    ours = values(gold, output, "accuracy", "balanced_accuracy", "mcc", "cohen_kappa")
    assert ours == exactly([metric(gold, output) for metric in theirs])


@given(items)
def test_per_class_equals_scikit_learn(pairs):
    gold, output = map(list, zip(*pairs, strict=True))
    rows = nofluke.score(gold, {"s": output}, per_class=True).per_class
    theirs = sk.precision_recall_fscore_support(
        gold, output, labels=sorted(set(gold)), zero_division=0
    )
    assert (
        exactly(np.array(theirs))
        == np.array([[r.precision, r.recall, r.f1, r.support] for r in rows]).T
    )


def test_a_worked_confusion_matrix():
    matrix = [[100, 2, 15], [0, 104, 30], [30, 40, 70]]
    gold, output = np.divmod(np.repeat(np.arange(9), np.ravel(matrix)), 3)
    ours = values(gold, output, "accuracy", "precision(class=0)", "recall(class=0)")
    assert ours == exactly([274 / 391, 100 / 130, 100 / 117])


@pytest.mark.parametrize(
    ("name", "scores", "stated"),
    [("macro_f1", [0.7333, 0.8333], "a/b|"), ("macro_f1(classes=all)", [0.4889, 0.5556], "a/b/c|")],
)
def test_every_system_gets_the_same_classes(name, scores, stated):
    result = nofluke.score(list("aabb"), {"A": list("aaba"), "B": list("aabc")}, metrics=name)
    assert [s.value for s in result.scores] == pytest.approx(scores, abs=5e-5)
    assert all(f"classes:{stated}" in s.signature for s in result.scores)
    assert {"unknown-labels", "rare-class"} <= codes(result)


def test_a_class_can_be_left_out():
    gold, output = list("aabbnnnn"), list("abbnnnan")
    theirs = sk.f1_score(gold, output, labels=["a", "b"], average="micro")
    assert values(gold, output, "micro_f1(exclude=n)", "micro_f1(classes=a|b)") == exactly(
        [theirs] * 2
    )


def test_f1_takes_the_positive_class_or_asks():
    assert value([1, 1, 0, 0], [1, 0, 0, 0], "f1") == exactly(2 / 3)
    assert "f1(class=" in refusal(value, list("aabb"), list("abbb"), "f1")
    assert "Did you mean joy?" in refusal(value, ["joy", "fear"], ["joy", "joy"], "f1(class=joyy)")


def test_zero_over_zero_is_a_stated_convention_or_undefined():
    result = nofluke.score(
        list("aab"), list("aac"), metrics=["precision(class=b)", "recall(class=c)"]
    )
    assert [s.value for s in result.scores] == [0, None]
    assert {"zero-division", "undefined-score"} <= codes(result)


def test_baselines_equal_a_constant_and_a_simulated_guesser():
    gold = np.repeat(["a", "b", "c"], [60, 30, 10])
    result = nofluke.compare(gold, {"s": gold[::-1]})
    scores = by_system(result)
    constant = sk.f1_score(gold, ["a"] * 100, average="macro")
    assert scores["majority", "accuracy"].value == 0.6
    assert scores["majority", "macro_f1"].value == exactly(constant)
    many = np.tile(gold, 1000)
    guessed = sk.f1_score(
        many, np.random.default_rng(0).choice(["a", "b", "c"], len(many)), average="macro"
    )
    assert scores["random", "macro_f1"].value == pytest.approx(guessed, abs=0.005)
    tests = {(d.a, d.b, d.metric): d for d in result.baseline_differences}
    assert len(tests) == 4
    assert tests["random", "s", "accuracy"].test == "jackknife-t"
    assert tests["majority", "s", "accuracy"].verdict == "worse"
