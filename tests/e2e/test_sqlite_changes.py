"""Whatever an application does to the rows of a SQLite file, another file ends the same."""

import contextlib
import random
import sqlite3

import pytest

from harness.database import SqliteDatabase
from sqlite_files import MAP_FILE, file_pipeline

ORDERED = f"NOBATCHSQL\n{MAP_FILE}"

DECLARED_TYPES = ["", "INTEGER", "REAL", "TEXT", "BLOB", "DECIMAL(10,2)", "BOOLEAN", "DATETIME"]
VALUES = [
    *[None, 0, 1, 2, -(2**63), 2**63 - 1, 2**53 + 1],
    *[1.0, 0.1, 0.1 + 0.2, 5e-324, 1.7976931348623157e308, 1e23, -(2.0**63), float("inf")],
    *["", "1", "1.0", "007", "t", "NaN", "Infinity", r"\x00", "a\0b", "é😀", "2024-02-29T10:00Z"],
    *[b"", b"1", b"\0\xff", b"\xfftext:1"],
]

COLLIDING_TABLES = """
CREATE TABLE plain (id INTEGER PRIMARY KEY, a UNIQUE, b UNIQUE, c);
CREATE TABLE keyless (id, a, b UNIQUE, c);
CREATE TABLE clustered (id, a TEXT COLLATE NOCASE, b, c UNIQUE, PRIMARY KEY (a, id)) WITHOUT ROWID;
CREATE TABLE computed (id INT PRIMARY KEY, a, b, c, sum AS (b + c) UNIQUE);
CREATE UNIQUE INDEX folded ON computed (lower(a) DESC, /* ) */ id % 2) WHERE computed.c > 1;
CREATE TABLE "new" (
    id INTEGER PRIMARY KEY, a ANY, b INT NOT NULL DEFAULT 3 UNIQUE ON CONFLICT REPLACE, c ANY
) STRICT;
CREATE TABLE tree (id INTEGER PRIMARY KEY, a UNIQUE, b REFERENCES tree ON DELETE SET NULL, c UNIQUE)
"""


def random_statement(chance):
    table = chance.choice(["plain", "keyless", "clustered", "computed", '"new"', "tree"])
    letter = chance.choice(["'x'", "'X'", "'y'", "'z'", "NULL"])
    key, other = chance.randrange(8), chance.randrange(8)
    number = chance.choice(["NULL", *"012345"])
    row = f"INTO {table} (id, a, b, c) VALUES ({key}, {letter}, {number}, {other})"
    change = chance.choice([f"id = {other}", f"a = {letter}", f"b = {number}", "c = (c + 1) % 6"])
    conflict = chance.choice(["REPLACE", "REPLACE", "IGNORE", "FAIL", "ABORT"])
    return chance.choice(
        [
            f"INSERT OR {conflict} {row}",
            f"INSERT OR {conflict} {row}, ({other}, 'y', {key}, {number})",
            f"INSERT {row} ON CONFLICT DO UPDATE SET {change}",
            f"UPDATE OR {conflict} {table} SET {change} WHERE id IN ({key}, {key + 1})",
            f"DELETE FROM {table} WHERE id = {key}",
        ]
    )


def test_each_value_keeps_its_storage_class_in_a_column_of_any_type(home):
    columns = ", ".join(f"c{index} {kind}" for index, kind in enumerate(DECLARED_TYPES))
    pipeline = file_pipeline(
        home,
        f"CREATE TABLE keyed (id INTEGER PRIMARY KEY, {columns});"
        f"CREATE TABLE keyless ({columns}); CREATE TABLE strict (value ANY) STRICT",
    )
    places = ", ".join(["?1"] * len(DECLARED_TYPES))
    with pipeline.source as source:
        for value in VALUES:
            source.execute(f"INSERT INTO keyed VALUES (NULL, {places})", value)
            source.execute(f"INSERT INTO keyless VALUES ({places})", value)
            source.execute("INSERT INTO strict VALUES (?)", value)
        source.execute("INSERT INTO strict VALUES (CAST(x'ff746578743a31' AS TEXT))")
    pipeline.replicate()

    # The row of 1.0 must go, and that of 1 must stay, though SQLite takes them for equal.
    pipeline.source.execute(
        "UPDATE keyed SET id = -id; DELETE FROM keyless WHERE typeof(c0) <> 'integer';"
        "DELETE FROM strict WHERE typeof(value) <> 'integer'"
    )
    pipeline.replicate()
    assert pipeline.target.count("strict") == 6


