"""MariaDB beside its own replication, and one backlog between each pair of engines."""

import contextlib
import itertools
import random
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import cast

from bench.backlogs import SYSBENCH_TABLES, scaled, sysbench
from bench.contenders import FINISH_LINE, TIMEOUT_SECONDS
from bench.figures import Figure, Result, summarise
from bench.meters import stop_all
from bench.race import SETTINGS
from harness.database import Database, Row, SqliteDatabase
from harness.home import Home
from harness.lifetime import wait_until
from harness.mysql_database import MySqlDatabase
from harness.mysql_server import MySqlServer
from harness.pipeline import Pipeline
from harness.server import Server

AnyDatabase = Database | MySqlDatabase | SqliteDatabase

TABLES = [f"sbtest{number}" for number in range(1, SYSBENCH_TABLES + 1)]
CREATE_FINISH_LINE = f"CREATE TABLE {FINISH_LINE} (id integer PRIMARY KEY)"
CROSS_FINISH_LINE = f"INSERT INTO {FINISH_LINE} VALUES (1)"

# The server's own defaults for durability, with room for the tables and their redo.
Settings = dict[str, str | None]
DURABLE: Settings = {
    "innodb-buffer-pool-size": "1G",
    "innodb-log-file-size": "1G",
    "innodb-flush-log-at-trx-commit": "1",
    "innodb-doublewrite": "ON",
}
COPY: Settings = {**DURABLE, "log-bin": None}
REPLICA: Settings = {
    **COPY,
    "server-id": "2",
    "slave-parallel-threads": "4",
    "slave-parallel-mode": "optimistic",
}
# This shortens the wait for the load generator, and leaves the same log.
PRIMARY: Settings = {**DURABLE, "innodb-flush-log-at-trx-commit": "0"}


def add_groups(home: Home, source: AnyDatabase, target: AnyDatabase) -> None:
    # Setting up takes only their URLs, which every engine has.
    pipeline = Pipeline(home, cast(Database, source), cast(Database, target))
    pipeline.add_groups("MAP *, TARGET *;", "TABLE *;", trandata="*")


def has_finished(target: AnyDatabase) -> bool:
    return bool(target.query(f"SELECT * FROM {FINISH_LINE}"))


def time_trailgate(home: Home, target: AnyDatabase) -> Result:
    started = time.monotonic()
    processes = {"Extract": home.start("ext1"), "Replicat": home.start("rep1")}
    home.wait_until(lambda: has_finished(target), "Trailgate", TIMEOUT_SECONDS)
    seconds = time.monotonic() - started
    return Result(seconds, stop_all(processes))


def race_replica(scale: float, trailgate_first: bool) -> tuple[Result, Result]:
    """Returns the result of Trailgate, and of the replica. One server holds both copies."""
    with MySqlServer(PRIMARY) as primary, MySqlServer(REPLICA) as replica, Home() as home:
        if not primary.is_mariadb:
            raise RuntimeError("this races MariaDB's replication: unset TRAILGATE_MYSQL_BIN")
        source = primary.create_database("sbtest")
        source.execute(CREATE_FINISH_LINE)
        sysbench("prepare")(source, scale)
        end = source.value("SELECT @@gtid_binlog_pos")
        replica.admin.execute(
            f"CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = {primary.port},"
            f" MASTER_USER = '{source.user}', MASTER_USE_GTID = slave_pos; START SLAVE"
        )
        replica.admin.execute(f"DO MASTER_GTID_WAIT('{end}', {TIMEOUT_SECONDS}); STOP SLAVE")
        theirs, ours = MySqlDatabase(replica.port, source.name), replica.create_database("ours")
        ours.execute(CREATE_FINISH_LINE)
        for table in TABLES:
            # As sysbench does it, so that neither side's index is the more compact.
            index = f"k_{table[-1]}"
            ours.execute(
                f"CREATE TABLE {table} LIKE sbtest.{table}; DROP INDEX {index} ON {table};"
                f"INSERT INTO {table} SELECT * FROM sbtest.{table};"
                f"CREATE INDEX {index} ON {table} (k)"
            )
        add_groups(home, source, ours)
        sysbench("run")(source, scale)
        source.execute(CROSS_FINISH_LINE)

        def time_replica() -> Result:
            started = time.monotonic()
            replica.admin.execute("START SLAVE")
            wait_until(lambda: has_finished(theirs), "the replica", TIMEOUT_SECONDS)
            return Result(time.monotonic() - started)

        if trailgate_first:
            results = time_trailgate(home, ours), time_replica()
        else:
            rival = time_replica()
            results = time_trailgate(home, ours), rival
        for table in TABLES:
            if not source.digest(table) == ours.digest(table) == theirs.digest(table):
                raise RuntimeError(f"a copy of {table} differs from the source")
        return results


