"""A plan's copies: counted in a time that does not depend on the shapes, or listed one by one."""

from collections import Counter
from collections.abc import Callable, Iterator

from tilecalc.formula.planning.interpreter import Place
from tilecalc.formula.planning.plan import CoreMachine, Plan
from tilecalc.model.kernel.trace import TracedCopy
from tilecalc.results.movement import COPY_COST_BYTES, Movement

# By memory and whether they are loads.
Counts = Counter[tuple[str, bool]]


class Counting(CoreMachine):
    """It runs one round of a loop for all that do the same work."""

    skips_vector_calls = True

    def __init__(self, plan: Plan, core: int) -> None:
        super().__init__(plan, core)
        self.copies, self.bytes, self._weight = Counts(), Counts(), 1

    def rounds(self, positions: range, period: int | None) -> Iterator[int]:
        count = (positions.stop - positions.start + positions.step - 1) // positions.step
        kinds = [(positions[0], count - 1), (positions[-1], 1)]
        if period:
            lasts = positions.stop // period - positions.start // period
            ends_period = positions.start % period == period - 1
            kinds = [
                (positions.start + ends_period, count - lasts),
                (positions.start // period * period + period - 1, lasts),
            ]
        outer = self._weight
        for position, times in kinds:
            if times:
                self._weight = outer * times
                yield position
        self._weight = outer

    def copy(
        self, ub: Place, gm: Place, is_load: bool, bursts: int, length_bytes: int, gm_step: int, ub_step: int
    ) -> None:
        self.copies[gm.memory, is_load] += self._weight
        self.bytes[gm.memory, is_load] += self._weight * bursts * length_bytes


class Traffic:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.cores = [Counting(plan, core) for core in plan.cores]
        for machine in self.cores:
            plan.run_core(machine)
        self.copies = sum((each.copies for each in self.cores), Counts())
        self.bytes = sum((each.bytes for each in self.cores), Counts())

    @property
    def movement(self) -> Movement:
        totals = (
            sum(count for (_, loads), count in counts.items() if loads == is_load)
            for counts in (self.copies, self.bytes)
            for is_load in (True, False)
        )
        copies_in, copies_out, bytes_in, bytes_out = totals
        costs = (each.bytes.total() + COPY_COST_BYTES * each.copies.total() for each in self.cores)
        least = sum(each.size_bytes for each in self._plan.operands) * self._plan.has_work
        return Movement(copies_in, copies_out, bytes_in, bytes_out, least, max(costs, default=0))


class _Tracing(CoreMachine):
    skips_vector_calls = True

    def __init__(self, plan: Plan, core: int, show: Callable[[TracedCopy], object]) -> None:
        super().__init__(plan, core)
        self._show = show
        self._names = {each.tensor.name: each.label for each in plan.operands}

    def copy(
        self, ub: Place, gm: Place, is_load: bool, bursts: int, length_bytes: int, gm_step: int, ub_step: int
    ) -> None:
        size, step = gm.dtype.bytes, max(self._allocated["inQueue"] - 1, 0)
        name = self._names.get(gm.memory, gm.memory)
        self._show(
            TracedCopy(self.core, step, name, gm.start_bytes // size, bursts, length_bytes // size, gm_step // size)
        )


def trace(plan: Plan, only_core: int | None, show: Callable[[TracedCopy], object]) -> None:
    """A step is one tensor of the input queue."""
    for core in plan.cores:
        if only_core in (None, core):
            plan.run_core(_Tracing(plan, core, show))
