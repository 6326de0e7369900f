import re

import pytest
from support import DATA, by_system, exactly, expected, needs_data, needs_wordnet, value, values

import nofluke

pytestmark = needs_data


def test_dependencies():
    for path, case in expected("ud")["systems"].items():
        wanted = {
            f"{name.lower()}(measure={measure})": scores[measure]
            for name, scores in case["metrics"].items()
            for measure in ("precision", "recall", "f1", "aligned_accuracy")
            if scores[measure] is not None
        }
        assert values(DATA / "ud" / case["gold"], DATA / "ud" / path, *wanted) == exactly(
            list(wanted.values())
        )


EVALB = {
    "Bracketing Recall": "bracket_recall",
    "Bracketing Precision": "bracket_precision",
    "Bracketing FMeasure": "bracket_f1",
    "Complete match": "complete_match",
    "Average crossing": "crossing_brackets",
    "No crossing": "no_crossing",
    "2 or less crossing": "two_or_less_crossing",
    "Tagging accuracy": "tagging_accuracy",
}


@pytest.mark.parametrize(("part", "option"), [("all", ""), ("length_up_to_40", ",max_length=40")])
def test_constituency(part, option):
    for case in expected("trees")["cases"]:
        params = "collins" if case["params"] == "COLLINS.prm" else DATA / "trees" / case["params"]
        names = [f'{name}(params="{params}",skip=true{option})' for name in EVALB.values()]
        scores = nofluke.score(
            DATA / "trees" / case["gold"], DATA / "trees" / case["test"], metrics=names
        ).scores
        printed = [float(f"{s.value * (100 if s.percent else 1):.2f}") for s in scores]
        assert printed == [case[part][key] for key in EVALB]
        counts = [scores[2].details[key] for key in ("mismatched", "failed", "valid")]
        assert counts == [
            case[part][f"Number of {kind} sentence"] for kind in ("Error", "Skip", "Valid")
        ]


def test_ter():
    folder = DATA / "mt/wmt22-en-de"
    result = nofluke.score(folder / "ref.de", sorted(folder.glob("systems/*")), metrics="ter")
    theirs = expected("mt")["sets"][folder.name]["systems"]
    assert {s.system: s.value for s in result.scores} == exactly(
        {k: v["ter"]["score"] for k, v in theirs.items()}
    )


@pytest.mark.parametrize("system", ["sys1", "sys2"])
def test_rouge(system):
    theirs = expected("summarization")["systems"][system]
    paths = [DATA / f"summarization/sum.{name}.eng" for name in ("ref", system)]
    lines = [path.read_text().splitlines() for path in paths]
    joined = [["\n".join(side[i : i + 4]) for i in range(0, 2000, 4)] for side in lines]
    for key, inputs in (
        ("no_stemming", paths),
        ("stemming", paths),
        ("no_stemming_4_lines_joined", joined),
    ):
        wanted = {
            f"{name}(measure={measure},stem={key == 'stemming'})": score
            for name, scores in theirs[f"rouge_{key}"].items()
            for measure, score in scores.items()
        }
        assert values(*inputs, *wanted) == exactly(list(wanted.values()))


@pytest.mark.parametrize("system", ["sys1", "sys2"])
@pytest.mark.parametrize(
    ("key", "name"),
    [
        ("meteor_exact_stem", "meteor(wordnet=none)"),
        pytest.param("meteor_exact_stem_wordnet", "meteor", marks=needs_wordnet),
    ],
)
def test_meteor(system, key, name):
    paths = [DATA / f"summarization/sum.{side}.eng" for side in ("ref", system)]
    assert value(*paths, name) == exactly(expected("summarization")["systems"][system][key])


def test_speech():
    for system, cases in expected("asr")["systems"].items():
        for case, theirs in cases.items():
            names = {
                name: f"{name}(lowercase={case == 'lowercased'})"
                for name in ("wer", "mer", "wil", "cer")
            }
            scores = nofluke.score(
                DATA / "asr/ref.txt", DATA / f"asr/{system}.txt", metrics=list(names.values())
            ).scores
            assert [s.value for s in scores] == exactly([theirs[name] for name in names])
            assert all(
                scores[0].details[k] == theirs[k]
                for k in ("substitutions", "deletions", "insertions", "hits")
            )


