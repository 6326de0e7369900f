"""Markdown, LaTeX, CSV and HTML. Users' text stays text in each."""

import csv
import io
import re

from nofluke.report.document import Document, Figure, Grid
from nofluke.report.terminal import padded_rows, printable

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "↓": r"$\downarrow$",
}


def _markdown(text: str) -> str:
    # An underscore inside a word is no markup, and metric names are full of them.
    return re.sub(r"([\\`*\[\]>|&~$#!@]|<(?! )|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", printable(text))


def to_markdown(document: Document) -> str:
    parts = []
    for block in document.blocks:
        if isinstance(block, Figure):
            continue
        if isinstance(block, Grid):
            cells = [list(map(_markdown, row)) for row in (block.header, *block.rows)]
            header, *rows = padded_rows(cells, block.align)
            rule = [
                ("-" * max(2, len(cell) - 1)).join((":", "") if side == "l" else ("", ":"))
                for cell, side in zip(header, block.align, strict=True)
            ]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)))
        else:
            frames = {
                "headline": "**{}**",
                "warning": "> Warning: {}",
                "signature": "<sub>{}</sub>",
            }
            parts.append(frames.get(block.kind, "{}").format(_markdown(block.text)))
    return "\n\n".join(parts)


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in printable(text))


def to_latex(document: Document) -> str:
    parts = [r"% Needs \usepackage{booktabs}."]
    for block in document.blocks:
        if isinstance(block, Figure):
            continue
        if isinstance(block, Grid):
            header, *rows = (
                " & ".join(map(_latex, row)) + r" \\" for row in (block.header, *block.rows)
            )
            lines = [
                rf"\begin{{tabular}}{{{block.align}}}",
                r"\toprule",
                header,
                r"\midrule",
                *rows,
            ]
            parts.append(
                "\n".join(
                    [r"\begin{center}", *lines, r"\bottomrule", r"\end{tabular}", r"\end{center}"]
                )
            )
        elif block.kind == "signature":
            parts.append(f"% {printable(block.text)}")
        else:
            parts.append(("Warning: " if block.kind == "warning" else "") + _latex(block.text))
    return "\n\n".join(parts)


def _spreadsheet_safe(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return value


def to_csv(document: Document) -> str:
    out = io.StringIO()
    fields = list({key: None for record in document.records for key in record})
    writer = csv.writer(out, lineterminator="\r\n")
    writer.writerow(fields)
    writer.writerows([_spreadsheet_safe(r.get(key)) for key in fields] for r in document.records)
    return out.getvalue()


def to_html(document: Document, template: str = "page.html") -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("nofluke.report"), autoescape=True, trim_blocks=True
    )
    return environment.get_template(template).render(document=document)
