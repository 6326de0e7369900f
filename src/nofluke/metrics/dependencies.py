"""The metrics of the Universal Dependencies shared tasks."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from nofluke.core.arrays import Floats, Ragged, divide
from nofluke.core.errors import InputError
from nofluke.core.rows import Rows
from nofluke.core.shapes import NO_HEAD, UNALIGNED, Dependencies
from nofluke.metrics.metric import Scorer, columns, each, ratio_or_zero
from nofluke.metrics.registry import register

Measure = Literal["f1", "precision", "recall", "aligned_accuracy"]

_REFERENCE = "the UD scorer (udtools)"
_ATTACHED = ("head", "relation")
# The fields that must agree, whether only content words count, and the summary.
_WORD_METRICS = {
    "words": ((), False, "Words that align with a gold word."),
    "upos": (("upos",), False, "Words with the right universal part of speech."),
    "xpos": (("xpos",), False, "Words with the right language-specific tag."),
    "ufeats": (("feats",), False, "Words with the right universal features."),
    "alltags": (("upos", "xpos", "feats"), False, "Words with both tags and the features right."),
    "lemmas": (("lemma",), False, "Words with the right lemma; any is right where gold has `_`."),
    "uas": (("head",), False, "Words with the right head."),
    "las": (_ATTACHED, False, "Words with the right head and relation."),
    "clas": (_ATTACHED, True, "LAS over content words."),
    "mlas": (
        (*_ATTACHED, "upos", "feats", "dependents"),
        True,
        "CLAS with tags, features and function words right too.",
    ),
    "blex": ((*_ATTACHED, "lemma"), True, "CLAS with the lemma right too."),
}


def _word_counts(
    gold: Dependencies,
    output: Dependencies,
    fields: tuple[str, ...],
    content: bool,
    punctuation: bool,
) -> Rows:
    """Columns: correct, gold, system, aligned."""
    ours, its = gold.words.values, output.words.values
    position = np.zeros(max(ours["twin"].max(), its["twin"].max(initial=0)) + 1, np.int64)
    position[ours["twin"]] = np.arange(len(ours))
    aligned, twin = its["twin"] != UNALIGNED, position[its["twin"]]
    gold_counts, system_counts = np.ones(len(ours), bool), np.ones(len(its), bool)
    if content:
        gold_counts, system_counts = ours["content"], its["content"]
    if not punctuation:
        # Gold decides what is punctuation, so a system cannot shed words by tagging them so.
        gold_counts = gold_counts & ~ours["punctuation"]
        system_counts = system_counts & ~np.where(
            aligned, ours["punctuation"][twin], its["punctuation"]
        )
    aligned &= gold_counts[twin]
    right = aligned.copy()
    for field in fields:
        truth = ours[field][twin]
        right &= (truth == its[field]) | (truth == 0 if field == "lemma" else False)
    by_sentence = output.words.sum
    return Rows.of_columns(
        by_sentence(right),
        gold.words.sum(gold_counts),
        by_sentence(system_counts),
        by_sentence(aligned),
    )


def _span_counts(gold: Dependencies, output: Dependencies, level: str) -> Rows:
    ours: Ragged = getattr(gold, level)
    its: Ragged = getattr(output, level)
    right = its.sum(
        np.isin(*((side.values[:, 0] << 32) + side.values[:, 1] for side in (its, ours)))
    )
    return Rows.of_columns(right, ours.lengths, its.lengths, right)


def _f1(totals: Floats) -> Floats:
    return divide(2 * totals[..., 0], totals[..., 1] + totals[..., 2], 0.0)


def _scorer(scorer: "partial[Scorer]", measure: str) -> Scorer:
    if measure == "f1":
        names = ("correct", "gold", "predicted", "aligned")
        return scorer(_f1, details=lambda totals: dict(zip(names, totals, strict=True)))
    denominator = {"recall": 1, "precision": 2, "aligned_accuracy": 3}[measure]
    return scorer(ratio_or_zero, select=columns(0, denominator))


def _words(
    gold: Dependencies,
    outputs: Sequence[Dependencies],
    *,
    fields: tuple[str, ...],
    content: bool,
    measure: Measure = "f1",
    punctuation: bool = True,
    subtypes: bool = False,
) -> Scorer:
    """The F1 of correct words among gold's and the system's, which is plain accuracy where both
    have the same words. `subtypes` tells `obl:arg` from `obl`. `punctuation=false` leaves out the
    words that gold tags PUNCT or, in a file without that tag, those made only of punctuation.
    """
    if "head" in fields and any(
        (side.words.values["head"] == NO_HEAD).any() for side in (gold, *outputs)
    ):
        raise InputError(
            "attachment scores need a head for every word, but a file has `_` there",
            "To score tags alone, use -m upos or another tagging metric.",
        )
    fields = tuple("subtyped" if subtypes and field == "relation" else field for field in fields)
    return _scorer(partial(Scorer, each(_word_counts, fields, content, punctuation)), measure)


def _segments(
    gold: Dependencies,
    outputs: Sequence[Dependencies],
    *,
    level: str,
    measure: Literal["f1", "precision", "recall"] = "f1",
) -> Scorer:
    """Each must start and end at the same characters as one of gold's."""
    return _scorer(partial(Scorer, each(_span_counts, level)), measure)


for _name, (_fields, _content, _summary) in _WORD_METRICS.items():
    _fixed = {"fields": _fields, "content": _content} | (
        {} if "relation" in _fields else {"subtypes": False}
    )
    register(_name, "dependencies", reference=_REFERENCE, summary=_summary, fixed=_fixed)(_words)
for _name in ("tokens", "sentences"):
    _summary = f"The F1 of the split into {_name}."
    register(_name, "dependencies", reference=_REFERENCE, summary=_summary, fixed={"level": _name})(
        _segments
    )
