"""Stopping, killing and disconnecting lose nothing and double nothing."""

import random
import time

import pytest

import bank
from harness.pipeline import MAP_ALL
from harness.server import FAST, IMMEDIATE
from support import LEDGER, is_queuing_for_ledger, warnings_about, write_ledger

each_side = pytest.mark.parametrize("side", ["source", "target"])


@pytest.mark.all_versions
@pytest.mark.parametrize(
    "engine, workers",
    [("target", None), ("target", 1), ("target", 2), ("target", 8), ("sqlite", None)],
    ids=["postgresql", "1-worker", "2-workers", "8-workers", "sqlite"],
)
def test_killing_both_groups_again_and_again_under_load_leaves_the_target_equal(
    request, pipeline, home, source, engine, workers
):
    target = request.getfixturevalue(engine)
    source.execute(bank.SCHEMA)
    target.execute(bank.SCHEMA)
    pipeline.add_extract(megabytes=1)
    # Small batches overlap even when the target keeps up.
    parallelism = f"APPLY_PARALLELISM {workers}\nGROUPTRANSOPS 12" if workers else ""
    pipeline.add_replicat(f"{parallelism}\n{MAP_ALL}", target=target)
    source.execute(bank.OPEN_ACCOUNTS)
    rng = random.Random(1)
    running = {group: home.start(group) for group in ("ext1", "rep1")}

    def arrived():
        return bank.audited_transfers(target)

    with bank.tellers_at_work(source):
        for _ in range(10 if workers else 20):
            before = arrived()
            home.wait_until(lambda: arrived() > before, "more transfers")
            # A group that is drawn twice is killed while it recovers.
            for group in rng.choices(list(running), k=3):
                time.sleep(rng.uniform(0, 0.08))
                home.check_processes()
                running[group].kill()
                running[group] = home.start(group)

    home.wait_until(lambda: arrived() >= source.count("transfers"), "the last transfer")
    assert target.rows("transfers") == source.rows("transfers")
    assert target.rows("accounts") == source.rows("accounts")


def test_sigterm_under_load_exits_0_and_the_next_run_carries_on(pipeline, home, source, target):
    pipeline.create(f"{bank.SCHEMA}; {bank.OPEN_ACCOUNTS}")
    pipeline.add_groups()

    with bank.tellers_at_work(source):
        for _ in range(3):
            # Transfers that are newer than both processes prove that both are at work.
            earlier = source.count("transfers")
            processes = pipeline.start()
            home.wait_until(lambda: target.count("transfers") > earlier, "new transfers")
            for process in processes:
                process.stop()

    pipeline.replicate()


def test_sigterm_stops_a_replicat_that_waits_for_a_lock(pipeline, home, source, target):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_ledger(source, transactions=3)
    with target.session() as blocker, blocker.transaction():
        blocker.execute("LOCK ledger")
        extract, replicat = pipeline.start()
        home.wait_until(lambda: is_queuing_for_ledger(target), "Replicat to reach the lock")

        replicat.stop()

    extract.stop()
    pipeline.replicate()


@pytest.fixture
def flowing(pipeline, source):
    """Both groups are connected, and have work in hand."""
    pipeline.create(LEDGER)
    pipeline.add_groups()
    pipeline.start()
    write_ledger(source, transactions=10)
    pipeline.wait_until_equal()
    write_ledger(source, transactions=20, rows_each=1000)
    return pipeline


@each_side
@pytest.mark.parametrize("mode", [FAST, IMMEDIATE], ids=["fast", "immediate"])
def test_a_restart_of_either_server_is_survived(request, flowing, side, mode):
    with request.getfixturevalue(f"{side}_server").stopped(mode):
        getattr(flowing, side).close()

    write_ledger(flowing.source, transactions=10)

    flowing.wait_until_equal()


@each_side
def test_a_terminated_connection_is_made_again(request, flowing, side):
    server = request.getfixturevalue(f"{side}_server")

    for _ in range(2):
        server.disconnect_all(getattr(flowing, side))
        write_ledger(flowing.source, transactions=10)
        flowing.wait_until_equal()


@pytest.mark.parametrize("side, group", [("source", "ext1"), ("target", "rep1")])
def test_a_group_waits_for_a_server_that_is_down(request, pipeline, home, source, side, group):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_ledger(source, transactions=3)

    with request.getfixturevalue(f"{side}_server").stopped(FAST):
        getattr(pipeline, side).close()
        pipeline.start()
        home.wait_until(lambda: warnings_about(home, group, "connect"), "a failed attempt")

    pipeline.wait_until_equal()
