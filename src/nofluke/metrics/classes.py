"""Precision, recall and F from counts by class: the arithmetic that labels and spans share.

Rows hold three blocks with a column for each class: correct, predicted and gold.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from nofluke.core.arrays import Floats, Ints, divide
from nofluke.core.errors import InputError, nearest
from nofluke.core.notices import Notice, counted, listed
from nofluke.core.rows import Rows, dense, tally
from nofluke.core.shapes import Labels, LabelSets, digest_of
from nofluke.metrics.metric import Scorer, Statistics, ratio, ratio_or_zero
from nofluke.metrics.registry import register

MEASURES = {"precision": "Precision", "recall": "Recall", "f1": "F1", "fbeta": "F-beta"}
AVERAGES = {
    "micro": "over all classes' counts together",
    "macro": "for each class, then the plain mean",
    "weighted": "for each class, then the mean weighted by gold counts",
}

_POSITIVE = {
    "1": "0",
    "1.0": "0.0",
    "true": "false",
    "yes": "no",
    "positive": "negative",
    "pos": "neg",
}

# With fewer gold examples of a class, no interval for its share is known to hold its level.
FEW_EXAMPLES = 5


def register_measures(
    pattern: str, task: str, reference: str, what: str, build: Callable[..., Scorer], **fixed: str
) -> None:
    """Register precision, recall, F1 and F-beta; `pattern` names them, as in `macro_{}`."""
    for measure, title in MEASURES.items():
        preset = {"measure": measure, **fixed} | ({} if measure == "fbeta" else {"beta": 1.0})
        name = pattern.format(measure)
        register(name, task, reference=reference, summary=f"{title} {what}.", fixed=preset)(build)


def count_rows(n_rows: int, n_classes: int, *blocks: tuple[Ints, Ints]) -> Rows:
    """Rows from the (row, class) of each correct, each predicted and each gold instance."""
    row = np.concatenate([rows for rows, _ in blocks])
    column = np.concatenate([classes + i * n_classes for i, (_, classes) in enumerate(blocks)])
    return Rows.of(tally(row, column, (n_rows, 3 * max(n_classes, 1))))


def split_counts(totals: Floats) -> list[Floats]:
    k = totals.shape[-1] // 3
    return [totals[..., :k], totals[..., k : 2 * k], totals[..., 2 * k :]]


def _weights(measure: str, beta: float) -> tuple[float, float]:
    """Every measure is correct / (w1 * predicted + w2 * gold)."""
    if measure in ("precision", "recall"):
        return (1.0, 0.0) if measure == "precision" else (0.0, 1.0)
    return 1 / (1 + beta**2), beta**2 / (1 + beta**2)


def _averaged(totals: Floats, weights: tuple[float, float], by_support: bool) -> Floats:
    correct, predicted, gold = split_counts(totals)
    values = divide(correct, weights[0] * predicted + weights[1] * gold, 0.0)
    if by_support:
        return divide((values * gold).sum(-1), gold.sum(-1))
    return divide(values.sum(-1), values.shape[-1])


def _pooled(totals: Floats, weights: tuple[float, float]) -> Floats:
    correct, predicted, gold = np.moveaxis(totals, -1, 0)
    return divide(correct, weights[0] * predicted + weights[1] * gold)


def _keep(rows: Rows, chosen: Ints) -> Rows:
    columns = (chosen + rows.width // 3 * np.arange(3)[:, None]).ravel()
    return Rows(rows.distinct[:, columns], rows.index)


def _pool(rows: Rows, chosen: Ints, blocks: Sequence[int]) -> Rows:
    picker = np.zeros((3, rows.width // 3, len(blocks)))
    for column, block in enumerate(blocks):
        picker[block, chosen, column] = 1
    pooled = Rows.of(dense(rows.distinct @ picker.reshape(rows.width, -1)))
    return Rows(pooled.distinct, pooled.index[rows.index])


def find_class(name: str, classes: Sequence[str]) -> int:
    if name not in classes:
        raise InputError(
            f"no item has the class {name!r}",
            nearest(name, classes),
            f"The classes are {listed(filter(None, classes), 12)}.",
        )
    return classes.index(name)


def positive_class(classes: Sequence[str], support: Sequence[int], wanted: str | None) -> int:
    if wanted is not None:
        return find_class(wanted, classes)
    present = {name.lower() for name, count in zip(classes, support, strict=True) if count}
    for number, name in enumerate(classes):
        negative = _POSITIVE.get(name.lower())
        if negative and (present <= {name.lower(), negative} or present == {name, "-1"}):
            return number
    example = classes[int(np.argmax(support))]
    raise InputError(
        "a metric for one class needs to know which class",
        f"The classes are {listed(filter(None, classes), 12)}.",
        f"Name one, as in 'f1(class={example})', or take an average such as macro_f1.",
    )


def choose_classes(classes: Sequence[str], support: Ints, wanted: str, exclude: str | None) -> Ints:
    """Positions of `gold`'s classes, of `all`, or of those in a list such as `a|b`."""
    if wanted == "gold":
        chosen = set(np.flatnonzero(support).tolist())
    elif wanted == "all":
        chosen = {number for number, name in enumerate(classes) if name}
    else:
        chosen = {find_class(name, classes) for name in wanted.split("|")}
    if exclude is not None:
        chosen -= {find_class(name, classes) for name in exclude.split("|")}
    return np.array(sorted(chosen), np.int64)


