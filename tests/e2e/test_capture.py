"""Extract takes exactly what was committed, in commit order, and keeps its slot honest."""

import pytest

from harness.pipeline import Pipeline
from harness.server import Server
from support import LEDGER, NOTES, idle_slot, replicate_each, slots, write_ledger

pytestmark = pytest.mark.all_versions


def test_only_committed_work_arrives(pipeline, source, target):
    pipeline.create(NOTES)
    pipeline.add_groups()
    source.execute("BEGIN; INSERT INTO notes VALUES (1, 'rolled back'); ROLLBACK")
    source.execute(
        "BEGIN; INSERT INTO notes VALUES (2, 'kept'); SAVEPOINT s;"
        "INSERT INTO notes VALUES (3, 'undone'); ROLLBACK TO s;"
        "INSERT INTO notes VALUES (4, 'kept'); COMMIT"
    )

    pipeline.catch_up()

    assert target.column("SELECT id FROM notes ORDER BY id") == [2, 4]


def test_a_transaction_that_is_open_across_a_restart_arrives_after_later_ones(
    pipeline, source, target
):
    pipeline.create(NOTES)
    pipeline.add_groups()
    with source.session() as slow, slow.transaction():
        slow.execute("INSERT INTO notes VALUES (1, 'begun first')")
        replicate_each(pipeline, "INSERT INTO notes VALUES (2, 'committed first')")
        slow.execute("UPDATE notes SET note = 'changed last' WHERE id = 2")

    pipeline.catch_up()

    assert target.rows("notes") == {(1, "begun first"): 1, (2, "changed last"): 1}


def test_a_column_added_on_both_sides_is_replicated(pipeline):
    pipeline.create(NOTES)
    pipeline.add_groups()
    pipeline.source.execute("INSERT INTO notes VALUES (1, 'two columns')")
    pipeline.create("ALTER TABLE notes ADD author text")

    replicate_each(pipeline, "INSERT INTO notes VALUES (2, 'three columns', 'me')")


def test_until_caught_up_includes_an_asynchronous_commit(home, target):
    with Server({"wal_writer_delay": "10s"}) as server, server.create_database("a") as source:
        pipeline = Pipeline(home, source, target)
        pipeline.create(LEDGER)
        pipeline.add_groups()
        source.execute("ALTER DATABASE a SET synchronous_commit = off")
        source.execute("SET synchronous_commit = off")

        # The server may happen to flush one commit at once, but not each of them.
        for committed in range(1, 4):
            write_ledger(source, transactions=1)
            pipeline.catch_up()
            assert target.count("ledger") == committed


def test_the_slot_advances_while_the_captured_tables_are_idle(
    pipeline, home, source, source_server, new_database
):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    elsewhere = new_database(source_server)
    extract = home.start("ext1")
    elsewhere.execute(LEDGER)
    write_ledger(elsewhere, transactions=10, rows_each=1000)
    end = source.value("SELECT pg_current_wal_flush_lsn()")
    has_passed = "SELECT confirmed_flush_lsn >= %s FROM pg_replication_slots WHERE slot_name = %s"
    (slot,) = slots(source)

    home.wait_until(lambda: source.value(has_passed, end, slot), "the slot to advance")

    # Its own advance must not look like someone else's.
    extract.kill()
    replicate_each(pipeline, "INSERT INTO ledger VALUES (1, 'after the quiet')")


@pytest.mark.parametrize("has_run", [False, True], ids=["before its first run", "later"])
@pytest.mark.parametrize(
    "interference",
    ["pg_drop_replication_slot(%s)", "pg_replication_slot_advance(%s, pg_current_wal_lsn())"],
    ids=["dropped", "advanced"],
)
def test_extract_stops_if_someone_else_took_log_from_its_slot(
    pipeline, home, source, interference, has_run
):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    if has_run:
        replicate_each(pipeline, "INSERT INTO ledger VALUES (1, 'captured')")
    write_ledger(source, transactions=3)
    slot = idle_slot(source)
    source.execute(f"SELECT {interference}", slot)

    assert slot in home.start("ext1").failure()
