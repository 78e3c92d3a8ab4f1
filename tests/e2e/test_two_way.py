"""Pairs, chains and rings, with no parameter: nothing loops, and nothing is lost."""

import random
import shutil
import threading
import time

import pytest

from harness.database import SqliteDatabase
from sites import EVENTS, STOCK, Sites
from support import warnings_about

POSTGRES = pytest.param("source", "target", id="postgresql", marks=pytest.mark.all_versions)
MYSQL = pytest.param("mysql_source", "mysql_target", id="mysql", marks=pytest.mark.mysql)
MIXED = pytest.param("source", "mysql_target", id="mixed", marks=pytest.mark.mysql)
SQLITE = pytest.param("source", "sqlite", id="sqlite")
DDL = "DDL INCLUDE MAPPED"


def pair_of(request, first, second):
    a, b = request.getfixturevalue(first), request.getfixturevalue(second)
    return Sites(request.getfixturevalue("home"), a=a, b=b)


def keep_writing(sites, site, done, failures):
    """Each site has a row of stock to itself, which counts its events."""
    try:
        with sites[site].session() as session:
            while not done.wait(0.005):
                with session.transaction():
                    session.execute(f"INSERT INTO events VALUES ({ord(site)}, 1)")
                    session.execute(f"UPDATE stock SET amount = amount + 1 WHERE id = {ord(site)}")
    except Exception as failure:
        failures.append(failure)


@pytest.mark.parametrize("first, second", [POSTGRES, MYSQL, MIXED, SQLITE])
def test_a_pair_that_is_killed_under_writes_ends_equal_and_quiet(request, home, first, second):
    sites = pair_of(request, first, second)
    sites.create(EVENTS, STOCK, f"INSERT INTO stock VALUES ({ord('a')}, 0), ({ord('b')}, 0)")
    sites.link("ab", "ba")
    running = {group: home.start(group) for group in sites.extracts + sites.replicats}
    rng, done, failures = random.Random(1), threading.Event(), []
    writers = [
        threading.Thread(target=keep_writing, args=(sites, site, done, failures)) for site in "ab"
    ]

    def arrived():
        return sites.events("b").count("a"), sites.events("a").count("b")

    for writer in writers:
        writer.start()
    try:
        for _ in range(4):
            before = arrived()
            home.wait_until(lambda: all(map(int.__gt__, arrived(), before)), "changes both ways")
            for group in rng.choices(list(running), k=3):
                time.sleep(rng.uniform(0, 0.05))
                home.check_processes()
                running[group].kill()
                running[group] = home.start(group)
    finally:
        done.set()
        for writer in writers:
            writer.join()
    for process in running.values():
        process.kill()

    assert not failures
    sites.settle()
    assert sites["a"].rows("stock") == sites["b"].rows("stock")
    assert not warnings_about(home, "rba", "stock")
    counted = sites["a"].query("SELECT id, amount FROM stock ORDER BY id")
    assert sites.events("a") == sites.events("b") == "".join(chr(id) * n for id, n in counted)


@pytest.mark.parametrize(
    "links",
    [["ab", "bc"], ["ab", "bc", "ca"], ["ab", "bc", "cb", "ba"]],
    ids=["chain", "ring", "two-way chain"],
)
def test_three_databases_get_everything_once(home, source, mysql_source, target, links):
    sites = Sites(home, a=source, b=mysql_source, c=target)
    sites.create(EVENTS)
    sites.link(*links)
    for site in "abc":
        sites.write_event(site)

    sites.settle()

    expected = ["a", "ab", "abc"] if len(links) == 2 else ["abc"] * 3
    assert [sites.events(site) for site in "abc"] == expected


def test_one_target_transaction_keeps_the_origins_of_its_parts(
    home, source, target, new_database, target_server
):
    sites = Sites(home, a=source, b=target, c=new_database(target_server))
    sites.create(STOCK)
    sites.link("ab", "bc", "ca")
    source.execute("INSERT INTO stock VALUES (1, 1)")
    sites.carry("ab")
    target.execute("UPDATE stock SET amount = 2")

    # Folded into one insert, these would be lost to the first site, or be a duplicate there.
    sites.carry("bc", "ca")

    assert source.query("SELECT * FROM stock") == [(1, 2)]