def rare_classes(classes: Sequence[str], support: Ints, chosen: Ints) -> list[Notice]:
    rare = [classes[i] for i in chosen if support[i] < FEW_EXAMPLES]
    if not rare:
        return []
    message = (
        f"Gold has fewer than {FEW_EXAMPLES} examples of {counted(len(rare), 'class')} "
        f"({listed(rare)}). Intervals of scores that give each class equal weight may then be "
        "too narrow."
    )
    return [Notice("rare-class", message)]


def class_scorer(
    statistics: Statistics,
    classes: Sequence[str],
    support: Ints,
    chosen: Ints,
    measure: str,
    average: str,
    beta: float = 1.0,
) -> Scorer:
    names = [classes[i] for i in chosen]
    stated = "/".join(names)
    settings = {"classes": stated if len(stated) <= 60 else f"{len(names)}:{digest_of(names)[:8]}"}
    weights = _weights(measure, beta)
    if average != "micro":

        def never_predicted(totals: Floats) -> str | None:
            missing = [names[i] for i in np.flatnonzero(split_counts(totals)[1] == 0)]
            return (
                f"never predicts {listed(missing)}; that precision counts as 0" if missing else None
            )

        return Scorer(
            statistics,
            partial(_averaged, weights=weights, by_support=average == "weighted"),
            settings,
            rare_classes(classes, support, chosen) if average == "macro" else (),
            select=partial(_keep, chosen=chosen),
            convention=never_predicted if measure == "precision" else None,
        )
    if measure == "precision":
        return Scorer(
            statistics,
            ratio_or_zero,
            settings,
            select=partial(_pool, chosen=chosen, blocks=(0, 1)),
            convention=lambda t: None if t[1] else "predicts nothing; its precision counts as 0",
        )
    if measure == "recall":
        return Scorer(
            statistics, ratio, settings, select=partial(_pool, chosen=chosen, blocks=(0, 2))
        )
    return Scorer(
        statistics,
        partial(_pooled, weights=weights),
        settings,
        select=partial(_pool, chosen=chosen, blocks=(0, 1, 2)),
        details=lambda t: {"correct": t[0], "predicted": t[1], "gold": t[2]},
    )


def averaged_scorer(
    statistics: Statistics,
    gold: Labels | LabelSets,
    measure: str,
    average: str,
    beta: float,
    classes: str | None,
    exclude: str | None,
) -> Scorer:
    support = gold.support()
    wanted = classes or ("all" if average == "micro" else "gold")
    chosen = choose_classes(gold.classes, support, wanted, exclude)
    return class_scorer(statistics, gold.classes, support, chosen, measure, average, beta)


def one_class_scorer(
    statistics: Statistics, gold: Labels | LabelSets, measure: str, beta: float, wanted: str | None
) -> Scorer:
    support = gold.support()
    chosen = np.array([positive_class(gold.classes, support.tolist(), wanted)])
    scorer = class_scorer(statistics, gold.classes, support, chosen, measure, "micro", beta)
    return replace(scorer, settings={"class": gold.classes[chosen[0]]})
