"""Naive Bayes on words or on character n-grams, with only the standard library."""

import math
from collections import Counter


class NaiveBayes:
    def __init__(self, features, smoothing):
        self.features, self.smoothing = features, smoothing

    def fit(self, texts, labels):
        self.sizes = Counter(sorted(labels))
        self.counts = {label: Counter() for label in self.sizes}
        for text, label in zip(texts, labels, strict=True):
            self.counts[label].update(self.features(text.lower()))
        self.known = set().union(*self.counts.values())
        room = self.smoothing * len(self.known)
        self.totals = {label: counts.total() + room for label, counts in self.counts.items()}

    def classify(self, text):
        features = [f for f in self.features(text.lower()) if f in self.known]

        def evidence(label):
            shares = (
                (self.counts[label][f] + self.smoothing) / self.totals[label] for f in features
            )
            return math.log(self.sizes[label]) + sum(map(math.log, shares))

        return max(self.sizes, key=evidence)

    def predict(self, texts):
        return list(map(self.classify, texts))


def words(smoothing=1.0):
    return NaiveBayes(str.split, smoothing)


def chars(smoothing=1.0):
    return NaiveBayes(lambda text: [text[i : i + 4] for i in range(len(text) - 3)], smoothing)
