"""Two homes have the same Replicat of a Kafka trail. One applies it, and the other stands by."""

import random
import re
import signal
import time
from dataclasses import dataclass

import pytest

import bank
from harness.home import Home, Process
from harness.kafka import REAL_CLUSTER
from harness.pipeline import MAP_ALL, Pipeline
from support import LEDGER, write_ledger

# A real broker allows no less than 6 s. The mock needs more than its 3 s of waiting for members.
SESSION_TIMEOUT_MS = 6000 if REAL_CLUSTER else 3500


@dataclass
class Member:
    home: Home
    process: Process

    def info(self):
        time.sleep(0.1)  # Leaves the processor to the programs under test.
        return self.home.commands("INFO REPLICAT rep1")

    def stands_by(self):
        return "as a standby" in self.info()

    def awaits_its_turn(self):
        """It need not have heard from its group yet, which takes the mock many seconds."""
        return re.search("as a standby|to choose the active home", self.info())


@pytest.fixture
def pipeline(kafka, home, source, target):
    return Pipeline(home, source, target, f"{kafka.url}/{kafka.new_topic()}")


@pytest.fixture
def start_pair(pipeline, cleanup):
    """Starts the Extract and both Replicats, and returns the active one and the standby."""

    def start(rules=MAP_ALL, target=None):
        pipeline.add_extract()
        pipeline.home.start("ext1")
        members = []
        for _ in range(2):
            home = cleanup.enter_context(Home())
            cleanup.callback(lambda home=home: print(home.report("rep1")))
            properties = home.path / "dirprm/kafka.properties"
            properties.write_text(f"session.timeout.ms={SESSION_TIMEOUT_MS}\n")
            far = Pipeline(home, pipeline.source, pipeline.target, pipeline.trail)
            far.add_replicat(rules, target=target)
            members.append(Member(home, home.start("rep1")))

        wait_for(members, lambda: sum(map(Member.stands_by, members)) == 1, "one to stand by")
        return sorted(members, key=Member.stands_by)

    return start


def wait_for(members, condition, what):
    def holds():
        for member in members:
            member.home.check_processes()
        return condition()

    members[0].home.wait_until(holds, what)


def wait_for_new_transfers(members, source, target):
    """The pace is gentle, as the mock hands over a backlog one message at a time."""
    before = source.count("transfers")
    rng = random.Random(before)

    def have_arrived():
        bank.transfer(source, rng)
        time.sleep(0.02)
        return target.count("transfers") > before

    wait_for(members, have_arrived, "new transfers")


def assert_banks_agree(members, source, target):
    wanted = source.count("transfers")
    wait_for(members, lambda: target.count("transfers") >= wanted, "the last transfer")
    assert target.rows("transfers") == source.rows("transfers")
    assert target.rows("accounts") == source.rows("accounts")


def test_the_standby_takes_over_from_a_killed_replicat_which_then_waits(
    pipeline, start_pair, source, target
):
    pipeline.create(f"{bank.SCHEMA}; {bank.OPEN_ACCOUNTS}")
    active, standby = members = start_pair()

    with bank.tellers_at_work(source):
        wait_for_new_transfers(members, source, target)
        active.process.kill()
    wait_for_new_transfers(members, source, target)
    active.process = active.home.start("rep1")
    wait_for(members, active.awaits_its_turn, "the first to await its turn")
    wait_for_new_transfers(members, source, target)

    assert_banks_agree(members, source, target)
    assert not standby.stands_by()


