"""ROUGE."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import numpy as np

from nofluke.core.arrays import Floats, Ints, divide
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, counted
from nofluke.core.rows import Rows
from nofluke.core.shapes import Texts
from nofluke.metrics.metric import Scorer, Statistics, columns, f_measure
from nofluke.metrics.registry import register
from nofluke.metrics.segments import best_by_item, over_chunks, reference_count
from nofluke.text import porter
from nofluke.text.ngrams import matches_of_each, ngram_counts, recoded, split_and_code
from nofluke.text.normalise import rouge_words, spaced_rouge_words
from nofluke.text.subsequences import lcs_lengths, union_lcs_hits

_CHUNK_CHARACTERS = 100_000
_MEASURES = ("precision", "recall", "f1")


def _stemmed(word: str) -> str:
    return porter.stem(word) if len(word) > 3 and word.isascii() else word


def _words(text: str, stem: bool, ascii_only: bool) -> list[str]:
    words = rouge_words(text, ascii_only)
    return list(map(_stemmed, words)) if stem else words


def _best(counts: Sequence[tuple[Ints, Ints, Ints]]) -> Floats:
    """P, R and F from (hits, output size, reference size), against the best reference."""
    candidates = []
    for hits, produced, expected in counts:
        precision, recall = divide(hits, produced, 0.0), divide(hits, expected, 0.0)
        candidates.append(np.column_stack([precision, recall, f_measure(precision, recall)]))
    return best_by_item(candidates, [candidate[:, 2] for candidate in candidates]).astype(float)


def _word_level(
    references: list[list[str]], outputs: list[list[str]], stem: bool, ascii_only: bool, order: int
) -> list[Floats]:
    coded, words = split_and_code([spaced_rouge_words(s, ascii_only) for s in references + outputs])
    if stem:
        coded, _ = recoded(coded, map(_stemmed, words))
    gold, systems = coded[: len(references)], coded[len(references) :]
    matches = [matches_of_each(systems, [reference], order) for reference in gold]
    rows = []
    for number, output in enumerate(systems):
        produced = ngram_counts(output.lengths, order)
        ngrams = [
            (hits[number], produced, ngram_counts(r.lengths, order))
            for r, hits in zip(gold, matches, strict=True)
        ]
        longest = _best([(lcs_lengths(output, r), output.lengths, r.lengths) for r in gold])
        by_order = [
            _best([(h[:, n], p[:, n], e[:, n]) for h, p, e in ngrams]) for n in range(order)
        ]
        rows.append(np.column_stack([np.ones(len(longest)), longest, *by_order]))
    return rows


def _sentence_level(
    references: list[list[str]],
    outputs: list[list[str]],
    stem: bool,
    ascii_only: bool,
    separator: str,
) -> list[Floats]:
    streams = [
        [[_words(part, stem, ascii_only) for part in text.split(separator)] for text in stream]
        for stream in references + outputs
    ]
    sizes = [np.array([sum(map(len, text)) for text in stream]) for stream in streams]
    rows = []
    for output in range(len(references), len(streams)):
        counts = [
            (
                np.array(list(map(union_lcs_hits, streams[r], streams[output]))),
                sizes[output],
                sizes[r],
            )
            for r in range(len(references))
        ]
        rows.append(np.column_stack([np.ones(len(sizes[output])), _best(counts)]))
    return rows


def _statistics(
    gold: Texts, outputs: Sequence[Texts], stem: bool, ascii_only: bool, level: int | str
) -> list[Rows]:
    """Columns: 1, then P, R and F for the subsequence and, by word, for each n up to `level`."""
    if isinstance(level, str):
        compute = partial(_sentence_level, stem=stem, ascii_only=ascii_only, separator=level)
    else:
        compute = partial(_word_level, stem=stem, ascii_only=ascii_only, order=level)
    return over_chunks("ROUGE", gold, outputs, compute, size=_CHUNK_CHARACTERS)


def _rouge(
    gold: Texts,
    outputs: Sequence[Texts],
    *,
    n: int = 1,
    measure: Literal["f1", "precision", "recall"] = "f1",
    stem: bool = False,
    ascii: bool = False,
    separator: str | None = None,
    subsequence: str = "",
) -> Scorer:
    """The mean over items of hits / output size (precision), hits / reference size (recall) or
    their F1, against each item's best reference (Lin 2004). Words are lower-case runs of letters
    and digits in any script, or single characters in scripts without spaces. rouge-score deletes
    every letter outside a to z, which `ascii` repeats. Sentences end at line breaks, or at
    `separator`.
    """
    if not 1 <= n <= 20:
        raise InputError(f"n={n} is not valid for ROUGE", "Use 1 to 20.")
    level = (separator or "\n") if subsequence == "sentences" else max(n, 2)
    texts = (text for side in (gold, *outputs) for text in side.texts if not text.isascii())
    notices = []
    if ascii and (harmed := sum(rouge_words(text) != rouge_words(text, True) for text in texts)):
        message = f"ROUGE with ascii=true deletes letters or digits from {counted(harmed, 'text')}."
        notices = [Notice("wrong-tokenizer", message)]
    column = 1 + 3 * (0 if subsequence else n) + _MEASURES.index(measure)
    return Scorer(
        Statistics(_statistics, (stem, ascii, level)),
        settings={"references": reference_count(gold)},
        notices=notices,
        select=columns(column, 0),
    )


_NGRAMS = {"separator": None, "subsequence": ""}
for _name, _summary, _fixed in (
    ("rouge1", "Words shared with the reference.", {**_NGRAMS, "n": 1}),
    ("rouge2", "Word pairs shared with the reference.", {**_NGRAMS, "n": 2}),
    ("rougeN", "Word n-grams shared with the reference, for any `n`.", _NGRAMS),
    ("rougeL", "The longest common subsequence.", {**_NGRAMS, "n": 1, "subsequence": "text"}),
    (
        "rougeLsum",
        "The union of subsequences, sentence by sentence.",
        {"n": 1, "subsequence": "sentences"},
    ),
):
    register(_name, "texts", reference="rouge-score", summary=_summary, fixed=_fixed)(_rouge)
