"""A few cells of benchmarks/calibration, short enough for every test run."""

import pytest
from scipy.stats import binom
from support import ROOT

RUNS = 300


@pytest.mark.parametrize(
    ("name", "size"),
    [
        ("accuracy 0.9", 30),
        ("F1, opposite errors", 100),
        ("Pearson", 30),
        ("accuracy by document", 8),
        ("accuracy over runs", 3),
    ],
)
def test_error_rates_hold(monkeypatch, name, size):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from calibration import simulate

    monkeypatch.setattr(simulate, "BOOTSTRAP_RUNS", 0)
    rates = simulate.simulate(name, size, RUNS)
    # A rate that is truly 5% exceeds this once in a thousand.
    most = binom.ppf(0.999, RUNS, 0.05) / RUNS
    assert max(1 - rates[event] for event in ("score", "difference", "quiet")) <= most
