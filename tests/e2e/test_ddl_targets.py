"""What targets make of schema changes: the tables that a load would make, and each change once."""

import pytest

from harness.home import Home
from harness.server import IMMEDIATE
from harness.pipeline import Pipeline
from syncing import start_sync, sync
from verifying import differences, verify

FROM_POSTGRES = (
    """CREATE TABLE owners (id int PRIMARY KEY, name varchar(10) NOT NULL, nick varchar(10));
       CREATE INDEX by_name ON owners (name);
       CREATE INDEX owners_nick ON owners (nick);
       CREATE TABLE pets (id serial PRIMARY KEY, owner int REFERENCES owners, a int, b int,
         vet int CONSTRAINT seen_by REFERENCES owners);
       CREATE INDEX by_owner ON pets (owner);
       INSERT INTO owners VALUES (1, 'ada', 'a'); INSERT INTO pets VALUES (1, 1, 10, 20, 1)""",
    """CREATE TABLE "Odd ""`name" (id bigserial PRIMARY KEY, tag text UNIQUE DEFAULT 'it''s \\',
         owner int NOT NULL REFERENCES owners ON DELETE CASCADE, at timestamp DEFAULT now());
       CREATE INDEX odd_owner ON "Odd ""`name" (owner);
       INSERT INTO "Odd ""`name" (owner) VALUES (1);
       ALTER TABLE owners ADD rich boolean NOT NULL DEFAULT true, ADD code char(4) DEFAULT 'ab',
         ADD bio text DEFAULT 'é''s', ADD price numeric(6,2) DEFAULT 1.5, ADD late int;
       ALTER TABLE owners ALTER code SET DEFAULT 'wxyz', ALTER bio DROP DEFAULT,
         ALTER late SET DEFAULT -7, ALTER name TYPE text, ALTER name DROP NOT NULL,
         ALTER price TYPE numeric(9,2);
       INSERT INTO owners (id, nick) VALUES (2, 'b');
       DROP INDEX owners_nick;
       ALTER TABLE owners ALTER nick SET NOT NULL, ADD email text;
       CREATE UNIQUE INDEX by_email ON owners (email);
       ALTER INDEX by_email RENAME TO one_email;
       ALTER TABLE pets DROP vet;
       ALTER TABLE pets RENAME a TO age;
       ALTER TABLE pets ALTER b TYPE text USING b || ' legs';
       CREATE TABLE gone (id int PRIMARY KEY); DROP TABLE gone""",
)

FROM_MYSQL = (
    """CREATE TABLE owners (id int PRIMARY KEY, name varchar(10) NOT NULL, nick varchar(10),
         KEY by_name (name), KEY pair (nick, name));
       CREATE TABLE pets (id int AUTO_INCREMENT PRIMARY KEY, owner int, a int, b int,
         KEY by_owner (owner), CONSTRAINT kept_by FOREIGN KEY (owner) REFERENCES owners (id));
       INSERT INTO owners VALUES (1, 'ada', 'a'); INSERT INTO pets VALUES (1, 1, 10, 20)""",
    """CREATE TABLE `Odd "name` (id bigint unsigned AUTO_INCREMENT PRIMARY KEY,
         tag varchar(9) DEFAULT 'it''s \\\\', owner int NOT NULL, UNIQUE KEY one_tag (tag),
         KEY by_owner (owner), CONSTRAINT odd FOREIGN KEY (owner) REFERENCES owners (id));
       INSERT INTO `Odd "name` (owner) VALUES (1);
       ALTER TABLE owners ADD rich int NOT NULL, ADD kind enum('x', 'y') NOT NULL DEFAULT 'y',
         ADD born date DEFAULT '1815-12-10', MODIFY name varchar(40) DEFAULT 'none';
       ALTER TABLE owners DROP nick, DROP KEY by_name;
       INSERT INTO owners (id, rich) VALUES (2, 3);
       ALTER TABLE pets CHANGE a b int, CHANGE b a bigint NOT NULL DEFAULT 4;
       ALTER TABLE pets DROP FOREIGN KEY kept_by;
       ALTER TABLE pets MODIFY id bigint unsigned AUTO_INCREMENT, RENAME INDEX by_owner TO whose;
       CREATE TABLE strays LIKE pets;
       INSERT INTO strays (a) VALUES (3);
       CREATE TABLE plain (x int NOT NULL, y int NOT NULL, PRIMARY KEY (x));
       ALTER TABLE plain DROP PRIMARY KEY, ADD PRIMARY KEY (y, x)""",
)

