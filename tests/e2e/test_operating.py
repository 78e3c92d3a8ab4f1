"""Starting, stopping and watching groups from the shell."""

import os
import re
import signal
from pathlib import Path

import pytest
from support import LEDGER, is_queuing_for_ledger, write_ledger

from harness.console import Console
from harness.pipeline import MAP_ALL


@pytest.fixture
def console(home, pipeline):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    return Console(home)


def entries(database):
    return database.column("SELECT entry FROM ledger ORDER BY 1")


def test_groups_start_replicate_and_stop_without_manager(console, pipeline, home, source):
    assert home.commands("START ER *") == "EXTRACT EXT1 starting\nREPLICAT REP1 starting\n"
    write_ledger(source, transactions=3)
    pipeline.wait_until_equal()

    assert re.fullmatch(
        r"\nProgram     Status      Group       Lag at Chkpt  Time Since Chkpt\n\n"
        r"MANAGER     STOPPED\n"
        r"EXTRACT     RUNNING     EXT1        00:00:\d\d      00:00:\d\d\n"
        r"REPLICAT    RUNNING     REP1        00:00:\d\d      00:00:\d\d\n\n",
        home.commands("info all"),
    )
    assert home.commands("start rep rep1") == "REPLICAT REP1 is already running.\n"
    assert home.commands("stop rep1", "status rep1", "cleanup rep1", "stop rep1") == (
        "Sending STOP request to REPLICAT REP1 ...\nRequest processed.\n"
        "REPLICAT REP1: STOPPED\nCleanup completed.\nREPLICAT REP1 is already stopped.\n"
    )
    assert re.search(r"inserts: +3\n", home.report("rep1"))
    for code in ("00987", "00992", "00993", "00995", "00996", "00994"):
        assert re.search(rf"^\S+ \S+  INFO    OGG-{code}  ", console.event_log(), re.MULTILINE)


def test_start_fails_with_the_cause_and_info_all_keeps_it(console, pipeline):
    pipeline.write_replicat(f"GROUPTRANSOP 5\n{MAP_ALL}")

    error = console.failure("START *")

    assert "dirprm/rep1.prm:3:1" in error
    assert re.search("remedy:.*GROUPTRANSOPS", error)
    assert console.row("ext1").state == "RUNNING"
    assert console.row("rep1").state == "ABENDED"
    assert "dirprm/rep1.prm:3:1" in console.row("rep1").reason


def test_start_reports_a_failure_that_precedes_any_status(console, home):
    (home.path / "dirchk/REP1.cpr").write_text("torn")

    assert "dirchk/REP1.cpr is damaged" in console.failure("START rep1")
    assert console.row("rep1").state == "STOPPED"


def test_start_says_what_a_group_is_waiting_for(console, home):
    nobody = f"postgresql://gg@127.0.0.1:{console.port}/shop"
    home.write_parameters("rep1", "REPLICAT rep1", f"TARGETDB {nobody}", MAP_ALL)

    assert re.search(f"keeps trying.*{console.port}", home.commands("START rep1"))
    assert console.row("rep1").state == "STARTING"


def test_a_started_group_is_detached_and_shows_as_abended_when_killed(console, home):
    home.commands("START ext1")
    pid = console.pid("ext1")
    assert os.getsid(pid) == pid
    assert Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")[1:] == [b"run", b"EXT1", b""]

    os.kill(pid, signal.SIGKILL)

    console.wait_for_state("ext1", "ABENDED")
    assert f"process {pid} was killed" in console.row("ext1").reason


def test_lag_is_low_when_idle_and_grows_while_an_earlier_stage_is_down(console, home):
    home.commands("START *", "STOP ext1")
    home.wait_until(lambda: console.row("rep1").lag_seconds >= 3, "the lag to grow")

    home.commands("START ext1")

    home.wait_until(lambda: console.row("rep1").lag_seconds <= 1, "the lag to fall")
    at_end = r"Last record lag: [01] seconds.\nAt EOF, no more records to process.\n"
    home.wait_until(lambda: re.search(at_end, home.commands("LAG rep1")), "LAG to agree")


def test_a_stuck_replicat_answers_and_stops(console, pipeline, home, source, target):
    home.commands("START *")
    with target.session() as blocker:
        blocker.execute("BEGIN; LOCK TABLE ledger")
        write_ledger(source, transactions=1)
        home.wait_until(lambda: is_queuing_for_ledger(target), "Replicat to be stuck")
        home.wait_until(lambda: console.row("rep1").lag_seconds >= 2, "the lag to grow")

        assert "At EOF" not in home.commands("SEND rep1, GETLAG")
        assert "Current status" in home.commands("SEND REPLICAT rep1 STATUS")
        assert "STOPPED" in home.commands("STOP rep1 !", "STATUS rep1")

    home.commands("RESTART rep1")
    pipeline.wait_until_equal()


