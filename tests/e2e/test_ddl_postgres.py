"""PostgreSQL's event triggers, and the exact replay of what they log."""

import re

import psycopg2
import pytest

from harness.database import run_client
from harness.pipeline import MAP_ALL, Pipeline
from harness.server import Server, postgres_program
from postgres_changes import GENERATED, IN_PLACE, REWRITING
from schemas import dumped_schema
from syncing import differing_tables, refusal, sync

CAPTURE = "DDL\nTABLE public.*;"
ITEMS = "CREATE TABLE items (id int PRIMARY KEY, n int); INSERT INTO items VALUES (1, 1)"


def run_all(database, requests):
    for request in requests:
        database.execute(request)


def schema_of(database):
    """Without the level of logging, and the types that have been set aside."""
    ignored = re.compile(r"REPLICA IDENTITY|^CREATE \w+ public\.(price|size)_")
    return [each for each in dumped_schema(database) if not ignored.search(each)]


def start_capturing(pipeline, rules=MAP_ALL, capture=CAPTURE):
    pipeline.add_groups(rules, capture)
    pipeline.home.catch_up("ext1")


@pytest.mark.all_versions
def test_a_long_series_leaves_the_catalogs_and_rows_equal(pipeline):
    source, target = pipeline.source, pipeline.target
    start_capturing(pipeline)
    run_all(source, IN_PLACE + (GENERATED if source.major_version() >= 12 else []))
    pipeline.replicate()
    assert schema_of(target) == schema_of(source)
    assert "Loaded" not in pipeline.home.report("rep1")

    run_all(source, REWRITING)
    pipeline.replicate()
    assert "Loaded" in pipeline.home.report("rep1")
    assert schema_of(target) == schema_of(source)


def test_later_changes_find_the_parts_of_a_table_under_a_mapped_name(pipeline):
    source, target = pipeline.source, pipeline.target
    start_capturing(pipeline, "MAP public.*, TARGET copy.old_*;")
    source.execute(
        """CREATE TABLE logs (id serial, kind int, n int) PARTITION BY LIST (kind);
           CREATE TABLE logs_1 PARTITION OF logs FOR VALUES IN (1);
           CREATE TABLE two PARTITION OF logs FOR VALUES IN (2);
           CREATE INDEX by_n ON logs (n);
           CREATE INDEX by_id ON logs (id);
           INSERT INTO logs (kind) VALUES (1), (2);
           ALTER TABLE logs RENAME TO notes;
           DROP INDEX by_n;
           DROP TABLE two;
           ALTER SEQUENCE logs_id_seq INCREMENT 5"""
    )
    pipeline.catch_up()
    assert target.query("SELECT id, kind FROM copy.old_notes") == [(1, 1)]
    made = "SELECT relname FROM pg_class WHERE relnamespace = 'copy'::regnamespace ORDER BY 1"
    assert target.column(made) == [
        "old_logs_1", "old_logs_1_id_idx", "old_logs_by_id", "old_logs_id_seq", "old_notes",
    ]  # fmt: skip
    assert target.value("SELECT seqincrement FROM pg_sequence") == 5


def test_a_partition_that_is_taken_alone_follows_the_table_above_it(pipeline):
    source, target = pipeline.source, pipeline.target
    source.execute(
        """CREATE SCHEMA whole;
           CREATE TABLE whole.logs (id int PRIMARY KEY) PARTITION BY HASH (id);
           CREATE TABLE even PARTITION OF whole.logs FOR VALUES WITH (MODULUS 2, REMAINDER 0)"""
    )
    target.execute("CREATE TABLE even (id int PRIMARY KEY)")
    start_capturing(pipeline)
    source.execute(
        """CREATE TABLE odd PARTITION OF whole.logs FOR VALUES WITH (MODULUS 2, REMAINDER 1);
           INSERT INTO whole.logs SELECT generate_series(1, 9);
           ALTER TABLE whole.logs ADD n int DEFAULT 4;
           UPDATE whole.logs SET n = 5 WHERE id > 6"""
    )
    pipeline.catch_up()
    for table in ("even", "odd"):
        assert target.rows(table) == source.rows(table) != {}


