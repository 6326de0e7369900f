"""Texts: an output for each item, and one or more references."""

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from nofluke.core.errors import InputError
from nofluke.core.notices import Notice, counted, listed, quoted
from nofluke.core.shapes import Texts
from nofluke.evaluation.checks import empty_outputs
from nofluke.evaluation.options import Reading
from nofluke.evaluation.task import Fit, Shaped, Task
from nofluke.evaluation.tasks.cells import profile
from nofluke.evaluation.tasks.tagging import are_sequences
from nofluke.formats.cells import is_scalar, spell
from nofluke.formats.items import Items


def _fit(gold: Items, outputs: Sequence[Items]) -> Fit:
    sample = gold.sample()
    if are_sequences(sample):
        plain = all(is_scalar(value) for output in outputs for value in output.sample())
        return Fit.LIKELY if plain else Fit.NO
    cells = profile([value for value in sample if not isinstance(value, list)])
    if cells is None:
        return Fit.NO
    if not cells.label_like:
        return Fit.LIKELY
    varied = cells.words > 1.2 or cells.distinct_share > 0.9
    return Fit.POSSIBLE if varied and not cells.numeric else Fit.FORCED


def _by_item(gold: Items, outputs: Sequence[Items]) -> Items:
    """In Python, references may also come as sacreBLEU takes them: a list for each stream."""
    n = len(outputs[0])
    values = gold.values
    if gold.table.format != "python" or gold.table.named or n == 1:
        return gold
    if not all(isinstance(value, list) and len(value) == n for value in values):
        return gold
    if len(values) == n:
        raise InputError(
            f"gold is {n} lists of {n} texts, which could be a list for each item or for each "
            "reference",
            "Pass the first reference of each item as gold, and the others as refs=[...].",
        )
    by_item = [list(references) for references in zip(*values, strict=True)]
    return Items(replace(gold.table, columns={"1": by_item}), "1", by_item)


def _plain(items: Items) -> list[str]:
    if set(map(type, items.values)) == {str}:
        return items.values
    for number, value in enumerate(items.values):
        if not is_scalar(value):
            raise InputError(
                f"{items.place(number)}: {quoted(value)} is not a text",
                "Give one string for each item, not a list of tokens.",
            )
    return list(map(spell, items.values))


def _references(gold: Items) -> tuple[Texts, list[Notice]]:
    if set(map(type, gold.values)) == {str}:
        return Texts(gold.values), []
    given = [[spell(r) for r in v] if isinstance(v, list) else [spell(v)] for v in gold.values]
    # A blank reference is absent: as one of length 0 it would lift the brevity penalty.
    kept = [[text for text in texts if text.strip()] or [""] for texts in given]
    first, *further = map(list, zip_longest(*kept))
    blanks = sum(max(0, len(a) - len(b)) for a, b in zip(given, kept, strict=True))
    message = f"{counted(blanks, 'blank reference')} counted as absent."
    return Texts(first, tuple(further)), [Notice("absent-references", message)] if blanks else []


def _look_at(gold: Texts, output: Texts, source: str) -> list[Notice]:
    notices = []
    composed = [unicodedata.is_normalized("NFC", "\n".join(side.texts)) for side in (gold, output)]
    if not all(composed):
        mixed = sum(
            unicodedata.is_normalized("NFC", ours) != unicodedata.is_normalized("NFC", its)
            and not (ours.isascii() or its.isascii())
            for ours, its in zip(gold.texts, output.texts, strict=True)
        )
        message = (
            f"{source} and gold are in different Unicode forms (NFC and NFD) in "
            f"{counted(mixed, 'item')}, so letters that look alike do not match. The text was "
            "scored as it is, as the reference scorers do; normalise both to NFC."
        )
        notices += [Notice("unicode-form", message)] if mixed else []
    ours, its = (sum(text.endswith(" .") for text in side.texts) for side in (gold, output))
    if abs(its - ours) > max(10, len(gold) / 4):
        which = (
            f"{source} looks tokenised but gold"
            if its > ours
            else f"Gold looks tokenised but {source}"
        )
        message = f"{which} does not. Scores are comparable only between detokenised texts."
        notices.append(Notice("tokenised-text", message))
    return notices


def _shape(gold: Items, outputs: Sequence[Items], reading: Reading) -> Shaped:
    truth, notices = _references(gold)
    if empty := [i + 1 for i, text in enumerate(truth.texts) if not text.strip()]:
        message = (
            f"Gold has {counted(len(empty), 'empty reference')} (item "
            f"{listed(empty, quote=False)})."
        )
        notices.append(Notice("empty-references", message))
    answers = [Texts(_plain(output)) for output in outputs]
    notices += empty_outputs(outputs, "empty text")
    for output, answer in zip(outputs, answers, strict=True):
        notices += _look_at(truth, answer, output.source)
    return Shaped(truth, answers, ["bleu", "chrf"], "segment", notices)


TEXTS = Task("texts", "a reference text for each item", _fit, _shape, True, _by_item)
