"""The initial load, beside PostgreSQL's own ways of copying a database."""

import contextlib
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator

from bench.backlogs import run_sysbench, scaled
from bench.figures import TRAILGATE, Figure, Result, describe
from bench.jobs import MIRROR
from bench.meters import time_command, time_program
from bench.race import SETTINGS, check_target
from harness.database import Database
from harness.home import Home
from harness.server import Server

PGCOPYDB = "pgcopydb clone"
PG_DUMP = "pg_dump | psql"
VERIFY = "verify"
INDEXES = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1"


def prepare_tables(source: Database, tables: int, rows_each: int) -> None:
    """Each has a primary key and a second index."""
    run_sysbench("prepare", source, f"--tables={tables}", f"--table-size={rows_each}")
    source.execute("VACUUM ANALYZE")


def with_trailgate(source: Database, target: Database) -> dict[str, Result]:
    with Home() as home:
        load = time_program(home, "sync", source.url, target.url, "--until-caught-up")
        return {TRAILGATE: load.result, VERIFY: time_program(home, "verify", "REP1").result}


def with_pgcopydb(source: Database, target: Database) -> dict[str, Result]:
    with tempfile.TemporaryDirectory() as folder:
        places = ("--source", source.url, "--target", target.url, "--dir", f"{folder}/work")
        return {PGCOPYDB: time_command("pgcopydb", "clone", *places).result}


def with_pg_dump(source: Database, target: Database) -> dict[str, Result]:
    script = 'set -o pipefail; pg_dump "$1" | psql --no-psqlrc --set=ON_ERROR_STOP=1 "$2"'
    return {PG_DUMP: time_command("bash", "-c", script, "-", source.url, target.url).result}


Copier = Callable[[Database, Database], dict[str, Result]]
COPIERS: list[Copier] = [with_trailgate, with_pgcopydb, with_pg_dump]


def copy_once(copier: Copier, servers: tuple[Server, Server], original: str) -> dict[str, Result]:
    """From a copy of the original, so that none finds what another has left on the source."""
    with contextlib.ExitStack() as stack:
        source = servers[0].create_database("source", f"TEMPLATE {original}")
        stack.callback(servers[0].drop_database, source)
        target = servers[1].create_database("target")
        stack.callback(servers[1].drop_database, target)
        for server in servers:
            server.admin.execute("CHECKPOINT")
        results = copier(source, target)
        name = next(iter(results))
        check_target(name, MIRROR, source, target)
        if target.column(INDEXES) != source.column(INDEXES):
            raise RuntimeError(f"{name} left other indexes than the source has")
    return results


def measure_shape(shape: str, tables: int, rows_each: int, count: int) -> Iterator[Figure]:
    results = defaultdict(list)
    with Server(SETTINGS) as source_server, Server(SETTINGS) as target_server:
        with source_server.create_database("original") as original:
            prepare_tables(original, tables, rows_each)
        # Whoever went first would pay for the servers' first use of their memory and log files.
        copy_once(with_pg_dump, (source_server, target_server), original.name)
        for number in range(count):
            first = number % len(COPIERS)
            for copier in COPIERS[first:] + COPIERS[:first]:
                copied = copy_once(copier, (source_server, target_server), original.name)
                for name, result in copied.items():
                    print(f"    {shape}: {describe(name, result)}", flush=True)
                    results[name].append(result)
    size = f"{tables} x {rows_each:,} rows"
    for peer in (PGCOPYDB, PG_DUMP):
        yield Figure(f"load, {shape}", results[TRAILGATE], peer, results[peer], 1, size)
    yield Figure(f"verify, {shape}", results[VERIFY], "the load", results[TRAILGATE], remark=size)


def measure_load(runs: int, scale: float) -> Iterator[Figure]:
    yield from measure_shape("four tables", 4, scaled(500_000, scale), runs)
    yield from measure_shape("one table", 1, scaled(2_000_000, scale), runs)
