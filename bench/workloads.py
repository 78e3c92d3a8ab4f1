"""The backlogs. To add one, write its two steps and list it in WORKLOADS."""

from collections.abc import Callable
from dataclasses import dataclass

from bench.contenders import ONE_WORKER, PLAIN_MIRROR, SUBSCRIBER
from bench.jobs import (
    ADDED_BALANCES,
    BAD_ORDERS,
    BAD_PGBENCH_ROWS,
    LOOKED_UP_ORDERS,
    MAPPED_ORDERS,
    MAPPED_PGBENCH,
    MIRROR,
    NEWEST_ORDERS,
    NO_COLLISIONS,
    PGBENCH_HISTORY,
    SLEEPING_TRIGGER,
    WITH_DDL,
    Job,
    on_workers,
)
from harness.database import Database, run_client
from harness.server import postgres_program

# Takes the source database, and the factor by which to multiply its sizes.
Step = Callable[[Database, float], None]


@dataclass(frozen=True)
class Workload:
    name: str
    summary: str
    # Creates the tables, and the rows that source and targets all start with.
    prepare: Step
    # Commits the changes that are to be replicated.
    write_backlog: Step
    job: Job = MIRROR
    # The subscriber does the same job. The plain mirror is Trailgate with no mapping.
    rival: str | None = SUBSCRIBER
    memory_limit_bytes: int = 256_000_000
    # Trailgate's trail goes through a pump to a second home. Its rival's does not.
    pumped: bool = False
    # Trailgate's trail is a Kafka topic. Its rival's is files.
    through_kafka: bool = False
    # Added to each of Trailgate's round trips to its target, and to none of its rival's.
    delay_seconds: float = 0
    # For a rival that is Trailgate too.
    rival_job: Job = MIRROR


def scaled(size: int, scale: float) -> int:
    return max(1, round(size * scale))


def prepare_pgbench(source: Database, scale: float) -> None:
    size = f"--scale={scaled(10, scale)}"
    run_client(postgres_program("pgbench"), "--initialize", size, source.url)


def run_pgbench(source: Database, scale: float) -> None:
    options = ["--no-vacuum", "--protocol=prepared", "--client=2", "--random-seed=1"]
    each_client = f"--transactions={scaled(100_000, scale)}"
    run_client(postgres_program("pgbench"), *options, each_client, source.url)


def run_half_of_pgbench(source: Database, scale: float) -> None:
    """The mock keeps 5 MB, so Replicat must never be behind by more than it has fetched."""
    run_pgbench(source, scale / 2)


def sysbench(command: str) -> Step:
    def step(source: Database, scale: float) -> None:
        run_client(
            "sysbench",
            "oltp_write_only",
            "--db-driver=pgsql",
            "--pgsql-host=127.0.0.1",
            f"--pgsql-port={source.port}",
            f"--pgsql-user={source.user}",
            f"--pgsql-db={source.name}",
            "--tables=4",
            f"--table-size={scaled(250_000, scale)}",
            "--rand-type=uniform",
            "--rand-seed=1",
            f"--events={scaled(100_000, scale)}",
            "--time=0",
            "--threads=2",
            command,
        )

    return step


def create_orders(source: Database, _scale: float) -> None:
    source.execute(
        "CREATE TABLE orders (id bigint PRIMARY KEY, customer integer, amount numeric(12, 2),"
        " placed timestamptz, note text)"
    )


def insert_orders(source: Database, first: int, count: int, note_bytes: int = 32) -> None:
    source.execute(
        "INSERT INTO orders SELECT n, mod(n, 10007), mod(n, 100000) / 100.0, clock_timestamp(),"
        " rpad('', %s, md5(n::text)) FROM generate_series(%s, %s) AS n",
        note_bytes,
        first,
        first + count - 1,
    )


def insert_in_bulk(source: Database, scale: float) -> None:
    for transaction in range(scaled(1000, scale)):
        insert_orders(source, first=transaction * 1000, count=1000)


def prepare_full_orders(source: Database, scale: float) -> None:
    create_orders(source, scale)
    insert_in_bulk(source, scale)


def update_every_order(source: Database, _scale: float) -> None:
    source.execute("UPDATE orders SET amount = amount + 1")


def place_orders_again(source: Database, scale: float) -> None:
    for transaction in range(scaled(4000, scale)):
        source.execute(
            "UPDATE orders SET amount = amount + 1, placed = placed + interval '1 second'"
            " WHERE id BETWEEN %s AND %s",
            transaction * 250,
            transaction * 250 + 99,
        )


def prepare_keyless_orders(source: Database, scale: float) -> None:
    create_orders(source, scale)
    source.execute("ALTER TABLE orders DROP CONSTRAINT orders_pkey, REPLICA IDENTITY FULL")
    insert_orders(source, first=0, count=scaled(50_000, scale))


def change_some_orders(source: Database, _scale: float) -> None:
    source.execute("UPDATE orders SET amount = amount + 1 WHERE mod(id, 20) = 0")
    source.execute("DELETE FROM orders WHERE mod(id, 20) = 1")


def insert_two_gigabytes(source: Database, scale: float) -> None:
    insert_orders(source, first=0, count=scaled(4_000_000, scale), note_bytes=500)


def create_orders_and_customers(source: Database, scale: float) -> None:
    create_orders(source, scale)
    source.execute(
        "CREATE TABLE customers (id integer PRIMARY KEY, name text);"
        "INSERT INTO customers SELECT n, md5(n::text) FROM generate_series(0, 10006) AS n"
    )


def insert_fewer_orders(source: Database, scale: float) -> None:
    insert_in_bulk(source, scale / 5)


