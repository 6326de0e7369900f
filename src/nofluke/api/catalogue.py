"""`list_metrics`."""

from nofluke.core.result import defined
from nofluke.metrics.info import MetricInfo, OptionInfo
from nofluke.metrics.lookup import definitions_of, plugins
from nofluke.metrics.registry import Definition, definitions


def _describe(definition: Definition) -> MetricInfo:
    summary, _, rest = definition.description.partition("\n\n")
    return MetricInfo(
        name=definition.name,
        task=definition.task,
        summary=" ".join(summary.split()),
        description=" ".join(rest.split()),
        low=defined(definition.bounds[0]),
        high=defined(definition.bounds[1]),
        higher_is_better=definition.higher_is_better,
        reference=definition.reference,
        options=tuple(
            OptionInfo(name, option.default, option.choices)
            for name, option in definition.options.items()
        ),
    )


def list_metrics() -> tuple[MetricInfo, ...]:
    """Every metric with its range, direction, reference scorer and options, task by task."""
    everything = [d for by_task in definitions().values() for d in by_task.values()]
    everything += [d for name in plugins() for d in definitions_of(name).values()]
    return tuple(map(_describe, sorted(everything, key=lambda d: (d.task, d.name))))
