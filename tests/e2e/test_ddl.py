"""Schema changes under `trailgate sync`: in order with the rows, and with the loads."""

import random
import time

import pytest

from migrations import MYSQL, POSTGRES, open_shop, shopping
from syncing import differing_tables, follow, start_sync, sync
from verifying import differences, verify
from writers import stall, wait_at_gate

PEOPLE = """
    CREATE TABLE people (id int PRIMARY KEY, name varchar(10) NOT NULL, age int);
    INSERT INTO people VALUES (1, 'ada', 36), (2, 'alan', 41)
"""


def columns_of(database, table):
    return database.column(
        "SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass AND attnum > 0"
        " AND NOT attisdropped AND attname !~ '^tg_' ORDER BY attnum",
        table,
    )


def migrate_and_kill(home, source, target, migrations):
    rng = random.Random(8)
    open_shop(source)
    with shopping(source):
        sync(home, source, target)
        groups = {name: home.start(name) for name in ("ext1", "rep1")}
        for migration in migrations:
            source.execute(migration)
            time.sleep(rng.random() / 5)
            home.check_processes()
            victim = rng.choice(["ext1", "rep1", "rep1"])
            groups[victim].kill()
            groups[victim] = home.start(victim)
    for process in groups.values():
        process.kill()
    sync(home, source, target)

    tables = verify(home)
    assert differences(tables) == set()
    names = {name.rpartition(".")[2] for name in tables}
    assert names >= {"customers", "orders", "clicks", "items", "summary"}
    copied = {name.strip('`"') for name in target.tables()}
    assert {name for name in copied if not name.startswith("trailgate")} == names


@pytest.mark.all_versions
def test_migrations_from_postgres_to_postgres(home, source, target):
    migrate_and_kill(home, source, target, POSTGRES)
    indexes = "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public' ORDER BY 1"
    assert target.column(indexes) == source.column(indexes)


def test_migrations_from_mysql_to_mysql(home, mysql_source, mysql_target):
    migrate_and_kill(home, mysql_source, mysql_target, MYSQL)


def test_migrations_from_mysql_to_postgres(home, mysql_source, target):
    migrate_and_kill(home, mysql_source, target, MYSQL)


def test_migrations_that_wait_in_the_log_are_followed_by_the_next_sync(home, source, target):
    open_shop(source)
    sync(home, source, target)
    with shopping(source):
        for migration in POSTGRES:
            source.execute(migration)
    sync(home, source, target)
    assert differing_tables(source, target) == []
    assert target.tables() == source.tables()


def test_a_history_gains_columns_and_loses_nothing(home, source, target):
    source.execute(PEOPLE)
    sync(home, source, target, "--history")
    source.execute(
        """ALTER TABLE people ADD city text DEFAULT 'London', ALTER name TYPE varchar(30);
           INSERT INTO people VALUES (3, 'a name that is longer', 20, 'York');
           ALTER TABLE people DROP age;
           ALTER TABLE people RENAME city TO town;
           UPDATE people SET town = 'Leeds' WHERE id = 1;
           CREATE TABLE pets (id int PRIMARY KEY);
           INSERT INTO pets VALUES (1)"""
    )
    sync(home, source, target)
    assert differences(verify(home)) == set()
    assert columns_of(target, "people") == ["id", "name", "town"]
    assert columns_of(target, "people_history") == ["id", "name", "age", "town"]
    ages = "SELECT count(*), sum(age) FROM people_history"
    assert target.query(ages) == [(5, 97)]

    source.execute(
        """DROP TABLE people, pets;
           CREATE TABLE pets (id text PRIMARY KEY);
           INSERT INTO pets VALUES ('cat')"""
    )
    sync(home, source, target)
    assert target.query(ages) == [(5, 97)]
    assert target.column("SELECT id FROM pets_history") == ["cat"]
    (earlier,) = [table for table in target.tables() if table.startswith("pets_history_until_")]
    assert target.column(f"SELECT id FROM {earlier}") == [1]
    assert "people" not in target.tables()


def test_a_table_that_is_swapped_in_from_outside_the_capture_is_loaded(home, source, target):
    source.execute(PEOPLE)
    follow(home, source, target, "--tables", "public.people")
    source.execute(
        """CREATE TABLE shadow (id bigint PRIMARY KEY, initial char(1));
           INSERT INTO shadow SELECT id, left(name, 1) FROM people;
           ALTER TABLE people RENAME TO retired;
           ALTER TABLE shadow RENAME TO people;
           DROP TABLE retired;
           INSERT INTO people VALUES (3, 'g')"""
    )
    home.wait_until(lambda: "Loaded 3 rows" in home.report("rep1"), "the table to be loaded")
    assert target.tables() == ["people"]
    assert differing_tables(source, target) == []


