"""Finding the right row, and leaving alone what a change did not touch."""

import pytest

from support import replicate_each

pytestmark = pytest.mark.all_versions


@pytest.mark.parametrize("trandata", ["public.*", "public.* ALLCOLS"])
def test_an_update_keeps_a_toasted_value_that_it_does_not_send(pipeline, either_apply, trandata):
    pipeline.create(
        "CREATE TABLE files (id integer PRIMARY KEY, n integer, body text);"
        "ALTER TABLE files ALTER body SET STORAGE EXTERNAL"
    )
    pipeline.add_extract(trandata=trandata)
    pipeline.add_replicat(either_apply)

    replicate_each(
        pipeline,
        "INSERT INTO files SELECT n, 0, repeat(md5(n::text), 200) FROM generate_series(1, 200) n",
        "UPDATE files SET n = 1",
        "UPDATE files SET id = -id",
        "UPDATE files SET body = NULL WHERE id % 3 = 0; UPDATE files SET n = 2",
        "INSERT INTO files VALUES (0, 0, repeat('new', 3000)); UPDATE files SET n = 3;"
        "UPDATE files SET id = 1000 WHERE id = 0",
    )


def test_a_key_that_is_itself_toasted_finds_its_row(pipeline, either_apply):
    pipeline.create(
        "CREATE TABLE pages (address text PRIMARY KEY, visits integer);"
        "ALTER TABLE pages ALTER address SET STORAGE EXTERNAL"
    )
    # Older servers do not log such a key at all, unless they log whole rows.
    logs_the_key = int(pipeline.source.value("SHOW server_version_num")) >= 110015
    pipeline.add_groups(either_apply, trandata="public.*" if logs_the_key else "public.* ALLCOLS")

    replicate_each(
        pipeline,
        "INSERT INTO pages SELECT repeat(md5(n::text), 70), n FROM generate_series(1, 100) AS n",
        "UPDATE pages SET visits = visits + 1",
        "UPDATE pages SET address = address || 'x' WHERE visits < 50",
        "DELETE FROM pages WHERE visits % 2 = 0",
    )


def test_an_identity_index_is_used_instead_of_the_primary_key(pipeline, source, either_apply):
    pipeline.create(
        "CREATE TABLE users (id integer PRIMARY KEY, login text NOT NULL UNIQUE, age integer)"
    )
    source.execute("ALTER TABLE users REPLICA IDENTITY USING INDEX users_login_key")
    pipeline.add_groups(either_apply)

    replicate_each(
        pipeline,
        "INSERT INTO users SELECT n, 'user' || n, 20 FROM generate_series(1, 200) AS n",
        "UPDATE users SET id = -id",
        "UPDATE users SET login = upper(login), age = 21 WHERE id < -50",
        "DELETE FROM users WHERE id % 2 = 0",
    )
    assert source.value("SELECT relreplident FROM pg_class WHERE relname = 'users'") == "i"


def test_a_change_to_one_of_several_identical_rows_touches_one(pipeline, target, either_apply):
    pipeline.create("CREATE TABLE tallies (n integer, note text)")
    pipeline.add_groups(either_apply)
    one_of_each = "ctid IN (SELECT min(ctid::text)::tid FROM tallies GROUP BY n, note)"

    replicate_each(
        pipeline,
        "INSERT INTO tallies SELECT n % 100, NULL FROM generate_series(1, 400) AS n",
        f"DELETE FROM tallies WHERE {one_of_each}",
        f"UPDATE tallies SET note = 'seen' WHERE {one_of_each}",
    )
    assert target.rows("tallies")[(7, None)] == 2


def test_keys_may_repeat_for_a_moment_under_a_deferrable_key(pipeline, either_apply):
    pipeline.create("CREATE TABLE queue (place integer PRIMARY KEY DEFERRABLE, who text)")
    pipeline.add_groups(either_apply)

    replicate_each(
        pipeline,
        "INSERT INTO queue SELECT n, 'person ' || n FROM generate_series(1, 200) AS n",
        "UPDATE queue SET place = place + 1",
    )


def test_rows_may_swap_unique_values(pipeline, either_apply):
    pipeline.create("CREATE TABLE seats (id integer PRIMARY KEY, label integer UNIQUE)")
    pipeline.add_groups(either_apply)

    replicate_each(
        pipeline,
        "INSERT INTO seats SELECT n, n FROM generate_series(1, 200) AS n",
        "UPDATE seats SET label = -label; UPDATE seats SET label = 201 + label",
    )


def test_identity_columns_take_the_source_s_values(pipeline, either_apply):
    pipeline.create(
        "CREATE TABLE tickets (id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,"
        " serial integer GENERATED ALWAYS AS IDENTITY, note text)"
    )
    pipeline.source.execute("ALTER TABLE tickets ALTER id RESTART 500, ALTER serial RESTART 70")
    pipeline.add_groups(either_apply)

    replicate_each(
        pipeline,
        "INSERT INTO tickets (note) SELECT 'new' FROM generate_series(1, 200)",
        "UPDATE tickets SET note = 'seen'",
        "DELETE FROM tickets WHERE id > 600",
    )


def test_generated_columns_are_computed_by_the_target(pipeline, source, either_apply):
    if source.major_version() < 12:
        pytest.skip("generated columns came with PostgreSQL 12")
    columns = "twice integer GENERATED ALWAYS AS (n * 2) STORED, n integer"
    pipeline.create(
        f"CREATE TABLE keyed (id integer PRIMARY KEY, {columns});"
        f"CREATE TABLE keyless (id integer, {columns})"
    )
    pipeline.add_groups(either_apply)

    for table in ("keyed", "keyless"):
        replicate_each(
            pipeline,
            f"INSERT INTO {table} (id, n) SELECT n, n FROM generate_series(1, 200) AS n",
            f"UPDATE {table} SET n = n + 1",
            f"DELETE FROM {table} WHERE id > 100",
        )
