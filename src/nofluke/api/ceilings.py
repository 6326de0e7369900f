"""Reading ceilings: a second human annotation, or a run with gold upstream input."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from nofluke.api.context import like_gold
from nofluke.api.naming import given_systems
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice
from nofluke.evaluation.ceilings import Ceiling
from nofluke.evaluation.measure import Measured, Measurer
from nofluke.evaluation.options import Reading
from nofluke.evaluation.study import Study, free_name
from nofluke.evaluation.tasks import TASKS
from nofluke.evaluation.tasks.tagging import group_token_rows
from nofluke.formats.cells import spell
from nofluke.formats.detect import read_table
from nofluke.formats.items import Items, prediction_items
from nofluke.formats.score_tables import read_scores
from nofluke.formats.trec import group_by_query


def _read(value: Any, name: str, study: Study, reading: Reading, is_human: bool) -> Items:
    data = study.data
    if is_human and data.task not in ("scores", "rankings", "logprobs"):
        return like_gold(value, name, data, reading)
    table = group_by_query(read_table(value, name, reading.format, data.gold.table.format))
    if data.task == "scores":
        found = list(
            read_scores(
                table,
                asked_scores=[c for c in reading.score_columns if table.find(c)],
                asked_system=None,
                asked_id=reading.id_column,
                cluster=None,
                may_be_wide=False,
            ).values()
        )
    else:
        asked = [column for column in reading.prediction_columns if table.find(column)]
        found = prediction_items(table, asked, reading.id_column, data.gold.column)
    if len(found) > 1:
        raise InputError(f"{table.source} holds several systems", "Give a ceiling one of its own.")
    return group_token_rows(found[0])


def _as_certain(items: Items, classes: tuple[str, ...]) -> Items:
    """Beside probabilities, a person's label has the probability 1."""
    if not all(value is None or spell(value) in classes for value in items.values):
        return items
    values = [{name: float(name == spell(value)) for name in classes} for value in items.values]
    return replace(items, values=values)


def measured_with(
    study: Study, extra: Mapping[str, Items], reading: Reading
) -> tuple[list[Measured], Any, Any]:
    """The systems again beside further outputs, whose labels must not change the study's scores.

    Each metric is settled by the systems alone. Also gives the data set and the new shapes.
    """
    data = study.data
    shaped = TASKS[data.task].shape(data.gold, [*data.outputs.values(), *extra.values()], reading)
    n = len(data.outputs)
    again = replace(data, shaped=replace(shaped, outputs=shaped.outputs[:n]))
    shapes = dict(zip(extra, shaped.outputs[n:], strict=True))
    measurer = Measurer(again, {name: [shape] for name, shape in shapes.items()})
    return measurer.measure(measured.metric for measured in study.measured), again, shapes


def _from_file(
    study: Study, name: str, items: Items, reading: Reading, is_human: bool
) -> tuple[Ceiling, list[Notice]]:
    data = study.data
    # A person may have done only some items, which only ids can tell.
    by_id = items.id_column is not None and data.gold.id_column is not None
    lenient = is_human and (by_id or len(items) == len(data.gold))
    relaxed = replace(reading, missing="wrong") if lenient else reading
    _, (items,), _ = TASKS[data.task].align(data.gold, [items], relaxed)
    blank = ("", None) if data.task in ("labels", "probabilities", "numbers") else (None,)
    done = np.array([value not in blank for value in items.values])
    partial = is_human and data.task != "dependencies" and not done.all()
    if partial and done.sum() < 2:
        raise InputError(f"{items.source} covers fewer than two items", "Annotate more of them.")
    if partial:
        # The items left out are not scored; gold's answers only keep the file well-formed.
        stand_in = (
            data.gold.values if data.task != "scores" else next(iter(data.outputs.values())).values
        )
        filled = zip(done, items.values, stand_in, strict=True)
        items = replace(items, values=[own if has else other for has, own, other in filled])
    if data.task == "probabilities":
        items = _as_certain(items, data.shaped.gold.classes)
    measured, again, _ = measured_with(study, {name: items}, reading)
    what = "a second annotation" if is_human else "a run with gold upstream input"
    ceiling = Ceiling(
        name,
        f"{what}, from {items.source}",
        measured,
        is_human,
        np.flatnonzero(done) if partial else None,
    )
    own = [n for n in (*items.table.notices, *again.shaped.notices) if n not in data.notices]
    return ceiling, own


def read_ceilings(
    study: Study, human: Any, upstream: Any, reading: Reading
) -> tuple[list[Ceiling], list[Notice]]:
    ceilings, notices = [], []
    taken = list(study.first.rows)
    for default, given in (("human", human), ("gold-upstream", upstream)):
        files = [] if given is None else given_systems(given)
        for file in files:
            name = free_name(
                file.name if file.explicit or len(files) > 1 else default, "ceiling", taken
            )
            taken.append(name)
            items = _read(file.value, name, study, reading, default == "human")
            ceiling, more = _from_file(study, name, items, reading, default == "human")
            ceilings.append(ceiling)
            notices += more
    return ceilings, notices
