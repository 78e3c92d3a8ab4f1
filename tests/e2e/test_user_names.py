"""ADD TRANDATA ... USERNAME: each change carries the login that made it, and only that."""

import io

import psycopg2
import pytest

from harness.pipeline import Pipeline
from harness.server import Server
from support import NOTES, apply_method

pytestmark = pytest.mark.all_versions

AUDIT = "CREATE TABLE audit (id integer, operation text, who text, place serial)"
AUDIT_ALL = """
    MAP public.*, TARGET public.audit, INSERTALLRECORDS, COLMAP (id = id,
      operation = @GETENV('GGHEADER', 'OPTYPE'), who = @GETENV('TRANSACTION', 'USERNAME'));
"""
PARTS = """
    CREATE TABLE parts (id integer PRIMARY KEY) PARTITION BY RANGE (id);
    CREATE TABLE part0 PARTITION OF parts FOR VALUES FROM (0) TO (10)
"""
GRANT_WRITES = "GRANT SELECT, INSERT, UPDATE, DELETE, TRUNCATE ON TABLES TO PUBLIC"
OUR_TRIGGERS = "SELECT tgrelid::regclass::text FROM pg_trigger WHERE tgname ~ '^trailgate_user'"


@pytest.fixture(params=["superuser", "owner"])
def pipeline(request, home, source, target, ordinary_user):
    """Its source is a session of the role that owns the tables and sets up capture."""
    owner = source if request.param == "superuser" else ordinary_user(source, "REPLICATION")
    owner.execute(f"ALTER DEFAULT PRIVILEGES {GRANT_WRITES}")
    target.execute(AUDIT)
    return Pipeline(home, owner, target)


@pytest.fixture
def alice(source, ordinary_user):
    return ordinary_user(source)


@pytest.fixture
def bob(source, ordinary_user):
    return ordinary_user(source)


def start_audit(pipeline, tables, trandata="public.*, USERNAME"):
    pipeline.source.execute(tables)
    pipeline.add_groups(AUDIT_ALL, trandata=trandata)


def audited(pipeline, columns="id, who"):
    pipeline.catch_up()
    return pipeline.target.query(f"SELECT {columns} FROM audit ORDER BY place")


def user_log(source):
    return source.value("SELECT oid::regclass FROM pg_class WHERE relname = 'transaction_user'")


def test_every_way_of_writing_is_recorded(pipeline, source, alice, bob):
    start_audit(
        pipeline,
        f"""{NOTES}; CREATE TABLE lines (id integer PRIMARY KEY REFERENCES notes ON DELETE CASCADE);
            CREATE VIEW same AS SELECT * FROM notes""",
    )
    source.execute(f"GRANT {bob.user} TO {alice.user}")

    with psycopg2.connect(bob.url) as connection:
        connection.cursor().copy_from(io.StringIO("1\tcopied\n"), "notes")
    connection.close()
    alice.execute(f"SET ROLE {bob.user}; INSERT INTO lines VALUES (1); RESET ROLE")
    bob.execute(
        "BEGIN; SAVEPOINT s; INSERT INTO notes VALUES (9); ROLLBACK TO s;"
        "SET CONSTRAINTS ALL IMMEDIATE; UPDATE same SET note = 'new'; COMMIT"
    )
    alice.execute("DELETE FROM notes")
    source.execute("SET LOCAL session_replication_role = replica; INSERT INTO notes VALUES (2)")
    bob.execute("TRUNCATE lines")

    assert audited(pipeline, "id, operation, who") == [
        (1, "INSERT", bob.user),
        (1, "INSERT", alice.user),
        (1, "SQL COMPUPDATE", bob.user),
        (1, "DELETE", alice.user),
        (1, "DELETE", alice.user),
        (2, "INSERT", source.user),
        (None, "TRUNCATE", bob.user),
    ]
    assert source.count(user_log(source)) == 0
    assert b"transaction_user" not in pipeline.home.trail_files()[0].read_bytes()


def test_partitions_are_recorded_however_they_are_named_or_added(pipeline, alice, bob):
    start_audit(pipeline, PARTS, trandata="parts, USERNAME")
    alice.execute("INSERT INTO parts VALUES (1)")
    bob.execute("INSERT INTO part0 VALUES (2)")
    pipeline.source.execute(
        """CREATE TABLE part1 PARTITION OF parts FOR VALUES FROM (10) TO (20);
           CREATE TABLE part2 (id integer PRIMARY KEY);
           ALTER TABLE parts ATTACH PARTITION part2 FOR VALUES FROM (20) TO (30)"""
    )
    if pipeline.source.major_version() < 13 and pipeline.source.user != "gg":
        pipeline.catch_up()  # until then, these partitions are not captured at all
    alice.execute("INSERT INTO part1 VALUES (11)")
    bob.execute("INSERT INTO part2 VALUES (21)")
    pipeline.catch_up()
    alice.execute("DELETE FROM part2")

    users = [alice.user, bob.user, alice.user, bob.user, alice.user]
    assert audited(pipeline) == list(zip([1, 2, 11, 21, 21], users))
    pipeline.on_source("DELETE TRANDATA parts")
    assert pipeline.source.column(OUR_TRIGGERS) == []


