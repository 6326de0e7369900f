"""A small data set for each task, and the names to run on it."""

from pathlib import Path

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


def numbers(rng):
    gold = rng.normal(size=N)
    return gold.tolist(), *((gold + rng.normal(size=N)).tolist() for _ in "ab")


def multilabel(rng):
    return tuple(
        [rng.choice(["0", "1"], rng.integers(1, 3), False).tolist() for _ in range(N)]
        for _ in range(3)
    )


def probabilities(rng):
    return [0, 1] * (N // 2), *(rng.random(N).tolist() for _ in "ab")


def rankings(rng):
    gold = [{"d0": 2, "d1": 1, "d2": 0, "d3": 0} for _ in range(N)]
    return gold, *([[f"d{i}" for i in rng.permutation(5)[:4]] for _ in range(N)] for _ in "ab")


def logprobs(rng):
    def records():
        return [
            {"logprobs": (-3 * rng.random(3)).tolist(), "ranks": rng.integers(1, 4, 3).tolist()}
            for _ in range(N)
        ]

    return ["three words here"] * N, records(), records()


def trees(rng):
    shapes = [
        "(S (A (x a) (x b)) (B (x c) (x d) (x e)))",
        "(S (x a) (A (y b) (x c)) (x d) (x e))",
        "(S (A (A (A (A (x a) (x b) (x c))) (x d))) (x e))",
    ]
    return [shapes[0]] * N, *(rng.choice(shapes, N).tolist() for _ in "ab")


def coreference(rng):
    def document():
        entity = np.append([0, 0], rng.integers(3, size=6))
        return [[[int(i), int(i)] for i in np.flatnonzero(entity == e)] for e in set(entity)]

    return tuple([document() for _ in range(N)] for _ in range(3))


def dependencies(rng):
    def sentence(noise):
        words = [("the", "DET", 2, "det"), ("cat", "NOUN", 0, "root"), ("nap", "NOUN", 2, "nmod")]
        if rng.random() < noise:
            words[2:] = [("n", "X", 1, "dep"), ("ap", "X", 1, "dep")]
        blocks = [words, [("so", "ADV", 0, "root")]] if noise and rng.random() < noise else None
        blocks = blocks or [[*words, ("so", "ADV", 2, "advmod")]]
        return "".join(
            "".join(
                f"{i}\t{w}\t{w}\t{t}\t{t}\t_\t{h}\t{r}\t_\t_\n"
                for i, (w, t, h, r) in enumerate(block, 1)
            )
            + "\n"
            for block in blocks
        )

    return tuple([sentence(noise) for _ in range(N)] for noise in (0, 0.3, 0.3))


def perfect(task, gold):
    """The output that cannot be bettered."""
    made = {
        "scores": [1] * N,
        "rankings": [["d0", "d1"]] * N,
        "logprobs": [{"logprobs": [0.0] * 3, "ranks": [1] * 3}] * N,
    }
    return made.get(task, gold)


def as_input(task, items):
    """Dependency trees are read from files only."""
    if task != "dependencies":
        return items
    path = Path(f"{len(list(Path().iterdir()))}.conllu")
    path.write_text("".join(items))
    return path


def sample(task):
    """Gold, and the outputs of two systems."""
    return globals()[task](np.random.default_rng(0))
