import math

import numpy as np
import pytest
from statsmodels.stats.power import TTestPower
from support import codes, refusal

import nofluke


def study(rng, n, raters, difference, taste=0.0):
    scores = rng.normal(0, 1, (n, 1, 1)) + rng.normal(0, 0.5, (n, 1, 2))
    scores = (
        scores
        + rng.normal(0, taste, (raters, 2))
        + rng.normal([0, difference], 0.7, (n, raters, 2))
    )
    item, rater, system = np.indices(scores.shape).reshape(3, -1)
    return {"item": item, "rater": rater, "system": system, "rating": scores.ravel()}


def test_a_panel_of_the_planned_size_is_that_reliable():
    rng = np.random.default_rng(0)
    ratings = rng.normal(size=3000) + rng.normal(0, 1.3, (30, 3000))
    plan = nofluke.budget({"p": ratings[0], "q": ratings[1]}, level="interval").plan
    first, second = ratings[2 : 2 + 2 * plan.per_item].reshape(2, plan.per_item, -1).mean(axis=1)
    assert plan.per_item == 7
    assert np.corrcoef(first, second)[0, 1] == pytest.approx(plan.reliability, abs=0.02)


def test_items_for_power_are_statsmodels():
    plan = nofluke.budget(agreement=0.4, sd=1.2, difference=0.3, per_item=3).plan
    sd = math.sqrt(2 * 1.2**2 * (0.4 + 0.6 / 3))
    assert plan.n_items == math.ceil(TTestPower().solve_power(0.3 / sd, power=0.8, alpha=0.05))
    assert plan.n_judgements == plan.n_items * 2 * 3
    wins = nofluke.budget(agreement=0.4, difference=0.1).plan
    assert wins.n_items == math.ceil(TTestPower().solve_power(0.2, power=0.8, alpha=0.05))


def test_a_study_of_the_planned_size_has_that_power():
    rng = np.random.default_rng(1)
    plan = nofluke.budget(study(rng, 500, 8, 0), difference=0.5, per_item=8).plan
    results = (nofluke.rank(study(rng, plan.n_items, 8, 0.5)) for _ in range(100))
    assert np.mean([r.differences[0].verdict == "better" for r in results]) == pytest.approx(
        0.8, abs=0.11
    )


def test_items_cannot_make_up_for_few_raters():
    pilot = study(np.random.default_rng(2), 100, 6, 0, taste=0.5)
    few, many = (nofluke.budget(pilot, difference=0.3, raters=n) for n in (3, 200))
    assert few.plan.n_items is None
    assert "more-raters-needed" in codes(few)
    assert many.plan.n_items < 400


def test_hours_and_money():
    options = {"items": 900, "per_item": 3, "test_share": 0.1, "adjudicate": 0.2, "fee": 0.2}
    plan = nofluke.budget(agreement=0.5, seconds=30, wage=20, **options).plan
    assert (plan.n_judgements, plan.n_tests, plan.n_adjudications) == (2700, 300, 180)
    assert (plan.hours, plan.cost) == pytest.approx((28, 28 * 20 * 1.2))
    assert nofluke.budget(agreement=0.5, price=0.05, **options).plan.cost == pytest.approx(
        3360 * 0.06
    )


def test_the_pilot_gives_the_disputed_share():
    pilot = {"p": list("xxyyxy"), "q": list("xxyyxx"), "r": list("xxyyyx")}
    assert nofluke.budget(pilot, items=600, per_item=3).plan.n_adjudications == 200


def test_bad_plans_are_refused():
    assert "no better than chance" in refusal(
        nofluke.budget, {"p": list("xyxy"), "q": list("yxyx")}
    )
    assert "either a pilot" in refusal(nofluke.budget)
    assert "--seconds" in refusal(nofluke.budget, agreement=0.5, wage=10)
    assert "reliability must be" in refusal(nofluke.budget, agreement=0.5, reliability=1)
