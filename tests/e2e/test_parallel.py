"""Several connections write at once, and the target still passes through the source's states."""

import re

import psycopg2.errors
import pytest

import bank
from harness.pipeline import MAP_ALL, TRAIL
from sites import EVENTS, Sites
from support import LEDGER, NOTES, discards, warnings_about, write_ledger

MAP_TO_MYSQL = "MAP public.*, TARGET *;"
# Each source transaction is a batch of its own.
APART = "APPLY_PARALLELISM 4\nGROUPTRANSOPS 1"
HOLD_NOTE_1 = "SELECT 1 FROM notes WHERE id = 1 FOR UPDATE"
TEN_NOTES = "INSERT INTO notes SELECT n, 'old' FROM generate_series(1, 10) AS n"


def note(number, text="new"):
    return f"UPDATE notes SET note = '{text}' WHERE id = {number}"


def always_trigger(table, body, events="UPDATE"):
    return f"""CREATE FUNCTION on_{table}() RETURNS trigger LANGUAGE plpgsql
                 AS $$ BEGIN {body}; RETURN NEW; END $$;
               CREATE TRIGGER always BEFORE {events} ON {table}
                 FOR EACH ROW EXECUTE FUNCTION on_{table}();
               ALTER TABLE {table} ENABLE ALWAYS TRIGGER always"""


def is_locked(database, rows):
    try:
        database.execute(f"SELECT 1 FROM {rows} FOR UPDATE NOWAIT")
    except psycopg2.errors.LockNotAvailable:
        return True
    return False


def writing_sessions(database):
    return database.value(
        """SELECT count(*) FROM pg_stat_activity WHERE application_name = 'trailgate'
           AND datname = current_database() AND backend_xid IS NOT NULL"""
    )


def figures(home):
    """The batches that overlapped, were refused, and gave way, in the last run."""
    line = r"(\d+) of \d+ batches overlapped.*waited [\d.]+ s.* (\d+) refused, (\d+) in the way"
    found = re.findall(line, home.report("rep1"))
    return tuple(sum(int(each[place]) for each in found) for place in range(3))


@pytest.fixture
def held_up(pipeline, home, source, cleanup):
    """Starts the groups, and keeps the next batch waiting for note 1 until its result is closed."""

    def start(rules=MAP_ALL, first="SELECT", target=pipeline.target, hold=HOLD_NOTE_1):
        pipeline.add_extract()
        pipeline.add_replicat(f"{APART}\n{rules}", target=target)
        # Replicat waits for all batches before it looks at a table for the first time.
        source.execute(f"{first}; {TEN_NOTES}")
        pipeline.start()
        home.wait_until(lambda: target.count("notes") == 10, "the first rows")
        blocker = cleanup.enter_context(target.session())
        blocker.execute("BEGIN")
        blocker.execute(hold)
        return blocker

    return start


def stop_replicat(home):
    """A batch whose commit is still unanswered at the stop would be missing from the figures."""
    home.wait_until(lambda: "At EOF" in home.commands("SEND rep1, GETLAG"), "the last answer")
    [each for each in home.processes if each.name == "trailgate run rep1"][-1].stop()


@pytest.mark.all_versions
def test_later_batches_write_ahead_but_show_nothing_and_survive_a_new_worker_count(
    pipeline, home, source, target, held_up
):
    pipeline.create(f"{NOTES}; {LEDGER}; CREATE TABLE other (id integer PRIMARY KEY, n integer)")
    blocker = held_up(first="INSERT INTO other VALUES (1, 0); INSERT INTO ledger VALUES (0, '')")

    source.execute(note(1))
    source.execute(f"{note(2)}; {note(1, 'newer')}; INSERT INTO ledger VALUES (1, '')")
    source.execute("UPDATE other SET n = 1 WHERE id = 1; INSERT INTO ledger VALUES (2, '')")

    home.wait_until(lambda: is_locked(target, "other"), "the same key of another table")
    home.wait_until(lambda: is_locked(target, "notes WHERE id = 2"), "a batch's independent row")
    assert target.column("SELECT DISTINCT note FROM notes") == ["old"]
    assert target.count("ledger") == 1

    for process in home.processes:
        process.kill()
    blocker.close()
    pipeline.write_replicat(f"APPLY_PARALLELISM 2\n{MAP_ALL}")
    pipeline.replicate()


