"""What must hold between any two engines."""

import contextlib
import itertools
import random
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from conformance_values import SAMPLES, moment, selected
from harness.database import SqliteDatabase
from harness.pipeline import Pipeline

ENGINES = ["postgres", "mysql", "sqlite"]
ACCOUNTS = 20


def between(pairs):
    cases = [
        pytest.param(pair, id="-to-".join(pair), marks=[pytest.mark.mysql] * ("mysql" in pair))
        for pair in pairs
    ]
    return pytest.mark.parametrize("engines", cases)


every_pair = between(list(itertools.product(ENGINES, ENGINES)))


@pytest.fixture
def pair(request, engines, new_database, home):
    def create(engine, side):
        if engine == "sqlite":
            database = SqliteDatabase(home.path / f"{side}.db")
            database.execute("PRAGMA journal_mode = WAL")
            return database
        server = "mysql_server" if engine == "mysql" else f"{side}_server"
        return new_database(request.getfixturevalue(server))

    return Pipeline(home, *map(create, engines, ["source", "target"]))


def sync(pair, *options):
    pair.home.run("sync", pair.source.url, pair.target.url, "--until-caught-up", *options)


def meanings(database, engine, samples, table):
    """For each column, how often each value occurs beside each id."""
    found = {}
    for index, each in enumerate(samples):
        rows = database.query(f"SELECT id, {selected(engine, each, f'c{index}')} FROM {table}")
        found[each.type] = Counter(
            (key, None if value is None else each.meaning(value)) for key, value in rows
        )
    return found


@every_pair
def test_edge_values_are_loaded_streamed_and_found_again_exactly(pair, engines):
    samples = SAMPLES[engines[0]]
    literals = [each.literals_for(engines[1]) for each in samples]
    count = max(map(len, literals))
    columns = ", ".join(f"c{index} {each.type}" for index, each in enumerate(samples))
    tables = {"keyed": "id integer PRIMARY KEY", "keyless": "id integer"}

    def row(number):
        return [column[number % len(column)] for column in literals]

    def insert(table, first_id):
        rows = [f"({first_id + number}, {', '.join(row(number))})" for number in range(count)]
        pair.source.execute(f"INSERT INTO {table} VALUES {', '.join(rows)}")

    def check():
        for table in tables:
            wanted = meanings(pair.source, engines[0], samples, table)
            found = meanings(pair.target, engines[1], samples, table)
            assert [kind for kind in wanted if wanted[kind] != found[kind]] == [], table
            if engines[0] == engines[1]:
                assert pair.target.texts(table) == pair.source.texts(table)
        pair.home.run("verify", "rep1")

    for table, key in tables.items():
        pair.source.execute(f"CREATE TABLE {table} ({key}, {columns})")
        insert(table, 0)
        insert(table, 100)
    sync(pair)
    check()

    # Without a key, the loaded rows are found by each of their values.
    for table in tables:
        insert(table, 200)
        pair.source.execute(f"DELETE FROM {table} WHERE id BETWEEN 100 AND 199")
        for number in range(count):
            values = ", ".join(f"c{index} = {each}" for index, each in enumerate(row(number + 1)))
            pair.source.execute(f"UPDATE {table} SET {values} WHERE id = {number}")
    sync(pair)
    check()

    pair.target.execute("UPDATE keyed SET c0 = NULL WHERE id = 201")
    assert "201" in pair.home.run("verify", "rep1", status=1).stdout()


@every_pair
def test_no_edge_value_is_taken_for_a_conflict(pair, engines):
    samples = SAMPLES[engines[0]]
    literals = [each.literals_for(engines[1]) for each in samples]
    columns = ", ".join(f"c{index} {each.type}" for index, each in enumerate(samples))
    pair.source.execute(f"CREATE TABLE keyed (id integer PRIMARY KEY, n integer, {columns})")
    for number in range(max(map(len, literals))):
        values = ", ".join(column[number % len(column)] for column in literals)
        pair.source.execute(f"INSERT INTO keyed VALUES ({number}, 0, {values})")
    sync(pair)
    if engines[0] == "postgres":
        pair.on_source("ADD TRANDATA public.keyed ALLCOLS")
    parameters = pair.home.path / "dirprm/rep1.prm"
    rules = ", COMPARECOLS (ON UPDATE ALL), RESOLVECONFLICT (DELETEROWMISSING, (DEFAULT, IGNORE));"
    parameters.write_text(re.sub(r"(?m)^(MAP .*);", rf"\1{rules}", parameters.read_text()))

    # The target compares them; and after a conflict, Replicat does.
    pair.source.execute("UPDATE keyed SET n = 1")
    pair.catch_up()
    pair.target.execute("DELETE FROM keyed WHERE id = 0")
    pair.source.execute("DELETE FROM keyed WHERE id = 0")
    pair.source.execute("UPDATE keyed SET n = 2")
    pair.catch_up()

    assert set(pair.target.column("SELECT n FROM keyed")) == {2}
    assert re.findall(r"conflicts: +(\d+)", pair.home.report("rep1")) == ["1"]


