"""Files that resemble another layout: each must give the right number, a warning or a refusal."""

import json

import numpy as np
import pandas as pd
import pytest
from support import codes, refusal, value

import nofluke

SUMMARIES = ["ferry leaves at nine", "apples were bought there"]
SGML = '<refset>\n<doc docid="d">\n<seg id="1">{}</seg>\n</doc>\n</refset>\n'


def span(**kind):
    return [json.dumps({"text": "in Oslo", "spans": [{"start": 3, "end": 7, **kind}]})] * 2


@pytest.mark.parametrize(
    ("suffix", "gold", "output", "metric", "expected"),
    [
        (
            "jsonl",
            [json.dumps({"article": f"a long text {s}", "summary": s}) for s in SUMMARIES],
            [json.dumps({"prediction": s}) for s in SUMMARIES],
            "rouge1",
            1,
        ),
        ("csv", "index,label\n0,a\n1,b\n2,c", "index,prediction\n2,c\n0,a\n1,b", "accuracy", 1),
        ("csv", "user_id,label\n0,a\n1,b\n2,c", "run_id,prediction\n2,a\n0,b\n1,c", "accuracy", 1),
        ("jsonl", span(entity_type="LOC"), span(entity_type="PER"), "span_f1", 0),
        (
            "csv",
            "id,label\n1,0\n2,1\n3,0",
            "id,label,probability\n1,0,0.99\n2,1,0.6\n3,0,0.9",
            "accuracy",
            1,
        ),
        (
            "csv",
            'id,labels\n1,"2,3"\n2,1\n3,"3,1"\n4,2',
            'id,labels\n1,"3,2"\n2,1\n3,"1,3"\n4,2',
            "micro_f1",
            1,
        ),
        (
            "csv",
            "question\nanswer\nquestion\nstatement",
            "question\nanswer\nanswer\nquestion",
            "accuracy",
            0.5,
        ),
        ("txt", "1,a\n2,b\n3,a", "3,a\n2,b\n1,a", "accuracy", 1),
        (
            "iob2",
            "1\tEU\tB-ORG\t-\t-\n2\tx\tB-ORG\t-\t-\n",
            "1\tEU\tB-ORG\t-\t-\n2\tx\tB-PER\t-\t-\n",
            "span_f1",
            0.5,
        ),
        ("csv", "id,answer\n1,18\n2,70000", "id,prediction\n1,18\n2,2.5", "exact_match", 0.5),
        (
            "csv",
            "id,answers\n1,\"['Bob', 'Robert']\"\n2,['Oslo']",
            "id,prediction\n1,robert\n2,Rome",
            "exact_match",
            0.5,
        ),
        (
            "txt",
            "__label__a great film\n__label__b dull",
            "__label__a\n__label__a",
            "accuracy",
            0.5,
        ),
        (
            "txt",
            "The_DT dog_NN\nruns_VBZ far_RB",
            "The_DT dog_VB\nruns_VBZ far_RB",
            "accuracy",
            0.75,
        ),
        ("sgm", SGML.format("one two three four"), SGML.format("five six seven eight"), "bleu", 0),
        ("txt", "utt_a one two\nutt_b three four", "utt_a one\nutt_b three", "wer", 0.5),
        (
            "json",
            '[["in Oslo", {"entities": [[3, 7, "LOC"]]}]]',
            '[["in Oslo", {"entities": [[3, 7, "LOC"]]}]]',
            "span_f1",
            1,
        ),
        ("txt", "1\n0", "1.000000000000000000e+00\n0.000000000000000000e+00", "accuracy", 1),
        ("csv", ",0\n0,a\n1,b", ",0\n0,a\n1,a", "accuracy", 0.5),
        ("csv", "id,toxic,rude\n1,1,0\n2,1,1", "id,rude,toxic\n1,0,1\n2,1,1", "micro_f1", 1),
        ("csv", "id,label\n1,a\n2,b", "id,pred_class,pred_prob\n1,a,0.9\n2,b,0.8", "accuracy", 1),
        ("conll", "# id x\tdomain=en\na _ _ B-X\nb _ _ O\n", "a _ _ B-X\nb _ _ O\n", "span_f1", 1),
        (
            "csv",
            "Sentence #,Word,Tag\nS1,a,B-X\n,b,O\nS2,c,B-X",
            "Sentence #,Word,Tag\nS1,a,B-X\n,b,O\nS2,c,B-X",
            "span_f1",
            1,
        ),
        ("txt", "q 0 d1 1\nq 0 d2 0", "qid,docid,rank\nq,d1,1\nq,d2,2", "map", 1),
        ("txt", "q 0 d1 1\nq 0 d2 0", "q\td2\t1\nq\td1\t2", "map", 0.5),
    ],
)
def test_read_as_meant(write, suffix, gold, output, metric, expected):
    first = nofluke.score(write(f"g.{suffix}", gold), write(f"s.{suffix}", output)).scores[0]
    assert (first.metric, first.value) == (metric, expected)


