"""GitHub's workflow commands, which put a message at a line of a file."""

from tilecalc.errors import printable
from tilecalc.output.ci.records import Annotation, CiReport


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _command(annotation: Annotation) -> str:
    given = {"file": annotation.file, "line": annotation.line, "title": annotation.title}
    properties = ",".join(f"{name}={_property(str(value))}" for name, value in given.items() if value)
    return f"::{annotation.level} {properties}::" + _data("\n".join(annotation.lines))


def render(report: CiReport) -> str:
    commands = [_command(each) for each in report.annotations if not each.is_accepted]
    return "\n".join([*commands, f"tilecalc: {report.summary}", ""])
