"""An application's life: a schema, the migrations that change it, and writes all the while."""

import contextlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor

SHOP = """
    CREATE TABLE customers (id int PRIMARY KEY, name varchar(20) NOT NULL, visits int NOT NULL);
    CREATE TABLE orders (id int PRIMARY KEY, customer int, total int NOT NULL, note varchar(30));
    CREATE TABLE clicks (page int, weight int)
"""

POSTGRES = [
    "ALTER TABLE customers ADD email text; UPDATE customers SET email = name || '@localhost'",
    """CREATE TYPE status AS ENUM ('new', 'paid');
       ALTER TABLE orders ADD status status NOT NULL DEFAULT 'new',
           ADD placed timestamptz DEFAULT now();
       UPDATE orders SET status = 'paid' WHERE id % 2 = 0;
       CREATE INDEX by_status ON orders (status) WHERE status <> 'paid'""",
    "ALTER TYPE status ADD VALUE 'sent' AFTER 'paid'",
    "UPDATE orders SET status = 'sent' WHERE id % 5 = 0",
    """CREATE TABLE items (id serial PRIMARY KEY, customer int REFERENCES customers, sku text);
       INSERT INTO items (customer, sku) SELECT id, 'sku' || id FROM customers;
       ALTER TABLE items RENAME sku TO code;
       INSERT INTO items (customer, code) VALUES (1, 'renamed');
       ALTER TABLE items ADD UNIQUE (code), ADD CHECK (code <> '')""",
    """DO $$ BEGIN
         FOR n IN 1..3 LOOP
           EXECUTE format('ALTER TABLE clicks ADD extra%s int DEFAULT %s', n, n);
           INSERT INTO clicks (page, weight) VALUES (n, n);
         END LOOP;
         ALTER TABLE clicks DROP extra2;
       END $$""",
    "ALTER TABLE orders ALTER total TYPE bigint, ALTER note TYPE text",
    "ALTER TABLE customers ADD token float8 DEFAULT random()",
    "CREATE INDEX CONCURRENTLY by_email ON customers (email)",
    "ALTER TABLE orders ALTER total TYPE numeric(12, 2) USING total / 100.0",
    """CREATE TABLE clicks_new (page int, weight bigint, source text DEFAULT 'web');
       LOCK clicks;
       INSERT INTO clicks_new SELECT page, weight FROM clicks;
       ALTER TABLE clicks RENAME TO clicks_old;
       ALTER TABLE clicks_new RENAME TO clicks""",
    "BEGIN; ALTER TABLE orders DROP note; ROLLBACK",
    "DROP TABLE clicks_old; ALTER TABLE customers DROP email",
    """CREATE TABLE readings (day int, value int) PARTITION BY RANGE (day);
       CREATE TABLE readings_1 PARTITION OF readings FOR VALUES FROM (0) TO (10);
       CREATE TABLE readings_2 PARTITION OF readings FOR VALUES FROM (10) TO (20);
       INSERT INTO readings SELECT n, n FROM generate_series(0, 19) n""",
    "DROP TABLE readings_1",
    "CREATE TABLE summary AS SELECT customer, count(*) FROM orders GROUP BY 1",
]

MYSQL = [
    "ALTER TABLE customers ADD email varchar(60) AFTER name;"
    "UPDATE customers SET email = concat(name, '@localhost')",
    """ALTER TABLE orders ADD status enum('new', 'paid') NOT NULL DEFAULT 'new',
           ADD placed datetime DEFAULT CURRENT_TIMESTAMP;
       UPDATE orders SET status = 'paid' WHERE id % 2 = 0;
       CREATE INDEX by_status ON orders (status)""",
    "ALTER TABLE orders MODIFY status enum('new', 'paid', 'sent') NOT NULL DEFAULT 'new'",
    "UPDATE orders SET status = 'sent' WHERE id % 5 = 0",
    """CREATE TABLE items (id int AUTO_INCREMENT PRIMARY KEY, customer int, sku varchar(20),
           FOREIGN KEY (customer) REFERENCES customers (id));
       INSERT INTO items (customer, sku) SELECT id, concat('sku', id) FROM customers;
       ALTER TABLE items CHANGE sku code varchar(30);
       INSERT INTO items (customer, code) VALUES (1, 'renamed');
       ALTER TABLE items ADD UNIQUE (code)""",
    "CREATE TABLE IF NOT EXISTS items (id int); ALTER TABLE items ADD stock int NOT NULL",
    """CREATE PROCEDURE migrate() BEGIN
         ALTER TABLE clicks ADD extra1 int DEFAULT 1, ADD extra2 int DEFAULT 2;
         INSERT INTO clicks (page, weight) VALUES (1, 1);
         ALTER TABLE clicks DROP extra2;
       END;
       CALL migrate()""",
    "ALTER TABLE orders MODIFY total bigint NOT NULL, MODIFY note text",
    # Only MariaDB lets a new column's default be random.
    "ALTER TABLE customers ADD token double DEFAULT (0.5 /*M! * rand() */)",
    "ALTER TABLE orders ADD tax decimal(8, 3) DEFAULT 1.256",
    "ALTER TABLE orders MODIFY tax decimal(8, 1)",
    """CREATE TABLE clicks_new LIKE clicks;
       ALTER TABLE clicks_new ADD source varchar(10) DEFAULT 'web';
       INSERT INTO clicks_new (page, weight) SELECT page, weight FROM clicks;
       RENAME TABLE clicks TO clicks_old, clicks_new TO clicks""",
    "DROP TABLE clicks_old; ALTER TABLE customers DROP email",
    "CREATE TABLE summary AS SELECT customer, count(*) AS orders FROM orders GROUP BY 1",
]


def open_shop(database):
    database.execute(SHOP)
    customers = ", ".join(f"({key}, 'customer {key}', 0)" for key in range(1, 101))
    orders = ", ".join(f"({key}, {key % 100 + 1}, {key * 7}, 'note')" for key in range(1, 501))
    database.execute(f"INSERT INTO customers VALUES {customers}")
    database.execute(f"INSERT INTO orders VALUES {orders}")


def shop_statements(rng):
    """Any of these shows if it is applied twice, or not at all."""
    key = rng.randrange(1, 600)
    return [
        f"UPDATE customers SET visits = visits + 1 WHERE id = {key % 100 + 1}",
        f"DELETE FROM orders WHERE id = {key}",
        f"INSERT INTO orders (id, customer, total) VALUES ({key}, {key % 100 + 1}, {key * 3})",
        f"INSERT INTO clicks (page, weight) VALUES ({key % 7}, 1)",
    ]


@contextlib.contextmanager
def shopping(database):
    """Each statement is a transaction, so that none can deadlock with a migration."""
    closing = threading.Event()

    def work():
        rng = random.Random(1)
        with database.session() as session:
            while not closing.wait(0.003):
                for statement in shop_statements(rng):
                    session.execute(statement)

    with ThreadPoolExecutor() as pool:
        shopper = pool.submit(work)
        try:
            yield
        finally:
            closing.set()
        shopper.result()
