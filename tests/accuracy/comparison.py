"""A simulated figure beside a measured one, and what a set of them comes to."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Comparison:
    group: str
    name: str
    card: str
    measured: float
    simulated: float | None  # None if it was not run
    note: str = ""  # a microbenchmark's source and use, or why a row was not run
    unit: str = "cycles"
    accelsim: float | None = None
    instruction_ratio: float | None = None  # issued, over the hardware's count
    counts: bool = True  # towards its group's figures


@dataclass(frozen=True)
class Summary:
    rows: int
    mean_error: float  # absolute, as a fraction
    worst_error: float
    correlation: float | None


def error(value: float, measured: float) -> float:
    return value / measured - 1


def summarise(pairs: Sequence[tuple[float, float]]) -> Summary | None:
    """Of (value, measured). The correlation is of logarithms, or the longest run would rule it."""
    if not pairs:
        return None
    errors = [abs(error(*pair)) for pair in pairs]
    values, measures = ([math.log(pair[side]) for pair in pairs] for side in (0, 1))
    varied = len(set(values)) > 1 and len(set(measures)) > 1
    correlation = statistics.correlation(values, measures) if varied else None
    return Summary(len(pairs), statistics.fmean(errors), max(errors), correlation)


def by_group(rows: Sequence[Comparison]) -> dict[str, list[Comparison]]:
    groups: dict[str, list[Comparison]] = {}
    for row in rows:
        groups.setdefault(row.group, []).append(row)
    return groups


def ours(rows: Sequence[Comparison]) -> Summary | None:
    return summarise(
        [(row.simulated, row.measured) for row in rows if row.simulated and row.counts]
    )


def accelsims(rows: Sequence[Comparison]) -> Summary | None:
    """On just the rows that cowarp ran."""
    return summarise(
        [(row.accelsim, row.measured) for row in rows if row.simulated and row.accelsim]
    )
