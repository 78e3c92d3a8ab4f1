"""Schema changes on the way back from a cut-over."""

import pytest

from syncing import sync


@pytest.mark.mysql
@pytest.mark.parametrize("old, new", [("source", "target"), ("mysql_source", "target")])
def test_the_old_source_follows_a_migration(request, home, old, new):
    old, new = request.getfixturevalue(old), request.getfixturevalue(new)
    old.execute("CREATE TABLE t (id int PRIMARY KEY, a int); INSERT INTO t VALUES (1, 1)")
    sync(home, old, new)
    home.run("cutover", "rep1", "--block-writes", "--reverse")
    new.execute(
        """ALTER TABLE t ADD n int DEFAULT 7; ALTER TABLE t RENAME a TO b;
           INSERT INTO t VALUES (2, 2, 8)"""
    )
    home.run("cutover", "rep2", "--block-writes")
    assert old.query("SELECT id, b, n FROM t ORDER BY 1") == [(1, 1, 7), (2, 2, 8)]


def test_without_the_rights_a_change_before_the_first_row_is_noticed(
    home, source, target, ordinary_user
):
    old, new = ordinary_user(source, "REPLICATION"), ordinary_user(target, "REPLICATION")
    old.execute("CREATE TABLE t (id int PRIMARY KEY, n numeric(5,1)); INSERT INTO t SELECT 1, 1.6")
    sync(home, old, new)
    home.run("cutover", "rep1", "--block-writes", "--reverse")
    new.execute("ALTER TABLE t ALTER n TYPE numeric(5,0); INSERT INTO t VALUES (2, 2)")
    home.wait_until(lambda: "n was retyped" in home.report("rep2"), "the way back to stop")
    assert old.count("t") == 1
