"""Runs the chosen workloads, and prints each run and then the medians."""

import argparse
import os
import statistics
import sys
from pathlib import Path

from bench.builds import compare_builds
from bench.contenders import (
    BARE_QUERIES,
    ONE_WORKER,
    PLAIN_MIRROR,
    SUBSCRIBER,
    TRAILGATE,
    Result,
    Usage,
)
from bench.operating import MEASUREMENTS
from bench.race import race
from bench.workloads import WORKLOADS, Workload
from harness.database import run_client
from harness.lifetime import unwind_on_signals
from harness.server import postgres_program

Run = dict[str, Result]


def parse_arguments() -> argparse.Namespace:
    summaries = {workload.name: workload.summary for workload in WORKLOADS}
    summaries |= {measurement.name: measurement.summary for measurement in MEASUREMENTS}
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Gives one backlog to Trailgate and to a rival, usually PostgreSQL's own.",
        epilog="\n".join(f"  {name:17} {summary}" for name, summary in summaries.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="from the list below (all)")
    parser.add_argument("--runs", type=int, default=4, metavar="N", help="runs of each (4)")
    parser.add_argument("--scale", type=float, default=1, metavar="F", help="size factor (1)")
    parser.add_argument(
        "--against", type=Path, metavar="PROGRAM", help="race another build on these backlogs"
    )
    arguments = parser.parse_args()
    if arguments.against and not set(arguments.names) <= {workload.name for workload in WORKLOADS}:
        parser.error("--against takes only backlogs, such as pgbench and bulk-insert")
    if unknown := set(arguments.names) - set(summaries):
        parser.error(f"no benchmark is called {min(unknown)}; --help lists them")
    if arguments.runs < 1 or not 0 < arguments.scale <= 1000:
        parser.error("--runs must be at least 1, and --scale above 0 and at most 1000")
    return arguments


def worst_memory_median_cpu(runs: list[Run]) -> dict[str, Usage]:
    usages = [run[TRAILGATE].usage_by_process for run in runs]
    return {
        process: Usage(
            statistics.median(usage[process].cpu_seconds for usage in usages),
            max(usage[process].peak_memory_bytes for usage in usages),
        )
        for process in usages[0]
    }


def balanced_ratio(runs: list[Run], name: str, base: str) -> float:
    """Going first changes a time by about a tenth, so both orders get the same weight."""
    ratios = [run[name].seconds / run[base].seconds for run in runs]
    orders = (ratios[0::2], ratios[1::2])
    return statistics.geometric_mean(statistics.median(order) for order in orders if order)


def describe(runs: list[Run]) -> str:
    parts = [
        f"{name} {statistics.median(run[name].seconds for run in runs):.2f} s"
        for name in sorted(runs[0])
    ]
    for rival in {SUBSCRIBER, ONE_WORKER}.intersection(runs[0]):
        parts.append(f"ratio {balanced_ratio(runs, rival, TRAILGATE):.2f}x")
    if BARE_QUERIES in runs[0]:
        cost = statistics.median(
            (run[TRAILGATE].seconds - run[PLAIN_MIRROR].seconds) / run[BARE_QUERIES].seconds
            for run in runs
        )
        parts.append(f"a lookup costs {cost:.2f}x a bare query")
    elif PLAIN_MIRROR in runs[0]:
        parts.append(f"overhead {balanced_ratio(runs, TRAILGATE, PLAIN_MIRROR) - 1:+.1%}")
    parts += [
        f"{process} {usage.cpu_seconds:.2f} s CPU, {usage.peak_memory_bytes / 1e6:.0f} MB"
        for process, usage in worst_memory_median_cpu(runs).items()
    ]
    return " | ".join(parts)


def measure(workload: Workload, count: int, scale: float) -> list[Run]:
    print(f"\n{workload.name}: {workload.summary}", flush=True)
    runs = []
    for number in range(1, count + 1):
        runs.append(race(workload, scale, trailgate_first=number % 2 == 1))
        print(f"  run {number}: {describe(runs[-1:])}", flush=True)
    return runs


def main() -> None:
    arguments = parse_arguments()
    unwind_on_signals()
    version = run_client(postgres_program("postgres"), "--version").decode().strip()
    print(f"{version}, {len(os.sched_getaffinity(0))} cores, sizes x {arguments.scale:g}")
    if arguments.against:
        for workload in WORKLOADS:
            if workload.name in (arguments.names or ["pgbench"]):
                print(compare_builds(workload, arguments.against, arguments.runs, arguments.scale))
        return
    for measurement in MEASUREMENTS:
        if measurement.name in arguments.names or not arguments.names:
            print(f"\n{measurement.name}: {measurement.summary}", flush=True)
            print(f"  {measurement.measure(arguments.runs, arguments.scale)}", flush=True)
    measured = {
        workload: measure(workload, arguments.runs, arguments.scale)
        for workload in WORKLOADS
        if workload.name in arguments.names or not arguments.names
    }

    if measured:
        print("\nEvery target agrees with its source. Medians, and the highest peak of memory:")
    for workload, runs in measured.items():
        print(f"  {workload.name:16} {describe(runs)}")
    overruns = [
        f"{workload.name}: {process} went above {workload.memory_limit_bytes / 1e6:.0f} MB"
        for workload, runs in measured.items()
        for process, usage in worst_memory_median_cpu(runs).items()
        if usage.peak_memory_bytes > workload.memory_limit_bytes
    ]
    if overruns:
        sys.exit("\n".join(overruns))


if __name__ == "__main__":
    main()
