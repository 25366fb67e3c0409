"""The adapters against the real simulators: `make test DRAMSIM3_DIR=DIR RAMULATOR_DIR=DIR`."""

import json
import re
import struct
import sys

import harness
import scripted_peer as wire
import test_cpu

sys.path.insert(0, str(harness.ROOT / "tests" / "bench"))

import coupled  # noqa: E402

# Four of v100's channels, with an L2 that a short run overflows.
GPU = ("--set", "dram.channels=4", "--set", "dram.size=2GiB", "--set", "l2.size=96KiB")
LATENCY_PS = 50_000


class Adapter:
    """What holds for both. A subclass names its simulator, and edits that one's configuration."""

    def setUp(self):
        if not self.simulator.available():
            self.skipTest(
                f"{self.simulator.variable} does not name a copy of {self.simulator.name}"
            )

    def config(self, channels, edit=lambda text: text):
        text = edit(self.with_channels(self.simulator.example.read_text(), channels))
        return self.write(f"{channels}{self.simulator.example.suffix}", text)

    def command(self, config, out="out"):
        return self.simulator.command(config, self.folder / out)

    def run_saxpy(self, *memories):
        return coupled.run([harness.workload("saxpy"), "32768"], GPU, memories, self.folder)

    def results(self, out="out"):
        return (self.folder / out / self.simulator.results).read_text()

    def script(self, config, *requests):
        """Sends (channel, address, bytes, kind) at one time; returns how long each one took."""
        endpoint, sent_ps = self.endpoint(), 1_140_000
        memory = self.spawn(*self.command(config), "--listen", endpoint)
        gpu = wire.connect(self, endpoint)
        gpu.greet(wire.GPU, terms=(LATENCY_PS, 4, 512 << 20, 256))
        channels, addresses, sizes, kinds = zip(*requests, strict=True)
        ids = [channels[:index].count(channel) for index, channel in enumerate(channels)]
        wide = [[sent_ps] * len(ids), ids, addresses]
        narrow = [channels, sizes, kinds, [0] * len(ids)]
        columns = [wire.packed(1 + i, "Q", column) for i, column in enumerate(wide)]
        columns += [wire.packed(4 + i, "I", column) for i, column in enumerate(narrow)]
        gpu.send(wire.nested(wire.REQUESTS, *columns), wire.fixed64(wire.NEXT, wire.NEVER))
        stamps = []
        while len(stamps) < len(ids):
            packed = wire.decode(gpu.receive(wire.RESPONSES)[wire.RESPONSES][0])[1][0]
            stamps += [stamp for (stamp,) in struct.iter_unpack("<Q", packed)]
            gpu.send(wire.fixed64(wire.NEXT, wire.NEVER), wire.number(wire.SEEN, len(stamps)))
        gpu.leave()
        self.assert_ok(memory.finish())
        return [stamp - sent_ps - LATENCY_PS for stamp in stamps]

    def assert_fails(self, result, *phrases):
        self.assertEqual(result.returncode, harness.EXIT_FAILURE, result)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr, result)

    def test_a_cpu_and_its_gpu_share_it(self):
        program, answers = test_cpu.guest_program(self), []
        for _ in range(2):
            dram = self.endpoint()
            sharing = "--clients", 2, "--client-stats", "clients.json", "--listen", dram
            memory = self.spawn(*self.command(self.config(4)), *sharing)
            chip = "--cpu", "qemu", "--memory", dram, "--cpu-memory", dram, "--stats", "chip.json"
            self.assert_ok(self.cowarp("run", *GPU, *chip, program, "a_cpu_and_a_kernel_stream"))
            self.assert_ok(memory.finish())
            stats, clients = self.stats("chip.json"), self.stats("clients.json")["run"]
            answers.append((stats["cpu"], stats["totals"], clients["dram_clients"]))
        self.assertEqual(answers[0], answers[1])
        cpu, totals, (gpu_client, cpu_client) = answers[0]
        self.assertEqual(gpu_client["read_bytes"], 32 * totals["dram"]["reads"])
        self.assertEqual(cpu_client["reads"], cpu["l3"]["misses"] + cpu["l3"]["prefetches"])

    def test_a_run_repeats_is_counted_alike_and_feels_the_timing(self):
        config = self.config(4)
        first, results = self.run_saxpy(self.command(config)), self.results()
        self.assertGreater(min(first.sectors()), 1000)
        self.assertEqual(self.simulator.transactions(self.folder / "out"), first.sectors())
        again = self.run_saxpy(self.command(config))
        self.assertEqual((again.answer(), self.results()), (first.answer(), results))
        slower = self.run_saxpy(self.command(self.simulator.at_half_speed(config, self.folder)))
        self.assertGreater(slower.stats["totals"]["cycles"], 1.3 * first.stats["totals"]["cycles"])

    def test_two_processes_give_the_answer_of_one(self):
        whole = self.run_saxpy(self.command(self.config(4)))
        split = self.run_saxpy(*(self.command(self.config(2), out) for out in "ab"))
        self.assertEqual(split.answer(), whole.answer())
        self.assertEqual(self.reads("a") + self.reads("b"), self.reads("out"))

    def test_the_example_system_runs(self):
        name = self.simulator.name.lower()
        gpu = self.write("gpu.ini", "[dram]\nchannels = 4\nsize = 2GiB\n[l2]\nsize = 96KiB\n")
        adapter, *_ = self.command(config := self.config(4))
        variables = (f"adapter={adapter}", f"config={config}", f"model={gpu}")
        system = harness.ROOT / "integration" / name / "system.ini"
        result = self.cowarp("system", system, *variables, "--", harness.workload("saxpy"), 32768)
        self.assertEqual(self.assert_ok(result).stdout, "[gpu] PASS saxpy\n")
        reads, _ = self.simulator.transactions(self.folder / f"{name}-results")
        self.assertEqual(reads, self.stats("gpu.json")["totals"]["dram"]["reads"])

    def test_a_lone_read_takes_the_cycles_that_its_timing_says(self):
        (taken_ps,) = self.script(self.config(4), (2, 4096, 32, 0))
        self.assertAlmostEqual(taken_ps / 1140, self.lone_read_cycles, delta=0.5)
        self.assertEqual(self.reads("out"), [0, 0, 1, 0])

    def test_reads_and_writes_of_one_address_are_all_answered(self):
        writes = [(1, 32 * sector, 32, 1) for sector in range(10)]
        requests = [(1, 0, 32, 0), (1, 0, 64, 0), *writes, *writes, (1, 0, 128, 0)]
        self.script(self.config(4), *requests)
        self.assertEqual(self.simulator.transactions(self.folder / "out"), (7, 20))

    def test_another_geometry_is_named_on_both_sides(self):
        for setting, phrase in {
            "dram.channels=8": "dram.channels is 4 at the memory but 8 at the GPU",
            "dram.size=4GiB": "is 536870912 at the memory but 1073741824 at the GPU",
        }.items():
            endpoint = self.endpoint()
            memory = self.spawn(*self.command(self.config(4)), "--listen", endpoint)
            gpu = self.cowarp("run", *GPU, "--set", setting, "--memory", endpoint, "--", "true")
            self.assert_refused(gpu, phrase)
            self.assert_fails(memory.finish(), phrase)

    def test_two_processes_cannot_share_a_file_of_results(self):
        endpoint, command = self.endpoint(), self.command(self.config(4))
        self.spawn(*command, "--listen", endpoint)
        wire.connect(self, endpoint)
        self.assert_fails(self.spawn(*command, "--listen", "ipc://x").finish(), "its own --out")

    def test_a_bad_configuration_is_named(self):
        for (old, new), phrase in self.mistakes.items():
            with self.subTest(phrase):
                config = self.config(4, lambda text, old=old, new=new: text.replace(old, new, 1))
                result = self.spawn(*self.command(config), "--listen", "ipc://x").finish()
                self.assert_fails(result, phrase)
        result = self.spawn(*self.command("absent"), "--listen", "ipc://x").finish()
        self.assert_fails(result, "cannot read absent")


