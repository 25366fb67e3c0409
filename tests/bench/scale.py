"""Threads, functional speed, and what ten times the work or a far larger GPU costs."""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
from bench import chosen_runs, chosen_workloads, main
from measuring import BenchError, Cost, measure
from tables import markdown, verdict

# The sizes that give ten times the default's instructions.
TENFOLD = {"saxpy": 10**7, "sgemm": 448, "stencil": 1012, "blackscholes": 2500000, "nbody": 3712}
LEAST_GAIN_OF_TWO_THREADS = 1.6
LEAST_FUNCTIONAL_RATE, JUDGED_FUNCTIONAL = 50e6, ("sgemm", "nbody")
MOST_GROWTH = 1.25
ESTIMATED_THREADS = 16, 64

Words = Sequence[str | Path]


@dataclass(frozen=True)
class Run:
    cost: Cost
    stats: dict[str, Any]

    def instructions(self) -> int:
        return int(self.stats["totals"]["warp_instructions"])

    def own_seconds(self) -> float:
        return float(self.stats["run"]["model_seconds"])

    def rate(self) -> float:
        return self.instructions() / self.own_seconds()

    def answer(self) -> object:
        return self.stats["totals"], self.stats["kernels"]


@dataclass(frozen=True)
class Row:
    workload: str
    small: Run
    small_functional: Run
    one: Run
    two: Run
    functional: Run

    def gain(self) -> float:
        return self.one.cost.wall_seconds / self.two.cost.wall_seconds

    def estimated_gain(self, threads: int) -> float:
        """By Brent's bound, and Amdahl's for the program's own code."""
        serial = float(self.two.stats["run"]["serial_work"] / self.two.stats["run"]["work"])
        own = self.one.own_seconds() / self.one.cost.wall_seconds
        return 1 / (1 - own + own * (serial + (1 - serial) / threads))

    def time_growth(self) -> float:
        work = self.one.instructions() / self.small.instructions()
        return self.one.cost.seconds / self.small.cost.seconds / work

    def memory_growth(self) -> float:
        return self.one.cost.peak_mib - self.small.cost.peak_mib

    def data_growth(self) -> float:
        """A functional run holds the program's data, on the host and the device, and no model."""
        return self.functional.cost.peak_mib - self.small_functional.cost.peak_mib

    def cells(self) -> dict[str, str]:
        return {
            "workload": self.workload,
            "work": f"{self.one.instructions() / self.small.instructions():.1f}",
            "1 thread, s": f"{self.one.cost.wall_seconds:.2f}",
            "2, s": f"{self.two.cost.wall_seconds:.2f}",
            "gain": f"{self.gain():.2f}",
            "in the model": f"{self.one.own_seconds() / self.two.own_seconds():.2f}",
            **{f"at {n}, estimate": f"{self.estimated_gain(n):.1f}" for n in ESTIMATED_THREADS},
            "M inst/s": f"{self.one.rate() / 1e6:.1f}",
            "functional": f"{self.functional.rate() / 1e6:.0f}",
            "time an inst.": f"{self.time_growth():.2f}",
            "the model's": f"{self.small.rate() / self.one.rate():.2f}",
            "more MiB": f"{self.memory_growth():.0f}",
            "of data": f"{self.data_growth():.0f}",
        }


def run(words: Words, folder: Path, scale: int = 1) -> Run:
    stats = folder / "stats.json"
    cost = measure([harness.COWARP, "run", "--stats", stats, *words], folder, {"SCALE": str(scale)})
    return Run(cost, json.loads(stats.read_text(encoding="utf-8")))


def best_of(kinds: Sequence[Words], folder: Path, scale: int = 1) -> list[Run]:
    """The kinds of run take turns, since the machine's speed drifts."""
    rounds = [[run(words, folder, scale) for words in kinds] for _ in range(chosen_runs())]
    return [min(of, key=lambda it: it.cost.wall_seconds) for of in zip(*rounds, strict=True)]


def measure_workload(name: str, folder: Path) -> Row:
    small: Words = [harness.workload(name)]
    large = [*small, str(TENFOLD[name])]
    functional, two = ["--functional"], ["--threads", "2"]
    kinds = small, [*functional, *small], large, [*two, *large], [*functional, *large]
    row = Row(name, *best_of(kinds, folder))
    for other in row.two, *(run(["--threads", count, *large], folder) for count in "38"):
        if other.answer() != row.one.answer():
            threads = other.stats["run"]["threads"]
            raise BenchError(f"{name} gave other statistics with {threads} threads")
    return row


def targets(rows: Sequence[Row]) -> str:
    checks = {
        f"two threads {LEAST_GAIN_OF_TWO_THREADS} times as fast": [
            row for row in rows if row.gain() < LEAST_GAIN_OF_TWO_THREADS
        ],
        f"functional, {LEAST_FUNCTIONAL_RATE / 1e6:.0f} M inst/s": [
            row
            for row in rows
            if row.workload in JUDGED_FUNCTIONAL and row.functional.rate() < LEAST_FUNCTIONAL_RATE
        ],
        f"time an instruction at most {MOST_GROWTH} times as long": [
            row for row in rows if row.time_growth() > MOST_GROWTH
        ],
        "memory grows no more than the data": [
            row for row in rows if row.memory_growth() > row.data_growth()
        ],
    }
    return "\n".join(
        verdict(not short, f"{text}: short are {', '.join(r.workload for r in short) or 'none'}")
        for text, short in checks.items()
    )


def one_warp(program: Path, folder: Path) -> str:
    kinds: list[Words] = [["--set", f"sm.count={n}", program, "one_warp"] for n in (80, 1024)]
    few, many = (best.cost.seconds for best in best_of(kinds, folder, scale=50))
    text = f"one warp on 1,024 SMs within {MOST_GROWTH} of 80: {many:.2f} s and {few:.2f} s"
    return verdict(many <= MOST_GROWTH * few, text)


def real_sizes(program: Path, folder: Path) -> str:
    lines = [["run", "CPU s", "MiB"]]
    for title, gpu, scenario, scale in (
        ("100,000 blocks", "v100", "many_blocks", 10),
        ("1,000,000 blocks", "v100", "many_blocks", 100),
        ("10,000 launches", "v100", "many_launches", 10),
        ("100,000 launches", "v100", "many_launches", 100),
        ("80 GiB allocated and cleared", "a100", "nearly_all_of_memory", 1),
    ):
        cost = measure(
            [harness.COWARP, "run", "--config", gpu, program, scenario],
            folder,
            {"SCALE": str(scale)},
        )
        lines.append([title, f"{cost.seconds:.2f}", f"{cost.peak_mib:.0f}"])
    return markdown(lines)


def bench_scale(folder: Path) -> None:
    rows = []
    for name in filter(TENFOLD.__contains__, chosen_workloads()):
        print(f"Measuring {name} at ten times its size", file=sys.stderr)
        rows.append(measure_workload(name, folder))
    if rows:
        print(f"\nTen times the instructions, v100, wall time, best of {chosen_runs()}.")
        print("The statistics are the same with 1, 2, 3 and 8 threads.\n")
        print(markdown([list(rows[0].cells()), *(list(row.cells().values()) for row in rows)]))
        print(f"\n{targets(rows)}")
    program = harness.cuda_program("tests/cuda/scale.cu")
    print(f"{one_warp(program, folder)}\n\n{real_sizes(program, folder)}")


if __name__ == "__main__":
    main(bench_scale)
