"""Several trails, split transactions and delayed apply still deliver exactly once."""

import random
import time
from datetime import timedelta

import bank
from harness.pipeline import CAPTURE_ALL, MAP_ALL
from support import LEDGER, is_queuing_for_ledger


def test_each_trail_of_a_killed_extract_gets_its_changes_once(
    pipeline, home, source, target, sqlite
):
    pipeline.create(f"{bank.SCHEMA}; {bank.OPEN_ACCOUNTS}")
    sqlite.execute(bank.SCHEMA)
    second_trail = "EXTTRAIL ./dirdat/bb\nTABLE public.transfers, WHERE (amount > 0);"
    pipeline.add_groups(capture=f"{CAPTURE_ALL}\n{second_trail}")
    pipeline.write_replicat(group="rep2", target=sqlite)
    home.commands(
        "ADD EXTTRAIL ./dirdat/bb, EXTRACT ext1", "ADD REPLICAT rep2, EXTTRAIL ./dirdat/bb"
    )
    rng = random.Random(1)
    extract, replicat = pipeline.start()

    with bank.tellers_at_work(source):
        for _ in range(12):
            before = target.count("transfers")
            home.wait_until(lambda: target.count("transfers") > before, "more transfers")
            time.sleep(rng.uniform(0, 0.05))
            extract.kill()
            extract = home.start("ext1")
    extract.kill()
    replicat.kill()

    pipeline.replicate()
    home.catch_up("rep2")
    assert sqlite.rows("transfers") == source.rows("transfers WHERE amount > 0")
    assert not sqlite.rows("accounts")


def test_a_kill_inside_a_split_transaction_doubles_nothing(
    pipeline, home, source, target, either_apply
):
    pipeline.create(f"{LEDGER}; CREATE TABLE bulk (n integer)")
    pipeline.add_groups(f"MAXTRANSOPS 100\n{either_apply}")
    source.execute(
        "INSERT INTO bulk SELECT generate_series(1, 450); INSERT INTO ledger VALUES (1);"
        "INSERT INTO bulk SELECT generate_series(451, 900)"
    )
    home.catch_up("ext1")

    with target.session() as blocker, blocker.transaction():
        blocker.execute("LOCK ledger")
        replicat = home.start("rep1")
        home.wait_until(lambda: is_queuing_for_ledger(target), "Replicat to reach the lock")
        replicat.kill()
        assert target.count("bulk") == 400

    pipeline.replicate()


def test_a_deferred_transaction_arrives_no_sooner_than_its_time(pipeline, home, source, target):
    source.execute("CREATE TABLE events (written timestamptz)")
    target.execute(
        "CREATE TABLE events (written timestamptz, arrived timestamptz DEFAULT clock_timestamp())"
    )
    pipeline.add_groups(f"DEFERAPPLYINTERVAL 2 SECONDS\n{MAP_ALL}")
    pipeline.start()

    source.execute("INSERT INTO events VALUES (clock_timestamp())")

    home.wait_until(lambda: target.count("events"), "the deferred row")
    assert target.value("SELECT arrived - written FROM events") >= timedelta(seconds=2)
