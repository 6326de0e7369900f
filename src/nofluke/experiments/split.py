"""The result of `split`, which is also its manifest, and writing the parts."""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from nofluke.core.errors import InputError
from nofluke.core.files import write_whole
from nofluke.core.notices import Notice, listed
from nofluke.core.result import Result

MANIFEST = "split.json"


@dataclass(frozen=True, kw_only=True)
class DataFile:
    path: str
    format: str
    # Of the content, unpacked.
    sha256: str


@dataclass(frozen=True, kw_only=True)
class Part:
    """Train, dev or test; or a fold, whose `items` are those that it holds out."""

    name: str
    n_items: int
    n_groups: int | None = None
    classes: Mapping[str, int] = field(default_factory=dict)
    files: tuple[DataFile, ...] = ()
    # Positions in the input, counted from 1.
    items: tuple[int, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Split(Result):
    schema: ClassVar[str] = "nofluke.split/1"

    n_items: int
    # One of: random, stratified, time, hash.
    method: str
    ratios: tuple[float, ...] = ()
    folds: int | None = None
    seed: int
    stratify: str | None = None
    group: str | None = None
    time: str | None = None
    # What the hash was taken of: id, group or text.
    hashed: str | None = None
    duplicates: str
    # Items that repeat an earlier one; None where there was no text to look at.
    n_duplicates: int | None
    inputs: tuple[DataFile, ...] = ()
    manifest: str | None = None
    parts: tuple[Part, ...]
    version: str = ""
    warnings: tuple[Notice, ...] = ()


def check_free(paths: list[Path], inputs: list[str], overwrite: bool) -> None:
    taken = [path for path in paths if path.exists()]
    if own := [path for path in taken if any(map(path.samefile, inputs))]:
        raise InputError(
            f"{own[0]} is an input, and would be overwritten", "Choose another folder with --into."
        )
    if taken and not overwrite:
        raise InputError(
            f"{listed(taken, 3, quote=False)} already {'exist' if taken[1:] else 'exists'}",
            "Choose another folder with --into, or pass --overwrite.",
        )


def write_part(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path.parent}: {error.strerror}") from None
    if packer := {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}.get(path.suffix.lower()):
        timeless = {"mtime": 0} if packer == "gzip" else {}
        content = importlib.import_module(packer).compress(content, **timeless)
    write_whole(path, content)
