"""Metrics for per-item scores that another tool has computed."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from nofluke.core.arrays import Floats, Ragged, divide
from nofluke.core.errors import InputError, check_choice
from nofluke.core.notices import Notice, listed
from nofluke.core.rows import Rows
from nofluke.core.shapes import Scores
from nofluke.metrics.metric import UNBOUNDED, UNIT_RANGE, Scorer, Statistics, each
from nofluke.metrics.names import print_name
from nofluke.metrics.registry import register

_REDUCERS: dict[str, Any] = {"max": max, "min": min, "median": np.median}


def choose_measure(outputs: Sequence[Scores], metric: str, wanted: str | None) -> str:
    names = list(outputs[0].measures)
    if wanted is not None:
        check_choice("score", wanted, names)
        return wanted
    if len(names) > 1:
        raise InputError(
            f"there are several scores for each item: {listed(names, 10)}",
            f"Name one, as in -m '{print_name(metric, {'of': names[0]})}'.",
        )
    return names[0]


def _reduced(attempts: Ragged, reduce: str, unscored: float | None) -> Floats:
    """One value for each item; NaN where it has no attempt that counts."""
    values = attempts.values if unscored is None else np.nan_to_num(attempts.values, nan=unscored)
    if reduce == "mean":
        return divide(attempts.sum(np.nan_to_num(values)), attempts.sum(~np.isnan(values)))
    given = ([v for v in item if v == v] for item in Ragged(values, attempts.offsets).lists())
    return np.array([_REDUCERS[reduce](item) if item else np.nan for item in given])


def _item_means(
    gold: Scores, outputs: Sequence[Scores], measure: str, reduce: str, unscored: float | None
) -> list[Rows]:
    values = np.array([_reduced(output.measures[measure], reduce, unscored) for output in outputs])
    # Every system is scored on the same items.
    counts = ~np.isnan(values).any(axis=0)
    return [Rows.of_columns(np.where(counts, by_item, 0), counts) for by_item in values]


@register("mean", "scores", reference="arithmetic", bounds=UNBOUNDED)
def mean(
    gold: Scores,
    outputs: Sequence[Scores],
    *,
    of: str | None = None,
    higher_is_better: bool = True,
    reduce: Literal["mean", "median", "max", "min"] = "mean",
    unscored: Literal["wrong", "skip"] = "wrong",
) -> Scorer:
    """The mean of per-item scores, such as pass/fail, COMET or a rating.

    An item's repeats are first reduced to one value, so each item counts once. `of` names the
    score where there are several. Set `higher_is_better=false` for a loss or an error count. An
    errored or missing attempt counts as 0, or as the worst score seen if that is worse. Inspect
    leaves such attempts out, which `unscored=skip` repeats: an item that any system has no score
    for is then left out for all.
    """
    measure = choose_measure(outputs, "mean", of)
    values = np.concatenate([output.measures[measure].values for output in outputs])
    given = values[~np.isnan(values)]
    low, high = float(given.min(initial=0)), float(given.max(initial=0))
    # Scores that merely happen to lie between 0 and 1 are not known to be bounded by them.
    graded = bool(np.isin(given, (0, 0.5, 1)).all())
    worst = low if higher_is_better else max(high, float(graded))
    notices = []
    if len(given) < len(values):
        how = f"counts as {worst:g}" if unscored == "wrong" else "is left out, for every system"
        notices = [Notice("unscored-value", f"An item with no score {how}.")]
    return Scorer(
        Statistics(_item_means, (measure, reduce, worst if unscored == "wrong" else None)),
        settings={"of": measure},
        notices=notices,
        details=lambda totals: {"items": totals[1]},
        bounds=UNIT_RANGE if graded else None,
        higher_is_better=higher_is_better,
    )


def _pass_rates(gold: Scores, output: Scores, measure: str, k: int) -> Rows:
    attempts = output.measures[measure]
    tried, failed = attempts.lengths, attempts.sum(attempts.values != 1)
    all_fail = np.ones(len(output))
    for drawn in range(k):
        all_fail *= np.maximum(failed - drawn, 0) / np.maximum(tried - drawn, 1)
    return Rows.of_columns(np.where(tried > 0, 1 - all_fail, 0), tried > 0)


@register("pass", "scores", reference="Chen et al. (2021)")
def pass_at_k(
    gold: Scores, outputs: Sequence[Scores], *, k: int = 1, of: str | None = None
) -> Scorer:
    """The chance that one of k attempts at an item passes, as in `pass@10`.

    The mean over items of 1 - C(n - c, k) / C(n, k), for c passes in n attempts. Only a score of
    1 is a pass.
    """
    measure = choose_measure(outputs, f"pass@{k}", of)
    for output in outputs:
        attempts = output.measures[measure]
        if ((attempts.values < 0) | (attempts.values > 1)).any():
            raise InputError("pass@k needs scores from 0 to 1, with 1 for a pass", "Use mean.")
        scored = attempts.sum(~np.isnan(attempts.values)) > 0
        if len(short := np.flatnonzero(scored & (attempts.lengths < k))):
            raise InputError(
                f"pass@{k} needs {k} attempts at each item, but id {output.ids[short[0]]!r} has "
                f"{attempts.lengths[short[0]]}",
                "Give each attempt a row with the item's id, or lower k.",
            )
    return Scorer(each(_pass_rates, measure, k), settings={"of": measure})
