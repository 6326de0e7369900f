"""A small data set for each task, and the names to run on it."""

import numpy as np

N = 24


def _noisy(rng, truth, choices):
    return [value if rng.random() < 0.7 else choices[rng.integers(len(choices))] for value in truth]


def _sequences(rng, choices):
    gold = [
        [choices[i] for i in rng.integers(len(choices), size=rng.integers(4, 9))] for _ in range(N)
    ]
    return gold, *([_noisy(rng, tokens, choices) for tokens in gold] for _ in "ab")


def labels(rng):
    gold = [0, 1] * (N // 2)
    return gold, _noisy(rng, gold, [0, 1]), _noisy(rng, gold, [0, 1])


def spans(rng):
    return _sequences(rng, ["O", "O", "B-X", "I-X", "B-Y"])


def texts(rng):
    sides = _sequences(rng, ["the", "cat", "cats", "sat", "on", "a", "mat"])
    return tuple([" ".join(tokens) for tokens in side] for side in sides)


def scores(rng):
    return None, *(rng.integers(2, size=N).tolist() for _ in "ab")


def sample(task):
    """Gold, and the outputs of two systems."""
    return globals()[task](np.random.default_rng(0))