@pytest.mark.all_versions
def test_keys_that_differ_in_case_and_foreign_keys_are_dependencies(
    pipeline, home, source, target, held_up, ordinary_user
):
    tables = """{notes}; CREATE TABLE tags (tag {text} PRIMARY KEY, n integer);
                CREATE TABLE parents (id integer PRIMARY KEY);
                CREATE TABLE children (id integer PRIMARY KEY, parent integer REFERENCES parents)"""
    source.execute(tables.format(notes=NOTES, text="text"))
    target.execute("CREATE EXTENSION citext")
    owner = ordinary_user(target)
    owner.execute(tables.format(notes=NOTES, text="citext"))
    blocker = held_up(
        first="INSERT INTO tags VALUES ('a', 0); INSERT INTO parents VALUES (1);"
        "INSERT INTO children VALUES (1, 1)",
        target=owner,
    )

    source.execute(
        f"{note(1)}; DELETE FROM tags; DELETE FROM children; INSERT INTO parents VALUES (2)"
    )
    source.execute("INSERT INTO tags VALUES ('A', 1); INSERT INTO children VALUES (2, 2)")
    source.execute(f"DELETE FROM parents WHERE id = 1; {note(3)}")
    home.wait_until(lambda: is_locked(target, "notes WHERE id = 3"), "the last batch to start")
    blocker.close()

    pipeline.wait_until_equal()
    stop_replicat(home)
    overlapped, refused, _ = figures(home)
    assert overlapped >= 2 and refused == 0


@pytest.mark.parametrize("rule", ["", "REPERROR (DEFAULT, DISCARD)", "HANDLECOLLISIONS"])
def test_a_null_that_must_be_unique_passes_between_rows(pipeline, home, source, held_up, rule):
    users = "CREATE TABLE users (id integer PRIMARY KEY, mail text UNIQUE NULLS NOT DISTINCT)"
    pipeline.create(f"{NOTES}; {users}")
    blocker = held_up(f"{rule}\n{MAP_ALL}", first="INSERT INTO users VALUES (1, NULL)")

    source.execute(f"{note(1)}; DELETE FROM users")
    source.execute(f"INSERT INTO users VALUES (2, NULL); {note(3)}")
    source.execute(note(4))
    home.wait_until(lambda: is_locked(pipeline.target, "notes WHERE id = 4"), "the last batch")
    blocker.close()

    pipeline.wait_until_equal()
    stop_replicat(home)
    assert figures(home)[1] == (0 if "REPERROR" in rule else 1)


def test_a_tables_first_update_waits_for_its_inserts(pipeline, home, source, target, held_up):
    pipeline.create(f"{NOTES}; CREATE TABLE users (id integer PRIMARY KEY, mail text)")
    blocker = held_up(f"HANDLECOLLISIONS\n{MAP_ALL}", first="INSERT INTO users VALUES (1, 'a')")

    source.execute(f"{note(1)}; INSERT INTO users VALUES (2, 'b'), (3, 'c')")
    source.execute("UPDATE users SET mail = 'd' WHERE id = 2; DELETE FROM users WHERE id = 3")
    source.execute(note(4))
    home.wait_until(lambda: is_locked(target, "notes WHERE id = 4"), "the last batch")
    blocker.close()

    pipeline.wait_until_equal()
    stop_replicat(home)
    assert figures(home)[1:] == (0, 0)


@pytest.mark.parametrize(
    "rule, kept", [("HANDLECOLLISIONS", "second"), ("REPERROR (DEFAULT, DISCARD)", "first")]
)
def test_two_inserts_of_one_key_are_settled_in_the_sources_order(
    pipeline, home, source, target, held_up, rule, kept
):
    pipeline.create(NOTES)
    source.execute("CREATE TABLE users (id integer, mail text)")
    target.execute("CREATE TABLE users (id integer PRIMARY KEY, mail text)")
    blocker = held_up(f"{rule}\n{MAP_ALL}", first="INSERT INTO users VALUES (1, 'a')")

    source.execute(f"{note(1)}; INSERT INTO users VALUES (2, 'first')")
    source.execute(f"INSERT INTO users VALUES (2, 'second'); {note(4)}")
    home.wait_until(lambda: is_locked(target, "notes WHERE id = 4"), "the later insert")
    blocker.close()

    home.wait_until(lambda: target.count("notes WHERE note = 'new'") == 2, "both batches")
    assert target.column("SELECT mail FROM users ORDER BY id") == ["a", kept]


