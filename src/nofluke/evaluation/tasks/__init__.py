"""One module for each data shape."""

from nofluke.evaluation.task import Task
from nofluke.evaluation.tasks.labels import LABELS
from nofluke.evaluation.tasks.scores import SCORES
from nofluke.evaluation.tasks.spans import SPANS
from nofluke.evaluation.tasks.texts import TEXTS

# Of tasks that fit equally well, the earlier wins.
TASKS: dict[str, Task] = {task.name: task for task in (SCORES, SPANS, LABELS, TEXTS)}
