"""Several GPUs, in one process and in a process each: tests/cuda/gpus.cu and halo.cu."""

import harness
import scripted_peer as wire
import test_cpu

SMALL = ("--config", "small", "--set", "host.latency=1us")


class SeveralGpus(harness.TestCase):
    def run_together(self, command, *options, host=(), gpus=2):
        words = *SMALL, *options, *host, "--gpus", gpus, "--stats", "all.json"
        result = self.assert_ok(self.cowarp("run", *words, "--", *command))
        self.assertRegex(result.stdout, "^PASS ")
        return result

    def run_apart(self, command, *options, host=(), gpus=2):
        links, servers = [], []
        for gpu in range(gpus):
            links += "--gpu", self.endpoint()
            files = "--stats", f"{gpu}.json", "--record", f"{gpu}.rec"
            servers.append(self.start("serve", *SMALL, *options, "--listen", links[-1], *files))
        result = self.assert_ok(self.cowarp("run", *links, *host, "--", *command))
        self.assertRegex(result.stdout, "^PASS ")
        for server in servers:
            self.assert_ok(server.finish())

    def assert_one_answer(self, command, *options, **where):
        self.run_together(command, *options, **where)
        self.run_apart(command, *options, "--set", "engine.window=7", "--threads", 2, **where)
        together = self.stats("all.json")
        self.assertTrue(together["run"]["repeatable"])
        for gpu, totals in enumerate(together["gpus"]):
            kernels = [kernel for kernel in together["kernels"] if kernel["gpu"] == gpu]
            self.assertEqual(self.answer(f"{gpu}.json"), (totals, kernels))
        return together


