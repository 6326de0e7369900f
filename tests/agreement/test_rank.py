import evalica
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_rel, zscore
from statsmodels.stats.multitest import multipletests
from support import codes, exactly, refusal

import nofluke

WINNERS = {"left": evalica.Winner.X, "right": evalica.Winner.Y, "tie": evalica.Winner.Draw}


def games(rows):
    return pd.DataFrame(rows, columns=["left", "right", "winner"])


def rated(scores):
    """From an array of items x raters x systems."""
    return pd.DataFrame(
        [(i, f"r{r}", f"s{s}", v) for (i, r, s), v in np.ndenumerate(scores)],
        columns=["item", "rater", "system", "rating"],
    )


def played(rng, merit, n, side=0.0):
    left, right = rng.random((n, len(merit))).argsort(axis=1)[:, :2].T
    won = merit[left] - merit[right] + side + rng.logistic(size=n) > 0
    return games(zip(map(str, left), map(str, right), np.where(won, "left", "right"), strict=True))


@given(
    st.lists(st.tuples(st.permutations("pqrs"), st.sampled_from(list(WINNERS))), max_size=40),
    st.sampled_from(["half", "drop"]),
)
def test_bradley_terry_is_evalica_s(drawn, ties):
    cycle = [(a, b, "left") for a, b in ("pq", "qr", "rs", "sp")]
    table = games(cycle + [(*order[:2], winner) for order, winner in drawn])
    theirs = evalica.bradley_terry(
        table.left,
        table.right,
        [WINNERS[winner] for winner in table.winner],
        tie_weight=0.5 * (ties == "half"),
        tolerance=1e-13,
        limit=10_000,
    ).scores
    logs = np.log(theirs) - np.log(theirs).mean()
    ours = {s.system: s.strength for s in nofluke.rank(table, ties=ties).scores}
    assert ours == pytest.approx(logs.to_dict(), abs=1e-6)


