"""`load`."""

import importlib
import os
import pkgutil
from typing import Any

from nofluke import report
from nofluke.core.result import result_from_dict
from nofluke.formats.records import parse_json
from nofluke.formats.source import Source


def load(path: str | os.PathLike[str]) -> Any:
    """Open a result that was saved as JSON. Its `schema` decides the type."""
    source = Source.open(path)
    stored = parse_json(source, source.text)
    schema = str(stored.get("schema")) if isinstance(stored, dict) else ""
    # The module that lays a result out imports its type, which registers the schema.
    for module in pkgutil.iter_modules(report.__path__):
        if schema.startswith(f"nofluke.{module.name}/"):
            importlib.import_module(f"nofluke.report.{module.name}")
    return result_from_dict(stored, source.name)
