"""Curves: the points of ROC, precision-recall and reliability plots."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nofluke.core.arrays import Floats, divide
from nofluke.core.shapes import Labels, Probabilities, Rankings
from nofluke.metrics.ordering import Ties
from nofluke.metrics.probabilities import confidence_bins, scored_classes
from nofluke.metrics.rankings import Hits, interpolated_precision

_BINS = 10


class Points(NamedTuple):
    kind: str
    label: str | None
    x: Floats
    y: Floats
    thresholds: Floats | None = None


def classifier_curves(gold: Labels, output: Probabilities) -> Iterator[Points]:
    for target in scored_classes(gold):
        ties, positive = Ties(output.scores[:, target]), (gold.codes == target).astype(float)
        hits, misses = (np.append(0, ties.from_the_top(side)) for side in (positive, 1 - positive))
        thresholds, label = np.append(np.inf, ties.values[::-1]), gold.classes[target]
        recall = divide(hits, hits[-1])
        yield Points("roc", label, divide(misses, misses[-1]), recall, thresholds)
        yield Points(
            "precision-recall", label, recall, divide(hits, hits + misses, 1.0), thresholds
        )
    if output.normalised:
        place, stated, true = confidence_bins(gold, output, _BINS)
        sizes = np.bincount(place)
        x, y = (np.bincount(place, side)[sizes > 0] / sizes[sizes > 0] for side in (stated, true))
        yield Points("reliability", None, x, y)


def search_curves(gold: Rankings, output: Rankings) -> Iterator[Points]:
    hits, levels = Hits(gold, output, None, 1), np.arange(11) / 10
    precision = np.array([interpolated_precision(hits, recall).mean() for recall in levels])
    yield Points("interpolated-precision-recall", None, levels, precision)
