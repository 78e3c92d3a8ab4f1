"""Replicat into MariaDB or MySQL, fed from PostgreSQL so that no fault can cancel itself out."""

import datetime
import random
from collections import Counter
from decimal import Decimal

import pytest

from harness.lifetime import wait_until
from support import LEDGER, NOTES, apply_method, discards, write_ledger

MAP = "MAP public.*, TARGET *;"


@pytest.fixture
def feed(pipeline, mysql_target):
    def set_up(on_source, on_target=None, rules=MAP, trandata="public.*"):
        pipeline.source.execute(on_source)
        mysql_target.execute(on_target or on_source)
        pipeline.add_extract(trandata=trandata)
        pipeline.add_replicat(rules, target=mysql_target)

    return set_up


@pytest.mark.parametrize("batching", ["", "NOBATCHSQL"])
def test_every_form_of_statement_leaves_the_rows_of_the_source(
    pipeline, home, source, mysql_target, feed, batching
):
    tables = {
        "upserted": "a integer PRIMARY KEY, b integer, v text",
        "paired": "a integer, b integer, v text, PRIMARY KEY (a, b)",
        "two_keys": "a integer PRIMARY KEY, b integer UNIQUE, v text",
        "keyless": "a integer, b integer, v text",
    }
    create = ";".join(f"CREATE TABLE {name} ({body})" for name, body in tables.items())
    feed(create, create + "; ALTER TABLE paired ADD own integer", f"{batching}\n{MAP}")
    for changes in (
        "INSERT INTO {} SELECT n, -n, 'it''s \\ é😀\n' || n FROM generate_series(0, 299) n",
        "UPDATE {0} SET v = nullif(a % 7, 0) WHERE a < 250; DELETE FROM {0} WHERE a % 3 = 0",
        "UPDATE {0} SET v = v; UPDATE {0} SET a = a + 1000 WHERE a < 20",
        "TRUNCATE {0}; INSERT INTO {0} VALUES (1, 1, '')",
    ):
        source.execute(";".join(changes.format(name) for name in tables))
        pipeline.catch_up()
        for name in tables:
            assert Counter(mysql_target.query(f"SELECT a, b, v FROM {name}")) == source.rows(name)
    assert "WARNING" not in home.report("rep1")
    assert apply_method(home, "upserted") == ("ordered" if batching else "folded")


@pytest.mark.parametrize("change", ["UPDATE notes SET note = 'new'", "DELETE FROM notes"])
@pytest.mark.parametrize("extra", ["", "; ALTER TABLE notes ADD own integer"])
def test_one_missing_row_among_many_is_named(pipeline, source, mysql_target, feed, change, extra):
    feed(NOTES, NOTES + extra)
    source.execute("INSERT INTO notes SELECT n, 'old' FROM generate_series(1, 9) n")
    pipeline.catch_up()
    mysql_target.execute("DELETE FROM notes WHERE id = 5")
    source.execute(change)

    assert "id = 5" in pipeline.replicat_failure()
    assert mysql_target.column("SELECT note FROM notes") == ["old"] * 8


def test_missing_rows_are_inserted_where_that_is_asked_for(pipeline, source, mysql_target, feed):
    feed(NOTES, rules=f"INSERTMISSINGUPDATES\n{MAP}", trandata="public.* ALLCOLS")
    source.execute("INSERT INTO notes SELECT n, 'old' FROM generate_series(1, 4) n")
    for change in ("SET note = 'new'", "SET note = 'newer' WHERE id = 2", "SET note = note"):
        pipeline.catch_up()
        mysql_target.execute("DELETE FROM notes WHERE id = 2")
        source.execute(f"UPDATE notes {change}")
        pipeline.catch_up()
        assert mysql_target.rows("notes") == source.rows("notes")


def test_a_row_with_no_key_is_found_by_its_exact_values(pipeline, source, mysql_target, feed):
    feed(
        "CREATE TABLE bag (word text, ratio real, doc json)",
        "CREATE TABLE bag (word varchar(9), ratio float, doc json) COLLATE latin1_swedish_ci",
    )
    for word in ("é", "É", "é ", "e", "é"):
        source.execute("INSERT INTO bag VALUES (%s, 1.1, '{\"a\": [1]}'), (NULL, NULL, NULL)", word)
    pipeline.catch_up()
    source.execute(
        "DELETE FROM bag WHERE word IN ('É', 'e'); UPDATE bag SET word = 'x' WHERE word = 'é ';"
        "DELETE FROM bag WHERE ctid = (SELECT min(ctid::text)::tid FROM bag WHERE word IS NULL)"
    )
    pipeline.catch_up()

    assert Counter(mysql_target.column("SELECT word FROM bag")) == {"é": 2, "x": 1, None: 4}


