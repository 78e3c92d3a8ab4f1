"""SQLEXEC inside TABLE and MAP."""

from decimal import Decimal

import pytest

from harness.database import SqliteDatabase
from support import NOTES

NAMES = "CREATE TABLE names (id integer PRIMARY KEY, name text)"
MAP_NAMES = "MAP public.names, TARGET names;"
FIND_NAME = "ID x, QUERY 'select name from names where id = :id', PARAMS (id = id)"
# Fails for the row 0 on both engines.
FAIL_AT_ZERO = (
    "ID x, QUERY 'select abs(:id - 9223372036854775807 - 1) * 0 + 7 as name', PARAMS (id = id)"
)


@pytest.fixture(params=["target", "sqlite"])
def copy(request):
    """A target of each engine."""
    return request.getfixturevalue(request.param)


def noting(*lookups, note="@GETVAL(x.name)"):
    calls = "".join(f"SQLEXEC ({lookup}),\n" for lookup in lookups)
    return f"MAP public.notes, TARGET notes, {calls} COLMAP (id = id, note = {note});"


def set_up(pipeline, copy, rules, on_target=""):
    pipeline.source.execute(f"{NOTES}; {NAMES}")
    copy.execute(f"{NOTES}; {NAMES}; {on_target}")
    pipeline.add_extract()
    pipeline.add_replicat(rules, target=copy)


def notes(pipeline, copy):
    pipeline.catch_up()
    return copy.query("SELECT id, note FROM notes ORDER BY id")


@pytest.mark.parametrize("table", ["names", "names_view"])
def test_a_lookup_sees_earlier_changes_of_its_batch_and_no_later_ones(pipeline, copy, table):
    find = f"ID x, QUERY 'select name from {table} where id = 1', NOPARAMS"
    view = "CREATE VIEW names_view AS SELECT * FROM names"
    set_up(pipeline, copy, MAP_NAMES + noting(find), view)
    for transaction in (
        "INSERT INTO notes VALUES (1)",
        "INSERT INTO names VALUES (1, 'first'); INSERT INTO notes VALUES (2)",
        "UPDATE names SET name = 'second'",
        "INSERT INTO notes VALUES (3); UPDATE names SET name = 'third'",
        "INSERT INTO notes VALUES (4); DELETE FROM names; INSERT INTO notes VALUES (5)",
    ):
        pipeline.source.execute(transaction)

    assert notes(pipeline, copy) == list(enumerate([None, "first", "second", "third", None], 1))


def test_a_lookup_sees_the_rows_that_its_own_map_has_written(pipeline, copy):
    set_up(pipeline, copy, noting("ID x, QUERY 'select count(*) as name from notes', NOPARAMS"))
    pipeline.source.execute("INSERT INTO notes SELECT generate_series(0, 299)")

    assert notes(pipeline, copy) == [(n, str(n)) for n in range(300)]


def test_an_update_that_inserts_can_follow_a_lookup(pipeline, target):
    rules = "INSERTMISSINGUPDATES\nNOBATCHSQL\n" + noting(FIND_NAME.replace("names", "known"))
    pipeline.create(NOTES)
    pipeline.source.execute("INSERT INTO notes VALUES (1), (2), (3)")
    target.execute("CREATE TABLE known AS SELECT id, 'n' || id name FROM generate_series(1,3) id")
    pipeline.add_groups(f"GROUPTRANSOPS 1\n{rules}")
    pipeline.source.execute("UPDATE notes SET note = 'changed'")

    assert notes(pipeline, target) == [(1, "n1"), (2, "n2"), (3, "n3")]


def test_values_stay_data(pipeline, copy):
    echo = "ID x, QUERY 'select :n || '':note ?'' AS name from dual -- :id', PARAMS (n = note)"
    set_up(pipeline, copy, noting(echo))
    texts = ["'; DROP TABLE names; --", "\\' $1 :note ? %s {}", "$$ /* \n\"", "雪", ""]
    for row in enumerate(texts):
        pipeline.source.execute("INSERT INTO notes VALUES (%s, %s)", *row)

    assert notes(pipeline, copy) == [(n, f"{text}:note ?") for n, text in enumerate(texts)]
    assert copy.query("SELECT * FROM names") == []


