"""The replicators. Each marks its start on the source when made, and waits until catch_up()."""

import re
import time
from dataclasses import dataclass, field
from typing import Protocol

from bench.jobs import Job
from harness.database import Database, run_client
from harness.home import Home, Process
from harness.lifetime import wait_until
from harness.pipeline import TRAIL, Pipeline
from harness.server import postgres_program
from harness.two_homes import TwoHomes

# A backlog ends with the one row of this table.
FINISH_LINE = "finish_line"
TIMEOUT_SECONDS = 1800

# The names under which results are reported.
TRAILGATE = "Trailgate"
SUBSCRIBER = "subscriber"
PLAIN_MIRROR = "plain mirror"
ONE_WORKER = "1 worker"
BARE_QUERIES = "bare queries"


@dataclass(frozen=True)
class Usage:
    cpu_seconds: float
    peak_memory_bytes: int


@dataclass(frozen=True)
class Result:
    seconds: float
    usage_by_process: dict[str, Usage] = field(default_factory=dict)


class Contender(Protocol):
    target: Database

    def catch_up(self) -> Result:
        """Runs until the last row is visible on the target, and leaves nothing running."""


class Trailgate:
    def __init__(
        self, source: Database, target: Database, job: Job, home: Home, trail: str = TRAIL
    ) -> None:
        self.target = target
        self._pipeline = Pipeline(home, source, target, trail)
        self._pipeline.add_groups(job.replicat_rules, job.extract_rules, job.trandata)

    def catch_up(self) -> Result:
        started = time.monotonic()
        extract, replicat = self._pipeline.start()
        return finish(self._pipeline, started, {"Extract": extract, "Replicat": replicat})


class PumpedTrailgate:
    """Replicat is in a second home, whose Manager receives the trail from a PASSTHRU pump."""

    def __init__(self, source: Database, target: Database, job: Job, near: Home, far: Home) -> None:
        self.target = target
        self._homes = TwoHomes(near, far, source, target)
        self._homes.add_groups(job.replicat_rules, job.extract_rules, job.trandata)

    def catch_up(self) -> Result:
        near, far = self._homes.near, self._homes.far
        manager = self._homes.start_manager()
        started = time.monotonic()
        processes = {
            "Extract": near.start("ext1"),
            "pump": near.start("pump1"),
            "Replicat": far.start("rep1"),
            "Manager": manager,
        }
        return finish(self._homes.apply, started, processes)


def finish(pipeline: Pipeline, started: float, processes: dict[str, Process]) -> Result:
    """Waits for the last row, and stops the processes."""

    def has_arrived() -> int:
        if ended := [process for process in processes.values() if not process.is_running()]:
            raise RuntimeError(f"unexpected end of {ended[0]!r}")
        return pipeline.target.count(FINISH_LINE)

    wait_until(has_arrived, "Trailgate", TIMEOUT_SECONDS)
    seconds = time.monotonic() - started
    usage = {}
    for name, process in processes.items():
        usage[name] = Usage(process.cpu_seconds(), process.peak_memory_bytes())
        process.stop()
    return Result(seconds, usage)


def run_bare_queries(database: Database, script: str, count: int) -> Result:
    """One prepared query after another, from libpq, without the time to connect."""
    options = ["--no-vacuum", "--protocol=prepared", "--file=-", f"--transactions={count}"]
    said = run_client(postgres_program("pgbench"), *options, database.url, stdin=script.encode())
    return Result(count / float(re.findall(rb"tps = ([\d.]+)", said)[-1]))


class Subscriber:
    def __init__(self, source: Database, target: Database, job: Job) -> None:
        self.target = target
        for statement in job.subscriber_sql:
            target.execute(statement)
        source.execute(f"CREATE PUBLICATION peer FOR TABLE {', '.join(source.tables())}")
        target.execute(
            "CREATE SUBSCRIPTION peer CONNECTION %s PUBLICATION peer"
            " WITH (binary = true, copy_data = false, enabled = false)",
            source.url,
        )

    def catch_up(self) -> Result:
        self.target.execute("ALTER SUBSCRIPTION peer ENABLE")
        # The launcher may sleep before it starts the worker, which is not the subscriber's work.
        wait_until(self._has_worker, "the subscriber to start", interval=0.001)
        started = time.monotonic()
        wait_until(lambda: self.target.count(FINISH_LINE), "the subscriber", TIMEOUT_SECONDS)
        seconds = time.monotonic() - started
        self.target.execute("ALTER SUBSCRIPTION peer DISABLE")
        wait_until(lambda: not self._has_worker(), "the subscriber to stop")
        return Result(seconds)

    def _has_worker(self) -> bool:
        return bool(self.target.value("SELECT count(pid) FROM pg_stat_subscription"))