def test_a_unique_value_that_is_taken_too_early_is_written_again_in_turn(
    pipeline, home, source, target, held_up
):
    pipeline.create(f"{NOTES}; CREATE TABLE users (id integer PRIMARY KEY, mail text UNIQUE)")
    blocker = held_up(first="INSERT INTO users VALUES (1, 'a')")

    source.execute(f"{note(1)}; UPDATE users SET mail = 'b'")
    source.execute("INSERT INTO users VALUES (2, 'a')")
    has_tried = """SELECT count(*) FROM pg_stat_activity
                   WHERE datname = current_database() AND query ~ '^(ROLLBACK|DEALLOCATE)'"""
    home.wait_until(lambda: target.value(has_tried), "the early insert to be refused")
    blocker.close()

    pipeline.wait_until_equal()
    stop_replicat(home)
    assert figures(home)[1] == 1
    assert "WARNING" not in home.report("rep1")


@pytest.mark.all_versions
def test_a_later_batch_gives_up_a_lock_that_an_earlier_one_needs(
    pipeline, home, source, target, held_up
):
    pipeline.create(NOTES)
    target.execute("CREATE TABLE seen (ids text); INSERT INTO seen VALUES ('')")
    target.execute(always_trigger("notes", "UPDATE seen SET ids = ids || NEW.id"))
    blocker = held_up("MAP public.notes, TARGET public.notes, THREADRANGE (1-4);")

    source.execute(note(1))
    source.execute(note(2))
    home.wait_until(lambda: is_locked(target, "seen"), "the later batch to take the lock")
    blocker.close()

    pipeline.wait_until_equal()
    stop_replicat(home)
    assert target.value("SELECT ids FROM seen") == "12"
    assert figures(home)[2] == 1


def test_a_batch_that_waits_for_its_turn_lets_the_application_pass(
    pipeline, home, source, target, held_up
):
    pipeline.create(NOTES)
    blocker = held_up()
    source.execute(note(1))
    source.execute(note(2))
    home.wait_until(lambda: is_locked(target, "notes WHERE id = 2"), "the later batch")

    assert target.value("SELECT note FROM notes WHERE id = 2 FOR UPDATE") == "old"

    blocker.close()
    pipeline.wait_until_equal()


def test_a_deadlock_that_the_target_breaks_does_not_come_again(
    pipeline, home, source, target, held_up
):
    pipeline.create(NOTES)
    target.execute("CREATE TABLE seen AS SELECT generate_series(0, 1) AS odd, '' AS ids")
    body = "UPDATE seen SET ids = ids || NEW.id WHERE odd = mod(NEW.id, 2)"
    target.execute(always_trigger("notes", body))
    blocker = held_up("MAP public.notes, TARGET public.notes, THREADRANGE (1-4);")
    waiting = """SELECT count(*) FROM pg_stat_activity
                 WHERE datname = current_database() AND wait_event_type = 'Lock'"""

    source.execute(f"{note(2)}; {note(1)}")
    home.wait_until(lambda: target.value(waiting) == 1, "the earlier batch to wait")
    source.execute(f"{note(3)}; {note(4)}")
    home.wait_until(lambda: target.value(waiting) == 2, "the later batch to wait for it")
    blocker.close()

    pipeline.wait_until_equal()
    assert target.column("SELECT ids FROM seen ORDER BY odd") == ["24", "13"]
    assert len(warnings_about(home, "rep1", "deadlock")) == 1


def test_a_later_batch_gives_way_on_mysql(home, source, mysql_target, held_up):
    source.execute(NOTES)
    mysql_target.execute(f"{NOTES}; CREATE TABLE seen (ids text); INSERT INTO seen VALUES ('')")
    # A wait for a row would already make the later batch give way.
    mysql_target.execute(
        """CREATE TRIGGER gate BEFORE UPDATE ON notes FOR EACH ROW
           SET @passed = IF(@trailgate_replicat = NEW.id, GET_LOCK(database(), 600), 0)"""
    )
    mysql_target.execute(
        """CREATE TRIGGER always AFTER UPDATE ON notes FOR EACH ROW
           UPDATE seen SET ids = concat(ids, NEW.id) WHERE @trailgate_replicat"""
    )
    blocker = held_up(
        "MAP public.notes, TARGET notes, THREADRANGE (1-4);",
        target=mysql_target,
        hold="SELECT GET_LOCK(database(), 600)",
    )
    watcher = mysql_target.session()

    source.execute(note(1))
    source.execute(note(2))
    with watcher:
        watcher.execute("SET SESSION TRANSACTION ISOLATION LEVEL READ UNCOMMITTED")
        home.wait_until(lambda: watcher.value("SELECT ids FROM seen") == "2", "the later batch")
    blocker.close()

    home.wait_until(lambda: mysql_target.value("SELECT ids FROM seen") == "12", "both batches")
    stop_replicat(home)
    assert figures(home)[2] == 1


