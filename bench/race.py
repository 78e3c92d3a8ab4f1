"""Races on one backlog. Every run reads it through a slot of its own, into a target of its own."""

import contextlib
import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bench.contenders import FINISH_LINE, Contender, Lane, run_bare_queries
from bench.figures import TRAILGATE, Figure, Result, describe
from bench.jobs import MIRROR, Check, Job
from bench.workloads import SUBSCRIBER, Entrant, Workload
from harness.database import Database, Row, run_client
from harness.server import Server, postgres_program

SETTINGS = {
    "shared_buffers": "2GB",
    "max_wal_size": "20GB",
    "autovacuum": "off",
    "fsync": "on",
    # Keeps a timed checkpoint from falling on one contender only.
    "checkpoint_timeout": "1h",
    "wal_retrieve_retry_interval": "100ms",
}
BARE_QUERIES = "bare queries"


def with_slots(count: int) -> dict[str, str]:
    return SETTINGS | {"max_replication_slots": str(count)}


def prepare_source(workload: Workload, server: Server, scale: float) -> Database:
    source = server.create_database("source")
    workload.prepare(source, scale)
    source.execute(f"CREATE TABLE {FINISH_LINE} (id integer PRIMARY KEY)")
    source.execute("VACUUM ANALYZE")
    return source


def alternating(runs: int) -> list[bool]:
    """True for the turns of the first of two contenders. Each goes first in every other pair."""
    return [number % 4 in (0, 3) for number in range(2 * runs)]


def copy_database(source: Database, server: Server, name: str) -> Database:
    dump = run_client(postgres_program("pg_dump"), source.url)
    database = server.create_database(name)
    options = ["--no-psqlrc", "--set=ON_ERROR_STOP=1"]
    run_client(postgres_program("psql"), *options, database.url, stdin=dump)
    database.execute("VACUUM ANALYZE")
    return database


def write_backlog(workload: Workload, source: Database, scale: float) -> float:
    """Returns the megabytes of log that it took."""
    start = source.value("SELECT pg_current_wal_insert_lsn()")
    # This shortens the wait for the load generators, and leaves the same log.
    source.execute(f"ALTER DATABASE {source.name} SET synchronous_commit = off")
    workload.write_backlog(source, scale)
    source.execute(f"ALTER DATABASE {source.name} RESET synchronous_commit")
    source.execute(f"INSERT INTO {FINISH_LINE} VALUES (1)")
    return float(source.value("SELECT pg_current_wal_insert_lsn() - %s::pg_lsn", start)) / 1e6


@functools.cache
def final_digest(source: Database, query: str) -> Row:
    return source.query_digest(query)


def digest_target(job: Job, source: Database, target: Database) -> dict[Check, Row]:
    digests = {}
    for table in source.tables():
        whole_table = f"SELECT * FROM {table}"
        for check in job.checks.get(table, [Check(whole_table, whole_table)]):
            digests[check] = target.query_digest(check.on_target)
    return digests


def check_digests(name: str, source: Database, digests: dict[Check, Row]) -> None:
    """The source must have had its last change."""
    for check, digest in digests.items():
        if final_digest(source, check.on_source) != digest:
            raise RuntimeError(f"{name} left wrong rows: {check.on_target}")


def check_target(name: str, job: Job, source: Database, target: Database) -> None:
    check_digests(name, source, digest_target(job, source, target))


@dataclass(frozen=True)
class Turn:
    name: str
    lane: Lane
    contender: Contender


class Track:
    """A source with a workload's first rows, and a template of them for the targets."""

    def __init__(
        self, stack: contextlib.ExitStack, workload: Workload, turns: int, scale: float
    ) -> None:
        self._stack = stack
        self._scale = scale
        self._source_server = stack.enter_context(Server(with_slots(turns)))
        self._target_server = stack.enter_context(Server(SETTINGS))
        self.source = prepare_source(workload, self._source_server, scale)
        copy_database(self.source, self._target_server, "pattern").close()
        self._entered = 0
        self._digests: list[tuple[str, dict[Check, Row]]] = []

    def enter(self, entrant: Entrant, job: Job) -> Turn:
        """Comes before the backlog is written."""
        self._entered += 1
        target = Database(self._target_server.port, f"target{self._entered}")
        stack = self._stack.enter_context(contextlib.ExitStack())
        lane = Lane(self.source, target, entrant.job or job, stack, entrant.program)
        return Turn(entrant.name, lane, entrant.enter(lane))

    def run(self, turn: Turn) -> dict[str, Result]:
        job, target = turn.lane.job, turn.lane.target
        self._target_server.create_database(target.name, "TEMPLATE pattern")
        for statement in job.target_sql:
            target.execute(statement)
        if job.prepare_target:
            job.prepare_target(target, self._scale)
        if job.target_sql or job.prepare_target:
            target.execute("VACUUM ANALYZE")
        self._source_server.admin.execute("CHECKPOINT")
        self._target_server.admin.execute("CHECKPOINT")

        with turn.lane.stack:
            results = {turn.name: turn.contender.catch_up()}
        if script := job.lookup_script:
            results[BARE_QUERIES] = run_bare_queries(target, script, self.source.count("orders"))
        self._digests.append((turn.name, digest_target(job, self.source, target)))
        self._target_server.drop_database(target)
        return results

    def check_all(self) -> None:
        """Comes last, as reading the source prunes its pages and so lengthens the backlog."""
        for name, digests in self._digests:
            check_digests(name, self.source, digests)


def figures_of(workload: Workload, results: dict[str, list[Result]], log: str) -> Iterator[Figure]:
    rival = workload.rival
    ours, theirs = results[TRAILGATE], results[rival.name]
    goal = workload.goal if rival is SUBSCRIBER else None
    yield Figure(workload.name, ours, rival.name, theirs, goal, log)
    if workload.job is MIRROR and rival is SUBSCRIBER:
        own = [Result(sum(u.cpu_seconds for u in run.usage_by_process.values())) for run in ours]
        databases = [Result(sum(run.cpu_seconds_by_server.values())) for run in ours]
        yield Figure(f"{workload.name}, CPU", own, "both databases' CPU", databases)
    if BARE_QUERIES in results:
        added = [Result(mine.seconds - other.seconds) for mine, other in zip(ours, theirs)]
        yield Figure(f"{workload.name}, added time", added, BARE_QUERIES, results[BARE_QUERIES])


def race(workloads: Sequence[Workload], runs: int, scale: float) -> Iterator[Figure]:
    """The workloads must all leave the same log."""
    with contextlib.ExitStack() as stack:
        track = Track(stack, workloads[0], 2 * runs * len(workloads), scale)
        turns = {
            workload: [
                track.enter(workload.ours if is_ours else workload.rival, workload.job)
                for is_ours in alternating(runs)
            ]
            for workload in workloads
        }
        log = f"{write_backlog(workloads[0], track.source, scale):,.0f} MB of log"

        figures: list[Figure] = []
        for workload in workloads:
            results = defaultdict(list)
            for turn in turns[workload]:
                for name, result in track.run(turn).items():
                    print(f"    {workload.name}: {describe(name, result)}", flush=True)
                    results[name].append(result)
            figures += figures_of(workload, results, log)
        track.check_all()
        yield from figures
