"""The one decoder: a file's bytes, unpacked, as text and as lines."""

import codecs
import importlib
import os
import re
import sys
import zlib
from functools import cached_property
from pathlib import Path

from nofluke.core.errors import InputError, nearest
from nofluke.core.notices import Notice, quoted

STANDARD_INPUT = "-"

_COMPRESSIONS = {
    "gzip": re.compile(rb"\x1f\x8b"),
    "bz2": re.compile(rb"BZh\d(1AY&SY|\x17rE8P)"),
    "lzma": re.compile(rb"\xfd7zXZ\x00"),
}
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz")
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_CONTROL = re.compile("[\x00-\x08\x0e-\x1a]")
_HEAD_LINES = 200
_HEAD_CHARACTERS = 200_000


def plain_name(path: str) -> Path:
    """The path without a compression suffix."""
    full = Path(path)
    return full.with_suffix("") if full.suffix.lower() in COMPRESSED_SUFFIXES else full


def split_lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def split_columns(text: str, width: int, separator: str | None = None) -> list[list[str]] | None:
    """The columns of lines that each have `width` fields, or None if some line does not."""
    # One split for all lines; the marker shows whether each line had every field.
    gap = separator or " "
    fields = text.replace("\n", f"{gap}\x00{gap}").split(separator)
    breaks = text.count("\n")
    if (
        len(fields) != breaks * (width + 1) + width
        or fields[width :: width + 1].count("\x00") != breaks
    ):
        return None
    return [fields[i :: width + 1] for i in range(width)]


class Source:
    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.data = _unpack(name, data)
        self.suffix = plain_name(name).suffix.lower()
        self.notices: list[Notice] = []

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> "Source":
        name = os.fspath(path)
        if name == STANDARD_INPUT:
            return cls("standard input", sys.stdin.buffer.read())
        try:
            return cls(name, Path(name).read_bytes())
        except FileNotFoundError:
            folder = Path(name).parent
            beside = [str(folder / n) for n in os.listdir(folder)] if folder.is_dir() else []
            hint = nearest(name, beside) or "Check the path."
            if " " in name and not Path(name).suffix:
                hint = "A string is read as a path. Put a text to score in a list."
            raise InputError(f"there is no file {quoted(name, 200)}", hint) from None
        except IsADirectoryError:
            raise InputError(f"{name} is a folder", f"Name its files, as in {name}/*") from None
        except OSError as error:
            raise InputError(f"cannot read {quoted(name, 200)}: {error.strerror}") from None

    @cached_property
    def text(self) -> str:
        """The text with LF line ends. A lone CR ends a line only in a file with no LF."""
        text = self._decode()
        sample = text[:4096]
        if "\x00" in text or len(_CONTROL.findall(sample)) > 0.05 * len(sample) + 1:
            raise self._binary()
        if "\r" in text:
            text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
        return text

    @cached_property
    def head(self) -> list[str]:
        """The first whole lines, for detecting the format."""
        end = self.text.find("\n", _HEAD_CHARACTERS)
        return split_lines(self.text if end < 0 else self.text[: end + 1])[:_HEAD_LINES]

    def lines(self) -> list[str]:
        return split_lines(self.text)

    def error(self, line: int, problem: str, *advice: str) -> InputError:
        return InputError(f"{self.name}, line {line:,}: {problem}", *advice)

    def _binary(self) -> InputError:
        return InputError(
            f"{self.name} is a binary file, not text",
            "nofluke reads text files, Parquet and xlsx. Export the data as one of these.",
        )

    def _encoding(self) -> str:
        for mark, encoding in _MARKS:
            if self.data.startswith(mark):
                return encoding
        # UTF-16 with no mark shows as a zero in every other byte.
        even, odd = self.data[0:2000:2].count(0), self.data[1:2000:2].count(0)
        if max(even, odd) > min(len(self.data), 2000) / 4 and min(even, odd) < max(even, odd) / 10:
            return "utf-16-be" if even > odd else "utf-16-le"
        return "utf-8"

    def _decode(self) -> str:
        encoding = self._encoding()
        try:
            return self.data.decode(encoding)
        except UnicodeDecodeError as error:
            line = self.data[: error.start].decode(encoding, "replace").count("\n") + 1
            byte = error.object[error.start]
        if encoding == "utf-8" and b"\x00" in self.data:
            raise self._binary()
        if encoding == "utf-8" and (text := _as_windows_1252(self.data)) is not None:
            message = f"{self.name} is not UTF-8 (line {line:,}), and was read as Windows-1252."
            self.notices.append(Notice("encoding", message))
            return text
        raise self.error(
            line,
            f"the byte 0x{byte:02x} is not valid {encoding.removesuffix('-sig').upper()}",
            "The file is binary, damaged or in another encoding. Save it as UTF-8 text.",
        )


def _as_windows_1252(data: bytes) -> str | None:
    """The text, unless it is damaged UTF-8 or has the long non-ASCII runs of another script."""
    high = re.findall(rb"[\x80-\xff]+", data)
    valid = sum(len(run.decode("utf-8", "ignore")) for run in high)
    in_long_runs = sum(len(run) for run in high if len(run) > 3)
    if valid > len(high) / 20 or in_long_runs > sum(map(len, high)) / 10:
        return None
    try:
        return data.decode("cp1252")
    except UnicodeDecodeError:
        return None


def _unpack(name: str, data: bytes) -> bytes:
    for module_name, magic in _COMPRESSIONS.items():
        if magic.match(data):
            module = importlib.import_module(module_name)
            damaged = (OSError, EOFError, ValueError, getattr(module, "LZMAError", zlib.error))
            try:
                return module.decompress(data)
            except damaged as error:
                raise InputError(
                    f"{name} is a damaged compressed file ({error})", "Copy or write it again."
                ) from None
    return data
