"""Reading a trail with logdump and through the API, against the Extract that wrote it."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import urlencode

from bench.figures import Figure, Result
from bench.meters import stop_all, time_catch_up, time_program
from bench.race import prepare_source, with_slots, write_backlog
from bench.workloads import BULK_INSERT
from harness.api import with_token
from harness.console import Console
from harness.home import Home
from harness.pipeline import TRAIL, Pipeline
from harness.server import Server

TABLE = "public.orders"


def time_row_history(home: Home, key: int) -> Result:
    console = Console(home)
    manager = console.run_manager()
    client = with_token(home, console.port, "bench", admin=True)
    path = f"/trail/rows?{urlencode({'trail': TRAIL, 'table': TABLE, 'key': key})}"
    began = time.monotonic()
    pages = [client.get(path)]
    while cursor := pages[-1]["next"]:
        pages.append(client.get(f"{path}&{urlencode({'cursor': cursor})}"))
    result = Result(time.monotonic() - began, stop_all({"Manager": manager}))
    if [change["operation"] for page in pages for change in page["changes"]] != ["insert"]:
        raise RuntimeError(f"the history of row {key} is not its one insert: {pages}")
    return result


def read_trail(home: Home, rows: int) -> dict[str, Result]:
    logdump = ("logdump", str(home.path / TRAIL), "--table", TABLE)
    key = rows // 2
    return {
        "all as text": time_program(home, *logdump).having(rows, f"Insert {TABLE}"),
        "all as JSON": time_program(home, *logdump, "--json").having(rows, '"insert"'),
        "one key": time_program(home, *logdump, "--key", str(key)).having(1, f"Insert {TABLE}"),
        "one key through the API": time_row_history(home, key),
    }


def measure_logdump(runs: int, scale: float) -> Iterator[Figure]:
    written, read = [], defaultdict(list)
    with contextlib.ExitStack() as stack:
        source = prepare_source(BULK_INSERT, stack.enter_context(Server(with_slots(runs))), scale)
        homes = [stack.enter_context(Home()) for _ in range(runs)]
        for home in homes:
            Pipeline(home, source, source).add_extract()
        write_backlog(BULK_INSERT, source, scale)
        rows = source.count(TABLE)
        for home in homes:
            written.append(time_catch_up(home, "ext1"))
            for way, result in read_trail(home, rows).items():
                read[way].append(result)
    for way, results in read.items():
        yield Figure(f"logdump, {way}", results, "Extract", written, remark=f"{rows:,} changes")
