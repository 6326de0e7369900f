"""Whole-process timings of `compare` and `score`."""

import json
import sys

import numpy as np
from harness import BIN, DATA, NOFLUKE, Row, agree, process

_SCIPY_BOOTSTRAP = """
import sys, numpy as np, scipy.stats
from sklearn.metrics import f1_score
data = [np.loadtxt(path, dtype=int) for path in sys.argv[1:]]
result = scipy.stats.bootstrap(
    data, lambda gold, output: f1_score(gold, output, average="macro"), paired=True,
    vectorized=False, method="percentile", n_resamples=10_000, batch=100, rng=0,
)
print(result.confidence_interval.low)
"""


def paired_test(scratch):
    folder = DATA / "mt" / "wmt22-en-de"
    reference, systems = folder / "ref.de", sorted(folder.glob("systems/*.de"))
    ours = process(
        NOFLUKE, "compare", reference, *systems, "--resamples", 10_000, "--json", repeats=5
    )
    options = ["-m", "bleu", "chrf", "--paired-ar", "-f", "text", "-w", "2"]
    theirs = process(BIN / "sacrebleu", reference, "-i", *systems, *options)
    for score in json.loads(ours.output)["scores"]:
        if f"{score['value']:.2f}" not in theirs.output:
            raise AssertionError(f"sacreBLEU does not give {score}")
    work = "BLEU and chrF, 6 WMT22 systems, 10,000 draws; all 15 pairs, the peer 5 (process)"
    yield Row(work, "`sacrebleu --paired-ar`", ours, theirs, "10")


def macro_f1_bootstrap(scratch):
    rng = np.random.default_rng(0)
    gold = rng.integers(10, size=100_000)
    output = np.where(rng.random(len(gold)) < 0.8, gold, rng.integers(10, size=len(gold)))
    paths = [scratch / "gold.txt", scratch / "output.txt"]
    for path, labels in zip(paths, (gold, output), strict=True):
        np.savetxt(path, labels, fmt="%d")
    options = ["-m", "macro_f1", "--interval", "percentile", "--resamples", 10_000, "--json"]
    ours = process(NOFLUKE, "score", *paths, *options, repeats=5)
    theirs = process(sys.executable, "-c", _SCIPY_BOOTSTRAP, *paths)
    agree(json.loads(ours.output)["scores"][0]["low"], float(theirs.output), 2e-4)
    work = "macro-F1 bootstrap, 100,000 items, 10 classes, 10,000 resamples (process)"
    yield Row(work, "SciPy around scikit-learn", ours, theirs, "100")


BENCHMARKS = [paired_test, macro_f1_bootstrap]
