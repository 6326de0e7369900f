"""TER, ROUGE, METEOR, error rates and answer matching against their reference scorers."""

import re
import string
from collections import Counter
from types import SimpleNamespace

import jiwer
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem import PorterStemmer
from nltk.translate.meteor_score import meteor_score
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import TER
from support import (
    HYPOTHESES,
    REFERENCES,
    codes,
    exactly,
    needs_wordnet,
    refusal,
    texts,
    value,
    values,
)

import nofluke
from nofluke.metrics import meteor
from nofluke.text.porter import stem
from nofluke.text.wordnet import installed_wordnet, open_wordnet

WORDS = [
    *[
        "a",
        "the",
        "cat",
        "cats",
        "Cat",
        "run",
        "running",
        "runs",
        "big",
        "large",
        "car",
        "auto",
        "7",
        "it's",
        ".",
        ",",
    ],
    "\n",
]
english = st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join)


def corpora(text):
    return st.lists(
        st.tuples(text, text.filter(str.strip), text.filter(str.strip)), min_size=1, max_size=4
    )


def sides(corpus):
    return map(list, zip(*corpus, strict=True))


@settings(max_examples=150)
@given(corpora(texts | english), *[st.booleans()] * 4)
def test_ter_equals_sacrebleu(corpus, normalized, no_punct, asian, cased):
    outputs, first, second = sides(corpus)
    second[0] = None
    name = f"ter(normalized={normalized},no_punct={no_punct},asian_support={asian},"
    name += f"case_sensitive={cased})"
    theirs = TER(normalized, no_punct, asian, cased).corpus_score(outputs, [first, second]).score
    assert value(first, outputs, name, refs=[second], task="texts") == exactly(theirs)


@pytest.mark.parametrize("sizes", [(60, 70), (90, 30), (25, 110), (2, 130), (130, 2), (100, 100)])
@pytest.mark.parametrize("vocabulary", [4, 60])
def test_ter_at_the_edges_of_its_search(sizes, vocabulary):
    rng = np.random.default_rng(0)
    output, reference = (" ".join(map(str, rng.integers(vocabulary, size=n))) for n in sizes)
    theirs = TER().corpus_score([output], [[reference]]).score
    assert value([reference], [output], "ter", task="texts") == exactly(theirs)


@settings(max_examples=100)
@given(corpora(english) | corpora(texts), st.booleans(), st.sampled_from([0, 1, 2]))
def test_rouge_equals_rouge_score(corpus, stemming, measure):
    outputs, first, second = sides(corpus)
    names = {
        "rouge1": "rouge1(",
        "rouge2": "rouge2(",
        "rouge3": "rougeN(n=3,",
        "rougeL": "rougeL(",
        "rougeLsum": "rougeLsum(",
    }
    scorer = RougeScorer(list(names), use_stemmer=stemming)
    theirs = [scorer.score_multi(references, output) for output, *references in corpus]
    is_english = "".join(outputs + first + second).isascii()
    options = (
        f"stem={stemming},ascii={not is_english},measure={('precision', 'recall', 'f1')[measure]})"
    )
    ours = values(
        first, outputs, *(name + options for name in names.values()), refs=[second], task="texts"
    )
    assert ours == exactly([np.mean([item[name][measure] for item in theirs]) for name in names])


def test_rouge_scores_other_scripts():
    ours = values(
        ["το πλοίο φεύγει σήμερα"], ["το πλοίο φεύγει αύριο"], "rouge1", "rouge2", "rougeL"
    )
    assert ours == exactly([0.75, 2 / 3, 0.75])
    assert value(["bär"], ["bör"], "rouge1") == 0
    assert value(["今天天气好"], ["明天天气好"], "rouge1") == exactly(0.8)
    assert value(["यह किताब है"], ["वह किताब है"], "rouge1") == exactly(2 / 3)
    compatible = nofluke.score(["bär"], ["bör"], metrics="rouge1(ascii=true)")
    assert compatible.scores[0].value == 1 and "wrong-tokenizer" in codes(compatible)


ENDINGS = (
    "s ies sses ed ied eed ing y alli ational tion ion logi fulli ness ement able e ll at bl iz"
)


@settings(max_examples=500)
@given(st.text("abeilsty", max_size=6), st.lists(st.sampled_from(ENDINGS.split()), max_size=2))
def test_stems_equal_nltks(start, endings):
    word = start + "".join(endings)
    assert stem(word) == PorterStemmer().stem(word)


@needs_wordnet
def test_stems_of_real_words_equal_nltks():
    words = [
        word for part in open_wordnet(installed_wordnet())._parts for word in list(part.index)[::5]
    ]
    assert list(map(stem, words)) == list(map(PorterStemmer().stem, words))


SYNSETS = [["big", "larg"], ["car", "auto", "run"]]


