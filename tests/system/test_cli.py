"""The command line, `cowarp config`, and what a run shows its user."""

import configparser
import contextlib
import itertools
import json
import os
import pty
import re
import subprocess

import harness


class CommandLine(harness.TestCase):
    def refuses(self, command_line, *phrases):
        result = self.cowarp(*command_line.split(" "))
        self.assert_refused(result, *phrases)
        self.assertRegex(result.stderr, r"\Acowarp: [^\n]*\n\Z")
        self.assertEqual(result.stdout, "")

    def options_of(self, command):
        text = self.assert_ok(self.cowarp(command, "--help")).stdout
        self.assertLessEqual(max(map(len, text.splitlines())), 100)
        return set(re.findall(r"^  --(\S+)", text, re.MULTILINE))

    def test_each_help_lists_the_options_of_its_command(self):
        common = {"config", "set", "help", "version"}
        model = {"memory", "threads", "stats", "max-cycles", "functional", "gpgpusim-log"}
        model |= {"client", "timed-kernels", "warm-caches", "progress", "sample", "timeline"}
        self.assertEqual(self.options_of("config"), common)
        link = {"connect-timeout", "key", "record"}
        listener = link | {"listen", "allow", "insecure"}
        self.assertEqual(self.options_of("dram"), common | listener | {"stats", "clients"})
        own = {"server-key", "record-memory", "traces"}
        self.assertEqual(self.options_of("serve"), common | model | listener | own)
        own = {"gpu", "gpus", "cpu", "cpu-memory", "cpu-client", "server-key", "redirect-static"}
        self.assertEqual(self.options_of("run"), common | model | link | own)
        own = {"server-key", "requests", "patience"}
        self.assertEqual(self.options_of("probe"), common | link | own)
        self.assertEqual(self.options_of("system"), {"help", "version"})
        self.assertEqual(self.options_of("report"), {"out", "metric", "sources", "help", "version"})
        self.assertLess({"listen", "connect", "export"}, self.options_of("replay"))

    def test_help_and_version_go_to_standard_output(self):
        overview = self.assert_ok(self.cowarp("--help")).stdout
        for command in ("run", "serve", "dram", "config"):
            self.assertRegex(overview, rf"\n  {command} ")
        self.assertEqual(self.cowarp("help", "run").stdout, self.cowarp("run", "-h").stdout)
        self.assertRegex(
            self.assert_ok(self.cowarp("--version")).stdout, r"\Acowarp \d+\.\d+\.\d+\n"
        )

    def test_an_unknown_word_names_the_nearest(self):
        self.refuses("sevre", "'sevre'", "'serve'")
        self.refuses("--verison", "'--version'")
        self.refuses("run --max-cylces=5 -- true", "'--max-cylces'", "'--max-cycles'")
        self.refuses("run -stats x -- true", "'-stats'", "'--stats'")
        self.refuses("config shwo", "'cowarp config show'")
        self.refuses("run --set l2.szie=1MiB -- true", "'l2.szie'", "'l2.size'")

    def test_an_abbreviation_is_not_an_option(self):
        self.refuses("run --func -- true", "'--func'", "'--functional'")

    def test_something_missing_is_named(self):
        self.assert_refused(self.cowarp(), "--help")
        self.refuses("run", "program is missing")
        self.refuses("serve", "--listen is missing")
        self.refuses("config", "list, show, check")
        self.refuses("run --stats", "--stats needs a value")
        self.refuses("run --stats -- true", "--stats needs a value")
        self.refuses("./saxpy", "cowarp run -- ./saxpy")
        self.refuses("--functional run", "must follow a command")

    def test_an_option_that_cannot_act_is_sent_where_it_belongs(self):
        for option in (
            "--stats=s",
            "--config=small",
            "--set=sm.count=1",
            "--functional",
            "--threads=2",
            "--max-cycles=9",
            "--memory=ipc://m",
        ):
            self.refuses(
                f"run --gpu ipc://g {option} -- true", option.split("=")[0], "cowarp serve"
            )
        self.refuses("run --connect-timeout 5 -- true", "--gpu or --memory")
        self.refuses("run --listen ipc://g -- true", "'cowarp serve' or 'cowarp dram'")
        self.refuses("dram --listen ipc://m --threads 2", "'cowarp run' or 'cowarp serve'")
        self.refuses("config list small", "'cowarp config show'")
        self.refuses("serve --listen ipc://g ./saxpy", "'./saxpy'")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_an_impossible_value_is_refused(self):
        self.refuses("run --threads 0 -- true", "--threads", "from 1 to 256")
        self.refuses("run --max-cycles -1 -- true", "--max-cycles", "out of range")
        self.refuses("dram --listen ipc://m --connect-timeout soon", "--connect-timeout", "'soon'")
        self.refuses("run --functional=no -- true", "takes no value")
        self.refuses("run --stats a --stats b -- true", "--stats is given twice")
        self.refuses("run --set sm.scheduler=a\nb -- true", "gto, lrr, two_level")

    def test_a_bad_statistics_path_is_refused_before_the_program_starts(self):
        self.refuses("run --stats none/s.json -- echo started", "'none/s.json'", "No such file")

    def test_words_after_the_program_are_the_programs(self):
        result = self.assert_ok(self.cowarp("run", "printf", "%s,", "--help", "--", "-x"))
        self.assertEqual(result.stdout, "--help,--,-x,")

    def test_output_that_cannot_be_written_is_a_failure(self):
        shell = self.spawn("sh", "-c", '"$0" config show > /dev/full', harness.COWARP)
        self.assert_refused(shell.finish(), "standard output")


