"""Answers from a long table, a wide one, or one annotator's file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, listed, quoted
from nofluke.formats import table as names
from nofluke.formats.cells import is_scalar, looks_numeric, spell, to_number, types_of
from nofluke.formats.items import gold_items, id_column, is_prose
from nofluke.formats.judgements import layout as known
from nofluke.formats.judgements.answers import Answers, is_blank
from nofluke.formats.judgements.choices import WINNER, best_worst_in, preferences_in
from nofluke.formats.judgements.exports import ANSWER
from nofluke.formats.judgements.layout import Layout, column_for, is_annotator
from nofluke.formats.table import Table, fold

_NOT_ANSWERS = (
    *(known.ITEM + known.ANNOTATOR + known.SECONDS + known.TEXT + known.BOOKKEEPING),
    *(names.CONTEXT + names.DOCUMENT + names.TOKENS + names.SYSTEM + names.GOLD),
    *("final", "final_label", "majority", "consensus", "adjudicated"),
)
_CHOICES = ("preferences", "best_worst")
_HEADINGS = {*known.ANNOTATOR, *known.ITEM, *WINNER, "best", "loser"}


def _noted(table: Table, notice: Notice) -> Table:
    return replace(table, notices=[*table.notices, notice])


def _strings(cells: Sequence[Any]) -> list[str]:
    if types_of(cells) == {str}:
        return list(map(str.strip, cells))
    return [spell(cell).strip() for cell in cells]


def _with_header(table: Table) -> Table:
    """A first row of annotators' names is a header that the table reader cannot know."""
    if table.named or table.format not in ("csv", "tsv", "xlsx") or len(table.columns) < 2:
        return table
    first = [spell(cells[0]).strip() for cells in table.columns.values()]
    below = [set(cells[1:]) for cells in table.columns.values()]
    if len(set(first)) < len(first) or any(map(looks_numeric, first)):
        return table
    if any(cell in own for cell, own in zip(first, below, strict=True)):
        return table
    if not any(fold(cell) in _HEADINGS or is_annotator(cell) for cell in first):
        if set(first) & set().union(*below):
            return table
        message = (
            f"{table.source}: the first row ({quoted(', '.join(first))}) was read as a header."
        )
        table = _noted(table, Notice("header-assumed", message))
    columns = {name: cells[1:] for name, cells in zip(first, table.columns.values(), strict=True)}
    return replace(table, columns=columns, named=True, lines=table.lines and table.lines[1:])


def _without_header(table: Table, layout: Layout, alone: bool) -> Table:
    """Decide between item, annotator and label, and a column for each annotator."""
    if table.named or table.roles or table.tasks or layout.annotator_column or layout.label_columns:
        return table
    columns = list(table.columns.values())
    if len(columns) < (2 if alone else 3) or not all(is_scalar(cells[0]) for cells in columns):
        return table
    first, second, last = (set(columns[i]) for i in (0, 1, -1))
    long = len(columns) == 3 and len(first) < len(table)
    if long and second & last:
        pairs = len(set(zip(columns[0], columns[1], strict=True)))
        long = pairs > 0.9 * len(table) and len(last) < len(first) / 2
    if long:
        roles, reading = {"id": "1", "annotator": "2", "label": "3"}, "item, annotator and label"
    elif len(first) == len(table) > 2 * len(first & last) and layout.id_column is None:
        roles, reading = {"id": "1"}, "the item, then an annotator each"
    else:
        roles, reading = {"layout": "wide"}, "an annotator each"
    message = f"{table.source} has no header. Its columns were read as {reading}."
    return _noted(replace(table, roles=roles), Notice("layout-assumed", message))


def _candidates(table: Table, used: list[str | None]) -> list[str]:
    aside = {*used, *table.matching(_NOT_ANSWERS)}
    return [
        name
        for name, cells in table.columns.items()
        if name not in aside
        and name.partition(".")[0] not in aside
        and not fold(name).endswith("_id")
        and not all(map(is_blank, cells))
    ]


