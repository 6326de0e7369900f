"""One item a line: a label, a text or a number. An empty line is an item."""

from nofluke.formats.format import Format, Match
from nofluke.formats.source import Source
from nofluke.formats.table import Table


def read(source: Source) -> Table:
    return Table(source.name, "lines", {"1": source.lines()}, named=False)


LINES = Format("lines", lambda source: Match.LIKELY, read)
