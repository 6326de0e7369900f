import runpy

import numpy as np
import pandas
import pytest
import sacrebleu
import statsmodels.api as sm
from sklearn.metrics import f1_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from support import HYPOTHESES, REFERENCES, ROOT, codes, exactly, refusal

import nofluke


@pytest.fixture
def data():
    """`new` is better everywhere but in the genre c."""
    rng = np.random.default_rng(0)
    gold, genre = rng.integers(3, size=1500), rng.choice(list("abc"), 1500, p=[0.5, 0.35, 0.15])
    rates = {"old": 0.7, "new": np.where(genre == "c", 0.45, 0.88)}
    return (
        gold,
        {n: np.where(rng.random(1500) < r, gold, (gold + 1) % 3) for n, r in rates.items()},
        genre,
    )


def test_slices_equal_statsmodels_and_flag_a_reversal(data):
    gold, systems, genre = data
    result = nofluke.compare(gold, systems, by={"genre": genre})
    old, new = (answers == gold for answers in systems.values())
    raw = [mcnemar(np.bincount((2 * old + new)[genre == g]).reshape(2, 2)).pvalue for g in "abc"]
    assert [s.differences[0].p_adjusted for s in result.slices] == pytest.approx(
        multipletests(raw, method="holm")[1]
    )
    assert [(s.name, s.size, s.reversed) for s in result.slices] == [
        (g, (genre == g).sum(), g == "c") for g in "abc"
    ]
    assert "c" in result.variations[0].standouts
    assert [v.varies for v in result.variations] == [True, False, True]
    assert "slice-reversal" in codes(result)
    assert result.differences == nofluke.compare(gold, systems).differences


def test_a_slice_is_scored_as_a_test_set_of_its_own():
    result = nofluke.compare(REFERENCES, HYPOTHESES, by=["x", "y", "y"])
    assert result.slices[1].scores[0].value == exactly(
        sacrebleu.corpus_bleu(HYPOTHESES[1:], [REFERENCES[1:]]).score
    )
    gold, output = list("aabbcc"), list("abbbcc")
    result = nofluke.compare(gold, output, metrics="macro_f1", by=list("xxxxyy"))
    assert result.slices[0].scores[0].value == exactly(
        f1_score(gold[:4], output[:4], average="macro")
    )


def test_numbers_are_cut_into_buckets_that_hold_every_item(data):
    gold, systems, _ = data
    result = nofluke.compare(gold, systems, by=[*range(1499), None])
    assert [s.name for s in result.slices][::4] == ["0 to 299", "1200 to 1498"]
    assert (sum(s.size for s in result.slices), result.slices[-1].name) == (1500, "(blank)")


def test_words_are_sliced_by_what_training_says(write):
    train = write("train.txt", ["the/D can/N can/V", "the/D dog/N"])
    gold = write("gold.txt", ["the/D can/V fly/V", "dog/N can/N"])
    output = write("new.txt", ["the/D can/N fly/N", "dog/N can/N"])
    result = nofluke.compare(
        gold, output, train=train, by=["unseen", "ambiguity", "difficulty", "frequency"]
    )
    found = {(s.by, s.name): (s.size, s.scores[0].value) for s in result.slices}
    assert found["unseen", "unseen"] == (1, 0)
    assert found["unseen", "seen"] == found["frequency", "Zipf 8 to 9"] == (4, 0.75)
    assert found["ambiguity", "ambiguous"] == (2, 0.5)
    assert found["difficulty", "hard (most-frequent-tag fails)"] == (2, 0)


def test_unseen_entities_count_the_systems_own_spans(write):
    train = write("train.txt", ["Oslo/B-LOC is/O cold/O"])
    gold = write("gold.txt", ["Oslo/B-LOC and/O Rome/B-LOC or/O Bern/B-LOC"])
    output = write("new.txt", ["Oslo/B-LOC and/B-LOC Rome/B-LOC or/O Bern/O"])
    result = nofluke.compare(gold, output, train=train, by="unseen")
    assert [(s.name, s.size, s.scores[0].value) for s in result.slices] == [
        ("unseen", 2, 0.5),
        ("seen", 1, 1),
    ]


