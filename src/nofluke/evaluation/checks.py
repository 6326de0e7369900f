"""A look at the input before any verdict."""

from collections.abc import Mapping, Sequence

from nofluke.core.notices import Notice, counted, listed
from nofluke.formats.items import Items


def empty_outputs(outputs: Sequence[Items], scored_as: str) -> list[Notice]:
    notices = []
    for output in outputs:
        empty = [i for i, v in enumerate(output.values, 1) if isinstance(v, str) and not v.strip()]
        if empty:
            message = (
                f"{output.source} has {counted(len(empty), 'empty output')} "
                f"(item {listed(empty, 3, quote=False)}), scored as {scored_as}."
            )
            notices.append(Notice("empty-outputs", message))
    return notices


def copies(gold: Items | None, outputs: Mapping[str, Items]) -> list[Notice]:
    """Systems that equal gold or each other, which is more often a slip than a result."""
    notices = []
    groups: list[list[str]] = []
    for name, output in outputs.items():
        if gold is not None and output.values == gold.values:
            message = f"{name} equals gold on every item. Is it the gold file, or did gold leak?"
            notices.append(Notice("equals-gold", message))
        group = next((g for g in groups if outputs[g[0]].values == output.values), None)
        if group is None:
            groups.append([name])
        else:
            group.append(name)
    for group in groups:
        if len(group) > 1:
            message = f"{listed(group, quote=False)} are identical on every item."
            notices.append(Notice("identical-systems", message))
    return notices
