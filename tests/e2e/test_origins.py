"""Second paths, the parameters that choose by origin, and who may mark a change."""

import psycopg2.errors
import pytest

from harness.pipeline import CAPTURE_ALL
from sites import EVENTS, Sites


@pytest.fixture
def three(home, source, target, new_database, target_server):
    sites = Sites(home, a=source, b=target, c=new_database(target_server))
    sites.create(EVENTS)
    return sites


@pytest.mark.parametrize(
    "engine", ["source", "sqlite", pytest.param("mysql_target", marks=pytest.mark.mysql)]
)
def test_a_second_path_stops_until_a_parameter_settles_it(
    request, home, new_database, target_server, target, engine
):
    sites = Sites(home, a=new_database(target_server), b=target, c=request.getfixturevalue(engine))
    sites.create(EVENTS)
    sites.link("ab", "ac", "bc")
    sites.write_event("b")
    sites.write_event("a")
    sites.carry("ab", "ac")
    home.catch_up("eb")

    error = home.refusal("rbc")

    assert "second path" in error and "write IGNOREREPLICATES above that MAP of RBC" in error
    assert sites.events("c") == "ab"
    sites.write_replicat("bc", "IGNOREREPLICATES")
    sites.write_event("b")
    sites.carry("bc")
    assert sites.events("c") == "abb"


def test_a_load_takes_every_row_whoever_wrote_it(home, source, sqlite):
    sites = Sites(home, a=source, b=sqlite)
    sites.create(EVENTS)
    sites.write_event("a")
    sites.capture("a")
    sites.apply("ab", "IGNOREAPPLOPS")

    home.commands("RELOAD TABLE events, REPLICAT rab")
    sites.write_event("a")
    sites.carry("ab")

    assert sites.events("b") == "a"


def test_the_direct_path_may_be_the_second(home, three):
    three.link("ab", "ac", "bc")
    three.write_event("a")
    three.carry("ab", "bc")

    assert "write IGNOREREPLICATES above that MAP of RBC" in home.refusal("rac")

    three.write_replicat("ac", "GETREPLICATES")
    three.carry("ac")
    assert three.events("c") == "aa"


def test_each_parameter_chooses_the_changes_that_it_names(home, three):
    """One trail for each, from a Replicat's change, an application's, and a batch job's."""
    expected = {
        "": "abc",
        "IGNOREREPLICATES": "bc",
        "IGNOREAPPLOPS": "a",
        "TRANLOGOPTIONS EXCLUDETAG 0935": "bc",
        "EXCLUDETAG +": "bc",
        "EXCLUDETAG 00": "abc",
        "TRANLOGOPTIONS FILTERTABLE trailgate.checkpoint": "bc",
        "TRANLOGOPTIONS FILTERTABLE trailgate.checkpoint\nGETREPLICATES": "abc",
        "TRANLOGOPTIONS FILTERTABLE public.jobs": "ab",
    }
    three.create("CREATE TABLE jobs (id integer)")
    three.capture("a")
    three.apply("ab", "DBOPTIONS SETTAG 935")
    three.capture("b")
    three.write_event("a")
    three.carry("ab")
    three.write_event("b")
    three["b"].execute(f"INSERT INTO events VALUES ({ord('c')}, 1); INSERT INTO jobs VALUES (1)")
    home.catch_up("eb")
    login = f"DBLOGIN SOURCEDB {three['b'].url}"
    assert "needs no logging" in home.commands(login, "ADD TRANDATA trailgate.checkpoint ALLCOLS")

    found = {}
    for number, options in enumerate(expected):
        pump, replicat, trail = f"p{number}", f"r{number}", f"./dirdat/p{chr(97 + number)}"
        home.write_parameters(pump, f"EXTRACT {pump}", f"EXTTRAIL {trail}", options, CAPTURE_ALL)
        home.write_parameters(
            replicat,
            f"REPLICAT {replicat}",
            f"TARGETDB {three['c'].url}",
            "MAP public.events, TARGET public.events;",
        )
        home.commands(
            f"ADD EXTRACT {pump}, EXTTRAILSOURCE ./dirdat/tb",
            f"ADD EXTTRAIL {trail}, EXTRACT {pump}",
            f"ADD REPLICAT {replicat}, EXTTRAIL {trail}",
        )
        home.catch_up(pump, replicat)
        found[options] = three.events("c")
        three["c"].execute("TRUNCATE events")

    assert found == expected