def test_lookups_chain_and_a_missing_result_skips_the_next(pipeline, copy):
    rules = noting(
        "ID first, QUERY 'select id + 1 into next_id from names where id = ?', PARAMS (p1 = id)",
        "ID x, QUERY 'select ? || name as name from names where id >= ? order by id',"
        " PARAMS (p2 = first.next_id, p1 = note)",
    )
    set_up(pipeline, copy, rules, "INSERT INTO names VALUES (1, 'a'), (2, 'b'), (3, 'c')")
    pipeline.source.execute("INSERT INTO notes VALUES (0, 'x'), (1, 'y'), (2, NULL)")

    assert notes(pipeline, copy) == [(0, None), (1, "yb"), (2, None)]


@pytest.mark.parametrize("option", ["IGNORE", "REPORT"])
def test_a_failure_that_is_passed_over_leaves_the_transaction_whole(pipeline, home, copy, option):
    set_up(pipeline, copy, MAP_NAMES + noting(f"{FAIL_AT_ZERO}, ERROR {option}"))
    pipeline.source.execute("INSERT INTO names VALUES (1); INSERT INTO notes VALUES (1), (0), (2)")

    assert notes(pipeline, copy) == [(0, None), (1, "7"), (2, "7")]
    assert copy.query("SELECT id FROM names") == [(1,)]
    discards = home.path / "dirrpt/REP1.dsc"
    said = discards.read_text() if discards.exists() else ""
    assert ("overflow" in said or "out of range" in said) == (option == "REPORT")


@pytest.mark.parametrize("option", ["", ", ERROR RAISE", ", ERROR FINAL"])
def test_any_other_failure_is_an_error_for_reperror(pipeline, copy, option):
    rules = noting(FAIL_AT_ZERO + option)
    set_up(pipeline, copy, rules)
    pipeline.source.execute("INSERT INTO notes VALUES (1), (0), (2)")

    failure = pipeline.replicat_failure()
    assert ("overflow" if isinstance(copy, SqliteDatabase) else "22003") in failure
    assert copy.query("SELECT * FROM notes") == []
    pipeline.write_replicat(f"REPERROR (DEFAULT, DISCARD)\n{rules}", target=copy)
    assert notes(pipeline, copy) == [(1, "7"), (2, "7")]


def test_error_fatal_overrules_reperror(pipeline, target):
    rules = noting(f"{FAIL_AT_ZERO}, ERROR FATAL")
    set_up(pipeline, target, f"REPERROR (DEFAULT, IGNORE)\n{rules}")
    pipeline.source.execute("INSERT INTO notes VALUES (0)")

    assert "22003" in pipeline.replicat_failure()


@pytest.mark.parametrize(
    ("frequency", "calls"), [("MAP", 6), ("SOURCEROW", 3), ("TRANSACTION", 4), ("ONCE", 2)]
)
def test_exec_says_how_often_a_call_runs(pipeline, copy, frequency, calls):
    call = (
        "SQLEXEC (ID x, QUERY 'insert into calls values (1) returning n', NOPARAMS, DBOP,"
        f" EXEC {frequency})"
    )
    rules = f"""MAP public.notes, TARGET notes, {call}, COLMAP (id = id, note = x.n);
                MAP public.notes, TARGET names, {call}, COLMAP (id = id, name = x.n);"""
    set_up(pipeline, copy, rules, "CREATE TABLE calls (n integer)")
    pipeline.source.execute("INSERT INTO notes VALUES (1), (2)")
    pipeline.source.execute("INSERT INTO notes VALUES (3)")

    assert notes(pipeline, copy) == copy.query("SELECT * FROM names ORDER BY id")
    assert copy.query("SELECT DISTINCT name FROM names") == [("1",)]
    assert copy.query("SELECT count(*) FROM calls") == [(calls,)]


@pytest.mark.all_versions
def test_procedures_and_functions_take_arguments_by_name(pipeline, target):
    routines = """
        CREATE PROCEDURE stamp(word text, INOUT stamped text, times integer DEFAULT 2)
        LANGUAGE plpgsql AS $$ BEGIN
          stamped := repeat(word, times);
          INSERT INTO names VALUES (times, word);
        END $$;
        CREATE FUNCTION wrap(inside text, opening text DEFAULT '(', closing text DEFAULT ')')
        RETURNS text LANGUAGE sql AS 'SELECT opening || inside || closing';
        CREATE FUNCTION measure(text, OUT size integer, OUT shout text)
        LANGUAGE sql AS 'SELECT length($1), upper($1)'
    """
    rules = noting(
        "SPNAME STAMP, PARAMS (times = id, WORD = note), DBOP",
        "SPNAME public.wrap, ID w, PARAMS (closing = ']', inside = stamp.stamped)",
        "SPNAME measure, PARAMS (anything = w.RETURN_VALUE)",
        note="@STRCAT(measure.shout, measure.size)",
    )
    set_up(pipeline, target, rules, routines)
    pipeline.source.execute("INSERT INTO notes VALUES (3, 'ab')")

    assert notes(pipeline, target) == [(3, "(ABABAB]8")]
    assert target.query("SELECT * FROM names") == [(3, "ab")]


