"""HANDLECOLLISIONS: the target has been loaded with a later state than the trail starts from."""

from typing import NamedTuple

import pytest

from conflicting import reported_counts
from harness.pipeline import MAP_ALL
from support import NOTES, discards

BIG = "x" * 5000
DOCUMENTS = "CREATE TABLE documents (id integer PRIMARY KEY, revision integer, body text)"
OUT_OF_LINE = "ALTER TABLE documents ALTER body SET STORAGE EXTERNAL"


class Collision(NamedTuple):
    source_has: list
    target_has: list
    change: str
    result: list
    is_discarded: bool = False


COLLISIONS = {
    "insert_finds_row": Collision(
        [], [(1, 9, "old")], "INSERT INTO documents VALUES (1, 1, 'new')", [(1, 1, "new")]
    ),
    "insert_and_delete_find_row": Collision(
        [], [(1, 9, "old")], "INSERT INTO documents VALUES (1, 1, 'a'); DELETE FROM documents", []
    ),
    "update_finds_none": Collision(
        [(1, 1, "a")], [], "UPDATE documents SET revision = 2", [(1, 2, "a")]
    ),
    "partial_update_finds_none": Collision(
        [(1, 1, BIG)], [], "UPDATE documents SET revision = 2", [], is_discarded=True
    ),
    "key_update_finds_none": Collision(
        [(1, 1, "a")], [], "UPDATE documents SET id = 2", [(2, 1, "a")]
    ),
    "key_update_finds_only_new_key": Collision(
        [(1, 1, "a")], [(2, 9, "b")], "UPDATE documents SET id = 2", [(2, 1, "a")]
    ),
    "partial_key_update_finds_only_new_key": Collision(
        [(1, 1, BIG)], [(2, 9, BIG)], "UPDATE documents SET id = 2", [(2, 1, BIG)]
    ),
    "key_update_finds_both_keys": Collision(
        [(1, 1, "a")], [(1, 1, "a"), (2, 9, "b")], "UPDATE documents SET id = 2", [(2, 1, "a")]
    ),
    "partial_key_update_finds_both_keys": Collision(
        [(1, 1, BIG)], [(1, 1, BIG), (2, 9, "b")], "UPDATE documents SET id = 2", [(2, 1, BIG)]
    ),
    "delete_finds_none": Collision([(1, 1, "a")], [], "DELETE FROM documents", []),
}


def test_each_collision_is_settled(pipeline, source, target, home, either_apply):
    tables = {name: f"documents_{name}" for name in COLLISIONS}
    for name, case in COLLISIONS.items():
        pipeline.create(DOCUMENTS.replace("documents", tables[name]))
        source.execute(OUT_OF_LINE.replace("documents", tables[name]))
        for database, rows in [(source, case.source_has), (target, case.target_has)]:
            for row in rows:
                database.execute(f"INSERT INTO {tables[name]} VALUES (%s, %s, %s)", *row)
    pipeline.add_groups(f"HANDLECOLLISIONS\n{either_apply}")
    for name, case in COLLISIONS.items():
        source.execute(case.change.replace("documents", tables[name]))

    pipeline.catch_up()

    for name, case in COLLISIONS.items():
        assert target.query(f"SELECT * FROM {tables[name]}") == case.result, name
        assert (f"public.{tables[name]}:" in discards(home)) == case.is_discarded, name


def test_keyless_rows_are_added_again_and_missing_ones_inserted(
    pipeline, source, target, either_apply
):
    pipeline.create("CREATE TABLE tallies (n integer)")
    source.execute("INSERT INTO tallies VALUES (1), (2), (3)")
    target.execute("INSERT INTO tallies VALUES (7)")
    pipeline.add_groups(f"HANDLECOLLISIONS\n{either_apply}")
    source.execute("INSERT INTO tallies VALUES (7); UPDATE tallies SET n = 10 WHERE n = 1")
    source.execute("DELETE FROM tallies WHERE n = 2; INSERT INTO tallies VALUES (2)")

    pipeline.catch_up()

    assert target.column("SELECT n FROM tallies ORDER BY n") == [2, 7, 7, 10]


