"""Every metric by name. A metric is a function from the data and its options to a `Scorer`."""

import importlib
import inspect
import math
import pkgutil
import typing
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from nofluke.core.errors import InputError, check_choice, nearest
from nofluke.metrics.metric import UNIT_RANGE, Scorer
from nofluke.metrics.names import parse_name, print_name

if TYPE_CHECKING:
    from nofluke.metrics.custom import Custom

ANY_TASK = "any"

Builder = TypeVar("Builder", bound=Callable[..., Scorer])

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Option:
    """A keyword argument of a builder. `class_` is spelled `class`."""

    parameter: str
    kind: Any
    default: Any

    @property
    def choices(self) -> tuple[str, ...]:
        return typing.get_args(self.kind) if typing.get_origin(self.kind) is Literal else ()

    def read(self, metric: str, name: str, text: str) -> Any:
        if self.choices:
            by_folded = {choice.lower(): choice for choice in self.choices}
            choice = by_folded.get(text.lower(), text)
            check_choice(f"{name} for {metric}:", choice, self.choices)
            return choice
        kind = next(iter(typing.get_args(self.kind)), self.kind)
        try:
            value = _BOOLEANS[text.lower()] if kind is bool else kind(text)
            if kind in (int, float) and not 0 <= value < math.inf:
                raise ValueError(text)
        except (KeyError, ValueError):
            wanted = {bool: "true or false", int: "a whole number, 0 or more"}
            raise InputError(
                f"{name}={text} is not valid for {metric}",
                f"{name} takes {wanted.get(kind, 'a number, 0 or more')}.",
            ) from None
        return value


@dataclass(frozen=True)
class Definition:
    name: str
    task: str
    build: Callable[..., Scorer] | None
    # The first paragraph is the summary; the rest gives the formula and any differences.
    description: str
    reference: str
    bounds: tuple[float, float] = UNIT_RANGE
    higher_is_better: bool = True
    # Whether reports show the value times 100, as they do for proportions.
    percent: bool = True
    fixed: tuple[str, ...] = ()
    # A user's function, in place of `build`. It takes any options.
    custom: "Custom | None" = None

    @cached_property
    def options(self) -> dict[str, Option]:
        if self.build is None:
            return {}
        return {
            name.rstrip("_"): Option(name, parameter.annotation, parameter.default)
            for name, parameter in inspect.signature(self.build).parameters.items()
            if parameter.kind is parameter.KEYWORD_ONLY and name not in self.fixed
        }


@dataclass(frozen=True)
class Metric:
    """A definition with the options that the user gave."""

    definition: Definition
    given: Mapping[str, Any]

    @property
    def name(self) -> str:
        return print_name(self.definition.name, self.given)

    def build(self, gold: Any, outputs: Sequence[Any]) -> Scorer:
        if self.definition.build is None:
            from nofluke.metrics.custom import build_custom

            assert self.definition.custom is not None
            return build_custom(self.definition.custom, self.given)
        options = self.definition.options
        arguments = {options[name].parameter: value for name, value in self.given.items()}
        return self.definition.build(gold, outputs, **arguments)

    def settings(self, scorer: Scorer) -> dict[str, object]:
        """Every option's value in effect."""
        defaults = {name: option.default for name, option in self.definition.options.items()}
        merged = {**defaults, **self.given, **scorer.settings}
        return {name: value for name, value in merged.items() if value is not None}


_definitions: dict[str, dict[str, Definition]] = {}


def add(definition: Definition) -> None:
    _definitions.setdefault(definition.name, {})[definition.task] = definition


def register(
    name: str,
    task: str,
    *,
    reference: str,
    summary: str = "",
    bounds: tuple[float, float] = UNIT_RANGE,
    higher_is_better: bool = True,
    percent: bool | None = None,
    fixed: Mapping[str, Any] | None = None,
) -> Callable[[Builder], Builder]:
    """Register a builder. One builder may serve several names, each with `fixed` arguments."""

    def decorate(build: Builder) -> Builder:
        description = "\n\n".join(filter(None, [summary, inspect.getdoc(build)]))
        shown = bounds == UNIT_RANGE if percent is None else percent
        preset = fixed or {}
        bound = partial(build, **preset)
        add(
            Definition(
                name,
                task,
                bound,
                description,
                reference,
                bounds,
                higher_is_better,
                shown,
                (*preset,),
            )
        )
        return build

    return decorate


@cache
def definitions() -> Mapping[str, Mapping[str, Definition]]:
    """Definitions by name, then by task."""
    package = importlib.import_module("nofluke.metrics")
    for module in pkgutil.iter_modules(package.__path__):
        importlib.import_module(f"nofluke.metrics.{module.name}")
    return _definitions


def with_options(definition: Definition, name: Any) -> Metric:
    if definition.custom is not None:
        return Metric(definition, parse_name(name)[1] if isinstance(name, str) else {})
    given = {}
    for key, text in parse_name(name)[1].items():
        if key not in definition.options:
            raise InputError(
                f"{definition.name} has no option {key!r}",
                nearest(key, definition.options),
                f"Its options: {', '.join(definition.options) or 'none'}.",
            )
        given[key] = definition.options[key].read(definition.name, key, text)
    return Metric(definition, given)
