"""Without DDL, changes that two descriptions of a table do not show, and that Extract tells of."""

import pytest

from harness.pipeline import MAP_ALL, TRAIL, Pipeline

ACCEPT = "ALTER REPLICAT rep1, ACCEPTCHANGE"
RELOAD = "RELOAD TABLE public.{}, REPLICAT REP1"
MOODS = "CREATE TYPE mood AS ENUM ('sad', 'glad', 'calm');"
RELABEL = "ALTER TYPE mood RENAME VALUE '{}' TO '{}';"
ITEMS = "CREATE TABLE {} (id int PRIMARY KEY, n int, note varchar(9));"
FILL = "INSERT INTO {} VALUES (1, 10, 'one'), (2, 20, 'two');"


def filled(pipeline, *names, **groups):
    pipeline.create("".join(ITEMS.format(name) for name in names))
    pipeline.add_groups(**groups)
    pipeline.source.execute("".join(FILL.format(name) for name in names))
    pipeline.replicate()


def stops_until_altered_alike(pipeline, change, words):
    """No row follows the change."""
    pipeline.source.execute(change)
    stop = pipeline.replicat_failure()
    assert words in stop and ACCEPT.upper() in stop
    pipeline.target.execute(change)
    pipeline.replicate()
    return stop


@pytest.mark.all_versions
def test_a_renamed_label_stops_it_while_the_target_has_rows_with_the_old(pipeline, source, target):
    pipeline.create(MOODS + "CREATE TABLE t (id int PRIMARY KEY, m mood, moods mood[])")
    source.execute("CREATE TABLE plain (id int PRIMARY KEY, m mood)")
    target.execute("CREATE TABLE plain (id int PRIMARY KEY, m text)")
    pipeline.add_groups()
    source.execute("INSERT INTO t VALUES (1, 'sad', '{sad,calm}')")
    source.execute("INSERT INTO plain VALUES (1, 'glad')")
    pipeline.replicate()

    pipeline.create(RELABEL.format("sad", "blue"))
    pipeline.replicate()
    change = RELABEL.format("calm", "at ease")
    stops_until_altered_alike(pipeline, change, "'calm' in column moods was renamed to 'at ease'")

    pipeline.create(RELABEL.format("glad", "happy"))
    source.execute("INSERT INTO plain VALUES (2, 'happy')")
    assert "public.plain has rows with the label 'glad'" in pipeline.replicat_failure()
    assert target.count("plain") == 1
    target.execute("UPDATE plain SET m = 'happy'")
    pipeline.replicate()


def test_a_renamed_label_is_reloaded_under_loadnewtables(pipeline, source, target):
    source.execute(MOODS + "CREATE TABLE t (id int PRIMARY KEY, m mood)")
    source.execute("INSERT INTO t VALUES (1, 'sad')")
    target.execute("CREATE TABLE t (id int PRIMARY KEY, m text)")
    pipeline.add_groups(f"LOADNEWTABLES\n{MAP_ALL}")
    pipeline.replicate()
    source.execute(RELABEL.format("sad", "blue"))
    pipeline.replicate()


@pytest.mark.all_versions
def test_a_running_replicat_stops_before_the_first_row_with_new_values(pipeline, source, target):
    pipeline.create(MOODS + "CREATE TABLE t (id int PRIMARY KEY, n int, m mood)")
    pipeline.add_groups()
    source.execute("INSERT INTO t VALUES (0, 1, 'sad')")
    pipeline.replicate()
    pipeline.home.start("ext1")
    swap = RELABEL.format("sad", "x") + RELABEL.format("glad", "sad") + RELABEL.format("x", "glad")
    cases = {
        swap: "label 'sad' in column m was renamed to 'glad'",
        "ALTER TABLE t ALTER n TYPE int USING n * 100": "the values of column n were rewritten",
    }
    for key, (change, words) in enumerate(cases.items(), 1):
        replicat = pipeline.home.start("rep1")
        source.execute(f"INSERT INTO t VALUES (-{key}, 2, 'glad')")
        pipeline.wait_until_equal()
        source.execute(change)
        source.execute(f"INSERT INTO t VALUES ({key}, 3, 'sad')")
        assert words in replicat.failure()
        assert target.value("SELECT max(id) FROM t") == key - 1
        target.execute(change)
    pipeline.home.start("rep1")
    pipeline.wait_until_equal()


