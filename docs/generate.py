"""Write docs/metrics.md from the registry."""

from pathlib import Path

import nofluke
from nofluke.report.catalogue import manual

INTRODUCTION = """\
# Metrics

<!-- Written by `uv run python docs/generate.py`; edit the metrics' docstrings instead. -->

Name a metric with `-m`, and give it options in brackets: `-m 'bleu(tokenize=zh,lowercase=true)'`.
Put a value that holds a comma or a space in double quotes. Each option below shows its default
first; `...` means that it is unset, or chosen from the data.

Ranges are those of Python and JSON. Reports show proportions times 100.

A score of 0/0 is `null`, with a warning. Where the reference scorer defines it (precision with no
predictions, MCC with one label) it is that scorer's 0, also with a warning.

"""


def page():
    return INTRODUCTION + manual(nofluke.list_metrics())


if __name__ == "__main__":
    Path(__file__).with_name("metrics.md").write_text(page(), encoding="utf-8")
