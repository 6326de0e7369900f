"""Timing nofluke beside a peer, in one run."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

BIN = Path(sys.executable).parent
NOFLUKE = BIN / "nofluke"
DATA = Path(os.environ.get("NOFLUKE_DATA", Path(__file__).parents[2] / "shared" / "data"))


@dataclass
class Timing:
    seconds: float
    megabytes: float | None = None
    output: object = None


def _seconds(timing):
    return f"{timing.seconds:,.{3 if timing.seconds < 0.1 else 2}f} s"


@dataclass
class Row:
    work: str
    peer: str
    ours: Timing
    theirs: Timing | None
    target: str

    def __str__(self):
        memory = f", {self.ours.megabytes:,.0f} MB" if self.ours.megabytes else ""
        theirs, ratio = "", ""
        if self.theirs:
            theirs = f"{self.peer}: {_seconds(self.theirs)}"
            # A target of "at most so many times as long" states its own ratio.
            faster = self.theirs.seconds / self.ours.seconds
            ratio = "" if "as long" in self.target else f"{faster:,.1f}"
        cells = [self.work, f"{_seconds(self.ours)}{memory}", theirs, ratio, self.target]
        return f"| {' | '.join(cells)} |"


def process(*command, repeats=1):
    """The best wall-clock time of a whole process, with its peak memory and its output."""
    # An installed package has its bytecode, so let the checkout keep its own.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    timings = []
    for _ in range(repeats):
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            start = time.perf_counter()
            child = subprocess.Popen(
                list(map(str, command)), stdout=out, stderr=err, env=environment
            )
            _, status, usage = os.wait4(child.pid, 0)
            seconds = time.perf_counter() - start
            child.returncode = os.waitstatus_to_exitcode(status)
            out.seek(0), err.seek(0)
            if child.returncode:
                raise RuntimeError(err.read().decode())
            timings.append(Timing(seconds, usage.ru_maxrss / 1024, out.read().decode()))
    return min(timings, key=lambda timing: timing.seconds)


def in_turns(repeats, *commands):
    """Each command's best time. They take turns, so that a slow spell hits all alike."""
    rounds = [[process(*command) for command in commands] for _ in range(repeats)]
    return [min(each, key=lambda timing: timing.seconds) for each in zip(*rounds, strict=True)]


def call(function, repeats=3):
    """The best time of a call in this process; the first call pays for any imports."""
    timings = []
    for _ in range(repeats):
        start = time.perf_counter()
        output = function()
        timings.append(Timing(time.perf_counter() - start, output=output))
    return min(timings, key=lambda timing: timing.seconds)


def agree(ours, theirs, tolerance=1e-9):
    """A speed-up counts only if both sides give the same answer."""
    if abs(ours - theirs) > tolerance:
        raise AssertionError(f"nofluke gives {ours}, the peer {theirs}")