def test_errors_and_position_bias_follow_a_clustered_logit():
    rng = np.random.default_rng(0)
    table = played(rng, np.array([0, 0.5, 1]), 3000, side=0.4).assign(item=np.arange(3000) // 5)
    x = np.column_stack([1.0 * (table.left == s) - (table.right == s) for s in "12"])
    y, options = table.winner == "left", {"cov_type": "cluster", "cov_kwds": {"groups": table.item}}
    plain, sided = (sm.Logit(y, own).fit(disp=0, **options) for own in (x, sm.add_constant(x)))
    result = nofluke.rank(table)
    gap = next(d for d in result.differences if {d.a, d.b} == {"0", "2"})
    assert abs(gap.delta) == pytest.approx(plain.params.iloc[1], abs=1e-6)
    assert gap.high - gap.low == pytest.approx(np.ptp(plain.conf_int().iloc[1]), rel=0.01)
    bias = result.position_bias
    odds = [np.log(p / (1 - p)) for p in (bias.low, bias.high)]
    assert odds == pytest.approx(sided.conf_int().iloc[0].tolist(), abs=0.003)
    assert "position-bias" in codes(result)


def test_with_fixed_raters_it_is_the_paired_t_test():
    scores = np.random.default_rng(1).normal([0, 0.1, 1], 1, (30, 4, 3))
    result = nofluke.rank(rated(scores), fixed_raters=True)
    means = scores.mean(axis=1)
    tests = [ttest_rel(means[:, b], means[:, a]) for a, b in ((0, 1), (0, 2), (1, 2))]
    assert [d.p for d in result.differences] == pytest.approx([t.pvalue for t in tests])
    assert [d.low for d in result.differences] == pytest.approx(
        [t.confidence_interval().low for t in tests]
    )
    adjusted = multipletests([t.pvalue for t in tests], method="holm")[1]
    assert [d.p_adjusted for d in result.differences] == pytest.approx(adjusted)
    assert [(s.rank, s.rank_low, s.rank_high) for s in result.scores] == [
        (1, 1, 1),
        (2, 2, 3),
        (3, 2, 3),
    ]
    flipped = nofluke.rank(rated(-scores), fixed_raters=True, lower_is_better=True)
    assert [d.verdict for d in flipped.differences] == [d.verdict for d in result.differences]
    assert flipped.scores[0].system == "s2"


def test_raters_tastes_count_as_in_the_crossed_anova():
    rng = np.random.default_rng(2)
    gaps = rng.normal(0, 1, (80, 1)) + np.array([2, 0.2, 1, -0.8, 0.6]) + rng.normal(0, 1, (80, 5))
    result = nofluke.rank(rated(np.stack([0 * gaps, gaps], axis=2)))
    items, raters = gaps.mean(axis=1, keepdims=True), gaps.mean(axis=0)
    residual = ((gaps - items - raters + gaps.mean()) ** 2).sum() / (79 * 4)
    variance = items.var(ddof=1) / 80 + raters.var(ddof=1) / 5 - residual / 400
    assert result.scores[0].standard_error == pytest.approx(variance**0.5, rel=0.02)
    assert result.differences[0].verdict == "inconclusive"
    assert "raters-matter" in codes(result)


def test_normalising_by_rater():
    scores = np.random.default_rng(3).normal([0, 0.5], 1, (20, 3, 2)) * [[1], [5], [20]] + [
        [0],
        [50],
        [9],
    ]
    table = rated(scores).sample(frac=0.8, random_state=0)
    z = table.assign(z=table.groupby("rater").rating.transform(lambda v: zscore(v, ddof=1)))
    means = z.groupby(["system", "item"])[["z", "rating"]].mean().groupby("system").mean()
    for s in nofluke.rank(table, normalise="z").scores:
        assert [s.value, s.mean] == pytest.approx(means.loc[s.system].tolist())


def test_ratings_in_words_need_their_order():
    table = rated(np.array([[[1, 2]], [[2, 3]], [[1, 3]]]))
    words = table.assign(rating=table.rating.map({1: "bad", 2: "fair", 3: "good"}))
    assert nofluke.rank(words, scale="bad,fair,good").scores == nofluke.rank(table).scores
    assert "--scale" in refusal(nofluke.rank, words)


def test_best_worst_scaling(write):
    rows = [
        "option1,option2,option3,best,worst",
        "a,b,c,a,c",
        "b,d,a,a,b",
        "c,d,b,d,c",
        "d,c,a,d,a",
    ]
    result = nofluke.rank(write("bws.csv", rows))
    assert {s.system: s.value for s in result.scores} == pytest.approx(
        {"d": 2 / 3, "a": 1 / 3, "b": -1 / 3, "c": -2 / 3}
    )
    assert (result.position_bias.value, result.position_bias.expected) == (0.5, exactly(1 / 3))
    assert "line 2" in refusal(nofluke.rank, write("bad.csv", [rows[0], "a,b,c,a,a"]))


def test_a_graph_in_two_parts_is_refused():
    message = refusal(nofluke.rank, games([("p", "q", "left"), ("r", "s", "tie")]))
    assert "2 disconnected parts: 'p' and 'q'; 'r' and 's'" in message


@pytest.mark.parametrize("others", [[], [("q", "r", "left"), ("r", "q", "left")]])
def test_a_system_that_never_loses(others):
    result = nofluke.rank(games([("p", "q", "left"), ("q", "p", "right")] * 8 + others * 4))
    best = result.scores[0]
    assert (best.system, best.win_rate.value) == ("p", 1)
    assert best.low < best.value
    assert 0 < best.strength < 5
    assert "never-loses" in codes(result)


def test_a_few_wins_or_only_ties_prove_nothing():
    for rows in ([("p", "q", "left")] * 4, [("p", "q", "tie")] * 30):
        result = nofluke.rank(games(rows))
        assert result.differences[0].verdict == "inconclusive"
        assert result.scores[0].low < 0.5 < result.scores[0].high
        assert "sides-not-shuffled" in codes(result)
    same = nofluke.rank(rated(np.arange(10.0).repeat(4).reshape(10, 2, 2)))
    assert same.differences[0].p == 1


def test_every_way_to_write_a_winner(write):
    spellings = [
        ["left,right,winner", "p,q,left", "q,p,left", "q,p,right", "p,q,tie"],
        [
            "model_a,model_b,winner",
            "p,q,model_a",
            "q,p,model_a",
            "q,p,model_b",
            "p,q,tie (bothbad)",
        ],
        ["system_a,system_b,choice", "p,q,A", "q,p,A", "q,p,B", "p,q,Same"],
        ["left,right,winner", "p,q,p", "q,p,q", "q,p,p", "p,q,tie"],
    ]
    for rows in spellings:
        best = nofluke.rank(write("games.csv", rows)).scores[0]
        assert (best.system, best.value) == ("p", 0.625)
    unclear = write("games.csv", ["system_a,system_b,winner", "A,B,A", "B,A,A"])
    assert "sides or systems" in refusal(nofluke.rank, unclear)
    assert "line 3" in refusal(nofluke.rank, write("games.csv", [*spellings[0][:2], "p,q,r"]))


def test_agreement_on_preferences_follows_systems_not_sides():
    rows = [(n, "x", "p", "q", side) for n, side in enumerate(["left", "right"] * 3)]
    rows += [(n, "y", "q", "p", side) for n, side in enumerate(["right", "left"] * 3)]
    table = pd.DataFrame(rows, columns=["item", "rater", "left", "right", "winner"])
    assert nofluke.agree(table).coefficients[0].value == nofluke.rank(table).agreement.value == 1
    assert [row.label for row in nofluke.aggregate(table).labels] == ["p", "q"] * 3


def test_a_dict_of_columns_and_repeated_tuples():
    assert nofluke.rank({"left": ["p"], "right": ["q"], "winner": ["left"]}).scores[0].low is None
    choices = {"rater": list("xyxy"), "option1": list("abad"), "option2": list("babb")}
    choices |= {"option3": list("ccda"), "best": list("aadd"), "worst": list("ccbb")}
    result = nofluke.rank(choices)
    assert (result.n_items, result.agreement.value) == (2, 1)
    assert "only test questions or dropped ties" in refusal(
        nofluke.rank, games([("p", "q", "tie")]), ties="drop"
    )


def shuffled_pairs(names):
    """The later of two names wins nine times in ten, on either side."""
    rng, rows = np.random.default_rng(0), []
    for item in range(90):
        pair = rng.choice(len(names), 2, replace=False)
        for rater in "pqr":
            left, right = rng.permutation(pair)
            winner = "left" if (left > right) == (rng.random() < 0.9) else "right"
            sides = {"left": names[left], "right": names[right], "winner": winner}
            rows.append({"item": item, "rater": rater, **sides})
    return rows


def test_agreement_on_pairs_names_the_winner():
    result = nofluke.agree(shuffled_pairs(["old", "new"]))
    (skew,) = (n.message for n in result.warnings if n.code == "skewed-classes")
    assert "are 'new'" in skew


def test_agreement_on_pairs_does_not_depend_on_how_names_sort():
    first, second = (shuffled_pairs(names) for names in ("abcd", "cadb"))
    assert nofluke.rank(first).agreement.value == pytest.approx(
        nofluke.rank(second).agreement.value
    )
    assert nofluke.agree(first).coefficients[0].value == pytest.approx(
        nofluke.rank(second).agreement.value
    )


def test_coin_flips_on_outputs_seen_once_agree_by_chance():
    rng = np.random.default_rng(0)
    rows = [
        {
            "item": item,
            "rater": rater,
            "left": f"{a}{item}",
            "right": f"{b}{item}",
            "winner": winner,
        }
        for item in range(300)
        for rater, (a, b) in zip("pqr", ("ab", "ba", "ab"), strict=True)
        for winner in [str(rng.choice(["left", "right"]))]
    ]
    assert abs(nofluke.agree(rows, ceiling=False).coefficients[0].value) < 0.1


def test_a_rating_off_the_declared_scale_is_refused():
    rows = [
        {"item": i, "system": s, "rating": 99 if i == 3 else i % 5 + 1}
        for i in range(9)
        for s in "ab"
    ]
    assert "'99' is not on the scale" in refusal(nofluke.rank, rows, scale="1-5")


@pytest.mark.parametrize("side", ["left", "right"])
def test_a_system_that_wins_or_loses_every_game_is_no_fluke(side):
    rng = np.random.default_rng(0)
    rows = [
        {"item": item, "rater": f"r{rng.integers(4)}", "left": a, "right": b, "winner": winner}
        for item in range(30)
        for a, b, winner in (
            ("a", "b", side),
            ("a", "c", side),
            ("b", "c", ["left", "right"][item % 2]),
        )
    ]
    *swept, even = nofluke.rank(rows).differences
    for gap in swept:
        assert (gap.p, gap.verdict) == (
            pytest.approx(2 * 0.5**30),
            "worse" if side == "left" else "better",
        )
        # Clopper and Pearson's lower end for 30 of 30 is 0.8843.
        assert min(abs(gap.low), abs(gap.high)) == pytest.approx(np.log(0.8843 / 0.1157), abs=1e-3)
    assert even.verdict == "inconclusive"


def test_a_tiny_study_claims_no_reach_beyond_the_scale(write):
    winners = ["left", "left", "right", "right", "left", "left"]
    rows = (f"{n // 2},r{n % 2},old,new,{winner}" for n, winner in enumerate(winners))
    result = nofluke.rank(write("few.csv", ["item,annotator,left,right,winner", *rows]))
    assert result.differences[0].detectable is None
    assert "too small" in " ".join(str(result).split())
