"""Metric names: `bleu`, `bleu(tokenize=zh)`, `ndcg@10`. They parse and print back the same."""

import json
import re
from collections.abc import Mapping

from nofluke.core.errors import InputError

_NAME = re.compile(r"([^\s(@]+)(?:@(\d+))?\s*(?:\((.*)\))?", re.DOTALL)
_OPTION = re.compile(r"""\s*(\w+)\s*=\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^,]*?)\s*(?:,|$)""")
_BARE = re.compile(r"""[^\s,()"'=]+""")

# The option that `@` sets.
CUTOFF = "k"


def parse_name(text: str) -> tuple[str, dict[str, str]]:
    unreadable = InputError(
        f"cannot read the metric name {text!r}",
        "Write it as NAME or NAME(OPTION=VALUE,...), such as 'bleu(tokenize=zh)'.",
    )
    match = _NAME.fullmatch(text.strip())
    if not match:
        raise unreadable
    base, cutoff, rest = match[1], match[2], (match[3] or "").strip()
    options = {CUTOFF: cutoff} if cutoff else {}
    while rest:
        option = _OPTION.match(rest)
        if not option or option[1] in options:
            raise unreadable
        value = option[2]
        try:
            options[option[1]] = json.loads(value) if value[:1] == '"' else value.strip("'")
        except ValueError:
            raise unreadable from None
        rest = rest[option.end() :]
    return base, options


def spell(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return str(value) if _BARE.fullmatch(str(value)) else json.dumps(value, ensure_ascii=False)


def print_name(base: str, options: Mapping[str, object]) -> str:
    name = f"{base}@{options[CUTOFF]}" if CUTOFF in options else base
    rest = ",".join(f"{key}={spell(value)}" for key, value in options.items() if key != CUTOFF)
    return f"{name}({rest})" if rest else name
