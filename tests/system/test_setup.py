"""Getting cowarp onto a machine: the package step, against a mock apt-get, and `make install`."""

import shutil

import harness

# Installs the two packages that the mock machine can lack.
MOCK_APT_GET = """
echo "apt-get $*" >> log
case "$*" in *" bison"*) : > bin/bison && chmod +x bin/bison ;; esac
case "$*" in *" libzmq3-dev"*) : > has-zmq ;; esac
"""


class Packages(harness.TestCase):
    """The script sees only the programs in the test's own bin/."""

    def setUp(self):
        (self.folder / "bin").mkdir()
        for name in ("tr", "env", "chmod"):
            (self.folder / "bin" / name).symlink_to(shutil.which(name))
        for name in ("ar", "flex", "protoc-c"):
            self.mock(name, "")
        self.mock("id", "echo 0")
        self.mock("cc", "while read -r line; do :; done; test -e has-zmq || echo '\"libzmq3-dev\"'")
        self.mock("apt-get", MOCK_APT_GET)

    def mock(self, name, script):
        self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def install(self):
        env = {"PATH": str(self.folder / "bin"), "CC": "cc"}
        script = harness.ROOT / ".ci" / "install-packages"
        return self.spawn(shutil.which("sh"), script, "build", env=env).finish()

    def log(self):
        return (self.folder / "log").read_text().splitlines()

    def test_what_is_missing_is_named_and_installed_once(self):
        self.assertIn("missing: bison libzmq3-dev\n", self.assert_ok(self.install()).stderr)
        self.assertEqual(self.assert_ok(self.install()).stderr, "")
        update, install = self.log()
        self.assertRegex(update, "^apt-get update")
        self.assertRegex(install, r"^apt-get install .* bison libzmq3-dev$")

    def test_a_user_who_is_not_root_goes_through_sudo(self):
        self.mock("id", "echo 1000")
        self.assertIn("as root, run: apt-get install bison libzmq3-dev", self.install().stderr)
        self.mock("sudo", 'echo sudo >> log; "$@"')
        self.assert_ok(self.install())
        self.assertEqual([line.split()[0] for line in self.log()], ["sudo", "apt-get"] * 2)

    def test_without_apt_get_it_names_them_and_stops(self):
        (self.folder / "bin" / "apt-get").unlink()
        result = self.install()
        self.assertEqual(result.returncode, 1)
        self.assertIn("missing: bison libzmq3-dev\n", result.stderr)


class Install(harness.TestCase):
    def test_an_installed_tree_can_be_moved(self):
        program = harness.workload("saxpy")
        make = ["make", "-C", harness.ROOT, "--assume-old=all", f"BUILD={harness.BUILD}"]
        place = [f"DESTDIR={self.folder}/st age", "PREFIX=/opt"]
        self.assert_ok(self.spawn(*make, "install", *place, env={"MAKEFLAGS": ""}).finish())
        moved = (self.folder / "st age" / "opt").rename(self.folder / "moved")
        folders = sorted(path.name for path in moved.iterdir())
        self.assertEqual(folders, ["bin", "include", "lib", "share"])
        run = self.spawn(moved / "bin" / "cowarp", "run", "--config", "small", program, 100)
        self.assertEqual(self.assert_ok(run.finish()).stdout, "PASS saxpy\n")
