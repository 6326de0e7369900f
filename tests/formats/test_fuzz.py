"""Whatever a file holds, the only outcomes are a result or our own error."""

import pytest
from formats.fuzz_targets import TARGETS
from hypothesis import given, settings
from hypothesis import strategies as st


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_files(tmp_path, name):
    # A target whose sound files were refused would test nothing.
    assert TARGETS[name](tmp_path, None)

    @settings(max_examples=200 if name == "any format" else 25)
    @given(st.data())
    def check(data):
        TARGETS[name](tmp_path, lambda size: data.draw(st.integers(0, size - 1)))

    check()
