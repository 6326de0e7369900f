"""Which writing system a corpus is in, where that decides how to find its words."""

import re
from collections.abc import Sequence

HAN = "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
KANA = "\u3040-\u30ff"
_HANGUL = "\uac00-\ud7af\u1100-\u11ff"
# Thai, Lao, Tibetan, Myanmar and Khmer.
OTHER_UNSPACED = "\u0e00-\u0fff\u1000-\u109f\u1780-\u17ff"

_SAMPLE = 500


def special_script(texts: Sequence[str]) -> str | None:
    """`Chinese`, `Japanese`, `Korean` or `unspaced` where a fifth of the letters are such."""
    sample = "".join(text[:200] for text in texts[:: max(1, len(texts) // _SAMPLE)])
    if sample.isascii() or not re.search("[^\0-\u0dff\u2000-\u2fff]", sample):
        return None
    han, kana, hangul, other = (
        sum(map(len, re.findall(f"[{characters}]+", sample)))
        for characters in (HAN, KANA, _HANGUL, OTHER_UNSPACED)
    )
    counts = {
        "Japanese" if kana > 0.1 * han else "Chinese": han + kana,
        "Korean": hangul,
        "unspaced": other,
    }
    script = max(counts, key=counts.__getitem__)
    return script if counts[script] > 0.2 * sum(map(str.isalpha, sample)) else None
