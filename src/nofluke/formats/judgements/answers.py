"""Answers as a file spells them, before their kind is known."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, chain
from typing import Any

from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, counted, quoted


@dataclass(frozen=True, eq=False)
class Answers:
    """The lists have an entry for each cell, gaps included. The dicts are by item."""

    source: str
    format: str
    items: list[str]
    # None where the source does not say who judged.
    annotators: list[str] | None
    cells: list[Any]
    place: Callable[[int], str]
    kind: str | None = None
    seconds: list[float] | None = None
    systems: list[str] | None = None
    texts: dict[str, str] = field(default_factory=dict)
    tokens: dict[str, Sequence[str]] = field(default_factory=dict)
    documents: dict[str, str] = field(default_factory=dict)
    # Whether items are positions from 1, for want of ids.
    positional: bool = False
    # Whether this is a file of one answer an item, like a system's.
    plain: bool = False
    decimal_comma: bool = False
    notices: Sequence[Notice] = ()

    def by(self, annotator: str) -> "Answers":
        return replace(self, annotators=[annotator] * len(self.cells))


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def _check_same_items(parts: Sequence[Answers]) -> None:
    by_position = [part for part in parts if part.positional]
    if not by_position:
        return
    if with_ids := [part for part in parts if not part.positional]:
        raise InputError(
            f"{with_ids[0].source} has item ids, but {by_position[0].source} has none",
            "Give every file an id column, or match by position with --id-column none.",
        )

    def filled(part: Answers) -> int:
        pairs = zip(reversed(part.items), reversed(part.cells), strict=True)
        return next((int(item) for item, cell in pairs if not is_blank(cell)), 0)

    longest, shortest = max(parts, key=filled), min(parts, key=lambda part: int(part.items[-1]))
    if int(shortest.items[-1]) < filled(longest):
        raise InputError(
            f"{shortest.source} has {counted(int(shortest.items[-1]), 'item')} but "
            f"{longest.source} has {filled(longest):,}",
            "With no ids, items are matched by position. Keep an empty line for an item that an "
            "annotator skipped, or give every file an id column.",
        )


def _shared(parts: Sequence[Answers], name: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    owner: dict[str, str] = {}
    for part in parts:
        for item, value in getattr(part, name).items():
            first = merged.setdefault(item, value)
            if first != value:
                shown = [v if isinstance(v, str) else " ".join(v) for v in (value, first)]
                raise InputError(
                    f"item {quoted(item)} is {quoted(shown[0])} in {part.source}, but "
                    f"{quoted(shown[1])} in {owner[item]}",
                    f"Annotators must have the same {name} under one id, or in one order. If the "
                    "ids differ, name a column that is the same in all files with --id-column.",
                )
            owner.setdefault(item, part.source)
    return merged


def joined(parts: Sequence[Answers]) -> Answers:
    """Several files' answers as one. Each must say who judged."""
    if len(parts) == 1:
        return parts[0]
    _check_same_items(parts)
    starts = [0, *accumulate(len(part.cells) for part in parts)]

    def place(row: int) -> str:
        number = bisect_right(starts, row) - 1
        return parts[number].place(row - starts[number])

    def every(name: str, absent: Any) -> Any:
        if all(getattr(part, name) is None for part in parts):
            return None
        return list(chain.from_iterable(getattr(p, name) or [absent] * len(p.cells) for p in parts))

    kinds = {part.kind: part.source for part in parts if part.kind}
    if kinds.keys() == {"labels", "label_sets"}:
        del kinds["labels"]
        parts = [
            replace(p, cells=[c and [c] for c in p.cells]) if p.kind == "labels" else p
            for p in parts
        ]
    if len(kinds) > 1:
        raise InputError(
            " but ".join(f"{source} holds {kind}" for kind, source in kinds.items()),
            "Give files of one task.",
        )
    return Answers(
        ", ".join(part.source for part in parts) if len(parts) < 4 else f"{len(parts)} files",
        ", ".join(dict.fromkeys(part.format for part in parts)),
        every("items", ""),
        every("annotators", ""),
        every("cells", None),
        place,
        next(iter(kinds), None),
        every("seconds", float("nan")),
        every("systems", ""),
        _shared(parts, "texts"),
        _shared(parts, "tokens"),
        {item: document for part in parts for item, document in part.documents.items()},
        parts[0].positional,
        all(part.plain for part in parts),
        any(part.decimal_comma for part in parts),
        [notice for part in parts for notice in part.notices],
    )