def test_a_write_through_a_table_above_is_recorded(pipeline, alice):
    pipeline.source.execute("CREATE TABLE above (id integer PRIMARY KEY)")
    pipeline.source.execute("CREATE TABLE below (PRIMARY KEY (id)) INHERITS (above)")
    pipeline.source.execute("INSERT INTO below VALUES (1)")
    pipeline.add_groups(AUDIT_ALL, capture="TABLE below;", trandata="below, USERNAME")
    alice.execute("DELETE FROM above")

    assert audited(pipeline) == [(1, alice.user)]
    pipeline.on_source("DELETE TRANDATA below")
    assert pipeline.source.column(OUR_TRIGGERS) == []


def test_a_schema_s_new_tables_are_recorded(pipeline, source, alice):
    start_audit(pipeline, NOTES, trandata="notes, USERNAME")
    reply = pipeline.on_source("ADD SCHEMATRANDATA public, USERNAME", "INFO TRANDATA notes")
    assert reply.count("a trigger records user names") == 2 and "each transaction" in reply
    pipeline.source.execute("CREATE TABLE later (id integer PRIMARY KEY)")
    pipeline.catch_up()
    alice.execute("INSERT INTO later VALUES (1)")
    expected = [(1, alice.user)]
    if pipeline.source is source:
        alice.execute("CREATE TABLE made AS SELECT 2 AS id")
        expected.append((2, alice.user))

    assert audited(pipeline) == expected


def test_a_transaction_without_a_name_does_not_get_the_previous_one(pipeline, alice, bob):
    start_audit(pipeline, NOTES, trandata="notes")
    bob.execute("INSERT INTO notes VALUES (1)")
    pipeline.on_source("ADD TRANDATA notes USERNAME")
    alice.execute("INSERT INTO notes VALUES (2)")
    pipeline.source.execute("DROP TRIGGER trailgate_user ON notes")
    bob.execute("INSERT INTO notes VALUES (3)")

    assert audited(pipeline) == [(1, None), (2, alice.user), (3, None)]


def test_no_other_role_can_give_a_false_name(pipeline, source, alice, bob):
    start_audit(pipeline, NOTES)
    false_name = f"VALUES (txid_current(), '{bob.user}')"

    with pytest.raises(psycopg2.errors.InsufficientPrivilege):
        alice.execute(f"INSERT INTO {user_log(source)} {false_name}")
    source.execute(f"GRANT INSERT ON {user_log(source)} TO {alice.user}")
    with pytest.raises(psycopg2.errors.CheckViolation):
        alice.execute(f"INSERT INTO {user_log(source)} {false_name}")
    schema = "trailgate" if pipeline.source is source else "trailgate_admin"
    alice.execute(
        f"""CREATE SCHEMA {schema};
            CREATE TABLE {schema}.transaction_user (id bigint, login name)"""
    )
    source.execute(f"ALTER PUBLICATION trailgate ADD TABLE {schema}.transaction_user")
    alice.execute(
        f"""INSERT INTO notes VALUES (1); INSERT INTO {schema}.transaction_user {false_name};
            INSERT INTO notes VALUES (2)"""
    )

    assert audited(pipeline) == [(1, alice.user), (2, alice.user)]


def test_a_disabled_trigger_is_restored(pipeline, source, alice):
    start_audit(pipeline, NOTES)
    pipeline.source.execute("ALTER TABLE notes DISABLE TRIGGER USER")
    if pipeline.source is not source:
        pipeline.catch_up()
    alice.execute("INSERT INTO notes VALUES (1)")

    assert audited(pipeline) == [(1, alice.user)]


def test_the_trigger_on_a_target_does_not_stop_folding(home, source, target):
    mirror = Pipeline(home, source, target)
    mirror.create(NOTES)
    home.commands(f"DBLOGIN SOURCEDB {target.url}", "ADD TRANDATA notes, USERNAME")
    mirror.add_groups()
    source.execute("INSERT INTO notes VALUES (1)")
    mirror.replicate()

    assert apply_method(home, "notes") == "folded"


def test_serializable_and_prepared_transactions_do_not_meet(
    home, target, cleanup, new_database, ordinary_user
):
    server = cleanup.enter_context(Server({"fsync": "off", "max_prepared_transactions": "2"}))
    pipeline = Pipeline(home, new_database(server), target)
    target.execute(AUDIT)
    start_audit(pipeline, f"{NOTES}; GRANT INSERT ON notes TO PUBLIC")
    pipeline.source.execute(f"VACUUM ANALYZE {user_log(pipeline.source)}")
    users = [ordinary_user(pipeline.source) for _ in range(2)]

    for step in (
        "BEGIN ISOLATION LEVEL SERIALIZABLE",
        "INSERT INTO notes VALUES ({})",
        "INSERT INTO notes VALUES (1{})",
        "PREPARE TRANSACTION '{}'",
        "COMMIT PREPARED '{}'",
    ):
        for number, user in enumerate(users):
            user.execute(step.format(number))

    first, second = (user.user for user in users)
    assert audited(pipeline) == [(0, first), (10, first), (1, second), (11, second)]
    assert pipeline.source.count(user_log(pipeline.source)) == 0
