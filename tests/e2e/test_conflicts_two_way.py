"""Two sites that write the same rows, under the same conflict rules."""

import itertools
import random

import psycopg2.errors
import pymysql
import pytest
from pymysql.constants import ER

from conflicting import (
    ADD_UP,
    WritingSites,
    always,
    conflicts_table,
    logged_conflicts,
    newest,
    resolve,
)
from harness.mysql_database import MySqlDatabase
from support import discards

POSTGRES = pytest.param(("source", "target"), id="postgresql", marks=pytest.mark.all_versions)
MYSQL = pytest.param(("mysql_source", "mysql_target"), id="mysql", marks=pytest.mark.mysql)
MIXED = pytest.param(("source", "sqlite"), id="postgresql-sqlite")
KEYS = 6


@pytest.fixture
def fixtures():
    return "source", "target"


@pytest.fixture
def sites(request, fixtures, home):
    a, b = map(request.getfixturevalue, fixtures)
    return WritingSites(home, a=a, b=b)


def write_until_done(database, statement):
    """As an application must, since it can deadlock with a Replicat."""
    while True:
        try:
            return database.execute(statement)
        except psycopg2.errors.DeadlockDetected:
            pass
        except pymysql.OperationalError as error:
            if error.args[0] != ER.LOCK_DEADLOCK:
                raise


def write_at_random(database, rng, note):
    """Returns what it has added to the counters."""
    key, units, kind = rng.randrange(KEYS), rng.randint(-5, 9), rng.random()
    if kind < 0.4:
        write_until_done(
            database,
            f"UPDATE counters SET units = units + {units}, version = version + 1, note = '{note}'"
            f" WHERE id = {key}",
        )
        return units
    if kind < 0.8:
        change = f"version = version + 1, note = '{note}'"
        write_until_done(database, f"UPDATE stock SET {change} WHERE id = {key}")
    elif kind < 0.87:
        write_until_done(database, f"DELETE FROM stock WHERE id = {key}")
    else:
        verb, ending = "INSERT", "ON CONFLICT DO NOTHING"
        if isinstance(database, MySqlDatabase):
            verb, ending = "INSERT IGNORE", ""
        # It ranks above every earlier version, as it would with a time.
        row = f"({key}, {note + 1}, {units}, '{note}')"
        write_until_done(database, f"{verb} INTO stock VALUES {row} {ending}")
    return 0


@pytest.mark.parametrize(
    "fixtures, capture",
    [
        pytest.param(POSTGRES.values[0], "", marks=pytest.mark.all_versions),
        pytest.param(MYSQL.values[0], "EXCLUDETAG 00", marks=pytest.mark.mysql),
        (MIXED.values[0], "IGNOREREPLICATES"),
    ],
)
def test_random_writes_and_kills_end_equal_added_up_and_quiet(sites, home, capture):
    sites.join(KEYS, capture=capture, stock=newest(), counters=ADD_UP)
    sites.go_round()
    running = {group: home.start(group) for group in sites.extracts + sites.replicats}
    rng, notes, added = random.Random(1), itertools.count(), 0

    def write(count):
        nonlocal added
        for _ in range(count):
            added += write_at_random(sites[rng.choice("ab")], rng, next(notes))

    def has_moved_since(before):
        write(4)
        return all(now != then for now, then in zip(sites.last_transactions(), before))

    for _ in range(6):
        before = sites.last_transactions()
        home.wait_until(lambda: has_moved_since(before), "changes both ways")
        for group in rng.sample(list(running), 2):
            write(rng.randrange(30))
            running[group].kill()
            write(rng.randrange(30))
            running[group] = home.start(group)
    home.check_processes()
    for process in running.values():
        process.kill()

    sites.agreed_rows()
    assert sum(units for _, _, units, _ in sites.agreed_rows("counters")) == added
    for site, table in itertools.product("ab", ["stock", "counters"]):
        columns = "source_csn, row_key, source_before, source_after"
        logged = list(map(str, logged_conflicts(sites[site], columns, table)))
        assert len(set(logged)) == len(logged) > 0


