"""The DDL parameters: filters, errors, substitutions and events, in Extract, pump and Replicat."""

import json
import re

import pytest

from harness.pipeline import CAPTURE_ALL, MAP_ALL, Pipeline
from pumps import add_chain, bytes_of, run_chain
from support import discards

PEOPLE = "CREATE TABLE people (id int PRIMARY KEY, name varchar(20))"
WITH_DDL = f"DDL\n{CAPTURE_ALL}"
NEW_COLUMNS_AND_INDEXES = """
DDL
  INCLUDE OPTYPE ALTER OBJTYPE 'TABLE' INSTRWORDS 'add'
  INCLUDE OPTYPE create
          OBJTYPE 'index'
  EXCLUDE INSTRWORDS 'constraint'
  EXCLUDE INSTRCOMMENTS 'local only'
DDLOPTIONS REPORT
"""


def columns(database, table="people"):
    return database.column(
        "SELECT attname FROM pg_attribute WHERE attrelid = to_regclass(%s) AND attnum > 0"
        " AND NOT attisdropped ORDER BY attnum",
        table,
    )


def changes_in(home, trail="aa"):
    dump = home.run("logdump", f"dirdat/{trail}", "--operation", "ddl", "--json").stdout()
    return [json.loads(line) for line in dump.splitlines()]


def check_filter(pipeline, schema, comment):
    source, home = pipeline.source, pipeline.home
    pipeline.create(PEOPLE)
    source.execute("CREATE TABLE private (id int PRIMARY KEY)")
    pipeline.add_groups(
        f"MAP {schema}.*, TARGET public.*;",
        f"{NEW_COLUMNS_AND_INDEXES}TABLEEXCLUDE {schema}.private\nTABLE {schema}.*;",
        f"{schema}.people",
    )
    statements = {
        "alter table people\n\tadd age int": True,
        "ALTER TABLE people ADD CONSTRAINT adult CHECK (age > 17)": False,
        "ALTER TABLE people ADD constraint_id varchar(30) DEFAULT '-- local only constraint'": True,
        f"ALTER TABLE people {comment} it's no constraint\nADD town varchar(9)": True,
        "ALTER TABLE people /* add */ ALTER age SET DEFAULT 20": False,
        "CREATE INDEX by_age ON people (age)": True,
        f"CREATE INDEX by_town {comment} Local  Only\nON people (town)": False,
        "ALTER TABLE private ADD age int": False,
        "CREATE TABLE scratch (id int PRIMARY KEY)": False,
        "DROP TABLE scratch": False,
    }
    for statement in statements:
        source.execute(statement)
    source.execute("INSERT INTO people VALUES (1, 'ada', 36, 'none', 'London')")
    pipeline.catch_up()

    passed = [statement for statement, passes in statements.items() if passes]
    assert [change["statement"] for change in changes_in(home)] == passed
    assert pipeline.target.query("SELECT * FROM people") == [(1, "ada", 36, "none", "London")]
    assert re.search(r"is left out for \S+people: .*CONSTRAINT adult", home.report("ext1"))
    for group in ("ext1", "rep1"):
        assert re.search(r"ddl: +4\n", home.report(group))


@pytest.mark.all_versions
def test_a_filter_lets_through_just_what_it_names_from_postgres(pipeline):
    check_filter(pipeline, "public", "--")


def test_a_filter_lets_through_just_what_it_names_from_mysql(home, mysql_source, target):
    check_filter(Pipeline(home, mysql_source, target), mysql_source.name, "#")


