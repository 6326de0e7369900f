"""Metrics for per-item scores that another tool has computed."""

from collections.abc import Sequence

import numpy as np

from nofluke.core.arrays import owners
from nofluke.core.errors import InputError, check_choice
from nofluke.core.notices import Notice, listed
from nofluke.core.rows import Rows
from nofluke.core.shapes import Scores
from nofluke.metrics.metric import UNBOUNDED, UNIT_RANGE, Scorer, each
from nofluke.metrics.names import print_name
from nofluke.metrics.registry import register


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


def _item_means(gold: Scores, output: Scores, measure: str, unscored: float) -> Rows:
    attempts = output.measures[measure]
    values = np.where(np.isnan(attempts.values), unscored, attempts.values)
    sums = np.bincount(owners(attempts.offsets), values, len(output))
    return Rows.of_columns(sums / np.diff(attempts.offsets), 1)


@register("mean", "scores", reference="arithmetic", bounds=UNBOUNDED)
def mean(
    gold: Scores,
    outputs: Sequence[Scores],
    *,
    of: str | None = None,
    higher_is_better: bool = True,
) -> Scorer:
    """The mean of per-item scores, such as pass/fail, COMET or a rating.

    An item's repeats are averaged first, so each item counts once. `of` names the score where
    there are several. Set `higher_is_better=false` for a loss or an error count.
    """
    measure = choose_measure(outputs, "mean", of)
    values = np.concatenate([output.measures[measure].values for output in outputs])
    given = values[~np.isnan(values)]
    low, high = float(given.min(initial=0)), float(given.max(initial=0))
    # Scores that merely happen to lie between 0 and 1 are not known to be bounded by them.
    graded = bool(np.isin(given, (0, 0.5, 1)).all())
    worst = low if higher_is_better else max(high, float(graded))
    settings: dict[str, object] = {"of": measure}
    notices = []
    if len(given) < len(values):
        settings["unscored"] = worst
        notices = [Notice("unscored-value", f"An item with no score counts as {worst:g}.")]
    return Scorer(
        each(_item_means, measure, worst),
        settings=settings,
        notices=notices,
        bounds=UNIT_RANGE if graded else None,
        higher_is_better=higher_is_better,
    )
