"""Dropping operations, turning one into another, and what that means for TRUNCATE."""

import pytest

from harness.pipeline import CAPTURE_ALL, LOG_KEYS, LOG_WHOLE_ROWS, MAP_ALL
from items import ITEMS, KEYLESS_ITEMS, apply, map_items, prices

FIRST_ROWS = "INSERT INTO items VALUES (1, 10, 'one'), (2, 20, 'two')"
ONE_OF_EACH = [
    "INSERT INTO items VALUES (3, 30, 'three')",
    "UPDATE items SET price = 11 WHERE id = 1",
    "DELETE FROM items WHERE id = 2",
]
OPERATION = "@GETENV('GGHEADER', 'OPTYPE')"


@pytest.mark.parametrize("group", ["ext1", "rep1"])
def test_toggles_govern_the_statements_below_them(pipeline, target, group):
    wanted_by_toggles = {
        "IGNOREINSERTS": [(1, 11)],
        "GETINSERTS\nIGNOREUPDATES": [(1, 10), (3, 30)],
        "GETUPDATES\nIGNOREDELETES": [(1, 11), (2, 20), (3, 30)],
        "GETDELETES": [(1, 11), (3, 30)],
    }
    tables = {f"t{number}": toggles for number, toggles in enumerate(wanted_by_toggles)}
    statement = "TABLE public.{0};" if group == "ext1" else "MAP public.{0}, TARGET public.{0};"
    rules = "\n".join(f"{toggles}\n{statement.format(t)}" for t, toggles in tables.items())
    for table in tables:
        pipeline.create(f"{ITEMS}; {FIRST_ROWS}".replace("items", table))
    pipeline.add_groups(*((MAP_ALL, rules) if group == "ext1" else (rules, CAPTURE_ALL)))

    apply(pipeline, *[change.replace("items", t) for t in tables for change in ONE_OF_EACH])

    for table, toggles in tables.items():
        assert prices(target, table) == wanted_by_toggles[toggles], toggles


@pytest.mark.parametrize(
    "parameter, wanted",
    [
        ("INSERTUPDATES", [(1, 10), (1, 11), (3, 30)]),
        ("INSERTDELETES", [(1, 11), (2, 20), (2, 20), (3, 30)]),
        ("INSERTALLRECORDS", [(1, 10), (1, 11), (2, 20), (2, 20), (3, 30)]),
    ],
)
def test_changes_can_become_inserts(pipeline, source, target, parameter, wanted):
    source.execute(f"{ITEMS}; {FIRST_ROWS}")
    target.execute(f"{KEYLESS_ITEMS}; {FIRST_ROWS}")
    pipeline.add_groups(f"{parameter}\n{MAP_ALL}", trandata=LOG_WHOLE_ROWS)

    apply(pipeline, *ONE_OF_EACH)

    assert prices(target) == wanted


@pytest.mark.parametrize("trandata, price", [(LOG_KEYS, 99), (LOG_WHOLE_ROWS, 20)])
def test_updatedeletes_sets_the_mapped_columns_that_it_has(pipeline, target, trandata, price):
    pipeline.create(f"{ITEMS}; {FIRST_ROWS}")
    target.execute("UPDATE items SET price = 99")
    marking = map_items(f"COLMAP (USEDEFAULTS, note = {OPERATION})")
    pipeline.add_groups(f"UPDATEDELETES\n{marking}", trandata=trandata)

    apply(pipeline, *ONE_OF_EACH)

    assert target.query("SELECT * FROM items ORDER BY id") == [
        (1, 11, "SQL COMPUPDATE"),
        (2, price, "DELETE"),
        (3, 30, "INSERT"),
    ]


def test_updateinserts_overwrites_the_row_that_is_there(pipeline, target, either_apply):
    pipeline.create(f"{ITEMS}; {FIRST_ROWS}")
    target.execute("INSERT INTO items VALUES (3, 0, 'placeholder')")
    pipeline.add_groups(f"UPDATEINSERTS\n{either_apply}")

    apply(pipeline, *ONE_OF_EACH)

    assert not pipeline.unequal_tables()


def test_insertmissingupdates_fills_in_rows_that_the_target_lacks(pipeline, source, either_apply):
    pipeline.create(f"{ITEMS}; {FIRST_ROWS}")
    source.execute("INSERT INTO items VALUES (3, 30, 'three'), (4, 40, 'four')")
    pipeline.add_groups(f"INSERTMISSINGUPDATES\n{either_apply}")

    apply(pipeline, "UPDATE items SET price = 0 WHERE id < 4", "UPDATE items SET id = id * 10")

    assert not pipeline.unequal_tables()


@pytest.mark.parametrize(
    "rules, wanted",
    [
        (
            map_items("INSERTALLRECORDS", f"COLMAP (USEDEFAULTS, note = {OPERATION})"),
            [(1, 10, "INSERT"), (2, 20, "INSERT"), (3, 30, "INSERT"), (None, None, "TRUNCATE")],
        ),
        (f"IGNOREDELETES\n{MAP_ALL}", [(1, 10, "one"), (2, 20, "two"), (3, 30, "three")]),
        (map_items("WHERE (price > 10)"), [(3, 30, "three")]),
        (map_items("COLMAP (USEDEFAULTS, price = price + 1)"), [(3, 31, "three")]),
    ],
    ids=["history", "IGNOREDELETES", "filtered", "mapped"],
)
def test_a_truncate_with_a_plain_meaning_needs_no_toggle(pipeline, source, target, rules, wanted):
    source.execute(ITEMS)
    target.execute(KEYLESS_ITEMS)
    pipeline.add_groups(rules)

    apply(pipeline, FIRST_ROWS, "TRUNCATE items", ONE_OF_EACH[0])

    assert target.query("SELECT * FROM items ORDER BY id") == wanted


@pytest.mark.parametrize("toggle", ["INSERTDELETES", "UPDATEDELETES", "INSERTUPDATES"])
def test_a_truncate_of_a_target_that_keeps_old_rows_stops(pipeline, source, target, toggle):
    pipeline.create(ITEMS)
    pipeline.add_groups(f"{toggle}\n{MAP_ALL}", trandata=LOG_WHOLE_ROWS)
    source.execute(FIRST_ROWS)
    source.execute("TRUNCATE items")

    error = pipeline.replicat_failure()

    assert "GETTRUNCATES" in error and "IGNORETRUNCATES" in error
    assert target.count("items") == 2


def test_a_truncate_of_a_target_that_is_shared_by_range_stops(pipeline, home, source, target):
    pipeline.create(ITEMS)
    pipeline.add_extract()
    for part in (1, 2):
        pipeline.add_replicat(map_items(f"FILTER (@RANGE({part}, 2))"), f"rep{part}")
    source.execute(FIRST_ROWS)
    source.execute("TRUNCATE items")
    home.catch_up("ext1")

    for group in ("rep1", "rep2"):
        error = home.refusal(group)
        assert "GETTRUNCATES" in error and "IGNORETRUNCATES" in error

    assert target.count("items") == 2
