"""A whole HTML report beside compare-mt's, and the size of one on 100,000 items."""

import json
import re

import numpy as np
from harness import BIN, DATA, NOFLUKE, Row, agree, process

_RESAMPLES = 1_000


def translation_report(scratch):
    folder = DATA / "mt" / "wmt22-en-de"
    files = [folder / "ref.de", folder / "systems/ms-translator.de", folder / "systems/gpt-4.de"]
    source = folder / "source.en"
    options = ["-m", "bleu", "--resamples", _RESAMPLES, "--source", source]
    ours = process(NOFLUKE, "compare", *files, *options, "-o", scratch / "report.html", repeats=3)
    # The faster of compare-mt's two BLEUs, and the standard one.
    scores = f"score_type=sacrebleu,bootstrap={_RESAMPLES},prob_thresh=0.05"
    peer = ["--src_file", source, "--compare_scores", scores, "--output_directory", scratch / "mt"]
    theirs = process(BIN / "compare-mt", *files, *peer)
    exact = json.loads(process(NOFLUKE, "score", *files, *options[:2], "--json").output)
    printed = re.search(r"^SacreBleuScorer\s+(\S+)\s+(\S+)", theirs.output, re.MULTILINE).groups()
    for score, value in zip(exact["scores"], printed, strict=True):
        agree(score["value"], float(value), 1e-4)
    work = f"HTML report on 2 WMT22 systems, BLEU, {_RESAMPLES:,} resamples (process)"
    yield Row(work, "`compare-mt`", ours, theirs, "5")


def large_report(scratch):
    rng, n, classes = np.random.default_rng(0), 100_000, 200
    gold = rng.integers(classes, size=n)
    paths = [scratch / f"{name}.txt" for name in ("gold", "old", "new")]
    for path, accuracy in zip(paths, (1, 0.7, 0.72), strict=True):
        labels = np.where(rng.random(n) < accuracy, gold, rng.integers(classes, size=n))
        np.savetxt(path, labels, fmt="class-%d")
    np.savetxt(scratch / "texts.txt", rng.zipf(1.3, (n, 20)) % 50_000, fmt="w%d")
    page = scratch / "large.html"
    ours = process(NOFLUKE, "compare", *paths, "--source", scratch / "texts.txt", "-o", page)
    size = page.stat().st_size / 1e6
    work = (
        f"HTML report on {n:,} simulated items, {classes} classes: a {size:.1f} MB page (process)"
    )
    yield Row(work, "", ours, None, "under 10 MB")


BENCHMARKS = [translation_report, large_report]
