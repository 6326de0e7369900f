"""Metrics for classifiers that give a score or a probability for each class."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from nofluke.core.arrays import Floats, Ints, divide
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice
from nofluke.core.rows import Rows, dense, tally
from nofluke.core.shapes import Labels, Probabilities
from nofluke.metrics.classes import find_class, positive_class, rare_classes
from nofluke.metrics.metric import FROM_ZERO, Scorer, each, mean_rows
from nofluke.metrics.ordering import Ties
from nofluke.metrics.registry import register

_SKLEARN = "scikit-learn"


def scored_classes(gold: Labels, wanted: str | None = None) -> tuple[int, ...]:
    """The named class, the positive one of two, or else each of gold's."""
    if wanted is not None:
        return (find_class(wanted, gold.classes),)
    if len(gold.classes) == 2:
        try:
            return (positive_class(gold.classes, gold.support().tolist(), None),)
        except InputError:
            return (1,)
    return tuple(np.flatnonzero(gold.support()).tolist())


def _truth_and_scores(gold: Labels, output: Probabilities, chosen: tuple[int, ...]) -> Rows:
    return Rows.of(np.column_stack([gold.codes, output.scores[:, chosen]]))


def _auc(ties: Ties, positive: Floats, weights: Floats) -> Floats:
    hits, misses = ties.totals(weights * positive), ties.totals(weights * (1 - positive))
    wins = np.einsum("ij,ij->i", hits, np.cumsum(misses, axis=1) - misses / 2)
    return divide(wins, hits.sum(axis=1) * misses.sum(axis=1))


def _average_precision(ties: Ties, positive: Floats, weights: Floats) -> Floats:
    hits = ties.from_the_top(weights * positive)
    precision = divide(hits, ties.from_the_top(weights), 0.0)
    return divide((np.diff(hits, axis=1, prepend=0) * precision).sum(axis=1), hits[:, -1])


def _by_class(rows: Floats, chosen: tuple[int, ...]) -> list[tuple[Ties, Floats]]:
    return [(Ties(rows[:, i]), (rows[:, 0] == c).astype(float)) for i, c in enumerate(chosen, 1)]


def _prepare(
    rows: Floats, chosen: tuple[int, ...], measure: Callable[..., Floats]
) -> Callable[[Floats], Floats]:
    classes = _by_class(rows, chosen)
    return lambda weights: np.mean(
        [measure(*each_class, weights) for each_class in classes], axis=0
    )


def _delong_effects(rows: Floats, chosen: tuple[int, ...]) -> Floats:
    effects = np.zeros(len(rows))
    for ties, positive in _by_class(rows, chosen):
        m, n = positive.sum(), len(rows) - positive.sum()
        if min(m, n) < 2:
            return np.full(len(rows), np.nan)
        placement = np.where(
            positive, ties.midranks(1 - positive) / n, 1 - ties.midranks(positive) / m
        )
        size = np.where(positive, m, n)
        effects += (placement - placement @ positive / m) / np.sqrt(size * (size - 1))
    return effects / len(chosen)


@register(
    "roc_auc",
    "probabilities",
    reference=_SKLEARN,
    summary="The chance that a positive item outscores a negative one; ties count half.",
    fixed={"measure": _auc},
)
@register(
    "average_precision",
    "probabilities",
    reference=_SKLEARN,
    summary="Precision at each threshold, weighted by the gain in recall.",
    fixed={"measure": _average_precision},
)
def _ranking_quality(
    gold: Labels,
    outputs: Sequence[Probabilities],
    *,
    measure: Callable[..., Floats],
    class_: str | None = None,
) -> Scorer:
    """With more than two classes, the mean over gold's classes of each against the rest, unless
    `class` names one. `--curves` gives the ROC and precision-recall curves.
    """
    chosen = scored_classes(gold, class_)
    support = gold.support()
    return Scorer(
        each(_truth_and_scores, chosen),
        settings={
            "class": "/".join(gold.classes[c] for c in chosen) if len(chosen) < 10 else "each"
        },
        notices=rare_classes(gold.classes, support, np.flatnonzero(support)),
        recompute=partial(_prepare, chosen=chosen, measure=measure),
        influence=partial(_delong_effects, chosen=chosen) if measure is _auc else None,
    )


