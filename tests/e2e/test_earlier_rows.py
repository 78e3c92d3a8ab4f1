"""A table joins the trail with rows that the trail lacks."""

import pytest
from pumps import add_chain, run_chain, write_pump

from harness.pipeline import CAPTURE_ALL, MAP_ALL, Pipeline

ACCEPT = "ALTER REPLICAT rep1, ACCEPTCHANGE"
TABLE = "CREATE TABLE {} (id int PRIMARY KEY);"
EARLIER = "INSERT INTO late VALUES (1), (2);"
GAINED = "late has changed by CSN"
WITH_AND_WITHOUT_DDL = pytest.mark.parametrize("ddl", ["", "DDL\n"], ids=["notices", "ddl"])


def left_out_so_far(pipeline, ddl=""):
    """Both tables are in the publication, and the Extract has taken only the first."""
    pipeline.create(TABLE.format("first") + TABLE.format("late"))
    pipeline.add_groups(ddl + MAP_ALL, f"{ddl}TABLE public.first;")
    pipeline.source.execute(EARLIER + "INSERT INTO first VALUES (1)")
    pipeline.catch_up()


@WITH_AND_WITHOUT_DDL
@pytest.mark.parametrize("later", ["SELECT 1", "INSERT INTO late VALUES (3)"], ids=["idle", "busy"])
def test_an_edited_table_statement_stops_a_mirror_that_lacks_them(pipeline, target, ddl, later):
    left_out_so_far(pipeline, ddl)
    pipeline.source.execute(later)
    pipeline.write_extract(ddl + CAPTURE_ALL)

    stop = pipeline.replicat_failure()
    assert GAINED in stop and "RELOAD TABLE public.late" in stop
    assert target.count("late") == 0
    target.execute(EARLIER)
    pipeline.source.execute("INSERT INTO late VALUES (4)")
    pipeline.replicate()


def test_it_is_told_once_even_if_the_source_has_a_notice_of_its_own(pipeline, home, source):
    pipeline.create(TABLE.format("first") + TABLE.format("late"))
    pipeline.add_groups(MAP_ALL, "TABLE public.first;", "public.first")
    source.execute(EARLIER)
    pipeline.catch_up()
    pipeline.write_extract()

    assert GAINED in pipeline.replicat_failure()
    home.commands(ACCEPT)
    for key in (3, 4):
        source.execute(f"INSERT INTO late VALUES ({key})")
        pipeline.catch_up()
    assert pipeline.target.count("late") == 2


@WITH_AND_WITHOUT_DDL
def test_a_table_whose_rows_all_reach_the_trail_does_not_stop_it(pipeline, source, ddl):
    pipeline.create(TABLE.format("first") + TABLE.format("late") + TABLE.format("unused"))
    pipeline.add_groups(ddl + MAP_ALL, f"{ddl}TABLE public.first;")
    pipeline.catch_up()
    source.execute(EARLIER)
    (source.execute if ddl else pipeline.create)(TABLE.format("fresh"))
    source.execute("INSERT INTO fresh VALUES (1)")
    pipeline.write_extract(ddl + CAPTURE_ALL)

    pipeline.replicate()


def test_a_load_settles_it_though_the_notice_comes_later(pipeline, home, source):
    left_out_so_far(pipeline)
    home.commands("ADD TABLE public.late, REPLICAT rep1")
    source.execute("DELETE FROM late WHERE id = 1")

    pipeline.replicate()


def test_a_table_that_was_left_out_for_a_while_may_have_lost_rows(pipeline, source):
    pipeline.create(TABLE.format("first") + TABLE.format("late"))
    pipeline.add_groups()
    source.execute(EARLIER)
    pipeline.replicate()
    pipeline.write_extract("TABLE public.first;")
    source.execute("DELETE FROM late WHERE id = 1")
    pipeline.catch_up()
    pipeline.write_extract()

    assert GAINED in pipeline.replicat_failure()


def test_an_edited_pump_tells_of_them_too(pipeline, home, source, target):
    pipeline.create(TABLE.format("first") + TABLE.format("late"))
    add_chain(pipeline, "TABLE public.first;")
    source.execute(EARLIER)
    run_chain(home)
    write_pump(home)
    home.catch_up("pump1")
    source.execute("INSERT INTO first VALUES (1)")
    home.catch_up("ext1", "pump1")

    assert GAINED in home.refusal("rep1")
    target.execute(EARLIER)
    run_chain(home)
    assert pipeline.unequal_tables() == []


def test_so_does_an_extract_of_mysql(home, mysql_source, mysql_target):
    pipeline = Pipeline(home, mysql_source, mysql_target)
    pipeline.create(TABLE.format("first") + TABLE.format("late"))
    every = f"{mysql_source.name}.*"
    rules = f"MAP {every}, TARGET {mysql_target.name}.*;"
    pipeline.add_groups(rules, f"TABLE {mysql_source.name}.first;", every)
    mysql_source.execute(EARLIER)
    pipeline.catch_up()
    pipeline.create(TABLE.format("fresh"))
    pipeline.write_extract(f"TABLE {every};")
    home.catch_up("ext1")
    mysql_source.execute("INSERT INTO fresh VALUES (1)")

    assert GAINED in pipeline.replicat_failure()
    mysql_target.execute(EARLIER)
    pipeline.replicate()


def test_a_mysql_table_that_is_renamed_into_the_selection(home, mysql_source, mysql_target):
    pipeline = Pipeline(home, mysql_source, mysql_target)
    pipeline.create(TABLE.format("last"))
    chosen = f"{mysql_source.name}.la*"
    pipeline.add_groups(f"MAP {chosen}, TARGET {mysql_target.name}.*;", f"TABLE {chosen};", chosen)
    mysql_source.execute(TABLE.format("draft") + "INSERT INTO draft VALUES (1), (2)")
    mysql_source.execute("RENAME TABLE draft TO late")
    mysql_target.execute(TABLE.format("late"))

    assert GAINED in pipeline.replicat_failure()
    mysql_target.execute(EARLIER)
    pipeline.replicate()


@pytest.mark.parametrize("way_on", ["fill", "add", "exclude"])
def test_a_target_that_is_made_after_the_notice_is_checked(pipeline, home, source, target, way_on):
    pipeline.create(TABLE.format("first") + "CREATE SCHEMA aside")
    pipeline.add_groups()
    source.execute(TABLE.format("aside.late") + "INSERT INTO aside.late VALUES (1), (2)")
    pipeline.catch_up()
    source.execute("ALTER TABLE aside.late SET SCHEMA public")

    stop = pipeline.replicat_failure()
    assert "public.late does not exist" in stop and "MAPEXCLUDE" in stop
    if way_on == "exclude":
        pipeline.write_replicat(f"MAPEXCLUDE public.late\n{MAP_ALL}")
        pipeline.catch_up()
        return
    if way_on == "add":
        home.commands("ADD TABLE public.late, REPLICAT rep1")
    else:
        target.execute(TABLE.format("late"))
        assert "may lack those rows" in pipeline.replicat_failure()
        target.execute(EARLIER)
    pipeline.replicate()