@pytest.mark.parametrize("fixtures", [POSTGRES, MYSQL])
def test_ties_end_the_same_on_both_sides(sites):
    sites.join(2, plain=newest("USEMAX"), equal=newest("USEMAXEQ"))
    for table in ("plain", "equal"):
        sites.race(
            f"UPDATE {table} SET version = 1, units = id",
            f"UPDATE {table} SET version = 1, units = 1 - id",
        )

    for table in ("plain", "equal"):
        assert sites.agreed_rows(table) == [(0, 1, 1, ""), (1, 1, 1, "")]
        assert logged_conflicts(sites["a"], "decided_by", table) == [("tie",), ("tie",)]


@pytest.mark.parametrize("fixtures", [POSTGRES, MYSQL])
def test_a_ranking_column_that_falls_is_an_error_for_reperror(sites, home):
    sites.join(stock=newest())
    sites.send_round_trip()
    sites["a"].execute("DELETE FROM stock WHERE id = 99; UPDATE stock SET version = 20")
    sites.race("UPDATE stock SET version = 12", "UPDATE stock SET version = 15 WHERE id = 0")
    home.catch_up("ea")

    assert "takes version back from 20 to 12, so USEMAX cannot" in home.refusal("rab")

    sites.change_rules("ab", "MAP", "REPERROR (23000, DISCARD)\nMAP")
    home.catch_up("rab")
    assert sites["b"].value("SELECT version FROM stock") == 20
    assert "takes version back" in discards(home, "rab")


@pytest.mark.parametrize(
    "on_delete, on_missing, survives",
    [
        ("OVERWRITE", "OVERWRITE", True),
        (None, "OVERWRITE", True),
        ("DISCARD", "OVERWRITE", True),
        ("OVERWRITE", "IGNORE", False),
    ],
)
def test_an_update_that_races_a_delete_ends_the_same_on_both_sides(
    sites, on_delete, on_missing, survives
):
    sites.join(stock=newest(on_delete=on_delete, on_missing=on_missing))
    sites.race("DELETE FROM stock", "UPDATE stock SET version = 1")

    assert sites.agreed_rows() == [(0, 1, 0, "")] * survives


@pytest.mark.parametrize("capture", ["", "TRANLOGOPTIONS FILTERTABLE trailgate.checkpoint"])
def test_a_version_that_lost_before_a_delete_is_restored(sites, capture):
    sites.join(capture=capture, stock=newest(on_delete="DISCARD"))
    sites.race("UPDATE stock SET version = 8; DELETE FROM stock", "UPDATE stock SET version = 7")

    assert sites.agreed_rows() == [(0, 7, 0, "")]
    assert logged_conflicts(sites["b"], "conflict, outcome") == [
        ("UPDATEROWEXISTS", "applied"),
        (None, "applied"),
        ("UPDATEROWMISSING", "restored"),
    ]


def test_a_restored_version_is_not_restored_again_once_it_has_been_deleted(sites):
    sites.join(stock=newest(on_delete="DISCARD"))
    sites["a"].execute("UPDATE stock SET version = 8; DELETE FROM stock")
    sites["b"].execute("UPDATE stock SET version = 7")
    sites.carry("ab", "ba", "ab")
    assert sites["b"].column("SELECT version FROM stock") == [7]

    # Its echo brings version 7 once more.
    sites["b"].execute("UPDATE stock SET note = note")
    sites.carry("ba")
    sites["b"].execute("DELETE FROM stock")

    assert sites.agreed_rows() == []


@pytest.mark.parametrize("fixtures", [POSTGRES, MYSQL])
def test_rules_that_would_keep_a_row_on_one_side_only_stop(sites, home):
    sites.join(stock=newest(on_delete="IGNORE", on_missing="IGNORE"))
    sites.send_round_trip()
    sites.race("DELETE FROM stock WHERE id = 0", "UPDATE stock SET version = 1 WHERE id = 0")
    home.catch_up("ea")

    assert "the row would stay on one side only" in home.refusal("rab")