@pytest.mark.parametrize(
    "engine", ["source", pytest.param("mysql_source", marks=pytest.mark.mysql)]
)
def test_tables_of_one_database_feed_each_other(request, home, engine):
    database = request.getfixturevalue(engine)
    for table in ("one", "two", "three"):
        database.execute(STOCK.replace("stock", table))
    sites = Sites(home, a=database)
    sites.capture("a")
    sites.apply("aa", maps="MAP one, TARGET two; MAP two, TARGET three; MAP three, TARGET one;")
    database.execute("INSERT INTO one VALUES (1, 1)")
    database.execute("INSERT INTO two VALUES (2, 2)")

    sites.carry("aa")
    sites.settle()

    for table in ("one", "two", "three"):
        assert database.query(f"SELECT id FROM {table} ORDER BY 1") == [(1,), (2,)]


@pytest.mark.parametrize("first, second", [POSTGRES, MYSQL, MIXED])
def test_schema_changes_go_both_ways_once(request, first, second):
    sites = pair_of(request, first, second)
    a, b = sites["a"], sites["b"]
    sites.create(EVENTS)
    sites.link("ab", "ba", capture=DDL)
    a.execute(STOCK)
    a.execute("INSERT INTO stock VALUES (1, 1)")
    b.execute("ALTER TABLE events ADD COLUMN note varchar(10)")
    b.execute("INSERT INTO events VALUES (1, 1, 'from b')")
    sites.carry("ab", "ba")
    b.execute("ALTER TABLE stock RENAME TO goods")
    b.execute("INSERT INTO goods VALUES (2, 2)")
    a.execute("TRUNCATE events")
    a.execute("INSERT INTO events VALUES (2, 2, 'from a')")

    sites.settle()

    for database in (a, b):
        assert database.tables() == ["events", "goods"]
        assert database.query("SELECT id FROM goods ORDER BY 1") == [(1,), (2,)]
        assert database.column("SELECT note FROM events") == ["from a"]


def test_a_label_that_is_added_and_renamed_does_not_come_back(home, source, target):
    sites = Sites(home, a=source, b=target)
    sites.create("CREATE TYPE mood AS ENUM ('calm'); CREATE TABLE diary (day mood)")
    sites.link("ab", "ba", capture=DDL)
    source.execute("ALTER TYPE mood ADD VALUE 'glad'")
    source.execute("ALTER TYPE mood RENAME VALUE 'glad' TO 'happy'")

    sites.carry("ab", "ba")

    for database in (source, target):
        assert database.value("SELECT enum_range(NULL::mood)::text") == "{calm,happy}"


def test_a_sqlite_table_that_replicat_rebuilds_is_not_sent_back(home, source, sqlite):
    sites = Sites(home, a=source, b=sqlite)
    sites.create(STOCK)
    sites.link("ab", capture=DDL)
    sites.link("ba")
    source.execute("INSERT INTO stock VALUES (1, 1); ALTER TABLE stock ALTER amount SET NOT NULL")
    source.execute("CREATE UNIQUE INDEX ON stock (amount); INSERT INTO stock VALUES (2, 2)")
    sqlite.execute("INSERT INTO stock VALUES (3, 3)")
    sites.carry("ab")
    source.execute("INSERT INTO stock VALUES (4, 4)")
    sqlite.execute("INSERT INTO stock VALUES (5, 5)")

    sites.carry("ba", "ab")

    assert source.rows("stock") == sqlite.rows("stock") and source.count("stock") == 5
    assert not warnings_about(home, "rba", "stock")


def test_every_connection_of_a_parallel_replicat_marks(home, source, target):
    sites = Sites(home, a=source, b=target)
    sites.create(STOCK)
    sites.link("ba")
    sites.capture("a")
    sites.apply("ab", "APPLY_PARALLELISM 4")
    for first in range(0, 60_000, 2000):
        source.execute(f"INSERT INTO stock SELECT generate_series({first}, {first + 1999})")

    sites.carry("ab", "ba")

    assert source.digest("stock") == target.digest("stock")


