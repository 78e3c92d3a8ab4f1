"""Tables, rules and ways to look, for the tests of conflict rules."""

import json
import re

import pytest

from harness.database import SqliteDatabase
from harness.mysql_database import MySqlDatabase
from harness.pipeline import LOG_WHOLE_ROWS, Pipeline

STOCK = "CREATE TABLE {} (id integer PRIMARY KEY, version integer, units integer, note varchar(40))"

every_target = pytest.mark.parametrize(
    "engine",
    [
        pytest.param("postgres", marks=pytest.mark.all_versions),
        pytest.param("mysql", marks=pytest.mark.mysql),
        "sqlite",
    ],
)


def resolve(conflict, *resolutions):
    """One without a name is the DEFAULT."""
    named = [each if ", " in each else f"DEFAULT, {each}" for each in resolutions]
    return f"RESOLVECONFLICT ({conflict}, ({'), ('.join(named)}))"


def schema_of(database):
    if isinstance(database, SqliteDatabase):
        return "main"
    return database.name if isinstance(database, MySqlDatabase) else "public"


def logged_conflicts(database, columns, table="stock"):
    """In the order in which they were met. Images are read as JSON."""
    beside = "trailgate.checkpoint" if schema_of(database) == "public" else "trailgate_checkpoint"
    rows = database.query(f"SELECT table_name, {columns} FROM {beside}_conflicts ORDER BY id")
    return [
        tuple(json.loads(value) if str(value).startswith("{") else value for value in values)
        for name, *values in rows
        if name.split(".")[-1] == table
    ]


def reported_counts(home, table, group="rep1"):
    """From the totals that end the report of the last run."""
    totals = home.report(group).rpartition(f"From Table public.{table} to ")[2].split("From ")[0]
    return {name: int(count) for name, count in re.findall(r"# *(\w+): +(\d+)", totals)}


class OneWay(Pipeline):
    """From PostgreSQL into a target whose rows the test has made to differ."""

    def plant(self, table, on_source, on_target, definition=STOCK):
        for database, rows in [(self.source, on_source), (self.target, on_target)]:
            database.execute(definition.format(table))
            for row in rows:
                places = ", ".join(["%s"] * len(row))
                database.execute(f"INSERT INTO {table} VALUES ({places})", *row)

    def maps(self, **options):
        into = schema_of(self.target)
        return "\n".join(f"MAP public.{t}, TARGET {into}.{t}, {o};" for t, o in options.items())

    def add(self, above="", **options):
        self.add_groups(f"{above}\n{self.maps(**options)}", trandata=LOG_WHOLE_ROWS)

    def held(self, table="stock"):
        return self.target.query(f"SELECT * FROM {table} ORDER BY id")
