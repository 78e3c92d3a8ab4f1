"""Resuming in a binary log, refusing to when it has a gap, and placing snapshots in it."""

import random
import threading
from collections import Counter

import pytest
from binlog import ITEMS, Capture, csns_rise, insert, purge_log, reader_login, reset_log
from pumps import add_pump

from harness.database import SqliteDatabase
from harness.home import Home
from harness.mysql_server import MySqlServer

pytestmark = pytest.mark.mysql

# MariaDB has no such settings, and always has GTIDs.
WITHOUT_GTIDS = {
    "gtid-mode": None,
    "enforce-gtid-consistency": None,
    "loose-gtid-mode": "OFF",
    "loose-enforce-gtid-consistency": "OFF",
}


@pytest.fixture(scope="module")
def own_server():
    """These tests reset and purge its log. On MySQL it has no GTIDs, unlike the shared server."""
    with MySqlServer(WITHOUT_GTIDS) as server:
        yield server


def captured(home, source):
    source.execute(ITEMS)
    capture = Capture(home, source)
    capture.add()
    insert(source, 1)
    assert capture.new_ids() == [1]
    return capture


def test_capture_follows_files_whose_checksums_differ(home, new_database, own_server):
    source = new_database(own_server)
    capture = captured(home, source)
    for number, checksum in [(2, "NONE"), (4, "CRC32")]:
        source.execute(f"SET GLOBAL binlog_checksum = {checksum}")
        insert(source, number)
        assert capture.new_ids() == [number]
        insert(source, number + 1)
        assert capture.new_ids() == [number + 1]
    assert csns_rise(capture.read())


def test_rows_undone_by_a_savepoint_or_rollback_are_left_out(home, new_database, own_server):
    capture = Capture(home, new_database(own_server))
    capture.source.execute(f"{ITEMS}; CREATE TABLE plain (id int) ENGINE = MyISAM")
    capture.add()
    # Only beside a table that cannot roll back are undone rows logged. MySQL's GTIDs forbid that.
    capture.source.execute(
        "BEGIN; INSERT INTO items (id) VALUES (1); SAVEPOINT a; INSERT INTO items (id) VALUES (2);"
        "SAVEPOINT b; INSERT INTO plain VALUES (100); INSERT INTO items (id) VALUES (3);"
        "ROLLBACK TO B; INSERT INTO items (id) VALUES (4); ROLLBACK TO a;"
        "INSERT INTO items (id) VALUES (5); COMMIT;"
        "BEGIN; INSERT INTO items (id) VALUES (6); INSERT INTO plain VALUES (101); ROLLBACK"
    )

    assert capture.new_ids() == [100, 1, 5, 101]


def test_a_purged_log_is_a_gap(home, new_database, own_server):
    source = new_database(own_server)
    captured(home, source)
    insert(source, 2)
    purge_log(source, home.wait_until)

    assert "load its tables anew" in home.refusal("ext1")


def test_a_reset_log_is_a_gap_and_a_new_extract_keeps_csns_rising(home, new_database, own_server):
    source = new_database(own_server)
    source.execute("FLUSH BINARY LOGS")
    capture = captured(home, source)
    reset_log(source)
    assert "it was reset" in home.refusal("ext1")

    home.commands("DELETE EXTRACT ext1")
    capture.add()
    insert(source, 2)

    assert capture.new_ids() == [2]
    assert csns_rise(capture.read())
    assert capture.load()[0]["csn"] == capture.read()[-1]["csn"]


def test_a_home_without_the_extract_counts_raised_csns_or_refuses(
    home, new_database, own_server, cleanup
):
    source = new_database(own_server)
    source.execute("FLUSH BINARY LOGS")
    capture = captured(home, source)
    add_pump(home, f"TABLE {source.name}.*;")
    add_pump(home, f"TABLE {source.name}.*;", "pump2", reads="bb", writes="cc")
    far = cleanup.enter_context(Home())
    copy = SqliteDatabase(far.path / "copy.db")
    copy.execute(ITEMS)
    far.write_parameters("rep1", "REPLICAT rep1", "TARGETDB sqlite:copy.db", "MAP *.*, TARGET *;")
    far.commands(f"ADD REPLICAT rep1, EXTTRAIL {home.path}/dirdat/cc")
    reload = f"RELOAD TABLE {source.name}.items, REPLICAT rep1, SOURCEDB {source.url}"
    home.catch_up("pump1", "pump2")
    far.catch_up("rep1")
    reset_log(source)
    home.commands("DELETE EXTRACT ext1")
    capture.add()
    insert(source, 2)
    assert "how its Extract counts CSNs" in far.start_commands(reload).expect_exit(1).output()

    home.catch_up("ext1", "pump1", "pump2")
    insert(source, 3)
    far.commands(reload)
    insert(source, 4)
    home.catch_up("ext1", "pump1", "pump2")
    far.catch_up("rep1")
    assert copy.rows("items") == source.rows("items")
    far.run("verify", "rep1", "--source", source.url)


