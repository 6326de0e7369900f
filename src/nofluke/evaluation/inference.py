"""Picking the interval and the test that suit the data, and applying them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.core.errors import InputError
from nofluke.evaluation.options import Method
from nofluke.stats import bootstrap, jackknife, recomputed
from nofluke.stats.distributions import critical_value
from nofluke.stats.permutation import DEFAULT_DRAWS, Outcome, draws_for, permutation_tests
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


def _default_score_interval(sample: Sample, error: float, method: Method, spread: str) -> Interval:
    floor, ceiling = sample.bounds
    if method.interval != "jackknife" and sample.is_binary and sample.rows.total[1]:
        return Interval(*wilson(sample.value, sample.rows.total[1], method.alpha), "wilson", error)
    if error == 0:
        # No unit differs from another, which in a small sample says little about the next.
        width = ceiling - floor
        if math.isinf(width):
            return Interval(math.nan, math.nan, spread, error)
        share = min(1.0, max(0.0, (sample.value - floor) / width))
        low, high = wilson(share, sample.df + 1, method.alpha)
        return Interval(floor + width * low, floor + width * high, "wilson", error)
    low, high = np.clip(_t_interval(sample.value, error, sample.df, method.alpha), floor, ceiling)
    return Interval(low, high, spread, error)


def _default_difference_interval(pair: Pair, error: float, method: Method, spread: str) -> Interval:
    width = pair.a.bounds[1] - pair.a.bounds[0]
    if method.interval != "jackknife" and pair.discordant and pair.a.rows.total[1]:
        bounds = bonett_price(*pair.discordant, int(pair.a.rows.total[1]), method.alpha)
        return Interval(*bounds, "bonett-price", error)
    if error == 0:
        # Up to this share of units could differ by the whole range and not have been sampled.
        unseen = wilson(0, pair.a.df + 1, method.alpha)[1]
        reach = width if math.isfinite(width) else pair.observed_range or abs(pair.a.value)
        reach = reach or math.nan
        low, high = pair.delta - unseen * reach, pair.delta + unseen * reach
        return Interval(max(low, -width), min(high, width), "wilson", error)
    low, high = np.clip(_t_interval(pair.delta, error, pair.a.df, method.alpha), -width, width)
    return Interval(low, high, spread, error)


class Inference:
    """Intervals and tests for one group of samples over the same units."""

    least_draws = DEFAULT_DRAWS
    # What the standard errors come from.
    spread = "jackknife-t"

    def __init__(self, samples: Sequence[Any], method: Method, family_size: int = 1) -> None:
        self.samples = samples
        self.method = method
        self.draws = method.resamples or draws_for(family_size, method.alpha, self.least_draws)
        self._replicates: dict[Any, Floats] = {}
        self._errors: dict[Pair, float] = {}

    def _draw_replicates(self, draws: int) -> Floats:
        return bootstrap.replicates(self.samples, draws, self.method.seed)

    def replicates(self, sample: Any) -> Floats:
        if not self._replicates:
            testing = self.method.test == "bootstrap"
            draws = self.draws if testing else self.method.resamples or self.least_draws
            self._replicates = dict(zip(self.samples, self._draw_replicates(draws), strict=True))
        return self._replicates[sample]

    def replicated_differences(self, pair: Pair) -> Floats:
        return self.replicates(pair.b) - self.replicates(pair.a)

    def score_error(self, sample: Any) -> float:
        return jackknife.score_error(sample)

    def _difference_error(self, pair: Pair) -> float:
        return jackknife.difference_error(pair)

    def error(self, pair: Pair) -> float:
        if pair not in self._errors:
            self._errors[pair] = self._difference_error(pair)
        return self._errors[pair]

    def _acceleration(self, subject: Any) -> float:
        if isinstance(subject, Pair):
            return jackknife.acceleration(*jackknife.left_out_differences(subject))
        return jackknife.acceleration(subject.left_out, subject.rows.counts)

    def _bootstrap_interval(
        self, subject: Any, values: Floats, observed: float, default: Interval
    ) -> Interval:
        if self.method.interval == "bca":
            skew = self._acceleration(subject)
            low, high = bootstrap.bca_interval(values, observed, skew, self.method.alpha)
        else:
            low, high = bootstrap.percentile_interval(values, self.method.alpha)
        if not high - low > 1e-12 * abs(observed):
            return default
        return Interval(low, high, f"bootstrap-{self.method.interval}", default.standard_error)

    def score_interval(self, sample: Any) -> Interval:
        default = _default_score_interval(
            sample, self.score_error(sample), self.method, self.spread
        )
        if self.method.interval not in _BOOTSTRAP_INTERVALS:
            return default
        return self._bootstrap_interval(sample, self.replicates(sample), sample.value, default)

    def difference_interval(self, pair: Pair) -> Interval:
        default = _default_difference_interval(pair, self.error(pair), self.method, self.spread)
        if self.method.interval not in _BOOTSTRAP_INTERVALS:
            return default
        return self._bootstrap_interval(
            pair, self.replicated_differences(pair), pair.delta, default
        )

    def direct_test(self, pair: Pair, name: str) -> Test | None:
        """The test's result, or None where it needs the shared permutations."""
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
            return Test(p, self.spread, p_jackknife=p)
        if name == "bootstrap":
            values = self.replicated_differences(pair)
            p = bootstrap.bootstrap_p(values, pair.delta, pair.tolerance, "two-sided")
            return Test(p, "bootstrap", len(values))
        return None

    def from_permutation(self, pair: Pair, name: str, outcome: Outcome) -> Test:
        if name == "auto" and not pair.is_mean:
            # Permutation also rejects for systems that differ in kind but not in score.
            second = jackknife.jackknife_p(pair, self.error(pair))
            label = f"permutation+{self.spread.partition('-')[0]}"
            return Test(float(np.fmax(outcome.p, second)), label, outcome.draws, outcome.p, second)
        label = "permutation" if outcome.draws else "permutation-exact"
        return Test(outcome.p, label, outcome.draws, outcome.p)


