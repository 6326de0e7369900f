"""What a task is: how to recognise one data shape in aligned items, and how to build it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from nofluke.core.arrays import Ints
from nofluke.core.notices import Notice
from nofluke.evaluation.options import Reading
from nofluke.formats.items import Items


class Fit(IntEnum):
    """How well the content fits a task."""

    NO = 0
    # Taken only when --task says so.
    FORCED = 1
    # Taken when a metric asks for it.
    POSSIBLE = 2
    LIKELY = 3


@dataclass(frozen=True)
class Shaped:
    gold: Any
    outputs: list[Any]
    default_metrics: Sequence[str]
    item: str = "item"
    notices: Sequence[Notice] = ()
    # Tokens in each item, where the metrics count tokens.
    tokens: Ints | None = None
    # Systems that need no training data, by name.
    baselines: Callable[[], Mapping[str, Any]] = dict
    # The same data in other tasks' shapes, so that their metrics apply too.
    views: Mapping[str, Callable[[Any], Any]] = field(default_factory=dict)
    # The gold count of each class, and the metric names that score one, with {} for the class.
    classes: Mapping[str, int] = field(default_factory=dict)
    class_metrics: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    name: str
    # What gold must hold, for an error message.
    needs: str
    fit: Callable[[Items, Sequence[Items]], Fit]
    shape: Callable[[Items, Sequence[Items], Reading], Shaped]
    # Whether an empty gold line can be an item.
    keep_empty: bool = False
    # Reshapes gold, in view of the outputs, before they are aligned.
    regroup: Callable[[Items, Sequence[Items]], Items] | None = None
