"""The main job: scores with intervals, and tests between the systems and against baselines."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from nofluke.core.errors import InputError, check_choice
from nofluke.core.notices import Notice
from nofluke.core.version import VERSION
from nofluke.evaluation import caveats
from nofluke.evaluation.comparison import ClassScore, Comparison, Curve, Difference, Input, Score
from nofluke.evaluation.dataset import Dataset
from nofluke.evaluation.differences import Samples, test_family
from nofluke.evaluation.inference import inference_for
from nofluke.evaluation.measure import Measured, Measurer
from nofluke.evaluation.options import Method
from nofluke.evaluation.result import defined
from nofluke.evaluation.units import Units
from nofluke.formats.items import Items
from nofluke.metrics.names import spell
from nofluke.metrics.registry import Metric
from nofluke.stats.sample import Sample

# Above this many items, the check of what clustering changes skips the permutations.
_CHEAP_ITEMS = 20_000


def _scores(
    measured: Measured, samples: Mapping[str, Sample], role: str, method: Method, digest: str
) -> list[Score]:
    inference = inference_for(list(samples.values()), method)
    scores = []
    for name, sample in samples.items():
        interval = inference.score_interval(sample)
        details = (
            measured.scorer.details(measured.rows[name].total) if measured.scorer.details else {}
        )
        scores.append(
            Score(
                system=name,
                role=role,
                metric=measured.name,
                value=defined(sample.value),
                low=defined(interval.low),
                high=defined(interval.high),
                higher_is_better=measured.higher_is_better,
                method=interval.method,
                signature=measured.signature(digest),
                standard_error=defined(interval.standard_error),
                percent=measured.percent,
                details={key: defined(value) for key, value in details.items()},
            )
        )
    return scores


def _conventions(measured: Measured, systems: Sequence[str]) -> list[Notice]:
    check = measured.scorer.convention
    used = ((name, check(measured.rows[name].total)) for name in systems if check)
    return [
        Notice("zero-division", f"For {measured.name}, {name} {what}, as in the reference scorer.")
        for name, what in used
        if what
    ]


def _per_class(
    measurer: Measurer, first: Measured, units: Units, method: Method
) -> list[ClassScore]:
    data = measurer.data
    if not data.shaped.class_metrics:
        raise InputError(
            f"{data.task} have no classes to score one by one", "Leave --per-class out."
        )
    # The classes are read as the first metric reads them.
    reading = [
        f",{k}={spell(v)}" for k, v in first.metric.given.items() if k in ("strict", "scheme")
    ]
    rows = []
    for label, support in data.shaped.classes.items():
        names = [name.format(spell(label) + "".join(reading)) for name in data.shaped.class_metrics]
        precision, recall, f1 = (
            m.samples(units) for m in measurer.measure(map(data.metric, names))
        )
        inference = inference_for([f1[name] for name in data.outputs], method)
        for name in data.outputs:
            interval = inference.score_interval(f1[name])
            rows.append(
                ClassScore(
                    system=name,
                    label=label,
                    support=int(recall[name].rows.total[1]) if reading else support,
                    precision=defined(precision[name].value),
                    recall=defined(recall[name].value),
                    f1=defined(f1[name].value),
                    low=defined(interval.low),
                    high=defined(interval.high),
                )
            )
    return rows


def _curves(data: Dataset) -> list[Curve]:
    if data.shaped.curves is None:
        raise InputError(
            f"{data.task} have no curves",
            "Leave --curves out: it is for probabilities and rankings.",
        )
    return [
        Curve(
            system=name,
            kind=points.kind,
            label=points.label,
            x=tuple(map(defined, points.x)),
            y=tuple(map(defined, points.y)),
            thresholds=() if points.thresholds is None else tuple(map(defined, points.thresholds)),
        )
        for name, output in zip(data.outputs, data.shaped.outputs, strict=True)
        for points in data.shaped.curves(data.shaped.gold, output)
    ]


def _input(system: str | None, items: Items) -> Input:
    return Input(
        system=system,
        source=items.source,
        format=items.table.format,
        column=items.column if len(items.table.columns) > 1 else None,
        id_column=items.id_column,
        n_missing=items.values.count(None),
    )


def _baselines(data: Dataset, metrics: Sequence[Metric]) -> dict[str, Any]:
    # A user's function takes labels, and the random baseline has only expected counts.
    custom = any(metric.definition.custom for metric in metrics)
    return {
        f"{name} (baseline)" if name in data.outputs else name: shape
        for name, shape in data.shaped.baselines().items()
        if shape.guess is None or not custom
    }


def _system_pairs(systems: Sequence[str], against: str | None) -> list[tuple[str, str]]:
    if against is None:
        return list(combinations(systems, 2))
    check_choice("system for --against:", against, systems)
    return [(against, name) for name in systems if name != against]


def _test_systems(
    samples: Samples, pairs: Sequence[tuple[str, str]], units: Units, item: str, method: Method
) -> tuple[list[Difference], list[Notice]]:
    differences = test_family(samples, pairs, method)
    notices = caveats.unreachable(units, differences, method)
    notices += caveats.interval_against_verdict(differences, method.alpha)
    if pairs and units.count < units.n_items:
        alone = Units(item, units.n_items, tokens=units.tokens)
        test = method.test if units.n_items <= _CHEAP_ITEMS else "jackknife"
        by_item = test_family(
            {measured: measured.samples(alone) for measured in samples},
            pairs,
            replace(method, test=test, interval="auto"),
        )
        notices += caveats.changed_by_clusters(differences, by_item, item)
    return differences, notices


def evaluate(
    data: Dataset,
    units: Units,
    metrics: Sequence[Any],
    method: Method,
    *,
    testing: bool,
    against: str | None = None,
    per_class: bool = False,
    curves: bool = False,
) -> Comparison:
    """Without `testing`, only the systems' scores and intervals."""
    systems = list(data.outputs)
    pairs = _system_pairs(systems, against) if testing else []
    chosen = list(map(data.metric, metrics or data.shaped.default_metrics))
    if testing:
        instead = data.shaped.substitutes
        chosen = [
            data.metric(instead[m.definition.name]) if m.definition.name in instead else m
            for m in chosen
        ]
    baselines = _baselines(data, chosen) if testing else {}
    measurer = Measurer(data, baselines)
    samples = {m: m.samples(units) for m in measurer.measure(chosen)}

    digest = data.shaped.gold.digest()
    scores: list[Score] = []
    notices = list(data.notices)
    for measured, by_name in samples.items():
        for role, names in (("system", systems), ("baseline", list(baselines))):
            scores += _scores(measured, {n: by_name[n] for n in names}, role, method, digest)
        notices += [*measured.scorer.notices, *_conventions(measured, systems)]

    differences, more = _test_systems(samples, pairs, units, data.shaped.item, method)
    baseline_differences = test_family(
        samples,
        [(baseline, system) for system in systems for baseline in baselines],
        method,
        [name for name, shape in baselines.items() if shape.guess is not None],
    )
    notices += (
        caveats.few_units(units, [score for score in scores if score.role == "system"]) + more
    )
    notices += caveats.undefined(scores, differences + baseline_differences)

    gold = [] if data.task == "scores" else [_input(None, data.gold)]
    return Comparison(
        task=data.task,
        n_items=units.n_items,
        item=data.shaped.item,
        n_tokens=None if units.tokens is None else int(units.tokens.sum()),
        unit=units.name,
        n_units=units.count,
        alpha=float(method.alpha),
        seed=int(method.seed),
        against=against,
        version=VERSION,
        scores=tuple(scores),
        differences=tuple(differences),
        baseline_differences=tuple(baseline_differences),
        per_class=tuple(
            _per_class(measurer, next(iter(samples)), units, method) if per_class else ()
        ),
        curves=tuple(_curves(data) if curves else ()),
        inputs=(*gold, *(_input(name, items) for name, items in data.outputs.items())),
        warnings=tuple(dict.fromkeys(notices)),
    )
