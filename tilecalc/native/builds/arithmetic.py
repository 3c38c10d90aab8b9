"""The arithmetic of the user's own lines in each basic block of a kernel, read from its machine code.

Moves are left out: the calls of our hooks force most of them, and a device has registers to spare.
"""

import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.builds.cache import code_digest, digest, remembered
from tilecalc.native.builds.symbols import BYTES_PER_BIT, binutil
from tilecalc.native.paths import is_template_file, is_users_file
from tilecalc.timing.chip import Operation

_ENTRY = re.compile(r"^(?: +([0-9a-f]+):\t(?:(?:addr32|notrack|bnd) )*(\S+)(.*)|(\S.*):(\d+)(?: \(disc.*)?)$", re.M)
# Of x86-64 and of AArch64. The first that matches counts. A comparison of integers goes with its branch.
_OPERATIONS: dict[Operation | None, str] = {
    None: "mov|push|pop|nop|ret|jmp|call|xchg|pxor|cl|cq|cw|endbr|test|cmp.?$|ld|st|fmov|adrp|tst|cmn|b$|bl|br",
    "branch": r"j|b\.|cbn?z|tbn?z",
    "division": "[isuf]?div|f?sqrt",
    "float": r"cvt|\w+s[sd]$|f|[su]cvtf",
    "multiplication": "[isu]?mul|[su]?madd|[su]?msub",
    "integer": "",
}
_BOUNDS_REPORT = "__ubsan_handle_out_of_bounds"
_JUMP_OR_CALL = re.compile(r"j|call|ret|b$|b\.|bl|br|cbn?z|tbn?z")
_OF_THE_FRAME = re.compile(r"%r[si]p|\bsp\b")


class Arithmetic(NamedTuple):
    # Of the block. See child/blocks.h.
    bit: int
    file: str
    line: int
    operation: Operation
    times: int


@lru_cache(maxsize=16)
def arithmetic_of(library: Path) -> tuple[Arithmetic, ...]:
    """In the order of the bits."""
    key = digest(code_digest("native/builds/arithmetic.py"), str(library))
    files, entries = remembered(key, lambda: _read(library))
    return tuple(Arithmetic(bit, files[file], *rest) for bit, file, *rest in entries)


@lru_cache(maxsize=512)
def _operation(mnemonic: str) -> Operation | None:
    return next(operation for operation, pattern in _OPERATIONS.items() if re.match(pattern, mnemonic))


def _bounds_checks(entries: Sequence[tuple[str, ...]]) -> set[str]:
    """The addresses of the sanitizer's own code: each way to its report, and the branch that leads there."""
    code = [each[:3] for each in entries if each[0]]
    ways: set[str] = set()
    is_on_way = False
    for address, mnemonic, operands in reversed(code):
        is_on_way = _BOUNDS_REPORT in operands if _JUMP_OR_CALL.match(mnemonic) else is_on_way
        ways.update([address] * is_on_way)
    branches = (pair for pair in pairwise(code) if _operation(pair[0][1]) == "branch")
    return ways | {branch[0] for branch, after in branches if not ways.isdisjoint([after[0], *branch[2].split()])}


def _read(library: Path) -> tuple[list[str], list[tuple[int, int, int, Operation, int]]]:
    listing = binutil("objdump", "--disassemble", "--line-numbers", "--section=.text", "--no-show-raw-insn", library)
    files: dict[str, int] = {}
    counts: Counter[tuple[int, int, int, Operation]] = Counter()
    bit, place, starts_block = None, None, False
    entries = _ENTRY.findall(listing)
    checks = _bounds_checks(entries) if _BOUNDS_REPORT in listing else set()
    for address, mnemonic, operands, file, line in entries:
        if file:
            is_own = is_users_file(file) and not is_template_file(file)
            place = (files.setdefault(file, len(files)), int(line)) if is_own else None
            continue
        if starts_block:
            bit = int(address, 16) // BYTES_PER_BIT
        starts_block = "<__sanitizer_cov_trace_pc" in operands
        operation = None if address in checks else _operation(mnemonic)
        if place and bit and operation and not (operation == "integer" and _OF_THE_FRAME.search(operands)):
            counts[(bit, *place, operation)] += 1
    return [*map(os.path.normpath, files)], [(*key, times) for key, times in counts.items()]
