"""An operator's own source as the subject of a check."""

from collections.abc import Mapping
from typing import Any

from tilecalc.errors import InputError
from tilecalc.native.launch.binding import bind
from tilecalc.native.operator import Operator
from tilecalc.results.run_report import RunReport
from tilecalc.spec.launch import Launch
from tilecalc.subjects.base import Effort, Subject


class OperatorSource(Subject[Launch, RunReport]):
    """Making one builds the operator's host."""

    def __init__(self, operator: Operator) -> None:
        if (definition := operator.definition) is None:
            raise InputError(f"{operator.path} is a kernel with no host, so nothing can tile the cases.")
        self._operator, self.definition = operator, definition

    def admit(self, case: Launch) -> None:
        bind(self.definition, case)

    def judge(self, case: Launch, effort: Effort = Effort.FULL) -> RunReport:
        return self._operator.run(case, with_fields=effort is not Effort.HURRIED)

    def reproduce(self, report: RunReport, flags: Mapping[str, Any]) -> str:
        return report.command
