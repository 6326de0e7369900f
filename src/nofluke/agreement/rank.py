"""`Ranking` from judgements: intervals, corrected tests of every pair, and ranks."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from nofluke.agreement.agree import few_units
from nofluke.agreement.crossed import Crossed, Design, even_rate_p, rate_interval
from nofluke.agreement.measure import measures_of
from nofluke.agreement.merits import (
    Merits,
    from_best_worst,
    from_preferences,
    from_ratings,
    position_bias,
)
from nofluke.agreement.ranking import Gap, PositionBias, Ranking, Standing
from nofluke.agreement.result import Coefficient
from nofluke.agreement.subjects import by_subject, without_tests
from nofluke.core.arrays import Floats, Ints, divide
from nofluke.core.errors import InputError
from nofluke.core.judgements import Judgements
from nofluke.core.notices import Notice, counted, listed
from nofluke.core.result import defined
from nofluke.core.version import VERSION
from nofluke.stats.corrections import CORRECTIONS
from nofluke.stats.distributions import SMALLEST_P, special
from nofluke.stats.power import POWER

TIES = ("half", "drop")
# With more systems, only the differences between neighbours are listed.
_MOST_IN_PAIRS = 100


@dataclass(frozen=True)
class Rules:
    alpha: float
    correction: str = "holm"
    normalise: str = "none"
    ties: str = "half"
    fixed_raters: bool = False
    lower_is_better: bool = False


@dataclass(frozen=True, eq=False)
class _Contrasts:
    """Each system `b`'s value, less that of `a` if given."""

    value: Floats
    error: Floats
    low: Floats
    high: Floats
    p: Floats
    detectable: Floats


def _contrasts(
    merits: Merits, crossed: Crossed, a: Ints | None, b: Ints, alpha: float
) -> _Contrasts:
    value = merits.values[b] - (0 if a is None else merits.values[a])
    value = np.where(abs(value) > 1e-13 * abs(merits.values).max(), value, 0.0)
    error, df = crossed.errors(a, b)
    if (floor := merits.floor) is not None:
        least = floor[b, b] + (0 if a is None else floor[a, a] - 2 * floor[a, b])
        error = np.maximum(error, np.sqrt(least))
    usable = np.where(error > 0, error, np.nan)
    half = -special().stdtrit(df, alpha / 2) * usable
    p = 2 * special().stdtr(df, -abs(divide(value, usable)))
    # Where every unit differs alike, t is infinite; the sign test says how likely that is.
    p = np.where(error == 0, np.where(value == 0, 1.0, 0.5**df), p)
    bottom, top = merits.bounds if a is None else (-np.ptp(merits.bounds), np.ptp(merits.bounds))
    low, high = np.maximum(value - half, bottom), np.minimum(value + half, top)
    if merits.measure == "win_rate":
        low, high = np.array([rate_interval(merits.values[n], crossed, n, alpha) for n in b]).T
        if a is not None:
            low, high = 2 * low - 1, 2 * high - 1
            p = np.array([even_rate_p(merits.values[b[0]], crossed, b[0])])
    detectable = half + special().stdtrit(df, POWER) * usable
    return _Contrasts(value, error, low, high, np.maximum(p, SMALLEST_P), detectable)


def _adjusted(p: Floats, rules: Rules) -> Floats:
    return np.where(np.isnan(p), np.nan, CORRECTIONS[rules.correction](np.nan_to_num(p, nan=1.0)))


