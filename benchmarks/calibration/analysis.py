"""Slice discovery, the test of variation between slices, and the share of the gap."""

import zlib

import numpy as np
from scipy.special import expit

import nofluke

GENRES = np.array(list("abcdef"))
_ZIPF = 1 / np.arange(1, 501)


def corpus(rng, n, documents):
    """Texts with Zipfian words. A document has one genre, favourite words and a difficulty."""
    of_item = np.sort(rng.integers(documents, size=n)) if documents else np.arange(n)
    lengths = rng.integers(3, 20, n)
    words = rng.choice(len(_ZIPF), lengths.sum(), p=_ZIPF / _ZIPF.sum())
    if documents:
        favourites = rng.integers(len(_ZIPF), size=(documents, 5))[np.repeat(of_item, lengths)]
        topical = favourites[np.arange(len(words)), rng.integers(5, size=len(words))]
        words = np.where(rng.random(len(words)) < 0.3, topical, words)
    texts = [" ".join(f"w{w}" for w in own) for own in np.split(words, np.cumsum(lengths)[:-1])]
    genres = rng.choice(GENRES, of_item.max() + 1, p=[0.45, 0.25, 0.12, 0.1, 0.05, 0.03])
    return texts, genres[of_item], of_item


def analysed(rng, n, accuracy, documents=0, planted=False):
    """Two systems whose errors ignore words and genres, unless `planted` hurts the second."""
    texts, genres, of_item = corpus(rng, n, documents)
    effects = rng.normal(size=(2, of_item.max() + 1))[:, of_item] * bool(documents)
    odds = np.log(accuracy / (1 - accuracy)) + effects + [[0], [0.3]]
    if planted:
        weak = rng.random(n) < 0.08
        texts = [
            f"{text} never" * hit or text for text, hit in zip(texts, weak.tolist(), strict=True)
        ]
        odds[1, weak] -= 2.5
    gold = rng.integers(3, size=n)
    old, new = np.where(rng.random((2, n)) < expit(odds), gold, (gold + 1) % 3)
    return nofluke.compare(
        gold,
        {"old": old, "new": new},
        metrics="accuracy",
        source=texts,
        by={"genre": genres},
        cluster=of_item if documents else None,
        baselines=False,
        analysis=True,
        resamples=199,
    )


def noise(rng, **population):
    result = analysed(rng, **population)
    by_genre = [v for v in result.variations if v.by == "genre"]
    return {
        "a discovery": bool(result.analysis.discoveries),
        "the difference varies": by_genre[0].varies,
        "a score varies": any(v.varies for v in by_genre[1:]),
    }


def planted(rng, **population):
    found = analysed(rng, planted=True, **population).analysis.discoveries
    return {"found": any((d.system, d.value) == ("new", "never") for d in found)}


def share(rng, n):
    """A majority baseline at 0.5, a system at 0.8 and a person at 0.9 make a share of 0.75."""
    gold, ease = rng.integers(2, size=n), rng.random(n)
    system, human = (np.where(ease < rate, gold, 1 - gold) for rate in (0.8, 0.9))
    result = nofluke.compare(gold, system, metrics="accuracy", train=[0, 0, 1], human=human)
    (row,) = result.headroom
    return {"covered": row.low is not None and row.low <= 0.75 <= row.high}


CELLS = [
    ("Noise, accuracy 0.95, 300 items", noise, {"n": 300, "accuracy": 0.95}),
    ("Noise, accuracy 0.8, 1,000 items", noise, {"n": 1000, "accuracy": 0.8}),
    ("Noise, accuracy 0.2, 1,000 items", noise, {"n": 1000, "accuracy": 0.2}),
    ("Noise, 1,000 items in 60 documents", noise, {"n": 1000, "accuracy": 0.8, "documents": 60}),
    ("A word in 8% of 1,000 items costs 50 points", planted, {"n": 1000, "accuracy": 0.85}),
    ("Share of the gap, 300 items", share, {"n": 300}),
]


def rates(name, runs):
    _, draw, options = next(cell for cell in CELLS if cell[0] == name)
    seeds = ([zlib.crc32(name.encode()), run] for run in range(runs))
    seen = [draw(np.random.default_rng(seed), **options) for seed in seeds]
    return {event: float(np.mean([run[event] for run in seen])) for event in seen[0]}


def table(runs=2000):
    lines = ["| Population | Runs | Rates |", "|---|---|---|"]
    for name, _, _ in CELLS:
        found = "; ".join(f"{event} {rate:.3f}" for event, rate in rates(name, runs // 2).items())
        lines.append(f"| {name} | {runs // 2:,} | {found} |")
    return "\n".join(lines) + "\n"
