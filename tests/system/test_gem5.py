"""The device in integration/gem5, under the real gem5 that COWARP_GEM5 names."""

import harness

EXAMPLE = harness.ROOT / "integration" / "gem5" / "example.py"
SMALL = ("--config", "small", "--set", "host.latency=1us")
CPUS = "atomic", "timing", "o3"


class UnderGem5(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.gem5 = harness.named_by("COWARP_GEM5", "a gem5 that was built with integration/gem5")
        if harness.sanitized():
            self.skipTest("gem5 cannot run AddressSanitizer")

    def run_guest(self, program, argument, *options):
        env = {"LD_LIBRARY_PATH": str(harness.BUILD / "lib")}
        words = self.gem5, "--quiet", EXAMPLE, *options, "--", program, argument
        return self.spawn(*words, env=env).finish(timeout=1800)

    def run_scenario(self, source, name, *options):
        program = harness.cuda_program(f"tests/cuda/{source}.cu")
        return self.run_guest(program, name, *SMALL, *options)

    def assert_passes(self, result, name):
        self.assertIn(f"PASS {name}\n", self.assert_ok(result).stdout)
        return self.stats("m5out/cowarp.json")

    def gem5_counts(self):
        rows = map(str.split, (self.folder / "m5out" / "stats.txt").read_text().splitlines())
        return {row[0]: row[1] for row in rows if row and not row[0].startswith("host")}

    def test_workloads_pass_twice_with_equal_statistics(self):
        for name, size, cpu in (
            ("saxpy", 5000, "o3"),
            ("bfs", 256, "timing"),
            ("histogram", 4000, "timing"),
            ("sgemm", 32, "atomic"),
        ):
            with self.subTest(name):
                answers = []
                for _ in range(2):
                    result = self.run_guest(harness.workload(name), size, *SMALL, "--cpu", cpu)
                    stats = self.assert_passes(result, name)
                    answers.append((stats["totals"], stats["kernels"], self.gem5_counts()))
                self.assertEqual(*answers)
                copied, counts = stats["totals"]["copy"], self.gem5_counts()
                self.assertEqual(int(counts["system.gpu.dma.bytesRead"]), copied["to_device_bytes"])
                self.assertEqual(
                    int(counts["system.gpu.dma.bytesWritten"]), copied["to_host_bytes"]
                )

    def test_a_slower_cpu_lengthens_a_launch_bound_program(self):
        spans = []
        for clock in "3GHz", "100MHz":
            result = self.run_scenario("cpu", "many_launches", "--cpu-clock", clock)
            kernels = self.assert_passes(result, "many_launches")["kernels"]
            spans.append(kernels[-1]["start_cycle"] - kernels[1]["start_cycle"])
        self.assertGreater(spans[1], 2 * spans[0])

    def test_the_cpu_and_a_kernel_share_memory(self):
        for source, name, cpus in (
            ("cpu", "a_counter_goes_back_and_forth", CPUS),
            ("gem5", "atomics_of_both_are_atomic", CPUS),
            ("gem5", "a_flag_does_not_pass_its_data", ["o3"]),
            ("gem5", "untouched_pages_are_read_and_written", ["timing"]),
            ("gem5", "managed_pages_go_back_and_forth", ["timing"]),
        ):
            for cpu in cpus:
                with self.subTest(name, cpu=cpu):
                    self.assert_passes(self.run_scenario(source, name, "--cpu", cpu), name)

    def test_threads_have_a_core_each(self):
        name = "two_threads_use_the_gpu"
        self.assert_passes(self.run_scenario("gem5", name, "--cores", 2), name)

    def test_a_copy_goes_at_the_pace_of_the_link_or_of_the_memory(self):
        def copy_us(bandwidth):
            options = "--set", f"host.bandwidth={bandwidth}"
            result = self.assert_ok(self.run_scenario("gem5", "copies_are_timed", *options))
            return [int(line) / 1000 for line in result.stdout.splitlines() if line.isdigit()]

        # 512 KiB take 52.4 us on this link, and at least 13.7 in two channels of DDR4-2400.
        for took in copy_us("10GB/s"):
            self.assertTrue(52.4 < took < 70, took)
        # The thread is suspended meanwhile.
        self.assertGreater(int(self.gem5_counts()["system.gpu.waitTicks"]), 2 * 52.4e6)
        for took in copy_us("1000GB/s"):
            self.assertTrue(13.7 < took < 52.4, took)

    def test_a_gpu_in_another_process_gives_the_same_answer(self):
        name, gpu = "a_counter_goes_back_and_forth", self.endpoint()
        self.assert_passes(self.run_scenario("cpu", name), name)
        direct = self.answer("m5out/cowarp.json"), self.gem5_counts()
        server = self.start("serve", *SMALL, "--listen", gpu, "--stats", "gpu.json")
        program = harness.cuda_program("tests/cuda/cpu.cu")
        self.assert_ok(self.run_guest(program, name, "--gpu", gpu))
        self.assert_ok(server.finish())
        self.assertEqual((self.answer("gpu.json"), self.gem5_counts()), direct)

    def test_a_bad_end_says_who_waited_for_what(self):
        cpu_waits = "deadlock: the CPU waits for the GPU to write host memory"
        gpu_waits = "the GPU waits for the CPU to write"
        failure = harness.EXIT_FAILURE
        for source, name, status, *phrases in (
            ("cpu", "bad_both_wait", failure, "in a CUDA call for kernel answer", gpu_waits),
            ("cpu", "bad_both_spin", failure, cpu_waits, gpu_waits),
            ("cpu", "bad_the_cpu_spins_alone", failure, cpu_waits, "has nothing left to do"),
            ("cpu", "bad_exit", 3, "exited while kernel answer in stream 0 was unfinished"),
            ("gem5", "bad_pointer", failure, "a copy reads 8192 bytes of host memory at 0x"),
            ("gem5", "bad_mailbox", failure, "a mailbox at 0x123400000008,"),
            ("gem5", "bad_command", failure, "a command of unknown kind 999"),
        ):
            with self.subTest(name):
                options = "--set", "cpu.patience=3ms", "--cpu", "atomic", "--cpu-clock", "100MHz"
                result = self.run_scenario(source, name, *options)
                self.assertEqual(result.returncode, status, result)
                run = self.stats("m5out/cowarp.json")["run"]
                self.assertEqual(run["ended"], "failed")
                for phrase in phrases:
                    self.assertEqual(result.stderr.count(phrase), 1, result)
                    self.assertIn(phrase, run["message"])

    def test_a_bad_option_is_named(self):
        result = self.run_scenario("cpu", "many_launches", "--set", "sm.cuont=1")
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("sm.cuont", result.stderr)