def test_a_source_user_gains_no_power_and_forges_nothing(pipeline, ordinary_user):
    source, target = pipeline.source, pipeline.target
    start_capturing(pipeline)
    user = ordinary_user(source)
    if source.major_version() >= 14:
        source.execute(f"GRANT pg_write_all_data TO {user.value('SELECT current_user')}")
    for attempt in (
        "INSERT INTO trailgate_admin.schema_event VALUES ('{}', '0/1')",
        "INSERT INTO trailgate_admin.former_table VALUES ('0/1', 1, 1, '{}')",
        "DELETE FROM trailgate_admin.remembered_part",
        "SELECT trailgate_admin.log_event('{}', '[]')",
    ):
        with pytest.raises(psycopg2.errors.InsufficientPrivilege):
            user.execute(attempt)

    user.execute(f"/* ticket 7 */ {ITEMS}; SELECT 'hunter2'")
    user.execute("SELECT 'hunter2'; CREATE TABLE kept AS /* ticket 8 */ TABLE items")
    user.execute(
        """CREATE FUNCTION mine(int) RETURNS bool IMMUTABLE LANGUAGE sql AS 'SELECT true';
           ALTER TABLE items ADD CHECK (mine(n))"""
    )
    pipeline.replicate()
    assert "The target lacks the function public.mine" in pipeline.home.report("rep1")
    trail = b"".join(file.read_bytes() for file in pipeline.home.trail_files())
    assert b"ticket 7" in trail and b"ticket 8" in trail and b"hunter2" not in trail
    dump = run_client(postgres_program("pg_dump"), user.url)
    assert b"kept" in dump and b"ticket 8" not in dump and b"hunter2" not in dump

    target.execute("CREATE FUNCTION mine(int) RETURNS bool LANGUAGE sql AS 'SELECT true'")
    user.execute("CREATE INDEX ON items (mine(n))")
    assert "calls public.mine, which is not immutable" in pipeline.replicat_failure()
    pipeline.write_replicat(f"DDL INCLUDE MAPPED EXCLUDE OBJTYPE 'INDEX'\n{MAP_ALL}")
    user.execute("ALTER TABLE items ADD secret text DEFAULT current_setting('TimeZone')")
    assert "calls pg_catalog.current_setting" in pipeline.replicat_failure()

    pipeline.write_replicat(f"DDL INCLUDE MAPPED EXCLUDE OBJNAME public.items\n{MAP_ALL}")
    user.execute(
        """CREATE TYPE pair AS (pg_read_file text);
           CREATE TABLE pairs (pair pair CHECK ((pair).pg_read_file <> ''))"""
    )
    assert "calls pg_catalog.pg_read_file" in pipeline.replicat_failure()


def test_the_loader_runs_nothing_of_a_source_user_unasked(home, source, target, ordinary_user):
    source.execute("CREATE TABLE tenants (name text DEFAULT current_setting('TimeZone'))")
    sync(home, source, target, "--tables", "public.*")
    ordinary_user(source).execute(
        """CREATE SCHEMA aside;
           CREATE DOMAIN zone AS text CHECK (VALUE <> current_setting('TimeZone'));
           CREATE TABLE aside.a (t text CHECK (t <> current_setting('TimeZone')));
           CREATE TABLE aside.b (t text DEFAULT current_setting('TimeZone'));
           CREATE TABLE aside.c (t zone[]);
           INSERT INTO aside.a VALUES ('x')"""
    )
    source.execute("CREATE EXTENSION citext; CREATE TABLE aside.d (t citext)")
    for table in "abcd":
        source.execute(f"ALTER TABLE aside.{table} SET SCHEMA public")
    assert "is not made unasked" in refusal(home, source, target)
    assert target.tables() == ["tenants"]

    home.commands("ADD TABLE public.*, REPLICAT rep1")
    sync(home, source, target)
    assert not differing_tables(source, target)


def test_the_triggers_outlast_the_rights_of_the_login_that_made_them(pipeline, ordinary_user):
    source = pipeline.source
    pipeline.source = ordinary_user(source, "SUPERUSER REPLICATION")
    start_capturing(pipeline)
    source.execute(f"ALTER ROLE {pipeline.source.value('SELECT current_user')} NOSUPERUSER")
    pipeline.source.execute(ITEMS)
    pipeline.source.execute("ALTER TABLE items ADD more int DEFAULT 2")
    pipeline.replicate()


