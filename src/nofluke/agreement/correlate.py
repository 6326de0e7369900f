"""How well metrics follow human scores, over outputs and over systems."""

import math
from collections.abc import Callable
from itertools import combinations

import numpy as np

from nofluke.agreement import strengths
from nofluke.agreement.agree import few_units
from nofluke.agreement.coded import pairs_within, sums_by
from nofluke.agreement.correlation import Contrast, Correlated, Correlation
from nofluke.agreement.scored import Scored
from nofluke.core.arrays import Floats, Ints, divide
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, counted
from nofluke.core.progress import report_progress
from nofluke.core.result import defined
from nofluke.core.version import VERSION
from nofluke.metrics.ordering import Ties
from nofluke.stats.bootstrap import percentile_interval
from nofluke.stats.corrections import holm
from nofluke.stats.counts import scipy_stats
from nofluke.stats.sample import effective_units
from nofluke.stats.spread import Spread, t_interval

MEASURES = ("pearson", "spearman", "kendall", "pairwise_accuracy")
_LEAST_SYSTEMS, _FEW_SYSTEMS = 3, 10


def _pearson(x: Floats, y: Floats, weights: Floats) -> float:
    x, y = (v - weights @ v / weights.sum() for v in (x, y))
    scale = math.sqrt((weights @ x**2) * (weights @ y**2))
    return min(1.0, max(-1.0, float(divide(weights @ (x * y), scale))))


def _correlations(human: Floats, metric: Floats, counts: Ints, ties: list[Ties]) -> list[float]:
    x, y, weights = np.repeat(human, counts), np.repeat(metric, counts), counts.astype(float)
    if len(x) < _LEAST_SYSTEMS or not (np.ptp(x) > 0 and np.ptp(y) > 0):
        return [math.nan] * 3
    first, second = (side.midranks(weights[None])[0] for side in ties)
    tau = scipy_stats().kendalltau(x, y, method="asymptotic").statistic
    return [_pearson(human, metric, weights), _pearson(first, second, weights), float(tau)]


def _accuracy(human: Floats, metric: Floats, weights: Floats) -> float:
    """Of the margins that people did not tie, the share to which the metric gives their sign."""
    return float(divide(weights @ (human * metric > 0), weights @ (human != 0)))


def _margins(values: Floats, a: Ints, b: Ints) -> Floats:
    gaps = values[a] - values[b]
    return np.where(abs(gaps) > 1e-12 * np.nanmax(abs(values)), gaps, 0.0)


def _by_item(scored: Scored, metric: Floats) -> Callable[[Ints], list[float]]:
    """The measures, given how often each row was drawn."""
    human, ties = scored.human, [Ties(scored.human), Ties(metric)]
    a: Ints
    if scored.are_pairs:
        a, margins = np.arange(len(human)), [human - 0.5, metric - 0.5]
    else:
        a, b = pairs_within(scored.item)
        a, b = a[a < b], b[a < b]
        margins = [_margins(side, a, b) for side in (human, metric)]
    return lambda counts: [
        *_correlations(human, metric, counts, ties),
        _accuracy(margins[0], margins[1], counts[a].astype(float)),
    ]


def _system_scores(scored: Scored, values: Floats, weights: Floats) -> Floats:
    """Means or, for pairs, Bradley-Terry strengths."""
    first, size = scored.system[:, 0], len(scored.systems)
    if not scored.are_pairs:
        return divide(sums_by(first, weights * values, size), sums_by(first, weights, size))
    games = strengths.Games(scored.systems, first, scored.system[:, 1], values, weights)
    is_finite = len(games.groups("strong")) == 1
    return strengths.fit(games if is_finite else games.with_prior()).values


def _by_system(scored: Scored, counts: Ints, drawn: Ints) -> list[list[float]]:
    judged = scored.human_counts if scored.are_pairs else 1.0
    human = _system_scores(scored, scored.human, counts * judged)
    a, b = np.triu_indices(len(human), 1)
    drawn = np.where(np.isnan(human), 0, drawn)
    human, found = np.nan_to_num(human), []
    for values in scored.automatic.values():
        metric = np.nan_to_num(_system_scores(scored, values, counts * 1.0))
        # Sums in another order must not break a tie.
        x, y = (np.round(divide(v, abs(v).max(), 0.0), 11) for v in (human, metric))
        accuracy = _accuracy(x[a] - x[b], y[a] - y[b], 1.0 * drawn[a] * drawn[b])
        found.append([*_correlations(x, y, drawn, [Ties(x), Ties(y)]), accuracy])
    return found


def _replicates(scored: Scored, draws: int, seed: int) -> Floats:
    """(1 + draws) x levels x metrics x measures; the first is the data as they are."""
    rng, units, size = np.random.default_rng(seed), int(scored.unit.max()) + 1, len(scored.systems)
    by_item = [_by_item(scored, metric) for metric in scored.automatic.values()]
    found = []
    for draw in range(draws + 1):
        report_progress("resampling", draw, draws)
        counts, drawn = (
            np.bincount(rng.integers(n, size=n) if draw else np.arange(n), minlength=n)
            for n in (units, size)
        )
        found.append([[measure(counts[scored.unit]) for measure in by_item]])
        if size >= _LEAST_SYSTEMS:
            found[-1].append(_by_system(scored, counts[scored.unit], drawn))
    return np.array(found)


