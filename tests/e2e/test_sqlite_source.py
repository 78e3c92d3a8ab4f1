"""The life of a SQLite source: migrations, restores, trimming, and the application's locks."""

import contextlib
import shutil
import sqlite3
import time

import pytest

from harness.database import SqliteDatabase
from sqlite_files import MAP_FILE, file_pipeline
from support import LEDGER

ITEMS = "CREATE TABLE items (id INTEGER PRIMARY KEY, name)"


def numbers(count):
    return f"WITH n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {count})"


def rebuild(database, keep_triggers=False):
    """As SQLite's manual describes it, with a change to every row on the way."""
    triggers = database.column("SELECT sql FROM sqlite_schema WHERE tbl_name = 'items'")[1:]
    database.execute(
        f"BEGIN; {ITEMS.replace('items', 'next')};"
        "INSERT INTO next SELECT id, upper(name) FROM items WHERE id > 1;"
        "DROP TABLE items; ALTER TABLE next RENAME TO items;"
        f"{';'.join(triggers) if keep_triggers else ''}; COMMIT"
    )


def add_second_feed(pipeline, extract):
    """The trail bb of `extract`, and a Replicat that takes it to another file."""
    other = SqliteDatabase(pipeline.home.path / "other.db")
    other.execute(LEDGER)
    pipeline.home.write_parameters("rep2", "REPLICAT rep2", f"TARGETDB {other.url}", MAP_FILE)
    pipeline.home.commands(
        f"ADD EXTTRAIL ./dirdat/bb, EXTRACT {extract}", "ADD REPLICAT rep2, EXTTRAIL ./dirdat/bb"
    )
    return other


@pytest.mark.parametrize("keep_triggers", [False, True])
def test_a_rebuilt_table_is_sent_again(home, keep_triggers):
    pipeline = file_pipeline(home, ITEMS)
    pipeline.source.execute("INSERT INTO items VALUES (1, 'a'), (2, 'b')")
    pipeline.start()
    pipeline.wait_until_equal()

    rebuild(pipeline.source, keep_triggers)
    pipeline.source.execute("INSERT INTO items VALUES (1, 'c')")

    pipeline.wait_until_equal()
    assert "sent again" in home.report("ext1")


def test_a_large_rebuilt_table_stops_extract_until_add_trandata(home):
    pipeline = file_pipeline(home, ITEMS)
    rebuild(pipeline.source)
    pipeline.source.execute(f"{numbers(100_001)} INSERT INTO items SELECT i, NULL FROM n")

    assert "ADD TRANDATA main.items" in home.refusal("ext1")

    pipeline.source.execute("DELETE FROM items WHERE id > 5")
    pipeline.on_source("ADD TRANDATA main.items")
    pipeline.replicate()


def test_values_of_a_column_that_was_added_while_extract_was_away_arrive(home):
    pipeline = file_pipeline(home, f"{ITEMS}; CREATE TABLE tags (id, name)")
    for table in ("items", "tags"):
        pipeline.source.execute(f"INSERT INTO {table} VALUES (1, 'a'), (2, 'b'), (3, 'c')")
        pipeline.create(f"ALTER TABLE {table} ADD COLUMN stock INTEGER DEFAULT 5")
        pipeline.source.execute(
            f"UPDATE {table} SET stock = NULL WHERE id = 1; INSERT INTO {table} VALUES (4, 'd', 9);"
            f"UPDATE {table} SET stock = 7, id = 12 WHERE id = 2"
        )

    pipeline.replicate()
    assert "sent again" not in home.report("ext1")


def test_a_row_replaced_through_a_new_unique_index_does_not_stay_behind(home):
    pipeline = file_pipeline(home, ITEMS)
    pipeline.source.execute(
        "INSERT INTO items VALUES (1, 'a'); CREATE UNIQUE INDEX names ON items (name);"
        "REPLACE INTO items VALUES (2, 'a')"
    )
    pipeline.replicate()


def test_a_column_can_be_dropped_between_delete_and_add_trandata(home):
    pipeline = file_pipeline(home, ITEMS)
    pipeline.source.execute("INSERT INTO items VALUES (1, 'a')")
    pipeline.replicate()

    pipeline.on_source("DELETE TRANDATA items")
    pipeline.create("ALTER TABLE items DROP COLUMN name")
    pipeline.source.execute("INSERT INTO items VALUES (2)")
    assert "disabled" in pipeline.on_source("INFO TRANDATA items")
    pipeline.on_source("ADD TRANDATA items")

    pipeline.replicate()


def test_vacuum_and_a_renamed_column_lose_nothing(home):
    pipeline = file_pipeline(home, f"{ITEMS}; {LEDGER}")
    pipeline.source.execute("INSERT INTO ledger VALUES (1, 'a'), (2, 'b')")
    pipeline.create("ALTER TABLE items RENAME COLUMN name TO title")
    pipeline.source.execute("DELETE FROM ledger WHERE entry = 1; VACUUM")
    pipeline.source.execute("UPDATE ledger SET memo = 'c'")
    pipeline.replicate()
    assert "sent again" not in home.report("ext1")

    pipeline.source.execute("INSERT INTO items VALUES (1, 'a')")
    pipeline.replicate()


def test_a_new_table_with_rows_is_reported_until_add_trandata(home):
    pipeline = file_pipeline(home, ITEMS)
    pipeline.create(f"{LEDGER}; INSERT INTO ledger VALUES (1, 'a')")
    for _ in range(2):
        pipeline.catch_up()
        assert "main.ledger had rows" in home.report("ext1")

    pipeline.on_source("ADD TRANDATA ledger")
    pipeline.source.execute("INSERT INTO ledger VALUES (2, 'b')")
    pipeline.replicate()
    assert "had rows" not in home.report("ext1")