def tiny_wordnet(write):
    data, index = "  1 WordNet 0.1 Copyright\n", ""
    for synset in SYNSETS:
        index += "".join(f"{word} n 1 0 1 0 {len(data):08}\n" for word in synset)
        data += f"{len(data):08} 03 n {len(synset):02x} {' 0 '.join(synset)} 0 000 | a gloss\n"
    for part in ("noun", "verb", "adj", "adv"):
        write(f"wn/data.{part}", data)
        write(f"wn/index.{part}", index if part == "noun" else "")
        write(f"wn/{part}.exc", "")
    return "wn"


class SameSynsets:
    def synsets(self, word):
        lemmas = [
            SimpleNamespace(name=lambda w=w: w)
            for synset in SYNSETS
            if word in synset
            for w in synset
        ]
        return [SimpleNamespace(lemmas=lambda: lemmas)]


@given(corpus=corpora(english))
def test_meteor_equals_nltk(write, corpus):
    outputs, first, second = sides(corpus)
    theirs = [
        meteor_score([a.split(), b.split()], o.split(), wordnet=SameSynsets()) for o, a, b in corpus
    ]
    name = f"meteor(wordnet={tiny_wordnet(write)})"
    (ours,) = nofluke.score(first, outputs, metrics=name, refs=[second], task="texts").scores
    assert ours.value == exactly(np.mean(theirs))
    assert "wordnet:0.1|" in ours.signature and "stages:exact+stem+synonym" in ours.signature


def test_meteor_without_wordnet_says_so(monkeypatch):
    monkeypatch.setattr(meteor, "installed_wordnet", lambda: None)
    result = nofluke.score(REFERENCES, HYPOTHESES, metrics="meteor")
    assert "stages:exact+stem|" in result.scores[0].signature and "no-wordnet" in codes(result)
    assert "no whole WordNet" in refusal(value, REFERENCES, HYPOTHESES, "meteor(wordnet=nowhere)")


@given(corpora(texts | english))
def test_error_rates_equal_jiwer(corpus):
    outputs, references, _ = sides(corpus)
    theirs = jiwer.process_words(references, outputs)
    names = ["wer(split=space)", "mer(split=space)", "wil(split=space)", "cer"]
    ours = nofluke.score(references, outputs, metrics=names, task="texts").scores
    assert [s.value for s in ours] == exactly(
        [theirs.wer, theirs.mer, theirs.wil, jiwer.cer(references, outputs)]
    )
    for kind in ("substitutions", "deletions", "insertions", "hits"):
        assert ours[0].details[kind] == getattr(theirs, kind)


@pytest.mark.parametrize(
    ("outputs", "ter", "wer"),
    [
        (HYPOTHESES, 22.22, 0.2222),
        ([*HYPOTHESES[:2], ""], 38.89, 0.3889),
        ([text.replace("two ", "two\u2028") for text in HYPOTHESES], 22.22, 0.2222),
    ],
)
def test_worked_error_rates(outputs, ter, wer):
    ours = values(REFERENCES, outputs, "ter", "wer")
    assert [round(ours[0], 2), round(ours[1], 4)] == [ter, wer]


def test_error_rates_are_pooled_unclipped_and_raw():
    assert (
        value(
            ["yes", "please close the door now"], ["oh no sir", "please close the door now"], "wer"
        )
        == 0.5
    )
    assert value(["yes"], ["oh no sir"], "wer") == 3
    mixed = nofluke.score(["un café noir"], ["un cafe\u0301 noir"], metrics="wer")
    assert mixed.scores[0].value == exactly(1 / 3) and "unicode-form" in codes(mixed)
    assert "wrong-tokenizer" in codes(
        nofluke.score(["今天的天气非常好"], ["今天天气好"], metrics="wer")
    )


@given(corpora(english))
def test_answers_equal_their_definition(corpus):
    def words(text):
        bare = "".join(c for c in text.lower() if c not in string.punctuation)
        return re.sub(r"\b(a|an|the)\b", " ", bare).split()

    def f1(said, answer):
        shared = sum((Counter(said) & Counter(answer)).values())
        return (
            float(said == answer) if not shared else 2 / (len(said) / shared + len(answer) / shared)
        )

    items = [(words(o), [words(a) for a in answers if words(a)] or [[]]) for o, *answers in corpus]
    outputs, first, second = sides(corpus)
    theirs = [
        np.mean([said in ok for said, ok in items]),
        np.mean([max(f1(said, a) for a in ok) for said, ok in items]),
    ]
    assert values(
        first, outputs, "exact_match", "token_f1", refs=[second], task="texts"
    ) == exactly(theirs)


def test_very_long_lines_need_little_memory():
    words = [str(n) for n in np.random.default_rng(0).integers(5000, size=20_000)]
    names = ["wer", "ter", "rougeL", "rougeLsum"]
    ours = values([" ".join(words)], [" ".join(["x", *words[1:]])], *names, task="texts")
    assert ours == exactly([1 / 20_000, 100 / 20_000, 1 - 1 / 20_000, 1 - 1 / 20_000])
