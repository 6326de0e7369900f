"""TER's edit count: a greedy search for block shifts, around a banded edit distance.

The limits and the order of preference are tercom's, as sacreBLEU has them; scores depend on them.
"""

import math
from typing import Any

import numba
import numpy as np

from nofluke.core.arrays import Ints

_LONGEST_SHIFT = 10
_FARTHEST_SHIFT = 50
_BAND = 25
_MOST_CANDIDATES = 1000
_UNREACHED = 2**29


def _compiled(function: Any) -> Any:
    try:
        return numba.njit(cache=True, nogil=True)(function)
    except RuntimeError:  # There is no folder to cache in.
        return numba.njit(nogil=True)(function)


@_compiled
def _band(n: int, m: int) -> tuple[Ints, Ints]:
    """For each row of the edit table, the first column and one past the last."""
    slope = m / n
    width = math.ceil(slope / 2 + _BAND) if slope / 2 > _BAND else _BAND
    low, high = np.zeros(n + 1, np.int64), np.full(n + 1, m + 1, np.int64)
    for i in range(1, n + 1):
        diagonal = math.floor(i * slope)
        low[i] = max(0, diagonal - width)
        if i < n:
            high[i] = min(m + 1, diagonal + width)
    high[0] = high[1]
    return low, high


@_compiled
def _cell(table: Ints, low: Ints, high: Ints, i: int, j: int) -> Any:
    return table[i, j - low[i]] if low[i] <= j < high[i] else _UNREACHED


@_compiled
def _fill(
    table: Ints, low: Ints, high: Ints, words: Ints, target: Ints, first: int, last: int
) -> None:
    """Rows `first + 1` to `last` of the costs from the start."""
    for i in range(first + 1, last + 1):
        word, left = words[i - 1], _UNREACHED
        start, stop, shift = low[i - 1], high[i - 1], low[i]
        diagonal = table[i - 1, shift - 1 - start] if start < shift <= stop else _UNREACHED
        for j in range(shift, high[i]):
            above = table[i - 1, j - start] if j < stop else _UNREACHED
            left = min(min(above, left) + 1, diagonal + (word != target[j - 1]))
            table[i, j - shift] = left
            diagonal = above


@_compiled
def _fill_backwards(table: Ints, low: Ints, high: Ints, words: Ints, target: Ints) -> None:
    """The costs to the end, so that a shift needs only the rows that it changes."""
    n, m = len(words), len(target)
    for j in range(low[n], m + 1):
        table[n, j - low[n]] = m - j
    for i in range(n - 1, -1, -1):
        right = _UNREACHED
        for j in range(high[i] - 1, low[i] - 1, -1):
            right = min(right, _cell(table, low, high, i + 1, j)) + 1
            if j < m:
                right = min(right, _cell(table, low, high, i + 1, j + 1) + (words[i] != target[j]))
            table[i, j - low[i]] = right


@_compiled
def _trace(table: Ints, low: Ints, high: Ints, words: Ints, target: Ints) -> tuple[Any, Any, Any]:
    """The word at or before each target word's place, and which words of each side are wrong."""
    i, j = len(words), len(target)
    place, wrong, missed = np.zeros(j, np.int64), np.ones(i, np.bool_), np.ones(j, np.bool_)
    while j > 0:
        cost = _cell(table, low, high, i, j)
        if i > 0 and cost == _cell(table, low, high, i - 1, j - 1) + (
            words[i - 1] != target[j - 1]
        ):
            i, j = i - 1, j - 1
            place[j] = i
            wrong[i] = missed[j] = words[i] != target[j]
        elif i > 0 and cost == _cell(table, low, high, i - 1, j) + 1:
            i -= 1
        else:
            j -= 1
            place[j] = i - 1
    return place, wrong, missed


@_compiled
def _shift(words: Ints, out: Ints, start: int, length: int, goal: int) -> tuple[int, int]:
    """Write the stretch that moving a block changes into `out`, and return its bounds."""
    if goal < start:
        first, last, turn = goal, start + length, start - goal
    else:
        first, turn = start, length
        last = goal if goal > start + length else min(goal + length, len(words))
    for k in range(last - first):
        out[first + k] = words[first + (k + turn) % (last - first)]
    return first, last


@_compiled
def _edits(words: Ints, target: Ints) -> int:
    n, m = len(words), len(target)
    if n == 0 or m == 0:
        return n + m
    low, high = _band(n, m)
    shape = (n + 1, (high - low).max())
    ahead, behind, trial = (
        np.empty(shape, np.int32),
        np.empty(shape, np.int32),
        np.empty(shape, np.int32),
    )
    for j in range(high[0]):
        ahead[0, j] = j
    words, moved = words.copy(), words.copy()
    shifts = tried = 0
    while True:
        _fill(ahead, low, high, words, target, 0, n)
        _fill_backwards(behind, low, high, words, target)
        distance = ahead[n, m - low[n]]
        place, wrong, missed = _trace(ahead, low, high, words, target)
        best = (0, 0, 0, 0)
        for start in range(n):
            for source in range(
                max(0, start - _FARTHEST_SHIFT), min(m, start + _FARTHEST_SHIFT + 1)
            ):
                any_wrong = any_missed = False
                for length in range(1, min(_LONGEST_SHIFT, n - start, m - source) + 1):
                    if words[start + length - 1] != target[source + length - 1]:
                        break
                    any_wrong |= wrong[start + length - 1]
                    any_missed |= missed[source + length - 1]
                    if not (any_wrong and any_missed) or start <= place[source] < start + length:
                        continue
                    previous = -1
                    for anchor in range(source - 1, source + length):
                        goal = place[anchor] + 1 if anchor >= 0 else 0
                        if goal == previous:
                            continue
                        previous = goal
                        first, last = _shift(words, moved, start, length, goal)
                        for k in range(high[first] - low[first]):
                            trial[first, k] = ahead[first, k]
                        _fill(trial, low, high, moved, target, first, last)
                        after = _UNREACHED
                        for k in range(high[last] - low[last]):
                            after = min(after, trial[last, k] + behind[last, k])
                        candidate = (distance - after, length, -start, -goal)
                        if candidate > best:
                            best = candidate
                        tried += 1
                    if tried >= _MOST_CANDIDATES:
                        return shifts + distance
        if best[0] <= 0:
            return shifts + distance
        first, last = _shift(words, moved, -best[2], best[1], -best[3])
        for k in range(first, last):
            words[k] = moved[k]
        shifts += 1


@_compiled
def edit_counts(words: Ints, word_offsets: Ints, targets: Ints, target_offsets: Ints) -> Ints:
    """Insertions, deletions, substitutions and shifts for each segment."""
    counts = np.empty(len(word_offsets) - 1, np.int64)
    for i in range(len(counts)):
        counts[i] = _edits(
            words[word_offsets[i] : word_offsets[i + 1]],
            targets[target_offsets[i] : target_offsets[i + 1]],
        )
    return counts
