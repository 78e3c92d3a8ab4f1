"""A throw-away MariaDB or MySQL server that listens on a free loopback port."""

import contextlib
import os
import signal
from collections.abc import Mapping
from pathlib import Path

import pymysql

from harness.database import SUPERUSER
from harness.mysql_database import MySqlDatabase
from harness.server import FAST, PrivateServer, free_port

# The tests kill processes, never the machine, so the server need not wait for the disk.
BASE_SETTINGS = {
    "bind-address": "127.0.0.1",
    "skip-name-resolve": "ON",
    "server-id": "1",
    "log-bin": "binlog",
    "binlog-format": "ROW",
    "binlog-row-metadata": "FULL",
    "sync-binlog": "0",
    "character-set-server": "utf8mb4",
    "max-allowed-packet": "64M",
    "innodb-flush-log-at-trx-commit": "2",
    "innodb-doublewrite": "OFF",
    "innodb-use-native-aio": "OFF",
    "performance-schema": "OFF",
    "secure-file-priv": "",
}
MYSQL_SETTINGS = {"mysqlx": "OFF", "gtid-mode": "ON", "enforce-gtid-consistency": "ON"}

FIRST_USER_SQL = f"""
SET sql_log_bin = 0;
CREATE USER IF NOT EXISTS {SUPERUSER}@'%';
GRANT ALL ON *.* TO {SUPERUSER}@'%' WITH GRANT OPTION;
"""


class MySqlServer(PrivateServer):
    """The MySQL in $TRAILGATE_MYSQL_BIN, else Debian's MariaDB. A setting of None is left out."""

    NAME = "mysql"
    admin: MySqlDatabase

    def __init__(self, settings: Mapping[str, str | None] = {}) -> None:
        self.port = free_port()
        self.admin = MySqlDatabase(self.port, "mysql")
        chosen = os.environ.get("TRAILGATE_MYSQL_BIN")
        self.is_mariadb = not chosen
        self._program = Path(chosen).absolute() / "mysqld" if chosen else Path("/usr/sbin/mariadbd")
        self._settings: dict[str, str | None] = {**BASE_SETTINGS}
        self._settings.update(MYSQL_SETTINGS if chosen else {}, **settings)

    def create_database(self, name: str, options: str = "") -> MySqlDatabase:
        self.admin.execute(f"CREATE DATABASE {name} {options}")
        return MySqlDatabase(self.port, name)

    def drop_database(self, database: MySqlDatabase) -> None:
        self.disconnect_all(database)
        self.admin.execute(f"SET foreign_key_checks = 0; DROP DATABASE {database.name}")

    def disconnect_all(self, database: MySqlDatabase) -> int:
        """Returns how many sessions there were."""
        database.close()
        sql = "SELECT ID FROM information_schema.PROCESSLIST WHERE DB = %s"
        sessions = self.admin.column(sql, database.name)
        for session in sessions:
            # It may have ended by itself.
            with contextlib.suppress(pymysql.OperationalError):
                self.admin.execute(f"KILL {session}")
        return len(sessions)

    def _initialise(self) -> None:
        (self._folder / "first_user.sql").write_text(FIRST_USER_SQL)
        command: list[str | Path] = [self._program, *self._places(), "--initialize-insecure"]
        if self.is_mariadb:
            command = ["/usr/bin/mariadb-install-db", *self._places(), "--skip-test-db"]
            command += ["--skip-name-resolve", "--innodb-log-file-size=4M"]
        self._run(*command, "--innodb-use-native-aio=OFF")

    def _places(self) -> list[str]:
        # Servers that share a temporary folder delete each other's files.
        places = ["--no-defaults", f"--datadir={self.data_folder}", f"--tmpdir={self._folder}"]
        return [*places, "--user=root"] if os.geteuid() == 0 else places

    def _command(self) -> list[str | Path]:
        settings: dict[str, str | None] = {
            "port": str(self.port),
            "socket": str(self._folder / "socket"),
            "init-file": str(self._folder / "first_user.sql"),
            **self._settings,
        }
        options = [f"--{name}={value}" for name, value in settings.items() if value is not None]
        return [self._program, *self._places(), *options]

    def _signal_for(self, mode: signal.Signals) -> signal.Signals:
        return signal.SIGTERM if mode == FAST else signal.SIGKILL

    def _answers(self) -> bool:
        try:
            self.admin.execute("SELECT 1")
        except pymysql.OperationalError:
            self.admin.close()
            return False
        return True
