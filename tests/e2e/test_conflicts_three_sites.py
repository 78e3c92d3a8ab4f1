"""Conflict rules in meshes and chains."""

import pytest

from conflicting import ADD_UP, WritingSites, logged_conflicts, newest

MESH = ("ab", "ac", "ba", "bc", "ca", "cb")


@pytest.fixture
def sites(home, source, target, sqlite):
    return WritingSites(home, a=source, b=target, c=sqlite)


def test_in_a_mesh_inserts_updates_and_sums_may_overtake_each_other(sites):
    sites.join(links=MESH, capture="EXCLUDETAG +", stock=newest(), counters=ADD_UP)
    sites.race(*[f"UPDATE counters SET units = units + {units}" for units in (1, 10, 100)])
    sites["a"].execute("INSERT INTO stock VALUES (1, 1, 0, 'a')")
    sites.carry("ab")
    sites["b"].execute("UPDATE stock SET version = 2, note = 'b' WHERE id = 1")
    sites.carry("bc")

    assert sites.agreed_rows() == [(0, 0, 0, ""), (1, 2, 0, "b")]
    assert sites.agreed_rows("counters") == [(0, 0, 111, "")]


def test_a_delete_that_overtakes_its_insert_stops_until_that_has_arrived(sites, home):
    sites.join(links=MESH, apply="IGNOREREPLICATES", stock=newest())
    sites["a"].execute("INSERT INTO stock VALUES (1, 1, 0, 'a')")
    sites.carry("ab")
    sites["b"].execute("DELETE FROM stock WHERE id = 1")
    home.catch_up("eb")

    for _ in range(2):
        assert "with three or more sites" in home.refusal("rbc")

    sites.carry("ac")
    assert sites.agreed_rows() == [(0, 0, 0, "")]


@pytest.mark.parametrize(
    "third",
    ["sqlite", "target", pytest.param("mysql_target", marks=pytest.mark.mysql)],
)
def test_a_delete_that_an_insert_of_its_key_has_overtaken_stops(request, home, source, third):
    second = request.getfixturevalue("target" if third == "sqlite" else "sqlite")
    sites = WritingSites(home, a=source, b=second, c=request.getfixturevalue(third))
    sites.join(2, links=MESH, apply="IGNOREREPLICATES", stock=newest())
    sites["a"].execute("DELETE FROM stock WHERE id = 1")
    sites["a"].execute("DELETE FROM stock WHERE id = 0")
    sites.carry("ab")
    sites["b"].execute("INSERT INTO stock VALUES (0, -1, 0, 'ranks lower')")
    sites.carry("bc")

    for _ in range(2):
        assert "that change may have overtaken this one" in home.refusal("rac")

    assert sites["c"].query("SELECT id, version FROM stock") == [(0, 0)]


def test_a_delete_that_an_update_of_the_next_row_has_overtaken_stops(sites, home):
    sites.join(links=MESH, apply="IGNOREREPLICATES", stock=newest())
    sites["a"].execute("DELETE FROM stock")
    sites["a"].execute("INSERT INTO stock VALUES (0, -2, 0, 'ranks lower')")
    sites.carry("ab")
    sites["b"].execute("UPDATE stock SET version = -1")
    sites.carry("bc")

    for _ in range(2):
        assert "that change may have overtaken this one" in home.refusal("rac")

    assert sites["c"].query("SELECT id, version FROM stock") == [(0, 0)]


def test_a_pair_that_has_deleted_a_row_after_a_conflict_stops_at_a_third_site(sites, home):
    sites.join(links=MESH, apply="IGNOREREPLICATES", stock=newest())
    sites.race("UPDATE stock SET version = 2", "UPDATE stock SET version = 1")
    sites.carry("ab")
    sites["a"].execute("DELETE FROM stock")
    sites.carry("ab")
    sites["c"].execute("INSERT INTO stock VALUES (7, 0, 0, 'c')")
    sites.carry("ca")
    home.catch_up("ea")

    assert "turns out to have three or more sites" in home.refusal("rab")


def test_the_middle_of_a_chain_is_not_taken_for_one_of_a_pair(sites):
    sites.join(2, links=("ab", "bc"), stock=newest(on_delete="IGNORE", on_missing="IGNORE"))
    sites.race(
        "DELETE FROM stock WHERE id = 0; UPDATE stock SET version = -5",
        "UPDATE stock SET version = 1 WHERE id = 0",
    )

    sites.settle()

    for site in "bc":
        assert sorted(sites[site].rows("stock")) == [(0, 1, 0, ""), (1, -5, 0, "")]
    assert logged_conflicts(sites["b"], "decided_by") == [("doubt",), ("doubt",)]


def test_a_change_that_an_extract_withholds_is_applied_nowhere(sites):
    sites.join(links=("ab", "bc"), capture="IGNOREREPLICATES", stock=newest())
    sites.race("INSERT INTO stock VALUES (1, 0, 0, 'a')", "UPDATE stock SET version = 1")

    sites.settle()

    assert sites["c"].query("SELECT id, version FROM stock") == [(0, 1)]
