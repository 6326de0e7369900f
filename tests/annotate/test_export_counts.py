import numpy as np
import pytest
from support import codes

import nofluke
from nofluke import annotate


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
@pytest.mark.parametrize("everything", [False, True])
def test_a_project_and_its_export_give_the_same_figures(project, name, everything):
    outputs = {system: [f"{system} {n}" for n in range(12)] for system in ("old", "new")}
    rng = np.random.default_rng(0)
    for desk in project("abcde", 12, outputs, per_item=2, max_per_item=4):
        desk.finish(lambda _: str(rng.choice(["a", "b"])))
    annotate.export("p.db", name, everything=everything)
    ours, exported = nofluke.rank("p.db"), nofluke.rank(name)
    assert "extra-judgements" in codes(exported)
    assert exported.scores == ours.scores
    assert nofluke.aggregate(name).labels == nofluke.aggregate("p.db").labels
