"""Intervals, tests and corrections on arrays."""
