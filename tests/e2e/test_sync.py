"""`trailgate sync`: from an empty target to a live copy."""

import contextlib
import os
import pty
import random
import re
import select
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from harness.database import SqliteDatabase
from harness.home import PROGRAM
from support import LEDGER, NOTES, write_ledger
from syncing import (
    append_line,
    differing_tables,
    follow,
    slow_ledger,
    start_sync,
    states,
    sync,
)

RICH_SCHEMA = '''
    CREATE SCHEMA "Odd Schema";
    CREATE TYPE mood AS ENUM ('sad', 'so so', 'glad');
    CREATE DOMAIN price AS numeric(10, 2) CHECK (VALUE >= 0);
    CREATE TABLE teams (
        id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        captain integer,
        moods mood[] NOT NULL DEFAULT '{sad,"so so"}'
    );
    CREATE TABLE players (
        id serial PRIMARY KEY,
        team integer NOT NULL REFERENCES teams ON DELETE CASCADE,
        fee price DEFAULT 1.50,
        doubled numeric /* generated */,
        UNIQUE (team, id)
    );
    ALTER TABLE teams ADD FOREIGN KEY (captain) REFERENCES players ON DELETE SET NULL;
    CREATE INDEX costly ON players (fee DESC) WHERE fee > 10;
    CREATE TABLE events (day integer, feeling mood, grid integer[][]) PARTITION BY RANGE (day);
    CREATE TABLE events_early PARTITION OF events FOR VALUES FROM (0) TO (50);
    CREATE TABLE events_late PARTITION OF events DEFAULT;
    CREATE TABLE "Odd Schema"."Say ""hi""" ("Select" serial PRIMARY KEY, "a.b c" text);
    CREATE VIEW captains AS SELECT captain FROM teams
'''
ODD_TABLE = '"Odd Schema"."Say ""hi"""'
CATALOG_QUERIES = [
    """SELECT conrelid::regclass::text, pg_get_constraintdef(oid) FROM pg_constraint
       WHERE connamespace::regnamespace::text !~ '^(pg_|information|trailgate)'""",
    "SELECT indexdef FROM pg_indexes WHERE schemaname IN ('public', 'Odd Schema')",
    """SELECT table_name, column_name, udt_name, domain_name, column_default, is_nullable,
              identity_generation, generation_expression
       FROM information_schema.columns
       WHERE table_schema IN ('public', 'Odd Schema') AND table_name <> 'captains'""",
    """SELECT relname, pg_get_expr(relpartbound, oid) FROM pg_class
       WHERE relispartition AND relkind = 'r'""",
]


def play(database, rng):
    database.execute(
        f"""WITH team AS (INSERT INTO teams DEFAULT VALUES RETURNING id)
            INSERT INTO players (team, fee) SELECT id, {rng.randint(0, 50)} FROM team;
            UPDATE teams SET captain = currval('players_id_seq') WHERE id = currval('teams_id_seq');
            UPDATE players SET fee = fee + 0.25 WHERE id = {rng.randint(1, 200)};
            DELETE FROM teams WHERE id = {rng.randint(1, 2000)};
            INSERT INTO events VALUES ({rng.randint(0, 99)}, 'glad', '{{{{1,2}},{{3,NULL}}}}');
            UPDATE events SET day = 99 - day WHERE day = {rng.randint(0, 99)};
            INSERT INTO {ODD_TABLE} ("a.b c") VALUES (E'tab\\t, line\\n, \\\\.')"""
    )


@contextlib.contextmanager
def playing(database):
    over = threading.Event()

    def work():
        rng = random.Random(1)
        with database.session() as session:
            while not over.wait(0.002):
                play(session, rng)

    with ThreadPoolExecutor() as pool:
        player = pool.submit(work)
        try:
            yield
        finally:
            over.set()
        player.result()


def test_copies_a_rich_schema_under_writes(home, source, target):
    generated = "GENERATED ALWAYS AS (fee * 2) STORED" if source.major_version() >= 12 else ""
    source.execute(RICH_SCHEMA.replace("/* generated */", generated))
    rng = random.Random(0)
    for _ in range(200):
        play(source, rng)

    with playing(source):
        process = follow(home, source, target)
        loaded = source.count("events")
        home.wait_until(lambda: target.count("events") > loaded + 20, "changes to arrive")
        # Replicat's status may trail its first commit, and sync's first line of lag both.
        home.wait_until(lambda: set(states(home).values()) == {"RUNNING"}, "both to be running")
        home.wait_until(lambda: "lag 00:" in process.stdout(), "the lag to be shown")
        process.send_signal(signal.SIGINT)
        process.expect_exit(0)
    assert states(home) == {"EXT1": "STOPPED", "REP1": "STOPPED"}
    assert re.search(r"Not carried over:.*views: \S*captains.*pg_dump", process.stdout(), re.S)
    assert "\x1b" not in process.output()

    assert "Load" not in sync(home, source, target)
    assert states(home) == {"EXT1": "STOPPED", "REP1": "STOPPED"}
    assert differing_tables(source, target) == []
    assert target.texts(ODD_TABLE) == source.texts(ODD_TABLE)
    for query in CATALOG_QUERIES:
        assert sorted(target.query(query), key=str) == sorted(source.query(query), key=str)
    assert target.value("SELECT count(*) FROM pg_stats WHERE tablename = 'players'") > 0
    home.run("check", "dirprm/ext1.prm", "dirprm/rep1.prm", "--connect")


