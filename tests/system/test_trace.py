"""`cowarp trace`: every format, one answer, real traces, and files that are wrong."""

import csv
import lzma
import re
import unittest
from dataclasses import replace

import harness
from peers import PYTHON
from trace_files import GLOBAL, Inst, Kernel, TraceCase, random_kernel, xz

DATA = harness.ROOT.parent / "shared" / "data"
TINY_L2 = "--set", "l2.size=32KiB"


def counts(stats):
    return stats["totals"]["warp_instructions"], stats["totals"]["thread_instructions"]


def expected_counts(kernel):
    masks = [inst.mask for _, block in kernel.present() for warp in block for inst in warp]
    return len(masks), sum(mask.bit_count() for mask in masks)


class Formats(TraceCase):
    def test_every_format_of_one_kernel_gives_one_answer(self):
        kernel = random_kernel(1)
        text = kernel.grouped()
        self.assertEqual(counts(self.trace(kernel)), expected_counts(kernel))
        answer = self.answer("s.json")
        older = replace(kernel, version=1.2, compress=False)
        formats = {
            **{f"version {v}": replace(kernel, version=v) for v in (1.2, 3, 4, 5)},
            "no version": (".traceg", re.sub("-accelsim.*\n", "", older.grouped())),
            "address lists": replace(kernel, compress=False),
            "line numbers": replace(kernel, header={"enable lineinfo": 1, "new key": "x"}),
            "clusters": (".traceg", kernel.grouped(clusters=True)),
            "values": (".traceg", text.replace("NoVal", "Val 1 0000002a 1 ffffffff")),
            "short masks": (".traceg", re.sub(r"(?m)^([0-9a-f]{4}) 0{1,7}", r"\1 ", text)),
            "xz": (".traceg.xz", xz(text)),
            "ungrouped": (".trace", kernel.ungrouped()),
            "ungrouped with cores": (".trace.xz", xz(kernel.ungrouped("0 0 0 0 0 0 0 79 12 "))),
            "tracez": (".tracez", kernel.chunked()),
            "tracez with a dictionary": (".tracez", kernel.chunked(text[-900:].encode(), 2048)),
            "CRLF and a BOM": (".traceg", "\ufeff" + text.replace("\n", "\r\n")),
            "tabs": (
                ".traceg",
                re.sub(r"(?m)^[0-9a-f]{4} .*", lambda m: m[0].replace(" ", "\t"), text),
            ),
            "comments": (".traceg", text.replace("\n", " # note\n# another\n")),
            "no final newline": (".traceg", text.rstrip()),
        }
        for name, entry in formats.items():
            with self.subTest(name):
                self.trace(entry)
                self.assertEqual(self.answer("s.json"), answer)

    def test_a_list_as_people_save_it_and_from_another_folder(self):
        self.trace("MemcpyHtoD,0x00007f0000000000,65536", random_kernel(2))
        answer = self.answer("s.json")
        (self.folder / "sub").mkdir()
        (self.folder / "kernel-2.traceg").rename(self.folder / "sub" / "kernel-2-ctx_0x5.traceg")
        lines = "\ufeff# mine", "", "memcpyhtod, 0x7F0000000000,\t65536 # in", "MemcpyDtoH,0x1,4"
        self.write("sub/list", "\r\n".join([*lines, "\tkernel-2-ctx_0x5.traceg "]))
        self.assert_ok(self.cowarp("trace", "sub/list", "--config", "small", "--stats", "t.json"))
        self.assertEqual(self.answer("t.json"), answer)

    def test_odd_lines_of_a_list_are_skipped_with_one_warning(self):
        kernel = Kernel([[[Inst("EXIT")]]])
        result = self.attempt("//kernel-7.traceg", "; kernel-8.traceg", kernel, "kernal-9", "END")
        (line,) = self.assert_ok(result).stderr.splitlines()
        self.assertRegex(line, "warning: .*kernelslist.g:4: .*'kernal-9'.* skipped")
        self.assertEqual(len(self.stats("s.json")["kernels"]), 1)

    def test_no_result_depends_on_where_the_driver_put_memory(self):
        text = random_kernel(3).grouped()
        self.trace((".traceg", text), options=TINY_L2)
        answer = self.answer("s.json")
        self.trace((".traceg", text.replace("7f000000", "55120260")), options=TINY_L2)
        self.assertEqual(self.answer("s.json"), answer)

    def test_threads_windows_and_a_memory_link_give_one_answer(self):
        kernels = [
            replace(random_kernel(seed, blocks=20), header={"cuda stream id": seed})
            for seed in (4, 5)
        ]
        entries = f"MemcpyHtoD,{GLOBAL:#x},9000", *kernels
        base = *TINY_L2, "--set", "sm.concurrent_kernels=on", "--set", "host.latency=20ns"
        self.assertGreater(self.trace(*entries, options=base)["totals"]["dram"]["reads"], 100)
        answer = self.answer("s.json")
        endpoint = self.endpoint()
        dram = self.start("dram", "--config", "small", "--listen", endpoint)
        ways = ("--threads", 3), ("--set", "engine.window=7"), ("--set", "engine.sleep=off")
        for way in *ways, ("--memory", endpoint):
            self.trace(*entries, options=(*base, *way))
            self.assertEqual(self.answer("s.json"), answer, way)
        self.assert_ok(dram.finish())

    def test_long_warps_go_through_a_temporary_file(self):
        kernel = random_kernel(6, blocks=2, warps=2, longest=9)
        kernel.blocks = [[warp * 500 for warp in block] for block in kernel.blocks]
        self.assertEqual(counts(self.trace(kernel)), expected_counts(kernel))
        self.assert_refused(self.attempt(kernel, env={"TMPDIR": "absent"}), "absent", "TMPDIR")

    def test_blocks_that_are_left_out_are_named_once(self):
        kernel = Kernel([[[Inst("EXIT")]], None, [[], [Inst("EXIT")]]])
        result = self.assert_ok(self.attempt(kernel, kernel))
        self.assertEqual(result.stderr.count("has 2 of its grid's 3 blocks"), 1, result)
        self.assertEqual(self.stats("s.json")["totals"]["blocks"], 4)

    def test_kernels_that_are_not_timed_are_skipped(self):
        kernel = Kernel([[[Inst("EXIT")]]] * 2)
        stats = self.trace(kernel, kernel, kernel, options=("--timed-kernels", 2))
        self.assertEqual([kernel["blocks"] for kernel in stats["kernels"]], [0, 2, 0])

    def test_with_nowhere_else_to_put_them_the_results_are_printed(self):
        result = self.cowarp("trace", self.write_list(Kernel([[[Inst("EXIT")] * 3]])))
        self.assertIn("kernel 1 test: 3 warp instructions in", self.assert_ok(result).stderr)


