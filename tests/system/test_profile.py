"""What says why a kernel is slow: the profile, occupancy, latencies, samples and the timeline."""

import itertools
import signal
from collections import Counter

import harness
import trace_files
from trace_files import GLOBAL, Inst, Kernel, strided

SMALL = "--config", "small"
SOURCE = harness.ROOT / "tests" / "cuda" / "profiled.cu"
# Each of these must leave what is observed as it is.
SPLITS = [
    ("--threads", 3),
    ("--set", "engine.window=3"),
    ("--set", "engine.sleep=off"),
]


def program():
    return harness.cuda_program(SOURCE, "-lineinfo")


def line_of(comment):
    lines = SOURCE.read_text().splitlines()
    return 1 + next(i for i, line in enumerate(lines) if line.endswith(f"// {comment}"))


class Observed(harness.TestCase):
    def observe(self, command, *options):
        self.assert_ok(self.cowarp("run", *SMALL, *options, "--stats", "s.json", "--", *command))
        return self.stats("s.json")

    def assert_profile_sums_to_totals(self, stats):
        lines = [line for kernel in stats["profile"] for line in kernel["lines"]]
        totals, stalls = stats["totals"], Counter()
        for line in lines:
            stalls.update(line["stalls"])
        self.assertEqual(stalls, +Counter({**totals["stalls"], "no_warp": 0}))
        for entry, total in {
            "issued": totals["issued_instructions"],
            "sectors": totals["l1"]["accesses"],
            "bank_conflicts": totals["shared"]["bank_conflicts"],
        }.items():
            self.assertEqual(sum(line[entry] for line in lines), total, entry)


