"""A metric as the catalogue describes it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class OptionInfo:
    name: str
    default: str | float | bool | None
    choices: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class MetricInfo:
    """`low` and `high` are None where the range has no end."""

    name: str
    task: str
    summary: str
    description: str
    low: float | None
    high: float | None
    higher_is_better: bool
    reference: str
    options: tuple[OptionInfo, ...]
