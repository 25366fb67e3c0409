"""`make silicon`: the microbenchmarks and the workloads on a real GPU. See docs/accuracy.md.

CONFIG=NAME  the configuration that stands for the card, if its name does not tell
EFFORT=N     how much more work each microbenchmark does than it would on cowarp; 32 unless set
"""

import csv
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import harness

MICRO = Path(__file__).parent / "micro"
RESULTS = harness.BUILD / "silicon"
REPEATS = 5
CYCLES_METRIC = "gpc__cycles_elapsed.avg"
CONFIGS = {
    "V100": "v100",
    "A100": "a100",
    "H100 PCIe": "h100-pcie",
    "H100": "h100",
    "RTX 4090": "rtx4090",
}
COLUMNS = "config,program,benchmark,measured,card,source,use,unit,driver,sm_mhz,memory_mhz"


class SiliconError(Exception):
    """Something that the user has to put right."""


@dataclass(frozen=True)
class Gpu:
    name: str
    driver: str
    capability: str
    uuid: str


@dataclass(frozen=True)
class Figure:
    program: str
    benchmark: str
    value: float
    unit: str


def output_of(*command: str | Path, gpu: Gpu | None = None) -> str:
    env = {**os.environ, **({"CUDA_VISIBLE_DEVICES": gpu.uuid} if gpu else {})}
    finished = subprocess.run(command, env=env, capture_output=True, text=True, errors="replace")
    if finished.returncode:
        said = (finished.stdout + finished.stderr).strip()
        raise SiliconError(f"{command[0]} exited with status {finished.returncode}: {said}")
    return finished.stdout


def query(fields: str, which: str) -> list[str]:
    options = [f"--query-gpu={fields}", "--format=csv,noheader,nounits", f"--id={which}"]
    answer = [field.strip() for field in output_of("nvidia-smi", *options).split(",")]
    if len(answer) != len(fields.split(",")):
        raise SiliconError(f"nvidia-smi did not tell {fields}")
    return answer


def find_gpu() -> Gpu:
    """The first of CUDA_VISIBLE_DEVICES, as nvidia-smi numbers them."""
    if not shutil.which("nvidia-smi"):
        raise SiliconError("nvidia-smi is not on PATH")
    which = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")[0] or "0"
    return Gpu(*query("name,driver_version,compute_cap,uuid", which))


def build(source: Path, gpu: Gpu) -> Path:
    program = RESULTS / source.stem
    output_of("nvcc", "-O2", f"-arch=sm_{gpu.capability.replace('.', '')}", source, "-o", program)
    return program


def microbenchmarks(gpu: Gpu) -> Iterator[Figure]:
    """Each figure is the median of several runs."""
    for source in sorted(MICRO.glob("*.cu")):
        print(source.stem, file=sys.stderr)
        command = build(source, gpu), "--effort", os.environ.get("EFFORT", "32")
        samples: dict[tuple[str, str], list[float]] = {}
        for _ in range(REPEATS):
            for name, value, unit in csv.reader(output_of(*command, gpu=gpu).splitlines()):
                samples.setdefault((name, unit), []).append(float(value))
        for (name, unit), values in samples.items():
            yield Figure(source.stem, name, statistics.median(values), unit)


def workloads(gpu: Gpu) -> Iterator[Figure]:
    """Each checks its own results. Only the profiler can count its cycles."""
    profiler = shutil.which("ncu")
    if not profiler:
        print("ncu is not on PATH, so the workloads are checked but not timed.", file=sys.stderr)
    for name in harness.WORKLOADS:
        print(name, file=sys.stderr)
        program = build(harness.ROOT / "tests" / "workloads" / f"{name}.cu", gpu)
        output_of(program, gpu=gpu)
        if profiler:
            options = "--metrics", CYCLES_METRIC, "--clock-control", "none", "--csv"
            lines = csv.reader(output_of(profiler, *options, program, gpu=gpu).splitlines())
            kernels = [float(line[-1].replace(",", "")) for line in lines if CYCLES_METRIC in line]
            if not kernels:
                raise SiliconError(f"ncu counted no kernel of {name}")
            yield Figure("workloads", name, sum(kernels), "cycles")


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from taking a cell for a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@")) else cell


def measure(gpu: Gpu) -> Path:
    config = os.environ.get("CONFIG") or next((CONFIGS[k] for k in CONFIGS if k in gpu.name), "")
    if not config:
        raise SiliconError(f"no shipped configuration is the {gpu.name}; name one with CONFIG=")
    if not shutil.which("nvcc"):
        raise SiliconError("nvcc is not on PATH")
    RESULTS.mkdir(parents=True, exist_ok=True)
    table = RESULTS / (re.sub(r"\W+", "-", gpu.name).strip("-").lower() + ".csv")
    # Row by row, so that a failure loses nothing; and with the clocks while the GPU is still warm.
    with open(table, "w", encoding="utf-8", newline="", buffering=1) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS.split(","))
        for figures in (microbenchmarks(gpu), workloads(gpu)):
            for figure in figures:
                cells = [config, figure.program, figure.benchmark, f"{figure.value:.10g}", gpu.name]
                cells += ["make silicon", "check", figure.unit, gpu.driver]
                writer.writerow(map(as_text, cells + query("clocks.sm,clocks.mem", gpu.uuid)))
    return table


def main() -> int:
    try:
        gpu = find_gpu()
    except SiliconError as cause:
        print(f"There is no NVIDIA GPU here ({cause}), so nothing was measured.")
        print("`make accuracy` compares cowarp with published figures, and needs none.")
        return 0
    try:
        table = measure(gpu)
    except SiliconError as cause:
        print(f"silicon: {cause}", file=sys.stderr)
        return 1
    print(f"Wrote {table}\nTo compare it with cowarp: make accuracy FIGURES={table}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
