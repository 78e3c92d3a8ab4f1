"""Manager: starting, restarting and watching groups, and purging trails."""

import os
import shutil
import signal
import subprocess

import pytest
from support import LEDGER, write_ledger

from harness.console import Console
from harness.home import PROGRAM
from harness.lifetime import wait_until
from harness.pipeline import TRAIL

RESTART_AT_ONCE = "AUTORESTART ER *, RETRIES 5, WAITSECONDS 0"


@pytest.fixture
def console(home, pipeline):
    pipeline.create(LEDGER)
    pipeline.add_extract(megabytes=1)
    pipeline.add_replicat()
    return Console(home)


def test_groups_outlive_manager_and_the_next_one_restarts_them(console, pipeline, home, source):
    console.start_manager("AUTOSTART ER *")
    console.wait_for_state("ext1", "RUNNING")
    console.wait_for_state("rep1", "RUNNING")
    replicat = console.pid("rep1")
    assert f"(IP port localhost.{console.port}, Process ID" in home.commands("INFO MGR")

    assert home.commands("STOP MGR !", "INFO MGR").endswith("Manager is DOWN!\n")
    console.start_manager(RESTART_AT_ONCE)
    assert f" {replicat} " in home.commands("SEND MANAGER CHILDSTATUS")
    os.kill(replicat, signal.SIGKILL)

    write_ledger(source, transactions=3)
    pipeline.wait_until_equal()
    console.wait_for_event("OGG-00965 .*REPLICAT REP1 restarted automatically")


def test_a_group_that_was_stopped_or_killed_on_purpose_stays_down(console, pipeline, home):
    pipeline.add_replicat(group="witness")
    console.start_manager(RESTART_AT_ONCE)
    assert "Sending START request to MANAGER ...\n" in home.commands("START *")

    home.commands("STOP ext1", "KILL rep1")
    # Manager looks at the others before it restarts this one.
    os.kill(console.pid("witness"), signal.SIGKILL)
    console.wait_for_event("WITNESS restarted automatically")

    assert home.commands("STATUS *1") == "EXTRACT EXT1: STOPPED\nREPLICAT REP1: ABENDED\n"
    assert console.event_log().count("restarted automatically") == 1


def test_a_stop_that_meets_a_restart_leaves_the_group_down(console, home):
    console.start_manager(RESTART_AT_ONCE)
    home.commands("START rep1")
    # Started beforehand, so that its command comes while the new process is still being made.
    with subprocess.Popen([PROGRAM], cwd=home.path, stdin=subprocess.PIPE, text=True) as shell:
        os.kill(console.pid("rep1"), signal.SIGKILL)
        wait_until(lambda: "restarted" in console.event_log(), "a restart", interval=0.0005)
        shell.communicate("STOP rep1\n")

    assert shell.returncode == 0
    assert home.commands("SEND MANAGER CHILDSTATUS").count("REP1") == 0


def test_nothing_is_taken_for_stopped_when_dirpcs_has_been_emptied(console, home):
    console.start_manager()
    home.commands("START rep1")

    shutil.rmtree(home.path / "dirpcs")

    for command in ["STOP rep1", "KILL rep1", "STOP MANAGER !"]:
        assert "send SIGTERM to process" in console.failure(command)
    for command in ["ALTER rep1, BEGIN NOW", "DELETE rep1"]:
        assert "already running" in console.failure(command)
    assert "already running" in home.start("rep1").failure()


def test_manager_reports_why_it_cannot_start(home, source):
    console = Console(home)
    console.write_manager("AUTOSTRAT ER *")
    assert "dirprm/mgr.prm:2:1" in console.failure("START MANAGER")

    home.write_parameters("mgr", f"PORT {source.port}")
    assert str(source.port) in console.failure("START MANAGER")

    console.start_manager()
    assert "Manager is already running" in home.start("mgr").failure()
    assert f"{console.port}" in home.commands("SEND MGR GETPORTINFO")
    assert (home.path / "dirpcs/MGR.sock").stat().st_mode & 0o077 == 0


def test_a_critical_lag_is_logged(console, home):
    console.start_manager("LAGCRITICALSECONDS 2")

    home.commands("START rep1")

    console.wait_for_event("WARNING OGG-00947 .*Lag for REPLICAT REP1 is")


def test_purging_waits_for_a_stopped_reader_and_names_it(console, pipeline, home, source):
    write_ledger(source, transactions=4, rows_each=1100, memo_bytes=1000)
    pipeline.replicate()
    pipeline.add_replicat("MAP public.other, TARGET public.other;", group="late")
    files = home.trail_files()
    assert len(files) >= 4
    purge = f"PURGEOLDEXTRACTS {TRAIL}*, USECHECKPOINTS"

    console.start_manager(purge)

    hold = r"aa000000000 is kept: REPLICAT LATE \(STOPPED\) still needs it"
    console.wait_for_event(hold)
    assert "REPLICAT LATE" in home.commands("SEND MANAGER GETPURGEOLDEXTRACTS")
    assert home.trail_files() == files

    home.commands("DELETE REPLICAT late", "STOP MANAGER !", "START MANAGER")

    console.wait_for_event("OGG-00957 .*aa000000001")
    write_ledger(source, transactions=1)
    pipeline.replicate()
