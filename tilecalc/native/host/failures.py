"""What to tell the user when their host fails, or refuses a case."""

import re
from dataclasses import replace
from pathlib import Path

from tilecalc.errors import printable
from tilecalc.native.builds.symbols import line_of_frames
from tilecalc.native.child.host_records import Failure, FailureKind, HostReply
from tilecalc.native.failures import OUR_LIMIT, HostRefusal, NotModelled
from tilecalc.native.paths import is_template_file, is_users_file, shown_path
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding

_REFUSE_INSTEAD = "If the operator does not support this case, return ge::GRAPH_FAILED for it."
# What the host program reports: what happened, and what to do.
_FAILURES: dict[FailureKind, tuple[str, str]] = {
    "memory": (
        "crashed on a bad memory access",
        "Look for a null pointer or an index past the end. An optional input that is not given is null, and so are "
        "the values of an input without ValueDepend.",
    ),
    "division": (
        "divided an integer by zero",
        "An x86 host crashes here, and an Arm host continues with the result 0. Check the divisor first. "
        + _REFUSE_INSTEAD,
    ),
    "abort": ("aborted", _REFUSE_INSTEAD),
    "trap": (
        "reached code that the compiler assumed to be unreachable",
        "Look for a function that ends without a return.",
    ),
    "exit": ("called exit", "That ends the user's whole program. " + _REFUSE_INSTEAD),
    "endless": ("did not return within {seconds:g} s", "Look for a loop whose step can be 0, or whose counter wraps."),
    "exception": ("threw an exception{text}", _REFUSE_INSTEAD),
    "no-memory": ("threw an exception: std::bad_alloc", _REFUSE_INSTEAD),
    "misuse": ("{text}", _REFUSE_INSTEAD),
}


def failure_finding(stage: str, failure: Failure, seconds: float, library: Path, printed: str) -> Finding:
    template, help = _FAILURES[failure.kind]
    what = template.format(seconds=seconds, text=failure.text)
    if failure.kind == "abort" and printed.strip():
        assertion = re.search(r"Assertion `(.*)' failed", printed)
        what = f"failed the assertion {assertion[1]}" if assertion else f"aborted: {_last_line(printed)}"
    file, line = line_of_frames(library, failure.frames) or (None, None)
    message = f"The host's {stage} {printable(what.rstrip('.'))}."
    return Finding(Code.HOST_FAILED, message, help, file=file and shown_path(file), line=line)


def gap_in_host(failure: Failure) -> NotModelled:
    what, line, file = failure.text.split("\n", 2)
    place = printable(f"{shown_path(file)}:{line}")
    return NotModelled(f"{place}: Not modelled: {what}. {OUR_LIMIT}")


def refusal_of(reply: HostReply, printed: str) -> HostRefusal:
    opening = f"The host's {reply.stage} refused this case"
    if not reply.errors:
        said = f". It printed: {printable(_last_line(printed))}" if printed.strip() else ", and logged no reason."
        return HostRefusal(opening + said, reply.reached)
    error = reply.errors[0]
    place = f" ({shown_path(error.file)}:{error.line})" if error.file else ""
    return HostRefusal(f"{opening}: {printable(error.text.strip().rstrip('.'))}{printable(place)}.", reply.reached)


def dropped_error(reply: HostReply) -> Finding | None:
    """For a host that returned success."""
    if not reply.errors:
        return None
    file, line, text = reply.errors[0]
    said = printable(text.strip().rstrip("."))
    return Finding(
        Code.HOST_FAILED,
        f'The host logged the error "{said}", but returned success.',
        "Pass the failure on to the tiling function's result. Look for a status that is not checked, and for `return "
        "false` in a function that gives a ge::graphStatus: false is GRAPH_SUCCESS.",
        file=shown_path(file) if file else None,
        line=line if file else None,
    )


def overruns_of(reply: HostReply) -> tuple[Finding, ...]:
    return tuple(
        Finding(
            Code.ARRAY_OVERRUN,
            f"The host {printable(text)}.",
            "Check the index. " + _REFUSE_INSTEAD,
            file=shown_path(file),
            line=line,
            severity_override="warning",
        )
        for file, line, text in reply.overruns
        if is_users_file(file) and not is_template_file(file)
    )


def blame_host(cause: Finding | None, findings: list[Finding]) -> list[Finding]:
    """The errors of a launch that the host meant to refuse are one error, the host's: `cause`."""
    first = next((each for each in findings if each.severity == "error"), None)
    if not (first and cause):
        return findings
    message = f"{cause.message} The launch then has {first.code}: {first.message}"
    return [replace(cause, message=message, related=(first.file, first.line) if first.file and first.line else None)]


def _last_line(printed: str) -> str:
    return printed.strip().splitlines()[-1][:300]
