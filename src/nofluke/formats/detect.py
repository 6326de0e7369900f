"""Choosing a file's format from its content, and reading it."""

import os
from dataclasses import replace
from typing import Any

from nofluke.core.errors import InputError, check_choice
from nofluke.formats import conll, delimited, lines, parquet, records, tagged, xlsx
from nofluke.formats.format import Format, Match
from nofluke.formats.source import Source
from nofluke.formats.table import Table
from nofluke.formats.values import table_from_value

# Of formats that match equally well, the earlier wins.
FORMATS: list[Format] = [
    parquet.PARQUET,
    xlsx.XLSX,
    records.JSON_LINES,
    records.JSON,
    conll.CONLL,
    delimited.TSV,
    delimited.CSV,
    tagged.WORD_TAG,
    tagged.TAGS,
    lines.LINES,
]


def _choose(source: Source, asked: str | None, like: str | None) -> Format:
    by_name = {format.name: format for format in FORMATS}
    if asked is not None:
        check_choice("format", asked, by_name)
    for format in FORMATS:
        if format.binary and format.sniff(source):
            return format
    if not source.text.strip() and not (like and source.text):
        raise InputError(
            f"{source.name} is empty", "Check that the step which writes it has finished."
        )
    if asked is not None:
        return by_name[asked]
    ranks: dict[Format, tuple[Match, bool]] = {}
    for format in FORMATS:
        match = Match.NO if format.binary else format.sniff(source)
        if match == Match.CERTAIN:
            return format
        # Where content leaves doubt, a system's file is laid out as its gold is.
        as_gold = bool(match) and format.name == like
        ranks[format] = (max(match, Match.LIKELY) if as_gold else match, as_gold)
    return max(ranks, key=ranks.__getitem__)


def is_path(value: Any) -> bool:
    return isinstance(value, str | os.PathLike)


def read_table(value: Any, name: str, format: str | None = None, like: str | None = None) -> Table:
    """Read a path or a Python value. `like` is the gold file's format, for a system's file."""
    if is_path(value):
        source = Source.open(value)
        table = _choose(source, format, like).read(source)
        table = replace(table, notices=[*source.notices, *table.notices])
    else:
        table = table_from_value(name, value)
    if not len(table):
        raise InputError(f"{table.source} has no items", "Give it one for each test item.")
    return table
