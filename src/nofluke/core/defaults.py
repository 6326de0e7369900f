"""Defaults that the functions and the commands share."""

ALPHA = 0.05
SEED = 12345
