"""Each run's error against its length, as SVG: a panel for each group."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from comparison import Comparison, by_group, error

WIDTH, HEIGHT, LEFT, TOP, GAP = 300, 240, 50, 50, 30
OURS, THEIRS, GRID = "#0b62a4", "#d9730d", "#ddd"


def text(x: float, y: float, words: str, anchor: str = "middle", colour: str = "#222") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    return f'<text {place} fill="{colour}">{escape(words)}</text>'


def line(x1: float, y1: float, x2: float, y2: float, colour: str = GRID) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="{colour}"/>'


def panel(group: str, rows: Sequence[Comparison], left: int, reach: float) -> Iterator[str]:
    least = math.floor(math.log10(min(row.measured for row in rows)))
    most = math.floor(math.log10(max(row.measured for row in rows))) + 1

    def x(cycles: float) -> float:
        return left + WIDTH * (math.log10(cycles) - least) / (most - least)

    def y(fraction: float) -> float:
        return TOP + HEIGHT * (1 - fraction / reach) / 2

    yield text(left + WIDTH / 2, TOP - 8, group)
    yield text(left + WIDTH / 2, TOP + HEIGHT + 34, "cycles on silicon")
    for power in range(least, most + 1):
        yield line(x(10**power), TOP, x(10**power), TOP + HEIGHT)
        yield text(x(10**power), TOP + HEIGHT + 16, f"1e{power}")
    for fraction in (reach * step / 2 for step in range(-2, 3)):
        yield line(left, y(fraction), left + WIDTH, y(fraction), GRID if fraction else "#222")
        if left == LEFT:
            yield text(left - 6, y(fraction) + 4, f"{fraction:+.0%}" if fraction else "0", "end")
    for row in rows:
        for value, paint in (
            (row.accelsim, f'fill="none" stroke="{THEIRS}"'),
            (row.simulated, f'fill="{OURS}"'),
        ):
            if value:
                place = f'cx="{x(row.measured):.1f}" cy="{y(error(value, row.measured)):.1f}"'
                yield f'<circle {place} r="3.5" {paint}><title>{escape(row.name)}</title></circle>'


def draw(rows: Sequence[Comparison]) -> str:
    ran = [row for row in rows if row.simulated]
    values = [(value, row.measured) for row in ran for value in (row.simulated, row.accelsim)]
    worst = max((abs(error(value, measured)) for value, measured in values if value), default=0)
    reach = max(math.ceil(worst * 5), 1) / 5
    groups = by_group(ran)
    width, height = LEFT + max(len(groups), 1) * (WIDTH + GAP), TOP + HEIGHT + 44
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="sans-serif" font-size="12">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(LEFT, 18, "Error in cycles:", "start"),
        text(LEFT + 105, 18, "● cowarp", "start", OURS),
        text(LEFT + 180, 18, "○ Accel-Sim, from traces", "start", THEIRS),
    ]
    for index, (group, members) in enumerate(groups.items()):
        parts += panel(group, members, LEFT + index * (WIDTH + GAP), reach)
    return "\n".join([*parts, "</svg>\n"])
