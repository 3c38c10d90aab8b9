"""The vector calls of a plan's first step."""

from collections import Counter
from typing import Any

from tilecalc.formula.planning.plan import CoreMachine, Plan


class _FirstRounds(CoreMachine):
    def __init__(self, plan: Plan) -> None:
        super().__init__(plan, 0)
        self.calls = Counter[str]()

    def rounds(self, positions: range, _period: int | None) -> range:
        return positions[:1]

    def vector(self, name: str, args: list[Any]) -> None:
        self.calls[name] += 1


def calls_of_first_steps(plan: Plan) -> dict[str, int]:
    """Of each pass, with those that come before and between the passes."""
    machine = _FirstRounds(plan)
    if plan.has_work:
        plan.run_core(machine)
    return dict(machine.calls)
