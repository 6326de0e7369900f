"""One cell of the calibration table: many test sets from one population."""

import zlib
from collections import defaultdict

import numpy as np

from calibration.populations import population

DRAWS = 999
BOOTSTRAP_RUNS = 500
# The warnings that say that an interval or a test may not hold.
DOUBTS = {"few-units", "rare-class", "heavy-tail", "undefined-score", "undefined-interval"}


def _covers(row, truth):
    return row.low is not None and row.low - 1e-12 <= truth <= row.high + 1e-12


def simulate(name, size, runs, first_run=0):
    """The rate of each event over the runs. Every run has a seed of its own."""
    source = population(name)
    a, b = source.truth
    options = {"resamples": DRAWS} | (
        {} if "against" in source.options else {"against": "a", "correction": "none"}
    )
    seen = defaultdict(list)
    for run in range(first_run, first_run + runs):
        seed = [zlib.crc32(name.encode()), size, run]
        result = source.compare(np.random.default_rng(seed), size, seed=run, **options)
        score, real = result.scores[0], result.differences[1]
        warned = bool(DOUBTS & {notice.code for notice in result.warnings})
        alarm = any(
            d.verdict != "inconclusive" for d in result.differences if "b" not in (d.a, d.b)
        )
        events = {
            "score": _covers(score, a),
            "difference": _covers(real, b - a),
            "quiet": not alarm,
        }
        for event, held in events.items():
            seen[event].append(held)
            seen[f"{event} or warned"].append(held or warned)
        seen["warned"].append(warned)
        seen["power"].append(real.verdict != "inconclusive")
        if score.low is not None:
            seen["width"].append(score.high - score.low)
        if run < first_run + BOOTSTRAP_RUNS and not score.runs:
            plain = options | {"interval": "percentile", "test": "jackknife", "correction": "none"}
            result = source.compare(np.random.default_rng(seed), size, seed=run, **plain)
            # A percentile interval of no width, which nofluke replaces, counts as a miss.
            for event, row, truth in (
                ("score", result.scores[0], a),
                ("difference", result.differences[1], b - a),
            ):
                seen[f"bootstrap {event}"].append(
                    row.method.startswith("bootstrap") and _covers(row, truth)
                )
    return {event: float(np.mean(values)) for event, values in seen.items()} | {"runs": runs}


def meets_target(name, rates):
    least = 0.92 if name.startswith(("accuracy 0", "10 systems")) else 0.93
    covered = min(rates["score or warned"], rates["difference or warned"]) >= least
    return covered and 1 - rates["quiet or warned"] <= 0.06
