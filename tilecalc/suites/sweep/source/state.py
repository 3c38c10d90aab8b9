"""What the stages of one operator's sweep share: its settings, its ledger, and the time that is left."""

from collections.abc import Callable
from random import Random

from tilecalc.errors import InputError
from tilecalc.native.launch.binding import bind
from tilecalc.native.operator import Operator
from tilecalc.results.operator_sweep import Verdict
from tilecalc.results.run_report import RunReport
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.bench import USUAL_HELD_BYTES, Bench
from tilecalc.suites.sweep.source.cases import Launches, Setting, SweptCase, row_text
from tilecalc.suites.sweep.source.forms import Form, broadcast_forms, equal_form, given_form
from tilecalc.suites.sweep.source.keys import SweepKeys
from tilecalc.suites.sweep.source.ledger import Ledger

_DEFAULT_CASES = 300
_LEAST_CASES_PER_SETTING = 10
# Enough for a host's fault, a total that wraps, or a fault in the first steps.
GLANCE_SECONDS = 0.1
LEAST_LIMIT_SECONDS = 0.5
# A case this quick is tried even when the time for slow ones is used up.
QUICK_SECONDS = 0.015
# One case of a setting has values in several steps of every core.
DEEP_HELD_BYTES = 2**25


Progress = Callable[[int, int | None], None]


class SweepState:
    def __init__(self, operator: Operator, keys: SweepKeys, advance: Progress) -> None:
        definition = operator.definition
        assert definition is not None
        self.operator, self.keys, self.advance = operator, keys, advance
        self.chip = Launch(**keys.launch).chip()
        self.launches = Launches(definition, keys)
        self.bench, self.ledger = Bench(operator, self.launches), Ledger(keys)
        self.rng = Random(keys.seed)
        self.left_out: set[SweptCase] = set()
        self._deadline = 0.0
        self.given_forms = self._forms_from_keys()
        sample = self.given_forms[0] if self.given_forms else equal_form(keys, "N")
        self.settings, not_modelled = self.launches.settings(sample)
        self.count = keys.cases or max(_DEFAULT_CASES, _LEAST_CASES_PER_SETTING * len(self.settings))
        if not_modelled:
            rows = ", ".join(map(row_text, not_modelled))
            self.ledger.obstacles[Verdict.NOT_MODELLED] = (
                f"tilecalc does not model the dtypes of {rows}. This is a limit of tilecalc. --dtype selects other "
                "dtypes."
            )

    def _forms_from_keys(self) -> list[Form]:
        """Empty if the probes are to find them."""
        keys = self.keys
        forms = [given_form(keys)] if keys.pattern == "same" else list(broadcast_forms(keys))
        if keys.pattern == "same" and not keys.names and keys.shape is None and self._lacks_shapes(forms[0]):
            forms = []
        names = sorted({name for form in forms for name in form.names}) if forms else ["A", "B", "M", "N"]
        if unknown := [name for name in keys.dims if name not in names]:
            known = f"The dimensions are {', '.join(names)}." if names else "Name one in a shape, like --shape MxN."
            raise InputError(f"no shape has a dimension {unknown[0]}. {known}", key="dims")
        return forms

    def _lacks_shapes(self, form: Form) -> bool:
        definition = self.launches.definition
        attrs = tuple((name, values[0]) for name, values in self.keys.attrs.items())
        try:
            launch = self.launches.of(SweptCase(Setting(0, definition.rows[0], attrs), form, ()))
            if definition.inputs:
                return not bind(definition, launch).inputs
        except InputError:
            return True
        return not (definition.infers_shapes or launch.results)

    def allow(self, part: float) -> None:
        self._deadline = self.bench.spent_seconds + part * self.keys.budget

    @property
    def seconds_left(self) -> float:
        return self._deadline - self.bench.spent_seconds

    def attempt(self, case: SweptCase, seconds: float, held_bytes: int = USUAL_HELD_BYTES) -> RunReport | None:
        """The report, if the case is new and has a verdict."""
        if case in self.ledger.places:
            return None
        self.left_out.discard(case)
        result = self.bench.run(case, seconds, held_bytes)
        self.ledger.add(case, result)
        self.advance(len(self.ledger.marks), self.count)
        return result if isinstance(result, RunReport) and result.status == "judged" else None

    def attempt_within(self, case: SweptCase, seconds: float) -> RunReport | None:
        """Only if it is likely to take no longer."""
        return self._attempt_if(self.bench.predicted_seconds(case) <= seconds, case, seconds, USUAL_HELD_BYTES)

    def attempt_needed(self, case: SweptCase, held_bytes: int) -> RunReport | None:
        """For a case that no other makes up for. A prediction from small cases is too noisy to leave it out."""
        seconds = max(self.seconds_left / 4, LEAST_LIMIT_SECONDS / 2)
        return self._attempt_if(not self.bench.has_shown_slow(case, seconds, held_bytes), case, seconds, held_bytes)

    def _attempt_if(self, has_time: bool, case: SweptCase, seconds: float, held_bytes: int) -> RunReport | None:
        if has_time:
            return self.attempt(case, max(2 * seconds, LEAST_LIMIT_SECONDS), held_bytes)
        if case not in self.ledger.places:
            self.left_out.add(case)
        return None
