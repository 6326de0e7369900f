import json

import numpy as np
import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from support import codes, exactly, refusal, value, values

import nofluke

documents = st.sampled_from([f"d{n}" for n in range(12)])
queries = st.lists(
    st.tuples(
        st.dictionaries(documents, st.integers(0, 3), min_size=1),
        st.dictionaries(documents, st.integers(-2, 3).map(float), min_size=1),
    ),
    min_size=1,
    max_size=4,
)
NAMES = {
    "map": "map(",
    "map_cut_5": "map@5(",
    "P_5": "precision@5(",
    "set_P": "precision(",
    "recall_5": "recall@5(",
    "set_F": "f1(",
    "recip_rank": "mrr(",
    "Rprec": "r_precision(",
    "bpref": "bpref(",
    "iprec_at_recall_0.30": "interpolated_precision(recall=0.3,trec_eval=9,",
}


@given(queries, st.integers(1, 2))
def test_equal_to_trec_eval(items, level):
    qrels, run = ({f"q{n}": item[side] for n, item in enumerate(items)} for side in (0, 1))
    names = {key: f"{name}level={level})" for key, name in NAMES.items()} | {
        "ndcg": "ndcg",
        "ndcg_cut_5": "ndcg@5",
    }
    asked = {key.removesuffix("_0.30") for key in names}
    theirs = pytrec_eval.RelevanceEvaluator(qrels, asked, relevance_level=level).evaluate(run)
    assert values(qrels, run, *names.values()) == exactly(
        [np.mean([q[key] for q in theirs.values()]) for key in names]
    )


def test_an_unanswered_query_scores_zero_and_an_unjudged_one_is_left_out(write):
    result = nofluke.score(
        write("qrels", "q1 0 d1 1\nq2 0 d2 1\n"),
        write("run", "q1 Q0 d1 1 0.5 x\nq9 Q0 d1 1 0.5 x\n"),
    )
    assert (result.scores[0].metric, result.scores[0].value, result.unit) == ("map", 0.5, "query")
    assert {"missing-items", "unjudged-queries"} <= codes(result)


@pytest.mark.parametrize("order", ["123", "321", "213"])
def test_ties_follow_trec_eval_in_any_row_order(write, order):
    run = write("run", [f"q Q0 d{n} {rank} 0.5 x" for rank, n in enumerate(order)])
    result = nofluke.score(write("qrels", "q 0 d1 1\n"), run, metrics=["mrr", "ndcg"])
    assert [s.value for s in result.scores] == exactly([1 / 3, 0.5])
    assert "tied-scores" in codes(result)


@pytest.mark.parametrize(
    ("name", "qrels"),
    [
        ("qrels.json", json.dumps({"q": {"d1": 1, "d2": 3, "d9": 2}})),
        ("qrels.tsv", "query-id\tcorpus-id\tscore\nq\td1\t1\nq\td2\t3\nq\td9\t2\n"),
        ("qrels", "# judged\nq 0 d1 1\n\nq\t0\td2\t3\nq 0 d9 2"),
    ],
)
def test_unretrieved_relevant_documents_count(write, name, qrels):
    ours = values(
        write(name, qrels), write("run.json", '{"q": ["d1", "d2"]}'), "map", "precision@5", "ndcg"
    )
    assert ours == pytest.approx([0.6667, 0.4, 0.6075], abs=5e-5)


def test_exponential_gain():
    theirs = (1 + 7 / np.log2(3)) / (7 + 1 / np.log2(3))
    assert value({"q": {"a": 1, "b": 3}}, {"q": ["a", "b"]}, "ndcg(gain=exponential)") == exactly(
        theirs
    )


@pytest.mark.parametrize(
    ("line", "fragment"),
    [
        ("q Q0 d2 2 x", "line 2: 5 fields"),
        ("q Q0 d2 2 high x", "line 2: 'high'"),
        ("q Q0 d1 2 0.1 x", "line 2: query q lists"),
        ("q Q0 d2 2 nan x", "line 2"),
    ],
)
def test_bad_run_lines(write, line, fragment):
    assert fragment in refusal(
        nofluke.score, write("qrels", "q 0 d1 1\n"), write("run", ["q Q0 d1 1 0.5 x", line])
    )


def test_swapped_files_are_noticed(write):
    assert "swapped" in refusal(
        nofluke.score, write("a", "q Q0 d1 1 0.5 x\n"), write("b", "q 0 d1 1\n")
    )
