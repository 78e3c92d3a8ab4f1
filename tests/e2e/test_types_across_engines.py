"""Tables that are made in another engine, and values that it cannot hold."""

import datetime
import decimal
import re

import pytest

from harness.database import SqliteDatabase
from harness.pipeline import Pipeline
from syncing import refusal, sync

SHOP = """
CREATE TABLE people (id serial PRIMARY KEY, name text NOT NULL DEFAULT 'it''s' UNIQUE,
                     cash numeric DEFAULT 1.50, alive boolean DEFAULT true, CHECK (cash > 0));
CREATE TABLE pets (id bigint PRIMARY KEY, owner int REFERENCES people ON DELETE CASCADE);
CREATE INDEX ON pets (owner);
INSERT INTO people (name, cash) VALUES ('007', 0.12345678901234567890123)
"""

ODD_ROWS = """
SET sql_mode = 'ALLOW_INVALID_DATES';
CREATE TABLE odd (id int PRIMARY KEY, day date, seen datetime NOT NULL, note text);
INSERT INTO odd VALUES (1, '0000-00-00', '2020-00-15 10:00:00', 'a\\0b'),
                       (2, '2021-02-30', '2020-02-29 00:00:00', 'fine')
"""


def test_sqlite_gets_keys_indexes_defaults_and_exact_values(home, source, sqlite):
    source.execute(SHOP)

    said = sync(home, source, sqlite)

    sqlite.execute("INSERT INTO people DEFAULT VALUES")
    assert sqlite.query("SELECT * FROM people") == [
        (1, "007", "0.12345678901234567890123", 1),
        (2, "it's", "1.50", 1),
    ]
    assert sqlite.query("SELECT \"table\", on_delete FROM pragma_foreign_key_list('pets')") == [
        ("people", "CASCADE")
    ]
    assert sqlite.query("SELECT name, \"unique\" FROM pragma_index_list('people')") == [
        ("people_name_key", 1)
    ]
    assert "check people_cash_check" in said


def test_sqlite_to_sqlite_keeps_the_statements(home, sqlite):
    origin = SqliteDatabase(home.path / "origin.db")
    origin.execute(
        "CREATE TABLE words (word TEXT PRIMARY KEY COLLATE NOCASE, n ANY CHECK (n <> 0))"
        " STRICT, WITHOUT ROWID; CREATE INDEX few ON words (lower(word) DESC) WHERE n < 3;"
        "INSERT INTO words VALUES ('a', '1')"
    )

    sync(home, origin, sqlite)

    bodies = (
        "SELECT name, substr(sql, instr(sql, '(')) FROM sqlite_schema"
        " WHERE name IN ('words', 'few') ORDER BY name"
    )
    assert sqlite.query(bodies) == origin.query(bodies)
    assert sqlite.query("SELECT * FROM words") == [("a", "1")]


def test_postgresql_gets_types_that_hold_mysqls_widest_values(home, mysql_source, target):
    mysql_source.execute(
        "CREATE TABLE wide (id bigint unsigned AUTO_INCREMENT PRIMARY KEY, flag tinyint(1),"
        " lap time(1), bits bit(64), year year, tags set('a', 'b'),"
        " day date DEFAULT '2020-01-02', KEY by_flag (flag))"
    )
    insert = "INSERT INTO wide VALUES ({}, 2, '-838:59:58.5', ~0, 2155, 'a,b', '1000-01-01')"
    mysql_source.execute(insert.format(2**64 - 3))
    sync(home, mysql_source, target)
    mysql_source.execute(insert.format(2**64 - 2))
    sync(home, mysql_source, target)

    rest = (2, "-838:59:58.5", decimal.Decimal(2**64 - 1), 2155, "a,b")
    assert target.query("SELECT id, flag, lap::text, bits, year, tags FROM wide ORDER BY id") == [
        (2**64 - 3, *rest),
        (2**64 - 2, *rest),
    ]
    assert target.query("INSERT INTO wide DEFAULT VALUES RETURNING id, day") == [
        (1, datetime.date(2020, 1, 2))
    ]
    assert target.value("SELECT to_regclass('wide_by_flag')") is not None


def test_zero_dates_and_nuls_are_raised_first_and_then_replaced(home, mysql_source, target):
    for statement in ODD_ROWS.split(";"):
        mysql_source.execute(statement)

    said = refusal(home, mysql_source, target)
    assert "odd.day (2 rows)" in said and "odd.seen (1 row)" in said and "odd.note (1 row)" in said
    assert target.tables() == []

    rules = ("--replace-bad-date", "null", "--replace-bad-char", "escape")
    said = sync(home, mysql_source, target, *rules)
    assert "odd: 4." in said
    mysql_source.execute("UPDATE odd SET note = 'c\\0' WHERE id = 2")
    sync(home, mysql_source, target)

    assert target.query("SELECT day, seen::text, note FROM odd ORDER BY id") == [
        (None, "0001-01-01 10:00:00", r"a\x00b"),
        (None, "2020-02-29 00:00:00", r"c\x00"),
    ]
    assert re.search(r"replacements: +2\n", home.report("rep1"))


@pytest.mark.parametrize(
    "values, rule, wanted",
    [
        ("'0000-00-00', ''", "REPLACEBADDATE '1970-01-01'", ("1970-01-01", "")),
        ("NULL, 'a\\0b'", "REPLACEBADCHAR SKIP", (None, "ab")),
    ],
)
def test_a_later_bad_value_names_its_row_and_its_rule(
    home, mysql_source, target, values, rule, wanted
):
    mysql_source.execute("SET sql_mode = ''")
    mysql_source.execute("CREATE TABLE odd (id int PRIMARY KEY, day date, note text)")
    target.execute("CREATE TABLE odd (id int PRIMARY KEY, day date, note text)")
    pipeline = Pipeline(home, mysql_source, target)
    odd = f"{mysql_source.name}.odd"
    mapping = f"MAP {odd}, TARGET public.odd;"
    pipeline.add_groups(mapping, f"TABLE {odd};", odd)
    mysql_source.execute(f"INSERT INTO odd VALUES (1, NULL, ''), (2, {values})")

    said = pipeline.replicat_failure()
    assert "id = 2" in said and rule.split()[0] in said

    pipeline.write_replicat(f"{rule}\n{mapping}")
    pipeline.catch_up()
    assert re.search(r"replacements: +1\n", home.report("rep1"))
    assert target.query("SELECT day::text, note FROM odd WHERE id = 2") == [wanted]


def test_a_nul_in_a_key_is_never_replaced(home, sqlite, target):
    insert = "INSERT INTO words VALUES ('b' || char(0))"
    sqlite.execute(f"CREATE TABLE words (word TEXT PRIMARY KEY); {insert}")
    assert "words.word (1 row)" in refusal(home, sqlite, target, "--replace-bad-char", "skip")

    sqlite.execute("DELETE FROM words")
    sync(home, sqlite, target, "--replace-bad-char", "skip")
    sqlite.execute(insert)

    assert "keys are not altered" in refusal(home, sqlite, target)


def test_a_sqlite_value_of_another_class_is_not_guessed_at(home, sqlite, target):
    sqlite.execute("CREATE TABLE flags (id INTEGER PRIMARY KEY, up BOOLEAN)")
    sync(home, sqlite, target)
    sqlite.execute("INSERT INTO flags VALUES (7, 'yes')")

    said = refusal(home, sqlite, target)

    assert "id = 7" in said and "yes" in said
    assert target.count("flags") == 0
