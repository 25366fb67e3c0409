"""What whole-program tests share: running cowarp, its listeners, and CUDA programs.

    class Example(harness.TestCase):
        def test_saxpy_passes_over_ipc(self):
            gpu = self.endpoint("ipc")
            server = self.start("serve", "--listen", gpu, "--stats", "out.json")
            self.assert_ok(self.cowarp("run", "--gpu", gpu, "--", harness.workload("saxpy"), 64))
            self.assert_ok(server.finish())
            self.assertEqual(self.stats("out.json")["run"]["ended"], "completed")

Every process runs in the test's own temporary folder, and none outlives its test.
To run one file: python3 tests/run.py tests/system/test_cli.py [-k WORD]
"""

import contextlib
import fcntl
import functools
import hashlib
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("COWARP_BUILD", "build")
COWARP = BUILD / "bin" / "cowarp"
LIBRARIES = BUILD / "lib" / "cowarp"
# Outside BUILD, so that the normal and the sanitizer build share what nvcc made.
PROGRAMS = ROOT / "build" / "programs"

WORKLOADS = sorted(path.stem for path in (ROOT / "tests" / "workloads").glob("*.cu"))
CASES = sorted(path.stem for path in (ROOT / "tests" / "cases").glob("*.cu"))

EXIT_FAILURE = 125
TIMEOUT_SECONDS = 180  # only ends a hang; no test measures time with it

# A script's `&` ignores SIGINT, and the processes of the tests that send it would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@functools.cache
def _nvcc_version():
    if not shutil.which("nvcc"):
        raise unittest.SkipTest("nvcc is not on PATH")
    version = subprocess.run(["nvcc", "--version"], capture_output=True, check=True).stdout
    if b"release 13." not in version:
        raise unittest.SkipTest("the nvcc on PATH is not CUDA 13's")
    return version


def toolkit_file(pattern):
    """A file of the CUDA toolkit. Skips the test if there is none."""
    _nvcc_version()
    for path in sorted(Path(shutil.which("nvcc")).resolve().parents[1].glob(pattern)):
        return path
    raise unittest.SkipTest(f"the toolkit has no {pattern}")


def driver_flags():
    """What links a program to the driver API."""
    return f"-L{toolkit_file('lib*/stubs/libcuda.so').parent}", "-lcuda"


def named_by(variable, what):
    """The path in an environment variable. Skips the test if it is not set."""
    if not os.environ.get(variable):
        raise unittest.SkipTest(f"{variable} does not name {what}")
    return ROOT / os.environ[variable]


def exports(library):
    """The symbols that a shared library defines, with their versions."""
    command = ["nm", "--dynamic", "--defined-only", library]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return set(re.findall(r"^\w+ [^A] (\S+)$", listing, re.MULTILINE))


