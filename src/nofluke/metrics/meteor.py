"""METEOR, as NLTK computes it."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Literal

import numpy as np

from nofluke.core.arrays import Floats, Ints, divide, encode, lengths_of, offsets_of
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice
from nofluke.core.rows import Rows
from nofluke.core.shapes import Texts
from nofluke.metrics.metric import Scorer, Statistics
from nofluke.metrics.registry import register
from nofluke.metrics.segments import over_chunks, reference_count, unsplit_words
from nofluke.text import porter
from nofluke.text.tokenizers import TOKENIZERS
from nofluke.text.wordnet import WordNet, installed_wordnet, open_wordnet


def _match_from_the_end(ours: Ints, theirs: Ints, twin: Ints, free: Ints) -> Ints:
    """Pair equal keys, last with last. Fills `twin`, and returns the reference words still free."""
    open_words = np.flatnonzero(twin < 0)[::-1]
    open_words = open_words[np.argsort(ours[open_words], kind="stable")]
    candidates = free[np.argsort(theirs[free], kind="stable")]
    keys, available = ours[open_words], theirs[candidates]
    repeat = np.arange(len(keys)) - keys.searchsorted(keys)
    pick = available.searchsorted(keys, "right") - 1 - repeat
    found = pick >= available.searchsorted(keys)
    twin[open_words[found]] = candidates[pick[found]]
    return np.sort(np.delete(candidates, pick[found]))


def _match_synonyms(
    ours: Sequence[str],
    theirs: Sequence[str],
    segments: tuple[Ints, Ints],
    twin: Ints,
    free: Ints,
    wordnet: WordNet,
) -> None:
    by_segment: dict[int, list[int]] = {}
    for position, segment in zip(
        free[::-1].tolist(), segments[1][free[::-1]].tolist(), strict=True
    ):
        by_segment.setdefault(segment, []).append(position)
    open_words = np.flatnonzero(twin < 0)[::-1]
    for position, segment in zip(
        open_words.tolist(), segments[0][open_words].tolist(), strict=True
    ):
        if (candidates := by_segment.get(segment)) and (
            synonyms := wordnet.synonyms(ours[position])
        ):
            for candidate in candidates:
                if theirs[candidate] in synonyms:
                    twin[position] = candidate
                    candidates.remove(candidate)
                    break


def _segment_scores(
    output: list[list[str]],
    reference: list[list[str]],
    stem: bool,
    wordnet: WordNet | None,
    weights: tuple[float, float, float],
) -> Floats:
    produced, expected = lengths_of(output), lengths_of(reference)
    n, split = len(output), int(produced.sum())
    segments = np.repeat(np.arange(n), produced), np.repeat(np.arange(n), expected)
    codes, words = encode(chain.from_iterable(output + reference))
    stages = [codes]
    if stem:
        stem_codes, words = encode(map(porter.stem, words))
        stages.append(stem_codes[codes])
    twin = np.full(split, -1)
    free: Ints = np.arange(len(codes) - split)
    for stage in stages:
        keys = np.concatenate(segments) * len(codes) + stage
        free = _match_from_the_end(keys[:split], keys[split:], twin, free)
    if wordnet is not None:
        forms = np.array(words, object)[stages[-1]].tolist()
        _match_synonyms(forms[:split], forms[split:], segments, twin, free, wordnet)

    matched = twin >= 0
    continues = np.zeros(split + 1, bool)
    continues[1:split] = matched[:-1] & (np.diff(twin) == 1)
    continues[offsets_of(produced)] = False
    matches = np.bincount(segments[0], matched, n)
    chunks = np.bincount(segments[0], matched & ~continues[:split], n)
    alpha, beta, gamma = weights
    mean = divide(matches, alpha * expected + (1 - alpha) * produced, 0.0)
    return (1 - gamma * divide(chunks, matches, 0.0) ** beta) * mean


def _statistics(
    gold: Texts,
    outputs: Sequence[Texts],
    tokenize: str,
    stem: bool,
    path: str | None,
    weights: tuple[float, float, float],
) -> list[Rows]:
    wordnet = open_wordnet(path) if path else None
    score = partial(_segment_scores, stem=stem, wordnet=wordnet, weights=weights)

    def compute(references: list[list[str]], streams: list[list[str]]) -> list[Floats]:
        words = [[t.lower().split() for t in TOKENIZERS[tokenize](s)] for s in references + streams]
        best = (
            np.max([score(o, r) for r in words[: len(references)]], axis=0)
            for o in words[len(references) :]
        )
        return [np.column_stack([values, np.ones(len(values))]) for values in best]

    return over_chunks("METEOR", gold, outputs, compute)


@register("meteor", "texts", reference="NLTK")
def meteor(
    gold: Texts,
    outputs: Sequence[Texts],
    *,
    wordnet: str = "auto",
    stem: bool = True,
    tokenize: Literal["none", "13a", "intl", "zh", "char"] = "none",
    alpha: float = 0.9,
    beta: float = 3.0,
    gamma: float = 0.5,
) -> Scorer:
    """The mean of METEOR (Banerjee and Lavie 2005) over segments, each against its best reference.

    (1 - gamma (chunks / matches)^beta) P R / (alpha P + (1 - alpha) R), after matching words
    exactly, by Porter stem and by WordNet synonym. `wordnet` is a folder or NLTK's wordnet.zip;
    `auto` looks for NLTK's data and Debian's wordnet-base, and `none` skips the stage. The
    signature names the stages that ran. As in NLTK, synonyms are looked up by stem.
    """
    if max(alpha, gamma) > 1:
        raise InputError("meteor's alpha and gamma must lie between 0 and 1")
    path = installed_wordnet() if wordnet == "auto" else None if wordnet == "none" else wordnet
    notices = unsplit_words(gold, "METEOR", "'meteor(tokenize=char)'") if tokenize == "none" else []
    if wordnet == "auto" and path is None:
        message = (
            "WordNet was not found, so METEOR matched no synonyms and is lower than "
            "NLTK's. Install "
            "NLTK's wordnet data or Debian's wordnet-base, or name it: 'meteor(wordnet=FOLDER)'."
        )
        notices.append(Notice("no-wordnet", message))
    stages = ["exact", *["stem"] * stem, *["synonym"] * bool(path)]
    version = open_wordnet(path).version if path else "none"
    return Scorer(
        Statistics(_statistics, (tokenize, stem, path, (alpha, beta, gamma))),
        settings={
            "wordnet": version,
            "stages": "+".join(stages),
            "references": reference_count(gold),
        },
        notices=notices,
    )
