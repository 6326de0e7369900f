import numpy as np
import pytest
from sklearn.metrics import f1_score
from support import codes, exactly, refusal, value

import nofluke

GOLD, A, B = np.random.default_rng(0).integers(2, size=(3, 40)).tolist()


@nofluke.metric(bounds=(0, 1))
def same(gold, output):
    return gold == output


@nofluke.metric(kind="batch", bounds=(0, 1))
def all_same(gold, outputs):
    return np.equal(gold, outputs)


@nofluke.metric(score=lambda totals: 2 * totals[0] / totals[1], bounds=(0, 1))
def dice(gold, output):
    return gold * output, gold + output


@pytest.mark.parametrize(
    ("own", "built_in"), [(same, "accuracy"), (all_same, "accuracy"), (dice, "f1")]
)
def test_a_users_metric_gets_the_same_statistics(own, built_in):
    ours, theirs = (
        nofluke.compare(GOLD, {"a": A, "b": B}, metrics=m).differences[0] for m in (own, built_in)
    )
    assert (ours.metric, ours.test) == (own.__name__, theirs.test)
    assert (ours.delta, ours.low, ours.p) == exactly((theirs.delta, theirs.low, theirs.p))


def test_a_corpus_function_by_name(cli, write):
    files = write("gold.txt", GOLD), write("a.txt", A), write("b.txt", B)
    name = "sklearn.metrics:f1_score(average=macro)"
    result = cli("compare", *files, "-m", name, "-m", "macro_f1", "--resamples", 100, "--json").json
    assert result["scores"][0]["metric"] == name
    assert result["scores"][0]["value"] == exactly(f1_score(GOLD, A, average="macro"))
    ours, theirs = result["differences"]
    assert ours["standard_error"] == pytest.approx(theirs["standard_error"], rel=0.25)


def test_a_module_in_the_working_folder(cli, write):
    write(
        "my_metrics.py",
        [
            "import nofluke",
            "@nofluke.metric(higher_is_better=False)",
            "def gap(g, o, scale=1): return scale * abs(len(g) - len(o))",
        ],
    )
    files = write("ref", ["a b c d e"] * 2), write("out", ["a b c d", "a b c d e"])
    for name in ("my_metrics:gap(scale=3)", "my_metrics.py:gap(scale=3)"):
        (score,) = cli("score", *files, "-m", name, "--json").json["scores"]
        assert (score["value"], score["higher_is_better"]) == (3, False)
    assert "Did you mean gap?" in cli("score", *files, "-m", "my_metrics:gaps").err
    assert "ModuleNotFoundError" in cli("score", *files, "-m", "nowhere:gap").err


def test_faults_in_a_users_metric_are_located():
    assert "on item 1: ZeroDivisionError" in refusal(
        value, GOLD, A, nofluke.metric(lambda g, o: 1 / 0)
    )
    assert "no finite number" in refusal(value, GOLD, A, nofluke.metric(lambda g, o: np.nan))
    assert "@nofluke.metric" in refusal(value, GOLD, A, lambda g, o: g == o)
    assert "assumed-direction" in codes(nofluke.score(GOLD, A, metrics=f1_score, resamples=10))


def test_packages_register_metrics_and_formats(write, tmp_path, monkeypatch):
    write(
        "plug.py",
        [
            "import nofluke",
            "hit = nofluke.metric(lambda g, o: g == o)",
            "def read(path): return list(open(path).read())",
        ],
    )
    write("plug-1.dist-info/METADATA", ["Name: plug", "Version: 1"])
    write(
        "plug-1.dist-info/entry_points.txt",
        ["[nofluke.metrics]", "hit = plug:hit", "[nofluke.formats]", "chars = plug:read"],
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert value(write("g.chars", "xyxy"), write("s.chars", "xyyy"), "hit") == 0.75
    assert value(write("g.txt", "xyxy"), write("s.txt", "xyyy"), "hit", format="chars") == 0.75
    assert "hit" in [info.name for info in nofluke.list_metrics()]
