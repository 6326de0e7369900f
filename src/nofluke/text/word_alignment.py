"""Aligning the words of two tokenisations of one text, as the UD scorer does."""

from typing import NamedTuple

import numpy as np

from nofluke.core.arrays import Bools, Ints
from nofluke.core.shapes import UNALIGNED


class Words(NamedTuple):
    """Each word's token span; the words of a multiword token share one. Forms are lower case."""

    start: Ints
    end: Ints
    multiword: Bools
    forms: Ints


def _in_identical_tokens(gold: Words, system: Words) -> Ints:
    """For each gold word in a token that both sides have, word for word, the system's word."""
    own_first, first = gold.start.searchsorted(gold.start), system.start.searchsorted(gold.start)
    size = gold.start.searchsorted(gold.start, "right") - own_first
    twin = np.minimum(first + np.arange(len(first)) - own_first, len(system.start) - 1)
    same = (system.start.searchsorted(gold.start, "right") - first == size) & (
        (system.end[twin] == gold.end) & (system.multiword[twin] == gold.multiword)
    )
    same &= ~gold.multiword | (system.forms[twin] == gold.forms)
    return np.where(np.bincount(own_first, ~same)[own_first] == 0, twin, UNALIGNED)


def _multiword_stretch(gold: Words, system: Words, g: int, s: int) -> tuple[range, range]:
    """The shortest stretch of both sides that cuts through no multiword token."""
    if gold.multiword[g]:
        end = gold.end[g]
        s += int(not system.multiword[s] and system.start[s] < gold.start[g])
    else:
        end = system.end[s]
        g += int(gold.start[g] < system.start[s])

    def inside(side: Words, i: int) -> bool:
        if i >= len(side.start):
            return False
        return bool(side.start[i] < end if side.multiword[i] else side.end[i] <= end)

    first_g, first_s = g, s
    while inside(gold, g) or inside(system, s):
        if g < len(gold.start) and (s >= len(system.start) or gold.start[g] <= system.start[s]):
            end = max(end, gold.end[g]) if gold.multiword[g] else end
            g += 1
        else:
            end = max(end, system.end[s]) if system.multiword[s] else end
            s += 1
    return range(first_g, g), range(first_s, s)


def _align_forms(gold: Ints, system: Ints) -> list[tuple[int, int]]:
    from rapidfuzz.distance.LCSseq import similarity

    left, right = gold.tolist(), system.tolist()
    g, s, pairs = 0, 0, []
    while g < len(left) and s < len(right):
        if left[g] == right[s]:
            pairs.append((g, s))
            g, s = g + 1, s + 1
        elif similarity(left[g + 1 :], right[s:]) == similarity(left[g:], right[s:]):
            g += 1
        else:
            s += 1
    return pairs


def align_words(gold: Words, system: Words) -> Ints:
    """For each system word, its gold word or UNALIGNED."""
    twins = np.full(len(system.start), UNALIGNED)
    identical = _in_identical_tokens(gold, system)
    stops = np.append(np.flatnonzero(identical == UNALIGNED), len(identical))
    g = s = 0
    while g < len(gold.start) and s < len(system.start):
        if identical[g] == s:
            run = int(stops[stops.searchsorted(g)]) - g
            twins[s : s + run] = np.arange(g, g + run)
            g, s = g + run, s + run
        elif gold.multiword[g] or system.multiword[s]:
            ours, its = _multiword_stretch(gold, system, g, s)
            for i, j in _align_forms(
                gold.forms[ours.start : ours.stop], system.forms[its.start : its.stop]
            ):
                twins[its[j]] = ours[i]
            g, s = ours.stop, its.stop
        elif gold.start[g] <= system.start[s]:
            g += 1
        else:
            s += 1
    return twins
