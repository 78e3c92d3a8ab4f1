"""Which columns travel, and what is computed on the way."""

import re

import pytest

from harness.pipeline import LOG_WHOLE_ROWS, MAP_ALL
from items import ITEMS, apply, map_items, prices, table_items
from support import apply_method

CHANGES = [
    "INSERT INTO items VALUES (1, 10, 'one'), (2, 20, 'two'), (3, 30, 'three')",
    "UPDATE items SET price = 11, note = 'uno' WHERE id = 1",
    "UPDATE items SET id = 4 WHERE id = 2",
    "DELETE FROM items WHERE id = 3",
]


@pytest.mark.parametrize("method", ["BATCHSQL", "NOBATCHSQL"])
@pytest.mark.parametrize("engine", ["target", "sqlite"], ids=["postgresql", "sqlite"])
def test_a_colmap_can_compute_the_key_and_follows_its_changes(
    request, pipeline, home, source, engine, method
):
    target = request.getfixturevalue(engine)
    source.execute(ITEMS)
    target.execute("CREATE TABLE items (code text PRIMARY KEY, cents integer, note text)")
    colmap = "COLMAP (USEDEFAULTS, code = @STRCAT('k', @STRNUM(id, LEFT)), cents = price * 100)"
    pipeline.add_extract()
    pipeline.add_replicat(f"{method}\n{map_items(colmap)}", target=target)

    apply(pipeline, CHANGES[0])
    apply(pipeline, *CHANGES[1:])

    rows = target.query("SELECT * FROM items ORDER BY code")
    assert rows == [("k1", 1100, "uno"), ("k4", 2000, "two")]
    assert apply_method(home, "items") == ("folded" if method == "BATCHSQL" else "ordered")


def test_without_usedefaults_other_columns_are_dropped_and_the_report_lists_them(
    pipeline, home, source, target
):
    source.execute(ITEMS)
    target.execute(f"{ITEMS}; ALTER TABLE items ALTER note SET DEFAULT 'own'")
    pipeline.add_groups(map_items("COLMAP (id = id, price = price)"))

    apply(pipeline, *CHANGES)

    assert target.query("SELECT * FROM items ORDER BY id") == [(1, 11, "own"), (4, 20, "own")]
    assert re.search(r"\bnote\b", home.report("rep1"))


def test_a_missing_value_leaves_the_target_s_column_alone(pipeline, target):
    pipeline.create(ITEMS)
    pipeline.add_groups(map_items("COLMAP (USEDEFAULTS, note = @CASE(price, 10, 'ten'))"))

    apply(pipeline, *CHANGES)

    assert target.query("SELECT * FROM items ORDER BY id") == [(1, 11, "ten"), (4, 20, None)]


def test_before_reads_the_old_value(pipeline, target):
    pipeline.create(ITEMS)
    rise = "COLMAP (USEDEFAULTS, price = price - @BEFOREAFTER(price), note = @BEFORE(note))"
    pipeline.add_groups(map_items(rise), trandata=LOG_WHOLE_ROWS)

    apply(pipeline, *CHANGES)

    assert target.query("SELECT * FROM items ORDER BY id") == [(1, 1, "one"), (4, 0, "two")]


def test_colmatch_governs_the_maps_below_it_until_reset(pipeline, source, target):
    source.execute(ITEMS)
    target.execute(
        "CREATE TABLE matched (x_id integer PRIMARY KEY, price_k integer, remark text);"
        "CREATE TABLE unmatched (id integer PRIMARY KEY, price_k integer, remark text)"
    )
    rules = [
        "COLMATCH PREFIX x_\nCOLMATCH SUFFIX _k\nCOLMATCH NAMES remark = note",
        map_items(target="matched"),
        "COLMATCH RESET",
        map_items("COLMAP (USEDEFAULTS)", target="unmatched"),
    ]
    pipeline.add_groups("\n".join(rules))

    apply(pipeline, *CHANGES)

    assert target.query("SELECT * FROM matched ORDER BY 1") == [(1, 11, "uno"), (4, 20, "two")]
    assert target.query("SELECT * FROM unmatched ORDER BY 1") == [(1, None, None), (4, None, None)]


@pytest.mark.parametrize("choice", ["COLS (id, price)", "COLSEXCEPT (note)"])
def test_a_column_that_extract_drops_never_reaches_the_trail(
    pipeline, home, source, target, choice
):
    source.execute(ITEMS)
    target.execute("CREATE TABLE items (id integer PRIMARY KEY, price integer)")
    pipeline.add_groups(capture=table_items(choice), trandata=LOG_WHOLE_ROWS)

    apply(pipeline, *CHANGES)

    assert prices(target) == [(1, 11), (4, 20)]
    assert b"three" not in home.trail_files()[0].read_bytes()


@pytest.mark.parametrize("choice", ["COLS (price, note)", "COLSEXCEPT (id)"])
def test_dropping_the_key_is_refused_at_start(pipeline, home, source, choice):
    source.execute(ITEMS)
    pipeline.add_extract(table_items(choice))

    error = home.refusal("ext1")

    assert "ext1.prm:4:" in error and re.search(r"\bid\b", error) and "key" in error


