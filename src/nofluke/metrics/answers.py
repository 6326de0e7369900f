"""Exact match and token F1 for question answering."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from nofluke.core.rows import Rows
from nofluke.core.shapes import Texts
from nofluke.metrics.metric import Scorer, Statistics, columns
from nofluke.metrics.registry import register
from nofluke.text.normalise import squad_words


def _overlap(answer: list[str], output: list[str]) -> float:
    if answer == output:
        return 1.0
    return 2 * (Counter(answer) & Counter(output)).total() / (len(answer) + len(output))


def _statistics(
    gold: Texts, outputs: Sequence[Texts], normalise: bool, keep_empty: bool
) -> list[Rows]:
    """Columns: exact match, token F1, 1."""
    words = squad_words if normalise else str.split
    accepted = [list(map(words, set(texts))) for texts in zip(*gold.references(), strict=True)]
    if not keep_empty:
        accepted = [list(filter(None, answers)) or [[]] for answers in accepted]
    found = []
    for output in outputs:
        pairs = list(zip(map(words, output.texts), accepted, strict=True))
        # No answer at all is wrong, even where the right answer is to say nothing.
        given = [i not in output.missing for i in range(len(pairs))] if output.missing else 1
        exact = [said in answers for said, answers in pairs]
        f1 = [max(_overlap(answer, said) for answer in answers) for said, answers in pairs]
        found.append(Rows.of_columns(np.multiply(exact, given), np.multiply(f1, given), 1))
    return found


@register(
    "exact_match",
    "texts",
    reference="SQuAD 2.0",
    summary="The share of outputs that equal a gold answer.",
    fixed={"column": 0},
)
@register(
    "token_f1",
    "texts",
    reference="SQuAD 2.0",
    summary="The mean F1 of words shared with the best gold answer.",
    fixed={"column": 1},
)
def _answers(
    gold: Texts,
    outputs: Sequence[Texts],
    *,
    column: int,
    normalise: bool = True,
    keep_empty: bool = False,
) -> Scorer:
    """`normalise` lower-cases, and drops ASCII punctuation and a, an and the. A question with no
    gold answer is right when the output is empty. A gold answer that normalises to nothing is
    ignored, unless `keep_empty` keeps it as SQuAD 1.1 does. SQuAD's script prints these times 100.
    """
    return Scorer(Statistics(_statistics, (normalise, keep_empty)), select=columns(column, 2))
