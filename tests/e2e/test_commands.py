"""Setting groups up, running them and removing them."""

import re

import pytest

from harness.pipeline import CAPTURE_ALL, MAP_ALL, TRAIL
from harness.server import PASSWORD_ROLE
from support import LEDGER, NOTES, idle_slot, slots, write_ledger

ADD_EXTRACT = ["ADD EXTRACT ext1, TRANLOG, BEGIN NOW", f"ADD EXTTRAIL {TRAIL}, EXTRACT ext1"]
PASSWORD = "s3cret-Horse9"


@pytest.mark.all_versions
@pytest.mark.parametrize("first, second", [("ext1", "rep1"), ("rep1", "ext1")])
def test_the_first_example_works_however_late_and_in_either_order(
    pipeline, home, source, target, first, second
):
    pipeline.create(f"{NOTES}; {LEDGER}")
    home.write_parameters(
        "ext1",
        "-- ext1.prm",
        "EXTRACT ext1",
        f"SOURCEDB postgresql://gg@127.0.0.1:{source.port}/{source.name}",
        "EXTTRAIL ./dirdat/aa",
        "TABLE public.*;",
    )
    home.write_parameters(
        "rep1",
        "-- rep1.prm",
        "REPLICAT rep1",
        f"TARGETDB postgresql://gg@127.0.0.1:{target.port}/{target.name}",
        "MAP public.*, TARGET public.*;",
    )
    home.commands(
        f"DBLOGIN SOURCEDB postgresql://gg@127.0.0.1:{source.port}/{source.name}",
        "ADD TRANDATA public.*",
        "ADD EXTRACT ext1, TRANLOG, BEGIN NOW",
        "ADD EXTTRAIL ./dirdat/aa, EXTRACT ext1",
        "ADD REPLICAT rep1, EXTTRAIL ./dirdat/aa",
    )
    source.execute("INSERT INTO notes VALUES (1, 'before either group'), (2, 'doomed')")

    home.start(first)
    home.wait_until(lambda: home.report(first), "the first group to start")
    write_ledger(source, transactions=3)
    home.start(second)
    source.execute("UPDATE notes SET id = 3 WHERE id = 1; DELETE FROM notes WHERE id = 2")

    pipeline.wait_until_equal()
    assert target.query("SELECT * FROM notes") == [(3, "before either group")]


def test_capture_begins_at_add_extract_even_with_no_parameter_file_yet(pipeline, source, target):
    pipeline.create(NOTES)
    source.execute("INSERT INTO notes VALUES (1, 'too early')")
    pipeline.on_source("ADD TRANDATA public.*", *ADD_EXTRACT)
    source.execute("INSERT INTO notes VALUES (2, 'in time')")
    pipeline.write_extract()
    pipeline.add_replicat()

    pipeline.catch_up()

    assert target.query("SELECT * FROM notes") == [(2, "in time")]


def test_register_and_add_checkpointtable_may_be_left_out(pipeline, source, target):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_ledger(source, transactions=1)

    pipeline.replicate()

    (slot,) = slots(source)
    assert re.fullmatch("ext1_[0-9a-f]{16}", slot)
    assert target.count("trailgate.checkpoint") == 1


def test_register_and_add_checkpointtable_may_be_given(pipeline, home, source, target):
    pipeline.create(LEDGER)
    target.execute("CREATE SCHEMA ggadmin")
    pipeline.write_extract()
    pipeline.write_replicat()
    pipeline.on_source("ADD TRANDATA public.*", "REGISTER EXTRACT ext1")
    registered = slots(source)
    pipeline.on_source(*ADD_EXTRACT)
    home.commands(f"DBLOGIN TARGETDB {target.url}", "ADD CHECKPOINTTABLE ggadmin.progress")
    assert target.count("ggadmin.progress") == 0
    home.commands(f"ADD REPLICAT rep1, EXTTRAIL {TRAIL}, CHECKPOINTTABLE ggadmin.progress")
    write_ledger(source, transactions=1)

    pipeline.replicate()

    assert len(registered) == 1 and slots(source) == registered
    assert target.count("ggadmin.progress") == 1
    assert target.value("SELECT to_regclass('trailgate.checkpoint')") is None


def test_unregister_extract_drops_the_slot(pipeline, source):
    pipeline.create(NOTES)
    pipeline.on_source("ADD TRANDATA public.*", "REGISTER EXTRACT ext1")
    assert slots(source)

    pipeline.on_source("UNREGISTER EXTRACT ext1")

    assert not slots(source)


def test_delete_removes_the_group_and_its_slot_but_keeps_the_trail(pipeline, home, source):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_ledger(source, transactions=1)
    pipeline.replicate()
    idle_slot(source)

    pipeline.on_source("DELETE EXTRACT ext1")
    home.commands("DELETE REPLICAT rep1")

    assert not slots(source)
    assert home.trail_files()
    assert "EXT1" in home.start("ext1").failure().upper()
    assert "REP1" in home.start("rep1").failure().upper()


