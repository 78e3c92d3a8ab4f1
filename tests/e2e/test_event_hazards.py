"""Events that meet other statements, truncates and restarts."""

import pytest

from harness.pipeline import CAPTURE_ALL, LOG_WHOLE_ROWS, MAP_ALL
from items import ITEMS, apply, map_items, prices, table_items
from support import LEDGER, NOTES, discards, write_ledger

COPIES = ITEMS.replace("items", "copies")
ANY_CALL = "SQLEXEC (ID c, QUERY 'select 1 as one', NOPARAMS)"


def add_with_event(pipeline, group, rule):
    if group == "ext1":
        pipeline.add_groups(capture=rule + CAPTURE_ALL)
    else:
        pipeline.add_groups(rule + MAP_ALL)


@pytest.mark.parametrize("group", ["ext1", "rep1"])
@pytest.mark.parametrize("tables", ["notes, items", "items, notes"])
def test_an_ignored_transaction_truncates_nothing(pipeline, target, group, tables):
    pipeline.create(f"{ITEMS}; {NOTES}")
    add_with_event(pipeline, group, "TABLE public.notes, EVENTACTIONS (IGNORE TRANSACTION);\n")

    apply(pipeline, "INSERT INTO items VALUES (1, 10)", f"TRUNCATE {tables}")

    assert prices(target) == [(1, 10)]


@pytest.mark.parametrize("call", ["KEYCOLS (id)", ANY_CALL], ids=["plain", "lookup"])
def test_an_ignored_transaction_reaches_no_earlier_map(pipeline, target, call):
    pipeline.create(ITEMS)
    target.execute(COPIES)
    event = "FILTER (id = 2), EVENTACTIONS (IGNORE TRANSACTION)"
    pipeline.add_groups(map_items() + map_items(call, event, target="copies"))

    apply(pipeline, "INSERT INTO items VALUES (1, 10), (2, 20), (3, 30)")

    assert prices(target) == []


@pytest.mark.parametrize("group", ["ext1", "rep1"])
def test_an_event_does_not_cancel_the_columns_of_its_statement(pipeline, target, group):
    pipeline.create(ITEMS)
    if group == "ext1":
        rule = table_items("COLSEXCEPT (note)", "EVENTACTIONS (LOG)")
    else:
        rule = map_items("COLMAP (USEDEFAULTS, note = @COLSTAT(NULL))", "EVENTACTIONS (LOG)")
    add_with_event(pipeline, group, rule)

    apply(pipeline, "INSERT INTO items VALUES (1, 10, 'secret')")

    assert target.query("SELECT id, note FROM items") == [(1, None)]


@pytest.mark.parametrize("cause", ["full_file", "ignored_transaction"])
def test_an_extract_that_abends_keeps_the_discards_of_what_it_wrote(pipeline, source, home, cause):
    pipeline.create(f"{NOTES}; {LEDGER}; {ITEMS}")
    rules = "TABLE public.notes, FILTER (id = 2), EVENTACTIONS (DISCARD);\n" + CAPTURE_ALL
    failing = table_items("SQLEXEC (ID c, QUERY 'select 1 / :n as q', PARAMS (n = price))")
    rules += "TABLE public.ledger, FILTER (entry < 0), EVENTACTIONS (IGNORE TRANSACTION);"
    pipeline.add_extract(rules + failing, LOG_WHOLE_ROWS, megabytes=1)
    pipeline.add_replicat()
    pipeline.catch_up()
    with source.transaction():
        source.execute("INSERT INTO notes VALUES (1, 'kept'), (2, 'discarded')")
        if cause == "full_file":
            write_ledger(source, 1, rows_each=3000, memo_bytes=1000)
    entry = -1 if cause == "ignored_transaction" else 2
    source.execute(f"INSERT INTO ledger VALUES (1), ({entry})")
    source.execute("INSERT INTO items VALUES (1, 0)")
    assert "division by zero" in home.refusal("ext1")

    pipeline.write_extract(rules)
    pipeline.catch_up()

    assert pipeline.target.column("SELECT id FROM notes") == [1]
    assert discards(home, "ext1").count("(id = 2)") == 1


def test_an_extract_that_aborts_enters_an_earlier_discard_once(pipeline, source, home):
    pipeline.create(NOTES)
    rules = CAPTURE_ALL + "TABLE public.notes, FILTER (id = 2), EVENTACTIONS (DISCARD);\n"
    abort = "TABLE public.notes, FILTER (id = 3), EVENTACTIONS (ABORT);"
    pipeline.add_groups(capture=rules + abort)
    pipeline.catch_up()
    source.execute("INSERT INTO notes VALUES (1)")
    source.execute("INSERT INTO notes VALUES (2), (3)")
    home.refusal("ext1")

    pipeline.write_extract(rules)
    pipeline.catch_up()

    assert discards(home, "ext1").count("(id = 2)") == 1


def test_a_discard_before_a_shell_is_entered_once(pipeline, target, home):
    pipeline.create(ITEMS)
    target.execute(COPIES)
    pipeline.add_groups(
        map_items("FILTER (id = 2)", "EVENTACTIONS (DISCARD)")
        + map_items("FILTER (id = 2)", "EVENTACTIONS (SHELL 'true')", target="copies")
    )

    apply(pipeline, "INSERT INTO items VALUES (1, 10)", "INSERT INTO items VALUES (2, 20)")

    assert discards(home).count("(id = 2)") == 1


def test_a_stop_outlives_a_retry_in_a_split_transaction(pipeline, source, target, home):
    pipeline.create(ITEMS)
    target.execute("INSERT INTO items VALUES (4, 0)")
    stop = table_items("FILTER (id = 1)", "EVENTACTIONS (STOP)")
    pipeline.add_groups(f"MAXTRANSOPS 2\nHANDLECOLLISIONS\n{stop}\n{MAP_ALL}")
    source.execute("INSERT INTO items SELECT n, n FROM generate_series(1, 5) AS n")
    source.execute("INSERT INTO items VALUES (6, 6)")
    home.catch_up("ext1")

    replicat = home.start_catching_up("rep1")
    replicat.failure()

    assert target.column("SELECT id FROM items ORDER BY id") == [1, 2, 3, 4, 5]


def test_a_stop_waits_for_its_own_transaction_after_a_split_one(pipeline, source, target, home):
    pipeline.create(ITEMS)
    target.execute("ALTER TABLE items ADD CHECK (price >= 0)")
    stop = table_items("FILTER (id = 9)", "EVENTACTIONS (STOP)")
    pipeline.add_groups(f"MAXTRANSOPS 2\nREPERROR (DEFAULT, DISCARD)\n{stop}\n{MAP_ALL}")
    source.execute("INSERT INTO items VALUES (1, 1), (2, 1), (3, -1)")
    source.execute("INSERT INTO items VALUES (9, 1)")
    home.catch_up("ext1")

    home.run("run", "rep1")

    assert target.column("SELECT id FROM items ORDER BY id") == [1, 2, 9]
