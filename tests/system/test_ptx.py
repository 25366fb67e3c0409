"""The PTX that nvcc makes of varied device code, in each of its styles of output."""

import harness


class CompiledByNvcc(harness.TestCase):
    def assert_passes(self, *flags):
        program = harness.cuda_program("tests/programs/language.cu", *flags, arch="sm_80")
        for options in [], ["--functional"]:
            result = self.cowarp("run", *options, "--", program)
            self.assertEqual(self.assert_ok(result).stdout, "PASS language\n", result)

    def test_optimised_code_with_line_information_and_jump_tables(self):
        self.assert_passes("-lineinfo", "-jtd=0")

    def test_debug_code(self):
        self.assert_passes("-G")
