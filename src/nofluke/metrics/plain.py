"""Shapes as the plain Python values that users' own metrics are called with."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from nofluke.core import shapes
from nofluke.core.arrays import Ragged
from nofluke.core.errors import InputError
from nofluke.metrics.probabilities import scored_classes


def _names(classes: Sequence[str]) -> Any:
    """Labels are strings, unless all are whole numbers, as scikit-learn's defaults expect."""
    whole = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", name, re.ASCII) for name in classes)
    return np.array([int(name) if whole else name for name in classes], object)


def _labels(side: shapes.Labels, gold: Any) -> list[Any]:
    values = _names(side.classes)[side.codes]
    return values.tolist() if side.offsets is None else Ragged(values, side.offsets).lists()


def _spans(side: shapes.Spans, gold: Any) -> list[Any]:
    cells = np.column_stack(
        [
            side.start.astype(object),
            side.end.astype(object),
            np.array(side.types, object)[side.codes],
        ]
    )
    return [list(map(tuple, spans)) for spans in Ragged(cells, side.offsets).lists()]


def _texts(side: shapes.Texts, gold: Any) -> list[Any]:
    if not side.further:
        return side.texts
    return [
        [t for t in texts if t is not None] for texts in zip(side.texts, *side.further, strict=True)
    ]


def _probabilities(side: shapes.Probabilities, gold: shapes.Labels) -> list[Any]:
    return (
        side.scores[:, scored_classes(gold)[0]] if len(side.classes) == 2 else side.scores
    ).tolist()


_PLAIN: dict[type, Callable[[Any, Any], list[Any]]] = {
    shapes.Labels: _labels,
    shapes.Spans: _spans,
    shapes.Texts: _texts,
    shapes.Probabilities: _probabilities,
    shapes.Numbers: lambda side, _: side.values.tolist(),
    shapes.LabelSets: lambda side, _: Ragged(
        _names(side.classes)[side.codes.values], side.codes.offsets
    ).lists(),
    shapes.Rankings: lambda side, _: side.grades.lists(),
    shapes.Trees: lambda side, _: side.trees,
    shapes.Entities: lambda side, _: side.documents,
}


def plain_values(gold: Any, outputs: Sequence[Any]) -> tuple[list[Any], list[list[Any]]]:
    if type(outputs[0]) not in _PLAIN:
        raise InputError(
            f"a metric of your own cannot take {type(outputs[0]).__name__.lower()}",
            "Compute a score for each item, and compare those with --scores.",
        )
    truth, *answers = (_PLAIN[type(side)](side, gold) for side in (gold, *outputs))
    return truth, answers
