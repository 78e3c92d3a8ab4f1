"""Tables and parameter files change while replication runs, or lags behind."""

import pytest

from harness.pipeline import Pipeline
from support import LEDGER, NOTES, replicate_each, warnings_about

pytestmark = pytest.mark.all_versions


def test_values_follow_a_column_whose_type_changes_on_both_sides(pipeline, source, target):
    pipeline.create("CREATE TABLE places (id integer PRIMARY KEY, zip integer)")
    pipeline.add_groups()
    pipeline.start()
    source.execute("INSERT INTO places VALUES (1, 12345)")
    pipeline.wait_until_equal()

    for database in (target, source):
        database.execute("ALTER TABLE places ALTER zip TYPE text")
    source.execute("INSERT INTO places VALUES (2, '00123')")

    pipeline.wait_until_equal()


def test_a_key_does_not_apply_to_the_changes_that_made_room_for_it(pipeline):
    pipeline.create(LEDGER)
    pipeline.add_groups()

    replicate_each(
        pipeline,
        "INSERT INTO ledger VALUES (1, 'twice'), (1, 'twice')",
        "DELETE FROM ledger WHERE ctid = '(0,2)'; ALTER TABLE ledger ADD PRIMARY KEY (entry)",
    )


def test_a_table_that_is_added_to_the_parameters_later_is_reported(pipeline, home, source):
    pipeline.create(NOTES)
    pipeline.add_extract("TABLE public.notes;")
    source.execute(f"{LEDGER}; INSERT INTO ledger VALUES (1, 'passed over')")
    home.catch_up("ext1")

    pipeline.write_extract("TABLE public.notes;\nTABLE public.ledger;")
    home.catch_up("ext1")

    assert warnings_about(home, "ext1", "public.ledger is new")


def test_creating_a_table_does_not_wait_for_another_session_s(pipeline, source):
    pipeline.create(NOTES)
    pipeline.add_groups()

    with source.session() as slow, slow.transaction():
        slow.execute("CREATE TABLE first (id integer PRIMARY KEY)")
        source.execute("SET statement_timeout = '20s'; CREATE TABLE second (id integer)")
        source.execute("INSERT INTO second VALUES (1); UPDATE second SET id = 2")

    assert source.column("SELECT id FROM second") == [2]


def test_a_truncate_follows_rows_whose_checks_are_deferred(home, source, target, ordinary_user):
    pipeline = Pipeline(home, source, ordinary_user(target))
    pipeline.create(f"{NOTES}; CREATE TABLE answers (note integer REFERENCES notes DEFERRABLE)")
    pipeline.add_groups()
    source.execute("INSERT INTO notes VALUES (1, 'a'); INSERT INTO answers VALUES (1)")

    replicate_each(pipeline, "TRUNCATE answers")


@pytest.mark.parametrize(
    "source_type, value, target_type",
    [
        ("timetz", "10:00:00.789+02", "timetz(0)"),
        ("timetz", "10:00:00+05", "time"),
        ("numeric", "1.2345", "money"),
        ("interval", "1.25 seconds", "interval(1)"),
    ],
)
def test_a_narrower_target_type_does_not_round(pipeline, source_type, value, target_type):
    pipeline.source.execute(f"CREATE TABLE readings (reading {source_type})")
    pipeline.target.execute(f"CREATE TABLE readings (reading {target_type})")
    pipeline.add_groups()
    pipeline.source.execute("INSERT INTO readings VALUES (%s)", value)

    assert "cut or rounded" in pipeline.replicat_failure()
