"""Moving the application to the target, and back."""

import signal

import psycopg2.errors
import pytest

import bank
from harness.console import Console
from harness.pipeline import TRAIL
from support import NOTES, is_blocked, slots
from syncing import differing_tables, follow, sync

pytestmark = pytest.mark.all_versions

SHOP = """
    CREATE SEQUENCE document_number START 500;
    CREATE SEQUENCE countdown INCREMENT -1 CACHE 5;
    CREATE TABLE orders (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        number bigint UNIQUE DEFAULT nextval('document_number'));
    CREATE TABLE "Credit Notes" (
        id serial PRIMARY KEY,
        number bigint UNIQUE DEFAULT nextval('document_number'),
        rank bigint UNIQUE DEFAULT nextval('countdown'));
    CREATE TABLE visits (day integer) PARTITION BY RANGE (day);
    CREATE TABLE all_visits PARTITION OF visits DEFAULT
"""
TRADE = """
    INSERT INTO orders DEFAULT VALUES;
    INSERT INTO "Credit Notes" DEFAULT VALUES;
    INSERT INTO visits VALUES (1);
    UPDATE visits SET day = day + 1
"""


def refusal(home, *arguments):
    return home.run("cutover", *arguments, status=1).stderr()


@pytest.fixture
def notes(pipeline):
    """Groups that were made by hand, and have never run."""
    pipeline.create(NOTES)
    pipeline.add_groups()
    pipeline.source.execute("INSERT INTO notes VALUES (1)")
    return pipeline


def test_migrates_cuts_over_and_falls_back_without_a_superuser(home, source, target, ordinary_user):
    old, new = ordinary_user(source, "REPLICATION"), ordinary_user(target, "REPLICATION")
    old.execute(f"{SHOP}; {bank.SCHEMA}; {bank.OPEN_ACCOUNTS}; {TRADE}")
    syncing = follow(home, old, new)
    old.execute(TRADE)

    with pytest.raises(psycopg2.errors.ReadOnlySqlTransaction), bank.tellers_at_work(old):
        home.run("cutover", "rep1", "--block-writes", "--reverse")
    syncing.expect_exit(0)
    assert differing_tables(old, new) == []
    assert is_blocked(old, "TRUNCATE all_visits")
    assert slots(old) == []
    assert "replicates the other way" in home.run("run", "rep1", status=1).stderr()

    with bank.tellers_at_work(new):
        new.execute(TRADE)
        home.wait_until(lambda: old.count("orders") == 3, "the order to come back")
    new.execute(TRADE)
    home.run("cutover", "rep2")
    assert differing_tables(old, new) == []

    assert "cut over to REP2" in refusal(home, "rep1", "--block-writes", "--reverse")
    old.execute(TRADE)
    assert old.column("SELECT id FROM orders ORDER BY 1") == [1, 2, 3, 4, 5]
    assert old.column('SELECT number FROM "Credit Notes" ORDER BY id') == [501, 503, 505, 507, 509]


def test_refuses_while_the_application_writes(pipeline):
    home, source = pipeline.home, pipeline.source
    pipeline.create(bank.SCHEMA)
    pipeline.add_groups()
    source.execute(bank.OPEN_ACCOUNTS)
    home.commands("START ext1")

    with bank.tellers_at_work(source):
        assert "writes to the source have not stopped" in refusal(home, "rep1")
    with source.transaction():
        source.execute("DELETE FROM transfers")
        assert f"open in process {source.value('SELECT pg_backend_pid()')}" in refusal(home, "rep1")

    assert [Console(home).row(name).state for name in ("ext1", "rep1")] == ["RUNNING", "STOPPED"]