def insert_single_orders(source: Database, scale: float) -> None:
    for number in range(scaled(4000, scale)):
        insert_orders(source, first=number, count=1)


WORKLOADS = [
    Workload("pgbench", "scale 10, 200,000 transactions", prepare_pgbench, run_pgbench),
    Workload(
        "sysbench",
        "oltp_write_only on 4 x 250,000 rows, 100,000 transactions",
        sysbench("prepare"),
        sysbench("run"),
    ),
    Workload(
        "bulk-insert",
        "1,000,000 five-column rows in 1,000 transactions",
        create_orders,
        insert_in_bulk,
    ),
    Workload(
        "one-update",
        "one transaction that updates 1,000,000 rows",
        prepare_full_orders,
        update_every_order,
    ),
    Workload(
        "keyless",
        "2,500 updates and 2,500 deletes among 50,000 rows with no key",
        prepare_keyless_orders,
        change_some_orders,
    ),
    Workload(
        "big-transaction",
        "one 2 GB transaction of 4,000,000 rows",
        create_orders,
        insert_two_gigabytes,
        rival=None,
    ),
    Workload(
        "latency",
        "pgbench, with 5 ms added to each round trip to the target",
        prepare_pgbench,
        run_pgbench,
        rival=PLAIN_MIRROR,
        delay_seconds=0.005,
    ),
    Workload(
        "latency-bulk",
        "bulk-insert, with 5 ms added to each round trip to the target",
        create_orders,
        insert_in_bulk,
        rival=PLAIN_MIRROR,
        delay_seconds=0.005,
    ),
    Workload(
        "waiting",
        "4,000 one-row transactions on 4 workers, where a trigger sleeps 2 ms for each row",
        create_orders,
        insert_single_orders,
        on_workers(4, SLEEPING_TRIGGER),
        rival=ONE_WORKER,
        rival_job=on_workers(1, SLEEPING_TRIGGER),
    ),
    Workload(
        "parallel",
        "pgbench, with APPLY_PARALLELISM 4",
        prepare_pgbench,
        run_pgbench,
        on_workers(4),
        rival=PLAIN_MIRROR,
    ),
    Workload(
        "mapping",
        "pgbench, with a FILTER and a five-function COLMAP on its two large tables",
        prepare_pgbench,
        run_pgbench,
        MAPPED_PGBENCH,
        rival=PLAIN_MIRROR,
    ),
    Workload(
        "mapping-bulk",
        "bulk-insert, with a FILTER and a five-function COLMAP",
        create_orders,
        insert_in_bulk,
        MAPPED_ORDERS,
        rival=PLAIN_MIRROR,
    ),
    Workload(
        "pump",
        "pgbench, through a PASSTHRU pump and TLS to a second home",
        prepare_pgbench,
        run_pgbench,
        rival=PLAIN_MIRROR,
        pumped=True,
    ),
    Workload(
        "pump-bulk",
        "bulk-insert, through a PASSTHRU pump and TLS to a second home",
        create_orders,
        insert_in_bulk,
        rival=PLAIN_MIRROR,
        pumped=True,
    ),
    Workload(
        "kafka-trail",
        "100,000 pgbench transactions, through a trail in Kafka",
        prepare_pgbench,
        run_half_of_pgbench,
        rival=PLAIN_MIRROR,
        through_kafka=True,
    ),
    Workload(
        "history",
        "pgbench into history tables; the subscriber needs a mirror and row triggers for it",
        prepare_pgbench,
        run_pgbench,
        PGBENCH_HISTORY,
    ),
    Workload(
        "ddl",
        "pgbench with DDL captured",
        prepare_pgbench,
        run_pgbench,
        WITH_DDL,
        rival=PLAIN_MIRROR,
    ),
    Workload(
        "ddl-bulk",
        "bulk-insert with DDL captured",
        create_orders,
        insert_in_bulk,
        WITH_DDL,
        rival=PLAIN_MIRROR,
    ),
    Workload(
        "collisions",
        "pgbench under HANDLECOLLISIONS, with none to handle",
        prepare_pgbench,
        run_pgbench,
        NO_COLLISIONS,
        rival=PLAIN_MIRROR,
    ),
    Workload(
        "collisions-bulk",
        "bulk-insert under HANDLECOLLISIONS, with none to handle",
        create_orders,
        insert_in_bulk,
        NO_COLLISIONS,
        rival=PLAIN_MIRROR,
    ),
    Workload(
        "conflicts",
        "pgbench under COMPARECOLS ALL and USEDELTA, with no conflicts",
        prepare_pgbench,
        run_pgbench,
        ADDED_BALANCES,
    ),
    Workload(
        "conflicts-usemax",
        "400,000 updates in 4,000 transactions under COMPARECOLS ALL and USEMAX, with no conflicts",
        prepare_full_orders,
        place_orders_again,
        NEWEST_ORDERS,
    ),
    Workload(
        "bad-rows",
        "pgbench, with one change in a thousand refused and discarded",
        prepare_pgbench,
        run_pgbench,
        BAD_PGBENCH_ROWS,
        rival=PLAIN_MIRROR,
    ),
    Workload(
        "bad-rows-bulk",
        "bulk-insert, with one row in a thousand refused and discarded",
        create_orders,
        insert_in_bulk,
        BAD_ORDERS,
        rival=PLAIN_MIRROR,
    ),
    Workload(
        "lookups",
        "200,000 inserts with a SQLEXEC each, against as many bare prepared queries",
        create_orders_and_customers,
        insert_fewer_orders,
        LOOKED_UP_ORDERS,
        rival=PLAIN_MIRROR,
    ),
]