def test_every_map_of_a_table_fires(pipeline, source, target, either_apply):
    pipeline.create(ITEMS)
    target.execute("CREATE TABLE doubled (LIKE items INCLUDING ALL); CREATE TABLE log (LIKE items)")
    doubled = map_items("COLMAP (USEDEFAULTS, price = price * 2)", target="doubled")
    pipeline.add_groups(f"{either_apply}\n{doubled}\n{map_items('INSERTALLRECORDS', target='log')}")

    apply(pipeline, *CHANGES)

    assert target.rows("items") == source.rows("items")
    assert prices(target, "doubled") == [(1, 22), (4, 40)]
    assert prices(target, "log") == [(1, 10), (1, 11), (2, 20), (3, 30), (3, None), (4, 20)]


@pytest.mark.parametrize(
    "definitions, colmap",
    [
        ("", "COLMAP (id = id, label = @STRUP(note))"),
        ("TARGETDEFS ./goods.def", "COLMAP (USEDEFAULTS, label = @STRUP(note))"),
    ],
    ids=["alone", "TARGETDEFS"],
)
def test_an_extract_can_map(pipeline, home, source, target, definitions, colmap):
    source.execute(ITEMS)
    target.execute("CREATE TABLE goods (label text, id integer PRIMARY KEY)")
    home.write_parameters("defs", "DEFSFILE ./goods.def", f"SOURCEDB {target.url}", "TABLE goods;")
    home.run("defgen", "paramfile", "dirprm/defs.prm")
    pipeline.add_groups(MAP_ALL, f"{definitions}\n{table_items('TARGET public.goods', colmap)}")

    apply(pipeline, *CHANGES)

    assert target.query("SELECT * FROM goods ORDER BY id") == [("UNO", 1), ("TWO", 4)]


@pytest.mark.parametrize(
    "setting, expression, wanted",
    [
        ("", '@STRUP("note")', "ONE"),
        ("", '@STRUP("gift")', "GIFT"),
        ("", '@STRCAT("note", @GETENV("GGHEADER", "OPTYPE"))', "oneINSERT"),
        ("NOUSEANSISQLQUOTES", '@STRCAT("note", "gift")', "notegift"),
    ],
)
def test_double_quotes_are_names_or_text(pipeline, home, target, setting, expression, wanted):
    pipeline.create(ITEMS)
    (home.path / "GLOBALS").write_text(setting)
    pipeline.add_groups(map_items(f"COLMAP (USEDEFAULTS, note = {expression})"))

    apply(pipeline, CHANGES[0])

    assert target.value("SELECT note FROM items WHERE id = 1") == wanted


@pytest.mark.parametrize(
    "setting, assignment, named",
    [
        ("", 'note = @STRCAT("note", "gift")', "gift"),
        ("USEANSISQLQUOTES", 'note = "gift"', "gift"),
        ("", "note = @STRUP(nose)", "nose"),
        ("", "prize = 1", "prize"),
        ("", "note = @TOKEN('TKN-NONE')", "TKN-NONE"),
        ("", "note = @GETENV('TRANSACTION', 'USERNAME')", "USERNAME"),
    ],
)
def test_what_cannot_be_resolved_is_refused_at_start(pipeline, home, setting, assignment, named):
    pipeline.create(ITEMS)
    (home.path / "GLOBALS").write_text(setting)
    pipeline.add_groups(map_items(f"COLMAP (USEDEFAULTS, {assignment})"))

    error = home.refusal("rep1")

    assert "rep1.prm:3:" in error and named in error


def test_dbfunction_is_evaluated_by_the_target(pipeline, target, either_apply):
    pipeline.create(ITEMS)
    colmap = "COLMAP (USEDEFAULTS, note = @DBFUNCTION('current_database()'))"
    pipeline.add_groups(either_apply.replace(MAP_ALL, map_items(colmap)))

    apply(pipeline, CHANGES[0])
    target.execute("UPDATE items SET note = NULL WHERE id = 1")
    apply(pipeline, *CHANGES[1:])

    rows = target.query("SELECT * FROM items ORDER BY id")
    assert rows == [(1, 11, target.name), (4, 20, target.name)]


@pytest.mark.parametrize(
    "assignment, named",
    [("note = @STRCAT(note, '   ')", "note"), ("price = 300 / (30 - price)", "rep1.prm:3:")],
    ids=["too long", "invalid"],
)
def test_a_result_that_cannot_be_stored_stops_replicat(pipeline, source, target, assignment, named):
    source.execute(ITEMS)
    target.execute(ITEMS.replace("text", "varchar(6)"))
    pipeline.add_groups(map_items(f"COLMAP (USEDEFAULTS, {assignment})"))
    source.execute("INSERT INTO items VALUES (1, 10, 'one')")
    source.execute("INSERT INTO items VALUES (2, 20, 'two'), (3, 30, 'three')")

    assert named in pipeline.replicat_failure()
    assert target.column("SELECT id FROM items") == [1]
