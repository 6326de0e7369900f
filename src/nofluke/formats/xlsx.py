"""Excel workbooks with one sheet of data."""

import io

from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, listed
from nofluke.formats.cells import spell
from nofluke.formats.format import Format, Match
from nofluke.formats.grid import MAX_TITLE_ROWS, names_columns, table_from_rows
from nofluke.formats.source import Source
from nofluke.formats.table import Table


def _sniff(source: Source) -> Match:
    is_workbook = source.data.startswith(b"PK\x03\x04") and b"xl/workbook" in source.data
    return Match.CERTAIN if is_workbook else Match.NO


def read(source: Source) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        cells = {
            name: book.get_sheet_by_name(name).to_python(skip_empty_area=False)
            for name in book.sheet_names
        }
    except CalamineError as error:
        raise InputError(
            f"{source.name} is not a whole xlsx workbook", str(error), "Save it again."
        ) from None
    sheets = {name: [list(map(spell, row)) for row in rows] for name, rows in cells.items() if rows}
    if len(sheets) > 1:
        headed = [n for n, rows in sheets.items() if any(map(names_columns, rows[:MAX_TITLE_ROWS]))]
        if len(headed) != 1:
            raise InputError(
                f"{source.name} has several sheets with data: {listed(sheets)}",
                "Save the sheet to score as a file of its own.",
            )
        message = f"{source.name} has several sheets; {headed[0]!r} was read."
        source.notices.append(Notice("sheet-chosen", message))
        sheets = {headed[0]: sheets[headed[0]]}
    rows = next(iter(sheets.values()), [])
    return table_from_rows(source.name, "xlsx", rows, range(1, len(rows) + 1), row_word="row")


XLSX = Format("xlsx", _sniff, read, binary=True)
