"""The race check against a brute-force search, on small seeded programs.

The search tries every interleaving. A program has a race if some read, or the memory at the end, can differ.
"""

import random
from functools import cache

import numpy as np

from tests.standin.harness import run
from tilecalc.rules.target import TARGETS

PROGRAM = """
// Three threads have a script of (action, place, value). Two of them share a warp.
__simt_vf__ void follow(const int* scripts, int length, int* words, int* seen) {
    const int actor = threadIdx.x == 0 ? 0 : threadIdx.x == 5 ? 1 : threadIdx.x == 33 ? 2 : -1;
    volatile int* shared = words;
    for (int at = 0; at < length; ++at) {
        const int* step = scripts + 3 * (length * (actor < 0 ? 0 : actor) + at);
        if (step[0] == 4) asc_syncthreads();
        if (step[0] == 5) asc_activemask();
        if (actor < 0) continue;
        if (step[0] == 1) seen[actor] += shared[step[1]];
        if (step[0] == 2) shared[step[1]] = step[2];
        if (step[0] == 3) asc_atomic_add(words + step[1], step[2]);
        if (step[0] == 6) reinterpret_cast<volatile uint8_t*>(words + step[1])[1] = step[2];
    }
}
void kernel(uint8_t** tensors, const int64_t* numbers) {
    asc_vf_call<follow>(dim3(34), (const int*)tensors[0], (int)numbers[0], (int*)tensors[1], (int*)tensors[2]);
}
"""
NOTHING, READ, WRITE, ADD, BARRIER, WARP_CALL, WRITE_BYTE = range(7)
WARPS = ((0, 1), (2,))
PLACES = 3


def random_scripts(rng):
    """Every write has a value of its own, or else all writes of a place have one value and nothing adds to it."""
    values = iter(range(1, 100))
    agree = rng.random() < 0.4
    scripts = [[], [], []]
    for _ in range(rng.randint(2, 5)):
        together = rng.choice([BARRIER, WARP_CALL, None, None, None])
        for script in scripts:
            action = together or rng.choice([NOTHING, NOTHING, READ, READ, WRITE, *[ADD, WRITE_BYTE] * (not agree)])
            place = rng.randrange(PLACES)
            value = place if agree else next(values)
            script.append((action, place, value * 257 if action == ADD else value))
    return scripts


def outcomes(scripts):
    """Each is the final memory and what each read gave."""

    @cache
    def onward(positions, memory):
        found = set()
        for thread, position in enumerate(positions):
            if position == len(scripts[thread]):
                continue
            action, place, value = scripts[thread][position]
            group = (thread,)
            if action in (BARRIER, WARP_CALL):
                group = range(3) if action == BARRIER else next(warp for warp in WARPS if thread in warp)
                if any(positions[each] != position for each in group):
                    continue
            old = memory[place]
            new = {WRITE: value, ADD: old + value, WRITE_BYTE: old & ~0xFF00 | value << 8}.get(action, old)
            read = frozenset({(thread, position, old)} if action == READ else ())
            later = tuple(each + (at in group) for at, each in enumerate(positions))
            found |= {(end, reads | read) for end, reads in onward(later, (*memory[:place], new, *memory[place + 1 :]))}
        return found or {(memory, frozenset())}

    return onward((0, 0, 0), (0,) * PLACES)


def is_hidden_later(scripts):
    """Whether a prefix has several outcomes. A later write may cover the value of a race that still happened."""
    return any(len(outcomes([each[:length] for each in scripts])) > 1 for length in range(1, len(scripts[0]) + 1))


def test_the_race_check_agrees_with_a_search():
    rng = random.Random(24)
    verdicts = []
    for seed in range(250):
        scripts = random_scripts(rng)
        outputs = [np.zeros(PLACES, np.int32), np.zeros(3, np.int32)]
        inputs = [np.array(scripts, np.int32)]
        result = run(PROGRAM, inputs, outputs, [len(scripts[0])], target=TARGETS["3510"], thread_seed=seed)
        has_race = is_hidden_later(scripts)
        assert result.codes == ({"race"} if has_race else set()), scripts
        if not has_race:
            [(memory, _)] = outcomes(scripts)
            assert tuple(result.outputs[0]) == memory
        verdicts.append(has_race)
    assert 60 < sum(verdicts) < 190
