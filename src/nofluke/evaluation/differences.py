"""Testing families of pairs, and the verdicts that follow."""

import math
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from nofluke.evaluation.comparison import Difference
from nofluke.evaluation.inference import Inference, Test, inference_for, run_tests
from nofluke.evaluation.measure import Measured
from nofluke.evaluation.options import Method
from nofluke.evaluation.result import defined
from nofluke.stats.corrections import holm
from nofluke.stats.distributions import critical_value
from nofluke.stats.sample import Pair, Sample

POWER = 0.8

Samples = Mapping[Measured, Mapping[str, Sample]]


def _verdict(delta: float, p: float, alpha: float, higher_is_better: bool) -> str:
    if not p <= alpha or delta == 0:
        return "inconclusive"
    return "better" if (delta > 0) == higher_is_better else "worse"


def _difference(
    names: tuple[str, str],
    measured: Measured,
    inference: Inference,
    pair: Pair,
    test: Test,
    adjusted: float,
    family_size: int,
) -> Difference:
    alpha, df = inference.method.alpha, pair.a.df
    interval = inference.difference_interval(pair)
    # Taken from the interval's width, which stays honest where the standard error is zero.
    spread = max(interval.standard_error, 0) or (
        (interval.high - interval.low) / 2 / critical_value(alpha / 2, df)
    )
    reach = critical_value(alpha / 2 / family_size, df) + critical_value(1 - POWER, df)
    return Difference(
        a=names[0],
        b=names[1],
        metric=measured.name,
        delta=defined(pair.delta),
        low=defined(interval.low),
        high=defined(interval.high),
        p=defined(test.p),
        p_adjusted=defined(adjusted),
        family_size=family_size,
        test=test.name,
        verdict=_verdict(pair.delta, adjusted, alpha, measured.higher_is_better),
        method=interval.method,
        standard_error=defined(interval.standard_error),
        detectable=defined(reach * spread) if reach * spread < np.ptp(pair.a.bounds) else None,
        draws=test.draws,
        p_permutation=defined(test.p_permutation),
        p_jackknife=defined(test.p_jackknife),
    )


def test_family(
    samples: Samples,
    names: Sequence[tuple[str, str]],
    method: Method,
    expected_counts: Collection[str] = (),
) -> list[Difference]:
    """Test these pairs on every metric, correcting within each metric.

    Systems in `expected_counts` have no outputs to swap, so the jackknife tests them.
    """
    if not names:
        return []
    involved = list(dict.fromkeys(name for pair in names for name in pair))
    requests = []
    for by_name in samples.values():
        inference = inference_for([by_name[name] for name in involved], method, len(names))
        for a, b in names:
            test = "jackknife" if a in expected_counts else method.test
            requests.append((inference, Pair(by_name[a], by_name[b]), test))
    tests = run_tests(requests)

    differences = []
    for number, measured in enumerate(samples):
        family = slice(number * len(names), (number + 1) * len(names))
        raw = np.array([test.p for test in tests[family]])
        adjusted = np.where(np.isnan(raw), math.nan, holm(np.nan_to_num(raw, nan=1.0)))
        members = zip(names, requests[family], tests[family], adjusted, strict=True)
        differences += [
            _difference(pair_names, measured, inference, pair, test, p, len(names))
            for pair_names, (inference, pair, _), test, p in members
        ]
    return differences
