"""`make bench`: its measuring, its arithmetic, and a mock of a live GPGPU-Sim."""

import sys

import harness

BENCH = harness.ROOT / "tests" / "bench"
sys.path.insert(0, str(BENCH))

import coupled  # noqa: E402
import links  # noqa: E402
import measuring  # noqa: E402
import peer  # noqa: E402
import tables  # noqa: E402

# Stands for a program on GPGPU-Sim, and fails unless it is started as one would need.
MOCK_PROGRAM = """#!/bin/sh
test -f gpgpusim.config && test -f "${LD_LIBRARY_PATH%%:*}/libcudart.so" || exit 1
echo '*** GPGPU-Sim Simulator Version 4.2.0 ***'
test "$PTX_SIM_MODE_FUNC" = 1 && exit
echo 'gpu_tot_sim_cycle = 1000'
echo 'gpu_tot_sim_cycle = 7654321'
echo 'gpgpu_n_tot_w_icount = 50'
"""


def row(name, speed_up, memory_ratio=0.1, cycle_ratio=1):
    ours = measuring.Figures(1, 100 * memory_ratio, int(1000 * cycle_ratio), 5000)
    return tables.Row(name, ours, measuring.Figures(speed_up, 100, 1000, 5000))


class Bench(harness.TestCase):
    def bench(self, **settings):
        env = {"PYTHONPATH": str(harness.ROOT / "tests" / "system"), "RUNS": "1", **settings}
        return self.spawn(sys.executable, BENCH / "bench.py", env=env).finish()

    def test_peak_memory_is_the_commands_and_not_the_benchs(self):
        ballast = b"x" * 2**27
        self.assertLess(measuring.measure(["true"], self.folder).peak_mib, 16)
        large = measuring.measure([sys.executable, "-c", f"b'x' * {len(ballast)}"], self.folder)
        self.assertGreater(large.peak_mib, 128)

    def test_recorded_seconds_scale_with_the_yardstick(self):
        # blackscholes took 147.74 s and 7.49 s where the yardstick took 1.2 s.
        self.assertAlmostEqual(peer.recorded("blackscholes", False, 0.6).seconds, 73.87)
        self.assertAlmostEqual(peer.recorded("blackscholes", True, 2.4).seconds, 14.98)

    def test_each_target_is_judged_on_its_own(self):
        def verdicts(*rows):
            return [line.split()[1] for line in tables.targets(rows, 12).splitlines()[1:]]

        holds, missed = "holds", "MISSED"
        self.assertEqual(verdicts(row("a", 300, 0.25, 1.5), row("b", 3400)), [holds] * 4)
        self.assertEqual(verdicts(row("a", 300), row("b", 3300)), [missed, holds, holds, holds])
        self.assertEqual(verdicts(row("a", 299), row("b", 9999)), [holds, missed, holds, holds])
        self.assertEqual(verdicts(row("a", 1100, 0.26)), [holds, holds, missed, holds])
        far = [row("a", 1100, cycle_ratio=0.6), row("b", 1100, cycle_ratio=1.6)]
        self.assertEqual(verdicts(*far), [holds] * 4)
        self.assertEqual(verdicts(*far, row("c", 1100, cycle_ratio=2)), [holds] * 3 + [missed])

    def test_a_second_process_is_judged_by_time_and_on_chase_by_exchanges(self):
        def verdicts(name, seconds, frames):
            stats = {"run": {"frames": {"memory": frames}}}
            stats["totals"] = {"dram": {"reads": 400, "writes": 0}}
            judged = links.Row(name, coupled.Run(1, stats), coupled.Run(seconds, stats))
            return [line.split()[1] for line in links.targets([judged]).splitlines()]

        self.assertEqual(verdicts("saxpy", 1.34, 9999), ["holds"])
        self.assertEqual(verdicts("saxpy", 1.36, 6), ["MISSED"])
        self.assertEqual(verdicts("chase", 9, 400), ["holds", "holds"])
        self.assertEqual(verdicts("chase", 1, 402), ["holds", "MISSED"])

    def test_the_mean_is_geometric(self):
        last_line = tables.table([row("a", 100), row("b", 1600)]).splitlines()[-1]
        self.assertEqual(last_line.replace("|", "").split()[2:], ["400.0", "0.10", "1.00"])

    def test_a_live_peer_is_measured_and_its_failures_are_left_out(self):
        harness.workload("chase")
        for folder in ("sim/lib/gcc-12/cuda-12040/release", "gpu", "programs"):
            (self.folder / folder).mkdir(parents=True)
        self.write("sim/lib/gcc-12/cuda-12040/release/libcudart.so", "")
        self.write("gpu/gpgpusim.config", "")
        self.write("programs/chase", MOCK_PROGRAM).chmod(0o755)
        self.write("programs/spmv", "#!/bin/sh\nexit 3\n").chmod(0o755)
        result = self.bench(
            WORKLOADS="chase spmv", GPGPUSIM="sim", GPGPUSIM_GPU="gpu", GPGPUSIM_PROGRAMS="programs"
        )
        self.assert_ok(result)
        self.assertRegex(result.stdout, r"\| chase .* 7,654,321 \|")
        self.assertIn("over 1 of the 12 workloads", result.stdout)
        self.assertIn("spmv exited with status 3", result.stderr)

    def test_a_bad_setting_is_named(self):
        for settings, phrase in [
            ({"WORKLOADS": "saxpi"}, "'saxpi' is not one of"),
            ({"RUNS": "0"}, "RUNS"),
            ({"GPGPUSIM": "."}, "no libcudart.so"),
        ]:
            result = self.bench(**settings)
            self.assertEqual(result.returncode, 1, result)
            self.assertIn(phrase, result.stderr)
