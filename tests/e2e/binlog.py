"""An Extract on MySQL or MariaDB, and what it has written to its trail."""

import json

TRAIL = "./dirdat/aa"
ITEMS = "CREATE TABLE items (id int PRIMARY KEY, note varchar(40))"


class Capture:
    def __init__(self, home, source):
        self.home = home
        self.source = source
        self._seen = 0

    def write(self, *rules, url=None):
        rules = rules or (f"TABLE {self.source.name}.*;",)
        lines = ["EXTRACT ext1", f"SOURCEDB {url or self.source.url}", f"EXTTRAIL {TRAIL}", *rules]
        self.home.write_parameters("ext1", *lines)

    def add(self, *rules, url=None):
        self.write(*rules, url=url)
        return self.home.commands(
            "ADD EXTRACT ext1, TRANLOG, BEGIN NOW", f"ADD EXTTRAIL {TRAIL}, EXTRACT ext1"
        )

    def read(self, trail=TRAIL):
        dump = self.home.run("--json", "logdump", trail).stdout()
        return [json.loads(line) for line in dump.split("\n") if line]

    def new_changes(self):
        """Catches up, and returns what that added."""
        self.home.catch_up("ext1")
        changes = self.read()[self._seen:]
        self._seen += len(changes)
        return changes

    def new_ids(self):
        return [int(change["after"]["id"]) for change in self.new_changes()]

    def load(self, name="ld", url=None):
        """Reads the tables from a snapshot. Returns the rows as inserts, which carry its CSN."""
        self.home.write_parameters(
            name,
            f"EXTRACT {name}",
            "SOURCEISTABLE",
            f"SOURCEDB {url or self.source.url}",
            "INITIALLOADOPTIONS USESNAPSHOT",
            f"EXTFILE ./dirdat/{name}",
            f"TABLE {self.source.name}.*;",
        )
        self.home.commands(f"ADD EXTRACT {name}, SOURCEISTABLE")
        self.home.run("run", name)
        return self.read(f"./dirdat/{name}")


def insert(source, *ids):
    """Each in a transaction of its own."""
    for number in ids:
        source.execute(f"INSERT INTO items (id) VALUES ({number})")


def csns_rise(changes):
    csns = [int(change["csn"]) for change in changes if change["last"]]
    return csns == sorted(set(csns))


def reset_log(source):
    is_new = not source.is_mariadb() and source.major_version() > 8
    source.execute("RESET BINARY LOGS AND GTIDS" if is_new else "RESET MASTER")


def purge_log(source, wait_until):
    """MariaDB keeps a file until its checkpoint has passed, and any server while it is read."""
    source.execute("FLUSH BINARY LOGS")

    def purged():
        source.execute(f"PURGE BINARY LOGS TO '{source.query('SHOW BINARY LOGS')[-1][0]}'")
        return len(source.query("SHOW BINARY LOGS")) == 1

    wait_until(purged, "the log to be purged")


def reader_login(source, cleanup, privileges="REPLICATION SLAVE, REPLICATION CLIENT"):
    """A login with no more rights than capture needs."""
    user = f"reader_{source.name}"
    source.execute(f"CREATE USER {user}; GRANT SELECT ON {source.name}.* TO {user}")
    cleanup.callback(source.execute, f"DROP USER {user}")
    if privileges:
        source.execute(f"GRANT {privileges} ON *.* TO {user}")
    return source.session(user).url
