"""A live workload whose every committed state has the same total."""

import contextlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor

ACCOUNTS = 50
TOTAL = ACCOUNTS * 1000
# With no key on transfers, one that is applied twice cannot hide.
SCHEMA = """
    CREATE TABLE accounts (id integer PRIMARY KEY, balance integer NOT NULL);
    CREATE TABLE transfers (payer integer, payee integer, amount integer)
"""
OPEN_ACCOUNTS = f"INSERT INTO accounts SELECT n, 1000 FROM generate_series(1, {ACCOUNTS}) AS n"


def transfer(database, rng):
    # Tellers lock accounts in rising order, and so never deadlock.
    payer, payee = sorted(rng.sample(range(1, ACCOUNTS + 1), 2))
    amount = rng.randint(-5, 5)
    database.execute(
        f"UPDATE accounts SET balance = balance - ({amount}) WHERE id = {payer};"
        f"INSERT INTO transfers VALUES ({payer}, {payee}, {amount});"
        f"UPDATE accounts SET balance = balance + ({amount}) WHERE id = {payee}"
    )


def audited_transfers(database):
    """How many there are. The balances of the same moment must follow from exactly those."""
    total, weighted, moved, transfers = database.query(
        """SELECT (SELECT sum(balance) FROM accounts),
                  (SELECT sum(id * (balance - 1000)) FROM accounts),
                  sum(amount * (payee - payer)), count(*)
           FROM transfers"""
    )[0]
    assert total == TOTAL or (total is None and transfers == 0)
    assert (weighted or 0) == (moved or 0)
    return transfers


@contextlib.contextmanager
def tellers_at_work(database):
    closing = threading.Event()

    def work(seed):
        rng = random.Random(seed)
        with database.session() as session:
            # The pause leaves the processor to the programs under test.
            while not closing.wait(0.0005):
                transfer(session, rng)

    with ThreadPoolExecutor() as pool:
        tellers = [pool.submit(work, seed) for seed in range(2)]
        try:
            yield
        finally:
            closing.set()
        for teller in tellers:
            teller.result()
