"""A result laid out as paragraphs and tables, ready for any output format."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Paragraph:
    text: str
    # One of: headline, text, warning, method, signature.
    kind: str = "text"


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # A letter for each column: l for left, r for right.
    align: str


Block = Paragraph | Grid


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]
    # The result's figures in full precision, one record a row, for CSV.
    records: Sequence[dict[str, Any]]


def warnings_of(result: Any) -> list[Paragraph]:
    return [Paragraph(notice.message, "warning") for notice in result.warnings]
