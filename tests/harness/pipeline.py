"""The usual arrangement: the Extract ext1, the trail aa and the Replicat rep1."""

from dataclasses import dataclass

from harness.database import Database, SqliteDatabase
from harness.home import Home, Process

TRAIL = "./dirdat/aa"
CAPTURE_ALL = "TABLE public.*;"
MAP_ALL = "MAP public.*, TARGET public.*;"
# Arguments of ADD TRANDATA.
LOG_KEYS = "public.*"
LOG_WHOLE_ROWS = "public.* ALLCOLS"


@dataclass
class Pipeline:
    home: Home
    source: Database
    target: Database
    trail: str = TRAIL

    def create(self, sql: str) -> None:
        """Runs `sql` on both sides."""
        self.source.execute(sql)
        self.target.execute(sql)

    def write_extract(self, rules: str = CAPTURE_ALL) -> None:
        lines = ["EXTRACT ext1", f"SOURCEDB {self.source.url}", f"EXTTRAIL {self.trail}", rules]
        self.home.write_parameters("ext1", *lines)

    def write_replicat(
        self,
        rules: str = MAP_ALL,
        group: str = "rep1",
        target: Database | SqliteDatabase | None = None,
    ) -> None:
        url = (target or self.target).url
        self.home.write_parameters(group, f"REPLICAT {group}", f"TARGETDB {url}", rules)

    def on_source(self, *commands: str) -> str:
        return self.home.commands(f"DBLOGIN SOURCEDB {self.source.url}", *commands)

    def add_extract(
        self, rules: str = CAPTURE_ALL, trandata: str = LOG_KEYS, megabytes: int | None = None
    ) -> None:
        self.write_extract(rules)
        size = f", MEGABYTES {megabytes}" if megabytes else ""
        self.on_source(
            f"ADD TRANDATA {trandata}",
            "ADD EXTRACT ext1, TRANLOG, BEGIN NOW",
            f"ADD EXTTRAIL {self.trail}, EXTRACT ext1{size}",
        )

    def add_replicat(
        self,
        rules: str = MAP_ALL,
        group: str = "rep1",
        target: Database | SqliteDatabase | None = None,
    ) -> None:
        self.write_replicat(rules, group, target)
        self.home.commands(f"ADD REPLICAT {group}, EXTTRAIL {self.trail}")

    def add_groups(
        self, rules: str = MAP_ALL, capture: str = CAPTURE_ALL, trandata: str = LOG_KEYS
    ) -> None:
        self.add_extract(capture, trandata)
        self.add_replicat(rules)

    def start(self) -> tuple[Process, Process]:
        return self.home.start("ext1"), self.home.start("rep1")

    def catch_up(self) -> None:
        self.home.catch_up("ext1", "rep1")

    def replicat_failure(self) -> str:
        """Captures everything, and returns the error on which Replicat then stops."""
        self.home.catch_up("ext1")
        return self.home.refusal("rep1")

    def unequal_tables(self) -> list[str]:
        return [
            table
            for table in self.source.tables()
            if self.source.digest(table) != self.target.digest(table)
        ]

    def wait_until_equal(self) -> None:
        self.home.wait_until(lambda: not self.unequal_tables(), "the target to equal the source")

    def replicate(self) -> None:
        """Catches up, after which every table of the source must equal its namesake."""
        self.catch_up()
        differences = [self._difference(table) for table in self.unequal_tables()]
        if differences:
            raise AssertionError("\n".join(differences))

    def _difference(self, table: str) -> str:
        wanted, found = self.source.texts(table), self.target.texts(table)
        missing = [text[:200] for text in wanted - found]
        extra = [text[:200] for text in found - wanted]
        return f"{table}: the target lacks {missing[:5]}, and should not have {extra[:5]}"
