"""The self-checking workloads and cases, which know nothing of cowarp."""

import harness


class Timed(harness.TestCase):
    options = ()

    def assert_passes(self, program):
        result = self.assert_ok(self.cowarp("run", *self.options, "--", program))
        self.assertEqual(result.stdout, f"PASS {program.name}\n", result)
        return result

    def test_each_workload_passes_in_silence(self):
        for program in map(harness.workload, harness.WORKLOADS):
            with self.subTest(program.name):
                self.assertEqual(self.assert_passes(program).stderr, "")

    def test_each_case_passes(self):
        for program in map(harness.case, harness.CASES):
            with self.subTest(program.name):
                self.assert_passes(program)


class Functional(Timed):
    options = ("--functional",)
