"""ADD TABLE and RELOAD TABLE, beside running groups and a changing source."""

import pytest

from pumps import add_chain
from writers import ACCOUNTS, EVENTS, fill, stall, wait_at_gate, writing

OLD = ("old_accounts", "old_events")
NEW = ("new_accounts", "new_events")
CAPTURE_OLD = "TABLE public.old_*;"
MAP_OLD = "MAP public.old_*, TARGET public.*;"
ADD_NEW = "ADD TABLE public.new_*, REPLICAT rep1"


def create(database, names):
    database.execute(ACCOUNTS.format(names[0]) + ";" + EVENTS.format(names[1]))


@pytest.fixture
def tables(pipeline):
    """The old tables are on both sides and empty; the new ones are on the source, with rows."""
    create(pipeline.source, OLD)
    create(pipeline.target, OLD)
    create(pipeline.source, NEW)
    fill(pipeline.source, *NEW, 3000)
    return pipeline


@pytest.fixture
def running(tables):
    tables.add_groups(MAP_OLD, CAPTURE_OLD, "public.old_*")
    tables.start()
    fill(tables.source, *OLD, 300)
    return tables


def refusal(home, command):
    return home.start_commands(command).failure()


def wait_for_flow(pipeline):
    """Until the old tables have moved on by a good many transactions."""
    total = "SELECT sum(balance) FROM old_accounts WHERE id < 200"
    goal = pipeline.source.value(total) + 30
    pipeline.home.wait_until(
        lambda: (pipeline.target.value(total) or 0) >= goal, "the other tables to keep flowing"
    )


@pytest.mark.all_versions
def test_one_command_adds_tables_to_three_running_groups(tables):
    home = tables.home
    add_chain(tables, CAPTURE_OLD, CAPTURE_OLD, MAP_OLD, "public.old_*")
    for group in ("ext1", "pump1", "rep1"):
        home.start(group)
    fill(tables.source, *OLD, 300)
    with writing(tables.source, OLD, NEW):
        wait_for_flow(tables)
        said = home.commands(ADD_NEW)
        wait_for_flow(tables)
    tables.wait_until_equal()
    assert "Added to dirprm/pump1.prm: TABLE public.new_events;" in said
    assert tables.target.value("SELECT count(*) FROM pg_indexes WHERE tablename = 'new_accounts'")
    assert "loaded already" in home.commands(ADD_NEW)
    assert (home.path / "dirprm/rep1.prm").read_text().count("new_events") == 2


def test_other_tables_flow_during_a_load_which_then_catches_up(running, cleanup):
    create(running.target, NEW)
    gate = stall(running, cleanup, "new_accounts")
    with writing(running.source, OLD, NEW):
        adding = running.home.start_commands(ADD_NEW)
        wait_at_gate(running)
        wait_for_flow(running)
        assert "public.new_accounts" in running.home.commands("INFO ALL")
        adding.should_be_running = False
        gate.execute("COMMIT")
        adding.expect_exit(0)
        wait_for_flow(running)
    running.wait_until_equal()
    assert "new_accounts" not in running.home.commands("INFO ALL")


def test_a_killed_load_leaves_the_others_flowing_and_resumes(running, cleanup):
    create(running.target, NEW)
    gate = stall(running, cleanup, "new_accounts")
    with writing(running.source, OLD, NEW):
        adding = running.home.start_commands(ADD_NEW)
        wait_at_gate(running)
        adding.kill()
        gate.execute("COMMIT")
        wait_for_flow(running)
        running.home.commands(ADD_NEW)
        wait_for_flow(running)
    running.wait_until_equal()


def test_a_catch_up_fails_while_a_table_is_held_unless_that_is_dropped(tables, cleanup):
    tables.add_groups(MAP_OLD, CAPTURE_OLD, "public.old_*")
    create(tables.target, NEW)
    gate = stall(tables, cleanup, "new_accounts")
    adding = tables.home.start_commands(ADD_NEW)
    wait_at_gate(tables)
    adding.kill()
    gate.execute("COMMIT")
    assert "RELOAD TABLE public.new_accounts, REPLICAT REP1" in tables.replicat_failure()

    tables.source.execute("DROP TABLE new_accounts")
    assert "public.new_accounts is given up" in tables.home.commands(ADD_NEW)
    tables.replicate()


