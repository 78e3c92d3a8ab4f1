"""Trailgate beside its Manager, with a web console open or not."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

from bench.contenders import Lane, Trailgate
from bench.figures import Result, Usage
from harness.api import Client, sign_in
from harness.console import Console

# What the page of a group asks for, and how many seconds apart.
POLLS = {"/flow": 2, "/groups/rep1/tables": 3, "/history?group=rep1": 5}


def poll(browser: Client, closed: threading.Event) -> None:
    for second in itertools.count():
        for path, interval in POLLS.items():
            if second % interval == 0:
                browser.get(path)
        if closed.wait(1):
            return


class ManagedTrailgate(Trailgate):
    def __init__(self, lane: Lane, watched: bool) -> None:
        super().__init__(lane)
        self._watched = watched

    def catch_up(self) -> Result:
        manager = Console(self.home).run_manager()
        browser = sign_in(self.home)
        closed = threading.Event()
        before = manager.cpu_seconds()
        with ThreadPoolExecutor() as pool:
            polling = pool.submit(poll, browser, closed) if self._watched else None
            try:
                result = super().catch_up()
            finally:
                closed.set()
        if polling:
            polling.result()
        used = Usage(manager.cpu_seconds() - before, manager.peak_memory_bytes())
        result.usage_by_process["Manager"] = used
        manager.stop()
        return result