def trade(database, engine, number, chance):
    """One transaction, which keeps the total, changes a key, and deletes one of equal rows."""
    payer, payee = chance.sample(range(ACCOUNTS), 2)
    locator = {"postgres": "ctid", "sqlite": "rowid"}.get(engine)
    one_row = f"WHERE payer = {payee} LIMIT 1"
    if locator:
        one_row = f"WHERE {locator} = (SELECT {locator} FROM transfers {one_row})"
    with database.transaction():
        database.execute(f"UPDATE accounts SET balance = balance - 1 WHERE abs(id) = {payer}")
        database.execute(f"INSERT INTO transfers VALUES ({payer}, 'x'), ({payer}, 'x')")
        database.execute(f"DELETE FROM transfers {one_row}")
        database.execute(f"INSERT INTO visits VALUES ({number}, {number % 3})")
        database.execute(
            f"UPDATE accounts SET id = -id, balance = balance + 1 WHERE abs(id) = {payee}"
        )


@contextlib.contextmanager
def trading(database, engine):
    closing = threading.Event()

    def work():
        chance, numbers = random.Random(1), itertools.count()
        with database.session() as session:
            while not closing.wait(0.005):
                trade(session, engine, next(numbers), chance)

    with ThreadPoolExecutor() as pool:
        trader = pool.submit(work)
        try:
            yield
        finally:
            closing.set()
        trader.result()


def append_parameters(home, group, line):
    with (home.path / f"dirprm/{group}.prm").open("a") as parameters:
        parameters.write(f"\n{line}\n")


@every_pair
def test_a_live_feed_survives_kills_and_takes_in_a_table_with_a_lookup(pair, engines):
    home, source, target = pair.home, pair.source, pair.target
    accounts = ", ".join(f"({number}, 0)" for number in range(ACCOUNTS))
    source.execute(
        "CREATE TABLE accounts (id integer PRIMARY KEY, balance integer NOT NULL);"
        "CREATE TABLE transfers (payer integer, memo text);"
        "CREATE TABLE visits (id integer PRIMARY KEY, branch integer);"
        f"INSERT INTO accounts VALUES {accounts}"
    )
    target.execute(
        "CREATE TABLE branches (id integer PRIMARY KEY, town text);"
        "INSERT INTO branches VALUES (0, 'Oslo'), (1, 'Köln'), (2, 'Lyon');"
        "CREATE TABLE visits (id integer PRIMARY KEY, town text)"
    )

    def has_advanced(beyond):
        assert target.query("SELECT count(*), sum(balance) FROM accounts") == [(ACCOUNTS, 0)]
        return target.count("transfers") > beyond

    def wait_for_progress():
        beyond = source.count("transfers")
        home.wait_until(lambda: has_advanced(beyond), "later transfers to arrive")

    with trading(source, engines[0]):
        sync(pair, "--tables", "accounts,transfers")
        append_parameters(
            home,
            "rep1",
            "MAP visits, TARGET visits, SQLEXEC (ID place,"
            " QUERY 'SELECT town FROM branches WHERE id = :wanted', PARAMS (wanted = branch)),"
            " COLMAP (id = id, town = place.town);",
        )
        groups = {group: home.start(group) for group in ("ext1", "rep1")}
        wait_for_progress()
        home.commands("ADD TABLE visits, REPLICAT rep1")
        for group in ["ext1", "rep1"] * 2:
            groups[group].kill()
            groups[group] = home.start(group)
            wait_for_progress()
        home.run("verify", "rep1")
    for process in groups.values():
        process.kill()
    pair.catch_up()

    for table in ("accounts", "transfers"):
        assert target.rows(table) == source.rows(table)
    assert max(target.rows("transfers").values()) > 1
    towns = dict(target.query("SELECT id, town FROM branches"))
    visits = source.query("SELECT id, branch FROM visits")
    assert target.rows("visits") == Counter((key, towns[branch]) for key, branch in visits)


