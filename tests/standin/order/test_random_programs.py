"""The check against a brute-force search of the interleavings, on seeded random programs."""

import random
from collections import Counter

import pytest

from tests.standin.order.interleavings import PIPES, conflict, races
from tests.standin.order.programs import Step, as_ops, reported_races, run


def random_call(rng, core, ub_blocks, gm_blocks):
    kind = rng.choice(("load", "load", "store", "store", "atomic", "vector", "vector", "get", "set", "get-global"))
    ub, gm = rng.randrange(ub_blocks), rng.randrange(gm_blocks)
    shape = (rng.randint(1, 2), rng.randint(1, 2), rng.randint(0, 2), rng.randint(0, 2))
    if kind == "vector":
        return Step(kind, (ub, rng.randrange(ub_blocks), 1), core)
    if kind in ("get", "set", "get-global"):
        return Step(kind, (8 * (gm if kind == "get-global" else ub) + rng.randint(0, 1),), core)
    return Step(kind, ((ub, gm) if kind == "load" else (gm, ub)) + shape, core)


def add_order(rng, steps, earlier, later, first, last):
    """Puts a barrier or a pair of flags at a random place between two steps."""
    core = steps[0].core
    start, stop = sorted(rng.randint(first + 1, last) for _ in range(2))
    if earlier == later or rng.random() < 0.05:
        steps.insert(stop, Step("barrier", (earlier if earlier == later != "S" else "ALL",), core))
        return
    flag = (earlier, later, rng.randint(0, 1))
    steps.insert(stop, Step("wait-flag", flag, core))
    steps.insert(start, Step("set-flag", flag, core))


def one_core(rng, auto_sync, calls, core=0, ub_blocks=5, gm_blocks=12, mends=30):
    """Random calls, with random order between them, and more until most of their races are gone."""
    steps = [random_call(rng, core, ub_blocks, gm_blocks) for _ in range(calls)]
    for _ in range(rng.randint(0, 4)):
        add_order(rng, steps, rng.choice(PIPES), rng.choice(PIPES), 0, len(steps))
    for _ in range(mends):
        ops = as_ops(steps)
        found = sorted(races(ops, auto_sync)[0])
        if not found:
            break
        first, last = (line - 1 for line in rng.choice(found))
        add_order(rng, steps, ops[first].pipe, ops[last].pipe, first, last)
    return steps


def spoil(rng, steps):
    """Takes out a step that orders, or both halves of a pair, or swaps two steps."""
    ordering = [at for at, step in enumerate(steps) if step.kind in ("wait-flag", "barrier")]
    how = rng.choice(("nothing", "pair", "pair", "swap", "any"))
    if how == "pair" and ordering:
        at = rng.choice(ordering)
        gone = steps.pop(at)
        if gone.kind == "wait-flag":
            del steps[max(place for place in range(at) if steps[place] == gone._replace(kind="set-flag"))]
    elif how == "swap":
        at = rng.randrange(len(steps) - 1)
        steps[at : at + 2] = steps[at + 1], steps[at]
    elif how == "any":
        del steps[rng.randrange(len(steps))]


def compare(steps, cores, auto_sync):
    """Asserts that the two agree, and gives the verdict."""
    ops = as_ops(steps, cores)
    expected, hangs = races(ops, auto_sync)
    recording = run(steps, cores, auto_sync=auto_sync)
    listing = "\n".join(f"{line}: {step}" for line, step in enumerate(steps, 1))
    if recording.status == "not-modelled":
        assert "WaitFlag" in recording.answer.reason, listing
        return "not modelled"
    assert (recording.status == "stopped") == hangs, listing
    if hangs:
        assert any(each.code == "deadlock" and each.severity == "error" for each in recording.findings), listing
        return "deadlock"
    reported = reported_races(recording)
    assert reported <= expected, listing
    # After a race within a core, the check goes on as if it were mended. That can hide later races.
    assert bool(reported) == bool(expected), listing
    if all(steps[a - 1].core != steps[b - 1].core for a, b in expected):
        assert reported == expected, listing
    return "race" if expected else "ordered"


@pytest.mark.parametrize("auto_sync", [False, True])
def test_one_core(auto_sync):
    rng = random.Random(auto_sync)
    verdicts = Counter()
    for _ in range(300):
        steps = one_core(rng, auto_sync, rng.randint(2, 6))
        spoil(rng, steps)
        verdicts[compare(steps, 1, auto_sync)] += 1
    assert min(verdicts["race"], verdicts["ordered"]) >= 30 and verdicts["deadlock"] >= 3, verdicts
    assert verdicts["not modelled"] <= 4, verdicts


def test_waits_that_come_before_their_sets():
    rng = random.Random(2)
    verdicts = Counter()
    for _ in range(200):
        steps = one_core(rng, False, rng.randint(2, 5), ub_blocks=12, gm_blocks=30)
        for _ in range(rng.randint(1, 3)):
            flag = (*rng.sample(PIPES[1:], 2), 2)
            for kind in ("set-flag", "wait-flag"):
                steps.insert(rng.randint(0, len(steps)), Step(kind, flag))
        if rng.random() < 0.5:
            steps.insert(rng.randint(0, len(steps)), random_call(rng, 0, 6, 12))
        verdict = compare(steps, 1, False)
        if verdict == "not modelled":
            calls = [op for op in as_ops(steps) if op.kind == "call"]
            assert any(conflict(a, b) for a in calls for b in calls if a.pipe != b.pipe)
        verdicts[verdict] += 1
    assert min(verdicts["race"], verdicts["ordered"], verdicts["deadlock"]) >= 10, verdicts
    assert verdicts["not modelled"] <= 10, verdicts


def several_cores(rng, cores):
    programs = [one_core(rng, False, rng.randint(1, 3), core, ub_blocks=30, gm_blocks=8) for core in range(cores)]

    def insert(core, *steps):
        places = sorted(rng.randint(0, len(programs[core])) for _ in steps)
        for place, (kind, arguments) in reversed(list(zip(places, steps, strict=True))):
            programs[core].insert(place, Step(kind, arguments, core))

    for event in range(rng.randint(0, 3)):
        how = rng.choice(("sync-all", "cross", "pair", "pair"))
        if how == "pair":
            sender, receiver = rng.sample(range(cores), 2)
            insert(sender, ("core-set", (sender, event)))
            insert(receiver, ("core-wait", (sender, event)))
        for core in range(cores if rng.random() < 0.9 else cores - 1):
            if how == "sync-all":
                insert(core, ("sync-all", ()))
            elif how == "cross":
                insert(core, ("cross-set", (rng.choice(PIPES[1:]), event)), ("cross-wait", (event,)))
    return [step for program in programs for step in program]


def test_several_cores():
    rng = random.Random(3)
    verdicts = Counter()
    for _ in range(200):
        cores = rng.randint(2, 3)
        verdicts[compare(several_cores(rng, cores), cores, False)] += 1
    assert min(verdicts["race"], verdicts["ordered"], verdicts["deadlock"]) >= 15, verdicts
    assert not verdicts["not modelled"]