def _need_probabilities(outputs: Sequence[Probabilities], metric: str) -> None:
    if not all(output.normalised for output in outputs):
        raise InputError(
            f"{metric} needs probabilities, but these scores do not lie in 0 to 1 and sum to 1",
            "Apply a softmax or sigmoid, or use roc_auc or average_precision.",
        )


def _surprise(gold: Labels, output: Probabilities) -> Rows:
    tiny = np.finfo(float).eps
    return mean_rows(
        -np.log(np.clip(output.scores[np.arange(len(gold)), gold.codes], tiny, 1 - tiny))
    )


@register("log_loss", "probabilities", reference=_SKLEARN, bounds=FROM_ZERO, higher_is_better=False)
def log_loss(gold: Labels, outputs: Sequence[Probabilities]) -> Scorer:
    """The mean of -ln(the true class's probability), with 0 raised to 2.2e-16."""
    _need_probabilities(outputs, "log_loss")
    return Scorer(each(_surprise))


def _squared_error(gold: Labels, output: Probabilities) -> Rows:
    errors = (output.scores - (gold.codes[:, None] == np.arange(len(gold.classes)))) ** 2
    return mean_rows(errors.sum(axis=1) / (2 if len(gold.classes) == 2 else 1))


@register("brier", "probabilities", reference=_SKLEARN, bounds=(0.0, 2.0), higher_is_better=False)
def brier(gold: Labels, outputs: Sequence[Probabilities]) -> Scorer:
    """The mean squared error of the probabilities, summed over classes; halved for two classes."""
    _need_probabilities(outputs, "brier")
    return Scorer(each(_squared_error))


def confidence_bins(gold: Labels, output: Probabilities, bins: int) -> tuple[Ints, Floats, Floats]:
    """Each item's bin, the probability that was stated, and whether it came true."""
    if len(gold.classes) == 2:
        (positive,) = scored_classes(gold)
        stated, true = output.scores[:, positive], gold.codes == positive
    else:
        stated, true = output.scores.max(axis=1), output.scores.argmax(axis=1) == gold.codes
    return np.linspace(0, 1, bins + 1)[1:-1].searchsorted(stated), stated, true.astype(float)


def _gaps(gold: Labels, output: Probabilities, bins: int) -> Rows:
    place, stated, true = confidence_bins(gold, output, bins)
    gaps = dense(tally(np.arange(len(gold)), place, (len(gold), bins), stated - true))
    return Rows.of(np.column_stack([np.ones(len(gold)), gaps]))


@register(
    "calibration_error",
    "probabilities",
    reference="scikit-learn's calibration_curve",
    higher_is_better=False,
)
def calibration_error(gold: Labels, outputs: Sequence[Probabilities], *, bins: int = 10) -> Scorer:
    """Expected calibration error: the gap between stated probability and observed rate.

    The mean over items of their bin's absolute gap, with bins of equal width. It is about the
    positive class where there are two, and about the likeliest class otherwise.
    """
    _need_probabilities(outputs, "calibration_error")
    if not 1 <= bins <= 100:
        raise InputError(f"bins={bins} is not valid for calibration_error", "Use 1 to 100.")
    message = (
        "Binned calibration error is biased upwards, by up to about "
        f"{0.4 * (bins / len(gold)) ** 0.5:.1%} here, and its interval does not allow for that."
    )
    return Scorer(
        each(_gaps, bins),
        lambda totals: divide(abs(totals[..., 1:]).sum(axis=-1), totals[..., 0]),
        notices=[Notice("biased-metric", message)],
    )


def _in_top(gold: Labels, output: Probabilities, k: int) -> Rows:
    own = output.scores[np.arange(len(gold)), gold.codes][:, None]
    later = np.arange(len(gold.classes)) > gold.codes[:, None]
    return mean_rows(((output.scores > own) | ((output.scores == own) & later)).sum(axis=1) < k)


@register("top_k_accuracy", "probabilities", reference=_SKLEARN)
def top_k_accuracy(gold: Labels, outputs: Sequence[Probabilities], *, k: int = 1) -> Scorer:
    """The share of items whose class is among the k best; of tied classes the later comes first."""
    return Scorer(each(_in_top, k))
