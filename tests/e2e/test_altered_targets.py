"""A MySQL or SQLite target whose table is altered under a running Replicat."""

import pytest

from harness.mysql_database import MySqlDatabase

MAP = "MAP public.*, TARGET *;"
ALTERED = "has been altered on the target"


@pytest.fixture
def running(pipeline, home, source):
    """Starts a Replicat, and returns it once it has written the row 1."""

    def start(target, on_source, on_target, rules=MAP, login=None):
        source.execute(f"CREATE TABLE things (id integer PRIMARY KEY, v {on_source})")
        target.execute(f"CREATE TABLE things (id integer PRIMARY KEY, v {on_target}, own integer)")
        pipeline.add_extract()
        pipeline.add_replicat(rules, target=login() if login else target)
        replicat = pipeline.start()[1]
        source.execute("INSERT INTO things VALUES (1)")
        home.wait_until(lambda: target.count("things") == 1, "the first row")
        return replicat

    return start


def rebuild(sqlite, columns):
    sqlite.execute(
        f"BEGIN; CREATE TABLE new (id integer PRIMARY KEY, {columns};"
        "INSERT INTO new (id, v) SELECT id, v FROM things;"
        "DROP TABLE things; ALTER TABLE new RENAME TO things; COMMIT"
    )


@pytest.mark.parametrize(
    "on_source, wide, narrow, value, rules",
    [
        ("numeric(9,3)", "decimal(9,3)", "decimal(9,1)", "1.234", "APPLY_PARALLELISM 4"),
        ("timestamp", "datetime(6)", "datetime", "2020-01-02 03:04:05.6", "NOBATCHSQL"),
        ("float8", "double", "float", "0.123456789012", ""),
        ("text", "enum('1', '2')", "enum('2', '3')", "1", ""),
    ],
)
def test_mysql_stores_no_other_value_in_a_narrowed_column(
    source, mysql_target, running, on_source, wide, narrow, value, rules
):
    replicat = running(mysql_target, on_source, wide, f"{rules}\n{MAP}")
    mysql_target.execute(f"ALTER TABLE things MODIFY v {narrow}")
    source.execute("INSERT INTO things VALUES (2, %s)", value)

    assert "SKIP REP1" in replicat.failure().upper()
    assert mysql_target.column("SELECT id FROM things") == [1]


@pytest.mark.parametrize("other_tables", [0, 9])
def test_mysql_commits_nothing_under_a_new_trigger_that_would_repeat_the_sources_work(
    source, mysql_target, running, other_tables
):
    others = [f"other{number}" for number in range(other_tables)]
    for table in [*others, "notes"]:
        for database in (source, mysql_target):
            database.execute(f"CREATE TABLE {table} (id integer PRIMARY KEY)")
    replicat = running(mysql_target, "integer", "integer")
    mysql_target.execute(
        "CREATE TRIGGER note AFTER INSERT ON things FOR EACH ROW INSERT INTO notes VALUES (NEW.id)"
    )
    source.execute("".join(f"INSERT INTO {table} VALUES (2);" for table in [*others, "things"]))

    assert "would repeat the source's work" in replicat.failure()
    assert mysql_target.count("notes") == 0


def test_mariadb_is_watched_by_a_login_with_grants_only_on_columns(
    cleanup, source, mysql_target, running
):
    if not mysql_target.is_mariadb():
        pytest.skip("MySQL demands the TRIGGER privilege on the table")
    user = f"u{mysql_target.name}"
    own = f"{mysql_target.name}_own"
    cleanup.callback(mysql_target.execute, f"DROP DATABASE {own}")

    def login():
        mysql_target.execute(
            f"CREATE USER {user}; CREATE DATABASE {own}; GRANT ALL ON {own}.* TO {user};"
            f"GRANT INSERT (id, v) ON things TO {user}"
        )
        return MySqlDatabase(mysql_target.port, own, user)

    rules = f"MAP public.*, TARGET {mysql_target.name}.*;"
    replicat = running(mysql_target, "numeric(9,3)", "decimal(9,3)", rules, login)
    mysql_target.execute("ALTER TABLE things MODIFY v decimal(9,1)")
    source.execute("INSERT INTO things VALUES (2, 1.234)")

    assert "SKIP REP1" in replicat.failure().upper()
    assert mysql_target.column("SELECT id FROM things") == [1]


def test_mysql_goes_on_after_changes_that_lose_nothing(home, source, mysql_target, running):
    running(mysql_target, "numeric(9,3)", "decimal(9,3)")
    mysql_target.execute(
        "ALTER TABLE things DROP own, ADD other text FIRST, ADD KEY (v), COMMENT 'a\n) b',"
        " MODIFY v decimal(9,3) DEFAULT 1 COMMENT 'not null'"
    )
    source.execute("INSERT INTO things VALUES (2, 1.234)")
    home.wait_until(lambda: mysql_target.count("things") == 2, "the second row")
    assert ALTERED not in home.report("rep1")

    mysql_target.execute("ALTER TABLE things MODIFY v decimal(9,1)")
    source.execute("INSERT INTO things VALUES (3, 1.5)")
    home.wait_until(lambda: mysql_target.count("things") == 3, "the third row")
    assert mysql_target.value("SELECT v FROM things WHERE id = 3") == 1.5
    assert ALTERED in home.report("rep1")


@pytest.mark.parametrize(
    "wide, alike, narrow",
    [("TEXT", "v varchar(9))", "v NUMERIC)"), ("", "v ANY) STRICT", "v ANY)")],
)
def test_sqlite_stores_no_other_value_in_a_rebuilt_column(
    home, source, sqlite, running, wide, alike, narrow
):
    replicat = running(sqlite, "text", wide)
    rebuild(sqlite, f"other TEXT, {alike}")
    source.execute("INSERT INTO things VALUES (2, '007')")
    home.wait_until(lambda: sqlite.count("things") == 2, "the second row")
    assert ALTERED not in home.report("rep1")

    rebuild(sqlite, narrow)
    source.execute("INSERT INTO things VALUES (3, '008')")

    assert "would alter the value" in replicat.failure()
    assert sqlite.column("SELECT id FROM things") == [1, 2]