@pytest.mark.mysql
def test_a_statement_keeps_its_mark_across_a_restart_of_the_extract(
    home, cleanup, mysql_source, mysql_target
):
    sites = Sites(home, a=mysql_source, b=mysql_target)
    sites.create(STOCK)
    sites.link("ab", "ba", capture=DDL)
    mysql_source.execute("ALTER TABLE stock ADD COLUMN note text")
    home.catch_up("ea")
    is_waiting = "SELECT count(*) FROM information_schema.PROCESSLIST WHERE INFO LIKE 'ALTER%'"
    reader = cleanup.enter_context(mysql_target.session())

    with reader.transaction():
        reader.count("stock")
        replicat = home.start_catching_up("rab")
        home.wait_until(lambda: mysql_target.value(is_waiting), "the ALTER to wait")
        home.catch_up("eb")
    replicat.expect_exit(0)

    sites.settle()
    assert len(mysql_source.query("SHOW COLUMNS FROM stock")) == 3


@pytest.mark.parametrize("first, second", [POSTGRES, MYSQL, SQLITE])
def test_loads_and_repairs_are_not_sent_back(request, home, first, second):
    sites = pair_of(request, first, second)
    a, b = sites["a"], sites["b"]
    sites.create(EVENTS, STOCK)
    sites.write_event("a")
    a.execute("INSERT INTO stock VALUES (1, 1)")
    b.execute("INSERT INTO stock VALUES (2, 2)")
    sites.write_event("b")
    sites.link("ab", "ba", capture="" if second == "sqlite" else DDL)

    home.commands("RELOAD TABLE events, REPLICAT rab")
    home.run("verify", "rab", "--repair")
    sites.settle()

    assert sites.events("a") == sites.events("b") == "a"
    assert a.query("SELECT * FROM stock") == b.query("SELECT * FROM stock") == [(1, 1)]
    home.run("verify", "rba")


def test_a_running_sync_becomes_a_pair(home, source, target):
    source.execute(EVENTS)
    sites = Sites(home, a=source, b=target)
    home.run("sync", source.url, target.url, "--until-caught-up")
    home.start("ext1")
    home.start("rep1")
    sites.write_event("a")
    home.wait_until(lambda: sites.events("b") == "a", "the first event")

    sites.link("ba", capture=DDL)
    sites.write_event("a")
    target.execute(f"{STOCK}; INSERT INTO stock VALUES (1, 1)")
    home.wait_until(lambda: sites.events("b") == "aa", "the second event")
    sites.carry("ba")
    source.execute("INSERT INTO stock VALUES (2, 2)")
    home.wait_until(lambda: target.count("stock") == 2, "a row of the new table")
    sites.carry("ba")

    assert sites.events("a") == "aa"
    assert source.rows("stock") == target.rows("stock")
    assert not warnings_about(home, "rep1", "load")
    # Without the way back, the Replicat goes on unmarked.
    home.run("teardown", "rba")
    sites.write_event("a")
    home.wait_until(lambda: sites.events("b") == "aaa", "an event after the teardown")


def test_a_change_does_not_return_to_another_table_unless_asked(home, source, target):
    sites = Sites(home, a=source, b=target)
    sites.create(EVENTS, EVENTS.replace("events", "kept"), EVENTS.replace("events", "asked"))
    sites.link("ab")
    sites.capture("b")
    sites.apply("ba", maps="MAP events, TARGET kept;\nGETREPLICATES\nMAP events, TARGET asked;")
    sites.write_event("a")

    sites.carry("ab", "ba")

    assert (source.count("kept"), source.count("asked")) == (0, 1)
    assert "GETREPLICATES" in warnings_about(home, "rba", "public.kept")[0]


def test_a_copy_of_a_file_is_another_site(home, target):
    original = SqliteDatabase(home.path / "original.db")
    original.execute(EVENTS)
    target.execute(EVENTS)
    shutil.copy(original.path, home.path / "clone.db")
    sites = Sites(home, a=original, b=target, c=SqliteDatabase(home.path / "clone.db"))
    sites.link("ab", "bc")
    sites.write_event("a")

    sites.carry("ab", "bc")

    assert sites.events("c") == "a"


def test_a_copy_of_a_database_is_another_site(home, source, target, source_server, cleanup):
    sites = Sites(home, a=source, b=target)
    sites.create(EVENTS)
    sites.link("ab", "ba")
    sites.go_round()
    source_server.disconnect_all(source)
    clone = source_server.create_database(f"{source.name}_clone", f"TEMPLATE {source.name}")
    cleanup.callback(source_server.drop_database, clone)
    sites.databases["c"] = clone
    sites.apply("bc")
    sites.write_event("a")

    sites.carry("ab", "bc", "ba")

    assert sites.events("c") == sites.events("a") == "a"
