"""Which tables are replicated, under which names, and by which key."""

import pytest

from harness.pipeline import CAPTURE_ALL, MAP_ALL, TRAIL
from support import NOTES, replicate_each


def create_tables(database, *names):
    for name in names:
        database.execute(f"CREATE TABLE {name} (id integer PRIMARY KEY)")


def insert_into_all(database):
    for table in database.tables():
        database.execute(f"INSERT INTO {table} VALUES (1)")


def filled_tables(database):
    return {table for table in database.tables() if database.count(table)}


def test_wildcards_and_exclusions_choose_the_tables(pipeline, source, target):
    for database in (source, target):
        create_tables(database, "sales_eu", "sales_us", "sales_tmp", "sales_old", "staff")
    pipeline.add_extract("TABLEEXCLUDE public.*_tmp\nTABLE PUBLIC.SALES_*;")
    pipeline.add_replicat(f"MAPEXCLUDE public.sales_old\n{MAP_ALL}")
    insert_into_all(source)

    pipeline.catch_up()

    assert filled_tables(target) == {"sales_eu", "sales_us"}


def test_a_map_can_rename_the_table_or_the_schema(pipeline, source, target):
    create_tables(source, "staff", "sales_eu")
    target.execute("CREATE SCHEMA archive")
    create_tables(target, "people", "staff", "sales_eu", "archive.sales_eu")
    pipeline.add_groups(
        "MAP public.staff, TARGET public.people;\nMAP public.sales_*, TARGET archive.*;"
    )
    insert_into_all(source)

    pipeline.catch_up()

    assert filled_tables(target) == {"people"}
    assert target.count("archive.sales_eu") == 1


def test_a_missing_target_table_stops_replicat_until_it_is_created(pipeline, source, target):
    source.execute(NOTES)
    pipeline.add_groups()
    source.execute("INSERT INTO notes VALUES (1, 'kept')")

    assert "notes" in pipeline.replicat_failure()

    target.execute(NOTES)
    pipeline.replicate()


def test_columns_pair_by_name(pipeline, source, target, either_apply):
    source.execute("CREATE TABLE pairs (id integer PRIMARY KEY, a text, b text)")
    target.execute("CREATE TABLE pairs (b text, a text, id integer PRIMARY KEY)")
    pipeline.add_groups(either_apply)
    source.execute("INSERT INTO pairs SELECT n, 'a', 'b' FROM generate_series(1, 200) AS n")

    pipeline.replicate()


def test_a_source_column_with_no_partner_stops_replicat(pipeline, source, target):
    source.execute("CREATE TABLE notes (id integer PRIMARY KEY, note text, orphan text)")
    target.execute(NOTES)
    pipeline.add_groups()
    source.execute("INSERT INTO notes VALUES (1, 'a', 'b')")

    assert "orphan" in pipeline.replicat_failure()
    assert target.count("notes") == 0


@pytest.mark.all_versions
def test_names_that_need_quotes_are_replicated(pipeline, either_apply):
    table = '"Order ""Lines""; it\'s 100%"'
    pipeline.create(
        f'CREATE TABLE {table} ("Id" integer PRIMARY KEY, id text, "select" text, "größe $1" text);'
        'CREATE TABLE "order" ("a,b" integer, "A""B" text)'
    )
    pipeline.add_groups(either_apply)

    replicate_each(
        pipeline,
        f"INSERT INTO {table} SELECT n, 'a', 'b', 'c' FROM generate_series(1, 200) AS n",
        f'INSERT INTO "order" SELECT "Id", id FROM {table}',
        f"""UPDATE {table} SET "größe $1" = 'd'; UPDATE "order" SET "A""B" = 'e'""",
        f'DELETE FROM {table} WHERE "Id" > 50; DELETE FROM "order" WHERE "a,b" > 50',
    )


def test_a_quoted_name_in_a_map_keeps_its_case(pipeline, source, target):
    create_tables(source, '"Staff"', "staff")
    create_tables(target, '"My People"', '"my people"')
    pipeline.add_groups('MAP public."Staff", TARGET public."My People";')
    insert_into_all(source)

    pipeline.catch_up()

    assert filled_tables(target) == {'"My People"'}


@pytest.mark.parametrize(
    "extract_rules, replicat_rules",
    [
        (CAPTURE_ALL, "MAP public.parts, TARGET public.parts, KEYCOLS (code);"),
        ("TABLE public.parts, KEYCOLS (code);", MAP_ALL),
    ],
    ids=["in MAP", "in TABLE"],
)
def test_keycols_finds_rows_that_differ_in_other_columns(
    pipeline, source, target, extract_rules, replicat_rules
):
    pipeline.create("CREATE TABLE parts (code text, stock integer)")
    source.execute("INSERT INTO parts VALUES ('bolt', 1), ('nut', 2)")
    target.execute("INSERT INTO parts VALUES ('bolt', 100), ('nut', 200)")
    pipeline.add_extract(extract_rules)
    pipeline.add_replicat(replicat_rules)
    source.execute("UPDATE parts SET stock = 5 WHERE code = 'bolt'")
    source.execute("DELETE FROM parts WHERE code = 'nut'")

    pipeline.catch_up()

    assert target.query("SELECT * FROM parts") == [("bolt", 5)]


def test_parameter_files_may_differ_in_case_spacing_and_line_ends(pipeline, home, source, target):
    pipeline.create(NOTES)
    pipeline.add_groups()
    home.write_parameters(
        "ext1",
        "\ufeffextract EXT1  -- the capture\r",
        f"\tsourcedb {source.url}\r",
        f"ExtTrail {TRAIL}\r",
        "table\r\n  Public.Notes\r\n;\r",
    )
    source.execute("INSERT INTO notes VALUES (1, 'a')")

    pipeline.catch_up()

    assert target.count("notes") == 1
