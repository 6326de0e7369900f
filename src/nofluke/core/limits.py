"""Sizes that bound memory."""

# Cells in one temporary block of resampling arithmetic: 16 MB of doubles.
BLOCK_CELLS = 2_000_000

# A matrix of counts with more cells than this is kept sparse.
DENSE_CELLS = 4_000_000

# Expected counts of a random guesser fill a classes x classes matrix.
RANDOM_BASELINE_CLASSES = 3_000

MAX_RESAMPLES = 100_000_000

# With more systems, a comparison is a leaderboard.
MOST_SYSTEMS_IN_PAIRS = 5