@pytest.mark.parametrize("recursive", ["OFF", "ON"])
def test_rows_that_replace_pushes_out_are_deleted_once(home, recursive):
    pipeline = file_pipeline(home, COLLIDING_TABLES, rules=ORDERED)
    chance = random.Random(recursive)
    with pipeline.source as source:
        source.execute(f"PRAGMA recursive_triggers = {recursive}; PRAGMA foreign_keys = ON")
        for _ in range(4000):
            with contextlib.suppress(sqlite3.IntegrityError):
                source.execute(random_statement(chance))

    pipeline.replicate()
    assert all(pipeline.target.count(table) > 0 for table in pipeline.source.tables())


def test_cascades_arrive_even_where_they_return_to_the_row_that_set_them_off(home):
    pipeline = file_pipeline(
        home,
        "CREATE TABLE node (id INTEGER PRIMARY KEY,"
        " parent REFERENCES node ON UPDATE CASCADE ON DELETE CASCADE,"
        " owner REFERENCES node ON UPDATE SET NULL ON DELETE SET NULL);"
        "CREATE TABLE leaf (node REFERENCES node ON UPDATE CASCADE ON DELETE CASCADE)",
        rules=ORDERED,
    )
    pipeline.source.execute(
        "PRAGMA foreign_keys = ON;"
        "INSERT INTO node VALUES (1, 1, 1), (2, 1, 1), (3, 2, 1), (4, 4, 3), (5, 1, 5);"
        "INSERT INTO leaf VALUES (1), (1), (3), (4);"
        "UPDATE node SET id = id + 10; REPLACE INTO node VALUES (12, 11, NULL)"
    )

    pipeline.replicate()
    assert pipeline.target.column("SELECT id FROM node") == [11, 12, 14, 15]


@pytest.mark.parametrize("when", ["before ADD TRANDATA", "later"])
def test_a_trigger_of_the_application_may_change_the_same_row_again(home, when):
    table = "CREATE TABLE notes (id INTEGER PRIMARY KEY, note, edits DEFAULT 0);"
    triggers = "".join(
        f"CREATE TRIGGER count_{event[:6]} AFTER {event} ON notes BEGIN"
        " UPDATE notes SET edits = edits + 1 WHERE id = NEW.id; END;"
        for event in ("INSERT", "UPDATE OF note")
    )
    pipeline = file_pipeline(home, table if when == "later" else table + triggers)
    if when == "later":
        pipeline.source.execute(triggers)

    for number in (1, 2):
        pipeline.source.execute(
            f"INSERT INTO notes (id) VALUES ({number}); UPDATE notes SET note = 'edited'"
        )
        pipeline.replicate()

    assert pipeline.target.column("SELECT edits FROM notes") == [3, 2]
    assert ("sent again" in "".join(map(repr, home.processes))) == (when == "later")


def test_what_a_replicat_writes_to_a_file_can_be_captured_from_it(home):
    table = "CREATE TABLE notes (id INTEGER PRIMARY KEY, note)"
    pipeline = file_pipeline(home, table)
    last = SqliteDatabase(home.path / "last.db")
    last.execute(table)
    home.write_parameters(
        "ext2", "EXTRACT ext2", "SOURCEDB sqlite:copy.db", "EXTTRAIL ./dirdat/bb", "TABLE *;"
    )
    home.write_parameters("rep2", "REPLICAT rep2", "TARGETDB sqlite:last.db", MAP_FILE)
    home.commands(
        "ADD EXTRACT ext2, TRANLOG, BEGIN NOW",
        "ADD EXTTRAIL ./dirdat/bb, EXTRACT ext2",
        "ADD REPLICAT rep2, EXTTRAIL ./dirdat/bb",
    )
    pipeline.source.execute("INSERT INTO notes VALUES (1, 1), (2, 2)")
    pipeline.source.execute("DELETE FROM notes WHERE id = 1")

    home.catch_up("ext1", "rep1", "ext2", "rep2")

    assert last.query("SELECT * FROM notes") == [(2, 2)]


