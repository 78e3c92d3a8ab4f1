"""Where a pump goes on when it, or a trail beside it, is not what it was at its last run."""

import shutil

import pytest

from harness.pipeline import CAPTURE_ALL
from pumps import add_chain, add_pump, add_reader, files_of, run_chain, write_pump
from support import LEDGER, warnings_about, write_ledger

HEAD = "dirdat/aa.head"


@pytest.fixture
def chain(pipeline):
    pipeline.create(LEDGER)
    add_chain(pipeline)
    return pipeline


def entries(database):
    return database.column("SELECT entry FROM ledger ORDER BY 1")


def test_a_trail_that_is_ahead_of_another_gets_the_first_transaction_of_a_file(
    chain, home, source, target
):
    write_ledger(source, transactions=2, memo_bytes=1_100_000)
    home.catch_up("ext1")
    # The pump finds the second file as it was when it had just been started.
    later = {path: path.read_bytes() for path in [*files_of(home, "aa")[1:], home.path / HEAD]}
    second, contents = next(iter(later.items()))
    for path in later:
        path.unlink()
    second.write_bytes(contents[: 24 + int.from_bytes(contents[12:16], "little")])
    home.catch_up("pump1")
    for path, contents in later.items():
        path.write_bytes(contents)
    write_pump(home, f"{CAPTURE_ALL}\nEXTTRAIL ./dirdat/cc\n{CAPTURE_ALL}")
    home.commands("ADD EXTTRAIL ./dirdat/cc, EXTRACT pump1")

    run_chain(home)

    assert entries(target) == [1, 2]


def test_a_pump_that_is_added_again_sends_nothing_twice(chain, home, source, target):
    write_ledger(source, transactions=2)
    run_chain(home)
    home.commands("DELETE EXTRACT pump1")
    add_pump(home)
    write_ledger(source, transactions=1)

    run_chain(home)

    assert entries(target) == [1, 2, 3]
    assert warnings_about(home, "pump1", "NOFILTERDUPTRANSACTIONS")
    assert not warnings_about(home, "pump1", "is new to this Extract")


@pytest.mark.parametrize("reader", ["rep1", "pump2"])
def test_a_reader_stops_where_a_restored_trail_was_written_differently(
    pipeline, home, source, target, reader
):
    pipeline.create(LEDGER)
    pipeline.add_extract()
    add_pump(home, writes="far/bb")
    groups = ["ext1", "pump1", "rep1"]
    if reader == "pump2":
        add_pump(home, name="pump2", reads="far/bb", writes="cc")
        groups.insert(2, "pump2")
    add_reader(pipeline, "cc" if reader == "pump2" else "far/bb")
    folder, backup = home.path / "dirdat/far", home.path / "backup"
    for run in range(3):
        write_ledger(source, transactions=1)
        home.catch_up(*groups)
        if run == 0:
            shutil.copytree(folder, backup)
    csn = source.value("SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint")
    shutil.rmtree(folder)
    backup.rename(folder)
    # The file in which the reader stands gets another transaction of the same size.
    home.catch_up("pump1")
    write_ledger(source, transactions=1)
    home.catch_up("ext1", "pump1")

    assert "dirdat/far/bb" in home.refusal(reader)

    home.commands(f"ALTER {reader}, EXTSEQNO 0, NOFILTERDUPTRANSACTIONS")
    home.run("run", reader, "--until-caught-up", "--aftercsn", str(csn))
    home.catch_up("rep1")
    assert entries(target) == [1, 2, 3, 4]
