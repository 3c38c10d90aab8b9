"""GitHub's workflow commands, which put a message at a line of a file."""

from collections import Counter
from collections.abc import Iterator

from tilecalc.errors import counted, printable
from tilecalc.output.ci.annotations import Annotation, worst_first
from tilecalc.output.ci.checkout import Checkout
from tilecalc.output.ci.records import CiReport

# GitHub makes annotations of so many commands of each level in a step. The others are only in the log.
_MOST_SHOWN = 10
_LONGEST_MESSAGE, _LONGEST_TITLE = 4096, 255


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _message(annotation: Annotation, checkout: Checkout) -> str:
    """The log shows only this, so it names the place too."""
    places = [("at", annotation.place)] * bool(annotation.place.file) + list(annotation.related)
    message = f"{annotation.rule}: {annotation.message}"
    for line in (*(f"{label}: {checkout.name(place)}" for label, place in places), *annotation.details):
        # GitHub would cut it, and a part of a command would run another case.
        if len(message) + len(line) < _LONGEST_MESSAGE:
            message += f"\n{line}"
    return message


def _command(annotation: Annotation, checkout: Checkout) -> str:
    place = annotation.place
    given: dict[str, object] = {"file": checkout.path(place.file)} if place.file else {}
    if place.line:
        start, end = checkout.columns(place)
        given |= {"line": place.line, "col": start, "endColumn": end}
    given["title"] = f"{annotation.rule} in {annotation.owner}"[:_LONGEST_TITLE]
    properties = ",".join(f"{name}={_property(str(value))}" for name, value in given.items())
    return f"::{annotation.level} {properties}::{_data(_message(annotation, checkout))}"


def _count_of_the_rest(annotations: list[Annotation]) -> Iterator[str]:
    counts = Counter(each.level for each in annotations)
    rest = [counted(count - _MOST_SHOWN, f"more {level}") for level, count in counts.items() if count > _MOST_SHOWN]
    if rest:
        why = f"GitHub shows only {_MOST_SHOWN} errors and {_MOST_SHOWN} warnings of a step."
        yield f"::notice title=tilecalc::The log has {' and '.join(rest)}. {why}"


def render(report: CiReport) -> str:
    annotations, checkout = worst_first(report.annotations), Checkout(report.subject)
    commands = [_command(each, checkout) for each in annotations]
    return "\n".join([*commands, *_count_of_the_rest(annotations), f"tilecalc: {report.summary}", ""])
