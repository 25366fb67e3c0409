"""`cowarp sweep` on this machine. test_cluster.py has ssh and Slurm."""

import csv
import os
import signal
import subprocess

import harness

MATMUL = harness.BUILD / "demo" / "matmul", harness.ROOT / "tests" / "demo" / "matmul.ptx"
SMALL = "--config", "small"
LATENCIES = "--vary", "l2.latency=20,40,60"
NOTING = "sh", "-c", 'echo >> runs; exec "$@"', "sh"
TRACE = """-kernel name = stop
-kernel id = 1
-grid dim = (1,1,1)
-block dim = (32,1,1)
-shmem = 0
-nregs = 8
-binary version = 70
-cuda stream id = 0
-shmem base_addr = 0x00007f1000000000
-local mem base_addr = 0x00007f2000000000
-accelsim tracer version = 3

#BEGIN_TB
thread block = 0,0,0
warp = 0
insts = 1
0000 ffffffff 0 EXIT 0 0
#END_TB
"""


class WithSweeps(harness.TestCase):
    def sweep(self, *words, out="out"):
        return self.cowarp("sweep", "--out", out, *words)

    def rows(self, out="out"):
        with open(self.folder / out / "results.csv", newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def table(self, out):
        return (self.folder / out / "results.csv").read_bytes()

    def runs(self):
        """Since the last call."""
        count = len((self.folder / "runs").read_text()) if (self.folder / "runs").exists() else 0
        self.write("runs", "")
        return count


class Results(WithSweeps):
    def test_samples_make_another_point_and_threads_do_not(self):
        points = []
        for options in (), ("--threads", 2), ("--sample", 5000):
            self.assert_ok(self.sweep(*SMALL, *options, "--", *MATMUL))
            points += [row["point"] for row in self.rows()]
        self.assertTrue(points[0] == points[1] != points[2])
        self.assertEqual(self.stats(f"out/{points[2]}/stats.json")["sample_cycles"], 5000)

    def test_a_row_has_the_totals_of_the_same_run_alone(self):
        self.assert_ok(self.sweep(*SMALL, *LATENCIES, "--vary", "sm.count=1,2", "--", *MATMUL))
        rows = self.rows()
        self.assertEqual(
            [(row["l2.latency"], row["sm.count"], row["status"]) for row in rows],
            [(latency, count, "ok") for latency in ("20", "40", "60") for count in "12"],
        )
        settings = "--set", "l2.latency=40", "--set", "sm.count=2", "--stats", "alone.json"
        self.assert_ok(self.cowarp("run", *SMALL, *settings, "--", *MATMUL))
        for name, value in harness.flatten(self.stats("alone.json")["totals"]).items():
            if isinstance(value, int):
                self.assertEqual(int(rows[3][name]), value, name)

    def test_a_point_can_be_repeated_by_hand(self):
        self.assert_ok(self.sweep(*SMALL, "--timed-kernels", "1", "--", *MATMUL))
        point = self.folder / "out" / self.rows()[0]["point"]
        before = self.answer(point / "stats.json")
        (point / "stats.json").unlink()
        self.assert_ok(self.spawn("sh", point / "command.sh").finish())
        self.assertEqual(self.answer(point / "stats.json"), before)
        self.assertEqual(self.stats(point / "stats.json")["run"]["timed_kernels"], "1")

    def test_a_failed_point_is_a_row_and_stops_nothing(self):
        result = self.sweep("--vary", "code=3,0", "--", "sh", "-c", "exit {code}")
        self.assertEqual(result.returncode, 1, result)
        rows = [(row["status"], row["reason"], row["cycles"]) for row in self.rows()]
        self.assertEqual(rows, [("failed", "exit status 3", ""), ("ok", "", "0")])

    def test_a_script_with_two_cuda_programs_has_no_totals(self):
        self.sweep(*SMALL, "--", "sh", "-c", '"$@"; "$@"', "sh", *MATMUL)
        self.assertEqual([(row["status"], row["cycles"]) for row in self.rows()], [("failed", "")])

    def test_a_trace_is_swept(self):
        self.write("kernelslist.g", "MemcpyHtoD,0x00007f0000000000,4096\nkernel-1.traceg\n")
        self.write("kernel-1.traceg", TRACE)
        self.assert_ok(self.sweep(*SMALL, *LATENCIES, "--", "kernelslist.g"))
        self.assertEqual([row["warp_instructions"] for row in self.rows()], ["1"] * 3)

    def test_a_simulated_cpu_has_columns(self):
        if harness.sanitized():
            self.skipTest("QEMU cannot run AddressSanitizer")
        clocks = "--cpu", "qemu", "--vary", "cpu.clock=1GHz,2GHz"
        self.assert_ok(self.sweep(*SMALL, *clocks, "--", harness.workload("saxpy"), 64))
        self.assertTrue(all(int(row["cpu.instructions"]) > 1000 for row in self.rows()))

    def test_values_stay_text(self):
        values = ["=1+1", "a 'b\" c", "<script>", "$(touch hit)", "x,y", "{2}"]
        listed = ",".join(value.replace(",", "\\,") for value in values)
        result = self.sweep("--vary", f"word={listed}", "--", "echo", "{word}", out="a 'b' {1} $x")
        self.assert_ok(result)
        rows = self.rows("a 'b' {1} $x")
        self.assertEqual([row["word"] for row in rows], ["'=1+1", *values[1:]])
        for row, value in zip(rows, values, strict=True):
            log = self.folder / "a 'b' {1} $x" / row["point"] / "log"
            self.assertEqual(log.read_text(), f"{value}\n")
        self.assertFalse((self.folder / "hit").exists())

    def test_a_list_has_programs_and_systems_however_it_was_saved(self):
        self.write(
            "two.ini",
            "[dram]\ncommand = cowarp dram --config {model} --listen {dram}\n[gpu]\ncommand = "
            "cowarp run --config {model} --memory {dram} --stats {stats} -- {program}\n",
        )
        program = f"'{MATMUL[0]}' '{MATMUL[1]}'"
        clean = f"# both ways\nname=one {program}\nname=two two.ini -- {program}\n"
        self.write("clean", clean)
        self.write("saved", "\ufeff" + clean.replace("\n", "\r\n\r\n").replace("name=", "\tNAME="))
        for name in "clean", "saved":
            self.assert_ok(self.sweep(*SMALL, *LATENCIES, "--list", name, out=f"{name}.out"))
        self.assertEqual(self.table("clean.out"), self.table("saved.out"))
        rows = self.rows("clean.out")
        self.assertEqual([row["workload"] for row in rows], ["one"] * 3 + ["two"] * 3)
        cycles = [int(row["cycles"]) for row in rows]
        self.assertEqual(cycles[:3], cycles[3:])
        self.assertLess(cycles[0], cycles[2])


class Refusals(WithSweeps):
    def test_every_point_is_checked_before_any_runs(self):
        for words, phrase in (
            (("--vary", "sm.count=1,2,0"), "point 3 of 3 (sm.count=0)"),
            (("--vary", "sm.cuont=1"), "sm.count"),
            (("--vary", "sm.count=1,1"), "'1' twice"),
            (("--vary", "sm.count=1", "--set", "sm.count=2"), "both varied and set"),
            (("--vary", "config=v100,v101"), "v101"),
            (("--vary", "sm.count"), "KEY=A,B,C"),
            (("--cpu", "gem5"), "qemu"),
        ):
            self.assert_refused(self.sweep(*words, "--", *NOTING, "true"), phrase)
        self.assert_refused(self.sweep("--", "./absent"), "cannot run ./absent")
        self.assertEqual(self.runs(), 0)
        self.assertFalse((self.folder / "out").exists())

    def test_no_row_may_name_a_gpu_that_it_did_not_run_on(self):
        three = (harness.ROOT / "integration" / "example" / "three.ini").read_text()
        self.write("set.ini", three.replace("--listen {gpu}", "--set sm.count=1 --listen {gpu}"))
        self.write("own.ini", three.replace("serve --config {model}", "serve"))
        for system in "set.ini", "own.ini":
            result = self.sweep(*SMALL, *LATENCIES, "--", system, "--", *MATMUL)
            self.assert_refused(result, "[gpu] needs --config {model}")
        self.write("list", "true\necho {config}\n")
        self.assert_refused(self.sweep("--vary", "config=small", "--list", "list"), "ambiguous")
        (self.folder / "app").mkdir()
        self.write("app/gpgpusim.config", "")
        self.write("list", "directory=app true\n")
        self.assert_refused(self.sweep("--list", "list"), "app/gpgpusim.config")

    def test_a_folder_of_other_files_is_left_alone(self):
        (self.folder / "out").mkdir()
        self.write("out/results.csv", "mine")
        self.assert_refused(self.sweep("--", "true"), "neither a sweep nor an empty folder")
        self.assertEqual(self.table("out"), b"mine")

    def test_a_second_sweep_is_kept_out(self):
        waiting = "--", "sh", "-c", "until test -e go; do sleep 0.05; done"
        first = self.start("sweep", "--out", "out", *waiting)
        first.wait_for_output("1 to run")
        self.assert_refused(self.sweep("--", "true"), "another sweep is at work")
        self.write("go", "")
        self.assert_ok(first.finish())


class Resuming(WithSweeps):
    def test_only_what_is_missing_or_changed_runs_again(self):
        def runs_for(*options):
            self.assert_ok(self.sweep(*SMALL, *options, "--", *NOTING, "cat", "input"))
            return self.runs()

        self.write("input", "one")
        self.assertEqual([runs_for(*LATENCIES), runs_for(*LATENCIES)], [3, 0])
        self.assertEqual(runs_for("--vary", "l2.latency=60,80"), 1)
        self.assertEqual(runs_for(*LATENCIES, "--threads", 2), 0)
        self.assertEqual(runs_for(*LATENCIES, "--timed-kernels", 1), 3)
        (self.folder / "out" / self.rows()[0]["point"] / "stats.json").unlink()
        self.assertEqual(runs_for(*LATENCIES, "--timed-kernels", 1), 1)
        self.write("input", "two")
        self.assertEqual(runs_for(*LATENCIES), 3)

    def test_a_failure_is_repeated_only_on_request(self):
        for options, runs in ((), 1), ((), 0), (("--retry",), 1):
            self.assertEqual(self.sweep(*options, "--", *NOTING, "false").returncode, 1)
            self.assertEqual(self.runs(), runs)

    def test_a_sweep_that_is_killed_half_way_ends_as_an_unbroken_one(self):
        points = 20 if harness.sanitized() else 200
        latencies = ",".join(str(20 + i) for i in range(points))
        words = *SMALL, "--vary", f"l2.latency={latencies}", "--", *NOTING, *MATMUL
        self.assert_ok(self.sweep(*words, out="whole"))
        self.runs()
        broken = self.start("sweep", "--out", "out", *words)
        broken.wait_for_output(f"point {points // 2} of")
        broken.send_signal(signal.SIGKILL)
        broken.finish()
        self.assert_ok(self.sweep(*words))
        self.assertEqual(self.table("out"), self.table("whole"))
        self.assertLessEqual(self.runs(), points + 2 * os.cpu_count())

    def test_a_full_disk_loses_no_finished_point(self):
        disk = self.folder / "disk"
        disk.mkdir()
        mount = ["mount", "-t", "tmpfs", "-o", "size=400k", "tmpfs", disk]
        if subprocess.run(mount, capture_output=True).returncode:
            self.skipTest("a small disk cannot be mounted")
        self.addCleanup(subprocess.run, ["umount", "--lazy", disk])
        words = "--jobs", 1, "--vary", "bytes=1,2,900000,3", "--", *NOTING
        words += "head", "-c", "{bytes}", "/dev/zero"
        self.assert_refused(self.sweep(*words, out="disk/out"), "No space left on device")
        subprocess.run(["mount", "-o", "remount,size=4m", disk], check=True)
        self.runs()
        self.assert_ok(self.sweep(*words, out="disk/out"))
        self.assertLessEqual(self.runs(), 2)
        self.assertEqual([row["status"] for row in self.rows("disk/out")], ["ok"] * 4)