class DRAMsim3(Adapter, harness.TestCase):
    simulator = coupled.DRAMSIM3
    lone_read_cycles = 1 + 12 + 12 + 1  # to the command queue, tRCD, CL, the burst
    mistakes = {
        ("channels = 4", "channels = 3"): "cannot address 3 channels",
        ("channels = 4", "channels 4"): "4.ini:5: expected",
        ("channel_size", "  channel_size"): "4.ini:6: expected",
        ("channels = 4", f"; {'long ' * 99}\nchannels = 3"): "cannot address 3 channels",
        ("protocol = HBM2", "protocol = HBM9"): "gave up or crashed while it loaded",
        ("rows = 16384", "rows = 16"): "gave up or crashed while it loaded",
        ("tCK = 1.140251", "tCK = 0"): "clock period",
    }

    def with_channels(self, text, channels):
        return text.replace("channels = 32", f"channels = {channels}")

    def reads(self, out):
        return [channel["num_reads_done"] for channel in json.loads(self.results(out)).values()]

    def test_larger_transactions_cover_each_request(self):
        config = self.config(4, lambda text: text.replace("BL = 2", "BL = 4"))
        self.script(config, (0, 0, 32, 0), (0, 32, 64, 0), (3, 128, 128, 0))
        self.assertEqual(self.reads("out"), [3, 0, 0, 2])


class Ramulator(Adapter, harness.TestCase):
    simulator = coupled.RAMULATOR
    lone_read_cycles = 1 + 12 + 12 + 1  # the second cycle of the activate, tRCD, CL, the burst
    mistakes = {
        ("controllers:", "controllers: ["): "4.yaml: yaml-cpp: error at line",
        ("controllers:", "controller:"): "ramulator export",
        ("impl: FRFCFS", "impl: Psychic"): "Psychic",
        (", 1140]", ", 1000]"): "controller 1 differs from the first",
        ("RoBaRaCoCh", "PassThroughAddrMapper"): "choose another addr_mapper",
    }

    def with_channels(self, text, channels):
        head, controller, *_ = re.split(r"(?m)^(?= +- impl: HBM12)", text)
        return head + controller * channels

    def reads(self, out):
        return [int(count) for count in re.findall(r"num_read_reqs: (\d+)", self.results(out))]
