"""Every release opens, and goes on from, what each release before it has left in tests/stored/."""

import json
import shutil

import pytest

from harness import stored
from harness.database import SqliteDatabase
from harness.server import PASSWORD_ROLE

RELEASES = sorted(folder.name for folder in stored.STORED.iterdir())
MESSAGE_TYPES = {"insert": "I", "update": "U", "delete": "D"}


@pytest.fixture(params=RELEASES)
def release(request, home):
    """The set's folder. The test's home starts as the set's."""
    folder = stored.STORED / request.param
    shutil.copytree(folder / "home", home.path, dirs_exist_ok=True)
    return folder


@pytest.fixture
def sources(release):
    """The rows that each engine's source had in the end."""
    return json.loads((release / "sources.json").read_text())


@pytest.fixture
def postgres(home, target):
    target.execute(f"DROP ROLE IF EXISTS {PASSWORD_ROLE}; {stored.CREATE_ROLE}")
    stored.name_postgres(home, "POSTGRES_SOURCE", target)
    stored.name_postgres(home, "POSTGRES_TARGET", target)
    yield target
    target.execute(f"DROP OWNED BY {PASSWORD_ROLE} CASCADE; DROP ROLE {PASSWORD_ROLE}")


@pytest.fixture
def mysql(home, mysql_server, cleanup):
    database = mysql_server.create_database(stored.MYSQL_TARGET)
    cleanup.callback(mysql_server.drop_database, database)
    home.environment.update(MYSQL_SOURCE=database.url, MYSQL_TARGET=database.url)
    return database


def json_lines(*paths):
    return [json.loads(line) for path in paths for line in path.read_text().splitlines()]


def test_this_release_has_a_set(home):
    assert home.run("--version").stdout().split()[1] in RELEASES, "run scripts/store-release"


def test_each_trail_reads_as_it_was_written(release, home):
    trails = [head.stem for head in home.path.glob("dirdat/*.head")]
    assert trails
    for trail in trails:
        recorded, read = json_lines(release / f"{trail}.jsonl"), stored.changes_of(home, trail)
        assert recorded
        # A later release may show more of a change.
        pairs = zip(recorded, read, strict=True)
        assert [{member: now.get(member) for member in then} for then, now in pairs] == recorded


def test_extract_pump_and_replicat_each_go_on_from_their_own_place(sources, home):
    target = SqliteDatabase(home.path / "copy.db")

    def entries_after(*groups):
        home.catch_up(*groups)
        return target.column("SELECT entry FROM ledger ORDER BY 1")

    assert entries_after() == [0]
    assert entries_after("replite") == [0, 1]
    assert entries_after("pumplite", "replite") == [0, 1, 2]
    assert entries_after("extlite", "pumplite", "replite") == [0, 1, 2, 3]
    assert stored.contents_of(target) == sources["sqlite"]


def test_replicat_logs_in_and_goes_on_from_a_checkpoint_in_postgres(
    release, sources, postgres, home
):
    with postgres.session() as restore:
        restore.execute((release / "postgres-target.sql").read_text())

    home.catch_up("reppg")

    assert stored.contents_of(postgres) == sources["postgres"]


def test_replicat_goes_on_from_a_checkpoint_in_mysql(release, sources, mysql, home):
    mysql.execute((release / "mysql-target.sql").read_text())

    home.catch_up("repmy")

    assert stored.contents_of(mysql) == sources["mysql"]


def test_a_file_target_goes_on_and_hears_the_notices(release, postgres, home):
    changes = json_lines(release / "pb.jsonl")

    assert "label 'low' in column mood was renamed to 'calm'" in home.refusal("repfile")
    home.commands("ALTER REPLICAT repfile, ACCEPTCHANGE")
    home.catch_up("repfile")

    messages = json_lines(*sorted(home.path.glob("messages/*.jsonl")))
    assert [(message["table"], message["op_type"]) for message in messages] == [
        (change["table"], MESSAGE_TYPES[change["operation"]])
        for change in changes
        if change["operation"] != "ddl"
    ]


@pytest.mark.parametrize("extract", ["extpg", "extnote"])
def test_extract_logs_in_and_sees_that_its_position_is_of_another_cluster(
    release, postgres, home, extract
):
    assert "not the PostgreSQL cluster that this Extract was added for" in home.refusal(extract)


def test_extract_sees_that_its_position_is_of_another_mysql(release, mysql, home):
    assert "the log which this Extract has read so far" in home.refusal("extmy")
