"""Source, Extract and pump on one host; Manager, Replicat and target on another; all under load."""

import contextlib
import random
import shutil
import time
from collections.abc import Callable
from pathlib import Path

from harness.home import Home
from harness.lifetime import PATIENCE_SECONDS
from harness.pipeline import TRAIL
from harness.relay import Relay
from harness.server import free_port
from harness.two_homes import REMOTE_TRAIL, pair
from torture.audit import Auditor, BrokenPromise
from torture.engines import Servers
from torture.groups import Group, Host
from torture.preload import Sabotage
from torture.workload import HISTORY, HISTORY_RULE, Workload

# It leaves the processor to the programs under test.
STEP_PAUSE = 0.008
# How long a fault waits for the call or the byte that it is aimed at.
MOST_STEPS_TO_AIM = 40
APPLY_SETTINGS = ["", "", "NOBATCHSQL", "GROUPTRANSOPS 1", "APPLY_PARALLELISM 4\nGROUPTRANSOPS 10"]


class Rig:
    def __init__(
        self,
        servers: Servers,
        engines: tuple[str, str],
        seed: int,
        sabotage: Sabotage,
        cleanup: contextlib.ExitStack,
    ) -> None:
        self._rng = rng = random.Random(f"rig {seed}")
        # The homes are left first, so that no process is still using a database that is dropped.
        stores = cleanup.enter_context(contextlib.ExitStack())
        self.near = Host("near", cleanup.enter_context(Home()))
        self.far = Host("far", cleanup.enter_context(Home()))
        # A SQLite target shares the far home's disk. A source's syncs are up to its application.
        source_file = self.near.home.path.with_name("source.db")
        target_file = self.far.home.path / "target.db"
        self.source = servers.create_store(engines[0], source_file, rng, stores)
        self.target = servers.create_store(engines[1], target_file, rng, stores)
        self._manager_port = free_port()
        self.link = cleanup.enter_context(Relay(self._manager_port))
        # A doubled insert would stop the Replicat at a key, before the ledger could show it.
        self.workload = Workload(self.source, seed, sabotage == Sabotage.CHECKPOINT)
        self.auditor = Auditor(self.workload, self.source, self.target)
        self._sabotage = sabotage
        pump = Group("pump1", self.near, sabotage)
        self._receiver = pump.receiver = Group("mgr", self.far, sabotage)
        self.groups = [
            Group("ext1", self.near, sabotage),
            pump,
            Group("mgr", self.near, sabotage),
            self._receiver,
            Group("rep1", self.far, sabotage),
        ]

    def start(self) -> None:
        for table in self.workload.tables:
            self.source.database.execute(table.definition(self.source))
        for table in [*self.workload.tables, HISTORY]:
            self.target.database.execute(table.definition(self.target))
        self._write_parameters()
        self.near.load_library()
        self.far.load_library()
        self._add_groups()
        self.work(10)
        self.catch_up()

    def step(self) -> None:
        self.workload.commit_one()
        self._watch()

    def work(self, steps: int) -> None:
        for _ in range(steps):
            self.step()

    def work_until(self, condition: Callable[[], object]) -> bool:
        for _ in range(MOST_STEPS_TO_AIM):
            if condition():
                return True
            self.step()
        return bool(condition())

    def catch_up(self) -> None:
        """With no fault in force, all that was committed must arrive, and be equal."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        # What was seen before a fault may have been taken back by it.
        self.auditor.seen = -1
        while self.auditor.seen != self.workload.latest:
            if time.monotonic() > deadline:
                raise BrokenPromise(
                    f"the target stays at transaction {self.auditor.seen} of {self.workload.latest}"
                )
            if self.workload.has_unsent():
                self.workload.commit_one()
            self._watch(pause=4 * STEP_PAUSE)
        self.auditor.compare_everything()

    def keep_homes(self, folder: Path) -> None:
        for host in (self.near, self.far):
            for process in host.home.processes:
                process.kill()
            skipped = shutil.ignore_patterns("platter", "*.sock")
            shutil.copytree(host.home.path.parent, folder / host.name, ignore=skipped)

    def _watch(self, pause: float = STEP_PAUSE) -> None:
        time.sleep(pause)
        for group in self.groups:
            group.tend()
        self.auditor.read_target()

    def _write_parameters(self) -> None:
        near, far, rng = self.near.home, self.far.home, self._rng
        source, target = self.source.schema, self.target.schema
        for home, port in ((near, free_port()), (far, self._manager_port)):
            purge = "PURGEOLDEXTRACTS ./dirdat/*"
            home.write_parameters("mgr", f"PORT {port}", "LISTENADDRESS 127.0.0.1", purge)
        key = rng.randbytes(32).hex()
        for home in (near, far):
            (home.path / "ENCKEYS").touch(mode=0o600)
            (home.path / "ENCKEYS").write_text(f"shared 0x{key}\n")
        near.write_parameters(
            "ext1",
            "EXTRACT ext1",
            f"SOURCEDB {self.source.url}",
            rng.choice(["", "", "ENCRYPTTRAIL KEYNAME shared"]),
            f"EXTTRAIL {TRAIL}",
            f"TABLE {source}.*;",
        )
        near.write_parameters(
            "pump1",
            "EXTRACT pump1",
            f"RMTHOST 127.0.0.1, MGRPORT {self.link.port}{rng.choice(['', ', COMPRESS'])}",
            f"RMTTRAIL {REMOTE_TRAIL}",
            # The filter takes every row, but has each one decoded.
            f"TABLE {source}.*{rng.choice(['', ', FILTER (1 = 1)'])};",
        )
        tables = [table.name for table in self.workload.tables]
        far.write_parameters(
            "rep1",
            "REPLICAT rep1",
            f"TARGETDB {self.target.url}",
            "PURGEOLDEXTRACTS",
            "MAXTRANSOPS 2" if self._sabotage == Sabotage.SPLIT else rng.choice(APPLY_SETTINGS),
            *(f"MAP {source}.{table}, TARGET {target}.{table};" for table in tables),
            f"MAP {source}.accounts, {HISTORY_RULE.format(schema=target)};",
        )

    def _add_groups(self) -> None:
        near, far = self.near.home, self.far.home
        near.commands(
            f"DBLOGIN SOURCEDB {self.source.url}",
            f"ADD TRANDATA {self.source.schema}.*{self._rng.choice(['', ' ALLCOLS'])}",
            "ADD EXTRACT ext1, TRANLOG, BEGIN NOW",
            f"ADD EXTTRAIL {TRAIL}, EXTRACT ext1, MEGABYTES 1",
            f"ADD EXTRACT pump1, EXTTRAILSOURCE {TRAIL}",
            f"ADD RMTTRAIL {REMOTE_TRAIL}, EXTRACT pump1, MEGABYTES 1",
        )
        far.commands(f"ADD REPLICAT rep1, EXTTRAIL {REMOTE_TRAIL}")
        self._receiver.tend()
        process = self._receiver.process
        far.wait_until(lambda: process and process.listens_on(self._manager_port), "Manager")
        pair(near, far, "127.0.0.1", self.link.port)
