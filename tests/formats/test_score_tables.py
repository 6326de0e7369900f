import json

import pytest
from support import codes, exactly, refusal

import nofluke

A, B = [0.5, 0.25, 1.5], [1, 0, 0.5]
LONG = [(s, i, v) for s, values in (("a", A), ("b", B)) for i, v in enumerate(values)]


@pytest.mark.parametrize(
    "files",
    [
        {"a.txt": A, "b.txt": B},
        {
            "wide.csv": [
                "id,a,b",
                *(f"q{i},{a},{b}" for i, (a, b) in enumerate(zip(A, B, strict=True))),
            ]
        },
        {"wide.csv": ["a;b", *(f"{a};{b}".replace(".", ",") for a, b in zip(A, B, strict=True))]},
        {"long.tsv": ["model\titem\tcomet", *("\t".join(map(str, row)) for row in LONG)]},
        {"long.jsonl": [json.dumps({"system": s, "id": i, "bleurt": v}) for s, i, v in LONG]},
        {
            "a.json": json.dumps(dict(enumerate(A))),
            "b.csv": ["id,score", "2,0.5", "1,fail", "0,True"],
        },
    ],
)
def test_layouts(write, files):
    result = nofluke.compare(scores=[write(name, content) for name, content in files.items()])
    assert {s.system: s.value for s in result.scores} == exactly({"a": 0.75, "b": 0.5})
    assert (result.task, result.n_items, result.scores[0].metric) == ("scores", 3, "mean")


def test_repeats_are_one_unit(write):
    path = write(
        "m.csv", ["id,correct", *(f"q{q},{int(q < 2)}" for q in range(4) for _ in range(5))]
    )
    result = nofluke.score(scores=path)
    assert (result.n_units, result.scores[0].value) == (4, 0.5)
    assert result.scores[0].standard_error == pytest.approx(0.2887, abs=5e-5)


def test_each_item_weighs_the_same_however_often_it_was_repeated(write):
    assert (
        nofluke.score(scores=write("m.csv", "id,score\na,1\na,1\na,1\nb,0\n")).scores[0].value
        == 0.5
    )


def test_filters_are_not_repeats(write):
    rows = [
        f"{q},{name},{int(q < right)}"
        for name, right in (("strict", 1), ("loose", 3))
        for q in range(4)
    ]
    result = nofluke.score(scores=write("m.csv", ["id,filter,score", *rows]))
    assert {s.metric: s.value for s in result.scores} == {
        "mean(of=strict)": 0.25,
        "mean(of=loose)": 0.75,
    }
    assert result.n_units == 4


def test_one_id_in_two_benchmarks_is_two_items(write):
    assert nofluke.score(scores=write("m.csv", "task,id,score\nx,1,1\ny,1,0\ny,2,0\n")).n_items == 3


def test_gaps_are_an_error_or_count_as_wrong(write):
    gap = write("wide.csv", "id,a,b\nx,1,1\ny,1,\n")
    assert "line 3" in refusal(nofluke.compare, scores=gap)
    absent = write("long.csv", "model,id,score\na,x,1\na,y,1\nb,x,1\nb,z,1\n")
    assert "'z'" in refusal(nofluke.compare, scores=absent)
    for path, means in ((gap, [1, 0.5]), (absent, [2 / 3, 2 / 3])):
        result = nofluke.compare(scores=path, missing="wrong")
        assert [s.value for s in result.scores] == exactly(means)
        assert "missing-items" in codes(result)


@pytest.mark.parametrize("cell", ["inf", "high", "1,234", "5%", "1_0"])
def test_what_is_no_number(write, cell):
    assert "line 2" in refusal(nofluke.score, scores=write("a.txt", ["1", cell, "2"]))


def test_direction_decides_the_verdict():
    scores = {"a": list(range(30)), "b": list(range(2, 32))}
    assert nofluke.compare(scores=scores).differences[0].verdict == "better"
    flipped = nofluke.compare(scores=scores, metrics="mean(higher_is_better=false)")
    assert flipped.differences[0].verdict == "worse"


def test_a_total_row_or_an_empty_column_does_not_pass_unnoticed(write):
    assert "line 4" in refusal(nofluke.score, scores=write("t.csv", "id,a\nx,1\ny,2\nTotal,3\n"))
    assert "columns-left-out" in codes(nofluke.score(scores=write("e.csv", "id,a,b\nx,1,\ny,2,\n")))
