"""Rows that a MySQL source's foreign keys change, and that its log may leave out."""

from collections import Counter

import pytest
from syncing import refusal, sync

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


CHILD = """CREATE TABLE c (id int PRIMARY KEY, p int, n int,
  FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);
INSERT INTO c VALUES (1, 1, 1), (2, 2, 2);"""
DOUBTFUL_KEYS = {
    "engine": f"SET default_storage_engine = MyISAM; {CHILD} DELETE FROM p WHERE id = 1;"
    "RENAME TABLE c TO d; SET default_storage_engine = InnoDB",
    "engine-changed": f"SET default_storage_engine = MyISAM; {CHILD} DELETE FROM p WHERE id = 1;"
    "ALTER TABLE c ENGINE = InnoDB; SET default_storage_engine = InnoDB",
    "truly-kept": f"{CHILD} DELETE FROM p WHERE id = 1; ALTER TABLE c DROP FOREIGN KEY c_ibfk_1;"
    "ALTER TABLE c ENGINE = MyISAM",
    "child-copied": f"{CHILD} ALTER TABLE c RENAME d, MODIFY n bigint; DELETE FROM p WHERE id = 1",
    "parent-copied": f"{CHILD} ALTER TABLE p RENAME q, MODIFY n bigint; DELETE FROM q WHERE id = 1",
}


@pytest.mark.parametrize("case", DOUBTFUL_KEYS)
@pytest.mark.parametrize("engine", ["mysql_target", "sqlite"])
def test_only_a_key_that_the_server_kept_cascades(
    request, home, new_database, silent_server, engine, case
):
    source, copy = new_database(silent_server), request.getfixturevalue(engine)
    source.execute("CREATE TABLE p (id int PRIMARY KEY, n int); INSERT INTO p (id) VALUES (1), (2)")
    sync(home, source, copy)
    source.execute(DOUBTFUL_KEYS[case])
    if case == "parent-copied" and not source.is_mariadb():
        assert "may no longer cascade" in refusal(home, source, copy)
        return
    sync(home, source, copy)

    tables = source.tables()
    assert [copy.rows(table) for table in tables] == [source.rows(table) for table in tables]


def test_a_key_that_the_log_never_showed_is_told_of(home, shop, sqlite):
    add_groups(home, shop, sqlite)
    home.catch_up("ext1")
    shop.execute(
        "SET sql_log_bin = 0; ALTER TABLE items DROP FOREIGN KEY items_ibfk_1; SET sql_log_bin = 1"
    )
    home.catch_up("ext1")

    report = (home.path / "dirrpt/EXT1.rpt").read_text()
    assert f"RELOAD TABLE {shop.name}.items" in report
    assert f"RELOAD TABLE {shop.name}.orders" not in report


def keyed_by_text(source, name, collation):
    key = f"varchar(9) CHARACTER SET {collation.split('_')[0]} COLLATE {collation}"
    source.execute(
        f"CREATE TABLE p{name} (id {key} PRIMARY KEY);"
        f"CREATE TABLE c{name} (id int PRIMARY KEY, p {key},"
        f" FOREIGN KEY (p) REFERENCES p{name} (id) ON DELETE CASCADE ON UPDATE CASCADE)"
    )


def add_children(source, name, spellings, first_id):
    """Those that match no parent are orphans."""
    source.execute("SET foreign_key_checks = 0")
    for row in enumerate(spellings, first_id):
        source.execute(f"INSERT IGNORE INTO c{name} VALUES (%s, %s)", *row)
    source.execute("SET foreign_key_checks = 1")


PARENTS = ["Bob", "Émile", "Straße", "Юля", "Müller", "😀", "か", "Ørn"]
SPELLINGS = [
    *PARENTS,
    *["bob", "Bob ", "BÖB", "emile", "ÉMILE", "Strasse", "STRASE", "юля", "ЮЛЯ", "Myller"],
    *["muller", "Mueller", "😁", "カ", "が", "orn", "ørn", "Al"],
]


@pytest.mark.parametrize("engine", ["target", "sqlite"])
def test_just_the_children_that_the_source_takes_for_equal_follow_it(
    request, home, new_database, silent_server, engine
):
    source, copy = new_database(silent_server), request.getfixturevalue(engine)
    newest = "uca1400" if source.is_mariadb() else "0900"
    wanted = ["bin", "general_ci", "unicode_ci", f"{newest}_ai_ci", f"{newest}_as_ci"]
    collations = ["latin1_swedish_ci", *(f"utf8mb4_{name}" for name in wanted)]
    for name, collation in enumerate(collations):
        keyed_by_text(source, name, collation)
        for parent in ["Al", *PARENTS]:
            source.execute(f"INSERT IGNORE INTO p{name} VALUES (%s)", parent)
        add_children(source, name, SPELLINGS, 0)
    sync(home, source, copy)

    for name in range(len(collations)):
        source.execute(f"DELETE FROM p{name} WHERE id = 'Al'")
        add_children(source, name, ["BOB", "émile ", "Al"], 100)
        source.execute(f"UPDATE p{name} SET id = 'Cy' WHERE id = 'Bob'")
        source.execute(f"DELETE FROM p{name} WHERE id <> 'Cy'")
    sync(home, source, copy)

    for name, collation in enumerate(collations):
        assert copy.rows(f"c{name}") == source.rows(f"c{name}"), collation


def test_a_target_that_ignores_case_keeps_the_children_that_the_source_keeps(
    home, new_database, silent_server, mysql_target
):
    source = new_database(silent_server)
    keyed_by_text(source, "", "utf8mb4_bin")
    sync(home, source, mysql_target)
    mysql_target.execute(
        "DROP TABLE c; CREATE TABLE c (id int PRIMARY KEY, p varchar(9) COLLATE utf8mb4_general_ci)"
    )
    source.execute("INSERT INTO p VALUES ('Bob'), ('bob')")
    add_children(source, "", ["Bob", "bob", "Bob "], 1)
    source.execute("DELETE FROM p WHERE id = 'Bob'")
    sync(home, source, mysql_target)

    assert mysql_target.query("SELECT * FROM c") == [(2, "bob")]


def test_a_child_in_doubt_is_named_unless_it_has_a_parent_of_its_own(
    home, new_database, silent_server, sqlite
):
    source = new_database(silent_server)
    keyed_by_text(source, "", "utf8mb4_czech_ci")
    source.execute("INSERT INTO p VALUES ('ch'), ('cH'); INSERT INTO c VALUES (1, 'ch'), (2, 'cH')")
    sync(home, source, sqlite)
    source.execute("DELETE FROM p WHERE id = 'ch'")
    sync(home, source, sqlite)
    assert sqlite.query("SELECT * FROM c") == [(2, "cH")]

    source.execute("INSERT INTO p VALUES ('chata'); INSERT INTO c VALUES (7, 'CHATA')")
    source.execute("DELETE FROM p WHERE id = 'chata'")
    said = refusal(home, source, sqlite)
    assert "id = 7" in said and f"RELOAD TABLE {source.name}.c" in said

    home.commands(f"RELOAD TABLE {source.name}.c, REPLICAT rep1")
    sync(home, source, sqlite)
    assert sqlite.query("SELECT * FROM c") == [(2, "cH")]
