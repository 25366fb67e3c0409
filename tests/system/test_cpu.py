"""Programs on a simulated CPU, `cowarp run --cpu qemu`: the workloads and tests/cuda/cpu.cu."""

import platform
import shutil
import signal

import harness

QEMU = f"qemu-{platform.machine()}"
CPU = ("--cpu", "qemu")
SMALL = ("--config", "small", "--set", "host.latency=1us")
SIZES = {
    "bfs": 256,
    "blackscholes": 500,
    "chase": 32,
    "histogram": 4000,
    "nbody": 128,
    "reduce": 5000,
    "saxpy": 5000,
    "sgemm": 32,
    "spmv": 256,
    "stencil": 32,
    "transpose": 64,
    "wmma_gemm": 32,
}


class Refusals(harness.TestCase):
    def test_an_unknown_cpu(self):
        self.assert_refused(self.cowarp("run", "--cpu", "gem5", "--", "true"), "only CPU is 'qemu'")

    def test_caches_that_have_no_whole_sets(self):
        result = self.cowarp("run", *CPU, "--set", "cpu.l2_ways=7", "--", "true")
        self.assert_refused(result, "cpu.l2_size must be a multiple of cpu.l2_ways")

    def test_keys_of_a_gpu_that_is_elsewhere(self):
        result = self.cowarp("run", *CPU, "--gpu", self.endpoint(), "--set", "sm.count=1", "true")
        self.assert_refused(result, "--set does nothing with --gpu")


def guest_program(test):
    """Skips the test if QEMU cannot run it."""
    if harness.sanitized():
        test.skipTest("qemu-user cannot run AddressSanitizer")
    if not shutil.which(QEMU):
        test.skipTest(f"{QEMU} is not on PATH")
    return harness.cuda_program("tests/cuda/cpu.cu")


