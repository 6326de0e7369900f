"""Short commands, beside a Python that only imports NumPy."""

import sys

from corpora import label_files
from harness import NOFLUKE, Row, in_turns


def start_up(scratch):
    paths = label_files(scratch, 1_000, [0.8, 0.82])
    numpy, *ours = in_turns(
        15,
        [sys.executable, "-c", "import numpy"],
        [NOFLUKE, "--help"],
        [NOFLUKE, "compare", *paths],
    )
    works = ["`nofluke --help`", "two systems' labels, 1,000 lines each"]
    for work, timing, most in zip(works, ours, (2, 5), strict=True):
        target = f"at most {most} times as long: {timing.seconds / numpy.seconds:.1f}"
        yield Row(f"{work} (process)", "`import numpy`", timing, numpy, target)


BENCHMARKS = [start_up]
