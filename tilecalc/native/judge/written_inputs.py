"""An input that the kernel writes holds results too. The case is then judged anew, with that input as an in-out."""

from tilecalc.native.run.trial import Trial
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding


class WritesInputs(Exception):
    def __init__(self, names: frozenset[str], warnings: list[Finding]) -> None:
        super().__init__(names)
        self.names, self.warnings = names, warnings


def require_inputs_unchanged(trial: Trial) -> None:
    """Raises WritesInputs, unless the run has no values to check or its in-outs were already found."""
    warnings = [each for each in trial.first.recording.findings if each.code is Code.INPUT_OVERWRITTEN]
    if warnings and trial.holds_values and trial.is_sound and not trial.binding.found_inouts:
        written = {each.operand for each in warnings}
        raise WritesInputs(frozenset(each.port.name for each in trial.binding.inputs if each.name in written), warnings)