def cuda_program(
    source: str | Path, *flags: object, arch: str | None = "sm_75", cudart: str = "shared"
) -> Path:
    """Builds a .cu file once and returns the program. Skips the test if there is no nvcc.

    `source` is absolute or relative to the repository. With arch=None, `flags` name the target.
    With -c or -dc the result is an object file, which can be the `source` of several programs.
    """
    source = ROOT / source
    options = ["-O2", *([f"-arch={arch}"] if arch else []), "-cudart", cudart, *map(str, flags)]
    headers = {*source.parent.glob("*.h"), *(ROOT / "tests" / "workloads").glob("*.h")}
    digest = hashlib.sha256(_nvcc_version() + repr(options).encode())
    for path in [source, *(flag for flag in flags if isinstance(flag, Path)), *sorted(headers)]:
        digest.update(path.read_bytes())

    suffix = ".o" if {"-c", "-dc"} & set(options) else ""
    program = PROGRAMS / digest.hexdigest()[:16] / (source.stem + suffix)
    program.parent.mkdir(parents=True, exist_ok=True)
    with open(program.with_suffix(".lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            partial = program.with_suffix(".partial")
            command = ["nvcc", *options, source, "-o", partial]
            built = subprocess.run(command, capture_output=True, text=True)
            if built.returncode:
                raise AssertionError(f"nvcc failed on {source}:\n{built.stdout}{built.stderr}")
            partial.rename(program)
    return program


def workload(name: str) -> Path:
    return cuda_program(f"tests/workloads/{name}.cu")


def plugin_units():
    """Two object files of relocatable device code, fit for a shared library."""
    flags = "-dc", "-Xcompiler=-fPIC"
    return [cuda_program(f"tests/cuda/{name}.cu", *flags) for name in ("plugin", "plugin_unit")]


@functools.cache
def sanitized():
    """Whether cowarp was built with AddressSanitizer, and so runs many times slower."""
    return b"__asan_report_" in COWARP.read_bytes()


def case(name):
    return cuda_program(f"tests/cases/{name}.cu", arch="sm_80")


def flatten(tree, prefix=""):
    flat = {}
    for name, value in tree.items():
        if isinstance(value, dict):
            flat |= flatten(value, f"{prefix}{name}.")
        else:
            flat[prefix + name] = value
    return flat


@dataclass
class Result:
    command: list
    returncode: int  # negative for a signal
    stdout: str
    stderr: str

    def __str__(self):
        return (
            f"{' '.join(self.command)}\nexit status {self.returncode}\n"
            f"--- stdout\n{self.stdout}--- stderr\n{self.stderr}"
        )


class Process:
    """A command in a process group of its own. Its output goes to files, so it never blocks."""

    def __init__(self, command, folder, env=None, stdin=""):
        self.command = [str(word) for word in command]
        self._outputs = [self._scratch_file(folder), self._scratch_file(folder)]
        with tempfile.TemporaryFile() as given:
            given.write(stdin.encode())
            given.seek(0)
            self.popen = subprocess.Popen(
                self.command,
                cwd=folder,
                env={**os.environ, **(env or {})},
                stdin=given,
                stdout=self._outputs[0],
                stderr=self._outputs[1],
                start_new_session=True,
            )
        self.pid = self.popen.pid

    @staticmethod
    def _scratch_file(folder):
        return tempfile.TemporaryFile("a+b", dir=folder)

    def _text(self, index):
        descriptor = self._outputs[index].fileno()
        return os.pread(descriptor, os.fstat(descriptor).st_size, 0).decode(errors="replace")

    def result(self):
        """The output so far; returncode is None while the process runs."""
        return Result(self.command, self.popen.poll(), self._text(0), self._text(1))

    def send_signal(self, number):
        self.popen.send_signal(number)

    def wait_for_output(self, text, timeout=TIMEOUT_SECONDS):
        """Waits until `text` has appeared on standard output or standard error."""
        deadline = time.monotonic() + timeout
        while True:
            result = self.result()
            if text in result.stdout or text in result.stderr:
                return
            if result.returncode is not None or time.monotonic() > deadline:
                raise AssertionError(f"never printed {text!r}: {result}")
            time.sleep(0.01)

    def finish(self, timeout=TIMEOUT_SECONDS):
        try:
            self.popen.wait(timeout)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"still running after {timeout} s: {self.result()}") from None
        return self.result()

    def close(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.popen.wait()
        for output in self._outputs:
            output.close()


class TestCase(unittest.TestCase):
    maxDiff = None

    def run(self, result=None):
        try:
            return super().run(result)
        except KeyboardInterrupt:
            self.doCleanups()  # Ctrl-C does not reach the processes, which have their own groups
            raise

    @functools.cached_property
    def folder(self):
        """The test's temporary folder, which is the working directory of its processes."""
        folder = Path(tempfile.mkdtemp(prefix="cowarp-"))
        self.addCleanup(shutil.rmtree, folder)
        return folder

    def write(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def spawn(self, *command, env=None, stdin=""):
        """Starts any command in the background."""
        process = Process(command, self.folder, env, stdin)
        self.addCleanup(process.close)
        return process

    def start(self, *arguments, env=None, stdin=""):
        """Starts cowarp in the background. Peers may start in any order, so it does not wait."""
        return self.spawn(COWARP, *arguments, env=env, stdin=stdin)

    def cowarp(self, *arguments, env=None, stdin="", timeout=TIMEOUT_SECONDS):
        """Runs cowarp to its end."""
        return self.start(*arguments, env=env, stdin=stdin).finish(timeout)

    def endpoint(self, transport="ipc"):
        """A new endpoint, "ipc" in the test's folder or "tcp" on a free loopback port."""
        if transport == "ipc":
            return f"ipc://{tempfile.mkdtemp(dir=self.folder)}/link"
        # The port stays bound, so that no other test is handed it. A listener that also sets
        # SO_REUSEADDR, as ZeroMQ does, can still take it, since this socket never listens.
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{holder.getsockname()[1]}"

    def stats(self, path):
        return json.loads((self.folder / path).read_text(encoding="utf-8"))

    def assert_ok(self, result):
        self.assertEqual(result.returncode, 0, result)
        return result

    def assert_refused(self, result, *phrases):
        """cowarp failed on its own account, and its message holds every phrase."""
        self.assertEqual(result.returncode, EXIT_FAILURE, result)
        self.assertIn("cowarp: ", result.stderr, result)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr, result)

    def assert_compiles_as_c(self, source):
        """For a file of static assertions about cowarp's headers and the toolkit's."""
        cuda_headers = toolkit_file("include/cuda.h").parent
        command = ["cc", "-x", "c", "-fsyntax-only", "-I", ROOT, "-I", cuda_headers, ROOT / source]
        self.assert_ok(self.spawn(*command).finish())

    def scenarios_of(self, program):
        """The names in a program that is built on tests/cuda/scenario.h."""
        names = self.assert_ok(self.cowarp("run", "--", program)).stdout.split()
        self.assertTrue(names)
        return names

    def assert_scenario_passes(self, program, name, *model_options, remote=False):
        """With `remote`, the GPU is in a `cowarp serve`, which then gets the options."""
        link = ("--gpu", self.endpoint()) if remote else ()
        server = self.start("serve", "--listen", link[1], *model_options) if remote else None
        result = self.assert_ok(self.cowarp("run", *(link or model_options), "--", program, name))
        self.assertEqual(result.stdout, f"PASS {name}\n", result)
        if server:
            self.assert_ok(server.finish())
        return result

    def assert_scenarios_pass(self, program, *model_options, remote=False):
        for name in self.scenarios_of(program):
            with self.subTest(name, options=model_options, remote=remote):
                self.assert_scenario_passes(program, name, *model_options, remote=remote)

    def assert_scenario_has_one_answer(self, program, name, *options):
        """In one process, and over the link with short windows and two threads."""
        self.assert_scenario_passes(program, name, *options, "--stats", "direct.json")
        linked = "--stats", "linked.json", "--set", "engine.window=3", "--threads", 2
        self.assert_scenario_passes(program, name, *options, *linked, remote=True)
        self.assertTrue(self.stats("direct.json")["run"]["repeatable"])
        self.assertEqual(self.answer("direct.json"), self.answer("linked.json"))

    def listed_statistics(self):
        """The names in each table of the reference of statistics, by its title."""
        tables = ("\n" + self.cowarp("config", "statistics").stdout).split("\n## ")[1:]
        return {
            table.partition("\n")[0]: set(re.findall(r"^\| `(\S+)`", table, re.MULTILINE))
            for table in tables
        }

    def answer(self, path):
        """The part of a statistics file that every run of a program and configuration shares."""
        stats = self.stats(path)
        return stats["totals"], stats["kernels"]