class Profile(Observed):
    def test_each_source_line_has_its_own_costs_over_all_launches(self):
        stats = self.observe((program(), "three_launches"))
        (profile,) = stats["profile"]
        self.assertEqual(profile["name"], "costly")
        self.assertEqual({line["file"] for line in profile["source_lines"]} - {None}, {str(SOURCE)})
        issued = sum(line["issued"] for line in profile["source_lines"])
        self.assertEqual(issued, stats["totals"]["issued_instructions"])
        lines = {line["line"]: line for line in profile["source_lines"]}
        self.assertEqual(lines[line_of("together")]["sectors"], 3 * 4)
        self.assertEqual(lines[line_of("apart")]["sectors"], 3 * 32)
        self.assertEqual(lines[line_of("one bank")]["bank_conflicts"], 3 * 31)
        self.assertEqual(lines[line_of("inlined")]["inlined_at"]["line"], line_of("call"))
        # The wait for the loads is charged to what uses them.
        waits = max(profile["lines"], key=lambda line: line["stalls"].get("memory", 0))
        self.assertRegex(waits["text"], r"^mul\.f32\s+%f")
        self.assertEqual((waits["source"]["line"], waits["executions"]), (line_of("one bank"), 3))
        self.assert_profile_sums_to_totals(stats)
        names = {name for line in profile["lines"] for name in line} | {"pc"}
        title = "Entries of each of `lines` and `source_lines` in the `profile`"
        self.assertEqual(names, self.listed_statistics()[title])

    def test_it_sums_to_the_totals_however_the_sm_is_built(self):
        keys = "sm.fetch_width=1", "sm.operand_collectors=2", "sm.concurrent_kernels=on"
        keys += "l1.line_size=64", "l1.miss_registers=2"
        for name, size in ("transpose", 64), ("sgemm", 48):
            for options in (), [f"--set={key}" for key in keys]:
                with self.subTest(name, options=options):
                    stats = self.observe((harness.workload(name), size), *options)
                    self.assert_profile_sums_to_totals(stats)
                    self.assertEqual(stats["profile"][0]["source_lines"], [])

    def test_work_and_unit_use_are_those_of_the_algorithm(self):
        totals = self.observe((harness.workload("wmma_gemm"), 64))["totals"]
        self.assertEqual(totals["flops"]["tensor"], 2 * 64**3)
        for options in (), ("--functional",):
            totals = self.observe((harness.workload("sgemm"), 48), *options)["totals"]
            self.assertEqual(
                totals["flops"], {"fp16": 0, "fp32": 2 * 48**3, "fp64": 0, "tensor": 0}
            )
        keys = "--set=fp32.mad_interval=7", "--set=int.multiply_unit=int"
        totals = self.observe((harness.workload("sgemm"), 48), *keys)["totals"]
        self.assertEqual(totals["units"]["fp32"], 7 * 48**3 // 32)

    def test_histograms_count_every_load_and_bracket_the_round_trips(self):
        stats = self.observe((harness.workload("chase"), 100))
        kernel, bounds = stats["kernels"][0], stats["latency_bounds"]
        latency = kernel["latency"]
        self.assertEqual((sum(latency["load"]), sum(latency["dram"])), (100, 100))
        self.assertEqual(sum(latency["xbar"]), kernel["xbar"]["packets"])
        least, most = (
            sum(map(int.__mul__, latency["xbar"], edges)) for edges in (bounds, bounds[1:])
        )
        self.assertTrue(least <= kernel["xbar"]["round_trip_cycles"] < most)
        quickest = [next(i for i, n in enumerate(latency[name]) if n) for name in ("dram", "load")]
        self.assertLess(*quickest)

    def test_occupancy_names_its_limiter(self):
        keys = "sm.max_warps=64", "sm.max_blocks=32", "shared.size=96KiB", "sm.registers=65536"
        options = [f"--set={key}" for key in keys]
        kernels = self.observe((program(), "each_limiter"), *options)["kernels"]
        found = [kernel["analysis"]["occupancy"] for kernel in kernels]
        self.assertEqual(
            [(each["limiter"], each["theoretical"]) for each in found],
            [("grid", 1), ("warps", 1), ("blocks", 0.5), ("shared", 0.25)],
        )
        self.assertEqual(found[3]["limits"]["shared"], 2)
        self.assertIsNone(found[1]["limits"]["shared"])
        for each in found:
            self.assertTrue(0 < each["achieved"] <= each["theoretical"])
        kernels = self.observe((program(), "each_limiter"), "--set=sm.registers=8192")["kernels"]
        self.assertEqual(kernels[1]["analysis"]["occupancy"]["limiter"], "registers")


class Traces(Observed, trace_files.TraceCase):
    def test_a_trace_has_a_profile_by_pc_and_floating_point_work(self):
        warp = [
            Inst("LDG.E", "R2", "R4", strided(GLOBAL, 32)),
            Inst("FFMA", "R3", "R2 R2 R2", mask=0xFF),
            Inst("DADD", "R6", "R6 R6"),
            Inst("HFMA2", "R8", "R8 R8 R8"),
            Inst("HFMA2.MMA", "R9", "R255 R255"),  # loads a constant
            Inst("HADD2.F32", "R9", "R255 R8"),  # converts
            Inst("HSETP2.GT", "", "R8 R8"),
            Inst("HMMA.16816.F32", "R12", "R8 R8 R12"),
            Inst("IMMA.16832.S8.S8", "R16", "R8 R8 R16"),
            Inst("EXIT"),
        ]
        listed = self.write_list(Kernel([[warp]] * 2), Kernel([[warp]]))
        self.assert_ok(self.cowarp("trace", *SMALL, "--stats", "s.json", listed))
        stats = self.stats("s.json")
        flops = {"fp16": 4 * 32, "fp32": 2 * 8, "fp64": 32, "tensor": 2 * 16 * 8 * 16}
        self.assertEqual(stats["kernels"][1]["flops"], flops)
        lines = stats["profile"][0]["lines"]
        self.assertEqual([line["pc"] for line in lines], list(range(0, 16 * len(warp), 16)))
        self.assertEqual({line["executions"] for line in lines}, {3})
        self.assertIn("LDG.E", lines[0]["text"])
        self.assert_profile_sums_to_totals(stats)


class Samples(Observed):
    def assert_samples_sum_to_totals(self, stats):
        sums = Counter()
        for sample in stats["samples"]:
            self.assertEqual(sample["start_cycle"] % stats["sample_cycles"], 0)
            self.assertTrue(0 < sample["cycles"] <= stats["sample_cycles"])
            sums.update(harness.flatten(sample))
        totals = harness.flatten(stats["totals"])
        shared = set(totals) & set(sums)
        self.assertGreater(len(shared), 80)
        self.assertEqual({n: sums[n] for n in shared}, {n: totals[n] for n in shared})

    def test_they_change_nothing_and_are_the_same_however_the_run_is_split(self):
        command = harness.workload("bfs"), 512
        plain = self.observe(command)
        sampled = self.observe(command, "--sample", 97, "--timeline", "first.json")
        self.assertNotIn("samples", plain)
        for entry in "totals", "kernels", "profile":
            self.assertEqual(sampled[entry], plain[entry])
        self.assert_samples_sum_to_totals(sampled)
        for split in SPLITS:
            with self.subTest(split):
                again = self.observe(command, "--sample", 97, "--timeline", "again.json", *split)
                self.assertTrue(again["samples"] == sampled["samples"])
                self.assertEqual(again["profile"], sampled["profile"])
                self.assertTrue(self.stats("again.json") == self.stats("first.json"))
        gpu, dram = self.endpoint(), self.endpoint()
        serving = "--listen", gpu, "--memory", dram, "--sample", 97, "--stats", "served.json"
        peers = self.start("dram", *SMALL, "--listen", dram), self.start("serve", *SMALL, *serving)
        for process in self.start("run", "--gpu", gpu, "--", *command), *peers:
            self.assert_ok(process.finish())
        for entry in "samples", "profile":
            self.assertTrue(self.stats("served.json")[entry] == sampled[entry], entry)

    def test_a_run_that_is_cut_short_keeps_what_it_has(self):
        outputs = "--stats", "s.json", "--timeline", "t.json", "--sample", 1000
        command = "--", harness.workload("sgemm"), 128
        self.assert_refused(self.cowarp("run", *SMALL, *outputs, "--max-cycles", 9500, *command))
        stats = self.stats("s.json")
        self.assert_samples_sum_to_totals(stats)
        self.assert_profile_sums_to_totals(stats)
        self.assertIn("kernel", {event.get("cat") for event in self.stats("t.json")["traceEvents"]})

        command = "--", harness.workload("sgemm"), 1024
        running = self.start("run", *SMALL, *outputs, "--progress", 0.05, *command)
        running.wait_for_output("blocks")
        running.send_signal(signal.SIGINT)
        running.finish()
        self.assert_samples_sum_to_totals(self.stats("s.json"))
        (kernel,) = (e for e in self.stats("t.json")["traceEvents"] if e.get("cat") == "kernel")
        self.assertFalse(kernel["args"]["finished"])

    def test_options_that_would_do_nothing_or_lose_a_file_are_refused(self):
        for words, phrase in {
            "--sample 100": "--sample does nothing without --stats or --timeline",
            "--sample 0 --stats s": "--sample: ",
            "--functional --timeline t": "--timeline does nothing in a functional run",
            "--stats s --timeline ./s": "need a file each",
            "--timeline absent/t": "cannot write the timeline to 'absent/t'",
            "--gpu ipc://gpu --timeline t": "give it to the 'cowarp serve'",
        }.items():
            self.assert_refused(self.cowarp("run", *words.split(), "--", "true"), phrase)

    def test_the_statistics_outlive_a_temporary_folder_that_fails(self):
        options = *SMALL, "--stats", "s.json", "--sample", 10
        command = "run", *options, "--", harness.workload("saxpy"), 1000
        self.assert_refused(self.cowarp(*command, env={"TMPDIR": "absent"}), "samples are lost")
        self.assertEqual(self.stats("s.json")["totals"]["blocks"], 4)


class Timeline(Observed):
    def slices(self, scenario, *options):
        """By category. Each has the names of its process and its track, and its end."""
        self.statistics = self.observe((program(), scenario), "--timeline", "t.json", *options)
        events = self.stats("t.json")["traceEvents"]
        names = {
            (e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"].endswith("_name")
        }
        found, tracks = {}, {}
        for event in (e for e in events if e["ph"] == "X"):
            event["end"] = round(event["ts"] + event["dur"], 3)
            event["on"] = names[event["pid"], 0], names[event["pid"], event["tid"]]
            found.setdefault(event["cat"], []).append(event)
            tracks.setdefault(event["on"], []).append((event["ts"], event["end"]))
        for spans in tracks.values():
            for (_, end), (start, _) in itertools.pairwise(sorted(spans)):
                self.assertLessEqual(end, start)
        return found

    def test_it_has_kernels_copies_blocks_and_calls_in_their_places(self):
        found = self.slices("two_streams", "--set=sm.clock=1GHz")
        (kernel,), (copy,), blocks = found["kernel"], found["copy"], found["block"]
        (report,) = self.statistics["kernels"]
        self.assertEqual(
            (kernel["name"], kernel["ts"], kernel["dur"]),
            ("plain", report["start_cycle"] / 1000, report["cycles"] / 1000),
        )
        self.assertEqual((copy["name"], copy["args"]["bytes"]), ("copy to device", 1 << 18))
        self.assertNotEqual(copy["on"], kernel["on"])
        self.assertTrue(copy["ts"] < kernel["ts"] < copy["end"])
        self.assertCountEqual(
            [block["args"]["block"] for block in blocks],
            [f"{x}, {y}, 0" for x in range(64) for y in range(2)],
        )
        for block in blocks:
            self.assertTrue(kernel["ts"] < block["ts"] < block["end"] < kernel["end"])
        slots = self.statistics["config"]["sm"]["count"] * report["blocks_per_sm"]
        self.assertEqual(len({block["on"] for block in blocks}), slots)
        calls = {call["name"]: call for call in found["call"]}
        self.assertLess({"cudaMalloc", "cudaMemcpyAsync"}, set(calls))
        wait = calls["cudaDeviceSynchronize"]
        self.assertTrue(wait["ts"] < kernel["end"] < wait["end"])
        self.assertIn("launch", {command["name"] for command in found["command"]})

    def test_each_gpu_has_its_own_tracks_and_samples(self):
        found = self.slices("each_gpu", "--gpus", 2, "--sample", 500)
        self.assertEqual(
            Counter(block["on"][0] for block in found["block"]),
            {"GPU 0 blocks": 8, "GPU 1 blocks": 16},
        )
        blocks = Counter()
        for sample in self.statistics["samples"]:
            blocks[sample["gpu"]] += sample["blocks"]
        self.assertEqual(blocks, {0: 8, 1: 16})
        self.assert_profile_sums_to_totals(self.statistics)
        levels = [e for e in self.stats("t.json")["traceEvents"] if e["name"] == "resident warps"]
        self.assertEqual(len({level["pid"] for level in levels}), 2)
        self.assertEqual(levels[-1]["args"]["value"], 0)