def test_an_extract_leaves_out_replicated_schema_changes_when_told(three):
    three.link("ab", capture="DDL INCLUDE MAPPED")
    three.link("bc", capture="DDL INCLUDE ALL\nDDLOPTIONS IGNOREREPLICATES")
    three["a"].execute("CREATE INDEX from_a ON events (site)")
    three["b"].execute("CREATE INDEX from_b ON events (site)")
    three.write_event("a")

    three.go_round()

    indexes = "SELECT indexname FROM pg_indexes WHERE tablename = 'events'"
    assert three["c"].column(indexes) == ["from_b"]
    assert three.events("c") == "a"


@pytest.mark.all_versions
def test_a_pair_needs_no_superuser(home, source, target, ordinary_user):
    a, b = ordinary_user(source, "REPLICATION"), ordinary_user(target, "REPLICATION")
    sites = Sites(home, a=a, b=b)
    sites.create(EVENTS)
    sites.link("ab", "ba")
    sites.write_event("a")
    sites.write_event("b")

    sites.settle()

    assert sites.events("a") == sites.events("b") == "ab"


@pytest.mark.all_versions
def test_an_unmarked_write_to_a_captured_table_is_refused(home, source, target, ordinary_user):
    sites = Sites(home, a=source, b=target)
    sites.create(EVENTS, "GRANT ALL ON events TO PUBLIC")
    sites.link("ba")
    sites.capture("a")
    sites.databases["b"] = writer = ordinary_user(target)
    sites.apply("ab")
    sites.write_event("a")
    home.catch_up("ea")
    grant = f'GRANT INSERT ON trailgate_admin.origin_mark TO "{writer.user}"'

    assert grant in home.refusal("rab")

    target.execute(grant)
    sites.carry("ab", "ba")
    assert sites.events("a") == sites.events("b") == "a"


@pytest.mark.all_versions
def test_an_application_cannot_pass_for_a_replicat(home, source, target, ordinary_user):
    sites = Sites(home, a=source, b=target)
    sites.create(EVENTS, "GRANT ALL ON events TO PUBLIC")
    sites.capture("b", "IGNOREREPLICATES")
    sites.apply("ba")
    application = ordinary_user(target)
    if target.major_version() >= 14:
        target.execute(f"GRANT pg_write_all_data TO {application.user}")

    for forgery in (
        "SELECT trailgate_admin.mark_origin('x/ tag=00')",
        "INSERT INTO trailgate_admin.origin_mark VALUES ('x/ tag=00')",
    ):
        with pytest.raises((psycopg2.errors.InsufficientPrivilege, psycopg2.errors.CheckViolation)):
            application.execute(forgery)
    application.execute("CREATE SCHEMA trailgate; CREATE TABLE trailgate.origin_mark (mark text)")
    target.execute("ALTER PUBLICATION trailgate ADD TABLE trailgate.origin_mark")
    application.execute(
        "SET trailgate.applying = on; INSERT INTO trailgate.origin_mark VALUES ('x/ tag=00');"
        f"INSERT INTO events VALUES ({ord('b')}, 1)"
    )
    sites.carry("ba")

    assert sites.events("a") == "b"


def test_a_mysql_application_cannot_pass_for_a_replicat(home, mysql_source, target):
    sites = Sites(home, a=target, b=mysql_source)
    sites.create(EVENTS)
    mysql_source.execute(
        "CREATE TABLE my_trailgate_mark (session_id bigint, statement_at bigint, mark longtext)"
    )
    sites.capture("b", "IGNOREREPLICATES")
    sites.apply("ba")

    with mysql_source.transaction():
        mysql_source.execute("INSERT INTO my_trailgate_mark VALUES (1, 0, 'x/%zz.% tag=00;;:')")
        sites.write_event("b")
    sites.carry("ba")

    assert sites.events("a") == "b"


def test_marks_of_a_mysql_login_with_one_database_stop_a_loop_unproven(
    home, cleanup, mysql_server, mysql_target, source
):
    login = f"only_{mysql_target.name}"
    mysql_target.execute(f"CREATE USER {login}; GRANT ALL ON {mysql_target.name}.* TO {login}")
    cleanup.callback(mysql_server.admin.execute, f"DROP USER {login}")
    sites = Sites(home, a=source, b=mysql_target)
    sites.create(EVENTS)
    sites.link("ba")
    sites.capture("a")
    sites.databases["b"] = cleanup.enter_context(mysql_target.session(login))
    sites.apply("ab")
    sites.write_event("a")
    sites.write_event("b")
    sites.carry("ab")
    home.catch_up("eb")

    assert "ON trailgate.*" in home.refusal("rba")

    sites.write_replicat("ba", "IGNOREREPLICATES")
    sites.carry("ba")
    assert sites.events("a") == "ab"
