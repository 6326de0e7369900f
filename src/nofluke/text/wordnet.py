"""Synonyms from WordNet's database files, looked up as NLTK looks them up."""

import os
import re
import sys
import zipfile
from functools import cache
from pathlib import Path

from nofluke.core.errors import InputError

# The endings that WordNet's morphology tries to undo, by part of speech.
_ENDINGS = {
    "noun": "s> ses>s ves>f xes>x zes>z ches>ch shes>sh men>man ies>y",
    "verb": "s> ies>y es>e es> ed>e ed> ing>e ing>",
    "adj": "er> est> er>e est>e",
    "adv": "",
}
_MARKER = re.compile(r"\(.*\)$")


class _PartOfSpeech:
    def __init__(self, folder: Path | zipfile.Path, name: str) -> None:
        self.data = (folder / f"data.{name}").read_bytes()
        lines = (folder / f"index.{name}").read_bytes().decode().splitlines()
        self.index = {line[: line.find(" ")]: line for line in lines if line[0] != " "}
        forms = map(str.split, (folder / f"{name}.exc").read_bytes().decode().splitlines())
        self.exceptions = {form: bases for form, *bases in forms}
        self.endings = [rule.split(">") for rule in _ENDINGS[name].split()]

    def synonyms(self, word: str) -> set[str]:
        bases = self.exceptions.get(word) or [
            word[: -len(old)] + new for old, new in self.endings if word.endswith(old)
        ]
        found = set()
        for form in filter(self.index.__contains__, [word, *bases]):
            fields = self.index[form].split()
            for offset in map(int, fields[-int(fields[2]) :]):
                synset = self.data[offset : self.data.index(b"|", offset)].decode().split()
                found.update(synset[4 : 4 + 2 * int(synset[3], 16) : 2])
        return {_MARKER.sub("", name) for name in found if "_" not in name}


class WordNet:
    def __init__(self, folder: Path | zipfile.Path) -> None:
        self._parts = [_PartOfSpeech(folder, name) for name in _ENDINGS]
        version = re.search(rb"WordNet (\S+) Copyright", self._parts[0].data[:3000])
        self.version = version[1].decode() if version else "unknown"
        self._known: dict[str, frozenset[str]] = {}

    def synonyms(self, word: str) -> frozenset[str]:
        if word not in self._known:
            self._known[word] = frozenset().union(*(part.synonyms(word) for part in self._parts))
        return self._known[word]


def _database_in(path: Path) -> Path | zipfile.Path | None:
    for inner in ("", "dict", "wordnet", "corpora/wordnet"):
        if (path / inner / "index.noun").is_file():
            return path / inner
    for archive in (path, path / "corpora/wordnet.zip"):
        if archive.is_file() and zipfile.is_zipfile(archive):
            return zipfile.Path(archive, "wordnet/")
    return None


def installed_wordnet() -> str | None:
    """Where NLTK's data or a system package has put WordNet."""
    named = [os.environ.get("WNSEARCHDIR", ""), *os.environ.get("NLTK_DATA", "").split(os.pathsep)]
    usual = [os.path.expanduser("~/nltk_data"), os.path.join(sys.prefix, "nltk_data")]
    usual += ["/usr/share/nltk_data", "/usr/share/wordnet"]
    return next((path for path in named + usual if path and _database_in(Path(path))), None)


@cache
def open_wordnet(path: str) -> WordNet:
    try:
        if folder := _database_in(Path(path).expanduser()):
            return WordNet(folder)
    except (OSError, KeyError, ValueError):
        pass
    raise InputError(
        f"{path} holds no whole WordNet database",
        "Name the folder with index.noun and data.noun, NLTK's data folder, or its wordnet.zip.",
    )
