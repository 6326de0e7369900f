import pytest
from hypothesis import given
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF
from support import HYPOTHESES, REFERENCES, codes, exactly, refusal, texts, value, values

import nofluke
from nofluke.metrics import bleu

second = st.none() | texts.filter(str.strip)
corpora = st.lists(st.tuples(texts, texts, second), min_size=1, max_size=6)


def both(corpus, name, metric):
    outputs, first, further = map(list, zip(*corpus, strict=True))
    further = [b if a.strip() else None for a, b in zip(first, further, strict=True)]
    first = [text if text.strip() else "" for text in first]
    ours = value(first, outputs, name, task="texts", refs=[further])
    return ours, exactly(metric.corpus_score(outputs, [first, further]).score)


@given(
    corpora,
    st.sampled_from(["13a", "intl", "zh", "char", "none"]),
    st.sampled_from(["exp", "floor", "add-k", "none"]),
    st.booleans(),
    st.booleans(),
    st.integers(1, 5),
)
def test_bleu_equals_sacrebleu(corpus, tokenize, smooth, lowercase, effective, order):
    name = f"bleu(tokenize={tokenize},smooth={smooth},lowercase={lowercase},order={order},"
    metric = BLEU(lowercase, True, tokenize, smooth, None, order, effective)
    ours, theirs = both(corpus, f"{name}effective_order={effective})", metric)
    assert ours == theirs


@given(corpora, st.integers(1, 7), st.integers(0, 3), st.integers(1, 3), *[st.booleans()] * 3)
def test_chrf_equals_sacrebleu(corpus, chars, words, beta, lowercase, spaces, eps):
    name = f"chrf(char_order={chars},word_order={words},beta={beta},lowercase={lowercase},"
    metric = CHRF(chars, words, beta, lowercase, spaces, eps)
    ours, theirs = both(corpus, f"{name}whitespace={spaces},eps_smoothing={eps})", metric)
    assert ours == theirs


def test_scores_are_of_the_corpus_not_means_of_sentences():
    assert values(REFERENCES, HYPOTHESES, "bleu", "chrf") == pytest.approx(
        [50.18, 65.80], abs=0.005
    )


def test_an_empty_output_is_scored_and_reported():
    result = nofluke.score(REFERENCES, [*HYPOTHESES[:2], ""])
    assert [s.value for s in result.scores] == pytest.approx([41.97, 59.98], abs=0.005)
    assert "empty-outputs" in codes(result)


def test_blank_references_do_not_lift_the_brevity_penalty():
    result = nofluke.score(REFERENCES, [*HYPOTHESES[:2], "my sister"], refs=[["", "", ""]])
    assert result.scores[0].value == pytest.approx(52.46, abs=0.005)
    assert result.scores[0].details["reference_length"] == 18
    assert "absent-references" in codes(result)


@pytest.mark.parametrize("gold", [[[r] for r in REFERENCES], [REFERENCES]])
def test_references_may_be_nested_either_way(gold):
    assert value(gold, HYPOTHESES, "bleu") == pytest.approx(50.18, abs=0.005)


def test_unclear_nesting_and_bare_strings_are_refused():
    assert "refs=" in refusal(nofluke.score, [REFERENCES] * 3, HYPOTHESES)
    assert "in a list" in refusal(nofluke.score, REFERENCES[0], HYPOTHESES[0])
    assert "refs=[texts]" in refusal(nofluke.score, REFERENCES, HYPOTHESES, refs=REFERENCES)


@pytest.mark.parametrize(
    ("reference", "output", "tokenizer"),
    [
        ("今天的天气非常好，我们去公园散步。", "今天天气很好，我们去公园散步。", "zh"),
        (
            "今日は雨が降っているので家にいます。",
            "今日は雨が降っているから家にいます。",
            "ja-mecab",
        ),
        ("오늘은 비가 와서 집에 있습니다.", "오늘은 비가 내려서 집에 있습니다.", "ko-mecab"),
        ("วันนี้อากาศดีมากเราไปเดินเล่น", "วันนี้อากาศดีเราไปเดินเล่น", "char"),
    ],
)
def test_the_script_picks_the_tokeniser(reference, output, tokenizer):
    if "mecab" in tokenizer:
        pytest.importorskip("MeCab")
    result = nofluke.score([reference], [output])
    theirs = BLEU(tokenize=tokenizer).corpus_score([output], [[reference]]).score
    assert result.scores[0].value == exactly(theirs)
    assert f"tokenize:{tokenizer}|" in result.scores[0].signature
    forced = nofluke.score([reference], [output], metrics="bleu(tokenize=13a)")
    assert "wrong-tokenizer" in codes(forced)


def test_japanese_without_its_extra_counts_characters_and_says_so(monkeypatch):
    monkeypatch.setattr(bleu, "find_spec", lambda name: None)
    result = nofluke.score(["今日は雨が降っています。"], ["今日は雪が降っています。"])
    assert "tokenize:char" in result.scores[0].signature
    assert any(".[ja]" in notice.message for notice in result.warnings)


def test_unicode_forms_are_scored_raw_with_a_warning():
    result = nofluke.score(["un café noir"], ["un cafe\u0301 noir"], metrics="chrf")
    assert result.scores[0].value < 100
    assert "unicode-form" in codes(result)
