"""A small simulated gold file and system file in every format, with accents in each."""

import csv
import io
import json
import random
import zipfile
from functools import cache

import polars as pl
import xlsxwriter

import nofluke

N = 24
_random = random.Random(1)
_WORDS = ["café", "the", "ferry", "leaves", "naïve", "at", "nine", "today", "Zoë", "green", "tea"]


def _noisy(values, options):
    return [value if _random.random() < 0.7 else _random.choice(options) for value in values]


def _sides(options, sizes):
    gold = [_random.choices(options, k=size) for size in sizes]
    return gold, [_noisy(values, options) for values in gold]


IDS = [f"q{number}" for number in range(N)]
_SIZES = [_random.randint(5, 9) for _ in IDS]
_TOKENS = _sides(_WORDS, _SIZES)
_SPAN_TAGS = _sides(["O", "O", "B-PER", "B-LOC"], _SIZES)
_POS_TAGS = _sides(["NOUN", "VERB", "DET"], _SIZES)
LABELS = [side[0] for side in _sides(["négatif", "positive", "neutral"], [N])]
TEXTS = [[" ".join(words) + "." for words in side] for side in _TOKENS]
NUMBERS = [[round(_random.random() * 5, 2) for _ in IDS] for _ in range(2)]


def _lines(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def _json(value, indent=None):
    return json.dumps(value, ensure_ascii=False, indent=indent)


def table(suffix, **columns):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    records = [dict(zip(columns, row, strict=True)) for row in rows[1:]]
    if suffix in ("json", "jsonl"):
        return _lines(map(_json, records) if suffix == "jsonl" else [_json(records, 1)])
    if suffix in ("csv", "tsv"):
        text = io.StringIO()
        csv.writer(text, delimiter="," if suffix == "csv" else "\t", lineterminator="\n").writerows(
            rows
        )
        return text.getvalue().encode()
    file = io.BytesIO()
    if suffix == "parquet":
        pl.DataFrame(columns).write_parquet(file)
    else:
        with xlsxwriter.Workbook(file) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return file.getvalue()


def _by_token(tags, write):
    return [
        [write(number, *pair) for number, pair in enumerate(zip(words, own, strict=True), 1)]
        for words, own in zip(_TOKENS[0], tags, strict=True)
    ]


def _word_line(number, word, tag):
    head = 0 if number == 1 else 1 if tag == "DET" else number - 1
    return f"{number}\t{word}\t{word}\t{tag}\t_\t_\t{head}\t{'obj' if head else 'root'}\t_\t_\n"


def _mention(number, word, tag):
    return f"d 0 {number} {word} {'-' if tag == 'O' else f'({ord(tag[2])})'}\n"


def _archive(log):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo("header.json"), _json({**log, "samples": None}))
        for sample in log["samples"]:
            archive.writestr(zipfile.ZipInfo(f"samples/{sample['id']}.json"), _json(sample))
    return file.getvalue()


