"""The outcomes of `check` for a terminal: a few cases in full, and the rest counted, however many there are."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from rich.text import Text

from tilecalc.errors import counted, printable
from tilecalc.output import describe
from tilecalc.output.source_findings import source_findings
from tilecalc.output.terminal import SEVERITY_STYLES, finding_lines, labelled, reproduce_line
from tilecalc.results.check import DUPLICATE, Checked, CheckOutcome, Skipped, Tally
from tilecalc.results.codes import CODES, SEVERITIES, Code
from tilecalc.results.golden_use import GoldenTally
from tilecalc.results.run_report import RunReport

_CASES_IN_FULL = 8
_FILES_LISTED = 15
_INDENT = 8


@dataclass
class _Group:
    """The cases that failed, or were warned of, for the same kinds of reason."""

    count: int = 0
    # With their positions in the run.
    first: list[tuple[int, Checked]] = field(default_factory=list)


class TextSummary:
    def __init__(self, verbose: bool) -> None:
        self._verbose = verbose
        self._every_line: list[Text] = []
        self._position = 0
        self._files: defaultdict[str, Tally] = defaultdict(Tally)
        self._groups: defaultdict[tuple[bool, frozenset[str]], _Group] = defaultdict(_Group)
        self._cases_by_code: Counter[tuple[str, str, bool]] = Counter()
        self._assumes_a_kernel = False
        self._golden = GoldenTally()
        self._failed_row_count = 0
        self._first_failed_rows: list[Skipped] = []
        self._skips: Counter[str] = Counter()
        self._first_skips: dict[str, Skipped] = {}

    def add(self, outcome: CheckOutcome) -> None:
        self._position += 1
        self._files[outcome.place.file].count(outcome)
        if self._verbose:
            self._every_line += _skip_lines(outcome) if isinstance(outcome, Skipped) else _case_lines(outcome, True)
        if isinstance(outcome, Skipped):
            if outcome.fails:
                self._failed_row_count += 1
                self._first_failed_rows += [outcome] if self._failed_row_count <= _CASES_IN_FULL else []
            elif outcome.kind != DUPLICATE:
                self._skips[outcome.kind] += 1
                self._first_skips.setdefault(outcome.kind, outcome)
            return
        self._golden.add(outcome.report.golden if isinstance(outcome.report, RunReport) else None)
        self._assumes_a_kernel |= not isinstance(outcome.report, RunReport) and outcome.report.recipe is None
        for code, severity in {(finding.code, finding.severity) for finding in outcome.report.findings}:
            self._cases_by_code[code, severity, code in outcome.expected] += 1
        if complaints := outcome.complaints:
            # What a chip lacks is a few sentences, each of which is news.
            kinds = frozenset(each.message if each.code == Code.UNSUPPORTED else each.code for each in complaints)
            group = self._groups[bool(outcome.failures), kinds]
            group.count += 1
            if group.count <= _CASES_IN_FULL:
                group.first.append((self._position, outcome))

    def render(self, tally: Tally) -> Text:
        verdict = ("OK", "bold green") if tally.ok else ("FAILED", SEVERITY_STYLES["error"])
        sections = [
            *([self._every_line] if self._verbose else self._examples()),
            [*self._file_lines(), *self._finding_counts(), *self._skip_counts()],
            [labelled("Assumed ", "bold", describe.ASSUMED_OF_EACH, _INDENT)] * (tally.ok and self._assumes_a_kernel),
            [labelled("Golden  ", "bold", self._golden.text, _INDENT)] * bool(self._golden.text),
            [Text.assemble((verdict[0].ljust(_INDENT), verdict[1]), str(tally))],
        ]
        return Text("\n\n").join(Text("\n").join(lines) for lines in sections if lines)

    def _examples(self) -> list[list[Text]]:
        """Failures before warnings, and one of each kind before a second of any."""
        ranked = sorted(
            (not failed, rank, position, checked)
            for (failed, _), group in self._groups.items()
            for rank, (position, checked) in enumerate(group.first)
        )
        shown = sorted(ranked[:_CASES_IN_FULL], key=lambda entry: entry[2])
        sections = [_case_lines(checked, with_notes=False) for *_, checked in shown]
        sections += map(_skip_lines, self._first_failed_rows)
        if more := self._failed_row_count + sum(group.count for group in self._groups.values()) - len(sections):
            sections.append([Text(f"... and {counted(more, 'more case')} with findings. --verbose lists every case.")])
        return sections

    def _file_lines(self) -> list[Text]:
        if len(self._files) < 2:
            return []
        failing_first = sorted(self._files, key=lambda file: not self._files[file]["failed"])
        listed = set(failing_first if self._verbose else failing_first[:_FILES_LISTED])
        lines = [Text(f"  {printable(file)}: {tally}") for file, tally in self._files.items() if file in listed]
        if more := len(self._files) - len(listed):
            lines.append(Text(f"  ... and {more:,} more"))
        return [Text("Files", "bold"), *lines]

    def _finding_counts(self) -> list[Text]:
        lines = [
            Text.assemble(
                f"{count:>{_INDENT - 1},} ",
                (f"{severity}[{code}]", "" if expected else SEVERITY_STYLES[severity]),
                ", as expected" * expected,
            )
            for expected in (False, True)
            for severity in SEVERITIES
            for code in CODES
            if (count := self._cases_by_code[code, severity, expected])
        ]
        return [Text("Cases by finding", "bold"), *lines] if lines else []

    def _skip_counts(self) -> list[Text]:
        lines = []
        for kind, count in self._skips.most_common():
            first = self._first_skips[kind]
            where = f"line {first.place.line}" if len(self._files) == 1 and first.place.line else first.place
            text = f"{kind}{', the first' * (count > 1)} at {where}: {first.reason}"
            lines.append(labelled(f"{count:>{_INDENT - 1},} ", "", text, _INDENT + 2))
        return [Text("Skipped", "bold"), *lines] if lines else []


def _headline(word: str, style: str, outcome: CheckOutcome) -> Text:
    """Never wrapped, so that a terminal can follow the file and line."""
    return Text.assemble((word.ljust(_INDENT), style), printable(f"{outcome.place}  {outcome.name[:200]}"))


def _skip_lines(skipped: Skipped) -> list[Text]:
    word, style = ("FAILED", SEVERITY_STYLES["error"]) if skipped.fails else ("skipped", "dim")
    return [_headline(word, style, skipped), labelled(" " * _INDENT, "", skipped.reason, _INDENT)]


def _case_lines(checked: Checked, with_notes: bool) -> list[Text]:
    findings = checked.complaints
    if checked.failures:
        word, style = "FAILED", SEVERITY_STYLES["error"]
    else:
        word, style = ("warned", SEVERITY_STYLES["warning"]) if findings else ("ok", "green")
    text = checked.report.description
    if with_notes:
        findings = [each for each in checked.report.findings if each.code not in checked.expected]
    if expected := dict.fromkeys(each.code for each in checked.report.findings if each.code in checked.expected):
        text += f"; as expected: {', '.join(expected)}"
    lines = [_headline(word, style, checked), labelled(" " * _INDENT, "", text, _INDENT)]
    if not isinstance(checked.report, RunReport):
        return lines + finding_lines(findings, 2)
    command = reproduce_line(checked.report.command)
    return lines + source_findings(tuple(findings), full=with_notes) + [command] * bool(checked.complaints)
