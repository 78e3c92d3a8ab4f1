"""Trail files roll over, serve many readers, and are never read past damage."""

import pytest

from harness.pipeline import Pipeline
from support import LEDGER, write_ledger

ROWS_EACH = 100


def write_four_megabytes(source):
    write_ledger(source, transactions=40, rows_each=ROWS_EACH, memo_bytes=1100)


@pytest.fixture
def small_files(pipeline):
    pipeline.create(LEDGER)
    pipeline.add_extract(megabytes=1)
    pipeline.add_replicat()
    return pipeline


def test_a_running_replicat_follows_the_trail_into_new_files(small_files, home, source):
    small_files.start()

    write_four_megabytes(source)

    small_files.wait_until_equal()
    assert len(home.trail_files()) >= 4
    assert all(path.stat().st_size < 1_500_000 for path in home.trail_files())


def test_two_replicats_read_one_trail_each_at_its_own_pace(
    small_files, home, source, target_server, new_database
):
    other = Pipeline(home, source, new_database(target_server))
    other.target.execute(LEDGER)
    small_files.start()
    write_four_megabytes(source)
    small_files.wait_until_equal()

    other.add_replicat(group="rep2")
    home.start("rep2")
    write_four_megabytes(source)

    small_files.wait_until_equal()
    other.wait_until_equal()


def flip_a_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


def cut_in_half(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def remove(path):
    path.unlink()


@pytest.mark.parametrize("harm", [flip_a_bit, cut_in_half, remove])
def test_a_damaged_or_missing_file_stops_replicat_until_restored(
    small_files, home, source, target, harm
):
    write_four_megabytes(source)
    home.catch_up("ext1")
    victim = home.trail_files()[1]
    backup = victim.read_bytes()
    harm(victim)

    error = home.start_catching_up("rep1").failure()

    assert victim.name in error
    entries = target.column("SELECT entry FROM ledger ORDER BY 1")
    assert entries == list(range(1, len(entries) + 1))
    assert len(entries) % ROWS_EACH == 0 and len(entries) < source.count("ledger")
    victim.write_bytes(backup)
    small_files.replicate()
