"""Schema changes that need no stop."""

import pytest

from syncing import differing_tables, sync

PARTS = """CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id);
           CREATE TABLE low PARTITION OF t FOR VALUES FROM (0) TO (10);
           CREATE TABLE high PARTITION OF t FOR VALUES FROM (10) TO (20)"""
MYSQL_PARTS = """CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id)
                 (PARTITION low VALUES LESS THAN (10), PARTITION high VALUES LESS THAN (20))"""
FOREIGN_KEYS = "SELECT conname FROM pg_constraint WHERE contype = 'f'"


def test_sync_resumes_after_a_partition_with_rows_is_detached(home, source, target):
    source.execute(f"{PARTS}; INSERT INTO t VALUES (1), (11)")
    sync(home, source, target)
    source.execute("ALTER TABLE t DETACH PARTITION low")
    sync(home, source, target)
    assert differing_tables(source, target) == []


@pytest.mark.parametrize(
    "change", ["ALTER TABLE t RENAME CONSTRAINT t_pkey TO t_key", "ALTER TABLE t RENAME id TO n"]
)
def test_a_key_that_was_rebuilt_concurrently_is_still_the_same(home, source, target, change):
    source.execute("CREATE TABLE t (id int PRIMARY KEY); CREATE TABLE u (t int REFERENCES t)")
    sync(home, source, target)
    source.execute("REINDEX TABLE CONCURRENTLY t")
    source.execute(change)
    sync(home, source, target)
    indexes = "SELECT indexdef FROM pg_indexes WHERE tablename = 't'"
    assert target.column(indexes) == source.column(indexes)
    assert target.column(FOREIGN_KEYS) == ["u_t_fkey"]


@pytest.mark.parametrize("syncs_between", [False, True])
def test_a_foreign_key_waits_for_a_parent_that_is_made_later(
    home, mysql_source, target, syncs_between
):
    mysql_source.execute("CREATE TABLE t (id int PRIMARY KEY); SET foreign_key_checks = 0")
    sync(home, mysql_source, target)
    mysql_source.execute(
        """CREATE TABLE child (p int, CONSTRAINT link FOREIGN KEY (p) REFERENCES parent (id));
           INSERT INTO child VALUES (1)"""
    )
    if syncs_between:
        sync(home, mysql_source, target)
    mysql_source.execute("CREATE TABLE parent (id int PRIMARY KEY); INSERT INTO parent VALUES (1)")
    sync(home, mysql_source, target)
    assert len(target.column(FOREIGN_KEYS)) == 1


@pytest.mark.mysql
@pytest.mark.parametrize(
    "origin, table, truncate",
    [
        ("source", PARTS, "TRUNCATE low"),
        ("mysql_source", MYSQL_PARTS, "ALTER TABLE t TRUNCATE PARTITION low"),
    ],
    ids=["postgres", "mysql"],
)
def test_another_engine_is_loaded_again_when_a_partition_is_emptied(
    request, home, sqlite, origin, table, truncate
):
    source = request.getfixturevalue(origin)
    source.execute(f"{table}; INSERT INTO t VALUES (1), (11)")
    sync(home, source, sqlite)
    source.execute("INSERT INTO t VALUES (12)")
    source.execute(f"INSERT INTO t VALUES (3); {truncate}; INSERT INTO t VALUES (2)")
    sync(home, source, sqlite)
    assert sqlite.column("SELECT id FROM t ORDER BY 1") == [2, 11, 12]


@pytest.mark.parametrize("loads", ["", "LOADNEWTABLES\n"], ids=["plain", "loading"])
def test_sources_that_share_a_target_are_renamed_one_by_one(pipeline, source, target, loads):
    for number in (1, 2):
        source.execute(
            f"""CREATE SCHEMA s{number}; CREATE TABLE s{number}.t (id int PRIMARY KEY);
                INSERT INTO s{number}.t VALUES ({number})"""
        )
    pipeline.add_groups(f"{loads}MAP s*.*, TARGET public.*;", "DDL\nTABLE s*.*;", "s*.*")
    pipeline.home.commands("ADD TABLE s*.t, REPLICAT rep1")
    source.execute("ALTER TABLE s1.t RENAME TO u; INSERT INTO s1.u VALUES (3)")
    source.execute("INSERT INTO s2.t VALUES (4)")
    pipeline.catch_up()
    assert target.column("SELECT id FROM t ORDER BY 1") == [1, 2, 4]
    assert target.column("SELECT id FROM u ORDER BY 1") == [1, 3]

    source.execute("ALTER TABLE s2.t RENAME TO u; INSERT INTO s2.u VALUES (6)")
    pipeline.catch_up()
    source.execute("DELETE FROM s1.u WHERE id = 1; DELETE FROM s2.u WHERE id = 2")
    pipeline.catch_up()
    assert target.column("SELECT id FROM u ORDER BY 1") == [3, 4, 6]


def test_a_later_table_with_a_long_name_gets_a_history(home, source, target):
    made, renamed = "é" * 30 + "_a", "é" * 30 + "_b"
    source.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
    sync(home, source, target, "--history")
    source.execute(f"CREATE TABLE {made} (id int PRIMARY KEY); ALTER TABLE t RENAME TO {renamed}")
    for number in (2, 3):
        source.execute(f"INSERT INTO {made} VALUES ({number}); DELETE FROM {renamed}")
        sync(home, source, target)
    histories = [table for table in target.tables() if "_history" in table]
    rows = [target.column(f"SELECT id FROM {table} ORDER BY 1") for table in histories]
    assert sorted(rows) == [[1, 1], [2, 3]]
    home.run("verify", "rep1")


def test_a_foreign_key_is_validated_once_its_parent_has_been_loaded_again(home, source, target):
    source.execute(
        """CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (id int PRIMARY KEY, p int);
           INSERT INTO p VALUES (1); INSERT INTO c VALUES (1, 1)"""
    )
    sync(home, source, target)
    source.execute(
        """ALTER TABLE c ADD CONSTRAINT link FOREIGN KEY (p) REFERENCES p NOT VALID;
           ALTER TABLE p ADD luck float DEFAULT random();
           ALTER TABLE c VALIDATE CONSTRAINT link"""
    )
    sync(home, source, target)
    assert target.column(f"{FOREIGN_KEYS} AND convalidated") == ["link"]


def test_a_foreign_key_from_another_engine_is_validated(home, mysql_source, target):
    mysql_source.execute("CREATE TABLE p (id int PRIMARY KEY); CREATE TABLE c (p int)")
    sync(home, mysql_source, target)
    mysql_source.execute("ALTER TABLE c ADD CONSTRAINT link FOREIGN KEY (p) REFERENCES p (id)")
    sync(home, mysql_source, target)
    assert len(target.column(f"{FOREIGN_KEYS} AND convalidated")) == 1
