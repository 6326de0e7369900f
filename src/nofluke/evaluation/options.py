"""What the user chose: how to read the input, and how to draw conclusions."""

import math
import numbers
from dataclasses import dataclass

from nofluke.core import limits
from nofluke.core.defaults import ALPHA, SEED
from nofluke.core.errors import InputError, check_choice
from nofluke.formats.offsets import OFFSET_UNITS

TESTS = ("auto", "permutation", "mcnemar", "jackknife", "bootstrap")
INTERVALS = ("auto", "jackknife", "percentile", "bca")
LOG_BASES = {"e": math.e, "2": 2.0, "10": 10.0}
MISSING = ("error", "wrong")


@dataclass(frozen=True)
class Reading:
    task: str | None = None
    format: str | None = None
    id_column: str | None = None
    gold_column: str | None = None
    prediction_columns: tuple[str, ...] = ()
    score_columns: tuple[str, ...] = ()
    system_column: str | None = None
    missing: str = "error"
    offsets: str = "characters"
    log_base: str | None = None

    def __post_init__(self) -> None:
        check_choice("way to treat missing items", self.missing, MISSING)
        check_choice("unit of offsets", self.offsets, OFFSET_UNITS)
        if self.log_base is not None:
            check_choice("log base", self.log_base, LOG_BASES)


def check_alpha(alpha: float) -> None:
    if not (isinstance(alpha, numbers.Real) and 0 < alpha <= 0.5):
        raise InputError(
            f"alpha must be above 0 and at most 0.5, not {alpha!r}",
            "It is the accepted rate of false positives: 0.05 gives 95% intervals.",
        )


def check_whole(name: str, value: object, least: int, most: int) -> None:
    if not (isinstance(value, numbers.Integral) and least <= int(value) <= most):
        raise InputError(f"{name} must be a whole number from {least:,} to {most:,}, not {value!r}")


@dataclass(frozen=True)
class Method:
    alpha: float = ALPHA
    seed: int = SEED
    resamples: int | None = None
    test: str = "auto"
    interval: str = "auto"

    def __post_init__(self) -> None:
        check_alpha(self.alpha)
        check_whole("seed", self.seed, 0, 2**63 - 1)
        if self.resamples is not None:
            check_whole("resamples", self.resamples, 1, limits.MAX_RESAMPLES)
        check_choice("test", self.test, TESTS)
        check_choice("interval", self.interval, INTERVALS)
