"""What a load must notice, put off and make up for."""

import pytest

from harness.pipeline import CAPTURE_ALL, MAP_ALL
from load_tasks import LOAD_FILE, add_load, add_special_run, failure_of, run_tasks
from syncing import FOLLOWING, start_sync, sync
from writers import stall, wait_at_gate

RELOAD = "RELOAD TABLE public.t, REPLICAT rep1"
CONSTRAINTS = """SELECT conname, pg_get_constraintdef(oid), obj_description(oid) FROM pg_constraint
                 WHERE connamespace = 'public'::regnamespace AND contype IN ('c', 'f')
                   AND conname <> 't_check' ORDER BY 1, 2"""


def test_a_task_notices_rows_in_the_target_of_an_empty_table(pipeline, home, target):
    pipeline.create("CREATE TABLE bare (id int PRIMARY KEY); CREATE TABLE t (id int PRIMARY KEY)")
    pipeline.source.execute("INSERT INTO t VALUES (1)")
    target.execute("INSERT INTO bare VALUES (9)")
    add_load(pipeline)
    add_special_run(pipeline)
    run_tasks(home, "load1")
    assert "public.bare has rows already" in failure_of(home, "rload1")
    assert target.count("t") == 0

    pipeline.write_replicat(
        f"EXTFILE {LOAD_FILE}\nINITIALLOADOPTIONS KEEPROWS\n{MAP_ALL}", "rload1"
    )
    run_tasks(home, "rload1")
    assert (target.count("bare"), target.count("t")) == (1, 1)


@pytest.mark.all_versions
def test_rows_that_are_older_than_a_check_are_loaded_again_even_after_a_kill(pipeline, cleanup):
    pipeline.create(
        """CREATE TABLE t (id int PRIMARY KEY) PARTITION BY RANGE (id);
           CREATE TABLE t1 PARTITION OF t DEFAULT; INSERT INTO t VALUES (-1), (1);
           ALTER TABLE t ADD CONSTRAINT whole CHECK (id > 0 OR id < -5) NOT VALID;
           ALTER TABLE t1 ADD CONSTRAINT part CHECK (id <> 1) NOT VALID;
           COMMENT ON CONSTRAINT whole ON t IS 'it''s ours'"""
    )
    pipeline.add_groups()
    gate = stall(pipeline, cleanup, "t")
    reload = pipeline.home.start_commands(RELOAD)
    wait_at_gate(pipeline)
    reload.kill()
    gate.execute("COMMIT")
    pipeline.home.commands(RELOAD)
    pipeline.replicate()
    assert pipeline.target.query(CONSTRAINTS) == pipeline.source.query(CONSTRAINTS)


def test_a_replicat_adds_the_foreign_keys_that_a_load_has_put_off(pipeline, home):
    pipeline.create("CREATE TABLE parent (id int PRIMARY KEY)")
    pipeline.add_groups()
    pipeline.source.execute("INSERT INTO parent VALUES (1)")
    pipeline.source.execute("CREATE TABLE t (id int PRIMARY KEY REFERENCES parent)")
    home.commands("ADD TABLE public.t, REPLICAT rep1")
    assert pipeline.target.query(CONSTRAINTS) == []
    pipeline.replicate()
    assert pipeline.target.query(CONSTRAINTS) == pipeline.source.query(CONSTRAINTS)


@pytest.mark.parametrize("is_missing", [False, True])
def test_constraints_from_just_before_a_load_do_not_stop_a_lagging_replicat(pipeline, is_missing):
    table = "CREATE TABLE t (id int PRIMARY KEY, p int)"
    pipeline.create("CREATE TABLE parent (id int PRIMARY KEY)")
    pipeline.source.execute(table)
    if not is_missing:
        pipeline.target.execute(table)
    pipeline.add_groups(capture=f"DDL\n{CAPTURE_ALL}")
    pipeline.source.execute("INSERT INTO parent VALUES (1); INSERT INTO t VALUES (1, 1)")
    pipeline.source.execute("ALTER TABLE t ADD CONSTRAINT small CHECK (id < 9)")
    pipeline.source.execute("ALTER TABLE t ADD CONSTRAINT link FOREIGN KEY (p) REFERENCES parent")
    pipeline.source.execute("INSERT INTO parent VALUES (2); INSERT INTO t VALUES (2, 2)")
    pipeline.home.commands(RELOAD)
    pipeline.replicate()
    assert [row[0] for row in pipeline.target.query(CONSTRAINTS)] == ["link", "small"]