def test_replicat_settles_errors_and_substitutes_text_as_told(pipeline):
    source, target = pipeline.source, pipeline.target
    pipeline.create(PEOPLE)
    target.execute("ALTER TABLE people ADD age int")
    source.execute("ALTER TABLE people ADD old int")
    pipeline.add_groups(capture=WITH_DDL)
    source.execute(
        "ALTER TABLE people ADD age int; ALTER TABLE people RENAME old TO aged;"
        "ALTER TABLE people DROP aged;"
        "ALTER TABLE people ADD score smallint; INSERT INTO people VALUES (1, 'ada', 36, 9)"
    )
    assert "DDLERROR '42701' IGNORE" in pipeline.replicat_failure()

    pipeline.write_replicat(
        "DDLERROR 1430 IGNORE\n"
        "DDLERROR DEFAULT DISCARD RETRYOP MAXRETRIES 1 RETRYDELAY 0\n  INCLUDE INSTRWORDS 'old'\n"
        f"DDLSUBST 'SMALLINT' WITH 'bigint' INCLUDE OBJNAME public.people\n{MAP_ALL}"
    )
    pipeline.catch_up()

    assert target.query("SELECT age, pg_typeof(score)::text FROM people") == [(36, "bigint")]
    discarded = discards(pipeline.home)
    assert re.findall(r"^-- ALTER TABLE .* (RENAME|ADD) ", discarded, re.MULTILINE) == ["RENAME"]


@pytest.mark.parametrize("group", ["ext1", "rep1"])
def test_events_skip_report_and_stop_at_schema_changes(pipeline, group):
    source, target, home = pipeline.source, pipeline.target, pipeline.home
    clauses = """DDL INCLUDE MAPPED
        INCLUDE INSTRWORDS 'with_rows' EVENTACTIONS (IGNORE TRANSACTION)
        INCLUDE OBJTYPE 'INDEX' EVENTACTIONS (DISCARD,
            SHELL ('echo $op $name $count >> seen', VAR $op = @DDL(OPTYPE),
                   VAR $name = @DDL(OBJNAME), VAR $count = @GETENV('STATS', 'DDL')))
        INCLUDE INSTRWORDS 'age' EVENTACTIONS (LOG WARNING, STOP)
        INCLUDE OPTYPE DROP OBJTYPE 'TABLE' EVENTACTIONS (ABORT)
    """
    pipeline.create(PEOPLE)
    if group == "ext1":
        pipeline.add_groups(capture=clauses + CAPTURE_ALL)
    else:
        pipeline.add_groups(clauses + MAP_ALL, WITH_DDL)
    for transaction in [
        "INSERT INTO people VALUES (1)",
        "INSERT INTO people VALUES (2); CREATE TABLE with_rows (id int PRIMARY KEY);"
        "ALTER TABLE with_rows ADD n int; INSERT INTO people VALUES (3)",
        "INSERT INTO people VALUES (4); CREATE INDEX by_name ON people (name)",
        "ALTER TABLE people ADD age int; INSERT INTO people VALUES (5)",
        "INSERT INTO people VALUES (6)",
        "INSERT INTO people VALUES (7); DROP TABLE people",
    ]:
        source.execute(transaction)

    def delivered():
        if group == "ext1":
            home.catch_up("rep1")
        return target.column("SELECT id FROM people ORDER BY id")

    if group == "rep1":
        home.catch_up("ext1")
    home.start(group).expect_exit(0)
    assert delivered() == [1, 4, 5]
    assert columns(target) == ["id", "name", "age"] and columns(target, "with_rows") == []
    assert target.value("SELECT to_regclass('by_name')") is None
    assert re.fullmatch(r"CREATE by_name [1-9]\d*\n", (home.path / "seen").read_text())
    assert "DDL of public.people (ALTER TABLE)" in home.report(group)
    assert "by_name" in discards(home, group) and "with_rows" not in discards(home, group)

    assert "(ABORT) was triggered by the DDL of public.people" in home.refusal(group)
    assert delivered() == [1, 4, 5, 6]


