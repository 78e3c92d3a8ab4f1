"""One round's source or target, the same to its callers on each engine."""

import abc
import contextlib
import random
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from harness.database import Database, Row, SqliteDatabase
from harness.mysql_database import MySqlDatabase
from harness.mysql_server import MySqlServer
from harness.relay import Relay
from harness.server import IMMEDIATE, Server

ENGINES = ("postgres", "mysql", "sqlite")
DATABASE = "torture"

Value = None | int | float | str | bytes


class Store(abc.ABC):
    # Where Trailgate finds it, and the schema of its tables.
    url: str
    schema: str
    # The runner's own connection, which no cut affects.
    database: Database | MySqlDatabase | SqliteDatabase
    text_type = "text"
    binary_type = "longblob"

    @abc.abstractmethod
    def try_commit(self, statements: list[str]) -> bool:
        """Runs them as one transaction, unless the database is down or locked."""

    @abc.abstractmethod
    def try_query(self, sql: str) -> list[Row] | None:
        """None if the database is down or locked."""

    def literal(self, value: Value) -> str:
        if isinstance(value, bytes):
            return f"x'{value.hex()}'"
        if isinstance(value, str):
            return "'" + value.replace("'", "''") + "'"
        return "NULL" if value is None else repr(value)


class ServerStore(Store):
    database: Database | MySqlDatabase

    def __init__(self, server: Server | MySqlServer, cleanup: contextlib.ExitStack) -> None:
        self._server = server
        self.database = server.create_database(DATABASE)
        # Each server takes back the kind of database that it made.
        cleanup.callback(server.drop_database, self.database)  # type: ignore[arg-type]
        # For a transaction that stays open while others commit.
        self.second_session = self.database.session()
        cleanup.callback(self.second_session.close)
        self.link = cleanup.enter_context(Relay(server.port))
        self.url = self.link.leading_to(self.database).url
        self.is_up = True
        self.crashes = 0

    @contextlib.contextmanager
    def crashed(self) -> Iterator[None]:
        self.is_up = False
        self.crashes += 1
        with self._server.stopped(IMMEDIATE):
            self.database.close()
            self.second_session.close()
            yield
        self.is_up = True

    def try_commit(self, statements: list[str]) -> bool:
        if self.is_up:
            self.database.execute(";".join(["BEGIN", *statements, "COMMIT"]))
        return self.is_up

    def try_query(self, sql: str) -> list[Row] | None:
        return self.database.query(sql) if self.is_up else None


class PostgresStore(ServerStore):
    schema = "public"
    binary_type = "bytea"

    def literal(self, value: Value) -> str:
        return f"'\\x{value.hex()}'" if isinstance(value, bytes) else super().literal(value)


class MySqlStore(ServerStore):
    schema = DATABASE
    text_type = "longtext"

    def literal(self, value: Value) -> str:
        return super().literal(value).replace("\\", "\\\\")


class SqliteStore(Store):
    """It never waits for a lock, which a frozen process may hold."""

    schema = "main"

    def __init__(self, path: Path, rng: random.Random) -> None:
        self._path = path
        self.database = SqliteDatabase(path)
        self.url = self.database.url
        self.database.execute(f"PRAGMA journal_mode = {rng.choice(['WAL', 'DELETE'])}")

    def try_commit(self, statements: list[str]) -> bool:
        with self._unless_locked("rw") as connection:
            script = ["PRAGMA synchronous = OFF", "BEGIN IMMEDIATE", *statements, "COMMIT"]
            connection.executescript(";".join(script))
            return True
        return False

    def try_query(self, sql: str) -> list[Row] | None:
        # Read-only, as the simulated disk would not learn of what this process wrote.
        with self._unless_locked("ro") as connection:
            return connection.execute(sql).fetchall()
        return None

    @contextlib.contextmanager
    def _unless_locked(self, mode: str) -> Iterator[sqlite3.Connection]:
        address = f"{self._path.as_uri()}?mode={mode}"
        with contextlib.closing(sqlite3.connect(address, timeout=0, uri=True)) as connection:
            try:
                yield connection
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_READONLY")):
                    raise


class Servers(contextlib.ExitStack):
    """Starts each server when a round first needs it, and keeps it for the next."""

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[tuple[str, str], Server | MySqlServer] = {}

    def create_store(
        self, engine: str, file: Path, rng: random.Random, cleanup: contextlib.ExitStack
    ) -> Store:
        """`file` is where SQLite's would be, and its name tells the two sides apart."""
        if engine == "sqlite":
            return SqliteStore(file, rng)
        key = (engine, file.name)
        if key not in self._running:
            if engine == "postgres":
                # A crash takes the server's memory, and not the machine's.
                self._running[key] = self.enter_context(Server({"fsync": "off"}))
            else:
                self._running[key] = self.enter_context(MySqlServer())
        return (PostgresStore if engine == "postgres" else MySqlStore)(self._running[key], cleanup)
