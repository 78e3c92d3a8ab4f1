"""A load task never reports success while rows are missing or doubled."""

import re

import pytest

from harness.pipeline import MAP_ALL
from load_tasks import (
    LOAD_FILE,
    WAIT_AT_TURNSTILE,
    add_load,
    add_special_run,
    failure_of,
    fill_three_tables,
    held_at_turnstile,
    run_tasks,
    write_load,
)

READ = f"EXTFILE {LOAD_FILE}"
APPEND = f"{READ}, APPEND"


def fill_numbers(pipeline, table="numbers"):
    pipeline.create(f"CREATE TABLE {table} (n integer PRIMARY KEY)")
    pipeline.source.execute(f"INSERT INTO {table} SELECT generate_series(1, 100)")


def test_a_task_that_empties_its_table_fills_it_on_every_run(pipeline, home, target):
    fill_numbers(pipeline)
    add_load(pipeline)
    add_special_run(pipeline, f'{READ}\nSQLEXEC "TRUNCATE numbers"\n{MAP_ALL}')

    run_tasks(home, "load1", "rload1", "rload1")

    assert target.count("numbers") == 100


def test_an_appended_load_does_not_hide_that_an_earlier_one_was_emptied(pipeline, home):
    fill_numbers(pipeline)
    fill_numbers(pipeline, "more")
    add_load(pipeline, "TABLE numbers;", APPEND)
    add_load(pipeline, "TABLE more;", APPEND, "load2")
    add_special_run(pipeline, f'{READ}\nSQLEXEC "TRUNCATE numbers"\n{MAP_ALL}')

    run_tasks(home, "load1", "rload1", "load2", "rload1")

    assert pipeline.unequal_tables() == []


def test_maxtransops_does_not_split_a_load(pipeline, home, target):
    fill_numbers(pipeline)
    target.execute("ALTER TABLE numbers ADD CONSTRAINT picky CHECK (n <> 75)")
    add_load(pipeline)
    add_special_run(pipeline, f"{READ}\nMAXTRANSOPS 10\n{MAP_ALL}")
    run_tasks(home, "load1")

    assert "picky" in failure_of(home, "rload1")
    assert target.count("numbers") == 0
    target.execute("ALTER TABLE numbers DROP CONSTRAINT picky")
    run_tasks(home, "rload1")

    assert target.count("numbers") == 100


def test_a_key_that_takes_nulls_does_not_admit_a_second_load(pipeline, home, source, target):
    pipeline.create("CREATE TABLE people (email text UNIQUE, n integer)")
    source.execute("INSERT INTO people VALUES ('a', 1), (NULL, 2)")
    add_load(pipeline)
    add_special_run(pipeline, f"{READ}\nREPERROR (DEFAULT, DISCARD)\n{MAP_ALL}")
    run_tasks(home, "load1", "rload1", "load1")

    assert "could be doubled" in failure_of(home, "rload1")
    assert target.count("people") == 2


@pytest.mark.parametrize("has_run", [True, False])
def test_changes_do_not_go_on_from_a_load_older_than_their_capture(pipeline, home, source, has_run):
    fill_numbers(pipeline)
    add_load(pipeline)
    add_special_run(pipeline)
    run_tasks(home)
    report = home.report("load1")
    assert "no Extract of this home was capturing" in report and "AFTERCSN" not in report
    (csn,) = re.findall(r"as of CSN (\d+)", report)
    source.execute("INSERT INTO numbers VALUES (101)")
    pipeline.add_groups()
    if has_run:
        source.execute("INSERT INTO numbers VALUES (102)")
        home.catch_up("ext1")

    assert "would miss changes" in home.start_commands(f"START rep1, AFTERCSN {csn}").failure()
    assert "would miss changes" in home.run("run", "rep1", "--atcsn", csn, status=1).output()


def test_another_extract_cannot_append_to_an_unfinished_load(pipeline, home, source):
    fill_three_tables(pipeline)
    add_load(pipeline, WAIT_AT_TURNSTILE, APPEND)
    add_load(pipeline, "TABLE visits;", APPEND, "load2")
    add_special_run(pipeline)
    with held_at_turnstile(home, source) as load:
        load.kill()

    assert "run LOAD1 again" in failure_of(home, "load2")
    assert "is not finished" in failure_of(home, "rload1")
    write_load(pipeline, "TABLE ledger;\nTABLE turnstile;", APPEND)
    run_tasks(home, "load1", "load2", "rload1")

    assert pipeline.unequal_tables() == []


def test_a_task_whose_maps_take_nothing_fails(pipeline, home, target):
    fill_numbers(pipeline)
    add_load(pipeline)
    add_special_run(pipeline, f"{READ}\nMAP pubic.*, TARGET public.*;")
    run_tasks(home, "load1")

    for _ in range(2):
        assert "no MAP takes the rows of public.numbers" in failure_of(home, "rload1")
    pipeline.write_replicat(f"{READ}\n{MAP_ALL}", "rload1")
    run_tasks(home, "rload1")

    assert target.count("numbers") == 100
