"""What the pairwise verdicts imply: ranks among many systems, and whether a gate passes."""

from collections.abc import Callable, Sequence
from string import ascii_lowercase

import numpy as np

from nofluke.core.errors import InputError
from nofluke.core.notices import listed
from nofluke.evaluation.comparison import Difference, Gate, Rank, Score
from nofluke.evaluation.options import Method


def _letter(number: int) -> str:
    return ascii_lowercase[number % 26] + (str(number // 26 + 1) if number >= 26 else "")


def ranks(scores: Sequence[Score], differences: Sequence[Difference], alpha: float) -> list[Rank]:
    """One metric's ranks. The intervals hold together, as they come from corrected tests."""
    sign = 1 if scores[0].higher_is_better else -1
    merit = {s.system: sign * s.value for s in scores if s.value is not None}
    order = sorted(merit, key=lambda name: -merit[name])
    place = {name: number for number, name in enumerate(order)}
    apart = np.zeros((len(order), len(order)), bool)
    for d in differences:
        if d.p_adjusted is not None and d.p_adjusted <= alpha:
            apart[min(place[d.a], place[d.b]), max(place[d.a], place[d.b])] = True
    # A group is a longest run of neighbours in which no two differ.
    groups: list[range] = []
    end = 0
    for start in range(len(order)):
        while end < len(order) and not apart[start:end, end].any():
            end += 1
        if not groups or end > groups[-1].stop:
            groups.append(range(start, end))
    return [
        Rank(
            system=name,
            metric=scores[0].metric,
            rank=1 + sum(other > merit[name] for other in merit.values()),
            low=1 + int(apart[:, number].sum()),
            high=len(order) - int(apart[number].sum()),
            groups=tuple(_letter(g) for g, members in enumerate(groups) if number in members),
        )
        for number, name in enumerate(order)
    ]


def gate(differences: Sequence[Difference], method: Method) -> Gate | None:
    """Judges every system against the first, on the first metric."""
    if method.gate is None:
        return None
    if not differences:
        raise InputError("a gate needs two systems", "Give the old system first, then the new one.")
    first = differences[0]
    judged = [d for d in differences if (d.a, d.metric) == (first.a, first.metric)]
    rules: dict[str, tuple[str, Callable[[Difference], bool]]] = {
        "no-regression": (
            "significantly worse than",
            lambda d: d.verdict != "worse" and d.p is not None,
        ),
        "better": ("not shown to be better than", lambda d: d.verdict == "better"),
        "non-inferior": (
            "not shown to be non-inferior to",
            lambda d: (d.p_noninferiority or 1) <= method.alpha,
        ),
    }
    fault, passes = rules[method.gate]
    failing = [d.b for d in judged if not passes(d)]
    if any(d.p is None for d in judged):
        fault = "impossible to test against"
    reason = (
        f"{listed(failing, quote=False)}: {fault} {first.a} on {first.metric}." if failing else ""
    )
    return Gate(rule=method.gate, passed=not failing, reason=reason)