def test_the_triggers_neither_queue_nor_fail_a_statement_nor_lose_it(pipeline, cleanup):
    source = pipeline.source
    pipeline.create(ITEMS)
    start_capturing(pipeline)
    other = cleanup.enter_context(source.session())
    with other.transaction():
        other.execute("CREATE INDEX first ON items (n)")
        source.execute("CREATE INDEX second ON items (n, id)")
    pipeline.replicate()
    assert schema_of(pipeline.target) == schema_of(source)

    with other.transaction():
        other.execute("LOCK trailgate_admin.remembered_part IN SHARE MODE")
        source.execute("DROP TABLE items")
    failure = pipeline.replicat_failure()
    assert "could not describe the change" in failure and "DROP TABLE items" in failure


@pytest.mark.all_versions
@pytest.mark.parametrize(
    "change, is_prepared",
    [
        ("CREATE INDEX early ON plain (id)", True),
        ("ALTER TABLE plain VALIDATE CONSTRAINT k", False),
    ],
    ids=["prepared", "weak_lock"],
)
def test_the_triggers_start_after_a_change_that_they_have_not_seen(
    home, target, cleanup, new_database, change, is_prepared
):
    server = cleanup.enter_context(Server({"fsync": "off", "max_prepared_transactions": "1"}))
    source = new_database(server)
    pipeline = Pipeline(home, source, target)
    pipeline.create(
        f"""{ITEMS}; CREATE TABLE plain (id int);
            ALTER TABLE plain ADD CONSTRAINT k FOREIGN KEY (id) REFERENCES items NOT VALID"""
    )
    pipeline.add_groups(capture="TABLE public.*;")
    other = cleanup.enter_context(source.session())
    other.execute(f"BEGIN; {change}" + ("; PREPARE TRANSACTION 'early'" if is_prepared else ""))
    pipeline.write_extract(CAPTURE)

    extract = home.start_catching_up("ext1")
    looks = "pg_stat_activity WHERE query ~ 'pg_locks' AND pid <> pg_backend_pid()"
    home.wait_until(lambda: source.count(looks) or not extract.is_running(), "the set-up")
    has_waited = "captured from now on" not in home.report("ext1")
    other.execute("COMMIT PREPARED 'early'" if is_prepared else "COMMIT")
    extract.expect_exit(0)

    target.execute(change)
    source.execute("ALTER TABLE plain ADD later int")
    pipeline.replicate()
    assert has_waited and schema_of(target) == schema_of(source)


def test_an_extract_stops_if_the_triggers_were_ever_off(pipeline, ordinary_user):
    home, source = pipeline.home, pipeline.source
    pipeline.create(ITEMS)
    pipeline.add_groups()
    login = ordinary_user(source, "REPLICATION")

    def capture_as(database):
        lines = f"SOURCEDB {database.url}", "EXTTRAIL ./dirdat/aa", CAPTURE
        home.write_parameters("ext1", "EXTRACT ext1", *lines)

    capture_as(login)
    assert "once as a superuser" in home.refusal("ext1")
    capture_as(source)
    home.catch_up("ext1")
    capture_as(login)
    source.execute("CREATE TABLE copied AS TABLE items")
    pipeline.replicate()

    extract = home.start("ext1")
    source.execute(
        """ALTER EVENT TRIGGER trailgate_change_sql_drop DISABLE;
           ALTER EVENT TRIGGER trailgate_change_sql_drop ENABLE ALWAYS"""
    )
    assert "changes may have been missed" in extract.failure()
    capture_as(source)
    (remedy,) = re.findall(r"run (COMMENT .* NULL)", home.refusal("ext1"))
    source.execute(remedy)
    home.catch_up("ext1")
    source.execute("ALTER TABLE items ADD more int DEFAULT 2")
    pipeline.replicate()


def since_version(source, version):
    if source.major_version() < version:
        pytest.skip(f"this came with PostgreSQL {version}")


@pytest.mark.all_versions
def test_a_foreign_key_follows_into_and_out_of_enforcement(pipeline, source, target):
    since_version(source, 18)
    start_capturing(pipeline)
    source.execute(
        f"{ITEMS}; CREATE TABLE links (a int REFERENCES items, b int REFERENCES items NOT ENFORCED)"
    )
    source.execute("ALTER TABLE links ALTER CONSTRAINT links_a_fkey NOT ENFORCED")
    source.execute("ALTER TABLE links ALTER CONSTRAINT links_b_fkey ENFORCED")
    pipeline.replicate()
    assert schema_of(target) == schema_of(source)


