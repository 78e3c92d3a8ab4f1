"""SQLEXEC beside other statements, exception maps and large results."""

import pytest

from harness.pipeline import CAPTURE_ALL, LOG_KEYS, LOG_WHOLE_ROWS
from items import ITEMS, apply, map_items, prices, table_items
from support import NOTES, discards

BANDS = """CREATE TABLE bands (price integer PRIMARY KEY, band text, code integer);
    INSERT INTO bands VALUES (10, 'low', 1), (20, 'high', 2)"""
FAILED = "CREATE TABLE failed (id integer, number integer)"
NO_NEGATIVES = "ALTER TABLE items ADD CHECK (price >= 0)"


def band_of_price(*options):
    query = "QUERY 'select band, code from bands where price = :p', PARAMS (p = price)"
    return f"SQLEXEC ({', '.join(['ID b', query, *options])})"


@pytest.mark.parametrize("trandata", [LOG_WHOLE_ROWS, LOG_KEYS])
def test_a_row_passes_between_two_filters_on_a_lookup(pipeline, target, trandata):
    pipeline.create(ITEMS)
    target.execute(BANDS)
    maps = [map_items(band_of_price(), f"FILTER (@STREQ(b.band, '{b}'))") for b in ("low", "high")]
    pipeline.add_groups("\n".join(["ALLOWDUPTARGETMAP", *maps]), trandata=trandata)

    apply(pipeline, "INSERT INTO items VALUES (1, 20)", "UPDATE items SET price = 10")

    assert prices(target) == [(1, 10)]


@pytest.mark.parametrize("frequency", ["MAP", "SOURCEROW"])
def test_each_image_of_an_update_has_its_own_result(pipeline, target, frequency):
    pipeline.create(ITEMS)
    target.execute(f"{BANDS}; CREATE TABLE history (price integer, band text, place serial)")
    rule = map_items(
        "INSERTALLRECORDS",
        band_of_price(f"EXEC {frequency}"),
        "COLMAP (price = price, band = b.band)",
        target="history",
    )
    pipeline.add_groups(
        f"GETUPDATEBEFORES\n{rule}", f"GETUPDATEBEFORES\n{CAPTURE_ALL}", LOG_WHOLE_ROWS
    )

    apply(pipeline, "INSERT INTO items VALUES (1, 10)", "UPDATE items SET price = 20")

    rows = target.query("SELECT price, band FROM history ORDER BY place")
    assert rows == [(10, "low"), (10, "low"), (20, "high")]


@pytest.mark.parametrize("frequency", ["MAP", "SOURCEROW"])
def test_a_key_that_is_looked_up_moves(pipeline, source, target, frequency):
    source.execute("CREATE TABLE items (price integer PRIMARY KEY)")
    target.execute(f"{BANDS}; CREATE TABLE items (id integer PRIMARY KEY, price integer)")
    rule = map_items(band_of_price(f"EXEC {frequency}"), "COLMAP (USEDEFAULTS, id = b.code)")
    pipeline.add_groups(f"HANDLECOLLISIONS\n{rule}")

    apply(pipeline, "INSERT INTO items VALUES (10)", "UPDATE items SET price = 20")

    assert prices(target) == [(2, 20)]


def except_with(query, parameters="NOPARAMS"):
    return map_items(
        "MAPEXCEPTION (TARGET public.failed, INSERTALLRECORDS",
        f"SQLEXEC (ID c, QUERY '{query}', {parameters})",
        "COLMAP (id = id, number = c.n))",
    )


def test_default2_takes_a_failed_call_of_an_exception_map(pipeline, target, home):
    pipeline.create(ITEMS)
    target.execute(f"{NO_NEGATIVES}; {FAILED}")
    rule = except_with("select 1 / (:p + 1) as n", "PARAMS (p = price)")
    pipeline.add_groups(f"REPERROR (DEFAULT, EXCEPTION)\nREPERROR (DEFAULT2, DISCARD)\n{rule}")

    apply(pipeline, "INSERT INTO items VALUES (1, 10), (2, -1), (3, 30)")

    assert prices(target) == [(1, 10), (3, 30)]
    assert "division by zero" in discards(home)


@pytest.mark.parametrize(
    ("query", "numbers"),
    [("select count(*) + 1 as n from failed", [1, 2]), ("select count(*) as n from items", [1, 2])],
    ids=["earlier_exceptions", "no_later_rows"],
)
def test_a_call_of_an_exception_map_sees_the_target_as_of_its_change(
    pipeline, target, query, numbers
):
    pipeline.create(ITEMS)
    target.execute(f"{NO_NEGATIVES}; {FAILED}")
    pipeline.add_groups(f"REPERROR (DEFAULT, EXCEPTION)\n{except_with(query)}")

    rows = ["1, 10", "2, -1", "3, 30", "4, -1", "5, 50"]
    apply(pipeline, *(f"INSERT INTO items VALUES ({row})" for row in rows))

    assert target.column("SELECT number FROM failed ORDER BY id") == numbers


def test_a_lookup_sees_an_earlier_exception_row(pipeline, target):
    pipeline.create(f"{ITEMS}; {NOTES}")
    target.execute(f"{NO_NEGATIVES}; {FAILED}")
    pipeline.add_groups(
        f"""REPERROR (DEFAULT, EXCEPTION)
        {map_items("MAPEXCEPTION (TARGET public.failed, INSERTALLRECORDS, COLMAP (id = id))")}
        MAP public.notes, TARGET public.notes, COLMAP (id = id, note = c.n),
          SQLEXEC (ID c, QUERY 'select count(*) as n from failed', NOPARAMS);"""
    )

    apply(pipeline, "INSERT INTO items VALUES (1, -1)", "INSERT INTO notes VALUES (1)")

    assert target.column("SELECT note FROM notes") == ["1"]


@pytest.mark.parametrize("group", ["ext1", "rep1"])
def test_large_results_take_bounded_memory(pipeline, source, target, home, group):
    pipeline.create(ITEMS)
    call = """SQLEXEC (ID c, QUERY "select repeat('x', 100000) as body", NOPARAMS)"""
    if group == "ext1":
        pipeline.add_groups(capture=table_items(call))
    else:
        pipeline.add_groups(map_items(call))
    source.execute("INSERT INTO items SELECT n FROM generate_series(1, 6000) AS n")

    processes = dict(zip(("ext1", "rep1"), pipeline.start()))
    pipeline.wait_until_equal()

    assert processes[group].peak_memory_bytes() >> 20 < 256


def test_a_call_may_be_limited_to_one_operation(pipeline, target):
    pipeline.create(ITEMS)
    target.execute(BANDS)
    call = band_of_price("ON UPDATE")
    pipeline.add_groups(map_items(call, "COLMAP (USEDEFAULTS, note = b.band)"))

    update = "UPDATE items SET price = 20 WHERE id = 2"
    apply(pipeline, "INSERT INTO items VALUES (1, 10), (2, 10)", update)

    assert target.column("SELECT note FROM items ORDER BY id") == [None, "high"]


def test_a_query_may_continue_its_line_with_an_ampersand(pipeline, target):
    pipeline.create(ITEMS)
    target.execute(BANDS)
    query = '"select band from bands where price = ? and &\ncode > 0"'
    call = f"SQLEXEC (ID b, QUERY {query}, PARAMS (p1 = price))"
    pipeline.add_groups(map_items(call, "COLMAP (USEDEFAULTS, note = b.band)"))

    apply(pipeline, "INSERT INTO items VALUES (1, 10)")

    assert target.column("SELECT note FROM items") == ["low"]
