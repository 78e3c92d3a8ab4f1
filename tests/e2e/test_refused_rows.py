"""A row that the target refuses stops Replicat exactly before that row's transaction."""

from typing import NamedTuple

import pytest

from support import LEDGER

KEY = 777777
ITEMS = (
    "CREATE TABLE items"
    " (id integer PRIMARY KEY, amount numeric(10, 4), seen timestamp, code varchar(20))"
)


def item(key, amount="1.5", seen="2024-02-03 04:05:06", code="ok"):
    return f"INSERT INTO items VALUES ({key}, {amount}, '{seen}', '{code}')"


class Refusal(NamedTuple):
    change: str
    # What makes the target refuse it, and what makes it accept.
    obstacle: str
    repair: str
    # Words that the error must have, besides the table and the key.
    cause: str
    start_with: str = "SELECT"


def narrowed(column, narrow, wide, change, cause):
    alter = f"ALTER TABLE items ALTER {column} TYPE"
    return Refusal(change, f"{alter} {narrow}", f"{alter} {wide}", cause)


def missing(change):
    return Refusal(change, "DELETE FROM items", item(KEY), "row", start_with=item(KEY))


REFUSALS = {
    "check": Refusal(
        item(KEY, amount="-1"),
        "ALTER TABLE items ADD CONSTRAINT not_negative CHECK (amount >= 0)",
        "ALTER TABLE items DROP CONSTRAINT not_negative",
        "not_negative",
    ),
    "duplicate": Refusal(item(KEY), item(KEY), f"DELETE FROM items WHERE id = {KEY}", "duplicate"),
    "update of a missing row": missing(f"UPDATE items SET amount = 2 WHERE id = {KEY}"),
    "delete of a missing row": missing(f"DELETE FROM items WHERE id = {KEY}"),
    "rounded number": narrowed(
        "amount", "numeric(10, 2)", "numeric(10, 4)", item(KEY, amount="1.2345"), "amount"
    ),
    "rounded time": narrowed(
        "seen", "timestamp(0)", "timestamp", item(KEY, seen="2024-02-03 04:05:06.5"), "seen"
    ),
    "cut text": narrowed("code", "varchar(5)", "varchar(20)", item(KEY, code="too long"), "5"),
    "cut spaces": narrowed("code", "varchar(5)", "varchar(20)", item(KEY, code="abcde   "), "code"),
}


@pytest.mark.parametrize("refusal", REFUSALS.values(), ids=REFUSALS.keys())
def test_a_refused_row_stops_replicat_at_its_transaction_until_repaired(
    pipeline, source, target, refusal
):
    pipeline.create(f"{ITEMS}; {LEDGER}; {refusal.start_with}")
    target.execute(refusal.obstacle)
    pipeline.add_groups()
    for number in range(1000):
        middle = refusal.change if number == 600 else ""
        source.execute(f"INSERT INTO ledger VALUES ({number}); {middle}; {item(number)}")

    error = pipeline.replicat_failure()

    assert "public.items" in error and str(KEY) in error and refusal.cause in error
    assert target.column("SELECT entry FROM ledger ORDER BY 1") == list(range(600))
    assert target.column(f"SELECT id FROM items WHERE id <> {KEY} ORDER BY 1") == list(range(600))
    target.execute(refusal.repair)
    pipeline.replicate()


def test_nothing_of_a_large_transaction_stays_when_its_last_row_is_refused(
    pipeline, source, target
):
    pipeline.create(LEDGER)
    target.execute(f"ALTER TABLE ledger ADD CHECK (entry <> {KEY})")
    pipeline.add_groups()
    source.execute("INSERT INTO ledger VALUES (0, 'earlier')")
    source.execute(
        f"INSERT INTO ledger SELECT n, repeat('m', 1000) FROM generate_series(720000, {KEY}) AS n"
    )

    assert str(KEY) in pipeline.replicat_failure()
    assert target.query("SELECT * FROM ledger") == [(0, "earlier")]


def test_a_row_that_sqlite_refuses_stops_replicat_at_its_transaction(pipeline, source, sqlite):
    source.execute("CREATE TABLE items (id integer PRIMARY KEY)")
    sqlite.execute(f"CREATE TABLE items (id INTEGER PRIMARY KEY CHECK (id <> {KEY}))")
    pipeline.add_extract()
    pipeline.add_replicat(target=sqlite)
    for values in ("(1)", f"(2), ({KEY})", "(3)"):
        source.execute(f"INSERT INTO items VALUES {values}")

    error = pipeline.replicat_failure()

    assert "items" in error and str(KEY) in error and "CHECK" in error
    assert sqlite.query("SELECT id FROM items") == [(1,)]
