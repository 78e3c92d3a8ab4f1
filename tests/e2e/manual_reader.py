"""A reader who does what each block of the manual says, and looks at what comes back."""

import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

from harness.home import PROGRAM, Home
from harness.lifetime import PATIENCE_SECONDS, wait_until
from harness.server import free_port, postgres_program
from syncing import FOLLOWING

# The rest of a parameter file, for a block that is marked as a part of one.
SURROUNDINGS = {
    "extract": "EXTRACT part\nEXTTRAIL ./dirdat/pt\n{}\nTABLE other.other;",
    "replicat": "REPLICAT part\n{}\nMAP other.other, TARGET other.other;",
    "map-options": "REPLICAT part\nMAP other.other, TARGET other.other,\n{};",
    "load": "SOURCEISTABLE\nEXTFILE ./dirdat/pt\n{}",
    "load-output": "SOURCEISTABLE\n{}\nTABLE other.other;",
    "manager": "{}",
}
ROLES = ("capture", "apply", "shop_owner")
VARYING = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d:\d\d:\d\d(\.\d+)?|(?<=CSN )\d+|(?<=RBA )\d+|(?<=at site )[0-9a-f]+"
    r'|(?<=ts_[mu]s":)\d+|(?<=txId":)\d+|(?<=lsn":)\d+|(?<=pos":")\d+|(?<=id":")\d+:\d+'
    r"|\d+ of \d+(?= batches)|\d+\.\d(?= s\b)"
)
PLACEHOLDER = r"<\w[\w ]*>"
PROMPT = re.compile(r"^(\w*)\$ (.*(?:\n> .*)*)\n", re.MULTILINE)
ADDRESS = re.compile(r"://(?:[^@/\s]*@)?([^/\s'\"?,$]+)")


def steady(output):
    return VARYING.sub("#", "\n".join(line.rstrip() for line in output.strip().splitlines()))


def match_output(shown, printed):
    """`...` stands for any text, and `<some words>` for one word. Returns those, or None."""
    parts = re.split(rf"(\s*\.\.\.\s*|{PLACEHOLDER})", steady(shown))
    wildcards = parts[1::2]
    parts[0::2] = map(re.escape, parts[0::2])
    parts[1::2] = [r"(\w+)" if each.startswith("<") else "(.*?)" for each in wildcards]
    found = re.fullmatch("".join(parts), steady(printed), re.DOTALL)
    return found and {
        name: word for name, word in zip(wildcards, found.groups()) if name.startswith("<")
    }


def is_sample_of(shown, printed):
    """Whether it is a part of that, however its lines are broken."""
    shown, printed = (" ".join(text.split()).replace(", ", ",") for text in (shown, printed))
    return match_output(f"... {shown} ...", printed) is not None


def drop_roles(server):
    for role in server.admin.column("SELECT rolname FROM pg_roles WHERE rolname IN %s", ROLES):
        server.admin.execute(f"DROP OWNED BY {role}; DROP ROLE {role}")


