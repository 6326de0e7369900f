"""Metrics for predicted numbers."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from nofluke.core.arrays import Floats, divide
from nofluke.core.rows import Rows
from nofluke.core.shapes import Numbers
from nofluke.metrics.metric import FROM_ZERO, Scorer, each, mean_rows, ratio
from nofluke.metrics.ordering import Ties
from nofluke.metrics.registry import register

_CORRELATION = (-1.0, 1.0)


def _errors(gold: Numbers, output: Numbers, power: int) -> Rows:
    return mean_rows(abs(output.values - gold.values) ** power)


@register("mae", "numbers", reference="scikit-learn", bounds=FROM_ZERO, higher_is_better=False)
def mae(gold: Numbers, outputs: Sequence[Numbers]) -> Scorer:
    """The mean absolute error."""
    return Scorer(each(_errors, 1))


@register("rmse", "numbers", reference="scikit-learn", bounds=FROM_ZERO, higher_is_better=False)
def rmse(gold: Numbers, outputs: Sequence[Numbers]) -> Scorer:
    """The square root of the mean squared error."""
    return Scorer(each(_errors, 2), lambda totals: np.sqrt(np.maximum(ratio(totals), 0)))


def _moments(gold: Numbers, output: Numbers, gold_centre: float, output_centre: float) -> Rows:
    # Centring keeps the sums of squares from cancelling.
    x, y = gold.values - gold_centre, output.values - output_centre
    return Rows.of_columns(1, x, y, x * x, y * y, x * y, (output.values - gold.values) ** 2)


def _spread(n: Floats, total: Floats, squares: Floats) -> Floats:
    """The sum of squared deviations; 0 where it is only rounding."""
    spread = squares - divide(total * total, n, 0.0)
    return np.where(spread > 1e-13 * abs(squares), spread, 0.0)


def _pearson(totals: Floats) -> Floats:
    n, x, y, xx, yy, xy, _ = np.moveaxis(totals, -1, 0)
    return np.clip(
        divide(xy - divide(x * y, n), np.sqrt(_spread(n, x, xx) * _spread(n, y, yy))), -1, 1
    )


def _r2(totals: Floats) -> Floats:
    n, x, _, xx, _, _, errors = np.moveaxis(totals, -1, 0)
    return 1 - divide(errors, _spread(n, x, xx))


def _from_moments(
    gold: Numbers, outputs: Sequence[Numbers], score: Callable[[Floats], Floats]
) -> Scorer:
    centres = float(np.median(gold.values)), float(np.median([o.values for o in outputs]))
    return Scorer(each(_moments, *centres), score)


@register("r2", "numbers", reference="scikit-learn", bounds=(-math.inf, 1.0))
def r2(gold: Numbers, outputs: Sequence[Numbers]) -> Scorer:
    """1 - squared error / gold's squared deviation from its mean; undefined for constant gold."""
    return _from_moments(gold, outputs, _r2)


@register("pearson", "numbers", reference="SciPy", bounds=_CORRELATION)
def pearson(gold: Numbers, outputs: Sequence[Numbers]) -> Scorer:
    """Pearson's linear correlation with gold."""
    return _from_moments(gold, outputs, _pearson)


def _pairs(gold: Numbers, output: Numbers) -> Rows:
    return Rows.of_columns(gold.values, output.values)


def _spearman(sides: list[Ties], weights: Floats) -> Floats:
    middle = weights.sum(axis=1, keepdims=True) / 2
    x, y = (side.midranks(weights) - middle for side in sides)
    xy, xx, yy = (np.einsum("ij,ij,ij->i", weights, a, b) for a, b in ((x, y), (x, x), (y, y)))
    return divide(xy, np.sqrt(xx * yy))


@register("spearman", "numbers", reference="SciPy", bounds=_CORRELATION)
def spearman(gold: Numbers, outputs: Sequence[Numbers]) -> Scorer:
    """Spearman's rank correlation with gold; ties share their mean rank."""
    return Scorer(each(_pairs), recompute=lambda rows: partial(_spearman, list(map(Ties, rows.T))))


def _kendall(rows: Floats, weights: Floats) -> Floats:
    from scipy.stats import kendalltau

    samples = (np.repeat(rows, counts, axis=0) for counts in weights.astype(int))
    return np.array(
        [kendalltau(*s.T, method="asymptotic")[0] if len(s) > 2 else np.nan for s in samples]
    )


@register("kendall", "numbers", reference="SciPy", bounds=_CORRELATION)
def kendall(gold: Numbers, outputs: Sequence[Numbers]) -> Scorer:
    """Kendall's tau-b: concordant less discordant pairs, over the pairs without ties."""
    return Scorer(each(_pairs), recompute=lambda rows: partial(_kendall, rows))
