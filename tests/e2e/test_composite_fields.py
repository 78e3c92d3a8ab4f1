"""A composite's text names no fields, so its types must have them in the same places."""

import pytest

from harness.pipeline import MAP_ALL

SPOT = "CREATE TYPE spot AS (lat int, lon int);"
SWAPPED = 'CREATE TYPE spot AS ("Lon" int, "Lat" int);'
NESTS = """
    CREATE DOMAIN place AS spot; CREATE DOMAIN route AS spot[];
    CREATE TYPE trip AS (gone int, name text, stops place[]); ALTER TYPE trip DROP ATTRIBUTE gone;
    CREATE TYPE stretch AS RANGE (subtype = spot);"""
VALUES = {
    "spot": "ROW(1, 2)",
    "spot[]": "'{\"(1,2)\"}'",
    "place": "'(1,2)'",
    "route": "'{\"(1,2)\"}'",
    "trip": "ROW('home', '{\"(1,2)\"}')",
    "stretch": "stretch('(1,2)', '(3,4)')",
}
TABLE = "CREATE TABLE t (id int PRIMARY KEY, at spot);"
ROW = "INSERT INTO t VALUES (1, ROW(1, 2));"
REFUSAL = "field Lat is number 2 of its type in column at of public.t, but number 1"


@pytest.mark.all_versions
def test_fields_in_another_order_are_refused_at_any_depth(pipeline, source, target):
    source.execute(SPOT + NESTS)
    target.execute(SWAPPED + NESTS)
    for number, kind in enumerate(VALUES):
        pipeline.create(f"CREATE TABLE t{number} (at {kind})")
    pipeline.add_groups()
    for number, value in enumerate(VALUES.values()):
        source.execute(f"INSERT INTO t{number} VALUES ({value})")

    for number in range(len(VALUES)):
        error = pipeline.replicat_failure()
        assert f"field Lat is number 2 of its type in column at of public.t{number}" in error
        assert target.count(f"t{number}") == 0
        target.execute(f"ALTER TABLE t{number} ALTER at TYPE text")
    pipeline.replicate()


def test_a_load_and_a_verify_refuse_them_too(pipeline, home, source, target):
    source.execute(SPOT + TABLE + ROW)
    target.execute(SWAPPED + TABLE + ROW)
    pipeline.add_groups()
    pipeline.catch_up()

    assert REFUSAL in home.spawn("verify", "rep1").expect_exit(2).output()
    target.execute("TRUNCATE t")
    assert REFUSAL in home.start_commands("RELOAD TABLE public.t, REPLICAT rep1").failure()
    assert target.count("t") == 0


def test_the_names_outlast_a_colmap_in_the_extract(pipeline, source, target):
    source.execute(SPOT + "CREATE TABLE t (id int PRIMARY KEY, here spot)")
    target.execute(SWAPPED + TABLE)
    pipeline.add_groups(MAP_ALL, "TABLE public.t, TARGET public.t, COLMAP (id = id, at = here);")
    source.execute(ROW)

    assert REFUSAL in pipeline.replicat_failure()


def test_a_type_may_be_altered_alike_under_a_running_extract(pipeline, source):
    pipeline.create(SPOT + TABLE)
    pipeline.add_groups()
    pipeline.home.start("ext1")
    changes = {
        "RENAME ATTRIBUTE lat TO north": "1, 2",
        "ADD ATTRIBUTE height int": "1, 2, 3",
        "DROP ATTRIBUTE north": "2, 3",
    }
    source.execute(ROW)
    for key, (change, fields) in enumerate(changes.items(), 2):
        pipeline.home.catch_up("rep1")
        pipeline.create(f"ALTER TYPE spot {change}")
        source.execute(f"INSERT INTO t VALUES ({key}, ROW({fields}))")
    pipeline.home.catch_up("rep1")

    assert pipeline.unequal_tables() == []


def test_fields_that_swap_their_names_under_a_running_extract_are_refused(pipeline, home, source):
    pipeline.create(SPOT + TABLE)
    pipeline.add_groups()
    home.start("ext1")
    source.execute(ROW)
    home.catch_up("rep1")

    for old, new in (("lat", "x"), ("lon", "lat"), ("x", "lon")):
        source.execute(f"ALTER TYPE spot RENAME ATTRIBUTE {old} TO {new}")
    source.execute("INSERT INTO t VALUES (2, ROW(3, 4))")

    assert "field lon is number 2" in home.refusal("rep1")