POSTGRES_SCHEMA = """
    SELECT concat_ws(' ', attrelid::regclass, attname, format_type(atttypid, atttypmod),
      attnotnull, attidentity, regexp_replace(pg_get_expr(adbin, adrelid), '(::|\\().*', ''))
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
    LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE relnamespace = 'public'::regnamespace AND relkind = 'r' AND attnum > 0
      AND NOT attisdropped
    UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
    UNION ALL SELECT conname || replace(pg_get_constraintdef(oid), ' NOT VALID', '')
    FROM pg_constraint WHERE contype = 'f'"""

MYSQL_SCHEMA = """
    SELECT CONCAT_WS(' ', TABLE_NAME, COLUMN_NAME, COLUMN_TYPE, IS_NULLABLE, COLUMN_DEFAULT, EXTRA,
      COLLATION_NAME) FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = DATABASE()
    UNION ALL SELECT CONCAT_WS(' ', TABLE_NAME, INDEX_NAME, NON_UNIQUE, COLUMN_NAME, SUB_PART)
    FROM information_schema.STATISTICS WHERE TABLE_SCHEMA = DATABASE()
    UNION ALL SELECT CONCAT_WS(' ', TABLE_NAME, CONSTRAINT_NAME, DELETE_RULE)
    FROM information_schema.REFERENTIAL_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = DATABASE()"""

SQLITE_SCHEMA = """
    SELECT t.name || c.name || c.type || c."notnull" || quote(dflt_value) || pk
    FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.name NOT LIKE 'sqlite%'
    UNION ALL SELECT t.name || i.name || i."unique" || c.name
    FROM pragma_table_list t, pragma_index_list(t.name) i, pragma_index_info(i.name) c
    WHERE i.origin = 'c'
    UNION ALL SELECT t.name || k."table" || k."from" || on_delete
    FROM pragma_table_list t, pragma_foreign_key_list(t.name) k"""


def schema_of(database):
    sql = {"postgresql": POSTGRES_SCHEMA, "mysql": MYSQL_SCHEMA, "sqlite": SQLITE_SCHEMA}
    lines = database.column(sql[database.url.partition(":")[0]])
    return sorted(line for line in lines if not line.startswith("trailgate"))


@pytest.mark.mysql
@pytest.mark.parametrize(
    "origin, engine",
    [
        ("source", "mysql_server"),
        ("source", "sqlite"),
        ("mysql_source", "target_server"),
        ("mysql_source", "sqlite"),
    ],
)
def test_another_engine_ends_with_the_tables_that_a_load_would_make(
    request, new_database, home, origin, engine
):
    source = request.getfixturevalue(origin)
    place = request.getfixturevalue(engine)
    if engine == "sqlite":
        followed, loaded = place, type(place)(home.path / "loaded.db")
    else:
        followed, loaded = new_database(place), new_database(place)
    first, changes = FROM_POSTGRES if origin == "source" else FROM_MYSQL
    source.execute(first)
    sync(home, source, followed)
    source.execute(changes)
    sync(home, source, followed)
    assert differences(verify(home)) == set()
    home.commands(f"DBLOGIN SOURCEDB {source.url}", "DELETE EXTRACT ext1")

    with Home() as other:
        sync(other, source, loaded)
    assert schema_of(followed) == schema_of(loaded)


