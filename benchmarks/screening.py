"""Screening the words of many documents."""

import json

import numpy as np
from harness import NOFLUKE, Row, process


def screening(scratch):
    rng = np.random.default_rng(0)
    shares = 1 / (np.arange(50_000) + 500)
    words = np.array([f"w{n}" for n in range(50_000)])[
        rng.choice(50_000, (100_000, 50), p=shares / shares.sum())
    ]
    rows = (
        f"{' '.join(text)},{label}\n"
        for text, label in zip(words.tolist(), rng.integers(2, size=100_000), strict=True)
    )
    (scratch / "table.csv").write_text("text,label\n" + "".join(rows))
    del words
    ours = process(
        NOFLUKE,
        "stats",
        "screen",
        scratch / "table.csv",
        "--outcome",
        "label",
        "--text",
        "text",
        "--json",
    )
    tested = len(json.loads(ours.output)["features"])
    yield Row(
        f"screening {tested:,} words over 100,000 documents (process)",
        "",
        ours,
        None,
        "seconds, 2 GB",
    )


BENCHMARKS = [screening]
