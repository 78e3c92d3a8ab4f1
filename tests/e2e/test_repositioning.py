"""ALTER, and logdump, which finds the positions for it."""

import json

import pytest

from harness.pipeline import CAPTURE_ALL, TRAIL
from items import ITEMS, KEYLESS_ITEMS, prices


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
