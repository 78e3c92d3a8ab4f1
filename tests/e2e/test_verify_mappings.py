"""`verify` compares the target with what the parameters make of the source."""

import pytest

import bank
import pumps
from harness.pipeline import LOG_WHOLE_ROWS
from support import LEDGER, NOTES
from verifying import differences, running, verify

TEN_NOTES = "INSERT INTO notes SELECT n, 'note' || n FROM generate_series(1, 10) AS n"


def test_filters_and_expressions_of_every_group_count(pipeline):
    home, source, target = pipeline.home, pipeline.source, pipeline.target
    source.execute(
        "CREATE TABLE items (id integer PRIMARY KEY, name text, price numeric, doc json, day date,"
        f" host text, ratio real, secret text); {bank.SCHEMA}"
    )
    target.execute(
        "CREATE TABLE goods (id bigint PRIMARY KEY, name char(12), price numeric(9, 3), doc jsonb,"
        " day timestamp, host inet, ratio float8, shout text, total numeric(9, 1), captured text,"
        f" copied timestamp, csn bigint, made text, own text DEFAULT 'kept'); {bank.SCHEMA}"
    )
    pumps.add_chain(
        pipeline,
        capture="TABLE public.items, COLSEXCEPT (secret), FILTER (id < 8); TABLE public.*;",
        pump="TABLE public.items, TARGET public.items, COLMAP (USEDEFAULTS, captured = @DATENOW());"
        "TABLE public.*;",
        rules="""MAP public.items, TARGET public.goods, WHERE (id > 1),
                   COLMAP (USEDEFAULTS, shout = @STRUP(name), total = price * 2,
                           copied = @DATENOW(), csn = @GETENV('TRANSACTION', 'CSN'),
                           made = @DBFUNCTION('random()::text'));
                 MAP public.accounts, TARGET public.accounts, FILTER (balance >= 1000);
                 MAP public.transfers, TARGET public.transfers, FILTER (amount > 0);""",
        trandata=LOG_WHOLE_ROWS,
    )
    source.execute(
        f"{bank.OPEN_ACCOUNTS}; INSERT INTO items SELECT n, 'item', 1.5, '{{\"b\":1e1,\"a\":2}}',"
        " '2024-02-29', '127.0.0.1/32', 0.1, 's' FROM generate_series(1, 9) AS n"
    )
    with running(home, "ext1", "pump1", "rep1"), bank.tellers_at_work(source):
        goods = verify(home)["goods"]
        assert goods["rows"] == 6
        assert goods["left_out"] == {
            "captured": "from @DATENOW",
            "copied": "from @DATENOW",
            "csn": "from @GETENV",
            "made": "from @DBFUNCTION",
        }

        target.execute(
            "UPDATE goods SET shout = 'item', csn = 0, made = 'kept' WHERE id = 2;"
            "UPDATE goods SET price = 1.501, host = '127.0.0.2' WHERE id = 3;"
            "UPDATE goods SET day = day + '1 us', doc = '{\"a\": 2, \"b\": 11}' WHERE id = 4;"
            "UPDATE goods SET id = 9 WHERE id = 5"
        )
        assert differences(verify(home, status=1)) == {
            ("goods", "changed", "id = 2", "shout"),
            ("goods", "changed", "id = 3", "price", "host"),
            ("goods", "changed", "id = 4", "doc", "day"),
            ("goods", "missing", "id = 5"),
            ("goods", "extra", "id = 9"),
        }
        verify(home, "--repair")
        verify(home)
    assert target.query("SELECT shout, csn, made FROM goods WHERE id = 2") == [("ITEM", 0, "kept")]
    assert None not in target.query("SELECT captured, copied, csn, made FROM goods WHERE id = 5")[0]


def test_lookups_are_left_out_and_a_call_that_may_write_never_runs(pipeline):
    home, target = pipeline.home, pipeline.target
    pipeline.create(f"{NOTES}; {LEDGER}")
    target.execute("ALTER TABLE notes ADD label text; CREATE TABLE calls (n integer)")
    pipeline.add_groups(
        """MAP public.notes, TARGET public.notes,
             SQLEXEC (ID x, QUERY 'SELECT upper(:p::text) AS label', PARAMS (p = note)),
             COLMAP (USEDEFAULTS, label = x.label);
           MAP public.ledger, TARGET public.ledger,
             SQLEXEC (ID y, QUERY 'INSERT INTO calls VALUES (:p)', PARAMS (p = entry));"""
    )
    pipeline.source.execute(f"{TEN_NOTES}; INSERT INTO ledger VALUES (1, 'a')")
    pipeline.catch_up()
    target.execute("DELETE FROM notes WHERE id = 1; DELETE FROM ledger")

    tables = verify(home, "--repair", status=1)

    assert tables["notes"]["left_out"] == {"label": "from a lookup"}
    assert target.value("SELECT label FROM notes WHERE id = 1") == "NOTE1"
    assert tables["ledger"]["missing"] == 1 and "may write" in tables["ledger"]["notes"][0]
    assert target.count("calls") == 1


