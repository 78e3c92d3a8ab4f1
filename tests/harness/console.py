"""Starting and watching a home's processes as an operator does: through the shell."""

import re
from dataclasses import dataclass

from harness.home import Home, Process
from harness.server import free_port


@dataclass(frozen=True)
class Row:
    """One group's line of INFO ALL, and the one below it."""

    state: str
    lag_seconds: int
    reason: str


def start_listening(home: Home, port: int) -> Process:
    """Starts Manager as a child process, and returns once it listens."""
    manager = home.start("mgr")
    home.wait_until(lambda: manager.listens_on(port), "Manager to listen")
    return manager


class Console:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.port = free_port()

    def write_manager(self, *lines: str) -> None:
        self.home.write_parameters("mgr", f"PORT {self.port}", *lines)

    def start_manager(self, *lines: str) -> None:
        self.write_manager(*lines)
        self.home.commands("START MANAGER")

    def run_manager(self) -> Process:
        self.write_manager()
        return start_listening(self.home, self.port)

    def failure(self, command: str) -> str:
        return self.home.start_commands(command).expect_exit(1).stderr()

    def row(self, group: str) -> Row:
        line = rf"^\w+ +(\w+) +{group.upper()} +(\d+):(\d\d):(\d\d) +[\d:]+\n(?:    (.*))?"
        state, hours, minutes, seconds, reason = re.findall(
            line, self.home.commands("INFO ALL"), re.MULTILINE
        )[0]
        return Row(state, int(hours) * 3600 + int(minutes) * 60 + int(seconds), reason)

    def wait_for_state(self, group: str, state: str) -> None:
        self.home.wait_until(lambda: self.row(group).state == state, f"{group} to be {state}")

    def pid(self, name: str) -> int:
        return int(re.findall(r"Process ID +(\d+)", self.home.commands(f"INFO {name}"))[0])

    def event_log(self) -> str:
        return (self.home.path / "ggserr.log").read_text()

    def wait_for_event(self, pattern: str) -> None:
        self.home.wait_until(lambda: re.search(pattern, self.event_log()), f"the event {pattern}")
