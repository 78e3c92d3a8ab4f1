"""The tables that sync makes in MariaDB or MySQL, and from them."""

import re

import pymysql
import pytest
from syncing import refusal, sync

NATIVE = r"""
CREATE TABLE `Odd, (name)` (
  id int unsigned AUTO_INCREMENT PRIMARY KEY,
  word varchar(20) CHARSET latin1 NOT NULL DEFAULT 'it''s, \\' COMMENT 'KEY (a), b',
  born date DEFAULT '2000-01-01', kind enum('a', 'b)'), body text,
  seen timestamp(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3) ON UPDATE CURRENT_TIMESTAMP(3),
  hidden int INVISIBLE, size int AS (length(word)) STORED,
  UNIQUE KEY by_word (word), KEY by_start (body(5)), FULLTEXT KEY by_words (body),
  CONSTRAINT short CHECK (length(word) < 19));
CREATE TABLE child (id int PRIMARY KEY, parent int unsigned, KEY up (parent),
  CONSTRAINT up FOREIGN KEY (parent) REFERENCES `Odd, (name)` (id) ON DELETE CASCADE);
CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY HASH (id) PARTITIONS 2;
INSERT INTO `Odd, (name)` (word, seen, hidden) VALUES ('a', '2020-01-01', 1), ('b', NOW(), 2);
INSERT INTO child VALUES (1, 1), (2, 2)"""


def definition(database, table):
    """Its lines in any order."""
    text = database.query(f"SHOW CREATE TABLE {table}")[0][1]
    text = re.sub(r" AUTO_INCREMENT=\d+| CHARACTER SET \w+(?= COLLATE)", "", text)
    return sorted(line.rstrip(",") for line in text.splitlines())


def test_mysql_to_mysql_keeps_definitions_and_zero_dates(home, mysql_source, mysql_target):
    odd = "`Odd, (name)`"
    mysql_source.execute(f"SET sql_mode = ''; {NATIVE}; UPDATE {odd} SET born = '2020-00-15'")
    sync(home, mysql_source, mysql_target)
    mysql_source.execute(f"DELETE FROM {odd} WHERE id = 2; UPDATE {odd} SET born = 0, seen = seen")
    sync(home, mysql_source, mysql_target)

    for table in (odd, "child", "parts"):
        assert definition(mysql_target, table) == definition(mysql_source, table)
        assert mysql_target.texts(table) == mysql_source.texts(table)


def test_a_table_from_postgresql_keeps_its_keys_apart(home, source, mysql_target):
    source.execute(
        "CREATE TABLE words (word text PRIMARY KEY, note text DEFAULT 'none',"
        " fresh boolean NOT NULL DEFAULT true, at timestamptz DEFAULT now());"
        "CREATE INDEX ON words (note);"
        "CREATE TABLE uses (id serial PRIMARY KEY, word text REFERENCES words);"
        "INSERT INTO words VALUES ('a'), ('A'), ('a '); INSERT INTO uses VALUES (0, 'A')"
    )
    sync(home, source, mysql_target)

    mysql_target.execute("INSERT INTO words (word) VALUES ('b'); INSERT INTO uses VALUES ()")
    assert mysql_target.query("SELECT word, note, fresh, at > 0 FROM words ORDER BY 1") == [
        (word, "none", 1, 1) for word in ("A", "a", "a ", "b")
    ]
    assert mysql_target.query("SELECT * FROM uses ORDER BY 1") == [(0, "A"), (1, None)]
    with pytest.raises(pymysql.IntegrityError):
        mysql_target.execute("INSERT INTO uses (word) VALUES ('B')")


def test_postgresql_gets_what_it_can_say_and_the_rest_is_listed(home, mysql_source, target):
    mysql_source.execute(NATIVE + "; CREATE VIEW seen AS SELECT 1")
    said = sync(home, mysql_source, target)
    mysql_source.execute("DELETE FROM `Odd, (name)` WHERE id = 2")
    sync(home, mysql_source, target)

    (child,) = target.column("SELECT oid::regclass::text FROM pg_class WHERE relname = 'child'")
    assert target.rows(child) == mysql_source.rows("child") == {(1, 1): 1}
    assert all(part in said for part in ("check short", "index by_words", "views"))


def test_a_mirror_holds_the_blank_that_stands_for_a_bad_label(home, mysql_source, mysql_target):
    tables = {"keyed": "PRIMARY KEY (id)", "by_label": "PRIMARY KEY (a, id)", "keyless": "KEY (id)"}
    mysql_source.execute("SET sql_mode = ''")
    for name, key in tables.items():
        mysql_source.execute(
            f"CREATE TABLE {name} (id int, a enum('x', 'y') NOT NULL, b enum('😀'), n int, {key});"
            f"INSERT INTO {name} VALUES (1, 'x', NULL, 0), (2, 'bad', 'bad', 0), (3, 'y', NULL, 0)"
        )
    for changes in (
        "DO 0",
        "INSERT INTO {0} VALUES (4, 'x', NULL, 0), (5, 'bad', NULL, 0), (6, 'y', 'bad', 0)",
        "UPDATE {0} SET n = 1; UPDATE {0} SET a = 'bad' WHERE id = 1; DELETE FROM {0} WHERE id = 5",
    ):
        mysql_source.execute(";".join(changes.format(name) for name in tables))
        sync(home, mysql_source, mysql_target)
        for name in tables:
            assert mysql_target.texts(name) == mysql_source.texts(name)

    mysql_target.execute("ALTER TABLE keyed MODIFY n tinyint")
    mysql_source.execute("INSERT INTO keyed VALUES (7, 'bad', NULL, 300)")
    assert "some other value" in refusal(home, mysql_source, mysql_target)
    assert mysql_target.query("SELECT * FROM keyed WHERE id = 7") == []


def test_the_grant_that_sync_asks_for_lasts_until_teardown(home, source, mysql_target, cleanup):
    source.execute("CREATE TABLE notes (id integer PRIMARY KEY)")
    user = f"u{mysql_target.name}"
    mysql_target.execute(f"CREATE USER {user}; GRANT SELECT ON * TO {user}")
    cleanup.callback(mysql_target.execute, f"DROP USER {user}")
    login = cleanup.enter_context(mysql_target.session(user))
    mysql_target.execute(re.findall("GRANT .*", refusal(home, source, login))[0])
    sync(home, source, login)

    said = home.run("teardown", "rep1").output()

    assert mysql_target.column("SHOW TABLES") == ["notes"], said