def test_values_arrive_exactly_whatever_the_server_defaults_to(
    pipeline, source, mysql_target, feed, cleanup
):
    cleanup.callback(mysql_target.execute, "SET GLOBAL time_zone = DEFAULT, sql_mode = DEFAULT")
    mysql_target.execute("SET GLOBAL time_zone = '+05:30', sql_mode = 'NO_BACKSLASH_ESCAPES'")
    feed(
        "CREATE TABLE t (id integer PRIMARY KEY, at timestamptz, big numeric, r real, b bytea,"
        " flag boolean, s text)",
        "CREATE TABLE t (id integer AUTO_INCREMENT PRIMARY KEY, at timestamp(6) NULL,"
        " big bigint unsigned, r float, b longblob, flag bit(1), s text INVISIBLE,"
        " twice bigint AS (flag * 2))",
    )
    blob = random.Random(1).randbytes(400_000)
    source.execute(
        "INSERT INTO t VALUES (0, '2024-02-29 23:59:59.5+00', 18446744073709551615, 3.4028235e38,"
        " %s, true, %s)",
        blob,
        "\\'); --",
    )
    pipeline.catch_up()

    at = datetime.datetime(2024, 2, 29, 23, 59, 59, 500000)
    assert mysql_target.query("SELECT id, at, big, r + 0e0, b, flag + 0, s, twice FROM t") == [
        (0, at, 2**64 - 1, 3.4028234663852886e38, blob, 1, "\\'); --", 2)
    ]


MISFITS = {
    "tinyint": ("1", ["128", "1.5", "1x", ""]),
    "decimal(4, 2)": ("1e-2", ["1.005", "100", "NaN"]),
    "double": ("1.5", ["Infinity", "1e999"]),
    "year": ("1999", ["99"]),
    "date": ("0000-00-00", ["0044-03-15 BC", "infinity", "10000-01-01", "240229"]),
    "timestamp NULL": ("2024-01-01 00:00:00", ["1969-01-01 00:00:00", "2024-01-01 00:00:00.5"]),
    "time": ("-838:59:59", ["839:00:00", "5"]),
    "enum('a', 'b')": ("b", ["2", "A", "c", ""]),
    "set('a', 'b')": ("a,b", ["3", "a,c"]),
    "varchar(2) CHARSET latin1": ("é", ["abc", "ab ", "😀"]),
    "tinytext": ("x" * 255, ["x" * 255 + " "]),
    "timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP": ("2024-01-01 00:00:00", [None]),
}


def test_a_value_that_would_be_altered_is_an_error_for_reperror(
    pipeline, source, mysql_target, feed
):
    create = "CREATE TABLE t{} (id integer PRIMARY KEY, v {})"
    feed(
        ";".join(create.format(n, "text") for n in range(len(MISFITS))),
        ";".join(create.format(n, kind) for n, kind in enumerate(MISFITS)),
        f"REPERROR (DEFAULT, DISCARD)\n{MAP}",
    )
    for n, (fitting, others) in enumerate(MISFITS.values()):
        for row in enumerate([fitting, *others]):
            source.execute(f"INSERT INTO t{n} VALUES (%s, %s)", *row)
    pipeline.catch_up()

    kept = {kind: mysql_target.column(f"SELECT id FROM t{n}") for n, kind in enumerate(MISFITS)}
    assert kept == {kind: [0] for kind in MISFITS}


def test_reperror_takes_mysql_numbers_and_the_discard_can_be_run(
    pipeline, home, source, mysql_target, feed
):
    feed(NOTES, f"{NOTES}; INSERT INTO notes VALUES (2, '')", f"REPERROR (1062, DISCARD)\n{MAP}")
    source.execute("INSERT INTO notes VALUES (1, 'a'), (2, E'it''s\\n\\\\'), (3, 'c')")
    pipeline.catch_up()

    mysql_target.execute("DELETE FROM notes WHERE id = 2")
    (statement,) = [line for line in discards(home).splitlines() if line.startswith("INSERT")]
    mysql_target.execute(statement)
    assert mysql_target.rows("notes") == source.rows("notes")


