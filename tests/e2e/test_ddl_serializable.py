"""Capturing schema changes makes no SERIALIZABLE transaction of the application fail."""

import pytest

from schemas import dumped_schema
from syncing import differing_tables, sync

BEGIN = "BEGIN ISOLATION LEVEL SERIALIZABLE"
WAITING = "SELECT count(*) FROM pg_proc WHERE proname ~ '^later_parts_'"
MIGRATION = [
    "ALTER TABLE {0} ADD m int DEFAULT 5",
    "CREATE INDEX {0}_m ON {0} (m)",
    "ALTER TABLE {0} ALTER n TYPE bigint USING n * 2",
    "DROP INDEX {0}_m",
    "ALTER TABLE {0} RENAME m TO k",
    "CREATE TABLE {0}_more (id int PRIMARY KEY)",
]


@pytest.mark.all_versions
def test_two_migrations_at_once_both_commit_and_arrive(home, source, target, cleanup):
    sessions = {name: cleanup.enter_context(source.session()) for name in ("a", "b")}
    for name in sessions:
        source.execute(
            f"CREATE TABLE {name} (id int PRIMARY KEY, n int); INSERT INTO {name} VALUES (1, 2)"
        )
    sync(home, source, target)
    for statement in [BEGIN, *MIGRATION, "COMMIT"]:
        for name, session in sessions.items():
            session.execute(statement.format(name))
    sync(home, source, target)
    source.execute("ALTER TABLE a DROP k")
    assert source.value(WAITING) == 0
    source.execute("ALTER TABLE b RENAME k TO m")
    sync(home, source, target)
    assert dumped_schema(target) == dumped_schema(source)
    assert differing_tables(source, target) == []


def test_what_they_leave_is_bounded_and_goes_with_a_teardown(home, source, target):
    source.execute("CREATE TABLE t (id int PRIMARY KEY)")
    sync(home, source, target)
    for number in range(40):
        source.execute(f"{BEGIN}; ALTER TABLE t ADD c{number} int; COMMIT")
    assert 0 < source.value(WAITING) < 34
    sync(home, source, target)
    assert dumped_schema(target) == dumped_schema(source)
    home.run("teardown", "rep1")
    assert source.column("SELECT nspname FROM pg_namespace WHERE nspname ~ '^trailgate'") == []
