"""The commands that ask the database of DBLOGIN what it has."""

import pytest

from support import LEDGER, NOTES

ENABLED = "Logging of supplemental log data is enabled for table"
DISABLED = "Logging of supplemental log data is disabled for table"


@pytest.mark.all_versions
def test_info_trandata_gives_each_table_s_level(pipeline, source):
    source.execute(f"{NOTES}; {LEDGER}; CREATE TABLE unlogged (id integer PRIMARY KEY)")
    source.execute(
        "CREATE TABLE parts (id integer PRIMARY KEY) PARTITION BY LIST (id);"
        "CREATE TABLE part1 PARTITION OF parts FOR VALUES IN (1)"
    )
    pipeline.on_source("ADD TRANDATA notes", "ADD TRANDATA ledger", "ADD TRANDATA parts ALLCOLS")

    for command in ("INFO TRANDATA public.*", "INFO SCHEMATRANDATA PUBLIC"):
        assert pipeline.on_source(command).splitlines()[1:] == [
            f"{ENABLED} public.ledger with REPLICA IDENTITY set to FULL",
            f"{ENABLED} public.notes with REPLICA IDENTITY set to DEFAULT",
            f"{ENABLED} public.parts with REPLICA IDENTITY set to FULL",
            f"{DISABLED} public.unlogged",
        ]
    with pytest.raises(RuntimeError, match="did you mean public.notes"):
        pipeline.on_source("INFO TRANDATA public.nots")


@pytest.mark.parametrize("engine", ["target", "sqlite"])
def test_tables_and_checkpoints_are_listed(request, pipeline, home, engine):
    database = request.getfixturevalue(engine)
    database.execute(f"{NOTES}; {LEDGER}")
    login = f"DBLOGIN TARGETDB {database.url}"

    listed = home.commands(login, "LIST TABLES n*").splitlines()[1:]
    assert [line.removeprefix("public.") for line in listed] == [
        "notes",
        "Found 1 tables matching list criteria.",
    ]
    assert "Found 2 tables" in home.commands(login, "LIST TABLES")
    missing = home.start_commands(login, "INFO CHECKPOINTTABLE").expect_exit(1)
    assert "checkpoint table does not exist" in missing.output()
    assert "no checkpoint" in home.commands(login, "ADD CHECKPOINTTABLE", "INFO CHECKPOINTTABLE")

    pipeline.source.execute(NOTES)
    pipeline.add_extract()
    pipeline.add_replicat("MAP public.notes, TARGET notes;", target=database)
    pipeline.catch_up()
    assert "the checkpoints of REP1" in home.commands(login, "INFO CHECKPOINTTABLE")