def test_what_the_target_cannot_hold_stops_replicat_and_changes_nothing(home, mysql_source, target):
    mysql_source.execute("CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1)")
    sync(home, mysql_source, target)
    before = schema_of(target)
    mysql_source.execute(f"ALTER TABLE t ADD n int, ADD {'x' * 64} int")
    said = start_sync(home, mysql_source, target, "--until-caught-up").expect_exit(1).output()
    assert "would cut it" in said and "0A000" in said
    assert schema_of(target) == before


@pytest.mark.all_versions
def test_an_ordinary_role_alters_a_table_with_checks_pending_or_is_told_the_grant(
    home, source, target, ordinary_user
):
    user = ordinary_user(target)
    tables = """CREATE TABLE parent (id int PRIMARY KEY);
                CREATE TABLE child (id int PRIMARY KEY, p int REFERENCES parent DEFERRABLE)"""
    source.execute(tables)
    user.execute(tables)
    pipeline = Pipeline(home, source, user)
    pipeline.add_groups(capture="DDL\nTABLE public.*;")
    source.execute(
        """INSERT INTO parent VALUES (1); INSERT INTO child VALUES (1, 1);
           ALTER TABLE child ADD n int DEFAULT 3; INSERT INTO child VALUES (2, 1, 4)"""
    )
    pipeline.replicate()

    target.execute(f"ALTER TABLE child OWNER TO CURRENT_USER; GRANT ALL ON child TO {user.user}")
    source.execute("ALTER TABLE child DROP n")
    assert f'ALTER TABLE "public"."child" OWNER TO "{user.user}"' in pipeline.replicat_failure()


@pytest.mark.all_versions
def test_a_mapped_copy_keeps_native_types_and_its_lookups_go_on(pipeline):
    source, target = pipeline.source, pipeline.target
    pipeline.create("CREATE TABLE t (id serial PRIMARY KEY, n int, at time(3), seen text)")
    lookup = "SQLEXEC (ID one, QUERY 'SELECT max(n) AS n FROM t', NOPARAMS)"
    rules = f"MAP public.t, TARGET public.t, {lookup}, COLMAP (USEDEFAULTS, seen = one.n);"
    pipeline.add_groups(rules, "DDL\nTABLE public.*;")
    source.execute(
        """CREATE TYPE mood AS ENUM ('calm');
           INSERT INTO t (n, at) VALUES (7, '01:02:03.456');
           ALTER TABLE t ALTER id TYPE bigint, ALTER n TYPE bigint, ALTER at TYPE time(6),
             ADD tags int[] DEFAULT '{1,2}', ADD m mood DEFAULT 'calm';
           INSERT INTO t (n) VALUES (5000000000)"""
    )
    pipeline.catch_up()
    assert target.query("SELECT n, at::text, tags, m, seen FROM t ORDER BY id") == [
        (7, "01:02:03.456", [1, 2], "calm", None),
        (5000000000, None, [1, 2], "calm", "7"),
    ]
    assert "lacks the type public.mood" in pipeline.home.report("rep1")


# Each leaves the columns as they looked before, and does harm if it is repeated.
SHIFT = "ALTER TABLE t DROP a, CHANGE b a int, ADD b int"
SWAP = "ALTER TABLE t CHANGE a b int, CHANGE b a int AFTER id"

# Holds up each session's second entry, which is the one that follows a statement.
HOLD_THE_JOURNAL = """
    CREATE TABLE trailgate_gate (n int); INSERT INTO trailgate_gate VALUES (0);
    CREATE TRIGGER hold BEFORE INSERT ON trailgate_checkpoint_ddl FOR EACH ROW
    IF (@entries := COALESCE(@entries, 0) + 1) = 2
    THEN UPDATE trailgate_gate SET n = n + 1; END IF"""
