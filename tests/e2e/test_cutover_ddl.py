"""The way back carries schema changes."""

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
