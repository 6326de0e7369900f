"""Intervals, tests and corrections on arrays.

The public functions under this name are in `api/stats.py`; the package root puts them here.
"""
