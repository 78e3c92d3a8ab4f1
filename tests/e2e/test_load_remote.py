"""Loads into another home: RMTFILE, and RMTTASK, whose two ends succeed or fail together."""

import pytest

from harness.home import Home
from harness.pipeline import MAP_ALL
from harness.two_homes import TwoHomes
from load_tasks import (
    LOAD_FILE,
    WAIT_AT_TURNSTILE,
    add_load,
    add_special_run,
    failure_of,
    fill_three_tables,
    held_at_turnstile,
    held_at_visits,
    run_tasks,
    write_load,
)

TASK = "RMTTASK REPLICAT, GROUP rload1"


@pytest.fixture
def homes(home, source, target):
    with Home() as far:
        homes = TwoHomes(home, far, source, target)
        with (far.path / "dirprm/mgr.prm").open("a") as manager:
            manager.write("AUTOSTART ER *\nAUTORESTART ER *, WAITSECONDS 0\n")
        fill_three_tables(homes.capture)
        homes.manager = homes.start_manager()
        yield homes


def output(homes, line):
    return f"RMTHOST 127.0.0.1, MGRPORT {homes.port}, COMPRESS\n{line}"


def add_tasks(homes, rules=MAP_ALL):
    add_load(homes.capture, WAIT_AT_TURNSTILE, output(homes, TASK))
    add_special_run(homes.apply, rules)


def wait_for_abend(far):
    far.wait_until(lambda: "ABENDED" in far.commands("STATUS rload1"), "the Replicat to abend")
    wait_for_no_spool(far)


def wait_for_no_spool(far):
    far.wait_until(lambda: not list(far.path.glob("dirdat/tasks/*")), "the spool to be removed")


def test_an_encrypted_remote_file_is_replaced_only_under_purge(homes):
    for home in (homes.near, homes.far):
        (home.path / "ENCKEYS").write_text(f"loads 0x{'5A' * 32}\n")
        (home.path / "ENCKEYS").chmod(0o600)
    file = f"ENCRYPTTRAIL AES256 KEYNAME loads\nRMTFILE {LOAD_FILE}"
    add_load(homes.capture, output=output(homes, file))
    add_special_run(homes.apply)
    run_tasks(homes.near, "load1")
    assert "holds a load already" in failure_of(homes.near, "load1")

    homes.capture.source.execute("DELETE FROM ledger WHERE entry > 5")
    write_load(homes.capture, output=output(homes, f"{file}, PURGE"))
    run_tasks(homes.near, "load1")
    run_tasks(homes.far, "rload1")

    assert homes.apply.unequal_tables() == []
    assert b"ledger" not in (homes.far.path / "dirdat/ld000000000").read_bytes()


def test_a_task_succeeds_once_its_rows_are_applied_and_only_once(homes, target):
    add_tasks(homes)

    with held_at_visits(homes.near, target, "load1") as load:
        assert "RUNNING" in homes.near.commands("STATUS load1")
    load.expect_exit(0)

    assert homes.apply.unequal_tables() == []
    wait_for_no_spool(homes.far)
    failure = failure_of(homes.near, "load1")
    assert "RLOAD1 failed" in failure and "public.ledger has rows already" in failure
    wait_for_abend(homes.far)
    assert homes.apply.unequal_tables() == []
    assert "restarted" not in homes.far.report("mgr")


def test_a_task_needs_its_replicat(homes):
    add_load(homes.capture, output=output(homes, TASK))
    assert "ADD REPLICAT RLOAD1, SPECIALRUN" in failure_of(homes.near, "load1")

    add_special_run(homes.apply)
    assert "reads a file of its own" in failure_of(homes.near, "load1")
    homes.apply.write_replicat(MAP_ALL, "rload1")
    assert "no Extract is sending" in failure_of(homes.far, "rload1")
    homes.apply.write_replicat(f"CHECKPARAMS\n{MAP_ALL}", "rload1")
    assert "before it had applied the load" in failure_of(homes.near, "load1")


def test_the_replicat_abends_when_its_extract_dies_at_either_stage(homes, source, target):
    add_tasks(homes)

    with held_at_turnstile(homes.near, source) as load:
        load.kill()
    wait_for_abend(homes.far)
    assert "its Extract ended" in homes.far.report("rload1")
    with held_at_visits(homes.near, target, "load1") as load:
        load.kill()
        wait_for_abend(homes.far)
    assert target.count("ledger") == 0
    run_tasks(homes.near, "load1")

    assert homes.apply.unequal_tables() == []


def test_the_extract_fails_when_its_replicat_is_killed(homes, target):
    add_tasks(homes)

    with held_at_visits(homes.near, target, "load1") as load:
        homes.far.commands("KILL REPLICAT rload1")
        assert "REPLICAT RLOAD1 failed" in load.failure()
    wait_for_abend(homes.far)
    run_tasks(homes.near, "load1")

    assert homes.apply.unequal_tables() == []


def test_both_ends_fail_when_manager_is_killed_between_them(homes, source):
    add_tasks(homes)

    with held_at_turnstile(homes.near, source) as load:
        homes.manager.kill()
        wait_for_abend(homes.far)
    assert "Manager" in load.failure()
    homes.start_manager()
    run_tasks(homes.near, "load1")

    assert homes.apply.unequal_tables() == []
