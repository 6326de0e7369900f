"""Corrections for testing several hypotheses."""

import numpy as np
from numpy.typing import ArrayLike

from nofluke.core.arrays import Floats


def holm(p: ArrayLike) -> Floats:
    raw = np.asarray(p, float)
    order = np.argsort(raw, kind="stable")
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1.0)