@pytest.mark.parametrize(
    "above, clause, status, said",
    [
        ("", ", FILTER (@GETENV('TRANSACTION', 'CSN') > 1)", 0, "equal, 9 rows"),
        ("IGNOREDELETES", "", 0, "9 rows, 1 not judged"),
        ("UPDATEDELETES", "", 0, "under UPDATEDELETES"),
        ("IGNOREUPDATES", "", 2, "under IGNOREUPDATES it is neither"),
        ("", ", FILTER (@GETENV('GGHEADER', 'OPTYPE') <> 'DELETE')", 2, "more than the row"),
        ("", ", FILTER (ON DELETE, id > 5)", 2, "extra   id = 1 (doubtful)"),
    ],
)
def test_what_is_no_mirror_is_allowed_for_or_declined(pipeline, above, clause, status, said):
    pipeline.create(NOTES)
    pipeline.add_groups(f"{above}\nMAP public.notes, TARGET public.notes{clause};")
    pipeline.source.execute(f"{TEN_NOTES}; DELETE FROM notes WHERE id = 1")
    pipeline.catch_up()
    before = pipeline.target.texts("notes")

    assert said in pipeline.home.run("verify", "rep1", "--repair", status=status).stdout()
    assert pipeline.target.texts("notes") == before


def test_ranges_account_for_every_row_between_them(pipeline):
    pipeline.create(NOTES)
    pipeline.add_extract()
    for part in (1, 2):
        rule = f"MAP public.notes, TARGET public.notes, FILTER (@RANGE({part}, 2));"
        pipeline.add_replicat(rule, f"rep{part}")
    pipeline.source.execute(TEN_NOTES)
    pipeline.home.catch_up("ext1", "rep1", "rep2")
    verify(pipeline.home, group="ext1")

    pipeline.target.execute("INSERT INTO notes VALUES (99, 'stray')")
    assert pipeline.home.run("verify", "ext1", status=1).stdout().count("extra   id = 99") == 1
    verify(pipeline.home, "--repair", group="ext1")
    assert not pipeline.unequal_tables()


def test_a_table_fed_by_two_is_compared_with_both(pipeline):
    pipeline.source.execute(f"{NOTES}; CREATE TABLE more (LIKE notes INCLUDING ALL)")
    pipeline.target.execute(NOTES)
    pipeline.add_groups("MAP public.*, TARGET public.notes;")
    pipeline.source.execute(f"{TEN_NOTES}; INSERT INTO more VALUES (11, 'more')")
    pipeline.catch_up()
    pipeline.target.execute("INSERT INTO notes VALUES (12, 'stray')")

    tables = verify(pipeline.home, "--tables", "more", status=1)

    assert differences(tables) == {("notes", "extra", "id = 12")}


def test_the_last_versions_of_a_history_must_be_the_sources_rows(pipeline):
    home, source, target = pipeline.home, pipeline.source, pipeline.target
    source.execute(f"{NOTES}; {LEDGER}; {TEN_NOTES}; INSERT INTO ledger VALUES (0, 'loaded')")
    home.run("sync", source.url, target.url, "--history", "--until-caught-up")
    source.execute("TRUNCATE notes, ledger; INSERT INTO notes VALUES (1, 'a'), (2, 'b'), (3, 'c')")
    source.execute(
        "UPDATE notes SET note = 'x' WHERE id = 1; UPDATE notes SET note = 'y' WHERE id = 1;"
        "UPDATE notes SET id = 20 WHERE id = 2; DELETE FROM notes WHERE id = 3;"
        "INSERT INTO ledger VALUES (1, 'a'), (1, 'a'), (2, 'b');"
        "UPDATE ledger SET memo = 'c' WHERE entry = 2"
    )
    assert not any(table["examples"] for table in verify(home, status=2).values())
    pipeline.catch_up()
    verify(home)
    notes, ledger = "notes_history", "ledger_history"

    target.execute(
        f"DELETE FROM {notes} WHERE id = 20 OR id = 3 AND tg_operation = 'DELETE';"
        f"UPDATE {notes} SET note = 'z' WHERE note = 'y';"
        f"DELETE FROM {ledger} WHERE tg_image = 'BEFORE' AND entry = 2"
    )
    before = target.texts(notes)
    assert differences(verify(home, "--repair", status=1)) == {
        (notes, "changed", "id = 1", "note"),
        (notes, "missing", "id = 20"),
        (notes, "extra", "id = 3"),
        (ledger, "extra", "entry = 2, memo = 'b'"),
    }
    assert target.texts(notes) == before
