"""A link that stops carrying bytes, with no reset, is told from a server that is only slow."""

from binlog import ITEMS, Capture, insert
from harness.home import Home
from harness.relay import Relay
from support import LEDGER, is_queuing_for_ledger, write_ledger


def test_frozen_links_are_replaced_and_a_long_wait_is_not(
    pipeline, home, source, target, mysql_source, mysql_target, new_database, target_server, cleanup
):
    slow = new_database(target_server)
    pipeline.create(LEDGER)
    slow.execute(LEDGER)
    mysql_target.execute(LEDGER)
    databases = (source, target, mysql_target, mysql_source)
    relays = [cleanup.enter_context(Relay(each.port)) for each in databases]
    pipeline.source = relays[0].leading_to(source)
    pipeline.add_extract()
    pipeline.add_replicat(target=relays[1].leading_to(target))
    pipeline.add_replicat(group="slow", target=slow)
    pipeline.add_replicat("MAP public.*, TARGET *;", "other", relays[2].leading_to(mysql_target))
    mysql_source.execute(ITEMS)
    capture = Capture(cleanup.enter_context(Home()), relays[3].leading_to(mysql_source))
    capture.add()
    capture.home.start("ext1")
    insert(mysql_source, 1)
    pipeline.start()
    home.start("other")
    home.start("slow")
    write_ledger(source, 1)
    home.wait_until(lambda: target.count("ledger") == slow.count("ledger") == 1, "the first row")
    home.wait_until(lambda: mysql_target.count("ledger") == 1, "the first row in MySQL")
    capture.home.wait_until(lambda: capture.home.trail_files() and capture.read(), "MySQL's row")
    relays[3].cut_now()
    insert(mysql_source, 2)

    with slow.session() as blocker, blocker.transaction():
        blocker.execute("LOCK TABLE ledger")
        relays[1].cut_now()
        relays[2].cut_now()
        write_ledger(source, 1)
        home.wait_until(lambda: is_queuing_for_ledger(slow), "the slow Replicat to wait")
        relays[0].cut_now()
        write_ledger(source, 1)
        home.wait_until(lambda: target.count("ledger") == 3, "both links to be replaced")

    home.wait_until(lambda: slow.count("ledger") == 3, "the slow Replicat")
    home.wait_until(lambda: mysql_target.count("ledger") == 3, "MySQL's link to be replaced")
    capture.home.wait_until(lambda: len(capture.read()) > 1, "the MySQL source's link likewise")
    assert [int(change["after"]["id"]) for change in capture.read()] == [1, 2]
    assert "nothing has come from" in capture.home.report("ext1")
    assert target.rows("ledger") == slow.rows("ledger") == source.rows("ledger")
    assert "nothing has come from" in home.report("ext1")
    assert "nothing has come from" in home.report("rep1")
    assert "lost the connection" not in home.report("slow")
