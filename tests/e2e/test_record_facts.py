"""Tokens, and what a record says about its origin and its time."""

import getpass
import socket
from datetime import datetime, timedelta, timezone

from items import ITEMS, apply, map_items, table_items


def map_facts(source, target, facts):
    """A history table with one text column for each expression."""
    source.execute(ITEMS)
    columns = ", ".join(f'"{name}" text' for name in facts)
    target.execute(f"CREATE TABLE items ({columns})")
    assignments = ",\n".join(f"{name} = {expression}" for name, expression in facts.items())
    return map_items("INSERTALLRECORDS", f"COLMAP ({assignments})")


def test_tokens_carry_what_extract_saw(pipeline, source, target):
    tokens = {
        "TKN-DB": "@GETENV('DBENVIRONMENT', 'DBNAME')",
        "TKN-GROUP": "@GETENV('GGENVIRONMENT', 'GROUPNAME')",
        "TKN-NEXT": "id + 1",
    }
    facts = {name.lower(): f"@TOKEN('{name}')" for name in tokens}
    clause = ", ".join(f"{name} = {expression}" for name, expression in tokens.items())
    pipeline.add_groups(map_facts(source, target, facts), table_items(f"TOKENS ({clause})"))

    apply(pipeline, "INSERT INTO items VALUES (1)", "UPDATE items SET id = 5", "DELETE FROM items")

    rows = target.query("SELECT * FROM items ORDER BY 3")
    assert rows == [(source.name, "EXT1", following) for following in ("2", "6", "6")]


def test_built_in_tokens_need_no_clause(pipeline, source, target):
    names = ["HOST", "GROUP", "OSUSER", "TABLE", "OPTYPE", "COMMIT_TS", "POS", "RBA"]
    facts = {f"tk_{name.lower()}": f"@TOKEN('TK_{name}')" for name in names}
    for key in ("COMMITTIMESTAMP", "LOGPOSITION", "LOGRBA"):
        facts[key.lower()] = f"@GETENV('GGHEADER', '{key}')"
    pipeline.add_groups(map_facts(source, target, facts))

    apply(pipeline, "INSERT INTO items VALUES (1)")

    (row,) = target.query("SELECT * FROM items")
    assert row[:5] == (socket.gethostname(), "EXT1", getpass.getuser(), "public.items", "INSERT")
    assert row[5:8] == row[8:] and all(row[8:])


def test_extract_refuses_a_fact_that_the_source_does_not_log(pipeline, home, source):
    source.execute(ITEMS)
    pipeline.add_extract()
    pipeline.write_extract(table_items("TOKENS (who = @GETENV('TRANSACTION', 'USERNAME'))"))

    assert "USERNAME" in home.refusal("ext1")


def test_the_commit_time_is_one_instant_in_every_time_zone(pipeline, home, source, target):
    source.execute(f"{ITEMS}; ALTER DATABASE {source.name} SET timezone = 'Asia/Tokyo'")
    target.execute(
        "CREATE TABLE items (id integer PRIMARY KEY, zoned timestamptz, plain timestamp,"
        " written text, captured timestamptz, applied timestamptz);"
        f"ALTER DATABASE {target.name} SET timezone = 'America/Denver'"
    )
    commit = "@GETENV('GGHEADER', 'COMMITTIMESTAMP')"
    colmap = (
        f"COLMAP (id = id, zoned = {commit}, plain = {commit}, written = {commit},"
        " captured = @TOKEN('moment'), applied = @DATENOW())"
    )
    pipeline.add_groups(map_items(colmap), table_items(f"TOKENS (moment = {commit})"))
    before = datetime.now(timezone.utc)
    source.execute("INSERT INTO items VALUES (1)")
    after = datetime.now(timezone.utc)

    for group, zone in {"ext1": "EAST-5:30", "rep1": "WEST+11"}.items():
        home.environment["TZ"] = zone
        home.catch_up(group)

    ((_, zoned, plain, written, captured, applied),) = target.query("SELECT * FROM items")
    assert before <= zoned <= after
    assert captured == zoned
    assert plain == datetime.fromisoformat(written) == zoned.replace(tzinfo=None)
    # @DATENOW() has no fraction.
    assert after - timedelta(seconds=1) <= applied <= datetime.now(timezone.utc)
