import pytest
from support import DATA, codes, exactly, expected, needs_data

import nofluke

pytestmark = needs_data
FOLDER = DATA / "agreement"


def agree(path, **options):
    result = nofluke.agree(path, ceiling=False, **options)
    pairs = {
        "|".join(sorted((p.a, p.b))): {c.name: c.value for c in p.coefficients}
        for p in result.pairs
    }
    return {c.name: c.value for c in result.coefficients}, pairs


@pytest.mark.parametrize(("name", "tolerance"), [("rte", 0.005), ("web", 0.02)])
def test_crowd(name, tolerance):
    known = expected("crowd")["sets"][name]
    labels, gold = DATA / "crowd" / name / "labels.tsv", DATA / "crowd" / name / "gold.tsv"
    values, _ = agree(labels)
    assert values["krippendorff_alpha"] == exactly(known["krippendorff_alpha_nominal"])
    assert values["fleiss_kappa"] == (known["fleiss_kappa"] and exactly(known["fleiss_kappa"]))
    if ordinal := known.get("krippendorff_alpha_ordinal"):
        assert agree(labels, level="ordinal")[0]["krippendorff_alpha"] == exactly(ordinal)
    truth = dict(line.split() for line in gold.read_text().splitlines())
    votes = [row for row in nofluke.aggregate(labels).labels if row.item in truth]
    assert sum(row.tie for row in votes) == known["majority_vote"]["tied_items"]
    right = sum(row.label == truth[row.item] for row in votes if not row.tie)
    assert right == known["majority_vote"]["correct_untied"]
    for method in ("dawid-skene", "mace"):
        accuracy = nofluke.aggregate(labels, method=method, gold=gold).test.value
        assert accuracy >= known["dawid_skene"]["default"]["accuracy"] - tolerance


def test_a_wide_table_with_gaps():
    known, path = expected("agreement")["nominal"], FOLDER / "nominal/NQ301_human.tsv"
    values, pairs = agree(path)
    assert values["krippendorff_alpha"] == exactly(known["alpha_nominal_all_three"])
    for pair, theirs in known["pairs"].items():
        assert pairs[pair] == exactly({key: theirs[key] for key in pairs[pair]})
    two, _ = agree(path, label_column=["annotator1", "annotator2"])
    assert two["fleiss_kappa"] == exactly(known["fleiss_kappa_annotators_1_2"])
    assert two["krippendorff_alpha"] == exactly(known["alpha_nominal_annotators_1_2"])


@pytest.mark.parametrize("column", ["valence", "arousal", "dominance"])
def test_ratings(column):
    import polars as pl

    known, path = expected("agreement")["ordinal"][column], FOLDER / "ordinal/ratings_long.csv"
    for level in ("nominal", "ordinal", "interval", "ratio"):
        values, _ = agree(path, label_column=column, level=level)
        assert values["krippendorff_alpha"] == exactly(known[f"alpha_{level}"])
    assert values["fleiss_kappa"] == exactly(known["fleiss_kappa"])
    assert values["raw_agreement"] == exactly(known["mean_pairwise_raw_agreement"])
    for pair, theirs in known["pairs"].items():
        rows = pl.read_csv(path).filter(pl.col("rater").is_in(pair.split("|")))
        ours, _ = agree(rows, label_column=column, level="ordinal")
        assert [ours[f"cohen_kappa{w}"] for w in ("", "_linear", "_quadratic")] == exactly(
            [theirs[f"cohen_{w}"] for w in ("kappa", "linear", "quadratic")]
        )


def test_mechanical_turk():
    names = {"alpha_nominal": "krippendorff_alpha", "mean_pairwise_raw_agreement": "raw_agreement"}
    path, known = FOLDER / "mturk/esnli.csv", expected("agreement")["mturk"]
    for question in (key for key in known if key.startswith("Answer.")):
        values, pairs = agree(path, label_column=question)
        assert ("cohen_kappa" in values, pairs) == (False, {})
        values["alpha_ordinal"] = agree(path, label_column=question, level="ordinal")[0][
            "krippendorff_alpha"
        ]
        for name in known[question].keys() - {"missing"}:
            assert values[names.get(name, name)] == exactly(known[question][name])


def test_label_studio_and_brat():
    known, export = expected("agreement"), FOLDER / "label-studio/LEOKA_team_2.json"
    for path, theirs in (
        (export, known["label-studio"]["spans"]),
        (FOLDER / "brat", known["brat"]),
    ):
        values, pairs = agree(path, task="spans")
        assert values["span_f1"] == exactly(theirs["mean_pairwise_f1"])
        for pair, own in theirs["pairs"].items():
            assert list(pairs[pair].values()) == exactly([own["f1"], own["f1_unlabelled"]])
    for level in ("masi", "jaccard"):
        alpha = agree(export, label_column="Category", level=level)[0]["krippendorff_alpha"]
        assert alpha == exactly(known["label-studio"]["taxonomy"][f"alpha_{level}"])


def test_doccano():
    from nofluke.formats.judgements.read import read_judgements

    for name, known in expected("agreement")["doccano"].items():
        read = read_judgements({"x": FOLDER / "doccano" / name})
        count = sum(map(len, read.values)) if read.kind == "spans" else len(read)
        users = list(map(int, read.annotators)) if read.identified else []
        assert {"documents": len(read.items), "annotations": count, "users": users} == known


def test_preferences():
    known, folder = expected("preferences"), DATA / "preferences/llmfao"
    for name, theirs in known["files"].items():
        for ties, key in (("half", "half"), ("drop", "dropped")):
            result = nofluke.rank(folder / name, ties=ties)
            strengths = theirs[f"bradley_terry_log_strength_ties_{key}"]
            assert {s.system: s.strength for s in result.scores} == pytest.approx(
                strengths, abs=1e-6
            )
            assert "unused-clusters" in codes(result)
        if alpha := theirs.get("krippendorff_alpha_nominal"):
            assert result.agreement.value == exactly(alpha)
    result = nofluke.correlate(*(folder / name for name in known["files"]), resamples=100)
    ours = {c.measure: c.value for c in result.correlations if c.level == "system"}
    assert [ours["spearman"], ours["kendall"]] == exactly(
        list(known["crowd_vs_gpt4_ties_half"].values())
    )
