"""The PostgreSQL tables that a load makes."""

import os
import re
import subprocess

import pytest

from harness.database import clean_environment
from harness.server import postgres_program
from schemas import create_everything, dumped_schema
from syncing import differing_tables, refusal, sync

DOUBLE = "CREATE FUNCTION twice(n int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT 2 * n';"


@pytest.mark.all_versions
def test_the_copy_dumps_like_its_source(home, source, target):
    create_everything(source)
    wanted = dumped_schema(source)

    said = sync(home, source, target)

    assert dumped_schema(target) == wanted
    assert differing_tables(source, target) == []
    assert "refused" not in said


@pytest.mark.all_versions
def test_heirs_keep_their_own_rows_and_their_parent(home, source, target):
    source.execute(
        "CREATE TABLE pets (id serial PRIMARY KEY, age int CHECK (age > 0));"
        "CREATE TABLE cats (lives int) INHERITS (pets);"
        "INSERT INTO pets (age) VALUES (1); INSERT INTO cats (age, lives) VALUES (2, 9)"
    )

    sync(home, source, target)

    assert target.query("SELECT tableoid::regclass::text, age FROM pets ORDER BY id") == [
        ("pets", 1),
        ("cats", 2),
    ]


def test_parts_follow_a_table_to_another_name(home, source, target):
    source.execute("CREATE TABLE first (id int PRIMARY KEY)")
    sync(home, source, target)
    target.execute("CREATE TABLE bystander (n int CONSTRAINT sales_pkey PRIMARY KEY)")
    source.execute(
        "CREATE SCHEMA shop;"
        "CREATE TABLE shop.orders (id serial PRIMARY KEY, n int) PARTITION BY HASH (id);"
        "CREATE TABLE shop.orders_0 PARTITION OF shop.orders"
        " FOR VALUES WITH (MODULUS 1, REMAINDER 0);"
        "INSERT INTO shop.orders (n) VALUES (7)"
    )
    replicat = home.path / "dirprm/rep1.prm"
    replicat.write_text(
        re.sub(r"(?m)^MAP .*$", "MAP shop.orders, TARGET public.sales;", replicat.read_text())
    )

    sync(home, source, target)

    assert target.query("SELECT * FROM sales_0") == [(1, 7)]
    assert target.value("SELECT pg_get_serial_sequence('sales', 'id')") == "public.sales_id_seq"
    assert target.value("INSERT INTO sales VALUES (nextval('sales_id_seq') + 9) RETURNING id") == 10
    assert target.value("SELECT indisvalid FROM pg_index WHERE indrelid = 'sales'::regclass")


def test_all_that_stands_in_the_way_is_listed_and_nothing_is_made(
    home, source, target, ordinary_user
):
    source.execute(
        f"{DOUBLE} CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE EXTENSION pg_buffercache;"
        "CREATE TABLE people (id int PRIMARY KEY, mood mood);"
        "CREATE TABLE pets (id int PRIMARY KEY, owner int REFERENCES people ON DELETE CASCADE);"
        "CREATE TABLE sums (n int PRIMARY KEY, m int GENERATED ALWAYS AS (twice(n)) STORED);"
        "CREATE TABLE pages (id int PRIMARY KEY, page pg_buffercache);"
        "CREATE TABLE report (id int PRIMARY KEY)"
    )
    target.execute("CREATE TYPE mood AS ENUM ('sad'); CREATE VIEW report AS SELECT 1")

    said = refusal(home, source, ordinary_user(target))

    assert "CREATE TYPE public.mood AS ENUM ('sad', 'glad')" in said
    assert "GRANT SET ON PARAMETER session_replication_role" in said
    assert "without the function public.twice(integer)" in said
    assert 'permission denied to create extension "pg_buffercache"' in said
    assert "something else on the target is called public.report" in said
    assert target.tables() == []


@pytest.mark.all_versions
def test_what_is_not_carried_comes_with_commands_that_carry_it(home, source, target):
    source.execute(
        f"{DOUBLE} CREATE DOMAIN even AS int CHECK (twice(VALUE / 2) = VALUE);"
        "CREATE TABLE sums (n even PRIMARY KEY, m int DEFAULT twice(2) CHECK (twice(m) > 0));"
        "CREATE INDEX ON sums (twice(m)); INSERT INTO sums VALUES (2);"
        "CREATE VIEW few AS SELECT n FROM sums; CREATE SEQUENCE spare; CREATE TYPE unused AS ();"
        "CREATE FUNCTION pass() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NEW; END';"
        "CREATE TRIGGER pass BEFORE INSERT ON sums FOR EACH ROW EXECUTE FUNCTION pass();"
        "CREATE POLICY open ON sums USING (true); COMMENT ON TABLE sums IS 'Sums';"
        "SELECT lo_from_bytea(4242, 'large')"
    )
    wanted = dumped_schema(source)

    said = sync(home, source, target)

    assert target.query("SELECT * FROM sums") == [(2, 4)]
    environment = clean_environment()
    environment["PATH"] = f"{postgres_program('psql').parent}{os.pathsep}{environment['PATH']}"
    for command in re.findall(r"pg_dump -U .*", said):
        subprocess.run(command, shell=True, check=True, cwd=home.path, env=environment, timeout=60)
    for statement in re.findall(r"Once it has that, run: (.*)", said):
        target.execute(statement)
    assert dumped_schema(target) == wanted
    assert bytes(target.value("SELECT lo_get(4242)")) == b"large"


def test_a_table_that_others_point_at_is_reloaded_alone(home, source, target):
    source.execute(
        "CREATE TABLE people (id int PRIMARY KEY);"
        "CREATE TABLE pets (id int PRIMARY KEY, owner int REFERENCES people ON DELETE CASCADE);"
        "INSERT INTO people VALUES (1); INSERT INTO pets VALUES (1, 1)"
    )
    sync(home, source, target)
    target.execute("INSERT INTO people VALUES (2)")

    home.commands("RELOAD TABLE public.people, REPLICAT rep1")

    assert differing_tables(source, target) == []


def test_a_history_table_keeps_types_but_no_rules(home, source, target):
    source.execute(
        "CREATE TYPE mood AS ENUM ('sad'); CREATE DOMAIN given AS mood NOT NULL;"
        "CREATE TABLE people (id serial PRIMARY KEY, now given, past mood[] NOT NULL)"
    )

    sync(home, source, target, "--history")

    assert target.query(
        "SELECT format_type(atttypid, atttypmod), attnotnull OR atthasdef FROM pg_attribute"
        " WHERE attrelid = 'people_history'::regclass AND attname IN ('id', 'now', 'past')"
        " ORDER BY attname"
    ) == [("integer", False), ("mood", False), ("mood[]", False)]
