"""`tilecalc run` and `tilecalc sweep` as whole processes, against the bare imports and plain numpy."""

import shlex
import shutil
import sys
from collections.abc import Callable
from itertools import count
from pathlib import Path

from benchmarks.speed import BARE_IMPORTS

_EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
_EXAMPLE = _EXAMPLES / "scaled_add"
_SMALL_CALLS = Path(__file__).resolve().with_name("small_calls")
_PLAIN_NUMPY = """
import numpy as np
rng = np.random.default_rng(0)
x, y = rng.random((4096, 4096), np.float32), rng.random((4096, 4096), np.float32)
assert np.array_equal(x + y, x + y)
"""
_EDITED, _EDITED_REGISTERS = "edited kernel", "edited register-level kernel"
SWEEP = "sweep"
HUGE = "4.4e9 elements"

# What is measured, its command, the command that it is held against, and the bound on their ratio.
RATIOS = [
    ("`run` of 1,000 elements after an edit to the kernel", _EDITED, "bare imports", 15),
    ("the same with nothing changed", "unchanged", "bare imports", 2),
    ("a 4096x4096 float32 add, checked as elementwise", "elementwise", "plain numpy", 6),
    ("the same against `--op add`", "golden", "plain numpy", 6),
    ("the same add of 4.4e9 elements, addresses only", HUGE, "bare imports", 10),
    ("a register-level 4096x4096 float32 add on the 950", "registers", "plain numpy", 6),
    ("1,000 elements of it after an edit to the kernel", _EDITED_REGISTERS, "bare imports", 15),
    ("a SIMT copy of 1e7 elements on the 950", "threads", "bare imports", 10),
    ("a scalar running sum of 1e7 elements", "running sum", "bare imports", 6),
    ("a row norm of 400000x16, one row at a time", "row norm", "bare imports", 8),
    ("`examples/softmax` at 1000000x16", "softmax", "bare imports", 20),
    ("a default `sweep`: 300 cases in three dtypes", SWEEP, "bare imports", 10),
    ("`tune` of 100 candidates at 1e6 elements", "tune", "bare imports", 15),
]


def commands(folder: Path) -> tuple[dict[str, list[str]], Callable[[str], None]]:
    """The commands by name, and what to call before each is run."""
    operator = shutil.copytree(_EXAMPLE, folder / _EXAMPLE.name)
    register_add = shutil.copytree(_EXAMPLES / "register_add", folder / "register_add")
    edited, edits = {_EDITED: operator, _EDITED_REGISTERS: register_add}, count()

    def prepare(name: str) -> None:
        if copy := edited.get(name):
            with (copy / "op_kernel" / f"{copy.name}.cpp").open("a") as kernel:
                kernel.write(f"int edit{next(edits)};\n")

    arguments = {
        _EDITED: (operator, "--shape 1000"),
        "unchanged": (operator, "--shape 1000"),
        "elementwise": (operator, "--shape 4096x4096"),
        "golden": (operator, "--shape 4096x4096 --op add"),
        HUGE: (operator, "--shape 4400000000"),
        "registers": (_EXAMPLES / "register_add", "--shape 4096x4096"),
        _EDITED_REGISTERS: (register_add, "--shape 1000"),
        "threads": (_SMALL_CALLS / "thread_copy", "--shape 10000000"),
        "running sum": (_SMALL_CALLS / "running_sum", "--shape 10000000"),
        "row norm": (_SMALL_CALLS / "row_norm", "--shape 400000x16"),
        "softmax": (_EXAMPLES / "softmax", "--shape 1000000x16"),
    }
    run = [sys.executable, "-m", "tilecalc", "run", "--dtype", "float32"]
    scripts = {"bare imports": BARE_IMPORTS, "plain numpy": _PLAIN_NUMPY}
    return {
        **{name: [sys.executable, "-c", script] for name, script in scripts.items()},
        **{name: [*run, str(path), *shlex.split(text)] for name, (path, text) in arguments.items()},
        SWEEP: [sys.executable, "-m", "tilecalc", "sweep", str(_EXAMPLE)],
        "tune": [sys.executable, "-m", "tilecalc", "tune", str(_EXAMPLE), "--shape=1000000", "--set=tile=96..9600/96"],
    }, prepare