@pytest.mark.all_versions
def test_a_trigger_that_keeps_to_its_row_runs_on_every_connection(
    pipeline, home, source, target, held_up
):
    pipeline.create(NOTES)
    target.execute(always_trigger("notes", "PERFORM pg_sleep(0.001)"))
    blocker = held_up()

    for number in (1, 2, 3, 4):
        source.execute(note(number))

    home.wait_until(lambda: writing_sessions(target) >= 3, "three batches to write ahead")
    blocker.close()
    pipeline.wait_until_equal()


def test_a_trigger_that_reads_other_rows_sees_the_source_s_order(pipeline, home, source, target):
    pipeline.create(f"{NOTES}; {LEDGER}")
    target.execute("CREATE TABLE seen (entries integer)")
    target.execute(
        always_trigger("notes", "INSERT INTO seen SELECT count(*) FROM ledger", "INSERT")
    )
    pipeline.add_groups(f"{APART}\n{MAP_ALL}")
    for number in range(50):
        write_ledger(source, 1)
        source.execute("INSERT INTO notes VALUES (%s, '')", number)

    pipeline.replicate()

    assert target.column("SELECT entries FROM seen ORDER BY 1") == list(range(1, 51))
    assert re.search("public.notes: connections take turns.*THREADRANGE", home.report("rep1"))


def test_threadrange_keeps_the_order_of_rows_that_agree_in_its_columns(pipeline, source, target):
    pipeline.create("CREATE TABLE moves (id integer PRIMARY KEY, account integer)")
    target.execute("CREATE TABLE seen (account integer, earlier integer)")
    body = "INSERT INTO seen SELECT NEW.account, count(*) FROM moves WHERE account = NEW.account"
    target.execute(always_trigger("moves", body, "INSERT"))
    pipeline.add_groups(
        "GROUPTRANSOPS 1\nMAP public.moves, TARGET public.moves, THREADRANGE (1-8, account);"
    )
    for number in range(120):
        source.execute("INSERT INTO moves VALUES (%s, %s)", number, number % 3)

    pipeline.replicate()

    assert target.rows("seen") == {(account, n): 1 for account in range(3) for n in range(40)}
    assert figures(pipeline.home)[0] > 0


@pytest.mark.parametrize("rule", ["", "REPERROR (DEFAULT, DISCARD)"], ids=["abend", "discard"])
def test_a_refused_row_is_met_as_on_one_connection(pipeline, home, source, target, rule):
    pipeline.create(LEDGER)
    target.execute("ALTER TABLE ledger ADD CONSTRAINT unlucky CHECK (entry <> 23)")
    pipeline.add_groups(f"APPLY_PARALLELISM 8\nGROUPTRANSOPS 3\n{rule}\n{MAP_ALL}")
    write_ledger(source, 60)

    if rule:
        pipeline.catch_up()
        assert discards(home).count("Discarded for") == 1
    else:
        assert "unlucky" in pipeline.replicat_failure()

    wanted = [entry for entry in range(1, 61 if rule else 23) if entry != 23]
    assert target.column("SELECT entry FROM ledger ORDER BY 1") == wanted


def test_mysql_keeps_a_bank_s_total_through_kills_and_new_worker_counts(
    pipeline, home, source, mysql_target
):
    source.execute(bank.SCHEMA)
    mysql_target.execute(bank.SCHEMA)
    pipeline.add_extract()
    pipeline.add_replicat(MAP_TO_MYSQL, target=mysql_target)
    source.execute(bank.OPEN_ACCOUNTS)
    home.start("ext1")

    with bank.tellers_at_work(source):
        for workers in (8, 1, 2, 8):
            rules = f"APPLY_PARALLELISM {workers}\nGROUPTRANSOPS 9\n{MAP_TO_MYSQL}"
            pipeline.write_replicat(rules, target=mysql_target)
            wanted = mysql_target.count("transfers") + 100
            replicat = home.start("rep1")
            home.wait_until(lambda: bank.audited_transfers(mysql_target) > wanted, "transfers")
            replicat.kill()

    home.catch_up("rep1")
    assert mysql_target.rows("transfers") == source.rows("transfers")
    assert mysql_target.rows("accounts") == source.rows("accounts")


