"""`make accuracy`: simulated against measured figures, by row. See docs/accuracy.md.

APPLICATIONS=DIR  programs that the user has built, as ARCH/SUITE/NAME, with their inputs in data/
TRACES=DIR        a folder for each trace
FIGURES=FILE      a table from `make silicon`, in place of the published figures
ONLY=REGEX        only the rows whose "SET NAME" matches
PUBLISH=1         rewrite the results in docs/, which takes every row
"""

import csv
import functools
import os
import re
import sys
import unittest
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
import plot
import report
import runs
from comparison import Comparison

PLOTTED = ("Volta", "H100", "Traces")
PAGE = harness.ROOT / "docs" / "accuracy.md"

Job = tuple[Comparison, Callable[[], Comparison] | None]


def folder_named_by(variable: str) -> Path | None:
    if not os.environ.get(variable):
        print(f"{variable} names no folder, so its rows are not run.", file=sys.stderr)
        return None
    folder = Path(os.environ[variable]).expanduser().resolve()
    if not folder.is_dir():
        sys.exit(f"accuracy: {variable}={folder} is not a folder")
    return folder


def jobs() -> Iterator[Job]:
    own = os.environ.get("FIGURES")
    if not own:
        applications, traces = folder_named_by("APPLICATIONS"), folder_named_by("TRACES")
        for row in runs.rows_of(runs.HERE / "cycles.csv"):
            folder = traces if row["group"] == "Traces" else applications
            run = functools.partial(runs.run_cycles, row, folder) if folder else None
            yield runs.unrun_cycles(row), run
    table = Path(own).expanduser() if own else runs.HERE / "figures.csv"
    for row in runs.rows_of(table, "config", "program", "benchmark", "card", "source", "use"):
        yield runs.unrun_figure(row), functools.partial(runs.run_figure, row)


def label(row: Comparison) -> str:
    return f"{row.group} {row.name}"


def chosen_jobs() -> list[Job]:
    try:
        only = re.compile(os.environ.get("ONLY", ""), re.IGNORECASE)
        chosen = [job for job in jobs() if only.search(label(job[0]))]
    except re.error as cause:
        sys.exit(f"accuracy: ONLY is not a regular expression: {cause}")
    except (OSError, csv.Error, runs.RunError) as cause:
        sys.exit(f"accuracy: {cause}")
    if not chosen:
        sys.exit(f"accuracy: no row matches ONLY={only.pattern}")
    return chosen


def publish(tables: str, picture: str) -> None:
    """What stands above the page's comment line is kept."""
    head = re.match(r".*?^<!-- .*?\n", PAGE.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    assert head, f"{PAGE} has lost its comment line"
    PAGE.write_text(f"{head[0]}\n{tables}", encoding="utf-8")
    PAGE.with_suffix(".svg").write_text(picture, encoding="utf-8")


def attempt(job: Job) -> Comparison:
    row, run = job
    try:
        row = run() if run else row
    except (runs.RunError, unittest.SkipTest) as cause:
        print(f"{label(row)}: not run: {cause}", file=sys.stderr)
    if row.simulated:
        print(f"{label(row)}: {report.percent(row.simulated, row.measured)}", file=sys.stderr)
    return row


def main() -> int:
    publishing = os.environ.get("PUBLISH", "0") not in ("", "0")
    chosen = chosen_jobs()
    in_part = os.environ.get("ONLY") or os.environ.get("FIGURES")
    if publishing and (in_part or not all(run for _, run in chosen)):
        sys.exit("accuracy: PUBLISH needs APPLICATIONS and TRACES, and neither ONLY nor FIGURES")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rows = list(pool.map(attempt, chosen))
    failures = [
        row for row, (_, run) in zip(rows, chosen, strict=True) if run and not row.simulated
    ]

    tables, picture = report.page(rows), plot.draw([row for row in rows if row.group in PLOTTED])
    runs.RESULTS.mkdir(parents=True, exist_ok=True)
    (runs.RESULTS / "accuracy.svg").write_text(picture, encoding="utf-8")
    print(f"\n{tables}\nThe plot is {runs.RESULTS / 'accuracy.svg'}")
    if publishing and not failures:
        publish(tables, picture)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
