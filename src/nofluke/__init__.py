"""Is the improvement real, how big is it, and how general? Evaluation for NLP systems."""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

from nofluke.core.errors import InputError
from nofluke.core.notices import Notice
from nofluke.core.version import VERSION as __version__

if TYPE_CHECKING:
    from nofluke.api import stats
    from nofluke.api.catalogue import list_metrics
    from nofluke.api.compare import compare, score
    from nofluke.api.custom import metric
    from nofluke.api.errors import errors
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
    "errors",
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
    "api.ablate": ("ablate",),
    "api.aggregate": ("aggregate",),
    "api.agree": ("agree",),
    "api.audit": ("audit",),
    "api.budget": ("budget",),
    "api.correlate": ("correlate",),
    "api.cross_validate": ("cross_validate",),
    "api.downstream": ("downstream",),
    "api.errors": ("errors",),
    "api.judge": ("judge",),
    "api.learning_curve": ("learning_curve",),
    "api.plan": ("plan",),
    "api.rank": ("rank",),
    "api.render": ("render",),
    "api.run": ("run",),
    "api.split": ("split",),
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


def _attach(layer: str) -> None:
    """`stats` and `annotate` are both layers and public namespaces.

    A layer may not import the API, so its public functions are attached to it from here.
    """

    def find(name: str) -> Any:
        # The import system probes a package for its submodules and for private names.
        private = name.startswith("_") and name != "__all__"
        if not private and not importlib.util.find_spec(f"nofluke.{layer}.{name}"):
            home = importlib.import_module(f"nofluke.api.{layer}")
            if name in ("__all__", *home.__all__):
                return getattr(home, name)
        raise AttributeError(f"module 'nofluke.{layer}' has no attribute {name!r}")

    module = importlib.import_module(f"nofluke.{layer}")
    vars(module).update(__getattr__=find, __dir__=lambda: find("__all__"))


_attach("stats")
_attach("annotate")
