"""Logins from the credential store, encrypted passwords, and the keys behind them."""

import re
import shutil

import pytest

from harness.home import PROGRAM, Home
from harness.pipeline import CAPTURE_ALL, MAP_ALL, TRAIL
from harness.server import PASSWORD_ROLE
from test_shell import Terminal

PASSWORD = "s3cret, Horse#9"
NOTES = "CREATE TABLE notes (id int PRIMARY KEY, body text)"


@pytest.fixture
def guarded(pipeline):
    """Both servers have a role that must give PASSWORD. Other tests create it too."""
    pipeline.create(
        f"{NOTES}; DROP ROLE IF EXISTS {PASSWORD_ROLE};"
        f"CREATE ROLE {PASSWORD_ROLE} LOGIN SUPERUSER PASSWORD '{PASSWORD}'"
    )
    yield pipeline
    for process in pipeline.home.processes:
        process.kill()
    pipeline.create(f"DROP OWNED BY {PASSWORD_ROLE} CASCADE; DROP ROLE {PASSWORD_ROLE}")


def user_of(database):
    return f"{PASSWORD_ROLE}@127.0.0.1:{database.port}/{database.name}"


def store(database, options, password=PASSWORD, verb="ADD"):
    return f"ALTER CREDENTIALSTORE {verb} USER {user_of(database)} PASSWORD '{password}' {options}"


def encrypted(home, options=""):
    reply = home.commands(f"ENCRYPT PASSWORD '{PASSWORD}' {options}")
    return re.search(r"Encrypted password: +(\w+)", reply)[1]


def replicate_with(pipeline, source_login, target_login):
    home = pipeline.home
    home.write_parameters("ext1", "EXTRACT ext1", source_login, f"EXTTRAIL {TRAIL}", CAPTURE_ALL)
    # A COLMAP makes Replicat ask the Extract's database for its tables.
    rules = MAP_ALL.replace(";", ", COLMAP (USEDEFAULTS, body = @STRTRIM(body));")
    home.write_parameters("rep1", "REPLICAT rep1", target_login, rules)
    home.commands(
        f"DBLOGIN {source_login}",
        "ADD TRANDATA public.* ALLCOLS",
        "ADD EXTRACT ext1, TRANLOG, BEGIN NOW",
        f"ADD EXTTRAIL {TRAIL}, EXTRACT ext1",
        f"ADD REPLICAT rep1, EXTTRAIL {TRAIL}",
    )
    pipeline.source.execute("INSERT INTO notes VALUES (1, 'first')")
    pipeline.replicate()
    checked = home.run("check", "--connect", "dirprm/ext1.prm", "dirprm/rep1.prm").output()
    assert "public.notes" in checked
    home.write_parameters("defs", "DEFSFILE ./dirdef/a.def", source_login, CAPTURE_ALL)
    assert "1 table(s)" in home.run("defgen", "paramfile", "dirprm/defs.prm").output()
    home.commands("DELETE REPLICAT rep1", "DELETE EXTRACT ext1")


def assert_password_is_nowhere(home):
    for process in home.processes:
        assert "Horse" not in process.output()
    for path in home.path.rglob("*"):
        if path.is_file():
            assert b"Horse" not in path.read_bytes(), path


def test_an_alias_serves_every_connection(guarded, home, source, target):
    home.commands(
        "ADD CREDENTIALSTORE",
        store(source, "ALIAS src"),
        f"alter credentialstore add user {PASSWORD_ROLE} password '{PASSWORD}' alias tgt domain dw",
    )

    replicate_with(
        guarded,
        "USERIDALIAS src",
        f"TARGETDB {target.name}@127.0.0.1:{target.port} USERIDALIAS tgt DOMAIN dw",
    )

    assert_password_is_nowhere(home)
    assert home.commands("INFO CREDENTIALSTORE").split("\n") == [
        "Default domain: OracleGoldenGate",
        "",
        "  Alias: src",
        f"  Userid: {user_of(source)}",
        "",
        "Other domains:",
        "  dw",
        "",
    ]


def test_an_encrypted_password_serves_every_connection(guarded, home, source, target):
    home.commands("ADD ENCKEY shared")
    named = encrypted(home, "AES128 ENCRYPTKEY shared")

    replicate_with(
        guarded,
        f"USERID {user_of(source)}, PASSWORD {encrypted(home)}, ENCRYPTKEY DEFAULT",
        f"USERID {user_of(target)}, PASSWORD {named}, AES128, ENCRYPTKEY shared",
    )

    assert_password_is_nowhere(home)