def test_the_option_of_a_map_outranks_the_toggle_which_outranks_the_root(pipeline, source, target):
    names = ["by_root", "by_option", "off_by_toggle", "off_by_option"]
    for name in names:
        pipeline.create(f"CREATE TABLE {name} (id integer PRIMARY KEY, note text)")
        target.execute(f"INSERT INTO {name} VALUES (1, 'loaded')")
    pipeline.add_groups(
        """HANDLECOLLISIONS
        MAP by_root, TARGET by_root;
        MAP off_by_option, TARGET off_by_option, NOHANDLECOLLISIONS;
        NOHANDLECOLLISIONS
        MAP by_option, TARGET by_option, HANDLECOLLISIONS;
        MAP off_by_toggle, TARGET off_by_toggle;"""
    )
    for name in names:
        source.execute(f"INSERT INTO {name} VALUES (1, 'new')")

    for name in names[2:]:
        assert f"public.{name} refused" in pipeline.replicat_failure()
        target.execute(f"DELETE FROM {name}")
    pipeline.replicate()


def test_a_clash_on_another_unique_key_is_no_collision(pipeline, source, target, either_apply):
    pipeline.create("CREATE TABLE seats (id integer PRIMARY KEY, ticket integer UNIQUE)")
    target.execute("INSERT INTO seats VALUES (1, 50)")
    pipeline.add_groups(f"HANDLECOLLISIONS\n{either_apply}")
    source.execute("INSERT INTO seats VALUES (2, 50)")

    assert "seats_ticket_key" in pipeline.replicat_failure()
    assert target.query("SELECT * FROM seats") == [(1, 50)]


@pytest.mark.parametrize("engine", ["postgresql", "sqlite"])
def test_a_backlog_that_collides_throughout_ends_equal(pipeline, source, target, sqlite, engine):
    copy = sqlite if engine == "sqlite" else target
    source.execute(NOTES)
    copy.execute(NOTES)
    pipeline.add_extract()
    pipeline.add_replicat(f"HANDLECOLLISIONS\n{MAP_ALL}", target=copy)
    source.execute("INSERT INTO notes SELECT n, 'first' FROM generate_series(1, 3000) AS n")
    source.execute("UPDATE notes SET note = 'second' WHERE id % 2 = 0")
    source.execute("DELETE FROM notes WHERE id % 3 = 0")
    loaded = ", ".join(map(str, source.query("SELECT * FROM notes")))
    copy.execute(f"INSERT INTO notes VALUES {loaded}")
    source.execute("UPDATE notes SET note = 'third' WHERE id % 5 = 0")

    pipeline.catch_up()

    assert copy.rows("notes") == source.rows("notes")


def test_many_collisions_in_small_batches_are_prevented_too(pipeline, home, source, sqlite):
    source.execute(NOTES)
    sqlite.execute(NOTES)
    pipeline.add_extract()
    pipeline.add_replicat(f"HANDLECOLLISIONS\nGROUPTRANSOPS 200\n{MAP_ALL}", target=sqlite)
    for first in range(0, 4000, 200):
        numbers = f"generate_series({first}, {first + 199})"
        source.execute(f"INSERT INTO notes SELECT n, 'new' FROM {numbers} AS n")
    sqlite.execute("INSERT INTO notes VALUES " + ", ".join(f"({n}, 'old')" for n in range(4000)))

    pipeline.catch_up()

    assert sqlite.rows("notes") == source.rows("notes")
    assert 200 <= reported_counts(home, "notes")["collisions"] < 4000


def test_overridedups_overwrites_but_leaves_missing_rows_to_stop(pipeline, source, target):
    pipeline.create(NOTES)
    source.execute("INSERT INTO notes VALUES (2, 'only here')")
    target.execute("INSERT INTO notes VALUES (1, 'old')")
    pipeline.add_groups(f"OVERRIDEDUPS\n{MAP_ALL}")
    source.execute("INSERT INTO notes VALUES (1, 'new')")
    source.execute("DELETE FROM notes WHERE id = 2")

    assert "no such row" in pipeline.replicat_failure()
    assert target.query("SELECT * FROM notes") == [(1, "new")]


def test_send_turns_it_off_in_a_running_replicat(pipeline, source, target, home):
    pipeline.create(NOTES)
    target.execute("INSERT INTO notes VALUES (1, 'loaded'), (2, 'stray')")
    pipeline.add_groups(f"HANDLECOLLISIONS\n{MAP_ALL}")
    _, replicat = pipeline.start()
    source.execute("INSERT INTO notes VALUES (1, 'new')")
    home.wait_until(lambda: (1, "new") in target.rows("notes"), "the overwrite")

    home.commands("SEND REPLICAT rep1, NOHANDLECOLLISIONS public.notes")
    assert "off for public.notes" in home.commands("SEND rep1, REPORT HANDLECOLLISIONS")
    source.execute("INSERT INTO notes VALUES (2, 'new')")

    assert "id = 2" in replicat.failure()
