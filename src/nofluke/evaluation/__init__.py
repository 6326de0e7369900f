"""Aligning, scoring and comparing; the result types."""
