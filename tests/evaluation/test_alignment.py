import numpy as np
import pytest
from support import HYPOTHESES, REFERENCES, codes, refusal, value

import nofluke

GOLD = {"a": "x", "b": "y", "c": "y"}


def test_rows_join_on_their_ids():
    assert value(GOLD, {"c": "y", "b": "y", "a": "x"}, "accuracy") == 1


@pytest.mark.parametrize(
    ("rows", "fragment"),
    [
        ("a,x b,y", "lacks 1 item of gold: id 'c'"),
        ("a,x b,y c,y d,x", "id 'd'"),
        ("a,x b,y b,y c,y", "line 4: duplicate id 'b'"),
    ],
)
def test_missing_extra_and_repeated_ids_are_named(write, rows, fragment):
    assert fragment in refusal(nofluke.score, GOLD, write("s.csv", ["id,label", *rows.split()]))


def test_missing_items_count_as_wrong_on_request():
    result = nofluke.score(GOLD, {"s": {"c": "y", "a": "x"}}, missing="wrong")
    assert (result.scores[0].value, result.inputs[1].n_missing) == (2 / 3, 1)
    assert "missing-items" in codes(result)


def test_unequal_lengths_are_never_truncated(write):
    message = refusal(nofluke.score, write("ref.txt", REFERENCES), write("new.txt", HYPOTHESES[:2]))
    assert message.startswith("new.txt has 2 lines but ref.txt has 3")


@pytest.mark.parametrize("missing", ["error", "wrong"])
def test_a_dropped_line_is_located(write, missing):
    lines = ["word " * n for n in np.random.default_rng(0).integers(3, 30, size=300)]
    output = write("new.txt", lines[:112] + lines[113:])
    assert "after line 112" in refusal(
        nofluke.score, write("ref.txt", lines), output, missing=missing
    )


def test_trailing_empty_lines_are_dropped_only_beyond_golds_count(write):
    result = nofluke.score(write("ref", REFERENCES), write("out", [*HYPOTHESES[:2], "", "", ""]))
    assert result.n_items == 3
    assert result.scores[0].value == pytest.approx(41.97, abs=0.005)


@pytest.mark.parametrize(
    ("gold", "output"), [("1 0 1 0", "1.0 0.0 0.0 0.0"), ("Pos Neg Pos Neg", "pos neg neg neg")]
)
def test_spellings_merge_only_where_no_label_is_shared(gold, output):
    gold, output = gold.split(), output.split()
    merged = nofluke.score(gold, output)
    assert merged.scores[0].value == 0.75 and "labels-merged" in codes(merged)
    apart = nofluke.score(gold, [gold[0], *output[1:]])
    assert apart.scores[0].value == 0.25 and "similar-labels" in codes(apart)


def test_label_sets_must_overlap():
    assert "no label in common" in refusal(nofluke.score, ["joy", "fear"], ["0", "1"])


def test_a_sentence_of_another_length_is_located(write):
    message = refusal(
        nofluke.score, write("g", "a O\n\nb B-X\nc O\n"), write("s", "a O\n\nbc B-X\n")
    )
    assert "s, line 3: sentence 2 has 1 tag, but 2 tokens" in message


def test_copies_are_reported():
    result = nofluke.compare(
        list("xyxy"), {"a": list("xyxy"), "b": list("xxxy"), "c": list("xxxy")}
    )
    assert {"equals-gold", "identical-systems", "few-units", "significance-unreachable"} <= codes(
        result
    )


def test_rows_with_other_texts_draw_a_warning():
    gold = [{"text": "one", "label": "x"}, {"text": "two", "label": "y"}]
    assert "inputs-differ" in codes(nofluke.score(gold, [gold[0], gold[0]]))
    assert "inputs-differ" not in codes(nofluke.score(gold, gold))


def test_clusters_from_a_file_a_table_a_column_or_a_list(write):
    gold = write("gold.csv", "id,doc,label\n1,p,x\n2,p,y\n3,q,x\n4,r,y\n")
    output = ["x", "x", "x", "y"]
    forms = [
        "doc",
        write("d.txt", list("ppqr")),
        write("d.csv", "id,doc\n4,r\n3,q\n2,p\n1,p\n"),
        [1, 1, 2, 3],
    ]
    results = [nofluke.score(gold, output, cluster=form) for form in forms]
    assert all(result.scores == results[0].scores and result.n_units == 3 for result in results)
    assert "unused-clusters" in codes(nofluke.score(gold, output))
    assert "3 values for --cluster" in refusal(nofluke.score, gold, output, cluster=[1, 2, 3])
    assert "5" in refusal(nofluke.score, gold, output, cluster=[1, 2, 3, 4, 5])
    assert "Did you mean doc?" in refusal(nofluke.score, gold, output, cluster="docs")
    assert "empty" in refusal(nofluke.score, gold, output, cluster=[1, None, 2, 2])


def test_one_unit_gives_a_score_but_no_interval():
    result = nofluke.compare(REFERENCES, {"a": HYPOTHESES, "b": REFERENCES}, cluster=[1, 1, 1])
    assert result.scores[0].value and result.scores[0].low is None
    assert result.differences[0].p == 1
    assert "undefined-interval" in codes(result)
