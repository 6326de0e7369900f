"""Many texts as one array of code points, so that character rules run in bulk."""

from collections.abc import Callable

import numpy as np

from nofluke.core.arrays import Bools, Ints

NEWLINE = 10


def to_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def to_text(points: Ints) -> str:
    return points.tobytes().decode("utf-32-le", "surrogatepass")


def alphabet(points: Ints) -> Ints:
    seen = np.zeros(int(points.max(initial=0)) + 1, bool)
    seen[points] = True
    return np.flatnonzero(seen)


def class_table(characters: Ints, belongs: Callable[[str], object]) -> Bools:
    """A look-up table by code point, asking `belongs` once for each character in use."""
    table = np.zeros(int(characters.max(initial=0)) + 1, bool)
    table[characters] = [bool(belongs(chr(point))) for point in characters.tolist()]
    return table