@pytest.mark.parametrize("fixtures", [MIXED])
def test_such_a_conflict_before_anything_has_come_back_stops_afterwards(sites, home):
    sites.join(stock=newest(on_delete="IGNORE", on_missing="IGNORE"))
    sites.race("DELETE FROM stock", "UPDATE stock SET version = 1")
    sites.carry("ba", "ab")
    home.catch_up("eb")

    assert "turns out to be replicated both ways" in home.refusal("rba")

    assert logged_conflicts(sites["a"], "decided_by, row_key") == [("doubt", {"id": "0"})]
    sites["a"].execute(f"DELETE FROM {conflicts_table(sites['a'])} WHERE decided_by = 'doubt'")
    home.catch_up("rba")


RACES = {
    "updates": ("UPDATE stock SET note = 'a'", "UPDATE stock SET note = 'b'"),
    "inserts": [f"INSERT INTO stock VALUES (7, 0, 0, '{site}')" for site in "ab"],
    "delete": ("DELETE FROM stock WHERE id = 0", "UPDATE stock SET note = 'b' WHERE id = 0"),
}


@pytest.mark.parametrize(
    "fixtures, method, race",
    [
        (MIXED.values[0], "OVERWRITE", "inserts"),
        (MIXED.values[0], "OVERWRITE", "delete"),
        (POSTGRES.values[0], "IGNORE", "updates"),
        pytest.param(MYSQL.values[0], "OVERWRITE", "updates", marks=pytest.mark.mysql),
    ],
)
def test_the_same_winner_on_both_sides_stops_until_one_yields(sites, home, method, race):
    sites.join(capture="IGNOREREPLICATES", stock=always(method))
    sites.race(*RACES[race])
    home.catch_up("ea", "eb")
    home.catch_up("rab", "rba", "ea")

    for _ in range(2):
        assert f"both sides have {method}" in home.refusal("rab")

    sites.change_rules("ab", method, "IGNORE" if method == "OVERWRITE" else "OVERWRITE")
    sites["b"].execute(f"DELETE FROM {conflicts_table(sites['b'])}")
    home.catch_up("rab")


def test_a_conflict_stops_before_it_is_written_if_the_other_rules_are_known(sites, home):
    sites.join(stock=always("OVERWRITE"))
    sites["b"].execute("INSERT INTO stock VALUES (9, 0, 0, 'no conflict')")
    sites.carry("ba")
    for site in "ab":
        sites[site].execute(f"UPDATE stock SET note = '{site}' WHERE id = 0")
    home.catch_up("ea")

    assert "both sides have OVERWRITE" in home.refusal("rab")
    assert sites["b"].value("SELECT note FROM stock WHERE id = 0") == "b"


def test_one_side_may_always_win(sites):
    sites.join(2, stock=always("OVERWRITE"))
    sites.change_rules("ba", "OVERWRITE", "IGNORE")
    for race in RACES.values():
        sites.race(*race)
    sites["b"].execute("INSERT INTO stock VALUES (9, 0, 0, 'b')")

    assert sites.agreed_rows() == [(1, 0, 0, "a"), (7, 0, 0, "a"), (9, 0, 0, "b")]


def test_an_update_that_changes_nothing_does_not_undo_a_delete(sites):
    sites.join(stock=newest(on_delete="DISCARD"))
    sites.race("DELETE FROM stock", "UPDATE stock SET note = note")

    assert sites.agreed_rows() == []


def test_the_same_update_on_both_sides_outlives_a_delete_on_both(sites):
    sites.join(stock=newest(on_delete="DISCARD"))
    sites.race("UPDATE stock SET version = 1; DELETE FROM stock", "UPDATE stock SET version = 1")

    assert sites.agreed_rows() == [(0, 1, 0, "")]


