"""Usage: tidy.py CACHE_FOLDER

Runs clang-tidy on every folder of C++ that has not already passed in exactly its present form.
A folder is one translation unit, since nearly all the time goes on the standard headers; so the
files of a folder must not reuse each other's private names.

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
BUILD = ROOT / "build/tidy"
TIDY = ["clang-tidy-19", "--quiet"]


@dataclass(frozen=True)
class Unit:
    folder: Path
    # Includes each file of the folder.
    source: Path
    # The compiler and its flags, without input or output.
    compiler: list[str]


def read_compilers() -> dict[Path, list[str]]:
    compilers = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        compilers[Path(entry["file"]).resolve()] = words[: words.index("-o")]
    return compilers


def make_units(compilers: dict[Path, list[str]]) -> list[Unit]:
    groups: dict[tuple[Path, tuple[str, ...]], list[Path]] = {}
    for source, compiler in sorted(compilers.items()):
        # Each fuzzer defines the same entry point.
        place = source if source.parent.name == "fuzz" else source.parent
        groups.setdefault((place, tuple(compiler)), []).append(source)
    units = []
    for (_, flags), sources in sorted(groups.items(), key=lambda group: -len(group[1])):
        # The static analyzer looks into included .cc files only under this name.
        name = "-".join(sources[0].relative_to(ROOT).parts)
        unified = BUILD / "lint" / f"UnifiedSource-{name}"
        unified.parent.mkdir(exist_ok=True)
        unified.write_text(
            "".join(f'#include "{s}"  // NOLINT(bugprone-suspicious-include)\n' for s in sources)
        )
        units.append(Unit(sources[0].parent, unified, list(flags)))
    return units


def output_of(*command: str | Path) -> str:
    return subprocess.check_output(command, cwd=BUILD, text=True)


@functools.cache
def tool_version() -> str:
    # The other lines describe the processor.
    return next(line for line in output_of(*TIDY, "--version").splitlines() if "version" in line)


@functools.cache
def configuration(folder: Path) -> str:
    return output_of(*TIDY, "--dump-config", folder / "any.cc", "--")


@functools.cache
def content_hash(path: str) -> str:
    return hashlib.sha256((BUILD / path).read_bytes()).hexdigest()


def fingerprint(unit: Unit) -> str:
    make_rule = output_of(*unit.compiler, "-M", unit.source).replace("\\\n", " ")
    _, _, *inputs = shlex.split(make_rule)
    facts = [tool_version(), configuration(unit.folder), *TIDY, *unit.compiler]
    facts += [f"{path} {content_hash(path)}" for path in inputs]
    return hashlib.sha256("\n".join(facts).replace(str(ROOT), "").encode()).hexdigest()


def passes(cache: Path, unit: Unit) -> bool:
    record = cache / fingerprint(unit)
    if record.exists():
        return True
    options = [f"--config={configuration(unit.folder)}", str(unit.source), "--", *unit.compiler[1:]]
    result = subprocess.run([*TIDY, *options], capture_output=True, text=True, cwd=BUILD)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    print(unit.folder.relative_to(ROOT), flush=True)
    record.touch()
    return True


def main() -> None:
    cache = Path(sys.argv[1])
    cache.mkdir(parents=True, exist_ok=True)
    compilers = read_compilers()
    sources = {*ROOT.glob("src/**/*.cc"), *ROOT.glob("tests/**/*.cc")}
    if unbuilt := sources - compilers.keys():
        sys.exit(f"No CMake target compiles {', '.join(map(str, sorted(unbuilt)))}")
    units = make_units(compilers)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(functools.partial(passes, cache), units))
    if not all(verdicts):
        sys.exit(f"{verdicts.count(False)} of {len(units)} folders have findings")


if __name__ == "__main__":
    main()