def test_a_hand_written_replicat_reloads_a_rewritten_mirror_and_keeps_an_archive(pipeline):
    source, target = pipeline.source, pipeline.target
    pipeline.create(PEOPLE)
    target.execute("CREATE TABLE archive (LIKE people INCLUDING ALL); INSERT INTO archive TABLE people")
    archive = "IGNOREDELETES\nMAP public.people, TARGET public.archive;"
    rules = f"MAP public.people, TARGET public.people;\n{archive}"
    pipeline.add_groups(rules, "DDL\nTABLE public.*;")
    pipeline.catch_up()
    source.execute(
        """DELETE FROM people WHERE id = 2;
           ALTER TABLE people DROP name;
           INSERT INTO people VALUES (3, 20)"""
    )
    source.execute("ALTER TABLE people ALTER age TYPE int USING age * 12")
    failure = pipeline.replicat_failure()
    assert "public.archive cannot follow" in failure and "age * 12" in failure
    assert target.count("archive") == 3

    pipeline.write_replicat(f"DDLERROR '0A000' IGNORE\n{rules}")
    pipeline.replicate()
    assert target.query("TABLE archive ORDER BY id") == [(1, "ada", 36), (2, "alan", 41), (3, None, 20)]


def test_a_foreign_key_to_a_rewritten_table_is_added_once_that_is_loaded(home, source, target):
    source.execute(PEOPLE)
    sync(home, source, target)
    source.execute(
        """ALTER TABLE people ADD luck float8 DEFAULT random();
           CREATE TABLE pets (id int PRIMARY KEY, keeper int REFERENCES people);
           INSERT INTO pets VALUES (1, 2)"""
    )
    sync(home, source, target)
    assert differing_tables(source, target) == []
    keys = "SELECT conname, convalidated FROM pg_constraint WHERE contype = 'f'"
    assert target.query(keys) == [("pets_keeper_fkey", True)]


def test_a_change_waits_for_the_load_of_its_table(pipeline, cleanup):
    home, source, target = pipeline.home, pipeline.source, pipeline.target
    pipeline.create(f"{PEOPLE}; CREATE TABLE other (id int)")
    pipeline.add_groups(capture="DDL\nTABLE public.*;")
    pipeline.start()
    gate = stall(pipeline, cleanup, "people")
    reload = home.start_commands("RELOAD TABLE public.people, REPLICAT rep1")
    wait_at_gate(pipeline)
    source.execute(
        """ALTER TABLE people RENAME age TO years; ALTER TABLE people RENAME id TO age;
           ALTER TABLE people RENAME years TO id; INSERT INTO people VALUES (3, 'grace', 85)"""
    )
    home.wait_until(lambda: "is to be altered" in home.commands("INFO rep1"), "Replicat to wait")
    gate.execute("COMMIT")
    reload.expect_exit(0)
    pipeline.wait_until_equal()


def test_a_first_load_starts_again_if_its_table_is_altered_meanwhile(home, source, target, cleanup):
    source.execute(PEOPLE)
    migration = cleanup.enter_context(source.session())
    sync(home, source, target, "--tables", "public.*")
    source.execute("CREATE TABLE pets (id int PRIMARY KEY); INSERT INTO pets VALUES (1)")
    sync(home, source, target)
    target.execute("DROP TABLE pets")
    # The snapshot waits for it, when the table has been made already.
    migration.execute("BEGIN; INSERT INTO people VALUES (3, 'grace')")
    process = start_sync(home, source, target, "--until-caught-up")
    home.wait_until(lambda: "pets" in target.tables(), "the table to be made")
    migration.execute("ALTER TABLE pets ADD kind text DEFAULT 'cat'; COMMIT")
    assert "was altered during its load" in process.expect_exit(0).output()
    assert differing_tables(source, target) == []


def test_an_owner_is_told_what_is_not_followed_and_still_gets_new_columns(
    home, source, target, ordinary_user
):
    owner = ordinary_user(source, "REPLICATION")
    owner.execute(PEOPLE)
    assert "no other schema changes" in sync(home, owner, target)
    owner.execute("ALTER TABLE people ADD city text DEFAULT 'London'")
    owner.execute("INSERT INTO people VALUES (3, 'grace', 85, 'York')")
    sync(home, owner, target)
    assert differing_tables(source, target) == []
