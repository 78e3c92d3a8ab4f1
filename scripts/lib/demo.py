"""Replicates a running pgbench from one database to another, and compares the two."""

import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

from harness.database import run_client
from harness.home import Home
from harness.lifetime import unwind_on_signals
from harness.pipeline import TRAIL, Pipeline
from harness.server import Server, postgres_program

WORKLOAD_SECONDS = 5


def show(title: str, text: str = "") -> None:
    print(f"\n{title}")
    if text:
        print(textwrap.indent(text.rstrip(), "    "))


def pgbench(*arguments: str) -> None:
    run_client(postgres_program("pgbench"), *arguments)


def set_up(pipeline: Pipeline) -> None:
    for database in (pipeline.source, pipeline.target):
        pgbench("--initialize", "--init-steps=dtp", database.url)
    pipeline.write_extract()
    pipeline.write_replicat()
    for path in sorted(pipeline.home.path.glob("dirprm/*.prm")):
        show(f"dirprm/{path.name}", path.read_text())
    commands = [
        f"DBLOGIN SOURCEDB {pipeline.source.url}",
        "ADD TRANDATA public.*",
        "ADD EXTRACT ext1, TRANLOG, BEGIN NOW",
        f"ADD EXTTRAIL {TRAIL}, EXTRACT ext1",
        f"ADD REPLICAT rep1, EXTTRAIL {TRAIL}",
    ]
    print("\n$ trailgate <<END", *commands, "END", sep="\n")
    print(textwrap.indent(pipeline.home.commands(*commands).rstrip(), "    "))


def replicate_workload(pipeline: Pipeline) -> None:
    show("$ trailgate run ext1 & trailgate run rep1")
    extract, replicat = pipeline.start()
    show(f"Loading 100,000 accounts, then running pgbench for {WORKLOAD_SECONDS} seconds")
    pgbench("--initialize", "--init-steps=g", pipeline.source.url)
    with ThreadPoolExecutor() as pool:
        options = ["--no-vacuum", "--client=2", f"--time={WORKLOAD_SECONDS}"]
        workload = pool.submit(pgbench, *options, pipeline.source.url)
        while not workload.done():
            time.sleep(1)
            pipeline.home.check_processes()
            committed = pipeline.source.count("pgbench_history")
            arrived = pipeline.target.count("pgbench_history")
            print(f"    transactions: {committed:7,} on the source, {arrived:7,} on the target")
        workload.result()
    # Stopping the groups and running them again picks up exactly where they left off.
    extract.stop()
    replicat.stop()
    show("dirrpt/REP1.rpt", pipeline.home.report("rep1"))
    show("$ kill %1 %2\n$ trailgate run ext1 --until-caught-up")
    print("$ trailgate run rep1 --until-caught-up")
    pipeline.catch_up()


def compare(pipeline: Pipeline) -> None:
    unequal = pipeline.unequal_tables()
    show("Comparing every row")
    for table in pipeline.source.tables():
        verdict = "DIFFERENT" if table in unequal else "equal"
        print(f"    {table:18} {pipeline.target.count(table):8,} rows  {verdict}")
    if unequal:
        sys.exit("The target differs from the source.")


def main() -> None:
    unwind_on_signals()
    with Server() as server, Home() as home:
        show(f"Started a private PostgreSQL {server.admin.major_version()} on port {server.port}")
        pipeline = Pipeline(home, server.create_database("a"), server.create_database("b"))
        set_up(pipeline)
        replicate_workload(pipeline)
        compare(pipeline)
    show("The target equals the source. The server and the home have been removed.")


if __name__ == "__main__":
    main()
