"""Partial credit for spans: which predicted spans pair with which gold ones."""

from collections.abc import Sequence

import numpy as np

from nofluke.core.arrays import Ragged
from nofluke.core.rows import Rows, tally
from nofluke.core.shapes import Spans

Span = Sequence[int]  # start, end, type

TYPED = ("exact", "type")


def _overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def _credit(match: str, gold: Span, span: Span) -> float:
    if not _overlap(gold, span) or (match in TYPED and gold[2] != span[2]):
        return 0
    if gold[:2] == span[:2] or match in ("type", "overlap"):
        return 1
    return 0.5 if match == "partial" else 0


def _best_pairs(match: str, gold: list[Span], spans: list[Span]) -> list[tuple[int, float]]:
    """The (type, credit) of a pairing with the most credit, in which each span is used once."""
    pairs: list[tuple[int, float]] = []
    if match not in ("type", "overlap"):
        # Full credit for one pair is never worse than half for two.
        width = 3 if match in TYPED else 2
        unused: dict[tuple[int, ...], list[Span]] = {}
        for span in gold:
            unused.setdefault(tuple(span[:width]), []).append(span)
        rest = []
        for span in spans:
            if twins := unused.get(tuple(span[:width])):
                pairs.append((twins.pop()[2], 1))
            else:
                rest.append(span)
        if match != "partial":
            return pairs
        gold, spans = [span for twins in unused.values() for span in twins], rest
    # Among intervals it is best to pair the one that ends first with its partner that ends first.
    waiting = sorted([(s[1], side, s) for side, group in enumerate((gold, spans)) for s in group])[
        ::-1
    ]
    while waiting:
        _, side, span = waiting.pop()
        for position in reversed(range(len(waiting))):
            _, other_side, other = waiting[position]
            if other_side != side and (credit := _credit(match, span, other)):
                pairs.append((waiting.pop(position)[2][2], credit))
                break
    return pairs


def _greedy_pairs(match: str, gold: list[Span], spans: list[Span]) -> list[tuple[int, float]]:
    """nervaluate's: from left to right, each span uses up a gold one that it overlaps."""
    pairs = []
    for span in spans:
        if touched := [candidate for candidate in gold if _overlap(candidate, span)]:
            full = [candidate for candidate in touched if _credit(match, candidate, span) == 1]
            taken = min(
                full, key=lambda g: abs(g[0] - span[0]) + abs(g[1] - span[1]), default=touched[0]
            )
            gold.remove(taken)
            pairs.append((span[2], _credit(match, taken, span)))
    return pairs


def _by_item(spans: Spans) -> list[list[Span]]:
    return Ragged(np.column_stack([spans.start, spans.end, spans.codes]), spans.offsets).lists()


def partial_matches(gold: Spans, output: Spans, match: str, greedy: bool) -> Rows:
    """Counts by type: credit, predicted and gold."""
    pair_up = _greedy_pairs if greedy else _best_pairs
    found = [
        (item, kind, credit)
        for item, (truth, spans) in enumerate(zip(_by_item(gold), _by_item(output), strict=True))
        if truth and spans
        for kind, credit in pair_up(match, truth, spans)
    ]
    item, kind, credit = np.array(found, float).reshape(-1, 3).T
    k = max(len(gold.types), 1)
    sides = [Ragged(side.codes, side.offsets) for side in (output, gold)]
    rows = np.concatenate([item.astype(int), *(side.owners for side in sides)])
    columns = np.concatenate([kind.astype(int), sides[0].values + k, sides[1].values + 2 * k])
    weights = np.append(credit, np.ones(len(rows) - len(credit)))
    return Rows.of(tally(rows, columns, (len(gold), 3 * k), weights))
