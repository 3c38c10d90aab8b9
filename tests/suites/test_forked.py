"""A check on several CPUs is the check on one."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.processes import has_ended
from tests.suites.config.test_config import DEMO, IDLE_CORE, LOSES_A_ROW
from tilecalc.output.formats import CHECK_FORMATS
from tilecalc.suites import check_values, forked
from tilecalc.suites.config import reader
from tilecalc.suites.forked import forked_map

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has workers")


def test_workers_share_the_items_and_keep_their_order(monkeypatch):
    monkeypatch.setattr(forked, "_WINDOW_ITEMS", 300)
    results = list(forked_map(lambda item: (item, os.getpid()), range(610), 3))
    assert [item for item, _ in results] == list(range(610))
    assert len({pid for _, pid in results[:300]}) == 3


@pytest.mark.parametrize("bad", [5, 20, 40])
def test_an_error_is_raised_after_the_results_before_it(bad):
    results = []
    with pytest.raises(ZeroDivisionError):
        results.extend(forked_map(lambda item: item + 0 // (item - bad), range(300), 3))
    assert results == list(range(bad))


def test_the_share_of_a_worker_that_dies_is_not_lost():
    parent = os.getpid()

    def work(item):
        if item > 100 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return item

    assert list(forked_map(work, range(300), 2)) == list(range(300))


BUSY = """
import os
from tilecalc.suites.forked import forked_map
def work(_):
    os.write(1, b"%d\\n" % os.getpid())
    while True: pass
list(forked_map(work, range(300), 3))
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_busy_workers_end_with_their_parent(number):
    with subprocess.Popen(
        [sys.executable, "-c", BUSY], stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]
    ) as parent:
        try:
            pids = [int(parent.stdout.readline()) for _ in range(3)]
        finally:
            parent.send_signal(number)
    assert all(map(has_ended, pids))


@pytest.mark.parametrize("output_format", CHECK_FORMATS)
def test_the_report_is_the_same_for_any_number_of_cpus_and_of_kept_cases(cli, tmp_path, monkeypatch, output_format):
    sizes = {"matrix": {"shape": list(range(1, 6000, 100))}, "expect": {"block_dim": 48}}
    (tmp_path / "a.json").write_text(json.dumps({"cases": [sizes, *[DEMO, LOSES_A_ROW, IDLE_CORE] * 45]}))

    def printed(cpus, kept):
        monkeypatch.setattr(check_values, "usable_cpus", lambda: cpus)
        monkeypatch.setattr(reader, "_KEPT_CASES", kept)
        return cli("check", tmp_path / "a.json", "-f", output_format, "--replay", "off").stdout

    alone = printed(1, 1000)
    assert "uncovered" in alone and "expectation" in alone and printed(3, 30) == alone
