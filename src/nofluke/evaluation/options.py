"""What the user chose: how to read the input, and how to draw conclusions."""

import math
import numbers
from dataclasses import dataclass

from nofluke.core import limits
from nofluke.core.defaults import ALPHA, SEED
from nofluke.core.errors import InputError, check_choice
from nofluke.formats.offsets import OFFSET_UNITS
from nofluke.stats.corrections import CORRECTIONS
from nofluke.stats.rates import INTERVALS as PROPORTION_INTERVALS

OMNIBUS = ("cochran", "friedman")
TESTS = (
    *("auto", "permutation", "jackknife", "bootstrap", "mcnemar", "mcnemar-mid-p", "mcnemar-chi2"),
    *(
        "t",
        "z",
        "sign",
        "wilcoxon",
        "welch",
        "mann-whitney",
        "proportions",
        "fisher",
        "chi2",
        *OMNIBUS,
    ),
)
INTERVALS = ("auto", "jackknife", "percentile", "bca", *PROPORTION_INTERVALS)
ALTERNATIVES = ("two-sided", "better", "worse")
GATES = ("no-regression", "better", "non-inferior")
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


def check_random(seed: int, resamples: int | None) -> None:
    check_whole("seed", seed, 0, 2**63 - 1)
    if resamples is not None:
        if isinstance(resamples, numbers.Integral) and resamples > limits.RESAMPLES.value:
            raise limits.RESAMPLES.passed(f"{resamples:,} is")
        check_whole("resamples", resamples, 1, limits.RESAMPLES.value)


@dataclass(frozen=True)
class Method:
    alpha: float = ALPHA
    seed: int = SEED
    resamples: int | None = None
    test: str = "auto"
    interval: str = "auto"
    alternative: str = "two-sided"
    correction: str = "holm"
    margin: float | None = None
    gate: str | None = None
    paired_runs: bool = False

    def __post_init__(self) -> None:
        check_alpha(self.alpha)
        check_random(self.seed, self.resamples)
        check_choice("test", self.test, TESTS)
        check_choice("interval", self.interval, INTERVALS)
        check_choice("alternative", self.alternative, ALTERNATIVES)
        check_choice("correction", self.correction, [*CORRECTIONS, "max-t"])
        if self.margin is not None and not (
            isinstance(self.margin, numbers.Real) and 0 < self.margin < math.inf
        ):
            raise InputError(f"the margin must be a number above 0, not {self.margin!r}")
        if self.gate is not None:
            check_choice("gate", self.gate, GATES)
        if self.gate == "non-inferior" and self.margin is None:
            raise InputError(
                "the gate non-inferior needs --margin", "Give the largest loss that is acceptable."
            )
        if (self.gate, self.alternative) in (("no-regression", "better"), ("better", "worse")):
            raise InputError(
                f"the gate {self.gate} is decided in advance by --alternative {self.alternative}",
                "Leave one out.",
            )

    def side(self, higher_is_better: bool) -> str:
        """The alternative, in terms of the sign of a difference."""
        if self.alternative == "two-sided":
            return self.alternative
        return "greater" if (self.alternative == "better") == higher_is_better else "less"
