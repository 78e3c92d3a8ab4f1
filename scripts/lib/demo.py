"""Replicates a shop's orders while they are being written, and verifies the result."""

import argparse
import contextlib
import itertools
import random
import textwrap
import time
from collections.abc import Iterator

from harness.database import Database, SqliteDatabase
from harness.home import Home
from harness.lifetime import unwind_on_signals
from harness.mysql_database import MySqlDatabase
from harness.mysql_server import MySqlServer
from harness.server import Server

AnyDatabase = Database | MySqlDatabase | SqliteDatabase

CUSTOMERS = ["Acme", "Birch & Co", "Café Luna", "Delta Freight"]

SOURCE_TABLES = """
CREATE TABLE orders (id integer PRIMARY KEY, customer text, cents integer, status text)
"""

TARGET_TABLES = """
CREATE TABLE paid_orders (id integer PRIMARY KEY, buyer text, amount decimal(10, 2));
CREATE TABLE order_history (
    id integer, customer text, cents integer, status text,
    operation text, csn bigint, step bigint, committed_at text
)
"""

EXTRACT = """\
EXTRACT ext1
SOURCEDB {url}
EXTTRAIL ./dirdat/aa
TABLE orders;"""

REPLICAT = """\
REPLICAT rep1
TARGETDB {url}

-- A mirror of the orders that are paid now, in another shape.
MAP orders, TARGET paid_orders,
  FILTER (@STREQ(status, 'paid')),
  COLMAP (id = id, buyer = @STRUP(customer), amount = cents / 100);

-- Every version of every order.
MAP orders, TARGET order_history, INSERTALLRECORDS,
  COLMAP (USEDEFAULTS,
    operation = @GETENV('GGHEADER', 'OPTYPE'),
    csn = @GETENV('TRANSACTION', 'CSN'),
    step = @GETENV('GGHEADER', 'LOGPOSITION'),
    committed_at = @GETENV('GGHEADER', 'COMMITTIMESTAMP'));"""


def show(title: str, text: str = "") -> None:
    print(f"\n{title}")
    if text:
        print(textwrap.indent(text.rstrip(), "    "))


def show_query(database: AnyDatabase, sql: str) -> None:
    rows = [[str(value) for value in row] for row in database.query(sql)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    show(f"target> {sql}", "\n".join(lines))


@contextlib.contextmanager
def databases(engine: str, home: Home) -> Iterator[tuple[AnyDatabase, AnyDatabase]]:
    if engine == "sqlite":
        show(f"Two SQLite files, in {home.path}")
        with SqliteDatabase(home.path / "shop.db") as source:
            with SqliteDatabase(home.path / "reports.db") as target:
                source.execute("PRAGMA journal_mode = WAL")
                target.execute("PRAGMA journal_mode = WAL")
                yield source, target
        return
    server: Server | MySqlServer = Server() if engine == "postgres" else MySqlServer()
    with server:
        show(f"Two databases, on a private server at port {server.port}")
        yield server.create_database("shop"), server.create_database("reports")


def set_up(home: Home, source: AnyDatabase, target: AnyDatabase) -> None:
    source.execute(SOURCE_TABLES)
    target.execute(TARGET_TABLES)
    home.write_parameters("ext1", EXTRACT.format(url=source.url))
    home.write_parameters("rep1", REPLICAT.format(url=target.url))
    for path in sorted(home.path.glob("dirprm/*.prm")):
        show(f"dirprm/{path.name}", path.read_text())
    commands = [
        f"DBLOGIN SOURCEDB {source.url}",
        "ADD TRANDATA orders ALLCOLS",
        "ADD EXTRACT ext1, TRANLOG, BEGIN NOW",
        "ADD EXTTRAIL ./dirdat/aa, EXTRACT ext1",
        "ADD REPLICAT rep1, EXTTRAIL ./dirdat/aa",
    ]
    show("\n".join(["$ trailgate <<END", *commands, "END"]), home.commands(*commands))


def trade(source: AnyDatabase, order: int, chance: random.Random) -> None:
    """Opens an order, and moves earlier ones along."""
    with source.transaction():
        new_order = (order, chance.choice(CUSTOMERS), chance.randrange(100, 50_000))
        source.execute("INSERT INTO orders VALUES (%s, %s, %s, 'open')", *new_order)
        source.execute("UPDATE orders SET status = 'paid' WHERE id = %s", order - 2)
        if order % 5 == 0:
            source.execute("UPDATE orders SET status = 'refunded' WHERE id = %s", order - 4)
        if order % 10 == 0:
            source.execute("DELETE FROM orders WHERE id = %s", order - 9)


def run_workload(home: Home, source: AnyDatabase, target: AnyDatabase, seconds: int) -> None:
    show(f"Orders are opened, paid, refunded and deleted for {seconds} seconds")
    orders, chance = itertools.count(1), random.Random(1)
    for _ in range(seconds):
        end = time.monotonic() + 1
        while (order := next(orders)) <= 10 or time.monotonic() < end:
            trade(source, order, chance)
            time.sleep(0.001)
        trade(source, order, chance)
        home.check_processes()
        print(
            f"    {source.count('orders'):6,} orders on the source;"
            f" {target.count('paid_orders'):6,} paid and"
            f" {target.count('order_history'):6,} versions on the target"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", choices=["sqlite", "postgres", "mysql"])
    parser.add_argument("--seconds", type=int, default=5)
    arguments = parser.parse_args()
    unwind_on_signals()
    with Home() as home, databases(arguments.engine, home) as (source, target):
        set_up(home, source, target)
        show("$ trailgate run ext1 & trailgate run rep1 &")
        groups = [home.start("ext1"), home.start("rep1")]
        run_workload(home, source, target, arguments.seconds)
        show("$ trailgate verify rep1", home.run("verify", "rep1").output())
        show_query(target, "SELECT * FROM paid_orders ORDER BY id LIMIT 3")
        show_query(target, "SELECT * FROM order_history WHERE id = 1 ORDER BY csn, step")
        for group in groups:
            group.stop()
    show("The target is what the parameters make of the source. All has been removed again.")


if __name__ == "__main__":
    main()
