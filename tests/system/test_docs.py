"""The manual: its commands run, its links lead somewhere, and its examples of code work."""

import os
import re
import shutil
import textwrap
import unittest

import harness
from test_sweep import TRACE

PAGES = [harness.ROOT / "README.md", *sorted((harness.ROOT / "docs").glob("*.md"))]
COMMAND = re.compile(r"(\$ )?(cowarp|nvcc|jq|cc|export)\s")
# Other people's simulators or packages, other machines, or a program that is not shipped.
OUT_OF_REACH = re.compile(
    r"cowarp-dramsim3|/dramsim3/|gem5|--ssh|node2|kernel\.py|^\$ fixed-latency"
)
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```|(?<=\n\n)((?:^    [^\n]*\n|^\n(?=    ))+)", re.M | re.S)


def blocks_of(page):
    """Each block of code, with its language."""
    found = BLOCK.findall(page.read_text())
    return [(language, fenced or textwrap.dedent(indented)) for language, fenced, indented in found]


def commands_in(block):
    """Without the output that a transcript shows."""
    lines = [line for line in block.splitlines() if not line.startswith("sudo ")]
    if not lines or not COMMAND.match(lines[0]) or OUT_OF_REACH.search(block):
        return None
    if lines[0].startswith("$ "):
        lines = [line[2:] for line in lines if line.startswith("$ ")]
    return "\n".join(lines)


class Commands(harness.TestCase):
    def furnish(self):
        """What the pages take the reader to have."""
        root, workloads = harness.ROOT, harness.ROOT / "tests" / "workloads"
        for name, path in {
            "build": harness.BUILD,
            "tests": root / "tests",
            "integration": root / "integration",
            "check.h": workloads / "check.h",
            "sgemm.cu": workloads / "sgemm.cu",
            "saxpy.cu": workloads / "saxpy.cu",
            "app.cu": workloads / "sgemm.cu",
            "three.ini": root / "integration" / "example" / "three.ini",
            "trace.config": root / "tests" / "configs" / "trace.config",
        }.items():
            (self.folder / name).symlink_to(path)
        self.write("big-l2.ini", "l2.size = 20MiB\n")
        (self.folder / "traces").mkdir()
        for folder in "", "traces/":
            self.write(folder + "kernelslist.g", "kernel-1.traceg\n")
            self.write(folder + "kernel-1.traceg", TRACE)

    def test_each_runs(self):
        if harness.sanitized():
            raise unittest.SkipTest("the docs' commands are for a build without sanitizers")
        self.furnish()
        config = self.folder / "gpgpusim.config"
        env = {
            "PATH": f"{harness.COWARP.parent}:{os.environ['PATH']}",
            "PKG_CONFIG_PATH": str(harness.BUILD / "lib" / "pkgconfig"),
            "LIBRARY_PATH": harness.driver_flags()[0].removeprefix("-L"),
        }
        # They share a folder, as a reader's would, so one may read what an earlier one wrote.
        scripts = [(p.name, s) for p in PAGES for _, b in blocks_of(p) if (s := commands_in(b))]
        self.assertGreater(len(scripts), 30)
        for page, script in scripts:
            with self.subTest(page, script=script):
                for name in "sgemm", "program", "train", "halo", "saxpy":
                    built = harness.workload(name if name == "saxpy" else "sgemm")
                    shutil.copy(built, self.folder / name)
                config.unlink(missing_ok=True)
                if config.name in script:
                    config.symlink_to(harness.ROOT / "tests" / "configs" / config.name)
                script = script.replace("PREFIX", str(harness.BUILD))
                script += '\nfor job in $(jobs -p); do wait "$job"; done'
                self.assert_ok(self.spawn("bash", "-e", "-c", script, env=env).finish())


class Pages(harness.TestCase):
    def test_each_link_leads_to_a_file_and_a_heading(self):
        for page in PAGES:
            for path, anchor in re.findall(
                r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()
            ):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                    anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                    self.assertIn(anchor, anchors, f"{page.name}: {path}")

    def test_the_readme_lists_each_page(self):
        text = PAGES[0].read_text()
        for page in PAGES[1:]:
            self.assertIn(page.name + ")", text)

    def test_a_policy_is_one_file_and_one_row(self):
        blocks = blocks_of(harness.ROOT / "docs" / "extending.md")
        files = [code for language, code in blocks if language == "c"]
        rows = [code.strip() for _, code in blocks if code.startswith("X(")]
        table = (harness.ROOT / "gpu_model" / "policies.h").read_text()
        for name, row in zip(("CW_SCHEDULERS", "CW_REPLACEMENTS"), rows, strict=False):
            table = table.replace(f"#define {name}(X) ", f"#define {name}(X) {row} ")
        (self.folder / "gpu_model").mkdir()
        self.write("gpu_model/policies.h", table)
        users = "gpu_model/core/subcore.c", "gpu_model/mem/replacement.c", "frontend/config/keys.c"
        sources = [self.write(f"{i}.c", code) for i, code in enumerate(files)]
        flags = (
            "-D_GNU_SOURCE",
            "-Wall",
            "-Wmissing-prototypes",
            "-Werror",
            "-I.",
            "-I",
            harness.ROOT,
        )
        sources += [harness.ROOT / user for user in users]
        self.assert_ok(self.spawn("cc", *flags, "-r", *sources, "-o", "all.o").finish())
        self.assertIn(b"youngest|gto|", (self.folder / "all.o").read_bytes())
        symbols = self.spawn("nm", "--defined-only", "all.o").finish().stdout
        self.assertRegex(symbols, r"(?s)cw_second_use.*cw_youngest_first")
