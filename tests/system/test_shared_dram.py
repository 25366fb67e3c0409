"""Several clients of one DRAM: a simulated CPU and its GPU, or two GPUs."""

import time

import harness
import scripted_peer as wire
import test_cpu

# One narrow channel and small caches, so that a few lines show the contention.
NARROW = (
    *("--config", "small", "--config", "lpddr5", "--set", "dram.channels=1"),
    *("--set", "l2.size=32KiB", "--set", "cpu.l2_size=32KiB", "--set", "cpu.l3_size=32KiB"),
    *("--set", "cpu.l1d_size=8KiB", "--set", "dram.outstanding=32", "--set", "host.latency=1us"),
    *("--set", "cpu.outstanding=64", "--set", "cpu.prefetch_lines=32"),
)
CPU_KEYS = [word for key in NARROW if key.startswith("cpu.") for word in ("--set", key)]
STREAM = "a_cpu_and_a_kernel_stream"


class Options(harness.TestCase):
    def test_those_that_would_do_nothing_are_refused(self):
        for words, phrase in {
            ("--client", "1"): "--client does nothing without --memory",
            ("--cpu-memory", "ipc://x"): "--cpu-memory does nothing without --cpu",
            ("--cpu", "qemu", "--cpu-client", "0"): "does nothing without --cpu-memory",
            ("--memory", "ipc://x", "--client", "64"): "--client: ",
        }.items():
            self.assert_refused(self.cowarp("run", *words, "--", "true"), phrase)


class SharedDram(harness.TestCase):
    def start_dram(self, *options, clients=2, stats="dram.json"):
        endpoint = self.endpoint()
        words = "--clients", clients, "--listen", endpoint, "--stats", stats
        return endpoint, self.start("dram", *NARROW, *options, *words)

    def clients(self, path="dram.json"):
        return self.stats(path)["run"]["dram_clients"]


class TwoGpus(SharedDram):
    def start_gpu(self, dram, client, *options):
        words = "--memory", dram, "--client", client, "--stats", f"{client}.json", *options
        return self.start("run", *NARROW, *words, "--", harness.workload("saxpy"), 20000)

    def run_both(self, order, *options):
        dram, server = self.start_dram()
        for process in [*(self.start_gpu(dram, client, *options) for client in order), server]:
            self.assert_ok(process.finish())
        return self.answer("0.json"), self.answer("1.json"), self.clients()

    def test_each_slows_the_other_alike_in_any_order_of_starting(self):
        first = self.run_both((0, 1))
        self.assertEqual(self.run_both((1, 0), "--set", "engine.window=7"), first)
        saxpy = harness.workload("saxpy")
        self.assert_ok(self.cowarp("run", *NARROW, "--stats", "alone.json", "--", saxpy, 20000))
        alone = self.stats("alone.json")["totals"]["cycles"]
        for (totals, _), client in zip(first[:2], first[2], strict=True):
            self.assertGreater(totals["cycles"], 1.3 * alone)
            self.assertEqual(client["read_bytes"], 32 * totals["dram"]["reads"])
        self.assertEqual([client["first_address"] for client in first[2]], [0, 2 << 30])
        listed = self.listed_statistics()["Entries of each of `run.dram_clients`, at a DRAM"]
        self.assertEqual(set(first[2][0]), listed)

    def test_a_number_that_is_taken_or_too_high_is_turned_away(self):
        dram, server = self.start_dram()
        self.assert_refused(self.start_gpu(dram, 2).finish(), "numbered from 0 to 1, and this is 2")
        twins = [self.start_gpu(dram, 0), self.start_gpu(dram, 0)]
        while all(twin.result().returncode is None for twin in twins):
            time.sleep(0.01)
        refused, seated = sorted(twins, key=lambda twin: twin.result().returncode is None)
        self.assert_refused(refused.finish(), "it already has a client 0")
        for process in self.start_gpu(dram, 1), seated, server:
            self.assert_ok(process.finish())

    def test_a_client_that_never_comes_is_named(self):
        dram, server = self.start_dram()
        result = self.start_gpu(dram, 0, "--connect-timeout", 1).finish()
        for ended in result, server.finish():
            self.assert_refused(ended, "client 1 has not called")

    def test_a_client_that_fails_stops_the_others(self):
        dram, server = self.start_dram()
        failing, other = self.start_gpu(dram, 1, "--max-cycles", 5000), self.start_gpu(dram, 0)
        for process in failing, other, server:
            self.assert_refused(process.finish(), "--max-cycles 5000 was reached")
        self.assertIn("client 1 (GPU)", other.finish().stderr)


