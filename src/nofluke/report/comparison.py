"""A comparison laid out: the answer, the tables, the warnings, the method."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import zip_longest
from typing import Any

from nofluke.core.limits import MOST_SYSTEMS_IN_PAIRS
from nofluke.evaluation.comparison import Comparison, Difference, Rank, Score
from nofluke.report.document import Block, Document, Grid, Paragraph, warnings_of
from nofluke.report.headline import baseline_sentence, further_sentences, headline, ranked
from nofluke.report.method import method_line
from nofluke.report.numbers import Scale, level, p_value

_WIDTH = 78


def metric_scale(scores: Sequence[Score], result: Comparison) -> Scale:
    if scores[0].percent:
        return Scale(100, 1 if (result.n_tokens or result.n_items) <= 1000 else 2)
    widths = [s.high - s.low for s in scores if s.low is not None and s.high is not None]
    return Scale.to_show(min(filter(None, widths), default=None))


def _score_cells(score: Score, scale: Scale) -> list[str]:
    return [scale.plain(score.value), scale.between(score.low, score.high, "-")]


def _heading(score: Score) -> str:
    return score.metric if score.higher_is_better else f"{score.metric} ↓"


def _score_grids(
    by_metric: Mapping[str, Sequence[Score]],
    scales: Mapping[str, Scale],
    order: Sequence[Score],
    alpha: float,
) -> Iterator[Grid]:
    """As many metrics side by side as fit the width."""
    roles = ["" if score.role == "system" else score.role for score in order]
    room = _WIDTH - max(len(s.system) for s in order) - max(map(len, roles)) - 4
    groups: list[list[list[str]]] = []
    used = room
    for metric, scores in by_metric.items():
        by_system = {score.system: score for score in scores}
        cells = [[_heading(scores[0]), level(alpha)]]
        cells += [_score_cells(by_system[score.system], scales[metric]) for score in order]
        width = sum(max(len(row[i]) for row in cells) + 2 for i in (0, 1))
        if used + width > room:
            groups.append([[name] for name in ("system", *(score.system for score in order))])
            used = 0
        used += width
        for row, more in zip(groups[-1], cells, strict=True):
            row += more
    for header, *rows in groups:
        align = "l" + "rr" * (len(header) // 2)
        if any(roles):
            header, align = [*header, ""], align + "l"
            rows = [[*row, role] for row, role in zip(rows, roles, strict=True)]
        yield Grid(header, rows, align)


def _difference_grid(
    differences: Sequence[Difference], scales: Mapping[str, Scale], alpha: float
) -> Grid:
    first = differences[0]
    one_pair = first.family_size == 1
    rows = [
        [
            d.metric if one_pair else f"{d.b} - {d.a}",
            scales[d.metric].signed(d.delta),
            scales[d.metric].between(d.low, d.high),
            p_value(d.p_adjusted),
            d.verdict,
        ]
        for d in differences
    ]
    corner = f"{first.b} - {first.a}" if one_pair else first.metric
    return Grid(
        [corner, "diff.", level(alpha), "p" if one_pair else "adj. p", "verdict"], rows, "lrrrl"
    )


def _ranking(scores: Sequence[Score], ranks: Sequence[Rank], scale: Scale, alpha: float) -> Grid:
    by_system = {rank.system: rank for rank in ranks}
    rows = []
    for score in ranked(scores):
        cells = [score.system, *_score_cells(score, scale)]
        if (rank := by_system.get(score.system)) is None:
            rows.append(["", *cells, "", "" if score.role == "system" else score.role])
        else:
            places = str(rank.low) if rank.low == rank.high else f"{rank.low}-{rank.high}"
            groups = (
                f"{rank.groups[0]}-{rank.groups[-1]}"
                if len(rank.groups) > 2
                else " ".join(rank.groups)
            )
            rows.append([str(rank.rank), *cells, places, groups])
    return Grid(
        ["#", "system", _heading(scores[0]), level(alpha), "ranks", "groups"], rows, "rlrrrl"
    )


def _class_grids(result: Comparison) -> Iterator[Grid]:
    scale = Scale(100, 2)
    for system in dict.fromkeys(row.system for row in result.per_class):
        rows = [
            [
                row.label,
                f"{row.support:,}",
                *map(scale.plain, (row.precision, row.recall, row.f1)),
                scale.between(row.low, row.high, "-"),
            ]
            for row in result.per_class
            if row.system == system
        ]
        header = [f"{system} by class", "gold", "precision", "recall", "F1", level(result.alpha)]
        yield Grid(header, rows, "lrrrrr")


def _records(result: Comparison) -> list[dict[str, object]]:
    parts: dict[str, Sequence[Any]] = {
        "score": result.scores,
        "difference": result.differences,
        "baseline_difference": result.baseline_differences,
        "published_difference": result.published_differences,
        "rank": result.ranks,
        "class": result.per_class,
        "warning": result.warnings,
    }
    points: list[dict[str, object]] = [
        {
            "kind": curve.kind,
            "system": curve.system,
            "label": curve.label,
            "x": x,
            "y": y,
            "threshold": threshold,
        }
        for curve in result.curves
        for x, y, threshold in zip_longest(curve.x, curve.y, curve.thresholds)
    ]
    return [
        {"kind": kind, **{key: v for key, v in asdict(row).items() if key != "details"}}
        for kind, rows in parts.items()
        for row in rows
    ] + points


def lay_out(result: Comparison) -> Document:
    by_metric: dict[str, list[Score]] = {}
    for score in result.scores:
        by_metric.setdefault(score.metric, []).append(score)
    scales = {metric: metric_scale(scores, result) for metric, scores in by_metric.items()}
    first = next(iter(by_metric))
    answer = " ".join(filter(None, [headline(result, scales[first]), baseline_sentence(result)]))
    blocks: list[Block] = [Paragraph(answer, "headline")]
    blocks += map(Paragraph, further_sentences(result, scales[first]))

    tested = {m: [d for d in result.differences if d.metric == m] for m in by_metric}
    n_systems = sum(score.role == "system" for score in by_metric[first])
    if n_systems > MOST_SYSTEMS_IN_PAIRS and result.ranks:
        for metric, scores in by_metric.items():
            ranks = [rank for rank in result.ranks if rank.metric == metric]
            blocks.append(_ranking(scores, ranks, scales[metric], result.alpha))
        legend = (
            "Ranks are the places that the corrected tests leave open. Systems that share a "
            "group cannot be told apart."
        )
        blocks.append(Paragraph(legend))
    else:
        blocks += _score_grids(by_metric, scales, ranked(by_metric[first]), result.alpha)
        groups = [result.differences] if len(tested[first]) == 1 else tested.values()
        blocks += [_difference_grid(group, scales, result.alpha) for group in groups if group]
    blocks += _class_grids(result)
    if result.curves:
        blocks.append(
            Paragraph(f"The JSON and CSV forms hold the points of {len(result.curves):,} curves.")
        )
    blocks += warnings_of(result)
    blocks += [Paragraph(result.explanation)] if result.explanation else []
    blocks.append(Paragraph(method_line(result), "method"))
    blocks += [Paragraph(scores[0].signature, "signature") for scores in by_metric.values()]
    return Document("Comparison", blocks, _records(result))
