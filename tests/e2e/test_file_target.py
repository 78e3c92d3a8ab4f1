"""TARGETDB file:FOLDER and file:-."""

import random
import subprocess
import time

import bank
import pytest
from load_tasks import LOAD_FILE, add_load, run_tasks
from messages import (
    FOLDER,
    add_groups,
    brief,
    finished_files,
    in_files,
    parse,
    replayed,
    write_replicat,
)
from support import LEDGER, NOTES, discards, write_ledger

from harness.home import PROGRAM
from harness.lifetime import PATIENCE_SECONDS
from harness.pipeline import CAPTURE_ALL, MAP_ALL, Pipeline


def drafts(home):
    return list((home.path / "out").glob(".*.part"))


def entries(changes):
    return [change["after"]["entry"] for change in changes]


def test_each_change_is_one_line_exactly_once_across_kills(home, source):
    source.execute(bank.SCHEMA)
    add_groups(home, source, f"{FOLDER}?roll_size=20KB")
    source.execute(bank.OPEN_ACCOUNTS)
    home.start("ext1")
    rng = random.Random(1)
    with bank.tellers_at_work(source):
        for _ in range(8):
            before = len(finished_files(home))
            replicat = home.start("rep1")
            home.wait_until(lambda: len(finished_files(home)) > before, "another file")
            time.sleep(rng.random() / 20)
            replicat.kill()
    home.catch_up("rep1")

    changes = in_files(home)
    positions = [change["pos"] for change in changes]
    assert positions == sorted(set(positions))
    assert replayed(changes, "public.accounts") == source.rows("accounts")
    assert replayed(changes, "public.transfers", key=None) == source.rows("transfers")
    assert max(path.stat().st_size for path in finished_files(home)) < 20_400
    assert drafts(home) == []


def killed_with_a_draft(home, source):
    source.execute(LEDGER)
    add_groups(home, source, FOLDER)
    write_ledger(source, 1, rows_each=2)
    home.catch_up("ext1")
    replicat = home.start("rep1")
    state = home.path / "dirchk/REP1.sent"
    home.wait_until(lambda: drafts(home) and parse(state.read_text())["file_bytes"], "a commit")
    replicat.kill()
    write_ledger(source, 1)
    (draft,) = drafts(home)
    return draft


def test_what_a_crash_left_uncommitted_is_cut_off(home, source):
    draft = killed_with_a_draft(home, source)
    draft.write_text(draft.read_text() + '{"torn": ' * 100)
    draft.with_name(draft.name.replace("000000001", "000000002")).write_text("uncommitted\n")

    home.catch_up("ext1", "rep1")

    assert entries(in_files(home)) == [1, 2, 3]
    assert drafts(home) == []


def test_a_draft_that_was_taken_away_stops_replicat(home, source):
    killed_with_a_draft(home, source).unlink()
    home.catch_up("ext1")

    assert "is gone or cut short" in home.refusal("rep1")
    home.commands("DELETE REPLICAT rep1", "ADD REPLICAT rep1, EXTTRAIL ./dirdat/aa")
    home.catch_up("rep1")
    assert entries(in_files(home)) == [1, 2, 3]


def test_a_file_is_finished_on_time_and_may_then_be_taken_away(home, source):
    source.execute(LEDGER)
    (home.path / "out").mkdir(mode=0o750)
    add_groups(home, source, f"{FOLDER}?roll_time=1s")
    home.start("ext1")
    replicat = home.start("rep1")
    write_ledger(source, 1)
    home.wait_until(lambda: finished_files(home), "a file")
    (first,) = finished_files(home)
    assert first.stat().st_mode & 0o777 == 0o640
    first.unlink()

    write_ledger(source, 1)
    home.wait_until(lambda: drafts(home) or finished_files(home), "the next line")
    replicat.stop()

    assert [path.name for path in finished_files(home)] == ["rep1-000000002.jsonl"]
    assert entries(in_files(home)) == [2]


def test_a_transaction_larger_than_memory_is_published_only_if_it_commits(home, source):
    source.execute(LEDGER)
    rules = "REPERROR (21000, TRANSDISCARD)\nMAP public.ledger, TARGET public.ledger, {};"
    add_groups(home, source, FOLDER, rules.format("FILTER (entry <> 41, RAISEERROR 21000)"))
    write_ledger(source, 1, rows_each=40, memo_bytes=1_000_000)
    source.execute("INSERT INTO ledger VALUES (50, 'first'), (41, 'refused')")
    source.execute("INSERT INTO ledger VALUES (60, 'last')")

    home.catch_up("ext1", "rep1")

    changes = in_files(home)
    assert entries(changes) == [*range(1, 41), 60]
    assert not replayed(changes, "public.ledger", key=None) - source.rows("ledger")
    assert "first" in discards(home)


