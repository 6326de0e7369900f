"""Simple systems that a real one should beat: one module for each kind of data."""

from collections.abc import Callable

from nofluke.evaluation.baselines import labels, rankings, spans, structures, texts
from nofluke.evaluation.baselines.baseline import Baseline, Setting

_BY_TASK: dict[str, Callable[[Setting], list[Baseline]]] = {
    "labels": labels.for_labels,
    "probabilities": labels.for_probabilities,
    "multilabel": labels.for_label_sets,
    "numbers": labels.for_numbers,
    "spans": spans.for_spans,
    "trees": structures.for_trees,
    "dependencies": structures.for_dependencies,
    "texts": texts.for_texts,
    "logprobs": texts.for_language_models,
    "rankings": rankings.for_rankings,
}


def baselines_for(setting: Setting) -> list[Baseline]:
    build = _BY_TASK.get(setting.data.task)
    return build(setting) if build else []
