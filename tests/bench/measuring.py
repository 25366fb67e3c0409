"""The cost of one whole process, and the figures that the bench compares."""

import os
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import harness

TOOLS = harness.BUILD / "bench"


class BenchError(Exception):
    """Something that the user has to put right."""


@dataclass(frozen=True)
class Cost:
    seconds: float  # user and system, children included
    wall_seconds: float
    peak_mib: float
    output: str


@dataclass(frozen=True)
class Figures:
    """One workload on one simulator, timed or functional."""

    seconds: float
    peak_mib: float | None = None
    cycles: int | None = None
    warp_instructions: int | None = None


def measure(
    command: Sequence[str | Path], folder: Path, env: Mapping[str, str] | None = None
) -> Cost:
    usage = folder / "usage"
    start = time.monotonic()
    finished = subprocess.run(
        [TOOLS / "measure", usage, *command],
        cwd=folder,
        env={**os.environ, **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    wall_seconds = time.monotonic() - start
    output = finished.stdout.decode(errors="replace")
    if finished.returncode:
        last_lines = "".join(f"\n    {line}" for line in output.splitlines()[-3:])
        raise BenchError(f"{command[-1]} exited with status {finished.returncode}{last_lines}")
    microseconds, peak_kib = map(int, usage.read_text().split())
    return Cost(max(microseconds, 1) / 1e6, wall_seconds, peak_kib / 1024, output)
