"""EVENTACTIONS and standalone SQLEXEC, in Extract and in Replicat."""

import pytest

from harness.pipeline import CAPTURE_ALL, LOG_WHOLE_ROWS, MAP_ALL
from support import NOTES, discards


class Events:
    """Three transactions, whose row 4 is the event, in the middle of the second."""

    def __init__(self, pipeline, group):
        self.pipeline = pipeline
        self.home = pipeline.home
        self.group = group

    def set_up(self, actions, when="id = 4", before=""):
        rule = f"{before}\nTABLE public.notes, FILTER ({when}), EVENTACTIONS ({actions});\n"
        capture, apply = CAPTURE_ALL, MAP_ALL
        if self.group == "ext1":
            capture = rule + capture
        else:
            apply = rule + apply
        self.pipeline.create(NOTES)
        self.pipeline.add_groups(apply, capture, LOG_WHOLE_ROWS)
        for first, last in [(1, 2), (3, 5), (6, 7)]:
            self.pipeline.source.execute(
                f"INSERT INTO notes SELECT n, 'note' FROM generate_series({first}, {last}) AS n"
            )

    def start(self):
        if self.group == "rep1":
            self.home.catch_up("ext1")
        return self.home.start(self.group)

    def delivered(self):
        """What has got past the group, which is not running."""
        if self.group == "ext1":
            self.home.catch_up("rep1")
        return self.pipeline.target.column("SELECT id FROM notes ORDER BY id")

    def report(self):
        return self.home.report(self.group)


@pytest.fixture(params=["ext1", "rep1"])
def events(request, pipeline):
    return Events(pipeline, request.param)


@pytest.mark.parametrize(
    ("actions", "when", "delivered"),
    [
        ("IGNORE", "id = 4", [1, 2, 3, 5, 6, 7]),
        ("IGNORE", "ON UPDATE, id = 4", [1, 2, 3, 4, 5, 6, 7]),
        ("DISCARD", "id = 4", [1, 2, 3, 5, 6, 7]),
        ("IGNORE TRANSACTION", "id = 3", [1, 2, 6, 7]),
        ("DISCARD, IGNORE TRANSACTION", "id = 4", [1, 2, 6, 7]),
        ("IGNORE TRANSACTION", "id = 2 OR id = 3 OR id = 7", []),
        ("IGNORE TRANS INCLUDEVENT", "id = 4", [1, 2, 4, 6, 7]),
        ("CHECKPOINT BOTH, SYNC", "id = 3 OR id = 7", [1, 2, 3, 4, 5, 6, 7]),
    ],
)
def test_what_an_event_lets_through(events, actions, when, delivered):
    events.set_up(actions, when)

    events.pipeline.catch_up()

    assert events.delivered() == delivered
    assert discards(events.home, events.group).count("(id = 4)") == actions.count("DISCARD")


@pytest.mark.parametrize(("actions", "when"), [("STOP", "id = 4"), ("FORCESTOP", "id = 5")])
def test_a_stop_comes_after_its_transaction_and_only_once(events, actions, when):
    events.set_up(actions, when)

    events.start().expect_exit(0)

    assert events.delivered() == [1, 2, 3, 4, 5]
    events.pipeline.replicate()


@pytest.mark.parametrize("actions", ["ABORT", "FORCESTOP"])
def test_an_abort_keeps_out_all_of_its_transaction_each_time(events, actions):
    events.set_up(actions)

    for run in (1, 2):
        assert "id = 4" in events.start().failure()
        assert events.delivered() == [1, 2]
        assert discards(events.home, events.group).count("Aborted") == run


def test_suspend_waits_for_resume(events):
    events.set_up("SUSPEND, REPORT")
    process = events.start()
    events.home.wait_until(lambda: "Suspended by" in events.report(), "the suspension")
    assert "public.notes" in events.report().partition("Suspended by")[0].partition("tatistics")[2]
    if events.group == "rep1":
        assert events.delivered() == [1, 2, 3, 4, 5]

    events.home.commands(f"SEND {events.group}, RESUME")

    if events.group == "ext1":
        events.home.start("rep1")
    events.pipeline.wait_until_equal()
    process.stop()


