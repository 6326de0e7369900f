"""A regression gate for your own test suite. On failure, pytest prints the whole comparison."""

from pathlib import Path

import nofluke

DATA = Path(__file__).parents[1] / "tickets"


def test_the_candidate_is_no_worse_than_the_released_model():
    systems = {"released": DATA / "words.csv", "candidate": DATA / "chars.csv"}
    result = nofluke.compare(DATA / "gold.csv", systems, gate="no-regression")
    assert result.gate.passed, str(result)
