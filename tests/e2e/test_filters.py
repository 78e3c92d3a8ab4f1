"""A filtered mirror stays equal to the source's filtered rows; other filters test each record."""

import pytest

from harness.database import SqliteDatabase
from harness.pipeline import CAPTURE_ALL, LOG_KEYS, LOG_WHOLE_ROWS, MAP_ALL
from items import ITEMS, KEYLESS_ITEMS, WHOLE_ROWS_REMEDY, apply, map_items, prices, table_items
from pumps import add_chain, run_chain
from random_workload import STORE_OUT_OF_LINE, RandomWorkload, schema
from support import apply_method

in_either_group = pytest.mark.parametrize("group", ["ext1", "rep1"])
with_either_logging = pytest.mark.parametrize(
    "trandata", [LOG_KEYS, LOG_WHOLE_ROWS], ids=["keys", "whole rows"]
)

# For each table of the random workload: a filter, and the same in SQL.
FILTERS = {
    "customers": ("FILTER (@STRLEN(email) > 5)", "length(email) > 5"),
    "orders": ("WHERE (amount > 15 AND id < 30)", "amount > 15 AND id < 30"),
    "documents": (r"FILTER (revision \ 2 = 0)", "mod(revision, 2) = 0"),
    "seats": ("FILTER (number < 6), FILTER (ticket > 10)", "number < 6 AND ticket > 10"),
    "tallies": ("WHERE (n < 2 OR memo = @NULL)", "n < 2 OR memo IS NULL"),
}


def rules_with(group, **filters):
    """Replicat's rules and Extract's, with the filters in those of `group`."""
    if group == "ext1":
        return MAP_ALL, "\n".join(f"TABLE public.{t}, {f};" for t, f in filters.items())
    maps = [f"MAP public.{t}, TARGET public.{t}, {f};" for t, f in filters.items()]
    return "\n".join(maps), CAPTURE_ALL


@pytest.fixture
def add_every_kind_of_replicat(pipeline, home, new_database, target_server):
    """Folded and ordered, into PostgreSQL and SQLite. Returns the targets by group."""

    def add(rules, postgres_tables, sqlite_tables):
        targets = {}
        for method, parameter in (("fold", ""), ("each", "NOBATCHSQL")):
            for engine, database, tables in (
                ("pg", new_database(target_server), postgres_tables),
                ("lite", SqliteDatabase(home.path / f"{method}.db"), sqlite_tables),
            ):
                database.execute(tables)
                pipeline.add_replicat(f"{parameter}\n{rules}", method + engine, database)
                targets[method + engine] = database
        return targets

    return add


@in_either_group
@with_either_logging
def test_an_update_across_the_filter_becomes_an_insert_or_a_delete(
    pipeline, home, source, add_every_kind_of_replicat, group, trandata
):
    source.execute(ITEMS)
    rules, capture = rules_with(group, items="WHERE (price > 10)")
    pipeline.add_extract(capture, trandata)
    targets = add_every_kind_of_replicat(rules, ITEMS, ITEMS)

    for change, wanted in [
        ("INSERT INTO items VALUES (1, 5), (2, 50), (3, 60), (4, 1)", [(2, 50), (3, 60)]),
        # One row enters, one leaves, one stays inside and one stays outside.
        ("UPDATE items SET price = (ARRAY[11, NULL, 61, 2])[id]", [(1, 11), (3, 61)]),
        ("UPDATE items SET id = id + 10, price = 20 - price", [(14, 18)]),
        ("DELETE FROM items", []),
    ]:
        source.execute(change)
        home.catch_up("ext1", *targets)
        for name, target in targets.items():
            assert prices(target) == wanted, f"{name} after {change}"


@in_either_group
@with_either_logging
def test_a_random_workload_leaves_the_source_s_filtered_rows(
    pipeline, home, source, add_every_kind_of_replicat, group, trandata
):
    source.execute(schema("bytea"))
    if trandata == LOG_WHOLE_ROWS:
        source.execute(STORE_OUT_OF_LINE)
    rules, capture = rules_with(group, **{table: pair[0] for table, pair in FILTERS.items()})
    pipeline.add_extract(capture, trandata)
    targets = add_every_kind_of_replicat(rules, schema("bytea"), schema("BLOB"))
    workload = RandomWorkload(source, f"{group} {trandata}")

    for transactions in (200, 20, 200):
        workload.run(transactions)
        home.catch_up("ext1", *targets)
        for table, (_, condition) in FILTERS.items():
            wanted = source.rows(f"{table} WHERE {condition}")
            for name, target in targets.items():
                assert target.rows(table) == wanted, f"{table} under {name}"

    assert apply_method(home, "documents", "foldpg") == "folded"


@pytest.mark.parametrize(
    "columns, trandata",
    [("", "public.*"), ("", "public.* ALLCOLS"), (", price", "public.* ALLCOLS")],
    ids=["key", "key, whole rows", "other column"],
)
def test_a_row_is_in_exactly_one_range_however_it_changes(
    pipeline, source, target, columns, trandata
):
    pipeline.create(ITEMS)
    target.execute("CREATE TABLE others (LIKE items INCLUDING ALL)")
    first = map_items(f"FILTER (@RANGE(1, 2{columns}))")
    second = map_items(f"FILTER (@RANGE(2, 2{columns}))", target="others")
    pipeline.add_groups(f"{first}\n{second}", trandata=trandata)

    apply(pipeline, "INSERT INTO items SELECT n, n FROM generate_series(1, 90) AS n")
    apply(
        pipeline,
        "UPDATE items SET id = id + 100 WHERE id > 60",
        "UPDATE items SET price = price + 1000 WHERE id > 30",
        "DELETE FROM items WHERE mod(id, 5) = 0",
    )

    assert target.rows("items") + target.rows("others") == source.rows("items")
    assert target.count("items") > 10 and target.count("others") > 10


