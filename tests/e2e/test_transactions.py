"""What a reader of the target can see."""

import bank
from harness.pipeline import MAP_ALL
from support import LEDGER, write_ledger

# The total, and whether the balances agree with the transfers, in one snapshot.
AUDIT = """
    SELECT (SELECT sum(balance) FROM accounts),
           (SELECT sum((balance - 1000) * id) FROM accounts)
               = (SELECT coalesce(sum(amount * (payee - payer)), 0) FROM transfers)
"""


def rows_in_each_target_transaction(target):
    return target.column("SELECT count(*) FROM ledger GROUP BY xmin::text ORDER BY min(entry)")


def test_a_reader_sees_only_states_that_the_source_had(pipeline, home, source, target):
    pipeline.create(f"{bank.SCHEMA}; {bank.OPEN_ACCOUNTS}")
    pipeline.add_groups()

    def audit_and_count():
        assert target.query(AUDIT) == [(bank.TOTAL, True)]
        return target.count("transfers")

    with bank.tellers_at_work(source):
        home.wait_until(lambda: source.count("transfers") > 500, "a backlog")
        pipeline.start()
        home.wait_until(lambda: audit_and_count() > 3000, "the transfers")

    pipeline.wait_until_equal()


def test_waiting_transactions_are_merged_but_never_split(pipeline, source, target):
    pipeline.create(LEDGER)
    pipeline.add_groups()
    write_ledger(source, transactions=200, rows_each=7)

    pipeline.replicate()

    sizes = rows_in_each_target_transaction(target)
    assert len(sizes) < 200
    assert all(size % 7 == 0 for size in sizes)


def test_grouptransops_1_keeps_the_source_s_boundaries(pipeline, source, target):
    pipeline.create(LEDGER)
    pipeline.add_groups(f"GROUPTRANSOPS 1\n{MAP_ALL}")
    sizes = [1, 1, 300, 2, 1, 40]
    for size in sizes:
        write_ledger(source, transactions=1, rows_each=size)

    pipeline.replicate()

    assert rows_in_each_target_transaction(target) == sizes
