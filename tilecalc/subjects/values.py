"""The subjects that need no process: a recipe's values, and the user's own."""

import shlex
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from tilecalc.errors import InputError
from tilecalc.model.kernel.layout import entries
from tilecalc.model.kernel.workload import Workload, workload_of
from tilecalc.model.planning.advice import advised
from tilecalc.model.planning.auto import proved_by_recipe
from tilecalc.model.planning.one_scheme import (
    layout_of,
    proved_with,
    refusal_of,
    refused,
    replayed,
    require_recipe,
    unjudged,
)
from tilecalc.model.schemes import SCHEMES
from tilecalc.model.schemes.given import given_values
from tilecalc.model.verifier.replay import require_replayable
from tilecalc.progress import Progress
from tilecalc.results.report import Report, resolved_case
from tilecalc.spec.case import Case, has_own_values
from tilecalc.spec.flags import flag_words
from tilecalc.spec.shapes import format_shape
from tilecalc.subjects.base import Effort, Subject


class ValueSubject(Subject[Case, Report]):
    """Something that gives a scheme's struct its values. The forms differ only in how they get them."""

    def __init__(self, progress: Progress | None = None) -> None:
        self._progress = progress

    @abstractmethod
    def _proved(self, case: Case, work: Workload, effort: Effort) -> Report: ...

    def admit(self, case: Case) -> None:
        if case.platform:
            try:
                workload_of(case)
            except InputError as error:
                raise InputError(*error.records, key="platform") from None
        if case.scheme != "auto":
            layout_of(case, SCHEMES[case.scheme])
        if case.replay == "on":
            require_replayable(workload_of(case))

    def judge(self, case: Case, effort: Effort = Effort.FULL) -> Report:
        work = workload_of(case)
        if case.replay == "on":
            require_replayable(work)
        report = replayed(self._proved(case, work, effort), self._progress)
        return report if effort is Effort.HURRIED else advised(report)

    def reproduce(self, report: Report, flags: Mapping[str, Any]) -> str:
        case = resolved_case(report)
        keys: dict[str, Any] = {key: format_shape(case[key]) for key in ("shape", "bcast") if key in case}
        keys |= {key: case[key] for key in ("inputs", "dtype") if key in case}
        # A sweep's --replay says up to what size it replays. Forced on one case, it could refuse a huge one.
        keys |= {key: value for key, value in flags.items() if key not in ("inputs", "dtype", "replay")}
        if report.recipe is not None or report.tiling is None:
            return shlex.join(["tilecalc", "plan", *flag_words(keys)])
        keys["tiling"] = ",".join(str(number) for value in report.tiling.values() for number in entries(value))
        keys["block_dim"] = str(report.block_dim)
        return shlex.join(["tilecalc", "verify", *flag_words(keys)])


class Recipe(ValueSubject):
    """The values that the case's recipe chooses."""

    def admit(self, case: Case) -> None:
        super().admit(case)
        if case.scheme != "auto":
            require_recipe(SCHEMES[case.scheme], case.recipe)

    def _proved(self, case: Case, work: Workload, effort: Effort) -> Report:
        return proved_by_recipe(case, work)


class OwnValues(ValueSubject):
    """The values that are written in the case."""

    def admit(self, case: Case) -> None:
        super().admit(case)
        scheme = SCHEMES[case.scheme]
        given_values(case, scheme, layout_of(case, scheme))

    def _proved(self, case: Case, work: Workload, effort: Effort) -> Report:
        scheme = SCHEMES[case.scheme]
        blank = unjudged(case, work, scheme, recipe=None)
        values, notes = given_values(case, scheme, blank.layout)
        if reason := refusal_of(scheme, work):
            return refused(blank, reason)
        return proved_with(blank, values, work.cores if case.block_dim is None else case.block_dim, notes)


class AsWritten(ValueSubject):
    """Each case's own values if it has some, and else its recipe's."""

    is_stateless = True

    def _form(self, case: Case) -> ValueSubject:
        return OwnValues() if has_own_values(case) else Recipe()

    def admit(self, case: Case) -> None:
        self._form(case).admit(case)

    def _proved(self, case: Case, work: Workload, effort: Effort) -> Report:
        return self._form(case)._proved(case, work, effort)
