"""GPGPU-Sim's side of the comparison: recorded figures, or a live run."""

import csv
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from measuring import BenchError, Figures, measure

BASELINE = Path(__file__).with_name("baseline.csv")


def recorded(workload: str, functional: bool, yardstick_seconds: float) -> Figures | None:
    """The baseline, scaled to a machine on which the yardstick takes so long."""
    with BASELINE.open(newline="") as file:
        row = next((row for row in csv.DictReader(file) if row["workload"] == workload), None)
    if row is None:
        return None
    scale = yardstick_seconds / float(row["yardstick_seconds"])
    if functional:
        return Figures(float(row["functional_cpu_seconds"]) * scale)
    return Figures(
        float(row["cpu_seconds"]) * scale,
        float(row["peak_rss_mib"]),
        int(row["cycles"]),
        int(row["warp_instructions"]),
    )


def last_statistic(output: str, name: str) -> int | None:
    """GPGPU-Sim prints its running totals after every kernel."""
    values = re.findall(rf"^{name} = (\d+)", output, re.MULTILINE)
    return int(values[-1]) if values else None


class LivePeer:
    """A built GPGPU-Sim tree, whose libcudart takes the place of NVIDIA's."""

    def __init__(self, tree: Path, gpu: Path | None, programs: Path | None) -> None:
        tree = tree.expanduser().resolve()
        libraries = [*tree.glob("lib/**/release/libcudart.so"), *tree.glob("lib/**/libcudart.so")]
        if not libraries:
            raise BenchError(f"GPGPUSIM: there is no libcudart.so under {tree}/lib; build it first")
        self.gpu = (gpu or tree / "configs/tested-cfgs/SM7_QV100").expanduser().resolve()
        if not (self.gpu / "gpgpusim.config").is_file():
            raise BenchError(f"GPGPUSIM_GPU: there is no gpgpusim.config in {self.gpu}")
        self.programs = programs.expanduser().resolve() if programs else None
        if self.programs and not self.programs.is_dir():
            raise BenchError(f"GPGPUSIM_PROGRAMS: {self.programs} is not a folder")
        search_path = [str(libraries[0].parent), os.environ.get("LD_LIBRARY_PATH", "")]
        self.env = {
            "GPGPUSIM_ROOT": str(tree),
            "LD_LIBRARY_PATH": ":".join(filter(None, search_path)),
        }

    def run(self, program: Path, functional: bool) -> Figures | None:
        """One run. GPGPU-Sim cannot finish every workload, so a failure is only reported."""
        if self.programs:
            program = self.programs / program.name
        env = {**self.env, "PTX_SIM_MODE_FUNC": str(int(functional))}
        with tempfile.TemporaryDirectory() as folder:
            # It reads its configuration from the working directory, and leaves files there.
            work = shutil.copytree(self.gpu, Path(folder) / "work")
            work.chmod(0o700)
            try:
                cost = measure([program], work, env)
                cycles = last_statistic(cost.output, "gpu_tot_sim_cycle")
                if "GPGPU-Sim" not in cost.output or not (functional or cycles):
                    raise BenchError(f"{program} did not run on its libcudart")
            except BenchError as error:
                print(f"GPGPU-Sim: {error}", file=sys.stderr)
                return None
        instructions = last_statistic(cost.output, "gpgpu_n_tot_w_icount")
        return Figures(cost.seconds, cost.peak_mib, cycles, instructions)
