"""A brute-force search of every order in which the pipes of a few cores can run a program.

It shares nothing with the check: it has no clocks, and it compares sets of bytes.
"""

from collections import Counter
from dataclasses import dataclass
from itertools import combinations

PIPES = ("S", "V", "MTE2", "MTE3")


@dataclass(frozen=True)
class Access:
    memory: str
    bytes: frozenset
    use: str  # read, write or atomic


@dataclass(frozen=True)
class Op:
    """`call` and `set` begin in their pipe's order and end later. `wait` and `barrier` block their pipe.

    A wait is for the next set of each of its `flags`. A barrier of all pipes blocks S, which hands out all later work.
    """

    kind: str  # call, set, wait, barrier or barrier-all
    pipe: str
    core: int = 0
    name: object = None
    accesses: tuple = ()
    flags: tuple = ()


def flag_pair(source, target, core=0, flag_id="compiler"):
    flags = ((core, source, target, flag_id),)
    return [Op("set", source, core, flags=flags), Op("wait", target, core, flags=flags)]


def conflict(first, second):
    return any(
        a.memory == b.memory and (a.use != b.use or a.use == "write") and not a.bytes.isdisjoint(b.bytes)
        for a in first.accesses
        for b in second.accesses
    )


def _bits(indices):
    return sum(1 << index for index in indices)


def _conditions(program):
    """For each op: the ops that must have begun before it begins, and those that must have ended before it ends."""
    sets = {}
    for index, op in enumerate(program):
        if op.kind == "set":
            sets.setdefault(op.flags[0], []).append(index)
    waits = Counter()
    never = len(program)
    for index, op in enumerate(program):
        earlier = [at for at in range(index) if program[at].core == op.core]
        after_begin = [at for at in earlier if program[at].pipe in (op.pipe, "S")]
        after_end = []
        if op.kind in ("set", "barrier"):
            after_end = [at for at in earlier if program[at].pipe == op.pipe]
        elif op.kind == "barrier-all":
            after_end = earlier
        elif op.kind == "wait":
            for flag in op.flags:
                raised = sets.get(flag, [])[waits[op.core, flag] :]
                after_end.append(raised[0] if raised else never)
                waits[op.core, flag] += 1
        yield _bits(after_begin), _bits(set(after_end))


def search(program):
    """The pairs of conflicting calls that can be under way at once, as indices, and whether the program hangs.

    To begin early only adds to what is under way, so each state begins all that it can. It then tries every call as
    the next to end.
    """
    conditions = list(_conditions(program))
    together, seen, hangs = set(), set(), False
    pending = [(0, 0)]
    while pending:
        begun, ended = _settle(program, conditions, *pending.pop())
        if ended in seen:
            continue
        seen.add(ended)
        running = [at for at, op in enumerate(program) if op.kind == "call" and (begun & ~ended) >> at & 1]
        together.update(combinations(running, 2))
        pending += [(begun, ended | 1 << at) for at in running]
        hangs |= not running and ended != _bits(range(len(program)))
    return {(a, b) for a, b in together if _is_race(program[a], program[b])}, hangs


def _is_race(first, second):
    """Only the scalar pipe keeps its own calls in order."""
    return conflict(first, second) and not (first.core == second.core and first.pipe == second.pipe == "S")


def _settle(program, conditions, begun, ended):
    before = None
    while before != (begun, ended):
        before = begun, ended
        for index, (op, (after_begin, after_end)) in enumerate(zip(program, conditions, strict=True)):
            if ended >> index & 1 or after_begin & ~begun:
                continue
            if op.kind in ("call", "set"):
                begun |= 1 << index
            if op.kind != "call" and not after_end & ~ended:
                begun |= 1 << index
                ended |= 1 << index
    return begun, ended


def with_compiler_flags(program):
    """Adds the pair that auto-sync puts before a scalar access which would otherwise race with another pipe."""
    result = []
    for op in program:
        if op.kind == "call" and op.pipe == "S":
            for pipe in PIPES[1:]:
                if not any(old.core == op.core and old.pipe == pipe and conflict(old, op) for old in result):
                    continue
                own = [old for old in result if old.core == op.core]
                if any(b == len(own) and own[a].pipe == pipe for a, b in search([*own, op])[0]):
                    result += flag_pair(pipe, "S", op.core)
        result.append(op)
    return result


def races(program, auto_sync):
    """The races as pairs of names, and whether the program hangs."""
    if auto_sync:
        program = with_compiler_flags(program)
    pairs, hangs = search(program)
    found = set()
    for a, b in ((program[a], program[b]) for a, b in pairs):
        if not (auto_sync and a.core == b.core and (a.pipe == "S" or a.pipe == b.pipe == "V")):
            found.add((a.name, b.name))
    return found, hangs
