"""What an Extract and a pump say of themselves is true end to end."""

import json

import pytest

from harness.pipeline import CAPTURE_ALL
from harness.server import free_port
from pumps import add_chain, files_of
from support import LEDGER, write_ledger


def view(home, command):
    (shown,) = json.loads(home.run("--json", "-c", command).stdout())["views"]
    return shown["data"]


@pytest.fixture
def running(pipeline, home, source):
    pipeline.create(LEDGER)
    add_chain(pipeline)
    processes = {group: home.start(group) for group in ("ext1", "pump1", "rep1")}
    write_ledger(source, transactions=2, rows_each=3)
    pipeline.wait_until_equal()
    return processes


def test_lag_behind_a_pump_follows_the_extract_while_the_source_is_idle(running, home):
    def lags():
        return [view(home, f"LAG {group}")["lag_seconds"] for group in ("pump1", "rep1")]

    running["ext1"].stop()
    home.wait_until(lambda: min(lags()) >= 4, "the lag to grow")
    home.start("ext1")
    home.wait_until(lambda: max(lags()) < 3, "the lag to fall")


def test_a_pump_counts_the_rows_that_it_copies_unread(running, home, source):
    source.execute("DELETE FROM ledger WHERE entry = 1; TRUNCATE ledger")

    def counts(group):
        (table,) = view(home, f"STATS {group}, TOTAL")["tables"]
        return [table["periods"][0][name] for name in ("inserts", "deletes", "truncates")]

    home.wait_until(lambda: counts("ext1") == counts("pump1") == [6, 1, 1], "the counts")


def test_after_a_rollover_the_pump_no_longer_needs_the_old_file(running, pipeline, home, source):
    home.commands("SEND EXTRACT ext1, ROLLOVER")
    old, _ = files_of(home, "aa")
    home.wait_until(
        lambda: view(home, "INFO pump1")["needed_from"]["sequence"] == 1, "the pump to move on"
    )
    running["pump1"].kill()
    old.unlink()

    home.start("pump1")
    write_ledger(source, transactions=1)
    pipeline.wait_until_equal()


def test_a_pump_waits_for_a_manager_that_is_down_at_its_start(home):
    lines = [f"RMTHOST 127.0.0.1, MGRPORT {free_port()}", "RMTTRAIL ./dirdat/aa", CAPTURE_ALL]
    home.write_parameters("pump1", "EXTRACT pump1", *lines)
    home.commands(
        "ADD EXTRACT pump1, EXTTRAILSOURCE ./dirdat/aa", "ADD RMTTRAIL ./dirdat/aa, EXTRACT pump1"
    )

    pump = home.start("pump1")

    home.wait_until(lambda: "waiting" in view(home, "INFO pump1")["reason"], "INFO to say so")
    pump.stop()
