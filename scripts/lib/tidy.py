"""Usage: tidy.py CACHE_FOLDER

Runs clang-tidy on every C++ file that has not already passed in exactly its present form.
A pass is remembered as an empty file, named by a hash of all that could change the verdict.
The checkout's own path is left out of the hash, so that clones share the cache.
"""

import functools
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path.cwd()
BUILD = ROOT / "build"
TIDY = ["clang-tidy-19", "-p", str(BUILD), "--quiet"]


@dataclass(frozen=True)
class Unit:
    source: Path
    # The compiler and its flags, without input or output.
    compiler: list[str]


def read_units() -> list[Unit]:
    units = []
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        units.append(Unit(Path(entry["file"]).resolve(), words[: words.index("-o")]))
    return units


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=BUILD, text=True)


@functools.cache
def tool_version() -> str:
    # The other lines describe the processor.
    return next(line for line in output_of(*TIDY, "--version").splitlines() if "version" in line)


@functools.cache
def configuration(folder: Path) -> str:
    return output_of(*TIDY, "--dump-config", folder / "any.cc")


@functools.cache
def content_hash(path: str) -> str:
    return hashlib.sha256((BUILD / path).read_bytes()).hexdigest()


def fingerprint(unit: Unit) -> str:
    make_rule = output_of(*unit.compiler, "-M", unit.source).replace("\\\n", " ")
    _, *inputs = shlex.split(make_rule)
    facts = [tool_version(), configuration(unit.source.parent), *TIDY, *unit.compiler]
    facts += [f"{path} {content_hash(path)}" for path in inputs]
    return hashlib.sha256("\n".join(facts).replace(str(ROOT), "").encode()).hexdigest()


def passes(cache: Path, unit: Unit) -> bool:
    record = cache / fingerprint(unit)
    if record.exists():
        return True
    result = subprocess.run([*TIDY, unit.source], capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    print(unit.source.relative_to(ROOT), flush=True)
    record.touch()
    return True


def main() -> None:
    cache = Path(sys.argv[1])
    cache.mkdir(parents=True, exist_ok=True)
    units = read_units()
    sources = {*ROOT.glob("src/**/*.cc"), *ROOT.glob("tests/**/*.cc")}
    if unbuilt := sources - {unit.source for unit in units}:
        sys.exit(f"No CMake target compiles {', '.join(map(str, sorted(unbuilt)))}")
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(functools.partial(passes, cache), units))
    if not all(verdicts):
        sys.exit(f"{verdicts.count(False)} of {len(units)} files have findings")


if __name__ == "__main__":
    main()
