"""The references for commands and functions, from their help texts and docstrings."""

import inspect
import re
from collections import Counter

import typer

import nofluke
from nofluke.cli.main import app

NOTE = "<!-- Written by `uv run python docs/generate.py`; edit the {} instead. -->"


def commands(group=None, path="nofluke"):
    group = group or typer.main.get_command(app)
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if hasattr(command, "list_commands"):
            yield from commands(command, f"{path} {name}")
        else:
            yield f"{path} {name}", command


def functions():
    for name in nofluke.__all__:
        value = getattr(nofluke, name)
        if inspect.ismodule(value):
            yield from ((f"{name}.{inner}", getattr(value, inner)) for inner in value.__all__)
        elif inspect.isfunction(value):
            yield name, value


def _row(option):
    flags = (
        ", ".join(option.opts + option.secondary_opts) if option.param_type_name == "option" else ""
    )
    value = "" if getattr(option, "is_flag", False) else option.metavar or option.name.upper()
    default = (
        "" if option.default in (None, "", ()) or value == "" else f" Default: `{option.default}`."
    )
    cells = [f"`{f'{flags} {value}'.strip()}`", f"{option.help or ''}{default}".strip()]
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def _flag(row):
    return re.findall(r"--[\w-]+", row)[0]


def commands_page():
    rows = {name: list(map(_row, command.params)) for name, command in commands()}
    users = Counter(row for own in rows.values() for row in own if row.startswith("| `-"))
    by_flag = {}
    for row, count in users.most_common():
        if count > 2:
            by_flag.setdefault(_flag(row), row)
    shared = list(by_flag.values())
    header = "| Option | Meaning |\n|---|---|"
    parts = [
        "# Commands",
        NOTE.format("help texts"),
        "`nofluke COMMAND --help` also gives examples. `nofluke --install-completion` sets up "
        "completion for bash, zsh, fish or PowerShell.",
        "## Shared options",
        "\n".join([header, *shared]),
    ]
    for name, command in commands():
        own = [row for row in rows[name] if row not in shared]
        common = [_flag(row) for row in rows[name] if row in shared]
        parts += [f"## `{name}`", " ".join(command.help.split("\n\n")[0].split())]
        parts += ["\n".join([header, *own])] if own else []
        parts += ["Shared: " + ", ".join(f"`{flag}`" for flag in common) + "."] if common else []
    return "\n\n".join(parts) + "\n"


def _signature(function):
    signature = inspect.signature(function)
    plain = [p.replace(annotation=p.empty) for p in signature.parameters.values()]
    return signature.replace(parameters=plain, return_annotation=signature.empty)


def functions_page():
    parts = [
        "# Functions",
        NOTE.format("docstrings"),
        "[Python](python.md) shows how to call them. Arguments that a function does not describe "
        "mean what [the command's options](commands.md) of those names do.",
    ]
    for name, function in functions():
        text = re.sub(r"\n {8}", " ", inspect.getdoc(function))
        text = re.sub(r"(?m)^ {4}([\w*, ]+): ", r"- `\1`: ", text)
        text = re.sub(r"(?m)^(Args|Raises|Returns):\n", r"\1:\n\n", text)
        parts += [f"## `nofluke.{name}`", f"`{name}{_signature(function)}`", text]
    return "\n\n".join(parts) + "\n"


def surface():
    """Every public name, argument, result field and flag, one a line."""
    lines = {f"nofluke.{name}" for name in nofluke.__all__}
    for name, function in functions():
        for place, p in enumerate(inspect.signature(function).parameters.values(), 1):
            where = f" at {place}" if p.kind is p.POSITIONAL_OR_KEYWORD else ""
            lines.add(f"nofluke.{name}({p.name}){where}")
    for name in nofluke.__all__:
        fields = getattr(getattr(nofluke, name), "__dataclass_fields__", ())
        lines |= {f"nofluke.{name}.{field}" for field in fields}
    for name, command in commands():
        flags = (flag for p in command.params for flag in p.opts + p.secondary_opts)
        lines |= {name, *(f"{name} {flag}" for flag in flags if flag.startswith("-"))}
    return sorted(lines)
