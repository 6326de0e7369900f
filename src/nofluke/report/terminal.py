"""Plain text for a terminal, 80 columns wide."""

import textwrap
import unicodedata
from collections.abc import Sequence

from nofluke.report.document import Block, Figure, Grid, Paragraph

WIDTH = 80


def printable(text: str) -> str:
    """Control characters in users' text are shown, not obeyed."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(
        0 if unicodedata.combining(c) else 2 if unicodedata.east_asian_width(c) in "WF" else 1
        for c in text
    )


def padded_rows(rows: Sequence[Sequence[str]], align: str) -> list[list[str]]:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return [
        [
            cell + " " * (width - _width(cell))
            if side == "l"
            else " " * (width - _width(cell)) + cell
            for cell, width, side in zip(row, widths, align, strict=True)
        ]
        for row in rows
    ]


def _grid(grid: Grid) -> str:
    rows = padded_rows([list(map(printable, row)) for row in (grid.header, *grid.rows)], grid.align)
    roomy = _width("   ".join(rows[0])) + 2 <= WIDTH
    return "\n".join("  " + ("   " if roomy else "  ").join(row).rstrip() for row in rows)


def wrap(text: str, first: str = "", rest: str = "") -> str:
    return textwrap.fill(
        printable(text),
        WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _paragraph(paragraph: Paragraph) -> str:
    if paragraph.kind == "warning":
        return wrap(paragraph.text, "warning: ", "  ")
    if paragraph.kind == "signature":
        return wrap(paragraph.text.replace("|", "| "), "", "  ").replace("| ", "|")
    return wrap(paragraph.text)


def to_text(blocks: Sequence[Block]) -> str:
    parts, previous = [], None
    for block in blocks:
        if isinstance(block, Figure):
            continue
        kind = block.kind if isinstance(block, Paragraph) else None
        parts.append("\n" if kind == previous and kind in ("warning", "signature") else "\n\n")
        parts.append(_grid(block) if isinstance(block, Grid) else _paragraph(block))
        previous = kind
    return "".join(parts[1:])
