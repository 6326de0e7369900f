"""Translation edit rate."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from nofluke.core.arrays import Floats, divide, offsets_of
from nofluke.core.rows import Rows
from nofluke.core.shapes import Texts
from nofluke.metrics.metric import FROM_ZERO, Scorer, Statistics
from nofluke.metrics.registry import register
from nofluke.metrics.segments import over_chunks, reference_count, unsplit_words
from nofluke.text.ngrams import code_words
from nofluke.text.normalise import tercom_text

Settings = tuple[bool, bool, bool, bool]


def _chunk_statistics(
    references: list[list[str]], outputs: list[list[str]], settings: Settings
) -> list[Floats]:
    from nofluke.text.shifts import edit_counts

    if settings[1]:
        # sacreBLEU normalises references twice, and the second pass can split more.
        references = [[tercom_text(text, *settings) for text in stream] for stream in references]
    coded = code_words(
        [[tercom_text(t, *settings).split() for t in s] for s in references + outputs]
    )
    gold = coded[: len(references)]
    rows = []
    for output in coded[len(references) :]:
        offsets = offsets_of(output.lengths)
        edits = [edit_counts(output.codes, offsets, r.codes, offsets_of(r.lengths)) for r in gold]
        rows.append(np.column_stack([np.min(edits, axis=0), *(r.lengths for r in gold)]))
    return rows


def _statistics(gold: Texts, outputs: Sequence[Texts], settings: Settings) -> list[Rows]:
    """Columns: the fewest edits against any reference, and the references' mean length."""
    further = [[text is not None for text in stream] for stream in gold.further]
    given = np.array([[True] * len(gold), *further]).T
    found = over_chunks(
        "TER", gold, outputs, partial(_chunk_statistics, settings=settings), threads=True
    )
    matrices = (rows.full() for rows in found)
    return [Rows.of_columns(m[:, 0], (m[:, 1:] * given).sum(1) / given.sum(1)) for m in matrices]


def _score(totals: Floats) -> Floats:
    edits, length = totals[..., 0], totals[..., 1]
    return 100 * np.where(length > 0, divide(edits, length), edits > 0)


@register("ter", "texts", reference="sacreBLEU", bounds=FROM_ZERO, higher_is_better=False)
def ter(
    gold: Texts,
    outputs: Sequence[Texts],
    *,
    case_sensitive: bool = False,
    normalized: bool = False,
    no_punct: bool = False,
    asian_support: bool = False,
) -> Scorer:
    """Translation edit rate (Snover et al. 2006).

    100 x (insertions + deletions + substitutions + block shifts) / reference words, against the
    closest reference and over the references' mean length.
    """
    settings = (not case_sensitive, normalized, not no_punct, asian_support)
    splits = normalized and asian_support
    return Scorer(
        Statistics(_statistics, (settings,)),
        _score,
        {"references": reference_count(gold)},
        [] if splits else unsplit_words(gold, "TER", "'ter(normalized=true,asian_support=true)'"),
        details=lambda totals: {"edits": totals[0], "reference_length": totals[1]},
    )