def test_stopped_groups_take_only_the_changes_after_the_load(tables):
    tables.add_groups(MAP_OLD, CAPTURE_OLD, "public.old_*")
    with writing(tables.source, OLD, NEW):
        tables.home.commands(ADD_NEW)
        tables.catch_up()
        tables.home.commands("RELOAD TABLE public.new_events, REPLICAT rep1")
    tables.replicate()


def test_reload_mends_the_mirror_and_leaves_its_history(pipeline):
    create(pipeline.source, NEW)
    create(pipeline.target, NEW)
    pipeline.target.execute("CREATE TABLE log (kind int, amount int)")
    history = "MAP public.new_events, TARGET public.log, INSERTALLRECORDS;"
    pipeline.add_groups(f"MAP public.*, TARGET public.*;\n{history}", trandata="public.* ALLCOLS")
    fill(pipeline.source, *NEW, 50)
    pipeline.catch_up()
    pipeline.target.execute("DELETE FROM new_events")
    pipeline.source.execute("DELETE FROM new_events WHERE kind = 0")
    assert "no such row" in pipeline.replicat_failure()

    said = pipeline.home.commands("RELOAD TABLE public.new_events, REPLICAT rep1")
    pipeline.replicate()
    assert "public.log is a history table" in said
    assert pipeline.target.count("log") == 50 + 7


def test_a_load_gives_the_rows_that_streaming_would(tables):
    tables.target.execute("CREATE TABLE rich (id int PRIMARY KEY, doubled bigint, note text)")
    tables.add_groups(
        "MAP public.new_accounts, TARGET public.rich, FILTER (id \\ 2 = 0),"
        " COLMAP (USEDEFAULTS, doubled = balance * 2);",
        "TABLE public.new_accounts, FILTER (id < 1000);",
        "public.new_accounts ALLCOLS",
    )
    with writing(tables.source, NEW):
        tables.home.commands("ADD TABLE public.new_accounts, REPLICAT rep1")
    tables.catch_up()
    wanted = "SELECT id, balance * 2, note FROM new_accounts WHERE id % 2 = 0 AND id < 1000"
    assert set(tables.target.query("SELECT * FROM rich")) == set(tables.source.query(wanted))


def test_rows_in_the_target_are_refused_before_anything_changes(running):
    create(running.target, NEW)
    running.target.execute("INSERT INTO new_events VALUES (-1, -1)")
    before = (running.home.path / "dirprm/ext1.prm").read_text()
    assert "public.new_events already has rows" in refusal(running.home, ADD_NEW)
    assert (running.home.path / "dirprm/ext1.prm").read_text() == before

    running.home.commands(ADD_NEW + ", KEEPROWS")
    assert running.target.count("new_events") == 3001


def test_a_refused_row_is_named_or_left_to_reperror(tables):
    create(tables.target, NEW)
    tables.target.execute("ALTER TABLE new_accounts ADD CHECK (id <> 1234)")
    tables.add_groups(MAP_OLD, CAPTURE_OLD, "public.old_*")
    command = "ADD TABLE public.new_accounts, REPLICAT rep1"
    assert "id = 1234" in refusal(tables.home, command)
    assert tables.target.count("new_accounts") == 0

    file = tables.home.path / "dirprm/rep1.prm"
    file.write_text(file.read_text().replace("MAP", "REPERROR (DEFAULT, TRANSDISCARD)\nMAP", 1))
    tables.home.commands(command)
    assert tables.target.count("new_accounts") == 2999
    assert "1234" in (tables.home.path / "dirrpt/REP1.load.dsc").read_text()


def test_a_new_table_gets_its_foreign_keys(running):
    running.source.execute(
        "CREATE TABLE new_cards (owner int REFERENCES old_accounts);"
        "INSERT INTO new_cards SELECT generate_series(1, 100)"
    )
    with writing(running.source, OLD):
        running.home.commands("ADD TABLE public.new_cards, REPLICAT rep1, TARGET public.cards")
    keys = "SELECT confrelid::regclass::text FROM pg_constraint WHERE conrelid = 'cards'::regclass"
    assert running.target.column(keys) == ["old_accounts"]


