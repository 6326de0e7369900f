"""Options of the commands that handle whole data sets."""

from typing import Annotated

import typer

TextColumns = Annotated[
    list[str] | None,
    typer.Option("--text-column", metavar="COLUMN", help="The items' text; repeatable."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]
