"""Padding, blank values and bytes that are not text."""

import pytest

from harness.pipeline import MAP_ALL, Pipeline
from items import ITEMS, apply, map_items


@pytest.mark.parametrize(
    "parameter, wanted",
    [
        ("", ("ab", "ab  ", "cd  ", "  ")),
        ("NOTRIMSPACES", ("ab  ", "ab  ", "cd  ", "  ")),
        ("TRIMSPACES\nTRIMVARSPACES", ("ab", "ab  ", "cd", "")),
        ("SPACESTONULL", ("ab", "ab  ", "cd  ", None)),
    ],
)
def test_trailing_spaces(pipeline, source, target, parameter, wanted):
    source.execute("CREATE TABLE texts (a char(4), b char(4), c varchar(4), d varchar(4))")
    target.execute("CREATE TABLE texts (a text, b char(4), c varchar(4), d text)")
    pipeline.add_groups(f"{parameter}\n{MAP_ALL}")

    apply(pipeline, "INSERT INTO texts VALUES ('ab', 'ab', 'cd  ', '  '), ('x', 'x', 'x ', ' ')")
    apply(pipeline, "DELETE FROM texts WHERE a = 'x'")

    assert target.query("SELECT * FROM texts") == [wanted]


@pytest.fixture
def unchecked_source(cleanup, source_server):
    database = source_server.create_database("unchecked", "TEMPLATE template0 ENCODING SQL_ASCII")
    cleanup.callback(source_server.drop_database, database)
    return database


def test_bad_characters_stop_replicat_or_are_replaced_as_asked(home, unchecked_source, target):
    wanted_by_mode = {
        "ESCAPE": r"caf\xE9!",
        "SKIP": "caf!",
        "SPACE": "caf !",
        "SUBSTITUTE '?'": "caf?!",
        "NULL": None,
    }
    pipeline = Pipeline(home, unchecked_source, target)
    pipeline.create(ITEMS)
    pipeline.add_groups()
    unchecked_source.execute(r"INSERT INTO items VALUES (1, 0, '雪'), (2, 0, E'caf\xE9!')")

    assert "items" in pipeline.replicat_failure()
    assert target.count("items") == 0

    for number, (mode, wanted) in enumerate(wanted_by_mode.items()):
        name = f"mended{number}"
        target.execute(ITEMS.replace("items", name))
        pipeline.add_replicat(f"REPLACEBADCHAR {mode}\n{map_items(target=name)}", name)
        home.catch_up(name)
        assert target.column(f"SELECT note FROM {name} ORDER BY id") == ["雪", wanted], mode
