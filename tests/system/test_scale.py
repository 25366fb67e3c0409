"""Long and large runs: tests/cuda/scale.cu, --timed-kernels and --progress."""

import harness

SMALL = ("--config", "small")
CHAIN = "kernels_build_on_each_other"


class WithProgram(harness.TestCase):
    def setUp(self):
        super().setUp()
        self.program = harness.cuda_program("tests/cuda/scale.cu", arch="sm_80")

    def run_scenario(self, name, *options):
        self.assert_scenario_passes(self.program, name, *options, "--stats", "out.json")
        return self.stats("out.json")


class Scale(WithProgram):
    def test_all_of_80_gibibytes_can_be_used(self):
        self.run_scenario("nearly_all_of_memory", "--config", "a100")

    def test_counters_go_beyond_32_bits(self):
        totals = self.run_scenario("cycles_beyond_32_bits", *SMALL)["totals"]
        self.assertGreater(totals["cycles"], 5e9)
        self.assertEqual(
            totals["issued_instructions"] + sum(totals["stalls"].values()), 16 * totals["cycles"]
        )

    def test_a_thousand_sms_give_one_answer_with_threads(self):
        answers = []
        for threads in 1, 5:
            self.run_scenario("many_blocks", "--set", "sm.count=1024", "--threads", threads)
            answers.append(self.answer("out.json"))
        self.assertEqual(*answers)
        self.assertEqual(answers[0][0]["blocks"], 10000)

    def test_every_one_of_many_launches_keeps_its_statistics(self):
        stats = self.run_scenario("many_launches", *SMALL)
        starts = [kernel["start_cycle"] for kernel in stats["kernels"]]
        self.assertEqual((len(starts), starts), (1000, sorted(set(starts))))
        for key in "cycles", "warp_instructions":
            self.assertEqual(sum(kernel[key] for kernel in stats["kernels"]), stats["totals"][key])

    def test_progress_goes_to_a_log(self):
        command = "run", *SMALL, "--progress", "0.001", "--", self.program, "many_blocks"
        result = self.assert_ok(self.cowarp(*command, env={"SCALE": "20"}))
        line = (
            r"cowarp: \d+ s, kernel 1 count: \d+/200000 blocks, [\d.]+M inst/s, 0:\d\d:\d\d left\n"
        )
        self.assertRegex(result.stderr, line)


class TimedKernels(WithProgram):
    def timed(self, choice, *options):
        stats = self.run_scenario(CHAIN, *SMALL, "--timed-kernels", choice, *options)
        self.assertEqual(stats["run"]["timed_kernels"], choice)
        return [number for number, kernel in enumerate(stats["kernels"], 1) if kernel["timed"]]

    def test_they_are_chosen_by_number_range_or_name(self):
        for choice, numbers in {
            "4": [4],
            "1,3-4": [1, 3, 4],
            " 2 ,\t5- ": [2, 5, 6],
            "twice": [2, 4, 6],
            "f*,6": [1, 3, 5, 6],
            "_Z4fillPii": [1, 3, 5],
        }.items():
            self.assertEqual(self.timed(choice), numbers)

    def test_timing_all_changes_nothing(self):
        self.run_scenario(CHAIN, *SMALL)
        plain = self.answer("out.json")
        self.timed("1-")
        self.assertEqual(self.answer("out.json"), plain)

    def test_the_totals_are_of_those_that_are_timed(self):
        self.timed("4")
        totals, kernels = self.answer("out.json")
        for key in "cycles", "warp_instructions", "l2":
            self.assertEqual(totals[key], kernels[3][key])
        self.assertEqual(kernels[1]["cycles"], 0)
        self.assertEqual(kernels[1]["thread_instructions"], kernels[3]["thread_instructions"])

    def test_the_rest_may_warm_l2(self):
        def reads(*options):
            return self.run_scenario(CHAIN, *SMALL, *options)["kernels"][1]["dram"]["reads"]

        whole = reads()
        self.assertEqual(reads("--timed-kernels", 2), whole + 1024)
        self.assertEqual(reads("--timed-kernels", 2, "--warm-caches"), whole)

    def test_every_kind_of_read_warms_both_parts_of_l2(self):
        def traffic(name, *options):
            second = self.run_scenario(name, "--config", "a100", *options)["kernels"][1]
            return second["dram"]["reads"], second["l2"]["far_accesses"]

        for name in "loads_read_twice", "copies_read_twice", "textures_read_twice":
            with self.subTest(name):
                self.assertEqual(traffic(name, "--timed-kernels", 2)[0], 1024)
                self.assertEqual(traffic(name, "--timed-kernels", 2, "--warm-caches"), (0, 0))

    def test_there_is_one_answer(self):
        for name, choice in (CHAIN, "2,5"), ("two_kernels_wait_for_each_other", "2"):
            options = *SMALL, "--timed-kernels", choice, "--warm-caches"
            self.assert_scenario_has_one_answer(self.program, name, *options)

    def test_the_cycle_limit_counts_timed_kernels(self):
        cycles = self.run_scenario(CHAIN, *SMALL, "--timed-kernels", 5)["totals"]["cycles"]
        self.timed("5", "--max-cycles", cycles + 1)
        options = *SMALL, "--timed-kernels", 5, "--max-cycles", cycles - 1
        result = self.cowarp("run", *options, "--", self.program, CHAIN)
        self.assert_refused(result, "was reached in kernel _Z4fillPii")

    def test_a_list_that_names_no_kernel_gets_a_warning(self):
        result = self.assert_scenario_passes(self.program, CHAIN, *SMALL, "--timed-kernels", "9")
        self.assertIn("--timed-kernels 9 names none of the 6 kernels", result.stderr)

    def test_bad_options_are_refused(self):
        for choice in "0", "", "3-2", "1,,2", "2x", "-3", "a b", "1-2-3":
            self.assert_refused(
                self.cowarp("run", "--timed-kernels", choice, "true"), "--timed-kernels"
            )
        self.assert_refused(self.cowarp("run", "--warm-caches", "true"), "without --timed-kernels")
        result = self.cowarp("run", "--functional", "--timed-kernels", 1, "true")
        self.assert_refused(result, "does nothing in a functional run")