def test_mysql_s_collation_decides_which_keys_are_one(pipeline, home, source, mysql_target):
    source.execute("CREATE TABLE tags (tag text PRIMARY KEY, n integer)")
    mysql_target.execute(
        "CREATE TABLE tags (tag varchar(9) PRIMARY KEY, n integer) COLLATE utf8mb4_general_ci"
    )
    pipeline.add_extract()
    pipeline.add_replicat(f"{APART}\n{MAP_TO_MYSQL}", target=mysql_target)
    for number, tag in enumerate(["e", "E", "e ", "é", "E", "É"] * 10):
        source.execute("DELETE FROM tags")
        source.execute("INSERT INTO tags VALUES (%s, %s)", tag, number)

    pipeline.catch_up()

    assert mysql_target.rows("tags") == source.rows("tags")
    overlapped, refused, _ = figures(home)
    assert overlapped > 0 and refused == 0


def test_only_mysql_triggers_that_may_use_other_rows_are_barriers(
    pipeline, home, source, mysql_target
):
    bodies = {
        "skipped": "IF @trailgate_replicat IS NULL THEN DELETE FROM seen; END IF",
        "sleepy": "IF @trailgate_replicat IS NOT NULL THEN DO SLEEP(0); END IF",
        "other": "IF @trailgate_replicat IS NULL THEN DO 1; ELSE DELETE FROM seen; END IF",
    }
    mysql_target.execute("CREATE TABLE seen (n integer)")
    for table, body in bodies.items():
        for database in (source, mysql_target):
            database.execute(f"CREATE TABLE {table} (id integer PRIMARY KEY)")
        mysql_target.execute(f"CREATE TRIGGER {table} AFTER INSERT ON {table} FOR EACH ROW {body}")
    pipeline.add_extract()
    pipeline.add_replicat(f"{APART}\n{MAP_TO_MYSQL}", target=mysql_target)
    for number in range(3):
        for table in bodies:
            source.execute(f"INSERT INTO {table} VALUES ({number})")

    pipeline.catch_up()

    assert re.findall(r"(\w+): connections take turns", home.report("rep1")) == ["other"]
    assert [mysql_target.count(table) for table in bodies] == [3, 3, 3]


def test_no_connection_s_changes_go_back_to_their_source(home, source, mysql_target):
    sites = Sites(home, a=source, b=mysql_target)
    sites.create(EVENTS)
    for site in "ab":
        sites.capture(site)
    for link in ("ab", "ba"):
        sites.apply(link, APART)
        for number in range(40):
            sites.write_event(link[0], number)

    sites.carry("ab", "ba")

    assert "batches overlapped" in home.report("rab") and "batches overlapped" in home.report("rba")
    sites.settle()
    assert sites.events("a") == sites.events("b") == "a" * 40 + "b" * 40


@pytest.mark.parametrize(
    "kind, rules, said",
    [
        ("PARALLEL", MAP_ALL, "on 4 connections"),
        ("PARALLEL", f"APPLY_PARALLELISM 3\n{MAP_ALL}", "on 3 connections"),
        ("INTEGRATED", f"MIN_APPLY_PARALLELISM 2\nMAX_APPLY_PARALLELISM 6\n{MAP_ALL}", "up to 6"),
        ("COORDINATED MAXTHREADS 3", "MAP public.*, TARGET public.*, THREAD (5);", "on 3 conn"),
    ],
    ids=["usual", "fixed", "range", "threads"],
)
def test_the_report_gives_the_number_of_connections(pipeline, home, source, kind, rules, said):
    pipeline.create(LEDGER)
    pipeline.add_extract()
    pipeline.write_replicat(rules)
    home.commands(f"ADD REPLICAT rep1, {kind}, EXTTRAIL {TRAIL}")
    write_ledger(source, 30)

    pipeline.replicate()

    assert said in home.report("rep1")


def test_a_target_that_allows_fewer_connections_is_written_on_those(
    pipeline, home, source, target, sqlite, ordinary_user
):
    limited = ordinary_user(target, "CONNECTION LIMIT 3")
    source.execute(LEDGER)
    pipeline.add_extract()
    for group, database in (("limited", limited), ("single", sqlite)):
        database.execute(LEDGER)
        pipeline.add_replicat(f"APPLY_PARALLELISM 8\n{MAP_ALL}", group, database)
    write_ledger(source, 30)

    home.catch_up("ext1", "limited", "single")

    assert limited.rows("ledger") == sqlite.rows("ledger") == source.rows("ledger")
    assert warnings_about(home, "limited", "Writing on")
    assert warnings_about(home, "single", "Writing on one connection. SQLite")
