"""Large comparisons with default options, each beside a tenth of its items."""

import json

import numpy as np
from corpora import label_files, translations
from harness import NOFLUKE, Row, process


def _beside_a_tenth(work, size, write):
    timings = []
    for items in (size // 10, size):
        timings.append(process(NOFLUKE, "compare", *write(items), "--json"))
        if json.loads(timings[-1].output)["n_items"] != items:
            raise AssertionError(f"{work}: not every item was scored")
    tenth, whole = timings
    target = f"2 GB; at most 12 times as long: {whole.seconds / tenth.seconds:.1f}"
    return Row(f"{work} (process)", "a tenth of the items", whole, tenth, target)


def many_labels(scratch):
    for suffix, layout in ((".txt", "one a line"), (".csv", "in CSV with ids")):
        yield _beside_a_tenth(
            f"10 million labels {layout}, 2 systems",
            10_000_000,
            lambda size, suffix=suffix: label_files(scratch, size, [0.8, 0.801], suffix=suffix),
        )


def many_segments(scratch):
    yield _beside_a_tenth(
        "BLEU and chrF, 1 million segments, 2 systems",
        1_000_000,
        lambda size: translations(scratch, size, ("wmt-best", "gpt-4")),
    )


def many_systems(scratch):
    yield _beside_a_tenth(
        "accuracy and macro-F1, 100 systems on 10,000 items, all 4,950 pairs",
        10_000,
        lambda size: label_files(scratch, size, np.linspace(0.7, 0.85, 100)),
    )


BENCHMARKS = [many_labels, many_segments, many_systems]
