"""Baselines for generated texts and for language models."""

import math
import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from nofluke.core.arrays import lengths_of
from nofluke.core.errors import InputError
from nofluke.core.notices import counted
from nofluke.core.shapes import LogProbs, Texts
from nofluke.evaluation.baselines.baseline import Baseline, Setting

_LEAD = 3
_SENTENCE_END = re.compile(r"""[.!?]+["'”’)]*\s+|[。！？]+[」』”]*|\n+""")
_ABBREVIATED = re.compile(r"\b([^\W\d_]|Mrs?|Ms|Dr|Prof|St|Jr|Sr|Inc|Gen|Sen|Rep|Gov|vs)$")
_END = "\n"


def lead(text: str, n: int) -> str:
    """The first n sentences. A full stop after an initial or a title ends none."""
    for end in _SENTENCE_END.finditer(text := text.strip()):
        before = text[max(0, end.start() - 5) : end.start()]
        n -= not (end[0][0] == "." and _ABBREVIATED.search(before))
        if not n:
            return text[: end.end()].strip()
    return text


def for_texts(setting: Setting) -> list[Baseline]:
    item, content = setting.data.shaped.item, setting.content
    if not content.is_input or (item == "question" and setting.source is None):
        if setting.lead:
            raise InputError("--lead needs the texts that were summarised", "Give --source.")
        return []
    assert content.texts is not None
    found = [Baseline("copy", "the source text itself", [Texts(content.texts)])]
    if n := setting.lead or (_LEAD if item == "summary" else 0):
        first = Texts([lead(text, n) for text in content.texts])
        found.append(Baseline(f"lead-{n}", f"the source's first {counted(n, 'sentence')}", [first]))
    return found


def for_language_models(setting: Setting) -> list[Baseline]:
    """Both are proper distributions over any text, so their cost compares with any model's.

    A word that training lacks costs the unknown word, and then its spelling in bytes.
    """
    if setting.training is None or not setting.has_texts("uniform or unigram baseline"):
        return []
    tokens = setting.data.shaped.outputs[0].tokens
    asked = [text.split() for text in setting.content.texts or ()]
    # Unless the models scored just the words, they also had to say where each text ends.
    end = [] if np.array_equal(tokens, lengths_of(asked)) else [_END]
    texts = setting.training.content.texts or ()
    counts = Counter(word for text in texts for word in (*text.split(), *end))
    size, total = len(counts) + 1, counts.total()

    def model(chance: Callable[[int], float]) -> LogProbs:
        def cost(word: str) -> float:
            spelled = 0 if word in counts else len(word.encode(errors="surrogatepass")) + 1
            return spelled * math.log(256) - math.log(chance(counts[word]))

        return LogProbs(np.array([sum(map(cost, words + end)) for words in asked], float), tokens)

    return [
        Baseline("uniform", "an equal chance for every training word", [model(lambda _: 1 / size)]),
        Baseline(
            "unigram",
            "the training words' counts, each plus one",
            [model(lambda count: (count + 1) / (total + size))],
        ),
    ]
