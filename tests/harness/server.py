"""Throw-away servers that listen on a free loopback port, and PostgreSQL as one of them."""

import abc
import contextlib
import os
import pwd
import random
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Self

import psycopg2

from harness.database import SUPERUSER, Database, ServerDatabase
from harness.lifetime import PATIENCE_SECONDS, wait_until

FAST = signal.SIGINT
IMMEDIATE = signal.SIGQUIT

# The one role that has to give a password.
PASSWORD_ROLE = "guarded"

BASE_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "wal_level": "logical",
}


def postgres_program(name: str) -> Path:
    """Looks in $TRAILGATE_POSTGRES_BIN, else in the newest of Debian's servers."""
    if chosen := os.environ.get("TRAILGATE_POSTGRES_BIN"):
        return Path(chosen).absolute() / name
    servers = list(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not servers:
        raise RuntimeError("no PostgreSQL found: install it, or set TRAILGATE_POSTGRES_BIN")
    return max(servers, key=lambda initdb: float(initdb.parts[-3])).with_name(name)


def free_port() -> int:
    # Below the kernel's range for clients, so that none takes it while the server restarts.
    for port in random.SystemRandom().sample(range(15000, 32000), 100):
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port
    raise RuntimeError("no free port on 127.0.0.1")


class PrivateServer(abc.ABC):
    """Runs inside its `with` block, and leaves nothing behind."""

    NAME: str
    admin: ServerDatabase
    # Whom its programs run as, if not as the caller.
    _owner: pwd.struct_passwd | None = None
    _environment: Mapping[str, str] = {}
    _process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        # Root's own temporary folder may be closed to the server's user.
        parent = "/tmp" if self._owner else None
        self._folder = Path(tempfile.mkdtemp(prefix=f"trailgate-{self.NAME}-", dir=parent))
        try:
            self._initialise()
            self._start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._stop(IMMEDIATE)
        shutil.rmtree(self._folder)

    @property
    def data_folder(self) -> Path:
        return self._folder / "data"

    @contextlib.contextmanager
    def stopped(self, mode: signal.Signals) -> Iterator[None]:
        """Shuts it down, FAST or IMMEDIATE, for the length of the `with` block."""
        try:
            self._stop(mode)
            yield
        finally:
            self._stop(IMMEDIATE)
            self._start()

    @abc.abstractmethod
    def _initialise(self) -> None:
        """Makes the data folder."""

    @abc.abstractmethod
    def _command(self) -> list[str | Path]:
        """Runs the server in the foreground."""

    @abc.abstractmethod
    def _answers(self) -> bool:
        """Whether `admin` can run a query."""

    def _signal_for(self, mode: signal.Signals) -> signal.Signals:
        return mode

    def _start(self) -> None:
        self._process = process = self._spawn(*self._command())
        with contextlib.suppress(TimeoutError):
            wait_until(lambda: self._answers() or process.poll() is not None, self.NAME)
        if not self._answers():
            raise RuntimeError(f"{self.NAME} did not start:\n{self._log()[-4000:]}")

    def _stop(self, mode: signal.Signals) -> None:
        self.admin.close()
        if self._process:
            self._process.send_signal(self._signal_for(mode))
            self._process.wait(PATIENCE_SECONDS)

    def _run(self, *command: str | Path) -> None:
        if self._spawn(*command).wait() != 0:
            raise RuntimeError(f"{command[0]} failed:\n{self._log()}")

    def _log(self) -> str:
        return (self._folder / "log").read_text(errors="replace")

    def _spawn(self, *command: str | Path) -> subprocess.Popen[bytes]:
        with (self._folder / "log").open("ab") as log:
            # In a session of its own, Ctrl-C reaches it only through _stop().
            return subprocess.Popen(
                command,
                cwd=self._folder,
                env={"PATH": f"{os.defpath}:/usr/sbin", "LC_ALL": "C", **self._environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                user=self._owner.pw_uid if self._owner else None,
                group=self._owner.pw_gid if self._owner else None,
                extra_groups=[] if self._owner else None,
                start_new_session=True,
            )


class Server(PrivateServer):
    NAME = "postgres"
    admin: Database

    def __init__(
        self, settings: Mapping[str, str] = {}, environment: Mapping[str, str] = {}
    ) -> None:
        self._environment = environment
        self.port = free_port()
        self.admin = Database(self.port, "postgres")
        self._settings = {**BASE_SETTINGS, "port": str(self.port), **settings}
        # PostgreSQL refuses to run as root.
        self._owner = pwd.getpwnam("nobody") if os.geteuid() == 0 else None

    def fail_over(self) -> None:
        """Comes back as a standby that kept the slots, and is promoted. Needs version 12."""
        with self.stopped(FAST):
            (self.data_folder / "standby.signal").touch()
        self.admin.execute("SELECT pg_promote()")

    def create_database(self, name: str, options: str = "") -> Database:
        self.admin.execute(f"CREATE DATABASE {name} {options}")
        return Database(self.port, name)

    def drop_database(self, database: Database) -> None:
        database.close()
        wait_until(lambda: self.disconnect_all(database) == 0, "its sessions to end")
        self.admin.execute(
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"
            " WHERE database = %s",
            database.name,
        )
        self.admin.execute(f"DROP DATABASE {database.name}")

    def disconnect_all(self, database: Database) -> int:
        """Returns how many sessions there were."""
        database.close()
        sql = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"
        return len(self.admin.query(sql, database.name))

    def _initialise(self) -> None:
        if self._owner:
            os.chown(self._folder, self._owner.pw_uid, self._owner.pw_gid)
        options = ["-U", SUPERUSER, "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
        self._run(postgres_program("initdb"), "-D", "data", *options)
        with (self.data_folder / "postgresql.conf").open("a") as conf:
            conf.writelines(f"{name} = '{value}'\n" for name, value in self._settings.items())
        (self.data_folder / "pg_hba.conf").write_text(
            f"host all {PASSWORD_ROLE} 127.0.0.1/32 md5\nhost all all 127.0.0.1/32 trust\n"
        )

    def _command(self) -> list[str | Path]:
        return [postgres_program("postgres"), "-D", "data"]

    def _answers(self) -> bool:
        try:
            self.admin.execute("SELECT 1")
        except psycopg2.OperationalError:
            return False
        return True