HOST = """
import sys
from cowarp_peer.errors import CommandError
from cowarp_peer.host import Command, Host
with Host(sys.argv[1]) as gpu:
    for kind, index in zip(sys.argv[2::2], sys.argv[3::2]):
        command = Command(kind=kind + "_TRACE", handle=int(index))
        try:
            if kind == "FIND":
                answer = gpu.call(command)
                print(answer.value, answer.bytes)
            else:
                gpu.wait(gpu.submit(command))
        except CommandError as error:
            print(error)
"""


class Served(TraceCase):
    def serve(self, commands, *options):
        gpu = self.endpoint()
        server = self.start("serve", "--config", "small", "--listen", gpu, *options)
        host = self.spawn(PYTHON, "-c", HOST, gpu, *commands.split())
        return self.assert_ok(host.finish()).stdout, server.finish()

    def test_a_host_launches_kernels_by_index(self):
        one = random_kernel(7)
        two = replace(random_kernel(8), header={"kernel name": "two", "cuda stream id": 9})
        listed = self.write_list(one, f"MemcpyHtoD,{GLOBAL:#x},4096", two)
        commands = "FIND 0 FIND 1 COPY 0 LAUNCH 1 LAUNCH 2 COPY 1 LAUNCH 0 LAUNCH 1"
        said, server = self.serve(commands, "--traces", listed, "--stats", "s.json")
        self.assert_ok(server)
        self.assertRegex(said, "^0 0\n9 1\n.*no kernel 2 .* has 2.*\n.*no copy 1 .* has 1")
        ran = [(k["name"], k["warp_instructions"]) for k in self.stats("s.json")["kernels"]]
        second = "two", expected_counts(two)[0]
        self.assertEqual(ran, [second, ("_Z4testv", expected_counts(one)[0]), second])

    def test_a_bad_trace_is_told_to_the_host_and_fails_the_server(self):
        listed = self.write_list(Kernel([[[Inst("FROB")]]]))
        said, server = self.serve("LAUNCH 0", "--traces", listed)
        self.assertIn("unknown opcode 'FROB'", said)
        self.assert_refused(server, "unknown opcode 'FROB'")

    def test_a_gpu_without_traces_says_how_to_get_them(self):
        self.assertIn("--traces", self.serve("LAUNCH 0")[0])


