"""`metric`: the decorator for users' own metrics."""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal

from nofluke.core.errors import InputError, check_choice
from nofluke.metrics.custom import ATTRIBUTE, KINDS, Custom


def metric(
    function: Callable[..., Any] | None = None,
    *,
    kind: Literal["item", "batch", "corpus"] = "item",
    score: Callable[[Any], float] | None = None,
    vectorised: bool = False,
    name: str | None = None,
    bounds: tuple[float, float] = (-math.inf, math.inf),
    higher_is_better: bool = True,
) -> Any:
    """Make a metric from a function of gold and output. It can still be called as before.

    Args:
        function: Takes gold first and the output second.
        kind: `item` takes one item and gives its score. `batch` takes the whole lists and gives
            a score for each item. `corpus` takes the whole lists and gives one number.
        score: With it, `function` gives a row of counts for each item instead, and `score`
            turns the sum of the rows into the value.
        vectorised: `score` takes many sums at once, along leading axes, which is much faster.
        name: The name in results; by default the function's.
        bounds: The range of the value, which intervals stay inside.
        higher_is_better: Which way is better.
    """
    check_choice("kind of metric", kind, KINDS)
    if kind == "corpus" and score is not None:
        raise InputError("a corpus metric gives its value itself, and takes no score function")

    def decorate(inner: Callable[..., Any]) -> Callable[..., Any]:
        # A wrapper, so that another library's function is left as it was.
        wrapper = functools.wraps(inner)(functools.partial(inner))
        title = name or getattr(inner, "__name__", "metric")
        setattr(
            wrapper,
            ATTRIBUTE,
            Custom(inner, title, kind, score, (bounds[0], bounds[1]), higher_is_better, vectorised),
        )
        return wrapper

    return decorate if function is None else decorate(function)
