"""Seeded transactions on few keys, so that rows, keys and unique values are reused often."""

import random

import psycopg2


def schema(binary_type):
    """PostgreSQL and SQLite both accept it."""
    return f"""
        CREATE TABLE customers (
            id integer PRIMARY KEY, email text UNIQUE, active boolean, profile text);
        CREATE TABLE orders (
            id integer PRIMARY KEY, customer integer REFERENCES customers (id), amount integer);
        CREATE TABLE documents (
            id integer PRIMARY KEY, revision integer, body text, scan {binary_type});
        CREATE TABLE seats (
            hall text, number integer, ticket integer UNIQUE, PRIMARY KEY (hall, number));
        CREATE TABLE tallies (n integer, flag boolean, memo text)
    """


TABLES = ["customers", "orders", "documents", "seats", "tallies"]

# Keeps long values out of line, so that an update which leaves them alone does not send them.
STORE_OUT_OF_LINE = """
    ALTER TABLE customers ALTER profile SET STORAGE EXTERNAL;
    ALTER TABLE documents ALTER body SET STORAGE EXTERNAL, ALTER scan SET STORAGE EXTERNAL;
    ALTER TABLE tallies ALTER memo SET STORAGE EXTERNAL
"""

ONE_TALLY = "ctid = (SELECT ctid FROM tallies WHERE n = {few} LIMIT 1)"

# Each with its weight. a, b and c are keys; text may be NULL, short, or long enough for TOAST.
CHANGES = {
    "INSERT INTO customers VALUES ({a}, 'mail{b}', {flag}, {text})": 20,
    "UPDATE customers SET active = {flag} WHERE id BETWEEN {a} AND {a} + 5": 8,
    "UPDATE customers SET email = 'mail{b}' WHERE id = {a}": 8,
    "UPDATE customers SET email = NULL, profile = {text} WHERE id = {a}": 4,
    "UPDATE customers SET id = {b} WHERE id = {a}": 6,
    "DELETE FROM orders WHERE customer = {a}; DELETE FROM customers WHERE id = {a}": 6,
    "INSERT INTO orders VALUES ({a}, {b}, {c})": 20,
    "UPDATE orders SET customer = {b} WHERE id = {a}": 6,
    "UPDATE orders SET id = {b}, amount = amount + 1 WHERE id = {a}": 6,
    "DELETE FROM orders WHERE id = {a}": 4,
    "INSERT INTO documents VALUES ({a}, 0, {text}, convert_to({text}, 'UTF8'))": 20,
    "UPDATE documents SET revision = revision + 1 WHERE id BETWEEN {a} AND {b}": 8,
    "UPDATE documents SET body = {text} WHERE id = {a}": 8,
    "UPDATE documents SET id = {b} WHERE id = {a}": 10,
    "UPDATE documents SET id = {b} WHERE id = {a}; UPDATE documents SET id = {c} WHERE id = {b};"
    "INSERT INTO documents VALUES ({a}, {c}, {text}, NULL)": 6,
    "DELETE FROM documents WHERE id = {a}; INSERT INTO documents VALUES ({a}, {b}, NULL, NULL)": 6,
    "DELETE FROM documents WHERE id BETWEEN {a} AND {a} + 2": 6,
    "INSERT INTO seats VALUES ('hall{few}', {a} / 5, {b})": 20,
    "UPDATE seats SET ticket = -1 WHERE ticket = {a};"
    "UPDATE seats SET ticket = {a} WHERE ticket = {b};"
    "UPDATE seats SET ticket = {b} WHERE ticket = -1": 12,
    "UPDATE seats SET hall = 'hall{few}' WHERE ticket = {a}": 6,
    "DELETE FROM seats WHERE ticket = {a}": 8,
    "INSERT INTO tallies SELECT {few}, {flag}, {text} FROM generate_series(0, {a} / 15)": 12,
    f"UPDATE tallies SET flag = {{flag}} WHERE {ONE_TALLY}": 8,
    "UPDATE tallies SET n = {few} WHERE n = {a} / 10": 2,
    f"DELETE FROM tallies WHERE {ONE_TALLY}": 14,
    "TRUNCATE tallies": 0.2,
    "TRUNCATE documents, seats": 0.2,
    "TRUNCATE customers CASCADE": 0.2,
}
TEXTS = ["NULL", "''", "'short'", r"E'tab\t\\N 雪'", "repeat('a', 3000)", "repeat('b', 3000)"]


class RandomWorkload:
    def __init__(self, database, seed):
        self._database = database
        self._rng = random.Random(seed)

    def run(self, transactions):
        for _ in range(transactions):
            with self._database.transaction():
                for _ in range(self._rng.choice([1, 1, 2, 5, 12])):
                    self._attempt(self._next_change())

    def _next_change(self):
        (template,) = self._rng.choices(list(CHANGES), weights=CHANGES.values())
        return template.format(
            a=self._rng.randrange(40),
            b=self._rng.randrange(40),
            c=self._rng.randrange(40),
            few=self._rng.randrange(4),
            flag=self._rng.choice(["true", "false", "NULL"]),
            text=self._rng.choice(TEXTS),
        )

    def _attempt(self, change):
        """The source's constraints weed out what is impossible; some of the rest is undone too."""
        undo = "ROLLBACK TO attempt; RELEASE attempt"
        ending = undo if self._rng.random() < 0.1 else "RELEASE attempt"
        try:
            self._database.execute(f"SAVEPOINT attempt; {change}; {ending}")
        except psycopg2.IntegrityError:
            self._database.execute(undo)