@in_either_group
def test_a_row_that_enters_without_its_large_value_stops_with_the_remedy(
    pipeline, source, target, group
):
    pipeline.create(f"{ITEMS}; ALTER TABLE items ALTER note SET STORAGE EXTERNAL")
    pipeline.add_groups(*rules_with(group, items="WHERE (price > 10)"))
    large = "x" * 9000
    source.execute("INSERT INTO items VALUES (1, 5, %s), (2, 20, %s)", large, large)
    pipeline.catch_up()

    apply(pipeline, "UPDATE items SET price = 21 WHERE id = 2")
    source.execute("UPDATE items SET price = 11 WHERE id = 1")

    assert "ALLCOLS" in pipeline.replicat_failure()
    assert target.query("SELECT id, price, length(note) FROM items") == [(2, 21, 9000)]


@pytest.mark.parametrize(
    "options, wanted",
    [
        ("FILTER (ON UPDATE, ON DELETE, price > 10)", [(1, 5), (2, 50), (4, 5)]),
        ("FILTER (IGNORE INSERT, price > 10)", [(1, 5), (2, 50), (4, 5)]),
        ("FILTER (price > 10 AND @GETENV('TRANSACTION', 'CSN') > 0)", [(2, 50)]),
        ("FILTER (price > 10 AND @STREQ(@TOKEN('TK_GROUP'), 'EXT1'))", [(2, 50)]),
        ("INSERTALLRECORDS, FILTER (price > 10)", [(2, 50), (3, 50), (3, 50)]),
    ],
    ids=["ON", "IGNORE", "GETENV", "TOKEN", "history"],
)
def test_other_filters_pass_or_drop_each_record_as_it_is(pipeline, source, target, options, wanted):
    source.execute(ITEMS)
    target.execute(KEYLESS_ITEMS)
    pipeline.add_groups(map_items(options), trandata=LOG_WHOLE_ROWS)

    apply(
        pipeline,
        "INSERT INTO items VALUES (1, 5), (2, 50), (3, 50), (4, 5)",
        "UPDATE items SET price = 7 WHERE id = 2",
        "DELETE FROM items WHERE id > 2",
    )

    assert prices(target) == wanted


def test_raiseerror_stops_before_the_transaction_that_fails_the_test(pipeline, source, target):
    pipeline.create(ITEMS)
    pipeline.add_groups(map_items("FILTER (ON INSERT, price > 0, RAISEERROR 21000)"))
    source.execute("INSERT INTO items VALUES (1, 5)")
    source.execute("INSERT INTO items VALUES (2, 5), (3, -5)")

    assert "21000" in pipeline.replicat_failure()
    assert prices(target) == [(1, 5)]


@pytest.mark.parametrize(
    "group, rules",
    [
        ("ext1", f"GETUPDATEBEFORES\n{CAPTURE_ALL}"),
        ("ext1", f"NOCOMPRESSUPDATES\n{CAPTURE_ALL}"),
        ("ext1", f"NOCOMPRESSDELETES\n{CAPTURE_ALL}"),
        ("ext1", table_items("FILTER (ON DELETE, price > 10)")),
        ("rep1", map_items("FILTER (ON DELETE, price > 10)")),
        ("rep1", map_items("INSERTALLRECORDS, FILTER (price > 10)")),
        ("rep1", map_items("COLMAP (USEDEFAULTS, price = @BEFORE(price))")),
        ("rep1", f"GETUPDATEBEFORES\nINSERTALLRECORDS\n{MAP_ALL}"),
    ],
)
def test_a_rule_that_needs_unlogged_values_is_refused_at_start(pipeline, home, group, rules):
    pipeline.create(ITEMS)
    pipeline.add_groups(**{"capture" if group == "ext1" else "rules": rules})

    assert WHOLE_ROWS_REMEDY in home.refusal(group)

    pipeline.on_source(WHOLE_ROWS_REMEDY)
    pipeline.catch_up()


@pytest.mark.parametrize(
    "guarded",
    ["FILTER (@COLTEST(price, PRESENT) AND price > 10)", "WHERE (price = @PRESENT AND price > 10)"],
)
def test_a_rule_that_tests_for_presence_needs_no_more_logging(pipeline, source, target, guarded):
    source.execute(ITEMS)
    target.execute(KEYLESS_ITEMS)
    pipeline.add_groups(map_items("INSERTALLRECORDS", guarded))

    apply(pipeline, "INSERT INTO items VALUES (1, 5), (2, 50)", "DELETE FROM items")

    assert prices(target) == [(2, 50)]


def test_a_pump_that_ignores_inserts_lets_no_update_become_one(pipeline, home, source, target):
    pipeline.create(ITEMS)
    source.execute("INSERT INTO items VALUES (1, 5), (2, 50)")
    target.execute("INSERT INTO items VALUES (2, 50)")
    add_chain(pipeline, f"IGNOREINSERTS\n{table_items()}", table_items("FILTER (price > 10)"))

    source.execute("UPDATE items SET price = price + 20")
    run_chain(home)

    assert prices(target) == [(2, 70)]
