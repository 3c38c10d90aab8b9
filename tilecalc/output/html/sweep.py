"""The pages of `sweep`: of one operator, of many, and of a scheme."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tilecalc.output.html.listing import MOST_LINES, Listing, list_source
from tilecalc.output.html.marks import Marker
from tilecalc.output.html.page import Banner, render_page
from tilecalc.output.html.size_map import size_map
from tilecalc.output.sweep import operators as words
from tilecalc.output.sweep.tilings import NOT_REPEATED, summary_facts
from tilecalc.output.terminal import STRICT_REMARK
from tilecalc.results.codes import SEVERITIES
from tilecalc.results.operator_sweep import OperatorSweep, OperatorSweeps, Verdict
from tilecalc.results.report import Report
from tilecalc.results.run_report import RunReport
from tilecalc.results.sweep import Failure, SchemeScope, SweepOutcome

_LOOKS = {Verdict.OK: "ok", Verdict.FAILED: "error"}


class Card(NamedTuple):
    """The part of the page that is about one operator on one chip."""

    sweep: OperatorSweep
    # Its folder, without the part that all operators share.
    folder: str
    look: str
    # The faults of each cause. Errors come first, and among them the most frequent.
    causes: list[list[Failure[RunReport]]]
    marker: Marker
    listing: Listing


def render_sweeps_html(swept: OperatorSweeps) -> str:
    has_warnings = any(sweep.warnings for sweep in swept.sweeps)
    banners = (_passed(has_warnings), Banner("FAILED", "error"), Banner("PARTIAL", "note"))
    return render_page(
        "sweep/operators.html.j2",
        banners[swept.exit_status],
        swept.command,
        swept=swept,
        cards=_cards(swept.sweeps),
        size_map=size_map,
        words=words,
    )


def _cards(sweeps: Sequence[OperatorSweep]) -> list[Card]:
    """The worst first. Sorting is stable, so equals stay in the order of their folders."""
    folders = [Path(os.path.abspath(sweep.path)) for sweep in sweeps]
    shared = os.path.commonpath([each.parent for each in folders]) if folders else ""
    ranked = sorted(zip(sweeps, folders, strict=True), key=lambda each: _rank(each[0]))
    return [
        _card(sweep, str(folder.relative_to(shared)), f"operator-{number}", MOST_LINES // len(sweeps))
        for number, (sweep, folder) in enumerate(ranked, 1)
    ]


def _rank(sweep: OperatorSweep) -> tuple[int, float, int, int]:
    failed_share = sweep.failed / (sweep.judged or 1)
    return list(Verdict).index(sweep.verdict), -failed_share, -len(sweep.failures), -len(sweep.warnings)


def _card(sweep: OperatorSweep, folder: str, anchor: str, most_lines: int) -> Card:
    causes = sorted(
        sweep.by_cause((*sweep.failures, *sweep.warnings)),
        key=lambda alike: (SEVERITIES.index(alike[0].finding.severity), -alike[0].count),
    )
    faults = [*(fault for alike in causes for fault in alike), *sweep.accepted]
    marker = Marker([*(fault.finding for fault in faults), *sweep.notes], anchor)
    listing = list_source(marker, reached=sweep.scope.coverage.by_line if sweep.scope else None, most_lines=most_lines)
    return Card(sweep, folder, _LOOKS.get(sweep.verdict, "note"), causes, marker, listing)


def render_scheme_sweep_html(outcome: SweepOutcome[Report], scope: SchemeScope, command: str) -> str:
    (_, headline), *facts = summary_facts(outcome, scope)
    return render_page(
        "sweep/scheme.html.j2",
        _passed(bool(outcome.warnings)) if outcome.ok else Banner("FAILED", "error"),
        command,
        outcome=outcome,
        marker=Marker([fault.finding for fault in (*outcome.failures, *outcome.warnings)]),
        scope=scope,
        headline=headline,
        facts=facts,
        not_repeated=NOT_REPEATED,
    )


def _passed(has_warnings: bool) -> Banner:
    return Banner("OK", "warning", STRICT_REMARK) if has_warnings else Banner("OK", "ok")
