"""PARSEVAL metrics for constituency trees."""

from collections.abc import Sequence
from dataclasses import astuple, replace
from unicodedata import normalize

import numpy as np

from nofluke.core.arrays import Floats, divide
from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, counted, listed, quoted
from nofluke.core.rows import Rows
from nofluke.core.shapes import Tree, Trees, digest_of
from nofluke.metrics.evalb import COLLINS, Evalb, Parameters, read_parameters
from nofluke.metrics.metric import (
    FROM_ZERO,
    UNIT_RANGE,
    Scorer,
    columns,
    each,
    ratio,
    ratio_or_zero,
)
from nofluke.metrics.registry import register

_COLUMNS = (
    *("matched", "gold", "predicted", "crossing", "right_tags", "words", "sentences", "valid"),
    *("complete", "no_crossing", "few_crossing", "failed", "mismatched"),
)
# Where more of the parses are of other words, the files are not of one text.
_MOST_OTHER_WORDS = 0.25


def _sentence(evalb: Evalb, gold: Tree, test: Tree, skip: bool) -> dict[str, int]:
    if words := evalb.comparable_words(gold, test):
        row = dict(zip(_COLUMNS, evalb.counts(gold, test, *words), strict=False))
        return row | {
            "words": len(words[0]),
            "sentences": 1,
            "valid": 1,
            "complete": row["matched"] == row["gold"] == row["predicted"],
            "no_crossing": row["crossing"] == 0,
            "few_crossing": row["crossing"] <= 2,
        }
    ours, its = evalb.kept(gold), evalb.kept(test)
    row = {"mismatched" if its else "failed": 1}
    if skip or not ours:
        return row
    brackets = {
        "gold": len(evalb.brackets(gold, ours)),
        "predicted": len(evalb.brackets(test, its)),
    }
    return row | brackets | {"words": len(ours), "sentences": 1}


def _statistics(
    gold: Trees, output: Trees, parameters: Parameters, longest: int | None, skip: bool
) -> Rows:
    evalb = Evalb(parameters)
    rows = (
        _sentence(evalb, truth, test, skip)
        if longest is None or evalb.length(truth) <= longest
        else {}
        for truth, test in zip(gold.trees, output.trees, strict=True)
    )
    return Rows.of(np.array([[row.get(name, 0) for name in _COLUMNS] for row in rows]))


def _f1(totals: Floats) -> Floats:
    return divide(2 * totals[..., 0], totals[..., 1] + totals[..., 2])


def _check_words(evalb: Evalb, gold: Trees, output: Trees, skip: bool) -> list[Notice]:
    pairs = list(zip(gold.trees, output.trees, strict=True))
    rejected = [
        i for i, (truth, test) in enumerate(pairs) if not evalb.comparable_words(truth, test)
    ]
    mismatched = [i for i in rejected if evalb.kept(pairs[i][1])]
    other_words = [i for i in mismatched if not evalb.same_text(*pairs[i])]
    if len(other_words) > _MOST_OTHER_WORDS * len(pairs):
        truth, test = pairs[other_words[0]]
        forms = {normalize("NFC", " ".join(tree.words)) for tree in (truth, test)}
        raise InputError(
            f"{output.source}, sentence {other_words[0] + 1:,}: the words are not gold's",
            f"It has {quoted(' '.join(test.words), 70)}; gold has "
            f"{quoted(' '.join(truth.words), 70)}.",
            f"{len(other_words):,} of {len(pairs):,} sentences differ. Parse gold's "
            "words, in its order.",
            "The files are in different Unicode forms (NFC and NFD)." if len(forms) == 1 else "",
        )
    if not rejected:
        return []
    fate = (
        "skipped, as EVALB does"
        if skip
        else "counted against it; the option skip=true skips them as EVALB does"
    )
    message = (
        f"{output.source} has {counted(len(rejected) - len(mismatched), 'failed parse')} and "
        f"{len(mismatched):,} whose words do not match gold's once punctuation is deleted "
        "(sentence "
        f"{listed((i + 1 for i in rejected), quote=False)}): {fate}."
    )
    return [Notice("failed-parses", message)]


def _parseval(
    gold: Trees,
    outputs: Sequence[Trees],
    *,
    parts: tuple[str, ...],
    params: str = "collins",
    labeled: bool | None = None,
    max_length: int | None = None,
    skip: bool = False,
) -> Scorer:
    """`params` is an EVALB parameter file; the default is Collins's settings, which delete
    punctuation and TOP and equate ADVP with PRT. `labeled=false` ignores labels, and `max_length`
    keeps sentences of up to so many words. A failed parse, or one whose words do not match,
    counts against the system: its brackets are all wrong. EVALB skips such sentences, which
    `skip=true` repeats. Either way the result says how many there were.
    """
    parameters = COLLINS if params == "collins" else read_parameters(params)
    parameters = parameters if labeled is None else replace(parameters, labeled=labeled)
    evalb = Evalb(parameters)
    notices = [notice for output in outputs for notice in _check_words(evalb, gold, output, skip)]
    roots = {tree.brackets[0][0] for tree in gold.trees if tree.brackets}
    if roots in ({"ROOT"}, {""}) and not roots <= parameters.deleted:
        message = (
            f"Every gold tree's top node is {quoted(min(roots))}, which these parameters do "
            "not delete, so "
            "it is a free match, as in EVALB. Collins's settings expect the label TOP there."
        )
        notices.append(Notice("root-counts", message))
    content = [
        sorted(part) if isinstance(part, frozenset) else part for part in astuple(parameters)
    ]
    stated = "collins" if params == "collins" else digest_of(content)[:8]
    scorer = Scorer(
        each(_statistics, parameters, max_length, skip),
        settings={"params": stated, "labeled": parameters.labeled},
        notices=notices,
    )
    if not parts:
        return replace(
            scorer, score=_f1, details=lambda totals: dict(zip(_COLUMNS, totals, strict=True))
        )
    score = ratio_or_zero if "predicted" in parts else ratio
    return replace(scorer, score=score, select=columns(*map(_COLUMNS.index, parts)))


for _name, _parts, _summary in (
    ("bracket_f1", (), "The F1 of brackets with gold's label, start and end."),
    ("bracket_precision", ("matched", "predicted"), "Matched brackets over the system's."),
    ("bracket_recall", ("matched", "gold"), "Matched brackets over gold's."),
    (
        "complete_match",
        ("complete", "sentences"),
        "The share of sentences with every bracket right.",
    ),
    (
        "crossing_brackets",
        ("crossing", "valid"),
        "Brackets that cross one of gold's, per parsed sentence.",
    ),
    (
        "no_crossing",
        ("no_crossing", "sentences"),
        "The share of sentences with no crossing bracket.",
    ),
    (
        "two_or_less_crossing",
        ("few_crossing", "sentences"),
        "The share of sentences with at most two.",
    ),
    ("tagging_accuracy", ("right_tags", "words"), "The share of scored words with gold's tag."),
):
    _is_count = _name == "crossing_brackets"
    register(
        _name,
        "trees",
        reference="EVALB",
        summary=_summary,
        bounds=FROM_ZERO if _is_count else UNIT_RANGE,
        higher_is_better=not _is_count,
        fixed={"parts": _parts},
    )(_parseval)
