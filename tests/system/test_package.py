"""What a user of the Debian package gets."""

import shutil

import harness

MATMUL = harness.BUILD / "demo" / "matmul", harness.ROOT / "tests" / "demo" / "matmul.ptx"
COMPLETE = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
_cowarp "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"
"""


class Package(harness.TestCase):
    def test_it_runs_three_processes_and_builds_a_peer_from_any_place(self):
        if harness.sanitized() or not shutil.which("dpkg-shlibdeps"):
            self.skipTest("this needs dpkg-dev, and a build without sanitizers")
        make = "make", "-C", harness.ROOT, "--assume-old=all", f"BUILD={harness.BUILD}"
        self.assert_ok(self.spawn(*make, "deb", env={"MAKEFLAGS": ""}).finish())
        version = self.cowarp("--version").stdout.split()[1]
        (package,) = harness.BUILD.glob(f"cowarp_{version}_*.deb")
        self.assert_ok(self.spawn("dpkg-deb", "--extract", package, "root").finish())

        prefix = self.folder / "root" / "usr"
        cowarp, examples = prefix / "bin" / "cowarp", prefix / "share" / "cowarp" / "examples"
        self.assert_ok(self.spawn(cowarp, "system", examples / "three.ini", "--", *MATMUL).finish())
        self.assert_ok(self.cowarp("run", "--stats", "one.json", "--", *MATMUL))
        self.assertEqual(self.answer("three.json"), self.answer("one.json"))
        build = f"cc {examples}/fixed_latency.c $(pkg-config --cflags --libs cowarp-link) -o peer"
        env = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
        self.assert_ok(self.spawn("sh", "-c", build, env=env).finish())
        self.assertTrue((prefix / "share" / "man" / "man1" / "cowarp.1.gz").exists())

    def test_the_man_page_has_every_command_and_its_options(self):
        script = harness.ROOT / "packaging" / "manual.sh"
        page = self.assert_ok(self.spawn("sh", script, harness.COWARP).finish()).stdout
        self.assertIn(".SS cowarp sweep \\-\\-vary", page)
        self.assertIn(".TP\n\\fB\\-\\-threads N\\fR\nhost threads;", page)

    def test_completion(self):
        for words, expected in (
            (["sw"], "sweep"),
            (["run", "--thr"], "--threads"),
            (["run", "--config", "h1"], "h100-pcie h100"),
            (["sweep", "--vary", "l2.siz"], "l2.size="),
            (["config", "sh"], "show"),
            (["run", "--", "./program", "--thr"], ""),
        ):
            script = harness.ROOT / "packaging" / "completion.bash"
            result = self.spawn("bash", "-c", COMPLETE, script, harness.COWARP, *words).finish()
            self.assertEqual(sorted(result.stdout.split()), sorted(expected.split()), result)