def test_goes_through_a_pump_and_can_be_rehearsed(pipeline):
    home, source, target = pipeline.home, pipeline.source, pipeline.target
    source.execute(NOTES)
    target.execute("CREATE TABLE notes (id serial PRIMARY KEY, note text)")
    pipeline.add_extract()
    home.write_parameters("pump", "EXTRACT pump", "EXTTRAIL ./dirdat/bb", "TABLE public.*;")
    pipeline.write_replicat()
    home.commands(
        f"ADD EXTRACT pump, EXTTRAILSOURCE {TRAIL}",
        "ADD EXTTRAIL ./dirdat/bb, EXTRACT pump",
        "ADD REPLICAT rep1, EXTTRAIL ./dirdat/bb",
    )
    source.execute("INSERT INTO notes VALUES (41)")

    assert "EXT1, PUMP, REP1" in home.run("cutover", "rep1", "--block-writes").stdout()
    assert is_blocked(source)
    assert target.value("SELECT nextval('notes_id_seq')") == 42
    assert "without --reverse" in refusal(home, "rep1", "--reverse")

    home.run("cutover", "rep1", "--unblock")
    source.execute("INSERT INTO notes VALUES (70)")
    home.commands("START *")
    home.run("cutover", "rep1", "--block-writes")
    assert target.value("SELECT nextval('notes_id_seq')") == 71


def test_lists_what_stands_in_the_way_before_it_blocks_anything(
    home, source, target, ordinary_user
):
    source.execute("CREATE TABLE notes (id serial PRIMARY KEY)")
    reader, writer = ordinary_user(source, "REPLICATION"), ordinary_user(target)
    source.execute(f"GRANT SELECT ON notes TO {reader.user}")
    home.commands(f"DBLOGIN SOURCEDB {source.url}", "ADD TRANDATA public.*")
    sync(home, reader, writer)

    said = refusal(home, "rep1", "--block-writes", "--reverse")

    assert "may not block writes" in said
    assert f'ALTER ROLE "{writer.user}" REPLICATION' in said
    assert "GRANT INSERT, UPDATE, DELETE, TRUNCATE" in said
    assert "may not read sequence" in said
    assert not is_blocked(source)

    source.execute("CREATE TABLE later (id integer)")
    assert "public.later is not ready" in refusal(home, "rep1")


def test_offers_no_way_back_through_a_filter(notes):
    notes.write_replicat("MAP public.notes, TARGET public.notes, FILTER (id > 5);")
    assert "cannot be sent back" in refusal(notes.home, "rep1", "--reverse")


@pytest.mark.parametrize("ending", ["interrupt", "kill and resume", "kill and give up"])
def test_an_interruption_strands_nobody(notes, ending):
    home, source, target = notes.home, notes.source, notes.target
    arguments = ("cutover", "rep1", "--block-writes", "--reverse")
    # The slot of the way back waits for this transaction.
    with target.session() as holder, holder.transaction():
        holder.execute("SELECT txid_current()")
        process = home.spawn(*arguments)
        home.wait_until(lambda: slots(target), "the cut-over to reach its last step")
        assert is_blocked(source)
        if ending == "interrupt":
            process.send_signal(signal.SIGINT)
            assert "stopped before" in process.failure()
        else:
            process.kill()

    if ending == "kill and resume":
        home.run(*arguments)
        target.execute("INSERT INTO notes VALUES (2)")
        notes.wait_until_equal()
        return
    if ending == "kill and give up":
        home.run("cutover", "rep1", "--unblock")
    home.wait_until(lambda: not slots(target), "the slot to go")
    assert not (home.path / "dirprm/ext2.prm").exists()
    source.execute("INSERT INTO notes VALUES (2)")
    notes.replicate()


def test_crosses_engines_in_both_directions(home, source, sqlite):
    sqlite.execute(
        "CREATE TABLE notes (id INTEGER PRIMARY KEY AUTOINCREMENT, note TEXT);"
        "INSERT INTO notes VALUES (1, 'kept'), (9, 'gone'); DELETE FROM notes WHERE id = 9"
    )
    postgres = source
    postgres.execute("CREATE TABLE notes (id bigserial PRIMARY KEY, note text)")
    sync(home, sqlite, postgres)

    home.run("cutover", "rep1", "--block-writes", "--reverse")
    postgres.execute("INSERT INTO notes (note) VALUES ('new'); SELECT nextval('notes_id_seq')")
    home.run("cutover", "rep2", "--block-writes")
    sqlite.execute("INSERT INTO notes (note) VALUES ('back')")

    assert sqlite.query("SELECT * FROM notes") == [(1, "kept"), (10, "new"), (12, "back")]
