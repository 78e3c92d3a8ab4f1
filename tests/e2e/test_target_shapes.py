"""PostgreSQL targets whose tables differ from the source's in ways that could hide a wrong row."""

import pytest

from harness.pipeline import MAP_ALL, Pipeline
from support import NOTES, apply_method, replicate_each
from test_parallel import held_up, note  # noqa: F401
from test_parallel_hazards import let_later_batches_run_ahead

TWO_SOURCES = """
    CREATE TABLE made (id integer PRIMARY KEY, n integer DEFAULT 1);
    CREATE TABLE gone (LIKE made INCLUDING ALL); INSERT INTO gone SELECT generate_series(0, 9)"""
LEVELS = """
    CREATE TABLE whole (id integer PRIMARY KEY, n integer) PARTITION BY RANGE (id);
    CREATE TABLE middle PARTITION OF whole DEFAULT PARTITION BY RANGE (id);
    CREATE TABLE leaf PARTITION OF middle DEFAULT"""

each_direction = pytest.mark.parametrize("first, second", [("whole", "leaf"), ("leaf", "whole")])


def two_ways_in(first, second):
    """The filter makes its deletes pass over a missing row, so that a wrong order is silent."""
    return f"""MAP public.made, TARGET public.{first};
               MAP public.gone, TARGET public.{second}, FILTER (n > 0);"""


@pytest.mark.all_versions
@each_direction
def test_a_partition_and_its_parent_are_folded_in_order(pipeline, source, target, first, second):
    source.execute(TWO_SOURCES)
    target.execute(LEVELS)
    pipeline.add_groups(two_ways_in(first, second))
    source.execute("INSERT INTO made VALUES (20); DELETE FROM gone WHERE id = 0")
    source.execute(
        "DELETE FROM gone WHERE id = 1; INSERT INTO made VALUES (1), (2);"
        "DELETE FROM gone WHERE id = 2"
    )

    pipeline.catch_up()

    assert target.column("SELECT id FROM whole ORDER BY id") == [1, 20]


@each_direction
def test_connections_take_turns_at_a_partition_and_its_parent(
    home, source, target, held_up, first, second  # noqa: F811
):
    source.execute(f"{NOTES}; {TWO_SOURCES}")
    target.execute(f"{NOTES}; {LEVELS}")
    blocker = held_up(
        f"MAP public.notes, TARGET public.notes; {two_ways_in(first, second)}",
        first="INSERT INTO made VALUES (20); DELETE FROM gone WHERE id = 0",
    )

    statements = ("INSERT INTO made VALUES (1)", f"DELETE FROM gone; {note(2)}")
    let_later_batches_run_ahead(home, source, target, blocker, *statements)

    home.wait_until(lambda: target.count("notes WHERE note = 'new'") == 2, "both batches")
    assert target.column("SELECT id FROM whole") == [20]


# For the source's type and the target's: a value that fits, and those that would be altered.
NARROWINGS = {
    ("numeric[]", "numeric(9, 1)[]"): ["{{1.50,NULL},{2,3}}", "{1,1.25}", "[0:0]={1.25}"],
    ("text[]", "varchar(3)[]"): [r'{NULL,"a\"b",""}', '{"abc "}'],
    ("float8[]", "real[]"): ["{0.5,NaN}", "{0.123456789}"],
    ("timestamp[]", "timestamp(0)[]"): ['{"2024-01-01 10:00"}', '{"2024-01-01 10:00:00.5"}'],
    ("text", "daterange"): ["[2024-01-01,)", '[2024-01-01,"2024-02-01 10:00")'],
    ("fine", "coarse"): ['(,1.25,"{1.5}")', "(1.25,1,)", '(1,1,"{1,1.25}")'],
    ("fine[]", "coarse[]"): ['{"(1.5,1.25,)",NULL}', r'{"(1,1,\"{1,1.25}\")"}'],
    ("interval", "interval year"): ["2 years", "13 months", "1 year 1 day"],
    ("interval", "interval day"): ["1 month 2 days", "2 days 1 second"],
    ("interval", "interval hour"): ["1 day 100 hours", "61 minutes"],
    ("interval[]", "interval hour to minute[]"): ["{10:30}", "{10:30:01}"],
    ("text", "money"): ["1.25", "1.255"],
}


