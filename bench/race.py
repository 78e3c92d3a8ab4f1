"""One run of one workload, on new servers."""

import contextlib

from bench.contenders import (
    BARE_QUERIES,
    FINISH_LINE,
    SUBSCRIBER,
    TRAILGATE,
    Contender,
    PumpedTrailgate,
    Result,
    Subscriber,
    Trailgate,
    run_bare_queries,
)
from bench.delay_proxy import delayed
from bench.jobs import Check, Job
from bench.workloads import Workload
from harness.database import Database, run_client
from harness.home import Home
from harness.kafka import Kafka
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


def prepare_source(workload: Workload, server: Server, scale: float) -> Database:
    source = server.create_database("source")
    workload.prepare(source, scale)
    source.execute(f"CREATE TABLE {FINISH_LINE} (id integer PRIMARY KEY)")
    return source


def alternating(runs: int) -> list[bool]:
    """True for the turns of the first of two contenders. Each goes first in every other pair."""
    return [number % 4 in (0, 3) for number in range(2 * runs)]


def restore(dump: bytes, server: Server, name: str, job: Job) -> Database:
    database = server.create_database(name)
    options = ["--no-psqlrc", "--set=ON_ERROR_STOP=1"]
    run_client(postgres_program("psql"), *options, database.url, stdin=dump)
    for statement in job.target_sql:
        database.execute(statement)
    database.execute("VACUUM ANALYZE")
    return database


def write_backlog(workload: Workload, source: Database, scale: float) -> None:
    # This shortens the wait for the load generators, and leaves the same log.
    source.execute(f"ALTER DATABASE {source.name} SET synchronous_commit = off")
    workload.write_backlog(source, scale)
    source.execute(f"ALTER DATABASE {source.name} RESET synchronous_commit")
    source.execute(f"INSERT INTO {FINISH_LINE} VALUES (1)")


def check_target(name: str, job: Job, source: Database, target: Database) -> None:
    for table in source.tables():
        whole_table = f"SELECT * FROM {table}"
        for check in job.checks.get(table, [Check(whole_table, whole_table)]):
            if source.query_digest(check.on_source) != target.query_digest(check.on_target):
                raise RuntimeError(f"{name} left wrong rows for {table}: {check.on_target}")


def race(workload: Workload, scale: float, trailgate_first: bool) -> dict[str, Result]:
    """Returns each contender's result by its name."""
    jobs = {TRAILGATE: workload.job}
    if workload.rival:
        jobs[workload.rival] = workload.job if workload.rival == SUBSCRIBER else workload.rival_job

    with contextlib.ExitStack() as stack:
        source_server = stack.enter_context(Server(SETTINGS))
        target_server = stack.enter_context(Server(SETTINGS))
        source = prepare_source(workload, source_server, scale)
        source.execute("VACUUM ANALYZE")
        dump = run_client(postgres_program("pg_dump"), source.url)

        contenders: dict[str, Contender] = {}
        for name, job in jobs.items():
            target = restore(dump, target_server, f"target{len(contenders)}", job)
            if name == TRAILGATE and workload.delay_seconds:
                port = stack.enter_context(delayed(target.port, workload.delay_seconds))
                target = stack.enter_context(Database(port, target.name))
                target.execute("SELECT 'the proxy has started'")
            if name == SUBSCRIBER:
                contenders[name] = Subscriber(source, target, job)
            elif name == TRAILGATE and workload.pumped:
                near, far = stack.enter_context(Home()), stack.enter_context(Home())
                contenders[name] = PumpedTrailgate(source, target, job, near, far)
            elif name == TRAILGATE and workload.through_kafka:
                cluster, home = stack.enter_context(Kafka()), stack.enter_context(Home())
                trail = f"{cluster.url}/{cluster.new_topic()}"
                contenders[name] = Trailgate(source, target, job, home, trail)
            else:
                contenders[name] = Trailgate(source, target, job, stack.enter_context(Home()))
        write_backlog(workload, source, scale)

        results = {}
        for name in contenders if trailgate_first else reversed(contenders):
            source_server.admin.execute("CHECKPOINT")
            target_server.admin.execute("CHECKPOINT")
            results[name] = contenders[name].catch_up()
        if script := workload.job.lookup_script:
            target = contenders[TRAILGATE].target
            results[BARE_QUERIES] = run_bare_queries(target, script, source.count("orders"))
        for name, job in jobs.items():
            check_target(name, job, source, contenders[name].target)
    return results
