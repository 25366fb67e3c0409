"""Prints what cowarp lowers kernels to, beside what ptxas makes of them.

compare.py [--arch N]... [--kernels] [FILE.cu | FILE.ptx]...

With no files it takes the workloads. A row is a file, or with --kernels a kernel.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

from machine_code import Instruction, Kernel, kernels_of

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / os.environ.get("COWARP_BUILD", "build") / "lowering"
GPUS = {
    75: "v100,sm.machine_code=sm_75",
    80: "a100",
    90: "h100",
}


def waits(kernel: Kernel) -> int:
    """How often a warp that ran straight through the code would stop for memory.

    Loads that are in flight together are taken to come back together.
    """
    count = 0
    awaited: set[int] = set()
    for instruction in kernel.code:
        if awaited.intersection(instruction.sources):
            count += 1
            awaited.clear()
        if instruction.kind == "load":
            awaited.update(instruction.results)
    return count


def accesses(kernel: Kernel) -> int:
    return sum(instruction.kind in ("load", "other") for instruction in kernel.code)


MEASURES: dict[str, Callable[[list[Kernel]], int]] = {
    "instructions": lambda kernels: sum(one.slots for kernel in kernels for one in kernel.code),
    "accesses": lambda kernels: sum(map(accesses, kernels)),
    "waits": lambda kernels: sum(map(waits, kernels)),
    "registers": lambda kernels: max(kernel.registers for kernel in kernels),
}


def ptx_of(source: Path, arch: int) -> Path:
    if source.suffix == ".ptx":
        return source
    ptx = FOLDER / f"{hashlib.sha256(source.read_bytes()).hexdigest()[:16]}.{min(arch, 75)}.ptx"
    if not ptx.exists():
        command = ["nvcc", "-O2", f"-arch=sm_{min(arch, 75)}", "-ptx", str(source), "-o", str(ptx)]
        subprocess.run(command, check=True)
    return ptx


def lowered(ptx: Path, arch: int, names: list[str]) -> dict[str, Kernel]:
    command = [str(FOLDER / "list_kernel"), GPUS[arch], str(ptx), *names]
    text = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    kernels: dict[str, Kernel] = {}
    for line in text.splitlines():
        if ";" not in line:
            name, registers = line.split()
            kernels[name] = Kernel(int(registers))
            continue
        slots, kind, *lists = line.split(";")
        results, sources = ([int(number) for number in each.split()] for each in lists)
        kernels[name].code.append(Instruction(int(slots), kind, results, sources))
    return kernels


def rows(
    source: Path, arch: int, by_kernel: bool
) -> Iterator[tuple[str, list[Kernel], list[Kernel]]]:
    ptx = ptx_of(source, arch)
    real = kernels_of(ptx, arch, FOLDER)
    ours = lowered(ptx, arch, list(real)) if real else {}
    if by_kernel:
        yield from ((f"{source.stem} {name[:32]}", [ours[name]], [real[name]]) for name in real)
    elif real:
        yield source.stem, list(ours.values()), list(real.values())


def print_table(sources: list[Path], arch: int, by_kernel: bool) -> None:
    print(f"\n| sm_{arch}: cowarp / ptxas | " + " | ".join(MEASURES) + " |")
    print("|---" * (1 + len(MEASURES)) + "|")
    errors: dict[str, list[float]] = {heading: [] for heading in MEASURES}
    for name, ours, real in (row for source in sources for row in rows(source, arch, by_kernel)):
        cells = []
        for heading, measure in MEASURES.items():
            error = (measure(ours) - measure(real)) / max(measure(real), 1)
            errors[heading].append(abs(error))
            cells.append(f"{measure(ours)} / {measure(real)} ({error:+.0%})")
        print(f"| {name} | " + " | ".join(cells) + " |")
    means = (f"{mean(each or [0]):.1%}" for each in errors.values())
    print("| mean absolute error | " + " | ".join(means) + " |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--arch", type=int, choices=list(GPUS), action="append")
    parser.add_argument("--kernels", action="store_true")
    parser.add_argument("sources", nargs="*", type=Path)
    arguments = parser.parse_args()
    for tool in ("nvcc", "ptxas", "cuobjdump", "nvdisasm"):
        if not shutil.which(tool):
            print(f"The comparison with machine code is skipped: {tool} is not on PATH.")
            return
    sources = arguments.sources or sorted((ROOT / "tests" / "workloads").glob("*.cu"))
    try:
        for arch in arguments.arch or (75, 80, 90):
            print_table(sources, arch, arguments.kernels)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"compare.py: {error}")


if __name__ == "__main__":
    main()