def _tables(
    judgements: Judgements, merits: Merits, design: Design, rules: Rules
) -> tuple[list[Standing], list[Gap]]:
    crossed, names, alpha = Crossed.of(merits.pulls, design), merits.systems, rules.alpha
    size, sign = len(names), -1 if rules.lower_is_better else 1
    a, b = np.triu_indices(size, 1)
    own = _contrasts(merits, crossed, None, np.arange(size), alpha)
    gaps = _contrasts(merits, crossed, a, b, alpha)
    adjusted = _adjusted(gaps.p, rules)
    apart, b_leads = adjusted <= alpha, sign * gaps.value > 0
    beaten = np.bincount(np.where(b_leads, a, b)[apart], minlength=size)
    beats = np.bincount(np.where(b_leads, b, a)[apart], minlength=size)
    behind = np.bincount(np.where(b_leads, a, b)[gaps.value != 0], minlength=size)
    counts = np.bincount(merits.pulls.column).tolist()
    of_rates = merits.win_rates and Crossed.of(merits.win_rates[1], design)

    def win_rate(n: int) -> Coefficient | None:
        if not (merits.win_rates and of_rates):
            return None
        low, high = rate_interval(rate := float(merits.win_rates[0][n]), of_rates, n, alpha)
        return Coefficient(name="win_rate", value=rate, low=defined(low), high=defined(high))

    order = np.argsort(behind, kind="stable")
    standings = [
        Standing(
            system=names[n],
            n_judgements=counts[n],
            value=float(own.value[n]),
            low=defined(own.low[n]),
            high=defined(own.high[n]),
            standard_error=defined(own.error[n]),
            rank=int(behind[n]) + 1,
            rank_low=int(beaten[n]) + 1,
            rank_high=size - int(beats[n]),
            mean=None if merits.means is None else float(merits.means[n]),
            strength=None if merits.strengths is None else float(merits.strengths[n]),
            win_rate=win_rate(n),
        )
        for n in order.tolist()
    ]
    met = Counter(judgements.values) if judgements.kind == "preferences" else None

    def record(first: str, second: str) -> dict[str, int]:
        sides = {"wins": ("right", "left"), "ties": ("tie", "tie"), "losses": ("left", "right")}
        return {
            name: met[first, second, one] + met[second, first, other]
            for name, (one, other) in sides.items()
            if met
        }

    place = np.argsort(order)
    shown = np.flatnonzero((size <= _MOST_IN_PAIRS) | (abs(place[a] - place[b]) == 1))
    differences = [
        Gap(
            a=names[a[n]],
            b=names[b[n]],
            delta=float(gaps.value[n]),
            low=defined(gaps.low[n]),
            high=defined(gaps.high[n]),
            p=defined(gaps.p[n]),
            p_adjusted=defined(adjusted[n]),
            family_size=len(a),
            verdict=("better" if b_leads[n] else "worse") if apart[n] else "inconclusive",
            detectable=defined(gaps.detectable[n]),
            **record(names[a[n]], names[b[n]]),
        )
        for n in shown.tolist()
    ]
    return standings, differences


def _about_raters(
    judgements: Judgements, merits: Merits, design: Design, gaps: list[Gap], rules: Rules
) -> list[Notice]:
    raters = len(judgements.annotators)
    if design.rater is None:
        why = "There is only one rater" if judgements.identified else "The raters are not named"
        message = f"{why}, so intervals cover other items but not other raters."
        return [] if rules.fixed_raters else [Notice("raters-not-covered", message)]
    notices, crossed = [], Crossed.of(merits.pulls, design)
    assert crossed.raters is not None
    if lone := [merits.systems[n] for n in np.flatnonzero(crossed.raters.clusters < 1 + 1e-9)]:
        message = (
            f"Only one rater judged each of {listed(lone)}, so that rater's taste cannot be told "
            "from the system's merit, and intervals do not cover it."
        )
        notices.append(Notice("raters-not-covered", message))
    elif crossed.raters.clusters.min() < 2.5:
        message = (
            "Some scores rest on about two raters. That says little about other raters, so "
            "intervals are wide and may still be too narrow."
        )
        notices.append(Notice("few-raters", message))
    _, by_item = _tables(judgements, merits, Design(design.unit, None), rules)
    verdicts = zip(by_item, gaps, strict=True)
    if lost := sum(own.verdict != both.verdict == "inconclusive" for own, both in verdicts):
        message = (
            f"For these {raters:,} raters alone (--fixed-raters), {counted(lost, 'more pair')} "
            "would differ significantly. To speak for other raters too, add raters."
        )
        notices.append(Notice("raters-matter", message))
    return notices


