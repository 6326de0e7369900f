"""Agreement, accuracy on test questions and the work left, by the agreement layer."""

from collections.abc import Mapping
from dataclasses import dataclass

from nofluke.annotate.settings import Settings
from nofluke.annotate.store import Project
from nofluke.core.judgements import Judgements
from nofluke.core.notices import Notice


@dataclass(frozen=True)
class Coefficient:
    name: str
    value: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class TestScore:
    right: int
    answered: int
    accuracy: float
    low: float
    high: float


@dataclass(frozen=True)
class Quality:
    coefficients: tuple[Coefficient, ...]
    tests: Mapping[str, TestScore]
    notices: tuple[Notice, ...]


def quality_of(judgements: Judgements, settings: Settings) -> Quality:
    return Quality((), {}, tuple(judgements.notices))


def work_left(
    project: Project, wanted: int, seconds: float | None, wage: float | None
) -> tuple[float | None, float | None]:
    return None, None
