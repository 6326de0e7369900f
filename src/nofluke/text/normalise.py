"""How ROUGE, SQuAD and TER turn a text into words."""

import re
import string
from collections.abc import Callable, Sequence
from functools import cache

from nofluke.text.points import as_lines
from nofluke.text.scripts import HAN, KANA, OTHER_UNSPACED

_KEPT = (string.ascii_lowercase + string.digits).encode()
_ASCII_WORDS = bytes(byte if byte in _KEPT else 32 for byte in range(256))
_ASCII_LINES = bytes(byte if byte in _KEPT + b"\n" else 32 for byte in range(256))
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:an?|the)\b")


@cache
def _find_words() -> Callable[[str], list[str]]:
    import regex

    # Scripts without spaces count by character, each with its combining marks.
    single = f"[[{HAN}{KANA}{OTHER_UNSPACED}]&&\\p{{L}}]"
    word = rf"[[\p{{L}}\p{{N}}]--{single}][[\p{{L}}\p{{M}}\p{{N}}]--{single}]*"
    return regex.compile(rf"(?V1){single}\p{{M}}*|{word}").findall


def rouge_words(text: str, ascii_only: bool = False) -> list[str]:
    """Lower-case runs of letters and digits."""
    if ascii_only or text.isascii():
        return text.lower().encode("ascii", "replace").translate(_ASCII_WORDS).decode().split()
    return _find_words()(text.lower())


def spaced_rouge_words(texts: Sequence[str], ascii_only: bool) -> list[str]:
    """Each text as its `rouge_words` with spaces between them."""
    if not texts:
        return []
    lines = as_lines(texts).lower().encode("ascii", "replace").translate(_ASCII_LINES)
    spaced = lines.decode().split("\n")
    if ascii_only or all(map(str.isascii, texts)):
        return spaced
    pairs = zip(texts, spaced, strict=True)
    return [plain if text.isascii() else " ".join(rouge_words(text)) for text, plain in pairs]


def squad_words(text: str) -> list[str]:
    """Lower case, without ASCII punctuation and English articles."""
    return _ARTICLE.sub(" ", text.lower().translate(_NO_PUNCTUATION)).split()


_ASIAN_MARKS = "、。〈-】〔-〟｡-･・．，？：；！＂（）"
# Compiled on first use, since wide ranges are slow to compile.
_ASIAN_LETTERS = "\u2e80-\u2eff\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"
_ASIAN_ALONE = f"([{_ASIAN_LETTERS}{_ASIAN_MARKS}])"
_TERCOM_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"""([!"#$%&()*+/:;<=>?@[\\\]^_`{|}~])""", r" \1 "),
        ("'s ", " 's "),
        ("([^0-9])([.,])", r"\1 \2 "),
        ("([.,])([^0-9])", r" \1 \2"),
        ("([0-9])-", r"\1 - "),
    )
]
ENTITIES = (("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))


def tercom_text(text: str, lowercase: bool, normalise: bool, punctuation: bool, asian: bool) -> str:
    text = text.rstrip().lower() if lowercase else text.rstrip()
    if normalise:
        text = text.replace("\n-", "").replace("\n", " ")
        for entity, character in ENTITIES:
            text = text.replace(entity, character)
        text = f" {text} "
        for pattern, replacement in _TERCOM_RULES:
            text = pattern.sub(replacement, text)
        if asian:
            text = " ".join(re.split(_ASIAN_ALONE, text))
    if not punctuation:
        text = re.sub(f'[.,?:;!"(){_ASIAN_MARKS if asian else ""}]', "", text)
    return " ".join(text.split())