HISTORY_COLUMNS = "committed_at varchar(30), csn bigint, seq bigint, operation text, image text"
HISTORY_MAP = """
MAP {0}, TARGET {0}, INSERTALLRECORDS, COLMAP (USEDEFAULTS,
  committed_at = @DATE('YYYY-MM-DD HH:MI:SS.FFFFFF', 'YYYY-MM-DD HH:MI:SS.FFFFFF',
                       @GETENV('GGHEADER', 'COMMITTIMESTAMP')),
  csn = @GETENV('TRANSACTION', 'CSN'),
  seq = @COMPUTE(@GETENV('GGHEADER', 'LOGRBA') * 10000000000 + @GETENV('GGHEADER', 'LOGPOSITION')),
  operation = @GETENV('GGHEADER', 'OPTYPE'), image = @GETENV('GGHEADER', 'BEFOREAFTERINDICATOR'));
"""
UPDATE = "SQL COMPUPDATE"


@between([(engine, engine) for engine in ENGINES])
def test_history_tables_get_every_version_in_order(pair, engines):
    source, target = pair.source, pair.target
    source.execute(
        "CREATE TABLE keyed (n integer PRIMARY KEY, c char(10), v varchar(10));"
        "CREATE TABLE keyless (c char(10), v varchar(10))"
    )
    target.execute(
        f"CREATE TABLE keyed (n integer, c char(10), v varchar(10), {HISTORY_COLUMNS});"
        f"CREATE TABLE keyless (c char(10), v varchar(10), {HISTORY_COLUMNS})"
    )
    pair.on_source("ADD TRANDATA keyless, COLS (c, v)")
    pair.add_groups(
        "GETUPDATEBEFORES" + HISTORY_MAP.format("keyed") + HISTORY_MAP.format("keyless"),
        "NOCOMPRESSDELETES\nNOCOMPRESSUPDATES\nGETUPDATEBEFORES\nTABLE key*;",
        trandata="keyed, COLS (n, c, v), NOKEY",
    )
    source.execute("INSERT INTO keyed VALUES (1, 'red', 'small')")
    source.execute("INSERT INTO keyless VALUES ('blue', 'round')")
    pair.catch_up()
    with source.session() as session, session.transaction():
        for change in ("v = 'large'", "v = v", "n = n", "n = 2"):
            session.execute(f"UPDATE keyed SET {change}")
        for change in ("v = v", "v = 'square'"):
            session.execute(f"UPDATE keyless SET {change}")
        session.execute("DELETE FROM keyed")
        session.execute("DELETE FROM keyless")
    pair.catch_up()
    has_truncate = engines[0] != "sqlite"
    if has_truncate:
        source.execute("TRUNCATE keyed")
        pair.catch_up()

    def unchanged(*row):
        # MySQL does not log an update that changes nothing.
        return [] if engines[0] == "mysql" else [(UPDATE, "BEFORE", *row), (UPDATE, "AFTER", *row)]

    def history(table, columns):
        order = "ORDER BY csn, seq, image DESC"
        return target.query(f"SELECT operation, image, {columns} FROM {table} {order}")

    assert history("keyed", "n, rtrim(c), v") == [
        ("INSERT", "AFTER", 1, "red", "small"),
        (UPDATE, "BEFORE", 1, "red", "small"),
        (UPDATE, "AFTER", 1, "red", "large"),
        *unchanged(1, "red", "large") * 2,
        (UPDATE, "BEFORE", 1, "red", "large"),
        ("PK UPDATE", "AFTER", 2, "red", "large"),
        ("DELETE", "BEFORE", 2, "red", "large"),
        *[("TRUNCATE", "AFTER", None, None, None)] * has_truncate,
    ]
    assert history("keyless", "rtrim(c), v") == [
        ("INSERT", "AFTER", "blue", "round"),
        *unchanged("blue", "round"),
        (UPDATE, "BEFORE", "blue", "round"),
        ("PK UPDATE", "AFTER", "blue", "square"),
        ("DELETE", "BEFORE", "blue", "square"),
    ]
    later = "SELECT csn, committed_at FROM {} WHERE operation NOT IN ('INSERT', 'TRUNCATE')"
    ((_, committed_at),) = target.query(f"{later.format('keyed')} UNION {later.format('keyless')}")
    assert moment(committed_at).year > 2000