class Config(harness.TestCase):
    def show(self, *arguments):
        shown = configparser.ConfigParser()
        shown.read_string(self.assert_ok(self.cowarp("config", "show", *arguments)).stdout)
        return shown

    def test_every_file_in_configs_is_listed_and_valid(self):
        paths = sorted((harness.ROOT / "configs").glob("*.ini"))
        listed = self.assert_ok(self.cowarp("config", "list")).stdout.splitlines()
        self.assertEqual([line.split()[0] for line in listed], [path.stem for path in paths])
        for path in paths:
            self.assert_ok(self.cowarp("config", "check", path.stem))
            family = path.stem.split("-")[:-1]  # a card's file is read over its GPU's
            self.assertEqual(self.show(path.stem), self.show(*family, path))

    def test_files_apply_in_order_and_settings_after_them(self):
        self.write("a.ini", "[l1]\nlatency = 31\n[l2]\nlatency = 32\n[shared]\nlatency = 33\n")
        self.write("b.ini", "[l2]\nlatency = 42\n[shared]\nlatency = 43\n")
        shown = self.show("--set", "shared.latency=53", "small", "--config", "a.ini", "b.ini")
        latencies = [shown[section]["latency"] for section in ("l1", "l2", "shared")]
        self.assertEqual(latencies, ["31", "42", "53"])
        self.assertEqual(shown["gpu"]["name"], "cowarp small")

    def test_a_shipped_name_starts_again(self):
        self.write("a.ini", "l1.latency = 31")
        self.assertEqual(self.show("a.ini", "small"), self.show("small"))
        self.assertEqual(self.show("small", "v100"), self.show())
        warning = self.cowarp("config", "check", "a.ini", "small").stderr
        self.assertIn("'a.ini' before it is ignored", warning)

    def test_what_is_shown_can_be_loaded(self):
        self.write("saved.ini", self.cowarp("config", "show", "small").stdout)
        self.assertEqual(self.show("saved.ini"), self.show("small"))

    def test_a_bad_file_is_refused_with_its_cause(self):
        self.write("typo.ini", "[sm]\n\ncuont = 4\n")
        self.write("wide.ini", "sm.count = 4".encode("utf-16"))
        self.write("empty.ini", "")
        self.write("huge.ini", "\n" * (2**20 + 1))
        for name, phrase in [
            ("typo.ini", "typo.ini:3: unknown key 'sm.cuont'; the nearest is 'sm.count'"),
            ("wide.ini", "save it as UTF-8"),
            ("empty.ini", "the file is empty"),
            ("huge.ini", "at most 1 MiB"),
            (".", "Is a directory"),
            ("v10", "small, v100"),
        ]:
            self.assert_refused(self.cowarp("config", "check", name), phrase)

    def test_rules_that_span_keys_are_checked(self):
        result = self.cowarp("config", "check", "--set", "shared.size=1MiB")
        self.assert_refused(result, "shared.size", "l1.size")

    def test_the_reference_pages_are_what_make_docs_would_write(self):
        pages = {
            "configuration.md": "keys",
            "statistics.md": "statistics",
            "instructions.md": "ptx",
        }
        for page, action in pages.items():
            generated = (harness.ROOT / "docs" / page).read_text().partition("-->\n\n")[2]
            expected = self.assert_ok(self.cowarp("config", action)).stdout
            for lines in itertools.zip_longest(generated.splitlines(), expected.splitlines()):
                self.assertEqual(*lines, f"docs/{page} is out of date; run `make docs`")


