"""What looks independent and is not, and connections that fail beside others."""

import contextlib

import pytest

from conflicting import WritingSites, newest
from harness.pipeline import MAP_ALL
from harness.relay import Relay
from support import LEDGER, NOTES, warnings_about, write_ledger
from test_parallel import APART, always_trigger, held_up, note  # noqa: F401

COUNT_SEEN = "INSERT INTO seen SELECT count(*) FROM ledger"
NOTE_COUNT = f"RETURNS integer LANGUAGE sql AS '{COUNT_SEEN} RETURNING 1'"


def let_later_batches_run_ahead(home, source, target, blocker, *statements):
    """The first statement is held up behind note 1, and the others have their chance."""
    source.execute(f"{note(1)}; {statements[0]}")
    for statement in statements[1:]:
        source.execute(statement)
    open_sessions = """SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
                       AND application_name = 'trailgate' AND xact_start IS NOT NULL"""
    with contextlib.suppress(TimeoutError):
        home.wait_until(lambda: target.value(open_sessions) > 1, "a later batch", 1)
    blocker.close()


@pytest.mark.all_versions
@pytest.mark.parametrize(
    "helper, body",
    [
        ("SELECT", f"DO 'BEGIN {COUNT_SEEN}; END'"),
        (f"CREATE FUNCTION lower(integer) {NOTE_COUNT}", "PERFORM lower(NEW.id)"),
        (
            f"""CREATE FUNCTION tally(integer, text) {NOTE_COUNT};
                CREATE OPERATOR + (FUNCTION = tally, LEFTARG = integer, RIGHTARG = text)""",
            "PERFORM NEW.id + NEW.tag",
        ),
    ],
    ids=["block", "overload", "operator"],
)
def test_a_trigger_that_only_looks_harmless_sees_the_source_s_order(
    pipeline, home, source, target, held_up, helper, body  # noqa: F811
):
    pipeline.create(f"{NOTES}; {LEDGER}; CREATE TABLE tags (id integer PRIMARY KEY, tag text)")
    target.execute(f"CREATE TABLE seen (entries integer); {helper}")
    target.execute(always_trigger("tags", body, "INSERT"))
    blocker = held_up(first="INSERT INTO tags VALUES (0); INSERT INTO ledger VALUES (0, '')")

    statements = ("INSERT INTO ledger VALUES (1, '')", "INSERT INTO tags VALUES (1)")
    let_later_batches_run_ahead(home, source, target, blocker, *statements)

    pipeline.wait_until_equal()
    assert target.column("SELECT entries FROM seen ORDER BY 1") == [0, 2]


def test_a_database_function_sees_earlier_batches(
    pipeline, home, source, target, held_up  # noqa: F811
):
    pipeline.create(f"{NOTES}; {LEDGER}; CREATE TABLE tags (id integer PRIMARY KEY, n integer)")
    blocker = held_up(
        """MAP public.notes, TARGET public.notes; MAP public.ledger, TARGET public.ledger;
           MAP public.tags, TARGET public.tags,
             COLMAP (USEDEFAULTS, n = @DBFUNCTION('(SELECT count(*) FROM ledger)'));""",
        first="INSERT INTO tags VALUES (0); INSERT INTO ledger VALUES (0, '')",
    )

    statements = ("INSERT INTO ledger VALUES (1, '')", "INSERT INTO tags VALUES (1)")
    let_later_batches_run_ahead(home, source, target, blocker, *statements)

    home.wait_until(lambda: target.count("tags") == 2, "both batches")
    assert target.value("SELECT n FROM tags WHERE id = 1") == 2


def test_a_serial_column_beside_a_trigger_follows_the_source_s_order(
    pipeline, home, source, target, held_up  # noqa: F811
):
    pipeline.create(f"{NOTES}; CREATE TABLE tags (id integer PRIMARY KEY)")
    target.execute("ALTER TABLE tags ADD place serial")
    target.execute(always_trigger("tags", "PERFORM now()", "INSERT"))
    blocker = held_up(first="INSERT INTO tags VALUES (0)")

    statements = ("INSERT INTO tags VALUES (1)", "INSERT INTO tags VALUES (2)")
    let_later_batches_run_ahead(home, source, target, blocker, *statements)

    home.wait_until(lambda: target.count("tags") == 3, "both batches")
    assert target.column("SELECT id FROM tags ORDER BY place") == [0, 1, 2]


