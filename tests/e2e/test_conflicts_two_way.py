"""Two sites that write the same rows, under the same conflict rules."""

import itertools
import random

import pytest

from conflicting import STOCK, logged_conflicts, resolve, schema_of
from harness.database import Database
from harness.mysql_database import MySqlDatabase
from sites import Sites, every_table
from support import discards

POSTGRES = pytest.param(("source", "target"), id="postgresql", marks=pytest.mark.all_versions)
MYSQL = pytest.param(("mysql_source", "mysql_target"), id="mysql", marks=pytest.mark.mysql)
MIXED = pytest.param(("source", "sqlite"), id="postgresql-sqlite")
KEYS = 6


def newest(method="USEMAX", on_delete="OVERWRITE", on_missing="OVERWRITE"):
    return ", ".join(
        [
            resolve("INSERTROWEXISTS", f"{method} (version)"),
            resolve("UPDATEROWEXISTS", f"{method} (version)"),
            resolve("UPDATEROWMISSING", on_missing),
            *([resolve("DELETEROWEXISTS", on_delete)] if on_delete else []),
            resolve("DELETEROWMISSING", "IGNORE"),
        ]
    )


ADD_UP = resolve("UPDATEROWEXISTS", "sums, USEDELTA, COLS (units)", "USEMAX (version)")


@pytest.fixture
def fixtures():
    return "source", "target"


@pytest.fixture
def sites(request, fixtures, home):
    a, b = map(request.getfixturevalue, fixtures)
    return Sites(home, a=a, b=b)


def pair_up(sites, rows, capture="", **rules):
    for table in rules:
        values = ", ".join(f"({key}, 0, 0, '')" for key in range(rows))
        sites.create(STOCK.format(table), f"INSERT INTO {table} VALUES {values}")
    for site in "ab":
        if isinstance(sites[site], Database):
            login = f"DBLOGIN SOURCEDB {sites[site].url}"
            sites.home.commands(login, f"ADD TRANDATA {every_table(sites[site])} ALLCOLS")
        sites.capture(site, capture)
    for link in ("ab", "ba"):
        source, target = (schema_of(sites[site]) for site in link)
        maps = [f"MAP {source}.{t}, TARGET {target}.{t}, {rule};" for t, rule in rules.items()]
        sites.apply(link, maps="\n".join(maps))


def agreed_rows(sites, table):
    sites.settle()
    assert sites["a"].rows(table) == sites["b"].rows(table)
    return sorted(sites["a"].rows(table))


def write_at_random(database, rng, note):
    """Returns what it has added to the counters."""
    key, units, kind = rng.randrange(KEYS), rng.randint(-5, 9), rng.random()
    if kind < 0.4:
        database.execute(
            f"UPDATE counters SET units = units + {units}, version = version + 1, note = '{note}'"
            f" WHERE id = {key}"
        )
        return units
    if kind < 0.8:
        change = f"version = version + 1, note = '{note}'"
        database.execute(f"UPDATE stock SET {change} WHERE id = {key}")
    elif kind < 0.87:
        database.execute(f"DELETE FROM stock WHERE id = {key}")
    else:
        verb, ending = "INSERT", "ON CONFLICT DO NOTHING"
        if isinstance(database, MySqlDatabase):
            verb, ending = "INSERT IGNORE", ""
        database.execute(f"{verb} INTO stock VALUES ({key}, 1, {units}, '{note}') {ending}")
    return 0


@pytest.mark.parametrize("fixtures", [POSTGRES, MYSQL, MIXED])
def test_random_writes_and_kills_end_equal_added_up_and_quiet(sites, home):
    pair_up(sites, KEYS, stock=newest(), counters=ADD_UP)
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

    agreed_rows(sites, "stock")
    assert sum(units for _, _, units, _ in agreed_rows(sites, "counters")) == added
    for site, table in itertools.product("ab", ["stock", "counters"]):
        columns = "source_csn, row_key, source_before, source_after"
        logged = list(map(str, logged_conflicts(sites[site], columns, table)))
        assert len(set(logged)) == len(logged) > 0


@pytest.mark.parametrize("fixtures", [POSTGRES, MYSQL])
def test_ties_end_the_same_on_both_sides(sites):
    pair_up(sites, 2, plain=newest("USEMAX"), equal=newest("USEMAXEQ"))
    for table in ("plain", "equal"):
        sites["a"].execute(f"UPDATE {table} SET version = 1, units = id")
        sites["b"].execute(f"UPDATE {table} SET version = 1, units = 1 - id")

    for table in ("plain", "equal"):
        assert agreed_rows(sites, table) == [(0, 1, 1, ""), (1, 1, 1, "")]
        assert logged_conflicts(sites["a"], "decided_by", table) == [("tie",), ("tie",)]


@pytest.mark.parametrize("fixtures", [POSTGRES, MYSQL])
def test_a_ranking_column_that_falls_is_an_error_for_reperror(sites, home):
    pair_up(sites, 1, stock=newest())
    sites["a"].execute("UPDATE stock SET version = 20")
    sites["a"].execute("UPDATE stock SET version = 12")
    sites["b"].execute("UPDATE stock SET version = 15")
    home.catch_up("ea")

    assert "takes version back from 20 to 12, so USEMAX cannot" in home.refusal("rab")

    parameters = home.path / "dirprm/rab.prm"
    parameters.write_text(parameters.read_text().replace("MAP", "REPERROR (23000, DISCARD)\nMAP"))
    home.catch_up("rab")
    assert sites["b"].value("SELECT version FROM stock") == 20
    assert "takes version back" in discards(home, "rab")


def test_a_change_at_the_value_of_an_earlier_tie_stops_even_after_a_restart(sites, home):
    pair_up(sites, 1, stock=newest())
    sites["a"].execute("UPDATE stock SET version = 1, note = 'z'")
    sites["b"].execute("UPDATE stock SET version = 1, note = 'm'")
    sites.carry("ab")
    sites["a"].execute("UPDATE stock SET note = 'a'")
    home.catch_up("ea")

    assert "leaves version = 1, where the two sides have tied" in home.refusal("rab")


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
    pair_up(sites, 1, stock=newest(on_delete=on_delete, on_missing=on_missing))
    sites["a"].execute("DELETE FROM stock")
    sites["b"].execute("UPDATE stock SET version = 1")

    assert agreed_rows(sites, "stock") == [(0, 1, 0, "")] * survives


def test_a_version_that_lost_before_a_delete_is_restored(sites):
    pair_up(sites, 1, stock=newest(on_delete="DISCARD"))
    sites["a"].execute("UPDATE stock SET version = 8; DELETE FROM stock")
    sites["b"].execute("UPDATE stock SET version = 7")

    assert agreed_rows(sites, "stock") == [(0, 7, 0, "")]
    assert logged_conflicts(sites["b"], "outcome") == [("applied",), ("restored",)]


@pytest.mark.parametrize(
    "fixtures, capture, method",
    [
        (POSTGRES.values[0], "", "IGNORE"),
        pytest.param(MYSQL.values[0], "IGNOREREPLICATES", "OVERWRITE", marks=pytest.mark.mysql),
    ],
)
def test_rules_that_would_keep_a_row_on_one_side_only_stop(sites, home, capture, method):
    pair_up(sites, 1, capture, stock=newest(on_delete=method, on_missing=method))
    sites["a"].execute("DELETE FROM stock")
    sites["b"].execute("UPDATE stock SET version = 1")
    home.catch_up("ea", "eb")

    for replicat in sites.replicats:
        assert "the row would stay on one side only" in home.refusal(replicat)
