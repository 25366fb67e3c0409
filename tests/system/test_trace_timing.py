"""Traced instructions against cycles and counts derived from configs/small.ini."""

from trace_files import GLOBAL, LOCAL_WINDOW, SHARED_WINDOW, Inst, Kernel, TraceCase, strided

L1_HIT, L2_HIT, SHARED = 28, 28 + 2 * 40 + 20, 23
EXIT = Inst("EXIT")


def chain(opcode, register="R2"):
    return [Inst(opcode, register, register)]


def apart(opcode):
    """Eight that depend on nothing, and write the same register too seldom to wait for it."""
    return [Inst(opcode, f"R{8 * i}") for i in range(8)]


def load(opcode, base, stride=4):
    return [Inst(opcode, "R2", "R2", strided(base, stride))]


class Arithmetic(TraceCase):
    def test_a_chain_takes_its_classes_latency(self):
        cases = {"IADD3": 4, "FFMA": 4, "DFMA": 8, "HFMA2": 6, "MUFU.RCP": 21, "F2I": 14, "S2R": 20}
        cases |= {"TEX.2D": 8 + L1_HIT + 60, "HMMA.1688.F32": 27, "HMMA.16816.F32": 27 + 8}
        blocks = [[chain(opcode) * turns] for opcode in cases for turns in (1, 11)]
        cycles = iter(kernel["cycles"] for kernel in self.each_alone(*blocks))
        for (opcode, latency), short, long in zip(cases.items(), cycles, cycles, strict=True):
            self.assertEqual(long - short, 10 * latency, opcode)

    def test_independent_instructions_take_their_units_interval(self):
        self.assertEqual(self.cost(apart("DADD")), 8 * 4)
        self.assertEqual(self.cost(apart("HMMA.16816.F32")), 8 * 16)
        self.assertEqual(self.cost(apart("HMMA.884.F32.F32.STEP0")), 8 * 2)

    def test_the_uniform_datapath_is_a_unit_of_its_own(self):
        def mixed(other, prefix):
            pairs = [(Inst("IADD3", f"R{i}"), Inst(other, f"{prefix}{i + 8}")) for i in range(8)]
            return [inst for pair in pairs for inst in pair]

        self.assertEqual(self.cost(mixed("UIADD3", "UR")), 16)
        self.assertEqual(self.cost(mixed("IADD3", "R")), 32)

    def test_each_group_can_be_given_a_latency_and_an_interval(self):
        groups = {"int": "F2I", "sp": "FMNMX", "dp": "DMUL", "sfu": "MUFU", "tensor": "HMMA.16816"}
        for group, opcode in (groups | {"texture": "TLD", "uniform": "UMOV"}).items():
            sets = f"trace.{group}_latency=37", f"trace.{group}_interval=9"
            self.assertEqual(self.cost(chain(opcode), sets=sets), 37, group)
            self.assertEqual(self.cost(apart(opcode), sets=sets), 8 * 9, group)

    def test_a_warpgroups_mma_takes_time_in_proportion_to_its_width(self):
        sets = "trace.gmma_latency=128", "trace.gmma_interval=32"
        for opcode, share in ("HGMMA.64x256x16.F32", 1), ("IGMMA.64x64x32.S8.S8", 1 / 4):
            chained, free = [Inst(opcode, "R8", "R8", tail="0 0")], [Inst(opcode, tail="0 0")]
            self.assertEqual(self.cost(chained, sets=sets), 128 * share)
            self.assertEqual(self.cost(free, sets=sets), 32 * share)

    def test_only_a_jump_pays_the_branch_latency(self):
        loop = [Inst("NOP", pc=0x100), Inst("NOP"), Inst("BRA")]
        self.assertEqual(self.cost(loop), 2 + 1 + 10)
        self.assertEqual(self.cost(loop, sets=["trace.branch_latency=3"]), 2 + 1 + 3)
        self.assertEqual(self.cost([Inst("NOP"), Inst("NOP"), Inst("BRA")]), 4)

    def test_the_markers_around_a_spin_loop_take_no_time(self):
        start, end = (Inst(f"REPLAY_{name}", pc=0) for name in ("START", "END"))
        one, two, three = (Inst("FFMA", "R2", "R2", pc=0x100 + 16 * i) for i in range(3))
        plain, marked = self.each_alone([[one, two, three]], [[one, start, two, end, three]])
        self.assertEqual(marked["cycles"], plain["cycles"])

    def test_the_zero_register_is_no_dependence_and_an_empty_mask_still_issues(self):
        self.assertEqual(self.cost(chain("DADD", "R255")), 4)
        for zero in "UR63", "UR255":
            self.assertEqual(self.cost(chain("UMOV", zero)), self.cost([Inst("UMOV")]))
        self.assertEqual(self.cost([Inst("DADD", "R2", "R2", mask=0)]), 8)

    def test_sources_in_one_bank_take_another_cycle(self):
        def turn(sources):
            return [Inst(("FFMA", "IMAD")[i % 2], f"R{16 + i}", sources) for i in range(8)]

        self.assertEqual(self.cost(turn("R2 R3 R4")), 8)
        self.assertEqual(self.cost(turn("R2 R4 R6")), 16)

    def test_nanosleep_takes_its_operand(self):
        self.assertEqual(self.cost([Inst("NANOSLEEP", operands=(300, 0))]), 300)

    def test_code_that_only_a_later_block_reaches_can_overflow_the_instruction_cache(self):
        kernel = Kernel([[[EXIT]]] * 4 + [[[Inst("NOP")] * 200]])
        for size, misses in ("4KiB", 0), ("1KiB", 200 // 8 - 8):
            stats = self.trace(kernel, options=("--set", f"icache.size={size}"))
            self.assertEqual(stats["totals"]["icache"]["misses"], misses)


class Memory(TraceCase):
    def test_loads_take_the_latency_of_the_level_that_serves_them(self):
        self.assertEqual(self.cost(load("LDG.E", GLOBAL, 0)), L1_HIT)
        self.assertEqual(self.cost(load("LDG.E.STRONG.GPU", GLOBAL, 0)), L2_HIT)
        self.assertEqual(self.cost(load("LDL", 16, 0)), L1_HIT)
        self.assertEqual(self.cost(load("LDS", 0)), SHARED)
        self.assertEqual(self.cost(load("LDS", 0, 128)), SHARED + 31)

    def test_the_upper_registers_of_a_wide_load_and_an_atomics_result_are_waited_for(self):
        wide = Inst("LDS.128", "R4", "R2", strided(0, 0))
        self.assertEqual(self.cost([wide, Inst("MOV", "R2", "R7")]), SHARED + 1 + 4)
        atomic = Inst("ATOMG.E.ADD", "", "R4 R2 R3", [GLOBAL], mask=1)
        self.assertEqual(self.cost([atomic, Inst("MOV", "R2", "R4")]), L2_HIT + 4)

    def test_sectors_follow_the_opcodes_width(self):
        cases = ("E.S8", 1, 1), ("E.U16", 2, 2), ("E", 4, 4), ("E.64", 8, 8), ("E.128", 16, 16)
        blocks = [[load(f"LDG.{kind}", GLOBAL, size)] for kind, size, _ in (*cases, ("E", 64, 32))]
        sectors = [kernel["l1"]["accesses"] for kernel in self.each_alone(*blocks)]
        self.assertEqual(sectors, [1, 2, 4, 8, 16, 32])

    def test_each_thread_has_local_memory_of_its_own(self):
        kernel = Kernel([[load("LDL.64", 0xFFFCA0, 0) * 2] * 3] * 2)
        l1 = self.trace(kernel)["totals"]["l1"]
        self.assertEqual((l1["accesses"], l1["misses"]), (2 * 6 * 8, 6 * 8))

    def test_generic_addresses_are_resolved_lane_by_lane_whichever_window_is_higher(self):
        for shared, local in (SHARED_WINDOW, LOCAL_WINDOW), (LOCAL_WINDOW, SHARED_WINDOW):
            lanes = [*strided(GLOBAL, 4, 8), *strided(shared, 128, 8), *[local + 8] * 16]
            header = {"shmem base_addr": hex(shared), "local mem base_addr": hex(local)}
            totals = self.trace(Kernel([[[Inst("LD.E", "R2", "R2", lanes)]]], header=header))
            shared = totals["totals"]["shared"]
            self.assertEqual((shared["thread_accesses"], shared["bank_conflicts"]), (8, 7))
            self.assertEqual(totals["totals"]["l1"]["accesses"], 1 + 2)

    def test_a_reduction_is_global_even_where_the_header_names_no_windows(self):
        header = {"shmem base_addr": 0, "local mem base_addr": 0}
        kernel = Kernel([[[Inst("RED.E.ADD", "", "R2 R4", [0x1000], mask=1)]]], header=header)
        self.assertEqual(self.trace(kernel)["totals"]["l2"]["accesses"], 1)

    def test_ldsm_reads_a_row_from_each_of_its_matrices_lanes(self):
        blocks = [[load("LDSM.16.M88.4", 0, 16)], [load("LDSM.16.M88", 0, 128)]]
        self.assertEqual([k["shared"]["bank_conflicts"] for k in self.each_alone(*blocks)], [0, 7])

    def test_a_copy_leaves_its_lines_in_l2(self):
        kernel = Kernel([[load("LDG.E", GLOBAL + (2 << 20) - 64)]])
        cold = self.trace(kernel)["totals"]
        warm = self.trace(f"MemcpyHtoD,{GLOBAL + (2 << 20) - 32:#x},96", kernel)["totals"]
        self.assertEqual((cold["dram"]["reads"], warm["dram"]["reads"]), (4, 1))
        self.assertEqual((warm["copy"]["count"], warm["copy"]["to_device_bytes"]), (1, 96))

    def test_depbar_waits_for_all_but_the_newest_groups_of_copies(self):
        def turn(spared):
            copy = Inst("LDGSTS.E.BYPASS", "", "R2 R4", [GLOBAL], mask=1)
            return [copy, Inst("LDGDEPBAR"), Inst("DEPBAR.LE", operands=(spared, 0))]

        self.assertEqual(self.cost(turn(0)), 1 + L2_HIT)  # after its pass through the banks
        self.assertAlmostEqual(self.cost(turn(1)), L2_HIT / 2, delta=3)

    def test_a_fence_waits_for_stores(self):
        store = Inst("STG.E", "", "R2 R4", [GLOBAL], mask=1)
        self.assertEqual(self.cost([store, Inst("MEMBAR.SC.GPU")]), 2 * 40 + 20 + 20)

    def test_a_bulk_copy_is_one_instruction_of_many_sectors(self):
        listed = "4 0x400 0 2560 0 3 40 " + " ".join(map(hex, strided(GLOBAL, 64, 40)))
        by_deltas = f"4 0x400 1 0x3 2560 0 4 {GLOBAL:#x} 40 " + " ".join(["64"] * 39)
        masked = Inst("UTMALDG.2D", mask=0, tail="0 0x0 0 0 0 4 0x0 0")
        clipped = by_deltas.replace("2560 0", "2560 96").replace(" 40 ", " 64 ")
        copies = [
            Inst("UTMALDG.2D", mask=1, tail=tail, operands=(1 << 40, -77))
            for tail in (listed, by_deltas, clipped)
        ]
        blocks = [[[copy, masked]] for copy in copies]
        for kernel in self.each_alone(*blocks):
            self.assertEqual((kernel["warp_instructions"], kernel["l2"]["accesses"]), (2, 40))


class Synchronisation(TraceCase):
    SLOW = chain("MUFU") * 10

    def cycles(self, *blocks):
        return [kernel["cycles"] for kernel in self.each_alone(*blocks)]

    def test_a_barrier_holds_warps_until_the_last_arrives(self):
        bar, arrive = Inst("BAR.SYNC"), Inst("BAR.ARV", operands=(0, 64))
        alone, synced, passed, exited = self.cycles(
            [[*self.SLOW, bar], [bar]],
            [[*self.SLOW, bar], [bar, *self.SLOW]],
            [[*self.SLOW, bar], [arrive, *self.SLOW]],
            [[*self.SLOW, bar], [EXIT]],
        )
        self.assertEqual(synced - alone, 20 + 9 * 21)
        self.assertEqual((passed - alone, exited - alone), (20 - 1, 0))

    def test_named_barriers_hold_only_their_own_warps(self):
        forms = (
            lambda n: Inst("BAR.SYNC", operands=(n, 64)),
            lambda n: Inst("BAR.SYNC", "R9", operands=(64, 0), values=f"1 {n}"),
            lambda n: Inst("BAR.SYNC", "", "R10", operands=(n, 0), values="1 40"),
            lambda n: Inst("BAR.SYNC", "R9", "R10", values=f"32 {f'{n} ' * 32} 1 40"),
        )
        for meet in forms:
            slow, quick = [[*self.SLOW, meet(1)], [meet(1)]], [[meet(2), *self.SLOW], [meet(2)]]
            apart, together = self.cycles(quick, slow + quick)
            self.assertEqual(together, apart, meet(1))

    def test_a_barrier_whose_number_is_unknown_still_has_its_count(self):
        meet = Inst("BAR.SYNC", "R9", operands=(64, 0))
        pair = [[meet, *self.SLOW], [meet]]
        apart, together = self.cycles(pair, [*pair, self.SLOW])
        self.assertEqual(together, apart)

    def test_a_diverged_warp_arrives_once(self):
        halves = [Inst("BAR.SYNC", mask=0xFFFF), *self.SLOW, Inst("BAR.SYNC", mask=0xFFFF0000)]
        halves[1:-1] = [Inst("MUFU", "R2", "R2", mask=0xFFFF0000)] * 10
        other = [Inst("BAR.SYNC"), *self.SLOW]
        split, whole = self.cycles([halves, other], [[*self.SLOW, Inst("BAR.SYNC")], other])
        self.assertEqual(split - whole, 1)

    def test_barriers_that_do_not_pair_up_hang_nothing(self):
        one, other = (Inst("BAR.SYNC", operands=(number, 0)) for number in (1, 2))
        (kernel,) = self.each_alone([[one, one, EXIT], [other, EXIT], []])
        self.assertEqual((kernel["status"], kernel["warp_instructions"]), ("ok", 5))

    def test_streams_overlap_within_the_window_but_not_across_a_copy_or_the_default_stream(self):
        def overlap(first, *between, second, window=32):
            one, other = (
                Kernel([[self.SLOW * 20]], header={"cuda stream id": s}) for s in (first, second)
            )
            stats = self.trace(one, *between, other, options=("--set", f"trace.window={window}"))
            self.assertEqual([kernel["stream"] for kernel in stats["kernels"]], [first, second])
            return stats["totals"]["cycles"] < sum(kernel["cycles"] for kernel in stats["kernels"])

        self.assertTrue(overlap(7, second=94_000_000_000_000))
        self.assertFalse(overlap(7, second=8, window=1))
        self.assertFalse(overlap(7, second=7))
        self.assertFalse(overlap(7, second=0))
        self.assertFalse(overlap(7, "MemcpyHtoD,0x1000,4", second=8))
