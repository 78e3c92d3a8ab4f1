"""Rows that a MySQL source's foreign keys change, and that its log may leave out."""

from collections import Counter

import pytest
from syncing import sync

from harness.mysql_server import MySqlServer

SHOP = """
CREATE TABLE customers (id integer PRIMARY KEY);
CREATE TABLE orders (id integer PRIMARY KEY, customer integer, follows integer {});
CREATE TABLE items (bought integer, memo text {})"""
ORDER_KEYS = """,
  FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE ON UPDATE CASCADE,
  FOREIGN KEY (follows) REFERENCES orders (id) ON DELETE SET NULL"""
ITEM_KEYS = ", FOREIGN KEY (bought) REFERENCES orders (id) ON DELETE CASCADE"
ROWS = """
INSERT INTO customers VALUES (1), (2), (3);
INSERT INTO orders VALUES (10, 1, NULL), (11, 1, 10), (20, 2, 11), (30, 3, NULL);
INSERT INTO items VALUES (10, 'a'), (10, 'a'), (11, NULL), (20, 'b'), (30, 'c')"""
TABLES = ("customers", "orders", "items")

pytestmark = pytest.mark.mysql


@pytest.fixture(scope="module")
def silent_server():
    """From 9.6, MySQL logs its cascades unless it is told not to."""
    with MySqlServer({"loose-innodb-native-foreign-keys": "ON"}) as server:
        yield server


@pytest.fixture
def shop(new_database, silent_server):
    database = new_database(silent_server)
    database.execute(SHOP.format(ORDER_KEYS, ITEM_KEYS))
    return database


def add_groups(home, shop, copy, rules="MAP *, TARGET *;", tables="TABLE *;"):
    copy.execute(SHOP.format("", ""))
    trail = "./dirdat/aa"
    home.write_parameters(
        "ext1", "EXTRACT ext1", f"SOURCEDB {shop.url}", f"EXTTRAIL {trail}", tables
    )
    home.write_parameters("rep1", "REPLICAT rep1", f"TARGETDB {copy.url}", rules)
    home.commands(
        f"DBLOGIN SOURCEDB {shop.url}",
        "ADD EXTRACT ext1, TRANLOG, BEGIN NOW",
        f"ADD EXTTRAIL {trail}, EXTRACT ext1",
        f"ADD REPLICAT rep1, EXTTRAIL {trail}",
    )
    shop.execute(ROWS)


@pytest.mark.parametrize("engine", ["target", "mysql_target", "sqlite"])
def test_a_target_with_no_foreign_keys_ends_equal(request, home, shop, engine):
    copy = request.getfixturevalue(engine)
    add_groups(home, shop, copy)
    for changes in (
        "UPDATE customers SET id = 4 WHERE id = 1; DELETE FROM customers WHERE id = 4;"
        "INSERT INTO customers VALUES (4); INSERT INTO orders VALUES (10, 4, NULL)",
        "SET foreign_key_checks = 0; DELETE FROM customers WHERE id = 3;"
        "SET foreign_key_checks = 1; DELETE FROM customers",
    ):
        shop.execute(changes)
        home.catch_up("ext1", "rep1")
        assert [copy.rows(table) for table in TABLES] == [shop.rows(table) for table in TABLES]
    assert copy.query("SELECT memo FROM items") == [("c",)]


def test_a_cascade_larger_than_its_share_of_memory_is_followed(home, shop, sqlite):
    add_groups(home, shop, sqlite)
    rows = ", ".join(f"(10, repeat('{n % 10}', 60000))" for n in range(120))
    shop.execute(f"INSERT INTO items VALUES {rows}; DELETE FROM customers WHERE id = 1")
    home.catch_up("ext1", "rep1")

    assert sqlite.rows("items") == shop.rows("items")


HISTORY = """INSERTALLRECORDS
MAP items, TARGET past, COLMAP (USEDEFAULTS, op = @GETENV('GGHEADER', 'OPTYPE'),
  csn = @GETENV('TRANSACTION', 'CSN'), place = @GETENV('GGHEADER', 'LOGPOSITION'));
NOINSERTALLRECORDS
"""
PAST = "CREATE TABLE past (bought integer, memo text, op text, csn, place, UNIQUE (csn, place))"


def test_a_history_table_beside_a_mirror_records_each_cascaded_row(home, shop, sqlite):
    add_groups(home, shop, sqlite, HISTORY + "MAP *, TARGET *;")
    sqlite.execute(PAST)
    shop.execute("DELETE FROM customers WHERE id < 3")
    home.catch_up("ext1", "rep1")

    deleted = Counter(sqlite.query("SELECT bought, memo FROM past WHERE op = 'DELETE'"))
    assert deleted == {(10, "a"): 2, (11, None): 1, (20, "b"): 1}


@pytest.mark.parametrize(
    ("rules", "lacking"),
    [(HISTORY + "MAP orders, TARGET orders;", "items"), ("MAP items, TARGET items;", "orders")],
)
def test_a_mapping_with_no_mirror_to_look_in_is_refused_at_once(home, shop, sqlite, rules, lacking):
    add_groups(home, shop, sqlite, rules)
    sqlite.execute(PAST)
    home.catch_up("ext1")

    assert f"add MAP {shop.name}.{lacking}, TARGET" in home.refusal("rep1")
    assert sqlite.query("SELECT * FROM past") == sqlite.query("SELECT * FROM items") == []


def test_an_extract_that_lacks_the_parent_is_refused(home, shop, sqlite):
    add_groups(home, shop, sqlite, tables="TABLE items;")

    assert f"write TABLE {shop.name}.orders;" in home.refusal("ext1")


def test_sync_keeps_the_history_of_cascaded_rows(home, shop, target):
    sync = ("sync", shop.url, target.url, "--history", "--until-caught-up")
    shop.execute(ROWS)
    home.run(*sync)
    shop.execute("DELETE FROM customers WHERE id = 1")
    home.run(*sync)

    mirror, history = target.column(
        "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' AND relname LIKE 'items%'"
        " ORDER BY relname"
    )
    assert target.rows(mirror) == shop.rows("items")
    assert sum("DELETE" in row for row in target.query(f"SELECT * FROM {history}")) == 3


@pytest.mark.parametrize("engine", ["target", "sqlite"])
@pytest.mark.parametrize(
    ("collation", "parents"), [("general_ci", "('Bob')"), ("bin", "('Bob'), ('bob'), ('BOB')")]
)
def test_children_that_spell_a_key_otherwise_follow_the_source(
    request, home, new_database, silent_server, engine, collation, parents
):
    source, copy = new_database(silent_server), request.getfixturevalue(engine)
    name = f"varchar(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_{collation}"
    source.execute(
        f"CREATE TABLE p (id {name} PRIMARY KEY); CREATE TABLE c (id int PRIMARY KEY, p {name},"
        "FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE);"
        f"INSERT INTO p VALUES ('Al'), {parents};"
        "INSERT INTO c VALUES (1, 'Bob'), (2, 'bob'), (3, 'Bob '), (4, 'Al')"
    )
    sync(home, source, copy)
    for changes in (
        "DELETE FROM p WHERE id = 'Al'; INSERT INTO c VALUES (5, 'BOB');"
        "UPDATE p SET id = 'Cy' WHERE id = 'Bob'",
        "INSERT INTO c VALUES (6, 'Cy  '); DELETE FROM p WHERE id = 'Cy'",
    ):
        source.execute(changes)
        sync(home, source, copy)
        assert copy.rows("c") == source.rows("c")
