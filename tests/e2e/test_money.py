"""PostgreSQL's money, whose text and whose number of decimals depend on lc_monetary."""

import subprocess
import tempfile
from decimal import Decimal
from pathlib import Path

import pytest

from harness.pipeline import Pipeline
from harness.server import Server
from messages import FOLDER, add_replicat, in_files
from syncing import refusal, sync
from verifying import verify

pytestmark = pytest.mark.all_versions

DOLLARS, EUROS, YEN, DINARS = "C", "de_DE.UTF-8", "ja_JP.UTF-8", "ar_KW.UTF-8"
PRICES = "CREATE TABLE prices (id integer PRIMARY KEY, price {})"
AMOUNTS = {
    EUROS: ["1234567.89", "-0.01", "0.00"],
    YEN: ["1234567", "-1", "0"],
    DINARS: ["1234.567", "-0.001", "0.000"],
}


@pytest.fixture(scope="module")
def server():
    """It has locales that the machine need not have installed."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        for name in AMOUNTS:
            command = ["localedef", "-i", name.split(".")[0], "-f", "UTF-8", f"{folder}/{name}"]
            subprocess.run(command, check=True, umask=0o022)
        Path(folder).chmod(0o755)
        with Server({"fsync": "off"}, {"LOCPATH": folder}) as server:
            yield server


@pytest.fixture
def database_in(new_database, server):
    def create(currency):
        database = new_database(server)
        server.admin.execute(f"ALTER DATABASE {database.name} SET lc_monetary = '{currency}'")
        return database

    return create


def insert(database, amounts):
    for amount in amounts:
        database.execute(f"INSERT INTO prices SELECT count(*), {amount}::numeric FROM prices")


def amounts_in(database):
    return database.column("SELECT price::numeric FROM prices ORDER BY id")


@pytest.mark.parametrize(
    "currency, source_type, target_currency, target_type",
    [
        (EUROS, "money", DOLLARS, "money"),
        (YEN, "money", YEN, "money"),
        (YEN, "money", DOLLARS, "bigint"),
        (DINARS, "money", EUROS, "text"),
        (DINARS, "numeric", DINARS, "money"),
        (EUROS, "numeric", EUROS, "money"),
    ],
)
def test_amounts_are_loaded_and_replicated_as_each_database_reads_them(
    home, database_in, currency, source_type, target_currency, target_type
):
    source, target = database_in(currency), database_in(target_currency)
    source.execute(PRICES.format(source_type))
    target.execute(PRICES.format(target_type))

    for _ in ("loaded", "replicated"):
        insert(source, AMOUNTS[currency])
        sync(home, source, target)

    assert amounts_in(target) == [Decimal(amount) for amount in AMOUNTS[currency]] * 2
    assert verify(home)["prices"]["finding"] == "equal"


def test_other_engines_and_messages_get_the_amount(home, database_in, sqlite):
    source = database_in(YEN)
    source.execute(PRICES.format("money"))
    sqlite.execute(PRICES.format("TEXT"))
    pipeline = Pipeline(home, source, sqlite)
    pipeline.add_groups("MAP public.*, TARGET *;", "TABLE public.prices, FILTER (id >= 0);")
    add_replicat(home, FOLDER, group="rep2")
    add_replicat(home, "file:events?format=debezium", group="rep3")
    insert(source, [100])

    home.catch_up("ext1", "rep1", "rep2", "rep3")

    assert sqlite.column("SELECT price FROM prices") == ["100"]
    assert [message["after"]["price"] for message in in_files(home)] == ["100"]
    (event,) = in_files(home, "events")
    assert event["payload"]["after"]["price"] == "ZA=="
    assert event["schema"]["fields"][1]["fields"][1]["parameters"]["scale"] == "0"


@pytest.mark.parametrize(
    "currency, target_currency, column",
    [(YEN, DOLLARS, "money"), (EUROS, DINARS, "money[]"), (YEN, DINARS, "money")],
)
def test_money_is_not_copied_to_a_currency_with_other_decimals(
    home, database_in, currency, target_currency, column
):
    source, target = database_in(currency), database_in(target_currency)
    source.execute(f"{PRICES.format(column)}; INSERT INTO prices VALUES (1)")

    assert "SET lc_monetary" in refusal(home, source, target)

    target.execute(f"ALTER DATABASE {target.name} SET lc_monetary = '{currency}'")
    sync(home, source, target)
    assert target.count("prices") == 1
