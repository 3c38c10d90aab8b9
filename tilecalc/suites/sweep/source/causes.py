"""Which of a sweep's faults have one cause. It is judged by their codes, their lines and the cases that showed them."""

from collections.abc import Callable, Mapping, Sequence, Set

from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.run_report import RunReport

# Within each, the codes differ in how far an access goes too far.
_PAST_A_SHARE = {Code.GM_READ_OOB, Code.GM_WRITE_OOB, Code.ALLOCATOR_SLACK, Code.CORE_OVERLAP}
_PAST_A_BUFFER = {Code.BUFFER_OVERRUN, Code.UB_OVERFLOW, Code.UB_OVERDECLARED, Code.COPY_LIMIT, Code.VECTOR_LIMIT}
_SPOIL_VALUES = {*_PAST_A_SHARE, *_PAST_A_BUFFER, Code.UNCOVERED, Code.OPERAND_OVERLAP}
_SPOILT_VALUES = {Code.WRONG_VALUE, Code.UNDEFINED_VALUE}


def without_effects(report: RunReport, is_accepted: Callable[[Finding], bool]) -> Sequence[Finding]:
    """A store past the workspace is lost here, though a device may keep it. So the other errors prove nothing."""
    tensors = {each.name for each in (*report.inputs, *report.outputs)}
    for finding in report.findings:
        is_in_workspace = finding.operand and finding.operand not in tensors
        if finding.code is Code.GM_WRITE_OOB and is_in_workspace and not is_accepted(finding):
            return [finding, *(each for each in report.findings if each.severity != "error")]
    return report.findings


def number_causes(
    cases_of: Mapping[Finding, Set[object]], alike: Sequence[Set[object]], wrong_modes: Sequence[Set[object]] = ()
) -> dict[Finding, int]:
    """A number for each finding, from 1. Within a number, the finding that is nearest to the cause comes first.

    `alike` are the sets of all cases that differ only in their lengths. Each of `wrong_modes` has the cases with
    one value of an attribute, of which none agreed with the golden though others did.
    """
    ordered = sorted(
        cases_of, key=lambda each: (each.severity != "error", each.code in _SPOILT_VALUES, -len(cases_of[each]))
    )
    # To be seen together means little for faults that every such case has.
    is_selective = {
        finding: any(cases & others and others - cases for others in alike) for finding, cases in cases_of.items()
    }

    def explains(first: Finding, second: Finding) -> bool:
        ours, theirs = cases_of[first], cases_of[second]
        if not (ours and theirs):
            return False
        codes = {first.code, second.code}
        # A case without values shows a wrong offset as a part of an input that no core reads.
        if codes == {Code.WRONG_VALUE} and (first.core is None) != (second.core is None):
            return True
        if codes == {Code.WRONG_VALUE} and any(ours | theirs <= each for each in wrong_modes):
            return True
        is_same_kind = len(codes) == 1 or codes <= _PAST_A_SHARE
        is_same_line = first.line is not None and (first.file, first.line) == (second.file, second.line)
        if is_same_line and (is_same_kind or (codes <= _PAST_A_BUFFER and (ours <= theirs or theirs <= ours))):
            return True
        if ours == theirs and (is_same_kind or codes <= _PAST_A_BUFFER or is_selective[first]):
            return True
        # With tiles that are too large, each size puts the UB's end into another buffer, and so at another line.
        if codes == {Code.UB_OVERFLOW} and (ours & theirs or first.file == second.file):
            return True
        # Every call that uses a misplaced tensor has the finding.
        if codes == {Code.UNALIGNED_UB} and ours & theirs:
            return True
        # A length that is too long shows in a store first, and in a load only when it passes the allocator's slack.
        if theirs <= ours and codes <= _PAST_A_SHARE and first.severity == "error":
            return True
        spoils = first.code in _SPOIL_VALUES and second.code in _SPOILT_VALUES
        reaches_next_buffer = first.code in _PAST_A_BUFFER and second.code is Code.OPERAND_OVERLAP
        return first.severity == "error" and (spoils or reaches_next_buffer) and theirs <= ours

    causes: list[list[Finding]] = []
    for finding in ordered:
        cause = next((each for each in causes if any(explains(known, finding) for known in each)), None)
        if cause is None:
            causes.append(cause := [])
        cause.append(finding)
    return {finding: number for number, cause in enumerate(causes, 1) for finding in cause}
