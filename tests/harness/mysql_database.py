"""A session on a database of a private MariaDB or MySQL server, shaped like `Database`."""

from collections import Counter

import pymysql
from pymysql.constants import CLIENT

from harness.database import Row, ServerDatabase


class MySqlDatabase(ServerDatabase):
    """Its session is in UTC."""

    SCHEME = "mysql"
    _connection: "pymysql.Connection[pymysql.cursors.Cursor] | None"

    def execute(self, sql: str, *parameters: object) -> None:
        """Each of several statements commits by itself, except inside transaction()."""
        self.query(sql, *parameters)

    def query(self, sql: str, *parameters: object) -> list[Row]:
        if not self._connection:
            self._connection = pymysql.connect(
                host="127.0.0.1",
                port=self.port,
                user=self.user,
                database=self.name,
                charset="utf8mb4",
                autocommit=True,
                client_flag=CLIENT.MULTI_STATEMENTS,
                init_command="SET time_zone = '+00:00'",
                max_allowed_packet=1 << 30,
            )
        cursor = self._connection.cursor()
        cursor.execute(sql, parameters or None)
        rows = list(cursor.fetchall())
        while cursor.nextset():
            rows = list(cursor.fetchall())
        return rows

    def is_mariadb(self) -> bool:
        return "MariaDB" in self.value("SELECT VERSION()")

    def major_version(self) -> int:
        return int(self.value("SELECT VERSION()").split(".")[0])

    def tables(self) -> list[str]:
        """Without Trailgate's own."""
        return self.column(
            "SELECT TABLE_NAME FROM information_schema.TABLES WHERE TABLE_SCHEMA = DATABASE()"
            " AND TABLE_TYPE = 'BASE TABLE' AND TABLE_NAME NOT LIKE 'trailgate%' ORDER BY 1"
        )

    def rows(self, table: str) -> Counter[Row]:
        """Python's values, which can be compared with another engine's."""
        return Counter(self.query(f"SELECT * FROM {table}"))

    def texts(self, table: str) -> Counter[str]:
        """Each row's exact text, which tells 'a' from 'A ', invisible columns included."""
        rows = self.column(f"SELECT {self._row_text(table)} FROM {table}")
        return Counter(row.decode(errors="backslashreplace") for row in rows)

    def digest(self, table: str) -> Row:
        """Stands for texts() where a table is too large to fetch."""
        return self.query(f"SELECT count(*), sum(crc32({self._row_text(table)})) FROM {table}")[0]

    def _row_text(self, table: str) -> str:
        # In order of name, as source and target need not agree on position.
        columns = sorted(self.query(f"SHOW COLUMNS FROM {table}"))
        texts = []
        for name, kind, *_ in columns:
            value = "`" + name.replace("`", "``") + "`"
            # A FLOAT prints only six digits.
            widened = f"{value} + 0e0" if kind[:5] in ("float", b"float") else value
            # MySQL's QUOTE() would read bytes as UTF-8, while any byte is a letter of latin1.
            texts.append(f"QUOTE(CONVERT(CAST({widened} AS BINARY) USING latin1))")
        return f"CAST(CONCAT_WS(_latin1',', {', '.join(texts)}) AS BINARY)"
