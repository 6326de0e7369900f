"""The one table reader: rows of text cells, as spreadsheets save them, to a `Table`."""

from collections import Counter
from collections.abc import Sequence

from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, counted, quoted
from nofluke.formats.cells import looks_numeric, to_number
from nofluke.formats.table import Table, is_heading, numbered

MAX_TITLE_ROWS = 10
_SAMPLE_ROWS = 2_000


def _filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def names_columns(row: Sequence[str]) -> bool:
    return any(map(is_heading, row))


def _is_named(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has a known heading that does not come back as a value below."""
    first, below = rows[0], rows[1:_SAMPLE_ROWS]
    return any(
        is_heading(c) and all(row[i : i + 1] != [c] for row in below) for i, c in enumerate(first)
    )


def _stands_apart(rows: Sequence[Sequence[str]]) -> bool:
    """Whether the first row differs from the rest as a header does."""
    first, *rest = rows[:_SAMPLE_ROWS]
    columns = [[row[i] for row in rest if i < len(row)] for i in range(len(first))]
    evidence = False
    for cell, below in zip(first, columns, strict=True):
        if not cell.strip() or not below:
            continue
        if cell in below:
            return False
        numbers = all(to_number(value) is not None for value in below)
        if numbers and to_number(cell) is None:
            evidence = True
        elif not looks_numeric(cell) and len(below) >= 10 and len(first) == 1:
            evidence = min(Counter(below).values()) > 1
        elif not looks_numeric(cell) and len(below) >= 10:
            evidence |= len(set(below)) < len(below) / 4 and min(Counter(below).values()) > 1
    return evidence


def _title_rows(rows: Sequence[Sequence[str]]) -> int:
    """How many rows stand above the header: they hold one cell, or fewer than the header."""
    width = max(map(_filled, rows[: 3 * MAX_TITLE_ROWS]))
    for number, row in enumerate(rows[:MAX_TITLE_ROWS]):
        full = _filled(row) > max(map(_filled, rows[:number]), default=0) or width == 1
        if (
            number
            and full
            and (width > 1 or not _filled(rows[number - 1]))
            and (
                (_is_named(rows[number:]) and row not in rows[:number])
                or (width > 1 and _stands_apart(rows[number:]))
            )
        ):
            return number
        if _filled(row) == width > 1 or (names_columns(row) and _filled(row) >= width - 1 != 1):
            break
    return 0


def table_from_rows(
    source: str,
    format: str,
    rows: list[list[str]],
    lines: Sequence[int],
    *,
    row_word: str = "line",
    decimal_comma: bool = False,
) -> Table:
    notices = []
    if any(_filled(row) > 1 for row in rows[:_SAMPLE_ROWS]):
        # With one column an empty row is an item; with several it is only a gap.
        kept = [i for i, row in enumerate(rows) if row and (row[0].strip() or _filled(row))]
        if len(kept) < len(rows):
            rows, lines = [rows[i] for i in kept], [lines[i] for i in kept]
    elif all(len(row) <= 1 for row in rows):
        rows = [row or [""] for row in rows]
    if not any(map(_filled, rows)):
        raise InputError(f"{source} is empty", "Check that the step which writes it has finished.")
    if titles := _title_rows(rows):
        if skipped := [cell for row in rows[:titles] for cell in row if cell.strip()]:
            message = f"{source}: {quoted(skipped[0])} above the header was read as a title."
            notices.append(Notice("title-skipped", message))
        rows, lines = rows[titles:], lines[titles:]

    first = rows[0]
    width = len(first)
    if set(map(len, rows)) != {width}:
        for row, line in zip(rows, lines, strict=True):
            if len(row) < width or _filled(row[width:]):
                raise InputError(
                    f"{source}, {row_word} {line:,}: {counted(len(row), 'field')}, but "
                    f"{row_word} {lines[0]:,} has {width}",
                    "Give each row every field, and put quotes around one that holds the "
                    "separator.",
                    "If each line is one item and not a row of a table, pass --format lines.",
                )
    # pandas leaves the heading of its index empty.
    indexed = width > 1 and first[0] == "" and all(row[0] for row in rows[1:_SAMPLE_ROWS])
    named = (
        (names_columns(first) if width > 1 else _is_named(rows)) or indexed or _stands_apart(rows)
    )
    body = rows[1:] if named else rows
    cells = [[row[i] for row in body] for i in range(width)]
    if named:
        if not names_columns(first) and not all(map(looks_numeric, cells[-1][:20])):
            message = f"{source}: the first row ({quoted(', '.join(first))}) was read as a header."
            notices.append(Notice("header-assumed", message))
        columns = _name_columns(source, first, cells)
    else:
        columns = numbered(column for column in cells if any(column))
    return Table(
        source,
        format,
        columns,
        lines[1:] if named else lines,
        row_word,
        named,
        decimal_comma=decimal_comma,
        notices=notices,
    )


def _name_columns(source: str, header: list[str], cells: list[list[str]]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for heading, column in zip(header, cells, strict=True):
        name = heading.strip()
        if not name and not any(column):
            continue
        if name in columns:
            raise InputError(f"{source} has two columns named {name!r}", "Rename one of them.")
        columns[name] = column
    return columns
