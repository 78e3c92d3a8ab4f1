"""Each fault is a `with` block. It gives what it did, or None if it did not really strike."""

import contextlib
import random
import signal
from collections.abc import Callable, Iterator

from harness.relay import Cut
from torture.engines import ServerStore
from torture.groups import Group
from torture.preload import Call
from torture.rig import Rig

Outcome = Iterator[str | None]
Fault = Callable[[Rig, Group, random.Random], contextlib.AbstractContextManager[str | None]]


def halt(rig: Rig, group: Group, rng: random.Random) -> str:
    """Stops it just before a chosen call, which a signal alone would seldom hit. Says where."""
    call = rng.choice([None, Call.WRITE, Call.SYNC, Call.SYNC, Call.RENAME, Call.SEND, Call.SEND])
    count = rng.randint(1, 2 if call == Call.RENAME else 8)
    if call and not group.is_stopped():
        group.switches.halting_call = call
        group.switches.calls_to_halt = count
        has_halted = rig.work_until(group.is_stopped)
        group.switches.calls_to_halt = 0
        if has_halted:
            return f"at {call.name.lower()} {count}"
    for _ in range(count):
        rig.workload.commit_one()
    group.signal(signal.SIGSTOP)
    return "wherever it was"


@contextlib.contextmanager
def kill(rig: Rig, group: Group, rng: random.Random) -> Outcome:
    place = halt(rig, group, rng)
    with group.killed() as was_running:
        yield f"{group} {place}" if was_running else None


@contextlib.contextmanager
def freeze(rig: Rig, group: Group, rng: random.Random) -> Outcome:
    was_frozen = group.is_stopped()
    place = halt(rig, group, rng)
    has_frozen = rig.work_until(group.is_stopped) and not was_frozen
    rig.work(rng.randint(5, 20))
    yield f"{group} {place}" if has_frozen else None
    group.signal(signal.SIGCONT)


@contextlib.contextmanager
def lose_power(rig: Rig, group: Group, rng: random.Random) -> Outcome:
    place = halt(rig, group, rng)
    host = group.host
    with contextlib.ExitStack() as outage:
        for each in host.groups:
            each.signal(signal.SIGSTOP)
        for each in host.groups:
            outage.enter_context(each.killed())
        has_lost = host.disk.lose_power(rng, luck=rng.choice([0, 0, 0.5, 0.9]))
        yield f"{host.name}, with {group.name} {place}" if has_lost else None


@contextlib.contextmanager
def fill_disk(rig: Rig, group: Group, rng: random.Random) -> Outcome:
    neighbours = [each.switches for each in group.host.groups]

    def refusals() -> int:
        return sum(switches.refused_writes for switches in neighbours)

    before, room = refusals(), rng.choice([0, 100, 2000, 20_000])
    for switches in neighbours:
        switches.room = room
        switches.is_nearly_full = True
    has_struck = rig.work_until(lambda: refusals() > before)
    yield f"{group.host.name}, with {room} bytes left" if has_struck else None
    for switches in neighbours:
        switches.is_nearly_full = False


@contextlib.contextmanager
def fail_sync(rig: Rig, group: Group, rng: random.Random) -> Outcome:
    switches = group.switches
    before, count = switches.failed_syncs, rng.randint(1, 5)
    switches.syncs_to_failure = count
    has_struck = rig.work_until(lambda: switches.failed_syncs > before)
    switches.syncs_to_failure = 0
    yield f"{group} at sync {count}" if has_struck else None


@contextlib.contextmanager
def cut_link(rig: Rig, group: Group, rng: random.Random) -> Outcome:
    store = {"ext1": rig.source, "rep1": rig.target}.get(group.name)
    link, name = (store.link, group.name) if isinstance(store, ServerStore) else (rig.link, "pump1")
    if link.cut:
        yield None
        return
    after_bytes = rng.choice([0, rng.randrange(100), rng.randrange(3000)])
    link.cut = cut = Cut(of_replies=rng.random() < 0.6, after_bytes=after_bytes)
    if not rig.work_until(lambda: cut.has_struck):
        link.mend()
        yield None
        return
    if rng.random() < 0.5:
        link.tell_clients()
    yield f"{name}'s, {after_bytes} bytes into the {'replies' if cut.of_replies else 'requests'}"
    link.mend()


@contextlib.contextmanager
def crash_database(rig: Rig, group: Group, rng: random.Random) -> Outcome:
    name, store = ("source", rig.source) if group.host is rig.near else ("target", rig.target)
    if not isinstance(store, ServerStore) or not store.is_up or not store.link.is_in_use():
        yield None
        return
    for _ in range(rng.randint(1, 10)):
        rig.workload.commit_one()
    with store.crashed():
        yield f"the {name}"


# With their weights.
FAULTS: dict[str, tuple[Fault, int]] = {
    "kill": (kill, 5),
    "freeze": (freeze, 2),
    "power": (lose_power, 5),
    "full": (fill_disk, 3),
    "sync": (fail_sync, 4),
    "cut": (cut_link, 4),
    "crash": (crash_database, 2),
}