@pytest.mark.all_versions
def test_parameters_and_results_keep_their_types(pipeline, source, target):
    source.execute("CREATE TABLE t (id bigint PRIMARY KEY, price numeric, doc jsonb, raw bytea)")
    target.execute(
        "CREATE TABLE t (id bigint PRIMARY KEY, twice numeric, more boolean, has boolean,"
        " raw bytea, known bigint);" + NAMES
    )
    pipeline.add_groups(
        """MAP public.t, TARGET public.t, SQLEXEC (ID x,
             QUERY 'select :price * 2 as twice, :id > :price as more, :doc ? $$k:v$$ as has,
                           :raw as raw, (select count(*) from names where id = :id) as known',
             PARAMS (id = id, price = price, doc = doc, raw = raw)),
           COLMAP (id = id, twice = x.twice, more = x.more, has = x.has, raw = x.raw,
                   known = x.known);"""
    )
    source.execute("""INSERT INTO t VALUES (10000000000, 9.25, '{"k:v": 1}', '\\x00ff')""")
    pipeline.catch_up()

    assert list(target.rows("t")) == [(10**10, Decimal("18.50"), True, True, b"\x00\xff", 0)]


@pytest.mark.parametrize(
    ("lookup", "cause"),
    [
        ("ID x, QUERY 'select nme as name from names', NOPARAMS", "nme"),
        ("ID x, QUERY 'select :a as name', PARAMS (b = id)", "needs a parameter a"),
        ("ID x, QUERY 'select 1 as name; commit', NOPARAMS", "exactly one statement"),
        ("SPNAME absent, ID x, NOPARAMS", "absent"),
    ],
)
def test_a_call_that_cannot_work_is_refused_at_its_line(pipeline, copy, lookup, cause):
    set_up(pipeline, copy, noting(lookup))
    pipeline.source.execute("INSERT INTO notes VALUES (1)")

    failure = pipeline.replicat_failure()
    assert "rep1.prm:3:" in failure and cause in failure


def test_a_dry_run_looks_up_but_commits_nothing(pipeline, home, copy):
    write = "ID w, QUERY 'insert into names values (:id + 1, null)', PARAMS (id = id), DBOP"
    set_up(pipeline, copy, noting(FIND_NAME, write), "INSERT INTO names VALUES (1, 'found')")
    pipeline.source.execute("INSERT INTO notes VALUES (1)")
    home.catch_up("ext1")

    assert "found" in home.run("run", "rep1", "--dry-run", "--until-caught-up").stdout()
    assert copy.query("SELECT id FROM names") == [(1,)]


def test_a_lookup_outlives_a_change_to_its_table_and_a_lost_connection(
    pipeline, home, source, target, target_server
):
    names = "INSERT INTO names VALUES (1, 'a'), (2, 'b'), (3, 'c')"
    set_up(pipeline, target, noting(FIND_NAME), names)
    pipeline.start()
    for row, upset in enumerate(
        (
            lambda: target.execute("ALTER TABLE names ALTER name TYPE varchar(20)"),
            lambda: target_server.disconnect_all(target),
            lambda: None,
        ),
        start=1,
    ):
        source.execute("INSERT INTO notes VALUES (%s)", row)
        home.wait_until(lambda: target.count("notes") == row, "the row")
        upset()

    assert target.column("SELECT note FROM notes ORDER BY id") == ["a", "b", "c"]


def test_an_extract_looks_up_on_its_source(pipeline, source, target):
    pipeline.create(f"{NOTES}; {NAMES}")
    source.execute("INSERT INTO names VALUES (1, 'kept'), (2, 'dropped')")
    pipeline.add_groups(
        "MAP public.notes, TARGET public.notes, COLMAP (id = id, note = @TOKEN('name'));",
        f"""TABLE public.notes, SQLEXEC ({FIND_NAME}, BEFOREFILTER),
              FILTER (@STREQ(x.name, 'kept')), TOKENS (name = @GETVAL(x.name));""",
    )
    source.execute("INSERT INTO notes VALUES (1), (2), (3)")

    assert notes(pipeline, target) == [(1, "kept")]
