import csv
from html.parser import HTMLParser

import numpy as np
import pytest
from support import refusal

import nofluke

NAME = "=<script>&%_|[bold]\x1b[31m"


@pytest.fixture
def result():
    return nofluke.compare([0, 1] * 20, {NAME: [0, 0, 1, 1] * 10, "new": [0, 1] * 19 + [1, 1]})


def saved(result, tmp_path, extension):
    result.save(tmp_path / f"r.{extension}")
    return (tmp_path / f"r.{extension}").read_text()


def test_names_stay_text_everywhere(result, tmp_path):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(saved(result, tmp_path, "html") + result._repr_html_())
    assert "table" in tags and "script" not in tags
    assert r"=\<script\>\&%\_\|\[bold\]" in saved(result, tmp_path, "md")
    assert r"\&\%\_\textbar{}{[}bold{]}" in saved(result, tmp_path, "tex")
    first = next(csv.DictReader(saved(result, tmp_path, "csv").splitlines()))
    assert (first["system"], first["value"]) == ("'" + NAME, "0.5")
    assert "[bold]" in str(result) and "\x1b" not in str(result)


def test_the_answer_comes_first_with_the_winner_as_subject():
    gold, good, bad = [0, 1] * 20, [0, 1] * 19 + [1, 1], [0, 0, 1, 1] * 10
    for systems in ({"old": bad, "new": good}, {"new": good, "old": bad}):
        assert str(nofluke.compare(gold, systems)).startswith(
            "new beats old on accuracy by 47.5 points (95% CI 28."
        )


def test_inconclusive_is_not_called_the_same():
    text = " ".join(str(nofluke.compare(scores={"a": [0, 1] * 20, "b": [1, 0] * 20})).split())
    assert text.startswith("Inconclusive") and "can detect a difference of about" in text
    assert "same" not in text


@pytest.mark.parametrize("n_systems", [1, 2, 5, 6])
def test_it_fits_80_columns_and_ranks_above_five_systems(n_systems):
    gold, *outputs = np.random.default_rng(0).integers(3, size=(n_systems + 1, 50))
    systems = {f"a-system-name-{i}": output for i, output in enumerate(outputs)}
    text = str(
        nofluke.compare(gold, systems, metrics=["accuracy", "macro_f1", "balanced_accuracy"])
    )
    assert max(map(len, text.splitlines())) <= 80
    assert ("groups" in text) == (n_systems > 5)


def test_a_failed_save_leaves_nothing(result, tmp_path):
    (tmp_path / "taken.json").mkdir()
    assert "cannot write" in refusal(result.save, tmp_path / "taken.json")
    assert ".html" in refusal(result.save, tmp_path / "r.doc")
    assert [path.name for path in tmp_path.iterdir()] == ["taken.json"]
