"""CoNLL columns: a token a line, tags in the last column, an empty line after each sentence."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain

from nofluke.core.notices import Notice, counted
from nofluke.formats.format import Format, Match
from nofluke.formats.source import Source, split_columns
from nofluke.formats.table import Table, is_heading, numbered

_BLANK_LINE = re.compile(r"\n[ \t]+(?=\n|$)")
_COMMENT = re.compile(r"# ?(newdoc|newpar|id \S+\s+\w+=|[\w.-]+ ?= ?\S)")
_FIELD_BREAK = re.compile("[ \t]+")
_SPAN_TAG = re.compile(r"O|[BIESLUM][-_]\S+")
_DOCUMENT_START = "-DOCSTART-"
_SUFFIXES = (".conll", ".bio", ".iob", ".iob2", ".bioes")


def blocks(text: str) -> Iterator[tuple[int, str]]:
    """Each run of non-blank lines, with the number of its first line."""
    line = 0
    text = "\n" + text
    if "\n " in text or "\n\t" in text:
        text = _BLANK_LINE.sub("\n", text)
    for block in text.split("\n\n"):
        body = block.lstrip("\n")
        if body.strip("\n"):
            yield line + len(block) - len(body), body.rstrip("\n")
        line += block.count("\n") + 2


def _fields(line: str, width: int) -> list[str]:
    """Tabs part the fields where they give the right number, so a token may hold a space."""
    by_tab = [field.strip(" ") for field in line.split("\t")]
    if len(by_tab) == width or (width == 0 and len(by_tab) > 1 and all(by_tab)):
        return by_tab
    return _FIELD_BREAK.split(line.strip(" \t"))


def _columns(
    source: Source, sentences: list[str], lines: list[int], width: int
) -> list[list[list[str]]]:
    """For each column, each sentence's fields."""
    columns = split_columns("\n".join(sentences), width)
    if columns is None:
        rows = []
        for first, sentence in zip(lines, sentences, strict=True):
            for number, text in enumerate(sentence.split("\n"), first):
                rows.append(_fields(text, width))
                if len(rows[-1]) != width:
                    raise source.error(
                        number,
                        f"{counted(len(rows[-1]), 'column')}, but most lines have {width}",
                        "Give each token every column, and leave an empty line between sentences.",
                    )
        columns = [[row[i] for row in rows] for i in range(width)]
    ends = list(accumulate(sentence.count("\n") + 1 for sentence in sentences))
    pieces = list(map(slice, [0, *ends], ends))
    return [list(map(column.__getitem__, pieces)) for column in columns]


def _sample(source: Source) -> tuple[list[list[str]], int, float]:
    """The first token lines, their usual number of columns, and the share that has it."""
    rows = [_fields(x, 0) for x in source.head if x.strip(" \t") and not _COMMENT.match(x)]
    width, count = next(iter(Counter(map(len, rows)).most_common(1)), (0, 0))
    return [row for row in rows if len(row) == width], width, count / max(len(rows), 1)


def _same_tag_set(first: list[list[str]], second: list[list[str]]) -> bool:
    """Whether two columns are gold and predicted tags, as in conlleval's input."""
    left, right = (Counter(chain.from_iterable(c[:: len(c) // 500 + 1])) for c in (first, second))
    if set(left) == {"O"} or set(right) == {"O"}:
        return all(map(_SPAN_TAG.fullmatch, left | right))
    left.pop("O", None)
    return sum(count for tag, count in left.items() if tag in right) > left.total() / 4


def read(source: Source) -> Table:
    width = _sample(source)[1]
    sentences: list[str] = []
    lines, documents, document = [], [], 0
    for line, block in blocks(source.text):
        while block.startswith(_DOCUMENT_START) or (block[:1] == "#" and _COMMENT.match(block)):
            document += block.startswith((_DOCUMENT_START, "# newdoc"))
            block, line = block.partition("\n")[2], line + 1
        if block and not sentences and all(map(is_heading, block.partition("\n")[0].split())):
            block, line = block.partition("\n")[2], line + 1
        if block:
            sentences.append(block)
            lines.append(line)
            documents.append(document)
    columns = numbered(_columns(source, sentences, lines, width) if sentences else ())
    if not columns:
        return Table(source.name, "conll", {})
    # Columns of mere placeholders may follow the tags.
    while width > 2 and all(set(fields) <= {"-", "_"} for fields in columns[str(width)]):
        width -= 1
    last, notices = str(width), []
    roles = {"gold": last, "prediction": last}
    if width > 1 and _same_tag_set(columns[str(width - 1)], columns[last]):
        roles["gold"] = str(width - 1)
        before, after = (
            sum(len(s) - s.count("O") for s in columns[n]) for n in (roles["gold"], last)
        )
        if after < before / 4:
            message = (
                f"{source.name}: columns {width - 1} and {width} were read as gold and "
                "prediction. If they are "
                f"outer and nested tags, pass --gold-column {width - 1} "
                f"--prediction-column {width - 1}."
            )
            notices.append(Notice("task-assumed", message))
    if roles["gold"] != "1" and sentences:
        numbers_first = width > 2 and all(field.isdigit() for field in columns["1"][0])
        roles["tokens"] = "2" if numbers_first and roles["gold"] != "2" else "1"
    if len(set(documents)) > 1:
        columns["document"] = documents
        roles["document"] = "document"
    tasks = ("spans", "labels")
    return Table(
        source.name, "conll", columns, lines, named=False, roles=roles, tasks=tasks, notices=notices
    )


def _sniff(source: Source) -> Match:
    rows, width, share = _sample(source)
    if share < 0.9:
        return Match.NAMED if source.suffix in _SUFFIXES else Match.NO
    tags = [row[-1] for row in rows[1:]] or [rows[0][-1]]
    text = "\n".join(source.head).strip()
    breaks = sum(1 for _ in blocks(text)) - 1
    span_tags = all(map(_SPAN_TAG.fullmatch, tags)) and (set(tags) != {"O"} or breaks > 0)
    headed = width > 1 and any(map(is_heading, rows[0])) and not breaks
    if headed:
        return Match.NO
    if source.suffix in _SUFFIXES or (span_tags and source.suffix != ".csv"):
        # Lines of nothing but tags are sentences, unless they pair gold with prediction.
        only_tags = width > 1 and all(_SPAN_TAG.fullmatch(row[0]) for row in rows)
        if not (only_tags and (width > 2 or not breaks)):
            return Match.CERTAIN
    one_word_tags = not any(" " in tag for tag in tags)
    few_tags = len(set(tags)) <= max(12, len(tags) / 2)
    if width > 1 and breaks and one_word_tags and few_tags:
        first = [row[0] for row in rows]
        ids = len(set(first)) == len(first) and all(re.search(r"\d", cell) for cell in first)
        if not ids:
            return Match.NAMED if "\t" in text else Match.LIKELY
    return Match.POSSIBLE if one_word_tags and (breaks or width > 1) else Match.NO


CONLL = Format("conll", _sniff, read)
