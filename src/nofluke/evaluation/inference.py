"""Picking the interval and the test that suit the data, and applying them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.core.errors import InputError
from nofluke.evaluation.options import Method
from nofluke.stats import bootstrap, jackknife
from nofluke.stats.distributions import critical_value
from nofluke.stats.permutation import DEFAULT_DRAWS, draws_for, permutation_tests
from nofluke.stats.proportions import bonett_price, mcnemar_exact, wilson
from nofluke.stats.sample import Pair, Sample

_BOOTSTRAP_INTERVALS = ("percentile", "bca")


@dataclass(frozen=True)
class Interval:
    """NaN stands for undefined."""

    low: float
    high: float
    method: str
    standard_error: float


@dataclass(frozen=True)
class Test:
    p: float
    name: str
    draws: int | None = None
    p_permutation: float = math.nan
    p_jackknife: float = math.nan


def _t_interval(value: float, error: float, df: float, alpha: float) -> tuple[float, float]:
    half = critical_value(alpha / 2, df) * error
    return value - half, value + half


def _default_score_interval(sample: Sample, error: float, method: Method) -> Interval:
    floor, ceiling = sample.bounds
    if method.interval != "jackknife" and sample.is_binary and sample.rows.total[1]:
        return Interval(*wilson(sample.value, sample.rows.total[1], method.alpha), "wilson", error)
    if error == 0:
        # No unit differs from another, which in a small sample says little about the next.
        width = ceiling - floor
        if math.isinf(width):
            return Interval(math.nan, math.nan, "jackknife-t", error)
        share = min(1.0, max(0.0, (sample.value - floor) / width))
        low, high = wilson(share, sample.df + 1, method.alpha)
        return Interval(floor + width * low, floor + width * high, "wilson", error)
    low, high = np.clip(_t_interval(sample.value, error, sample.df, method.alpha), floor, ceiling)
    return Interval(low, high, "jackknife-t", error)


def _default_difference_interval(pair: Pair, error: float, method: Method) -> Interval:
    width = pair.a.bounds[1] - pair.a.bounds[0]
    if method.interval != "jackknife" and pair.discordant and pair.a.rows.total[1]:
        bounds = bonett_price(*pair.discordant, int(pair.a.rows.total[1]), method.alpha)
        return Interval(*bounds, "bonett-price", error)
    if error == 0:
        # Up to this share of units could differ by the whole range and not have been sampled.
        unseen = wilson(0, pair.a.df + 1, method.alpha)[1]
        reach = width if math.isfinite(width) else pair.observed_range or math.nan
        low, high = pair.delta - unseen * reach, pair.delta + unseen * reach
        return Interval(max(low, -width), min(high, width), "wilson", error)
    low, high = np.clip(_t_interval(pair.delta, error, pair.a.df, method.alpha), -width, width)
    return Interval(low, high, "jackknife-t", error)


class Inference:
    """Intervals and tests for one group of samples over the same units."""

    def __init__(self, samples: Sequence[Sample], method: Method, family_size: int = 1) -> None:
        self.samples = samples
        self.method = method
        self.draws = method.resamples or draws_for(family_size, method.alpha)
        self._replicates: dict[Sample, Floats] = {}
        self._errors: dict[Pair, float] = {}

    def replicates(self, sample: Sample) -> Floats:
        if not self._replicates:
            testing = self.method.test == "bootstrap"
            draws = self.draws if testing else self.method.resamples or DEFAULT_DRAWS
            values = bootstrap.replicates(self.samples, draws, self.method.seed)
            self._replicates = dict(zip(self.samples, values, strict=True))
        return self._replicates[sample]

    def error(self, pair: Pair) -> float:
        if pair not in self._errors:
            self._errors[pair] = jackknife.difference_error(pair)
        return self._errors[pair]

    def _bootstrap_interval(
        self, values: Floats, observed: float, skew: float, default: Interval
    ) -> Interval:
        if self.method.interval == "bca":
            low, high = bootstrap.bca_interval(values, observed, skew, self.method.alpha)
        else:
            low, high = bootstrap.percentile_interval(values, self.method.alpha)
        if not high - low > 1e-12 * abs(observed):
            return default
        return Interval(low, high, f"bootstrap-{self.method.interval}", default.standard_error)

    def score_interval(self, sample: Sample) -> Interval:
        default = _default_score_interval(sample, jackknife.score_error(sample), self.method)
        if self.method.interval not in _BOOTSTRAP_INTERVALS:
            return default
        skew = jackknife.acceleration(sample.left_out, sample.rows.counts)
        return self._bootstrap_interval(self.replicates(sample), sample.value, skew, default)

    def difference_interval(self, pair: Pair) -> Interval:
        default = _default_difference_interval(pair, self.error(pair), self.method)
        if self.method.interval not in _BOOTSTRAP_INTERVALS:
            return default
        skew = jackknife.acceleration(*jackknife.left_out_differences(pair))
        values = self.replicates(pair.b) - self.replicates(pair.a)
        return self._bootstrap_interval(values, pair.delta, skew, default)

    def direct_test(self, pair: Pair, name: str) -> Test | None:
        """The test's result, or None where it needs permutations."""
        if math.isnan(pair.delta):
            return Test(math.nan, "none")
        if name == "mcnemar" and not pair.discordant:
            raise InputError(
                "McNemar's test needs independent items that are each right or wrong",
                "Use it with one metric such as accuracy and no clusters, or leave --test out.",
            )
        if name in ("auto", "mcnemar") and pair.discordant:
            return Test(mcnemar_exact(*pair.discordant), "mcnemar-exact")
        if name == "jackknife":
            p = jackknife.jackknife_p(pair, self.error(pair))
            return Test(p, "jackknife-t", p_jackknife=p)
        if name == "bootstrap":
            values = self.replicates(pair.b) - self.replicates(pair.a)
            p = bootstrap.bootstrap_p(values, pair.delta, pair.tolerance, "two-sided")
            return Test(p, "bootstrap", len(values))
        return None


def run_tests(requests: Sequence[tuple[Inference, Pair, str]]) -> list[Test]:
    """Run each named test. All permutation tests share their draws."""
    tests = [inference.direct_test(pair, name) for inference, pair, name in requests]
    waiting = [number for number, test in enumerate(tests) if test is None]
    if waiting:
        first = requests[waiting[0]][0]
        outcomes = permutation_tests(
            [requests[number][1] for number in waiting],
            first.draws,
            first.method.seed,
            stop_early=first.method.resamples is None,
        )
        for number, outcome in zip(waiting, outcomes, strict=True):
            inference, pair, name = requests[number]
            label = "permutation" if outcome.draws else "permutation-exact"
            tests[number] = Test(outcome.p, label, outcome.draws, outcome.p)
            if name == "auto" and not pair.is_mean:
                # Permutation also rejects for systems that differ in kind but not in score.
                second = jackknife.jackknife_p(pair, inference.error(pair))
                p = float(np.fmax(outcome.p, second))
                tests[number] = Test(p, "permutation+jackknife", outcome.draws, outcome.p, second)
    return [test for test in tests if test is not None]