class BadInput(TraceCase):
    KERNEL = Kernel([[[Inst("MOV", "R1"), Inst("LDG.E", "R2", "R4", [GLOBAL, 8], 3)]]] * 2)

    def test_a_corrupt_kernel_names_the_file_the_line_and_the_cause(self):
        text = self.KERNEL.grouped()
        cases = [
            ("MOV", "FROB.X", "unknown opcode 'FROB.X'"),
            ("R1", "R256", "a register"),
            ("ffffffff", "fffffffff", "mask"),
            ("0010 ", "00x0 ", "the PC"),
            (" 4 2 ", " 4 7 ", "address mode"),
            (" 4 2 ", " 0 2 ", "width of 0"),
            ("NoVal", "junk", "'junk'"),
            ("warp = 0", "warp = x", "warp = N"),
            ("block = 1,0,0", "block = 2,0,0", "outside the grid"),
            ("thread block = 0,0,0", "thread block = 0,0", "'0,0'"),
            ("nregs = 32", "nregs = many", "'many'"),
        ]
        for old, new, cause in cases:
            with self.subTest(cause):
                line = text[: text.index(old)].count("\n") + 1
                result = self.attempt((".traceg", text.replace(old, new, 1)))
                self.assert_refused(result, f"kernel-1.traceg:{line}: ", cause)
                self.assertEqual(self.stats("s.json")["run"]["ended"], "bad_trace")

    def test_a_file_cut_off_anywhere_in_a_block_is_refused_and_earlier_kernels_are_kept(self):
        text = self.KERNEL.grouped()
        for end in range(text.rindex("thread block"), text.rindex("_TB"), 17):
            result = self.attempt(self.KERNEL, (".traceg", text[:end]))
            self.assert_refused(result, "kernel-2.traceg:", "truncated")
            self.assertEqual([k["status"] for k in self.stats("s.json")["kernels"]][0], "ok")

    def test_other_damage_and_misfits(self):
        text, chunked = self.KERNEL.grouped(), self.KERNEL.chunked()
        cases = [
            ((".traceg", ""), "no header"),
            ((".traceg", self.KERNEL.head()), "no thread block"),
            ((".traceg", text.replace("insts = 2", "insts = 3")), "1 fewer instructions"),
            ((".traceg", text.replace("insts = 2", "insts = 1")), "as many lines as 'insts'"),
            ((".traceg", text.replace("-grid dim", "-grid")), "no '-grid dim'"),
            ((".traceg", text.encode("utf-16")), "UTF-16"),
            ((".traceg", text.replace("\n", "\r")), "CR alone"),
            ((".traceg.xz", xz(text)[:-30]), "cut short"),
            ((".tracez", chunked[:-20]), "its index"),
            ((".tracez", chunked.replace(b"\x28\xb5\x2f\xfd", b"junk")), "chunk is damaged"),
            (replace(self.KERNEL, version=7), "version 7"),
            (replace(self.KERNEL, header={"shmem": 200_000}), "fit no SM"),
            (replace(self.KERNEL, header={"block dim": "(32,33,1)"}), "impossible"),
        ]
        for entry, cause in cases:
            with self.subTest(cause):
                self.assert_refused(self.attempt(entry), "kernel-1.trace", cause)

    def test_a_bad_list_is_refused_before_anything_runs(self):
        for line, cause in (
            ("kernel-9.traceg", "kernel-9.traceg: No such file"),
            ("MemcpyHtoD,0x10", "MemcpyHtoD,ADDRESS,BYTES"),
            ("MemcpyHtoD,0x10,-4", "the copy's size"),
            ("kernal-9.traceg", "kernal-9.traceg: No such file"),
        ):
            self.assert_refused(self.attempt(self.KERNEL, line), "kernelslist.g:2: ", cause)
        self.assert_refused(self.attempt(), "names no kernel")
        self.assert_refused(self.cowarp("trace", "absent"), "absent", "No such file")
        self.assert_refused(self.cowarp("trace", "kernel-1.traceg"), "give the kernelslist.g")

    def test_more_memory_than_the_gpu_has_names_the_key(self):
        result = self.attempt(f"MemcpyHtoD,0x0,{1 << 62}", self.KERNEL)
        self.assert_refused(result, "kernelslist.g:1: ", "dram.size")

    def test_limits_on_work_end_the_run_in_one_place(self):
        kernel = Kernel([[[Inst("FADD", "R2", "R2")] * 500]] * 200)
        for option, key, limit, most_more in (
            ("gpgpu_max_insn", "thread_instructions", 1_000_000, 32 * (128 * 8 + 128 * 64)),
            ("gpgpu_max_cta", "blocks", 10, 128),
        ):
            answers = []
            for way in (), ("--threads", 3, "--set", "engine.window=7"):
                result = self.attempt(kernel, options=("--set", f"{option}={limit}", *way))
                self.assert_refused(result, f"limit.{key} {limit} was reached")
                answers.append(self.answer("s.json"))
            self.assertEqual(answers[0], answers[1])
            self.assertIn(answers[0][0][key] - limit, range(most_more))
        self.trace(kernel, options=("--set", "gpgpu_max_insn=3200001"))

    def test_options_that_cannot_act_and_the_cycle_limit(self):
        self.assert_refused(self.cowarp("trace"), "the list is missing")
        self.assert_refused(self.cowarp("trace", "a", "b"), "one list")
        self.assert_refused(self.attempt(options=["--functional"]), "does nothing here")
        serve = "serve", "--listen", "ipc://gpu", "--traces", "a", "--functional"
        self.assert_refused(self.cowarp(*serve), "no values")
        limited = self.attempt(random_kernel(9), options=("--max-cycles", 700))
        self.assert_refused(limited, "--max-cycles 700")
        self.assertEqual(self.stats("s.json")["totals"]["cycles"], 700)


