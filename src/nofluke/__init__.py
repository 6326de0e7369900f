"""Is the improvement real, how big is it, and how general? Evaluation for NLP systems."""

import importlib
from typing import TYPE_CHECKING, Any

from nofluke.core.errors import InputError
from nofluke.core.notices import Notice
from nofluke.core.version import VERSION as __version__

if TYPE_CHECKING:
    from nofluke.api import stats
    from nofluke.api.catalogue import list_metrics
    from nofluke.api.compare import compare, score
    from nofluke.api.custom import metric
    from nofluke.api.interval import interval
    from nofluke.api.logprobs import logprobs
    from nofluke.api.naming import Runs
    from nofluke.api.power import power
    from nofluke.api.stored import load
    from nofluke.api.suite import suite
    from nofluke.evaluation.comparison import Comparison, Difference, Score
    from nofluke.evaluation.finding import Corrected, Finding
    from nofluke.evaluation.generality import Suite
    from nofluke.evaluation.planning import Power
    from nofluke.evaluation.screening import Screening

__all__ = [
    "Comparison",
    "Corrected",
    "Difference",
    "Finding",
    "InputError",
    "Notice",
    "Power",
    "Runs",
    "Score",
    "Screening",
    "Suite",
    "__version__",
    "compare",
    "interval",
    "list_metrics",
    "load",
    "logprobs",
    "metric",
    "power",
    "score",
    "stats",
    "suite",
]

# Names are imported on first use, so that a command pays only for what it runs.
_HOMES = {
    "api.catalogue": ("list_metrics",),
    "api.compare": ("compare", "score"),
    "api.custom": ("metric",),
    "api.interval": ("interval",),
    "api.logprobs": ("logprobs",),
    "api.naming": ("Runs",),
    "api.power": ("power",),
    "api.stored": ("load",),
    "api.suite": ("suite",),
    "evaluation.comparison": ("Comparison", "Difference", "Score"),
    "evaluation.finding": ("Corrected", "Finding"),
    "evaluation.generality": ("Suite",),
    "evaluation.planning": ("Power",),
    "evaluation.screening": ("Screening",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"nofluke.{home}"), name)
    raise AttributeError(f"module 'nofluke' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__


def _public_test(name: str) -> Any:
    if name not in _TESTS:
        raise AttributeError(f"module 'nofluke.stats' has no attribute {name!r}")
    return getattr(importlib.import_module("nofluke.api.stats"), name)


# `nofluke.stats` is both a low layer and a public namespace. The layer may not import the API, so
# the public functions are attached to it from here.
_TESTS = [
    "binomial",
    "correct",
    "independent",
    "many",
    "mcnemar",
    "one_sample",
    "paired",
    "proportions",
    "screen",
    "table",
]
vars(importlib.import_module("nofluke.stats")).update(
    __getattr__=_public_test, __all__=_TESTS, __dir__=lambda: _TESTS
)
