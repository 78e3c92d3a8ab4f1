"""Runs `trailgate verify`, and reads what it found."""

import contextlib
import json

from harness.lifetime import wait_until


def verify(home, *options, status=0, group="rep1"):
    """The report on each target table, by its name without the schema `public`."""
    reply = json.loads(home.run("verify", group, "--json", *options, status=status).stdout())
    assert reply["ok"], reply
    return {
        table["target"].removeprefix("public."): table
        for view in reply["views"]
        for table in view["data"]["tables"]
    }


def differences(tables):
    """Each as (table, kind, key, columns...). It insists that the examples are all there are."""
    found = set()
    for name, table in tables.items():
        assert "error" not in table and table["in_flight"] == table["doubtful"] == 0, table
        counted = table["missing"] + table["extra"] + table["changed"]
        assert counted == sum(example["copies"] for example in table["examples"]), table
        for example in table["examples"]:
            columns = [column["name"] for column in example["columns"]]
            found.add((name, example["kind"], example["key"], *columns))
    return found


@contextlib.contextmanager
def running(home, *groups):
    processes = [home.start(group) for group in groups]
    for group in groups:
        wait_until(lambda: "RUNNING" in home.commands(f"STATUS {group}"), f"{group} to start")
    yield
    for process in reversed(processes):
        process.stop()
