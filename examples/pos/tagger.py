"""A part-of-speech tagger with features to switch on and off: a greedy averaged perceptron.

    python tagger.py train.conll dev.conll tagged.conll --without suffix,shape

It reads a word and its tag a line, or CoNLL-U, and needs only the standard library.
"""

import argparse
import random
import re
from collections import defaultdict

# Each takes the words, a position and the tags so far. With none, only the bias is left.
FEATURES = {
    "word": lambda words, i, tags: [words[i].lower()],
    "suffix": lambda words, i, tags: [words[i].lower()[-n:] for n in (1, 2, 3)],
    "shape": lambda words, i, tags: [(shape(words[i]), i == 0)],
    "context": lambda words, i, tags: [
        ("before", words[i - 1].lower() if i else ""),
        ("after", words[i + 1].lower() if i + 1 < len(words) else ""),
        ("tag", tags[-1] if tags else ""),
    ],
    "length": lambda words, i, tags: [len(words[i])],
}


def shape(word):
    return "9" if word[0].isdigit() else "A" if word[0].isupper() else "a" * word[0].isalpha()


class Tagger:
    def __init__(self, components=tuple(FEATURES), epochs=3, seed=0):
        self.components, self.epochs, self.seed = components, epochs, seed

    def features(self, words, i, tags):
        found = [(name, f) for name in self.components for f in FEATURES[name](words, i, tags)]
        return ["bias", *found]

    def best(self, features):
        scores = dict.fromkeys(self.tags, 0)
        for feature in features:
            for tag, weight in self.weights.get(feature, {}).items():
                scores[tag] += weight
        return max(scores, key=scores.get)

    def fit(self, sentences, tags):
        self.tags = sorted({tag for row in tags for tag in row})
        self.weights = defaultdict(lambda: defaultdict(int))
        # Each update times its step, from which the average weights follow at the end.
        timed, step = defaultdict(int), 0
        examples = [
            (self.features(words, i, row[:i]), row[i])
            for words, row in zip(sentences, tags, strict=True)
            for i in range(len(words))
        ]
        rng = random.Random(self.seed)
        for _ in range(self.epochs):
            rng.shuffle(examples)
            for features, right in examples:
                step += 1
                if (guess := self.best(features)) != right:
                    for feature in features:
                        for tag, change in ((right, 1), (guess, -1)):
                            self.weights[feature][tag] += change
                            timed[feature, tag] += change * step
        for (feature, tag), total in timed.items():
            self.weights[feature][tag] -= total / step
        return self

    def predict(self, sentences):
        tagged = [[] for _ in sentences]
        for words, tags in zip(sentences, tagged, strict=True):
            for i in range(len(words)):
                tags.append(self.best(self.features(words, i, tags)))
        return tagged


def read(path):
    """The words and the tags of each sentence."""
    with open(path, encoding="utf-8-sig") as file:
        blocks = re.split(r"\n\s*\n", file.read().strip())
    sentences = []
    for block in blocks:
        rows = [line.split("\t") for line in block.split("\n") if "\t" in line]
        if len(rows[0]) == 10:
            rows = [(row[1], row[3]) for row in rows if row[0].isdigit()]
        sentences.append(rows)
    return [[row[0] for row in s] for s in sentences], [[row[-1] for row in s] for s in sentences]


def names(text):
    chosen = [name for name in text.split(",") if name]
    if not set(chosen) <= set(FEATURES):
        raise argparse.ArgumentTypeError(f"choose from {','.join(FEATURES)}")
    return chosen


def main():
    parser = argparse.ArgumentParser(description="Train on one file, and tag another.")
    for name in ("train", "input", "output"):
        parser.add_argument(name)
    parser.add_argument("--features", type=names, default=list(FEATURES), help="use only these")
    parser.add_argument("--without", type=names, default=[], help="leave these out")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    components = [name for name in args.features if name not in args.without]
    tagger = Tagger(components, args.epochs, args.seed).fit(*read(args.train))
    sentences, _ = read(args.input)
    with open(args.output, "w", encoding="utf-8") as file:
        for words, tags in zip(sentences, tagger.predict(sentences), strict=True):
            file.writelines(f"{word}\t{tag}\n" for word, tag in zip(words, tags, strict=True))
            file.write("\n")


if __name__ == "__main__":
    main()