def test_only_a_named_key_carries_a_password_to_another_home(guarded, home, source, cleanup):
    home.commands("ADD ENCKEY shared")
    login = f"DBLOGIN USERID {user_of(source)}, PASSWORD"
    by_name = f"{login} {encrypted(home, 'ENCRYPTKEY shared')} ENCRYPTKEY shared"
    other = cleanup.enter_context(Home())
    encrypted(other)

    assert "ADD ENCKEY shared" in other.start_commands(by_name).failure()
    shutil.copy(home.path / "ENCKEYS", other.path)
    assert "Successfully" in other.commands(by_name)
    assert other.commands("INFO ENCKEYS") == home.commands("INFO ENCKEYS")
    by_default = f"{login} {encrypted(home)} ENCRYPTKEY DEFAULT"
    assert "this home's key DEFAULT" in other.start_commands(by_default).failure()


def test_a_login_can_be_replaced_and_deleted(guarded, home, source):
    login = "DBLOGIN USERIDALIAS a"
    home.commands(store(source, "ALIAS a", password="outdated"))
    assert "password" in home.start_commands(login).failure()
    assert "REPLACE USER" in home.start_commands(store(source, "ALIAS A")).failure()

    assert "Successfully" in home.commands(store(source, "ALIAS a", verb="REPLACE"), login)

    mistaken = "ALTER CREDENTIALSTORE DELETE USER another ALIAS a"
    assert "stands for" in home.start_commands(mistaken).failure()
    home.commands(f"ALTER CREDENTIALSTORE DELETE USER {user_of(source)}")
    assert "no alias a" in home.start_commands(login).failure()
    home.commands("DELETE CREDENTIALSTORE")
    assert "no credential store" in home.start_commands(login).failure()


def test_a_terminal_is_asked_for_the_password_without_echo(guarded, home, source, cleanup):
    command = f"ALTER CREDENTIALSTORE ADD USER {user_of(source)} ALIAS a"
    assert "no terminal" in home.start_commands(command).failure()
    terminal = Terminal(home, PROGRAM)
    cleanup.callback(terminal.close)

    terminal.type("", "1> ")
    terminal.type(f"{command}\n", "Password: ")
    shown = terminal.type(f"{PASSWORD}\n", "2> ")
    terminal.leave()

    assert "altered" in shown and "Horse" not in shown
    assert "Successfully" in home.commands("DBLOGIN USERIDALIAS a")
    assert_password_is_nowhere(home)


def test_a_mistyped_command_does_not_repeat_the_password(home):
    for command in (
        "ALTER CREDENTIALSTORE ADD USER u PASSWORD two Horse",
        "ALTER CREDENTIALSTORE ADD USER u PASWORD Horse",
        "ALTER CREDENTIALSTORE ADD USER u/Horse@orcl",
        "ALTER CREDENTIALSTORE ADD USER u Horse",
        "ENCRYPT PASSWORD two Horse",
        "ENCRYPT Horse",
    ):
        home.start_commands(command).failure()

    assert_password_is_nowhere(home)


def test_commands_at_the_same_time_lose_no_login_and_no_key(home):
    shells = [
        home.start_commands(f"ALTER CREDENTIALSTORE ADD USER u{n} PASSWORD p", f"ADD ENCKEY k{n}")
        for n in range(8)
    ]
    for shell in shells:
        shell.expect_exit(0)

    assert home.commands("INFO CREDENTIALSTORE").count("Alias:") == len(shells)
    assert home.commands("INFO ENCKEYS").count("fingerprint") == len(shells)


def test_keys_are_private_and_never_replaced(home):
    assert "CREATE WALLET" in home.start_commands("OPEN WALLET").failure()
    home.commands("CREATE WALLET", "OPEN WALLET", "ADD MASTERKEY", "ADD ENCKEY k")
    home.commands("ADD CREDENTIALSTORE")
    fingerprint = home.commands("INFO MASTERKEY")

    for command in ("ADD MASTERKEY", "ADD ENCKEY K", "ADD CREDENTIALSTORE"):
        assert "already" in home.start_commands("CREATE WALLET", command).failure()

    assert home.commands("INFO MASTERKEY") == fingerprint
    for name in ("ENCKEYS", "dirwlt/master.key", "dircrd/local.key", "dircrd/credentials"):
        assert (home.path / name).stat().st_mode & 0o077 == 0


def test_check_notes_a_missing_alias_and_fails_only_when_it_must_connect(home):
    home.write_parameters("ext1", "EXTRACT ext1", "USERIDALIAS a", f"EXTTRAIL {TRAIL}", CAPTURE_ALL)

    assert "before it runs here" in home.run("check", "dirprm/ext1.prm").output()
    failed = home.spawn("check", "--connect", "dirprm/ext1.prm").failure()
    assert "ext1.prm:2:13: error: this home has no credential store" in failed