class Reports(harness.TestCase):
    def run_saxpy(self, *options):
        return self.assert_ok(self.cowarp("run", *options, "--", harness.workload("saxpy"), 1000))

    def test_statistics_hold_exactly_what_the_reference_lists(self):
        self.run_saxpy("--config", "small", "--stats", "s.json", "--sample", 1000)
        stats = self.stats("s.json")
        first = {"format", "config", "totals", "kernels", "run"}
        later = {"latency_bounds", "profile", "sample_cycles", "samples"}
        self.assertEqual(set(stats), first | later)
        parts = [
            stats["totals"],
            stats["kernels"][0],
            stats["run"],
            stats["run"]["dram_channels"][0],
            stats["samples"][0],
        ]
        tables = self.listed_statistics().items()
        listed = [
            names for title, names in tables if not re.search("cpu|dram_clients|profile", title)
        ]
        self.assertEqual(
            {name for part in parts for name in harness.flatten(part)}, set().union(*listed)
        )
        kernel = stats["kernels"][0]
        self.assertEqual((kernel["grid"], kernel["block"]), ([4, 1, 1], [256, 1, 1]))

    def test_the_recorded_configuration_repeats_the_run(self):
        self.run_saxpy("--config", "small", "--set", "sm.clock=1.234GHz", "--stats", "a.json")
        first = self.stats("a.json")
        settings = [
            f"--set={key}={json.dumps(value).strip('[]')}"
            for key, value in harness.flatten(first["config"]).items()
        ]
        self.run_saxpy(*settings, "--stats", "b.json")
        self.assertEqual({**self.stats("b.json"), "run": None}, {**first, "run": None})

    def test_statistics_on_standard_output_follow_the_programs_own(self):
        for path in ("/dev/stdout", "-"):
            first_line, _, rest = self.run_saxpy("--stats", path).stdout.partition("\n")
            self.assertEqual(first_line, "PASS saxpy")
            self.assertEqual(json.loads(rest)["run"]["ended"], "completed")

    def test_off_a_terminal_a_good_run_says_and_writes_nothing(self):
        self.assertEqual(self.run_saxpy().stderr, "")
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_terminal_gets_a_summary_of_each_kernel(self):
        command = [harness.COWARP, "run", "--stats", "s.json", harness.workload("saxpy"), "1000"]
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        with open(terminal, "wb") as stderr:
            finished = subprocess.run(
                command,
                cwd=self.folder,
                stdout=subprocess.PIPE,
                stderr=stderr,
                timeout=harness.TIMEOUT_SECONDS,
            )
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that it has been closed
            while piece := os.read(screen, 4096):
                shown += piece
        self.assertEqual(finished.stdout, b"PASS saxpy\n")
        totals = self.stats("s.json")["totals"]
        self.assertIn(
            f"cowarp: kernel 1 saxpy: {totals['warp_instructions']} warp instructions "
            f"in {totals['cycles']} cycles",
            shown.decode(),
        )
