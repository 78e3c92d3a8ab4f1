"""On a backlog, consecutive batches are written on two connections at once."""

import random

import pytest

from support import LEDGER

pytestmark = pytest.mark.all_versions

ACCOUNTS = 20_000
ROUNDS = 40


def write_backlog(pipeline):
    """Each round keeps the total, and meets rows of the round before, some under new keys."""
    pipeline.create(
        f"{LEDGER}; CREATE TABLE accounts (id integer PRIMARY KEY, balance integer, memo text);"
        f"INSERT INTO accounts SELECT n, 0, '' FROM generate_series(1, {ACCOUNTS}) AS n"
    )
    pipeline.add_groups()
    rng = random.Random(1)
    for number in range(ROUNDS):
        payers, payees = rng.sample(range(10), 2)
        pipeline.source.execute(
            f"""UPDATE accounts SET memo = repeat('{number}', 200),
                    balance = balance + CASE abs(id) % 10 WHEN {payers} THEN -1 ELSE 1 END
                WHERE abs(id) % 10 IN ({payers}, {payees});
                UPDATE accounts SET id = -id WHERE abs(id) % 500 = {rng.randrange(3)};
                INSERT INTO ledger VALUES ({number}, 'opened'), ({number}, 'closed');
                DELETE FROM ledger WHERE entry = {number - 7} AND memo = 'opened'"""
        )
    pipeline.home.catch_up("ext1")


def test_a_reader_sees_only_whole_transactions_though_replicat_is_killed(pipeline, home, target):
    write_backlog(pipeline)
    connections = set()

    def has_reached(round_number):
        total, count, rounds, sessions = target.query(
            """SELECT sum(balance), count(*),
                   (SELECT count(*) FROM ledger WHERE memo = 'closed'),
                   (SELECT count(*) FROM pg_stat_activity
                    WHERE application_name = 'trailgate' AND datname = current_database())
               FROM accounts"""
        )[0]
        assert (total, count) == (0, ACCOUNTS)
        connections.add(sessions)
        return rounds >= round_number

    for round_number in (5, 20):
        replicat = home.start("rep1")
        home.wait_until(lambda: has_reached(round_number), "more rounds")
        replicat.kill()

    pipeline.replicate()
    assert max(connections) >= 2


def test_a_refused_row_leaves_exactly_the_transactions_before_it(pipeline, target):
    write_backlog(pipeline)
    target.execute("ALTER TABLE ledger ADD CONSTRAINT unlucky CHECK (entry <> 23)")

    assert "unlucky" in pipeline.replicat_failure()

    assert target.value("SELECT max(entry) FROM ledger") == 22
    assert target.value("SELECT count(*) FROM accounts WHERE memo LIKE '2323%'") == 0
    target.execute("ALTER TABLE ledger DROP CONSTRAINT unlucky")
    pipeline.replicate()
