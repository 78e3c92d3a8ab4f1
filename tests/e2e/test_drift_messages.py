"""Changes of a table's rows that make no message, where the target is Kafka or files."""

import pytest
from messages import FOLDER, add_groups, add_replicat, changes_in_topic, in_files, replayed

from harness.pipeline import CAPTURE_ALL, MAP_ALL, Pipeline

ACCEPT = "ALTER REPLICAT rep1, ACCEPTCHANGE"
RELOAD = "RELOAD TABLE public.t, REPLICAT REP1"
ITEMS = "CREATE TABLE t (id int PRIMARY KEY, n int, note varchar(9));"
FILL = "INSERT INTO t VALUES (1, 10, 'one'), (2, 20, 'two');"
REWRITE = "ALTER TABLE t ALTER n TYPE int USING n * 100"
WITH_AND_WITHOUT_DDL = pytest.mark.parametrize("ddl", ["", "DDL\n"], ids=["notices", "ddl"])


def published(home, source, url=FOLDER, rules=MAP_ALL, ddl=""):
    source.execute(ITEMS)
    add_groups(home, source, url, ddl + rules, ddl + CAPTURE_ALL)
    source.execute(FILL)
    home.catch_up("ext1", "rep1")


def stop_after(home, source, change):
    source.execute(change)
    home.catch_up("ext1")
    return home.refusal("rep1")


def reader_is_right(home, source):
    home.catch_up("ext1", "rep1")
    return replayed(in_files(home), "public.t") == source.rows("t")


@WITH_AND_WITHOUT_DDL
def test_a_rewrite_stops_it_until_a_reload_or_an_acceptance(home, source, ddl):
    published(home, source, ddl=ddl)
    source.execute(REWRITE)

    stop = stop_after(home, source, "INSERT INTO t VALUES (3, 30, 'three')")
    assert "readers of public.t" in stop and RELOAD in stop and "verify" not in stop
    assert len(in_files(home)) == 2
    home.commands(RELOAD)
    assert reader_is_right(home, source)

    assert ACCEPT.upper() in stop_after(home, source, REWRITE)
    home.commands(ACCEPT)
    source.execute("UPDATE t SET note = 'new'")
    assert reader_is_right(home, source)


@WITH_AND_WITHOUT_DDL
def test_loadnewtables_publishes_the_table_again(home, source, ddl):
    published(home, source, rules=f"LOADNEWTABLES\n{MAP_ALL}", ddl=ddl)
    for change in (REWRITE, f"DROP TABLE t; {ITEMS} INSERT INTO t VALUES (7, 7, 'seven')"):
        source.execute(change)
        assert reader_is_right(home, source)


@WITH_AND_WITHOUT_DDL
def test_another_table_under_the_name_stops_it(home, source, ddl):
    published(home, source, ddl=ddl)
    source.execute("CREATE SCHEMA aside; CREATE TABLE aside.t (LIKE t INCLUDING ALL)")
    source.execute("INSERT INTO aside.t VALUES (7)")

    stop = stop_after(home, source, "DROP TABLE t; ALTER TABLE aside.t SET SCHEMA public")
    assert "another table has taken its name" in stop


def test_kafka_gets_no_row_after_columns_have_swapped_their_names(home, source, kafka):
    topic = kafka.new_topic()
    published(home, source, f"{kafka.url}/{topic}")
    source.execute("ALTER TABLE t RENAME n TO x; ALTER TABLE t RENAME note TO n")
    source.execute("ALTER TABLE t RENAME x TO note")

    assert "column n was renamed from note" in stop_after(home, source, "INSERT INTO t VALUES (3)")
    assert len(changes_in_topic(kafka, topic)) == 2


def test_a_renamed_label_stops_it_only_if_rows_have_it(home, source):
    source.execute("CREATE TYPE mood AS ENUM ('sad', 'glad'); CREATE TABLE t (id int, m mood)")
    source.execute("ALTER TABLE t ADD PRIMARY KEY (id)")
    add_groups(home, source, FOLDER)
    source.execute("INSERT INTO t VALUES (1, 'sad')")
    home.catch_up("ext1", "rep1")

    source.execute("ALTER TYPE mood RENAME VALUE 'glad' TO 'happy'")
    assert reader_is_right(home, source)
    assert "'blue'" in stop_after(home, source, "ALTER TYPE mood RENAME VALUE 'sad' TO 'blue'")


def test_changes_that_mislead_no_reader_do_not_stop_it(home, source):
    source.execute(ITEMS + "CREATE TABLE unused (id int PRIMARY KEY)")
    add_groups(home, source, FOLDER)
    source.execute(FILL)
    home.catch_up("ext1", "rep1")
    for change in (
        "VACUUM FULL t",
        "ALTER TABLE unused ALTER id TYPE bigint",
        "ALTER TABLE t ALTER note TYPE text, ADD more int; UPDATE t SET more = 1",
    ):
        source.execute(change)
        assert reader_is_right(home, source)

    source.execute(REWRITE)
    source.execute("UPDATE t SET more = 2")
    assert reader_is_right(home, source)


@pytest.mark.parametrize("options", ["INSERTALLRECORDS", "COLMAP (id = id, n = n)"])
def test_nor_does_a_rewrite_stop_a_history_or_a_map_without_the_column(home, source, options):
    published(home, source, rules=f"MAP public.t, TARGET public.t, {options};")
    source.execute("ALTER TABLE t ALTER note TYPE varchar(9) USING upper(note)")
    source.execute("INSERT INTO t VALUES (3)")
    home.catch_up("ext1", "rep1")

    assert [change["after"]["id"] for change in in_files(home)] == [1, 2, 3]


def test_mysql_columns_that_are_made_again_or_rounded(home, mysql_source):
    mysql_source.execute("CREATE TABLE t (id int PRIMARY KEY, n decimal(9, 2), note varchar(9))")
    name = f"{mysql_source.name}.t"
    Pipeline(home, mysql_source, mysql_source).add_extract(f"TABLE {name};", name)
    add_replicat(home, FOLDER, f"MAP {name}, TARGET shop.t;")
    mysql_source.execute("INSERT INTO t VALUES (1, 1.25, 'one')")
    mysql_source.execute("ALTER TABLE t MODIFY note varchar(5); INSERT INTO t (id) VALUES (2)")
    home.catch_up("ext1", "rep1")

    for change, words in {
        "ALTER TABLE t DROP note; ALTER TABLE t ADD note text": "dropped and added again",
        "ALTER TABLE t MODIFY n decimal(9, 1)": "column n was retyped",
    }.items():
        assert words in stop_after(home, mysql_source, change)
        home.commands(ACCEPT)
    home.catch_up("rep1")
