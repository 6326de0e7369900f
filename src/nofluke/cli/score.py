import nofluke
from nofluke.cli import options as o
from nofluke.cli.running import run_on_files
from nofluke.core.defaults import ALPHA, SEED


def score(
    files: o.Files,
    metrics: o.Metrics = None,
    cluster: o.Cluster = None,
    refs: o.Refs = None,
    scores: o.Scores = False,
    per_class: o.PerClass = False,
    curves: o.Curves = False,
    final: o.Final = False,
    as_json: o.Json = False,
    outputs: o.Outputs = None,
    interval: o.Interval = "auto",
    resamples: o.Resamples = None,
    alpha: o.Alpha = ALPHA,
    seed: o.Seed = SEED,
    task: o.Task = None,
    format: o.Format = None,
    id_column: o.IdColumn = None,
    gold_column: o.GoldColumn = None,
    prediction_column: o.PredictionColumns = None,
    score_column: o.ScoreColumns = None,
    system_column: o.SystemColumn = None,
    missing: o.Missing = "error",
    offsets: o.Offsets = "characters",
    log_base: o.LogBase = None,
) -> None:
    """Give scores with intervals, and no tests.

    \b
    Examples:
      nofluke score gold.txt new.txt -m macro_f1 --per-class
      nofluke score ref.de new.de --ref ref2.de -m bleu -m chrf++
    """
    run_on_files(nofluke.score, locals())
