"""`trailgate sync --history`."""

from support import LEDGER, NOTES
from syncing import differing_tables, follow, sync

IN_ORDER = "ORDER BY tg_csn, tg_position, tg_image DESC"


def test_opens_with_the_loaded_rows_and_keeps_every_version(home, source, target):
    source.execute(f"{NOTES}; INSERT INTO notes VALUES (1, 'loaded'), (2, 'loaded')")
    sync(home, source, target, "--history")
    source.execute("UPDATE notes SET note = 'new' WHERE id = 1; DELETE FROM notes WHERE id = 2")
    source.execute("UPDATE notes SET id = 3")
    source.execute("TRUNCATE notes; INSERT INTO notes VALUES (4, 'last')")
    sync(home, source, target, "--history")

    assert differing_tables(source, target) == []
    versions = f"SELECT tg_operation, tg_image, id, note FROM notes_history {IN_ORDER}"
    assert target.query(versions) == [
        ("INSERT", "AFTER", 1, "loaded"),
        ("INSERT", "AFTER", 2, "loaded"),
        ("SQL COMPUPDATE", "BEFORE", 1, "loaded"),
        ("SQL COMPUPDATE", "AFTER", 1, "new"),
        ("DELETE", "BEFORE", 2, "loaded"),
        ("SQL COMPUPDATE", "BEFORE", 1, "new"),
        ("PK UPDATE", "AFTER", 3, "new"),
        ("TRUNCATE", "AFTER", None, None),
        ("INSERT", "AFTER", 4, "last"),
    ]
    is_recent = "abs(extract(epoch FROM now()::timestamp - tg_committed_at)) < 600"
    assert target.value(f"SELECT bool_and({is_recent}) FROM notes_history")


def test_gives_a_later_table_its_history(home, source, target):
    source.execute(NOTES)
    process = follow(home, source, target, "--history")
    source.execute(f"{LEDGER}; INSERT INTO ledger VALUES (1, 'first')")
    home.wait_until(lambda: not differing_tables(source, target), "the new table")
    process.stop()
    sync(home, source, target, "--history")
    source.execute("UPDATE ledger SET memo = 'second'")
    sync(home, source, target, "--history")
    assert target.column(f"SELECT memo FROM ledger_history {IN_ORDER}") == [
        "first",
        "first",
        "second",
    ]


def test_finds_other_names_where_the_usual_ones_will_not_do(home, source, target):
    long_a, long_b = "é" * 30 + "_a", "é" * 30 + "_b"
    tables = ["orders", "orders_history", f'"{long_a}"', f'"{long_b}"', r'"${Odd}\x41"']
    for table in tables[:-1]:
        source.execute(f"CREATE TABLE {table} (n integer PRIMARY KEY)")
    source.execute(f"CREATE TABLE {tables[-1]} (n integer PRIMARY KEY, tg_csn text DEFAULT 'own')")
    for n in range(2):
        for table in tables:
            source.execute(f"INSERT INTO {table} VALUES ({n})")
        sync(home, source, target, "--history")

    assert differing_tables(source, target) == []
    assert len(target.tables()) == 10
    short = "é" * 27
    for history in ["orders_history2", "orders_history_history", f"{short}_history2"]:
        assert target.column(f'SELECT n FROM "{history}" {IN_ORDER}') == [0, 1]
    odd = target.column(r'SELECT tg_csn FROM "${Odd}\x41_history" ORDER BY tg2_csn')
    assert odd == ["own", "own"]