def test_an_ordinary_user_gets_new_tables_and_partitions(home, source, target, ordinary_user):
    owner = ordinary_user(source, "REPLICATION")
    owner.execute(
        "CREATE TABLE parts (n integer) PARTITION BY RANGE (n);"
        "CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10);"
        "INSERT INTO parts VALUES (1)"
    )
    process = follow(home, owner, target)

    owner.execute(f"{NOTES}; INSERT INTO notes VALUES (1, 'before it was published')")
    owner.execute(
        "CREATE TABLE high PARTITION OF parts FOR VALUES FROM (10) TO (20);"
        "INSERT INTO parts VALUES (11)"
    )
    home.wait_until(lambda: not differing_tables(source, target), "both to be loaded")
    process.stop()

    owner.execute(f"{LEDGER}; INSERT INTO ledger VALUES (1, 'while it was stopped')")
    owner.execute("UPDATE notes SET note = 'later'; UPDATE parts SET n = n + 1")
    sync(home, owner, target)
    assert differing_tables(source, target) == []


def test_adds_a_partition_when_its_first_row_arrives(home, source, target):
    source.execute("CREATE TABLE parts (n integer PRIMARY KEY) PARTITION BY RANGE (n)")
    source.execute("CREATE TABLE low PARTITION OF parts FOR VALUES FROM (0) TO (10)")
    follow(home, source, target)
    source.execute(
        "CREATE TABLE high PARTITION OF parts FOR VALUES FROM (10) TO (20) PARTITION BY LIST (n);"
        "CREATE TABLE eleven PARTITION OF high FOR VALUES IN (11);"
        "INSERT INTO parts VALUES (1), (11)"
    )
    home.wait_until(lambda: target.count("parts") == 2, "both rows")
    assert target.count("eleven") == 1


def test_takes_only_the_chosen_tables(home, source, target):
    source.execute(
        "CREATE SCHEMA shop; CREATE TABLE shop.a AS SELECT 1 AS n; CREATE TABLE shop.tmp_b (n int);"
        f"{NOTES}; {LEDGER}"
    )
    sync(home, source, target, "--tables", "SHOP.*", "--tables", "notes", "--exclude", "*.tmp_*")
    assert target.tables() == ["notes"]
    assert target.column("SELECT tablename FROM pg_tables WHERE schemaname = 'shop'") == ["a"]
    assert target.count("shop.a") == 1


def test_makes_a_missing_sqlite_file_and_follows_a_truncate_there(home, source):
    source.execute(f"{NOTES}; CREATE SCHEMA shop; CREATE TABLE shop.items AS SELECT 1 AS n")
    source.execute("INSERT INTO notes VALUES (1, 'one')")
    copy = SqliteDatabase(home.path / "a copy; new.db")
    sync(home, source, copy)
    assert copy.rows("notes") == source.rows("notes")
    assert copy.path.stat().st_mode & 0o077 == 0

    source.execute("TRUNCATE shop.items; INSERT INTO shop.items VALUES (2)")
    sync(home, source, copy)
    assert copy.query("SELECT * FROM items") == [(2,)]


def test_keeps_and_obeys_edits(home, source, target):
    slow_ledger(source)
    first = start_sync(home, source, target, "--max-rate", "20KB")
    home.wait_until(lambda: "Loading" in first.stdout(), "the load to begin")
    first.stop()

    append_line(home, "rep1", "MAP public.ledger, TARGET public.ledger, FILTER (entry <= 10);")
    edited = (home.path / "dirprm/rep1.prm").read_text()
    source.execute("INSERT INTO ledger VALUES (0, 'in'), (11, 'out')")
    sync(home, source, target)
    source.execute("INSERT INTO ledger VALUES (-1, 'in'), (12, 'out')")
    sync(home, source, target)

    assert sorted(target.column("SELECT entry FROM ledger")) == list(range(-1, 11))
    assert (home.path / "dirprm/rep1.prm").read_text() == edited


