"""Waiting for things, and cleaning up after them."""

import signal
import sys
import time
from collections.abc import Callable

# Long enough for a loaded machine: only a failure waits this long.
PATIENCE_SECONDS = 90.0


def wait_until(
    condition: Callable[[], object],
    what: str,
    timeout: float = PATIENCE_SECONDS,
    interval: float = 0.01,
) -> None:
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:.0f} s for {what}")
        time.sleep(interval)


def unwind_on_signals() -> None:
    """Makes Ctrl-C, SIGTERM and a closed terminal leave through every `with` block."""
    signals = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def leave(number: int, _frame: object) -> None:
        # A second Ctrl-C must not cut the clean-up short.
        for ignored in signals:
            signal.signal(ignored, signal.SIG_IGN)
        sys.exit(128 + number)

    for number in signals:
        signal.signal(number, leave)
