"""A table joins running replication in GoldenGate's way: a load, then HANDLECOLLISIONS."""

import contextlib
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import bank
from load_tasks import LOAD_FILE, add_load, add_special_run, run_tasks
from pumps import add_chain, write_pump
from support import NOTES

GROUPS = "ext1", "pump1", "rep1"
OLD_TABLES = "TABLE accounts;\nTABLE transfers;"
OLD_MAPS = "MAP accounts, TARGET accounts;\nMAP transfers, TARGET transfers;"
NEW_MAP = "MAP notes, TARGET notes"
SPELLINGS = {
    "at the root": f"HANDLECOLLISIONS\n{OLD_MAPS}\n{NEW_MAP};",
    "as a toggle": f"HANDLECOLLISIONS\n{NEW_MAP};\nNOHANDLECOLLISIONS\n{OLD_MAPS}",
    "in the map": f"NOHANDLECOLLISIONS\n{OLD_MAPS}\n{NEW_MAP}, HANDLECOLLISIONS;",
}


@contextlib.contextmanager
def notes_being_edited(database):
    closing = threading.Event()

    def work():
        rng = random.Random(1)
        with database.session() as session:
            while not closing.wait(0.002):
                session.execute(
                    f"DELETE FROM notes WHERE id = {rng.randrange(60)};"
                    f"INSERT INTO notes VALUES ({rng.randrange(60)}, '{rng.random()}')"
                    " ON CONFLICT (id) DO UPDATE SET note = excluded.note"
                )

    with ThreadPoolExecutor() as pool:
        editor = pool.submit(work)
        try:
            yield
        finally:
            closing.set()
        editor.result()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_table_is_added_under_writes(pipeline, home, source, target, spelling):
    pipeline.create(f"{bank.SCHEMA}; {NOTES}")
    add_chain(pipeline, f"PASSTHRU\n{OLD_TABLES}", OLD_TABLES, OLD_MAPS, trandata="accounts")
    source.execute(bank.OPEN_ACCOUNTS)
    source.execute("INSERT INTO notes SELECT n, 'old' FROM generate_series(1, 100) AS n")
    add_load(pipeline, "TABLE notes;")
    add_special_run(pipeline, f"EXTFILE {LOAD_FILE}\n{NEW_MAP};")
    home.commands(*(f"START {group}" for group in GROUPS))

    with bank.tellers_at_work(source), notes_being_edited(source):
        home.wait_until(lambda: target.count("transfers"), "replication to run")
        home.commands("STOP ER *")
        pipeline.on_source("ADD TRANDATA notes")
        pipeline.write_extract(f"{OLD_TABLES}\nTABLE notes;")
        write_pump(home, f"PASSTHRU\n{OLD_TABLES}\nTABLE notes;")
        pipeline.write_replicat(SPELLINGS[spelling])
        # Both the load and the trail get these, so they are sure to collide.
        source.execute("INSERT INTO notes VALUES (200, 'twice'); DELETE FROM notes WHERE id = 99")
        run_tasks(home)
        home.commands("START ER *")

        source.execute("INSERT INTO notes VALUES (201, 'after the load')")
        arrived = "SELECT count(*) FROM notes WHERE id = 201"
        home.wait_until(lambda: target.value(arrived), "the lag to pass the load")
        assert "collisions" in home.commands("STATS rep1, TOTAL, TABLE notes")
        home.commands("SEND rep1, NOHANDLECOLLISIONS")
        pipeline.write_replicat(f"{OLD_MAPS}\n{NEW_MAP};")
        home.commands("RESTART rep1")

    pipeline.wait_until_equal()
    assert home.commands("INFO ALL").count("RUNNING") == len(GROUPS)
