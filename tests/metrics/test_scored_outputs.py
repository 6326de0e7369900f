"""Probabilities, numbers and label sets against scikit-learn and SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from support import codes, exactly, refusal, value, values

import nofluke

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
seeds = st.integers(0, 10_000)
QUICK = {"resamples": 20}


def binary(seed, n=60, decimals=1):
    rng = np.random.default_rng(seed)
    gold = np.append([0, 1, 0, 1], rng.integers(2, size=n - 4))
    return gold, *(np.clip(rng.normal(0.4 + 0.2 * gold, 0.25), 0, 1).round(decimals) for _ in "ab")


@given(seeds)
def test_binary_scores_equal_scikit_learn(seed):
    gold, scores, _ = binary(seed)
    theirs = [sk.roc_auc_score, sk.average_precision_score, sk.log_loss, sk.brier_score_loss]
    ours = values(gold, scores, "roc_auc", "average_precision", "log_loss", "brier", **QUICK)
    assert ours == exactly([metric(gold, scores) for metric in theirs])


@given(seeds)
def test_multiclass_scores_equal_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    gold, scores = np.arange(40) % 4, rng.dirichlet(np.ones(4), 40)
    theirs = [
        sk.roc_auc_score(gold, scores, multi_class="ovr"),
        sk.average_precision_score(gold, scores),
        sk.log_loss(gold, scores),
        sk.brier_score_loss(gold, scores),
        sk.top_k_accuracy_score(gold, scores, k=2),
        sk.f1_score(gold, scores.argmax(axis=1), average="macro"),
    ]
    names = ["roc_auc", "average_precision", "log_loss", "brier", "top_k_accuracy@2", "macro_f1"]
    assert values(gold, scores, *names, **QUICK) == exactly(theirs)


@given(seeds)
def test_curves_and_calibration_equal_scikit_learn(seed):
    gold, scores, _ = binary(seed, decimals=2)
    result = nofluke.score(gold, scores, metrics="calibration_error", curves=True)
    roc, recall, reliability = ([np.array(curve.x), np.array(curve.y)] for curve in result.curves)
    assert np.array(roc) == exactly(
        np.array(sk.roc_curve(gold, scores, drop_intermediate=False)[:2])
    )
    assert np.array(recall)[::-1, ::-1] == exactly(
        np.array(sk.precision_recall_curve(gold, scores)[:2])
    )
    true, stated = calibration_curve(gold, scores, n_bins=10)
    assert np.array(reliability) == exactly(np.array([stated, true]))
    sizes = np.bincount(np.searchsorted(np.linspace(0, 1, 11)[1:-1], scores))
    assert result.scores[0].value == exactly(
        np.average(abs(true - stated), weights=sizes[sizes > 0])
    )


def test_delong_equals_its_definition():
    gold, a, b = binary(0)
    wins = [(np.sign(s[gold == 1][:, None] - s[gold == 0]) + 1) / 2 for s in (a, b)]
    gap = wins[1] - wins[0]
    error = np.sqrt(sum(gap.mean(axis).var(ddof=1) / gap.shape[1 - axis] for axis in (0, 1)))
    (ours,) = nofluke.compare(gold, {"a": a, "b": b}, metrics="roc_auc").differences
    assert (ours.test, ours.standard_error) == ("delong", exactly(error))
    assert ours.p == exactly(2 * stats.t.sf(abs(gap.mean()) / error, 59))


def test_the_threshold_is_not_chosen_on_the_items_it_is_scored_on():
    gains = []
    for seed in range(40):
        gold, scores, _ = binary(seed, decimals=6)
        precision, recall, thresholds = sk.precision_recall_curve(gold, scores)
        f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
        (ours,) = nofluke.score(gold, scores, metrics="threshold_fbeta").scores
        assert ours.details["threshold"] in [
            exactly(t) for t in thresholds[f1[:-1] > f1.max() - 1e-12]
        ]
        assert value(
            gold, scores, f"threshold_fbeta(threshold={ours.details['threshold']})"
        ) == exactly(f1.max())
        gains.append(f1.max() - ours.value)
    assert np.mean(gains) > 0.02


@pytest.mark.parametrize(
    "lines",
    [
        ["neg,pos", "0.9,0.1", "0.3,0.7", "0.2,0.8", "0.4,0.6"],
        [
            "id,prob_pos,prob_neg,prediction",
            "1,0.1,0.9,neg",
            "2,0.7,0.3,pos",
            "3,0.8,0.2,pos",
            "4,0.6,0.4,pos",
        ],
        ["id,prediction,probability", "1,neg,0.1", "2,pos,0.7", "3,pos,0.8", "4,pos,0.6"],
        ["0.1", "0.7", "0.8", "0.6"],
    ],
)
def test_tables_of_probabilities(write, lines):
    assert value(["neg", "neg", "pos", "pos"], write("p.csv", lines), "roc_auc") == 0.75


def test_gold_and_probabilities_in_one_table(write):
    result = nofluke.score(
        write("p.csv", ["y_true,y_prob", "0,0.1", "0,0.7", "1,0.8", "1,0.6"]), **QUICK
    )
    assert (result.task, result.scores[0].value) == ("probabilities", 0.75)


def test_margins_rank_but_are_no_probabilities():
    assert value([0, 0, 1], [-1.5, 0.5, 2.5], "roc_auc") == 1
    assert "needs probabilities" in refusal(value, [0, 0, 1], [-1.5, 0.5, 2.5], "log_loss")
    assert "item 2" in refusal(value, [0, 0, 1], [0.1, "nan", 0.5], "roc_auc", task="probabilities")


@given(seeds, st.sampled_from([0, 1e6]))
def test_regression_equals_scipy_and_scikit_learn(seed, offset):
    rng = np.random.default_rng(seed)
    gold = rng.normal(size=30).round(1) + offset
    output = (gold + rng.normal(size=30)).round(1)
    theirs = [
        m(gold, output) for m in (sk.mean_absolute_error, sk.root_mean_squared_error, sk.r2_score)
    ]
    theirs += [m(gold, output)[0] for m in (stats.pearsonr, stats.spearmanr, stats.kendalltau)]
    assert values(
        gold, output, "mae", "rmse", "r2", "pearson", "spearman", "kendall", **QUICK
    ) == exactly(theirs)


def test_a_constant_output_has_no_correlation():
    result = nofluke.compare(
        [0.1, 0.5, 0.7], {"a": [0.3] * 3, "b": [0.2, 0.4, 0.9]}, metrics=["pearson", "spearman"]
    )
    assert [s.value is None for s in result.scores] == [True, False] * 2
    assert "undefined-score" in codes(result) and result.differences[0].p is None


def test_recomputing_agrees_with_scipys_resampling():
    rng = np.random.default_rng(0)
    gold = rng.normal(size=40)
    a, b = gold + rng.normal(size=(2, 40)) * [[1.0], [0.7]]

    def gap(a, b, gold=gold, axis=-1):
        ranks = [stats.rankdata(side, axis=axis) for side in np.broadcast_arrays(gold, a, b)]
        return (
            stats.pearsonr(ranks[0], ranks[2], axis=axis)[0]
            - stats.pearsonr(ranks[0], ranks[1], axis=axis)[0]
        )

    options = {"metrics": "spearman", "resamples": 10_000, "test": "permutation", "interval": "bca"}
    (ours,) = nofluke.compare(gold, {"a": a, "b": b}, **options).differences
    assert ours.p == pytest.approx(
        stats.permutation_test(
            (a, b), gap, permutation_type="samples", random_state=np.random.default_rng(0)
        ).pvalue,
        abs=0.03,
    )
    theirs = stats.bootstrap((a, b, gold), gap, paired=True, random_state=np.random.default_rng(0))
    assert (ours.low, ours.high) == pytest.approx(
        theirs.confidence_interval, abs=0.2 * theirs.standard_error
    )


@given(seeds, st.booleans())
def test_label_sets_equal_scikit_learn(seed, as_lists):
    gold, output = (
        np.vstack([np.ones(4), side]).astype(int)
        for side in np.random.default_rng(seed).random((2, 20, 4)) < 0.4
    )
    theirs = [sk.accuracy_score(gold, output), sk.jaccard_score(gold, output, average="samples")]
    theirs += [
        sk.f1_score(gold, output, average=average)
        for average in ("samples", "micro", "macro", "weighted")
    ]
    if as_lists:
        gold, output = (
            [{"wxyz"[i] for i in np.flatnonzero(row)} for row in side] for side in (gold, output)
        )
    names = ["subset_accuracy", "jaccard", "sample_f1", "micro_f1", "macro_f1", "weighted_f1"]
    assert values(gold, output, *names) == exactly(theirs)


@pytest.mark.parametrize(
    "cells",
    [["a|b", "a", "b", ""], ['"a,b"', "a", "b", ""], ["\"['a', 'b']\"", "['a']", "['b']", "[]"]],
)
def test_lists_in_a_column(write, cells):
    gold = write("gold.csv", ["id,labels", *(f"{i},{cell}" for i, cell in enumerate(cells))])
    result = nofluke.score(gold, [["a"], ["a"], ["a", "b"], []])
    assert (result.task, result.scores[0].value) == ("multilabel", 0.75)
