"""What each stage costs when it has the machine to itself."""

import contextlib
import os
import statistics
import time
from collections.abc import Callable
from dataclasses import astuple, dataclass
from pathlib import Path

from bench.contenders import TIMEOUT_SECONDS
from bench.jobs import MIRROR
from bench.messages import CHANGES
from bench.race import SETTINGS, check_target, prepare_source, restore, write_backlog
from bench.workloads import WORKLOADS, Workload
from harness.database import run_client
from harness.home import Home
from harness.lifetime import wait_until
from harness.server import Server, postgres_program
from harness.two_homes import TwoHomes


@dataclass(frozen=True)
class Cost:
    seconds: float
    own_cpu_seconds: float
    # Of the database, or of the Manager that receives a pump's trail.
    other_cpu_seconds: float


def machine_cpu_seconds() -> float:
    user, nice, system, _idle, _waiting, irq, soft_irq = map(
        int, Path("/proc/stat").read_text().split()[1:8]
    )
    return (user + nice + system + irq + soft_irq) / os.sysconf("SC_CLK_TCK")


def cpu_seconds_of_ended_children() -> float:
    times = os.times()
    return times.children_user + times.children_system


def run_stage(home: Home, group: str) -> Cost:
    clocks: list[Callable[[], float]] = [
        time.monotonic,
        cpu_seconds_of_ended_children,
        machine_cpu_seconds,
        time.process_time,
    ]
    before = [clock() for clock in clocks]
    process = home.start_catching_up(group)
    wait_until(lambda: not process.is_running(), group, TIMEOUT_SECONDS)
    process.expect_exit(0)
    seconds, own, machine, watching = (clock() - start for clock, start in zip(clocks, before))
    return Cost(seconds, own, machine - own - watching)


def run_stages(workload: Workload, scale: float) -> tuple[dict[str, Cost], int, int]:
    """Also returns the number of changes, and the bytes of their trail."""
    with contextlib.ExitStack() as stack:
        source_server = stack.enter_context(Server(SETTINGS))
        target_server = stack.enter_context(Server(SETTINGS))
        source = prepare_source(workload, source_server, scale)
        dump = run_client(postgres_program("pg_dump"), source.url)
        target = restore(dump, target_server, "target", MIRROR)
        near, far = stack.enter_context(Home()), stack.enter_context(Home())
        homes = TwoHomes(near, far, source, target)
        homes.add_groups(MIRROR.replicat_rules, MIRROR.extract_rules, MIRROR.trandata)
        write_backlog(workload, source, scale)
        homes.start_manager()
        source_server.admin.execute("CHECKPOINT")
        target_server.admin.execute("CHECKPOINT")

        costs = {
            "Extract": run_stage(near, "ext1"),
            "pump": run_stage(near, "pump1"),
            "Replicat": run_stage(far, "rep1"),
        }
        check_target("Trailgate", MIRROR, source, target)
        trail_bytes = sum(path.stat().st_size for path in near.trail_files())
        changes = source.value(CHANGES[workload.name])
    return costs, changes, trail_bytes


def describe_stages(workload: Workload, runs: int, scale: float) -> str:
    results = [run_stages(workload, scale) for _ in range(runs)]
    stages, changes, trail_bytes = results[0]
    lines = [f"{workload.name}, {changes:,} changes of {trail_bytes / changes:.0f} bytes of trail"]
    for stage in stages:
        samples = [astuple(costs[stage]) for costs, _, _ in results]
        seconds, own, other = (statistics.median(values) for values in zip(*samples))
        lines.append(f"  {stage} {seconds:.2f} s | CPU {own:.2f} s, its server's {other:.2f} s")
    return "\n  ".join(lines)


def measure_stages(runs: int, scale: float) -> str:
    chosen = [workload for workload in WORKLOADS if workload.name in CHANGES]
    return "\n  ".join(describe_stages(workload, runs, scale) for workload in chosen)
