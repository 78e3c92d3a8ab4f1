"""A source that keeps changing while a test works, and a load that can be held up."""

import contextlib
import random
import threading

ACCOUNTS = "CREATE TABLE {0} (id int PRIMARY KEY, balance bigint NOT NULL, note text)"
EVENTS = "CREATE TABLE {0} (kind int, amount int)"


def fill(database, accounts, events, rows):
    database.execute(
        f"INSERT INTO {accounts} SELECT i, 0, repeat('n', i % 50)"
        f" FROM generate_series(1, {rows}) i;"
        f"INSERT INTO {events} SELECT i % 7, i % 3 FROM generate_series(1, {rows}) i"
    )


def change(accounts, events, rng):
    """Any of these shows if it is applied twice, or not at all."""
    key = rng.randrange(1, 200)
    return (
        f"UPDATE {accounts} SET balance = balance + 1 WHERE id = {key};"
        f"DELETE FROM {accounts} WHERE id = {key + 200};"
        f"INSERT INTO {accounts} VALUES ({rng.randrange(201, 400)}, 1) ON CONFLICT DO NOTHING;"
        f"INSERT INTO {events} VALUES ({key % 7}, 1), ({key % 7}, 1);"
        f"DELETE FROM {events} WHERE ctid = (SELECT ctid FROM {events} LIMIT 1)"
    )


@contextlib.contextmanager
def writing(database, *pairs):
    """Each pair names an ACCOUNTS and an EVENTS table. A failed write fails the test."""
    done = threading.Event()
    failures = []

    def write():
        rng = random.Random(1)
        try:
            with database.session() as session:
                while not done.wait(0.004):
                    session.execute(";".join(change(*pair, rng) for pair in pairs))
        except Exception as failure:
            failures.append(failure)

    thread = threading.Thread(target=write)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
    assert not failures


def stall(pipeline, cleanup, table):
    """A load of `table` waits, under its snapshot, until the returned session commits."""
    pipeline.target.execute(
        "CREATE FUNCTION gate() RETURNS boolean LANGUAGE sql"
        " AS 'SELECT pg_advisory_xact_lock_shared(1) IS NOT NULL';"
        f"ALTER TABLE {table} ADD CHECK (public.gate())"
    )
    gate = cleanup.enter_context(pipeline.target.session())
    gate.execute("BEGIN; SELECT pg_advisory_xact_lock(1)")
    return gate


def wait_at_gate(pipeline):
    waiting = "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory' AND NOT granted"
    pipeline.home.wait_until(lambda: pipeline.target.value(waiting), "the load to begin")
