"""A suite of test sets laid out."""

from dataclasses import asdict
from typing import Any

from nofluke.core.notices import counted, listed
from nofluke.evaluation.generality import Replication, Suite
from nofluke.report.document import Block, Document, Grid, Paragraph, warnings_of
from nofluke.report.method import method_name
from nofluke.report.numbers import level, p_value
from nofluke.report.sections.view import metric_scale


def _sentence(r: Replication) -> str:
    parts = [
        f"{word} than {r.a} on at least {count} of {counted(r.n_sets, 'test set')}"
        + (f" (shown for {listed(names, 8, quote=False)})" if names else "")
        for word, count, names in (
            ("better", r.better_at_least, r.better_on),
            ("worse", r.worse_at_least, r.worse_on),
        )
        if count
    ]
    if not parts:
        return f"Inconclusive: {r.b} is not shown to differ from {r.a} on any test set."
    return f"{r.b} is {', and '.join(parts)}."


def lay_out(result: Suite) -> Document:
    interval = level(result.alpha)
    blocks: list[Block] = [Paragraph(" ".join(map(_sentence, result.replications)), "headline")]
    scales, records, reach = {}, [], []
    tables: dict[tuple[str, str, str], list[list[str]]] = {}
    for entry in result.sets:
        comparison = entry.comparison
        value = {(s.system, s.metric): s.value for s in comparison.scores}
        for d in comparison.differences:
            scale = scales[d.metric] = metric_scale(
                [s for s in comparison.scores if s.metric == d.metric], comparison
            )
            figures = [scale.plain(value[name, d.metric]) for name in (d.a, d.b)]
            row = [
                entry.name,
                *figures,
                scale.signed(d.delta),
                scale.between(d.low, d.high),
                p_value(d.p_adjusted),
                d.verdict,
            ]
            tables.setdefault((d.a, d.b, d.metric), []).append(row)
            if (
                d.verdict == "inconclusive"
                and d.detectable
                and d.metric == comparison.scores[0].metric
            ):
                reach.append(f"{scale.amount(d.detectable)} on {entry.name}")
            records.append({"kind": "difference", "set": entry.name, **asdict(d)})
    for p in result.pooled:
        scale = scales[p.metric]
        row = [
            "pooled",
            "",
            "",
            scale.signed(p.estimate),
            scale.between(p.low, p.high),
            "",
            f"I² {p.i_squared:.0%}",
        ]
        tables[p.a, p.b, p.metric].append(row)
    for (a, b, metric), rows in tables.items():
        blocks.append(Grid([metric, a, b, "diff.", interval, "adj. p", "verdict"], rows, "lrrrrrl"))
    if reach:
        blocks.append(
            Paragraph(
                "The inconclusive sets can detect differences of about "
                f"{listed(reach, 8, quote=False)}."
            )
        )
    if result.drops:
        rows = [
            [
                d.system,
                d.metric,
                *map(scales[d.metric].plain, (d.in_domain, d.out_of_domain, d.drop)),
                scales[d.metric].between(d.low, d.high),
            ]
            for d in result.drops
        ]
        blocks.append(
            Grid(["system", "metric", "in domain", "out of it", "drop", interval], rows, "llrrrr")
        )
    method = (
        f"Over all sets: {method_name(result.correction)}. The count of sets is by "
        "partial conjunction "
        f"({'Fisher' if result.independent else 'Bonferroni'}). Pooled differences are "
        "random-effects means; "
        "I² is the share of their variation that is real difference between sets. "
        "Intervals are unadjusted."
    )
    blocks += [*warnings_of(result), Paragraph(method, "method")]
    parts: dict[str, Any] = {
        "replication": result.replications,
        "pooled": result.pooled,
        "drop": result.drops,
    }
    records += [{"kind": kind, **asdict(row)} for kind, group in parts.items() for row in group]
    return Document("Suite", blocks, records)
