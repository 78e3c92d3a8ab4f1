"""The Extract ext1 and the pump pump1 in one home; Manager and the Replicat rep1 in another."""

import re

from harness.console import start_listening
from harness.database import Database
from harness.home import Home, Process
from harness.pipeline import CAPTURE_ALL, LOG_KEYS, MAP_ALL, Pipeline
from harness.server import free_port

REMOTE_TRAIL = "./dirdat/rt"


def pair(near: Home, far: Home, address: str, port: int) -> str:
    """Lets `near` send to the running Manager of `far`. Returns the password that it took."""
    password: str = re.findall(r"PASSWORD (\w+)", far.commands("ADD PEER near"))[0]
    near.commands(f"ADD PEER far, RMTHOST {address}, MGRPORT {port}, PASSWORD {password}")
    return password


class TwoHomes:
    def __init__(
        self, near: Home, far: Home, source: Database, target: Database, address: str = "127.0.0.1"
    ) -> None:
        self.near = near
        self.far = far
        self.address = address
        self.port = free_port()
        self.capture = Pipeline(near, source, target)
        self.apply = Pipeline(far, source, target)
        self.write_manager()

    def write_manager(self, *lines: str) -> None:
        place = (f"PORT {self.port}", f"LISTENADDRESS {self.address}")
        self.far.write_parameters("mgr", *place, *lines)

    def add_groups(
        self,
        rules: str = MAP_ALL,
        capture: str = CAPTURE_ALL,
        trandata: str = LOG_KEYS,
        host_options: str = "",
        megabytes: int | None = None,
    ) -> None:
        self.capture.add_extract(capture, trandata, megabytes)
        self.near.write_parameters(
            "pump1",
            "EXTRACT pump1",
            f"RMTHOST {self.address}, MGRPORT {self.port}{host_options}",
            f"RMTTRAIL {REMOTE_TRAIL}",
            "PASSTHRU",
            CAPTURE_ALL,
        )
        self.near.commands(
            f"ADD EXTRACT pump1, EXTTRAILSOURCE {self.capture.trail}",
            f"ADD RMTTRAIL {REMOTE_TRAIL}, EXTRACT pump1",
        )
        self.apply.write_replicat(rules)
        self.far.commands(f"ADD REPLICAT rep1, EXTTRAIL {REMOTE_TRAIL}")

    def start_manager(self) -> Process:
        return start_listening(self.far, self.port)

    def pair(self) -> str:
        """Returns the password that it took."""
        return pair(self.near, self.far, self.address, self.port)

    def replicate(self) -> None:
        """Catches up, after which every table of the source must equal its namesake."""
        self.near.catch_up("ext1", "pump1")
        self.far.catch_up("rep1")
        if unequal := self.apply.unequal_tables():
            raise AssertionError(f"these tables differ: {unequal}")
