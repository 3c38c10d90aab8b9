"""From a comparison that failed to its finding, and how much the inputs excuse."""

from dataclasses import replace

import numpy as np

from tilecalc.errors import counted
from tilecalc.native.judge.goldens.arguments import made_up_integers
from tilecalc.native.judge.goldens.bias import biased_rounding
from tilecalc.native.judge.goldens.cancellation import Nearby
from tilecalc.native.judge.goldens.source import Formula
from tilecalc.native.judge.goldens.tolerance import Comparison
from tilecalc.native.launch.arrays import Array, bits, converted, largest_magnitude, number_text
from tilecalc.native.launch.binding import Operand
from tilecalc.native.launch.inputs import is_special
from tilecalc.native.run.trial import Trial
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding

# Up to this magnitude of the inputs, a kernel must not overflow where its result does not.
_ORDINARY_MAGNITUDE = 1e4
_SMALL_ERROR = 0.05
_FEW_HALF_STEPS = 4 * 2**-10
_LEAST_DROWNED = 16

_SMALL = "A small difference comes from limited precision: compute in float32, or set --rtol and --atol."
_LARGE = "Check the formula and its constants, and the offset of each load."
_IN_HALF = "If the kernel computes in float16, a result near zero may have lost its digits: compute in float32."
_LOST = (
    "Look for a step that overflows or divides by 0, such as an Exp before the maximum is subtracted, a square in "
    "float16, or a root with no epsilon."
)
_MISSED = "Look for a Compare, a Select or a clamp that replaces it. Every comparison with NaN is false."
_FOR_LARGE_INPUTS = "It is only a warning, since the inputs pass 10,000."
_FOR_LARGE_INTEGERS = "It is only a warning, since only large integers show it."
_FOR_NAN = "It is only a warning, since a device may treat NaN in another way than tilecalc assumes."
_FOR_INTEGERS = "It is only a warning, since a golden's integers mean little where it overflows or divides by 0."
_FOR_HALF = "It is only a warning, since the differences are tiny and only special values show them."
_FOR_OWN_COMPARISON = "The golden has its own way to compare, which tilecalc does not use. Add --rtol, or --no-golden."
_FOR_OWN_INPUTS = (
    "The golden's file prepares its own inputs, and these were generated. Add --data for each input, or --no-golden."
)


def doubt_of_hooks(formula: Formula, trial: Trial, has_tolerance: bool) -> str:
    """Why a difference from this golden proves nothing, if that is so."""
    if formula.has_own_comparison and not has_tolerance:
        return _FOR_OWN_COMPARISON
    return _FOR_OWN_INPUTS * (formula.has_own_inputs and any(each.data is None for each in trial.binding.inputs))


