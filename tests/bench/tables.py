"""The bench's report, in Markdown that also reads well on a terminal."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import geometric_mean

from measuring import Figures

MEAN_SPEED_UP = 1000
LEAST_SPEED_UP = 300
MOST_MEMORY_RATIO = 0.25
CYCLE_FACTOR = 1.5
MOST_CYCLE_OUTLIERS = 2


def ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part and whole else None


@dataclass(frozen=True)
class Row:
    workload: str
    ours: Figures
    peer: Figures | None

    def speed_up(self) -> float | None:
        return ratio(self.peer.seconds, self.ours.seconds) if self.peer else None

    def memory_ratio(self) -> float | None:
        return ratio(self.ours.peak_mib, self.peer.peak_mib) if self.peer else None

    def cycle_ratio(self) -> float | None:
        return ratio(self.ours.cycles, self.peer.cycles) if self.peer else None


@dataclass(frozen=True)
class Column:
    heading: str
    style: str
    value: Callable[[Row], float | None]
    averaged: bool = False


def of_both(heading: str, style: str, value: Callable[[Figures], float | None]) -> list[Column]:
    return [
        Column(heading, style, lambda row: value(row.ours)),
        Column("peer", style, lambda row: value(row.peer) if row.peer else None),
    ]


COLUMNS = [
    *of_both("CPU s", ".3f", lambda figures: figures.seconds),
    Column("speed-up", ",.1f", Row.speed_up, averaged=True),
    *of_both("warp inst/s", ",.0f", lambda of: ratio(of.warp_instructions, of.seconds)),
    *of_both("MiB", ",.0f", lambda figures: figures.peak_mib),
    Column("ratio", ".2f", Row.memory_ratio, averaged=True),
    *of_both("cycles", ",.0f", lambda figures: figures.cycles),
    Column("ratio", ".2f", Row.cycle_ratio, averaged=True),
]


def known(rows: Sequence[Row], value: Callable[[Row], float | None]) -> dict[str, float]:
    return {row.workload: number for row in rows if (number := value(row))}


def table(rows: Sequence[Row]) -> str:
    columns = [["workload", *(row.workload for row in rows), "geometric mean"]]
    for column in COLUMNS:
        if values := known(rows, column.value):
            cells = {name: format(value, column.style) for name, value in values.items()}
            mean = format(geometric_mean(values.values()), column.style) if column.averaged else ""
            columns.append([column.heading, *(cells.get(row.workload, "-") for row in rows), mean])
    return markdown(list(zip(*columns, strict=True)))


def markdown(lines: Sequence[Sequence[str]]) -> str:
    """The first line is the heading."""
    columns = [list(texts) for texts in zip(*lines, strict=True)]
    for index, texts in enumerate(columns):
        width = max(map(len, texts))
        texts[:] = [text.rjust(width) if index else text.ljust(width) for text in texts]
        texts.insert(1, "-" * (width - 1) + (":" if index else "-"))
    return "\n".join(f"| {' | '.join(line)} |" for line in zip(*columns, strict=True))


def verdict(holds: bool, text: str) -> str:
    return f"- {'holds' if holds else 'MISSED':<6} {text}"


def targets(rows: Sequence[Row], workload_count: int) -> str:
    """Whether each target holds over the timed rows."""
    speed_ups = known(rows, Row.speed_up)
    if not speed_ups:
        return "The targets cannot be judged: the peer finished no workload."
    mean = geometric_mean(speed_ups.values())
    slowest = min(speed_ups, key=speed_ups.__getitem__)
    memory = known(rows, Row.memory_ratio)
    largest = max(memory, key=memory.__getitem__)
    outliers = [
        name
        for name, factor in known(rows, Row.cycle_ratio).items()
        if not 1 / CYCLE_FACTOR <= factor <= CYCLE_FACTOR
    ]
    verdicts = [
        (mean >= MEAN_SPEED_UP, f"mean speed-up of {MEAN_SPEED_UP} or more: {mean:.0f}"),
        (
            speed_ups[slowest] >= LEAST_SPEED_UP,
            f"no speed-up below {LEAST_SPEED_UP}: "
            f"the least is {speed_ups[slowest]:.0f} ({slowest})",
        ),
        (
            memory[largest] <= MOST_MEMORY_RATIO,
            f"no memory ratio above {MOST_MEMORY_RATIO}: "
            f"the most is {memory[largest]:.2f} ({largest})",
        ),
        (
            len(outliers) <= MOST_CYCLE_OUTLIERS,
            f"cycles within a factor of {CYCLE_FACTOR} on all but {MOST_CYCLE_OUTLIERS}: "
            f"outside it are {', '.join(outliers) or 'none'}",
        ),
    ]
    heading = f"Targets, over {len(speed_ups)} of the {workload_count} workloads:"
    return "\n".join([heading, *(verdict(holds, text) for holds, text in verdicts)])
