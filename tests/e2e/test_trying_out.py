"""check, eval, --dry-run and defgen: seeing what a mapping does before it goes live."""

import re

import pytest

from items import ITEMS, apply, map_items, prices

TARGET_ITEMS = "CREATE TABLE items (id integer PRIMARY KEY, price integer, label text)"
LABELLED = map_items("COLMAP (USEDEFAULTS, label = @STRUP(note))")


def write_replicat(home, *lines):
    """Its database does not exist, so whatever connects to it fails."""
    home.write_parameters("rep1", "REPLICAT rep1", "TARGETDB sqlite:absent.db", *lines)


def test_check_passes_a_good_file_without_connecting_and_names_what_does_nothing(home):
    write_replicat(home, "DYNAMICRESOLUTION", "SOURCETIMEZONE UTC", LABELLED)

    said = home.run("check", "dirprm/rep1.prm").output()

    assert "DYNAMICRESOLUTION" in said and "SOURCETIMEZONE" in said
    write_replicat(home, LABELLED)
    assert "absent.db" in home.run("check", "dirprm/rep1.prm", "--connect", status=1).output()


def test_check_reports_every_error_in_one_pass(home):
    write_replicat(
        home,
        "GROUPTRANSOP 10",
        map_items("COLMAP (a = @STRCATT(b, c))"),
        map_items("COLMAP (a = @IF(b > 1, 2))"),
        map_items("FILTER ((a > 1)"),
        map_items("KEYCOLS (a and b)"),
        LABELLED,
    )

    said = home.run("check", "dirprm/rep1.prm", "dirprm/lost.prm", status=1).output()

    assert re.findall(r"rep1\.prm:(\d+):\d+: error", said) == ["3", "4", "5", "6", "7"]
    assert "GROUPTRANSOPS" in said and re.search(r"@STRCAT\b", said) and "lost.prm" in said
    assert said.count("remedy") >= 5


def test_check_connect_prints_each_column_s_source_or_what_is_wrong(pipeline, home, source, target):
    source.execute(ITEMS)
    target.execute(TARGET_ITEMS)
    pipeline.add_groups(LABELLED)

    said = home.run("check", "dirprm/rep1.prm", "--connect").stdout()

    assert re.search(r"\bprice +<- price\b", said)
    assert re.search(r"\blabel +<- @STRUP ?\(note\)", said)
    pipeline.write_replicat(LABELLED.replace("note", "nose"))
    home.run("check", "dirprm/rep1.prm")
    assert "nose" in home.run("check", "dirprm/rep1.prm", "--connect", status=1).output()


@pytest.mark.parametrize(
    "arguments, printed",
    [
        (["0.1 + 0.2"], "0.3"),
        (["@IF(qty * price > 100, 'big', 'small')", "qty=3", "price=33.34"], "big"),
        (["@STREXT(name, 2, 3)", "name=größe"], "rö"),
    ],
)
def test_eval_prints_the_value(home, arguments, printed):
    assert home.run("eval", *arguments).stdout() == f"{printed}\n"


@pytest.mark.parametrize("expression, named", [("@STRUPP('a')", "@STRUP"), ("qty + 1", "qty")])
def test_eval_explains_a_mistake(home, expression, named):
    assert named in home.spawn("eval", expression).failure()


def everything_in(home, database):
    files = {path: path.is_file() and path.read_bytes() for path in home.path.rglob("*")}
    objects = database.column(
        "SELECT relname FROM pg_class UNION ALL SELECT nspname FROM pg_namespace ORDER BY 1"
    )
    return files, objects, database.rows("items")


def test_a_dry_run_prints_the_writes_that_are_pending_and_changes_nothing(
    pipeline, home, source, target
):
    source.execute(ITEMS)
    target.execute(TARGET_ITEMS)
    pipeline.add_groups(LABELLED)
    source.execute("INSERT INTO items VALUES (1, 10, 'one')")
    source.execute("UPDATE items SET price = 11")
    source.execute("DELETE FROM items")
    source.execute("TRUNCATE items; INSERT INTO items VALUES (2, 20, 'two')")
    home.catch_up("ext1")
    before = everything_in(home, target)

    dry_run = home.run("run", "rep1", "--dry-run")

    assert "ordered apply, as a dry run shows each change." in dry_run.stderr()
    lines = dry_run.stdout().splitlines()
    operations = [line.split()[0] for line in lines]
    assert operations == ["INSERT", "UPDATE", "DELETE", "TRUNCATE", "INSERT"]
    assert all("public.items" in line for line in lines)
    assert re.search("label = '?ONE", lines[0])
    assert "price = 11" in lines[1] and "id = 1" in lines[2]
    assert everything_in(home, target) == before

    apply(pipeline)
    assert prices(target) == [(2, 20)]
    assert home.run("run", "rep1", "--dry-run").stdout() == ""


def test_defgen_describes_tables_well_enough_to_check_a_map_with_no_trail(
    pipeline, home, source, target
):
    source.execute(f"{ITEMS}; CREATE TABLE unwanted (id integer)")
    target.execute(TARGET_ITEMS)
    home.write_parameters("defs", "DEFSFILE items.def", f"SOURCEDB {source.url}", "TABLE it*;")

    said = home.run("defgen", "paramfile", "dirprm/defs.prm").output()

    assert "Definitions generated for 1 table" in said
    assert "unwanted" not in (home.path / "items.def").read_text()
    pipeline.write_replicat(f"SOURCEDEFS items.def\n{LABELLED}")
    assert re.search(r"\blabel +<- ", home.run("check", "dirprm/rep1.prm", "--connect").stdout())
