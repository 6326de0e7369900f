"""A million simulated labels from 5,000 workers."""

import json
import sys

import numpy as np
from harness import NOFLUKE, Row, Timing, agree, process

ITEMS, EACH, WORKERS, CLASSES = 200_000, 5, 5_000, 5
# Each side reads the file, then times the fit alone and prints that with its accuracy.
TIMED = """
import json, sys, time
import numpy as np
{load}
start = time.process_time()
{fit}
seconds = time.process_time() - start
print(json.dumps([seconds, float(np.mean(np.load(sys.argv[2])[items] == labels))]))
"""
OURS = TIMED.format(
    load="import scipy.sparse\nfrom nofluke.agreement.merge import merge\n"
    "from nofluke.api.judgements import load_judgements\n"
    "data = load_judgements(sys.argv[1], {})",
    fit="labels = np.array(merge(data, 'dawid-skene').values, int)\n"
    "items = np.array(data.items, int)",
)
THEIRS = TIMED.format(
    load="import pandas\nfrom crowdkit.aggregation import DawidSkene\n"
    "data = pandas.read_csv(sys.argv[1])",
    fit="found = DawidSkene(n_iter=100).fit_predict(data)\n"
    "items, labels = found.index, found.values",
)


def _write(scratch):
    rng = np.random.default_rng(0)
    truth, item = rng.integers(CLASSES, size=ITEMS), np.repeat(np.arange(ITEMS), EACH)
    steps = rng.integers(1, WORKERS // EACH, (ITEMS, EACH)).cumsum(axis=1)
    worker = ((steps + rng.integers(WORKERS, size=(ITEMS, 1))) % WORKERS).ravel()
    knows = rng.random(len(item)) < rng.beta(3, 2, WORKERS)[worker]
    label = np.where(knows, truth[item], rng.integers(CLASSES, size=len(item)))
    rows, header = np.column_stack([item, worker, label]), "task,worker,label"
    np.savetxt(scratch / "labels.csv", rows, "%d", ",", header=header, comments="")
    np.save(scratch / "truth.npy", truth)
    return scratch / "labels.csv", scratch / "truth.npy"


def crowd(scratch):
    labels, truth = _write(scratch)
    work = "a million labels from 5,000 workers"
    whole = process(NOFLUKE, "agree", labels, "--json")
    assert json.loads(whole.output)["coefficients"][0]["low"] is not None
    yield Row(f"`agree` on {work} (process)", "", whole, None, "2 GB")

    ours, theirs = (process(sys.executable, "-c", code, labels, truth) for code in (OURS, THEIRS))
    (our_fit, our_accuracy), (their_fit, accuracy) = (json.loads(t.output) for t in (ours, theirs))
    agree(our_accuracy, accuracy, 0.005)
    fits = Timing(our_fit, ours.megabytes), Timing(their_fit)
    yield Row(f"Dawid-Skene on {work} (fit, CPU time)", "Crowd-Kit", *fits, "5 times, 2 GB")

    gold = scratch / "gold.csv"
    whole = process(NOFLUKE, "aggregate", labels, "--method", "dawid-skene", "--write-gold", gold)
    yield Row("`aggregate` with it, writing gold (process)", "Crowd-Kit", whole, theirs, "2 GB")


BENCHMARKS = [crowd]