HELD = """SELECT ID FROM information_schema.PROCESSLIST
          WHERE DB = DATABASE() AND INFO LIKE 'UPDATE trailgate_gate%'"""


def test_mysql_makes_each_change_once_whenever_replicat_or_the_server_dies(
    cleanup, home, mysql_server, mysql_source, mysql_target
):
    source, target = mysql_source, mysql_target
    source.execute("CREATE TABLE t (id int PRIMARY KEY, a int) COMMENT 'ours'")
    sync(home, source, target)
    source.execute("ALTER TABLE t ADD b int; INSERT INTO t VALUES (1, 10, 20)")
    sync(home, source, target)
    target.execute(HOLD_THE_JOURNAL)
    source.execute(f"{SHIFT}; UPDATE t SET b = 30; {SWAP}; INSERT INTO t VALUES (2, 1, 2)")
    home.catch_up("ext1")

    def close_gate():
        gate = target.session()
        gate.execute("BEGIN; SELECT * FROM trailgate_gate FOR UPDATE")
        return cleanup.enter_context(gate)

    def is_held():
        home.wait_until(lambda: target.column(HELD) or target.count("t") == 2, "a statement")
        return target.column(HELD)

    close_gate()
    replicat = home.start("rep1")
    kills = 0
    while held := is_held():
        replicat.kill()
        kills += 1
        if kills == 2:
            with mysql_server.stopped(IMMEDIATE):
                source.close()
                target.close()
            close_gate()
            replicat = home.start("rep1")
            continue
        replicat = home.start("rep1")
        home.wait_until(lambda: f"target's session {held[0]}," in home.report("rep1"), "a wait")
        target.execute(f"KILL {held[0]}")
        home.wait_until(lambda: held[0] not in target.column(HELD), "the session to end")
    replicat.stop()
    assert kills >= 4
    assert target.texts("t") == source.texts("t")
    assert "COMMENT='ours'" in target.query("SHOW CREATE TABLE t")[0][1]


def test_mysql_forgets_its_changes_when_replicat_is_moved_back_or_deleted(
    home, mysql_source, mysql_target
):
    source, target = mysql_source, mysql_target
    source.execute("CREATE TABLE t (id int PRIMARY KEY)")
    sync(home, source, target)
    source.execute("ALTER TABLE t ADD n int")
    sync(home, source, target)
    home.commands("ALTER REPLICAT rep1, EXTSEQNO 0, EXTRBA 0")
    home.catch_up("rep1")
    home.commands("ALTER REPLICAT rep1, EXTSEQNO 0, EXTRBA 0, NOFILTERDUPTRANSACTIONS")
    assert "42701" in home.refusal("rep1")

    target.execute("ALTER TABLE t DROP n")
    home.catch_up("rep1")
    assert target.query("SELECT n FROM t") == []
    assert target.count("trailgate_checkpoint_ddl") == 1
    home.commands(f"DBLOGIN SOURCEDB {target.url}", "DELETE REPLICAT rep1")
    assert target.count("trailgate_checkpoint_ddl") == 0


def test_mysql_takes_back_what_it_did_for_a_change_that_it_refuses(home, source, mysql_target):
    source.execute(
        """CREATE TABLE parent (id int PRIMARY KEY);
           CREATE TABLE child (id int PRIMARY KEY, p int REFERENCES parent, n int);
           INSERT INTO child VALUES (1, NULL, 1)"""
    )
    sync(home, source, mysql_target)
    mysql_target.execute("UPDATE child SET n = NULL")
    before = schema_of(mysql_target)
    source.execute("ALTER TABLE child DROP p, ALTER n SET NOT NULL")
    home.catch_up("ext1")
    assert "cannot follow" in home.refusal("rep1")
    assert schema_of(mysql_target) == before

    mysql_target.execute("UPDATE child SET n = 1")
    home.catch_up("rep1")
    assert mysql_target.query("SELECT * FROM child") == [(1, 1)]