@pytest.mark.all_versions
def test_no_part_of_a_value_is_cut_or_rounded(pipeline, source, target):
    source.execute("CREATE TYPE fine AS (a numeric, b numeric, list numeric[])")
    target.execute("CREATE TYPE coarse AS (a numeric(9, 1), b numeric, list numeric(9, 1)[])")
    for n, types in enumerate(NARROWINGS):
        for database, kind in zip((source, target), types):
            database.execute(f"CREATE TABLE t{n} (id integer PRIMARY KEY, v {kind})")
    pipeline.add_groups(f"REPERROR (22003, DISCARD)\n{MAP_ALL}")
    for n, values in enumerate(NARROWINGS.values()):
        for row in enumerate(values):
            source.execute(f"INSERT INTO t{n} VALUES (%s, %s)", *row)

    pipeline.catch_up()

    kept = {types: target.column(f"SELECT id FROM t{n}") for n, types in enumerate(NARROWINGS)}
    assert kept == {types: [0] for types in NARROWINGS}


def test_an_unlogged_table_is_refused_as_a_crash_would_empty_it(pipeline, source, target):
    source.execute(NOTES)
    target.execute(NOTES.replace("TABLE", "UNLOGGED TABLE"))
    pipeline.add_groups()
    source.execute("INSERT INTO notes VALUES (1, 'a')")

    assert "ALTER TABLE public.notes SET LOGGED" in pipeline.replicat_failure()

    target.execute("ALTER TABLE notes SET LOGGED")
    pipeline.replicate()


def test_tables_that_are_first_met_together_each_get_their_own_description(
    pipeline, source, target
):
    odd = '"a ""{b}"", \\c"'
    pipeline.create(
        f"CREATE TABLE {odd} (code text, n integer, PRIMARY KEY (n, code));"
        "CREATE TABLE parts (id integer PRIMARY KEY, sizes integer[]) PARTITION BY RANGE (id);"
        "CREATE TABLE all_parts PARTITION OF parts DEFAULT"
    )
    source.execute(NOTES)
    target.execute(NOTES.replace("TABLE", "UNLOGGED TABLE"))
    pipeline.add_groups()
    source.execute(f"INSERT INTO {odd} VALUES ('x', 1); INSERT INTO parts VALUES (1, '{{2}}')")
    source.execute(f"UPDATE {odd} SET code = 'y'; UPDATE parts SET sizes = '{{3}}'")
    source.execute("INSERT INTO notes VALUES (1, 'a')")

    assert "ALTER TABLE public.notes SET LOGGED" in pipeline.replicat_failure()
    assert target.value(f"SELECT code FROM {odd}") == "y"
    assert target.value("SELECT sizes FROM parts") == [3]


def test_keys_that_the_target_takes_for_equal_keep_their_order(pipeline, home, source, target):
    source.execute("CREATE TABLE tags (tag text PRIMARY KEY, n integer)")
    target.execute("CREATE EXTENSION citext; CREATE TABLE tags (tag citext PRIMARY KEY, n integer)")
    pipeline.add_groups()

    replicate_each(
        pipeline,
        "INSERT INTO tags VALUES ('a', 1)",
        "UPDATE tags SET n = 2; DELETE FROM tags; INSERT INTO tags VALUES ('A', 3);"
        "UPDATE tags SET tag = 'a'; UPDATE tags SET tag = 'A', n = 4",
    )

    assert apply_method(home, "tags") == "ordered"


def test_rows_may_swap_values_under_an_exclusion_constraint(pipeline):
    pipeline.create(
        "CREATE TABLE stays (id integer PRIMARY KEY, days int4range,"
        " EXCLUDE USING gist (days WITH &&))"
    )
    pipeline.add_groups()

    replicate_each(
        pipeline,
        "INSERT INTO stays VALUES (1, '[1,5)'), (2, '[5,9)')",
        "UPDATE stays SET days = 'empty' WHERE id = 1;"
        "UPDATE stays SET days = '[2,4)' WHERE id = 2;"
        "UPDATE stays SET days = '[6,8)' WHERE id = 1",
    )


def test_a_target_s_own_column_lasts_as_long_as_its_row(pipeline, source, target, either_apply):
    pipeline.create(f"{NOTES}; INSERT INTO notes VALUES (1, 'a'), (2, 'a')")
    target.execute("ALTER TABLE notes ADD own text DEFAULT 'fresh'; UPDATE notes SET own = 'old'")
    pipeline.add_groups(either_apply)
    source.execute(
        "UPDATE notes SET id = 3 WHERE id = 1; DELETE FROM notes WHERE id = 2;"
        "INSERT INTO notes VALUES (2, 'b')"
    )

    pipeline.catch_up()

    assert target.rows("notes") == {(2, "b", "fresh"): 1, (3, "a", "old"): 1}


