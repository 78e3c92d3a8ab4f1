"""One run of one workload, on new servers."""

from bench.contenders import FINISH_LINE, Contender, Result, Subscriber, Trailgate
from bench.workloads import Workload
from harness.database import Database, run_client
from harness.home import Home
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


def restore(dump: bytes, server: Server, name: str) -> Database:
    database = server.create_database(name)
    options = ["--no-psqlrc", "--set=ON_ERROR_STOP=1"]
    run_client(postgres_program("psql"), *options, database.url, stdin=dump)
    database.execute("VACUUM ANALYZE")
    return database


def write_backlog(workload: Workload, source: Database, scale: float) -> None:
    # This shortens the wait for the load generators, and leaves the same log.
    source.execute(f"ALTER DATABASE {source.name} SET synchronous_commit = off")
    workload.write_backlog(source, scale)
    source.execute(f"ALTER DATABASE {source.name} RESET synchronous_commit")
    source.execute(f"INSERT INTO {FINISH_LINE} VALUES (1)")


def check_targets(source: Database, contenders: list[Contender]) -> None:
    for table in source.tables():
        wanted = source.digest(table)
        for contender in contenders:
            if contender.target.digest(table) != wanted:
                raise RuntimeError(f"{contender.name} left {table} different from the source")


def race(workload: Workload, scale: float, trailgate_first: bool) -> dict[str, Result]:
    """Returns each contender's result by its name."""
    with Server(SETTINGS) as source_server, Server(SETTINGS) as target_server, Home() as home:
        source = source_server.create_database("source")
        workload.prepare(source, scale)
        source.execute(f"CREATE TABLE {FINISH_LINE} (id integer PRIMARY KEY)")
        source.execute("VACUUM ANALYZE")
        dump = run_client(postgres_program("pg_dump"), source.url)

        contenders: list[Contender] = [
            Trailgate(source, restore(dump, target_server, "ours"), home)
        ]
        if workload.with_subscriber:
            contenders.append(Subscriber(source, restore(dump, target_server, "peer")))
        write_backlog(workload, source, scale)

        results = {}
        for contender in contenders if trailgate_first else reversed(contenders):
            source_server.admin.execute("CHECKPOINT")
            target_server.admin.execute("CHECKPOINT")
            results[contender.name] = contender.catch_up()
        check_targets(source, contenders)
        return results
