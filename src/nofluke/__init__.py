"""Is the improvement real, how big is it, and how general? Evaluation for NLP systems."""

import importlib
from typing import TYPE_CHECKING, Any

from nofluke.core.errors import InputError
from nofluke.core.notices import Notice
from nofluke.core.version import VERSION as __version__

if TYPE_CHECKING:
    from nofluke.api.catalogue import list_metrics
    from nofluke.api.compare import compare, score
    from nofluke.api.custom import metric
    from nofluke.api.logprobs import logprobs
    from nofluke.api.naming import Runs
    from nofluke.api.stored import load
    from nofluke.evaluation.comparison import Comparison, Difference, Score

__all__ = [
    "Comparison",
    "Difference",
    "InputError",
    "Notice",
    "Runs",
    "Score",
    "__version__",
    "compare",
    "list_metrics",
    "load",
    "logprobs",
    "metric",
    "score",
]

# Names are imported on first use, so that a command pays only for what it runs.
_HOMES = {
    "api.catalogue": ("list_metrics",),
    "api.compare": ("compare", "score"),
    "api.custom": ("metric",),
    "api.logprobs": ("logprobs",),
    "api.naming": ("Runs",),
    "api.stored": ("load",),
    "evaluation.comparison": ("Comparison", "Difference", "Score"),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"nofluke.{home}"), name)
    raise AttributeError(f"module 'nofluke' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
