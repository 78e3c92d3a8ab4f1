"""A target without an index for the key is read whole for each change."""

import re

import pytest

from harness.pipeline import Pipeline


@pytest.mark.parametrize(
    "fixture", ["target", pytest.param("mysql_target", marks=pytest.mark.mysql), "sqlite"]
)
def test_only_a_key_that_no_index_serves_is_warned_of(request, home, source, fixture):
    target = request.getfixturevalue(fixture)
    tables = ("bare", "misindexed", "indexed")
    for table in tables:
        source.execute(f"CREATE TABLE {table} (id integer PRIMARY KEY, n integer)")
        target.execute(f"CREATE TABLE {table} (id integer, n integer)")
    target.execute("CREATE INDEX by_n ON misindexed (n, id); CREATE INDEX by_id ON indexed (id, n)")
    pipeline = Pipeline(home, source, target)
    pipeline.add_groups("MAP public.*, TARGET *;")
    checked = home.run("check", "dirprm/rep1.prm", "--connect").output()
    for table in tables:
        source.execute(f"INSERT INTO {table} VALUES (1); UPDATE {table} SET n = 1")
        source.execute(f"DELETE FROM {table}")

    pipeline.catch_up()

    for table, count in zip(tables, (1, 1, 0)):
        warning = rf"\b{table} has no index on \(id\)"
        assert len(re.findall(warning, checked)) == count
        assert len(re.findall(f"WARNING.*{warning}", home.report("rep1"))) == count