def _bias(judgements: Judgements, rules: Rules) -> tuple[PositionBias | None, list[Notice]]:
    if judgements.kind == "ratings":
        return None, []
    bias = position_bias(judgements, Design.of(judgements, rules.fixed_raters), rules.alpha)
    if bias is None:
        message = (
            "The order shown is unknown or was never varied, so a liking for one side cannot be "
            "told from merit. Shuffle the sides."
        )
        return None, [Notice("sides-not-shuffled", message)]
    message = (
        f"Position matters: the first shown wins {bias.value:.0%} of the time where "
        f"{bias.expected:.0%} is fair. That cancels out only if sides were shuffled evenly."
    )
    return bias, [Notice("position-bias", message)] if (bias.p or 1) <= rules.alpha else []


def _agreement(judgements: Judgements, alpha: float) -> Coefficient | None:
    flat = by_subject(judgements)[0]
    if len(flat) == len(flat.items):
        return None
    level = "interval" if flat.kind == "ratings" else None
    return Coefficient.of(*measures_of(flat, level).headline, alpha)


def merits_of(judgements: Judgements, normalise: str = "none") -> Merits:
    if judgements.kind == "ratings":
        return from_ratings(judgements, normalise)
    if judgements.kind not in ("preferences", "best_worst"):
        raise InputError(
            f"{judgements.source} holds {judgements.kind.replace('_', ' ')}, which rank no systems",
            "Give ratings (columns item, system, rater, rating), preferences (left, right,",
            "winner) or best-worst choices (option1, option2, ..., best, worst).",
            "For ratings in words, list them from worst to best, as in --scale bad,fair,good.",
        )
    return (from_preferences if judgements.kind == "preferences" else from_best_worst)(judgements)


def ranking(judgements: Judgements, rules: Rules) -> Ranking:
    everything = used = without_tests(judgements)
    if judgements.kind != "ratings" and (rules.normalise != "none" or rules.lower_is_better):
        raise InputError("--normalise and --lower-is-better are for ratings", "Leave them out.")
    if judgements.kind == "preferences" and rules.ties == "drop":
        used = everything.where(np.array([v.winner != "tie" for v in everything.values], bool))
    if not len(used):
        raise InputError(f"{judgements.source} has only test questions or dropped ties")
    merits, design = merits_of(used, rules.normalise), Design.of(used, rules.fixed_raters)
    standings, gaps = _tables(used, merits, design, rules)
    bias, of_sides = _bias(used, rules)
    unit = "document" if judgements.documents else "item"
    notices = [
        *judgements.notices,
        *merits.notices,
        *_about_raters(used, merits, design, gaps, rules),
        *of_sides,
        *few_units(
            float(Crossed.of(merits.pulls, Design(design.unit, None)).units.clusters.min()), unit
        ),
    ]
    named = {name for v in everything.values for name in v[:2]} if used is not everything else set()
    if gone := sorted(named - set(merits.systems)):
        message = f"{listed(gone)} only ever tied, so dropping ties leaves no rank."
        notices.append(Notice("only-ties", message))
    if any(s.low is None for s in standings) or any(gap.low is None for gap in gaps):
        message = "Some intervals are undefined: they rest on one unit, or on units all alike."
        notices.append(Notice("undefined-interval", message))
    return Ranking(
        task=judgements.kind,
        format=judgements.format,
        measure=merits.measure,
        higher_is_better=not rules.lower_is_better,
        n_items=len(used.items),
        n_raters=len(used.annotators) if used.identified else None,
        n_judgements=len(used),
        unit=unit,
        n_units=len(np.unique(design.unit)),
        raters_sampled=design.rater is not None,
        ties=rules.ties if judgements.kind == "preferences" else None,
        alpha=rules.alpha,
        correction=rules.correction,
        scores=tuple(standings),
        differences=tuple(gaps),
        position_bias=bias,
        agreement=_agreement(everything, rules.alpha),
        version=VERSION,
        warnings=tuple(notices),
    )
