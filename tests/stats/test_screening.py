import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import binom, fisher_exact, t
from support import exactly, refusal

from nofluke import stats


def test_noise_gives_raw_hits_at_chance_and_none_after_correction():
    results = []
    for seed in range(6):
        table = np.random.default_rng(seed).normal(size=(1001, 200))
        results.append(
            stats.screen(
                {f"f{i}": c for i, c in enumerate(table)} | {"id": np.arange(200)}, "f0", alpha=0.01
            )
        )
    assert results[0].expected_by_chance == 10
    low, high = binom.interval(0.999, 6000, 0.01)
    assert low <= sum(r.n_raw for r in results) <= high
    assert sum(r.n_significant > 0 for r in results) <= 1


def test_a_covariate_explains_a_feature_away_as_regression_does():
    rng = np.random.default_rng(0)
    length, genre = rng.normal(size=300), rng.choice(list("pqr"), 300)
    x, y = length + rng.normal(size=(2, 300))
    rows = [
        dict(zip(("x", "y", "length", "genre"), row, strict=True))
        for row in zip(x, y, length, genre, strict=True)
    ]
    assert stats.screen(rows, "y", features=["x"]).n_significant == 1
    (ours,) = stats.screen(rows, "y", covariates=["length", "genre"]).features
    theirs = sm.OLS(y, np.column_stack([x, np.ones(300), length, genre == "q", genre == "r"])).fit()
    rest_x, rest_y = (sm.OLS(side, theirs.model.exog[:, 1:]).fit().resid for side in (x, y))
    error = max(theirs.bse[0], np.linalg.norm(rest_x * rest_y) / (rest_x @ rest_x))
    p = 2 * t.sf(abs(theirs.params[0]) / error, theirs.df_resid)
    assert (ours.effect, ours.p) == exactly((theirs.params[0], p))


@pytest.mark.parametrize("classes", ["ny", "nmy"])
def test_a_planted_word_is_found_by_an_exact_test(cli, write, classes):
    rng = np.random.default_rng(0)
    labels = rng.choice(list(classes), 600)
    has = rng.random(600) < np.where(labels == "y", 0.3, 0.02)
    texts = [
        " ".join(f"w{w}" for w in rng.integers(300, size=10)) + " Great!" * int(h) for h in has
    ]
    path = write("t.csv", ["text,label", *map(",".join, zip(texts, labels, strict=True))])
    top = cli("stats", "screen", path, "--outcome", "label", "--text", "text", "--json").json[
        "features"
    ][0]
    table = [[((has == h) & ((labels == "y") == y)).sum() for y in (1, 0)] for h in (1, 0)]
    tests = 1 if len(classes) == 2 else 3
    assert (top["name"], top["outcome"], top["count"]) == ("great", "y", has.sum())
    assert top["p"] == pytest.approx(
        2 * tests * fisher_exact(table, "greater").pvalue, rel=1e-6, abs=0
    )
    assert top["effect"] == exactly((labels[has] == "y").mean() - (labels[~has] == "y").mean())


def test_bad_tables():
    assert "varies" in refusal(stats.screen, [{"x": n, "label": "a"} for n in range(9)], "label")
    assert "item 3" in refusal(
        stats.screen, [{"x": x, "label": x} for x in (1, 2, None, 4, 5)], "label"
    )


def test_one_extreme_item_or_a_wider_scatter_is_no_evidence():
    assert (
        stats.screen({"y": ["p"] * 20 + ["n"] * 980, "f": [2] + [0] * 999}, "y").features[0].p > 0.1
    )
    wider = {"y": [11, -9] * 20 + [1, -1] * 1980, "f": [1] * 40 + [0] * 3960}
    assert stats.screen(wider, "y", kind="numeric").features[0].p > 0.4


def test_records_and_rare_classes():
    assert [
        f.name
        for f in stats.screen([{"k": i % 2, "f": i // 2 % 2} for i in range(100)], "k").features
    ] == ["f"]
    table = {
        "y": ["a"] * 495 + ["b"] * 495 + ["c"] * 10,
        "f": [1] * 495 + [0] * 505,
        "c": [0, 1] * 500,
    }
    assert stats.screen(table, "y", covariates=["c"]).n_significant == 1