class Reader:
    """The test's servers stand in for those on the manual's ports. Each has a database `shop`."""

    def __init__(self, request, cleanup):
        self.cleanup = cleanup
        self._fixture = request.getfixturevalue
        self._databases = {}
        self._ports = {7809: free_port()}
        self._words = {}
        self._outputs = []
        self._scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        for side, port in (("source", 5432), ("target", 5433)):
            server = self._fixture(f"{side}_server")
            cleanup.callback(drop_roles, server)
            self._databases[side] = self.create_database(side, "shop")
            self._ports[port] = server.port
        if request.node.get_closest_marker("mysql"):
            server = self._fixture("mysql_server")
            cleanup.callback(server.admin.execute, f"DROP USER IF EXISTS {', '.join(ROLES)}")
            self.create_database("mysql", "copy")
            self._databases["mysql"] = self.create_database("mysql", "shop")
            self._ports[3306] = server.port
        # It is made last, so that its processes end before any database is dropped.
        self.home = cleanup.enter_context(Home())
        # Where commands run, by the name in their prompt.
        self.homes = {"": self.home}
        folders = [PROGRAM.parent, postgres_program("psql").parent, os.environ["PATH"]]
        self.home.environment.update(
            PATH=os.pathsep.join(map(str, folders)), HOME=str(self._scratch), no_proxy="*"
        )

    def database(self, name):
        return self._databases[name]

    def create_database(self, side, name):
        server = self._fixture(f"{side}_server")
        database = server.create_database(name)
        self.cleanup.callback(server.drop_database, database)
        return database

    def start_kafka(self):
        self._ports[9092] = self._fixture("mock_kafka").brokers.split(":")[1]

    def localised(self, text):
        for port, ours in self._ports.items():
            text = re.sub(rf"\b{port}\b", str(ours), text)
        return text

    def follow(self, block):
        ways = {
            "sh": self._follow_script,
            "console": self._follow_session,
            "ggsci": self._follow_commands,
            "prm": self._follow_parameters,
            "sql": self._follow_sql,
            "text": self._find_sample,
            "json": self._find_sample,
        }
        print(f"--- {block}")
        assert block.language in ways, f"{block}: docs/development.md lists the kinds of block"
        ways[block.language](self.localised(block.text), block.marks)

    def shell(self, script, fails=False, home=""):
        """Returns what it printed. With `fails` None, either outcome will do.

        A sync that goes on following is left running, as in another terminal.
        """
        script = re.sub(PLACEHOLDER, lambda found: self._words[found[0]], script)
        ours = {f"127.0.0.1:{port}" for port in self._ports.values()}
        assert set(ADDRESS.findall(script)) <= ours, f"not a server of this test: {script}"
        folder = Path(tempfile.mkdtemp(dir=self._scratch))
        variables, output = folder / "variables", folder / "output"
        # The trap has the shell wait for what it is running, and `env` keeps what it exports.
        whole = f"trap : TERM\n{script}\nenv -0 >{variables}"
        with output.open("w") as file:
            process = subprocess.Popen(
                ["bash", "-e", "-u", "-o", "pipefail", "-c", whole],
                cwd=self.homes[home].path,
                env=self.home.environment,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        self.cleanup.callback(self._interrupt, process)
        wait_until(lambda: process.poll() is not None or FOLLOWING in output.read_text(), script)
        printed = output.read_text()
        print(f"$ {script}\n{printed}")
        self._outputs.append(printed)
        assert fails in (None, bool(process.returncode)), printed
        if process.returncode == 0:
            pairs = (pair.split("=", 1) for pair in variables.read_text().split("\0")[:-1])
            self.home.environment = dict(pairs)
        return printed

    @staticmethod
    def _interrupt(process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
            assert process.wait(PATIENCE_SECONDS) == 0

    def _follow_script(self, text, _marks):
        self.shell(text)

    def _follow_commands(self, text, _marks):
        self.shell(f"trailgate <<'END'\n{text}END")

    def _follow_session(self, text, marks):
        before, *parts = PROMPT.split(text)
        assert parts and not before, "a session starts with a prompt"
        for home, command, shown in zip(parts[0::3], parts[1::3], parts[2::3]):
            is_repeated = "soon" in marks and shown

            def prints_it():
                fails = None if is_repeated else "fails" in marks
                printed = self.shell(command.replace("\n> ", "\n"), fails, home)
                words = match_output(shown or "...", printed)
                self._words.update(words or {})
                return words is not None

            if is_repeated:
                wait_until(prints_it, f"this output:\n{shown}", interval=0.1)
            else:
                assert prints_it(), f"the manual shows:\n{shown}"

    def _follow_parameters(self, text, marks):
        if part := next((mark for mark in marks if mark in SURROUNDINGS), None):
            file = self._scratch / ("mgr.prm" if part == "manager" else "part.prm")
            text = SURROUNDINGS[part].format(text.rstrip(",;\n") if part == "map-options" else text)
        else:
            named = re.match(r"-- (\S+)\n", text)
            assert named, "a whole file starts with its name, and a part needs a mark"
            file = self.home.path / named[1]
        file.write_text(text)
        assert ("not built" in self.shell(f"trailgate check {file}")) == ("not-built" in marks)

    def _follow_sql(self, text, marks):
        self.database(marks[0]).execute(text)

    def _find_sample(self, text, _marks):
        assert any(is_sample_of(text, each) for each in self._outputs), f"none printed:\n{text}"
