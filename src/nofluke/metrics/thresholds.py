"""F-beta at a decision threshold that was chosen on other data."""

from collections.abc import Sequence

import numpy as np

from nofluke.core.arrays import Floats, divide
from nofluke.core.errors import InputError
from nofluke.core.rows import Rows
from nofluke.core.shapes import Labels, Probabilities
from nofluke.metrics.metric import Scorer, each
from nofluke.metrics.ordering import Ties
from nofluke.metrics.probabilities import scored_classes
from nofluke.metrics.registry import register

_FOLDS = 10


def _f_beta(correct: Floats, predicted: Floats, gold: Floats, beta: float) -> Floats:
    return divide((1 + beta**2) * correct, predicted + beta**2 * gold)


def _best_thresholds(scores: Floats, positive: Floats, weights: Floats, beta: float) -> Floats:
    """For each row of weights, the lowest score that the best cut keeps."""
    ties = Ties(scores)
    correct, predicted = ties.from_the_top(weights * positive), ties.from_the_top(weights)
    quality = np.nan_to_num(_f_beta(correct, predicted, correct[:, -1:], beta))
    return ties.values[::-1][quality.argmax(axis=1)]


def _counts(
    gold: Labels, output: Probabilities, target: int, beta: float, threshold: float | None
) -> Rows:
    """Columns: correct, predicted, gold, 1, and the threshold to use on other data."""
    scores, positive = output.scores[:, target], (gold.codes == target).astype(float)
    if threshold is None:
        # Shuffling a sorted order makes the folds random, yet independent of the rows' order.
        fold = np.empty(len(scores), np.int64)
        fold[np.lexsort((positive, scores))] = (
            np.random.default_rng(0).permutation(len(fold)) % _FOLDS
        )
        others = (fold != np.arange(_FOLDS + 1)[:, None]).astype(float)
        thresholds = _best_thresholds(scores, positive, others, beta)
        chosen, threshold = scores >= thresholds[fold], float(thresholds[_FOLDS])
    else:
        chosen = scores >= threshold
    return Rows.of_columns(chosen * positive, chosen, positive, 1, threshold)


def _details(totals: Floats) -> dict[str, float]:
    # Rounded down, so that the item which stands at the threshold stays above it.
    threshold = np.floor(totals[4] / totals[3] * 1e9 + 1e-3) / 1e9
    return {"threshold": threshold, "correct": totals[0], "predicted": totals[1], "gold": totals[2]}


@register("threshold_fbeta", "probabilities", reference="scikit-learn's precision_recall_curve")
def threshold_fbeta(
    gold: Labels,
    outputs: Sequence[Probabilities],
    *,
    beta: float = 1.0,
    threshold: str | None = None,
    class_: str | None = None,
) -> Scorer:
    """F-beta of one class at its best threshold, which is never chosen on the item it decides.

    Each tenth of the items is decided by the threshold that is best on the other nine tenths;
    the interval takes those thresholds as given. The details hold the best `threshold` on all
    the items: take it from a development set, and pass it as `threshold` on the test set.
    """
    chosen = scored_classes(gold, class_)
    if len(chosen) > 1:
        raise InputError(
            "threshold_fbeta is about one class", "Name it: 'threshold_fbeta(class=...)'."
        )
    try:
        fixed = None if threshold is None else float(threshold)
    except ValueError:
        raise InputError(f"threshold={threshold} is not a number") from None
    return Scorer(
        each(_counts, chosen[0], beta, fixed),
        lambda totals: _f_beta(totals[..., 0], totals[..., 1], totals[..., 2], beta),
        {"class": gold.classes[chosen[0]], "threshold": threshold or "cross-fitted"},
        details=_details,
    )
