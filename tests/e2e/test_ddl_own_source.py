"""A Replicat never repeats a schema change on the table that it came from."""

import signal

import pytest

from harness.pipeline import Pipeline
from harness.server import Server

EVERYTHING = "DDL INCLUDE MAPPED INCLUDE UNMAPPED"
# If they were repeated, the first would drop the new table and its row.
REMAKE = "DROP TABLE other; CREATE TABLE other (id int PRIMARY KEY); INSERT INTO other VALUES (7)"
TABLES = "CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE other (id int PRIMARY KEY)"


@pytest.mark.mysql
def test_an_unmapped_table_of_the_same_mysql_server_is_left_alone(home, mysql_source, mysql_target):
    source, target = mysql_source, mysql_target
    source.execute(TABLES)
    target.execute("CREATE TABLE t (id int PRIMARY KEY)")
    pipeline = Pipeline(home, source, target)
    pipeline.add_groups(
        f"{EVERYTHING}\nMAP {source.name}.t, TARGET {target.name}.t;",
        f"{EVERYTHING}\nTABLE {source.name}.t;",
        f"{source.name}.t",
    )
    source.execute(f"{REMAKE}; ALTER TABLE t ADD n int; INSERT INTO t VALUES (1, 2)")
    pipeline.catch_up()
    pipeline.catch_up()
    assert source.column("SELECT id FROM other") == [7]
    assert target.query("SELECT * FROM t") == [(1, 2)]


@pytest.mark.parametrize("restarts", [False, True])
def test_an_unmapped_table_of_the_same_postgres_database_is_left_alone(home, restarts):
    with Server({"fsync": "off"}) as server, server.create_database("shop") as both:
        both.execute(f"{TABLES}; CREATE TABLE copy (id int PRIMARY KEY)")
        Pipeline(home, both, both).add_groups(
            f"{EVERYTHING}\nMAP public.t, TARGET public.copy;",
            f"{EVERYTHING}\nTABLE public.t;",
            "public.t",
        )
        both.execute(f"{REMAKE}; ALTER TABLE t ADD n int; INSERT INTO t VALUES (1, 2)")
        home.catch_up("ext1")
        if restarts:
            with server.stopped(signal.SIGINT):
                both.close()
        home.catch_up("rep1")
        assert both.column("SELECT id FROM other") == [7]
        assert both.query("SELECT * FROM copy") == [(1, 2)]


@pytest.mark.parametrize("restarts", [False, True])
def test_a_type_that_a_copy_shares_with_its_source_is_left_alone(home, restarts):
    with Server({"fsync": "off"}) as server, server.create_database("shop") as both:
        both.execute(
            """CREATE TYPE mood AS ENUM ('a', 'b'); CREATE TABLE t (id int PRIMARY KEY, m mood);
               CREATE TABLE copy (LIKE t INCLUDING ALL)"""
        )
        Pipeline(home, both, both).add_groups(
            "MAP public.t, TARGET public.copy;", "DDL\nTABLE public.t;", "public.t"
        )
        for old, new in ("ac", "ba", "cb"):
            both.execute(f"ALTER TYPE mood RENAME VALUE '{old}' TO '{new}'")
        home.catch_up("ext1")
        if restarts:
            with server.stopped(signal.SIGINT):
                both.close()
        home.catch_up("rep1")
        assert both.value("SELECT enum_range(NULL::mood)::text") == "{b,a}"
