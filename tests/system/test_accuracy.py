"""`make accuracy`, `make silicon` and `make lowering`, and the quick rows of the first."""

import shutil
import sys

import harness

ACCURACY = harness.ROOT / "tests" / "accuracy"
PATH = {"PYTHONPATH": f"{harness.ROOT}/tests/system:{harness.ROOT}/tests/bench"}
HEADING = "config,program,benchmark,measured,card,source,use"


class Accuracy(harness.TestCase):
    def run_script(self, script, **variables):
        return self.spawn(sys.executable, script, env={**PATH, **variables}).finish()

    def errors(self, **variables):
        harness.cuda_program(ACCURACY / "micro" / "latency.cu", arch="sm_80")
        result = self.assert_ok(self.run_script(ACCURACY / "accuracy.py", **variables))
        lines = [line for line in result.stderr.splitlines() if line.endswith("%")]
        return [float(line.split()[-1].rstrip("%")) for line in lines]

    def test_the_shipped_gpus_have_their_measured_latencies(self):
        errors = self.errors(ONLY="chase:(16|1024)$|_chase|timed_(l1|shared|constant)")
        self.assertEqual(len(errors), 14)
        self.assertLess(max(map(abs, errors)), 5)

    def test_a_table_of_ones_own_is_read_as_a_spreadsheet_saves_it(self):
        row = "small, latency ,chase:16,35,mine,make silicon,check"
        self.write("own.csv", f"\ufeff{HEADING.upper()}\r\n\r\n{row}\r\n")
        self.assertEqual(self.errors(FIGURES="own.csv"), [-20.0])

    def test_a_bad_table_is_refused_with_its_line(self):
        self.write("own.csv", f"{HEADING}\nsmall,latency,chase:16,fast,mine,me,check\n")
        result = self.run_script(ACCURACY / "accuracy.py", FIGURES="own.csv")
        self.assertEqual(result.returncode, 1)
        self.assertIn("own.csv:2: measured must be a number", result.stderr)

    def test_silicon_says_that_there_is_no_gpu(self):
        result = self.assert_ok(self.run_script(ACCURACY / "silicon.py", PATH=""))
        self.assertIn("nothing was measured", result.stdout)

    def test_lowered_counts_are_within_a_tenth_of_the_machine_codes(self):
        if not shutil.which("cuobjdump") or not shutil.which("nvdisasm"):
            self.skipTest("cuobjdump and nvdisasm are not on PATH")
        result = self.assert_ok(self.run_script(harness.ROOT / "tests/lowering/compare.py"))
        means = [line.split("|")[2] for line in result.stdout.splitlines() if "mean" in line]
        self.assertEqual([float(mean.strip(" %")) < 10 for mean in means], [True] * 3)
