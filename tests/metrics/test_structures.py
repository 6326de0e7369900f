"""Dependency trees, constituency trees, partial spans and coreference."""

import io
from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nervaluate import Evaluator
from support import codes, exactly, refusal, value, values
from udtools import udeval

import nofluke

seeds = st.integers(0, 100_000)
UD_NAMES = [
    "Tokens",
    "Sentences",
    "Words",
    "UPOS",
    "XPOS",
    "UFeats",
    "AllTags",
    "Lemmas",
    "UAS",
    "LAS",
    "CLAS",
    "MLAS",
    "BLEX",
]


def random_treebank(rng, text):
    """A random split of the text into sentences, tokens and words, with random trees."""
    cuts = [0, *(i for i in range(1, len(text)) if rng.random() < 0.7), len(text)]
    tokens = [text[a:b] for a, b in pairwise(cuts)]
    lines = []
    while tokens:
        size = rng.integers(3, 7)
        sentence, tokens, n = tokens[:size], tokens[size:], 0
        for token in sentence:
            words = rng.choice(list("abA"), rng.integers(2, 4)) if rng.random() < 0.25 else [token]
            if len(words) > 1:
                lines.append(f"{n + 1}-{n + len(words)}\t{token}" + "\t_" * 8)
            for word in words:
                pick = [
                    rng.choice(c)
                    for c in (
                        ["_", "x", "y"],
                        ["N", "N", "V"],
                        ["p", "q"],
                        ["_", "Case=A", "Odd=B|Case=A"],
                    )
                ]
                relation = rng.choice(["obj", "obj:x", "det", "punct"]) if n else "root"
                head = max(1, n - rng.integers(2)) if n else 0
                n += 1
                lines.append("\t".join(map(str, [n, word, *pick, head, relation, "_", "_"])))
            if rng.random() < 0.1:
                lines.append(f"{n}.1\tgap" + "\t_" * 8)
        lines.append("")
    return "\n".join(lines) + "\n"


@settings(max_examples=150)
@given(seed=seeds, measure=st.sampled_from(["f1", "precision", "recall"]))
def test_dependencies_equal_the_ud_scorer(write, seed, measure):
    rng = np.random.default_rng(seed)
    text = "".join(rng.choice(list("abA"), 25))
    gold, output = random_treebank(rng, text), random_treebank(rng, text)
    theirs = udeval.evaluate(
        *(udeval.load_conllu(io.StringIO(side), "", {}) for side in (gold, output))
    )
    ours = values(
        write("g", gold), write("s", output), *(f"{n.lower()}(measure={measure})" for n in UD_NAMES)
    )
    assert ours == exactly([getattr(theirs[name], measure) for name in UD_NAMES])


def conllu(*words):
    return (
        "".join("{}\t{}\t_\t{}\t_\t_\t{}\t{}\t_\t_\n".format(*word.split()) for word in words)
        + "\n"
    )


VOY = [
    "1 voy VERB 0 root",
    "2-3 al _ _ _",
    "2 a ADP 4 case",
    "3 el DET 4 det",
    "4 mar NOUN 1 obl:arg",
]


def test_multiword_tokens_and_subtypes(write):
    output = conllu(*VOY[:2], "2 a ADP 1 case", VOY[3], "4 mar NOUN 1 obl")
    result = nofluke.score(
        write("g", conllu(*VOY)),
        write("s", output),
        metrics=["uas", "las", "las(subtypes=true)", "accuracy"],
    )
    assert (result.n_tokens, [s.value for s in result.scores]) == (4, [0.75, 0.75, 0.5, 1])


@pytest.mark.parametrize("tag", ["PUNCT", "Fp"])
def test_punctuation_off_and_marked_documents(write, tag):
    gold = write("g", ("# newdoc\n" + conllu("1 go V 0 root", f"2 ! {tag} 1 punct") * 2) * 3)
    output = write("s", conllu("1 go V 0 root", "2 ! N 1 obj").replace("\t", " ") * 6)
    result = nofluke.score(gold, output, metrics=["las", "las(punctuation=false)"])
    assert (result.n_units, [s.value for s in result.scores]) == (3, [0.5, 1])