@pytest.mark.all_versions
def test_it_stops_where_no_row_follows_until_the_target_is_altered_alike(pipeline):
    pipeline.create(
        """CREATE TABLE parts (id int PRIMARY KEY, n int, note varchar(9)) PARTITION BY RANGE (id);
           CREATE TABLE high PARTITION OF parts FOR VALUES FROM (100) TO (200);
           CREATE SCHEMA aside"""
    )
    filled(pipeline, "live", "t")
    swap = (
        ITEMS.format("aside.shadow") + "INSERT INTO aside.shadow VALUES (7); DROP TABLE live;"
        "ALTER TABLE aside.shadow RENAME TO live; ALTER TABLE aside.live SET SCHEMA public"
    )
    make = ITEMS.format("aside.low") + FILL.format("aside.low")
    attach = "ALTER TABLE parts ATTACH PARTITION aside.low FOR VALUES FROM (0) TO (100)"
    # Older servers may send the rows of a table that their transaction publishes later.
    if pipeline.source.major_version() < 15:
        pipeline.create(make)
    else:
        attach = make + attach
    stop = stops_until_altered_alike(pipeline, swap, "another table has taken its name")
    assert RELOAD.format("live") in stop
    stops_until_altered_alike(pipeline, attach, "gained rows that were not logged")
    for change, words in {
        "ALTER TABLE t ALTER note TYPE text USING upper(note)": "column note were rewritten",
        "ALTER TABLE t DROP note, ADD note text": "column note was dropped and added again",
    }.items():
        stops_until_altered_alike(pipeline, change, words)


def test_a_reload_or_an_acceptance_also_gets_it_past(pipeline, home, source):
    filled(pipeline, "t")
    for way_on in (RELOAD.format("t"), ACCEPT):
        source.execute("ALTER TABLE t ALTER n TYPE int USING n + 1")
        assert "were rewritten" in pipeline.replicat_failure()
        home.commands(way_on)
        pipeline.catch_up()
    assert pipeline.target.column("SELECT n FROM t ORDER BY id") == [11, 21]


@pytest.mark.all_versions
def test_new_values_in_a_type_that_the_target_had_all_along(pipeline, source, target):
    source.execute("CREATE TABLE t (id int PRIMARY KEY, n int, cents int, code text)")
    target.execute("CREATE TABLE t (id bigint PRIMARY KEY, n bigint, cents bigint, code int)")
    pipeline.add_groups()
    source.execute("INSERT INTO t VALUES (1, 2, 3, '4'), (2, 5, 6, '7')")
    pipeline.replicate()

    source.execute("ALTER TABLE t ALTER id TYPE bigint, ALTER n TYPE bigint")
    source.execute("ALTER TABLE t ALTER code TYPE int USING code::int")
    source.execute("UPDATE t SET n = 9 WHERE id = 1")
    pipeline.replicate()

    source.execute("ALTER TABLE t ALTER cents TYPE bigint USING cents * 100")
    source.execute("INSERT INTO t VALUES (3, 0, 800, 0)")
    assert "column cents was rewritten as bigint" in pipeline.replicat_failure()
    target.execute("UPDATE t SET cents = cents * 100")
    pipeline.replicate()


@pytest.mark.all_versions
def test_harmless_changes_do_not_stop_it(pipeline, source):
    filled(pipeline, "t")
    for key, change in enumerate(
        (
            "VACUUM FULL t",
            "CLUSTER t USING t_pkey",
            "ALTER TABLE t ALTER note TYPE varchar(20), ALTER n SET DEFAULT 1",
            "ALTER TABLE t ALTER n TYPE int USING n",
            "TRUNCATE t; ALTER TABLE t ALTER n TYPE int USING n + 1",
        ),
        3,
    ):
        source.execute(change)
        source.execute(f"INSERT INTO t VALUES ({key})")
        pipeline.replicate()


def test_a_vacuum_beside_a_harmless_change_while_extract_is_stopped(pipeline, home, source):
    pipeline.create(ITEMS.format("t"))
    pipeline.add_groups()
    pipeline.catch_up()
    source.execute(FILL.format("t"))
    pipeline.catch_up()
    source.execute("ALTER TABLE t ALTER note TYPE varchar(20)")
    source.execute("VACUUM FULL t")
    pipeline.replicate()
    assert "NOTICE" not in home.run("--json", "logdump", TRAIL).stdout()


