"""Without DDL, statements that change a table's values and leave its description alone."""

import pytest

from syncing import differing_tables, sync

TABLE = """CREATE TYPE mood AS ENUM ('a', 'b');
           CREATE TABLE t (id int PRIMARY KEY, n int, name varchar(9), moods mood[]);
           ALTER TABLE t ADD late int DEFAULT 3; INSERT INTO t VALUES (1, 2, 'Ada', '{a}')"""
RENAME = "ALTER TYPE mood RENAME VALUE '{}' TO '{}'"


@pytest.fixture
def owner(home, source, target, ordinary_user):
    login = ordinary_user(source, "REPLICATION")
    login.execute(TABLE)
    sync(home, login, target)
    return login


@pytest.mark.all_versions
def test_a_mirror_is_loaded_again(home, owner, target):
    for change in (
        "ALTER TABLE t ALTER late TYPE int USING late + 1",
        "ALTER TABLE t ALTER n TYPE int USING n * 100",
        "ALTER TABLE t ALTER name TYPE text USING lower(name)",
        ";".join(RENAME.format(*labels) for labels in ("ac", "ba", "cb")),
    ):
        owner.execute(change)
        sync(home, owner, target)
        assert differing_tables(owner, target) == [], change


@pytest.mark.all_versions
def test_a_table_that_is_compacted_and_altered_between_two_looks_costs_no_load(home, owner, target):
    owner.execute("VACUUM FULL t")
    owner.execute("ALTER TABLE t ALTER n SET DEFAULT 1")
    sync(home, owner, target)
    assert "loaded again" not in home.report("rep1")


def test_the_servers_own_stamp_on_retyped_columns_is_not_copied(home, source, target):
    source.execute(TABLE)
    source.execute("ALTER TABLE t ALTER n TYPE bigint, ALTER name SET (n_distinct = 5)")

    sync(home, source, target)

    options = "SELECT unnest(attoptions) FROM pg_attribute WHERE attrelid = 't'::regclass"
    assert set(source.query(options)) & set(target.query(options)) == {("n_distinct=5",)}


def test_other_changes_cost_no_load(home, owner, target):
    for change in (
        "VACUUM FULL t",
        "ALTER TABLE t ALTER n SET NOT NULL, ALTER name TYPE text",
        f"ALTER TABLE t ALTER late TYPE bigint; {RENAME.format('a', 'z')}",
    ):
        for database in (target, owner):
            database.execute(change)
        sync(home, owner, target)
        assert "loaded again" not in home.report("rep1"), change
    assert "renamed to 'z'" in home.report("rep1")