def _wide_columns(table: Table, used: list[str | None]) -> tuple[list[str], list[str]]:
    """The annotators' columns, and the others that could have been."""
    rest = _candidates(table, used)
    if len(marked := [name for name in rest if is_annotator(name)]) < 2:
        if table.matching(known.LABEL + names.PREDICTION):
            return [], []
        values = {name: set(_strings(table.columns[name])) - {""} for name in rest}
        seen = Counter(chain.from_iterable(values.values()))
        marked = [
            name
            for name, cells in values.items()
            if any(seen[cell] > 1 for cell in cells) or all(map(looks_numeric, cells))
        ]
        marked = marked if len(marked) > 1 else [n for n in rest if not is_prose(table.columns[n])]
    return marked, [name for name in rest if name not in marked]


def _label_column(table: Table, layout: Layout, used: list[str | None], long: bool) -> str:
    if "label" in table.roles:
        return table.roles["label"]
    if len(layout.label_columns) > 1:
        raise InputError(
            f"{table.source} has an annotator column, so it takes one --label-column",
            "Run once for each question.",
        )
    if layout.label_columns and len(table.columns) > 1:
        return table.require(layout.label_columns[0])
    if "gold" in table.roles or len(table.columns) == 1:
        return gold_items(table, None, layout.id_column).column
    found = table.matching(known.LABEL) or ([] if long else table.matching(names.GOLD))
    rest = _candidates(table, used)
    found = found or [name for name in rest if not is_prose(table.columns[name])] or rest
    if len(found) != 1:
        raise InputError(
            f"cannot tell which column of {table.source} holds the labels",
            f"It could be {listed(found, 12)}." if found else table.describe_columns(),
            "Name it with --label-column.",
        )
    return found[0]


def _filled(table: Table, column: str, what: str) -> list[str]:
    cells = _strings(table.columns[column])
    if "" in cells:
        raise InputError(
            f"{table.place(cells.index(''))}: the {what} is empty", f"Give each row its {what}."
        )
    return cells


def _item_column(table: Table, layout: Layout, repeats: bool) -> str | None:
    if layout.id_column is not None or "id" in table.roles:
        return column_for(table, "id", (), layout.id_column if len(table.columns) > 1 else None)
    if not repeats:
        return None if "layout" in table.roles else _own_ids(table)
    found = table.matching(known.ITEM + names.SENTENCE + names.DOCUMENT + known.TEXT)
    found += [n for n in table.columns if fold(n).endswith("_id") and fold(n) not in _NOT_ANSWERS]
    # An id that no two rows share numbers the judgements, if another column repeats.
    shared = (n for n in found if len(set(map(spell, table.columns[n]))) < len(table))
    return next(shared, found[0] if found else None) if len(found) > 1 else next(iter(found), None)


def _own_ids(table: Table) -> str | None:
    return id_column(table, None) or next(iter(table.matching(known.ITEM)), None)


def _context(table: Table, layout: Layout, items: list[str], key: str | None) -> dict[str, Any]:
    """What else the table says about each item."""

    def by_item(column: str | None, kind: type) -> dict[str, Any]:
        pairs = zip(items, table.columns[column], strict=True) if column else ()
        return {item: cell for item, cell in pairs if isinstance(cell, kind) and cell}

    found: dict[str, Any] = {
        "texts": by_item(column_for(table, "text", known.TEXT, None), str),
        "tokens": by_item(column_for(table, "tokens", names.TOKENS, None), list),
        "documents": {},
        "notices": list(table.notices),
        "decimal_comma": table.decimal_comma,
    }
    if document := column_for(table, "document", (), layout.cluster_column):
        for row, pair in enumerate(zip(items, _filled(table, document, "cluster"), strict=True)):
            if found["documents"].setdefault(*pair) != pair[1]:
                raise InputError(
                    f"{table.place(row)}: item {quoted(pair[0])} is in two clusters",
                    "Give each item one cluster, and ids that are unique across clusters.",
                )
    elif layout.cluster_column is None:
        for name in table.matching((*names.DOCUMENT, "prompt", "prompt_id", "id", "question_id")):
            if name != key and 1 < len(set(map(spell, table.columns[name]))) < len(set(items)):
                message = (
                    f"Items share values in the column {name!r}. If those that do are related, "
                    f"pass --cluster {name}: treating them as independent overstates the evidence."
                )
                found["notices"].append(Notice("unused-clusters", message))
                break
    return found


