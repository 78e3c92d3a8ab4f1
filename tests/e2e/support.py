"""Small tables, and ways to look at a home or a source, that several test files need."""

import re

import psycopg2.errors

from harness.lifetime import wait_until

NOTES = "CREATE TABLE notes (id integer PRIMARY KEY, note text)"
# With no key, a change that is applied twice cannot hide.
LEDGER = "CREATE TABLE ledger (entry integer, memo text)"


def write_ledger(database, transactions, rows_each=1, memo_bytes=10):
    """Numbers the entries on from the last."""
    last = database.value("SELECT coalesce(max(entry), 0) FROM ledger")
    for first in range(last + 1, last + 1 + transactions * rows_each, rows_each):
        database.execute(
            "INSERT INTO ledger SELECT n, rpad('', %s, md5(n::text))"
            " FROM generate_series(%s, %s) AS n",
            memo_bytes,
            first,
            first + rows_each - 1,
        )


def is_queuing_for_ledger(database):
    return database.value(
        "SELECT count(*) > 0 FROM pg_locks WHERE relation = 'ledger'::regclass AND NOT granted"
    )


def replicate_each(pipeline, *transactions):
    """The target must equal the source after each one."""
    for transaction in transactions:
        pipeline.source.execute(transaction)
        pipeline.replicate()


def slots(database):
    return database.column(
        "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"
    )


def idle_slot(database):
    """The database's one slot, once the server has noticed that its reader has gone."""
    (slot,) = slots(database)
    is_idle = "SELECT NOT active FROM pg_replication_slots WHERE slot_name = %s"
    wait_until(lambda: database.value(is_idle, slot), "the slot to be released")
    return slot


def warnings_about(home, group, subject):
    lines = home.report(group).splitlines()
    return [line for line in lines if "WARNING" in line and subject in line]


def apply_method(home, table, group="rep1"):
    """`folded` or `ordered`, from the one line of the report that says so."""
    (method,) = [
        found.group()
        for line in home.report(group).splitlines()
        if re.search(rf"\b{table}\b", line) and (found := re.search("folded|ordered", line))
    ]
    return method


def discards(home, group="rep1"):
    path = home.path / f"dirrpt/{group.upper()}.dsc"
    return path.read_bytes().decode() if path.exists() else ""


def is_blocked(database, statement="DELETE FROM notes WHERE false"):
    try:
        database.execute(statement)
    except psycopg2.errors.ReadOnlySqlTransaction:
        return True
    return False
