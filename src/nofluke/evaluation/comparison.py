"""The result of `compare` and `score`. None stands for undefined, and comes with a warning."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from nofluke.core.notices import Notice
from nofluke.core.result import Result
from nofluke.evaluation.finding import Finding


@dataclass(frozen=True, kw_only=True)
class Score:
    """One system on one metric, with an interval at the result's `alpha`."""

    system: str
    role: str = "system"
    metric: str
    value: float | None
    low: float | None
    high: float | None
    higher_is_better: bool
    method: str
    signature: str
    standard_error: float | None = None
    # Whether reports show the value times 100.
    percent: bool = False
    # Each run's value, where the system is several runs; `value` is their mean.
    runs: tuple[float | None, ...] = ()
    details: Mapping[str, float | None] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Difference:
    """`delta` is b minus a, and the verdict is about b. The interval is not adjusted."""

    a: str
    b: str
    metric: str
    delta: float | None
    low: float | None
    high: float | None
    p: float | None
    p_adjusted: float | None
    family_size: int
    test: str
    verdict: str
    method: str = ""
    standard_error: float | None = None
    # The smallest true difference that this test set finds four times in five.
    detectable: float | None = None
    draws: int | None = None
    p_permutation: float | None = None
    p_jackknife: float | None = None
    # With a margin; both are adjusted.
    p_equivalence: float | None = None
    p_noninferiority: float | None = None
    # With several runs: the variance of delta from each source, and how often b's run beats a's.
    variance_items: float | None = None
    variance_runs: float | None = None
    win_chance: float | None = None


@dataclass(frozen=True, kw_only=True)
class Rank:
    """A system's place, from 1, and the places that the corrected tests leave open.

    Systems that share one of the `groups` cannot be told apart.
    """

    system: str
    metric: str
    rank: int
    low: int
    high: int
    groups: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Gate:
    rule: str
    passed: bool
    reason: str = ""


@dataclass(frozen=True, kw_only=True)
class Broken:
    """A submission that could not be scored."""

    system: str
    cause: str


@dataclass(frozen=True, kw_only=True)
class ClassScore:
    """One system on one class or span type. The interval is that of F1."""

    system: str
    label: str
    support: int
    precision: float | None
    recall: float | None
    f1: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, kw_only=True)
class Curve:
    """One system's `roc`, `precision-recall`, `reliability` or `interpolated-precision-recall`."""

    system: str
    kind: str
    label: str | None = None
    x: tuple[float | None, ...]
    y: tuple[float | None, ...]
    # The lowest score that counts as positive at each point; None stands above every score.
    thresholds: tuple[float | None, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Input:
    """How one input was read. `system` is None for gold."""

    system: str | None
    source: str
    format: str
    column: str | None = None
    id_column: str | None = None
    n_missing: int = 0


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Result):
    schema: ClassVar[str] = "nofluke.comparison/1"

    task: str
    n_items: int
    item: str = "item"
    n_tokens: int | None = None
    unit: str
    n_units: int
    alpha: float = 0.05
    seed: int | None = None
    against: str | None = None
    alternative: str = "two-sided"
    correction: str = "holm"
    margin: float | None = None
    version: str = ""
    scores: tuple[Score, ...]
    differences: tuple[Difference, ...] = ()
    baseline_differences: tuple[Difference, ...] = ()
    published_differences: tuple[Difference, ...] = ()
    ranks: tuple[Rank, ...] = ()
    omnibus: Finding | None = None
    gate: Gate | None = None
    broken: tuple[Broken, ...] = ()
    explanation: str | None = None
    per_class: tuple[ClassScore, ...] = ()
    curves: tuple[Curve, ...] = ()
    inputs: tuple[Input, ...] = ()
    warnings: tuple[Notice, ...] = ()