def test_shell_gets_values_as_data(events):
    command = """printf "%s|" $note "$note" ''$note'' "$(echo $id)" >> out; exit 3"""
    events.set_up(f"SHELL ('{command}', VAR $note = note, VAR $id = id)", "id = 8")
    hostile = "a  b *; touch bad $(touch bad) `touch bad` ' \" \\ $HOME\n"
    events.pipeline.source.execute("INSERT INTO notes VALUES (8, %s)", hostile)

    events.pipeline.replicate()

    assert (events.home.path / "out").read_text() == f"{hostile}|" * 3 + "8|"
    assert not (events.home.path / "bad").exists()
    assert "exited with status 3" in events.report()


def test_shell_sees_every_earlier_transaction(pipeline, target, home):
    count = f'psql -XAtc "SELECT count(*) FROM notes" {target.url} >> out'
    Events(pipeline, "rep1").set_up(f"SHELL '{count}'", "id = 4 OR id = 6")

    pipeline.replicate()

    assert (home.path / "out").read_text().split() == ["2", "5"]


def test_a_batch_that_is_retried_repeats_no_action(pipeline, target, home):
    actions = "LOG WARNING, SHELL 'echo ran >> out', TRACE trace.txt"
    Events(pipeline, "rep1").set_up(actions, before="REPERROR (DEFAULT, TRANSDISCARD)")
    target.execute("ALTER TABLE notes ADD CHECK (id <> 5 AND id <> 7)")

    pipeline.catch_up()

    assert target.column("SELECT id FROM notes ORDER BY id") == [1, 2]
    assert (home.path / "out").read_text() == "ran\n"
    assert home.report("rep1").count("Event at") == 1
    assert (home.path / "trace.txt").read_text().count("(id = 4)") == 1


@pytest.mark.parametrize(("option", "traced"), [("", [4, 5, 6, 7]), ("TRANSACTION", [4, 5])])
def test_trace_starts_at_the_event(events, option, traced):
    events.set_up(f"TRACE trace.txt {option}")

    events.pipeline.replicate()

    text = (events.home.path / "trace.txt").read_text()
    assert [key for key in range(9) if f"(id = {key})" in text] == traced


def test_rollover_starts_a_file(pipeline, home):
    Events(pipeline, "ext1").set_up("ROLLOVER", "id = 3")

    pipeline.replicate()

    assert len(home.trail_files()) == 2


def test_an_event_in_a_map_fires_for_the_rows_that_it_applies(pipeline, source, target, home):
    pipeline.create(NOTES)
    pipeline.add_groups("MAP notes, TARGET notes, FILTER (id > 1), EVENTACTIONS (LOG);")
    source.execute("INSERT INTO notes VALUES (1, 'a'), (2, 'b')")

    pipeline.catch_up()

    assert target.query("SELECT * FROM notes") == [(2, "b")]
    (line,) = [line for line in home.report("rep1").splitlines() if "Event at" in line]
    assert "INFO" in line and "INSERT of public.notes (id = 2)" in line


def test_a_dry_run_performs_nothing(pipeline, target, home):
    before = "SQLEXEC 'INSERT INTO notes VALUES (99)'"
    Events(pipeline, "rep1").set_up("SHELL 'touch out', DISCARD, TRACE out", before=before)
    home.catch_up("ext1")

    shown = home.run("run", "rep1", "--dry-run").stdout()

    assert shown.count("INSERT public.notes") == 6
    assert not (home.path / "out").exists()
    assert (target.count("notes"), discards(home)) == (0, "")


def test_standalone_sql_runs_at_start_on_a_timer_and_at_a_clean_exit(events):
    database = events.pipeline.source if events.group == "ext1" else events.pipeline.target
    database.execute("CREATE SCHEMA side; CREATE TABLE side.calls (moment text)")
    call = "SQLEXEC \"INSERT INTO calls VALUES ('{}')\" {}\n".format
    statements = call("start", "") + call("timer", "EVERY 1 SECONDS") + call("exit", "ONEXIT")
    events.set_up("LOG", before=f"SQLEXEC 'SET search_path = public, side'\n{statements}")
    process = events.start()

    def count(moment):
        return database.value("SELECT count(*) FROM side.calls WHERE moment = %s", moment)

    events.home.wait_until(lambda: count("timer") >= 1, "the timer")
    database.execute(
        """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
        WHERE datname = current_database() AND pid <> pg_backend_pid()"""
    )
    timed = count("timer")
    events.home.wait_until(lambda: count("timer") > timed, "the timer on a new connection")
    assert count("exit") == 0
    process.stop()

    assert (count("start"), count("exit")) == (1, 1)
