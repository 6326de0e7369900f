"""The baseline for search: the candidates in random order."""

from dataclasses import replace

import numpy as np

from nofluke.core.arrays import Ragged
from nofluke.core.notices import counted
from nofluke.evaluation.baselines.baseline import Baseline, Setting

_MOST_SHUFFLES, _MOST_DOCUMENTS = 100, 1_000_000


def for_rankings(setting: Setting) -> list[Baseline]:
    """Judgements may list only relevant documents, so the longest list is the one shuffled."""
    data = setting.data
    lists = {"the judged documents": data.shaped.gold}
    lists |= {f"{n}'s documents": s for n, s in zip(data.outputs, data.shaped.outputs, strict=True)}
    name = max(lists, key=lambda name: len(lists[name].grades.values))
    pool = lists[name].grades
    n = min(_MOST_SHUFFLES, max(1, _MOST_DOCUMENTS // max(1, len(pool.values))))
    rng = np.random.default_rng(setting.seed)
    orders = (np.argsort(pool.owners + rng.random(len(pool.values))) for _ in range(n))
    shapes = [replace(lists[name], grades=Ragged(pool.values[o], pool.offsets)) for o in orders]
    description = f"{name} in random order, as the mean of {counted(n, 'shuffle')}"
    return [Baseline("random", description, shapes, expected=True)]
