"""`cowarp report`, read as text and drawn by a browser."""

import csv
import html
import json
import re
import shutil

import browser
import harness
import test_profile
import trace_files
from test_sweep import MATMUL, SMALL
from trace_files import Inst, Kernel

HOSTILE = """=<script>document.title="x"</script><img src=x onerror='x'> &amp; "%s%n"""
STORED = harness.ROOT / "tests" / "stored" / "sweep-1"


def text_of(page):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page.split("</style>")[1])).split())


class Pages(trace_files.TraceCase):
    def simulate(self, path, *options, command=MATMUL):
        self.assert_ok(self.cowarp("run", *SMALL, *options, "--stats", path, "--", *command))
        return self.stats(path)

    def page(self, *words):
        page = self.assert_ok(self.cowarp("report", *words)).stdout
        self.assertNotRegex(re.sub(r"&#\d+;", "", page), r"\b(nan|inf)\b|https?:|\bsrc=[^x]")
        return page

    def draw(self, page, width=1280):
        seen = browser.survey(self, page, width)
        self.assertEqual([seen[n] for n in ("scripts", "fetched", "broken_links")], [0, 0, 0])
        self.assertLessEqual(seen["overflow"], 0)
        self.assertNotIn("img", seen["tags"])
        self.assertNotIn("onerror", seen["attributes"])
        for chart in seen["charts"]:
            self.assertGreater(chart["height"], 150)
            self.assertEqual(chart["strays"], [], chart["title"])
        return seen


