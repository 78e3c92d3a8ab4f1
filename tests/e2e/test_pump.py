"""A pump forwards what its statements take, exactly once, whatever happens to it."""

import random
import time

import pytest

import bank
from harness.pipeline import CAPTURE_ALL, Pipeline
from items import ITEMS, WHOLE_ROWS_REMEDY, map_items, prices, table_items
from pumps import (
    MAP_EACH,
    PASS_ALL,
    add_chain,
    add_pump,
    add_reader,
    bytes_of,
    files_of,
    run_chain,
    write_pump,
)
from support import LEDGER, NOTES, warnings_about, write_ledger


@pytest.fixture
def chain(pipeline):
    pipeline.create(LEDGER)
    add_chain(pipeline)
    return pipeline


def test_passthru_leaves_out_the_tables_that_it_does_not_take(pipeline, home, source, target):
    pipeline.create(f"{LEDGER}; {NOTES}; {ITEMS}")
    add_chain(pipeline, "PASSTHRU\nTABLEEXCLUDE public.notes\nTABLE public.*e*s;")
    source.execute(
        "INSERT INTO notes VALUES (1, 'private'); INSERT INTO ledger VALUES (1, 'private');"
        "INSERT INTO items VALUES (1, 1); TRUNCATE items, notes;"
        "INSERT INTO items VALUES (2, 2), (3, 3); UPDATE items SET id = 4 WHERE id = 2;"
        "DELETE FROM items WHERE id = 3"
    )

    run_chain(home)

    assert prices(target) == [(4, 2)]
    for hidden in (b"private", b"notes", b"ledger"):
        assert hidden in bytes_of(home, "aa") and hidden not in bytes_of(home, "bb")


def test_a_table_that_is_new_to_a_pump_gets_a_warning(pipeline, home, source):
    pipeline.create(f"{LEDGER}; {NOTES}")
    add_chain(pipeline, "TABLE public.ledger;")
    source.execute("INSERT INTO notes VALUES (1, 'passed over')")
    run_chain(home)
    write_pump(home)

    home.catch_up("pump1")

    (warning,) = warnings_about(home, "pump1", "is new to this Extract")
    assert "public.notes" in warning


def test_a_mapping_pump_keeps_the_tokens_and_origin_of_its_input(pipeline, home, source, target):
    source.execute(ITEMS)
    target.execute("CREATE TABLE items (id integer PRIMARY KEY, a text, b text, c text, d text)")
    add_chain(
        pipeline,
        capture=table_items("TOKENS (kept = 'first', replaced = 'first')"),
        pump=table_items("FILTER (id > 1)", "TOKENS (REPLACED = 'second', added = price)"),
        rules=map_items(
            "COLMAP (id = id, a = @TOKEN('kept'), b = @TOKEN('replaced'), c = @TOKEN('added'),"
            " d = @GETENV('GGFILEHEADER', 'GROUPNAME'))"
        ),
    )
    source.execute("INSERT INTO items VALUES (1, 10), (2, 20)")

    run_chain(home)

    assert target.query("SELECT * FROM items") == [(2, "first", "second", "20", "EXT1")]


def test_a_group_behind_a_pump_is_refused_what_the_source_does_not_log(pipeline, home, source):
    pipeline.create(ITEMS)
    add_chain(pipeline, rules=map_items("COLMAP (USEDEFAULTS, price = @BEFORE(price))"))
    add_pump(home, table_items("TOKENS (old = @BEFORE(price))"), "pump2", reads="bb", writes="cc")

    assert WHOLE_ROWS_REMEDY in home.refusal("rep1")
    assert WHOLE_ROWS_REMEDY in home.refusal("pump2")


def test_killing_two_pumps_and_switching_their_modes_under_load_loses_and_doubles_nothing(
    pipeline, home, source, target
):
    pipeline.create(bank.SCHEMA)
    pipeline.add_extract(megabytes=1)
    add_pump(home)
    add_pump(home, name="pump2", reads="bb", writes="cc")
    add_reader(pipeline, "cc")
    source.execute(bank.OPEN_ACCOUNTS)
    running = {group: home.start(group) for group in ("ext1", "pump1", "pump2", "rep1")}
    outputs = {"pump1": "bb", "pump2": "cc"}
    rng = random.Random(1)

    with bank.tellers_at_work(source):
        for _ in range(12):
            before = target.count("transfers")
            home.wait_until(lambda: target.count("transfers") > before, "more transfers")
            for group in rng.choices(["ext1", *outputs, *outputs], k=3):
                time.sleep(rng.uniform(0, 0.08))
                home.check_processes()
                running[group].kill()
                if group in outputs:
                    write_pump(home, rng.choice([PASS_ALL, MAP_EACH]), group, outputs[group])
                running[group] = home.start(group)

    pipeline.wait_until_equal()


def test_catching_up_reaches_back_through_a_running_pump(chain, home, source):
    home.start("ext1")
    home.start("pump1")
    write_ledger(source, transactions=1)
    home.wait_until(lambda: b"ledger" in bytes_of(home, "bb"), "both groups to work")

    for _ in range(3):
        write_ledger(source, transactions=2, rows_each=5000)
        home.catch_up("rep1")
        assert not chain.unequal_tables()


@pytest.mark.parametrize("purged", [False, True])
def test_a_trail_added_later_gets_what_is_left_and_the_first_gets_nothing_twice(
    chain, home, source, target_server, new_database, purged
):
    for _ in range(2):
        write_ledger(source, transactions=2)
        run_chain(home)
    if purged:
        files_of(home, "aa")[0].unlink()
    write_pump(home, f"{CAPTURE_ALL}\nEXTTRAIL ./dirdat/cc\n{CAPTURE_ALL}")
    home.commands("ADD EXTTRAIL ./dirdat/cc, EXTRACT pump1")
    other = Pipeline(home, source, new_database(target_server))
    other.target.execute(LEDGER)
    add_reader(other, "cc", group="rep2")
    write_ledger(source, transactions=1)

    run_chain(home)
    home.catch_up("rep2")

    assert not chain.unequal_tables()
    entries = other.target.column("SELECT entry FROM ledger ORDER BY 1")
    assert entries == ([5] if purged else [1, 2, 3, 4, 5])
    assert bool(warnings_about(home, "pump1", "no earlier changes")) == purged


def test_a_missing_input_file_stops_the_pump_until_restored(chain, home, source):
    write_ledger(source, transactions=30, rows_each=100, memo_bytes=1100)
    home.catch_up("ext1")
    victim = files_of(home, "aa")[1]
    backup = victim.read_bytes()
    victim.unlink()

    assert victim.name in home.refusal("pump1")

    victim.write_bytes(backup)
    run_chain(home)
    assert not chain.unequal_tables()


def test_an_input_trail_that_was_made_anew_stops_the_pump(chain, home, source):
    write_ledger(source, transactions=1)
    run_chain(home)
    chain.on_source("DELETE EXTRACT ext1")
    for path in home.path.glob("dirdat/aa*"):
        path.unlink()
    chain.add_extract()
    write_ledger(source, transactions=1)
    home.catch_up("ext1")

    assert "made anew" in home.refusal("pump1")


@pytest.mark.parametrize("group", ["ext1", "pump1"])
def test_aftercsn_passes_over_earlier_transactions(chain, home, source, target, group):
    write_ledger(source, transactions=2)
    csn = source.value("SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint")
    write_ledger(source, transactions=1)

    for name in ("ext1", "pump1", "rep1"):
        options = ["--aftercsn", str(csn)] if name == group else []
        home.run("run", name, "--until-caught-up", *options)

    assert target.column("SELECT entry FROM ledger") == [3]
