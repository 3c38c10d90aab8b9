"""Cases with values in which several cores each run several steps, for every setting and tiling key.

A case grows until its run shows that it did so. The host is told of two cores, which keeps such a case small.
"""

from collections.abc import Generator, Iterator
from contextlib import suppress
from typing import NamedTuple

from tilecalc.limits import MAX_HELD_BYTES
from tilecalc.native.source.definition import HostAnswer
from tilecalc.results.operator_sweep import Verdict
from tilecalc.rules.arith import ceil_div
from tilecalc.suites.sweep.source.bench import Attempt, Result, Tried
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.coverage import DEEP_STEPS, Depth, Kind
from tilecalc.suites.sweep.source.state import DEEP_HELD_BYTES, LEAST_LIMIT_SECONDS, SweepState
from tilecalc.suites.sweep.source.survey import Ground

_FEW_CORES = 2
_MOST_RUNS = 4
_MOST_KINDS = 96
_MANY_UBS = 4

# It is sent the result of each attempt that it yields.
_Search = Generator[Attempt, Result, None]


def try_deep(state: SweepState, grounds: list[Ground]) -> None:
    """Call it after most ordinary cases, which show the keys and what their loops can do."""
    coverage = state.ledger.coverage
    tiles = {ground.starts[0].setting: ground.scale.tiles[0] for ground in grounds}
    firsts: dict[int, Kind] = {}
    for kind in coverage.by_kind:
        firsts.setdefault(kind.tiling_key, kind)

    def searches(kinds: list[Kind], held_bytes: int) -> list[_Search]:
        usual_tile = max(tiles.values(), default=1024)
        return [_Deepening(state, kind, tiles.get(kind.setting, usual_tile), held_bytes).search() for kind in kinds]

    _in_rounds(state, searches([*firsts.values()], MAX_HELD_BYTES), is_needed=True)
    _in_rounds(state, [_with_values(state, coverage.overall)], is_needed=True)
    _in_rounds(state, [_on_every_core(state, ground) for ground in grounds[:1]])
    others = [kind for kind in coverage.by_kind if kind not in firsts.values()]
    _in_rounds(state, searches(others[:_MOST_KINDS], DEEP_HELD_BYTES))


def _in_rounds(state: SweepState, searches: list[_Search], is_needed: bool = False) -> None:
    """A few searches at a time make their next attempts side by side."""
    for at in range(0, len(searches), 8):
        if state.seconds_left < 0 and not is_needed:
            return
        waiting = [(search, attempt) for search in searches[at : at + 8] if (attempt := next(search, None))]
        while waiting:
            answered, waiting = zip(waiting, state.bench.run([each for _, each in waiting]), strict=True), []
            for (search, _), result in answered:
                with suppress(StopIteration):
                    waiting.append((search, search.send(result)))


def _attempt(state: SweepState, case: SweptCase, held_bytes: int) -> Attempt:
    return Attempt(case, max(state.seconds_left / 2, 4 * LEAST_LIMIT_SECONDS), held_bytes)


def _entered(state: SweepState, case: SweptCase, held_bytes: int) -> Generator[Attempt, Result, Result]:
    result = yield _attempt(state, case, held_bytes)
    state.enter_new_or_repeated(case, result)
    return result


