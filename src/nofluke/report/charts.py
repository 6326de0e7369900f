"""What a plot shows, with no word on how it is drawn. Values are in display units."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    label: str
    value: float | None
    low: float | None = None
    high: float | None = None
    # One of: main, quiet (a baseline or a ceiling), alert (flagged), open (not significant).
    tone: str = "main"
    # Printed at the right of the row.
    note: str = ""
    # Printed quietly after the label, such as a size.
    detail: str = ""
    # The items that a click on the label shows: see `Styled`.
    link: str = ""


@dataclass(frozen=True)
class Forest:
    """A dot and an interval a row."""

    rows: Sequence[Estimate]
    axis: str
    # Vertical lines, as (value, label); the label may be empty.
    marks: Sequence[tuple[float, str]] = ()
    # Whether the axis counts, as ranks do.
    whole: bool = False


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
    # Whether both axes run from 0 to 1, as in a ROC curve.
    square: bool = False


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
    # What to print in the cells, in place of the values.
    texts: Sequence[Sequence[str]] = ()

    def text(self, row: int, column: int) -> str:
        if self.texts:
            return self.texts[row][column]
        value = self.values[row][column]
        if value is None:
            return ""
        return f"{value:{'+' if self.diverging and value else ''},.{self.decimals}f}"

    @property
    def largest(self) -> float:
        return max((abs(value) for row in self.values for value in row if value), default=1)


@dataclass(frozen=True)
class Histogram:
    edges: Sequence[float]
    heights: Sequence[float]
    axis: str
    marks: Sequence[tuple[float, str]] = ()


Chart = Forest | Lines | HeatMap | Histogram
