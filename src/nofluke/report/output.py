"""A result in the format that an extension names."""

import importlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nofluke.core.errors import InputError
from nofluke.core.files import write_whole
from nofluke.report import markup
from nofluke.report.document import Document
from nofluke.report.terminal import to_text

_RENDERERS: dict[str, Callable[[Document], str]] = {
    ".html": markup.to_html,
    ".md": markup.to_markdown,
    ".tex": markup.to_latex,
    ".csv": markup.to_csv,
    ".txt": lambda document: to_text(document.blocks),
}
EXTENSIONS = (".json", *_RENDERERS)


def _lay_out(result: Any) -> Document:
    # The schema `nofluke.comparison/1` is laid out by the module `comparison`.
    kind = result.schema.removeprefix("nofluke.").partition("/")[0]
    return importlib.import_module(f"nofluke.report.{kind}").lay_out(result)


def render(result: Any, extension: str) -> str:
    if extension == ".json":
        return json.dumps(result.to_dict(), indent=2, allow_nan=False)
    return _RENDERERS[extension](_lay_out(result))


def render_fragment(result: Any) -> str:
    """HTML for a notebook cell."""
    return markup.to_html(_lay_out(result), "fragment.html")


def check_output(path: str | os.PathLike[str]) -> None:
    target = Path(path)
    if target.suffix.lower() not in EXTENSIONS:
        raise InputError(
            f"cannot tell a format from the name {target}",
            f"End it in one of {', '.join(EXTENSIONS)}.",
        )
    if not target.parent.is_dir():
        raise InputError(f"cannot write {target}: there is no folder {target.parent}", "Create it.")


def save(result: Any, path: str | os.PathLike[str]) -> None:
    check_output(path)
    text = render(result, Path(path).suffix.lower())
    write_whole(
        path, (text if text.endswith("\n") else text + "\n").encode(errors="backslashreplace")
    )