def test_a_reset_is_noticed_when_the_new_log_has_grown_past_the_old(home, new_database, own_server):
    source = new_database(own_server)
    reset_log(source)
    captured(home, source)
    reset_log(source)
    insert(source, *range(2, 30))

    assert "it was reset" in home.refusal("ext1")


def test_wrong_settings_are_all_named(home, new_database, own_server, cleanup):
    source = new_database(own_server)
    source.execute("SET GLOBAL binlog_format = MIXED, GLOBAL binlog_row_metadata = MINIMAL")
    restore = "SET GLOBAL binlog_format = ROW, GLOBAL binlog_row_metadata = FULL"
    cleanup.callback(source.execute, restore)
    Capture(home, source).write()

    refusal = home.start_commands("ADD EXTRACT ext1, TRANLOG, BEGIN NOW").expect_exit(1).output()
    assert "binlog_format = ROW" in refusal and "binlog_row_metadata = FULL" in refusal


def test_capture_follows_a_failover_but_not_to_a_stranger(home, cleanup, mysql_source):
    primary, replica = (
        cleanup.enter_context(MySqlServer({"server-id": str(number), "log-slave-updates": "ON"}))
        for number in (11, 12)
    )
    source = primary.create_database("shop")
    capture = captured(home, source)
    if source.is_mariadb():
        source.execute("SET gtid_domain_id = 7")
        follow = "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %s, MASTER_USER = %s,"
        follow += " MASTER_USE_GTID = slave_pos"
    else:
        if source.major_version() > 8:
            source.execute("SET gtid_next = 'AUTOMATIC:tagged'")
        follow = "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %s,"
        follow += " SOURCE_USER = %s, SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1"
    insert(source, 2)
    assert capture.new_ids() == [2]
    insert(source, 3)

    capture.write(url=mysql_source.url)
    assert "lacks transactions that were captured" in home.refusal("ext1")

    replica.admin.execute(follow + "; START REPLICA", primary.port, source.user)
    has_table = "SELECT count(*) FROM information_schema.TABLES WHERE TABLE_NAME = 'items'"
    home.wait_until(
        lambda: replica.admin.value(has_table) and replica.admin.count("shop.items") == 3,
        "the replica",
    )
    replica.admin.execute("STOP REPLICA; INSERT INTO shop.items (id) VALUES (4)")
    url = source.url.replace(f":{primary.port}/", f":{replica.port}/")
    capture.write(url=url)

    assert capture.new_ids() == [3, 4]
    assert csns_rise(capture.read())
    assert capture.load(url=url)[0]["csn"] == capture.read()[-1]["csn"]


def write_until(stop, source, seed):
    """Each transaction changes a row with a key, and adds one without."""
    choice = random.Random(seed)
    with source.session() as session:
        while not stop.is_set():
            number = choice.randrange(10**9)
            session.execute(
                f"BEGIN; REPLACE INTO items VALUES ({seed * 3 + number % 3}, '{number}');"
                f"INSERT INTO ledger VALUES ({number}); COMMIT"
            )


def rows_after(changes):
    rows = Counter()
    for change in changes:
        for image, count in [("before", -1), ("after", 1)]:
            if image in change:
                rows[change["table"], *sorted(change[image].items())] += count
    return +rows


@pytest.mark.parametrize("server", ["mysql_server", "own_server"])
def test_a_snapshot_under_writes_is_exact_without_the_right_to_lock(
    server, request, home, new_database, cleanup
):
    source = new_database(request.getfixturevalue(server))
    source.execute(f"{ITEMS}; CREATE TABLE ledger (entry int)")
    capture = Capture(home, source)
    url = reader_login(source, cleanup)
    capture.add(url=url)
    stop = threading.Event()
    writers = [threading.Thread(target=write_until, args=(stop, source, seed)) for seed in range(4)]
    for writer in writers:
        writer.start()
    try:
        home.wait_until(lambda: source.count("ledger") > 20, "the writers")
        loads = [capture.load(f"l{letter}", url) for letter in "abc"]
    finally:
        stop.set()
        for writer in writers:
            writer.join()

    changes = capture.new_changes()
    for load in loads:
        at = int(load[0]["csn"])
        assert rows_after(load) == rows_after(c for c in changes if int(c["csn"]) <= at)