@pytest.mark.all_versions
@pytest.mark.parametrize(
    "version, parent_key, key",
    [
        (11, "a, b", '(a, b) REFERENCES "par)ent" MATCH FULL ON UPDATE CASCADE INITIALLY DEFERRED'),
        (15, "a, b", '(a, b) REFERENCES "par)ent" ON DELETE SET NULL (b)'),
        (18, "a, b", '(a, b) REFERENCES "par)ent" NOT ENFORCED'),
        (18, "a, b WITHOUT OVERLAPS", '(a, PERIOD b) REFERENCES "par)ent"'),
    ],
)
def test_a_foreign_key_is_the_same_after_its_parent_is_rewritten(
    pipeline, source, target, version, parent_key, key
):
    since_version(source, version)
    start_capturing(pipeline)
    source.execute(
        f"""CREATE TABLE "par)ent" (a int4range, b int4range, n int, PRIMARY KEY ({parent_key}));
            CREATE TABLE child (a int4range, b int4range, FOREIGN KEY {key});
            INSERT INTO "par)ent" VALUES ('[1,2)', '[1,2)', 1);
            ALTER TABLE "par)ent" ALTER n TYPE bigint USING n * 2"""
    )
    pipeline.catch_up()
    assert "Loaded" in pipeline.home.report("rep1")
    assert schema_of(target) == schema_of(source)


@pytest.mark.all_versions
def test_a_foreign_key_is_validated_again_once_its_parent_is_loaded(pipeline, source, target):
    start_capturing(pipeline)
    source.execute(
        f"""{ITEMS}; CREATE TABLE child (a int REFERENCES items, b int);
            INSERT INTO child VALUES (1, 1);
            ALTER TABLE child ADD FOREIGN KEY (b) REFERENCES items NOT VALID"""
    )
    pipeline.catch_up()
    pipeline.start()
    source.execute("ALTER TABLE items ALTER n TYPE bigint USING n * 2")
    pipeline.home.wait_until(lambda: "Loaded" in pipeline.home.report("rep1"), "the load")
    unchecked = "SELECT conname FROM pg_constraint WHERE NOT convalidated"
    pipeline.home.wait_until(lambda: target.column(unchecked) == ["child_b_fkey"], "the check")
    assert schema_of(target) == schema_of(source)


@pytest.mark.all_versions
def test_not_null_of_an_older_source_reaches_the_same_heirs(
    home, target, cleanup, new_database, monkeypatch
):
    since_version(target, 18)
    with monkeypatch.context() as patch:
        patch.delenv("TRAILGATE_POSTGRES_BIN", raising=False)
        source = new_database(cleanup.enter_context(Server({"fsync": "off"})))
    pipeline = Pipeline(home, source, target)
    start_capturing(pipeline)
    source.execute(
        """CREATE TABLE cities (a int, b int, c int); CREATE TABLE capitals () INHERITS (cities);
           INSERT INTO capitals VALUES (NULL, 1, 1);
           ALTER TABLE ONLY cities ALTER a SET NOT NULL, ALTER c SET NOT NULL;
           ALTER TABLE cities ALTER b SET NOT NULL;
           ALTER TABLE cities ALTER c SET NOT NULL; ALTER TABLE cities ADD PRIMARY KEY (b, c)"""
    )
    pipeline.catch_up()
    required = """SELECT relname || '.' || attname FROM pg_attribute JOIN pg_class c
                  ON c.oid = attrelid WHERE attnotnull AND attname IN ('a', 'b', 'c') ORDER BY 1"""
    assert target.column(required) == source.column(required)
    assert target.count("capitals") == 1


@pytest.mark.all_versions
def test_a_later_not_null_keeps_its_name_and_its_reach(pipeline, source, target):
    since_version(source, 18)
    start_capturing(pipeline)
    rules = """SELECT relname, conname, connoinherit, convalidated
               FROM pg_constraint JOIN pg_class c ON c.oid = conrelid
               WHERE relname IN ('cities', 'capitals') ORDER BY 1, 2"""
    for step in (
        """CREATE TABLE cities (a int, b int, c int, d int);
           ALTER TABLE cities ADD CONSTRAINT has_a NOT NULL a NO INHERIT;
           CREATE TABLE capitals () INHERITS (cities);
           ALTER TABLE cities ADD CONSTRAINT has_b NOT NULL b;
           ALTER TABLE cities ADD CONSTRAINT has_c NOT NULL c NOT VALID;
           ALTER TABLE cities VALIDATE CONSTRAINT has_c;
           ALTER TABLE cities ALTER d SET NOT NULL""",
        """ALTER TABLE cities ALTER CONSTRAINT has_a INHERIT;
           ALTER TABLE cities ALTER CONSTRAINT has_b NO INHERIT;
           ALTER TABLE cities ALTER d DROP NOT NULL""",
    ):
        source.execute(step)
        pipeline.catch_up()
        assert target.query(rules) == source.query(rules)


