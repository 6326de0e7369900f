"""BLEU."""

from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import Literal

import numpy as np

from nofluke.core.arrays import Floats, Ints, divide
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice
from nofluke.core.rows import Rows
from nofluke.core.shapes import Texts
from nofluke.metrics.metric import PERCENT_RANGE, Scorer, Statistics
from nofluke.metrics.registry import register
from nofluke.metrics.segments import lowered, over_chunks, reference_count
from nofluke.text.ngrams import matches_of_each, ngram_counts, split_and_code
from nofluke.text.scripts import special_script
from nofluke.text.tokenizers import TOKENIZERS

Tokenize = Literal["auto", "13a", "intl", "zh", "char", "none", "ja-mecab", "ko-mecab"]

_SMOOTH_VALUES = {"floor": 0.1, "add-k": 1.0}
# The field's tokeniser for each script, and the extra and module that it needs.
_BY_SCRIPT = {
    "Chinese": ("zh", "", ""),
    "Japanese": ("ja-mecab", "ja", "MeCab"),
    "Korean": ("ko-mecab", "ko", "mecab_ko"),
    "unspaced": ("char", "", ""),
}


def _chunk_statistics(
    references: list[list[str]],
    outputs: list[list[str]],
    tokenize: str,
    lowercase: bool,
    order: int,
) -> list[Ints]:
    streams = lowered(references + outputs, lowercase)
    coded, _ = split_and_code(list(map(TOKENIZERS[tokenize], streams)))
    gold, systems = coded[: len(references)], coded[len(references) :]
    # Sorted, so that the shorter of two equally close references wins.
    lengths = np.sort([reference.lengths for reference in gold], axis=0)
    rows = []
    for output, matches in zip(systems, matches_of_each(systems, gold, order), strict=True):
        closest = lengths[abs(lengths - output.lengths).argmin(axis=0), np.arange(lengths.shape[1])]
        rows.append(np.column_stack([closest, matches, ngram_counts(output.lengths, order)]))
    return rows


def _statistics(
    gold: Texts, outputs: Sequence[Texts], tokenize: str, lowercase: bool, order: int
) -> list[Rows]:
    """Columns: the reference length, the matches for each n, the output's n-grams for each n."""
    compute = partial(_chunk_statistics, tokenize=tokenize, lowercase=lowercase, order=order)
    # One MeCab tagger serves all calls.
    return over_chunks("BLEU", gold, outputs, compute, threads="mecab" not in tokenize)


def _brevity_penalty(output_length: Floats, reference_length: Floats) -> Floats:
    return np.exp(np.minimum(0, 1 - divide(reference_length, output_length, np.inf)))


def _score(totals: Floats, smooth: str, smooth_value: float, effective_order: bool) -> Floats:
    # With the orders on the first axis, each step below runs over contiguous memory.
    columns = np.ascontiguousarray(np.moveaxis(totals, -1, 0))
    matches, produced = np.split(columns[1:], 2)
    penalty = np.where(matches[0] > 0, _brevity_penalty(produced[0], columns[0]), 0)
    if smooth == "add-k":
        matches = np.concatenate([matches[:1], matches[1:] + smooth_value])
        produced = np.concatenate([produced[:1], produced[1:] + smooth_value])
    elif smooth != "none" and not matches.all():
        stand_in = 0.5 ** np.cumsum(matches == 0, axis=0) if smooth == "exp" else smooth_value
        matches = np.where(matches == 0, stand_in, matches)
    precisions = divide(matches, produced, 1.0 if effective_order else 0.0)
    orders = np.maximum((produced > 0).sum(axis=0), 1) if effective_order else len(produced)
    return 100 * penalty * precisions.prod(axis=0) ** (1 / orders)


def _details(totals: Floats) -> dict[str, float]:
    matches, produced = np.split(totals[1:], 2)
    return {
        "output_length": produced[0],
        "reference_length": totals[0],
        "brevity_penalty": float(_brevity_penalty(produced[0], totals[0])),
        **{f"matches_{n}": count for n, count in enumerate(matches, 1)},
        **{f"ngrams_{n}": count for n, count in enumerate(produced, 1)},
    }


def _settle_tokenizer(gold: Texts, asked: str) -> tuple[str, list[Notice]]:
    script = special_script(gold.texts)
    if script is None:
        return ("13a" if asked == "auto" else asked), []
    fitting, extra, module = _BY_SCRIPT[script]
    what = "in a script without spaces" if script == "unspaced" else script
    if asked != "auto":
        if asked in (fitting, "char"):
            return asked, []
        message = (
            f"The references are {what}, which the {asked} tokeniser cannot split into words. "
            f"Unless the text is already split, use 'bleu(tokenize={fitting})'."
        )
        return asked, [Notice("wrong-tokenizer", message)]
    if module and find_spec(module) is None:
        message = (
            f"The references are {what}, but the '{extra}' extra is not installed, so BLEU counts "
            f'characters. For {fitting}, as papers use, run: pip install ".[{extra}]"'
        )
        return "char", [Notice("wrong-tokenizer", message)]
    message = f"The references are {what}, so BLEU uses the {fitting} tokeniser."
    return fitting, [Notice("tokenizer-chosen", message)]


@register("bleu", "texts", reference="sacreBLEU", bounds=PERCENT_RANGE)
def bleu(
    gold: Texts,
    outputs: Sequence[Texts],
    *,
    tokenize: Tokenize = "auto",
    lowercase: bool = False,
    smooth: Literal["exp", "floor", "add-k", "none"] = "exp",
    smooth_value: float | None = None,
    order: int = 4,
    effective_order: bool = False,
) -> Scorer:
    """Corpus BLEU (Papineni et al. 2002).

    100 x the brevity penalty x the geometric mean of clipped n-gram precisions up to `order`.
    `tokenize=auto` is 13a, or the usual tokeniser for the references' script; sacreBLEU picks
    that only when told the language.
    """
    if not 1 <= order <= 20:
        raise InputError(f"order={order} is not valid for bleu", "Use 1 to 20.")
    if smooth_value is not None and smooth not in _SMOOTH_VALUES:
        raise InputError(f"smooth={smooth} takes no smooth_value", "Use smooth=floor or add-k.")
    tokenizer, notices = _settle_tokenizer(gold, tokenize)
    value = _SMOOTH_VALUES.get(smooth) if smooth_value is None else smooth_value
    return Scorer(
        Statistics(_statistics, (tokenizer, lowercase, order)),
        partial(_score, smooth=smooth, smooth_value=value or 0.0, effective_order=effective_order),
        {"tokenize": tokenizer, "smooth_value": value, "references": reference_count(gold)},
        notices,
        details=_details,
    )