def _interval(values: Floats, measure: str, df: float | None, alpha: float) -> tuple[float, float]:
    """Student's interval on Fisher's scale where there is a `df`, and else the percentiles."""
    value, draws = values[0], values[1:][np.isfinite(values[1:])]
    if math.isnan(value) or len(draws) < len(values) / 2 or np.ptp(draws) < 1e-12:
        return math.nan, math.nan
    if df is None or abs(value) > 1 - 1e-9 or (measure == "pairwise_accuracy" and value == 0):
        low, high = percentile_interval(draws, alpha)
        return min(low, value), max(high, value)
    shift, scale = (0.5, 0.5) if measure == "pairwise_accuracy" else (0.0, 1.0)
    r = (value - shift) / scale
    error = float(draws.std(ddof=1)) / scale / (1 - r * r)
    low, high = np.tanh(t_interval(math.atanh(r), Spread(error, df), alpha)) * scale + shift
    return low, high


def _contrasts(
    names: list[str], values: Floats, about: tuple[str, str], df: float | None, alpha: float
) -> list[Contrast]:
    """One family: every two metrics on one measure. `values` is (1 + draws) x metrics."""
    rows = []
    for a, b in combinations(range(len(names)), 2):
        gaps = values[:, b] - values[:, a]
        delta, draws = gaps[0], gaps[1:][np.isfinite(gaps[1:])]
        low = high = p = math.nan
        if math.isfinite(delta) and len(draws) >= len(gaps) / 2:
            if abs(draws).max() < 1e-12:
                p = 1.0
            elif df is None:
                low, high = percentile_interval(draws, alpha)
                p = (
                    2
                    * (min((draws <= 1e-12).sum(), (draws >= -1e-12).sum()) + 1)
                    / (len(draws) + 1)
                )
            elif (spread := Spread(float(draws.std(ddof=1)), df)).error > 1e-12:
                (low, high), p = t_interval(delta, spread, alpha), spread.p(delta)
        rows.append((a, b, delta, low, high, min(p, 1.0)))
    adjusted = holm(np.nan_to_num([row[-1] for row in rows], nan=1.0))
    return [
        Contrast(
            a=names[a],
            b=names[b],
            level=about[0],
            measure=about[1],
            delta=defined(delta),
            low=defined(low),
            high=defined(high),
            p=defined(p),
            p_adjusted=None if math.isnan(p) else float(q),
            family_size=len(rows),
            verdict=("better" if delta > 0 else "worse") if q <= alpha else "inconclusive",
        )
        for (a, b, delta, low, high, p), q in zip(rows, adjusted, strict=True)
    ]


def correlation(scored: Scored, measure: str, alpha: float, draws: int, seed: int) -> Correlation:
    units = effective_units(np.bincount(scored.unit))
    if scored.unit.max() < 2:
        raise InputError(
            f"a correlation needs three {scored.unit_name}s or more with both kinds of score"
        )
    values, names, size = (
        _replicates(scored, draws, seed),
        list(scored.automatic),
        len(scored.systems),
    )
    rows, differences = [], []
    for number, level in enumerate(("item", "system")[: values.shape[1]]):
        df = max(1.0, units - 1) if level == "item" else None
        for column, name in enumerate(MEASURES[: 4 if size > 1 else 3]):
            own = values[:, number, :, column]
            differences += _contrasts(names, own, (level, name), df, alpha)
            for metric, series in zip(names, own.T, strict=True):
                value, low, high = map(defined, (series[0], *_interval(series, name, df, alpha)))
                rows.append(
                    Correlated(
                        metric=metric, level=level, measure=name, value=value, low=low, high=high
                    )
                )
    if size < 2 and measure == "pairwise_accuracy":
        raise InputError("pairwise accuracy needs two systems or more", "Add a system column.")
    notices = [*scored.notices, *few_units(units, scored.unit_name)]
    if 1 < size < _FEW_SYSTEMS:
        what = "are too few for" if size < _LEAST_SYSTEMS else "say little about"
        message = f"{counted(size, 'system')} {what} agreement at the system level."
        notices.append(Notice("few-systems", message))
    if any(row.low is None for row in rows):
        message = (
            "Some figures or intervals are undefined, as scores or their agreement never vary."
        )
        notices.append(Notice("undefined-interval", message))
    return Correlation(
        n_outputs=len(scored.human),
        n_systems=size,
        unit=scored.unit_name,
        n_units=int(scored.unit.max()) + 1,
        alpha=alpha,
        resamples=draws,
        measure=measure,
        correlations=tuple(rows),
        differences=tuple(differences),
        version=VERSION,
        warnings=tuple(notices),
    )