class RecomputedInference(Inference):
    """The second route, for measures that must be recomputed on every draw."""

    least_draws = 2_000

    def __init__(self, samples: Sequence[Any], method: Method, family_size: int = 1) -> None:
        super().__init__(samples, method, family_size)
        self._linear = samples[0].influence is not None
        self.spread = "delong" if self._linear else "bootstrap-se"

    def _draw_replicates(self, draws: int) -> Floats:
        return recomputed.replicates(self.samples, draws, self.method.seed)

    def score_error(self, sample: Any) -> float:
        if self._linear:
            return recomputed.linear_error(sample.effects, sample)
        return recomputed.bootstrap_error(self.replicates(sample), len(sample))

    def _difference_error(self, pair: Any) -> float:
        if self._linear:
            return recomputed.linear_error(pair.b.effects - pair.a.effects, pair.a)
        return recomputed.bootstrap_error(self.replicated_differences(pair), len(pair.a))

    def _acceleration(self, subject: Any) -> float:
        left_out = (
            subject.b.left_out - subject.a.left_out
            if isinstance(subject, Pair)
            else subject.left_out
        )
        return jackknife.acceleration(left_out, np.ones(len(left_out), int))

    def direct_test(self, pair: Pair, name: str) -> Test | None:
        if test := super().direct_test(
            pair, "jackknife" if self._linear and name == "auto" else name
        ):
            return test
        stop_early = self.method.resamples is None
        outcome = recomputed.permutation_test(pair, self.draws, self.method.seed, stop_early)
        return self.from_permutation(pair, name, outcome)


def inference_for(samples: Sequence[Any], method: Method, family_size: int = 1) -> Inference:
    additive = not samples or isinstance(samples[0], Sample)
    return (Inference if additive else RecomputedInference)(samples, method, family_size)


def run_tests(requests: Sequence[tuple[Inference, Pair, str]]) -> list[Test]:
    """Run each named test. All permutation tests of additive metrics share their draws."""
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
            tests[number] = inference.from_permutation(pair, name, outcome)
    return [test for test in tests if test is not None]
