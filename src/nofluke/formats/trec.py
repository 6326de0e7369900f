"""TREC relevance judgements and runs, and tables laid out like them."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from nofluke.core.errors import InputError
from nofluke.core.notices import counted
from nofluke.formats.cells import spell, to_numbers
from nofluke.formats.format import Format, Match
from nofluke.formats.source import Source, split_columns
from nofluke.formats.table import Table

_JUDGEMENT = re.compile(r"\S+\s+Q?\d(\.\d)?\s+\S+\s+-?\d+\s*")
_RESULT = re.compile(r"\S+\s+Q?0\s+\S+\s+\d+\s+[-+.\d]\S*\s+\S.*")
_CHUNK = 1_000_000
_QUERY = ("query_id", "qid", "topic", "topic_id", "q_id")
_DOCUMENT = ("doc_id", "docid", "docno", "corpus_id", "document_id", "pid")
_VALUE = ("relevance", "rel", "score")

ByQuery = dict[str, dict[str, float]]


def _add(
    found: ByQuery,
    queries: Sequence[str],
    documents: Sequence[str],
    cells: Sequence[Any],
    place: Callable[[int], str],
) -> None:
    numbers = to_numbers(cells, place).tolist()
    if math.isnan(sum(numbers)):
        raise InputError(
            f"{place([n == n for n in numbers].index(False))}: the score is missing or NaN"
        )
    start = 0
    for query, run in groupby(queries):
        end = start + len(list(run))
        scores = dict(zip(documents[start:end], numbers[start:end], strict=True))
        earlier = found.setdefault(query, {})
        if len(scores) < end - start or not earlier.keys().isdisjoint(scores if earlier else ()):
            seen = set(earlier)
            for row in range(start, end):
                if documents[row] in seen:
                    raise InputError(
                        f"{place(row)}: query {query} lists the document {documents[row]} twice",
                        "Keep one line for each query and document.",
                    )
                seen.add(documents[row])
        if earlier:
            earlier.update(scores)
        else:
            found[query] = scores
        start = end


def _table(source: str, format: str, found: ByQuery, kind: str | None) -> Table:
    columns: dict[str, list[Any]] = {"id": list(found), "documents": list(found.values())}
    roles = {"id": "id", "gold": "documents", "prediction": "documents"}
    return Table(
        source,
        format,
        columns,
        row_word="query",
        roles=roles,
        tasks=("rankings",),
        facts={"kind": kind},
    )


def _pieces(text: str) -> Iterator[tuple[int, str]]:
    """Whole lines, a bounded amount at a time, with the number of the first."""
    start, line = 0, 1
    while start < len(text):
        end = text.find("\n", start + _CHUNK) + 1 or len(text)
        yield line, text[start:end].removesuffix("\n")
        start, line = end, line + text.count("\n", start, end)


def _is_data(line: str) -> bool:
    return bool(line.strip()) and not line.startswith("#")


def read(source: Source) -> Table:
    is_run = len(next(filter(_is_data, source.head), "").split()) > 4
    width = 6 if is_run else 4
    found: ByQuery = {}
    for first, piece in _pieces(source.text):
        columns: Any = None if piece[:1] == "#" or "\n#" in piece else split_columns(piece, width)
        numbers: Sequence[int] = range(first, first + piece.count("\n") + 1)
        if columns is None:
            rows = {
                n: x.split() for n, x in zip(numbers, piece.split("\n"), strict=True) if _is_data(x)
            }
            for number, row in rows.items():
                # trec_eval ignores whatever follows a run's sixth field.
                if len(row) < width or (len(row) > width and not is_run):
                    layout = (
                        "QUERY Q0 DOCUMENT RANK SCORE TAG" if is_run else "QUERY 0 DOCUMENT GRADE"
                    )
                    raise source.error(
                        number, counted(len(row), "field"), f"Write each line as {layout}."
                    )
            numbers = list(rows)
            columns = [[row[i] for row in rows.values()] for i in range(width)]

        def place(row: int, numbers: Sequence[int] = numbers) -> str:
            return f"{source.name}, line {numbers[row]:,}"

        _add(found, columns[0], columns[2], columns[4 if is_run else 3], place)
    return _table(source.name, "trec", found, "run" if is_run else "qrels")


def group_by_query(table: Table) -> Table:
    """A table with a row for each query and document, as one with a row for each query."""
    found_columns = [table.matching(known) for known in (_QUERY, _DOCUMENT, _VALUE)]
    if not all(found_columns):
        return table
    queries, documents, cells = (table.columns[names[0]] for names in found_columns)
    found: ByQuery = {}
    _add(found, list(map(spell, queries)), list(map(spell, documents)), cells, table.place)
    return replace(_table(table.source, table.format, found, None), notices=table.notices)


def _sniff(source: Source) -> Match:
    lines = list(filter(_is_data, source.head))[:20]
    for pattern in (_RESULT, _JUDGEMENT):
        if lines and sum(bool(pattern.fullmatch(line)) for line in lines) >= max(1, len(lines) / 2):
            return Match.CERTAIN
    return Match.POSSIBLE


TREC = Format("trec", _sniff, read)