class Teller:
    def __init__(self, trial: Trial, nearby: Nearby, source: str, is_asked: bool, hooks_doubt: str) -> None:
        self._trial, self._nearby, self._source = trial, nearby, source
        self._is_asked, self._hooks_doubt = is_asked, hooks_doubt
        # Whether ordinary values differ in a way that is neither a fault nor harmless.
        self.is_unsettled = False
        self._is_special = any(map(is_special, trial.binding.inputs))

    def of(self, output: Operand, comparison: Comparison) -> Finding | None:
        errors, wrong, (length, wanted) = comparison.errors, comparison.wrong, comparison.lengths
        if length != wanted and self._trial.reported_shape(output):
            reported = counted(length, "element")
            message = f"The kernel reports {reported} in {output.name}, but {self._source} gives {wanted:,}."
            advice = f"Check the count that it writes as the output's shape. {self._other_causes()}"
            return Finding(Code.WRONG_VALUE, message, advice, operand=output.name)
        if not (wrong.count or errors.lost.count or errors.missed.count):
            return self._doubt(output, comparison)
        for_nan = _FOR_NAN * bool(np.isnan(self._nearby.not_finite_values).any())
        for_large = _FOR_LARGE_INPUTS * (max(self._nearby.magnitudes, default=0) > _ORDINARY_MAGNITUDE)
        # What the user gave is meant to work.
        has_infinity = bool(np.isinf(self._nearby.not_finite_values).any())
        for_ours = _FOR_LARGE_INPUTS * (self._is_special and bool(for_large or has_infinity))
        for_ours = for_ours or _FOR_LARGE_INTEGERS * (self._is_special and not self._nearby.floats)
        is_half = comparison.dtype.name == "float16"
        is_near_zero = is_half and errors.distance <= _FEW_HALF_STEPS * max(largest_magnitude(comparison.wanted), 1)
        if output.dtype.kind in ("int", "uint"):
            for_wrong = for_ours or for_nan or _FOR_INTEGERS * self._is_special
        else:
            for_wrong = for_ours or (for_nan or _FOR_HALF * is_near_zero) * self._is_special
        kinds = [
            (errors.lost, _LOST, for_ours or for_large or for_nan),
            (errors.missed, _MISSED, for_ours),
            (wrong, _SMALL if errors.largest <= _SMALL_ERROR else _LARGE + f" {_IN_HALF}" * is_near_zero, for_wrong),
        ]
        found, advice, excuse = min((kind for kind in kinds if kind[0].count), key=lambda kind: bool(kind[2]))
        self.is_unsettled |= bool(self._hooks_doubt) and not (excuse or self._is_special)
        excuse = excuse or self._hooks_doubt
        message = self._message(output, comparison, found.start)
        if found is errors.past_mean:
            message += f" The mean error is {errors.mean:.2g}, past the limit of {comparison.limits.mean:.2g}."
        advice = " ".join(filter(None, (advice, excuse, self._other_causes())))
        finding = self._trial.value_finding(Code.WRONG_VALUE, output, found, message, advice)
        return replace(finding, severity_override="warning") if excuse else finding

    def _doubt(self, output: Operand, comparison: Comparison) -> Finding | None:
        """About results that are within the limits."""
        errors = comparison.errors
        if errors.drowned > max(errors.compared / 2, _LEAST_DROWNED) and not self._is_special:
            message = (
                f"{errors.drowned:,} of the {errors.compared:,} results in {output.name} are more than 10% off. They "
                "are so near zero that cancellation may be the cause."
            )
            advice = "The comparison shows little with these inputs. --rtol and --atol set limits that always hold."
            return Finding(Code.WRONG_VALUE, message, advice, operand=output.name, severity_override="warning")
        if not (comparison.limits.allows_cancellation and errors.largest):
            return None
        if not (bias := biased_rounding(comparison, self._unrounded(comparison))):
            return None
        mode, found = bias
        message = (
            f"{self._message(output, comparison, found.start)} The results are rounded {mode}, not to the nearest."
        )
        advice = "Give the Cast that makes them RoundMode::CAST_RINT. Errors that lean one way grow in a later sum."
        return self._trial.value_finding(Code.BIASED_ROUNDING, output, found, message, advice)

    def _unrounded(self, comparison: Comparison) -> Array:
        """The input of a plain cast has the digits that its golden has rounded off."""
        for name in self._nearby.floats:
            values = self._nearby.inputs[name].reshape(-1)
            is_wider = values.size == comparison.wanted.size and values.itemsize > comparison.exact.itemsize
            if is_wider and np.array_equal(bits(converted(values, comparison.dtype)), bits(comparison.wanted)):
                return values
        return comparison.exact

    def _message(self, output: Operand, comparison: Comparison, at: int) -> str:
        inputs, there = self._trial.binding.inputs, ""
        if 0 < len(inputs) <= 4 and all(operand.shape == output.shape for operand in inputs):
            values = (f"{name} is {number_text(each.reshape(-1), at)}" for name, each in self._nearby.inputs.items())
            there = f"; there {', '.join(values)}"
        actual, wanted = number_text(comparison.actual, at), number_text(comparison.wanted, at)
        return f"{output.name}[{at}] is {actual}, but {self._source} gives {wanted}{there}."

    def _other_causes(self) -> str:
        made_up = made_up_integers(self._trial.binding)
        name = made_up[-1] if made_up else "NAME"
        causes = f"If an input is outside the operator's range, set it with --data {name}=LO..HI."
        return causes if self._is_asked else f"{causes} If {self._source} is wrong, add --no-golden."
