"""Word and character error rates."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

import numpy as np

from nofluke.core.arrays import Floats, Ints, divide, lengths_of
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, counted
from nofluke.core.rows import Rows
from nofluke.core.shapes import Texts
from nofluke.metrics.metric import FROM_ZERO, UNIT_RANGE, Scorer, Statistics, ratio
from nofluke.metrics.registry import register
from nofluke.metrics.segments import lowered, over_chunks, unsplit_words
from nofluke.text.ngrams import code_words, split_and_code
from nofluke.text.subsequences import as_sequences


def _at_spaces(text: str) -> list[str]:
    """jiwer's words: a lone tab or no-break space does not part them."""
    # The space is the only printable white space.
    if text.isprintable():
        return text.split()
    return list(filter(None, re.sub(r"\s\s+", " ", text).strip().split(" ")))


def _edit_counts(reference: Sequence[Any], output: Sequence[Any]) -> Ints:
    from rapidfuzz.distance.Levenshtein import editops

    scripts = [[step[0] for step in script.as_list()] for script in map(editops, reference, output)]
    edits, words = lengths_of(scripts), lengths_of(reference)
    substitutions = np.array([script.count("replace") for script in scripts])
    deletions = (edits - substitutions + words - lengths_of(output)) // 2
    return np.column_stack(
        [edits, words, substitutions, deletions, edits - substitutions - deletions]
    )


def _chunk_statistics(
    references: list[list[str]], outputs: list[list[str]], split: str, lowercase: bool
) -> list[Ints]:
    streams = lowered(references + outputs, lowercase)
    sequences: list[Sequence[Any]]
    if split == "characters":
        sequences = [[text.strip() for text in stream] for stream in streams]
    elif split == "whitespace":
        sequences = list(map(as_sequences, split_and_code(streams)[0]))
    else:
        coded = code_words([list(map(_at_spaces, stream)) for stream in streams])
        sequences = list(map(as_sequences, coded))
    return [_edit_counts(sequences[0], output) for output in sequences[1:]]


def _statistics(gold: Texts, outputs: Sequence[Texts], split: str, lowercase: bool) -> list[Rows]:
    """Columns: edits, reference length, substitutions, deletions, insertions."""
    compute = partial(_chunk_statistics, split=split, lowercase=lowercase)
    return over_chunks("edit distance", gold, outputs, compute)


def _match_error(totals: Floats) -> Floats:
    return divide(totals[..., 0], totals[..., 1] + totals[..., 4])


def _information_lost(totals: Floats) -> Floats:
    _, words, substitutions, deletions, insertions = np.moveaxis(totals, -1, 0)
    hits = words - substitutions - deletions
    return 1 - divide(hits, words) * divide(hits, words - deletions + insertions, 0.0)


def _details(totals: Floats) -> dict[str, float]:
    names = ("errors", "reference_length", "substitutions", "deletions", "insertions")
    return {**dict(zip(names, totals, strict=True)), "hits": totals[1] - totals[2] - totals[3]}


def _no_break_spaces(gold: Texts, outputs: Sequence[Texts]) -> list[Notice]:
    pairs = (pair for output in outputs for pair in zip(gold.texts, output.texts, strict=True))
    unlike = sum(("\xa0" in ours) != ("\xa0" in its) for ours, its in pairs)
    message = (
        f"In {counted(unlike, 'output')}, only one of gold and the system has no-break spaces. "
        "They do not match plain spaces, as in jiwer."
    )
    return [Notice("look-alike-marks", message)] if unlike else []


def _error_rate(
    gold: Texts,
    outputs: Sequence[Texts],
    *,
    score: Any,
    lowercase: bool = False,
    split: Literal["whitespace", "space"] = "whitespace",
) -> Scorer:
    """Counts are pooled over the corpus: S substitutions, D deletions, I insertions and H hits
    for N reference words. The result's details hold them. Words part at any whitespace; jiwer
    leaves a lone tab or no-break space inside a word, which `split=space` repeats. With no
    reference words at all the rate is undefined, where jiwer gives the number of insertions.
    """
    if gold.further:
        raise InputError("an error rate takes one reference for each item", "Leave the others out.")
    by_word = split in ("whitespace", "space")
    notices = unsplit_words(gold, "A word error rate", "cer") if by_word else []
    notices += _no_break_spaces(gold, outputs) if split != "whitespace" else []
    return Scorer(
        Statistics(_statistics, (split, lowercase)), score, notices=notices, details=_details
    )


for _name, _summary, _bounds, _fixed in (
    ("wer", "Word error rate, (S + D + I) / N.", FROM_ZERO, {"score": ratio}),
    (
        "cer",
        "Character error rate; spaces count.",
        FROM_ZERO,
        {"score": ratio, "split": "characters"},
    ),
    ("mer", "Match error rate, (S + D + I) / (N + I).", UNIT_RANGE, {"score": _match_error}),
    (
        "wil",
        "Word information lost, 1 - H² / (N (H + S + I)).",
        UNIT_RANGE,
        {"score": _information_lost},
    ),
):
    register(
        _name,
        "texts",
        reference="jiwer",
        summary=_summary,
        bounds=_bounds,
        higher_is_better=False,
        percent=True,
        fixed=_fixed,
    )(_error_rate)
