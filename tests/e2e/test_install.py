"""What `cmake --install` and the Debian package put in place, from the build under test."""

import configparser
import os
import re
import shlex
import signal
import subprocess

import pytest

from harness.database import SqliteDatabase, run_client
from harness.home import CHECKOUT, PROGRAM
from harness.server import free_port
from sqlite_files import MAP_FILE
from syncing import sync

PACKAGING = CHECKOUT / "packaging"
OPTION = r"(?<![\w-])(?:--[a-z][a-z-]*|-c\b)"
ONLY_IN_FRONT = {"--help", "--version"}


def output_of(*command):
    return run_client(*command).decode()


@pytest.fixture
def build():
    if not (PROGRAM.parent / "cmake_install.cmake").exists():
        pytest.skip("$TRAILGATE_PROGRAM is not in a build folder")
    return PROGRAM.parent


@pytest.fixture
def shop(home):
    shop = SqliteDatabase(home.path / "shop.db")
    shop.execute("CREATE TABLE sales (cents integer); INSERT INTO sales VALUES (1), (2)")
    return shop


def check_that_it_syncs_and_verifies(home, shop, copy):
    sync(home, shop, copy)
    shop.execute("INSERT INTO sales VALUES (3)")
    sync(home, shop, copy)
    assert copy.column("SELECT cents FROM sales ORDER BY 1") == [1, 2, 3]
    assert "sales: equal, 3 rows" in home.run("verify", "rep1").output()


def test_the_installed_program_syncs_and_verifies(build, tmp_path, home, shop, sqlite):
    run_client("cmake", "--install", build, "--component", "Unspecified", "--prefix", tmp_path)
    home.program = tmp_path / "bin/trailgate"

    check_that_it_syncs_and_verifies(home, shop, sqlite)

    assert (tmp_path / "bin/extract").resolve() == home.program
    assert (tmp_path / "share/man/man1/trailgate.1").exists()
    assert (tmp_path / "share/bash-completion/completions/trailgate").exists()
    assert (tmp_path / "lib/systemd/system/trailgate.service").exists()


def test_the_unpacked_package_syncs_and_verifies(build, tmp_path, home, shop, sqlite):
    package = output_of(PACKAGING / "deb/assemble", build, tmp_path).strip()
    run_client("dpkg-deb", "--extract", package, tmp_path)
    usr = tmp_path / "usr"
    home.program = usr / "bin/trailgate"

    check_that_it_syncs_and_verifies(home, shop, sqlite)

    depends = output_of("dpkg-deb", "--field", package, "Depends")
    assert {"libpq5", "libmariadb3", "librdkafka1"} <= set(depends.split())
    assert sorted(os.listdir(usr / "bin")) == ["ggsci", "trailgate"]
    assert (usr / "lib/trailgate/extract").resolve() == home.program
    assert "Chart.js" in (usr / "share/doc/trailgate/copyright").read_text()


def test_the_service_brings_back_exactly_the_groups_that_were_running(home, shop, sqlite):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(PACKAGING / "trailgate.service")
    _, *arguments = shlex.split(unit["Service"]["ExecStart"])
    home.write_parameters("mgr", (PACKAGING / "mgr.prm").read_text(), f"PORT {free_port()}")
    sync(home, shop, sqlite)
    # Manager goes by name, so it has passed these when it starts REP1.
    for group in ("by_stop", "by_keys", "caughtup", "never"):
        home.write_parameters(group, f"REPLICAT {group}", f"TARGETDB file:{group}", MAP_FILE)
        home.commands(f"ADD REPLICAT {group}, EXTTRAIL ./dirdat/aa")
    home.commands("START ext1", "START rep1", "START by_stop", "STOP by_stop")
    home.catch_up("caughtup")
    in_terminal = home.start("by_keys")
    home.wait_until(lambda: "RUNNING" in home.commands("STATUS by_keys"), "it to start")
    in_terminal.send_signal(signal.SIGINT)
    in_terminal.expect_exit(0)
    home.commands("START MANAGER")

    def alive():
        return re.findall(r"(?:RUNNING|STARTING) *(\w*)", home.commands("INFO ALL"))

    # As under KillMode=control-group, and then as in a power cut.
    for cents, ending in ((3, signal.SIGTERM), (4, signal.SIGKILL)):
        for pid in re.findall(r"Process ID +(\d+)", home.commands("INFO MGR", "INFO ER *")):
            os.kill(int(pid), ending)
        home.wait_until(lambda: not alive(), "all to end")
        assert "ABENDED" not in home.commands("INFO ALL") or ending == signal.SIGKILL
        shop.execute("INSERT INTO sales VALUES (%s)", cents)

        home.spawn(*arguments).should_be_running = False

        home.wait_until(lambda: sqlite.count("sales") == cents, "the groups to be started")
        assert alive() == ["", "EXT1", "REP1"]
    assert sqlite.rows("sales") == shop.rows("sales")


@pytest.fixture(scope="module")
def accepted_options():
    """Of each subcommand, and under "" those before it, as the program's parser has them."""
    sources = "".join(path.read_text() for path in (CHECKOUT / "src/cli").glob("*.cc"))
    candidates = set(re.findall(f'"({OPTION})"', sources)) - ONLY_IN_FRONT
    usage = output_of(PROGRAM, "--help")
    subcommands = re.findall(r"^ +trailgate (?:\[--home DIR\] )?([a-z]+)", usage, re.MULTILINE)

    def accepts(*words):
        # The last word is a mistake in any case, so nothing runs.
        done = subprocess.run([PROGRAM, *words, "--mistake", "--mistake"], capture_output=True)
        assert done.returncode != 0
        return f'unexpected argument "{words[-1]}"'.encode() not in done.stderr

    options = {name: {o for o in candidates if accepts(name, o)} for name in set(subcommands)}
    # Its words are an expression and its columns, whatever they look like.
    options["eval"] = set()
    options[""] = {option for option in candidates if accepts(option)} | ONLY_IN_FRONT
    assert "--history" in options["sync"] - options["run"]
    return options


def test_the_manual_page_has_exactly_the_program_s_subcommands_and_options(accepted_options):
    page = (PACKAGING / "trailgate.1").read_text().replace(r"\-", "-")
    sections = dict(re.findall(r'^\.S[SH] "?(\w+)(.*?)(?=^\.S[SH] )', page, re.M | re.DOTALL))
    sections[""] = sections["OPTIONS"]

    assert accepted_options == {
        name: set(re.findall(OPTION, text)) for name, text in sections.items() if not name.isupper()
    }


def complete(*words):
    script = (
        'source "$0"; COMP_WORDS=(trailgate "$@"); COMP_CWORD=$#; _trailgate; echo ${COMPREPLY[@]}'
    )
    return set(output_of("bash", "-c", script, PACKAGING / "completion.bash", *words).split())


def test_completion_offers_exactly_the_program_s_subcommands_and_options(accepted_options):
    offered = {name: complete(name, "-") for name in complete("")}

    assert {**offered, "": complete("-")} == accepted_options


def test_completion_offers_the_groups_of_the_home(home, shop, sqlite):
    sync(home, shop, sqlite)

    assert complete("--home", home.path, "run", "") == {"EXT1", "REP1", "mgr"}
    assert complete("--home", home.path, "verify", "") == {"REP1"}
    assert complete("--home", "=", home.path, "run", "e") == {"ext1"}
    assert complete("--home", "") == set()
