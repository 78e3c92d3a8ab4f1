"""A group whose trail's disk is full waits, and goes on once there is room."""

import contextlib
import subprocess
from pathlib import Path

import pytest

from harness.home import Home
from harness.pipeline import CAPTURE_ALL
from harness.server import free_port
from harness.two_homes import TwoHomes
from pumps import add_pump, add_reader
from support import LEDGER, warnings_about, write_ledger

# The mount lasts until its namespace's one process reads the end of its input.
HOLD_A_MOUNT = 'mount -t tmpfs -o size=8m tmpfs "$0" && echo mounted && cat'


@pytest.fixture
def small_disk(home, tmp_path):
    """dirdat/small, on a file system that only this test can see."""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", HOLD_A_MOUNT, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        folder = home.path / "dirdat/small"
        folder.parent.mkdir(exist_ok=True)
        folder.symlink_to(Path(f"/proc/{holder.pid}/root{tmp_path}"))
        yield folder


def fill(disk, leaving):
    with contextlib.suppress(OSError), (disk / "ballast").open("wb", buffering=0) as ballast:
        ballast.write(bytes(8 << 20))
        ballast.truncate(ballast.tell() - leaving)


@pytest.mark.parametrize("room", [0, 500_000], ids=["at_the_start", "inside_a_transaction"])
@pytest.mark.parametrize("group", ["ext1", "pump1"])
def test_a_full_disk_means_waiting_and_loses_nothing(
    pipeline, home, source, small_disk, group, room
):
    pipeline.create(LEDGER)
    if group == "pump1":
        pipeline.add_extract()
        add_pump(home, writes="small/bb")
        home.start("ext1")
    else:
        pipeline.add_extract(f"{CAPTURE_ALL}\nEXTTRAIL ./dirdat/small/bb\n{CAPTURE_ALL}")
        home.commands("ADD EXTTRAIL ./dirdat/small/bb, EXTRACT ext1")
    add_reader(pipeline, "small/bb")
    fill(small_disk, leaving=room)
    write_ledger(source, transactions=8, rows_each=200, memo_bytes=1000)

    home.start(group)
    home.start("rep1")
    home.wait_until(lambda: warnings_about(home, group, "No space left"), "the disk to fill")
    home.wait_until(lambda: "No space left" in home.commands(f"INFO {group}"), "INFO to say so")
    assert pipeline.unequal_tables()
    (small_disk / "ballast").unlink()

    pipeline.wait_until_equal()
    home.wait_until(lambda: "No space" not in home.commands(f"INFO {group}"), "INFO to say so")


def test_a_trail_that_fills_its_disk_while_the_peer_is_down_drains_once_it_is_back(
    home, source, target, small_disk
):
    with Home() as far:
        homes = TwoHomes(home, far, source, target)
        homes.capture.trail = "./dirdat/small/aa"
        homes.capture.create(LEDGER)
        homes.add_groups(megabytes=1)
        purging = "PURGEOLDEXTRACTS ./dirdat/small/aa*"
        home.write_parameters("mgr", f"PORT {free_port()}", "LISTENADDRESS 127.0.0.1", purging)
        fill(small_disk, leaving=3_500_000)
        write_ledger(source, transactions=25, rows_each=200, memo_bytes=1000)
        home.start("ext1")
        home.start("pump1")
        paused = "No space left on device; capture is paused, so the source must keep its log"
        home.wait_until(lambda: paused in home.commands("INFO ext1"), "the disk to fill")
        assert "Slot Restart LSN" in home.commands("INFO ext1, DETAIL")

        homes.start_manager()
        far.start("rep1")

        def purge_and_compare():
            manager = home.start("mgr")
            home.wait_until(lambda: "RUNNING" in home.commands("INFO MANAGER").upper(), "Manager")
            manager.stop()
            return not homes.apply.unequal_tables()

        home.wait_until(purge_and_compare, "the target to equal the source")