def test_the_standby_ends_all_sessions_of_a_parallel_replicat_that_froze_while_it_held_locks(
    pipeline, start_pair, source, target, cleanup
):
    pipeline.create(f"{bank.SCHEMA}; {bank.OPEN_ACCOUNTS}; {LEDGER}")
    active, standby = members = start_pair(f"APPLY_PARALLELISM 8\nGROUPTRANSOPS 2\n{MAP_ALL}")

    def book(account):
        source.execute(
            f"UPDATE accounts SET balance = balance + 1 WHERE id = {account};"
            f"INSERT INTO ledger VALUES ({account})"
        )

    book(1)
    pipeline.wait_until_equal()
    gate = cleanup.enter_context(target.session())
    gate.execute("BEGIN; LOCK ledger IN SHARE MODE")
    for account in (2, 3, 4):
        book(account)
    writers = "SELECT count(DISTINCT pid) FROM pg_locks WHERE relation = 'ledger'::regclass"
    writers += " AND mode = 'RowExclusiveLock'"
    wait_for(members, lambda: target.value(writers) >= 2, "several open transactions")

    active.process.send_signal(signal.SIGSTOP)
    gate.execute("COMMIT")
    assert target.value(writers) >= 2
    wait_for_new_transfers(members, source, target)
    assert target.value(writers) == 0
    active.process.send_signal(signal.SIGCONT)
    wait_for_new_transfers(members, source, target)
    wait_for(members, active.awaits_its_turn, "the first to await its turn")

    assert_banks_agree(members, source, target)
    assert target.rows("ledger") == source.rows("ledger")
    assert "Another home has had a turn" in active.home.report("rep1")


def test_the_standby_ends_the_session_of_a_frozen_replicat_in_mysql(
    pipeline, start_pair, source, mysql_target, cleanup
):
    for database in (source, mysql_target):
        database.execute("CREATE TABLE counters (id integer PRIMARY KEY, total integer)")
        database.execute("INSERT INTO counters VALUES (1, 0), (2, 0)")
    rules = f"NOBATCHSQL\nMAP public.*, TARGET {mysql_target.name}.*;"
    active, standby = members = start_pair(rules, mysql_target)
    gate = cleanup.enter_context(mysql_target.session())
    gate.execute("BEGIN")
    gate.query("SELECT * FROM counters WHERE id = 2 FOR UPDATE")
    source.execute("UPDATE counters SET total = 1 WHERE id = 1; DELETE FROM counters WHERE id = 2")
    is_free = "SELECT count(*) FROM (SELECT 1 FROM counters WHERE id = 1 FOR UPDATE SKIP LOCKED) f"
    wait_for(members, lambda: not mysql_target.value(is_free), "Replicat to lock a row")

    active.process.send_signal(signal.SIGSTOP)
    gate.execute("COMMIT")
    source.execute("UPDATE counters SET total = 2")
    wait_for(members, lambda: mysql_target.rows("counters") == {(1, 2): 1}, "the takeover")
    assert not standby.stands_by()


def test_only_the_home_that_was_last_active_moves_or_deletes_the_checkpoint(
    pipeline, start_pair, source, target
):
    pipeline.create(LEDGER)
    active, standby = members = start_pair()
    write_ledger(source, 2)
    pipeline.wait_until_equal()
    standby.process.stop()

    for command in (
        "ALTER REPLICAT rep1, BEGIN NOW",
        f"RELOAD TABLE public.ledger, REPLICAT rep1, SOURCEDB {source.url}",
    ):
        assert "active in another home" in standby.home.start_commands(command).failure()
    verified = standby.home.run("verify", "rep1", "--source", source.url, status=2)
    assert "active in another home" in verified.output()
    assert "The checkpoint stays" in standby.home.commands("DELETE REPLICAT rep1")

    write_ledger(source, 2)
    wait_for(members, lambda: not pipeline.unequal_tables(), "the active home to go on")
    active.process.stop()
    active.home.commands("DELETE REPLICAT rep1")
    assert target.count("trailgate.checkpoint") == 0


def test_a_takeover_while_a_load_is_being_booked_stops_the_load(
    pipeline, home, source, target, cleanup
):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    pipeline.start()
    write_ledger(source, 2)
    pipeline.wait_until_equal()
    reload = "RELOAD TABLE public.ledger, REPLICAT rep1"
    home.commands(reload)
    booked = target.rows("trailgate.checkpoint_loads")
    gate = cleanup.enter_context(target.session())
    gate.execute("BEGIN; LOCK trailgate.checkpoint_loads IN EXCLUSIVE MODE")
    load = home.start_commands(reload)
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
    waiting += " AND relation = 'trailgate.checkpoint_loads'::regclass"
    home.wait_until(lambda: target.value(waiting), "the load to reach its books")

    load.should_be_running = False
    gate.execute(
        "UPDATE trailgate.checkpoint SET log_csn = 1, rba = rba + 1"
        " WHERE group_name = 'REP1:seat'; COMMIT"
    )

    assert "active in another home" in load.failure()
    assert target.rows("trailgate.checkpoint_loads") == booked
