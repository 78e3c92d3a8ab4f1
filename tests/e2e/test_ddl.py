"""Schema changes under `trailgate sync`: in order with the rows, and with the loads."""

import random
import time

import pytest

from migrations import MYSQL, POSTGRES, open_shop, shopping
from syncing import append_line, differing_tables, follow, refusal, start_sync, sync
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
           CREATE TABLE pets (name text PRIMARY KEY);
           INSERT INTO pets VALUES ('cat')"""
    )
    sync(home, source, target)
    assert target.query(ages) == [(5, 97)]
    assert target.column("SELECT name FROM pets_history") == ["cat"]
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
    target.execute("CREATE TABLE archive (LIKE people INCLUDING ALL)")
    target.execute("INSERT INTO archive TABLE people")
    archive = "IGNOREDELETES\nMAP public.people, TARGET public.archive;"
    rules = f"MAP public.people, TARGET public.people;\n{archive}"
    pipeline.add_groups(rules, "DDL\nTABLE public.*;")
    pipeline.catch_up()
    target.execute("DELETE FROM people")
    pipeline.home.run("verify", "rep1", "--repair")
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
    archived = target.query("TABLE archive ORDER BY id")
    assert archived == [(1, "ada", 36), (2, "alan", 41), (3, None, 20)]


def test_a_table_that_is_created_anew_empties_its_mirror_and_no_rows_of_others(pipeline):
    source, target = pipeline.source, pipeline.target
    source.execute(f"{PEOPLE}; CREATE TABLE pets (id int PRIMARY KEY)")
    target.execute(
        """CREATE TABLE people (id int PRIMARY KEY, name text, age int, months int);
           CREATE TABLE pets (id int PRIMARY KEY); INSERT INTO pets VALUES (7)"""
    )
    pipeline.write_replicat(
        """LOADNEWTABLES
           DDLERROR '42P07' IGNORE
           MAP public.people, TARGET public.people, COLMAP (USEDEFAULTS, months = age * 12);
           MAP public.pets, TARGET public.pets;"""
    )
    sync(pipeline.home, source, target, "--existing-rows", "keep")
    source.execute(
        """DROP TABLE people, pets;
           CREATE TABLE people (id int PRIMARY KEY, name text, age int);
           INSERT INTO people VALUES (3, 'grace', 85);
           CREATE TABLE pets (id int PRIMARY KEY);
           DROP TABLE pets"""
    )
    sync(pipeline.home, source, target)
    assert target.query("TABLE people") == [(3, "grace", 85, 1020)]
    assert target.column("TABLE pets") == [7]


def test_a_new_table_that_cannot_have_the_usual_history_holds_up_no_other(home, source, target):
    source.execute(PEOPLE)
    sync(home, source, target, "--history")
    home.start("ext1"), home.start("rep1")
    for table in ("people_history (note text)", "marks (tg_csn int)"):
        source.execute(f"CREATE TABLE {table}; INSERT INTO {table.split()[0]} VALUES ('1')")
    source.execute("INSERT INTO people VALUES (3, 'grace', 85)")
    home.wait_until(lambda: target.count("people") == 3, "the other tables to flow")
    home.wait_until(lambda: "New tables are not loaded" in home.report("rep1"), "a warning")
    assert columns_of(target, "people_history") == ["id", "name", "age"]
    assert target.count("people_history") == 3

    source.execute("DROP TABLE people_history")
    assert "tg_csn" in refusal(home, source, target)


def test_a_rename_that_mysql_has_half_made_is_finished_after_a_kill(
    home, source, mysql_target, cleanup
):
    source.execute(PEOPLE)
    sync(home, source, mysql_target, "--history")
    reader = cleanup.enter_context(mysql_target.session())
    reader.execute("BEGIN; SELECT * FROM people_history")
    source.execute("ALTER TABLE people RENAME TO folk; INSERT INTO folk VALUES (3, 'grace', 85)")
    home.catch_up("ext1")
    replicat = home.start("rep1")
    waiting = "SELECT count(*) FROM information_schema.processlist WHERE info LIKE %s"
    home.wait_until(lambda: mysql_target.value(waiting, "%RENAME%folk_history%") > 1, "the rename")
    replicat.kill()
    reader.execute("COMMIT")
    sync(home, source, mysql_target)
    assert mysql_target.count("folk") == mysql_target.count("folk_history") == 3

    source.execute("ALTER TABLE folk RENAME TO kin")
    sync(home, source, mysql_target)
    source.execute("ALTER TABLE kin ADD town text")
    sync(home, source, mysql_target)
    assert differences(verify(home)) == set()


def test_a_retry_keeps_the_tables_that_mysql_has_made_already(home, source, mysql_target):
    source.execute(PEOPLE)
    sync(home, source, mysql_target)
    append_line(home, "rep1", "MAP public.people, TARGET people, HANDLECOLLISIONS;")
    mysql_target.execute("INSERT INTO people VALUES (3, 'early', 1)")
    source.execute(
        """CREATE TABLE cats (id int PRIMARY KEY); CREATE TABLE dogs (id int PRIMARY KEY);
           INSERT INTO cats VALUES (1); INSERT INTO people VALUES (3, 'grace', 85)"""
    )
    sync(home, source, mysql_target)
    assert differences(verify(home)) == set()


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
    home, source = pipeline.home, pipeline.source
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


def test_rows_that_were_read_after_a_change_are_not_changed_again(pipeline):
    source, target = pipeline.source, pipeline.target
    pipeline.create("CREATE TABLE points (id int PRIMARY KEY, x int, y int)")
    pipeline.add_groups(capture="DDL\nTABLE public.*;")
    target.execute("INSERT INTO points VALUES (9, 0, 0)")
    source.execute(
        """ALTER TABLE points RENAME x TO z; ALTER TABLE points RENAME y TO x;
           ALTER TABLE points RENAME z TO y; INSERT INTO points (id, x, y) VALUES (1, 2, 3)"""
    )
    pipeline.home.commands("ADD TABLE public.points, REPLICAT rep1, KEEPROWS")
    assert "rows from after that change" in pipeline.replicat_failure()
    assert target.query("SELECT x, y FROM points ORDER BY id") == [(2, 3), (0, 0)]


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
