"""Metrics for spans that must match exactly: named entities and chunks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from nofluke.core.arrays import owners
from nofluke.core.errors import InputError
from nofluke.core.notices import listed
from nofluke.core.rows import Rows
from nofluke.core.shapes import Spans
from nofluke.metrics.classes import (
    choose_classes,
    class_scorer,
    count_rows,
    find_class,
    register_measures,
)
from nofluke.metrics.metric import Scorer, Statistics
from nofluke.metrics.span_matching import TYPED, partial_matches
from nofluke.text.schemes import SCHEMES, check_scheme, decode, prefixes_in

Scheme = Literal["auto", "iob1", "iob2", "ioe1", "ioe2", "bioes", "bilou"]

_REFERENCE = "conlleval, seqeval"


def _exact_matches(gold: Spans, output: Spans) -> Rows:
    sides = [(owners(s.offsets), s.start, s.end, s.codes) for s in (gold, output)]
    # Neither side repeats a span, so a span that sorts beside its twin is in both.
    both = np.hstack(sides)
    both = both[:, np.lexsort(both)]
    item, _, _, kind = both[:, 1:][:, (both[:, 1:] == both[:, :-1]).all(axis=0)]
    blocks = (item, kind), (sides[1][0], output.codes), (sides[0][0], gold.codes)
    return count_rows(len(gold), len(gold.types), *blocks)


def _read(spans: Spans, scheme: str | None) -> Spans:
    return spans if scheme is None or spans.tags is None else decode(spans.tags, scheme)


def _span_counts(
    gold: Spans, outputs: Sequence[Spans], scheme: str | None, match: str, greedy: bool
) -> list[Rows]:
    truth = _read(gold, scheme)
    if greedy or match != "exact":
        return [partial_matches(truth, _read(output, scheme), match, greedy) for output in outputs]
    return [_exact_matches(truth, _read(output, scheme)) for output in outputs]


def _strict_scheme(gold: Spans, outputs: Sequence[Spans], scheme: str) -> str:
    if gold.tags is None:
        raise InputError(
            "strict and scheme are about tags, but these spans are given by their offsets",
            "Leave the option out.",
        )
    scheme = check_scheme(gold)[0] if scheme == "auto" else scheme
    used = {p for side in (gold, *outputs) if side.tags is not None for p in prefixes_in(side.tags)}
    allowed = set(SCHEMES[scheme] + ("M" if scheme == "bioes" else ""))
    if foreign := sorted(used - allowed):
        raise InputError(
            f"the tags have the prefix {listed(foreign)}, which {scheme} does not use",
            "Name the right scheme, as in 'span_f1(scheme=bioes)', or leave strict reading off:",
            "the default reading takes every scheme, also where gold's and a system's differ.",
        )
    return scheme


def _spans(
    gold: Spans,
    outputs: Sequence[Spans],
    *,
    measure: str,
    average: str,
    beta: float = 1.0,
    type: str | None = None,
    types: str | None = None,
    exclude: str | None = None,
    strict: bool = False,
    scheme: Scheme = "auto",
    match: Literal["exact", "boundary", "type", "overlap", "partial"] = "exact",
    greedy: bool = False,
) -> Scorer:
    """A span is correct when its start, end and type equal a gold span's. Tags are read as
    conlleval reads them: an I after O starts a span. `strict`, or naming a `scheme`, counts
    only well-formed spans. `type` scores one type; `types` and `exclude` are as `classes` and
    `exclude` for labels. Unlike seqeval, the default reading knows BILOU's L and U, and strict
    IOE1 keeps a span of one token that is tagged E.

    `match` relaxes the rule: `boundary` ignores the type, `type` needs the type and any overlap,
    `overlap` needs only the overlap, and `partial` gives 1 for the boundaries and 0.5 for an
    overlap. Spans may nest. Each is used once, in the pairing that earns most, so their order
    does not matter. nervaluate pairs from left to right, which can earn less; `greedy` repeats
    that, and its strict, exact, ent_type and partial are exact, boundary, type and partial here.
    """
    if match not in TYPED and (average != "micro" or type or types or exclude):
        raise InputError(
            f"match={match} ignores types, so it cannot be scored by type", "Use match=type."
        )
    rule = _strict_scheme(gold, outputs, scheme) if strict or scheme != "auto" else None
    support = _read(gold, rule).support()
    if type is not None:
        chosen = np.array([find_class(type, gold.types)])
    else:
        wanted = types or ("all" if average == "micro" else "gold")
        chosen = choose_classes(gold.types, support, wanted, exclude)
        if wanted == "all" and rule is not None:
            # A type that only ill-formed spans have is no type under this reading.
            given = support + sum(_read(output, rule).support() for output in outputs)
            chosen = chosen[given[chosen] > 0]
    statistics = Statistics(_span_counts, (rule, match, greedy))
    scorer = class_scorer(statistics, gold.types, support, chosen, measure, average, beta)
    reading = rule or ("offsets" if gold.tags is None else "conlleval")
    settings = {"strict": rule is not None, "scheme": reading}
    if average != "micro":
        settings["types"] = scorer.settings["classes"]
    return replace(scorer, settings=settings)


for _pattern, _average, _how in (
    ("span_{}", "micro", "of spans, over all types together"),
    ("span_macro_{}", "macro", "of spans for each type, then the plain mean"),
    ("span_weighted_{}", "weighted", "of spans for each type, weighted by gold counts"),
):
    register_measures(_pattern, "spans", _REFERENCE, _how, _spans, average=_average)
