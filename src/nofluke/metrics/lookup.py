"""From a metric's name, or a user's function, to its definitions."""

import importlib
import os
import runpy
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, reduce
from typing import Any

from nofluke.core.errors import InputError, nearest
from nofluke.metrics.custom import ATTRIBUTE, Custom
from nofluke.metrics.names import parse_name
from nofluke.metrics.registry import ANY_TASK, Definition, definitions

_ENTRY_POINTS = "nofluke.metrics"


def _custom(function: Any, name: str | None = None) -> Mapping[str, Definition]:
    if not callable(function):
        raise InputError(f"the metric {name or function!r} is neither a name nor a function")
    custom = getattr(function, ATTRIBUTE, None) or Custom(
        function, getattr(function, "__name__", "metric")
    )
    custom = replace(custom, name=name or custom.name)
    direction = custom.higher_is_better is not False
    definition = Definition(
        custom.name,
        ANY_TASK,
        None,
        custom.description,
        "",
        custom.bounds,
        direction,
        custom.percent,
        custom=custom,
    )
    return {ANY_TASK: definition}


@cache
def _imported(name: str, folder: str) -> Any:
    """The object that `module:function` or `file.py:function` names."""
    home, _, attribute = name.rpartition(":")
    sys.path.append(folder)
    try:
        found = (
            runpy.run_path(home) if home.endswith(".py") else vars(importlib.import_module(home))
        )
        first, *rest = attribute.split(".")
        if first not in found:
            raise InputError(f"{home} has no function {first!r}", nearest(first, found))
        return reduce(getattr, rest, found[first])
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"cannot load the metric {name}: {type(error).__name__}: {error}",
            "Name a module in this folder or an installed one, or a file: my_metrics.py:name.",
        ) from error
    finally:
        sys.path.pop(len(sys.path) - 1 - sys.path[::-1].index(folder))


def plugins() -> dict[str, str]:
    """The `module:function` of each metric that installed packages declare."""
    from importlib.metadata import entry_points

    return {entry.name: entry.value for entry in entry_points(group=_ENTRY_POINTS)}


def definitions_of(metric: Any) -> Mapping[str, Definition]:
    """The definitions, by task, that a name such as `bleu(tokenize=zh)` may mean."""
    if not isinstance(metric, str):
        return _custom(metric)
    base, _ = parse_name(metric)
    known = definitions()
    by_folded = {key.lower(): key for key in known}
    if spelled := by_folded.get(base.lower().replace("-", "_")):
        return known[spelled]
    if target := base if ":" in base else plugins().get(base):
        return _custom(_imported(target, os.getcwd()), base)
    raise InputError(
        f"unknown metric {base!r}",
        nearest(base, [*known, *plugins()]),
        "`nofluke metrics` lists them all.",
    )