@pytest.mark.parametrize("left_out_by", ["an earlier row", "a later row", "replicat"])
def test_a_notice_outlasts_the_transaction_that_it_stands_in(
    pipeline, home, source, target, left_out_by
):
    pipeline.create(ITEMS.format("t") + "CREATE TABLE jobs (id int PRIMARY KEY)")
    ignore = "TABLE public.jobs, EVENTACTIONS (IGNORE TRANSACTION);"
    pipeline.add_groups(MAP_ALL, f"{ignore}\nTABLE public.t;")
    source.execute(FILL.format("t"))
    pipeline.replicate()

    change = "ALTER TABLE t ALTER n TYPE int USING n + 1"
    row, job = "INSERT INTO t VALUES (3);", "INSERT INTO jobs VALUES (1);"
    source.execute(change)
    source.execute({"an earlier row": job + row, "a later row": row + job}.get(left_out_by, row))
    home.catch_up("ext1")
    skip = ["--skiptransaction"] if left_out_by == "replicat" else []
    run = ("run", "rep1", "--until-caught-up", *skip)
    assert "column n were rewritten" in home.spawn(*run).failure()
    target.execute(change)
    home.run(*run)
    assert target.column("SELECT n FROM t ORDER BY id") == [11, 21]


def test_a_notice_takes_no_row_s_place_in_its_transaction(pipeline, source, target):
    source.execute(ITEMS.format("t"))
    target.execute("CREATE TABLE places (id int, place text)")
    columns = "id = id, place = @GETENV ('GGHEADER', 'TRANSACTIONINDICATOR')"
    options = f"INSERTALLRECORDS, COLMAP ({columns})"
    pipeline.add_groups(f"MAP public.t, TARGET public.places, {options};")
    source.execute(FILL.format("t"))
    pipeline.catch_up()

    source.execute("ALTER TABLE t ALTER n TYPE int USING n + 1")
    source.execute("INSERT INTO t VALUES (3)")
    pipeline.catch_up()
    assert target.column("SELECT place FROM places ORDER BY id") == ["BEGIN", "END", "WHOLE"]


def test_a_notice_outlasts_a_killed_extract_and_passes_a_pump(pipeline, home, source, target):
    pipeline.create(ITEMS.format("t"))
    pipeline.add_extract("TABLE public.t, COLSEXCEPT (note);")
    home.write_parameters("pump", "EXTRACT pump", "EXTTRAIL ./dirdat/bb", "TABLE public.*;")
    home.commands(f"ADD EXTRACT pump, EXTTRAILSOURCE {TRAIL}")
    home.commands("ADD EXTTRAIL ./dirdat/bb, EXTRACT pump")
    Pipeline(home, source, target, "./dirdat/bb").add_replicat()
    source.execute(FILL.format("t"))
    source.execute("ALTER TABLE t ALTER note TYPE text USING upper(note)")
    home.catch_up("ext1")
    source.execute("ALTER TABLE t ALTER note TYPE text USING lower(note)")
    home.catch_up("ext1", "pump", "rep1")

    source.execute("ALTER TABLE t ALTER n TYPE int USING n + 1")
    extract = home.start("ext1")
    home.wait_until(lambda: "other values" in home.report("ext1"), "the change to be found")
    extract.kill()
    home.catch_up("ext1", "pump")
    assert "column n were rewritten" in home.refusal("rep1")
    assert "note" not in home.run("--json", "logdump", "./dirdat/bb").stdout()


@pytest.mark.all_versions
def test_a_change_before_the_first_row_of_a_table_that_was_never_loaded(pipeline, source, target):
    pipeline.create("".join(ITEMS.format(name) + FILL.format(name) for name in ("a", "b", "c")))
    pipeline.add_groups()
    swap = "ALTER TABLE a RENAME id TO x; ALTER TABLE a RENAME n TO id; ALTER TABLE a RENAME x TO n"
    remake = "ALTER TABLE b DROP note, ADD note varchar(9)"
    pipeline.create("ALTER TABLE c RENAME note TO title")
    source.execute(f"{swap}; {remake}")
    for name in "cab":
        source.execute(f"INSERT INTO {name} VALUES (3, 30)")

    assert "column n was renamed from id" in pipeline.replicat_failure()
    target.execute(swap)
    assert "column note was dropped and added again" in pipeline.replicat_failure()
    target.execute(remake)
    pipeline.replicate()


