"""The public names and flags keep working, and mean one thing everywhere."""

import inspect
import os
import subprocess
import sys
import typing

import pytest
import reference
from support import ROOT


def test_the_public_surface_is_the_one_on_record():
    """Add a line for anything new. A released line is never removed."""
    assert reference.surface() == (ROOT / "tests/surface.txt").read_text().splitlines()


def _arguments(function):
    names = set()
    for parameter in inspect.signature(function).parameters.values():
        further = parameter.kind is parameter.VAR_KEYWORD and typing.get_args(parameter.annotation)
        names |= further[0].__annotations__.keys() if further else {parameter.name}
    return names


def test_each_option_is_an_argument_of_the_function_of_that_name():
    functions, strays = dict(reference.functions()), []
    for name, command in reference.commands():
        function = functions.get(name.removeprefix("nofluke ").replace(" ", ".").replace("-", "_"))
        if function:
            known = _arguments(function) | {"as_json", "outputs", "output"}
            options = (p.name for p in command.params if p.param_type_name == "option")
            strays += [f"{name}: {option}" for option in options if option not in known]
    assert strays == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("comp", "compare"), ("compare --clu", "--cluster"), ("annotate se", "serve")],
)
def test_shell_completion(typed, offered):
    asked = {
        "_NOFLUKE_COMPLETE": "complete_bash",
        "COMP_WORDS": f"nofluke {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    done = subprocess.run(
        [sys.executable, "-m", "nofluke"], env=os.environ | asked, capture_output=True, text=True
    )
    assert done.stdout.split() == [offered]