def test_a_table_may_be_nearly_as_wide_as_sqlite_allows(home):
    columns = ", ".join(f"c{number}" for number in range(1995))
    pipeline = file_pipeline(home, f"CREATE TABLE wide (id INTEGER PRIMARY KEY, {columns})")
    pipeline.source.execute(
        "INSERT INTO wide (id, c1994) VALUES (1, 'a'); REPLACE INTO wide (id, c0) VALUES (1, 'b')"
    )
    pipeline.replicate()
    assert pipeline.target.query("SELECT c0, c1994 FROM wide") == [("b", None)]


def test_a_partial_index_is_not_computed_for_rows_outside_it(home):
    pipeline = file_pipeline(
        home,
        "CREATE TABLE docs (id INTEGER PRIMARY KEY, kind TEXT, body TEXT);"
        "CREATE UNIQUE INDEX keys ON docs (json_extract(body, '$.k')) WHERE kind = 'json'",
    )
    pipeline.source.execute(
        """INSERT INTO docs VALUES (1, 'json', '{"k":1}'), (2, 'plain', 'hello');"""
        "UPDATE docs SET body = 'goodbye' WHERE id = 2;"
        """REPLACE INTO docs VALUES (3, 'json', '{"k":1}')"""
    )

    pipeline.replicate()
    assert pipeline.target.column("SELECT id FROM docs ORDER BY id") == [2, 3]


def test_an_index_may_have_a_text_in_double_quotes(home):
    pipeline = file_pipeline(
        home,
        "CREATE TABLE users (id INTEGER PRIMARY KEY, mail TEXT, state TEXT);"
        'CREATE UNIQUE INDEX mails ON users ("mail" || "!") WHERE "state" = "active"',
    )
    # Replicat's connection takes no such texts, so it meets the triggers as strict applications do.
    home.write_parameters(
        "ext2", "EXTRACT ext2", "SOURCEDB sqlite:copy.db", "EXTTRAIL ./dirdat/bb", "TABLE *;"
    )
    home.commands("ADD EXTRACT ext2, TRANLOG, BEGIN NOW", "ADD EXTTRAIL ./dirdat/bb, EXTRACT ext2")
    home.catch_up("ext2")
    pipeline.source.execute("REPLACE INTO users VALUES (1, 'a', 'active'), (2, 'a', 'active')")

    pipeline.replicate()
    assert pipeline.target.column("SELECT id FROM users") == [2]


def test_a_partial_index_judges_a_new_row_as_it_does_a_stored_one(home):
    conditions = ["n = '1'", "word = 'YES'", "digits = 1", "id > 0", "{}.n = 1", "twice = 2"]
    tables = {f"t{number}": condition for number, condition in enumerate(conditions)}
    pipeline = file_pipeline(
        home,
        "".join(
            f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, a, n INTEGER DEFAULT 1,"
            " word TEXT COLLATE NOCASE NOT NULL DEFAULT 'yes', digits TEXT DEFAULT '1',"
            " twice AS (n * 2));"
            f"CREATE UNIQUE INDEX {table}_a ON {table} (a) WHERE {condition.format(table)};"
            for table, condition in tables.items()
        ),
    )
    for table in tables:
        pipeline.source.execute(
            f"INSERT INTO {table} (a) VALUES (1), (2); REPLACE INTO {table} (a) VALUES (1);"
            f"UPDATE OR REPLACE {table} SET a = 1 WHERE a = 2"
        )

    pipeline.replicate()
    assert all(pipeline.target.count(table) == 1 for table in tables)


@pytest.mark.parametrize("table, action", [("counters", "UPDATE SET n = 1"), ("users", "NOTHING")])
def test_a_replaced_row_is_deleted_however_many_upserts_its_cascade_makes(home, table, action):
    pipeline = file_pipeline(
        home,
        "CREATE TABLE users (id INTEGER PRIMARY KEY, name TEXT UNIQUE, n);"
        "CREATE TABLE counters (id INTEGER PRIMARY KEY, name TEXT UNIQUE, n);"
        "CREATE TABLE posts (author REFERENCES users ON DELETE CASCADE)",
    )
    pipeline.source.execute(
        f"CREATE TRIGGER tally AFTER DELETE ON posts BEGIN INSERT INTO {table}"
        f" VALUES (9, 'gone', 0) ON CONFLICT (id) DO {action}; END"
    )
    pipeline.replicate()
    pipeline.source.execute(
        "PRAGMA foreign_keys = ON; INSERT INTO users VALUES (1, 'a', 0), (9, 'gone', 0);"
        f"INSERT INTO posts VALUES {', '.join(['(1)'] * 30)};"
        "REPLACE INTO users VALUES (2, 'a', 0)"
    )

    pipeline.replicate()
    assert pipeline.target.column("SELECT id FROM users ORDER BY id") == [2, 9]


