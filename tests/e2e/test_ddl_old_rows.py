"""Changes after which a target's old rows, or a column that is left out, could go wrong unseen."""

import pytest

from harness.pipeline import CAPTURE_ALL, MAP_ALL, Pipeline
from syncing import sync


@pytest.mark.parametrize("group", ["extract", "replicat"])
@pytest.mark.parametrize(
    "condition, change",
    [
        ("FILTER (n > 1.7)", "ALTER TABLE t ALTER n TYPE numeric(5,0)"),
        ("WHERE (m = 'sent')", "ALTER TYPE state RENAME VALUE 'new' TO 'sent'"),
    ],
)
def test_a_filtered_mirror_is_loaded_again_when_values_change(pipeline, group, condition, change):
    pipeline.create(
        """CREATE TYPE state AS ENUM ('new', 'old');
           CREATE TABLE t (id int PRIMARY KEY, n numeric(5,1), m state)"""
    )
    if group == "extract":
        rules, capture = MAP_ALL, f"TABLE public.t, {condition};"
    else:
        rules, capture = f"MAP public.t, TARGET public.t, {condition};", CAPTURE_ALL
    pipeline.add_groups(rules, f"DDL\n{capture}", "public.* ALLCOLS")
    pipeline.source.execute("INSERT INTO t VALUES (1, 1.6, 'new'), (2, 1.2, 'old')")
    pipeline.source.execute(change)
    pipeline.catch_up()
    assert pipeline.target.column("SELECT id FROM t") == [1]


def test_a_filtered_mirror_is_not_loaded_again_for_a_dropped_partition(pipeline):
    pipeline.create(
        """CREATE TABLE t (id int PRIMARY KEY) PARTITION BY LIST (id);
           CREATE TABLE t1 PARTITION OF t FOR VALUES IN (1);
           CREATE TABLE t2 PARTITION OF t FOR VALUES IN (2)"""
    )
    pipeline.add_groups("MAP public.t, TARGET public.t, FILTER (id > 0);", f"DDL\n{CAPTURE_ALL}")
    pipeline.source.execute("INSERT INTO t VALUES (1), (2); DROP TABLE t1")
    pipeline.replicate()
    assert "to be loaded" not in pipeline.home.report("rep1")


@pytest.mark.mysql
@pytest.mark.parametrize("origin", ["source", "mysql_source"])
def test_a_left_out_column_does_not_pass_when_another_takes_its_name(request, home, sqlite, origin):
    source = request.getfixturevalue(origin)
    table = "public.t" if origin == "source" else f"{source.name}.t"
    source.execute("CREATE TABLE t (id int PRIMARY KEY, pin text)")
    sqlite.execute("CREATE TABLE t (id int PRIMARY KEY)")
    pipeline = Pipeline(home, source, sqlite)
    pipeline.add_groups(f"MAP {table}, TARGET t;", f"TABLE {table}, COLSEXCEPT (pin);", table)
    home.catch_up("ext1")
    source.execute("INSERT INTO t VALUES (1, 'hidden')")
    source.execute("ALTER TABLE t RENAME COLUMN pin TO old_pin; ALTER TABLE t ADD pin text")
    source.execute("INSERT INTO t VALUES (2, 'hidden', 'hidden')")
    for _ in range(2):
        assert "list old_pin in COLSEXCEPT" in home.refusal("ext1")

    pipeline.write_extract(f"TABLE {table}, COLSEXCEPT (pin, old_pin);")
    pipeline.catch_up()
    assert sqlite.column("SELECT id FROM t ORDER BY 1") == [1, 2]
    assert not any(b"hidden" in path.read_bytes() for path in home.trail_files())


@pytest.mark.mysql
@pytest.mark.parametrize("origin", ["source", "mysql_source"])
def test_nor_when_that_happens_before_the_first_start(request, home, sqlite, origin):
    source = request.getfixturevalue(origin)
    table = "public.t" if origin == "source" else f"{source.name}.t"
    source.execute("CREATE TABLE t (id int PRIMARY KEY, pin text)")
    Pipeline(home, source, sqlite).add_extract(f"TABLE {table}, COLSEXCEPT (pin);", table)
    source.execute("ALTER TABLE t RENAME COLUMN pin TO old_pin; ALTER TABLE t ADD pin text")
    source.execute("INSERT INTO t VALUES (1, 'hidden', 'hidden')")
    assert "list old_pin in COLSEXCEPT" in home.refusal("ext1")
    assert not any(b"hidden" in path.read_bytes() for path in home.trail_files())


def test_a_default_in_bytes_is_read_in_its_column_s_character_set(home, mysql_source, target):
    mysql_source.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
    sync(home, mysql_source, target)
    mysql_source.execute("ALTER TABLE t ADD c varchar(4) CHARACTER SET ucs2 DEFAULT _binary'ab'")
    sync(home, mysql_source, target)
    assert target.column("SELECT c FROM t") == mysql_source.column("SELECT c FROM t") == ["\u6162"]