def test_a_winning_delete_that_may_have_removed_a_new_row_stops(sites, home):
    sites.join(stock=newest(on_missing="IGNORE"))
    sites.race("DELETE FROM stock", "DELETE FROM stock; INSERT INTO stock VALUES (0, 1, 0, 'new')")
    sites["b"].execute("UPDATE stock SET version = 2")
    sites.carry("ba")
    sites["a"].execute("UPDATE stock SET version = 3")
    home.catch_up("ea")

    assert "deleted and inserted again" in home.refusal("rab")


def test_versions_that_a_partial_comparison_would_miss_are_restored(sites):
    compared = "COMPARECOLS (ON UPDATE KEYINCLUDING (version), ON DELETE KEYINCLUDING (version))"
    rules = f"{compared}, {newest(on_delete='DISCARD')}"
    sites.join(tied=rules, level=rules)
    sites.race("UPDATE tied SET version = 1, note = 'a'", "UPDATE tied SET version = 1, note = 'z'")
    sites.race(
        "UPDATE tied SET version = 2; DELETE FROM tied; DELETE FROM level",
        "UPDATE level SET note = 'z'",
    )

    assert sites.agreed_rows("tied") == [(0, 1, 0, "z")]
    assert sites.agreed_rows("level") == [(0, 0, 0, "z")]


@pytest.mark.parametrize("on_delete", ["", f", {resolve('DELETEROWEXISTS', 'DISCARD')}"])
def test_a_counter_is_not_brought_back_after_a_delete(sites, home, on_delete):
    sites.join(stock=f"{ADD_UP}, {resolve('UPDATEROWMISSING', 'OVERWRITE')}{on_delete}")
    sites.send_round_trip()
    sites.race("UPDATE stock SET units = 3, version = 2 WHERE id = 0", "DELETE FROM stock")
    home.catch_up("ea")

    assert "let the delete win" in home.refusal("rab")


def test_a_delete_wins_over_counters_and_its_key_is_not_used_again(sites, home):
    deletes = f"{resolve('UPDATEROWMISSING', 'DISCARD')}, {resolve('DELETEROWEXISTS', 'OVERWRITE')}"
    sites.join(stock=f"{ADD_UP}, {deletes}")
    sites.send_round_trip()
    sites.race("DELETE FROM stock WHERE id = 0", "UPDATE stock SET units = 3 WHERE id = 0")
    sites.carry("ab")
    assert sites["b"].column("SELECT id FROM stock") == [99]

    # b's 3 is still on its way, and would be added to this row on a alone.
    sites["a"].execute("INSERT INTO stock VALUES (0, 0, 0, '')")
    home.catch_up("ea")

    assert "its key has had a conflict and is inserted again" in home.refusal("rab")


def test_a_row_that_is_inserted_again_as_it_was_during_a_race_stops(sites, home):
    sites.join(stock=newest())
    sites.send_round_trip()
    sites.race("DELETE FROM stock; INSERT INTO stock VALUES (0, 0, 0, '')", "DELETE FROM stock")
    home.catch_up("ea")

    assert "the same values again" in home.refusal("rab")


@pytest.mark.parametrize("fixtures", [POSTGRES, MYSQL, MIXED])
def test_a_change_at_the_value_of_a_tie_stops_while_that_is_among_the_latest(sites, home):
    sites.join(stock=newest())
    sites.send_round_trip()
    sites.race(*[f"UPDATE stock SET version = 1, note = '{note}' WHERE id = 0" for note in "zm"])
    sites.carry("ab")
    sites["a"].execute("UPDATE stock SET note = 'a' WHERE id = 0")
    home.catch_up("ea")
    assert "leaves version = 1, where the two sides have tied" in home.refusal("rab")

    sites["b"].execute(f"INSERT INTO {conflicts_table(sites['b'])} (id) VALUES (1000000)")

    home.catch_up("rab")
    assert sites["b"].value("SELECT note FROM stock WHERE id = 0") == "a"
