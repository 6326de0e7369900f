"""Run every cell, and write the table into docs/calibration.md.

With arguments, `RUNS [NAME...]` prints those populations' cells instead.
"""

import os
import re
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path[0] = str(Path(__file__).parents[1])

from calibration.populations import POPULATIONS
from calibration.simulate import meets_target, simulate

RUNS, RERUNS = 2_000, 20_000
PAGE = Path(__file__).parents[2] / "docs" / "calibration.md"
HEADER = """\
| Population | Size | Runs | MC error | Score covered | Difference covered | False positives \
| Warned | Width | Power | Bootstrap covers | Target |
|---|---|---|---|---|---|---|---|---|---|---|---|
"""


def row(cell):
    name, size, runs = cell
    rates = simulate(name, size, runs)
    if runs == RUNS and not meets_target(name, rates):
        rates = simulate(name, size, RERUNS, first_run=runs)

    def both(event, shown=lambda rate: rate):
        plain, excused = (f"{shown(rates[key]):.3f}" for key in (event, f"{event} or warned"))
        return plain if plain == excused else f"{plain} ({excused})"

    bootstrap = [
        f"{rates[key]:.2f}" for key in ("bootstrap score", "bootstrap difference") if key in rates
    ]
    cells = [
        *(name, f"{size:,} {POPULATIONS[name][1]}", f"{rates['runs']:,}"),
        f"{(0.05 * 0.95 / rates['runs']) ** 0.5:.3f}",
        *(both("score"), both("difference"), both("quiet", lambda rate: 1 - rate)),
        *(f"{rates['warned']:.2f}", f"{rates['width']:.3g}", f"{rates['power']:.2f}"),
        ", ".join(bootstrap),
        "met" if meets_target(name, rates) else "**missed**",
    ]
    return f"| {' | '.join(cells)} |\n"


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else RUNS
    names = [
        name for name in POPULATIONS if not sys.argv[2:] or name.startswith(tuple(sys.argv[2:]))
    ]
    table = HEADER
    with ProcessPoolExecutor() as pool:
        for line in pool.map(row, [(n, size, runs) for n in names for size in POPULATIONS[n][2]]):
            print(line, end="", flush=True)
            table += line
    if not sys.argv[1:]:
        page = re.sub(
            r"\| Population \| Size.*\n(\|.*\n)*", lambda _: table, PAGE.read_text("utf-8")
        )
        PAGE.write_text(page, "utf-8")
