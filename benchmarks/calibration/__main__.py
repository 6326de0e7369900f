"""Run every cell, and write the tables into docs/calibration.md.

Name tables to run only those: main, analysis, folds, judgements. `RUNS [NAME...]` instead prints
the main table's cells for those populations.
"""

import importlib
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


def main_table(runs=RUNS, prefixes=("",)):
    names = [name for name in POPULATIONS if name.startswith(prefixes)]
    with ProcessPoolExecutor() as pool:
        cells = [(name, size, runs) for name in names for size in POPULATIONS[name][2]]
        return HEADER + "".join(pool.map(row, cells))


def write(name):
    table = (
        main_table() if name == "main" else importlib.import_module(f"calibration.{name}").table()
    )
    print(table, flush=True)
    marked = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    PAGE.write_text(marked.sub(lambda _: table.strip() + "\n", PAGE.read_text("utf-8")), "utf-8")


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1].isdigit():
        print(main_table(int(sys.argv[1]), tuple(sys.argv[2:]) or ("",)))
    else:
        for name in sys.argv[1:] or ("main", "analysis", "folds", "judgements"):
            write(name)
