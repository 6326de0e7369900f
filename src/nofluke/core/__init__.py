"""Data shapes, errors, notices and limits."""
