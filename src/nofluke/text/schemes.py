"""Tag sequences to spans: conlleval's lenient reading, and a strict one for each scheme."""

from collections.abc import Iterable
from functools import reduce

import numpy as np

from nofluke.core.arrays import Bools, Ints, offsets_of
from nofluke.core.shapes import Labels, Spans

# The prefixes of each scheme.
SCHEMES = {
    "iob1": "IOB",
    "iob2": "IOB",
    "ioe1": "IOE",
    "ioe2": "IOE",
    "bioes": "BIOES",
    "bilou": "BILOU",
}
# BILOU and BMES spell BIOES's roles with other letters.
_ROLES = {"B": "B", "I": "I", "E": "E", "S": "S", "L": "E", "U": "S", "M": "I"}
UNTYPED = "_"


def parse_tag(tag: str) -> tuple[str, str] | None:
    """A tag's prefix and type, or None if it is no span tag. No answer reads as O."""
    if tag in ("O", ""):
        return "O", ""
    if tag[0] in _ROLES and (len(tag) == 1 or tag[1] in "-_"):
        return tag[0], tag[2:] or UNTYPED
    return None


def are_span_tags(tags: Iterable[str]) -> bool:
    """Whether these are span tags, and not grades or sizes such as B, S, M and L."""
    distinct = set(tags) - {""}
    if not all(map(parse_tag, distinct)):
        return False
    return any(len(tag) > 2 for tag in distinct) or ("O" in distinct and distinct <= set("BIOES"))


class _Tokens:
    """Roles and types of the tokens that are not O, with one O around each run of them."""

    def __init__(self, tags: Labels) -> None:
        assert tags.offsets is not None
        parsed = [parse_tag(tag) or ("O", "") for tag in tags.classes]
        self.types = tuple(sorted({kind for _, kind in parsed} - {""}))
        numbers = {kind: number for number, kind in enumerate(self.types)}
        roles = np.array([ord(_ROLES.get(prefix, "O")) for prefix, _ in parsed], np.uint8)
        kinds = np.array([numbers.get(kind, -1) for _, kind in parsed], np.int32)
        self.tokens = np.flatnonzero((kinds >= 0).take(tags.codes))
        self.items = tags.offsets.searchsorted(self.tokens, "right") - 1
        starts_run = np.diff(self.tokens + self.items, prepend=-2) > 1
        # Where each of those tokens stands among the roles.
        self.places = np.arange(len(self.tokens)) + np.cumsum(starts_run)
        self.role = np.full(self.places.max(initial=0) + 2, ord("O"), np.uint8)
        self.kind = np.full(len(self.role), -1, np.int32)
        self.role[self.places] = roles.take(tags.codes.take(self.tokens))
        self.kind[self.places] = kinds.take(tags.codes.take(self.tokens))
        self.same_type = self.kind == np.roll(self.kind, 1)

    def has(self, roles: str) -> Bools:
        return reduce(np.logical_or, (self.role == role for role in roles.encode()))

    def follows(self, roles: str) -> Bools:
        return np.roll(self.has(roles), 1)


def _strict_rules(tokens: _Tokens, scheme: str) -> tuple[Bools, Bools]:
    """Where a span may start, and before which tokens one may end."""
    has, follows, same = tokens.has, tokens.follows, tokens.same_type
    if scheme == "iob2":
        return has("B"), follows("BI")
    if scheme == "iob1":
        # B only parts two spans of one type.
        stray = has("B") & ~same
        return has("BI") & ~stray, follows("I") | (follows("B") & ~stray)
    if scheme == "ioe2":
        return has("IE"), follows("E")
    if scheme == "ioe1":
        return has("IE"), follows("I") | (follows("E") & same)
    return has("BS"), follows("ES")


def decode(tags: Labels, scheme: str | None = None) -> Spans:
    """Spans as conlleval reads them or, given a scheme, only the well-formed ones."""
    tokens = _Tokens(tags)
    continues = tokens.has("IE") & tokens.follows("BI") & tokens.same_type
    edges = np.flatnonzero(~continues)
    if scheme is None:
        opens = tokens.role[edges[:-1]] != ord("O")
        start, end = edges[:-1][opens], edges[1:][opens]
    else:
        may_start, may_end = _strict_rules(tokens, scheme)
        candidates = np.flatnonzero(may_start)
        end, first = np.unique(edges[edges.searchsorted(candidates, "right")], return_index=True)
        start, end = candidates[first][may_end[end]], end[may_end[end]]
    assert tags.offsets is not None
    opening = tokens.places.searchsorted(start)
    item = tokens.items[opening]
    position: Ints = tokens.tokens[opening] - tags.offsets[item]
    return Spans(
        offsets_of(np.bincount(item, minlength=len(tags))),
        position,
        position + (end - start),
        tokens.kind[start],
        tokens.types,
        tags,
    )


def prefixes_in(tags: Labels) -> set[str]:
    return {tags.classes[code][:1] or "O" for code in np.flatnonzero(tags.support())}


def check_scheme(spans: Spans) -> tuple[str, int]:
    """The scheme that leniently read spans follow best, and how many of them break it."""
    assert spans.tags is not None and spans.tags.offsets is not None
    prefixes = prefixes_in(spans.tags)
    candidates: tuple[str, ...] = ("ioe2", "ioe1") if "E" in prefixes else ("iob2", "iob1")
    if prefixes & set("LUSM") or prefixes >= set("BE"):
        candidates = ("bilou",) if prefixes & set("LU") else ("bioes",)
    tokens = _Tokens(spans.tags)
    first = np.repeat(spans.tags.offsets[:-1], np.diff(spans.offsets)) + spans.start
    start = tokens.places[tokens.tokens.searchsorted(first)]
    broken = {}
    for scheme in candidates:
        may_start, may_end = _strict_rules(tokens, scheme)
        broken[scheme] = int((~(may_start[start] & may_end[start + spans.end - spans.start])).sum())
    return min(broken.items(), key=lambda entry: entry[1])
