"""Applying metrics to a data set: one pass over the data for each kind of statistics."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nofluke.core.arrays import Floats
from nofluke.core.rows import Rows
from nofluke.core.version import VERSION
from nofluke.evaluation.dataset import Dataset
from nofluke.evaluation.units import Units
from nofluke.metrics.metric import Scorer, Statistics
from nofluke.metrics.names import spell
from nofluke.metrics.registry import Metric
from nofluke.stats.recomputed import Recomputed
from nofluke.stats.runs import Several
from nofluke.stats.sample import Sample


@dataclass(frozen=True, eq=False)
class Measured:
    """One metric's rows, one an item, for each run of each system and baseline."""

    metric: Metric
    scorer: Scorer
    rows: Mapping[str, Sequence[Rows]]

    @property
    def name(self) -> str:
        return self.metric.name

    @property
    def higher_is_better(self) -> bool:
        stated = self.scorer.higher_is_better
        return self.metric.definition.higher_is_better if stated is None else stated

    @property
    def percent(self) -> bool:
        return self.metric.definition.percent or self.scorer.bounds == (0, 1)

    def signature(self, gold_digest: str) -> str:
        settings = (f"{key}:{spell(v)}" for key, v in self.metric.settings(self.scorer).items())
        name = self.metric.definition.name
        return "|".join([name, *settings, f"gold:{gold_digest}", f"nofluke:{VERSION}"])

    def total(self, system: str) -> Floats:
        """The summed rows; for several runs, their mean."""
        return np.mean([rows.total for rows in self.rows[system]], axis=0)

    def _sample(self, rows: Rows, units: Units) -> Any:
        scorer = self.scorer
        bounds = scorer.bounds or self.metric.definition.bounds
        if scorer.recompute:
            return Recomputed(
                rows.full(), units.of_item, scorer.recompute, scorer.influence, units.df, bounds
            )
        return Sample(units.sum(rows), scorer.score, units.df, scorer.is_ratio, bounds)

    def samples(self, units: Units) -> dict[str, Any]:
        by_run = {
            name: [self._sample(rows, units) for rows in runs] for name, runs in self.rows.items()
        }
        return {
            name: Several(tuple(runs)) if len(runs) > 1 else runs[0]
            for name, runs in by_run.items()
        }


class Measurer:
    """Measures the systems of a data set, and `extra` outputs such as baselines."""

    def __init__(self, data: Dataset, extra: Mapping[str, Any]) -> None:
        self.data = data
        self.shapes = {**dict(zip(data.outputs, data.shaped.outputs, strict=True)), **extra}
        self.systems = {**data.systems, **{name: [name] for name in extra}}
        self._statistics: dict[Statistics, list[Rows]] = {}

    def measure(self, metrics: Iterable[Metric]) -> list[Measured]:
        return [self._apply(metric) for metric in {m.name: m for m in metrics}.values()]

    def _apply(self, metric: Metric) -> Measured:
        gold = self.data.seen_by(metric, self.data.shaped.gold)
        outputs = [self.data.seen_by(metric, shape) for shape in self.shapes.values()]
        scorer = metric.build(gold, outputs[: len(self.data.outputs)])
        if scorer.statistics not in self._statistics:
            self._statistics[scorer.statistics] = scorer.statistics(gold, outputs)
        rows = self._statistics[scorer.statistics]
        selected = map(scorer.select, rows) if scorer.select else rows
        by_output = dict(zip(self.shapes, selected, strict=True))
        return Measured(
            metric,
            scorer,
            {name: [by_output[r] for r in runs] for name, runs in self.systems.items()},
        )
