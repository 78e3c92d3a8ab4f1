"""Manager's API and metrics, on a real pipeline. Every answer is held to the API's description."""

import json
import os
import re
import signal
import subprocess
from urllib.parse import quote, urlencode

import pytest

from harness.api import with_token
from harness.console import Console
from harness.home import CHECKOUT
from harness.lifetime import wait_until

DESCRIPTION = json.loads((CHECKOUT / "docs/openapi.json").read_text())
ALERTS = CHECKOUT / "examples/prometheus"
PYTHON_TYPES = {
    "object": dict,
    "array": list,
    "string": str,
    "integer": int,
    "number": (int, float),
    "boolean": bool,
}
PRIVATE = "card-4242"
ODD_TABLE = 'odd ""\\ é'


def check_shape(value, schema, place):
    if "$ref" in schema:
        schema = DESCRIPTION["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    if value is None and schema.get("nullable"):
        return
    assert isinstance(value, PYTHON_TYPES[schema["type"]]), (place, value)
    assert value in schema.get("enum", [value]), place
    assert all(name in value for name in schema.get("required", [])), (place, value)
    assert "properties" not in schema or set(value) <= set(schema["properties"]), (place, value)
    for name, member in schema.get("properties", {}).items():
        if name in value:
            check_shape(value[name], member, f"{place}.{name}")
    for item in value if "items" in schema else []:
        check_shape(item, schema["items"], f"{place}[]")


def read_everything(client, roles):
    """Every JSON answer that those roles can get about REP1 and row 1, by its path."""
    values = {"trail": "dirdat/aa", "table": "public.cards", "key": "1"}
    answers = {}
    for path, operations in DESCRIPTION["paths"].items():
        operation = operations.get("get", {})
        if operation.get("x-role") not in roles or not path.startswith("/api/"):
            continue
        needed = [each["name"] for each in operation.get("parameters", []) if each.get("required")]
        query = urlencode({name: values[name] for name in needed})
        answer = client.ask("GET", f"{path.replace('{group}', 'rep1')}?{query}")
        described = operation["responses"]["200"]
        if answer.status != 200:
            described = DESCRIPTION["components"]["responses"]["failure"]
        check_shape(answer.json(), described["content"]["application/json"]["schema"], path)
        answers[path.removeprefix("/api/v1")] = answer
    return answers


def failed(answers):
    return {path: answer.status for path, answer in answers.items() if answer.status != 200}


def promtool(*arguments, given=""):
    result = subprocess.run(["promtool", *arguments], input=given, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def samples(text):
    pairs = (line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))
    return {name.removeprefix("trailgate_"): int(value) for name, value in pairs}


@pytest.fixture
def console(home, pipeline):
    pipeline.create("CREATE TABLE cards (id integer PRIMARY KEY, number text)")
    pipeline.create(f'CREATE TABLE "{ODD_TABLE}" (id integer PRIMARY KEY)')
    pipeline.target.execute("ALTER TABLE cards ADD CHECK (number NOT LIKE 'card-%')")
    pipeline.add_groups()
    console = Console(home)
    console.start_manager()
    return console


@pytest.fixture
def admin(home, console):
    return with_token(home, console.port, "ops", admin=True)


@pytest.fixture
def reader(home, console):
    return with_token(home, console.port, "watcher")


def test_a_pipeline_is_started_watched_mended_and_stopped(
    console, admin, reader, home, pipeline, source, target
):
    admin.post("/groups/ext1/start")
    admin.post("/groups/Rep1/start")
    source.execute("INSERT INTO cards VALUES (1, 'none')")
    pipeline.wait_until_equal()
    target.execute("UPDATE cards SET number = 'stray-7777'")
    home.run("verify", "rep1", status=1)

    healthy = read_everything(admin, ["reader", "admin"])
    assert failed(healthy) == {"/groups/{group}/discards": 404}
    assert [row["status"] for row in healthy["/groups"].json()] == ["RUNNING"] * 3
    assert "stray-7777" in healthy["/groups/{group}/verification"].text

    source.execute(f"UPDATE cards SET number = '{PRIVATE}'")
    console.wait_for_state("rep1", "ABENDED")
    stuck = read_everything(admin, ["reader", "admin"])
    for path in ("/groups", "/groups/{group}", "/groups/{group}/failure"):
        assert "id = 1" in stuck[path].text, path
    for path in ("/groups/{group}/failure", "/trail/rows"):
        assert PRIVATE in stuck[path].text, path
    shown = read_everything(reader, ["reader"])
    assert failed(shown) == {"/groups/{group}/statistics": 503}
    for path, answer in [*shown.items(), ("/metrics", reader.ask("GET", "/metrics"))]:
        assert not re.search(f"{PRIVATE}|stray-7777|id = 1", answer.text), path

    csn = stuck["/groups/{group}/failure"].json()["failure"]["transaction"]["csn"]
    assert admin.ask("POST", "/api/v1/groups/rep1/retry").status == 409
    assert admin.ask("POST", "/api/v1/groups/rep1/skip", {"csn": "1"}).status == 409
    admin.post("/groups/rep1/skip", {"csn": csn})
    assert PRIVATE in admin.get("/groups/rep1/discards")["text"]
    assert reader.get("/groups/rep1")["status"] == "RUNNING"
    admin.post("/groups/rep1/stop")
    assert console.row("rep1").state == "STOPPED"
    for command in (
        "START EXTRACT EXT1",
        "RETRY REPLICAT REP1 (failed)",
        f"SKIP REPLICAT REP1 CSN {csn}",
    ):
        assert f": {command}, by token OPS from 127.0.0.1." in console.event_log()


def test_a_callers_text_never_becomes_a_command_a_pattern_or_a_path(admin, home):
    for name in ("*", "all", "mgr", "rep1\nSTART ext1", "rep1, SKIPTRANSACTION", "..", "a.log"):
        assert admin.ask("POST", f"/api/v1/groups/{quote(name)}/start").status == 404, name
        assert admin.ask("GET", f"/api/v1/groups/{quote(name)}/report").status == 404, name
    assert admin.ask("POST", "/api/v1/groups/rep1/skip", {"csn": "1\nSTART *"}).status == 400
    assert admin.ask("GET", "/api/v1/trail/tables?trail=dircrd/https.key").status == 404

    assert home.commands("STATUS *") == "EXTRACT EXT1: STOPPED\nREPLICAT REP1: STOPPED\n"


def test_metrics_pass_promtool_and_count_what_happened(console, reader, home, pipeline, source):
    pipeline.write_replicat("REPERROR (DEFAULT, DISCARD)\nMAP public.*, TARGET public.*;")
    home.commands("START *")
    source.execute("INSERT INTO cards VALUES (1, 'a'), (2, 'b'); DELETE FROM cards WHERE id = 2")
    source.execute(f"""INSERT INTO "{ODD_TABLE}" VALUES (1)""")
    source.execute(f"INSERT INTO cards VALUES (3, '{PRIVATE}')")

    def scrape():
        return reader.ask("GET", "/metrics").text

    awaited = ['row_errors_total{group="REP1",action="discard"}', 'source_log_known{group="EXT1"}']
    home.wait_until(lambda: all(map(samples(scrape()).get, awaited)), "the discard to be counted")
    text = scrape()

    promtool("check", "metrics", given=text)
    found = samples(text)
    cards = 'rows_total{group="REP1",table="public.cards",target="public.cards",trail=""'
    assert found[f'{cards},operation="insert"}}'] == 2
    assert found[f'{cards},operation="delete"}}'] == 1
    assert r'table="public.\"odd \"\"\\ é\""' in text
    assert found['group_state{group="REP1",state="running"}'] == 1
    assert found['trail_bytes{trail="dirdat/aa"}'] > 0
    assert 'source_log_held_bytes{group="EXT1"}' in found
    assert 'lag_seconds{group="EXT1",stage="extract"}' in found
    offered = set(re.findall(r"# TYPE (\w+)", text))
    assert set(re.findall(r"trailgate_\w+", (ALERTS / "alerts.yml").read_text())) <= offered
    assert set(re.findall(r"`(trailgate_\w+)", (CHECKOUT / "docs/api.md").read_text())) == offered

    os.kill(console.pid("rep1"), signal.SIGSTOP)
    # Its threads stop one by one.
    home.wait_until(lambda: samples(scrape())['group_answering{group="REP1"}'] == 0, "its silence")
    assert samples(scrape())['group_answering{group="EXT1"}'] == 1


def test_a_difference_shows_in_the_flow_and_the_metrics_until_it_is_repaired(reader, home, target):
    home.commands("START *")

    def shown():
        flow = read_everything(reader, {"reader"})["/flow"].json()
        (node,) = [node for node in flow["nodes"] if node["kind"] == "target"]
        found = samples(reader.ask("GET", "/metrics").text)
        return flow["health"], node["health"], found['differing_tables{group="REP1"}']

    target.execute("INSERT INTO cards VALUES (1, 'a')")
    home.wait_until(lambda: shown() == ("ok", "ok", 0), "all to be well")

    home.run("verify", "rep1", status=1)
    home.wait_until(lambda: shown() == ("different", "different", 1), "the difference to show")
    assert re.search("different +TARGET .*VIEW VERIFY REP1", home.commands("VIEW FLOW"))

    home.run("verify", "rep1", "--repair")
    home.wait_until(lambda: shown() == ("ok", "ok", 0), "the repair to show")


def test_a_replicat_that_passes_over_everything_is_not_healthy(reader, home):
    home.commands("START ext1", f"START rep1, AFTERCSN {2**62}")

    found = samples(reader.ask("GET", "/metrics").text)

    assert [found[f'group_healthy{{group="{name}"}}'] for name in ("EXT1", "REP1")] == [1, 0]
    assert found['group_waiting{group="REP1"}'] == 1


def test_polling_connects_to_no_database_and_the_history_shows_work(reader, home, source):
    home.commands("START *")

    def rates():
        groups = reader.get("/history?group=ext1")["groups"]
        return [rate for group in groups for rate in group["operations_per_second"] if rate]

    source.execute("INSERT INTO cards SELECT n, 'x' FROM generate_series(1, 100) n")
    wait_until(rates, "a point with throughput", interval=0.2)
    home.commands("STOP *")
    wait_until(lambda: "source_log_known" in reader.ask("GET", "/metrics").text, "the source")
    sessions = "SELECT sessions FROM pg_stat_database WHERE datname = current_database()"
    others = "SELECT count(*) - 1 FROM pg_stat_activity WHERE datname = current_database()"
    wait_until(lambda: source.value(others) == 0, "the sessions to end")
    before = source.value(sessions)

    for _ in range(5):
        for path in ("/flow", "/groups", "/groups/ext1", "/groups/ext1/tables"):
            reader.get(path)
        assert reader.ask("GET", "/metrics").status == 200

    assert (source.value(others), source.value(sessions)) == (0, before)


def test_the_example_alerts_are_valid_and_fire_when_they_should():
    promtool("check", "rules", ALERTS / "alerts.yml")
    promtool("check", "config", "--syntax-only", ALERTS / "prometheus.yml")
    promtool("test", "rules", ALERTS / "alerts_test.yml")
