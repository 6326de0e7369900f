"""Metrics for language models, from the log-probabilities that they give a text."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.core.errors import InputError
from nofluke.core.rows import Rows
from nofluke.core.shapes import LogProbs, Texts
from nofluke.metrics.metric import FROM_ZERO, Scorer, each, ratio
from nofluke.metrics.registry import register

_SIZES = {
    "byte": lambda text: len(text.encode(errors="surrogatepass")),
    "word": lambda text: len(text.split()),
}
_REFERENCE = "the model's own loss"


def _cost(gold: Texts, output: LogProbs, unit: str, base: float) -> Rows:
    sizes = output.tokens if unit == "token" else list(map(_SIZES[unit], gold.texts))
    return Rows.of_columns(output.nats / math.log(base), sizes)


def _perplexity(totals: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.exp(ratio(totals))


def _details(totals: Floats) -> dict[str, float]:
    return {"log_likelihood": -totals[0], "tokens": totals[1]}


@register(
    "perplexity", "logprobs", reference=_REFERENCE, bounds=(1, math.inf), higher_is_better=False
)
def perplexity(gold: Texts, outputs: Sequence[LogProbs]) -> Scorer:
    """exp(-log-likelihood / tokens) over the whole text.

    Perplexities compare only under one tokenisation. Where the systems' differ, `compare` gives
    `bits_per_byte` in place of any metric by token, and says so.
    """
    return Scorer(each(_cost, "token", math.e), _perplexity, details=_details)


@register(
    "cross_entropy", "logprobs", reference=_REFERENCE, bounds=FROM_ZERO, higher_is_better=False
)
def cross_entropy(
    gold: Texts, outputs: Sequence[LogProbs], *, unit: Literal["nats", "bits"] = "nats"
) -> Scorer:
    """-log-likelihood / tokens."""
    return Scorer(each(_cost, "token", 2 if unit == "bits" else math.e))


def _bits(gold: Texts, outputs: Sequence[LogProbs], *, unit: str) -> Scorer:
    """These do not depend on the tokenisation. Line ends do not count."""
    if not any(gold.texts):
        raise InputError(
            f"bits per {unit} need the text that was scored",
            "Give it as the first file, or as a text field in each record.",
        )
    return Scorer(each(_cost, unit, 2))


for _unit, _what in (("byte", "UTF-8 bytes"), ("word", "words between spaces")):
    register(
        f"bits_per_{_unit}",
        "logprobs",
        reference="arithmetic",
        summary=f"-log2-likelihood / {_what}.",
        bounds=FROM_ZERO,
        higher_is_better=False,
        fixed={"unit": _unit},
    )(_bits)


def _within(gold: Texts, output: LogProbs, k: int) -> Rows:
    assert output.ranks is not None
    return Rows.of_columns(output.ranks.sum(output.ranks.values <= k), output.ranks.lengths)


@register("top_k_accuracy", "logprobs", reference="arithmetic")
def top_k_accuracy(gold: Texts, outputs: Sequence[LogProbs], *, k: int = 1) -> Scorer:
    """The share of tokens that were among the model's k likeliest, as in `top_k_accuracy@5`."""
    if any(output.ranks is None for output in outputs):
        raise InputError(
            "top_k_accuracy needs each token's rank among the model's candidates",
            "Add a ranks list, counted from 1, to each record. `nofluke logprobs` writes it.",
        )
    return Scorer(each(_within, k))