class OfRuns(Pages):
    def test_a_run_has_its_figures_and_the_peaks_of_the_data_sheet(self):
        command = harness.workload("sgemm"), 64
        stats = self.simulate("s.json", "--config", "v100", command=command)
        page = self.page("s.json")
        text = text_of(page)
        kernel = stats["kernels"][0]
        for phrase in (
            f"{kernel['cycles']:,} cycles in 1 launch",
            f"achieved {kernel['analysis']['occupancy']['achieved']:.1%}",
            f"{kernel['analysis']['l1_hit_rate']:.1%} L1 hit rate",
            "Occupancy, limited by the size of the grid",
            "The grid is small for 80 SMs (blocks: 16, warps: 128)",
            "fp32 14.1 T",
            "DRAM 898 GB/s",
            "fma.rn.f32",
        ):
            self.assertIn(phrase, text)
        self.assert_ok(self.cowarp("report", "--out", "page.html", "s.json"))
        self.assertEqual((self.folder / "page.html").read_text(), page)

    def test_the_verdict_names_what_was_made_the_bound(self):
        saxpy = harness.workload("saxpy"), 100000
        known = test_profile.program()
        for key, command, phrase in (
            ("fp32.mad_interval=40", MATMUL, "bound by the single-precision unit"),
            ("dram.clock=50MHz", saxpy, "bound by the DRAM bandwidth"),
            ("l2.latency=9000", saxpy, "spent waiting for"),
            ("l2.write_width=1", saxpy, "bound by the L2 bandwidth for stores"),
            ("host.bandwidth=1GB/s", (known, "to_the_host"), "bound by the host link"),
            ("l2.write_width=1", (known, "side_by_side"), "as a whole, it is bound by the L2"),
        ):
            self.simulate("s.json", "--set", key, "--set=copy.fills_l2=off", command=command)
            self.assertIn(phrase, text_of(self.page("s.json")))

    def test_a_browser_draws_every_chart_inside_its_frame(self):
        command = test_profile.program(), "three_launches"
        self.simulate("s.json", "--sample", 100, command=command)
        self.assertNotIn("near * far", self.page("s.json"))
        for width in 1280, 500:
            seen = self.draw(self.page("s.json", "--sources"), width)
        self.assertIn("not coalesced make 80.0% of L1's traffic", seen["text"])
        self.assertIn("Bank conflicts add 31 passes", seen["text"])
        self.assertIn("words[32 * lane] = near * far;", seen["text"])
        marks = {chart["title"]: chart["marks"] for chart in seen["charts"]}
        self.assertLess({"Floating point", "Latency of loads", "Requests to DRAM"}, set(marks))
        self.assertEqual(len(marks["Each launch"]), 3)
        (roof,) = (mark for mark in marks["Floating point"] if mark["tip"].startswith("fp32"))
        dots = [mark for mark in marks["Floating point"] if mark["kind"] == "circle"]
        self.assertEqual(len(dots), 2)
        self.assertTrue(all(dot["y"] > roof["y"] for dot in dots))

    def test_two_runs_show_what_changed_and_nothing_else(self):
        a = self.simulate("a.json")["totals"]["cycles"]
        b = self.simulate("b.json", "--set", "l2.latency=900")["totals"]["cycles"]
        page = self.page("a.json", "b.json")
        text = text_of(page)
        self.assertRegex(text, r"Configuration key A B l2.latency \d+ 900 matmul")
        self.assertIn(f"cycles {a:,} {b:,} {b / a - 1:+.1%}", text)
        self.assertIn("The lines whose slots changed most", text)
        self.assertNotIn("warp_instructions", text)
        self.assertIn("None does", text_of(self.page("a.json", "a.json")))
        self.simulate("c.json", command=(harness.workload("saxpy"), 100))
        self.assertEqual(self.page("a.json", "b.json", "c.json").count("no timed launch"), 3)
        self.draw(page)

    def test_names_and_paths_stay_text(self):
        kernel = Kernel([[[Inst("EXIT")]]], header={"kernel name": HOSTILE})
        path = "<b id='x'>\".json"
        outputs = "--stats", path, "--timeline", "t.json"
        self.assert_ok(self.cowarp("trace", *SMALL, *outputs, self.write_list(kernel)))
        self.assertIn(HOSTILE, {event["name"] for event in self.stats("t.json")["traceEvents"]})
        for paths in [path], [path, path]:
            page = self.page(*paths)
            self.assertNotRegex(page, "<script|<img|<b id")
            text = self.draw(page)["text"]
            self.assertIn(HOSTILE, text)
            self.assertIn(path, text)

    def test_a_run_that_is_not_whole_says_so(self):
        self.simulate("functional.json", "--functional")
        self.assertIn("has no timed kernel", self.page("functional.json"))
        command = test_profile.program(), "three_launches"
        self.simulate("some.json", "--timed-kernels", 2, command=command)
        text = text_of(self.page("some.json"))
        self.assertIn("2 of the 3 launches of some.json were not timed", text)
        self.assertIn("cycles in 1 launch", text)
        self.cowarp("run", *SMALL, "--max-cycles", 50, "--stats", "cut.json", "--", *MATMUL)
        self.assertIn("It ended as cycle_limit", text_of(self.page("cut.json")))
        self.simulate("none.json", command=["true"])
        self.page("none.json", "functional.json", "cut.json")

    def test_a_file_may_be_saved_again_in_any_layout(self):
        stats = self.simulate("s.json", "--sample", 5000)
        page = self.page("s.json")
        for text in json.dumps(stats, sort_keys=True), "\ufeff" + json.dumps(stats, indent="\t"):
            self.write("s.json", text.replace("\n", "\r\n"))
            self.assertEqual(self.page("s.json"), page)

    def test_bad_input_is_refused_with_its_place_and_loses_no_page(self):
        stats = self.simulate("s.json")
        whole = (self.folder / "s.json").read_text()
        cut = whole[: whole.index('"profile"') - 40]
        self.write("page.html", "earlier")
        for content, phrase in {
            cut: f"bad.json:{len(cut.splitlines())}: ",
            "[1]": "bad.json:1: this is not a JSON object",
            "": "the file is empty",
            "{}": "this is not what --stats writes",
            whole + whole: "more follows the object",
            '{"format": 2}': "format 2 needs a newer cowarp",
            '{"a": ' + "[" * 100000: "maximum parsing depth",
            json.dumps({**stats, "kernels": [{"name": "k", "cycles": -1}]}): "cycles of kernel 1",
            whole.replace('"schedulers": 4', '"schedulers": 0'): "sm.schedulers",
            json.dumps({"format": 1, "config": stats["config"]}): "it has no kernels",
        }.items():
            self.write("bad.json", content)
            self.assert_refused(self.cowarp("report", "bad.json", "--out", "page.html"), phrase)
        for words, phrase in {
            "": "the statistics are missing",
            "absent.json": "cannot read the statistics file 'absent.json'",
            "s.json --out ./s.json": "would replace",
            "s.json --out absent/page.html": "cannot write the page",
            "s.json --metric cycles": "--metric does nothing",
            "s.json " * 11: "at most 10 runs",
        }.items():
            result = self.cowarp("report", *words.split())
            self.assert_refused(result, phrase)
            self.assertEqual(result.stdout, "")
        self.assertEqual((self.folder / "page.html").read_text(), "earlier")


