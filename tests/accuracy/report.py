"""The tables of docs/accuracy.md, in Markdown."""

from collections.abc import Sequence

from comparison import Comparison, accelsims, by_group, error, ours
from tables import markdown


def number(value: float | None) -> str:
    if value is None:
        return "not run"
    return f"{value:,.0f}" if value >= 1000 else f"{value:.4g}"


def percent(value: float | None, measured: float) -> str:
    return "" if value is None else f"{error(value, measured):+.1%}"


def overview(rows: Sequence[Comparison]) -> str:
    lines = [
        ["Set", "Rows run", "Mean absolute error", "Worst", "Correlation", "Accel-Sim's error"]
    ]
    for group, members in by_group(rows).items():
        own, peer = ours(members), accelsims(members)
        lines.append(
            [
                group,
                f"{own.rows if own else 0} of {sum(row.counts for row in members)}",
                f"{own.mean_error:.1%}" if own else "",
                f"{own.worst_error:.1%}" if own else "",
                f"{own.correlation:.4f}" if own and own.correlation is not None else "",
                f"{peer.mean_error:.1%}" if peer else "",
            ]
        )
    return markdown(lines)


def details(rows: Sequence[Comparison]) -> str:
    """Columns that are empty in every row are left out."""
    heading = ["Run", "Card", "Unit", "Measured", "cowarp", "Error", "Accel-Sim", "Issued", "Note"]
    one_unit = all(row.unit == "cycles" for row in rows)
    lines = [
        [
            f"`{row.name}`",
            row.card,
            "" if one_unit else row.unit,
            number(row.measured),
            number(row.simulated),
            percent(row.simulated, row.measured),
            percent(row.accelsim, row.measured),
            f"{row.instruction_ratio:.2f}" if row.instruction_ratio else "",
            row.note,
        ]
        for row in rows
    ]
    kept = [index for index in range(len(heading)) if any(line[index] for line in lines)]
    return markdown([[line[index] for index in kept] for line in [heading, *lines]])


def page(rows: Sequence[Comparison]) -> str:
    """A group of which nothing was run is only in the overview."""
    sections = [
        f"### {group}\n\n{details(members)}"
        for group, members in by_group(rows).items()
        if any(row.simulated for row in members)
    ]
    return "\n\n".join([overview(rows), *sections]) + "\n"