@pytest.mark.parametrize(
    ("last", "fragment"),
    [
        ("4 mar NOUN 9 obl", "s.conllu, line 6: the head '9'"),
        ("4 mar NOUN x obl", "line 6: the head 'x'"),
        ("4 mar NOUN 2 obl", "cycle"),
        ("5 mar NOUN 1 obl", "line 6: the word number '5'"),
        ("4 mer NOUN 1 obl", "s.conllu, line 6, goes on with 'er'"),
        ("4 mar NOUN _ _", "need a head"),
    ],
)
def test_bad_dependency_trees(write, last, fragment):
    output = write("s.conllu", "# text\n" + conllu(*VOY[:4], last))
    assert fragment in refusal(value, write("g", conllu(*VOY)), output, "las")


DOGS, CATS = "(S (NP (N dogs)) (VP (V bark)))", "(S (NP (N cats)) (VP (V nap)))"
PARSEVAL = ("bracket_precision", "bracket_recall", "bracket_f1")


@pytest.mark.parametrize("failure", ["", "(())"])
def test_failed_parses_stay_in_the_denominator(write, failure):
    gold, output = write("g", [DOGS, CATS]), write("s", [DOGS, failure])
    result = nofluke.score(gold, output, metrics=[*PARSEVAL, "bracket_f1(skip=true)"])
    assert [s.value for s in result.scores] == exactly([1, 0.5, 2 / 3, 1])
    assert result.scores[2].details["failed"] == 1 and "failed-parses" in codes(result)


def test_other_words_and_broken_trees_are_located(write):
    gold = write("g", [DOGS, CATS])
    assert "s, sentence 2" in refusal(nofluke.score, gold, write("s", [DOGS, DOGS]))
    for broken in (CATS[:-1], CATS + ")", "(S (NP cats nap))"):
        assert "s, line 2" in refusal(nofluke.score, gold, write("s", [DOGS, broken]))
        assert "s, line 1" in refusal(nofluke.score, gold, write("s", [broken, CATS]))


def test_trees_on_many_lines(write):
    gold = write("g", "\n".join(tree.replace(" (", "\n  (") for tree in (DOGS, CATS)))
    assert value(gold, write("s", [DOGS, CATS.replace("VP", "NP")]), "bracket_f1") == exactly(5 / 6)
    assert (
        value(gold, write("s", [DOGS, CATS.replace("VP", "NP")]), "bracket_f1(labeled=false)") == 1
    )


def test_a_disputed_quote_mark_is_put_back(write):
    gold, output = ["(S (NP (N dogs) (POS ')) (V bark))"], ["(S (NP (N dogs)) ('' ') (V bark))"]
    params = write("new.prm", ["DELETE_LABEL ''", "QUOTE_LABEL ''", "QUOTE_LABEL POS"])
    assert values(gold, output, f"bracket_f1(params={params})", "bracket_f1") == [0.5, 0]
    assert "line 1" in refusal(
        value, gold, output, f"bracket_f1(params={write('bad.prm', 'NO 1')})"
    )


def test_very_deep_trees(write):
    tree = "(X (w a) " * 20_000 + ")" * 20_000
    assert value(write("g", [tree]), write("s", [tree]), "bracket_f1") == 1
    chain = conllu(*(f"{n} a X {n - 1} dep" for n in range(1, 20_000)))
    assert value(write("g", chain), write("s", chain), "las") == 1


def random_tree(rng, start, end, brackets):
    if end - start == 1 and rng.random() < 0.7:
        return f"(t w{start})"
    brackets.append((label := rng.choice(["A", "B"]), start, end))
    cuts = [start, *(i for i in range(start + 1, end) if rng.random() < 0.4), end]
    return f"({label} {' '.join(random_tree(rng, a, b, brackets) for a, b in pairwise(cuts))})"


