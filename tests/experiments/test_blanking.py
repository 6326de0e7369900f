from pathlib import Path

import polars as pl
import pytest
from support import codes

import nofluke

WORD = "1\tgo\tgo\t{}\tVB\t_\t{}\t{}\t{}\t_\n\n"
# An item with its answer, and without.
FILES = {
    "a.csv": ("text,label\r\n", '"a, ""b""\nyes N",yes\r\n', '"a, ""b""\nyes N",_\r\n'),
    "b.csv": ("label;text\n", '"yes";a, b N\n', "_;a, b N\n"),
    "a.tsv": ("text\tlabel\tnote\n", '"a b N\tyes\t1\n', '"a b N\t_\t1\n'),
    "a.jsonl": ("", '{"text": "a N", "label": "yes"}\n', '{"text": "a N", "label": null}\n'),
    "a.txt": ("", "__label__yes a b N\n", "__label___ a b N\n"),
    "a.conll": ("", "# id = N\nO X B-PER\naN Y O\n\n", "# id = N\nO X _\naN Y _\n\n"),
    "a.conllu": ("", WORD.format("X", 0, "root", "_"), WORD.format("_", 0, "root", "_")),
}
KEEP = ["{python}", "-c", "import shutil, sys; shutil.copy(sys.argv[1], 'seen'); exit(1)"]


def seen_by_a_command(data, placeholder="{input}", **options):
    with pytest.raises(nofluke.InputError, match="status 1"):
        nofluke.cross_validate([*KEEP, placeholder, "{input}"], data, dev=data, **options)
    return Path("seen").read_bytes()


@pytest.mark.parametrize("name", FILES)
def test_a_command_sees_answers_only_for_training(write, name):
    head, *items = FILES[name]
    whole, blank = (
        (head + "".join(item.replace(" N", f" {n}") for n in range(8))).encode() for item in items
    )
    assert seen_by_a_command(write(name, whole)) == blank
    assert seen_by_a_command(name, "{train}") == whole


def test_a_parser_sees_tags_but_no_heads(write):
    data = write("a.conllu", WORD.format("X", 0, "root", "0:root").encode())
    assert seen_by_a_command(data, metrics="las").decode() == WORD.format("X", "_", "_", "_")


def test_parquet_is_blanked(write):
    pl.DataFrame({"text": ["a b", "c d"], "label": [0, 1]}).write_parquet("a.parquet")
    assert pl.read_parquet(seen_by_a_command("a.parquet")).rows() == [("a b", None), ("c d", None)]


def test_texts_from_python_with_a_file_of_answers(write):
    seen = seen_by_a_command((["a b", "c d"], write("gold.txt", ["yes", "no"])))
    assert seen == b'{"input": "a b"}\n{"input": "c d"}\n'


def test_answers_that_stay_are_warned_of(write):
    data = write("a.json", '[{"text": "a b", "label": "x"}, {"text": "c d", "label": "y"}]')
    command = ["{python}", "-c", "print('x\\ny')", "{input}"]
    assert {"gold-in-input", "equals-gold"} <= {
        *codes(nofluke.cross_validate(command, data, dev=data))
    }


def test_test_items_in_the_dev_set_are_warned_of():
    train, held = (["a b", "c d"], ["x", "y"]), (["e f", "g h"], ["x", "y"])
    result = nofluke.cross_validate(
        lambda x, y, inputs: ["x", "x"], train, dev=held, test_set=held, final=True
    )
    assert ["dev set" in n.message for n in result.warnings if n.code == "leakage"] == [True]
