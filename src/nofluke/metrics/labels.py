"""Metrics for labels: classification and tagging."""

from collections.abc import Sequence

import numpy as np

from nofluke.core.arrays import Floats, divide, owners
from nofluke.core.rows import Rows, distinct_codes
from nofluke.core.shapes import Labels
from nofluke.metrics.classes import (
    AVERAGES,
    averaged_scorer,
    count_rows,
    one_class_scorer,
    register_measures,
    split_counts,
)
from nofluke.metrics.metric import Scorer, each
from nofluke.metrics.registry import register

_SKLEARN = "scikit-learn"


def _by_item(gold: Labels, rows: Rows) -> Rows:
    return rows if gold.offsets is None else rows.sum_by(owners(gold.offsets), len(gold))


def _correct(gold: Labels, output: Labels) -> Rows:
    if output.guess is not None:
        by_class = Rows.of_columns(output.guess, 1)
        return _by_item(gold, by_class.take(gold.codes))
    right = (gold.codes == output.codes).view(np.int8)
    return _by_item(gold, Rows.of_columns([0, 1], 1).take(right))


def _class_counts(gold: Labels, output: Labels) -> Rows:
    k = len(gold.classes)
    if output.guess is not None:
        expected = np.hstack([np.diag(output.guess), np.tile(output.guess, (k, 1)), np.eye(k)])
        return _by_item(gold, Rows(expected, np.arange(k)).take(gold.codes))
    cells, index = distinct_codes(gold.codes.astype(np.int64) * k + output.codes, k * k)
    row, truth, guess = np.arange(len(cells)), cells // k, cells % k
    right = truth == guess
    by_cell = count_rows(len(cells), k, (row[right], truth[right]), (row, guess), (row, truth))
    return _by_item(gold, by_cell.take(index))


CLASS_COUNTS = each(_class_counts)


@register("accuracy", "labels", reference=_SKLEARN)
def accuracy(gold: Labels, outputs: Sequence[Labels]) -> Scorer:
    """The share of items (of tokens, in tagging) whose label equals gold's."""
    return Scorer(each(_correct))


@register("balanced_accuracy", "labels", reference=_SKLEARN)
def balanced_accuracy(gold: Labels, outputs: Sequence[Labels]) -> Scorer:
    """The mean recall of the classes in gold."""
    return _averaged(gold, outputs, measure="recall", average="macro")


def _averaged(
    gold: Labels,
    outputs: Sequence[Labels],
    *,
    measure: str,
    average: str,
    beta: float = 1.0,
    classes: str | None = None,
    exclude: str | None = None,
) -> Scorer:
    """P = correct / predicted, R = correct / gold, F = (1 + b²) P R / (b² P + R); a class's 0/0
    is 0. `classes` is `gold` (the default of macro and weighted means), `all` (also those that
    only some system gives; micro's default) or a list `a|b`; `exclude` takes a list too. Every
    system gets the same classes, whereas scikit-learn lets each system's labels add to them.
    """
    return averaged_scorer(CLASS_COUNTS, gold, measure, average, beta, classes, exclude)


def _one_class(
    gold: Labels,
    outputs: Sequence[Labels],
    *,
    measure: str,
    class_: str | None = None,
    beta: float = 1.0,
) -> Scorer:
    """`class` names it; for labels such as 0 and 1, or no and yes, it is the positive one."""
    return one_class_scorer(CLASS_COUNTS, gold, measure, beta, class_)


register_measures("{}", "labels", _SKLEARN, "of one class", _one_class)
for _average, _how in AVERAGES.items():
    register_measures(_average + "_{}", "labels", _SKLEARN, _how, _averaged, average=_average)


def _beyond_chance(totals: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """n² times: the observed agreement above chance, and each side's and the joint spread."""
    correct, predicted, gold = split_counts(totals)
    n, chance = gold.sum(-1), (predicted * gold).sum(-1)
    spread_predicted = np.maximum(n * n - (predicted**2).sum(-1), 0)
    return correct.sum(-1) * n - chance, spread_predicted, n * n - (gold**2).sum(-1), n * n - chance


def _mcc(totals: Floats) -> Floats:
    above, predicted, gold, _ = _beyond_chance(totals)
    return divide(above, np.sqrt(predicted * gold), 0.0)


def _kappa(totals: Floats) -> Floats:
    above, _, _, room = _beyond_chance(totals)
    return divide(above, room)


@register("mcc", "labels", reference=_SKLEARN, bounds=(-1.0, 1.0))
def mcc(gold: Labels, outputs: Sequence[Labels]) -> Scorer:
    """Matthews' correlation coefficient, for any number of classes (Gorodkin 2004).

    (c n - sum p t) / sqrt((n² - sum p²) (n² - sum t²)), with c correct of n, and p predicted
    and t gold counts by class. It is 0 where either side has only one label.
    """

    def convention(totals: Floats) -> str | None:
        _, predicted, truth, _ = _beyond_chance(totals)
        return None if predicted * truth else "or gold has one label only; its MCC counts as 0"

    return Scorer(CLASS_COUNTS, _mcc, convention=convention)


@register("cohen_kappa", "labels", reference=_SKLEARN, bounds=(-1.0, 1.0))
def cohen_kappa(gold: Labels, outputs: Sequence[Labels]) -> Scorer:
    """Cohen's kappa between the system and gold.

    (accuracy - chance) / (1 - chance), with chance from the two sides' label shares.
    """
    return Scorer(CLASS_COUNTS, _kappa)
