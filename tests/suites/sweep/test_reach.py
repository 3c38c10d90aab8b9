"""A sweep goes down to empty tensors, and up as far as the struct's widest length."""

import json
import shlex
import sys

import pytest

HOST = """
import math, sys
for line in sys.stdin:
    _, cores, _, shape, _ = line.split()
    total = 1 if shape == "scalar" else math.prod(map(int, shape.split("x")))
    seen = {seen}
    share = -(-seen // int(cores))
    print(-(-seen // share) if {guard} else 1, total, share, 1024, flush=True)
"""
MIXED = {"fields": ["totalNum:uint64", "blockFactor:uint32", "ubFactor:uint32"]}


@pytest.fixture
def sweep(cli, tmp_path):
    def run(*flags, seen="total", guard="seen"):
        (tmp_path / "host.py").write_text(HOST.format(seen=seen, guard=guard))
        (tmp_path / "struct.json").write_text(json.dumps(MIXED))
        host = shlex.join([sys.executable, "-S", str(tmp_path / "host.py")])
        case = ("--scheme", "block-factor", "--dtype", "fp16", "--struct", tmp_path / "struct.json", "--replay", "off")
        return cli("sweep", *case, "--host-cmd", host, "--cases", 200, *flags)

    return run


def test_a_right_host_passes_and_the_ok_says_what_it_assumed(sweep):
    result = sweep()
    assert result.exit_code == 0 and "`tilecalc run DIR`" in " ".join(result.stdout.split())


def test_a_host_that_truncates_at_32_bits_is_caught(sweep):
    failures = json.loads(sweep("-f", "json", seen="total % 2**32").stdout)["failures"]
    assert [(each["code"], each["case"]["shape"]) for each in failures] == [("uncovered", [2**32])]


def test_a_host_that_divides_by_an_empty_tensors_size_is_caught(sweep):
    failures = json.loads(sweep("-f", "json", guard="True").stdout)["failures"]
    assert [(each["code"], each["case"]["shape"]) for each in failures] == [("host-failed", [0])]
