"""Many texts as one array of code points, so that character rules run in bulk."""

from collections.abc import Callable, Sequence

import numpy as np

from nofluke.core.arrays import Bools, Ints

NEWLINE = 10


def as_lines(texts: Sequence[str]) -> str:
    """The texts joined by newlines, with a space for any newline inside one."""
    joined = "\n".join(texts)
    if joined.count("\n") < len(texts):
        return joined
    return "\n".join(text.replace("\n", " ") for text in texts)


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
