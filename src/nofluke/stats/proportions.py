"""Intervals and tests for independent right-or-wrong items."""

import math

from nofluke.stats.distributions import binomial_cdf, critical_value, sided_p

Bounds = tuple[float, float]


def wilson(rate: float, n: float, alpha: float, df: float = math.inf) -> Bounds:
    """Wilson's (1927) score interval. `n` may be an effective size, with its `df`."""
    z = critical_value(alpha / 2, df)
    centre = rate + z * z / (2 * n)
    half = z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
    shrink = 1 + z * z / n
    low = 0.0 if rate == 0 else max(0.0, (centre - half) / shrink)
    high = 1.0 if rate == 1 else min(1.0, (centre + half) / shrink)
    return low, high


def bonett_price(only_a: int, only_b: int, n: int, alpha: float) -> Bounds:
    """Bonett and Price's (2012) interval for b's rate minus a's, on the same items."""
    a, b = (only_a + 1) / (n + 2), (only_b + 1) / (n + 2)
    half = critical_value(alpha / 2) * math.sqrt((a + b - (b - a) ** 2) / (n + 2))
    return max(-1.0, b - a - half), min(1.0, b - a + half)


def mcnemar_exact(only_a: int, only_b: int, alternative: str = "two-sided") -> float:
    """The sign test on the items where just one system is right."""
    n = only_a + only_b
    return sided_p(binomial_cdf(only_b, n), binomial_cdf(only_a, n), alternative)
