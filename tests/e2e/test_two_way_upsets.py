"""What may befall a pair: rebuilt tables, restarts, copies and failovers."""

import shutil
import time

import pytest

from harness.mysql_server import MySqlServer
from harness.server import FAST, Server
from sites import EVENTS, STOCK, Sites

DDL = "DDL INCLUDE MAPPED"
REBUILD = (
    STOCK.replace("stock", "fresh"),
    "INSERT INTO fresh SELECT * FROM stock",
    "DROP TABLE stock",
    "ALTER TABLE fresh RENAME TO stock",
)


def rebuild_stock(database):
    with database.transaction():
        for statement in REBUILD:
            database.execute(statement)


@pytest.mark.parametrize(
    "engine", ["source", pytest.param("mysql_source", marks=pytest.mark.mysql)]
)
def test_a_rebuilt_sqlite_table_does_not_wipe_out_the_other_side(request, home, sqlite, engine):
    other = request.getfixturevalue(engine)
    sites = Sites(home, a=other, b=sqlite)
    sites.create(STOCK)
    sites.link("ab", "ba")
    other.execute("INSERT INTO stock VALUES (1, 1)")
    sites.go_round()
    rebuild_stock(sqlite)
    sqlite.execute("INSERT INTO stock VALUES (2, 2)")
    other.execute("INSERT INTO stock VALUES (3, 3)")
    home.catch_up("eb")

    assert "RELOAD TABLE main.stock, REPLICAT RBA" in home.refusal("rba")

    assert other.column("SELECT id FROM stock ORDER BY 1") == [1, 3]
    sites.carry("ab")
    home.commands("RELOAD TABLE main.stock, REPLICAT RBA")
    sqlite.execute("INSERT INTO stock VALUES (4, 4)")
    sites.settle()
    for database in (other, sqlite):
        assert database.column("SELECT id FROM stock ORDER BY 1") == [1, 2, 3, 4]


def test_a_rebuilt_sqlite_table_goes_down_a_chain(home, source, sqlite, target):
    sites = Sites(home, a=source, b=sqlite, c=target)
    sites.create(STOCK)
    sites.link("ab")
    sites.link("bc", capture="IGNOREREPLICATES")
    sites.go_round()
    rebuild_stock(sqlite)
    sqlite.execute("INSERT INTO stock VALUES (1, 1)")

    sites.go_round()

    assert target.query("SELECT * FROM stock") == [(1, 1)]


def test_values_that_sqlite_makes_up_for_do_not_undo_later_ones(home, source, sqlite):
    sites = Sites(home, a=source, b=sqlite)
    sites.create(STOCK)
    sites.link("ab", "ba")
    sites.go_round()
    sites.create("ALTER TABLE stock ADD COLUMN note text")
    source.execute("INSERT INTO stock VALUES (1, 1, 'early')")
    sites.carry("ab")
    source.execute("UPDATE stock SET note = 'late'")

    sites.carry("ba", "ab")

    assert source.column("SELECT note FROM stock") == ["late"]
    assert sqlite.column("SELECT note FROM stock") == ["late"]


@pytest.mark.parametrize(
    "first, second",
    [("source", "target"), pytest.param("mysql_source", "mysql_target", marks=pytest.mark.mysql)],
)
def test_a_column_that_is_added_for_a_load_is_not_sent_back(request, home, first, second):
    a, b = request.getfixturevalue(first), request.getfixturevalue(second)
    sites = Sites(home, a=a, b=b)
    sites.create(STOCK)
    sites.capture("a")
    sites.apply("ab", "ADDNEWCOLUMNS")
    sites.link("ba", capture=DDL)
    home.commands("RELOAD TABLE stock, REPLICAT rab")
    sites.go_round()
    a.execute("ALTER TABLE stock ADD COLUMN note text")
    a.execute("INSERT INTO stock VALUES (1, 1, 'new')")

    home.commands("RELOAD TABLE stock, REPLICAT rab")
    sites.settle()

    assert a.query("SELECT * FROM stock") == b.query("SELECT * FROM stock") == [(1, 1, "new")]


@pytest.mark.all_versions
def test_a_new_label_goes_quiet(home, source, target):
    sites = Sites(home, a=source, b=target)
    sites.create("CREATE TYPE mood AS ENUM ('calm'); CREATE TABLE diary (day mood)")
    sites.link("ab", "ba", capture=DDL)
    source.execute("ALTER TYPE mood ADD VALUE 'glad'")
    source.execute("INSERT INTO diary VALUES ('glad')")

    sites.settle()

    assert source.query("SELECT * FROM diary") == target.query("SELECT * FROM diary") == [("glad",)]


def test_what_a_standalone_statement_writes_crosses_once(home, source, target):
    sites = Sites(home, a=source, b=target)
    sites.create(EVENTS)
    sites.link("ab", "ba")
    sites.write_replicat("ab", f"SQLEXEC 'INSERT INTO events VALUES ({ord('b')}, 1)'")
    sites.carry("ab")
    sites.write_replicat("ab")

    sites.settle()

    assert sites.events("a") == sites.events("b") == "b"


@pytest.mark.parametrize("engine", ["postgresql", "mariadb"])
def test_a_restarted_server_is_the_same_site_or_the_replicat_asks(home, target, engine):
    with MySqlServer() if engine == "mariadb" else Server({"fsync": "off"}) as server:
        source = server.create_database("shop")
        sites = Sites(home, a=source, b=target)
        sites.create(EVENTS)
        sites.link("ab", "ba")

        def write_and_restart():
            sites.write_event("a")
            sites.carry("ab")
            with server.stopped(FAST):
                source.close()
                if engine == "mariadb":
                    # It tells its start only to the second.
                    time.sleep(1)

        write_and_restart()
        sites.carry("ba")
        assert sites.events("a") == "a"

        # Without the home's record, a run between two that it has met could be a copy's.
        write_and_restart()
        write_and_restart()
        shutil.rmtree(home.path / "dirchk/sites")
        home.catch_up("eb")
        assert "cluster_name" in home.refusal("rba")
        sites.write_replicat("ba", "IGNOREREPLICATES")
        sites.carry("ba")
        assert sites.events("a") == "aaa"


def test_a_promoted_standby_does_not_get_its_own_changes_back(home, target):
    with Server({"fsync": "off"}) as server:
        source = server.create_database("shop")
        sites = Sites(home, a=source, b=target)
        sites.create(EVENTS)
        sites.link("ab", "ba")
        sites.go_round()
        sites.write_event("a")
        sites.carry("ab")
        sites.write_event("b")

        source.close()
        server.fail_over()
        assert source.value("SELECT pg_walfile_name(pg_current_wal_lsn())").startswith("00000002")
        sites.write_event("a")
        sites.settle()

        assert sites.events("a") == sites.events("b") == "aab"
