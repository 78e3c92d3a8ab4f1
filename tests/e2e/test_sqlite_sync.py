"""`sync` and `cutover` with a SQLite file as the source."""

import sqlite3

import pytest

from harness.database import SqliteDatabase

SHOP = """
CREATE TABLE Customers (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never used twice
    email TEXT NOT NULL COLLATE NOCASE UNIQUE CHECK (Customers.email LIKE '%@%'),
    level INTEGER DEFAULT 3, joined DATETIME DEFAULT CURRENT_TIMESTAMP, loud TEXT AS (upper(email))
);
CREATE TABLE [order lines] (
    customer INTEGER REFERENCES customers ON DELETE CASCADE, line INTEGER, extra ANY,
    PRIMARY KEY (customer, line)
) STRICT, WITHOUT ROWID;
CREATE TABLE notes (
    customer INTEGER CONSTRAINT one REFERENCES Customers (id) ON DELETE SET NULL NOT NULL, author,
    CONSTRAINT too FOREIGN KEY (author) REFERENCES Customers DEFERRABLE INITIALLY DEFERRED
);
CREATE UNIQUE INDEX seniors ON Customers (length(email) DESC) WHERE level > 5;
CREATE INDEX levels ON Customers (level, joined);
CREATE VIEW emails AS SELECT email FROM Customers;
INSERT INTO Customers (email) VALUES ('a@x'), ('b@x'), ('c@x');
DELETE FROM Customers WHERE id = 3;
INSERT INTO [order lines] VALUES (1, 1, '1'), (2, 1, 1.0);
INSERT INTO notes VALUES (99, 1);
"""


@pytest.fixture
def shop(home):
    database = SqliteDatabase(home.path / "shop.db")
    database.execute(SHOP)
    return database


def sync(home, source, target, *options):
    return home.run("sync", source.url, target.url, "--until-caught-up", *options).output()


def bodies(database):
    return database.query(
        "SELECT name, substr(sql, instr(sql, '(')) FROM sqlite_schema"
        " WHERE type IN ('table', 'index') AND tbl_name NOT GLOB 'trailgate*'"
        " AND name NOT GLOB 'sqlite_stat*' ORDER BY name"
    )


def test_another_file_gets_the_same_definitions(home, shop, sqlite):
    assert "emails" in sync(home, shop, sqlite)
    shop.execute("UPDATE Customers SET email = 'é@x' WHERE id = 2")
    sync(home, shop, sqlite)

    assert bodies(sqlite) == bodies(shop)
    assert all(sqlite.texts(table) == shop.texts(table) for table in shop.tables())
    home.run("verify", "rep1")


def test_foreign_keys_to_a_table_that_is_not_copied_are_left_out(home, shop, sqlite):
    sync(home, shop, sqlite, "--tables", "notes")

    assert dict(bodies(sqlite)) == {"notes": "(\n    customer INTEGER NOT NULL, author\n)"}


def test_a_key_that_is_left_out_keeps_its_comma_for_the_next_constraint(home, shop, sqlite):
    shop.execute("CREATE TABLE tags (a, FOREIGN KEY (a) REFERENCES Customers CHECK (a > 0))")
    sync(home, shop, sqlite, "--tables", "tags")

    assert dict(bodies(sqlite)) == {"tags": "(a, CHECK (a > 0))"}


def test_a_migration_to_postgres_keeps_keys_and_counters_and_leaves_nothing(home, shop, target):
    before = shop.query("SELECT * FROM sqlite_schema")
    assert "foreign key to main.\"Customers\"" in sync(home, shop, target)
    shop.execute("INSERT INTO [order lines] VALUES (2, 2, 'late')")

    home.run("cutover", "rep1", "--block-writes")

    with pytest.raises(sqlite3.IntegrityError, match="blocked"):
        shop.execute("DELETE FROM notes")
    new_customer = """INSERT INTO "Customers" (email) VALUES ('d@x') RETURNING id, level"""
    assert target.query(new_customer) == [(4, 3)]
    target.execute('DELETE FROM "Customers" WHERE id = 1')
    assert target.column('SELECT extra FROM "order lines" ORDER BY line') == ["1.0", "late"]
    home.run("teardown", "rep1")
    assert shop.query("SELECT * FROM sqlite_schema") == before


def test_a_value_that_postgres_cannot_hold_names_its_row(home, shop, target):
    sync(home, shop, target)
    shop.execute("UPDATE Customers SET level = 1.5 WHERE id = 2")

    home.catch_up("ext1")

    assert "id = 2" in home.refusal("rep1")


def test_a_table_that_is_made_later_is_loaded_with_its_rows(home, shop, sqlite):
    sync(home, shop, sqlite)
    shop.execute("CREATE TABLE later (note); INSERT INTO later VALUES ('before its triggers')")
    sync(home, shop, sqlite)
    shop.execute("INSERT INTO later VALUES ('after')")
    sync(home, shop, sqlite)

    assert sqlite.column("SELECT note FROM later") == ["before its triggers", "after"]


def test_a_rebuilt_parent_reaches_postgres_and_its_children_stay(home, target):
    source = SqliteDatabase(home.path / "app.db")
    source.execute(
        "CREATE TABLE parent (id INTEGER PRIMARY KEY); INSERT INTO parent VALUES (1), (2);"
        "CREATE TABLE child (parent INTEGER REFERENCES parent ON DELETE CASCADE);"
        "INSERT INTO child VALUES (1)"
    )
    sync(home, source, target)
    source.execute(
        "BEGIN; CREATE TABLE rebuilt (id INTEGER PRIMARY KEY); INSERT INTO rebuilt VALUES (1), (3);"
        "DROP TABLE parent; ALTER TABLE rebuilt RENAME TO parent; COMMIT"
    )

    sync(home, source, target)

    assert target.value("SELECT count(*) FROM pg_constraint WHERE contype = 'f'") == 1
    assert target.column("SELECT id FROM parent ORDER BY id") == [1, 3]
    assert target.count("child") == 1
