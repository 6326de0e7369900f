"""Reading the arguments of a comparison into one aligned data set."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nofluke.api.naming import Given, Paths, check_distinct, check_not_swapped, given_systems
from nofluke.core.errors import InputError
from nofluke.core.notices import quoted
from nofluke.evaluation.align import line_up
from nofluke.evaluation.dataset import Dataset, build_dataset
from nofluke.evaluation.options import Reading
from nofluke.formats import table as names
from nofluke.formats.cells import is_scalar, spell
from nofluke.formats.detect import is_path, read_table
from nofluke.formats.items import (
    Items,
    gold_items,
    holds_gold_and_prediction,
    prediction_items,
)
from nofluke.formats.score_tables import read_scores
from nofluke.formats.source import STANDARD_INPUT
from nofluke.formats.table import Table


def check_one_standard_input(values: Sequence[Any]) -> None:
    if sum(isinstance(value, str) and value == STANDARD_INPUT for value in values) > 1:
        raise InputError("standard input (-) can stand for only one file", "Save the others.")


def _named_outputs(
    systems: Sequence[Given], tables: Sequence[Table], gold: Items, reading: Reading
) -> dict[str, Items]:
    named = []
    for system, table in zip(systems, tables, strict=True):
        found = prediction_items(table, reading.prediction_columns, reading.id_column, gold.column)
        prefix = f"{system.name}/" if len(systems) > 1 else ""
        named += [(prefix + i.column if len(found) > 1 else system.name, i) for i in found]
    check_distinct([name for name, _ in named])
    return dict(named)


def _check_same_gold(first: Items, other: Items) -> None:
    aligned = line_up(first, other)
    for item, (ours, its) in enumerate(zip(first.values, aligned.values, strict=True)):
        if ours != its and not (is_scalar(ours) and is_scalar(its) and spell(ours) == spell(its)):
            raise InputError(
                f"the files' gold differs: {first.place(item)} has {quoted(ours)}, but "
                f"{aligned.place(item)} has {quoted(its)}",
                "Score all systems on one test set, in one order or with an id column.",
            )


def _check_columns_not_swapped(gold: Table, systems: Sequence[Table]) -> None:
    if gold.matching(names.PREDICTION) and not gold.matching(names.GOLD + names.EITHER):
        for table in systems:
            if not table.matching(names.PREDICTION):
                raise InputError(
                    f"the arguments look swapped: {gold.source} is given as gold, but has the "
                    f"column {gold.matching(names.PREDICTION)[0]!r}",
                    f"Put the gold file first. Is that {table.source}?",
                    "If the order is right, name gold's column with --gold-column.",
                )


def _holds_both(table: Table, reading: Reading) -> bool:
    return holds_gold_and_prediction(table, reading.gold_column, reading.prediction_columns)


def read_with_gold(
    gold: Any, systems: Any, references: Sequence[Any], reading: Reading, metrics: Sequence[str]
) -> Dataset:
    given = [] if systems is None else given_systems(systems)
    check_one_standard_input([gold, *references, *(system.value for system in given)])
    leading = []
    if gold is None:
        if not given:
            raise InputError("there is nothing to evaluate", "Give gold and at least one system.")
        leading, given = given[:1], given[1:]
    elif is_path(gold):
        # The first file may turn out to be a system that brings its gold along.
        alone = systems is None or isinstance(systems, Paths)
        leading = given_systems(Paths([gold, *(systems or ())] if alone else [gold]))[:1]
    else:
        leading = [Given("system", gold)]
    first = read_table(
        leading[0].value, "gold" if gold is not None else leading[0].name, reading.format
    )
    tables = [read_table(s.value, s.name, reading.format, first.format) for s in given]

    if all(_holds_both(table, reading) for table in [first, *tables]) and (
        gold is None or not tables or is_path(gold)
    ):
        truth, *others = (
            gold_items(t, reading.gold_column, reading.id_column) for t in [first, *tables]
        )
        for other in others:
            _check_same_gold(truth, other)
        if gold is not None and isinstance(systems, Paths):
            leading, given = [], given_systems(Paths([gold, *systems]))
        given, tables = [*leading, *given], [first, *tables]
    elif gold is None or not tables:
        lacking = next(table for table in [first, *tables] if not _holds_both(table, reading))
        raise InputError(
            f"{lacking.source} does not hold both gold and predictions",
            "Give the gold file first, then each system's file: GOLD SYSTEM...",
            "For a table with both, name them with --gold-column and --prediction-column.",
            "For per-item scores, pass --scores.",
        )
    else:
        if reading.gold_column is None:
            _check_columns_not_swapped(first, tables)
        check_not_swapped(gold, given)
        truth = gold_items(first, reading.gold_column, reading.id_column)

    further = [
        gold_items(
            read_table(value, f"reference {n}", reading.format, first.format),
            None,
            reading.id_column,
        )
        for n, value in enumerate(references, 2)
    ]
    outputs = _named_outputs(given, tables, truth, reading)
    return build_dataset(truth, outputs, reading, metrics, further)


def _all_items(outputs: Sequence[Items]) -> Items:
    """Stands in for gold: every item that any system has, with its other columns."""
    first = max(outputs, key=len)
    if first.id_column is None:
        return first
    columns = {name: list(cells) for name, cells in first.table.columns.items()}
    seen = set(first.ids() or ())
    for output in outputs:
        for row, key in enumerate(output.ids() or ()):
            if key not in seen:
                seen.add(key)
                for name, cells in columns.items():
                    own = output.table.columns.get(name)
                    cells.append(key if name == first.id_column else own[row] if own else None)
                columns[first.column][-1] = output.values[row]
    if len(seen) == len(first):
        return first
    table = replace(
        first.table, source="the other systems", columns=columns, lines=None, row_word="item"
    )
    return Items(table, first.column, columns[first.column], first.id_column)


def read_without_gold(
    scores: Any, reading: Reading, metrics: Sequence[str], cluster: Any
) -> Dataset:
    given = given_systems(scores)
    check_one_standard_input([system.value for system in given])
    named = []
    for system in given:
        found = read_scores(
            read_table(system.value, system.name, reading.format),
            asked_scores=reading.score_columns,
            asked_system=reading.system_column,
            asked_id=reading.id_column,
            cluster=cluster if isinstance(cluster, str) and not os.path.exists(cluster) else None,
            may_be_wide=len(given) == 1 and not system.explicit,
        )
        prefix = f"{system.name}/" if system.explicit else ""
        named += [(system.name if key is None else prefix + key, i) for key, i in found.items()]
    check_distinct([name for name, _ in named])
    outputs = dict(named)
    return build_dataset(_all_items(list(outputs.values())), outputs, reading, metrics)