def test_sync_loads_follows_resumes_and_reloads(home, source):
    source.execute(f"{NOTES}; INSERT INTO notes VALUES (1, 'a'), (2, 'b')")
    sync = ("sync", source.url, FOLDER, "--until-caught-up")
    home.run(*sync)
    source.execute("DELETE FROM notes WHERE id = 1")
    source.execute("ALTER TABLE notes ADD stars integer; INSERT INTO notes VALUES (3, 'c', 5)")
    source.execute('CREATE TABLE "Later" (id integer PRIMARY KEY); INSERT INTO "Later" VALUES (9)')
    home.run(*sync)
    home.commands("RELOAD TABLE public.notes, REPLICAT rep1")

    changes = in_files(home)
    assert [brief(change) for change in changes if change["table"] == "public.notes"] == [
        ("I", None, {"id": 1, "note": "a"}),
        ("I", None, {"id": 2, "note": "b"}),
        ("D", {"id": 1}, None),
        ("I", None, {"id": 3, "note": "c", "stars": 5}),
        ("T", None, None),
        ("I", None, {"id": 2, "note": "b", "stars": None}),
        ("I", None, {"id": 3, "note": "c", "stars": 5}),
    ]
    assert replayed(changes, "public.Later") == {(9,): 1}
    assert changes[0]["pos"].startswith("-") and changes[0]["pos"] != changes[1]["pos"]


def test_a_table_that_is_loaded_under_writes_ends_equal(home, source):
    source.execute(f"{bank.SCHEMA}; {bank.OPEN_ACCOUNTS}")
    source.execute("ALTER TABLE transfers REPLICA IDENTITY FULL")
    with bank.tellers_at_work(source):
        sync = home.spawn("sync", source.url, FOLDER)
        home.wait_until(lambda: "Following the source" in sync.stdout(), "the load")
        home.commands("RELOAD TABLE public.transfers, REPLICAT rep1")
    sync.stop()
    home.run("sync", source.url, FOLDER, "--until-caught-up")

    assert replayed(in_files(home), "public.accounts") == source.rows("accounts")
    assert replayed(in_files(home), "public.transfers", key=None) == source.rows("transfers")


def test_sync_keeps_history_and_teardown_leaves_only_the_files(home, source):
    source.execute(f"{NOTES}; INSERT INTO notes VALUES (1, 'a')")
    sync = ("sync", source.url, FOLDER, "--history", "--until-caught-up")
    home.run(*sync)
    source.execute("UPDATE notes SET note = 'b'")
    home.run(*sync)
    home.run("teardown", "rep1")

    history = [change["after"] for change in in_files(home) if change["table"] != "public.notes"]
    assert [row["note"] for row in history] == ["a", "a", "b"]
    assert list(home.path.glob("dirchk/REP1.sent*")) == []


def test_a_parallel_replicat_publishes_a_trail_in_kafka_in_order(home, source, kafka):
    trail = f"{kafka.url}/{kafka.new_topic()}"
    source.execute(LEDGER)
    home.write_parameters(
        "ext1", "EXTRACT ext1", f"SOURCEDB {source.url}", f"EXTTRAIL {trail}", CAPTURE_ALL
    )
    write_replicat(home, FOLDER, f"APPLY_PARALLELISM 4\n{MAP_ALL}")
    Pipeline(home, source, source).on_source(
        "ADD TRANDATA public.*",
        "ADD EXTRACT ext1, TRANLOG, BEGIN NOW",
        f"ADD EXTTRAIL {trail}, EXTRACT ext1",
        f"ADD REPLICAT rep1, PARALLEL, EXTTRAIL {trail}",
    )
    for _ in range(2):
        write_ledger(source, 3, rows_each=50, memo_bytes=0)
        home.catch_up("ext1", "rep1")

    changes = in_files(home)
    positions = [change["pos"] for change in changes]
    assert entries(changes) == list(range(1, 301))
    assert positions == sorted(set(positions))


def test_a_load_task_goes_to_standard_output(home, source):
    source.execute(f"{NOTES}; INSERT INTO notes VALUES (1, 'a')")
    add_load(Pipeline(home, source, source))
    write_replicat(home, "file:-?format=debezium", f"EXTFILE {LOAD_FILE}\n{MAP_ALL}", "rload1")
    home.commands("ADD REPLICAT rload1, SPECIALRUN")
    run_tasks(home, "load1")

    payload = parse(home.run("run", "rload1").stdout())["payload"]

    assert (payload["op"], payload["after"]) == ("r", {"id": 1, "note": "a"})
    assert payload["source"]["snapshot"] == "true"


def test_standard_output_loses_nothing_to_a_reader_that_is_gone(home, source):
    source.execute(LEDGER)
    add_groups(home, source, "file:-")
    write_ledger(source, 3)
    home.catch_up("ext1")

    def run(redirection):
        command = f'set -o pipefail; "$0" run rep1 --until-caught-up {redirection}'
        return subprocess.run(
            ["bash", "-c", command, PROGRAM],
            cwd=home.path,
            env=home.environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )

    assert "leads nowhere" in run("> /dev/null").stderr
    assert "the reader of standard output has ended" in run("| sleep 0.5").stderr
    assert entries(map(parse, run("| cat").stdout.splitlines())) == [1, 2, 3]
    again = run("| cat")
    assert (again.returncode, again.stdout) == (0, "")


