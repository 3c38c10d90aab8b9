"""JUnit XML, for checks, runs and sweeps alike. XML cannot hold control characters, so they are spelled out."""

from collections.abc import Iterable
from xml.etree import ElementTree

from junitparser import Attr, Error, Failure, JUnitXml, Skipped, TestCase, TestSuite

from tilecalc.errors import printable
from tilecalc.output.ci.records import CiReport, CiTest

_ELEMENTS = {"failure": Failure, "error": Error, "skipped": Skipped}


class _PlacedCase(TestCase):
    file = Attr()
    line = Attr()


def _text(lines: Iterable[str]) -> str:
    return "\n".join(map(printable, lines))


def _case(test: CiTest) -> TestCase:
    case = _PlacedCase(printable(test.name), printable(test.owner))
    if test.file:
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


def render(report: CiReport) -> str:
    """The text is ASCII, so that it survives any terminal's encoding."""
    document = JUnitXml("tilecalc")
    for name, tests in report.tests_by_suite.items():
        suite = TestSuite(printable(name))
        suite.add_testcases(list(map(_case, tests)))
        document.append(suite)  # type: ignore[no-untyped-call]
    document.update_statistics()  # type: ignore[no-untyped-call]
    # junitparser's own indenting builds a DOM, which is too large for a check of a million cases.
    root = ElementTree.fromstring(document.tostring())  # type: ignore[no-untyped-call]
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root).decode()}\n'
