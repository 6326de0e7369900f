"""Coreference: MUC, B-cubed, CEAF-e and their mean."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

import numpy as np

from nofluke.core.arrays import Floats, divide, lengths_of
from nofluke.core.rows import Rows
from nofluke.core.shapes import Entities, Mention
from nofluke.metrics.metric import Scorer, columns, each, f_measure
from nofluke.metrics.registry import register

_REFERENCE = "the CoNLL-2012 reference scorer"
_FAMILIES = {
    "muc": "of the links that join each entity (Vilain et al. 1995)",
    "b3": "of each mention's entity, averaged over mentions (Bagga and Baldwin 1998)",
    "ceafe": "of the best one-to-one pairing of entities (Luo 2005)",
}


def _best_pairing(row: np.ndarray, column: np.ndarray, similarity: Floats) -> float:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # Every entity may also pair with a stand-in, so a full pairing exists. Zero means no edge.
    n, m = row.max() + 1, column.max() + 1
    cells = np.append(row, np.arange(n)), np.append(column, m + np.arange(n))
    graph = csr_array(
        (np.append(similarity + 1, np.ones(n)), tuple(c.astype(np.int32) for c in cells))
    )
    return float(graph[min_weight_full_bipartite_matching(graph, maximize=True)].sum() - n)


def _document(key: list[list[Mention]], response: list[list[Mention]]) -> list[float]:
    """For MUC, B-cubed and CEAF-e: recall's numerator and denominator, then precision's."""
    entity_of = {mention: number for number, entity in enumerate(key) for mention in entity}
    overlaps = Counter(
        (entity_of[m], n) for n, entity in enumerate(response) for m in entity if m in entity_of
    )
    ours, its = lengths_of(key), lengths_of(response)
    row, column = np.array(list(overlaps), int).reshape(-1, 2).T
    shared = np.array(list(overlaps.values()), float)
    links = (shared - 1).sum()
    paired = _best_pairing(row, column, 2 * shared / (ours[row] + its[column])) if overlaps else 0
    return [
        *(links, (ours - 1).sum(), links, (its - 1).sum()),
        *((shared**2 / ours[row]).sum(), ours.sum(), (shared**2 / its[column]).sum(), its.sum()),
        *(paired, len(key), paired, len(response)),
    ]


def _statistics(gold: Entities, output: Entities, least_size: int) -> Rows:
    sides = ([[e for e in d if len(e) >= least_size] for d in s.documents] for s in (gold, output))
    return Rows.of(np.array(list(map(_document, *sides))))


def _score(totals: Floats, measure: str) -> Floats:
    parts = totals.reshape(*totals.shape[:-1], -1, 4)
    recall, precision = (divide(parts[..., i], parts[..., i + 1], 0.0) for i in (0, 2))
    values = {"recall": recall, "precision": precision, "f1": f_measure(precision, recall)}
    return values[measure].mean(axis=-1)


def _coreference(
    gold: Entities,
    outputs: Sequence[Entities],
    *,
    families: range,
    measure: str,
    singletons: bool = True,
) -> Scorer:
    """Counts are pooled over documents, and 0/0 is 0. Mentions must match exactly.
    `singletons=false` drops entities of one mention from both sides.
    """
    return Scorer(
        each(_statistics, 1 if singletons else 2),
        partial(_score, measure=measure),
        select=columns(*range(4 * families.start, 4 * families.stop)),
    )


register(
    "conll_f1",
    "coreference",
    reference=_REFERENCE,
    summary="The mean F1 of MUC, B-cubed and CEAF-e.",
    fixed={"families": range(3), "measure": "f1"},
)(_coreference)
for _number, (_family, _what) in enumerate(_FAMILIES.items()):
    for _measure in ("precision", "recall", "f1"):
        register(
            f"{_family}_{_measure}",
            "coreference",
            reference=_REFERENCE,
            summary=f"{_measure.capitalize()} {_what}.",
            fixed={"families": range(_number, _number + 1), "measure": _measure},
        )(_coreference)
