"""Replicats whose target is Kafka or files, and readers of what they publish."""

import json
from collections import Counter
from decimal import Decimal

from harness.pipeline import CAPTURE_ALL, LOG_KEYS, MAP_ALL, TRAIL, Pipeline

FOLDER = "file:out"


def write_replicat(home, url, rules=MAP_ALL, group="rep1"):
    home.write_parameters(group, f"REPLICAT {group}", f"TARGETDB {url}", rules)


def add_replicat(home, url, rules=MAP_ALL, group="rep1"):
    write_replicat(home, url, rules, group)
    home.commands(f"ADD REPLICAT {group}, EXTTRAIL {TRAIL}")


def add_groups(home, source, url, rules=MAP_ALL, capture=CAPTURE_ALL, trandata=LOG_KEYS):
    Pipeline(home, source, source).add_extract(capture, trandata)
    add_replicat(home, url, rules)


def parse(text):
    """Keeps every digit of a number."""
    return None if text is None else json.loads(text, parse_float=Decimal)


def finished_files(home, folder="out"):
    return sorted((home.path / folder).glob("*.jsonl"))


def in_files(home, folder="out"):
    paths = finished_files(home, folder)
    return [parse(line) for path in paths for line in path.read_bytes().splitlines()]


def in_topic(kafka, topic):
    """In order within each partition. Their payloads are parsed, and their headers are a dict."""
    records = kafka.read(topic)
    for record in records:
        record["payload"] = parse(record["payload"])
        headers = record.get("headers", [])
        record["headers"] = dict(zip(headers[::2], headers[1::2]))
    return records


def changes_in_topic(kafka, topic):
    return [record["payload"] for record in in_topic(kafka, topic) if record["payload"]]


def brief(change):
    return change["op_type"], change.get("before"), change.get("after")


def replayed(changes, table, key="id"):
    """The rows that a reader of GoldenGate's format ends with. Without `key`, it only inserts."""
    rows = {}
    for number, change in enumerate(changes):
        if change["table"] != table:
            continue
        if change["op_type"] == "T":
            rows.clear()
        old, new = change.get("before") or change.get("after"), change.get("after")
        row = rows.pop(old[key], {}) if key and old else {}
        if new:
            rows[new[key] if key else number] = row | new
    return Counter(tuple(row.values()) for row in rows.values())


def without_repeats(changes):
    return list({(c["table"], c["op_ts"], c["pos"]): c for c in changes}.values())
