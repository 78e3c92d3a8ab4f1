"""Checks that each folder of src/ includes only what its place in the layout allows."""

import re
import sys
from pathlib import Path

SOURCES = Path("src")
LAYERS = (
    "base model db syntax expr params trail home remote mapping apply connectors copy process "
    "admin manager cli"
).split()
INCLUDE = re.compile(r'\s*#\s*include\s*([<"])([^>"]+)[>"]')
DOORS = ("connectors/open.h", "connectors/trails.h")
DRIVER = re.compile(r"libpq|postgres|pg_config|sqlite3|mysql|mariadb|rdkafka")


def objection(layer: str, header: str, is_ours: bool) -> str | None:
    if not is_ours:
        if DRIVER.search(header) and layer != "connectors":
            return "only connectors/ may include a database driver"
        return None
    parts = Path(header).parts
    if parts[0] not in LAYERS or ".." in parts:
        return "name our headers by their path from src/"
    if LAYERS.index(parts[0]) > LAYERS.index(layer):
        return f"{layer}/ may include only from the folders above it"
    if parts[0] == "connectors" and layer != "connectors" and header not in DOORS:
        return f"reach a connector through {' or '.join(DOORS)}"
    return None


def check(path: Path) -> list[str]:
    layer = path.relative_to(SOURCES).parts[0]
    if layer not in LAYERS:
        return [f"{path}: {layer} is not a layer; give it a place in {Path(__file__).name}"]
    problems = []
    for number, line in enumerate(path.read_text().splitlines(), start=1):
        if include := INCLUDE.match(line):
            bracket, header = include.groups()
            is_ours = bracket == '"' or (SOURCES / header).exists()
            if reason := objection(layer, header, is_ours):
                problems.append(f"{path}:{number}: includes {header}: {reason}")
    return problems


def main() -> None:
    paths = sorted([*SOURCES.rglob("*.cc"), *SOURCES.rglob("*.h")])
    problems = [problem for path in paths for problem in check(path)]
    if problems:
        sys.exit("\n".join(problems))


if __name__ == "__main__":
    main()