class OfSweeps(Pages):
    def test_each_metric_is_drawn_against_each_parameter(self):
        axes = "--vary", "l2.latency=20,900,4000", "--vary", "sm.count=1,2"
        self.assert_ok(self.cowarp("sweep", "--out", "out", *SMALL, *axes, "--", *MATMUL))
        with open(self.folder / "out" / "results.csv", newline="") as file:
            rows = list(csv.DictReader(file))
        page = self.page("out", "--metric", "cycles", "--metric", "l2.hit_rate")
        self.assertEqual(page.count("<svg"), 4)
        self.assertEqual(self.page("out"), self.page("out/results.csv"))
        self.assertIn("cycles in 1 launch", self.page(f"out/{rows[0]['point']}"))
        self.assert_refused(self.cowarp("report", "out", "--metric", "cylces"), "is 'cycles'")
        dots = {mark["tip"]: mark for mark in self.draw(page)["charts"][0]["marks"]}
        tips = [f"sm.count={r['sm.count']}, {r['l2.latency']}: {int(r['cycles']):,}" for r in rows]
        low, _, middle, _, high, _ = (dots[tip] for tip in tips)
        self.assertTrue(low["x"] < middle["x"] < high["x"] and low["y"] > middle["y"] > high["y"])

    def test_time_is_charted_if_the_clock_varies(self):
        clocks = "--vary", "sm.clock=1GHz,2GHz"
        self.assert_ok(self.cowarp("sweep", "--out", "out", *SMALL, *clocks, "--", *MATMUL))
        text = text_of(self.page("out"))
        time, cycles = re.search(r"ptx 2GHz (\S+) (\S+)", text).groups()
        self.assertAlmostEqual(float(time), int(cycles.replace(",", "")) / 2000, places=1)

    def test_values_stay_text_and_a_failed_point_is_no_mark(self):
        script = 'test "$0" != bad && exec "$@"'
        axes = "--vary", f"word={HOSTILE},bad", "--vary", "n=" + ",".join("abcdefghijk")
        command = "sh", "-c", script + " # {n}", "{word}", *MATMUL
        self.cowarp("sweep", "--out", "out", "--functional", *axes, "--", *command)
        page = self.page("out", "--metric", "warp_instructions")
        self.assertIn("11 failed or missing", page)
        seen = self.draw(page)
        self.assertIn(HOSTILE, seen["text"])
        self.assertEqual(sum(m["kind"] == "circle" for m in seen["charts"][1]["marks"]), 11)


class Stored(Pages):
    def test_a_sweep_of_format_1_and_its_statistics_open(self):
        shutil.copytree(STORED, self.folder / "out")
        self.assert_ok(self.cowarp("sweep", "--collect", "out"))
        with open(STORED / "results.csv") as old, open(self.folder / "out/results.csv") as new:
            pairs = list(zip(csv.DictReader(old), csv.DictReader(new), strict=True))
        for before, after in pairs:
            self.assertEqual(
                {name: value for name, value in after.items() if value or name in before}, before
            )
            self.assertIn(f"{int(before['cycles']):,}", self.page("out"))
        text = text_of(self.page(f"out/{pairs[0][0]['point']}"))
        self.assertIn("is from a release that kept no unit use", text)
        self.assertIn("47,802 cycles in 1 launch", text)
        self.assertIn("flops.fp32 –", text)
