"""Advice that names a recipe or another scheme. It is given only after that recipe or scheme was tried."""

from dataclasses import replace

from tilecalc.model.planning.one_scheme import proved, refusal_of
from tilecalc.model.schemes import SCHEMES
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.report import Report, changed

# Faults that other values of the same scheme may avoid.
_OF_THE_VALUES = {
    Code.UNCOVERED,
    Code.WRONG_VALUE,
    Code.CORE_OVERLAP,
    Code.GM_READ_OOB,
    Code.GM_WRITE_OOB,
    Code.BUFFER_OVERRUN,
    Code.ZERO_COPY,
    Code.IN_PLACE_OVERLAP,
}
# A scheme that avoids the finding, and how.
_OTHER_SCHEMES = {
    Code.END_PADDING: ("block-factor", "Scheme block-factor stops exactly at the end of the tensor."),
    Code.UNALIGNED_GM: ("block-factor", "Scheme block-factor aligns its steps if that adds almost no cost."),
    Code.BUFFER_LIMIT: ("strided", "Scheme strided has a plan: it packs the inputs into one queue."),
    Code.UB_OVERFLOW: ("strided", "Scheme strided has a plan: it splits rows."),
}


def advised(report: Report) -> Report:
    if not any(each.code in _OF_THE_VALUES or each.code in _OTHER_SCHEMES for each in report.findings):
        return report
    work = report.work
    tried: dict[str, bool] = {}

    def has_plan(scheme: str) -> bool:
        """Another scheme comes with its own struct."""
        if scheme not in tried:
            case = report.case if scheme == report.scheme else report.case.model_copy(update={"struct": None})
            tried[scheme] = proved(case, work, SCHEMES[scheme], "best").ok
        return tried[scheme]

    def advice(finding: Finding) -> str:
        if report.status == "skipped" and finding.code not in _OTHER_SCHEMES:
            return ""
        if finding.code in _OF_THE_VALUES or (finding.code == Code.UB_OVERFLOW and not work.has_equal_shapes):
            if has_plan(report.scheme):
                return "`tilecalc plan` with recipe best gives values that work."
            if finding.code in _OF_THE_VALUES:
                return "Recipe best has no plan for this scheme either; `tilecalc compare` tries the others."
        elif finding.code == Code.UB_OVERFLOW:
            return ""
        scheme, sentence = _OTHER_SCHEMES.get(finding.code, (report.scheme, ""))
        if scheme == report.scheme:
            return ""
        # Most correct plans have a note, so for those it is enough that the scheme takes the case.
        is_open = not refusal_of(SCHEMES[scheme], work) if finding.severity == "note" else has_plan(scheme)
        return sentence if is_open else ""

    findings = (
        replace(each, help=f"{each.help} {more}") if (more := advice(each)) else each for each in report.findings
    )
    return changed(report, findings=tuple(findings))
