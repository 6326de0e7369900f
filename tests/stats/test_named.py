"""Tests by name, intervals and corrections, against SciPy and statsmodels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats as sp
from statsmodels.stats import contingency_tables, multitest, proportion, weightstats
from support import codes, exactly

import nofluke
from nofluke import stats

seeds = st.integers(0, 10_000)
sides = st.sampled_from(["two-sided", "greater", "less"])
THEIR_SIDE = {"two-sided": "two-sided", "greater": "larger", "less": "smaller"}
counts = st.integers(1, 60)


def test_textbook_values(cli):
    assert cli("stats", "binomial", 17, 40, "--json").json["p"] == pytest.approx(0.4296, abs=5e-5)
    normal = cli("stats", "binomial", 580, 1000, "--test", "z", "--interval", "wald", "--json").json
    assert [round(normal["statistic"], 2), round(normal["low"], 4), round(normal["high"], 4)] == [
        5.06,
        0.5494,
        0.6106,
    ]


@given(st.integers(0, 60), counts, sides)
def test_one_proportion(k, rest, side):
    n = k + rest
    assert stats.binomial(k, n, rate=0.3, alternative=side).p == exactly(
        sp.binomtest(k, n, 0.3, side).pvalue
    )
    theirs = proportion.proportions_ztest(k, n, 0.3, THEIR_SIDE[side], prop_var=0.3)[1]
    assert stats.binomial(k, n, rate=0.3, test="z", alternative=side).p == exactly(theirs)
    for ours, method in {
        "wald": "normal",
        "clopper-pearson": "beta",
        "agresti-coull": "agresti_coull",
    }.items():
        found = stats.binomial(k, n, interval=ours)
        assert (found.low, found.high) == exactly(
            proportion.proportion_confint(k, n, method=method)
        )


@given(counts, counts, counts, counts, sides)
def test_two_proportions(a, not_a, b, not_b, side):
    given, table = (a, a + not_a, b, b + not_b), [[b, not_b], [a, not_a]]
    fisher = stats.proportions(*given, alternative=side)
    assert fisher.p == exactly(sp.fisher_exact(table, side).pvalue)
    theirs = proportion.confint_proportions_2indep(*given[2:], *given[:2], method="newcomb")
    assert (fisher.low, fisher.high) == exactly(theirs)
    theirs = proportion.proportions_ztest(
        [b, a], [given[3], given[1]], alternative=THEIR_SIDE[side]
    )
    assert stats.proportions(*given, test="z", alternative=side).p == exactly(theirs[1])
    chi2 = sp.chi2_contingency(table, correction=False).pvalue
    assert [stats.proportions(*given, test="chi2").p, stats.table(table).p] == exactly([chi2, chi2])


@given(counts, counts)
def test_mcnemar(a, b):
    exact, chi2 = (
        contingency_tables.mcnemar([[0, a], [b, 0]], exact=e).pvalue for e in (True, False)
    )
    # statsmodels' correction overshoots where the counts are equal.
    mid = exact - sp.binom.pmf(a, a + b, 0.5)
    wanted = [exact, mid, chi2] if a != b else [1, 1, 1]
    assert [stats.mcnemar(a, b, test=test).p for test in ("exact", "mid-p", "chi2")] == exactly(
        wanted
    )


def test_a_table_file(write):
    found = stats.table(write("t.csv", "group,x,y,z\nold,30,10,20\nnew,15,25,20\n"))
    table = [[30, 10, 20], [15, 25, 20]]
    assert (found.p, found.estimate) == exactly(
        (sp.chi2_contingency(table).pvalue, sp.contingency.association(table))
    )
    assert found.low < found.estimate < found.high


@settings(max_examples=25)
@given(seeds, sides, st.booleans())
def test_tests_on_numbers(seed, side, ties):
    a, b = np.random.default_rng(seed).normal([[0], [0.8]], 3, (2, 25)).round(0 if ties else 8)
    moved = b - a
    paired = {
        "t": sp.ttest_rel(b, a, alternative=side).pvalue,
        "z": weightstats.ztest(moved, alternative=THEIR_SIDE[side])[1],
        "sign": sp.binomtest(
            int((moved > 0).sum()), int((moved != 0).sum()), alternative=side
        ).pvalue,
        "wilcoxon": sp.wilcoxon(moved[moved != 0], alternative=side).pvalue,
    }
    apart = {
        "welch": sp.ttest_ind(b, a, equal_var=False, alternative=side).pvalue,
        "mann-whitney": sp.mannwhitneyu(b, a, alternative=side).pvalue,
    }
    which = {"greater": "better", "less": "worse"}.get(side, side)
    for test, p in (paired | apart).items():
        found = (stats.paired if test in paired else stats.independent)(
            a, b, test=test, alternative=side
        )
        assert found.p == exactly(p)
        assert found.low <= found.estimate <= found.high
        compared = nofluke.compare(scores={"a": a, "b": b}, test=test, alternative=which)
        assert compared.differences[0].p == exactly(p)
    one = stats.one_sample(a, mean=1, alternative=side)
    assert one.p == exactly(sp.ttest_1samp(a, 1, alternative=side).pvalue)
    welch = stats.independent(a, b[:9])
    assert (welch.low, welch.high) == exactly(
        tuple(sp.ttest_ind(b[:9], a, equal_var=False).confidence_interval())
    )


def test_rank_effect_sizes():
    a, b = np.random.default_rng(0).integers(6, size=(2, 30))
    moved = (b - a)[b != a]
    ranks = sp.rankdata(abs(moved))
    assert stats.paired(a, b, test="wilcoxon").estimate == exactly(
        ranks @ np.sign(moved) / ranks.sum()
    )
    assert stats.independent(a, b, test="mann-whitney").estimate == exactly(
        (np.sign(b[:, None] - a).mean() + 1) / 2
    )


@pytest.mark.parametrize("side", ["two-sided", "greater", "less"])
def test_permutation_tests(side):
    a, b = np.random.default_rng(1).normal([[0], [0.6]], size=(2, 8))
    options = {"alternative": side, "n_resamples": np.inf}
    theirs = sp.permutation_test((b - a,), np.mean, permutation_type="samples", **options)
    assert stats.paired(a, b, alternative=side).p == exactly(theirs.pvalue)
    theirs = sp.permutation_test((b, a), lambda x, y, axis: x.mean(axis) - y.mean(axis), **options)
    assert stats.independent(a, b, test="permutation", alternative=side).p == pytest.approx(
        theirs.pvalue, abs=0.02
    )


@settings(max_examples=15)
@given(seeds)
def test_many_systems(seed):
    scores = np.random.default_rng(seed).integers(4, size=(4, 30))
    assert stats.many(dict(zip("abcd", scores, strict=True))).p == exactly(
        sp.friedmanchisquare(*scores).pvalue
    )
    cochran = stats.many(dict(zip("abcd", scores % 2, strict=True)), test="cochran")
    assert cochran.p == exactly(contingency_tables.cochrans_q(scores.T % 2).pvalue)


@settings(max_examples=15)
@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_corrections(p):
    for ours, method in {"bonferroni": "bonferroni", "bh": "fdr_bh", "by": "fdr_by"}.items():
        assert stats.correct(p, correction=ours).p_adjusted == exactly(
            multitest.multipletests(p, method=method)[1]
        )


def test_failed_assumptions_draw_a_warning():
    assert "assumption" in codes(stats.binomial(1, 8, test="z")) & codes(
        stats.one_sample([0] * 9 + [50])
    )
    assert not stats.one_sample(np.random.default_rng(0).normal(size=50)).warnings


def test_constant_data_give_null_not_nan():
    for found in (stats.one_sample([2, 2, 2]), stats.independent([1, 1], [2, 2])):
        assert found.p is None and "undefined-interval" in codes(found)
    assert all(
        stats.paired([1, 2], [1, 2], test=t).p == 1
        for t in ("t", "sign", "wilcoxon", "permutation")
    )
    assert stats.proportions(0, 5, 0, 9, test="z").p == 1
    assert stats.binomial(0, 100_000).p > 0


@pytest.mark.parametrize(
    ("arguments", "fragment"),
    [
        ("binomial 41 40", "above its total"),
        ("binomial 4 40 --rate 50", "0 to 1"),
        ("mcnemar 5 6 --n 10", "above its total"),
        ("correct 0.1 1.2", "not between 0 and 1"),
        ("correct 0.1 nan", "NaN"),
        ("correct 0.1 0.2 --correction max-t", "needs the outputs"),
        ("one-sample one.txt", "fewer than 2"),
        ("paired two.txt three.txt", "3 lines"),
    ],
)
def test_bad_input(cli, write, arguments, fragment):
    write("one.txt", [1]), write("two.txt", [1, 2]), write("three.txt", [1, 2, 3])
    done = cli("stats", *arguments.split())
    assert done.status == 2 and fragment in done.err


def test_an_interval_around_any_statistic():
    values = np.random.default_rng(0).normal(size=200)
    assert nofluke.interval([1] * 20).low == pytest.approx(0.8389, abs=5e-5)
    found = nofluke.interval(values, np.std)
    assert found.estimate == values.std()
    assert found.high - found.low == pytest.approx(2 * 1.96 * values.std() / 20, rel=0.2)
    # Copies of an item tell nothing new, once they are known to share a cluster.
    copies = nofluke.interval(np.repeat(values, 5).tolist(), np.std, cluster=np.arange(1000) // 5)
    assert (copies.low, copies.high, copies.n) == exactly((found.low, found.high, 200))


def test_rounding_noise_is_no_difference():
    assert all(
        stats.paired([0.3] * 20, [0.1 + 0.2] * 20, test=t).p == 1 for t in ("sign", "wilcoxon", "t")
    )
    assert stats.paired([10.1, 20.2, 30.3, 70.7], [10.2, 20.3, 30.4, 70.8], test="t").p is None
