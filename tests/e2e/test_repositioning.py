"""ALTER, and logdump, which finds the positions for it."""

import json
import re

import pytest
from pumps import add_chain, add_pump, run_chain, write_pump

from harness.pipeline import CAPTURE_ALL, TRAIL
from harness.server import Server
from items import ITEMS, KEYLESS_ITEMS, prices
from support import LEDGER, write_ledger


@pytest.fixture
def three_rows(pipeline):
    """Each is a transaction in the trail. The target would show one that came twice."""
    pipeline.source.execute(ITEMS)
    pipeline.target.execute(KEYLESS_ITEMS)
    pipeline.add_groups()
    insert(pipeline, 1, 2, 3)
    return pipeline


def insert(pipeline, *keys):
    for key in keys:
        pipeline.source.execute(f"INSERT INTO items VALUES ({key}, 0, 'secret')")
    pipeline.home.catch_up("ext1")


def logdump(home, *options, trail=TRAIL):
    lines = home.run("logdump", trail, "--json", *options).stdout().splitlines()
    return [json.loads(line) for line in lines]


def place_of(home, key):
    [change] = logdump(home, "--table", "public.items", "--key", str(key))
    return f"EXTSEQNO {change['sequence']}, EXTRBA {change['rba']}"


def applied(pipeline):
    pipeline.home.catch_up("rep1")
    return [key for key, _ in prices(pipeline.target)]


def test_a_replicat_that_has_never_run_starts_where_it_was_put(three_rows):
    [second] = logdump(three_rows.home, "--key", "2")

    three_rows.home.commands(f"ALTER REPLICAT rep1, BEGIN {second['commit_time']}")

    assert applied(three_rows) == [2, 3]


def test_a_replicat_goes_forward_and_applies_nothing_twice_unless_told(three_rows):
    home = three_rows.home
    assert applied(three_rows) == [1, 2, 3]
    insert(three_rows, 4, 5)
    home.commands(f"ALTER REPLICAT rep1, {place_of(home, 5)}")
    assert applied(three_rows) == [1, 2, 3, 5]

    insert(three_rows, 6)
    assert "will pass over" in home.commands("ALTER REPLICAT rep1, EXTSEQNO 0, EXTRBA 0")
    assert applied(three_rows) == [1, 2, 3, 5, 6]

    home.commands(f"ALTER REPLICAT rep1, {place_of(home, 6)}, NOFILTERDUPTRANSACTIONS")
    assert applied(three_rows) == [1, 2, 3, 5, 6, 6]


def test_a_pump_that_goes_back_sends_nothing_twice_unless_told(three_rows):
    home = three_rows.home
    home.write_parameters("pump", "EXTRACT pump", "EXTTRAIL dirdat/bb", "PASSTHRU", CAPTURE_ALL)
    home.commands(
        f"ADD EXTRACT pump, EXTTRAILSOURCE {TRAIL}, {place_of(home, 2)}",
        "ADD EXTTRAIL dirdat/bb, EXTRACT pump",
    )

    def sent():
        home.catch_up("pump")
        return [change["after"]["id"] for change in logdump(home, trail="dirdat/bb")]

    assert sent() == ["2", "3"]
    insert(three_rows, 4)
    home.commands("ALTER EXTRACT pump, EXTSEQNO 0", "ALTER EXTRACT pump, EXTSEQNO 0, EXTRBA 0")
    assert sent() == ["2", "3", "4"]
    home.commands(f"ALTER EXTRACT pump, {place_of(home, 4)}, NOFILTERDUPTRANSACTIONS")
    assert sent() == ["2", "3", "4", "4"]


def test_a_pump_still_sends_nothing_twice_after_a_start_that_failed(three_rows):
    home = three_rows.home
    add_pump(home)
    home.catch_up("pump1")
    home.commands("ALTER pump1, BEGIN NOW", "ALTER pump1, EXTSEQNO 0")
    write_pump(home, "MISTAKE")
    assert "MISTAKE" in home.refusal("pump1")
    write_pump(home)

    home.commands("ALTER pump1, EXTSEQNO 0")
    home.catch_up("pump1")

    assert [change["after"]["id"] for change in logdump(home, trail="dirdat/bb")] == list("123")


