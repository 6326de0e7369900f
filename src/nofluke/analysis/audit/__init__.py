"""Audits of data sets: leakage, balance and shift."""
