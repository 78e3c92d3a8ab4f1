"""Our processes, each with the fault library loaded, and the two hosts that they run on."""

import contextlib
import re
import signal
from collections.abc import Iterator

from harness.home import Home, Process
from torture.audit import BrokenPromise
from torture.disk import Disk
from torture.preload import Sabotage, create_switches, library

# As the C library and SQLite word them.
DISK_ERROR = re.compile("Input/output error|No space left|disk I/O error|disk is full")


class Host:
    def __init__(self, name: str, home: Home) -> None:
        self.name = name
        self.home = home
        self.disk = Disk(home.path)
        self.groups: list[Group] = []

    def load_library(self) -> None:
        """From here on, only what the program syncs is safe. That goes for commands too."""
        self.disk.sync_everything()
        switches = self.disk.platter.with_name("shell.switches")
        create_switches(switches)
        environment = self.home.environment
        environment["LD_PRELOAD"] = str(library())
        environment["TORTURE_HOME"] = str(self.disk.home)
        environment["TORTURE_PLATTER"] = str(self.disk.platter)
        environment["TORTURE_SWITCHES"] = str(switches)
        # AddressSanitizer would insist on being loaded first.
        options = environment.get("ASAN_OPTIONS", "")
        environment["ASAN_OPTIONS"] = f"{options}:verify_asan_link_order=0"


class Group:
    def __init__(self, name: str, host: Host, sabotage: Sabotage) -> None:
        self.name = name
        self.host = host
        host.groups.append(self)
        self._switches_path = host.disk.platter.with_name(f"{name}.switches")
        self.switches = create_switches(self._switches_path)
        self.switches.sabotage = sabotage
        self.process: Process | None = None
        # A pump is told of the errors of this Manager's disk.
        self.receiver: Group | None = None
        self._holds = 0
        self._disk_errors_at_start = 0

    def __str__(self) -> str:
        return f"{self.name} ({self.host.name})"

    def tend(self) -> None:
        """Starts it if it is down. Only an error from its disk excuses it for having ended."""
        if self.process and not self.process.is_running():
            self._judge_its_end(self.process)
            self.process = None
        if not self.process and self._holds == 0:
            self.start()

    def start(self, *options: str) -> None:
        self._disk_errors_at_start = self._disk_errors()
        self.host.home.environment["TORTURE_SWITCHES"] = str(self._switches_path)
        self.process = self.host.home.spawn("run", self.name, *options)

    def is_stopped(self) -> bool:
        return self.process is not None and self.process.is_frozen()

    def signal(self, number: signal.Signals) -> None:
        if self.process:
            self.process.send_signal(number)

    @contextlib.contextmanager
    def killed(self) -> Iterator[bool]:
        """Keeps it down for the `with` block, and says whether it was running."""
        self._holds += 1
        self.tend()
        process, self.process = self.process, None
        if process:
            process.kill()
        yield process is not None
        self._holds -= 1

    def _disk_errors(self) -> int:
        own = int(self.switches.failed_syncs + self.switches.refused_writes)
        return own + (self.receiver._disk_errors() if self.receiver else 0)

    def _judge_its_end(self, process: Process) -> None:
        if self._disk_errors() > self._disk_errors_at_start:
            with contextlib.suppress(RuntimeError, ValueError):
                if DISK_ERROR.search(process.failure()):
                    return
        raise BrokenPromise(f"{self} did not carry on: {repr(process)[-1500:]}")
