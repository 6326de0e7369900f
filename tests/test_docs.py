import re
import runpy
import shlex

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A command that is followed by its output.
SHOWN = re.compile(r"```sh\n(?:uv run )?nofluke ([^`]+?)\n```\n\n```text\n(.*?)```", re.DOTALL)


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        pytest.param(*m, id=m[0][:40])
        for page in PAGES
        for m in SHOWN.findall(page.read_text("utf-8"))
    ],
)
def test_shown_output_is_what_the_command_prints(cli, monkeypatch, command, shown):
    monkeypatch.chdir(ROOT)
    printed = cli(*shlex.split(command.replace("\\\n", " "))).out
    assert printed.startswith(shown.removesuffix("...\n"))


def test_the_list_of_metrics_is_current():
    page = runpy.run_path(str(ROOT / "docs/generate.py"))["page"]()
    assert (ROOT / "docs/metrics.md").read_text("utf-8") == page


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_every_warning_code_is_documented():
    source = "".join(path.read_text("utf-8") for path in ROOT.glob("src/**/*.py"))
    used = set(re.findall(r'Notice\(\s*"([a-z-]+)"', source))
    sections = (page.read_text("utf-8").partition("\n## Warnings\n")[2] for page in PAGES)
    table = "".join(section.partition("\n## ")[0] for section in sections)
    documented = {
        c for row in re.findall(r"^\|([^|]+)", table, re.M) for c in re.findall("`(.+?)`", row)
    }
    assert used == documented


@pytest.mark.parametrize("page", ["docs/python.md", "docs/custom-metrics.md"])
def test_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert snippets
    exec("\n".join(snippets), {"__name__": "snippets"})
