"""The command's entry point, and its exit statuses."""

import io
import re
import sys
from typing import Annotated

import typer

from nofluke.cli.commands import Commands
from nofluke.core.errors import InputError
from nofluke.core.version import VERSION

BAD_INPUT = 2

app = typer.Typer(
    cls=Commands,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        typer.echo(f"nofluke {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Is the improvement real, how big is it, and how general?

    \b
    Start with:
      nofluke compare gold.txt old.txt new.txt

    Exit status: 0 done, 1 a requested gate failed, 2 bad input or usage.
    """


def _with_gate_rule(arguments: list[str]) -> list[str]:
    """`--gate` may stand alone, but the parser has no options with an optional value."""
    following = [*arguments[1:], "-"]
    return [
        "--gate=no-regression"
        if word == "--gate" and not re.fullmatch(r"[a-z][a-z-]*", after)
        else word
        for word, after in zip(arguments, following, strict=False)
    ]


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(_with_gate_rule(sys.argv[1:] if arguments is None else arguments), prog_name="nofluke")
    except InputError as error:
        from nofluke.report.terminal import printable

        lines = map(printable, f"error: {error}".split("\n"))
        typer.echo("\n".join(lines), err=True)
        sys.exit(BAD_INPUT)