def test_rows_are_compared_across_engines(home, source, mysql_target):
    source.execute("CREATE TABLE t (id int PRIMARY KEY, n int, at timestamptz, raw bytea)")
    mysql_target.execute("CREATE TABLE t (id bigint PRIMARY KEY, n int, at datetime(6), raw blob)")
    pipeline = Pipeline(home, source, mysql_target)
    pipeline.add_groups(f"MAP public.t, TARGET {mysql_target.name}.t;", "TABLE public.t;")
    source.execute("INSERT INTO t VALUES (1, 2, now(), 'x')")
    pipeline.catch_up()

    mysql_target.execute("ALTER TABLE t ADD c boolean DEFAULT true")
    source.execute("ALTER TABLE t ADD c boolean DEFAULT true; INSERT INTO t VALUES (2, 3)")
    pipeline.catch_up()
    source.execute("ALTER TABLE t ALTER id TYPE bigint")
    pipeline.catch_up()

    source.execute(
        "CREATE TABLE next (LIKE t INCLUDING ALL); INSERT INTO next SELECT * FROM t WHERE id = 1;"
        "DROP TABLE t; ALTER TABLE next RENAME TO t"
    )
    assert "another table has taken its name" in pipeline.replicat_failure()
    mysql_target.execute("DELETE FROM t WHERE id = 2")
    pipeline.catch_up()


@pytest.fixture
def mysql(home, mysql_source, mysql_target):
    """Its tables have rows that Trailgate has never seen."""
    pipeline = Pipeline(home, mysql_source, mysql_target)
    pipeline.create(ITEMS.format("t") + FILL.format("t"))
    name = f"{mysql_source.name}.t"
    pipeline.add_groups(f"MAP {name}, TARGET {mysql_target.name}.t;", f"TABLE {name};", name)
    return pipeline


@pytest.mark.all_versions
def test_mysql_s_statements_tell_what_became_of_columns(mysql, mysql_source, mysql_target):
    remake = "ALTER TABLE t DROP note; ALTER TABLE t ADD note varchar(9) DEFAULT 'new'"
    stops_until_altered_alike(mysql, remake, "column note was dropped and added again")

    mysql_target.execute("ALTER TABLE t ADD c int DEFAULT 1")
    mysql_source.execute("ALTER TABLE t ADD c int DEFAULT 2; INSERT INTO t (id) VALUES (3)")
    assert "other values of c" in mysql.replicat_failure()
    mysql_target.execute("UPDATE t SET c = 2")
    mysql.replicate()

    mysql_target.execute("ALTER TABLE t RENAME COLUMN n TO m")
    mysql_source.execute("ALTER TABLE t DROP n, ADD m int AFTER id; INSERT INTO t (id) VALUES (4)")
    assert "column m was added, and column n was dropped" in mysql.replicat_failure()
    mysql_target.execute("UPDATE t SET m = NULL")
    mysql.replicate()

    mysql_source.execute("ALTER TABLE t MODIFY c int AFTER id; UPDATE t SET c = id")
    mysql.catch_up()
    assert mysql_target.column("SELECT c FROM t ORDER BY id") == [1, 2, 3, 4]


@pytest.mark.all_versions
def test_a_mysql_table_that_is_replaced(mysql, mysql_source, mysql_target):
    swap = (
        "CREATE TABLE ghost LIKE t; INSERT INTO ghost SELECT * FROM t WHERE id <= {};"
        "RENAME TABLE t TO old, ghost TO t; DROP TABLE old"
    )
    mysql_source.execute(swap.format(2))
    mysql.replicate()
    stops_until_altered_alike(mysql, swap.format(1), "another table has taken its name")

    mysql_source.execute("DROP TABLE t;" + ITEMS.format("t") + "INSERT INTO t (id) VALUES (5)")
    assert "dropped and made again" in mysql.replicat_failure()
    mysql_target.execute("TRUNCATE t")
    mysql.replicate()


def test_tables_that_change_at_once_do_not_each_have_the_target_listed(
    pipeline, target, target_server
):
    names = [f"t{number}" for number in range(30)]
    filled(pipeline, *names)
    change = "ALTER note TYPE int USING length(note)"
    pipeline.create("".join(f"ALTER TABLE {name} {change};" for name in names))
    pipeline.source.execute("".join(f"UPDATE {name} SET n = 1;" for name in names))
    target.execute(f"ALTER DATABASE {target.name} SET log_statement = 'all'")
    log = target_server.data_folder.with_name("log")
    earlier = log.stat().st_size

    pipeline.replicate()

    assert 0 < log.read_bytes()[earlier:].count(b"AS parent_schema") < 10