@pytest.mark.parametrize("options", [" ALLCOLS", ", COLS (note)", ", NOKEY, COLS (note)"])
def test_add_trandata_logs_whole_rows_on_request_and_never_lowers_that(pipeline, source, options):
    source.execute(NOTES)

    pipeline.on_source(f"ADD TRANDATA public.notes{options}", "ADD TRANDATA public.notes")

    assert source.value("SELECT relreplident FROM pg_class WHERE relname = 'notes'") == "f"


def test_a_running_group_cannot_be_run_again_or_deleted(pipeline, home, source):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_ledger(source, transactions=1)
    pipeline.start()
    pipeline.wait_until_equal()

    assert "running" in home.start("ext1").failure()
    assert "running" in home.start("REP1").failure()
    assert "running" in home.start_commands("DELETE EXTRACT ext1").failure()

    write_ledger(source, transactions=1)
    pipeline.wait_until_equal()


def test_a_failed_command_makes_the_shell_exit_1(home, source):
    login = f"DBLOGIN SOURCEDB {source.url}"

    error = home.start_commands(login, "ADD TRANDATA public.nowhere", login).failure()

    assert "nowhere" in error


def test_a_wrong_parameter_is_reported_everywhere_with_its_place_and_remedy(pipeline, home):
    pipeline.create(NOTES)
    pipeline.add_groups()
    pipeline.write_replicat(f"  GROUPTRANSOP 5\n{MAP_ALL}")

    error = home.start("rep1").failure()

    assert "dirprm/rep1.prm:3:3: error:" in error
    assert re.search("remedy:.*GROUPTRANSOPS", error)
    assert "dirprm/rep1.prm:3:3" in home.report("rep1")
    assert "dirprm/rep1.prm:3:3" in (home.path / "ggserr.log").read_text()


def test_messages_reach_standard_error_the_report_and_the_event_log(pipeline, home, source):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_ledger(source, transactions=1)
    home.catch_up("ext1")

    replicat = home.start_catching_up("rep1").expect_exit(0)

    for text in (replicat.stderr(), home.report("rep1"), (home.path / "ggserr.log").read_text()):
        assert "public.ledger" in text


def test_passwords_appear_in_no_output_and_no_file_of_ours(pipeline, home, source, target):
    pipeline.create(f"{LEDGER}; CREATE ROLE {PASSWORD_ROLE} LOGIN SUPERUSER PASSWORD '{PASSWORD}'")
    in_url = source.session(f"{PASSWORD_ROLE}:{PASSWORD}").url
    apart = f"127.0.0.1:{target.port}/{target.name} USERID {PASSWORD_ROLE}, PASSWORD {PASSWORD}"
    home.write_parameters(
        "ext1", "EXTRACT ext1", f"SOURCEDB {in_url}", f"EXTTRAIL {TRAIL}", CAPTURE_ALL
    )
    home.write_parameters("rep1", "REPLICAT rep1", f"TARGETDB postgresql://{apart}", MAP_ALL)
    home.commands(
        f"DBLOGIN SOURCEDB {in_url}",
        "ADD TRANDATA public.*",
        *ADD_EXTRACT,
        f"ADD REPLICAT rep1, EXTTRAIL {TRAIL}",
    )
    write_ledger(source, transactions=1)
    pipeline.replicate()
    wrong = source.session(f"{PASSWORD_ROLE}:{PASSWORD}-wrong").url
    assert "password" in home.start_commands(f"DBLOGIN SOURCEDB {wrong}").failure()

    for process in home.processes:
        assert PASSWORD not in process.output()
    for path in home.path.rglob("*"):
        if path.is_file() and path.parent.name != "dirprm":
            assert PASSWORD.encode() not in path.read_bytes(), path


def test_setenv_supplies_what_the_address_leaves_out(pipeline, home, source, target):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    home.write_parameters(
        "rep1",
        "REPLICAT rep1",
        f"SETENV (PGUSER = '{target.user}')",
        f"TARGETDB postgresql://127.0.0.1:{target.port}/{target.name}",
        MAP_ALL,
    )
    write_ledger(source, transactions=1)

    pipeline.catch_up()

    assert target.count("ledger") == 1


def test_replicat_until_caught_up_waits_for_a_running_extract(pipeline, home, source, target):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_ledger(source, transactions=1)
    _, replicat = pipeline.start()
    pipeline.wait_until_equal()
    replicat.stop()
    write_ledger(source, transactions=1, rows_each=100_000)

    home.catch_up("rep1")

    assert target.count("ledger") == 100_001
