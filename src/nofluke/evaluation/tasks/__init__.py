"""One module for each data shape."""

from nofluke.evaluation.task import Task
from nofluke.evaluation.tasks.coreference import COREFERENCE
from nofluke.evaluation.tasks.dependencies import DEPENDENCIES
from nofluke.evaluation.tasks.labels import LABELS
from nofluke.evaluation.tasks.logprobs import LOGPROBS
from nofluke.evaluation.tasks.multilabel import MULTILABEL
from nofluke.evaluation.tasks.numbers import NUMBERS
from nofluke.evaluation.tasks.probabilities import PROBABILITIES
from nofluke.evaluation.tasks.rankings import RANKINGS
from nofluke.evaluation.tasks.scores import SCORES
from nofluke.evaluation.tasks.spans import SPANS
from nofluke.evaluation.tasks.texts import TEXTS
from nofluke.evaluation.tasks.trees import TREES

# Of tasks that fit equally well, the earlier wins.
_IN_ORDER = (SCORES, DEPENDENCIES, TREES, COREFERENCE, RANKINGS, PROBABILITIES, LOGPROBS)
TASKS: dict[str, Task] = {
    t.name: t for t in (*_IN_ORDER, SPANS, NUMBERS, MULTILABEL, LABELS, TEXTS)
}