def _wide(table: Table, layout: Layout, columns: list[str], key: str | None) -> Answers:
    system = column_for(table, "system", names.SYSTEM, layout.system_column)
    systems = _filled(table, system, "system") if system else None
    ids = _filled(table, key, "id") if key else []
    if key and not layout.id_column and len(set(zip(ids, systems or ids, strict=True))) < len(ids):
        message = f"{table.source} repeats values of {key!r}, so each row was read as an item."
        table, key = _noted(table, Notice("layout-assumed", message)), None
    items = ids if key else [str(row + 1) for row in range(len(table))]
    width = len(columns)
    return Answers(
        table.source,
        table.format,
        [item for item in items for _ in columns],
        columns * len(table),
        list(chain.from_iterable(zip(*(table.columns[name] for name in columns), strict=True))),
        lambda cell: f"{table.place(cell // width)}, column {columns[cell % width]}",
        systems=systems and [name for name in systems for _ in columns],
        positional=key is None,
        **_context(table, layout, items, key),
    )


def answers_in(table: Table, layout: Layout, alone: bool) -> Answers:
    """`alone` says that this is the only source, so that it should hold several annotators."""
    table = _without_header(_with_header(table), layout, alone)
    if not len(table):
        raise InputError(f"{table.source} has no judgements", "Give it a row for each.")
    who = column_for(table, "annotator", known.ANNOTATOR, layout.annotator_column)
    system = column_for(table, "system", names.SYSTEM, layout.system_column)
    kind = table.facts.get("kind")
    cells: list[Any] | None = None
    if layout.kind in (None, "best_worst") and (cells := best_worst_in(table)):
        kind = "best_worst"
    elif layout.kind in (None, "preferences") and len(layout.label_columns) < 2:
        cells = preferences_in(table, next(iter(layout.label_columns), None))
        kind = "preferences" if cells else kind
    key = _item_column(table, layout, bool(who or (cells and not table.matching(known.ITEM))))
    used = [key, who, system, table.find(layout.cluster_column or "none")]
    if cells is None:
        if not (who or table.tasks or "label" in table.roles or len(table.columns) == 1):
            wide, others = [table.require(name) for name in layout.label_columns], list[str]()
            if not wide and (alone or sum(map(is_annotator, table.columns)) > 1):
                wide, others = _wide_columns(table, used)
            if len(wide) > 1:
                message = (
                    f"{table.source}: not read as annotators: {listed(others)}. --label-column "
                    "names each annotator's column."
                )
                noted = _noted(table, Notice("columns-left-out", message)) if others else table
                return _wide(noted, layout, wide, key)
        if who and key is None and layout.id_column is None:
            raise InputError(
                f"cannot tell which column of {table.source} holds the items' ids",
                table.describe_columns(),
                "Name it with --id-column.",
            )
        column = _label_column(table, layout, used, bool(who))
        cells, key = list(table.columns[column]), None if key == column else key
        if kind is None and (table.tasks[:1] == ("spans",) or fold(column).endswith("tags")):
            kind = "tags" if table.tasks or table.matching(names.TOKENS) else None
        elif kind is None and fold(column) in known.RATING:
            kind = "ratings" if all(to_number(cell) is not None for cell in cells) else None
    items = _filled(table, key, "id") if key else [str(row + 1) for row in range(len(table))]
    time = column_for(table, "seconds", known.SECONDS, None)
    seconds = [to_number(cell) for cell in table.columns[time]] if time else None
    return Answers(
        table.source,
        table.format,
        items,
        _filled(table, who, "annotator") if who else None,
        cells,
        table.place,
        kind,
        [float("nan") if s is None else s for s in seconds] if seconds else None,
        _filled(table, system, "system") if system and kind not in _CHOICES else None,
        positional=key is None,
        plain=ANSWER not in table.columns and len(set(items)) == len(items),
        **_context(table, layout, items, key),
    )