def measure_mariadb(runs: int, scale: float) -> Iterator[Figure]:
    results = [race_replica(scale, trailgate_first=run % 2 == 0) for run in range(runs)]
    ours, theirs = zip(*results)
    yield Figure("mariadb", ours, "parallel replica", theirs, goal=4, server="MariaDB")


def row_text(chance: random.Random, key: int, keys: int) -> str:
    return f"({key}, {chance.randrange(keys)}, '{chance.getrandbits(390):0119}', '{key:059}')"


def first_rows(keys: int) -> Iterator[str]:
    """Tables of sysbench's shape, which it cannot make or fill in SQLite."""
    chance = random.Random(1)
    yield CREATE_FINISH_LINE
    for table in TABLES:
        yield (
            f"CREATE TABLE {table} (id integer PRIMARY KEY, k integer NOT NULL,"
            " c varchar(120) NOT NULL, pad varchar(60) NOT NULL)"
        )
        for first in range(0, keys, 5000):
            rows = (row_text(chance, key, keys) for key in range(first, min(first + 5000, keys)))
            yield f"INSERT INTO {table} VALUES {', '.join(rows)}"
        yield f"CREATE INDEX {table}_k ON {table} (k)"


def backlog(keys: int, transactions: int) -> Iterator[str]:
    """Each is a transaction of oltp_write_only."""
    chance = random.Random(2)
    for _ in range(transactions):
        counted, edited, replaced = (chance.randrange(keys) for _ in range(3))
        one, other, third = (chance.choice(TABLES) for _ in range(3))
        yield (
            f"BEGIN; UPDATE {one} SET k = k + 1 WHERE id = {counted};"
            f"UPDATE {other} SET c = '{chance.getrandbits(390):0119}' WHERE id = {edited};"
            f"DELETE FROM {third} WHERE id = {replaced};"
            f"INSERT INTO {third} VALUES {row_text(chance, replaced, keys)}; COMMIT"
        )
    yield CROSS_FINISH_LINE


def run_all(database: AnyDatabase, statements: Iterator[str], at_once: int = 1) -> None:
    if isinstance(database, SqliteDatabase):
        with contextlib.closing(sqlite3.connect(database.path)) as connection:
            connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
            for statement in statements:
                connection.executescript(statement)
        return
    while some := list(itertools.islice(statements, at_once)):
        database.execute(";".join(some))


@contextlib.contextmanager
def new_postgres(is_source: bool, _folder: Path) -> Iterator[AnyDatabase]:
    quick = {"synchronous_commit": "off"} if is_source else {}
    with Server({**SETTINGS, **quick}) as server, server.create_database("bench") as database:
        yield database


@contextlib.contextmanager
def new_mariadb(is_source: bool, _folder: Path) -> Iterator[AnyDatabase]:
    settings = PRIMARY if is_source else COPY
    with MySqlServer(settings) as server, server.create_database("bench") as database:
        yield database


@contextlib.contextmanager
def new_sqlite(is_source: bool, folder: Path) -> Iterator[AnyDatabase]:
    yield SqliteDatabase(folder / ("source.db" if is_source else "target.db"))


Opener = Callable[[bool, Path], contextlib.AbstractContextManager[AnyDatabase]]
ENGINES: dict[str, Opener] = {
    "PostgreSQL": new_postgres,
    "MariaDB": new_mariadb,
    "SQLite": new_sqlite,
}


def contents(database: AnyDatabase) -> Sequence[Counter[Row]]:
    return [database.rows(table) for table in TABLES]


def time_pair(source_engine: str, target_engine: str, scale: float) -> Result:
    keys = scaled(50_000, scale)
    with (
        Home() as home,
        ENGINES[source_engine](True, home.path) as source,
        ENGINES[target_engine](False, home.path) as target,
    ):
        for database in (source, target):
            run_all(database, first_rows(keys))
            if isinstance(database, Database):
                database.execute("VACUUM ANALYZE")
        add_groups(home, source, target)
        run_all(source, backlog(keys, scaled(50_000, scale)), at_once=100)
        result = time_trailgate(home, target)
        if contents(source) != contents(target):
            raise RuntimeError(f"{source_engine} to {target_engine} left wrong rows")
        return result


def measure_pairs(runs: int, scale: float) -> Iterator[Figure]:
    """Two engines are set against the slower of their own pairs, and one against PostgreSQL's."""
    results = {
        (source, target): [time_pair(source, target, scale) for _ in range(runs)]
        for source, target in itertools.product(ENGINES, repeat=2)
    }
    for (source, target), ours in results.items():
        engines = [source, target] if source != target else ["PostgreSQL"]
        base = max(engines, key=lambda engine: summarise(results[engine, engine]).seconds)
        yield Figure(f"{source} to {target}", ours, f"{base} to {base}", results[base, base])
