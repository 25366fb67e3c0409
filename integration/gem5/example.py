"""Runs a CUDA program on gem5's x86 CPUs, with cowarp as their GPU; see docs/gem5.md.

gem5.opt example.py [OPTIONS] -- PROGRAM [ARGS]
"""

import argparse
import os
import sys

import m5
from m5 import objects

CPUS = {"atomic": "X86AtomicSimpleCPU", "timing": "X86TimingSimpleCPU", "o3": "X86O3CPU"}
GPU_OPTIONS = "config", "set", "stats", "threads", "max-cycles", "memory", "gpu", "gpus"
# A copy's writes reach memory as the link carries them. gem5 is too slow for the usual patience.
GPU_DEFAULTS = ["set=host.write_size=4KiB", "set=cpu.patience=10ms"]
EXITED = "exiting with last active thread context"
EXIT_FAILURE = 125


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Run a CUDA program with cowarp as the GPU.")
    parser.add_argument("--cpu", choices=CPUS, default="timing", help="default: timing")
    parser.add_argument("--cpu-clock", default="3GHz", metavar="FREQUENCY", help="default: 3GHz")
    parser.add_argument("--cores", type=int, default=1, help="each thread needs one; default: 1")
    parser.add_argument("--host-memory", default="4GiB", metavar="SIZE", help="default: 4GiB")
    parser.add_argument("--env", action="append", default=[], metavar="NAME=VALUE")
    for name in GPU_OPTIONS:
        parser.add_argument(f"--{name}", action="append", default=[], help="as for `cowarp run`")
    parser.add_argument("program")
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    given = parser.parse_args()
    if given.cores < 1:
        parser.error("--cores must be at least 1")
    if not os.path.isfile(given.program):
        parser.error(f"there is no program {given.program}")
    return given


def gpu_options(given: argparse.Namespace) -> list[str]:
    options = [f"{name}={v}" for name in GPU_OPTIONS for v in vars(given)[name.replace("-", "_")]]
    if given.gpu:  # its server has the configuration and the statistics
        return options
    stats = [] if given.stats else [f"stats={m5.options.outdir}/cowarp.json"]
    return GPU_DEFAULTS + stats + options


def cache(size: str, ways: int, cycles: int, misses: int) -> objects.Cache:
    return objects.Cache(
        size=size,
        assoc=ways,
        tag_latency=cycles,
        data_latency=cycles,
        response_latency=cycles,
        mshrs=misses,
        write_buffers=misses,
        tgts_per_mshr=16,
    )


def clock(frequency: str) -> objects.SrcClockDomain:
    return objects.SrcClockDomain(clock=frequency, voltage_domain=objects.VoltageDomain())


def add_cpus(system: objects.System, given: argparse.Namespace) -> None:
    model = getattr(objects, CPUS[given.cpu])
    system.mem_mode = model.memory_mode()
    system.cpu_clock = clock(given.cpu_clock)
    system.cpu = [model(cpu_id=i, clk_domain=system.cpu_clock) for i in range(given.cores)]
    system.l2_bus = objects.L2XBar()
    system.l2 = cache("1MiB", 16, cycles=8, misses=32)
    system.l2.cpu_side = system.l2_bus.mem_side_ports
    system.l2.mem_side = system.bus.cpu_side_ports
    for cpu in system.cpu:
        cpu.addPrivateSplitL1Caches(cache("32KiB", 8, 1, 4), cache("32KiB", 8, 2, 16))
        cpu.createInterruptController()
        cpu.connectAllPorts(
            system.l2_bus.cpu_side_ports, system.bus.cpu_side_ports, system.bus.mem_side_ports
        )


def add_memory(system: objects.System, size: str) -> None:
    """Two channels of DDR4-2400, which take turns by 128 bytes."""
    system.mem_ranges = [objects.AddrRange(size)]
    shares = [
        objects.AddrRange(0, size=size, intlvHighBit=7, intlvBits=1, intlvMatch=i) for i in (0, 1)
    ]
    system.channels = [
        objects.MemCtrl(dram=objects.DDR4_2400_8x8(range=share), port=system.bus.mem_side_ports)
        for share in shares
    ]


def add_gpu(system: objects.System, options: list[str]) -> None:
    system.gpu = objects.CowarpGpu(options=options)
    system.io_cache = cache("16KiB", 8, cycles=1, misses=96)
    system.io_cache.cpu_side = system.gpu.dma
    system.io_cache.mem_side = system.bus.cpu_side_ports


def cuda_libraries() -> str:
    """They lie beside the libcowarp that gem5 has loaded."""
    with open("/proc/self/maps") as maps:
        library = next(line for line in maps if "/libcowarp.so" in line)
    return os.path.join(os.path.dirname(library[library.index("/") :]), "cowarp")


def add_program(system: objects.System, given: argparse.Namespace) -> None:
    system.workload = objects.SEWorkload.init_compatible(given.program)
    process = objects.Process(
        cmd=[given.program, *given.arguments],
        env=[*given.env, "COWARP_DOORBELL=/dev/cowarp", f"LD_LIBRARY_PATH={cuda_libraries()}"],
        drivers=[objects.CowarpDriver(gpu=system.gpu)],
    )
    for cpu in system.cpu:
        cpu.workload = process
        cpu.createThreads()


def main() -> int:
    given = parse_arguments()
    system = objects.System(clk_domain=clock("2GHz"), bus=objects.SystemXBar(width=32))
    system.system_port = system.bus.cpu_side_ports
    add_cpus(system, given)
    add_memory(system, given.host_memory)
    add_gpu(system, gpu_options(given))
    add_program(system, given)
    objects.Root(full_system=False, system=system)
    m5.instantiate()
    ending = m5.simulate()
    print(f"Ended at tick {m5.curTick()}: {ending.getCause()}", file=sys.stderr)
    return int(ending.getCode()) if ending.getCause() == EXITED else EXIT_FAILURE


if __name__ == "__m5_main__":
    sys.exit(main())
