"""`compare` and `score`."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, NamedTuple, TypedDict, Unpack

from nofluke.api.broken import read_what_works
from nofluke.api.columns import choose_units
from nofluke.api.context import Around, setting_of
from nofluke.api.inputs import read_with_gold, read_without_gold
from nofluke.api.naming import several
from nofluke.api.sealed import find_seal
from nofluke.core.defaults import ALPHA, SEED
from nofluke.core.errors import InputError, nearest
from nofluke.core.notices import Notice
from nofluke.evaluation.baselines import baselines_for
from nofluke.evaluation.ceilings import with_ceilings
from nofluke.evaluation.compare import Wanted, conclude
from nofluke.evaluation.comparison import Comparison
from nofluke.evaluation.dataset import Dataset
from nofluke.evaluation.options import Method, Reading
from nofluke.evaluation.study import study_of
from nofluke.evaluation.units import Units
from nofluke.formats.detect import is_path
from nofluke.metrics.lookup import definitions_of
from nofluke.metrics.registry import ANY_TASK
from nofluke.report.explanation import explain_comparison

Names = str | Sequence[str] | None
Metrics = str | Callable[..., Any] | Sequence[str | Callable[..., Any]] | None


class ReadOptions(TypedDict, total=False):
    """How to read the input, where detection is not enough."""

    task: str | None
    format: str | None
    id_column: str | None
    gold_column: str | None
    prediction_column: Names
    score_column: Names
    system_column: str | None
    missing: Literal["error", "wrong"]
    offsets: Literal["characters", "utf16"]
    log_base: str | int | None


def _reading(options: ReadOptions) -> Reading:
    plain: dict[str, Any] = dict(options)
    for name in plain.keys() - ReadOptions.__annotations__.keys():
        hint = nearest(name, [*ReadOptions.__annotations__, "metrics", "refs", "cluster"])
        raise TypeError(f"unexpected keyword argument {name!r}. {hint}".strip())
    predictions, scores = (
        tuple(map(str, several(plain.pop(k, None)))) for k in ("prediction_column", "score_column")
    )
    rest: dict[str, Any] = {name: str(value) for name, value in plain.items() if value is not None}
    return Reading(prediction_columns=predictions, score_columns=scores, **rest)


def read_inputs(
    gold: Any,
    systems: Any,
    scores: Any,
    refs: Any,
    metrics: Sequence[Any],
    cluster: Any,
    options: ReadOptions,
) -> tuple[Dataset, Units]:
    reading = _reading(options)
    for name in metrics:
        definitions_of(name)
    references = [refs] if is_path(refs) else list(() if refs is None else refs)
    if any(isinstance(r, str) and " " in r and not os.path.exists(r) for r in references):
        raise InputError(
            "refs must be a list of paths or of whole reference lists",
            "For one further reference, write refs=[texts], not refs=texts.",
        )
    if scores is None:
        data = read_with_gold(gold, systems, references, reading, metrics, cluster)
    elif gold is not None or systems is not None or references:
        raise InputError(
            "per-item scores take no gold, systems or references", "Give scores alone."
        )
    else:
        data = read_without_gold(scores, reading, metrics, cluster)
    units, notices = choose_units(cluster, data)
    return replace(data, notices=[*data.notices, *notices]), units


class Inputs(NamedTuple):
    gold: Any
    systems: Any
    scores: Any
    refs: Any
    metrics: Metrics
    cluster: Any
    reading: ReadOptions
    plan: str | os.PathLike[str] | None
    final: bool


def run_comparison(
    inputs: Inputs, method: Method, wanted: Wanted, around: Around, skip_broken: bool | None = None
) -> Comparison:
    gold, systems, scores, refs, metrics, cluster, options, plan, final = inputs
    names, reading = several(metrics), _reading(options)

    def read(chosen: Any) -> tuple[Dataset, Units]:
        outputs, per_item = (chosen, None) if scores is None else (systems, chosen)
        return read_inputs(gold, outputs, per_item, refs, names, cluster, options)

    given = systems if scores is None else scores
    (data, units), broken = read_what_works(read, given, skip_broken, gold)
    if seal := find_seal(data, plan, final):
        names, method = seal.metrics(names), seal.method(method)
        # A metric can decide how the files are read.
        if not definitions_of(names[0]).keys() & {data.task, ANY_TASK}:
            (data, units), broken = read_what_works(read, given, skip_broken, gold)
    setting = setting_of(around, data, reading, method.seed)
    baselines = baselines_for(setting) if wanted.baselines else []
    study = study_of(setting.data, units, names, method, baselines, testing=wanted.tests)
    result = conclude(study, wanted)
    if around.is_empty():
        result = with_ceilings(study, result, [])
    else:
        from nofluke.api.enrich import enriched

        result = enriched(result, study, setting, around, reading)
    standing = seal.record(data, result, method) if seal else None
    warnings = [
        *(Notice("broken-submission", f"{b.system} was left out: {b.cause}") for b in broken),
        *result.warnings,
        *setting.notices,
        *(standing.warnings if standing else ()),
    ]
    return replace(result, broken=broken, plan=standing, warnings=tuple(dict.fromkeys(warnings)))


def compare(
    gold: Any = None,
    systems: Any = None,
    *,
    scores: Any = None,
    metrics: Metrics = None,
    cluster: Any = None,
    refs: Any = None,
    against: str | None = None,
    test: str = "auto",
    interval: str = "auto",
    resamples: int | None = None,
    alpha: float = ALPHA,
    seed: int = SEED,
    per_class: bool = False,
    curves: bool = False,
    baselines: bool = True,
    alternative: str = "two-sided",
    correction: str = "holm",
    margin: float | None = None,
    gate: str | None = None,
    published: float | None = None,
    paired_runs: bool = False,
    skip_broken: bool | None = None,
    explain: bool = False,
    train: Any = None,
    train_source: Any = None,
    source: Any = None,
    lead: int | None = None,
    human: Any = None,
    upstream: Any = None,
    oracles: bool = False,
    by: Any = None,
    adjust: Any = None,
    analysis: bool = False,
    plan: str | os.PathLike[str] | None = None,
    final: bool = False,
    **reading: Unpack[ReadOptions],
) -> Comparison:
    """Score systems against gold, and test whether they differ.

    Args:
        gold: A path, list, array, column or data frame, or a dict from id to value. Leave it
            out where each system's table holds the gold as well.
        systems: A dict from name to outputs (in any form that gold takes), a list of paths,
            or one system's outputs. Several runs of a system are `Runs`, a list of paths, or a
            pattern such as `run*.txt`.
        scores: Per-item scores, in the forms of `systems`, in place of gold and systems.
        metrics: Names or functions. The first decides the headline; the default suits the task.
        cluster: Each item's document, as a path, a column name or a list.
        refs: Further references for texts: a list of paths or of lists.
        against: Test only the pairs with this system.
        test: The test's name; `auto` picks one that suits the metric and the units.
        interval: The interval's method; `auto` likewise.
        resamples: Draws for permutation and bootstrap; by default they grow with the pairs.
        alpha: The accepted rate of false positives; intervals cover 1 - alpha.
        seed: For the random draws.
        per_class: Also give precision, recall and F1 for each class or span type.
        curves: Also give the ROC, precision-recall and reliability curves, where they apply.
        baselines: Add the baselines that suit the task.
        alternative: `better` or `worse` makes the tests one-sided, about the later system.
        correction: `holm`, `bonferroni`, `bh`, `by`, `max-t` or `none`.
        margin: The largest difference in the first metric that does not matter.
        gate: `no-regression`, `better` or `non-inferior`; the outcome is in the result's `gate`.
        published: A figure for the first metric to test each system against.
        paired_runs: The systems' runs correspond in order, as with shared seeds or splits.
        skip_broken: List files that cannot be scored and go on; by default, above five systems.
        explain: Say in plain words which test was chosen, why, and what its p-value means.
        train: The training data, in gold's form: for baselines, slices and a check for leakage.
        train_source: The training items' texts, where `train` holds only their answers.
        source: The test items' texts, such as what was translated: a path, a column or a list.
        lead: How many sentences the lead baseline takes from each source; 3 for summaries.
        human: A second annotation of the test set, or files of judgements, as a ceiling.
        upstream: A run that was given gold upstream input, as a ceiling.
        oracles: Add the best system for each item, and the score with each kind of error fixed.
        by: What to slice by: a column, a path or a built-in name such as `length`; a list of
            those; each item's group; or a dict from names to any of these.
        adjust: A number for each item, in the forms of `by`, to adjust the differences for.
        analysis: Add the error analysis, automatic slices, oracles and curves, as a report shows.
        plan: A plan's file, to judge the result against. One that seals the gold is found anyway.
        final: Allow scoring on a sealed test set; the use goes into the plan's ledger.
        **reading: `task`, `format`, `id_column`, `gold_column`, `prediction_column`,
            `score_column`, `system_column`, `missing`, `offsets` and `log_base`, as in the command.

    Raises:
        InputError: The input or an option is bad. The message says where, why, and the fix.
    """
    method = Method(
        alpha, seed, resamples, test, interval, alternative, correction, margin, gate, paired_runs
    )
    result = run_comparison(
        Inputs(gold, systems, scores, refs, metrics, cluster, reading, plan, final),
        method,
        Wanted(True, baselines, against, published, per_class, curves),
        Around(train, train_source, source, lead, human, upstream, oracles, by, adjust, analysis),
        # A gate must not pass because the system that it judges was left out.
        False if gate is not None else skip_broken,
    )
    return (
        replace(result, explanation=explain_comparison(result, test != "auto"))
        if explain
        else result
    )


def score(
    gold: Any = None,
    systems: Any = None,
    *,
    scores: Any = None,
    metrics: Metrics = None,
    cluster: Any = None,
    refs: Any = None,
    interval: str = "auto",
    resamples: int | None = None,
    alpha: float = ALPHA,
    seed: int = SEED,
    per_class: bool = False,
    curves: bool = False,
    final: bool = False,
    **reading: Unpack[ReadOptions],
) -> Comparison:
    """Scores and intervals only, with no baselines or tests. Arguments are as for `compare`."""
    return run_comparison(
        Inputs(gold, systems, scores, refs, metrics, cluster, reading, None, final),
        Method(alpha, seed, resamples, interval=interval),
        Wanted(per_class=per_class, curves=curves),
        Around(),
        skip_broken=False,
    )
