"""Rankings: judged documents and a ranked list for each query."""

from collections.abc import Sequence
from itertools import repeat
from operator import itemgetter
from typing import Any

from nofluke.core.arrays import Ragged
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, counted, listed, quoted
from nofluke.core.shapes import Rankings
from nofluke.evaluation.align import Aligned, align, unique_ids
from nofluke.evaluation.options import Reading
from nofluke.evaluation.task import Fit, Shaped, Task
from nofluke.formats.cells import is_scalar, spell
from nofluke.formats.items import Items
from nofluke.metrics.curves import search_curves

_NOT_JUDGED = -1


def _fit(gold: Items, outputs: Sequence[Items]) -> Fit:
    sample = gold.sample()[:20]
    if sample and all(
        isinstance(v, dict) and all(isinstance(g, int | float) for g in v.values()) for v in sample
    ):
        return Fit.LIKELY
    return (
        Fit.POSSIBLE
        if sample and all(isinstance(v, list) and all(map(is_scalar, v)) for v in sample)
        else Fit.NO
    )


def _align(gold: Items, outputs: Sequence[Items], reading: Reading) -> Aligned:
    if gold.table.facts.get("kind") == "run":
        raise InputError(
            f"the arguments look swapped: {gold.source} is a run, but is given as gold",
            "Put the relevance judgements (qrels) first.",
        )
    queries = unique_ids(gold)
    if queries is None or any(output.id_column is None for output in outputs):
        return align(gold, outputs, reading)
    aligned, notices = [], []
    for output in outputs:
        row_of = {query: row for row, query in enumerate(unique_ids(output) or ())}
        missing = [query for query in queries if query not in row_of]
        if len(missing) == len(queries):
            raise InputError(
                f"{output.source} and {gold.source} have no query in common",
                f"One has {listed(row_of)}; the other {listed(queries)}.",
            )
        if missing:
            message = (
                f"{output.source} lacks {counted(len(missing), 'judged query')} "
                f"({listed(missing)}), scored as 0."
            )
            notices.append(Notice("missing-items", message))
        if extra := len(row_of) - len(queries) + len(missing):
            message = (
                f"{output.source} has {counted(extra, 'query')} with no judgements, left out "
                "as trec_eval does."
            )
            notices.append(Notice("unjudged-queries", message))
        aligned.append(output.reordered([row_of.get(query) for query in queries]))
    return gold, aligned, notices


def _scored(items: Items, item: int) -> dict[str, Any]:
    """A query's documents with their scores. A plain list is in rank order."""
    value = items.values[item] or {}
    if items.table.tasks:
        return value
    if isinstance(value, list) and all(map(is_scalar, value)):
        scores = {spell(document): -rank for rank, document in enumerate(value)}
        if len(scores) == len(value):
            return scores
    elif isinstance(value, dict) and all(
        isinstance(s, int | float) and s == s for s in value.values()
    ):
        return {spell(document): score for document, score in value.items()}
    raise InputError(
        f"{items.place(item)}: {quoted(value)} is no ranking",
        "Give an object from each document to its number, or a list with each document once.",
    )


def _judgements(gold: Items) -> list[dict[str, Any]]:
    judged = []
    for item, value in enumerate(gold.values):
        grades = (
            dict.fromkeys(_scored(gold, item), 1)
            if isinstance(value, list)
            else _scored(gold, item)
        )
        if odd := [grade for grade in set(grades.values()) if grade % 1 or abs(grade) > 1000]:
            raise InputError(
                f"{gold.place(item)}: the relevance grade {odd[0]:g} is no small whole number",
                "The first file must be the judgements, and the runs follow it.",
            )
        judged.append(grades)
    return judged


def _ranked(items: Items, judged: Sequence[dict[str, Any]]) -> tuple[Ragged, list[Notice]]:
    grades, tied = [], 0
    for item, known in enumerate(judged):
        scores = _scored(items, item)
        tied += len(set(scores.values())) < len(scores)
        order = map(itemgetter(1), sorted(zip(scores.values(), scores, strict=True), reverse=True))
        grades.append(list(map(known.get, order, repeat(_NOT_JUDGED))))
    ranked = Ragged.of(grades)
    notices = []
    if tied:
        message = (
            f"{items.source} gives documents equal scores in {counted(tied, 'query')}. They were "
            "ordered by document id, descending, as trec_eval orders them."
        )
        notices.append(Notice("tied-scores", message))
    if not (ranked.values >= 0).any():
        message = (
            f"No document of {items.source} is judged. Are the ids spelled as in the judgements?"
        )
        notices.append(Notice("nothing-judged", message))
    return ranked, notices


def _shape(gold: Items, outputs: Sequence[Items], reading: Reading) -> Shaped:
    judged = _judgements(gold)
    queries = gold.ids() or [str(number) for number in range(1, len(gold) + 1)]
    truth = Rankings(
        Ragged.of([sorted(grades.values(), reverse=True) for grades in judged]), queries
    )
    ranked = [_ranked(output, judged) for output in outputs]
    return Shaped(
        truth,
        [Rankings(grades, queries) for grades, _ in ranked],
        ["map", "ndcg@10", "precision@10", "mrr"],
        "query",
        [notice for _, notices in ranked for notice in notices],
        curves=search_curves,
    )


RANKINGS = Task("rankings", "relevance judgements, such as TREC qrels", _fit, _shape, _align)
