"""Two sites that write the same rows, under the same conflict rules."""

import itertools
import random

import pytest

from conflicting import STOCK, logged_conflicts, resolve, schema_of
from harness.database import Database
from harness.mysql_database import MySqlDatabase
from sites import Sites, checkpoint_table, every_table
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


def always(method):
    conflicts = ["INSERTROWEXISTS", "UPDATEROWEXISTS", "UPDATEROWMISSING", "DELETEROWEXISTS"]
    return ", ".join(resolve(conflict, method) for conflict in conflicts)


def change_rules(sites, link, old, new):
    parameters = sites.home.path / f"dirprm/r{link}.prm"
    parameters.write_text(parameters.read_text().replace(old, new))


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
    pair_up(sites, 1, stock=always(method))
    for site, change in zip("ab", RACES[race]):
        sites[site].execute(change)
    # Under IGNORE, only a change that is applied shows the other side's rules.
    sites["b"].execute("INSERT INTO stock VALUES (9, 0, 0, 'no conflict')")
    home.catch_up("ea", "eb")
    home.catch_up("rab", "rba", "ea")

    for _ in range(2):
        assert f"both sides have {method}" in home.refusal("rab")

    change_rules(sites, "ab", method, "IGNORE" if method == "OVERWRITE" else "OVERWRITE")
    home.catch_up("rab")


def test_a_conflict_stops_before_it_is_written_if_the_other_rules_are_known(sites, home):
    pair_up(sites, 1, stock=always("OVERWRITE"))
    sites["b"].execute("INSERT INTO stock VALUES (9, 0, 0, 'no conflict')")
    sites.settle()
    sites["b"].execute("UPDATE stock SET note = 'b' WHERE id = 9")
    sites.carry("ba")
    for site in "ab":
        sites[site].execute(f"UPDATE stock SET note = '{site}' WHERE id = 0")
    home.catch_up("ea")

    assert "both sides have OVERWRITE" in home.refusal("rab")
    assert sites["b"].value("SELECT note FROM stock WHERE id = 0") == "b"


def test_one_side_may_always_win(sites):
    pair_up(sites, 2, stock=always("OVERWRITE"))
    change_rules(sites, "ba", "OVERWRITE", "IGNORE")
    for race in RACES.values():
        for site, change in zip("ab", race):
            sites[site].execute(change)
    sites["b"].execute("INSERT INTO stock VALUES (9, 0, 0, 'b')")

    assert agreed_rows(sites, "stock") == [(1, 0, 0, "a"), (7, 0, 0, "a"), (9, 0, 0, "b")]


def test_an_update_that_changes_nothing_does_not_undo_a_delete(sites):
    pair_up(sites, 1, stock=newest(on_delete="DISCARD"))
    sites["a"].execute("DELETE FROM stock")
    sites["b"].execute("UPDATE stock SET note = note")

    assert agreed_rows(sites, "stock") == []


def test_the_same_update_on_both_sides_outlives_a_delete_on_both(sites):
    pair_up(sites, 1, stock=newest(on_delete="DISCARD"))
    sites["a"].execute("UPDATE stock SET version = 1; DELETE FROM stock")
    sites["b"].execute("UPDATE stock SET version = 1")

    assert agreed_rows(sites, "stock") == [(0, 1, 0, "")]


def test_a_winning_delete_that_may_have_removed_a_new_row_stops(sites, home):
    pair_up(sites, 1, stock=newest(on_missing="IGNORE"))
    sites["a"].execute("DELETE FROM stock")
    sites["b"].execute("DELETE FROM stock; INSERT INTO stock VALUES (0, 1, 0, 'new')")
    sites["b"].execute("UPDATE stock SET version = 2")
    sites.carry("ba")
    sites["a"].execute("UPDATE stock SET version = 3")
    home.catch_up("ea")

    assert "deleted and inserted again" in home.refusal("rab")


def test_versions_that_a_partial_comparison_would_miss_are_restored(sites):
    compared = "COMPARECOLS (ON UPDATE KEYINCLUDING (version), ON DELETE KEYINCLUDING (version))"
    rules = f"{compared}, {newest(on_delete='DISCARD')}"
    pair_up(sites, 1, tied=rules, level=rules)
    sites["a"].execute("UPDATE tied SET version = 1, note = 'a'")
    sites["b"].execute("UPDATE tied SET version = 1, note = 'z'")
    sites["a"].execute("UPDATE tied SET version = 2; DELETE FROM tied; DELETE FROM level")
    sites["b"].execute("UPDATE level SET note = 'z'")

    assert agreed_rows(sites, "tied") == [(0, 1, 0, "z")]
    assert agreed_rows(sites, "level") == [(0, 0, 0, "z")]


@pytest.mark.parametrize("on_delete", ["", f", {resolve('DELETEROWEXISTS', 'DISCARD')}"])
def test_a_counter_is_not_brought_back_after_a_delete(sites, home, on_delete):
    pair_up(sites, 1, stock=f"{ADD_UP}, {resolve('UPDATEROWMISSING', 'OVERWRITE')}{on_delete}")
    sites["a"].execute("UPDATE stock SET units = 5, version = 1; DELETE FROM stock")
    sites["b"].execute("UPDATE stock SET units = 3, version = 2")
    home.catch_up("eb")

    assert "let the delete win" in home.refusal("rba")


def test_a_delete_wins_over_counters(sites):
    deletes = f"{resolve('UPDATEROWMISSING', 'DISCARD')}, {resolve('DELETEROWEXISTS', 'OVERWRITE')}"
    pair_up(sites, 1, stock=f"{ADD_UP}, {deletes}")
    sites["a"].execute("UPDATE stock SET units = 5, version = 1; DELETE FROM stock")
    sites["b"].execute("UPDATE stock SET units = 3, version = 2")

    assert agreed_rows(sites, "stock") == []


@pytest.mark.parametrize("fixtures", [POSTGRES, MYSQL, MIXED])
def test_only_the_latest_conflicts_are_read_at_a_start(sites, home):
    pair_up(sites, 1, stock=newest())
    sites["a"].execute("UPDATE stock SET version = 1, note = 'z'")
    sites["b"].execute("UPDATE stock SET version = 1, note = 'm'")
    sites.carry("ab")
    sites["a"].execute("UPDATE stock SET note = 'a'")
    home.catch_up("ea")
    assert "have tied" in home.refusal("rab")

    conflicts = f"{checkpoint_table(sites['b'])}_conflicts"
    sites["b"].execute(f"INSERT INTO {conflicts} (id) VALUES (1000000)")

    home.catch_up("rab")
    assert sites["b"].value("SELECT note FROM stock") == "a"


def test_changes_that_a_parameter_leaves_out_do_not_make_a_chain_a_pair(
    home, source, target, sqlite
):
    sites = Sites(home, a=source, b=target, c=sqlite)
    sites.create(STOCK.format("stock"), "INSERT INTO stock VALUES (0, 9, 0, '')")
    home.commands(f"DBLOGIN SOURCEDB {target.url}", "ADD TRANDATA public.* ALLCOLS")
    sites.link("ab")
    sites.capture("b")
    sites.apply("bc", "IGNOREREPLICATES", f"MAP public.stock, TARGET main.stock, {newest()};")
    source.execute("INSERT INTO stock VALUES (1, 0, 0, '')")
    sites.carry("ab")
    target.execute("UPDATE stock SET version = 3 WHERE id = 0")

    sites.carry("bc")

    assert sqlite.query("SELECT id, version FROM stock") == [(0, 3)]
