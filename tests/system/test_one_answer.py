"""The statistics do not depend on the transport, the window length or sleeping."""

from functools import partialmethod

import harness

# Under the sanitizers these sizes run on the small GPU.
SMALL_SIZES = {
    "bfs": 2048,
    "blackscholes": 8000,
    "chase": 128,
    "histogram": 100000,
    "nbody": 384,
    "reduce": 30000,
    "saxpy": 20000,
    "sgemm": 64,
    "spmv": 1024,
    "stencil": 80,
    "transpose": 128,
    "wmma_gemm": 96,
}


class OneAnswer(harness.TestCase):
    def in_one_process(self, program, *options):
        result = self.cowarp("run", *options, "--stats", "one.json", "--", *program)
        self.assertIn("PASS", self.assert_ok(result).stdout)
        return self.stats("one.json")

    def in_three_processes(self, program, transport, *options):
        memory, gpu = self.endpoint(transport), self.endpoint(transport)
        dram = self.start("dram", *options, "--listen", memory)
        links = ("--listen", gpu, "--memory", memory)
        serve = self.start("serve", *options, *links, "--stats", f"{transport}.json")
        result = self.cowarp("run", "--gpu", gpu, "--", *program)
        self.assertIn("PASS", self.assert_ok(result).stdout)
        stats = self.stats(f"{transport}.json")  # complete as soon as the host has left
        self.assert_ok(serve.finish())
        self.assert_ok(dram.finish())
        self.assertEqual(stats["run"]["transports"], {"host": transport, "memory": transport})
        return stats

    def check(self, name, load_the_memory_link):
        program, options, small_l2 = [harness.workload(name)], [], "768KiB"
        if harness.sanitized():
            program, options, small_l2 = (
                [*program, SMALL_SIZES[name]],
                ["--config", "small"],
                "32KiB",
            )
        if load_the_memory_link:
            options += ["--set", f"l2.size={small_l2}"]
        expected = self.in_one_process(program, *options)
        self.assertGreater(expected["totals"]["cycles"], 0)
        runs = {
            "ipc": self.in_three_processes(program, "ipc", *options),
            "tcp": self.in_three_processes(program, "tcp", *options),
            "window": self.in_one_process(program, *options, "--set", "engine.window=7"),
            "no sleep": self.in_one_process(program, *options, "--set", "engine.sleep=off"),
        }
        for how, stats in runs.items():
            with self.subTest(how):
                self.assertEqual(stats["totals"], expected["totals"])
                self.assertEqual(stats["kernels"], expected["kernels"])


# Two classes, so that they can run side by side.
class WithTheWholeL2(OneAnswer):
    pass


class WithASmallL2(OneAnswer):
    pass


for workload in harness.WORKLOADS:
    setattr(WithTheWholeL2, f"test_{workload}", partialmethod(OneAnswer.check, workload, False))
    setattr(WithASmallL2, f"test_{workload}", partialmethod(OneAnswer.check, workload, True))