class Halo(SeveralGpus):
    def setUp(self):
        super().setUp()
        self.program = harness.cuda_program("tests/cuda/halo.cu")

    def test_it_has_one_answer_in_one_process_and_in_a_process_each(self):
        for gpus in 2, 3:
            with self.subTest(gpus=gpus):
                totals = self.assert_one_answer((self.program, 64), gpus=gpus)["totals"]
                rows = 6 * (gpus - 1) * 64 * 4
                self.assertEqual(totals["copy"]["to_peer_bytes"], rows)
                self.assertEqual(totals["nvlink"]["writes"], rows // 32)
                self.assertEqual(totals["nvlink"]["sent_bytes"], totals["nvlink"]["received_bytes"])

    def test_an_idle_second_costs_fewer_than_a_hundred_frames(self):
        test_cpu.guest_program(self)
        self.assert_one_answer((self.program, 16, "pause"), host=test_cpu.CPU)
        frames = [wire.frames_of_an_idle_second(self.folder / f"{gpu}.rec") for gpu in (0, 1)]
        self.assertLess(sum(frames), 100)

    def test_one_gpu_of_two_is_replayed_alone(self):
        self.run_apart((self.program, 16))
        link = self.endpoint()
        server = self.start("serve", *SMALL, "--listen", link, "--stats", "again.json")
        self.assert_ok(self.cowarp("replay", "1.rec", "--connect", link))
        self.assert_ok(server.finish())
        self.assertEqual(self.answer("again.json"), self.answer("1.json"))

    def test_the_shipped_system_runs(self):
        system = harness.ROOT / "integration/example/two_gpus.ini"
        result = self.assert_ok(self.cowarp("system", system, "--", self.program, 16))
        self.assertEqual(result.stdout, "[host] PASS halo\n")
        self.assertEqual([len(self.answer(f"gpu{gpu}.json")[1]) for gpu in (0, 1)], [12, 6])

    def test_a_gpu_that_fails_stops_the_other(self):
        links = self.endpoint(), self.endpoint()
        first = self.start("serve", *SMALL, "--listen", links[0])
        second = self.start("serve", *SMALL, "--listen", links[1], "--max-cycles", 100)
        host = self.start("run", "--gpu", links[0], "--gpu", links[1], "--", self.program)
        for process in host, first, second:
            self.assert_refused(process.finish(), "--max-cycles 100 was reached")

    def test_gpus_that_disagree_about_their_links_are_refused(self):
        links = self.endpoint(), self.endpoint()
        self.start("serve", *SMALL, "--listen", links[0])
        self.start("serve", *SMALL, "--listen", links[1], "--set", "nvlink.latency=300ns")
        result = self.cowarp("run", "--gpu", links[0], "--gpu", links[1], "--", self.program)
        self.assert_refused(result, "nvlink.latency")


class Scenarios(SeveralGpus):
    def setUp(self):
        super().setUp()
        self.program = harness.cuda_program("tests/cuda/gpus.cu", *harness.driver_flags())

    def test_they_pass_and_give_one_answer(self):
        for name in self.scenarios_of(self.program):
            if name.startswith("stuck"):
                continue
            with self.subTest(name):
                if name.startswith("bad"):
                    result = self.run_together((self.program, name))
                    self.assertRegex(
                        result.stderr, "^cowarp: GPU 0: .*(GPU 1's|a peer's|another GPU's)"
                    )
                    continue
                self.run_together((self.program, name), "--functional")
                if "thread" not in name:
                    self.assert_one_answer((self.program, name))

    def test_a_deadlock_takes_every_gpu_that_has_a_kernel(self):
        test_cpu.guest_program(self)
        options = *test_cpu.CPU, "--set", "cpu.patience=100us"
        self.run_together((self.program, "one_polls_the_host_while_the_other_works"), *options)
        command = "--", self.program, "stuck_each_polling_the_host"
        result = self.cowarp("run", *SMALL, *options, "--gpus", 2, *command)
        self.assert_refused(result, "deadlock: the CPU waits in a CUDA call for kernel _Z5await")

    def test_a_copy_is_no_faster_than_dram(self):
        result = self.run_together((self.program, "a_copy_is_timed"), "--set", "l2.size=64KiB")
        self.assertTrue(16 < float(result.stderr) < 64, result.stderr)

    def test_peer_access_decides_the_way_of_a_copy(self):
        for name, straight in {
            "copies_go_straight_with_peer_access": 3,
            "copies_go_through_the_host_without_peer_access": 0,
        }.items():
            self.run_together((self.program, name))
            copied = self.stats("all.json")["totals"]["copy"]
            self.assertEqual(copied["to_peer_bytes"], straight * 32768)
            self.assertEqual(copied["to_device_bytes"], (3 - straight) * 32768)

    def test_a_load_crosses_the_link_twice(self):
        def step_ns(latency):
            keys = "--set", f"nvlink.latency={latency}ns", "--set", "sm.clock=1GHz"
            self.run_together((self.program, "loads_are_timed"), *keys)
            cycles = [kernel["cycles"] for kernel in self.stats("all.json")["kernels"][-4:]]
            return (cycles[1] - cycles[0]) / 100, (cycles[3] - cycles[2]) / 100

        (near, far), (_, farther) = step_ns(400), step_ns(900)
        self.assertAlmostEqual(farther - far, 1000, delta=2)
        self.assertAlmostEqual(far - near, 800, delta=near)

    def test_a_copy_has_the_bandwidth_less_the_headers(self):
        keys = "bandwidth=20GB/s", "header_size=16", "payload_size=64"
        options = [word for key in keys for word in ("--set", f"nvlink.{key}")]
        result = self.run_together((self.program, "a_copy_is_timed"), *options)
        self.assertAlmostEqual(float(result.stderr), 16, delta=0.3)

    def test_cycles_in_which_both_work_count_once(self):
        self.run_together((self.program, "two_running_kernels_hand_a_counter_back_and_forth"))
        stats = self.stats("all.json")
        self.assertEqual([kernel["nvlink"]["writes"] for kernel in stats["kernels"]], [10, 10])
        cycles = [gpu["cycles"] for gpu in stats["gpus"]]
        self.assertTrue(max(cycles) <= stats["totals"]["cycles"] < sum(cycles))


class Options(harness.TestCase):
    def test_those_that_cannot_be_met_are_refused(self):
        for words, phrase in {
            ("--gpus", "0"): "--gpus: ",
            ("--gpus", "2", "--memory", "ipc://x"): "--memory",
            ("--gpus", "2", "--gpu", "ipc://x"): "--gpus does nothing with --gpu",
            ("--gpu", "ipc://x", "--gpu", "ipc://x"): "ipc://x",
        }.items():
            self.assert_refused(self.cowarp("run", *words, "--", "true"), phrase)
