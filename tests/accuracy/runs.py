"""Runs the rows of figures.csv and cycles.csv on cowarp."""

import csv
import functools
import hashlib
import json
import re
import shlex
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import harness
from comparison import Comparison

HERE = Path(__file__).parent
RESULTS = harness.BUILD / "accuracy"


class RunError(Exception):
    """A row could not be run."""


@dataclass(frozen=True)
class Card:
    """A GPU under the conditions in which it was measured."""

    title: str
    arch: str
    configs: Sequence[str | Path]


NSIGHT = HERE / "cards" / "nsight.ini"
CARDS = {
    "gv100-nvprof": Card("GV100", "sm_75", ["v100", HERE / "cards" / "gv100.ini"]),
    "v100-nsight": Card("V100", "sm_75", ["v100", NSIGHT, HERE / "cards" / "v100-nsight.ini"]),
    "h100-nsight": Card("H100", "sm_90", ["h100", NSIGHT, HERE / "cards" / "h100-nsight.ini"]),
    "h100-pcie": Card("H100 PCIe", "sm_90", ["h100-pcie"]),
}


@dataclass(frozen=True)
class Outcome:
    output: str
    cycles: int
    issued: int


def rows_of(table: Path, *columns: str) -> list[dict[str, str]]:
    """Every row has a measured figure, and these other columns."""
    rows = []
    with open(table, encoding="utf-8-sig", errors="replace", newline="") as file:
        lines = csv.reader(file)
        heading: list[str] = []
        for cells in ([cell.strip() for cell in line] for line in lines):
            if not any(cells):
                continue
            if not heading:
                heading = [cell.lower() for cell in cells]
                continue
            row = dict(zip(heading, cells, strict=False))
            lacking = [column for column in ("measured", *columns) if not row.get(column)]
            if lacking:
                raise RunError(f"{table}:{lines.line_num}: there is no {lacking[0]}")
            if not re.fullmatch(r"\d*\.?\d+(e[-+]?\d+)?", row["measured"], re.I) or not float(
                row["measured"]
            ):
                raise RunError(f"{table}:{lines.line_num}: measured must be a number above 0")
            rows.append(row)
    return rows


@functools.cache
def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def execute(command: Sequence[str | Path], data: Path | None) -> Outcome:
    with tempfile.TemporaryDirectory(prefix="cowarp-") as scratch:
        # Programs write beside their inputs, and one looks for its data three folders up.
        folder = Path(scratch, "a", "b", "c")
        for home in (folder, Path(scratch)):
            (home / "data").mkdir(parents=True)
            for entry in data.iterdir() if data and data.is_dir() else ():
                (home / "data" / entry.name).symlink_to(entry)
        finished = subprocess.run(
            [harness.COWARP, command[0], "--stats", "stats.json", *command[1:]],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        written = folder / "stats.json"
        stats = json.loads(written.read_text(encoding="utf-8")) if written.exists() else None
    # Some of the applications return no status, so only a signal or cowarp's own is a failure.
    failed = finished.returncode < 0 or finished.returncode >= harness.EXIT_FAILURE
    if failed or not stats or stats["run"]["ended"] != "completed":
        said = (finished.stderr or finished.stdout).strip().splitlines()[-1:]
        raise RunError(": ".join([f"ended with status {finished.returncode}", *said]))
    totals = stats["totals"]
    return Outcome(finished.stdout, totals["cycles"], totals["issued_instructions"])


def simulate(command: Sequence[str | Path], data: Path | None = None) -> Outcome:
    """Keeps each outcome for as long as the simulator and the files of its command are the same."""
    files = [harness.COWARP, harness.LIBRARIES / "libcudart.so.13"]
    files += [word for word in command if isinstance(word, Path)]
    inputs = sorted(path for path in data.rglob("*") if path.is_file()) if data else []
    key = repr([*map(str, command), *map(digest_of, files + inputs)])
    kept = RESULTS / "runs" / hashlib.sha256(key.encode()).hexdigest()[:32]
    if kept.exists():
        return Outcome(**json.loads(kept.read_text(encoding="utf-8")))
    outcome = execute(command, data)
    kept.parent.mkdir(parents=True, exist_ok=True)
    partial = kept.with_suffix(".partial")
    partial.write_text(json.dumps(vars(outcome)), encoding="utf-8")
    partial.rename(kept)
    return outcome


def built(source: Path) -> Path:
    """One build serves every GPU, since any configuration runs any target."""
    if not source.is_file():
        raise RunError(f"there is no {source}")
    return harness.cuda_program(source, arch="sm_80")


def unrun_figure(row: Mapping[str, str]) -> Comparison:
    return Comparison(
        f"Microbenchmarks, {row['config']}",
        row["benchmark"],
        row["card"],
        float(row["measured"]),
        None,
        note=f"{row['source']}, {row['use']}",
        counts=row["use"] != "disputed",
    )


def run_figure(row: Mapping[str, str]) -> Comparison:
    config = Path(row["config"]).resolve() if Path(row["config"]).is_file() else row["config"]
    if row["program"] == "workloads":
        program = built(HERE.parent / "workloads" / f"{row['benchmark']}.cu")
        cycles = simulate(["run", "--config", config, "--config", NSIGHT, "--", program]).cycles
        return replace(unrun_figure(row), simulated=cycles)
    program = built(HERE / "micro" / f"{row['program']}.cu")
    output = simulate(["run", "--config", config, "--", program, row["benchmark"]]).output
    fields = output.strip().split(",")
    if len(fields) != 3 or fields[0] != row["benchmark"]:
        raise RunError(f"{program.name} printed no such figure")
    return replace(unrun_figure(row), simulated=float(fields[1]), unit=fields[2])


def unrun_cycles(row: Mapping[str, str]) -> Comparison:
    words = [Path(word).name for word in shlex.split(row["arguments"]) if word != "/dev/null"]
    return Comparison(
        row["group"],
        " ".join([row["program"], *words[:3]]),
        CARDS[row["card"]].title,
        float(row["measured"]),
        None,
        accelsim=float(row["accelsim"]) if row["accelsim"] else None,
    )


def run_cycles(row: Mapping[str, str], folder: Path) -> Comparison:
    """`folder` holds the traces, or else the applications."""
    card, traced = CARDS[row["card"]], row["group"] == "Traces"
    options = [word for config in card.configs for word in ("--config", config)]
    path = (
        folder / row["program"] / "kernelslist.g" if traced else folder / card.arch / row["program"]
    )
    if not path.is_file():
        raise RunError(f"there is no {path}")
    if traced:
        outcome = simulate(["trace", *options, path], path.parent)
    else:
        arguments = shlex.split(row["arguments"])
        outcome = simulate(["run", *options, "--", path, *arguments], folder / "data")
    if not outcome.cycles:
        raise RunError("it launched no kernel; is an input missing?")
    ratio = outcome.issued / int(row["instructions"]) if row["instructions"] else None
    return replace(unrun_cycles(row), simulated=outcome.cycles, instruction_ratio=ratio)
