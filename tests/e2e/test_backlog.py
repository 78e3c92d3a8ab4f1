"""Extract reads a backlog of more than 50 MB of log by another route, with the same promises."""

import pytest

from support import LEDGER, write_ledger

pytestmark = pytest.mark.all_versions

MEGABYTE = 2**20


def write_megabytes(source, megabytes, transactions, row_bytes=896):
    rows = megabytes * MEGABYTE // row_bytes
    write_ledger(source, transactions, rows // transactions, memo_bytes=row_bytes)


def trail_bytes(home):
    return sum(path.stat().st_size for path in home.trail_files())


def test_a_backlog_arrives_once_though_extract_is_killed_while_reading_it(pipeline, home, source):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_megabytes(source, 128, transactions=1024)

    for megabytes in (1, 20, 45, 70):
        extract = home.start("ext1")
        home.wait_until(lambda: trail_bytes(home) > megabytes * MEGABYTE, "the trail to grow")
        extract.kill()

    pipeline.replicate()


def test_a_backlog_of_large_rows_passes_to_the_stream_and_loses_none(pipeline, source):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_megabytes(source, 40, transactions=64, row_bytes=1800)

    pipeline.replicate()


def test_live_changes_follow_a_backlog_that_spans_an_open_transaction(pipeline, source):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    with source.session() as slow, slow.transaction():
        slow.execute("INSERT INTO ledger VALUES (0, 'holds back the restart point')")
        write_megabytes(source, 64, transactions=256)
        pipeline.start()
        write_ledger(source, transactions=100)
        pipeline.wait_until_equal()

    pipeline.wait_until_equal()


def test_a_transaction_larger_than_memory_passes_between_small_ones(pipeline, home, source, target):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_ledger(source, transactions=10)
    write_megabytes(source, 280, transactions=1)
    write_ledger(source, transactions=10)

    processes = pipeline.start()
    home.wait_until(lambda: target.count("ledger") > 10, "the large transaction")

    pipeline.wait_until_equal()
    for process in processes:
        assert process.peak_memory_bytes() < 256_000_000


def test_transactions_longer_than_a_stretch_of_log_lose_none_of_their_neighbours(pipeline, source):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    for small_ones in (0, 3, 0):
        write_megabytes(source, 36, transactions=1)
        write_ledger(source, transactions=small_ones)
    write_ledger(source, transactions=3)

    pipeline.replicate()