@pytest.mark.all_versions
def test_not_null_reaches_no_heir_that_the_source_has_spared(pipeline, source, target):
    start_capturing(pipeline)
    source.execute(
        """CREATE TABLE cities (size int); CREATE TABLE capitals () INHERITS (cities);
           INSERT INTO capitals VALUES (NULL);
           ALTER TABLE ONLY cities ALTER size SET NOT NULL"""
    )
    pipeline.catch_up()
    required = "SELECT attrelid::regclass::text FROM pg_attribute WHERE attnotnull AND attname = %s"
    assert target.column(required, "size") == ["cities"]

    source.execute(
        """ALTER TABLE cities ADD area int NOT NULL DEFAULT 0;
           ALTER TABLE ONLY cities ALTER area DROP NOT NULL"""
    )
    pipeline.catch_up()
    assert target.column(required, "area") == ["capitals"]


@pytest.mark.all_versions
def test_a_renamed_not_null_frees_its_name(pipeline, source, target):
    since_version(source, 18)
    start_capturing(pipeline)
    source.execute(
        f"""{ITEMS}; ALTER TABLE items RENAME CONSTRAINT items_id_not_null TO has_id;
            ALTER TABLE items ADD CONSTRAINT items_id_not_null CHECK (id > 0)"""
    )
    pipeline.replicate()
    assert schema_of(target) == schema_of(source)


@pytest.mark.all_versions
def test_names_are_the_same_whatever_the_encoding_of_the_client(pipeline, source, target):
    start_capturing(pipeline)
    source.execute("CREATE TYPE drink AS ENUM ('чай'); CREATE TABLE orders (drink drink)")
    source.execute("SET client_encoding = 'LATIN1'")
    source.execute(r"ALTER TYPE drink ADD VALUE U&'caf\00e9'")
    source.execute("RESET client_encoding")
    source.execute("INSERT INTO orders VALUES ('café')")
    pipeline.replicate()
    assert schema_of(target) == schema_of(source)


@pytest.mark.all_versions
def test_a_generated_column_gets_a_new_type_and_expression_at_once(pipeline, source):
    since_version(source, 17)
    start_capturing(pipeline)
    source.execute(f"{ITEMS}; ALTER TABLE items ADD more int GENERATED ALWAYS AS (n * 2) STORED")
    source.execute("ALTER TABLE items ALTER more TYPE bigint, ALTER more SET EXPRESSION AS (n * 7)")
    pipeline.replicate()
    assert pipeline.target.value("SELECT more FROM items") == 7


@pytest.mark.all_versions
def test_a_null_that_is_older_than_an_unvalidated_not_null_is_found(pipeline, source):
    since_version(source, 18)
    start_capturing(pipeline)
    source.execute("CREATE TABLE bag (a int, b int); INSERT INTO bag VALUES (NULL, 1)")
    source.execute("ALTER TABLE bag ADD NOT NULL a NOT VALID")
    source.execute("UPDATE bag SET a = 2")
    pipeline.replicate()
    assert pipeline.target.query("SELECT * FROM bag") == [(2, 1)]


@pytest.mark.all_versions
@pytest.mark.parametrize(
    "version, parent_key, key",
    [
        (15, "a, b", "(a, b) REFERENCES parent ON DELETE SET NULL (b)"),
        (18, "a, b WITHOUT OVERLAPS", "(a, PERIOD b) REFERENCES parent"),
    ],
)
def test_another_engine_does_without_a_foreign_key_that_it_would_misread(
    home, source, sqlite, version, parent_key, key
):
    since_version(source, version)
    source.execute(
        f"CREATE TABLE parent (a int4range, b int4range, PRIMARY KEY ({parent_key}));"
        f"CREATE TABLE child (a int4range, b int4range, CONSTRAINT odd FOREIGN KEY {key})"
    )
    sqlite.execute("VACUUM")
    assert "odd" in sync(home, source, sqlite)
    assert sqlite.count("pragma_foreign_key_list('child')") == 0
