"""Per-item scores, with no gold: the first system's items stand in for it."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from nofluke.core.arrays import lengths_of, offsets_of
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, counted, listed
from nofluke.core.shapes import Attempts, Scores
from nofluke.evaluation.align import MISSING_HINT
from nofluke.evaluation.options import Reading
from nofluke.evaluation.task import Fit, Shaped, Task
from nofluke.formats.items import Items
from nofluke.metrics.names import print_name

_NO_SCORE = [math.nan]


def _fit(gold: Items, outputs: Sequence[Items]) -> Fit:
    return Fit.LIKELY if gold.table.tasks == ("scores",) else Fit.NO


def _measures(items: Items) -> list[str]:
    return list({name: None for scores in items.values if scores for name in scores})


def _attempts(items: Items, measure: str) -> Attempts:
    repeats = [scores.get(measure, _NO_SCORE) if scores else _NO_SCORE for scores in items.values]
    return Attempts(
        np.fromiter(chain.from_iterable(repeats), float), offsets_of(lengths_of(repeats))
    )


def _check_unscored(items: Items, shape: Scores, lenient: bool) -> list[Notice]:
    gaps = {
        int(item)
        for attempts in shape.measures.values()
        for item in attempts.offsets.searchsorted(
            np.flatnonzero(np.isnan(attempts.values)), "right"
        )
        if items.values[item - 1] is not None
    }
    if not gaps:
        return []
    which = f"{counted(len(gaps), 'item')} (id {listed(shape.ids[i - 1] for i in sorted(gaps))})"
    if not lenient:
        raise InputError(
            f"{items.place(min(gaps) - 1)}: the score in {items.column!r} is empty or NaN "
            f"for {which}",
            MISSING_HINT,
        )
    return [Notice("missing-items", f"{items.source} has no score for {which}, scored as wrong.")]


def _shape(gold: Items, outputs: Sequence[Items], reading: Reading) -> Shaped:
    by_system = [_measures(output) for output in outputs]
    shared = [name for name in by_system[0] if all(name in names for names in by_system)]
    if not shared:
        described = (f"{o.source} has {listed(n)}" for o, n in zip(outputs, by_system, strict=True))
        raise InputError("the systems have no kind of score in common", *described)
    notices = []
    if left_out := sorted({name for names in by_system for name in names} - set(shared)):
        message = f"Only some systems have the scores {listed(left_out)}, which are left out."
        notices.append(Notice("scores-left-out", message))
    ids = gold.ids() or [str(position) for position in range(1, len(gold) + 1)]
    answers = [Scores(ids, {name: _attempts(o, name) for name in shared}) for o in outputs]
    for output, answer in zip(outputs, answers, strict=True):
        notices += _check_unscored(output, answer, reading.missing == "wrong")
    most = max(int(np.diff(a.offsets).max()) for s in answers for a in s.measures.values())
    if most > 1:
        message = f"Items have up to {most:,} scores each. An item's repeats count as one unit."
        notices.append(Notice("repeats", message))
    metrics = [print_name("mean", {"of": name} if len(shared) > 1 else {}) for name in shared]
    return Shaped(Scores(ids, {}), answers, metrics, notices=notices)


SCORES = Task("scores", "per-item scores, given with --scores", _fit, _shape)
