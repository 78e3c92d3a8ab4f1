"""Sessions on a private server's database, and on a SQLite file."""

import abc
import contextlib
import os
import sqlite3
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

import psycopg2
import psycopg2.extensions

SUPERUSER = "gg"

# Equal values must print alike, whatever settings a test gives its databases.
SESSION_OPTIONS = (
    "-c DateStyle=ISO,YMD -c IntervalStyle=postgres -c TimeZone=GMT -c extra_float_digits=3"
    " -c bytea_output=hex -c standard_conforming_strings=on -c array_nulls=on"
    " -c xmloption=content -c search_path=public"
)

Row = tuple[Any, ...]


def clean_environment() -> dict[str, str]:
    """The caller's environment, without what could lead a client to a real server or home."""
    return {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("PG", "MYSQL", "MARIADB", "TRAILGATE_", "ODBC", "ORACLE_"))
    }


class Queries(abc.ABC):
    """The same on every engine."""

    @abc.abstractmethod
    def query(self, sql: str, *parameters: object) -> list[Row]:
        """The rows of the last statement."""

    def column(self, sql: str, *parameters: object) -> list[Any]:
        return [value for (value,) in self.query(sql, *parameters)]

    def value(self, sql: str, *parameters: object) -> Any:
        (value,) = self.column(sql, *parameters)
        return value

    def count(self, table: str) -> int:
        return int(self.value(f"SELECT count(*) FROM {table}"))


class ServerDatabase(Queries):
    """One autocommit session, opened on first use and again after close()."""

    SCHEME: str
    _connection: Any = None

    def __init__(self, port: int, name: str, user: str = SUPERUSER) -> None:
        self.port = port
        self.name = name
        self.user = user
        self.url = f"{self.SCHEME}://{user}@127.0.0.1:{port}/{name}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def session(self, user: str | None = None) -> Self:
        return type(self)(self.port, self.name, user or self.user)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    @abc.abstractmethod
    def execute(self, sql: str, *parameters: object) -> None:
        """Takes several statements too."""

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        self.execute("BEGIN")
        try:
            yield
        except BaseException:
            self.close()
            raise
        self.execute("COMMIT")


class Database(ServerDatabase):
    SCHEME = "postgresql"
    _connection: psycopg2.extensions.connection | None

    def execute(self, sql: str, *parameters: object) -> None:
        """Several statements in one call are one transaction."""
        self._run(sql, parameters)

    def query(self, sql: str, *parameters: object) -> list[Row]:
        return self._run(sql, parameters).fetchall()

    def major_version(self) -> int:
        return int(self.value("SHOW server_version_num")) // 10000

    def tables(self) -> list[str]:
        """The tables of the schema `public`; a partitioned one stands for its partitions."""
        return self.column(
            "SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'public'::regnamespace"
            " AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY 1"
        )

    def rows(self, table: str) -> Counter[Row]:
        """Python's values, which can be compared with another engine's."""
        return Counter(
            tuple(bytes(value) if isinstance(value, memoryview) else value for value in row)
            for row in self.query(f"SELECT * FROM {table}")
        )

    def texts(self, table: str) -> Counter[str]:
        """Each row's exact text, which tells 1.0 from 1.00."""
        return Counter(self.column(f"SELECT ROW({self._column_list(table)})::text FROM {table}"))

    def digest(self, table: str) -> Row:
        """Stands for texts() where a table is too large to fetch."""
        return self.query_digest(f"SELECT {self._column_list(table)} FROM {table}")

    def query_digest(self, query: str) -> Row:
        row_hash = "('x' || left(md5(ROW(result.*)::text), 16))::bit(64)::bigint"
        return self.query(f"SELECT count(*), sum({row_hash}) FROM ({query}) AS result")[0]

    def _column_list(self, table: str) -> str:
        # In order of name, as source and target need not agree on position.
        columns: str = self.value(
            "SELECT string_agg(quote_ident(attname), ', ' ORDER BY attname) FROM pg_attribute"
            " WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped",
            table,
        )
        return columns

    def _run(self, sql: str, parameters: Row) -> psycopg2.extensions.cursor:
        if not self._connection:
            self._connection = psycopg2.connect(
                self.url, hostaddr="127.0.0.1", client_encoding="UTF8", options=SESSION_OPTIONS
            )
            self._connection.autocommit = True
        cursor: psycopg2.extensions.cursor = self._connection.cursor()
        cursor.execute(sql, parameters or None)
        return cursor


class SqliteDatabase(Queries):
    """Shaped like `Database`. It keeps its connection only inside a `with` block."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.url = f"sqlite:{path}"
        self._connection: sqlite3.Connection | None = None

    def __enter__(self) -> Self:
        self._connection = self._connect()
        return self

    def __exit__(self, *_: object) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def session(self) -> "SqliteDatabase":
        return SqliteDatabase(self.path)

    def execute(self, sql: str, *parameters: object) -> None:
        """Each of several statements commits by itself. Inside transaction(), give just one."""
        with self._connected() as connection:
            if parameters or connection.in_transaction:
                self.query(sql, *parameters)
            else:
                connection.executescript(sql)

    def query(self, sql: str, *parameters: object) -> list[Row]:
        with self._connected() as connection:
            return connection.execute(sql.replace("%s", "?"), parameters).fetchall()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        with self._connected() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield

    def tables(self) -> list[str]:
        """Quoted, and without SQLite's own and Trailgate's."""
        return self.column(
            "SELECT format('\"%w\"', name) FROM pragma_table_list WHERE type = 'table'"
            " AND name NOT GLOB 'sqlite_*' AND name NOT GLOB 'trailgate_*' ORDER BY 1"
        )

    def rows(self, table: str) -> Counter[Row]:
        return Counter(self.query(f"SELECT * FROM {table}"))

    def texts(self, table: str) -> Counter[str]:
        """Each row's exact text, which tells 1 from 1.0 and '1'."""
        return Counter(repr(row) for row in self.query(f"SELECT * FROM {table}"))

    def digest(self, table: str) -> Row:
        return tuple(sorted(self.texts(table).items()))

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(self.path, timeout=30, isolation_level=None)
        connection.text_factory = lambda text: text.decode(errors="surrogateescape")
        connection.execute("PRAGMA synchronous = OFF")
        return connection

    @contextlib.contextmanager
    def _connected(self) -> Iterator[sqlite3.Connection]:
        with contextlib.ExitStack() as stack:
            if not self._connection:
                stack.enter_context(self)
            assert self._connection
            yield self._connection


def run_client(*command: str | Path, stdin: bytes = b"") -> bytes:
    """Runs a program such as pgbench, and shows what it said only if it fails."""
    result = subprocess.run(command, input=stdin, capture_output=True, env=clean_environment())
    if result.returncode != 0:
        said = (result.stdout[-2000:] + result.stderr).decode(errors="replace")
        raise RuntimeError(f"{command[0]} failed:\n{said}")
    return result.stdout