def test_leaked_items_are_named_and_left_out():
    texts = [f"text number {n} is about topic {n * 7} and {n * 3}" for n in range(6)]
    result = nofluke.compare(
        list("ababab"), list("abbbbb"), source=texts, train=list("ab"), train_source=texts[:2]
    )
    assert "leakage" in codes(result)
    assert [(s.name, s.size, s.scores[0].value) for s in result.slices] == [
        ("not in training", 4, 0.5),
        ("leaked", 2, 1),
    ]


def test_adjusted_differences_equal_least_squares():
    rng = np.random.default_rng(0)
    lengths, noise = rng.integers(5, 50, (2, 300)), rng.normal(size=(2, 300))
    lengths[1] += 10
    scores = 0.1 * lengths + noise
    frames = {n: {"score": s, "words": w} for n, s, w in zip("ab", scores, lengths, strict=True)}
    result = nofluke.compare(
        scores={n: pandas.DataFrame(f) for n, f in frames.items()},
        adjust={"own": "words", "shared": lengths[0]},
    )
    assert result.differences[0].verdict == "better"
    for row in result.adjusted:
        x = lengths[1] - lengths[0] if row.at is None else lengths[0] - row.at
        fit = sm.OLS(scores[1] - scores[0], sm.add_constant(x)).fit(cov_type="HC3")
        assert row.delta == exactly(fit.params[0])
        # HC3 is the jackknife up to a factor of (n - 1) / n.
        assert row.high - row.low == pytest.approx(np.ptp(fit.conf_int()[0]), rel=0.03)
    assert result.adjusted[0].low < 0 < result.adjusted[0].high


@pytest.mark.parametrize(
    ("options", "fragment"),
    [
        ({"by": list("xy" * 20)}, "40 values for --by, but there are 1,500"),
        ({"by": list("xy" * 800)}, "1,600"),
        ({"by": [f"id{n}" for n in range(1500)]}, "Is it an id?"),
        ({"by": "lenght"}, "Did you mean length?"),
        ({"by": "length"}, "--source"),
        ({"by": "unseen"}, "--train"),
        ({"adjust": [1] * 1500}, "does not vary"),
    ],
)
def test_bad_input(data, options, fragment):
    assert fragment in refusal(nofluke.compare, data[0], data[1], **options)


def test_a_planted_weakness_is_found_and_noise_is_not():
    simulation = runpy.run_path(str(ROOT / "benchmarks/calibration/analysis.py"))
    rates, cells = simulation["rates"], simulation["CELLS"]
    assert rates(cells[4][0], 10)["found"] >= 0.9
    # At a true rate of 6%, more than 6 of 40 happens once in a hundred.
    assert max(rates(cells[0][0], 40).values()) <= 6 / 40


def test_slicing_by_what_a_system_made_is_warned_of(data):
    gold, systems, genre = data
    frames = {
        name: pandas.DataFrame({"prediction": own, "sure": own == 1, "genre": genre})
        for name, own in systems.items()
    }
    truth = pandas.DataFrame({"label": gold})
    for by, biased in {"prediction": True, "sure": True, "genre": False, "label": False}.items():
        result = nofluke.compare(truth, frames, metrics="accuracy", by=by)
        assert ("slice-by-output" in codes(result)) == biased
    scores = {name: pandas.DataFrame({"score": own}) for name, own in systems.items()}
    assert "the score itself" in refusal(nofluke.compare, scores=scores, by="score")


@pytest.mark.parametrize(
    ("values", "first"),
    [
        (np.arange(1, 21) / 7, "0.143 to 0.571"),
        (1 + np.arange(20) / 70_000, "1 to 1.00004"),
        (np.arange(20) + 20_001, "20001 to 20004"),
    ],
)
def test_buckets_are_named_with_just_enough_digits(values, first):
    result = nofluke.compare(list("ab" * 10), list("ab" * 9 + "ba"), metrics="accuracy", by=values)
    assert result.slices[0].name == first


def test_one_column_of_a_file_of_metadata(write):
    gold = write("gold.csv", ["id,label", "1,a", "2,b", "3,a"])
    write("meta.csv", ["id,genre,author", "3,news,p", "1,chat,q", "2,chat,p"])
    result = nofluke.compare(gold, {"s": list("abb")}, by="meta.csv:genre")
    found = [(s.by, s.name, s.scores[0].value) for s in result.slices]
    assert found == [("genre", "chat", 1), ("genre", "news", 0)]
    assert "meta.csv:author" in refusal(nofluke.compare, gold, {"s": gold}, by="meta.csv")
