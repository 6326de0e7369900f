"""Metrics for search: each is a mean over the judged queries."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Literal

import numpy as np

from nofluke.core.arrays import Floats, Ints, Ragged, divide
from nofluke.core.errors import InputError
from nofluke.core.rows import Rows
from nofluke.core.shapes import Rankings
from nofluke.metrics.metric import Scorer, each, f_measure, mean_rows
from nofluke.metrics.registry import register


def _ranks(grades: Ragged) -> Ints:
    return np.arange(1, len(grades.values) + 1) - grades.offsets[grades.owners]


class Hits:
    """The relevant documents of a run, down to rank `k`."""

    def __init__(self, gold: Rankings, output: Rankings, k: int | None, level: int) -> None:
        self.gold, self.run, self.k, self.level = gold.grades, output.grades, k, level
        self.relevant = self.gold.sum(self.gold.values >= level)
        at = np.flatnonzero(self.run.values >= level)
        rank = at + 1 - self.run.offsets[self.run.owners[at]]
        self.at, self.rank = (at, rank) if k is None else (at[rank <= k], rank[rank <= k])
        self.query = self.run.owners[self.at]

    def sum(self, terms: Any = 1) -> Floats:
        return np.bincount(self.query, np.broadcast_to(terms, self.at.shape), len(self.run)).astype(
            float
        )

    @cached_property
    def so_far(self) -> Ints:
        return np.arange(1, len(self.at) + 1) - self.query.searchsorted(self.query)


def _precision(hits: Hits) -> Floats:
    return divide(hits.sum(), hits.k or hits.run.lengths, 0.0)


def _recall(hits: Hits) -> Floats:
    return divide(hits.sum(), hits.relevant, 0.0)


def _f1(hits: Hits) -> Floats:
    return f_measure(_precision(hits), _recall(hits))


def _average_precision(hits: Hits) -> Floats:
    return divide(hits.sum(hits.so_far / hits.rank), hits.relevant, 0.0)


def _reciprocal_rank(hits: Hits) -> Floats:
    return hits.sum((hits.so_far == 1) / hits.rank)


def _r_precision(hits: Hits) -> Floats:
    return divide(hits.sum(hits.rank <= hits.relevant[hits.query]), hits.relevant, 0.0)


def _bpref(hits: Hits) -> Floats:
    gold, run = (side.values for side in (hits.gold, hits.run))
    judged_wrong = hits.gold.sum((gold >= 0) & (gold < hits.level))
    running = np.append(0, np.cumsum((run >= 0) & (run < hits.level)))
    above = running[hits.at] - running[hits.run.offsets[hits.query]]
    relevant = hits.relevant[hits.query]
    penalty = divide(
        np.minimum(above, relevant), np.minimum(judged_wrong[hits.query], relevant), 0.0
    )
    return divide(hits.sum(1 - penalty), hits.relevant, 0.0)


def interpolated_precision(hits: Hits, recall: float, rounding: float = 0.5) -> Floats:
    needed = np.floor(recall * hits.relevant + rounding)
    best = np.zeros(len(hits.run))
    np.maximum.at(
        best, hits.query, np.where(hits.so_far >= needed[hits.query], hits.so_far / hits.rank, 0)
    )
    return best


def _by_query(
    gold: Rankings,
    output: Rankings,
    measure: Callable[..., Floats],
    k: int | None,
    level: int,
    *more: float,
) -> Rows:
    return mean_rows(measure(Hits(gold, output, k, level), *more))


def _check(k: int | None, level: int) -> None:
    if k == 0 or level == 0:
        raise InputError("a search metric's cut-off and level must be 1 or more")


def _search(
    gold: Rankings,
    outputs: Sequence[Rankings],
    *,
    measure: Callable[[Hits], Floats],
    k: int | None = None,
    level: int = 1,
) -> Scorer:
    """A document is relevant from grade `level`. `@k`, as in `precision@10`, keeps the top k.
    Documents are ordered by score and then by id, both descending, whatever the rank column
    says. A judged query that the run lacks scores 0, as with `trec_eval -c`.
    """
    _check(k, level)
    return Scorer(each(_by_query, measure, k, level))


for _name, _measure, _summary in (
    ("precision", _precision, "Relevant documents in the top k, over k."),
    ("recall", _recall, "Relevant documents in the top k, over all relevant ones."),
    ("f1", _f1, "The harmonic mean of a query's precision and recall."),
    ("map", _average_precision, "Precision at each relevant document (0 if not found), averaged."),
    ("mrr", _reciprocal_rank, "1 / the rank of the first relevant document."),
    ("r_precision", _r_precision, "Precision at rank R, for a query with R relevant documents."),
    ("bpref", _bpref, "How seldom judged irrelevant documents come before relevant ones."),
):
    register(
        _name, "rankings", reference="trec_eval", summary=_summary, fixed={"measure": _measure}
    )(_search)


@register("interpolated_precision", "rankings", reference="trec_eval")
def _interpolated(
    gold: Rankings,
    outputs: Sequence[Rankings],
    *,
    recall: float = 0.5,
    level: int = 1,
    trec_eval: Literal["10", "9"] = "10",
) -> Scorer:
    """The best precision at this `recall` or above; `--curves` gives all eleven levels.

    Version 10 of trec_eval rounds the number of documents that a recall needs to the nearest;
    version 9 and pytrec_eval round it up from 0.1.
    """
    _check(None, level)
    if recall > 1:
        raise InputError(f"recall={recall:g} is not valid", "Use 0 to 1.")
    rounding = 0.5 if trec_eval == "10" else 0.9
    return Scorer(each(_by_query, interpolated_precision, None, level, recall, rounding))


def _discounted_gain(grades: Ragged, k: int | None, exponential: bool) -> Floats:
    rank = _ranks(grades)
    at = np.flatnonzero((grades.values > 0) & (rank <= (k or np.inf)))
    gain = 2.0 ** grades.values[at] - 1 if exponential else grades.values[at]
    return np.bincount(grades.owners[at], gain / np.log2(rank[at] + 1), len(grades)).astype(float)


def _normalised_gain(gold: Rankings, output: Rankings, k: int | None, exponential: bool) -> Rows:
    found, ideal = (_discounted_gain(side.grades, k, exponential) for side in (output, gold))
    return mean_rows(divide(found, ideal, 0.0))


@register("ndcg", "rankings", reference="trec_eval")
def ndcg(
    gold: Rankings,
    outputs: Sequence[Rankings],
    *,
    k: int | None = None,
    gain: Literal["linear", "exponential"] = "linear",
) -> Scorer:
    """Normalised discounted cumulative gain, as in `ndcg@10`.

    The sum of gain / log2(rank + 1), over that of the best order of all judged documents. The
    gain is the grade, or 2^grade - 1.
    """
    _check(k, 1)
    return Scorer(each(_normalised_gain, k, gain == "exponential"))