def test_obeys_a_file_that_was_written_beforehand(home, source, target):
    source.execute(f"{NOTES}; {LEDGER}; INSERT INTO notes VALUES (1, 'in'), (2, 'out')")
    lines = ["EXTRACT ext1", f"SOURCEDB {source.url}", "EXTTRAIL ./dirdat/xy"]
    home.write_parameters("ext1", *lines, "TABLE public.notes, WHERE (id = 1);")
    sync(home, source, target)
    assert target.tables() == ["notes"]
    assert target.column("SELECT note FROM notes") == ["in"]


def test_shows_why_a_later_table_is_not_loaded(home, source, target):
    source.execute(NOTES)
    target.execute(f"{LEDGER}; INSERT INTO ledger VALUES (1, 'not ours')")
    process = follow(home, source, target)
    home.wait_until(lambda: states(home)["REP1"] == "RUNNING", "the checks of its start")
    source.execute(LEDGER)
    warning = r"warning: REP1: .*ledger already has rows"
    home.wait_until(lambda: re.search(warning, process.stderr()), "the warning")
    source.execute("INSERT INTO ledger VALUES (2, 'ours'); INSERT INTO notes VALUES (1, 'flows')")
    home.wait_until(lambda: target.count("notes") == 1, "the other table's row")
    assert target.count("ledger") == 1


def test_ends_with_the_cause_of_an_abend(home, source, target):
    source.execute(NOTES)
    process = follow(home, source, target)
    target.execute("ALTER TABLE notes ADD CONSTRAINT short_notes CHECK (length(note) < 3)")
    source.execute("INSERT INTO notes VALUES (1, 'long')")

    assert re.search("REP1 abended: .*short_notes", process.failure())
    assert states(home) == {"EXT1": "STOPPED", "REP1": "ABENDED"}
    assert "short_notes" in start_sync(home, source, target, "--until-caught-up").failure()

    target.execute("ALTER TABLE notes DROP CONSTRAINT short_notes")
    sync(home, source, target)
    assert differing_tables(source, target) == []


def test_shares_its_groups_with_the_shell(home, source, target):
    source.execute(LEDGER)
    process = follow(home, source, target)
    assert "another trailgate sync" in start_sync(home, source, target).failure()
    home.commands("STOP REP1", "START REP1")
    write_ledger(source, 1)
    home.wait_until(lambda: target.count("ledger") == 1, "the entry")
    home.commands("STOP *")
    process.expect_exit(0)

    home.commands("START *")
    write_ledger(source, 20, rows_each=500)
    sync(home, source, target)
    assert differing_tables(source, target) == []
    assert states(home) == {"EXT1": "RUNNING", "REP1": "RUNNING"}


def test_purges_what_every_reader_has_applied(home, source, target):
    source.execute(LEDGER)
    sync(home, source, target)
    home.commands("ALTER EXTTRAIL ./dirdat/aa, MEGABYTES 1")
    home.commands("ADD REPLICAT slow, EXTTRAIL dirdat/aa")
    for _ in range(2):
        write_ledger(source, 3, rows_each=1000, memo_bytes=1100)
        sync(home, source, target)
    assert len(home.trail_files()) > 3
    assert home.trail_files()[0].name == "aa000000000"

    home.commands("DELETE REPLICAT slow")
    process = follow(home, source, target)
    home.wait_until(lambda: len(home.trail_files()) == 1, "the trail to be purged")
    process.stop()
    assert differing_tables(source, target) == []


def test_throttles_the_load_and_draws_bars_on_a_terminal(home, source, target, cleanup):
    slow_ledger(source)
    source.execute("ANALYZE")
    ours, theirs = pty.openpty()
    cleanup.callback(os.close, ours)
    began = time.monotonic()
    process = subprocess.Popen(
        [PROGRAM, "sync", source.url, target.url, "--max-rate", "2MB", "--until-caught-up"],
        cwd=home.path,
        env={**home.environment, "TERM": "xterm"},
        stdout=theirs,
        stderr=theirs,
    )
    cleanup.callback(process.wait)
    cleanup.callback(process.kill)
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while select.select([ours], [], [], 60)[0]:
            shown += os.read(ours, 65536)

    assert process.wait(60) == 0
    # The table has 5 MB.
    assert time.monotonic() - began > 2
    assert re.search(rb"public\.ledger +\[#+ +\] +\d\d%", shown)
    assert re.search(rb"[\d.]+ [KM]B/s, 00:00:\d\d left", shown)
    assert b"public.ledger: 10000 rows" in shown


def test_loads_a_table_larger_than_its_memory(home, source, target):
    source.execute(LEDGER)
    # The servers compress these, so only Trailgate handles all 300 MB.
    source.execute("INSERT INTO ledger SELECT generate_series(1, 6000), repeat('x', 50000)")
    process = follow(home, source, target)
    assert process.peak_memory_bytes() < 256_000_000
    assert target.value("SELECT sum(octet_length(memo)) FROM ledger") == 300_000_000
