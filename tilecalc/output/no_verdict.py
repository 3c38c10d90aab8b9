"""What stands in a report's place while there is no verdict, and how a report is told from any other file."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

from tilecalc.errors import printable
from tilecalc.output.formats import CI_FORMATS, for_ci, json_text
from tilecalc.results.findings import FORMAT_VERSION

_LOOKED_AT_BYTES = 4096
_START_OF_A_REPORT = re.compile(
    r"""
      \{\s*"format_version":\s*\d+,\s*"ok":
    | \{.*"driver":\s*\{\s*"name":\s*"tilecalc"
    | \{"displayTimeUnit":.*by\ tilecalc
    | <\?xml[^>]*>\s*<testsuites\ name="tilecalc"
    | <!DOCTYPE\ html>.*·\ tilecalc</title>
    | (?:OK|FAILED|PARTIAL|SKIPPED|NO\ VERDICT)\ {2,}\S
    | Not\ swept:\ .*\n\ \ \S
    | .*\nscheme\ +recipe\ +verdict\ +cores
    """,
    re.VERBOSE | re.DOTALL,
)
# The text of a check or of a folder's sweep, and GitHub's format, have their totals last.
_END_OF_A_REPORT = re.compile(
    r"^(?:OK|FAILED|PARTIAL) {2,}[\d,]+ (?:passed|failed|skipped|operator)|^tilecalc: (?:\d|no ).*\n\Z", re.MULTILINE
)


def is_report(path: Path) -> bool:
    """Whether tilecalc wrote the file as a report or a timeline, in any format."""
    with path.open("rb") as stream:
        start = stream.read(_LOOKED_AT_BYTES).decode(errors="replace")
        stream.seek(max(stream.seek(0, os.SEEK_END) - _LOOKED_AT_BYTES, 0))
        end = stream.read().decode(errors="replace")
    return bool(_START_OF_A_REPORT.match(start) or _END_OF_A_REPORT.search(end))


def render_no_verdict(output_format: str, command: str, reasons: Sequence[str]) -> str:
    """`command` is such as 'tilecalc run'. A format that has no room for reasons gets text."""
    lines, title = list(map(printable, reasons)), f"{command} has no verdict"
    if output_format == "json":
        return json_text({"format_version": FORMAT_VERSION, "ok": False, "reason": "\n".join(lines)})
    if output_format == "summary":
        from tilecalc.output.summary import of_no_verdict

        return of_no_verdict("\n".join(lines))
    if output_format == "timeline":
        about = {"note": "No timeline was made by tilecalc.", "reason": "\n".join(lines)}
        return json.dumps({"displayTimeUnit": "ns", "otherData": about, "traceEvents": []}) + "\n"
    if output_format == "html":
        from tilecalc.output.html.page import Banner, render_page

        return render_page("no_verdict.html.j2", Banner("NOT JUDGED", "note"), "", title=title, reasons=lines)
    if output_format in CI_FORMATS:
        from tilecalc.output.ci.records import CiReport

        report = CiReport()
        report.give_no_verdict(command, lines)
        return for_ci(output_format, report)
    return "".join(f"{line}\n" for line in (f"NO VERDICT  {command}", *lines))
