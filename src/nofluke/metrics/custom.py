"""Users' own metrics: plain functions, made into definitions."""

import ast
import inspect
import math
import numbers
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, quoted
from nofluke.core.rows import Rows
from nofluke.metrics.metric import UNBOUNDED, UNIT_RANGE, Scorer, Statistics, each, mean_rows
from nofluke.metrics.plain import plain_values

KINDS = ("item", "batch", "corpus")
ATTRIBUTE = "nofluke_metric"


@dataclass(frozen=True)
class Custom:
    function: Callable[..., Any]
    name: str
    kind: str = "corpus"
    score: Callable[[Floats], Any] | None = None
    bounds: tuple[float, float] = UNBOUNDED
    # None where the function was not decorated, so that nobody has said.
    higher_is_better: bool | None = None
    vectorised: bool = False

    @property
    def description(self) -> str:
        return inspect.getdoc(self.function) or "A metric from another package."

    @property
    def percent(self) -> bool:
        return self.bounds == UNIT_RANGE


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval({"true": "True", "false": "False"}.get(text, text))
    except (ValueError, SyntaxError):
        return text


def _call(custom: Custom, function: Callable[..., Any], where: str, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        raise InputError(
            f"the metric {custom.name} failed {where}: {type(error).__name__}: {error}",
            "A function without @nofluke.metric is called with the whole lists of gold and outputs."
            if custom.higher_is_better is None
            else "",
        ) from error


def _item_rows(gold: Any, output: Any, custom: Custom, function: Callable[..., Any]) -> Rows:
    truth, (answers,) = plain_values(gold, [output])
    if custom.kind == "batch":
        results = _call(custom, function, "on these data", truth, answers)
    else:
        pairs = enumerate(zip(truth, answers, strict=True), 1)
        results = [_call(custom, function, f"on item {n:,}", *pair) for n, pair in pairs]
    wanted = "one number" if custom.score is None else "a row of numbers of one length"
    try:
        matrix = np.asarray(results, float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.ndim != (1 if custom.score is None else 2) or len(matrix) != len(truth):
        raise InputError(
            f"the metric {custom.name} must give {wanted} for each of the {len(truth):,} items"
        )
    if len(bad := np.argwhere(~np.isfinite(matrix))):
        raise InputError(
            f"the metric {custom.name} gave no finite number for item {bad[0, 0] + 1:,}"
        )
    return mean_rows(matrix) if custom.score is None else Rows.of(matrix)


def _score_each(custom: Custom, totals: Floats) -> Floats:
    """The user's score takes one row of totals; where it divides by zero it is undefined."""
    assert custom.score is not None
    with np.errstate(all="ignore"):
        rows = totals.reshape(-1, totals.shape[-1])
        values = np.array(
            [_call(custom, custom.score, "on its totals", row) for row in rows], float
        )
    return np.where(np.isfinite(values), values, np.nan).reshape(totals.shape[:-1])


class _Corpus:
    """A whole-corpus callable. Its rows only point to the values that it is called with."""

    def __init__(self, custom: Custom, function: Callable[..., Any]) -> None:
        self.custom, self.function = custom, function
        self.truth: list[Any] = []
        self.answers: list[Any] = []

    def statistics(self, gold: Any, outputs: Sequence[Any]) -> list[Rows]:
        self.truth, by_system = plain_values(gold, outputs)
        self.answers = [answer for answers in by_system for answer in answers]
        value = _call(self.custom, self.function, "on these data", self.truth, by_system[0])
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise InputError(
                f"the metric {self.custom.name} gave {quoted(value)} for the corpus, not a number",
                "If it scores one item at a time, decorate it with @nofluke.metric.",
            )
        items = np.arange(len(self.truth))
        copies = [by_system.index(answers) for answers in by_system]
        return [Rows.of_columns(items, items + len(items) * number) for number in copies]

    def _value(self, rows: Floats, counts: Floats) -> float:
        items, answers = np.repeat(rows, counts.astype(int), axis=0).astype(int).T.tolist()
        try:
            return float(
                self.function([self.truth[i] for i in items], [self.answers[i] for i in answers])
            )
        except (ArithmeticError, ValueError):  # A resample may lack a class, say.
            return math.nan

    def weighted(self, rows: Floats, weights: Floats) -> Floats:
        with warnings.catch_warnings(action="ignore"):
            return np.array([self._value(rows, counts) for counts in weights])


def build_custom(custom: Custom, given: Mapping[str, str]) -> Scorer:
    options = {name: _literal(text) for name, text in given.items()}
    direction = options.pop("higher_is_better", custom.higher_is_better)
    notices = []
    if direction is None:
        message = (
            f"{custom.name} was called with whole lists, and higher was taken to be "
            "better. Say so, "
            "or otherwise, with the option higher_is_better or with @nofluke.metric."
        )
        notices = [Notice("assumed-direction", message)]
    function = partial(custom.function, **options)
    common: dict[str, Any] = {
        "notices": notices,
        "higher_is_better": direction is None or bool(direction),
    }
    if custom.kind == "corpus":
        corpus = _Corpus(custom, function)
        return Scorer(
            Statistics(corpus.statistics),
            recompute=lambda rows: partial(corpus.weighted, rows),
            **common,
        )
    if custom.score is not None:
        common["score"] = custom.score if custom.vectorised else partial(_score_each, custom)
    return Scorer(each(_item_rows, custom, function), **common)