def test_extrba_alone_is_in_the_file_where_the_group_stands(three_rows):
    home = three_rows.home
    home.commands("ALTER ext1, ETROLLOVER")
    insert(three_rows, 4, 5)

    home.commands("ALTER rep1, EXTSEQNO 1", "ALTER rep1, EXTRBA 0")
    assert applied(three_rows) == [4, 5]

    (home.path / "dirchk/REP1.cps").unlink()
    assert "EXTSEQNO" in home.start_commands("ALTER rep1, EXTRBA 0").failure()


def test_a_move_forward_can_be_taken_back(three_rows):
    assert applied(three_rows) == [1, 2, 3]
    insert(three_rows, 4)

    three_rows.home.commands("ALTER rep1, BEGIN NOW", "ALTER rep1, EXTSEQNO 0")

    assert applied(three_rows) == [1, 2, 3, 4]


def replace_source(pipeline, cleanup):
    pipeline.home.commands("DELETE EXTRACT ext1")
    pipeline.source = cleanup.enter_context(Server({"fsync": "off"})).create_database("new")
    pipeline.source.execute(ITEMS)
    pipeline.add_extract()


def test_a_skip_that_has_passed_spares_a_new_source_whose_csns_are_lower(three_rows, cleanup):
    home = three_rows.home
    three_rows.source.execute("SELECT pg_switch_wal()")
    insert(three_rows, 4)
    add_pump(home)
    for group in ("pump1", "rep1"):
        home.run("run", group, "--aftercsn", logdump(home)[-1]["csn"], "--until-caught-up")
    replace_source(three_rows, cleanup)
    insert(three_rows, 5)

    home.catch_up("pump1")

    assert applied(three_rows) == [5]
    assert len(logdump(home, trail="dirdat/bb")) == 1


@pytest.fixture
def two_sources(three_rows, cleanup):
    """Rows 1 to 4 are applied. Rows 5 and 6 follow in the trail, with lower CSNs."""
    three_rows.source.execute("SELECT pg_switch_wal()")
    insert(three_rows, 4)
    three_rows.home.catch_up("rep1")
    replace_source(three_rows, cleanup)
    insert(three_rows, 5, 6)
    return three_rows


@pytest.mark.parametrize("group", ["pump1", "rep1"])
def test_events_go_on_where_csns_start_again(two_sources, group):
    home = two_sources.home
    event = "EVENTACTIONS (SHELL 'echo >> fired')"
    if group == "pump1":
        add_pump(home, f"TABLE public.items, {event};")
    else:
        two_sources.target.execute("TRUNCATE items")
        two_sources.write_replicat(f"MAP public.items, TARGET public.items, {event};")
        home.commands("ALTER rep1, EXTSEQNO 0, NOFILTERDUPTRANSACTIONS")

    home.catch_up(group)

    assert (home.path / "fired").read_text() == "\n" * 6


def test_a_start_after_a_csn_of_the_new_source(two_sources):
    two_sources.target.execute("INSERT INTO items VALUES (5, 0)")
    [five] = logdump(two_sources.home, "--key", "5")

    two_sources.home.run("run", "rep1", "--aftercsn", five["csn"], "--until-caught-up")

    assert applied(two_sources) == [1, 2, 3, 4, 5, 6]


def test_a_move_back_across_sources_applies_nothing_twice(two_sources):
    two_sources.home.catch_up("rep1")

    two_sources.home.commands("ALTER rep1, EXTSEQNO 0")

    assert applied(two_sources) == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("skipped_before", [False, True])
def test_a_start_after_a_csn_drops_what_a_pump_sent_again(pipeline, home, skipped_before):
    pipeline.source.execute(ITEMS)
    pipeline.target.execute(KEYLESS_ITEMS)
    add_chain(pipeline)
    insert(pipeline, 1, 2, 3)
    run_chain(home)
    if skipped_before:
        home.commands("ALTER rep1, EXTSEQNO 0")
        home.catch_up("rep1")
    home.commands("ALTER pump1, EXTSEQNO 0, NOFILTERDUPTRANSACTIONS")
    home.catch_up("pump1")

    home.run("run", "rep1", "--aftercsn", logdump(home)[-1]["csn"], "--until-caught-up")

    assert applied(pipeline) == [1, 2, 3]


