"""Takes one pair of flags, or one barrier, at a time out of the example operators.

A queue's EnQue and DeQue are such a pair, and so are its FreeTensor and the next AllocTensor.
"""

import shutil
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest

from tests.standin.order.interleavings import Access, Op, flag_pair, races
from tilecalc.native.operator import Operator
from tilecalc.spec.launch import BuildOptions, Launch

ROOT = Path(__file__).resolve().parents[3]
ALONE = {"inputs": ["64:fp16", "64:fp16"], "results": ["64:fp16"], "block_dim": 1}
# Each has at least three tiles, so that every buffer is used again.
EXAMPLES = {
    "add_kernel.cpp": ("add_kernel.cpp", ALONE),
    "scaled_add": ("scaled_add/op_kernel/scaled_add.cpp", {"shape": "2000", "dtype": "bf16", "cores": 1, "ub": 16384}),
    "softmax": ("softmax/op_kernel/row_softmax.cpp", {"shape": "3x40", "cores": 1}),
}


def read_events(path):
    """Each event as the search's ops, which are named by their source line."""
    for event in path.read_text().split("\n")[1:]:
        kind, source, target, *numbers = event.split()
        flag_id, line, *spans = map(int, numbers)
        if kind == "call":
            accesses = tuple(_access(*spans[at : at + 6]) for at in range(0, len(spans), 6))
            own_flags = flag_pair(source, target) if source != target else []
            yield [Op("call", source, name=line, accesses=accesses), *own_flags]
        elif kind == "barrier":
            yield [Op("barrier-all", "S", name=line) if source == "ALL" else Op("barrier", source, name=line)]
        else:
            yield [Op(kind, source if kind == "set" else target, name=line, flags=((source, target, flag_id),))]


def _access(memory, writes, offset, length, count, stride):
    touched = frozenset(offset + run * stride + byte for run in range(count) for byte in range(length))
    return Access(str(memory), touched, "write" if writes else "read")


def removable(events):
    """The numbers of the events that go if one pair of lines, or one barrier's line, goes."""
    groups, open_sets = defaultdict(list), {}
    for number, (op, *_) in enumerate(events):
        if op.kind == "set":
            open_sets[op.flags] = number
        elif op.kind == "wait":
            first = open_sets.pop(op.flags)
            groups[op.flags[0][:2], events[first][0].name, op.name] += [first, number]
        elif op.kind == "barrier":
            groups[op.name].append(number)
    return groups.values()


@pytest.mark.slow
@pytest.mark.parametrize("example", EXAMPLES)
def test_a_removal_is_caught_exactly_when_it_matters(example, tmp_path):
    source, keys = EXAMPLES[example]
    copy = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    with (copy / source).open("a") as kernel:
        kernel.write(f'#define RECORDER_FOLDER "{tmp_path}"\n')
        kernel.write(f'#include "{Path(__file__).resolve().with_name("recorder.h")}"\n')
    if keys is ALONE:
        np.array([64, 64, 16], np.int64).tofile(tmp_path / "tiling.bin")
        keys = keys | {"tiling": tmp_path / "tiling.bin"}
    operator = Operator(copy / example, BuildOptions((ROOT / "tilecalc/standin/runtime",)))

    def reported(auto_sync, removed):
        (tmp_path / "removed").write_text(" ".join(map(str, removed)))
        report = operator.judge(Launch(auto_sync=auto_sync, **keys)).report()
        return {(each.related[1], each.line) for each in report.findings if each.code == "race"}

    assert not reported(False, [])
    events = list(read_events(tmp_path / "events"))
    verdicts = Counter()
    for removed in removable(events):
        program = [op for number, ops in enumerate(events) if number not in removed for op in ops]
        for auto_sync in (False, True):
            expected, hangs = races(program, auto_sync)
            found = reported(auto_sync, removed)
            assert not hangs and found <= expected and bool(found) == bool(expected), [events[at] for at in removed]
            verdicts["caught" if found else "harmless"] += 1
    print(example, dict(verdicts))
    assert verdicts["caught"] >= 4 and verdicts["harmless"] >= 1, verdicts