def test_a_new_table_s_earlier_rows_stop_a_target_that_lacks_them(home):
    pipeline = file_pipeline(home, ITEMS)
    pipeline.create(LEDGER)
    pipeline.source.execute("INSERT INTO ledger VALUES (1, 'a')")

    assert "before its capture began" in pipeline.replicat_failure()

    home.commands("RELOAD TABLE main.ledger, REPLICAT rep1")
    pipeline.source.execute("INSERT INTO ledger VALUES (2, 'b')")
    pipeline.replicate()


@pytest.mark.parametrize("running", [False, True])
def test_a_restored_file_is_a_gap_even_once_it_has_grown_again(home, running):
    pipeline = file_pipeline(home, LEDGER, journal="DELETE")
    backup = SqliteDatabase(home.path / "backup.db")
    shutil.copy(pipeline.source.path, backup.path)
    pipeline.source.execute("INSERT INTO ledger VALUES (1, 'lost')")
    home.catch_up("ext1")
    # Between two runs, as entries with the same number are told apart by their millisecond.
    backup.execute("INSERT INTO ledger VALUES (2, 'new'), (3, 'new')")
    pipeline.replicate()
    extract = home.start("ext1") if running else None
    if extract:
        pipeline.source.execute("INSERT INTO ledger VALUES (4, 'lost')")
        home.start("rep1")
        pipeline.wait_until_equal()

    backup.path.replace(pipeline.source.path)

    assert "restored or replaced" in (extract or home.start("ext1")).failure()


def test_changes_are_kept_for_the_slowest_extract_and_go_with_the_last(home):
    pipeline = file_pipeline(home, LEDGER)
    source = pipeline.source
    home.write_parameters(
        "ext2", "EXTRACT ext2", f"SOURCEDB {source.url}", "EXTTRAIL ./dirdat/bb", "TABLE ledger;"
    )
    home.commands("ADD EXTRACT ext2, TRANLOG, BEGIN NOW")
    other = add_second_feed(pipeline, "ext2")
    source.execute(f"{numbers(20_000)} INSERT INTO ledger SELECT i, 'secret' FROM n")

    pipeline.replicate()
    assert source.count("trailgate_change") > 20_000
    home.catch_up("ext2", "rep2")
    assert other.rows("ledger") == source.rows("ledger")
    assert source.query("SELECT v1, v2 FROM trailgate_change") == [(None, None)]

    pipeline.on_source("DELETE EXTRACT ext1", "DELETE EXTRACT ext2")
    source.execute("DELETE FROM ledger")
    assert source.count("trailgate_change") == 1
    pipeline.on_source("DELETE TRANDATA *")
    assert source.column("SELECT name FROM sqlite_schema") == ["ledger"]


def test_a_trail_that_is_ahead_of_another_gets_no_change_twice(home):
    # This reader keeps the log, so that a new trail starts where the Extract began.
    (home.path / "app.db").touch()
    home.commands("DBLOGIN SOURCEDB sqlite:app.db", "REGISTER EXTRACT idle")
    pipeline = file_pipeline(home, LEDGER)
    pipeline.source.execute("INSERT INTO ledger VALUES (1, 'a')")
    pipeline.replicate()

    pipeline.write_extract("TABLE ledger;\nEXTTRAIL ./dirdat/bb\nTABLE ledger;")
    other = add_second_feed(pipeline, "ext1")
    pipeline.source.execute("INSERT INTO ledger VALUES (2, 'b')")

    pipeline.replicate()
    home.catch_up("rep2")
    assert other.rows("ledger") == pipeline.source.rows("ledger")


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_waiting_extract_takes_no_lock_that_the_application_could_meet(home, journal):
    pipeline = file_pipeline(home, f"{LEDGER}; {ITEMS}", journal)
    pipeline.start()
    pipeline.source.execute("INSERT INTO ledger VALUES (1, 'a')")
    pipeline.wait_until_equal()

    with contextlib.closing(sqlite3.connect(pipeline.source.path, timeout=0)) as application:
        for _ in range(500):
            application.executescript("BEGIN EXCLUSIVE; DELETE FROM ledger; ROLLBACK")
            time.sleep(0.001)

    pipeline.source.execute("INSERT INTO ledger VALUES (2, 'b')")
    pipeline.wait_until_equal()


def test_a_backlog_is_read_in_little_memory_and_trimmed_while_extract_runs(home):
    pipeline = file_pipeline(home, LEDGER)
    pipeline.source.execute(
        f"{numbers(1500)} INSERT INTO ledger SELECT i, hex(zeroblob(50000)) FROM n"
    )
    extract = home.start("ext1")

    home.wait_until(lambda: pipeline.source.count("trailgate_change") == 1, "the trim")

    assert extract.peak_memory_bytes() < 100_000_000
    assert sum(path.stat().st_size for path in home.trail_files()) > 150_000_000


@pytest.mark.parametrize(
    "argument, cause",
    [
        ("missing", "has no table missing"),
        ("recent", "views and virtual tables cannot be captured"),
        ("items, USERNAME", "SQLite has no users"),
        ("items, COLS (nme)", "has no column"),
        ("hidden", "columns named rowid"),
    ],
)
def test_what_cannot_be_captured_is_refused_with_no_change(home, sqlite, argument, cause):
    sqlite.execute(f"{ITEMS}; CREATE VIEW recent AS SELECT 1")
    sqlite.execute("CREATE TABLE hidden (rowid, _rowid_, oid)")

    shell = home.start_commands(f"DBLOGIN SOURCEDB {sqlite.url}", f"ADD TRANDATA {argument}")

    assert cause in shell.expect_exit(1).output()
    assert sqlite.count("sqlite_schema") == 3
