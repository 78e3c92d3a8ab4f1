"""A Trailgate home, and the real program running in it."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import tempfile
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Self

from harness.database import clean_environment
from harness.lifetime import PATIENCE_SECONDS, wait_until

CHECKOUT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TRAILGATE_PROGRAM", CHECKOUT / "build/trailgate")).absolute()


def skip_if_sanitized() -> None:
    """Ends a test at its bound on memory, of which a sanitizer takes several times as much."""
    if "TRAILGATE_SANITIZED" in os.environ:
        raise unittest.SkipTest("memory is not measured under a sanitizer")


class Process:
    """One run of the program. Its output is kept in files, so that it never blocks."""

    def __init__(self, arguments: list[str], stdin: str, home: "Home", outputs: Path) -> None:
        self.name = " ".join(["trailgate", *arguments])
        # Until someone ends it or waits for it, its exit is a surprise.
        self.should_be_running = True
        self._stdout = outputs.with_suffix(".out")
        self._stderr = outputs.with_suffix(".err")
        script = outputs.with_suffix(".in")
        script.write_text(stdin)
        with script.open() as given, self._stdout.open("w") as out, self._stderr.open("w") as err:
            self._child = subprocess.Popen(
                [*home.launcher, home.program, *arguments],
                cwd=home.path,
                env=home.environment,
                stdin=given,
                stdout=out,
                stderr=err,
            )

    def __repr__(self) -> str:
        return f"`{self.name}`, exit status {self._child.poll()}:\n{self.output()}"

    def stdout(self) -> str:
        return self._stdout.read_text(errors="replace")

    def stderr(self) -> str:
        return self._stderr.read_text(errors="replace")

    def output(self) -> str:
        return self.stdout() + self.stderr()

    @property
    def pid(self) -> int:
        return self._child.pid

    def is_running(self) -> bool:
        return self._child.poll() is None

    def expect_exit(self, status: int) -> Self:
        self.should_be_running = False
        wait_until(lambda: not self.is_running(), f"`{self.name}` to end", interval=0.002)
        if self._child.returncode != status:
            raise RuntimeError(f"expected exit status {status} from {self!r}")
        return self

    def failure(self) -> str:
        """Waits for it to fail, and returns its last error message with the remedy."""
        said = self.expect_exit(1).stderr()
        return said[said.rfind("\n", 0, said.rindex("error: ")) + 1:]

    def stop(self) -> None:
        self._child.terminate()
        self.expect_exit(0)

    def kill(self) -> None:
        self.should_be_running = False
        self._child.kill()
        self._child.wait()

    def send_signal(self, number: int) -> None:
        self._child.send_signal(number)

    def is_frozen(self) -> bool:
        return self.is_running() and self._stat_after_name()[0] == "T"

    def listens_on(self, port: int) -> bool:
        sockets = Path(f"/proc/{self._child.pid}/net/tcp").read_text()
        return f":{port:04X} 00000000:0000 0A" in sockets

    def cpu_seconds(self) -> float:
        user_ticks, system_ticks = map(int, self._stat_after_name()[11:13])
        return (user_ticks + system_ticks) / os.sysconf("SC_CLK_TCK")

    def peak_memory_bytes(self) -> int:
        skip_if_sanitized()
        # Unlike rusage, this leaves out what Python held before the exec.
        status = Path(f"/proc/{self._child.pid}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) * 1024

    def _stat_after_name(self) -> list[str]:
        return Path(f"/proc/{self._child.pid}/stat").read_text().rpartition(")")[2].split()


class Home:
    """Exists inside its `with` block, whose end kills whatever still runs in it."""

    def __enter__(self) -> Self:
        self._scratch = Path(tempfile.mkdtemp(prefix="trailgate-home-"))
        self.path = self._scratch / "home"
        (self.path / "dirprm").mkdir(parents=True)
        # For the processes that are started from now on.
        self.environment = clean_environment()
        self.launcher: list[str] = []
        self.program = PROGRAM
        self.processes: list[Process] = []
        return self

    def __exit__(self, *_: object) -> None:
        for process in self.processes:
            process.kill()
        wait_until(lambda: not self._kill_background(), "the processes of START to end")
        shutil.rmtree(self._scratch)

    def _kill_background(self) -> bool:
        """Returns whether START, or Manager, had left any process in this home."""
        command = f"{self.program.resolve()}\0run\0".encode()
        found = False
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                in_home = (process / "cwd").samefile(self.path)
                if in_home and (process / "cmdline").read_bytes().startswith(command):
                    os.kill(int(process.name), signal.SIGKILL)
                    found = True
        return found

    def write_parameters(self, group: str, *lines: str) -> None:
        (self.path / f"dirprm/{group}.prm").write_text("".join(f"{line}\n" for line in lines))

    def spawn(self, *arguments: str, stdin: str = "") -> Process:
        outputs = self._scratch / str(len(self.processes))
        self.processes.append(Process(list(arguments), stdin, self, outputs))
        return self.processes[-1]

    def run(self, *arguments: str, status: int = 0) -> Process:
        return self.spawn(*arguments).expect_exit(status)

    def start_commands(self, *commands: str) -> Process:
        return self.spawn(stdin="".join(f"{command}\n" for command in commands))

    def commands(self, *commands: str) -> str:
        """Pipes them to the shell, where all must succeed, and returns the replies."""
        return self.start_commands(*commands).expect_exit(0).output()

    def start(self, group: str) -> Process:
        return self.spawn("run", group)

    def start_catching_up(self, group: str) -> Process:
        return self.spawn("run", group, "--until-caught-up")

    def catch_up(self, *groups: str) -> None:
        for group in groups:
            self.start_catching_up(group).expect_exit(0)

    def refusal(self, group: str) -> str:
        """The error on which the group stops before it has caught up."""
        return self.start_catching_up(group).failure()

    def wait_until(
        self, condition: Callable[[], object], what: str, timeout: float = PATIENCE_SECONDS
    ) -> None:
        """Gives up as soon as a process ends unasked."""

        def holds() -> object:
            self.check_processes()
            return condition()

        wait_until(holds, what, timeout)

    def check_processes(self) -> None:
        for process in self.processes:
            if process.should_be_running and not process.is_running():
                raise RuntimeError(f"unexpected end of {process!r}")

    def report(self, group: str) -> str:
        path = self.path / f"dirrpt/{group.upper()}.rpt"
        return path.read_text() if path.exists() else ""

    def trail_files(self) -> list[Path]:
        return sorted(self.path.glob("dirdat/aa" + "[0-9]" * 9))
