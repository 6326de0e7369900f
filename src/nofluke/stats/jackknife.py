"""The leave-one-unit-out jackknife, with Student's t."""

import math

import numpy as np

from nofluke.core.arrays import Floats, Ints
from nofluke.stats.distributions import sided_p, t_p
from nofluke.stats.sample import Pair, Sample


def _standard_error(left_out: Floats, counts: Ints, size: float) -> float:
    n = int(counts.sum())
    if n < 2 or not np.isfinite(left_out).all():
        return math.nan
    if np.ptp(left_out) <= 4e-15 * size:
        return 0.0
    deviations = left_out - np.average(left_out, weights=counts)
    return math.sqrt((n - 1) / n * float(counts @ deviations**2))


def score_error(sample: Sample) -> float:
    """The score's standard error; NaN where some unit's absence leaves it undefined."""
    return _standard_error(sample.left_out, sample.rows.counts, abs(sample.value))


def left_out_differences(pair: Pair) -> tuple[Floats, Ints]:
    in_a, in_b, counts = pair.joint()
    return pair.b.left_out[in_b] - pair.a.left_out[in_a], counts


def difference_error(pair: Pair) -> float:
    return _standard_error(*left_out_differences(pair), max(abs(pair.a.value), abs(pair.b.value)))


def jackknife_p(pair: Pair, error: float, alternative: str = "two-sided") -> float:
    if math.isnan(error):
        return math.nan
    if error > 0:
        return t_p(pair.delta / error, pair.a.df, alternative)
    if abs(pair.delta) <= pair.tolerance:
        return 1.0
    # Every unit moved the same way, so t is infinite; the sign test says how likely that is.
    tails = (0.5 ** len(pair.a), 1.0)
    return sided_p(*(tails if pair.delta < 0 else tails[::-1]), alternative)


def acceleration(left_out: Floats, counts: Ints) -> float:
    """The skewness term of the BCa interval."""
    deviations = np.average(left_out, weights=counts) - left_out
    spread = float(counts @ deviations**2)
    return float(counts @ deviations**3) / (6 * spread**1.5) if spread > 0 else 0.0