def test_parents_are_loaded_first_where_foreign_keys_stay_on(pipeline, ordinary_user):
    schema = (
        "CREATE TABLE parent (id int PRIMARY KEY);"
        "CREATE TABLE child (id int PRIMARY KEY, parent int REFERENCES parent, pad text)"
    )
    pipeline.source.execute(
        f"{schema}; INSERT INTO parent VALUES (1);"
        "INSERT INTO child SELECT i, 1, repeat('x', 100) FROM generate_series(1, 500) i"
    )
    user = ordinary_user(pipeline.target)
    user.execute(schema)
    pipeline.add_extract()
    pipeline.add_replicat(target=user)
    pipeline.home.commands("ADD TABLE public.*, REPLICAT rep1")
    pipeline.replicate()


def test_a_name_that_needs_escapes_is_written_with_them(tables):
    name = r'"new_\users ${HOME}"'
    tables.source.execute(f"CREATE TABLE {name} (id int PRIMARY KEY); INSERT INTO {name} SELECT 7")
    tables.add_groups(MAP_OLD, CAPTURE_OLD, "public.old_*")
    tables.home.commands(ADD_NEW)
    assert tables.target.column(f"SELECT id FROM {name}") == [7]


def test_the_new_map_goes_above_the_toggles_for_other_tables(tables):
    tables.add_groups(f"{MAP_OLD}\nIGNOREDELETES", CAPTURE_OLD, "public.old_*")
    tables.home.commands(ADD_NEW)
    tables.source.execute("DELETE FROM new_accounts WHERE id < 9")
    tables.replicate()


@pytest.mark.parametrize(
    "command, cause",
    [
        ("ADD TABLE public.nothing, REPLICAT rep1", "public.nothing"),
        ("ADD TABLE public.new_events", "REPLICAT"),
        ("ADD TABLE public.new_events, REPLICAT ext1", "EXT1 is an Extract"),
        ("ADD TABLE public.new_accounts, REPLICAT rep1", "would exclude public.new_accounts"),
        ("RELOAD TABLE public.new_events, REPLICAT rep1", "ADD TABLE adds a new one"),
    ],
)
def test_mistakes_are_named(tables, command, cause):
    tables.add_groups(MAP_OLD, f"TABLEEXCLUDE public.new_accounts\n{CAPTURE_OLD}", "public.old_*")
    assert cause in refusal(tables.home, command)
    assert tables.target.tables() == list(OLD)


def test_each_group_s_own_environment_names_its_database(tables):
    tables.add_groups(MAP_OLD, CAPTURE_OLD, "public.old_*")
    sides = (("ext1", "SOURCEDB", tables.source), ("rep1", "TARGETDB", tables.target))
    for group, line, side in sides:
        file = tables.home.path / f"dirprm/{group}.prm"
        login = f"SETENV (PGPORT = {side.port})\n{line} postgresql://gg@127.0.0.1/{side.name}"
        file.write_text(file.read_text().replace(f"{line} {side.url}", login))
    tables.home.commands(ADD_NEW)
    tables.replicate()


def test_a_replicat_loads_new_tables_by_itself(pipeline, ordinary_user):
    owner = ordinary_user(pipeline.source, "REPLICATION")
    pipeline.source = owner
    create(owner, OLD)
    fill(owner, *OLD, 300)
    pipeline.add_groups("LOADNEWTABLES\nMAP public.*, TARGET public.*;")
    pipeline.start()
    create(owner, NEW)
    fill(owner, *NEW, 300)
    with writing(owner, OLD, NEW):
        loaded = "rows of public.new_events"
        pipeline.home.wait_until(lambda: loaded in pipeline.home.report("rep1"), "the load")
        wait_for_flow(pipeline)
    pipeline.wait_until_equal()

    owner.execute("DROP TABLE new_events;" + EVENTS.format("new_events"))
    owner.execute("INSERT INTO new_events VALUES (1, 1)")
    pipeline.wait_until_equal()