def _on_every_core(state: SweepState, ground: Ground) -> _Search:
    """One large case has values too, for what goes wrong only far into a tensor."""
    start, scale = ground.starts[0], ground.scale
    size = min(scale.cores * scale.tiles[0] * 9 // 4 + 3, start.form.most_elements)
    case = start.at(start.form.filled(size, scale.tiles[0] + 3))
    if case not in state.ledger.places and state.unless_shown_slow(case, DEEP_HELD_BYTES):
        yield from _entered(state, case, DEEP_HELD_BYTES)


def _with_values(state: SweepState, depth: Depth) -> _Search:
    """The last resort: a case that was deep without values is run again with them."""
    for lacking in (depth.lacking_cores, depth.lacking_steps):
        cases = [case for case, tried in lacking() if tried.is_judged and case.size_bytes <= MAX_HELD_BYTES]
        if cases:
            yield from _entered(state, min(cases, key=lambda case: case.size), MAX_HELD_BYTES)


class _Deepening(NamedTuple):
    state: SweepState
    kind: Kind
    # In elements.
    tile: int
    held_bytes: int

    @property
    def _depth(self) -> Depth:
        return self.state.ledger.coverage.by_kind[self.kind]

    def search(self) -> _Search:
        state = self.state
        if (seed := self._seed()) is None:
            return
        few = seed._replace(overrides=tuple((dict(seed.overrides) | {"cores": _FEW_CORES}).items()))
        has_few = state.chip.cores > _FEW_CORES and self._answer(few) is not None
        case: SweptCase | None = self._first(few if has_few else seed, _FEW_CORES if has_few else state.chip.cores)
        for _ in range(_MOST_RUNS):
            if case is None:
                return
            result = yield _attempt(state, case, self.held_bytes)
            if has_few and self._is_news(result):
                yield from self._on_own_chip(case, result, seed)
                return
            if has_few and isinstance(result, Tried) and result.report:
                # Its faults are known, and are better shown by a case on the real chip.
                state.ledger.coverage.add(case, result)
            else:
                state.enter_new_or_repeated(case, result)
            if not (isinstance(result, Tried) and result.is_judged and result.ok) or self._is_deep(result):
                return
            case = self._larger(case, 2 if max(result.steps) > 1 else 6)

    def _seed(self) -> SweptCase | None:
        """A small case that can grow. A length that is not whole blocks shows more."""
        has_failed = self.state.ledger.has_failed
        usable = [
            case
            for case, tried in self._depth.samples
            if case.lengths and case.size and tried.is_judged and (tried.ok or not has_failed)
        ]
        forms = [*dict.fromkeys(case.form for case in usable)]

        def rank(case: SweptCase) -> tuple[int, ...]:
            # A single row may never get a second core. Otherwise the first form is the operator's likeliest.
            fitness = case.size // (8 * self.tile), len(case.lengths) < 2, forms.index(case.form)
            return *fitness, bool(case.overrides), case.size % 8 == 0, case.size

        return min(usable, key=rank, default=None)

    def _first(self, case: SweptCase, cores: int) -> SweptCase:
        """With both rows and tiles of a row for three steps, since a run cannot tell one loop from the other."""
        tiles = self.tile * (4 * DEEP_STEPS + 1) // 4
        case = self._towards(case, len(case.lengths) - 1, tiles)
        case = self._larger(case, ceil_div(DEEP_STEPS * cores + 1, case.rows), slice(-1)) or case
        case = self._larger(case, ceil_div(tiles * cores, case.size)) or case
        wider: SweptCase | None = case
        while wider and (answer := self._answer(wider)) and self._depth.lacking_cores():
            if answer.block_dim > 1:
                return wider
            wider = self._larger(wider, 2)
        return case

    def _is_deep(self, tried: Tried) -> bool:
        """Reading and writing each take three steps, where any case has shown that they can."""
        known = [each.steps for _, each in self._depth.samples]
        wanted = (DEEP_STEPS * (max(steps) >= DEEP_STEPS) for steps in zip(*known, strict=True))
        has_steps = all(steps >= least for steps, least in zip(tried.steps, wanted, strict=True))
        has_cores = tried.cores > 1 or all(each.cores < 2 for _, each in self._depth.samples)
        return has_steps and has_cores and max(tried.steps) >= DEEP_STEPS

    def _is_news(self, result: Result) -> bool:
        """Whether it would change the sweep's report."""
        if not isinstance(result, Tried) or not result.report:
            return False
        ledger = self.state.ledger
        return not result.is_judged or not all(map(ledger.knows, ledger.faults(result.report)))

    def _on_own_chip(self, case: SweptCase, result: Result, seed: SweptCase) -> _Search:
        """An operator may not be meant for so few cores. Its fault there stands only if the chip's cannot be tried."""
        own = case._replace(overrides=seed.overrides)
        wide = self._replace(held_bytes=MAX_HELD_BYTES)._larger(own, ceil_div(self.state.chip.cores, _FEW_CORES))
        again = yield from _entered(self.state, wide or own, MAX_HELD_BYTES)
        is_settled = isinstance(again, Tried) and again.is_judged and (not again.ok or self._is_deep(again))
        if not is_settled and isinstance(result, Tried) and result.is_judged:
            self.state.enter_new_or_repeated(case, result)

    def _larger(self, case: SweptCase, factor: int, axes: slice = slice(None)) -> SweptCase | None:
        """About so many times as large, from the outermost axis on. None if it cannot grow."""
        grown = case
        for axis in range(len(case.lengths))[axes]:
            if 4 * grown.size < 3 * factor * case.size:
                grown = self._towards(grown, axis, ceil_div(grown.lengths[axis] * factor * case.size, grown.size))
        return grown if grown.size > case.size and factor > 1 else None

    def _towards(self, case: SweptCase, axis: int, wanted: int) -> SweptCase:
        """With the axis as near to that length as the tiling key, the form and the memory allow."""
        most_elements = min(case.form.most_elements, self.held_bytes * case.size // max(case.size_bytes, 1))
        for length in _lengths_down(wanted, case.lengths[axis]):
            longer = case.at(case.form.with_length(case.lengths, axis, length, most_elements))
            if longer.lengths[axis] <= case.lengths[axis]:
                break
            if self._answer(longer):
                return longer
        return case

    def _answer(self, case: SweptCase) -> HostAnswer | None:
        """None unless the host chooses this kind's key."""
        answer = self.state.bench.ask_host(case)
        return answer if isinstance(answer, HostAnswer) and answer.tiling_key == self.kind.tiling_key else None


def _lengths_down(wanted: int, now: int) -> Iterator[int]:
    """An odd one, and a multiple for a key that needs whole blocks. Then the same at half the length."""
    while wanted > now:
        yield from dict.fromkeys((wanted | 1, ceil_div(wanted, now) * now))
        wanted //= 2


def doubt_shallow_cases(state: SweepState) -> None:
    """A sweep is incomplete if only cases without values ran on several cores, or for three steps."""
    depth, keys = state.ledger.coverage.overall, state.keys
    gaps = {
        "The host can launch several cores, but no case ran on two": depth.lacking_cores(),
        "A core's loop can run three times, but no case did so": depth.lacking_steps(),
    }
    sentences = []
    for gap, samples in gaps.items():
        if not samples:
            continue
        case, tried = min(samples, key=lambda each: each.case.size)
        is_too_large = case.size_bytes > MAX_HELD_BYTES
        if is_too_large:
            is_users_limit = bool(keys.dims or keys.templates) and case.at(case.form.least).size_bytes > MAX_HELD_BYTES
            advice = (
                f"The smallest that does has {tried.elements:,} elements, which is too large to hold values. Give "
                "smaller shapes that do, with --shape or --input, or leave the large ones out with --max-elements."
            )
        else:
            is_users_limit = keys.limits_work
            advice = f"One with {tried.elements:,} elements does, but had no verdict. Give more time with --budget."
        if not is_users_limit:
            sentences.append(f"{gap} with its values checked. {advice}")
    if sentences:
        state.ledger.obstacles.setdefault(Verdict.INCOMPLETE, "\n".join(sentences))


def doubt_fixed_work(state: SweepState) -> None:
    """Numbers that stayed as they were may keep the kernel's work tiny, however large its tensors get."""
    samples, ub_bytes = state.ledger.coverage.overall.samples, state.chip.ub_bytes
    moved = max((tried.moved_bytes for _, tried in samples), default=0)
    if not state.limits or moved > ub_bytes or all(case.size < _MANY_UBS * ub_bytes for case, _ in samples):
        return
    whole = {each.name for each in state.launches.definition.attributes if "int" in each.kind}
    flags = [f"--attr {name}=VALUE" for form in state.forms for name, _ in form.attrs if name in whole]
    flags += [f"--data {name}=VALUES" for form in state.forms for name, _ in form.data]
    if flags:
        state.ledger.obstacles.setdefault(
            Verdict.NEEDS_FLAGS,
            f"No case moved more than {moved:,} B, however large its tensors were. Give the shapes, and numbers that "
            f"follow them as N or N-1 does, with {' '.join(dict.fromkeys(flags))}.",
        )
