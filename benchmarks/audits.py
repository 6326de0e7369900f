"""How the audit's time grows with the data, and how many planted near duplicates it finds."""

import json
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from harness import NOFLUKE, Row, process

_VOCABULARY = 50_000


def _sentences(rng, n):
    """Words by Zipf's law, so that unrelated sentences share common words and pairs."""
    weights = 1 / np.arange(1, _VOCABULARY + 1)
    lengths = rng.integers(8, 33, n)
    letters = str.maketrans("0123456789", "abcdefghij")
    words = np.array([str(rank).translate(letters) for rank in range(_VOCABULARY)], object)
    drawn = words[rng.choice(_VOCABULARY, lengths.sum(), p=weights / weights.sum())]
    return np.split(drawn, np.cumsum(lengths)[:-1])


def _write(folder, n):
    """Nine tenths train. Every tenth test item is a training one, one word in twenty changed."""
    rng = np.random.default_rng(n)
    train, test = _sentences(rng, n - n // 10), _sentences(rng, n // 10)
    for item in range(0, len(test), 10):
        test[item] = copy = train[rng.integers(len(train))].copy()
        copy[rng.choice(len(copy), -(-len(copy) // 20), replace=False)] = "changed"
    for name, sentences in (("train", train), ("test", test)):
        with open(folder / f"{name}.txt", "w") as file:
            file.writelines(" ".join(words) + "\n" for words in sentences)


def audit_scaling(scratch):
    smallest = None
    for n in (100_000, 300_000, 1_000_000):
        # A child's peak memory starts from its parent's, so the parent must stay small.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(_write, scratch, n).result()
        ours = process(NOFLUKE, "audit", scratch / "train.txt", scratch / "test.txt", "--json")
        planted = [(leak["test_item"] - 1) % 10 == 0 for leak in json.loads(ours.output)["leaks"]]
        found, false = sum(planted) / (n / 100), planted.count(False) / (n * 0.09)
        if found < 0.95 or false > 0.01:
            raise AssertionError(f"found {found:.1%}, with {false:.1%} false alarms")
        smallest = smallest or ours.seconds / n
        work = (
            f"audit of {n:,} sentences: {found:.1%} of near duplicates, {false:.2%} false alarms, "
            f"{ours.seconds / n / smallest:.2f} times the time a sentence (process)"
        )
        yield Row(work, "", ours, None, "near-linear, under 4 GB")
    ours = process(NOFLUKE, "audit", scratch / "test.txt", "--corpus", scratch / "train.txt")
    yield Row(
        "audit of 100,000 sentences against 18 million streamed words (process)", "", ours, None, ""
    )


BENCHMARKS = [audit_scaling]
