"""Porter's (1980) stemmer, with the departures that NLTK makes.

NLTK itself takes a second to import, which is longer than scoring most test sets.
"""

from functools import lru_cache

_IRREGULAR = {word: word for word in ("sky", "news", "howe", "proceed", "exceed", "succeed")}
_IRREGULAR |= {"skies": "sky", "dying": "die", "lying": "lie", "tying": "tie"}
_IRREGULAR |= {word + s: word for word in ("inning", "outing", "canning") for s in ("", "s")}


# From a word's last two letters to the suffixes that end so, each with what replaces it.
Rules = dict[str, list[tuple[str, str]]]


def _rules(text: str) -> Rules:
    rules: Rules = {}
    for old, _, new in (rule.partition(">") for rule in text.split()):
        rules.setdefault(old[-2:], []).append((old, new))
    return rules


# In each step only the first suffix that fits is tried.
_DOUBLE_SUFFIXES = _rules(
    "ational>ate tional>tion enci>ence anci>ance izer>ize bli>ble alli>al entli>ent eli>e "
    "ousli>ous ization>ize ation>ate ator>ate alism>al iveness>ive fulness>ful ousness>ous "
    "aliti>al iviti>ive biliti>ble fulli>ful"
)
_SUFFIXES = _rules("icate>ic ative alize>al iciti>ic ical>ic ful ness")
_LAST_SUFFIXES = _rules(
    "al ance ence er ic able ible ant ement ment ent ou ism ate iti ous ive ize"
)


def _pattern(word: str) -> str:
    """A c for each consonant and a v for each vowel; y is a vowel after a consonant."""
    pattern = ""
    for letter in word:
        pattern += "v" if letter in "aeiou" or (letter == "y" and pattern[-1:] == "c") else "c"
    return pattern


def _measure(word: str) -> int:
    return _pattern(word).count("vc")


def _ends_short(word: str) -> bool:
    pattern = _pattern(word)
    return pattern == "vc" or (pattern.endswith("cvc") and word[-1] not in "wxy")


def _replace(word: str, rules: Rules, least_measure: int) -> str:
    for old, new in rules.get(word[-2:], ()):
        if word.endswith(old):
            base = word[: -len(old)]
            return base + new if _measure(base) >= least_measure else word
    return word


def _without_inflection(word: str) -> str:
    if word.endswith(("sses", "ies")):
        word = word[:-1] if len(word) == 4 and word.endswith("ies") else word[:-2]
    elif word.endswith("s") and not word.endswith("ss"):
        word = word[:-1]
    if word.endswith("ied"):
        return word[:-1] if len(word) == 4 else word[:-2]
    if word.endswith("eed"):
        return word[:-1] if _measure(word[:-3]) else word
    base = word[:-2] if word.endswith("ed") else word.removesuffix("ing")
    if base == word or "v" not in _pattern(base):
        return word
    if base.endswith(("at", "bl", "iz")):
        return base + "e"
    if base[-2:] == base[-1] * 2 and _pattern(base)[-1] == "c":
        return base if base[-1] in "lsz" else base[:-1]
    return base + "e" if _measure(base) == 1 and _ends_short(base) else base


@lru_cache(maxsize=2**18)
def stem(word: str) -> str:
    """The stem of a lower-case word."""
    if word in _IRREGULAR or len(word) <= 2:
        return _IRREGULAR.get(word, word)
    word = _without_inflection(word)
    if word.endswith("y") and len(word) > 2 and _pattern(word)[-2] == "c":
        word = word[:-1] + "i"
    if word.endswith("alli") and _measure(word[:-4]):
        word = word[:-2]
    if word.endswith("logi"):
        word = word[:-1] if _measure(word[:-3]) else word
    else:
        word = _replace(word, _DOUBLE_SUFFIXES, 1)
    word = _replace(word, _SUFFIXES, 1)
    if word.endswith(("sion", "tion")):
        word = word[:-3] if _measure(word[:-3]) > 1 else word
    else:
        word = _replace(word, _LAST_SUFFIXES, 2)
    if word.endswith("e") and _measure(word[:-1]) > _ends_short(word[:-1]):
        word = word[:-1]
    return word[:-1] if word.endswith("ll") and _measure(word[:-1]) > 1 else word
