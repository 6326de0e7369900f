"""Aligned data, as metrics see it. Gold and outputs share one shape and one length."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol, Self

import numpy as np

from nofluke.core.arrays import Floats, Ints, gather


class Shape(Protocol):
    def __len__(self) -> int: ...

    def take(self, items: Ints) -> Self:
        """The chosen items, in that order."""

    def digest(self) -> str:
        """A hash of the content, whatever file format it came from."""


def digest_of(*parts: Any) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hasher.update(
                np.ascontiguousarray(part, "<f8" if part.dtype.kind == "f" else "<i8").data
            )
        else:
            hasher.update(json.dumps(part).encode())
        hasher.update(b"\0")
    return hasher.hexdigest()[:16]


def digest_of_codes(codes: Ints, names: tuple[str, ...]) -> str:
    """A hash that ignores names which only other systems use."""
    used = np.bincount(codes, minlength=len(names)) > 0
    return digest_of([names[i] for i in np.flatnonzero(used)], (np.cumsum(used) - 1)[codes])


@dataclass(frozen=True, eq=False)
class Labels:
    """A label for each item or, with `offsets`, for each token of each item.

    `classes` is sorted and shared by gold and all outputs. The empty class is "no answer".
    """

    codes: Ints
    classes: tuple[str, ...]
    offsets: Ints | None = None
    # A random guesser gives each class with this probability, and its codes mean nothing.
    guess: Floats | None = None

    def __len__(self) -> int:
        return len(self.codes) if self.offsets is None else len(self.offsets) - 1

    def take(self, items: Ints) -> Self:
        if self.offsets is None:
            return replace(self, codes=self.codes[items])
        positions, offsets = gather(self.offsets, items)
        return replace(self, codes=self.codes[positions], offsets=offsets)

    def digest(self) -> str:
        return digest_of(digest_of_codes(self.codes, self.classes), self.offsets)

    def support(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.classes))


@dataclass(frozen=True, eq=False)
class Spans:
    """Typed spans `[start, end)` of each item, in tokens or characters.

    `types` is sorted and shared. `tags` holds the tags that the spans were read from, if any.
    """

    offsets: Ints
    start: Ints
    end: Ints
    codes: Ints
    types: tuple[str, ...]
    tags: Labels | None = None

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, items: Ints) -> Self:
        kept, offsets = gather(self.offsets, items)
        return replace(
            self,
            offsets=offsets,
            start=self.start[kept],
            end=self.end[kept],
            codes=self.codes[kept],
            tags=None if self.tags is None else self.tags.take(items),
        )

    def digest(self) -> str:
        if self.tags is not None:
            return self.tags.digest()
        return digest_of(
            self.offsets, self.start, self.end, digest_of_codes(self.codes, self.types)
        )

    def support(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.types))


@dataclass(frozen=True, eq=False)
class Texts:
    """A text for each item. Gold may hold further references, None where an item lacks one."""

    texts: list[str]
    further: tuple[list[str | None], ...] = ()

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, items: Ints) -> Self:
        chosen = items.tolist()
        further = tuple([stream[i] for i in chosen] for stream in self.further)
        return replace(self, texts=[self.texts[i] for i in chosen], further=further)

    def digest(self) -> str:
        return digest_of(self.texts, self.further)

    def references(self) -> list[list[str]]:
        """Whole streams. An absent reference repeats the first, which changes no best match."""
        return [self.texts] + [
            [
                first if text is None else text
                for first, text in zip(self.texts, stream, strict=True)
            ]
            for stream in self.further
        ]


@dataclass(frozen=True, eq=False)
class Attempts:
    """The scores of each item's repeats, flat. NaN marks an attempt that gave no score."""

    values: Floats
    offsets: Ints

    def take(self, items: Ints) -> "Attempts":
        positions, offsets = gather(self.offsets, items)
        return Attempts(self.values[positions], offsets)


@dataclass(frozen=True, eq=False)
class Scores:
    """Named per-item scores. Gold has only the items' ids."""

    ids: list[str]
    measures: Mapping[str, Attempts]

    def __len__(self) -> int:
        return len(self.ids)

    def take(self, items: Ints) -> Self:
        measures = {name: attempts.take(items) for name, attempts in self.measures.items()}
        return replace(self, ids=[self.ids[i] for i in items.tolist()], measures=measures)

    def digest(self) -> str:
        arrays = [array for m in self.measures.values() for array in (m.values, m.offsets)]
        return digest_of(self.ids, *arrays)
