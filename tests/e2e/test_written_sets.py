"""Rows that go to PostgreSQL as sets, mostly in binary, are stored as the source has them."""

import pytest

from type_samples import OWN_TYPES, samples_for

pytestmark = pytest.mark.all_versions

BINARY_TYPES = [
    "smallint", "bigint", "numeric", "real", "date", "timestamp", "timestamptz", "boolean", "text",
    "varchar(5)", "char(5)", "bytea", "uuid", "jsonb", "price", "short_text",
]


def test_many_inserts_arrive_exactly_with_or_without_a_special_value(pipeline, source):
    samples = dict(samples_for(source.major_version()))
    samples["text"] = [*samples["text"], "x" * 70_000]
    pipeline.create(OWN_TYPES)
    for number, kind in enumerate(BINARY_TYPES):
        pipeline.create(f"CREATE TABLE t{number} (id serial PRIMARY KEY, v {kind})")
    pipeline.add_groups()
    for number, kind in enumerate(BINARY_TYPES):
        for sample in [None, *samples[kind]]:
            source.execute(
                f"INSERT INTO t{number} (v) SELECT %s::{kind} FROM generate_series(1, 70)", sample
            )

    pipeline.replicate()


@pytest.mark.parametrize("rows", [1, 10, 500])
def test_a_column_that_is_narrowed_under_a_running_replicat_does_not_round(
    pipeline, source, target, rows
):
    pipeline.create("CREATE TABLE prices (id serial PRIMARY KEY, price numeric(9, 3))")
    pipeline.add_groups()
    replicat = pipeline.start()[1]
    source.execute("INSERT INTO prices (price) VALUES (1)")
    pipeline.wait_until_equal()

    target.execute("ALTER TABLE prices ALTER price TYPE numeric(9, 1)")
    source.execute("INSERT INTO prices (price) SELECT 1.234 FROM generate_series(1, %s)", rows)

    assert "cut or rounded" in replicat.failure()
    assert target.count("prices") == 1


def test_a_column_that_is_retyped_under_a_running_replicat_gets_the_same_numbers(
    pipeline, home, source, target
):
    pipeline.create("CREATE TABLE counts (id serial PRIMARY KEY, n integer)")
    pipeline.add_groups()
    pipeline.start()
    source.execute("INSERT INTO counts (n) VALUES (7)")
    pipeline.wait_until_equal()

    target.execute("ALTER TABLE counts ALTER n TYPE real")
    source.execute("INSERT INTO counts (n) SELECT 7 FROM generate_series(1, 500)")

    home.wait_until(lambda: target.count("counts") == 501, "the new rows")
    assert target.column("SELECT DISTINCT n FROM counts") == [7]


@pytest.mark.parametrize(
    "made",
    [
        "CREATE TRIGGER note AFTER INSERT ON counts FOR EACH ROW EXECUTE FUNCTION note()",
        "CREATE RULE note AS ON INSERT TO counts DO ALSO INSERT INTO notes VALUES (NEW.n)",
    ],
    ids=["trigger", "rule"],
)
def test_what_is_made_under_a_running_replicat_does_not_repeat_the_sources_work(
    pipeline, source, target, ordinary_user, made
):
    owner = ordinary_user(target)
    for database in (source, owner):
        database.execute(
            "CREATE TABLE counts (n integer PRIMARY KEY); CREATE TABLE notes (n integer);"
            "CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql"
            " AS 'BEGIN INSERT INTO public.notes VALUES (NEW.n); RETURN NULL; END'"
        )
    pipeline.add_extract()
    pipeline.add_replicat(target=owner)
    replicat = pipeline.start()[1]
    source.execute("INSERT INTO counts VALUES (1)")
    pipeline.wait_until_equal()

    pipeline.create(made)
    source.execute("INSERT INTO counts VALUES (2)")

    assert "would repeat the source's work" in replicat.failure()
    assert target.count("notes") == 0
