"""The first judge: integer arithmetic on the schedule's nests, at any size."""

from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.verifier.advice import check_efficiency
from tilecalc.model.verifier.collector import FindingCollector
from tilecalc.model.verifier.copies import check_copies
from tilecalc.model.verifier.coverage import check_coverage
from tilecalc.model.verifier.memory import check_cast_buffers, check_memory
from tilecalc.model.verifier.pairing import check_pairing
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, has_error

REPORT_BUG = "This is a bug in tilecalc. Please report it with the case."


def prove(schedule: Schedule) -> list[Finding]:
    collector = FindingCollector()
    # An empty tensor has no elements to cover or pair, and every core is idle.
    of_elements = (check_coverage, check_pairing, check_efficiency) if schedule.work.out.size else ()
    for check in (*of_elements, check_copies, check_memory, check_cast_buffers):
        check(schedule, collector)
    findings = collector.findings
    # Once one error is certain, others may be missed. But an undecided question never gives ok.
    if collector.undecided and not has_error(findings):
        findings.append(
            Finding(Code.INTERNAL_ERROR, f"The proof could not decide {collector.undecided[0]}.", REPORT_BUG)
        )
    return findings