def test_only_a_column_of_the_targets_own_follows_the_clock(pipeline, source, mysql_target, feed):
    clock = "datetime NOT NULL DEFAULT '2000-01-01' ON UPDATE CURRENT_TIMESTAMP"
    feed(
        "CREATE TABLE t (at timestamp PRIMARY KEY, n integer)",
        f"CREATE TABLE t (at {clock} PRIMARY KEY, n integer, own {clock})",
    )
    source.execute("INSERT INTO t VALUES ('2001-01-01', 0), ('2002-01-01', 0)")
    for condition in ("true", "at < '2002-01-01'"):
        pipeline.catch_up()
        source.execute(f"UPDATE t SET n = n + 1 WHERE {condition}")
    pipeline.catch_up()

    assert mysql_target.query("SELECT year(at), n, year(own) > 2000 FROM t ORDER BY 1") == [
        (2001, 2, 1),
        (2002, 1, 1),
    ]


def test_a_table_with_no_transactions_is_refused(pipeline, source, feed):
    feed(NOTES, f"{NOTES} ENGINE = MyISAM")
    source.execute("INSERT INTO notes VALUES (1)")

    assert "ENGINE = InnoDB" in pipeline.replicat_failure()


def test_a_trigger_must_ask_whether_replicat_is_writing(pipeline, source, mysql_target, feed):
    trigger = "CREATE TRIGGER shout BEFORE INSERT ON notes FOR EACH ROW {}"
    shout = "SET NEW.note = upper(NEW.note)"
    feed(NOTES, f"{NOTES}; {trigger.format(shout)}")
    source.execute("INSERT INTO notes VALUES (1, 'quiet')")
    assert "IF @trailgate_replicat IS NULL" in pipeline.replicat_failure()

    mysql_target.execute("DROP TRIGGER shout")
    mysql_target.execute(trigger.format(f"IF @trailgate_replicat IS NULL THEN {shout}; END IF"))
    pipeline.catch_up()
    assert mysql_target.column("SELECT note FROM notes") == ["quiet"]


def test_truncate_is_undone_with_its_transaction(pipeline, source, mysql_target, feed):
    feed(NOTES, "CREATE TABLE notes (id tinyint PRIMARY KEY, note text)")
    source.execute("INSERT INTO notes VALUES (1, 'kept')")
    source.execute("TRUNCATE notes; INSERT INTO notes VALUES (1000, 'too large')")

    assert "id = 1000" in pipeline.replicat_failure()
    assert mysql_target.column("SELECT note FROM notes") == ["kept"]


def test_statements_stay_within_max_allowed_packet(pipeline, source, mysql_target, feed, cleanup):
    usual = mysql_target.value("SELECT @@max_allowed_packet")
    cleanup.callback(mysql_target.execute, f"SET GLOBAL max_allowed_packet = {usual}")
    mysql_target.execute("SET GLOBAL max_allowed_packet = 32768")
    feed(NOTES)
    source.execute("INSERT INTO notes SELECT n, repeat('''', 900) FROM generate_series(1, 300) n")
    pipeline.catch_up()
    assert mysql_target.rows("notes") == source.rows("notes")

    source.execute("INSERT INTO notes VALUES (0, repeat('x', 40000))")
    assert "SET GLOBAL max_allowed_packet" in pipeline.replicat_failure()


def test_each_change_is_applied_once_through_kills_and_lost_links(
    pipeline, home, source, mysql_server, mysql_target, feed
):
    feed(LEDGER)
    home.start("ext1")
    for turn in range(4):
        replicat = home.start("rep1")
        before = mysql_target.count("ledger")
        write_ledger(source, transactions=20, rows_each=500, memo_bytes=100)
        home.wait_until(lambda: mysql_target.count("ledger") > before, "some rows")
        if turn % 2:
            mysql_server.disconnect_all(mysql_target)
            home.wait_until(lambda: mysql_target.count("ledger") >= source.count("ledger"), "all")
        replicat.kill()

    assert mysql_target.rows("ledger") == source.rows("ledger")


