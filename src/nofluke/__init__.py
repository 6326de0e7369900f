"""Is the improvement real, how big is it, and how general? Evaluation for NLP systems."""

import importlib
import importlib.util
from typing import TYPE_CHECKING, Any

from nofluke.core.errors import InputError
from nofluke.core.notices import Notice
from nofluke.core.version import VERSION as __version__

if TYPE_CHECKING:
    from nofluke.agreement.aggregation import Aggregation
    from nofluke.agreement.budget import Budget
    from nofluke.agreement.correlation import Correlation
    from nofluke.agreement.judged import Judged
    from nofluke.agreement.ranking import Ranking
    from nofluke.agreement.result import Agreement
    from nofluke.analysis.audit.result import Audit
    from nofluke.annotate.progress import Annotation
    from nofluke.api import annotate, stats
    from nofluke.api.ablate import ablate
    from nofluke.api.aggregate import aggregate
    from nofluke.api.agree import agree
    from nofluke.api.audit import audit
    from nofluke.api.budget import budget
    from nofluke.api.catalogue import list_metrics
    from nofluke.api.compare import compare, score
    from nofluke.api.correlate import correlate
    from nofluke.api.cross_validate import cross_validate
    from nofluke.api.custom import metric
    from nofluke.api.downstream import downstream
    from nofluke.api.errors import errors
    from nofluke.api.interval import interval
    from nofluke.api.judge import judge
    from nofluke.api.learning_curve import learning_curve
    from nofluke.api.logprobs import logprobs
    from nofluke.api.naming import Runs
    from nofluke.api.plan import plan
    from nofluke.api.power import power
    from nofluke.api.rank import rank
    from nofluke.api.render import render
    from nofluke.api.run import run
    from nofluke.api.split import split
    from nofluke.api.stored import load
    from nofluke.api.suite import suite
    from nofluke.evaluation.comparison import Comparison, Difference, Errors, Score
    from nofluke.evaluation.finding import Corrected, Finding
    from nofluke.evaluation.generality import Suite
    from nofluke.evaluation.planning import Power
    from nofluke.evaluation.screening import Screening
    from nofluke.experiments.plan import Plan
    from nofluke.experiments.results import Ablation, CrossValidation, Downstream, LearningCurve
    from nofluke.experiments.split import Split

__all__ = [
    "Ablation",
    "Aggregation",
    "Agreement",
    "Annotation",
    "Audit",
    "Budget",
    "Comparison",
    "Corrected",
    "Correlation",
    "CrossValidation",
    "Difference",
    "Downstream",
    "Errors",
    "Finding",
    "InputError",
    "Judged",
    "LearningCurve",
    "Notice",
    "Plan",
    "Power",
    "Ranking",
    "Runs",
    "Score",
    "Screening",
    "Split",
    "Suite",
    "__version__",
    "ablate",
    "aggregate",
    "agree",
    "annotate",
    "audit",
    "budget",
    "compare",
    "correlate",
    "cross_validate",
    "downstream",
    "errors",
    "interval",
    "judge",
    "learning_curve",
    "list_metrics",
    "load",
    "logprobs",
    "metric",
    "plan",
    "power",
    "rank",
    "render",
    "run",
    "score",
    "split",
    "stats",
    "suite",
]

# Names are imported on first use, so that a command pays only for what it runs.
_HOMES = {
    "agreement.aggregation": ("Aggregation",),
    "agreement.budget": ("Budget",),
    "agreement.correlation": ("Correlation",),
    "agreement.judged": ("Judged",),
    "agreement.ranking": ("Ranking",),
    "agreement.result": ("Agreement",),
    "analysis.audit.result": ("Audit",),
    "annotate.progress": ("Annotation",),
    "api.ablate": ("ablate",),
    "api.aggregate": ("aggregate",),
    "api.agree": ("agree",),
    "api.audit": ("audit",),
    "api.budget": ("budget",),
    "api.catalogue": ("list_metrics",),
    "api.compare": ("compare", "score"),
    "api.correlate": ("correlate",),
    "api.cross_validate": ("cross_validate",),
    "api.custom": ("metric",),
    "api.downstream": ("downstream",),
    "api.errors": ("errors",),
    "api.interval": ("interval",),
    "api.judge": ("judge",),
    "api.learning_curve": ("learning_curve",),
    "api.logprobs": ("logprobs",),
    "api.naming": ("Runs",),
    "api.plan": ("plan",),
    "api.power": ("power",),
    "api.rank": ("rank",),
    "api.render": ("render",),
    "api.run": ("run",),
    "api.split": ("split",),
    "api.stored": ("load",),
    "api.suite": ("suite",),
    "evaluation.comparison": ("Comparison", "Difference", "Errors", "Score"),
    "evaluation.finding": ("Corrected", "Finding"),
    "evaluation.generality": ("Suite",),
    "evaluation.planning": ("Power",),
    "evaluation.screening": ("Screening",),
    "experiments.plan": ("Plan",),
    "experiments.results": ("Ablation", "CrossValidation", "Downstream", "LearningCurve"),
    "experiments.split": ("Split",),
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
