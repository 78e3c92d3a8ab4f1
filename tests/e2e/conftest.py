"""Each worker shares one source and one target server; each test has its own databases and home."""

import contextlib
import itertools

import pytest

from harness.database import SqliteDatabase
from harness.home import Home
from harness.kafka import Kafka
from harness.mysql_server import MySqlServer
from harness.pipeline import MAP_ALL, Pipeline
from harness.server import Server

# The tests kill processes, never the machine, so the servers need not wait for the disk.
SETTINGS = {"fsync": "off", "full_page_writes": "off"}

serial_numbers = itertools.count()


@pytest.fixture(scope="session")
def source_server():
    with Server(SETTINGS) as server:
        yield server


@pytest.fixture(scope="session")
def target_server():
    with Server(SETTINGS) as server:
        yield server


@pytest.fixture(scope="session")
def mysql_server():
    """Serves as source and target, so a test's tables are told apart by their database."""
    with MySqlServer() as server:
        yield server


@pytest.fixture(scope="session")
def kafka():
    """The cluster that $TRAILGATE_TEST_KAFKA names, else librdkafka's mock."""
    with Kafka() as cluster:
        yield cluster


@pytest.fixture
def mock_kafka():
    """A mock of the test's own, which it may take down."""
    with Kafka(real=None) as cluster:
        yield cluster


def pytest_collection_modifyitems(items):
    """Marks the tests that name a MySQL fixture. Those that ask for one later mark themselves."""
    for item in items:
        if "mysql_server" in item.fixturenames:
            item.add_marker(pytest.mark.mysql)


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def new_database(cleanup):
    def create(server):
        database = server.create_database(f"db{next(serial_numbers)}")
        cleanup.callback(server.drop_database, database)
        return database

    return create


@pytest.fixture
def source(new_database, source_server):
    return new_database(source_server)


@pytest.fixture
def target(new_database, target_server):
    return new_database(target_server)


@pytest.fixture
def mysql_source(new_database, mysql_server):
    return new_database(mysql_server)


@pytest.fixture
def mysql_target(new_database, mysql_server):
    return new_database(mysql_server)


@pytest.fixture
def home(cleanup):
    """Asks for `cleanup` so that its processes end before any database is dropped."""
    with Home() as home:
        yield home
        for process in home.processes:
            print(repr(process)[-4000:])


@pytest.fixture
def sqlite(home):
    return SqliteDatabase(home.path / "copy.db")


@pytest.fixture
def pipeline(home, source, target):
    return Pipeline(home, source, target)


@pytest.fixture(params=[MAP_ALL, f"NOBATCHSQL\n{MAP_ALL}"], ids=["folded", "ordered"])
def either_apply(request):
    """Replicat's rules, once for each way of applying."""
    return request.param


@pytest.fixture
def ordinary_user(cleanup):
    """Makes a session of a new role with no more rights than a managed database gives."""

    def create(database, attributes=""):
        role = f"role{next(serial_numbers)}"
        database.execute(
            f"CREATE ROLE {role} LOGIN {attributes};"
            f"GRANT CREATE ON DATABASE {database.name} TO {role};"
            f"GRANT ALL ON SCHEMA public TO {role}"
        )
        return cleanup.enter_context(database.session(role))

    return create
