"""The options of the commands that read judgements, and how those commands run."""

from collections.abc import Callable
from typing import Annotated, Any

import typer

from nofluke.cli.running import run

Files = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE...",
        help="A long or wide table, a file for each annotator (or NAME=PATH), an annotation "
        "tool's export, or a project.",
        show_default=False,
    ),
]
AnnotatorColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Who gave each row's judgement.")
]
LabelColumns = Annotated[
    list[str] | None,
    typer.Option(
        "--label-column",
        metavar="COLUMN",
        help="The answers, or an export's question. In a wide table, repeat it for each annotator.",
    ),
]
SystemColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Whose output each row judges.")
]
MissingLabels = Annotated[
    list[str] | None,
    typer.Option("--missing-label", metavar="TEXT", help="A label that marks a gap; repeatable."),
]
JudgedTwice = Annotated[
    str,
    typer.Option(
        metavar="error|first|last", help="Where someone judged an item twice, differently."
    ),
]
Offsets = Annotated[
    str | None,
    typer.Option(metavar="characters|utf16", help="What spans' offsets count, if it is unclear."),
]
Level = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="nominal (the default), ordinal, interval or ratio; for sets, masi or jaccard.",
    ),
]
Scale = Annotated[
    str | None,
    typer.Option(metavar="LOW-HIGH|A,B,C", help="The scale, as in 1-5, or every label in order."),
]


HumanFirst = Annotated[
    list[str],
    typer.Argument(
        metavar="HUMAN [FILE...]",
        help="People's scores, then the automatic ones; or one table with a column for each.",
        show_default=False,
    ),
]
HumanColumn = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="People's scores, unless named human.")
]
LowerIsBetter = Annotated[
    bool, typer.Option("--lower-is-better", help="People's scores are penalties, such as errors.")
]


def run_on_judgements(function: Callable[..., Any], arguments: dict[str, Any]) -> None:
    """Call `agree` or its like with a command's arguments, whose names are the function's."""
    options = dict(arguments)
    files, as_json, outputs = (options.pop(key) for key in ("files", "as_json", "outputs"))
    others = [options.get(name) for name in ("cluster", "gold", "distances")]
    inputs = [*(files or ()), *others, *(options.get("before") or ())]
    run(lambda: function(files or None, **options), as_json, outputs, inputs)


def run_on_scores(function: Callable[..., Any], arguments: dict[str, Any]) -> None:
    """For `correlate` and `judge`, whose first file is people's."""
    run_on_judgements(
        lambda files, **options: function(files[0], files[1:] or None, **options), arguments
    )