def _files(side):
    labels, texts, numbers = LABELS[side], TEXTS[side], NUMBERS[side]
    spans, tags = _SPAN_TAGS[side], _POS_TAGS[side]
    name, chances = ("label", "prediction")[side], [number / 5 for number in numbers]
    log = {"version": 2, "status": "success", "eval": {"task": "t", "model": f"m{side}"}}
    log["samples"] = [
        {"id": key, "input": text, "scores": {"match": {"value": "CI"[number > 2]}}}
        for key, text, number in zip(IDS, TEXTS[0], numbers, strict=True)
    ]
    starts = [" ".join(words[:2]) for words in _TOKENS[side]]
    questions = [{"id": k, "answers": [{"text": t}]} for k, t in zip(IDS, starts, strict=True)]
    files = {
        f"labels.{suffix}": table(suffix, id=IDS, text=TEXTS[0], **{name: labels})
        for suffix in ("csv", "tsv", "json", "jsonl", "xlsx", "parquet")
    }
    files["column.csv"] = table("csv", **{name: labels})
    files["numbers.csv"] = table("csv", id=IDS, **{name: numbers})
    files["scores.csv"] = table("csv", id=IDS, score=numbers)
    sets = ["|".join(sorted({*pair})) for pair in zip(labels, labels[::-1], strict=True)]
    files["sets.csv"] = table("csv", id=IDS, labels=sets)
    files["chances.csv"] = (
        table("csv", id=IDS, prob_no=[round(1 - p, 3) for p in chances], prob_yes=chances)
        if side
        else table("csv", id=IDS, label=["yes" if p > 0.5 else "no" for p in chances])
    )
    files["scores.eval"] = _archive(log)
    by_line = {
        "labels.txt": labels,
        "numbers.txt": numbers,
        "texts.txt": texts,
        "spans.conll": map("".join, _by_token(spans, lambda _, word, tag: f"{word} {tag}\n")),
        "tags.txt": map(" ".join, spans),
        "tagged.txt": map(" ".join, _by_token(tags, lambda _, word, tag: f"{word}/{tag}")),
        "parses.conllu": map("".join, _by_token(tags, _word_line)),
        "trees.txt": (
            f"(S {' '.join(phrases)})"
            for phrases in _by_token(tags, lambda _, word, tag: f"({tag[0]}P ({tag} {word}))")
        ),
        "entities.conll": (
            f"#begin document (é{number});\n{''.join(lines)}#end document"
            for number, lines in enumerate(_by_token(spans, _mention))
        ),
        "kaldi.txt": (f"utt{number} {text}" for number, text in enumerate(texts)),
        "speech.trn": (f"{text} (utt{number})" for number, text in enumerate(texts)),
        "fasttext.txt": (f"__label__{label} so good" for label in labels),
        "wmt.sgm": [
            '<refset><doc docid="d">',
            *(f'<seg id="{number}">{text}</seg>' for number, text in enumerate(texts)),
            "</doc></refset>",
        ],
        "offsets.jsonl": (
            _json({"text": " ".join(words), "spans": [{"start": 0, "end": 2, "label": label}]})
            for words, label in zip(_TOKENS[0], labels, strict=True)
        ),
        "logprobs.txt": (
            " ".join(f"-{number + 0.5}" for number in range(size)) if side else text
            for size, text in zip(_SIZES, texts, strict=True)
        ),
        "search.txt": (
            f"q{n // 4} Q0 é{n} {n % 4 + 1} {x} run" if side else f"q{n // 4} 0 é{n} {int(x / 2)}"
            for n, x in enumerate(numbers)
        ),
        "scores.jsonl": (
            _json({"doc_id": n, "doc": {"q": "é"}, "resps": [], "metrics": ["acc"], "acc": x // 3})
            for n, x in enumerate(numbers)
        ),
        "scores.json": [_json(log, 1)],
        "squad.json": [
            _json(dict(zip(IDS, starts, strict=True)), 1)
            if side
            else _json({"data": [{"paragraphs": [{"qas": questions}]}]}, 1)
        ],
    }
    return files | {name: _lines(lines) for name, lines in by_line.items()}


@cache
def specimens():
    """For each file name, gold's bytes and a system's."""
    gold, system = _files(0), _files(1)
    return {name: (gold[name], system[name]) for name in gold}


def is_text(name):
    return not name.endswith((".xlsx", ".parquet", ".eval"))


def scored(folder, name, contents, **options):
    """The result of scoring these two contents of a specimen."""
    paths = [folder / f"{side} é-{name}" for side in ("gold", "system")]
    for path, content in zip(paths, contents, strict=True):
        path.write_bytes(content)
    if name.startswith("scores"):
        return nofluke.score(scores=dict(zip("ab", paths, strict=True)), **options)
    return nofluke.score(paths[0], {"system": paths[1]}, **options)
