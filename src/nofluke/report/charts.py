"""What a plot shows, with no word on how it is drawn. Values are in display units."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    label: str
    value: float | None
    low: float | None = None
    high: float | None = None
    # One of: main, quiet (a baseline or a ceiling), alert (flagged).
    tone: str = "main"
    # Printed at the right of the row.
    note: str = ""


@dataclass(frozen=True)
class Forest:
    """A dot and an interval a row."""

    rows: Sequence[Estimate]
    axis: str
    # Vertical lines, as (value, label); the label may be empty.
    marks: Sequence[tuple[float, str]] = ()


@dataclass(frozen=True)
class Line:
    label: str
    x: Sequence[float]
    y: Sequence[float | None]
    low: Sequence[float | None] = ()
    high: Sequence[float | None] = ()
    # One of: line, dots, both, dashed (a guide such as the diagonal).
    style: str = "line"


@dataclass(frozen=True)
class Lines:
    lines: Sequence[Line]
    x_axis: str
    y_axis: str
    log_x: bool = False


@dataclass(frozen=True)
class HeatMap:
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]
    row_axis: str = ""
    column_axis: str = ""
    # Whether the colours run two ways from zero.
    diverging: bool = False
    decimals: int = 0


@dataclass(frozen=True)
class Histogram:
    edges: Sequence[float]
    heights: Sequence[float]
    axis: str
    marks: Sequence[tuple[float, str]] = ()


Chart = Forest | Lines | HeatMap | Histogram
