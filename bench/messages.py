"""PostgreSQL to Kafka and to files, against an Extract that has the machine to itself."""

import contextlib
import ctypes
import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from bench.contenders import FINISH_LINE, TIMEOUT_SECONDS
from bench.figures import Figure, Result
from bench.meters import stop_all, time_catch_up
from bench.race import alternating, prepare_source, with_slots, write_backlog
from bench.workloads import WORKLOADS, Workload
from harness.database import Database
from harness.home import Home
from harness.kafka import Kafka
from harness.pipeline import MAP_ALL, TRAIL, Pipeline
from harness.server import Server

# By workload: how many changes it makes.
CHANGES = {
    "pgbench": "SELECT 4 * count(*) FROM pgbench_history",
    "bulk-insert": "SELECT count(*) FROM orders",
}
COUNTED = [workload for workload in WORKLOADS if workload.name in CHANGES]
# The mock keeps about 5 MB of each, which is how far the consumer may fall behind.
PARTITIONS = 24
# M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX: one heap for all threads, which never shrinks.
MALLOC_OPTIONS = {-1: 2**30, -3: 2**25, -8: 1}
# A table without a key goes to one partition, where the consumer could not keep within that.
MAPS = ["MAP public.pgbench_history, TARGET public.pgbench_history, KEYCOLS (aid);", MAP_ALL]


@dataclass(frozen=True)
class Output:
    url: str
    # Whether the readers have every change. It is asked once Replicat has committed them all.
    has_arrived: Callable[[], bool]


# Takes the home, and the number of changes to expect.
OpenOutput = Callable[[Home, int], contextlib.AbstractContextManager[Output]]


@contextlib.contextmanager
def open_folder(home: Home, changes: int) -> Iterator[Output]:
    yield Output("file:out", lambda: True)
    lines = sum(path.read_bytes().count(b"\n") for path in home.path.glob("out/*.jsonl"))
    if lines != changes:
        raise RuntimeError(f"the files have {lines} lines for {changes} changes")
    shutil.rmtree(home.path / "out")


def warm_heap() -> None:
    """A broker that has run for a while has its memory. The mock, which runs in this process, would
    have the kernel find each page of it during the race."""
    libc = ctypes.CDLL("libc.so.6")
    for option, value in MALLOC_OPTIONS.items():
        libc.mallopt(option, value)
    megabytes = [b"-" * 2**20 for _ in range(7 * PARTITIONS)]
    del megabytes


@contextlib.contextmanager
def open_topic(_home: Home, changes: int) -> Iterator[Output]:
    warm_heap()
    with Kafka() as kafka:
        topic = kafka.new_topic(PARTITIONS)
        command = ["kcat", "-F", os.devnull, "-b", kafka.brokers, "-C", "-q", "-t", topic]
        command += ["-o", "beginning", "-c", str(changes), "-f", "", "-X", "fetch.wait.max.ms=10"]
        command += ["-X", "topic.auto.offset.reset=error", "-X", "queued.min.messages=1000000"]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as consumer:

            def has_arrived() -> bool:
                if consumer.poll():
                    said = consumer.communicate()[1].decode()
                    raise RuntimeError(f"the consumer has failed, or fallen far behind: {said}")
                return consumer.returncode == 0

            try:
                yield Output(f"{kafka.url}/{topic}", has_arrived)
            finally:
                consumer.kill()


def time_publishing(home: Home, output: Output, before_last: int) -> Result:
    home.write_parameters("rep1", "REPLICAT rep1", f"TARGETDB {output.url}", *MAPS)
    home.commands(f"ADD REPLICAT rep1, EXTTRAIL {TRAIL}")
    state = home.path / "dirchk/REP1.sent"

    def is_done() -> bool:
        is_sent = state.exists() and json.loads(state.read_text())["csn"] > before_last
        return is_sent and output.has_arrived()

    began = time.monotonic()
    replicat = home.start("rep1")
    time_catch_up(home, "ext1")
    home.wait_until(is_done, "the last change", TIMEOUT_SECONDS)
    return Result(time.monotonic() - began, stop_all({"Replicat": replicat}))


def write_marked_backlog(workload: Workload, source: Database, scale: float) -> int:
    """Returns a CSN that only its last transaction lies after."""
    write_backlog(workload, source, scale)
    csn = int(source.value("SELECT pg_current_wal_insert_lsn() - '0/0'"))
    source.execute(f"INSERT INTO {FINISH_LINE} VALUES (2)")
    return csn


def compare(
    way: str, workload: Workload, open_output: OpenOutput, runs: int, scale: float
) -> Figure:
    """Every run reads the same backlog, through a slot of its own."""
    with contextlib.ExitStack() as stack:
        server = stack.enter_context(Server(with_slots(2 * runs)))
        source = prepare_source(workload, server, scale)
        homes = [stack.enter_context(Home()) for _ in range(2 * runs)]
        for home in homes:
            Pipeline(home, source, source).add_extract()
        before_last = write_marked_backlog(workload, source, scale)
        changes = source.value(CHANGES[workload.name]) + source.count(FINISH_LINE)
        server.admin.execute("CHECKPOINT")

        alone, together = [], []
        for is_alone, home in zip(alternating(runs), homes):
            if is_alone:
                alone.append(time_catch_up(home, "ext1"))
            else:
                with open_output(home, changes) as output:
                    together.append(time_publishing(home, output, before_last))
            shutil.rmtree(home.path / "dirdat")
    name = f"{way}, {workload.name}"
    return Figure(name, together, "Extract alone", alone, remark=f"{changes:,} changes")


def measure_kafka(runs: int, scale: float) -> Iterator[Figure]:
    return (compare("to-kafka", workload, open_topic, runs, scale) for workload in COUNTED)


def measure_files(runs: int, scale: float) -> Iterator[Figure]:
    return (compare("to-files", workload, open_folder, runs, scale) for workload in COUNTED)
