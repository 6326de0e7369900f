"""Benchmark logs, and the formats of speech and question answering."""

import io
import json
import sys
from itertools import combinations

import numpy as np
import pytest
from support import DATA, codes, exactly, needs_data, refusal

import nofluke

if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile

STAMP = "2026-01-01T00-00-00.1"


def inspect_log(grades, model="m", task="t", epochs=1, **config):
    samples = [
        {"id": n // epochs, "epoch": n % epochs + 1, "input": "?"}
        | (
            {"error": {"message": "timeout"}}
            if grade == "E"
            else {"scores": {"match": {"value": grade}}}
        )
        for n, grade in enumerate(grades)
    ]
    return {
        "version": 2,
        "status": "success",
        "eval": {"task": task, "model": model, "config": config},
        "samples": samples,
    }


def archive(log, compression):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as file:
        for sample in log.pop("samples"):
            file.writestr(
                f"samples/{sample['id']}_epoch_{sample['epoch']}.json", json.dumps(sample)
            )
        file.writestr("header.json", json.dumps(log))
    return data.getvalue()


def harness_log(**by_filter):
    return [
        json.dumps(
            {"doc_id": n, "doc": {}, "resps": [], "filter": name, "metrics": ["acc"], "acc": score}
        )
        for name, scores in by_filter.items()
        for n, score in enumerate(scores)
    ]


@pytest.mark.parametrize("compression", [None, zipfile.ZIP_DEFLATED, zipfile.ZIP_ZSTANDARD])
def test_errored_samples_are_counted(write, compression):
    log = inspect_log("CCCCCCIIEE")
    path = (
        write("a.eval", archive(log, compression))
        if compression
        else write("a.json", json.dumps(log))
    )
    result = nofluke.score(path, metrics=["mean", "mean(unscored=skip)"])
    assert [(s.value, s.details["items"]) for s in result.scores] == [(0.6, 10), (0.75, 8)]
    assert any("2 of 10 samples errored" in notice.message for notice in result.warnings)


def test_skipping_errors_keeps_the_same_items_for_both(write):
    paths = [
        write(f"{n}.json", json.dumps(inspect_log(grades)))
        for n, grades in enumerate(["CCEI", "ECII"])
    ]
    assert [
        s.value for s in nofluke.compare(scores=paths, metrics="mean(unscored=skip)").scores
    ] == [0.5, 0.5]


def test_epochs_are_one_unit_and_reduce_as_the_log_says(write):
    plain = nofluke.score(write("a.json", json.dumps(inspect_log("CIII", epochs=2))))
    best = nofluke.score(
        write("b.json", json.dumps(inspect_log("CIII", epochs=2, epochs_reducer=["max"])))
    )
    assert (plain.n_units, plain.scores[0].value, best.scores[0].value) == (2, 0.25, 0.5)


@pytest.mark.parametrize("k", [1, 2, 5])
def test_pass_at_k_equals_trying_every_subset(write, k):
    grades = "CIIIICCIIIIIIIICCCCC"
    path = write("a.json", json.dumps(inspect_log(grades, epochs=5)))
    naive = np.mean(
        [["C" in some for some in combinations(grades[i : i + 5], k)] for i in range(0, 20, 5)]
    )
    assert nofluke.score(path, metrics=f"pass@{k}").scores[0].value == exactly(naive)
    assert "needs 6 attempts" in refusal(nofluke.score, path, metrics="pass@6")


def test_filters_are_separate_scores(write):
    result = nofluke.score(write("s.jsonl", harness_log(strict=[1, 0, 0, 0], loose=[1, 1, 1, 0])))
    assert [s.value for s in result.scores] == [0.25, 0.75]
    assert result.n_items == 4 and "repeats" not in codes(result)


def test_folders_hold_tasks_and_models(write):
    for model, scores in (("a", [1, 0]), ("b", [1, 1])):
        write(f"logs/{model}/results_{STAMP}.json", json.dumps({"model_name": f"org/{model}"}))
        for task in "xy":
            write(f"logs/{model}/samples_{task}_{STAMP}.jsonl", harness_log(none=scores))
    for given, names in ((["logs/a", "logs/b"], ["a", "b"]), ("logs", ["org/a", "org/b"])):
        result = nofluke.compare(scores=given)
        assert [(s.system, s.value) for s in result.scores] == list(
            zip(names, [0.5, 1], strict=True)
        )
        assert result.n_items == 4 and "tasks-pooled" in codes(result)
    write(f"logs/a/again/results_{STAMP}.json", json.dumps({"model_name": "org/a"}))
    write(f"logs/a/again/samples_x_{STAMP}.jsonl", harness_log(none=[1, 1]))
    assert "two logs" in refusal(nofluke.compare, scores="logs")


def test_bad_logs(write):
    whole = archive(inspect_log("CC"), zipfile.ZIP_DEFLATED)
    assert "damaged" in refusal(nofluke.score, write("a.eval", whole[:-30]))
    assert "'maybe'" in refusal(
        nofluke.score, write("a.json", json.dumps(inspect_log(["C", "maybe"])))
    )
    assert "line 3" in refusal(
        nofluke.score, write("s.jsonl", [*harness_log(none=[1, 0]), '{"doc_id": 2, "ac'])
    )


@pytest.mark.parametrize(
    ("gold", "output"),
    [
        ("u1 a b c\nu2 d e\nu3 f\n", "u3\nu2 d e\nu1 a x c\n"),
        ("a b c (u1)\nd e (u2)\nf (u3)\n", "(u3)\nd e (u2)\na x c (u1)\n"),
        ("a b c (u1)\nd e (u2)\nf (u3)\n", "u3\nu2 d e\nu1 a x c\n"),
    ],
)
def test_transcripts_join_on_their_ids(write, gold, output):
    score = nofluke.score(write("g", gold), write("s", output)).scores[0]
    assert (score.metric, score.value) == ("wer", exactly(2 / 6))


def test_squad_with_unanswerable_questions(write):
    answers = [["The Nile", "Nile river"], [], [], ["blue"]]
    qas = [
        {"id": f"q{n}", "answers": [{"text": text} for text in texts]}
        for n, texts in enumerate(answers)
    ]
    gold = write(
        "dev.json",
        json.dumps({"data": [{"paragraphs": [{"qas": part}]} for part in (qas[:2], qas[2:])]}),
    )
    said = {"q3": "dark blue", "q0": "nile!", "q1": "", "q2": "Cairo"}
    result = nofluke.score(gold, write("out.json", json.dumps(said)))
    assert [(s.metric, s.value) for s in result.scores] == [
        ("exact_match", 0.5),
        ("token_f1", exactly(2 / 3)),
    ]
    assert (result.n_items, result.n_units) == (4, 2)
    del said["q1"]
    assert (
        nofluke.score(gold, write("out.json", json.dumps(said)), missing="wrong").scores[0].value
        == 0.25
    )


@needs_data
@pytest.mark.parametrize(
    "log", ["inspect/popularity.eval", "inspect/arc-qwen.json", "lm-eval/gemma3-12b-base"]
)
def test_the_items_of_a_log_show_the_question_and_the_response(log):
    items = nofluke.errors(scores=DATA / "llm" / log).analysis.items
    assert all(item.text and item.outputs[0].text for item in items)
