"""`verify --repair` leaves the target equal, and the Replicat able to go on."""

import signal

import pytest

from harness.home import Home
from harness.pipeline import MAP_ALL
from support import LEDGER, NOTES
from syncing import sync
from verifying import verify


def test_a_replicat_that_abended_on_a_missing_row_goes_on(pipeline):
    pipeline.create(f"{NOTES}; {LEDGER}")
    pipeline.add_groups()
    pipeline.source.execute("INSERT INTO notes VALUES (1, 'a'); INSERT INTO ledger VALUES (1, 'a')")
    pipeline.catch_up()
    pipeline.target.execute("DELETE FROM notes; DELETE FROM ledger")
    pipeline.source.execute(
        "UPDATE notes SET note = 'b'; DELETE FROM ledger; INSERT INTO ledger VALUES (2, 'b')"
    )
    pipeline.replicat_failure()

    verify(pipeline.home, "--repair")

    pipeline.source.execute("UPDATE notes SET note = 'c'; INSERT INTO ledger VALUES (2, 'b')")
    pipeline.replicate()


def test_unique_values_move_between_rows_and_other_columns_are_kept(pipeline):
    pipeline.create("CREATE TABLE seats (id integer PRIMARY KEY, ticket integer UNIQUE)")
    pipeline.source.execute("INSERT INTO seats SELECT n, n FROM generate_series(1, 50) AS n")
    pipeline.target.execute(
        "ALTER TABLE seats ADD own integer;"
        "INSERT INTO seats SELECT n, 52 - n, n FROM generate_series(2, 50) AS n;"
        "INSERT INTO seats VALUES (99, 1, 99)"
    )
    pipeline.add_groups()

    verify(pipeline.home, "--repair")

    rows = pipeline.target.query("SELECT id, ticket, own FROM seats ORDER BY id")
    assert rows == [(1, 1, None)] + [(n, n, n) for n in range(2, 51)]


def test_live_foreign_keys_are_respected(pipeline, ordinary_user):
    schema = """
        CREATE TABLE parents (id integer PRIMARY KEY);
        CREATE TABLE children (id integer PRIMARY KEY, parent integer REFERENCES parents)"""
    pipeline.source.execute(
        f"{schema}; INSERT INTO parents VALUES (1); INSERT INTO children VALUES (1, 1), (2, 1)"
    )
    owner = ordinary_user(pipeline.target)
    owner.execute(
        f"{schema}; INSERT INTO parents VALUES (7); INSERT INTO children VALUES (2, 7), (3, 7)"
    )
    pipeline.add_extract()
    pipeline.add_replicat(MAP_ALL, target=owner)

    verify(pipeline.home, "--repair")

    assert not pipeline.unequal_tables()


def test_a_refused_repair_holds_only_its_table_until_it_is_repeated(pipeline):
    home, target = pipeline.home, pipeline.target
    pipeline.create(f"{NOTES}; {LEDGER}")
    pipeline.source.execute("INSERT INTO notes VALUES (1, 'a'); INSERT INTO ledger VALUES (1, 'a')")
    target.execute("ALTER TABLE notes ADD CONSTRAINT picky CHECK (note <> 'a')")
    pipeline.add_groups()

    said = home.run("verify", "rep1", "--repair", status=2).stdout()
    assert "picky" in said and "run trailgate verify REP1 --repair again" in said
    pipeline.source.execute("INSERT INTO notes VALUES (2, 'b'); INSERT INTO ledger VALUES (2, 'b')")
    assert "public.notes has not ended" in pipeline.replicat_failure()
    assert pipeline.unequal_tables() == ["notes"]
    assert "held" in verify(home, status=2)["notes"]["error"]["cause"]

    target.execute("ALTER TABLE notes DROP CONSTRAINT picky")
    verify(home, "--repair")
    pipeline.source.execute("DELETE FROM notes WHERE id = 2")
    pipeline.replicate()


def test_an_interrupted_repair_is_resumed(pipeline):
    home, target = pipeline.home, pipeline.target
    pipeline.create(LEDGER)
    pipeline.source.execute("INSERT INTO ledger VALUES (1, 'a'), (1, 'a')")
    pipeline.add_groups()
    is_blocked = "SELECT count(*) FROM pg_locks WHERE relation = 'ledger'::regclass AND NOT granted"

    for number in (signal.SIGTERM, signal.SIGKILL):
        with target.session() as blocker, blocker.transaction():
            blocker.execute("LOCK ledger IN SHARE MODE")
            waiting = target.value(is_blocked)
            repair = home.spawn("verify", "rep1", "--repair")
            home.wait_until(lambda: target.value(is_blocked) > waiting, "the repair to write")
            repair.send_signal(number)
            said = repair.expect_exit(2 if number == signal.SIGTERM else -number).stderr()
            assert number == signal.SIGKILL or "--repair again" in said
        home.wait_until(lambda: not target.value(is_blocked), "its session to go on")

    pipeline.source.execute("INSERT INTO ledger VALUES (1, 'a')")
    verify(home, "--repair")
    pipeline.replicate()


def test_a_parent_is_repaired_together_with_its_children(pipeline, ordinary_user):
    home, source = pipeline.home, pipeline.source
    schema = """
        CREATE TABLE parents (id integer PRIMARY KEY);
        CREATE TABLE children (id integer PRIMARY KEY, parent integer REFERENCES parents)"""
    source.execute(schema)
    owner = ordinary_user(pipeline.target)
    owner.execute(f"{schema}; INSERT INTO parents VALUES (7)")
    pipeline.add_extract()
    pipeline.add_replicat(MAP_ALL, target=owner)
    pipeline.catch_up()
    pipeline.start()
    alone = verify(home, "--repair", "--tables", "public.parents", status=1)
    assert "public.children is left out" in alone["parents"]["notes"][0]

    waiting = "SELECT count(*) FROM pg_locks WHERE relation = 'parents'::regclass AND NOT granted"
    with pipeline.target.session() as blocker, blocker.transaction():
        blocker.execute("LOCK parents IN SHARE MODE")
        repair = home.spawn("verify", "rep1", "--repair")
        home.wait_until(lambda: pipeline.target.value(waiting), "the repair to write")
        source.execute("INSERT INTO parents VALUES (1); INSERT INTO children VALUES (1, 1)")
    repair.expect_exit(0)

    source.execute("INSERT INTO children VALUES (2, 1)")
    pipeline.wait_until_equal()


@pytest.mark.parametrize("rival", ["another spelling", "a broken file", "another home"])
def test_the_rows_of_another_replicat_are_not_deleted(pipeline, new_database, source_server, rival):
    home, target = pipeline.home, pipeline.target
    pipeline.create(NOTES)
    pipeline.add_groups()
    if rival == "another home":
        elsewhere = new_database(source_server)
        elsewhere.execute(NOTES)
        with Home() as other:
            sync(other, elsewhere, target)
    else:
        url = target.url.replace("127.0.0.1", "localhost")
        home.write_parameters("rep2", "REPLICAT rep2", f"TARGETDB {url}", MAP_ALL)
        home.commands("ADD REPLICAT rep2, EXTTRAIL ./dirdat/aa")
        home.catch_up("ext1", "rep2")
    if rival == "a broken file":
        home.write_parameters("rep2", "REPLICAT rep2", "NONSENSE")
    target.execute("INSERT INTO notes VALUES (1)")

    report = verify(home, "--repair", status=0 if rival == "another spelling" else 1)["notes"]

    assert ("REP1" if rival == "another home" else "REP2") in report["notes"][0]
    assert target.count("notes") == 1
