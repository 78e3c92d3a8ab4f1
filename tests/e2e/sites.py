"""Several databases that feed each other, from one home."""

from harness.database import Database
from harness.mysql_database import MySqlDatabase

# With no key, a change that arrives twice cannot hide.
EVENTS = "CREATE TABLE events (site integer, serial_number integer)"
STOCK = "CREATE TABLE stock (id integer PRIMARY KEY, amount integer)"


def every_table(database):
    if isinstance(database, Database):
        return "public.*"
    return f"{database.name}.*" if isinstance(database, MySqlDatabase) else "*"


def checkpoint_table(database):
    return "trailgate.checkpoint" if isinstance(database, Database) else "trailgate_checkpoint"


class Sites:
    """Each has a letter. `a` is captured by the Extract `ea`, and `rab` applies that to `b`."""

    def __init__(self, home, **databases):
        self.home = home
        self.databases = databases
        self.extracts = []
        self.replicats = []

    def __getitem__(self, site):
        return self.databases[site]

    def create(self, *statements):
        for database in self.databases.values():
            for statement in statements:
                database.execute(statement)

    def write_extract(self, site, options=""):
        database = self[site]
        self.home.write_parameters(
            f"e{site}",
            f"EXTRACT e{site}",
            f"SOURCEDB {database.url}",
            f"EXTTRAIL ./dirdat/t{site}",
            options,
            f"TABLE {every_table(database)};",
        )

    def capture(self, site, options=""):
        self.write_extract(site, options)
        self.home.commands(
            f"DBLOGIN SOURCEDB {self[site].url}",
            f"ADD TRANDATA {every_table(self[site])}",
            f"ADD EXTRACT e{site}, TRANLOG, BEGIN NOW",
            f"ADD EXTTRAIL ./dirdat/t{site}, EXTRACT e{site}",
        )
        self.extracts.append(f"e{site}")

    def write_replicat(self, link, options="", maps=None):
        source, target = self[link[0]], self[link[1]]
        maps = maps or f"MAP {every_table(source)}, TARGET {every_table(target)};"
        self.home.write_parameters(
            f"r{link}", f"REPLICAT r{link}", f"TARGETDB {target.url}", options, maps
        )

    def apply(self, link, options="", maps=None):
        self.write_replicat(link, options, maps)
        self.home.commands(f"ADD REPLICAT r{link}, EXTTRAIL ./dirdat/t{link[0]}")
        self.replicats.append(f"r{link}")

    def link(self, *links, capture=""):
        for link in links:
            if f"e{link[0]}" not in self.extracts:
                self.capture(link[0], capture)
            self.apply(link)

    def carry(self, *links):
        for link in links:
            self.home.catch_up(f"e{link[0]}", f"r{link}")

    def go_round(self):
        self.carry(*(replicat[1:] for replicat in self.replicats))

    def last_transactions(self):
        """The CSN of the last that each Replicat has found in its trail."""
        targets = [self[replicat[2]] for replicat in self.replicats]
        sql = "SELECT log_csn FROM {} ORDER BY group_name"
        return [target.column(sql.format(checkpoint_table(target))) for target in targets]

    def settle(self):
        """Goes round until that adds nothing to any trail."""
        before = None
        for _ in range(len(self.databases) + 2):
            self.go_round()
            if before == (before := self.last_transactions()):
                return
        raise AssertionError("the trails do not go quiet")

    def write_event(self, site, number=1):
        self[site].execute(f"INSERT INTO events VALUES ({ord(site)}, {number})")

    def events(self, site):
        """The letter of the site that made each one."""
        return "".join(map(chr, self[site].column("SELECT site FROM events ORDER BY 1")))