def test_a_pump_passes_changes_under_its_own_names_and_columns(pipeline):
    source, target, home = pipeline.source, pipeline.target, pipeline.home
    source.execute(f"{PEOPLE}; ALTER TABLE people ADD salary int; CREATE SCHEMA aside")
    target.execute(PEOPLE.replace("people", "staff") + "; CREATE SCHEMA aside")
    add_chain(
        pipeline,
        "TABLE public.people, TARGET public.staff, COLSEXCEPT (salary);\n"
        "PASSTHRU\nTABLE public.new*;",
        f"DDL INCLUDE MAPPED INCLUDE UNMAPPED OBJNAME aside.*\n{CAPTURE_ALL}",
        f"DDL INCLUDE MAPPED INCLUDE UNMAPPED\n{MAP_ALL}",
    )
    for statement in [
        "ALTER TABLE people ADD age int, ALTER salary SET DEFAULT 7",
        "CREATE INDEX ON people (salary)",
        "INSERT INTO people VALUES (1, 'ada', 100, 36)",
        "CREATE TABLE news (id int PRIMARY KEY CHECK (id > 0)); INSERT INTO news VALUES (1)",
        "CREATE TABLE not_pumped (id int PRIMARY KEY)",
        "CREATE TABLE aside.unmapped (id int PRIMARY KEY); INSERT INTO aside.unmapped VALUES (1)",
    ]:
        source.execute(statement)
    run_chain(home)

    assert target.query("SELECT * FROM staff") == [(1, "ada", 36)]
    assert (target.count("news"), target.count("aside.unmapped")) == (1, 0)
    assert b"salary" in bytes_of(home, "aa") and b"salary" not in bytes_of(home, "bb")
    tables = [change["table"] for change in changes_in(home, "bb")]
    assert tables == ["public.staff", "public.news", "aside.unmapped"]


def test_a_dry_run_prints_changes_and_the_rows_after_them(pipeline):
    source, target, home = pipeline.source, pipeline.target, pipeline.home
    pipeline.create(PEOPLE)
    touch = "DDL INCLUDE MAPPED EVENTACTIONS (SHELL 'touch ran')\n"
    pipeline.add_groups(touch + MAP_ALL, WITH_DDL)
    for statement in [
        "ALTER TABLE people ADD age int; INSERT INTO people VALUES (1, 'ada', 36)",
        "ALTER TABLE people RENAME age TO years; ALTER TABLE people DROP name",
        "ALTER TABLE people RENAME TO staff; UPDATE staff SET years = 37",
        "CREATE TABLE pets (id int PRIMARY KEY, kind text); INSERT INTO pets VALUES (1, 'cat')",
        "ALTER TABLE pets ADD legs int; DELETE FROM pets",
        "DROP TABLE pets",
    ]:
        source.execute(statement)
    home.catch_up("ext1")

    printed = home.run("run", "rep1", "--dry-run").stdout()

    expected = [
        r"ALTER TABLE \S*people.* ADD .*age",
        r"INSERT public.people: id = 1, name = 'ada', age = 36",
        r"RENAME .*years",
        r"UPDATE public.staff: .*years = 37 WHERE id = 1",
        r"CREATE TABLE \S*pets",
        r"INSERT public.pets: id = 1, kind = 'cat'",
        r"ADD .*legs",
        r"DELETE public.pets: WHERE id = 1",
        r"DROP TABLE \S*pets",
    ]
    assert re.search("(?:.|\n)*".join(expected), printed), printed
    assert columns(target) == ["id", "name"] and columns(target, "pets") == []
    assert not (home.path / "ran").exists()
    pipeline.replicate()


def test_a_source_without_schema_changes_refuses_the_parameter(home, sqlite):
    sqlite.execute(PEOPLE)
    lines = ["EXTRACT ext1", f"SOURCEDB {sqlite.url}", "EXTTRAIL ./dirdat/aa", "DDL", "TABLE *;"]
    home.write_parameters("ext1", *lines)
    home.commands(
        f"DBLOGIN SOURCEDB {sqlite.url}",
        "ADD TRANDATA people",
        "ADD EXTRACT ext1, TRANLOG, BEGIN NOW",
        "ADD EXTTRAIL ./dirdat/aa, EXTRACT ext1",
    )
    reason = "does not log schema changes"
    assert reason in home.refusal("ext1")
    assert reason in home.run("check", "dirprm/ext1.prm", "--connect", status=1).output()