@pytest.mark.parametrize(
    ("suffix", "gold", "output", "code"),
    [
        ("csv", "label\na\nb", "label,prediction\nb,b\na,a", "inputs-differ"),
        ("csv", "reference,reference2\na b c,a b d", "prediction\na b d", "columns-left-out"),
        ("txt", ["Response", *SUMMARIES], ["Response", *SUMMARIES], "header-assumed"),
        ("txt", ["sentiment", *"ab" * 6], ["sentiment", *"ba" * 6], "header-assumed"),
        ("json", '[["a", "b"], ["b"]]', '[["b", "a"], ["b"]]', "task-assumed"),
    ],
)
def test_doubts_are_voiced(write, suffix, gold, output, code):
    assert code in codes(nofluke.score(write(f"g.{suffix}", gold), write(f"s.{suffix}", output)))


@pytest.mark.parametrize(
    ("suffix", "gold", "output", "fragment"),
    [
        ("csv", "id,duration,text\n1,2.5,a b c", "id,text\n1,a b c", "--gold-column"),
        ("jsonl", span(kind="LOC"), span(kind="PER"), "'kind'"),
        ("txt", SUMMARIES, [f"{text}\t-0.31" for text in SUMMARIES], "--prediction-column"),
        (
            "jsonl",
            ['{"tags": ["B-X", "O"]}'] * 2,
            ['{"tags": ["O", ["B-X"]]}'] * 2,
            "a list or an object",
        ),
    ],
)
def test_what_is_unclear_is_refused(write, suffix, gold, output, fragment):
    assert fragment in refusal(
        nofluke.score, write(f"g.{suffix}", gold), write(f"s.{suffix}", output)
    )


def test_a_confidence_is_not_a_probability(write):
    output = write("s.csv", "label,probability\n0,0.99\n1,0.6\n")
    assert "confidence" in refusal(value, [0, 1], output, "roc_auc")


def test_score_tables(write):
    by_segment = write("l.csv", "system,segment,score\na,1,1\na,2,5\nb,2,6\nb,1,2\n")
    assert nofluke.compare(scores=by_segment).differences[0].standard_error == 0
    assert (
        not nofluke.score(scores=write("w.csv", "id,wer\n1,0.1\n2,0.3\n"))
        .scores[0]
        .higher_is_better
    )
    assert "columns-left-out" in codes(
        nofluke.score(scores=write("r.csv", "id,baseline,result\n1,0.1,0.5\n2,0.2,0.7\n"))
    )
    assert "--system-column method" in refusal(
        nofluke.score, scores=write("m.csv", "method,id,score\nA,1,0\nA,2,0\nB,1,1\nB,2,1\n")
    )


def test_python_values():
    assert value([[0, 1, -100], [1, 1, -100]], [[0, 1, 0], [1, 1, 0]], "accuracy") == 1
    assert nofluke.score([0, 1], np.array([[0], [1]])).task == "labels"
    assert nofluke.compare({"q1": "a", "q2": "b"}, {"q2": "b", "q1": "b"}).scores[0].value == 0.5
    wide = nofluke.compare(["a", "b"], pd.DataFrame({"old": ["a", "a"], "new": ["a", "b"]}))
    assert (wide.differences[0].b, wide.differences[0].delta) == ("new", 0.5)
    table = pd.DataFrame({"u": ["a", "b"], "v": ["a", "a"]})
    assert nofluke.score(table, gold_column=1, prediction_column=2).scores[0].value == 0.5
