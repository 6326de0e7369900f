import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from seqeval import scheme as schemes
from seqeval.metrics import f1_score, precision_score, recall_score
from support import codes, exactly, refusal, value, values

import nofluke

pytestmark = pytest.mark.filterwarnings("ignore")


def corpora(prefixes):
    tag = st.sampled_from(["O", "O", *(f"{p}-{t}" for p in prefixes for t in ("X", "é-Y"))])
    return st.lists(st.lists(st.tuples(tag, tag), max_size=8), min_size=1, max_size=5)


def assert_equal_to_seqeval(corpus, anchor, option, average, **options):
    gold, output = ([anchor] + [[pair[side] for pair in s] for s in corpus] for side in (0, 1))
    infix = "" if average == "micro" else f"{average}_"
    names = [f"span_{infix}{m}(types=all{option})" for m in ("precision", "recall", "f1")]
    theirs = [
        m(gold, output, average=average, zero_division=0, **options)
        for m in (precision_score, recall_score, f1_score)
    ]
    assert values(gold, output, *names, task="spans") == exactly(theirs)


@settings(max_examples=150)
@given(corpora("BIES"), st.sampled_from(["micro", "macro", "weighted"]))
def test_the_default_reading_equals_seqeval(corpus, average):
    assert_equal_to_seqeval(corpus, ["B-X"], "", average)


@pytest.mark.parametrize(
    ("name", "scheme", "prefixes", "anchor"),
    [
        ("iob1", schemes.IOB1, "IB", "I-X"),
        ("iob2", schemes.IOB2, "IB", "B-X"),
        ("ioe2", schemes.IOE2, "IE", "E-X"),
        ("bioes", schemes.IOBES, "BIES", "S-X"),
        ("bilou", schemes.BILOU, "BILU", "U-X"),
    ],
)
@given(data=st.data(), average=st.sampled_from(["micro", "macro"]))
def test_strict_reading_equals_seqeval(name, scheme, prefixes, anchor, data, average):
    corpus = data.draw(corpora(prefixes))
    assert_equal_to_seqeval(
        corpus, [anchor], f",scheme={name}", average, mode="strict", scheme=scheme
    )


SAME_SPANS = {
    "iob1": "O I-X B-X I-X I-Y",
    "iob2": "O B-X B-X I-X B-Y",
    "ioe1": "O E-X I-X I-X I-Y",
    "ioe2": "O E-X I-X E-X E-Y",
    "bioes": "O S-X B-X E-X S-Y",
    "bilou": "O U-X B-X L-X U-Y",
}


@pytest.mark.parametrize("name", SAME_SPANS)
def test_each_scheme_is_detected_and_gives_the_same_spans(name):
    tags = [SAME_SPANS[name].split()]
    assert value([SAME_SPANS["iob2"].split()], tags, "span_f1") == 1
    strict = nofluke.score(tags, {"s": tags}, metrics="span_f1(strict=true)")
    assert strict.scores[0].details["gold"] == 3
    assert f"scheme:{name}" in strict.scores[0].signature
    assert "invalid-transitions" not in codes(strict)


def test_the_requested_scheme_is_used_and_invalid_transitions_are_reported():
    gold, output = [["B-LOC", "I-LOC", "O", "B-PER"]], [["I-LOC", "I-LOC", "O", "B-PER"]]
    result = nofluke.score(gold, output, metrics=["span_f1", "span_f1(scheme=iob2)", "accuracy"])
    assert [s.value for s in result.scores] == exactly([1, 2 / 3, 0.75])
    assert "scheme:conlleval" in result.scores[0].signature
    assert any("1 span with an invalid IOB2" in notice.message for notice in result.warnings)
    assert "does not use" in refusal(value, gold, output, "span_f1(scheme=ioe2)")


def test_part_of_speech_tags_are_no_spans():
    gold, output = [["DET", "NOUN", "NOUN", "VERB"]], [["DET", "ADJ", "NOUN", "VERB"]]
    result = nofluke.score(gold, output)
    assert (result.task, result.n_items, result.n_tokens) == ("labels", 1, 4)
    assert result.scores[0].value == 0.75
    assert "B-PER" in refusal(value, gold, output, "span_f1")
    assert "B-PER" in refusal(value, gold, output, "span_f1", task="spans")


@pytest.mark.parametrize("order", [1, -1])
def test_span_order_does_not_matter(order):
    output = [[(0, 1, "ORG"), (0, 3, "ORG")][::order]]
    ours = values([[(0, 3, "ORG")]], output, "span_precision", "span_recall", "span_f1")
    assert ours == exactly([0.5, 1, 2 / 3])


def test_utf16_offsets_are_converted_only_when_declared(write):
    span = {"start": 3, "end": 7, "label": "LOC", "text": "Oslo"}
    path = write("a.jsonl", [json.dumps({"text": "🙂 Oslo wins", "spans": [span]})])
    message = refusal(nofluke.score, path, [path])
    assert "'Oslo'" in message and "'slo '" in message and "--offsets utf16" in message
    assert nofluke.score(path, [path], offsets="utf16").scores[0].value == 1


def test_bad_and_repeated_offsets():
    gold = [{"text": "in Oslo", "spans": [[3, 7, "LOC"]]}]
    assert "not inside" in refusal(nofluke.score, gold, [[[3, 9, "LOC"]]])
    twice = nofluke.score(gold, [[[3, 7, "LOC"], [3, 7, "LOC"]]])
    assert twice.scores[0].value == 1
    assert "duplicate-spans" in codes(twice)


def test_a_stray_tag_is_located():
    message = refusal(nofluke.score, [["O"], ["B-X", "O"]], [["O"], ["B-X", "0"]])
    assert "item 2: token 2" in message
