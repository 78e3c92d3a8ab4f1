"""The load Extract load1 and the load Replicat rload1, and ways to catch them half way."""

import contextlib

from harness.pipeline import CAPTURE_ALL, MAP_ALL
from support import LEDGER, write_ledger

LOAD_FILE = "./dirdat/ld"
# They are read in this order. A load that waits at the turnstile has written much, but not all.
THREE_TABLES = f"{LEDGER}; CREATE TABLE turnstile (n integer); CREATE TABLE visits (n integer)"
WAIT_AT_TURNSTILE = (
    f"{CAPTURE_ALL}\n"
    "TABLE public.turnstile, SQLPREDICATE 'WHERE pg_advisory_xact_lock_shared(1) IS NOT NULL';"
)


def write_load(pipeline, rules=CAPTURE_ALL, output=f"EXTFILE {LOAD_FILE}, PURGE", group="load1"):
    lines = [f"EXTRACT {group}", f"SOURCEDB {pipeline.source.url}", output, rules]
    pipeline.home.write_parameters(group, *lines)


def add_load(pipeline, rules=CAPTURE_ALL, output=f"EXTFILE {LOAD_FILE}, PURGE", group="load1"):
    write_load(pipeline, rules, output, group)
    pipeline.home.commands(f"ADD EXTRACT {group}, SOURCEISTABLE")


def add_special_run(pipeline, rules=f"EXTFILE {LOAD_FILE}\n{MAP_ALL}", group="rload1", target=None):
    pipeline.write_replicat(rules, group, target)
    pipeline.home.commands(f"ADD REPLICAT {group}, SPECIALRUN")


def run_tasks(home, *groups):
    for group in groups or ("load1", "rload1"):
        home.run("run", group)


def failure_of(home, group):
    return home.start(group).failure()


def fill_three_tables(pipeline):
    pipeline.create(THREE_TABLES)
    write_ledger(pipeline.source, 1, rows_each=3000, memo_bytes=1000)
    pipeline.source.execute("INSERT INTO turnstile VALUES (1); INSERT INTO visits VALUES (1), (1)")


def someone_waits(database, lock):
    return database.value(
        "SELECT count(*) > 0 FROM pg_locks WHERE NOT granted AND locktype = %s"
        " AND database = (SELECT oid FROM pg_database WHERE datname = current_database())",
        lock,
    )


@contextlib.contextmanager
def held_at_turnstile(home, source, group="load1"):
    with source.session() as keeper:
        keeper.execute("SELECT pg_advisory_lock(1)")
        load = home.start(group)
        home.wait_until(lambda: someone_waits(source, "advisory"), "the load to be half way")
        yield load


@contextlib.contextmanager
def held_at_visits(home, target, group):
    """Starts `group`, and keeps whoever applies its load from writing the last table."""
    with target.session() as keeper, keeper.transaction():
        keeper.execute("LOCK TABLE visits IN SHARE MODE")
        process = home.start(group)
        home.wait_until(lambda: someone_waits(target, "relation"), "the rows to be half applied")
        yield process