@given(seeds)
def test_brackets_equal_their_definition(seed):
    rng, ours, its = np.random.default_rng(seed), [], []
    gold, output = random_tree(rng, 0, 9, ours), random_tree(rng, 0, 9, its)
    matched = sum(min(ours.count(b), its.count(b)) for b in set(its))
    crossing = sum(any(a < s < b < e or s < a < e < b for _, a, b in ours) for _, s, e in its)
    theirs = [matched / len(its), matched / len(ours), crossing]
    assert values([gold], [output], *PARSEVAL[:2], "crossing_brackets") == exactly(theirs)


spans = st.sets(
    st.tuples(st.integers(0, 5), st.integers(1, 3), st.sampled_from("XY")), min_size=1, max_size=4
).map(lambda found: [(start, start + size, kind) for start, size, kind in found])
CREDIT = {
    "boundary": lambda g, s: g[:2] == s[:2],
    "type": lambda g, s: g[2] == s[2],
    "overlap": lambda g, s: 1,
    "partial": lambda g, s: 1 if g[:2] == s[:2] else 0.5,
}


@settings(max_examples=200)
@given(spans, spans, st.sampled_from(list(CREDIT)))
def test_partial_credit_is_the_best_pairing_of_nested_spans(gold, output, match):
    best = max(
        sum(
            CREDIT[match](g, s)
            for g, s in zip(gold, order, strict=False)
            if s and g[0] < s[1] and s[0] < g[1]
        )
        for order in permutations(output + [None] * (len(gold) - len(output)))
    )
    assert value([gold], [output], f"span_recall(match={match})") == exactly(best / len(gold))


tags = st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y"])


@given(st.lists(st.tuples(tags, tags), max_size=12))
def test_greedy_pairing_equals_nervaluate(pairs):
    gold, output = ([["B-X", *(pair[side] for pair in pairs)]] for side in (0, 1))
    theirs = Evaluator(gold, output, tags=["X", "Y"], loader="list").evaluate()["overall"]
    schemes = {"strict": "exact", "exact": "boundary", "ent_type": "type", "partial": "partial"}
    ours = values(
        gold, output, *(f"span_f1(match={match},greedy=true)" for match in schemes.values())
    )
    assert ours == exactly([theirs[scheme].f1 for scheme in schemes])


def entities(*groups):
    return [[[ord(letter), ord(letter)] for letter in group] for group in groups]


def test_coreference_gives_the_published_worked_example():
    # Pradhan et al. (2014).
    gold, output = [entities("abc", "defg")], [entities("ab", "cd", "fghi")]
    names = [f"{family}_{m}" for family in ("muc", "b3", "ceafe") for m in ("recall", "precision")]
    assert values(gold, output, *names) == exactly([0.4, 0.4, 35 / 84, 0.5, 0.65, 1.3 / 3])


partitions = st.lists(st.integers(0, 3), min_size=1, max_size=9).map(
    lambda ids: [
        "".join(c for c, i in zip("abcdefghi", ids, strict=False) if i == n) for n in set(ids)
    ]
)


@given(partitions, partitions)
def test_ceaf_is_the_best_pairing(key, response):
    best = max(
        sum(2 * len(set(k) & set(r)) / len(k + r) for k, r in zip(key, order, strict=False))
        for order in permutations(response + [""] * (len(key) - len(response)))
    )
    assert value([entities(*key)], [entities(*response)], "ceafe_recall") == exactly(
        best / len(key)
    )


@pytest.mark.parametrize(
    ("cells", "fragment"),
    [("(1 -", "line 2"), ("- 1)", "line 3"), ("x -", "line 2"), ("(1)", "1 token")],
)
def test_bad_coreference_files(write, cells, fragment):
    def document(name, cells):
        return write(
            name,
            ["#begin document (d);", *(f"d 0 w {cell}" for cell in cells.split()), "#end document"],
        )

    assert fragment in refusal(nofluke.score, document("g", "(1) (1)"), document("s", cells))
