"""A power analysis laid out."""

from dataclasses import asdict

from nofluke.core.notices import counted
from nofluke.evaluation.planning import Power
from nofluke.report.document import Block, Document, Grid, Paragraph, warnings_of


def lay_out(result: Power) -> Document:
    def amount(value: float) -> str:
        size = f"{100 * value:.3g} points" if result.percent else f"{value:.3g}"
        return f"{size} on {result.metric}" if result.metric else size

    sentences = []
    if result.difference and result.items_needed and result.units_needed:
        units = f" in {counted(result.units_needed, result.unit)}" * (
            result.units_needed != result.items_needed
        )
        sentences.append(
            f"Finding a true difference of {amount(result.difference)} with "
            f"{result.target_power:.0%} power "
            f"takes {counted(result.items_needed, 'item')}{units}."
        )
    if result.n_items and result.power is not None:
        sentences.append(f"With {counted(result.n_items, 'item')} the power is {result.power:.0%}.")
        if (result.exaggeration or 1) >= 1.05:
            sentences.append(
                f"A significant win would then look {result.exaggeration:.1f} times its "
                "true size, on average."
            )
    if result.n_items and result.detectable:
        sentences.append(
            f"The smallest difference that {counted(result.n_items, 'item')} find with "
            f"{result.target_power:.0%} power is {amount(result.detectable)}."
        )
    blocks: list[Block] = [
        Paragraph(" ".join(sentences) or "No difference can be found with this power.", "headline")
    ]
    if result.curve:
        blocks.append(
            Grid(
                ["items", "power"],
                [[f"{p.n_items:,}", f"{p.power:.0%}"] for p in result.curve],
                "rr",
            )
        )
    side = "Two-sided" if result.alternative == "two-sided" else "One-sided"
    blocks += [
        *warnings_of(result),
        Paragraph(f"{side} at {result.alpha:g}, from {result.basis}.", "method"),
    ]
    summary = {
        key: value for key, value in result.to_dict().items() if key not in ("curve", "warnings")
    }
    return Document("Power", blocks, [summary, *map(asdict, result.curve)])