def test_a_truncate_reaches_no_heir_and_no_child_of_the_target_s_own(pipeline, source, target):
    pipeline.create(f"{NOTES}; INSERT INTO notes VALUES (1, 'a')")
    target.execute(
        "CREATE TABLE heir () INHERITS (notes); INSERT INTO heir VALUES (1, 'own');"
        "CREATE TABLE child (note integer REFERENCES notes ON DELETE CASCADE);"
        "INSERT INTO child VALUES (1)"
    )
    pipeline.add_groups()
    source.execute("UPDATE notes SET note = 'b'; TRUNCATE notes")

    pipeline.catch_up()

    assert target.rows("notes") == {(1, "own"): 1} and target.count("child") == 1


def test_row_security_on_the_target_stops_replicat(home, source, target, ordinary_user):
    pipeline = Pipeline(home, source, ordinary_user(target))
    pipeline.create(f"{NOTES}; INSERT INTO notes VALUES (1, 'a')")
    target.execute("ALTER TABLE notes ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")
    pipeline.add_groups("MAP public.notes, TARGET public.notes, FILTER (note <> '');")
    source.execute("DELETE FROM notes")

    assert "BYPASSRLS" in pipeline.replicat_failure()


def test_a_plan_for_an_empty_table_does_not_scan_it_once_it_has_grown(pipeline, source, target):
    pipeline.create(f"{NOTES}; INSERT INTO notes VALUES (0, 'a'); ANALYZE notes")
    pipeline.add_groups(f"GROUPTRANSOPS 1\n{MAP_ALL}")
    change = "UPDATE notes SET note = note || 'b' WHERE id = 0"
    growth = "INSERT INTO notes SELECT n, 'a' FROM generate_series(1, 1000) AS n"
    for statement in [change] * 10 + [growth] + [change] * 10:
        source.execute(statement)

    pipeline.catch_up()

    counts = "SELECT n_tup_upd, seq_tup_read FROM pg_stat_user_tables WHERE relname = 'notes'"
    pipeline.home.wait_until(lambda: target.query(counts)[0][0] == 20, "the statistics")
    assert target.query(counts)[0][1] < 1000


def namesake_tables(fine):
    """Types of the same names, with looser limits if `fine`."""
    number, span, real = ("numeric", "", "float8") if fine else ("numeric(9, 1)", "day", "real")
    return f"""
        CREATE DOMAIN amount AS {number}; CREATE DOMAIN amounts AS {number}[];
        CREATE DOMAIN span AS interval {span};
        CREATE TYPE pair AS (n {number}, s span, r {real});
        CREATE TABLE t (id integer PRIMARY KEY, a amount[], b amounts, s span, p pair, ps pair[])"""


@pytest.mark.all_versions
def test_types_of_one_name_are_not_taken_to_be_the_same(pipeline, source, target):
    source.execute(namesake_tables(fine=True))
    target.execute(namesake_tables(fine=False))
    pipeline.add_groups(f"REPERROR (22003, DISCARD)\n{MAP_ALL}")
    source.execute(
        """INSERT INTO t VALUES (0, '{1.5}', '{1.5}', '2 days', '(1.5,2 days,0.5)', '{"(1,,)"}');
           INSERT INTO t (id, a) VALUES (1, '{1.25}');
           INSERT INTO t (id, b) VALUES (2, '{1.25}');
           INSERT INTO t (id, s) VALUES (3, '25 hours');
           INSERT INTO t (id, p) VALUES (4, '(1.25,,)'), (5, '(,1 hour,)'), (6, '(,,0.1234567891)');
           INSERT INTO t (id, ps) VALUES (7, '{"(1.25,,)"}')"""
    )

    pipeline.catch_up()

    assert target.column("SELECT id FROM t") == [0]


def test_a_load_does_not_round_into_a_type_of_the_same_name(pipeline, home, source, target):
    source.execute(namesake_tables(fine=True) + "; INSERT INTO t (id, b) VALUES (1, '{1.25}')")
    target.execute(namesake_tables(fine=False))
    pipeline.add_groups()

    said = home.start_commands("RELOAD TABLE public.t, REPLICAT rep1").expect_exit(1).output()

    assert "would be cut or rounded" in said and target.count("t") == 0


@pytest.mark.all_versions
def test_any_float_passes_inside_a_type_that_is_the_same(pipeline, source):
    pipeline.create("CREATE TYPE pair AS (r real, d float8); CREATE TABLE t (p pair)")
    pipeline.add_groups()

    replicate_each(
        pipeline,
        """SELECT setseed(0.5); INSERT INTO t VALUES ('(0.1,1e23)'), ('(1e-45,5e-324)');
           INSERT INTO t SELECT (2 ^ (n / 9.0), 2 ^ n)::pair FROM generate_series(-1000, 1000) n;
           INSERT INTO t SELECT (random() * 1e9, random() * 1e18)::pair
           FROM generate_series(1, 2000)""",
    )
