"""A result laid out as paragraphs and tables, ready for any output format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nofluke.report.charts import Chart


@dataclass(frozen=True)
class Paragraph:
    text: str
    # One of: headline, heading, text, warning, method, signature.
    kind: str = "text"


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # A letter for each column: l for left, r for right.
    align: str
    # For LaTeX and HTML: what the table shows, and the test behind it.
    caption: str = ""


@dataclass(frozen=True)
class Figure:
    """Drawn in HTML and in image files. Text forms leave it out, so a table must back it."""

    chart: Chart
    caption: str


Block = Paragraph | Grid | Figure


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]
    # The result's figures in full precision, one record a row, for CSV.
    records: Sequence[dict[str, Any]]


def warnings_of(result: Any) -> list[Paragraph]:
    return [Paragraph(notice.message, "warning") for notice in result.warnings]
