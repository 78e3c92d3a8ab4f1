"""Two homes in network namespaces of their own, with a cable between them that can be cut."""

import shutil
import tempfile
import types
from pathlib import Path

import pytest

import bank
from harness.home import Home
from harness.namespaces import Link, Namespace
from harness.server import Server, free_port
from harness.two_homes import TwoHomes
from support import LEDGER, write_ledger


@pytest.fixture(scope="module")
def shared_server():
    """Listens on a socket file too, which is all of it that the namespaces can reach."""
    with tempfile.TemporaryDirectory(prefix="trailgate-sockets-", dir="/tmp") as folder:
        Path(folder).chmod(0o777)
        with Server({"fsync": "off", "unix_socket_directories": folder}) as server:
            with open(server.admin.value("SHOW hba_file"), "a") as rules:
                rules.write("local all all trust\n")
            server.admin.execute("SELECT pg_reload_conf()")
            yield server, folder


@pytest.fixture
def hosts(cleanup, new_database, shared_server):
    server, folder = shared_server
    source, target = new_database(server), new_database(server)
    for database in (source, target):
        database.url += f"?host={folder}"
    spaces = [cleanup.enter_context(Namespace("net"))]
    spaces.append(cleanup.enter_context(Namespace("net", beside=spaces[0])))
    near, far = (cleanup.enter_context(Home()) for _ in spaces)
    near.launcher, far.launcher = (space.launcher for space in spaces)
    link = Link(spaces)
    yield types.SimpleNamespace(
        homes=TwoHomes(near, far, source, target, Link.ADDRESSES[1]),
        link=link,
        source=source,
        target=target,
    )
    for process in near.processes + far.processes:
        print(repr(process)[-2000:])


def event_log(home):
    return (home.path / "ggserr.log").read_text()


def test_nothing_is_lost_or_doubled_by_cut_links_and_killed_processes(hosts):
    homes, source, target = hosts.homes, hosts.source, hosts.target
    near, far = homes.near, homes.far
    homes.capture.create(bank.SCHEMA)
    homes.add_groups(host_options=", TIMEOUT 2, COMPRESS")
    near.write_parameters("mgr", f"PORT {free_port()}", f"LISTENADDRESS {Link.ADDRESSES[0]}")
    source.execute(bank.OPEN_ACCOUNTS)
    running = {(far, "mgr"): homes.start_manager()}
    homes.pair()
    for home, group in [(near, "mgr"), (near, "ext1"), (near, "pump1"), (far, "rep1")]:
        running[home, group] = home.start(group)

    def wait_until(condition, what):
        far.wait_until(lambda: near.check_processes() or condition(), what)

    def flow():
        """Waits for a transfer that is made from now on."""
        made = source.count("transfers")
        wait_until(lambda: target.count("transfers") > made, "new transfers to arrive")
        assert target.value("SELECT sum(balance) FROM accounts") == bank.TOTAL

    def kill_and_start(home, group):
        running[home, group].kill()
        running[home, group] = home.start(group)

    with bank.tellers_at_work(source):
        flow()
        for home, group in list(running):
            kill_and_start(home, group)
            flow()

        noticed = [near.report("pump1").count("did not answer"), event_log(far).count("did not")]
        hosts.link.cut()
        wait_until(lambda: near.report("pump1").count("did not answer") > noticed[0], "the pump")
        wait_until(lambda: event_log(far).count("did not") > noticed[1], "Manager to notice")
        hosts.link.mend()
        flow()

        # Each of these leaves the other end with a connection that is half open.
        for home, group in [(near, "pump1"), (far, "mgr")]:
            hosts.link.cut()
            kill_and_start(home, group)
            hosts.link.mend()
            flow()

    wait_until(lambda: not homes.apply.unequal_tables(), "the target to equal the source")
    assert target.texts("transfers") == source.texts("transfers")


def test_trails_flow_only_while_both_homes_are_paired(hosts):
    homes = hosts.homes
    near, far = homes.near, homes.far
    homes.capture.create(LEDGER)
    homes.add_groups()
    homes.start_manager()
    write_ledger(hosts.source, 3)
    near.catch_up("ext1")

    refusal = near.refusal("pump1")
    assert f"ADD PEER name, RMTHOST {homes.address}, MGRPORT {homes.port}" in refusal
    assert not list(far.path.glob("dirdat/*"))

    password = homes.pair()
    homes.replicate()
    assert "PAIRED" in far.commands("INFO PEER near")
    assert f"{homes.address}:{homes.port}" in near.commands("INFO PEER")
    for path in [*near.path.rglob("*"), *far.path.rglob("*")]:
        assert not path.is_file() or password.encode() not in path.read_bytes(), path
        assert "dircrd" not in path.parts or path.stat().st_mode & 0o077 == 0, path

    pump = near.start("pump1")
    near.wait_until(lambda: "dirdat/rt" in far.commands("SEND MANAGER GETPORTINFO"), "the pump")
    far.commands("DELETE PEER near")
    write_ledger(hosts.source, 1)
    near.catch_up("ext1")
    near.wait_until(lambda: "ADD PEER" in near.report("pump1"), "the pump to be turned away")
    pump.stop()
    far.catch_up("rep1")
    assert hosts.target.count("ledger") == 3

    near.commands("DELETE PEER far")
    assert "no peers" in near.commands("INFO PEER")
    homes.pair()
    homes.replicate()


def test_another_key_at_a_peer_s_address_gets_nothing(hosts):
    homes = hosts.homes
    homes.capture.create(LEDGER)
    homes.add_groups()
    manager = homes.start_manager()
    homes.pair()
    write_ledger(hosts.source, 1)
    homes.near.catch_up("ext1")

    # It would gladly take the trail, but is no longer the home that was paired.
    manager.stop()
    shutil.move(homes.far.path / "dircrd/identity.pem", homes.far.path / "old.pem")
    homes.start_manager()

    assert "does not have the key of peer FAR" in homes.near.refusal("pump1")
    assert not list(homes.far.path.glob("dirdat/*"))
