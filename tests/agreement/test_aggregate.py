import csv
from pathlib import Path

import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint
from support import codes, refusal

import nofluke


def crowd(skills, n=400, seed=0):
    """Each worker knows the label with their skill's chance, and otherwise guesses."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(list("abc"), n)
    answers = {
        f"w{w}": np.where(rng.random(n) < skill, truth, rng.choice(list("abc"), n)).tolist()
        for w, skill in enumerate(skills)
    }
    return truth.tolist(), answers


def accuracy(result, truth):
    return np.mean([row.label == truth[int(row.item) - 1] for row in result.labels])


def test_a_tie_does_not_go_to_whoever_came_first():
    result = nofluke.aggregate({"p": ["x", "y"], "q": ["y", "x"]})
    assert [(row.label, row.confidence, row.tie) for row in result.labels] == [("x", 0.5, True)] * 2
    assert (result.n_ties, [row.reason for row in result.queue]) == (2, ["tie", "tie"])
    assert "ties" in codes(result)


@pytest.mark.parametrize("method", ["dawid-skene", "mace"])
def test_models_find_who_knows(method):
    skills = np.array([0.9, 0.8, 0.7, 0.1, 0.1, 0, 0])
    truth, answers = crowd(skills, 1500)
    result = nofluke.aggregate(answers, method=method)
    assert accuracy(result, truth) > accuracy(nofluke.aggregate(answers), truth) + 0.03
    true = skills if method == "mace" else skills + (1 - skills) / 3
    assert [w.reliability for w in result.annotators] == pytest.approx(true, abs=0.05)
    assert np.mean([r.confidence for r in result.labels]) == pytest.approx(
        accuracy(result, truth), abs=0.02
    )


def test_dawid_skene_uses_a_worker_who_swaps_labels():
    truth, answers = crowd([0.6, 0.6, 0.6, 1])
    answers["w3"] = [{"a": "b", "b": "a"}.get(label, label) for label in answers["w3"]]
    result = nofluke.aggregate(answers, method="dawid-skene")
    assert accuracy(result, truth) > 0.97
    assert result.annotators[3].confusion["a"]["b"] > 0.95


def test_reliability_is_agreement_with_the_others_vote():
    _, answers = crowd([0.7] * 5, 60)
    for worker in nofluke.aggregate(answers).annotators:
        rest = zip(*(own for who, own in answers.items() if who != worker.annotator), strict=True)
        credit = []
        for own, votes in zip(answers[worker.annotator], rest, strict=True):
            leaders = {v for v in votes if votes.count(v) == max(map(votes.count, votes))}
            credit.append((own in leaders) / len(leaders))
        assert worker.reliability == pytest.approx(np.mean(credit))


def test_means_and_medians():
    ratings = {"p": [1, 2, 5], "q": [2, 2, None], "r": [5, 3, 4]}
    for method, merged in (("mean", [8 / 3, 7 / 3, 4.5]), ("median", [2, 2, 4.5])):
        assert [row.label for row in nofluke.aggregate(ratings, method=method).labels] == merged
    assert "not all numbers" in refusal(nofluke.aggregate, {"p": ["x"], "q": ["y"]}, method="mean")


def test_flags_and_dropping():
    truth, answers = crowd([0.8, 0.8, 0.8, 0.8, 0, 0.8, 0.8], 120)
    answers["w5"] = ["a"] * 120
    rows = [
        {"item": n + 1, "worker": who, "label": label, "seconds": 1 if who == "w6" else 10}
        for who, own in answers.items()
        for n, label in enumerate(own)
    ]
    gold = {n + 1: truth[n] for n in range(30)}
    kept = nofluke.aggregate(rows, gold=gold)
    assert [w.flags for w in kept.annotators] == [()] * 4 + [("random",), ("constant",), ("fast",)]
    assert (kept.n_judgements, kept.dropping) == (840, None)
    right = sum(a == b for a, b in zip(answers["w0"][:30], truth, strict=False))
    test = kept.annotators[0].test
    assert (test.low, test.high) == pytest.approx(proportion_confint(right, 30, method="wilson"))

    result = nofluke.aggregate(rows, gold=gold, drop=["random", "w5"])
    alone = nofluke.aggregate([row for row in rows if row["worker"] not in ("w4", "w5")])
    assert result.labels == alone.labels
    changed = sum(a.label != b.label for a, b in zip(kept.labels, alone.labels, strict=True))
    assert (result.dropping.labels_changed, result.dropping.n_judgements) == (changed, 240)
    assert result.dropping.agreement_after > result.dropping.agreement_before + 0.2
    strict = nofluke.aggregate(rows, gold=gold, min_accuracy=0.6, drop="inaccurate")
    assert strict.dropping.annotators == ("w4", "w5")
    assert "Did you mean random" in refusal(nofluke.aggregate, rows, drop="randon")


def test_honest_workers_are_seldom_flagged():
    results = [nofluke.aggregate(crowd([0.6] * 10, 20, seed)[1]) for seed in range(20)]
    assert np.mean([bool(w.flags) for r in results for w in r.annotators]) < 0.03
    rare = {who: ["no"] * 98 + ["yes"] * 2 for who in "pqr"}
    assert not any(w.flags for w in nofluke.aggregate(rare).annotators)


def test_a_random_rater_is_flagged():
    rng = np.random.default_rng(0)
    truth = rng.normal(size=80)
    ratings = {f"r{n}": truth * (n > 0) + rng.normal(0, 0.5, 80) for n in range(5)}
    result = nofluke.aggregate(ratings, task="ratings")
    assert [w.flags for w in result.annotators] == [("random",)] + [()] * 4


@pytest.mark.parametrize("name", ["gold.jsonl", "gold.csv", "gold.tsv"])
def test_compare_reads_the_gold_file(write, cli, name):
    rows = ["id,ann1,ann2,ann3", "1,NA,NA,NA", "2,-1,-1,NA", '3,"a,b","a,b",', "4,-1,NA,"]
    ran = cli(
        "aggregate", write("wide.csv", rows), "--write-gold", name, "--write-queue", "queue.csv"
    )
    assert ran.status == 0
    system = write("system.txt", ["NA", "-1", "a,b", "-1"])
    assert nofluke.score(name, system, task="labels").scores[0].value == 0.75
    (queued,) = csv.DictReader(Path("queue.csv").read_text().splitlines())
    assert (queued["item"], queued["reason"], queued["action"]) == ("4", "tie", "label")


def test_low_agreement_items_are_left_out_and_counted():
    result = nofluke.aggregate(
        {"p": list("xxx"), "q": list("xxy"), "r": list("xyz")}, min_confidence=0.6
    )
    assert ([row.item for row in result.labels], result.left_out) == (["1", "2"], ("3",))
    assert "below 0.6: 1 item" in str(result)


def test_known_answers_go_to_the_file_but_not_into_the_vote(write):
    result = nofluke.aggregate(
        {"p": list("xy"), "q": list("xy")}, gold={1: "y"}, write_gold="g.csv"
    )
    assert (result.labels[0].label, result.test.value) == ("x", 0)
    assert Path("g.csv").read_text() == "id,label\n1,y\n2,y\n"


def test_nothing_is_overwritten_or_run(write):
    table = write("t.csv", ["item,annotator,label", "1,p,=cmd()", "1,q,=cmd()"])
    assert "overwritten" in refusal(nofluke.aggregate, table, write_gold=table)
    assert "formula" in refusal(nofluke.aggregate, table, write_gold="gold.csv")
    assert "no item of" in refusal(nofluke.aggregate, table, gold={"7": "x"})
    assert not Path("gold.csv").exists()
