"""EVALB's parameters, and how they turn a pair of trees into counts."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

from nofluke.core.errors import InputError
from nofluke.core.shapes import Tree

_FUNCTION_TAGS = re.compile("[-=]")
_QUOTE_WORDS = ("'", '"', "/")

Bracket = tuple[str, int, int]


@dataclass(frozen=True)
class Parameters:
    labeled: bool = True
    deleted: frozenset[str] = frozenset()
    deleted_for_length: frozenset[str] = frozenset()
    quote_labels: frozenset[str] = frozenset()
    equal_labels: tuple[tuple[str, str], ...] = ()
    equal_words: tuple[tuple[str, str], ...] = ()


COLLINS = Parameters(
    deleted=frozenset(["TOP", "-NONE-", ",", ":", "``", "''", "."]),
    deleted_for_length=frozenset(["-NONE-"]),
    equal_labels=(("PRT", "ADVP"),),
)
_ARGUMENTS = dict.fromkeys(("DEBUG", "MAX_ERROR", "CUTOFF_LEN", "LABELED", "DELETE_LABEL"), 1)
_ARGUMENTS |= {"DELETE_LABEL_FOR_LENGTH": 1, "QUOTE_LABEL": 1, "EQ_LABEL": 2, "EQ_WORD": 2}


def read_parameters(path: str) -> Parameters:
    try:
        lines = Path(path).read_text("utf-8-sig", "replace").split("\n")
    except OSError as error:
        raise InputError(f"cannot read the EVALB parameter file {path}: {error.strerror}") from None
    given: dict[str, list[list[str]]] = {keyword: [] for keyword in _ARGUMENTS}
    for number, line in enumerate(lines, 1):
        if not line.strip() or line.startswith("#"):
            continue
        keyword, *values = line.split()
        if len(values) != _ARGUMENTS.get(keyword):
            raise InputError(
                f"{path}, line {number}: {line.strip()!r} is no EVALB parameter",
                f"Write one of {', '.join(_ARGUMENTS)}, then its value (two for EQ_).",
            )
        if len(values) == 2 and any(set(values) & set(other) for other in given[keyword]):
            raise InputError(
                f"{path}, line {number}: a name stands in two {keyword} pairs, which is "
                "not supported",
                "Rename such labels or words in the trees instead.",
            )
        given[keyword].append(values)
    deleted, for_length, quotes = (
        frozenset(value for (value,) in given[keyword])
        for keyword in ("DELETE_LABEL", "DELETE_LABEL_FOR_LENGTH", "QUOTE_LABEL")
    )
    labels, words = (
        tuple((b, a) for a, b in given[keyword]) for keyword in ("EQ_LABEL", "EQ_WORD")
    )
    return Parameters(given["LABELED"][-1:] != [["0"]], deleted, for_length, quotes, labels, words)


def _crossing(gold: list[Bracket], test: list[Bracket], n_words: int) -> int:
    """A bracket crosses gold's if it leaves the innermost gold bracket around one of its ends."""
    around, waiting = [], gold[::-1]
    open_brackets: list[Bracket] = [("", -1, n_words + 1)]
    for boundary in range(n_words + 1):
        while open_brackets[-1][2] <= boundary:
            open_brackets.pop()
        around.append(open_brackets[-1])
        while waiting and waiting[-1][1] == boundary:
            open_brackets.append(waiting.pop())
    return sum(around[start][2] < end or around[end][1] > start for _, start, end in test)


class Evalb:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self._labels, self._words = dict(parameters.equal_labels), dict(parameters.equal_words)
        self._deleted = {self._labels.get(label, label) for label in parameters.deleted}

    def _counted(self, tree: Tree) -> list[int]:
        return [
            i for i, tag in enumerate(tree.tags) if tag not in self.parameters.deleted_for_length
        ]

    def length(self, tree: Tree) -> int:
        return len(self._counted(tree))

    def _spelled(self, tree: Tree, positions: list[int]) -> list[str]:
        return [self._words.get(tree.words[i], tree.words[i]) for i in positions]

    def kept(self, tree: Tree) -> list[int]:
        return [i for i, tag in enumerate(tree.tags) if tag not in self.parameters.deleted]

    def same_text(self, gold: Tree, test: Tree) -> bool:
        return self._spelled(gold, self._counted(gold)) == self._spelled(test, self._counted(test))

    def comparable_words(self, gold: Tree, test: Tree) -> tuple[list[int], list[int]] | None:
        """The words of each that are scored, or None where EVALB rejects the pair."""
        ours, its = self.kept(gold), self.kept(test)
        quotes = self.parameters.quote_labels
        if len(ours) != len(its) and quotes and self.same_text(gold, test):
            # A quote mark that only one side tags as punctuation is put back.
            disputed = [
                (i, j)
                for i, j in zip(self._counted(gold), self._counted(test), strict=True)
                if gold.words[i] in _QUOTE_WORDS and {gold.tags[i], test.tags[j]} <= quotes
                if not {gold.tags[i], test.tags[j]} <= self.parameters.deleted
            ]
            ours, its = (
                sorted({*ours, *(i for i, _ in disputed)}),
                sorted({*its, *(j for _, j in disputed)}),
            )
        return (
            (ours, its) if its and self._spelled(gold, ours) == self._spelled(test, its) else None
        )

    def brackets(self, tree: Tree, kept: list[int]) -> list[Bracket]:
        chosen = set(kept)
        before = [0, *accumulate(i in chosen for i in range(len(tree.words)))]
        found = []
        for label, start, end in tree.brackets:
            label = _FUNCTION_TAGS.split(label, maxsplit=1)[0]
            label = self._labels.get(label, label)
            if before[start] < before[end] and label not in self._deleted:
                found.append((label if self.parameters.labeled else "", before[start], before[end]))
        return found

    def counts(self, gold: Tree, test: Tree, ours: list[int], its: list[int]) -> tuple[int, ...]:
        """Matched, gold and test brackets; crossing brackets; right tags."""
        truth, given = self.brackets(gold, ours), self.brackets(test, its)
        tags = ((gold.tags[i], test.tags[j]) for i, j in zip(ours, its, strict=True))
        right = sum(self._labels.get(a, a) == self._labels.get(b, b) for a, b in tags)
        matched = (Counter(truth) & Counter(given)).total()
        return matched, len(truth), len(given), _crossing(truth, given, len(ours)), right
