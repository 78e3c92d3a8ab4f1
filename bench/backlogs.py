"""The tables and changes of the common backlogs."""

from collections.abc import Callable

from harness.database import Database, run_client
from harness.mysql_database import MySqlDatabase
from harness.server import postgres_program

# Takes the source database, and the factor by which to multiply its sizes.
Step = Callable[[Database, float], None]

SYSBENCH_TABLES = 4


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


def run_sysbench(command: str, database: Database | MySqlDatabase, *options: str) -> None:
    driver = "mysql" if isinstance(database, MySqlDatabase) else "pgsql"
    run_client(
        "sysbench",
        "oltp_write_only",
        f"--db-driver={driver}",
        f"--{driver}-host=127.0.0.1",
        f"--{driver}-port={database.port}",
        f"--{driver}-user={database.user}",
        f"--{driver}-db={database.name}",
        "--threads=2",
        *options,
        command,
    )


def sysbench(command: str) -> Callable[[Database | MySqlDatabase, float], None]:
    def step(source: Database | MySqlDatabase, scale: float) -> None:
        run_sysbench(
            command,
            source,
            f"--tables={SYSBENCH_TABLES}",
            f"--table-size={scaled(250_000, scale)}",
            "--rand-type=uniform",
            "--rand-seed=1",
            f"--events={scaled(100_000, scale)}",
            "--time=0",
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


def insert_every_hundredth_order(target: Database, scale: float) -> None:
    """Takes some of the keys that insert_in_bulk() will use."""
    last = scaled(1000, scale) * 1000 - 1
    target.execute("INSERT INTO orders (id) SELECT generate_series(17, %s, 100)", last)


def prepare_full_orders(source: Database, scale: float) -> None:
    create_orders(source, scale)
    insert_in_bulk(source, scale)


def update_every_order(source: Database, _scale: float) -> None:
    source.execute("UPDATE orders SET amount = amount + 1")


def place_orders_again(source: Database, _scale: float) -> None:
    for transaction in range(source.count("orders") // 250):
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


def insert_several_gigabytes(source: Database, scale: float) -> None:
    for transaction in range(scaled(5000, scale)):
        insert_orders(source, first=transaction * 1000, count=1000, note_bytes=500)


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


def commit_each(source: Database, count: int, body: str, variables: str = "") -> None:
    """Runs PL/pgSQL in `count` transactions, numbered by `n`, with seeded random numbers."""
    source.execute("SET synchronous_commit = off; SELECT setseed(0.5)")
    source.execute(
        f"DO $$ DECLARE {variables} BEGIN FOR n IN 1..{count} LOOP {body}; COMMIT; END LOOP; END $$"
    )
    source.execute("RESET synchronous_commit")