class Integrated(SharedDram):
    def setUp(self):
        self.program = test_cpu.guest_program(self)

    def run_chip(self, gpu_dram, cpu_dram, name=STREAM):
        words = "--cpu", "qemu", "--memory", gpu_dram, "--cpu-memory", cpu_dram
        command = "run", *NARROW, *words, "--stats", "chip.json", "--", self.program, name
        return self.assert_ok(self.cowarp(*command))

    def run_shared(self, name=STREAM):
        dram, server = self.start_dram()
        result = self.run_chip(dram, dram, name)
        self.assert_ok(server.finish())
        return result

    def run_in_three_processes(self, name=STREAM):
        (dram, server), gpu = self.start_dram("--record", "dram.rec"), self.endpoint()
        serving = "--listen", gpu, "--memory", dram, "--stats", "gpu.json", "--record", "gpu.rec"
        gpu_server = self.start("serve", *NARROW, "--set", "engine.window=7", *serving)
        words = "--cpu", "qemu", *CPU_KEYS, "--gpu", gpu, "--cpu-memory", dram
        command = "run", *words, "--stats", "cpu.json", "--", self.program, name
        self.assert_ok(self.cowarp(*command))
        self.assert_ok(gpu_server.finish())
        self.assert_ok(server.finish())

    def slowdowns(self, result):
        cpu, cpu_beside = map(int, result.stderr.split())
        _, kernel, kernel_beside = (k["cycles"] for k in self.stats("chip.json")["kernels"])
        return cpu_beside / cpu, kernel_beside / kernel

    def test_a_streaming_cpu_and_a_kernel_slow_each_other(self):
        cpu, kernel = self.slowdowns(self.run_shared())
        self.assertGreater(cpu, 1.4)
        self.assertGreater(kernel, 1.12)
        gpu_client, cpu_client = self.clients()
        stats = self.stats("chip.json")
        l3 = stats["cpu"]["l3"]
        self.assertEqual((gpu_client["name"], cpu_client["name"]), ("GPU", "CPU"))
        self.assertEqual(cpu_client["reads"], l3["misses"] + l3["prefetches"])
        self.assertEqual(cpu_client["write_bytes"], 64 * l3["write_backs"])
        self.assertEqual(gpu_client["read_bytes"], 32 * stats["totals"]["dram"]["reads"])

    def test_with_a_dram_each_they_do_not(self):
        gpu_dram, _ = self.start_dram(clients=1, stats="0.json")
        cpu_dram, _ = self.start_dram("--set", "dram.outstanding=64", clients=1, stats="1.json")
        for slowdown in self.slowdowns(self.run_chip(gpu_dram, cpu_dram)):
            self.assertAlmostEqual(slowdown, 1, delta=0.06)

    def test_there_is_one_answer_with_the_gpu_in_a_third_process(self):
        for name in STREAM, "a_counter_goes_back_and_forth":
            with self.subTest(name):
                self.run_shared(name)
                two = self.stats("chip.json")["cpu"], self.answer("chip.json"), self.clients()
                self.run_in_three_processes(name)
                three = self.stats("cpu.json")["cpu"], self.answer("gpu.json"), self.clients()
                self.assertEqual(three, two)

    def test_an_idle_second_costs_fewer_than_a_hundred_frames(self):
        self.run_in_three_processes("a_second_passes")
        links = "gpu.rec", "dram.rec", "dram.rec.2"
        self.assertLess(sum(wire.frames_of_an_idle_second(self.folder / r) for r in links), 100)

    def test_the_shipped_system_runs(self):
        system = harness.ROOT / "integration/qemu/integrated.ini"
        result = self.assert_ok(self.cowarp("system", system, "--", harness.workload("saxpy"), 64))
        self.assertEqual(result.stdout, "[chip] PASS saxpy\n")
        self.assertGreater(self.clients()[1]["reads"], 1000)

    def test_a_dram_that_dies_is_named(self):
        dram, server = self.start_dram()
        words = "--cpu", "qemu", "--memory", dram, "--cpu-memory", dram, "--set", "cpu.patience=0ns"
        chip = self.start("run", *NARROW, *words, "--", self.program, "bad_both_wait")
        chip.wait_for_output("waiting")
        server.close()
        self.assert_refused(chip.finish(), f"the memory at {dram} is gone")
