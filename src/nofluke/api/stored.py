"""`load`."""

import os
from typing import Any

# Defining a result type registers its schema.
from nofluke.evaluation import generality, planning, screening  # noqa: F401
from nofluke.evaluation.result import result_from_dict
from nofluke.formats.records import parse_json
from nofluke.formats.source import Source


def load(path: str | os.PathLike[str]) -> Any:
    """Open a result that was saved as JSON. Its `schema` decides the type."""
    source = Source.open(path)
    return result_from_dict(parse_json(source, source.text), source.name)
