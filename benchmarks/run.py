"""Run the benchmarks, or those named, and print their table in Markdown."""

import sys
import tempfile
from pathlib import Path

import main_job
import scorers
import screening
from harness import DATA

# A child's peak memory starts from this process's, so whole processes are timed first.
BENCHMARKS = {b.__name__: b for module in (main_job, screening, scorers) for b in module.BENCHMARKS}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"No benchmark {', '.join(unknown)}. There are: {', '.join(BENCHMARKS)}.")
    if not DATA.is_dir():
        sys.exit("Set NOFLUKE_DATA to the folder of data sets; docs/performance.md lists them.")
    print("| Work | nofluke | Peer | Times faster | Target |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or BENCHMARKS:
        with tempfile.TemporaryDirectory() as scratch:
            for row in BENCHMARKS[name](Path(scratch)):
                print(row, flush=True)
