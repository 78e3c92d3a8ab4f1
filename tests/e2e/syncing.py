"""Running `trailgate sync`, and comparing what it leaves."""

import re

from support import LEDGER, write_ledger

FOLLOWING = "Following the source"
# With slow_ledger(), a load lasts until the test ends it.
CRAWL = ("--max-rate", "20KB")


def start_sync(home, source, target, *options):
    return home.spawn("sync", source.url, target.url, *options)


def sync(home, source, target, *options):
    """Returns what it said."""
    return start_sync(home, source, target, *options, "--until-caught-up").expect_exit(0).output()


def refusal(home, source, target, *options):
    return start_sync(home, source, target, *options, "--until-caught-up").expect_exit(1).stderr()


def follow(home, source, target, *options):
    process = start_sync(home, source, target, *options)
    home.wait_until(lambda: FOLLOWING in process.stdout(), "the load to end")
    return process


def slow_ledger(source):
    source.execute(LEDGER)
    write_ledger(source, 1, rows_each=10_000, memo_bytes=500)


def wait_for_copying(home, database):
    is_copying = (
        "SELECT count(*) FROM pg_stat_activity"
        " WHERE datname = current_database() AND query ILIKE 'COPY%%ledger%%'"
    )
    home.wait_until(lambda: database.value(is_copying), "rows to be copied")


def differing_tables(source, target):
    copied = target.tables()
    return [
        table
        for table in source.tables()
        if table not in copied or source.digest(table) != target.digest(table)
    ]


def states(home):
    found = re.findall(r"^\w+ +(\w+) +(EXT1|REP1) ", home.commands("INFO ALL"), re.MULTILINE)
    return {group: state for state, group in found}


def files_of(home):
    return sorted(path for path in home.path.rglob("*") if path.is_file())


def append_line(home, group, line):
    with (home.path / f"dirprm/{group}.prm").open("a") as file:
        file.write(f"{line}\n")