def test_a_reader_is_moved_on_to_a_new_source_whose_csns_are_lower(three_rows, cleanup):
    home = three_rows.home
    three_rows.source.execute("SELECT pg_switch_wal()")
    insert(three_rows, 4)
    add_pump(home)
    home.catch_up("pump1", "rep1")
    replace_source(three_rows, cleanup)
    insert(three_rows, 5)
    *_, last_of_old, first_of_new = logdump(home)
    assert int(first_of_new["csn"]) < int(last_of_old["csn"])

    home.commands(f"ALTER rep1, {place_of(home, 5)}", f"ALTER pump1, {place_of(home, 5)}")
    home.catch_up("pump1")

    assert applied(three_rows) == [1, 2, 3, 4, 5]
    assert len(logdump(home, trail="dirdat/bb")) == 5
    assert logdump(home, "--csn", last_of_old["csn"]) == [last_of_old]


def test_a_start_at_a_csn_outlasts_a_failure_and_an_alter(three_rows):
    home = three_rows.home
    [second] = logdump(home, "--key", "2")
    three_rows.write_replicat("MISTAKE")
    home.run("run", "rep1", "--aftercsn", second["csn"], status=1)
    three_rows.write_replicat()

    assert "will pass over" in home.commands("ALTER rep1, EXTSEQNO 0")

    assert applied(three_rows) == [3]


def test_an_extract_begins_anew_and_its_reader_follows_a_rollover(three_rows):
    three_rows.source.execute("INSERT INTO items VALUES (4, 0)")

    three_rows.home.commands("ALTER EXTRACT ext1, TRANLOG, BEGIN NOW", "ALTER ext1 ETROLLOVER")
    insert(three_rows, 5)

    assert applied(three_rows) == [1, 2, 3, 5]


def test_logdump_shows_each_kind_of_change(three_rows):
    three_rows.source.execute("UPDATE items SET price = 7, note = NULL WHERE id = 1")
    three_rows.source.execute("DELETE FROM items WHERE id = 2; TRUNCATE items")
    three_rows.home.catch_up("ext1")

    update, delete, truncate = logdump(three_rows.home)[3:]

    assert update["after"] == {"id": "1", "price": "7", "note": None}
    assert (delete["before"], delete["last"]) == ({"id": "2"}, False)
    assert (truncate["operation"], truncate["last"]) == ("truncate", True)
    assert logdump(three_rows.home, "--csn", delete["csn"]) == [delete, truncate]
    shown = three_rows.home.run("logdump", TRAIL, "--operation", "update").stdout()
    assert "Update public.items  after (id='1', price='7', note=NULL)\n" in shown


def test_logdump_reads_an_encrypted_trail_with_the_homes_key(pipeline):
    home = pipeline.home
    pipeline.create(ITEMS)
    pipeline.add_extract()
    home.commands("ADD MASTERKEY")
    source = f"SOURCEDB {pipeline.source.url}"
    lines = ["EXTRACT ext1", source, "ENCRYPTTRAIL AES256", f"EXTTRAIL {TRAIL}", CAPTURE_ALL]
    home.write_parameters("ext1", *lines)
    insert(pipeline, 1)

    assert all(b"secret" not in file.read_bytes() for file in home.trail_files())
    assert [change["after"]["note"] for change in logdump(home)] == ["secret"]


def test_begin_at_a_time_passes_over_nothing_however_often_files_roll_over(pipeline, home, source):
    """A source's heartbeat may tell of a time before the last commit, and may start a file."""
    pipeline.create(LEDGER)
    pipeline.add_groups()
    home.commands("START ext1")
    for _ in range(40):
        write_ledger(source, 1)
        home.commands("SEND ext1, LOGEND", "SEND ext1, ROLLOVER", "SEND ext1, ROLLOVER")
    lines = home.run("logdump", pipeline.trail, "--json").stdout().splitlines()
    changes = [json.loads(line) for line in lines]

    said = home.commands(*(f"ALTER rep1, BEGIN {change['commit_time']}" for change in changes))

    starts = re.findall(r"from file (\d+), RBA (\d+)", said)
    assert len(starts) == len(changes) > 0
    for (sequence, rba), change in zip(starts, changes):
        assert (int(sequence), int(rba)) <= (change["sequence"], change["rba"])