@unittest.skipUnless(DATA.is_dir(), "other people's traces are not in ../shared/data")
class RealTraces(TraceCase):
    @staticmethod
    def counted(listed):
        names = re.findall(r"(?m)^kernel.*\S", listed.read_text())
        files = [(listed.parent / name).read_bytes() for name in names]
        text = b"".join(lzma.decompress(f) if f.startswith(b"\xfd7z") else f for f in files)
        masks = re.findall(rb" ([0-9a-f]{8}) [01] ", text)
        return len(masks), sum(int(mask, 16).bit_count() for mask in masks)

    def test_each_runs_its_own_count_and_the_same_over_a_link(self):
        lists = [p for p in sorted(DATA.glob("traces/*/kernelslist*")) if "truncated" not in str(p)]
        self.assertTrue(lists)
        for listed in lists:
            if harness.sanitized() and "pytorch" in str(listed):
                continue
            with self.subTest(listed):
                self.assert_ok(self.cowarp("trace", listed, "--stats", "one.json"))
                self.assertEqual(counts(self.stats("one.json")), self.counted(listed))
                link = self.endpoint()
                self.start("dram", "--listen", link)
                self.assert_ok(
                    self.cowarp("trace", listed, "--memory", link, "--stats", "two.json")
                )
                self.assertEqual(self.answer("two.json"), self.answer("one.json"))

    def test_the_truncated_one_is_refused(self):
        result = self.cowarp("trace", DATA / "traces" / "v3_sm70_truncated" / "kernelslist.g")
        self.assert_refused(result, "kernel-6842.traceg:10379: ", "truncated")

    def test_every_opcode_that_accel_sim_knows_is_known(self):
        def inst(opcode):
            if re.match("UTMA(LDG|STG|PF|REDG)|UBLK", opcode):
                return Inst(opcode, tail="0 0x0 0 0 0 4 0x0 0")
            return Inst(opcode, tail="0 0") if "GMMA" in opcode else Inst(opcode, "", "", [0], 1)

        with open(DATA / "opcode_classes.csv", encoding="utf-8") as table:
            opcodes = {row["opcode"] for row in csv.DictReader(table)}
        self.assert_ok(self.attempt(Kernel([[list(map(inst, sorted(opcodes)))]])))
        self.assertEqual(counts(self.stats("s.json"))[0], len(opcodes))
