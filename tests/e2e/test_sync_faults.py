"""A sync that is killed or disturbed ends in a correct copy."""

import random
import signal
import time

import pytest

import bank
from harness.lifetime import PATIENCE_SECONDS
from harness.server import IMMEDIATE, Server
from support import slots, write_ledger
from syncing import (
    CRAWL,
    differing_tables,
    follow,
    slow_ledger,
    start_sync,
    states,
    sync,
    wait_for_copying,
)


@pytest.mark.parametrize("options", [(), ("--history",)], ids=["mirror", "history"])
def test_resumes_after_being_killed_anywhere(home, source, target, options):
    source.execute(f"{bank.SCHEMA}; {bank.OPEN_ACCOUNTS}")
    slow_ledger(source)
    rng = random.Random()
    with bank.tellers_at_work(source):
        # Each run gets longer, so that some end in every phase whatever the machine's speed.
        patience = 0.02
        while patience < PATIENCE_SECONDS:
            process = start_sync(home, source, target, *options, "--until-caught-up")
            time.sleep(patience)
            if not process.is_running():
                break
            process.kill()
            patience *= rng.uniform(1.1, 1.5)
        process.expect_exit(0)
    sync(home, source, target, *options)

    assert differing_tables(source, target) == []
    assert len(slots(source)) == 1
    assert states(home) == {"EXT1": "STOPPED", "REP1": "STOPPED"}
    assert target.value("SELECT count(*) FROM pg_index WHERE indrelid = 'accounts'::regclass") == 1
    if options:
        assert target.count("transfers_history") == source.count("transfers")
        assert target.count("ledger_history") == source.count("ledger")


def test_takes_over_the_groups_of_a_killed_sync(home, source, target):
    slow_ledger(source)
    follow(home, source, target).kill()
    home.wait_until(lambda: set(states(home).values()) == {"RUNNING"}, "both to run on")
    write_ledger(source, 3)
    sync(home, source, target)
    assert states(home) == {"EXT1": "STOPPED", "REP1": "STOPPED"}
    assert differing_tables(source, target) == []


def test_fails_if_it_is_stopped_before_it_has_caught_up(home, source, target):
    slow_ledger(source)
    process = start_sync(home, source, target, *CRAWL, "--until-caught-up")
    wait_for_copying(home, target)
    assert states(home)["EXT1"] in ("STARTING", "RUNNING")
    process.send_signal(signal.SIGINT)
    assert "before it had caught up" in process.failure()
    assert states(home) == {"EXT1": "STOPPED", "REP1": "STOPPED"}


def test_notes_the_source_as_add_extract_does_before_extract_has_run(home, source, target):
    slow_ledger(source)
    # Adding the Replicat, which comes next, then fails.
    (home.path / "dirpcs/REP1.lock").mkdir(parents=True)

    start_sync(home, source, target, "--until-caught-up").expect_exit(1)

    assert (home.path / "dirchk/EXT1.notes").exists()


def test_survives_a_restart_of_the_source_during_the_load(home, target):
    with Server({"fsync": "off"}) as server, server.create_database("shop") as source:
        slow_ledger(source)
        source.execute("CREATE TABLE later AS SELECT * FROM ledger LIMIT 100")
        options = ("--max-rate", "3MB", "--jobs", "1", "--until-caught-up")
        process = start_sync(home, source, target, *options)
        wait_for_copying(home, target)
        source.close()
        with server.stopped(IMMEDIATE):
            pass
        write_ledger(source, 2)
        process.expect_exit(0)
        assert differing_tables(source, target) == []


@pytest.mark.all_versions
def test_a_read_gives_way_to_a_statement_that_waits_for_its_table(home, source, target):
    slow_ledger(source)
    # With more than the sockets can hold, which may be 36 MB, the server is still reading.
    write_ledger(source, 1, rows_each=1000, memo_bytes=100_000)
    process = start_sync(home, source, target, "--max-rate", "4MB", "--until-caught-up")
    wait_for_copying(home, source)
    source.execute("TRUNCATE ledger; INSERT INTO ledger VALUES (1, 'after')")
    assert "the read gave way" in process.expect_exit(0).output()
    assert differing_tables(source, target) == []


def test_survives_a_truncate_during_the_load(home, source, target):
    slow_ledger(source)
    source.execute("CREATE TABLE small AS SELECT * FROM ledger LIMIT 100")
    options = ("--max-rate", "3MB", "--jobs", "1", "--until-caught-up")
    process = start_sync(home, source, target, *options)
    wait_for_copying(home, target)
    source.execute("TRUNCATE small; INSERT INTO small VALUES (1, 'after'), (1, 'after')")
    source.execute("TRUNCATE ledger; INSERT INTO ledger VALUES (1, 'after')")
    process.expect_exit(0)
    sync(home, source, target)
    assert differing_tables(source, target) == []
