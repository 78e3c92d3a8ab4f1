"""A link that stops carrying bytes, with no reset, is told from a server that is only slow."""

from harness.relay import Relay
from support import LEDGER, is_queuing_for_ledger, write_ledger


def test_frozen_links_are_replaced_and_a_long_wait_is_not(
    pipeline, home, source, target, mysql_target, new_database, target_server, cleanup
):
    slow = new_database(target_server)
    pipeline.create(LEDGER)
    slow.execute(LEDGER)
    mysql_target.execute(LEDGER)
    databases = (source, target, mysql_target)
    relays = [cleanup.enter_context(Relay(each.port)) for each in databases]
    pipeline.source = relays[0].leading_to(source)
    pipeline.add_extract()
    pipeline.add_replicat(target=relays[1].leading_to(target))
    pipeline.add_replicat(group="slow", target=slow)
    pipeline.add_replicat("MAP public.*, TARGET *;", "other", relays[2].leading_to(mysql_target))
    pipeline.start()
    home.start("other")
    home.start("slow")
    write_ledger(source, 1)
    home.wait_until(lambda: target.count("ledger") == slow.count("ledger") == 1, "the first row")
    home.wait_until(lambda: mysql_target.count("ledger") == 1, "the first row in MySQL")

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
    assert target.rows("ledger") == slow.rows("ledger") == source.rows("ledger")
    assert "nothing has come from" in home.report("ext1")
    assert "nothing has come from" in home.report("rep1")
    assert "lost the connection" not in home.report("slow")
