"""What ptxas makes of a module, read from cuobjdump's listing."""

import hashlib
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

LINE = re.compile(r"\s+/\*([0-9a-f]+)\*/\s+(@!?\w+ )?([\w.]+) ?([^;]*);")
LOADS = {"LD", "LDG", "LDL"}
OTHER_ACCESSES = re.compile(r"ST[GSL]?|LDS|LDSM|STSM|LDGSTS|ATOM[GS]?|REDG?")


@dataclass(frozen=True)
class Instruction:
    slots: int
    kind: str  # "load" from beyond shared memory, "other" access or "none"
    results: list[int]
    sources: list[int]


@dataclass
class Kernel:
    registers: int
    code: list[Instruction] = field(default_factory=list)


@dataclass(frozen=True)
class Line:
    address: int
    guarded: bool
    opcode: str
    operands: str

    def is_a(self, *names: str) -> bool:
        return self.opcode.split(".")[0] in names

    def target(self) -> int:
        return int(self.operands.split("0x")[-1], 16)


def listing(ptx: Path, arch: int, cache: Path) -> str:
    version = subprocess.run(["ptxas", "--version"], capture_output=True, check=True).stdout
    digest = hashlib.sha256(version + ptx.read_bytes()).hexdigest()[:16]
    text = cache / f"{digest}.sm_{arch}.txt"
    if not text.exists():
        cubin = text.with_suffix(".cubin")
        subprocess.run(["ptxas", f"-arch=sm_{arch}", ptx, "-o", cubin], check=True)
        command = ["cuobjdump", "-res-usage", "-sass", str(cubin)]
        text.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return text.read_text()


def usual_path(lines: list[Line]) -> list[Line]:
    """Leaves out padding, and the subroutines for rare operands of division and the like."""
    calls = [index for index, line in enumerate(lines) if line.opcode.startswith("CALL.REL")]
    idle = [line.address for line in lines if line.is_a("BRA") and line.target() == line.address]
    subroutines = [lines[index].target() for index in calls if not lines[index].guarded]
    end = min(idle + subroutines, default=lines[-1].address + 1)
    rare: set[int] = set()
    for call in calls:
        skip = next((line for line in lines[call::-1] if line.is_a("BRA")), None)
        if skip and skip.guarded and not lines[call].guarded:
            rare.update(range(skip.address + 1, skip.target()))
    kept = (line for line in lines if line.address < end and line.address not in rare)
    return [line for line in kept if not line.is_a("NOP")]


def decode(line: Line) -> Instruction:
    name = line.opcode.split(".")[0]
    registers = [int(number) for number in re.findall(r"\bR(\d+)", line.operands)]
    if name in LOADS:
        words = 4 if ".128" in line.opcode else 2 if ".64" in line.opcode else 1
        first = registers[0] if registers else 0
        return Instruction(1, "load", list(range(first, first + words)), registers[1:])
    writes = 1 if re.match(r"R\d", line.operands) else 0
    kind = "other" if OTHER_ACCESSES.fullmatch(name) else "none"
    return Instruction(1, kind, registers[:writes], registers[writes:])


def kernels_of(ptx: Path, arch: int, cache: Path) -> dict[str, Kernel]:
    text = listing(ptx, arch, cache)
    registers = dict(re.findall(r"Function (\S+):\s+REG:(\d+)", text))
    kernels = {}
    for part in text.split("Function : ")[1:]:
        name = part.split()[0]
        lines = [
            Line(int(address, 16), bool(guard), opcode, operands)
            for address, guard, opcode, operands in LINE.findall(part)
        ]
        kernels[name] = Kernel(int(registers[name]), [decode(line) for line in usual_path(lines)])
    return kernels
