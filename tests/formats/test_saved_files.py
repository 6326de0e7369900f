"""Every format, as people really save it, as gold and as a system's output."""

import gzip
import io
import unicodedata

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from formats.specimens import IDS, LABELS, is_text, scored, specimens, table
from sklearn.metrics import accuracy_score
from support import codes, exactly, refusal

import nofluke

TEXT_FORMATS = list(filter(is_text, specimens()))
ACCURACY = exactly(accuracy_score(*LABELS))
SAVINGS = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16 with CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda text: text.encode("utf-16-be"),
    "Windows-1252": lambda text: text.encode("cp1252"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n").encode(),
    "no last newline": lambda text: text.rstrip("\n").encode(),
    "extra newlines": lambda text: f"{text}\n\n".encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def figures(result):
    return result.task, result.n_items, [(s.metric, s.value, s.low) for s in result.scores]


def resaved(name, side, save):
    contents = list(specimens()[name])
    contents[side] = save(contents[side].decode())
    return contents


@pytest.mark.parametrize("name", TEXT_FORMATS)
def test_encodings_and_line_ends_change_nothing(tmp_path, name):
    clean = figures(scored(tmp_path, name, specimens()[name]))
    for saving, save in SAVINGS.items():
        for side in (0, 1):
            assert figures(scored(tmp_path, name, resaved(name, side, save))) == clean, (
                saving,
                side,
            )


@pytest.mark.parametrize("name", TEXT_FORMATS)
@pytest.mark.parametrize("side", [0, 1])
def test_another_unicode_form_is_harmless_or_named(tmp_path, name, side):
    clean = figures(scored(tmp_path, name, specimens()[name]))
    contents = resaved(name, side, lambda text: unicodedata.normalize("NFD", text).encode())
    try:
        result = scored(tmp_path, name, contents)
    except nofluke.InputError as error:
        assert "NFD" in str(error)
    else:
        assert figures(result) == clean or any("NFD" in w.message for w in result.warnings)


@pytest.mark.parametrize(
    "save",
    [
        lambda text, gap: f"Results of May\n\n{text}",
        lambda text, gap: f"Results of May{gap * 2}\n{gap * 2}\n{text}",
        lambda text, gap: f"Which{gap}Given{gap}Verdict\n{text}",
        lambda text, gap: text.replace("\nq3", f"\n\n{gap * 2}\nq3"),
        lambda text, gap: text.replace(f"id{gap}text{gap}", f" ID {gap}Text{gap} "),
        lambda text, gap: text.replace(gap, ";"),
    ],
    ids=["title", "padded title", "two header rows", "empty rows", "header case", "semicolons"],
)
@pytest.mark.parametrize(("name", "gap"), [("labels.csv", ","), ("labels.tsv", "\t")])
@pytest.mark.parametrize("side", [0, 1])
def test_tables_as_spreadsheets_save_them(tmp_path, name, gap, side, save):
    contents = resaved(name, side, lambda text: save(text, gap).encode())
    assert scored(tmp_path, name, contents).scores[0].value == ACCURACY


def test_a_workbook_with_a_title_gaps_and_a_notes_sheet(tmp_path):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Notes").write(0, 0, "Labelled in May")
        sheet = book.add_worksheet()
        sheet.write(0, 1, "Results")
        sheet.write_row(2, 1, [" ID", "Gold Label "])
        for number, row in enumerate(zip(IDS, LABELS[0], strict=True)):
            sheet.write_row(3 + 2 * number, 1, row)
    contents = file.getvalue(), specimens()["labels.xlsx"][1]
    assert scored(tmp_path, "labels.xlsx", contents).scores[0].value == ACCURACY


@pytest.mark.parametrize("kind", [pl.Categorical, pl.Binary, pl.Enum(sorted(set(LABELS[0])))])
def test_parquet_types_of_labels(tmp_path, kind):
    file = io.BytesIO()
    pl.DataFrame({"ID": IDS, "Label": pl.Series(LABELS[0]).cast(kind)}).write_parquet(file)
    contents = file.getvalue(), specimens()["labels.parquet"][1]
    assert scored(tmp_path, "labels.parquet", contents).scores[0].value == ACCURACY


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx", "parquet"])
@pytest.mark.parametrize("kind", [float, str])
@pytest.mark.parametrize("side", [0, 1])
def test_whole_numbers_in_any_type_are_one_id_and_one_label(tmp_path, suffix, kind, side):
    columns = [
        {"id": [7, 8, 9, 10], "label": [0, 1, 1, 0]},
        {"id": [10, 9, 8, 7], "pred": [0, 1, 0, 0]},
    ]
    columns[side] = {name: list(map(kind, cells)) for name, cells in columns[side].items()}
    result = scored(tmp_path, f"t.{suffix}", [table(suffix, **each) for each in columns])
    assert result.scores[0].value == 0.75
    assert ("ids-merged" in codes(result)) == (suffix == "csv" and kind is float)


@pytest.mark.parametrize("suffix", ["csv", "txt"])
@pytest.mark.parametrize("headed", [(0,), (1,), (0, 1)])
def test_the_header_0_above_words_is_no_item(tmp_path, suffix, headed):
    contents = [
        pd.Series(labels).to_csv(index=False, header=side in headed).encode()
        for side, labels in enumerate(LABELS)
    ]
    result = scored(tmp_path, f"labels.{suffix}", contents)
    assert (result.n_items, result.scores[0].value) == (len(IDS), ACCURACY)
    assert "header-assumed" in codes(result)


def test_the_header_0_1_above_ids_and_words_is_no_item(tmp_path):
    frames = (pd.DataFrame(zip(IDS, labels, strict=True)) for labels in LABELS)
    result = scored(tmp_path, "t.csv", [frame.to_csv(index=False).encode() for frame in frames])
    assert (result.n_items, result.scores[0].value) == (len(IDS), ACCURACY)


def test_the_header_0_above_numbers_is_named(tmp_path):
    headed, bare = b"0\n1\n0\n1\n1\n", b"1\n0\n1\n0\n"
    assert "pandas" in refusal(scored, tmp_path, "t.csv", [bare, headed])
    assert "header-assumed" in codes(scored(tmp_path, "t.csv", [headed, b"0\n" + bare]))
    assert "header-assumed" not in codes(scored(tmp_path, "t.csv", [bare, bare]))


@pytest.mark.parametrize(
    ("name", "save", "cause"),
    [
        ("labels.csv", lambda text: f"```csv\n{text}```\n", "code fence"),
        ("labels.json", lambda text: text.replace("}\n]", "},\n]"), "comma after the last"),
        ("labels.json", lambda text: f"// from May\n{text}", "no comments"),
        ("labels.jsonl", lambda text: text.replace('"', "'"), "json.dumps"),
        ("column.csv", lambda text: text.replace("\n", "\n\n", 1), "line 2 counts as an item"),
        ("chances.csv", lambda text: text.replace("yes", "yes.", 1), "differs in spelling"),
        ("column.csv", lambda text: "label\n\n\n", "is empty"),
        ("wmt.sgm", lambda text: text.replace("</seg>", "", 1), "line 2: this <seg>"),
    ],
)
def test_a_refusal_names_the_cause(tmp_path, name, save, cause):
    assert cause in refusal(scored, tmp_path, name, resaved(name, 0, lambda t: save(t).encode()))


@pytest.mark.parametrize(("output", "metric"), [("it’s so far", "wer"), ("it's so\xa0far", "cer")])
def test_marks_that_look_alike_count_as_errors_with_a_warning(output, metric):
    result = nofluke.score(["it's so far"], {"s": [output]}, metrics=metric, task="texts")
    assert result.scores[0].value == exactly({"wer": 1 / 3, "cer": 1 / 11}[metric])
    assert "look-alike-marks" in codes(result)
