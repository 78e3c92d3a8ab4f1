"""What it costs to watch a home, and to leave it running with nothing to do."""

import contextlib
import time
from collections.abc import Iterator

from bench.backlogs import scaled
from bench.figures import Figure, Result
from bench.meters import stop_all, time_command, time_program
from harness.api import Client, with_token
from harness.console import Console
from harness.home import Home
from harness.pipeline import MAP_ALL, TRAIL
from harness.server import Server
from harness.two_homes import TwoHomes

IDLE_MANAGER = ("AUTORESTART ER *", "PURGEOLDEXTRACTS ./dirdat/*", "LAGCRITICALMINUTES 1")
GROUPS = 100
# For each path: what its answer has once for each running group.
MARKS = {
    "/api/v1/groups": '"REPLICAT"',
    "/api/v1/flow": '"replicat"',
    "/metrics": 'state="running"} 1',
}
# Of each path in a run. Together they stay within the burst that one token is allowed.
REQUESTS = 20


def start_replicats(home: Home, count: int) -> None:
    for number in range(count):
        group = f"rep{number}"
        home.write_parameters(group, f"REPLICAT {group}", f"TARGETDB sqlite:{group}.db", MAP_ALL)
        (home.path / f"{group}.db").touch()
    home.commands(*(f"ADD REPLICAT rep{number}, EXTTRAIL {TRAIL}" for number in range(count)))
    home.commands("START *")


def measure_info_all(runs: int, scale: float) -> Iterator[Figure]:
    groups = scaled(GROUPS, scale)
    one, many = [], []
    with Home() as small, Home() as large:
        start_replicats(small, 1)
        start_replicats(large, groups)
        for _ in range(50 * runs):
            one.append(time_program(small, "-c", "INFO ALL").having(1, "RUNNING"))
            many.append(time_program(large, "-c", "INFO ALL").having(groups, "RUNNING"))
    yield Figure("info-all", many, "one group", one, remark=f"{groups} groups")


def measure_shell(runs: int, scale: float) -> Iterator[Figure]:
    """INFO reads the home, and SEND asks the group itself."""
    count = scaled(2000, scale)
    with Home() as home, Server() as server:
        start_replicats(home, 1)
        psql = ("psql", "--no-psqlrc", server.admin.url)
        queries = "SELECT * FROM pg_stat_subscription;\n" * count
        for command in ("INFO rep0", "SEND rep0, STATUS"):
            ours, theirs = [], []
            for _ in range(runs):
                ours.append(time_program(home, stdin=f"{command}\n" * count).having(count, "REP0"))
                theirs.append(time_command(*psql, stdin=queries).having(count, "(0 rows)"))
            name = f"shell, {command.split()[0]}"
            yield Figure(name, ours, "psql", theirs, remark=f"{count:,} commands")


def time_request(client: Client, path: str, mark: str = "", count: int = 0) -> float:
    began = time.perf_counter()
    answer = client.ask("GET", path)
    seconds = time.perf_counter() - began
    if answer.status != 200 or (mark and answer.text.count(mark) != count):
        raise RuntimeError(f"expected {count} of {mark} from {path}: {answer.text[:2000]}")
    return seconds


def measure_api(runs: int, scale: float) -> Iterator[Figure]:
    groups = scaled(GROUPS, scale)
    times: dict[str, list[float]] = {path: [] for path in MARKS}
    bare = []
    with Home() as home:
        start_replicats(home, groups)
        console = Console(home)
        manager = console.run_manager()
        for run in range(runs):
            client = with_token(home, console.port, f"bench{run}")
            for _ in range(REQUESTS):
                bare.append(Result(time_request(client, "/healthz")))
                for path, mark in MARKS.items():
                    times[path].append(time_request(client, path, mark, groups))
        usage = stop_all({"Manager in all": manager})
    for path, seconds in times.items():
        ours = [Result(each, usage) for each in seconds]
        yield Figure(f"api, {path}", ours, "/healthz", bare, remark=f"{groups} groups")


def measure_idle(runs: int, scale: float) -> Iterator[Figure]:
    seconds = max(3, 20 * runs * scale)
    with contextlib.ExitStack() as stack:
        source = stack.enter_context(Server()).create_database("source")
        target = stack.enter_context(Server()).create_database("target")
        near, far = stack.enter_context(Home()), stack.enter_context(Home())
        homes = TwoHomes(near, far, source, target)
        homes.write_manager(*IDLE_MANAGER)
        pipeline = homes.capture
        pipeline.create("CREATE TABLE notes (id integer PRIMARY KEY)")
        homes.add_groups()
        processes = {
            "Manager": far.start("mgr"),
            "Extract": near.start("ext1"),
            "pump": near.start("pump1"),
            "Replicat": far.start("rep1"),
        }
        source.execute("INSERT INTO notes VALUES (1)")
        pipeline.wait_until_equal()

        before = {name: process.cpu_seconds() for name, process in processes.items()}
        time.sleep(seconds)
        used = {name: process.cpu_seconds() - before[name] for name, process in processes.items()}
        if (lag := Console(far).row("rep1").lag_seconds) > 2:
            raise RuntimeError(f"the idle Replicat shows a lag of {lag} s")
    shares = ", ".join(f"{name} {cpu / seconds:.2%}" for name, cpu in used.items())
    ours = [Result(sum(used.values()))]
    yield Figure("idle, CPU", ours, "one busy core", [Result(seconds)], remark=shares)
