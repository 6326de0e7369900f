"""Clipped n-gram matches for many segments at once, by sorting integer codes."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from nofluke.core.arrays import Ints, encode, lengths_of, offsets_of
from nofluke.text.points import alphabet, to_points


class Coded(NamedTuple):
    """Segments as one flat array of token codes."""

    codes: Ints
    lengths: Ints


def _share_out(codes: Ints, lengths: list[Ints]) -> list[Coded]:
    parts = np.split(codes, offsets_of([stream.sum() for stream in lengths])[1:-1])
    return [Coded(*pair) for pair in zip(parts, lengths, strict=True)]


def code_words(streams: Sequence[Sequence[Sequence[str]]]) -> list[Coded]:
    """Code the tokens of several streams of segments with one vocabulary."""
    codes, _ = encode(chain.from_iterable(chain.from_iterable(streams)))
    return _share_out(codes, [lengths_of(stream) for stream in streams])


def code_characters(streams: Sequence[Sequence[str]]) -> list[Coded]:
    points = to_points("".join(chain.from_iterable(streams)))
    characters = alphabet(points)
    table = np.zeros(int(characters.max(initial=0)) + 1, np.int32)
    table[characters] = np.arange(len(characters))
    return _share_out(table.take(points), [lengths_of(stream) for stream in streams])


def ngram_counts(lengths: Ints, order: int) -> Ints:
    """How many n-grams each segment has, for n from 1 to `order`."""
    return np.maximum(lengths[:, None] - np.arange(order), 0)


def ngram_matches(output: Coded, references: Sequence[Coded], order: int) -> Ints:
    """Matches by segment and n: an n-gram counts at most as often as in any one reference.

    Each position becomes one integer, [segment | next tokens | stream]. After one sort, equal
    n-grams of a segment are neighbours for every n. Tokens that do not fit in 63 bits follow
    in a further round, in which the rank of the n-gram so far stands for the segment.
    """
    streams = [output, *references]
    n_segments = len(output.lengths)
    # Each stream ends its segments with a code of its own, so no match runs over an end.
    tokens = np.concatenate(
        [
            np.insert(stream.codes + len(streams), np.cumsum(stream.lengths), number)
            for number, stream in enumerate(streams)
        ]
        + [np.zeros(order, np.int32)]
    )
    sizes = [stream.lengths + 1 for stream in streams]
    source = np.repeat(np.arange(len(streams)), [size.sum() for size in sizes])
    prefix = np.concatenate([np.repeat(np.arange(n_segments), size) for size in sizes])
    segment_starts = offsets_of(np.sum(sizes, axis=0))[:-1]
    token_bits = int(tokens.max()).bit_length()
    source_bits = (len(streams) - 1).bit_length()

    matches = np.empty((n_segments, order), np.int64)
    done = 0
    while done < order:
        room = 63 - source_bits - int(prefix.max()).bit_length()
        width = min(order - done, room // token_bits)
        for step in range(done, done + width):
            prefix <<= token_bits
            prefix |= tokens[step : step + len(prefix)]
        keys = np.sort(prefix << source_bits | source)
        change = keys[1:] ^ keys[:-1]
        keys &= (1 << source_bits) - 1
        seen = [_running_count(keys == number) for number in range(len(streams))]
        boundary = np.ones(len(keys) + 1, bool)
        for step in range(width):
            lowest_bit = 1 << (source_bits + token_bits * (width - 1 - step))
            np.greater_equal(change, lowest_bit, out=boundary[1:-1])
            edges = np.flatnonzero(boundary)
            produced, *allowed = (np.diff(running.take(edges)) for running in seen)
            clipped = np.minimum(produced, allowed[0] if len(allowed) == 1 else np.max(allowed, 0))
            matches[:, done + step] = np.add.reduceat(clipped, edges.searchsorted(segment_starts))
        done += width
        if done < order:
            prefix = np.unique(prefix, return_inverse=True)[1]
    return matches


def _running_count(flags: np.typing.NDArray[np.bool_]) -> Ints:
    running = np.zeros(len(flags) + 1, np.int32)
    np.cumsum(flags, out=running[1:])
    return running