def test_two_sources_that_spell_a_key_differently_meet_in_one_row(
    home, source, target, held_up  # noqa: F811
):
    source.execute(
        f"""{NOTES}; CREATE TABLE made (id integer PRIMARY KEY);
            CREATE TABLE gone (id numeric(5, 2) PRIMARY KEY, n integer DEFAULT 1);
            INSERT INTO gone VALUES (1), (2)"""
    )
    target.execute(f"{NOTES}; CREATE TABLE merged (id numeric(5, 2) PRIMARY KEY, n integer)")
    blocker = held_up(
        """MAP public.notes, TARGET public.notes; MAP public.made, TARGET public.merged;
           MAP public.gone, TARGET public.merged, FILTER (n > 0);""",
        first="INSERT INTO made VALUES (2); DELETE FROM gone WHERE id = 2",
    )

    statements = ("INSERT INTO made VALUES (1)", f"DELETE FROM gone; {note(2)}")
    let_later_batches_run_ahead(home, source, target, blocker, *statements)

    home.wait_until(lambda: target.count("notes WHERE note = 'new'") == 2, "both batches")
    assert target.count("merged") == 0


def test_a_batch_that_must_reconnect_does_not_keep_its_locks_from_later_ones(
    pipeline, home, source, target, held_up  # noqa: F811
):
    pipeline.create(NOTES)
    target.execute("CREATE TABLE seen (ids text); INSERT INTO seen VALUES ('')")
    target.execute(always_trigger("notes", "UPDATE seen SET ids = ids || NEW.id"))
    blocker = held_up("MAP public.notes, TARGET public.notes, THREADRANGE (1-4);", hold="SELECT")
    home.commands(f"DBLOGIN SOURCEDB {target.url}", "ADD TRANDATA public.notes")
    blocker.execute("SELECT FROM notes WHERE id = 1 FOR UPDATE")
    waiting = "pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"

    source.execute(f"{note(2)}; {note(1)}")
    home.wait_until(lambda: target.count(waiting) == 1, "the earlier batch to wait")
    source.execute(note(3))
    home.wait_until(lambda: target.count(waiting) == 2, "the later batch to wait for it")
    blocker.close()

    pipeline.wait_until_equal()
    assert target.value("SELECT ids FROM seen") == "213"
    assert warnings_about(home, "rep1", "capture of the target")


def test_a_proxy_that_drops_further_connections_is_written_through_on_those_it_allows(
    pipeline, home, source, target, cleanup
):
    relay = cleanup.enter_context(Relay(target.port, most=2))
    pipeline.create(LEDGER)
    pipeline.add_extract()
    pipeline.add_replicat(f"{APART}\n{MAP_ALL}", target=relay.leading_to(target))
    write_ledger(source, 30)

    pipeline.start()

    pipeline.wait_until_equal()
    assert warnings_about(home, "rep1", "as the target allows no more")


def test_a_refused_batch_is_not_lost_behind_an_echo(home, source, target):
    sites = WritingSites(home, a=source, b=target)
    # With DDL in the trail, Replicat first looks at a table when it meets one of its rows.
    capture = "DDL INCLUDE MAPPED EXCLUDE OPTYPE ALTER"
    sites.join(2, capture=capture, stock=newest(on_delete="DISCARD"), other=newest())
    target.execute("UPDATE stock SET version = 7 WHERE id = 0")
    source.execute("UPDATE stock SET version = 8 WHERE id = 0; DELETE FROM stock WHERE id = 0")
    sites.settle()
    target.execute("ALTER TABLE other ADD CONSTRAINT unlucky CHECK (units <> 13)")
    maps = f"MAP public.*, TARGET public.*, {newest(on_delete='DISCARD')};"
    sites.write_replicat("ab", "GROUPTRANSOPS 1", maps)

    source.execute("UPDATE other SET units = 13, version = 1 WHERE id = 0")
    target.execute("UPDATE stock SET version = 9 WHERE id = 1")
    sites.carry("ba")
    source.execute("UPDATE other SET units = 14, version = 1 WHERE id = 1")
    home.catch_up("ea")

    assert "unlucky" in home.refusal("rab")
    assert target.column("SELECT units FROM other") == [0, 0]