def test_a_mysql_load_gives_way_to_an_alter(home, mysql_source, sqlite):
    mysql_source.execute(
        "CREATE TABLE t (id int AUTO_INCREMENT PRIMARY KEY, memo longtext);"
        "INSERT INTO t (memo) VALUES (repeat('x', 100000));"
        + "INSERT INTO t (memo) SELECT memo FROM t;" * 8
        + "DO 0"
    )
    load = start_sync(home, mysql_source, sqlite, "--max-rate", "20KB")
    is_reading = """SELECT count(*) FROM information_schema.PROCESSLIST
                    WHERE DB = DATABASE() AND INFO LIKE 'SELECT `id`%'"""
    home.wait_until(lambda: mysql_source.value(is_reading), "the read to begin")
    mysql_source.execute("SET lock_wait_timeout = 20; ALTER TABLE t COMMENT 'altered'")
    assert FOLLOWING not in load.stdout()
    load.stop()
    sync(home, mysql_source, sqlite)
    assert sqlite.count("t") == 256


def test_sync_finishes_a_reload_that_met_a_check_which_the_source_has_dropped(home, source, target):
    source.execute("CREATE TABLE t (id int PRIMARY KEY CONSTRAINT small CHECK (id < 9))")
    sync(home, source, target)
    source.execute("ALTER TABLE t DROP CONSTRAINT small; INSERT INTO t VALUES (10)")
    assert "small" in home.start_commands(RELOAD).expect_exit(1).output()
    sync(home, source, target)
    assert target.column("SELECT id FROM t") == [10]


def test_a_check_that_is_validated_while_it_is_waived_is_restored(pipeline, cleanup):
    pipeline.create(
        """CREATE TABLE t (id int PRIMARY KEY);
           ALTER TABLE t ADD CONSTRAINT c CHECK (id > 0) NOT VALID"""
    )
    pipeline.source.execute("INSERT INTO t VALUES (1)")
    pipeline.add_groups()
    gate = stall(pipeline, cleanup, "t")
    reload = pipeline.home.start_commands(RELOAD)
    wait_at_gate(pipeline)
    reload.kill()
    gate.execute("COMMIT")
    for database in (pipeline.source, pipeline.target):
        database.execute("ALTER TABLE t VALIDATE CONSTRAINT c")
    pipeline.home.commands(RELOAD)
    assert pipeline.target.query(CONSTRAINTS) == pipeline.source.query(CONSTRAINTS)


@pytest.mark.all_versions
@pytest.mark.parametrize(
    "change, value, rule",
    [("DROP CONSTRAINT small", "10", "check small"), ("ALTER n DROP NOT NULL", "NULL", "NOT NULL")],
)
def test_a_reload_empties_no_table_that_would_refuse_the_rows(
    home, source, target, change, value, rule
):
    source.execute(
        """CREATE TABLE t (id int PRIMARY KEY, n int NOT NULL CONSTRAINT small CHECK (n < 9));
           INSERT INTO t VALUES (1, 1)"""
    )
    sync(home, source, target)
    source.execute(f"ALTER TABLE t {change}")
    home.commands(RELOAD)
    source.execute(f"INSERT INTO t VALUES (2, {value})")
    assert f"its {rule}" in home.start_commands(RELOAD).expect_exit(1).output()
    assert target.count("t") == 1
    sync(home, source, target)
    assert target.count("t") == 2
