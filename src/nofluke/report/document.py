"""A result laid out as paragraphs, tables and figures, ready for any output format."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from nofluke.report.charts import Chart


class Styled(str):
    """Text with extras that only some formats show."""

    # In HTML, which items a click shows; from `items_link`.
    link: str
    bold: bool
    # A significance mark, set as a superscript.
    mark: str
    # The text in pieces, each with the state to highlight it in, or "".
    parts: Sequence[tuple[str, str]]

    def __new__(
        cls,
        text: str,
        *,
        link: str = "",
        bold: bool = False,
        mark: str = "",
        parts: Sequence[tuple[str, str]] = (),
    ) -> Self:
        styled = super().__new__(cls, text)
        styled.link, styled.bold, styled.mark, styled.parts = link, bold, mark, parts
        return styled


def items_link(label: str, **condition: object) -> str:
    """A filter of the item browser, with the words that name it there."""
    return json.dumps({"label": label, **condition}, ensure_ascii=False)


@dataclass(frozen=True)
class Paragraph:
    text: str
    # One of: headline, heading, subheading, text, note, warning, method, command, signature.
    kind: str = "text"


@dataclass(frozen=True)
class Grid:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    # A letter for each column: l for left, r for right, p for text that may wrap.
    align: str
    # What the table shows, and the test behind it. The terminal leaves it out.
    caption: str = ""


@dataclass(frozen=True)
class Figure:
    """Drawn in HTML and in image files. Text forms leave it out, so a table must back it."""

    chart: Chart
    caption: str
    # What `--figure` calls it; by default, its number.
    name: str = ""


@dataclass(frozen=True)
class Fold:
    """Detail that HTML keeps behind its summary. Other formats show it under a subheading."""

    summary: str
    blocks: Sequence["Block"]
    open: bool = False


@dataclass(frozen=True)
class Widget:
    """A part that only the HTML page has, drawn by the template `NAME.html`."""

    name: str
    data: Mapping[str, Any]
    # What it can draw, for image files.
    figures: Sequence[Figure] = ()


Block = Paragraph | Grid | Figure | Fold | Widget


@dataclass(frozen=True)
class Document:
    title: str
    blocks: Sequence[Block]
    # The result's figures in full precision, one record a row, for CSV and JSONL. Read once.
    records: Iterable[dict[str, Any]]
    # Where the HTML page and LaTeX differ from `blocks`; laid out only when asked for.
    page: Callable[[], Sequence[Block]] | None = None
    paper: Callable[[], Sequence[Block]] | None = None
    # A methods paragraph for a paper; by default, the paragraphs of the kind `method`.
    methods: str = ""

    def page_blocks(self) -> Sequence[Block]:
        return self.page() if self.page else self.blocks


def unfolded(blocks: Iterable[Block]) -> Iterator[Paragraph | Grid | Figure | Widget]:
    for block in blocks:
        if isinstance(block, Fold):
            yield Paragraph(block.summary, "subheading")
            yield from unfolded(block.blocks)
        else:
            yield block


def written(blocks: Iterable[Block]) -> list[Paragraph | Grid]:
    """What the text forms show."""
    return [block for block in unfolded(blocks) if isinstance(block, Paragraph | Grid)]


def under(title: str, blocks: Sequence[Block], kind: str = "heading") -> list[Block]:
    """The blocks with their heading; nothing where there are none."""
    return [Paragraph(title, kind), *blocks] if blocks else []


def warnings_of(result: Any) -> list[Paragraph]:
    return [Paragraph(notice.message, "warning") for notice in result.warnings]