def test_every_victim_of_a_replace_is_deleted_whatever_is_noted_in_between(home):
    upsert = "INSERT INTO {0} VALUES ({1}, {1}, {1}, 0) ON CONFLICT (id) DO {2};"
    touch = "UPDATE {0} SET n = n + 1 WHERE id = 100;"
    triggers = {
        "ignoring": "AFTER DELETE ON {0}_posts BEGIN " + upsert,
        "counting": "AFTER DELETE ON {0}_posts BEGIN " + upsert.replace("{2}", "UPDATE SET n = 1"),
        "touching": "AFTER DELETE ON {0}_posts BEGIN " + upsert + touch,
        "touched": "BEFORE DELETE ON {0}_posts BEGIN " + touch + upsert,
        "early": "BEFORE INSERT ON {0} WHEN NEW.id = 9 BEGIN INSERT INTO {0}"
        " SELECT * FROM {0} WHERE id >= 100 ON CONFLICT (id) DO NOTHING;",
    }
    pipeline = file_pipeline(
        home,
        "".join(
            f"CREATE TABLE {name} (id INTEGER PRIMARY KEY, a UNIQUE, b UNIQUE, n);"
            f"CREATE TABLE {name}_posts (author REFERENCES {name} ON DELETE CASCADE, reader);"
            for name in triggers
        ),
    )
    for name, trigger in triggers.items():
        body = trigger.format(name, "OLD.reader", "NOTHING")
        pipeline.source.execute(f"CREATE TRIGGER {name}_trigger {body} END")
    pipeline.replicate()
    users = ", ".join(f"({n}, {n}, {n}, 0)" for n in [1, 2, *range(100, 140)])
    for name in triggers:
        pipeline.source.execute(
            f"PRAGMA foreign_keys = ON; INSERT INTO {name} VALUES {users};"
            f"INSERT INTO {name}_posts SELECT a.id, b.id FROM {name} a, {name} b"
            " WHERE a.id < 3 AND b.id >= 100;"
            f"REPLACE INTO {name} VALUES (9, 1, 2, 0)"
        )

    pipeline.replicate()
    for name in triggers:
        assert pipeline.target.column(f"SELECT id FROM {name} WHERE id < 100") == [9]


def test_an_index_may_depend_on_a_rowid_that_is_yet_to_be_given(home):
    conditions = ["id > 2", "rowid > 2", "main.{}.id > 2", "_rowid_ NOT IN (1, '2')"]
    tables = {f"t{number}": condition for number, condition in enumerate(conditions)}
    pipeline = file_pipeline(
        home,
        "".join(
            f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, body TEXT);"
            f"CREATE UNIQUE INDEX {table}_k ON {table} (json_extract(body, '$.k'))"
            f" WHERE {condition.format(table)};"
            for table, condition in tables.items()
        )
        + "CREATE TABLE counted (id INTEGER PRIMARY KEY AUTOINCREMENT, body TEXT);"
        "CREATE UNIQUE INDEX counted_k ON counted (json_extract(body, '$.k')) WHERE id IN (3, 4);"
        "CREATE TABLE halves (id INTEGER PRIMARY KEY); CREATE UNIQUE INDEX half ON halves (id / 2)",
    )
    for table in [*tables, "counted"]:
        pipeline.source.execute(
            f"INSERT INTO {table} (body) VALUES ('no'), ('json'); UPDATE {table} SET body = 'nor';"
            f"""REPLACE INTO {table} (body) VALUES ('{{"k":1}}'), ('{{"k":1}}')"""
        )
    pipeline.source.execute(
        "DELETE FROM counted WHERE id > 2; INSERT INTO counted (body) VALUES ('outside');"
        "REPLACE INTO halves VALUES (NULL), (NULL), (NULL)"
    )

    pipeline.replicate()
    for table in tables:
        assert pipeline.target.column(f"SELECT id FROM {table} ORDER BY id") == [1, 2, 4]
    assert pipeline.target.column("SELECT id FROM halves ORDER BY id") == [1, 3]
