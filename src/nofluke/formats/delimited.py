"""CSV and TSV, with commas, semicolons, tabs or bars."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence

from nofluke.core.notices import Notice, quoted
from nofluke.formats.format import Format, Match
from nofluke.formats.grid import MAX_TITLE_ROWS, names_columns, table_from_rows
from nofluke.formats.source import Source
from nofluke.formats.table import Table, is_heading

_SEPARATORS = "\t;,|"
_QUOTED = re.compile(r'"(?:[^"]|"")*"')
_KEYED_LABEL = re.compile(r"[\w-]*\d[\w-]*,[^\W\d][\w-]*")
_DECLARED = re.compile(r"sep=(.)\n")

csv.field_size_limit(2**31 - 1)


def _sample(source: Source, separator: str) -> list[list[str]]:
    lines = [line for line in source.head if line.strip()]
    if separator == "\t":
        return [line.split("\t") for line in lines]
    try:
        return list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return []


def _usual_width(rows: Sequence[Sequence[str]]) -> tuple[int, float]:
    """The commonest number of fields (the larger on a tie), and the share of rows with it."""
    widths = Counter(map(len, rows))
    width = max(widths, key=lambda w: (widths[w], w), default=0)
    return width, widths[width] / max(len(rows), 1)


def _is_header(row: Sequence[str]) -> bool:
    if len(row) < 2 or not names_columns(row):
        return False
    # Prose with commas may hold a word that is a heading, but hardly many.
    return 2 * sum(map(is_heading, row)) >= len(row) or all(len(cell.split()) <= 2 for cell in row)


def _separator(source: Source) -> str | None:
    """None where the file has one column."""
    if declared := _DECLARED.match(source.text):
        return declared[1]
    samples = {separator: _sample(source, separator) for separator in _SEPARATORS}
    for number in range(MAX_TITLE_ROWS):
        for separator, rows in samples.items():
            if number < len(rows) and _is_header(rows[number]):
                return separator
    if source.head and is_heading(source.head[0]):
        return None
    shares = {s: share for s, rows in samples.items() for w, share in [_usual_width(rows)] if w > 1}
    if source.suffix != ".csv":
        shares = {s: share for s, share in shares.items() if s == "\t" or source.suffix != ".tsv"}
    return max(shares, key=shares.__getitem__, default=None)


def _split_on_tabs(source: Source) -> list[list[str]] | None:
    """Each line as a row, unless quotes are in use to hold tabs or line breaks."""
    rows = [line.split("\t") for line in source.lines()]
    if '"' not in source.text:
        return rows
    widths = {len(row) for row in rows[MAX_TITLE_ROWS:] or rows if any(row)}
    with_quotes = [cell for row in rows for cell in row if '"' in cell]
    if all(map(_QUOTED.fullmatch, with_quotes)):
        # A writer quotes a field that holds a quote, or else a whole column.
        escaped = any('""' in cell[1:-1] for cell in with_quotes)
        if escaped or len(with_quotes) >= sum(map(any, rows)):
            return None
    elif len(widths) > 1:
        return None
    return rows


def _parse(source: Source, separator: str) -> tuple[list[list[str]], list[int]]:
    # The csv module takes any CR for a line end, so one inside a field goes in disguise.
    text = source.text.replace("\r", "\x00")
    padded = text.count(separator + " ") == text.count(separator)
    stream = io.StringIO(text, newline="\n")
    reader = csv.reader(stream, delimiter=separator, strict=True, skipinitialspace=padded)
    rows, starts = [], [1]
    try:
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num + 1)
    except csv.Error:
        raise source.error(
            starts[-1],
            "a quoted field is not closed properly",
            'End the field with a quote, and write a quote inside it twice, as in "a ""b"" c".',
        ) from None
    if "\x00" in text:
        rows = [[cell.replace("\x00", "\r") for cell in row] for row in rows]
    return rows, starts[:-1]


def _one_column(source: Source) -> list[list[str]]:
    lines = source.lines()
    return [[x[1:-1].replace('""', '"') if _QUOTED.fullmatch(x) else x] for x in lines]


def read(source: Source) -> Table:
    separator = _separator(source)
    rows: list[list[str]] | None = None
    if separator is None and any(line.count('"') % 2 for line in source.head if line[:1] == '"'):
        separator = "," if source.suffix == ".csv" else None
    if separator is None:
        rows = _one_column(source)
        if source.suffix not in (".csv", ".tsv") and is_heading(rows[0][0]):
            message = (
                f"{source.name}: the first line ({quoted(rows[0][0])}) was read as a header. "
                "--format lines keeps it."
            )
            source.notices.append(Notice("header-assumed", message))
    elif separator == "\t":
        rows = _split_on_tabs(source)
    lines: Sequence[int]
    if rows is None:
        rows, lines = _parse(source, separator or ",")
    else:
        lines = range(1, len(rows) + 1)
    if _DECLARED.match(source.text):
        rows, lines = rows[1:], lines[1:]
    name = "tsv" if separator == "\t" else "csv"
    return table_from_rows(source.name, name, rows, lines, decimal_comma=separator == ";")


def _has_header(source: Source, separators: str) -> bool:
    for separator in separators:
        rows = _sample(source, separator)
        width, share = _usual_width(rows)
        if share > 0.6 and any(_is_header(r) and len(r) == width for r in rows[:MAX_TITLE_ROWS]):
            # Only a title may stand above a header; a later row that looks like one is data.
            return _is_header(rows[0]) or len(rows[0]) < width
    return False


def _sniff_csv(source: Source) -> Match:
    lone_heading = (
        len(source.head) > 1
        and is_heading(source.head[0])
        and source.head[0] not in source.head[1:]
    )
    if source.suffix == ".csv" or lone_heading or _has_header(source, ";,|"):
        return Match.CERTAIN
    rows = _sample(source, ",")
    keyed = all(len(row) == 2 and _KEYED_LABEL.fullmatch(",".join(row)) for row in rows)
    if len(rows) > 1 and keyed and len({row[0] for row in rows}) == len(rows):
        return Match.NAMED
    return Match.POSSIBLE if _usual_width(rows)[0] > 1 else Match.NO


def _sniff_tsv(source: Source) -> Match:
    if _has_header(source, "\t") and (source.suffix == ".tsv" or "" not in source.head[1:-1]):
        return Match.CERTAIN
    width, share = _usual_width(_sample(source, "\t"))
    if source.suffix == ".tsv":
        return Match.NAMED
    filled = any(all(line.split("\t")) for line in source.head if "\t" in line)
    if not (width > 1 and share > 0.9 and filled):
        return Match.NO
    return Match.LIKELY if "" in source.head[1:-1] else Match.NAMED


CSV = Format("csv", _sniff_csv, read)
TSV = Format("tsv", _sniff_tsv, read)