class UnderQemu(harness.TestCase):
    def setUp(self):
        self.program = guest_program(self)

    def run_guest(self, *command, options=(), env=None):
        words = "run", *CPU, *SMALL, *options, "--stats", "out.json", "--", *command
        return self.cowarp(*words, env=env)

    def run_scenario(self, name, *options, program=None):
        result = self.run_guest(program or self.program, name, options=options)
        self.assertEqual((result.returncode, result.stdout), (0, f"PASS {name}\n"), result)
        return self.stats("out.json")

    def whole_answer(self):
        stats = self.stats("out.json")
        self.assertTrue(stats["run"]["repeatable"])
        return stats["cpu"], stats["totals"], stats["kernels"]

    def test_each_workload_has_one_answer_whatever_its_path_and_environment(self):
        self.assertEqual(sorted(SIZES), harness.WORKLOADS)
        for name, size in SIZES.items():
            with self.subTest(name):
                result = self.assert_ok(self.run_guest(harness.workload(name), size))
                self.assertEqual((result.stdout, result.stderr), (f"PASS {name}\n", ""))
                first = self.whole_answer()
                shutil.copy(harness.workload(name), self.folder)
                env = {f"MORE_{i}": name * size for i in range(size % 7 + 1) if size < 1000}
                self.assert_ok(self.run_guest(f"./{name}", size, env=env))
                self.assertEqual(self.whole_answer(), first)

    def test_the_counts_add_up(self):
        cpu = self.run_scenario("a_sleep_lets_the_gpu_run", "--set", "cpu.prefetch_lines=0")["cpu"]
        listed = self.listed_statistics()["Counters in `cpu`, with `--cpu`"]
        self.assertEqual(set(harness.flatten(cpu)), listed)
        skipped = cpu["stall_cycles"] + cpu["wait_cycles"] + cpu["sleep_cycles"]
        self.assertEqual(cpu["cycles"], cpu["instructions"] // 2 + skipped)
        self.assertAlmostEqual(cpu["sleep_cycles"], 3000000, delta=1)
        self.assertEqual(cpu["l2"]["accesses"], cpu["l1i"]["misses"] + cpu["l1d"]["misses"])
        stalls = 10 * cpu["l2"]["accesses"] + 40 * cpu["l3"]["accesses"] + 210 * cpu["l3"]["misses"]
        self.assertEqual(cpu["stall_cycles"], stalls)

    def test_a_slower_cpu_lengthens_a_launch_bound_program(self):
        fast = self.run_scenario("many_launches")
        slow = self.run_scenario("many_launches", "--set", "cpu.clock=100MHz")
        spans = [
            s["kernels"][-1]["start_cycle"] - s["kernels"][1]["start_cycle"] for s in (fast, slow)
        ]
        self.assertGreater(spans[1], 2 * spans[0])
        self.assertEqual(slow["kernels"][-1]["cycles"], fast["kernels"][-1]["cycles"])

    def test_the_cpu_and_the_gpu_affect_each_other_alike_over_any_link(self):
        for name in "a_counter_goes_back_and_forth", "a_copy_a_kernel_and_the_cpu_overlap":
            with self.subTest(name):
                self.run_scenario(name, "--set", "cpu.ipc=1")
                direct = self.whole_answer()
                gpu, dram = self.endpoint(), self.endpoint()
                servers = [
                    self.start("dram", "--config", "small", "--listen", dram),
                    self.start(
                        *("serve", *SMALL, "--set", "engine.window=7", "--listen", gpu),
                        *("--memory", dram, "--stats", "gpu.json"),
                    ),
                ]
                words = "--gpu", gpu, "--set", "cpu.ipc=1", "--stats", "cpu.json"
                self.assert_ok(self.cowarp("run", *CPU, *words, "--", self.program, name))
                for server in servers:
                    self.assert_ok(server.finish())
                self.assertEqual((self.stats("cpu.json")["cpu"], *self.answer("gpu.json")), direct)

    def test_mapped_and_managed_memory_work(self):
        program = harness.cuda_program(
            "tests/cuda/host_memory.cu", *harness.driver_flags(), arch="sm_80"
        )
        for name, repeatable in {
            "pinned_and_registered_memory_is_used_in_place": True,
            "the_host_and_kernels_take_turns_with_managed_memory": True,
            "live_a_host_that_makes_no_call_sees_the_kernel_go_on": True,
            "live_a_thread_that_makes_no_call_plays_while_another_waits": False,
            "copies_fills_and_host_functions_keep_their_place_in_a_stream": False,
        }.items():
            with self.subTest(name):
                stats = self.run_scenario(name, "--set", "gpu.major=8", program=program)
                self.assertEqual(stats["run"]["repeatable"], repeatable)

    def test_a_bad_end_says_who_waited_for_what(self):
        cpu_waits = "deadlock: the CPU waits for the GPU to write host memory at 0x"
        gpu_waits = "the GPU waits for the CPU to write"
        unfinished = "while kernel answer in stream 0 was unfinished"
        failure = harness.EXIT_FAILURE
        for name, (status, *phrases) in {
            "bad_both_wait": (failure, "in a CUDA call for kernel answer in stream 0", gpu_waits),
            "bad_both_spin": (failure, cpu_waits, gpu_waits, "cpu.patience, 3ms"),
            "bad_the_cpu_spins_alone": (failure, cpu_waits, "the GPU has nothing left to do"),
            "bad_pointer": (failure, "a copy writes 4096 bytes of host memory at 0x"),
            "bad_mailbox": (failure, "a mailbox at 0x8,"),
            "bad_crash": (-signal.SIGABRT, "signal 6", unfinished),
            "bad_exit": (3, "the program exited", unfinished),
        }.items():
            with self.subTest(name):
                result = self.run_guest(self.program, name, options=("--set", "cpu.patience=3ms"))
                self.assertEqual(result.returncode, status, result)
                stats = self.stats("out.json")
                self.assertEqual(stats["run"]["ended"], "failed")
                self.assertGreater(stats["cpu"]["instructions"], 0)
                for phrase in phrases:
                    self.assertIn(phrase, result.stderr)
                    self.assertIn(phrase, stats["run"]["message"])

    def test_a_signal_ends_a_wait(self):
        options = *CPU, *SMALL, "--set", "cpu.patience=0ns", "--stats", "out.json"
        process = self.start("run", *options, "--", self.program, "bad_both_wait")
        process.wait_for_output("waiting")
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.finish().returncode, -signal.SIGINT)
        self.assertEqual(self.stats("out.json")["run"]["ended"], "interrupted")

    def test_what_qemu_cannot_run_is_refused(self):
        result = self.run_guest(self.program, env={"PATH": str(self.folder)})
        self.assert_refused(result, f"needs {QEMU} in PATH", "qemu-user")
        self.write("script", "#!/bin/sh\n").chmod(0o755)
        self.assert_refused(self.run_guest("./script"), "runs one compiled program")

    def test_a_child_of_the_guest_has_no_gpu(self):
        result = self.run_guest("/bin/sh", "-c", f"{self.program} many_launches; exit $?")
        self.assert_refused(result, "only the process that `cowarp run` started can use CUDA")

    def test_a_static_guest_links_the_archive(self):
        libraries = "protobuf-c", "inih", "jansson", "elf", "z", "zstd", "lz4"
        code = harness.cuda_program("tests/workloads/saxpy.cu", "-c")
        archive = harness.LIBRARIES / "libcudart-guest.a"
        link = "c++", "-static", code, archive, *(f"-l{name}" for name in libraries), "-o", "static"
        self.assert_ok(self.spawn(*link).finish())
        self.assertEqual(self.assert_ok(self.run_guest("./static", 5000)).stdout, "PASS saxpy\n")
        static = self.stats("out.json")["totals"]
        self.assert_ok(self.run_guest(harness.workload("saxpy"), 5000))
        self.assertEqual(
            static["l1"]["accesses"], self.stats("out.json")["totals"]["l1"]["accesses"]
        )

    def test_there_is_no_cpu_object_without_the_option(self):
        self.assert_scenario_passes(self.program, "many_launches", *SMALL, "--stats", "out.json")
        self.assertNotIn("cpu", self.stats("out.json"))
