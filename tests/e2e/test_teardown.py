"""Taking away all that Trailgate has put on a source."""

import re

import pytest

from harness.database import run_client
from harness.server import postgres_program
from support import LEDGER, NOTES, slots
from syncing import follow

pytestmark = pytest.mark.all_versions

TABLES = f"""
    {NOTES}; {LEDGER};
    CREATE TABLE codes (code text NOT NULL CONSTRAINT one_each UNIQUE, meaning text);
    ALTER TABLE codes REPLICA IDENTITY USING INDEX one_each;
    CREATE TABLE whole (n integer);
    ALTER TABLE whole REPLICA IDENTITY FULL;
    CREATE TABLE visits (day integer) PARTITION BY RANGE (day);
    CREATE TABLE all_visits PARTITION OF visits DEFAULT
"""


def schema_of(database):
    dump = run_client(postgres_program("pg_dump"), "--schema-only", database.url).decode()
    # Each dump has a random key of its own.
    return re.sub(r"^\\(un)?restrict .*", "", dump, flags=re.MULTILINE)


@pytest.mark.parametrize("role", ["superuser", "owner"])
def test_leaves_the_source_as_it_was(home, source, target, ordinary_user, role):
    login = source if role == "superuser" else ordinary_user(source, "REPLICATION")
    login.execute(TABLES)
    before = schema_of(source)
    syncing = follow(home, login, target)
    home.commands(f"DBLOGIN SOURCEDB {login.url}", "ADD TRANDATA public.* ALLCOLS USERNAME")
    home.run("cutover", "rep1", "--block-writes")
    syncing.expect_exit(0)
    home.commands("START *")

    said = home.run("teardown", "rep1").stdout()

    assert "Nothing of Trailgate's is left" in said
    assert schema_of(source) == before
    assert slots(source) == []
    assert list(home.path.glob("dirdat/*")) == []
    assert not re.search("EXT1|REP1", home.commands("INFO ALL"))
    assert target.column("SELECT tablename FROM pg_tables WHERE schemaname = 'trailgate'") == []


def test_leaves_no_registration_for_a_later_extract_to_begin_at(pipeline):
    home = pipeline.home
    pipeline.source.execute(NOTES)
    home.commands(f"DBLOGIN SOURCEDB {pipeline.source.url}", "REGISTER EXTRACT ext1")
    pipeline.add_extract()

    home.run("teardown", "ext1")

    assert list(home.path.glob("dirchk/EXT1.*")) == []


def test_keeps_what_others_use(pipeline, sqlite):
    home, source = pipeline.home, pipeline.source
    pipeline.create(LEDGER)
    sqlite.execute(LEDGER)
    pipeline.add_groups()
    pipeline.add_replicat("MAP public.*, TARGET *;", "rep2", sqlite)
    home.write_parameters(
        "ext2", "EXTRACT ext2", f"SOURCEDB {source.url}", "EXTTRAIL ./dirdat/bb", "TABLE public.*;"
    )
    home.commands("ADD EXTRACT ext2, TRANLOG, BEGIN NOW", "ADD EXTTRAIL ./dirdat/bb, EXTRACT ext2")
    source.execute("CREATE TABLE later (n integer); CREATE PUBLICATION theirs FOR TABLE ledger")

    assert "REP1 reads the trail" in home.run("teardown", "ext1", status=1).stderr()
    assert "EXT1 stays" in home.run("teardown", "rep2").stdout()
    assert "other Extracts read this database" in home.run("teardown", "ext2").stdout()
    source.execute("INSERT INTO ledger VALUES (1)")
    pipeline.catch_up()
    assert pipeline.target.count("ledger") == 1

    assert "which publication theirs may need" in home.run("teardown", "rep1").stdout()
    source.execute("UPDATE ledger SET entry = 2")
    assert source.value("SELECT relreplident FROM pg_class WHERE relname = 'later'") == "d"


def test_writes_down_what_only_a_superuser_may_remove(pipeline, ordinary_user):
    superuser = pipeline.source
    pipeline.source = ordinary_user(superuser, "REPLICATION")
    pipeline.create(LEDGER)
    before = schema_of(superuser)
    pipeline.home.commands(f"DBLOGIN SOURCEDB {superuser.url}", "ADD TRANDATA public.*")
    pipeline.write_extract()
    pipeline.home.commands("ADD EXTRACT ext1, TRANLOG, BEGIN NOW")

    said = pipeline.home.run("teardown", "ext1").stdout()

    assert slots(superuser) == []
    superuser.execute(re.search("removes it with: (.*)", said)[1])
    assert schema_of(superuser) == before
