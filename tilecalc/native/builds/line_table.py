"""Which of the user's lines a kernel's runs reached, from the basic blocks that they report.

The machine code tells where each block starts and ends, and the debug information tells its lines. An optimiser moves
arithmetic out of its branch, but neither a call nor a test. So where a line has such, only those count.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tilecalc.files import source_line
from tilecalc.native.builds.cache import code_digest, digest, remembered
from tilecalc.native.builds.symbols import BYTES_PER_BIT, FileLine, binutil, users_lines

_INSTRUCTION = re.compile(r"^ *([0-9a-f]+):\t(?:(?:addr32|notrack|bnd|repz) )*(\S+)(.*)", re.MULTILINE)
_FUNCTION = re.compile(r"^([0-9a-f]+) <(.*)>:$", re.MULTILINE)
_TARGET = re.compile(r"[^*#]*?\b([0-9a-f]+) <")
# Of x86-64 and of AArch64.
_CALLS = frozenset(("call", "callq", "bl", "blr"))
_LEAVES = frozenset(("jmp", "jmpq", "ret", "retq", "ud2", "b", "br", "brk"))
_BRANCHES = ("j", "b.", "cbz", "cbnz", "tbz", "tbnz")
_HOOK = re.compile("<__tsan_|<__wrap___ubsan_")
_TRACE, _TILING_KEY = "<__sanitizer_cov_trace_pc", "<_ZN8tilecalc10tiling_keyEv"
_RETHROWS = re.compile("<(_Unwind_Resume|__clang_call_terminate)")
# They run while the library is loaded, which no run reports.
_INITIALISERS = ("_GLOBAL__sub_", "_sub_I_", "__cxx_global_", "_Z41__static_init")


class _Instruction(NamedTuple):
    address: int
    name: str
    operands: str
    starts_function: bool = False

    @property
    def is_trace(self) -> bool:
        return self.name in _CALLS and _TRACE in self.operands

    @property
    def is_own_call(self) -> bool:
        return self.name in _CALLS and _TRACE not in self.operands and not _HOOK.search(self.operands)

    @property
    def ends_block(self) -> bool:
        return self.name in _LEAVES or self.name.startswith(_BRANCHES)

    @property
    def stays_in_place(self) -> bool:
        return self.is_own_call or (self.ends_block and self.name not in _LEAVES)

    @property
    def target(self) -> int | None:
        found = (self.ends_block or self.is_own_call) and _TARGET.match(self.operands)
        return int(found[1], 16) if found else None


class _Block(NamedTuple):
    # None for one that the compiler made after it had put in the reports.
    bit: int | None
    # The blocks that it may go on to, and those that it calls.
    successors: list[int]
    callees: list[int]
    # Places in the table's list of lines.
    lines: list[int]
    tests_key: bool


class LineTable:
    def __init__(self, library: Path) -> None:
        key = digest(code_digest("native/builds/line_table.py", "native/builds/symbols.py"), str(library))
        lines, blocks = remembered(key, lambda: _read(library))
        self._lines: list[FileLine] = [(file, line) for file, line in lines]
        self._blocks = [_Block(*each) for each in blocks]

    def lines(self, reached: int, with_other_keys: bool = True) -> dict[FileLine, bool]:
        """Each line that has code, and whether it ran. `with_other_keys` keeps the branches of keys that never ran."""
        blocks = self._blocks
        reporting = {at for at, block in enumerate(blocks) if block.bit is not None}
        ran = {at for at in reporting if reached >> (blocks[at].bit or 0) & 1}
        # A block that does not report may have run. It keeps a line from being called unreached, and no more.
        may_have_run = self._onward(ran, within=set(range(len(blocks))) - reporting, calls=False)
        counted = reporting if with_other_keys else reporting - self._behind_keys(may_have_run)
        sure, possible = self._lines_of(ran), self._lines_of(may_have_run)
        return {self._lines[at]: at in sure for at in self._lines_of(counted) - (possible - sure)}

    def _lines_of(self, blocks: Iterable[int]) -> set[int]:
        return {line for at in blocks for line in self._blocks[at].lines}

    def _behind_keys(self, ran: set[int]) -> set[int]:
        others = set(range(len(self._blocks))) - ran
        tests = {at for at in ran if self._blocks[at].tests_key}
        return self._onward(tests, others, calls=True) - self._onward(ran - tests, others, calls=True) - ran

    def _onward(self, starts: set[int], within: set[int], calls: bool) -> set[int]:
        found, waiting = set(starts), list(starts)
        while waiting:
            block = self._blocks[waiting.pop()]
            new = within.intersection(block.successors + block.callees * calls) - found
            found |= new
            waiting += new
        return found


def _read(library: Path) -> tuple[list[FileLine], list[_Block]]:
    listing = binutil("objdump", "--disassemble", "--section=.text", "--no-show-raw-insn", library)
    parts = _FUNCTION.split(listing)
    runs: list[list[_Instruction]] = []
    for name, text in zip(parts[2::3], parts[3::3], strict=True):
        if _TRACE in text and not name.startswith(_INITIALISERS):
            first, *others = (_Instruction(int(at, 16), *rest) for at, *rest in _INSTRUCTION.findall(text))
            runs += _straight_runs([first._replace(starts_function=True), *others])
    starts = [run[0].address for run in runs]

    def blocks_at(instructions: Iterable[_Instruction]) -> list[int]:
        targets = {target for each in instructions if (target := each.target) is not None}
        return [at for target in targets if starts[(at := bisect_left(starts, target)) : at + 1] == [target]]

    successors = [
        blocks_at(run[-1:] * run[-1].ends_block) + [at + 1] * (run[-1].name not in _LEAVES)
        for at, run in enumerate(runs)
    ]
    cleanups = _cleanups(runs, successors)
    addresses = [each.address for at, run in enumerate(runs) if at not in cleanups for each in run]
    by_address = dict(zip(addresses, users_lines(library, addresses), strict=False))
    lines, lines_of_runs = _lines_of_runs(runs, by_address)
    blocks = []
    for at, run in enumerate(runs):
        following = runs[at + 1][:1] if at + 1 < len(runs) else []
        returns = (after.address for each, after in pairwise([*run, *following]) if each.is_trace)
        bit = next((address // BYTES_PER_BIT for address in returns), None)
        callees = blocks_at(each for each in run if each.is_own_call)
        # One call may serve a chain of tests, and a macro may hide the test.
        tests_key = any(_TILING_KEY in each.operands for each in run) or any(
            "TILING_KEY_" in source_line(*line) for line in by_address.get(run[-1].address, ())[: run[-1].ends_block]
        )
        blocks.append(_Block(bit, successors[at], callees, lines_of_runs[at], tests_key))
    return lines, blocks


def _cleanups(runs: list[list[_Instruction]], successors: list[list[int]]) -> set[int]:
    """The blocks that only an exception leads through. A device has none."""
    found: set[int] = set()
    new = {at for at, run in enumerate(runs) if any(_RETHROWS.search(each.operands) for each in run)}
    while new:
        found |= new
        new = {at for at, onward in enumerate(successors) if onward and found.issuperset(onward)} - found
    return found


def _straight_runs(code: list[_Instruction]) -> Iterator[list[_Instruction]]:
    """A function, cut where a branch leaves or arrives. Each part reports at most once."""
    targets = {each.target for each in code if each.ends_block}
    run: list[_Instruction] = []
    reports = False
    for each in code:
        if run and (run[-1].ends_block or each.address in targets or (reports and each.is_trace)):
            yield run
            run, reports = [], False
        run.append(each)
        reports = reports or each.is_trace
    yield run


def _lines_of_runs(
    runs: Sequence[Sequence[_Instruction]], by_address: Mapping[int, list[FileLine]]
) -> tuple[list[FileLine], list[list[int]]]:
    def lines_of(instructions: Iterable[_Instruction]) -> set[FileLine]:
        return {line for each in instructions for line in by_address.get(each.address, ())}

    sure = [lines_of(each for each in run if each.stays_in_place) for run in runs]
    # An inlined function has no code for its first and last line, and a branch that comes last has no jump.
    frames = lines_of(each for run in runs for each in run if each.starts_function or each.name.startswith("ret"))
    settled = frames.union(*sure)
    others = (lines_of(each for each in run if each.name not in _LEAVES) - settled for run in runs)
    of_runs = list(map(set.union, sure, others))
    places = {line: at for at, line in enumerate(sorted(set[FileLine]().union(*of_runs)))}
    return list(places), [sorted(map(places.__getitem__, lines)) for lines in of_runs]