def test_question_answering():
    theirs = expected("qa")
    for system, scores in theirs["systems"].items():
        result = nofluke.score(
            DATA / f"qa/{system}.jsonl",
            metrics=["exact_match", "token_f1", "exact_match(keep_empty=true)"],
        )
        wanted = [scores[key] for key in ("exact_match", "f1", "exact_match_keeping_empty_golds")]
        assert [100 * s.value for s in result.scores] == exactly(wanted)
    for pair in theirs["mcnemar_exact_on_exact_match"]:
        result = nofluke.compare(None, [DATA / f"qa/{pair[side]}.jsonl" for side in "ab"])
        assert result.differences[0].p == pytest.approx(pair["p"], rel=1e-9, abs=0)


def test_language_models():
    for system, theirs in expected("lm")["systems"].items():
        ours = values(
            DATA / "lm/ll_test.txt",
            DATA / f"lm/ll_test.{system}.likelihood",
            "perplexity",
            "cross_entropy",
            "bits_per_word",
        )
        assert ours == exactly(
            [theirs[key] for key in ("perplexity", "nats_per_token", "bits_per_token")]
        )


TREC = {
    "map": "map",
    "P_10": "precision@10",
    "recip_rank": "mrr",
    "recall_100": "recall@100",
    "Rprec": "r_precision",
    "bpref": "bpref",
}


def test_search():
    for case in expected("retrieval")["cases"]:
        names = {key: f"{name}(level={case['relevance_level']})" for key, name in TREC.items()}
        names |= {"ndcg_cut_10": "ndcg@10", "ndcg": "ndcg"}
        ours = values(
            DATA / "retrieval" / case["qrels"], DATA / "retrieval" / case["run"], *names.values()
        )
        assert ours == exactly([case["mean"][key] for key in names])


def test_the_published_interpolated_precision():
    folder = DATA / "retrieval/trec_eval"
    theirs = re.findall(r"iprec_at_recall\S+\s+all\s+(\S+)", (folder / "out.test").read_text())
    (curve,) = nofluke.score(
        folder / "qrels.test.with-comments", folder / "results.test", curves=True
    ).curves
    assert [f"{y:.4f}" for y in curve.y] == theirs


def test_scored_classifiers():
    names = {
        "log_loss": "log_loss",
        "roc_auc": "roc_auc",
        "roc_auc_ovr_macro": "roc_auc",
        "average_precision": "average_precision",
        "brier": "brier",
    }
    for task, theirs in expected("classification")["tasks"].items():
        folder = DATA / "classification" / task
        for system in ("logreg", "naive_bayes"):
            wanted = {
                name: theirs["systems"][system][key]
                for key, name in names.items()
                if key in theirs["systems"][system]
            }
            ours = values(
                folder / "test_labels.txt", folder / f"predictions/{system}.proba.tsv", *wanted
            )
            assert ours == exactly(list(wanted.values()))


def test_partial_spans():
    schemes = {"strict": "exact", "exact": "boundary", "ent_type": "type", "partial": "partial"}
    for path, theirs in expected("ner")["systems"].items():
        wanted = {
            f"span_{measure}(match={match},greedy=true)": theirs["nervaluate"][scheme][measure]
            for scheme, match in schemes.items()
            for measure in ("precision", "recall", "f1")
        }
        assert values(
            DATA / "ner/emerging.test.annotated", DATA / "ner" / path, *wanted
        ) == exactly(list(wanted.values()))


def test_coreference():
    for case in expected("coref")["cases"].values():
        wanted = {"conll_f1": case["scorer"]["conll_f1"]} | {
            f"{ours}_{measure}": case["scorer"][theirs][measure]
            for ours, theirs in (("muc", "muc"), ("b3", "bcub"), ("ceafe", "ceafe"))
            for measure in ("precision", "recall", "f1")
        }
        ours = values(DATA / "coref" / case["key"], DATA / "coref" / case["response"], *wanted)
        assert ours == exactly(list(wanted.values())), case["response"]


def test_benchmark_logs():
    for kind, key in (("inspect", "recomputed"), ("lm-eval", "recomputed_from_these_rows")):
        for path, theirs in expected("llm")[kind].items():
            if key not in theirs:
                with pytest.raises(nofluke.InputError, match="no scored samples"):
                    nofluke.score(DATA / "llm" / kind / path)
                continue
            (score,) = by_system(nofluke.score(DATA / "llm" / kind / path)).values()
            assert [score.value, score.standard_error] == exactly(list(theirs[key].values()))
