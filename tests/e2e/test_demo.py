"""What scripts/demo runs once it has built the program."""

import os
import re
import subprocess
import sys

import pytest

from harness.home import CHECKOUT

# The last version is that of its delete.
FIRST_ORDER = ["open", "paid", "refunded", "refunded"]


@pytest.mark.parametrize(
    "engine", ["sqlite", "postgres", pytest.param("mysql", marks=pytest.mark.mysql)]
)
def test_the_demo_fills_a_mirror_and_a_history_table_and_verifies_both(engine):
    demo = subprocess.run(
        [sys.executable, CHECKOUT / "scripts/lib/demo.py", engine, "--seconds", "1"],
        env={**os.environ, "PYTHONPATH": str(CHECKOUT / "tests")},
        capture_output=True,
        text=True,
    )

    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert re.findall(r"^ +1 .* (open|paid|refunded) ", demo.stdout, re.MULTILINE) == FIRST_ORDER
    assert re.search(r"paid_orders: equal, [1-9]", demo.stdout)
    assert re.search(r"order_history: equal, [1-9]", demo.stdout)
