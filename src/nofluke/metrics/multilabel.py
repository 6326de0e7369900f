"""Metrics for items with any number of labels."""

from collections.abc import Sequence

import numpy as np

from nofluke.core.arrays import Bools, divide
from nofluke.core.notices import Notice, counted
from nofluke.core.rows import Rows
from nofluke.core.shapes import LabelSets
from nofluke.metrics.classes import (
    AVERAGES,
    averaged_scorer,
    count_rows,
    one_class_scorer,
    register_measures,
)
from nofluke.metrics.metric import Scorer, each, mean_rows
from nofluke.metrics.registry import register

_SKLEARN = "scikit-learn"


def _correct(gold: LabelSets, output: LabelSets) -> Bools:
    ours, its = (s.codes.owners * len(gold.classes) + s.codes.values for s in (gold, output))
    return np.isin(its, ours)


def _class_counts(gold: LabelSets, output: LabelSets) -> Rows:
    right = _correct(gold, output)
    given, truth = ((s.codes.owners, s.codes.values) for s in (output, gold))
    return count_rows(
        len(gold), len(gold.classes), (given[0][right], given[1][right]), given, truth
    )


def _averaged(
    gold: LabelSets,
    outputs: Sequence[LabelSets],
    *,
    measure: str,
    average: str,
    beta: float = 1.0,
    classes: str | None = None,
    exclude: str | None = None,
) -> Scorer:
    """As for labels, counting each label of each item."""
    return averaged_scorer(each(_class_counts), gold, measure, average, beta, classes, exclude)


def _one_class(
    gold: LabelSets,
    outputs: Sequence[LabelSets],
    *,
    measure: str,
    class_: str | None = None,
    beta: float = 1.0,
) -> Scorer:
    """`class` names the label."""
    return one_class_scorer(each(_class_counts), gold, measure, beta, class_)


register_measures("{}", "multilabel", _SKLEARN, "of one label", _one_class)
for _average, _how in AVERAGES.items():
    register_measures(_average + "_{}", "multilabel", _SKLEARN, _how, _averaged, average=_average)


def _by_item(gold: LabelSets, output: LabelSets, measure: str, empty: float) -> Rows:
    shared, sizes = (
        output.codes.sum(_correct(gold, output)),
        gold.codes.lengths + output.codes.lengths,
    )
    if measure == "subset":
        return mean_rows(2 * shared == sizes)
    return mean_rows(divide(shared, sizes / 2 if measure == "f1" else sizes - shared, empty))


@register("subset_accuracy", "multilabel", reference=_SKLEARN)
def subset_accuracy(gold: LabelSets, outputs: Sequence[LabelSets]) -> Scorer:
    """The share of items whose labels are exactly gold's."""
    return Scorer(each(_by_item, "subset", 1.0))


@register(
    "sample_f1",
    "multilabel",
    reference=_SKLEARN,
    summary="The mean over items of 2 shared / (gold + predicted).",
    fixed={"measure": "f1"},
)
@register(
    "jaccard",
    "multilabel",
    reference=_SKLEARN,
    summary="The mean over items of shared / either's labels.",
    fixed={"measure": "jaccard"},
)
def _overlap(
    gold: LabelSets, outputs: Sequence[LabelSets], *, measure: str, empty_is_right: bool = False
) -> Scorer:
    """No label on either side scores 0, as in scikit-learn, or 1 with `empty_is_right`."""
    notices = []
    if not empty_is_right and (count := int((gold.codes.lengths == 0).sum())):
        message = (
            f"Gold has no label for {counted(count, 'item')}. There sample_f1 and jaccard "
            "are 0 even "
            "for the right answer, as in scikit-learn; the option empty_is_right=true makes it 1."
        )
        notices = [Notice("zero-division", message)]
    return Scorer(each(_by_item, measure, float(empty_is_right)), notices=notices)