def test_a_stop_ends_a_wait_for_a_lock_and_the_session(pipeline, home, source, mysql_target, feed):
    feed(NOTES)
    waiting = "SELECT 1 FROM information_schema.PROCESSLIST WHERE INFO LIKE 'INSERT INTO%notes%'"
    with mysql_target.session() as blocker, blocker.transaction():
        blocker.execute("INSERT INTO notes VALUES (1, 'in the way')")
        source.execute("INSERT INTO notes VALUES (1, 'new')")
        _, replicat = pipeline.start()
        home.wait_until(lambda: mysql_target.query(waiting), "Replicat to wait")
        replicat.stop()
        wait_until(lambda: not mysql_target.query(waiting), "its session to end", timeout=30)


def test_a_moved_checkpoint_fences_the_writer(pipeline, home, source, mysql_target, feed):
    feed(NOTES)
    _, replicat = pipeline.start()
    source.execute("INSERT INTO notes VALUES (1)")
    home.wait_until(lambda: mysql_target.count("notes"), "the first row")
    mysql_target.execute("UPDATE trailgate_checkpoint SET rba = rba + 1")
    source.execute("INSERT INTO notes VALUES (2)")

    assert "another process has changed the checkpoint" in replicat.failure()
    assert mysql_target.count("notes") == 1


def test_a_login_needs_its_password_and_only_grants_on_its_database(
    pipeline, home, source, mysql_target, feed
):
    user = f"u{mysql_target.name}"
    feed(NOTES)
    mysql_target.execute(f"CREATE USER {user} IDENTIFIED BY 'hunter@2'")
    mysql_target.execute(f"GRANT SELECT, CREATE, INSERT, UPDATE, DELETE, TRIGGER ON * TO {user}")
    source.execute("INSERT INTO notes VALUES (1)")
    url = f"mariadb://{user}:{{}}@127.0.0.1:{mysql_target.port}/{mysql_target.name}"

    home.write_parameters("rep1", "REPLICAT rep1", f"TARGETDB {url.format('hunter1')}", MAP)
    said = pipeline.replicat_failure()
    assert "cannot log in" in said and "hunter" not in said + home.report("rep1")

    home.write_parameters("rep1", "REPLICAT rep1", f"TARGETDB {url.format('hunter%402')}", MAP)
    pipeline.catch_up()
    assert mysql_target.count("notes") == 1


@pytest.mark.parametrize("mode", ["verify-full", "requir"])
def test_no_session_starts_with_less_protection_than_was_asked_for(home, mysql_target, mode):
    said = home.start_commands(f"DBLOGIN SOURCEDB {mysql_target.url}?sslmode={mode}").failure()

    assert "sslmode" in said


def test_sqlexec_sees_earlier_rows_and_calls_routines(pipeline, source, mysql_target, feed):
    feed(
        f"{NOTES}; CREATE TABLE rates (id integer PRIMARY KEY, rate real)",
        "CREATE TABLE rates (id integer PRIMARY KEY, rate float);"
        "CREATE TABLE notes (id integer PRIMARY KEY, rate float, note text, half decimal(9, 1));"
        "CREATE PROCEDURE tag(IN word text, OUT tagged text) SET tagged = concat('<', word, '>');"
        "CREATE FUNCTION halve(n integer) RETURNS decimal(9, 1) DETERMINISTIC RETURN n / 2",
        """MAP public.rates, TARGET rates;
        MAP public.notes, TARGET notes,
          SQLEXEC (ID r, QUERY 'select `rate` from rates where id = :id', PARAMS (id = id)),
          SQLEXEC (SPNAME tag, PARAMS (word = note)),
          SQLEXEC (SPNAME halve, PARAMS (n = id)),
          COLMAP (id = id, rate = r.rate, note = tag.tagged, half = halve.RETURN_VALUE);""",
    )
    source.execute("INSERT INTO rates VALUES (3, 16777215); INSERT INTO notes VALUES (3, 'it''s')")
    pipeline.catch_up()

    assert mysql_target.query("SELECT rate + 0e0, note, half FROM notes") == [
        (16777215, "<it's>", Decimal("1.5"))
    ]


@pytest.mark.parametrize("call", ["SPNAME finish", "ID x, QUERY 'truncate notes'"])
def test_sqlexec_may_not_end_the_transaction(pipeline, source, mysql_target, feed, call):
    feed(
        NOTES,
        f"{NOTES}; CREATE PROCEDURE finish() BEGIN DO 1; COMMIT; END",
        f"MAP public.notes, TARGET notes, SQLEXEC ({call}, NOPARAMS);",
    )
    source.execute("INSERT INTO notes VALUES (1), (2)")

    assert "transaction" in pipeline.replicat_failure()
    assert mysql_target.count("notes") == 0
