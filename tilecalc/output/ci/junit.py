"""JUnit XML, for checks, runs and sweeps alike. XML cannot hold control characters, so they are spelled out."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from junitparser import Attr, Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from tilecalc.errors import printable

_ELEMENTS = {"failure": Failure, "error": Error, "skipped": Skipped}


class NotPassed(NamedTuple):
    kind: Literal["failure", "error", "skipped"]
    message: str
    code: str | None = None
    lines: Sequence[str] = ()


class JunitTest(NamedTuple):
    name: str
    owner: str
    file: str
    line: int | None
    not_passed: NotPassed | None = None
    printed_lines: Sequence[str] = ()


class _PlacedCase(TestCase):
    file = Attr()
    line = Attr()


def _text(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))


def _case(test: JunitTest) -> TestCase:
    case = _PlacedCase(printable(test.name), printable(test.owner))
    case.file = printable(test.file)
    if test.line:
        case.line = str(test.line)
    if why := test.not_passed:
        result = _ELEMENTS[why.kind](printable(why.message), why.code)
        result.text = _text(why.lines)
        case.result = [result]
    if test.printed_lines:
        case.system_out = _text(test.printed_lines)
    return case


def junit_xml(suites: Iterable[tuple[str, Iterable[JunitTest]]]) -> str:
    """Each suite is a name and its tests. The text is ASCII, so that it survives any terminal's encoding."""
    document = JUnitXml("tilecalc")
    for name, tests in suites:
        suite = TestSuite(printable(name))
        suite.add_testcases(list(map(_case, tests)))
        document.append(suite)  # type: ignore[no-untyped-call]
    document.update_statistics()  # type: ignore[no-untyped-call]
    # junitparser's own indenting builds a DOM, which is too large for a check of a million cases.
    root = ElementTree.fromstring(document.tostring())  # type: ignore[no-untyped-call]
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root).decode()}\n'
