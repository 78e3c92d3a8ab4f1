"""REPERROR on a target that changes, and the trigger beside an application."""

import pytest

from harness.database import run_client
from harness.lifetime import wait_until
from harness.pipeline import MAP_ALL, Pipeline
from harness.server import postgres_program
from items import ITEMS, apply, map_items, prices
from support import discards

NO_NEGATIVES = "ALTER TABLE items ADD CHECK (price >= 0)"


@pytest.mark.parametrize("error", ["23514", "2290"])
def test_folding_hides_no_failed_check(pipeline, target, home, either_apply, error):
    pipeline.create(ITEMS)
    target.execute(NO_NEGATIVES)
    pipeline.add_groups(f"REPERROR ({error}, TRANSDISCARD)\n{either_apply}")

    apply(
        pipeline,
        "INSERT INTO items VALUES (1, 10)",
        "UPDATE items SET price = -1; INSERT INTO items VALUES (2, 20)",
        "UPDATE items SET price = 11 WHERE id = 1",
    )

    assert prices(target) == [(1, 11)]


def test_no_rule_covers_a_table_that_goes_missing_after_a_bad_row(pipeline, source, target, home):
    pipeline.create(ITEMS)
    target.execute(NO_NEGATIVES)
    pipeline.add_groups(f"REPERROR (DEFAULT, DISCARD)\n{MAP_ALL}")
    _, replicat = pipeline.start()
    source.execute("INSERT INTO items VALUES (1, -1)")
    home.wait_until(lambda: "(id = 1)" in discards(home), "the bad row")

    target.execute("ALTER TABLE items RENAME TO away")
    source.execute("INSERT INTO items VALUES (2, 20)")

    wait_until(lambda: "(id = 2)" in discards(home) or not replicat.is_running(), "the good row")
    assert "(id = 2)" not in discards(home)


@pytest.mark.parametrize(
    ("column", "narrow", "wide", "value"),
    [("note", "varchar(3)", "text", "'longer'"), ("cost", "numeric(5, 1)", "numeric", "1.25")],
)
def test_a_column_that_is_widened_takes_its_rows(
    pipeline, source, target, home, column, narrow, wide, value
):
    pipeline.create("CREATE TABLE items (id integer PRIMARY KEY, cost numeric, note text)")
    target.execute(f"ALTER TABLE items ALTER {column} TYPE {narrow}")
    pipeline.add_groups(f"REPERROR (DEFAULT, DISCARD)\n{MAP_ALL}")
    pipeline.start()
    source.execute(f"INSERT INTO items (id, {column}) VALUES (1, {value})")
    home.wait_until(lambda: "(id = 1)" in discards(home), "the bad row")

    target.execute(f"ALTER TABLE items ALTER {column} TYPE {wide}")
    source.execute(f"INSERT INTO items (id, {column}) VALUES (2, {value})")

    home.wait_until(lambda: "(id = 2)" in discards(home) or target.count("items"), "the next row")
    assert target.column("SELECT id FROM items") == [2]


def test_default_does_not_discard_for_a_missing_privilege(home, source, target, ordinary_user):
    source.execute(ITEMS)
    target.execute(ITEMS)
    login = ordinary_user(target)
    target.execute("GRANT ALL ON items TO PUBLIC")
    pipeline = Pipeline(home, source, login)
    pipeline.add_groups(f"REPERROR (DEFAULT, DISCARD)\n{MAP_ALL}")
    apply(pipeline, "INSERT INTO items VALUES (1, 10)")
    target.execute("REVOKE INSERT ON items FROM PUBLIC")
    source.execute("INSERT INTO items VALUES (2, 20)")

    pipeline.replicat_failure()

    assert discards(home) == ""


def test_many_rows_that_fail_a_filter_take_bounded_memory(pipeline, source, target, home):
    pipeline.create("CREATE TABLE items (id integer PRIMARY KEY)")
    target.execute("INSERT INTO items VALUES (0)")
    rule = map_items("FILTER (id < 1, RAISEERROR 9999)")
    pipeline.add_groups(f"REPERROR (DEFAULT, IGNORE)\n{rule}")
    apply(pipeline)
    source.execute("INSERT INTO items VALUES (0)")
    source.execute("INSERT INTO items VALUES (-2)")
    replicat = home.start("rep1")
    home.catch_up("ext1")
    home.wait_until(lambda: target.count("items") == 2, "the refusal")

    source.execute("INSERT INTO items SELECT generate_series(1, 400000) UNION ALL SELECT -1")
    home.catch_up("ext1")
    home.wait_until(lambda: target.count("items") == 3, "the transaction")

    assert replicat.peak_memory_bytes() >> 20 < 256


def test_a_transaction_that_turns_read_only_still_commits(
    pipeline, source, new_database, target_server
):
    pipeline.create(ITEMS)
    pipeline.add_groups(trandata="public.*, USERNAME")

    with source.transaction():
        source.execute("INSERT INTO items VALUES (1, 10)")
        source.execute("SET TRANSACTION READ ONLY")

    pipeline.replicate()
    dump = run_client(postgres_program("pg_dump"), source.url)
    restored = new_database(target_server)
    run_client(postgres_program("psql"), "-v", "ON_ERROR_STOP=1", restored.url, stdin=dump)
    assert restored.count("items") == 1


def test_a_materialized_view_may_call_a_function_that_writes(pipeline, source):
    pipeline.create(ITEMS)
    source.execute(
        """CREATE FUNCTION noted() RETURNS integer LANGUAGE sql
             AS 'INSERT INTO public.items SELECT count(*) FROM public.items RETURNING id';
           CREATE MATERIALIZED VIEW summary AS SELECT noted()"""
    )
    pipeline.add_groups(trandata="public.*, USERNAME")

    source.execute("REFRESH MATERIALIZED VIEW summary")

    assert source.count("items") == 2