def test_statistics_count_each_table_and_reset_only_the_latest(console, home, source):
    home.commands("START *")
    write_ledger(source, transactions=4, rows_each=3)
    twelve = "        Total inserts                                     12.00\n"
    home.wait_until(lambda: twelve in home.commands("STATS rep1, TOTAL"), "the rows to count")

    assert "Replicating from public.ledger to public.ledger:" in home.commands("STATS rep1 RESET")

    assert twelve in home.commands("STATS rep1, TOTALSONLY *.*, TOTAL")
    assert "No database operations" in home.commands("STATS rep1, LATEST")
    assert "No active replication maps" in home.commands("STATS rep1, TABLE public.other")
    extract = home.commands("STATS EXT ext1, TABLE ledger")
    assert "Output to ./dirdat/aa:\n\nExtracting from public.ledger to public.ledger:" in extract
    assert re.findall(r"\*\*\* (\w+)", extract) == ["Total", "Daily", "Hourly", "Latest"]


def test_aftercsn_takes_the_sources_spelling_and_survives_a_kill(console, home, source, target):
    write_ledger(source, transactions=2)
    position = source.value("SELECT (pg_current_wal_insert_lsn())::text")
    write_ledger(source, transactions=2)
    assert "exclude one another" in console.failure("START rep1, ATCSN 5, SKIPTRANSACTION")
    assert "2 groups" in console.failure("START *, ATCSN 5")
    assert "not a CSN" in console.failure("START rep1, ATCSN 0/XYZ")

    home.commands("START rep1, ATCSN FFFF/0", "STOP rep1")
    assert "NOFILTERDUPTRANSACTIONS" in console.failure(f"START rep1, AFTERCSN {position}")

    home.commands(f"START rep1, AFTERCSN {position}, NOFILTERDUPTRANSACTIONS", "KILL rep1")
    home.catch_up("ext1", "rep1")

    assert entries(target) == [3, 4]


def test_a_csn_that_is_too_high_or_too_low_does_not_go_unnoticed(console, pipeline, home, source):
    assert "would miss changes" in console.failure("START ext1, ATCSN 5")
    write_ledger(source, transactions=1)
    pipeline.replicate()
    assert "is past that point" in home.commands("START rep1, AFTERCSN 5", "STOP rep1")

    home.commands("START rep1, AFTERCSN 999999999999")

    assert console.row("rep1").reason == "passing over all up to CSN 999999999999"


def test_a_refused_row_is_shown_and_can_be_skipped(console, pipeline, home, source, target):
    pipeline.write_replicat(f"REPORTCOUNT EVERY 2 RECORDS\n{MAP_ALL}")
    target.execute("ALTER TABLE ledger ADD CONSTRAINT not_two CHECK (entry <> 2)")
    home.commands("START *")
    write_ledger(source, transactions=4)
    console.wait_for_state("rep1", "ABENDED")
    assert "not_two" in console.row("rep1").reason
    assert home.report("rep1").endswith("PROCESS ABENDING.\n")

    home.commands("START rep1, SKIPTRANSACTION")

    home.wait_until(lambda: "2 records processed" in home.report("rep1"), "the count of records")
    assert entries(target) == [1, 3, 4]


def test_info_shows_positions_files_and_the_log_that_the_source_holds(console, home, source):
    assert re.search(r"Initialized .*First Record  RBA 0", home.commands("INFO rep1"), re.DOTALL)
    write_ledger(source, transactions=1)
    home.catch_up("ext1", "rep1")

    assert re.fullmatch(
        r"\nREPLICAT   REP1      Last Started [-\d]{10} \d\d:\d\d   Status STOPPED\n"
        r"Checkpoint Lag       [\d:]{8} \(updated [\d:]{8} ago\)\n"
        r"Log Read Checkpoint  File ./dirdat/aa000000000\n"
        r" {21}[-\d]{10} [\d:]{8}\.\d{6}  RBA [1-9]\d*\n",
        home.commands("INFO REPLICAT rep1"),
    )
    extract = home.commands("INFO ext1, DETAIL, SHOWCH")
    for part in ("Slot Restart LSN     ", "Target Extract Trails:", "Write Checkpoint #1"):
        assert part in extract
    assert re.search(r"Log Held by Source   \d+ bytes", extract)
    assert "Needed By: REPLICAT REP1" in home.commands("INFO EXTTRAIL dirdat/aa")
    assert "Extract: EXT1" in home.commands("INFO EXTTRAIL *")


def test_requests_that_cannot_be_met_say_why(console, home):
    assert "not currently running" in console.failure("SEND rep1, STATUS")
    assert "group NOBODY does not exist" in console.failure("START nobody")
    assert "was added as REPLICAT" in console.failure("STOP EXTRACT rep1")
    assert "GETLAG" in console.failure("SEND rep1, GETLAGG")
    assert "No heartbeat table is needed" in home.commands("ADD HEARTBEATTABLE, FREQUENCY 10")


def test_a_group_may_have_the_name_of_a_type(home):
    home.commands("ADD REPLICAT rep, EXTTRAIL dirdat/aa", "ADD REPLICAT rep2, EXTTRAIL dirdat/aa")

    assert home.commands("STATUS rep") == "REPLICAT REP: STOPPED\n"
    assert home.commands("STATUS rep rep2") == "REPLICAT REP2: STOPPED\n"
    assert home.commands("STATUS rep*").count("STOPPED") == 2
