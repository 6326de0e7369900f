"""Weighted counts along a sorted column: the arithmetic of rank-based measures."""

import numpy as np

from nofluke.core.arrays import Floats


class Ties:
    """Items grouped by equal value, in ascending order."""

    def __init__(self, values: Floats) -> None:
        self._order = np.argsort(values, kind="stable")
        self.values, self._starts, inverse = np.unique(values[self._order], True, True)
        self.group = np.empty(len(values), np.int64)
        self.group[self._order] = inverse

    def totals(self, weights: Floats) -> Floats:
        """The weight in each group, along the last axis."""
        ordered = weights.take(self._order, axis=-1)
        if len(self._starts) == len(self._order):
            return ordered
        return np.add.reduceat(ordered, self._starts, axis=-1)

    def midranks(self, weights: Floats) -> Floats:
        """For each item, the weight below it plus half of that which ties with it."""
        totals = self.totals(weights)
        return (np.cumsum(totals, axis=-1) - totals / 2).take(self.group, axis=-1)

    def from_the_top(self, weights: Floats) -> Floats:
        """The weight at or above each value, from the highest value down."""
        return np.cumsum(self.totals(weights)[..., ::-1], axis=-1)
