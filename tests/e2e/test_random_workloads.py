"""Folded, ordered and parallel apply must all end at the source's state, on every target."""

import pytest

from harness.database import SqliteDatabase
from harness.pipeline import MAP_ALL
from random_workload import STORE_OUT_OF_LINE, TABLES, RandomWorkload, schema
from support import apply_method


@pytest.fixture
def new_target(home, target_server, new_database, ordinary_user):
    def create(kind, name):
        if kind == "sqlite":
            database = SqliteDatabase(home.path / f"{name}.db")
        elif kind == "owner":
            database = ordinary_user(new_database(target_server))
        else:
            database = new_database(target_server)
        database.execute(schema("BLOB" if kind == "sqlite" else "bytea"))
        return database

    return create


@pytest.mark.parametrize("seed, workers", enumerate([1, 2, 8]))
@pytest.mark.parametrize("kind", ["superuser", "owner", "sqlite"])
def test_folded_ordered_and_parallel_apply_all_give_the_source_s_rows(
    pipeline, home, source, new_target, kind, seed, workers
):
    source.execute(f"{schema('bytea')}; {STORE_OUT_OF_LINE}")
    pipeline.add_extract()
    targets = {}
    spread = f"APPLY_PARALLELISM {workers}\nGROUPTRANSOPS 10"
    for group, parameter in (("batched", ""), ("single", "NOBATCHSQL"), ("spread", spread)):
        targets[group] = new_target(kind, group)
        pipeline.add_replicat(f"{parameter}\n{MAP_ALL}", group, targets[group])
    workload = RandomWorkload(source, f"{kind} {seed}")

    # Later changes could cover up a wrong row, so the targets are compared along the way.
    for transactions in (300, 5, 40, 40, 40, 500):
        workload.run(transactions)
        home.catch_up("ext1", *targets)
        for group, target in targets.items():
            for table in TABLES:
                assert target.rows(table) == source.rows(table), f"{table} under {group}"

    assert apply_method(home, "documents", "batched") == "folded"
    assert apply_method(home, "documents", "single") == "ordered"
