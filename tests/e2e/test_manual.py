"""Each page of the manual is followed from top to bottom, and prints what it shows."""

import dataclasses
import re
from collections import Counter

import pytest

from harness.home import CHECKOUT
from manual import PAGES, read_page
from manual_reader import Reader, is_sample_of, match_output
from manual_scenes import SCENES, SYNC

# Diagrams, syntax, and commands that build, install, or need a real Kafka cluster.
BLOCKS_NOT_RUN = {
    "README.md": 1,
    "docs/architecture.md": 1,
    "docs/ddl-parameters.md": 1,
    "docs/getting-started.md": 1,
    "docs/install.md": 3,
    "docs/kafka-trail.md": 1,
    "docs/kafka.md": 2,
    "docs/promises.md": 1,
}

POSTGRES = "docs/privileges.md#postgresql"
MANAGED = "docs/privileges.md#postgresql-with-no-superuser"
MYSQL = "docs/privileges.md#mysql-and-mariadb"


def blocks_by_start():
    """A section that has a scene of its own starts afresh, and lasts until the next such."""
    runs = {}
    for page in PAGES:
        start = page
        for block in read_page(page).blocks:
            if (section := f"{page}#{block.section}") in SCENES:
                start = section
            if block.is_run:
                runs.setdefault(start, []).append(block)
    return runs


RUNS = blocks_by_start()


def case(start, *others):
    uses_mysql = any("mysql" in block.marks for block in RUNS[start])
    return pytest.param(start, *others, marks=[pytest.mark.mysql] * uses_mysql)


@pytest.fixture
def reader(request, cleanup, source_server, target_server):
    return Reader(request, cleanup)


def follow(reader, start, edit=lambda text: text):
    assert start in SCENES, "give it a scene in manual_scenes.py, or mark its blocks not-run"
    for prepare in SCENES[start]:
        prepare(reader)
    for block in RUNS[start]:
        reader.follow(dataclasses.replace(block, text=edit(block.text)))


@pytest.mark.parametrize("start", map(case, RUNS))
def test_can_be_followed(reader, start):
    follow(reader, start)


def test_every_block_that_is_not_run_is_counted():
    blocks = [block for page in PAGES for block in read_page(page).blocks if not block.is_run]
    assert Counter(block.page for block in blocks) == BLOCKS_NOT_RUN
    assert SCENES.keys() <= RUNS.keys()


def test_output_that_differs_from_the_manual_is_noticed():
    assert match_output("a\n...\nCSN 1: <a key>", "a\nb\nCSN 22: k7\n") == {"<a key>": "k7"}
    assert match_output("2 rows", "3 rows") is None
    assert match_output("2 rows", "2 rows\nwarning") is None
    assert is_sample_of('{"lsn":1,\n "id":7}', 'a\n{"lsn":22,"id":7}\nb')
    assert not is_sample_of('{"lsn":1,"id":7}', '{"lsn":1,"id":8}')


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in PAGES:
        for link in read_page(page).links:
            if "://" not in link:
                path, _, anchor = link.partition("#")
                file = ((CHECKOUT / page).parent / path if path else CHECKOUT / page).resolve()
                if not file.exists() or anchor and anchor not in read_page(file).anchors:
                    broken.append(f"{page}: {link}")
    assert broken == []


def test_the_readme_lists_every_page():
    listed = set(read_page("README.md").links)
    assert [page for page in PAGES if page.startswith("docs/") and page not in listed] == []


def test_invocations_in_the_text_use_only_words_of_the_usage(home):
    usage = set(re.findall(r"[a-z-]+", home.run("--help").stdout()))
    spans = [span for page in PAGES for span in read_page(page).code_spans]
    invocations = [span for span in spans if span.startswith("trailgate ")]
    words = re.findall(r"(?<=^trailgate )[a-z]+|--[a-z-]+", "\n".join(invocations), re.MULTILINE)
    assert len(words) > 50 and set(words) - usage == set()


def test_the_manual_lists_exactly_the_parameters_that_are_not_built():
    table = (CHECKOUT / "src/params/parameter.cc").read_text()
    refused = set(re.findall(r"\w+", " ".join(re.findall(r'Unbuilt\(("[^,]+),', table))))
    page = (CHECKOUT / "docs/parameters.md").read_text()
    listed = page.split("| Subject | Parameters |")[1].split("\n\n")[0]
    names = re.findall(r"`(\[NO])?(\w+)`", listed)
    assert {name for _, name in names} | {f"NO{name}" for no, name in names if no} == refused


def rights_in(start):
    """Each right of that section, with the statement that gives it and the same without it."""
    lines = [line for block in RUNS[start] for line in block.text.splitlines()]
    for line in lines:
        if given := re.match(r"(?:ALTER ROLE \w+ (?!NO)|.*GRANT )(.+?)( ON | TO |;)", line):
            rights = given[1].split(", ")
            for right in rights:
                others = ", ".join(other for other in rights if other != right)
                yield right, line, line.replace(given[1], others, 1) if others else "SELECT 1;"


def live_with_the_logins(reader, start):
    """Loads, replicates rows and schema changes, verifies, and tears down."""
    source = reader.database("mysql" if start == MYSQL else "source")
    urls = "postgresql://capture@127.0.0.1:5432/shop postgresql://apply@127.0.0.1:5433/shop"
    if start == MYSQL:
        urls = "mysql://capture@127.0.0.1:3306/shop mysql://apply@127.0.0.1:3306/copy"
    if start == MANAGED:
        reader.follow(next(block for block in RUNS[POSTGRES] if block.marks == ("target",)))
        source.execute("SET ROLE shop_owner")
    sync = reader.localised(SYNC.replace("$SOURCE $TARGET", urls))
    reader.shell(sync)
    source.execute(
        "CREATE TABLE gifts (id integer PRIMARY KEY, customer integer,"
        " FOREIGN KEY (customer) REFERENCES customers (id) ON DELETE CASCADE);"
        "CREATE TABLE scratch (id integer); INSERT INTO gifts VALUES (1, 1), (2, 1)"
    )
    reader.shell(sync)
    source.execute(
        "ALTER TABLE orders ADD note text; UPDATE orders SET note = 'a'; DROP TABLE scratch;"
        "DELETE FROM gifts WHERE id = 1"
    )
    if start != MANAGED:
        source.execute("ALTER TABLE orders RENAME COLUMN note TO memo")
    reader.shell(sync)
    assert "(3 tables: 3 equal)" in reader.shell("trailgate verify REP1")
    assert "warning" not in reader.shell("trailgate teardown REP1")


@pytest.mark.parametrize("start", map(case, [POSTGRES, MANAGED, MYSQL]))
def test_the_least_privileges_are_enough(reader, start):
    follow(reader, start)
    live_with_the_logins(reader, start)


@pytest.mark.parametrize(
    "start, right",
    [case(start, right) for start in (POSTGRES, MANAGED, MYSQL) for right in rights_in(start)],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_each_of_the_least_privileges_is_needed(reader, start, right):
    name, statement, without_it = right
    with pytest.raises(AssertionError, match=f"(?s)remedy: .*(?i:{name}|the user's grants)"):
        follow(reader, start, lambda text: text.replace(statement, without_it))
        live_with_the_logins(reader, start)