def test_sync_refuses_standard_output(home, source):
    source.execute(NOTES)

    assert "takes no load" in home.run("sync", source.url, "file:-", status=1).output()


def test_what_needs_tables_says_so_and_a_dry_run_writes_nothing(home, source):
    source.execute(NOTES)
    add_groups(home, source, FOLDER)
    source.execute("INSERT INTO notes VALUES (1, 'a')")
    home.catch_up("ext1")

    assert '"after":{"id":1,"note":"a"}' in home.run("run", "rep1", "--dry-run").stdout()
    home.run("check", "dirprm/rep1.prm", "--connect")
    assert not (home.path / "out").exists()
    assert "so it cannot be verified" in home.run("verify", "rep1", status=2).output()
    assert "cannot be cut over to" in home.run("cutover", "rep1", status=1).output()
    lookup = "MAP public.*, TARGET public.*, SQLEXEC (ID one, QUERY 'SELECT 1', NOPARAMS);"
    for rules in (f"SQLEXEC 'SELECT 1'\n{MAP_ALL}", lookup):
        write_replicat(home, FOLDER, rules)
        assert "SQLEXEC" in home.refusal("rep1")
    write_replicat(home, FOLDER, "MAP public.*, TARGET public.*, COMPARECOLS (ON UPDATE ALL);")
    assert "COMPARECOLS" in home.refusal("rep1")
    assert in_files(home) == []


@pytest.mark.parametrize(
    ("url", "complaint"),
    [
        ("file:", "names no folder"),
        ("file:out?rol_size=1MB", "write roll_size"),
        ("file:out?roll_size=0MB", "an amount such as"),
        ("file:out?format=avro", "goldengate or debezium"),
        ("file:out?schemas=false", "only for format=debezium"),
        ("file:-?roll_time=1s", "unknown option roll_time"),
    ],
)
def test_a_bad_url_is_refused_at_its_line(home, url, complaint):
    write_replicat(home, url)
    home.commands("ADD REPLICAT rep1, EXTTRAIL ./dirdat/aa")

    refusal = home.refusal("rep1")

    assert complaint in refusal and "rep1.prm:2:" in refusal


def test_a_group_that_is_added_again_reuses_no_name(home, source):
    source.execute(LEDGER)
    add_groups(home, source, FOLDER)
    write_ledger(source, 1)
    home.catch_up("ext1", "rep1")
    (taken,) = finished_files(home)
    taken.unlink()

    home.commands("DELETE REPLICAT rep1", "ADD REPLICAT rep1, EXTTRAIL ./dirdat/aa")
    home.catch_up("rep1")

    assert [path.name for path in finished_files(home)] == ["rep1-000000002.jsonl"]


def test_a_truncate_of_one_partition_never_empties_the_table(home, source):
    source.execute(
        "CREATE TABLE sales (id integer PRIMARY KEY) PARTITION BY LIST (id);"
        "CREATE TABLE sales_1 PARTITION OF sales FOR VALUES IN (1);"
        "CREATE TABLE sales_2 PARTITION OF sales FOR VALUES IN (2)"
    )
    source.execute("INSERT INTO sales VALUES (1), (2)")
    sync = ("sync", source.url, FOLDER, "--until-caught-up")
    home.run(*sync)
    source.execute("TRUNCATE sales_1")

    assert "a message can only empty a whole table" in home.run(*sync, status=1).output()
    assert replayed(in_files(home), "public.sales") == {(1,): 1, (2,): 1}
    home.commands("RELOAD TABLE public.sales, REPLICAT rep1")
    home.run(*sync)
    assert replayed(in_files(home), "public.sales") == {(2,): 1}


def test_mysql_cascades_that_are_not_logged_are_refused_before_the_load(home, mysql_source):
    mysql_source.execute("CREATE TABLE orders (id int PRIMARY KEY)")
    mysql_source.execute(
        "CREATE TABLE items (id int PRIMARY KEY, bought int,"
        " FOREIGN KEY (bought) REFERENCES orders (id) ON DELETE CASCADE)"
    )
    mysql_source.execute("INSERT INTO orders VALUES (1); INSERT INTO items VALUES (1, 1)")

    sync = ("sync", mysql_source.url, FOLDER, "--until-caught-up")

    # MySQL 9.6 logs its cascades.
    if mysql_source.query("SHOW VARIABLES LIKE 'innodb_native_foreign_keys'"):
        home.run(*sync)
        mysql_source.execute("DELETE FROM orders")
        home.run(*sync)
        assert [change["op_type"] for change in in_files(home)] == ["I", "I", "D", "D"]
    else:
        assert "so they cannot be published" in home.run(*sync, status=1).output()
        assert in_files(home) == []
