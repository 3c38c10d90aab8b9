"""SARIF 2.1.0, with all that GitHub's code scanning asks for."""

import os
import re
from typing import Any, NamedTuple
from urllib.parse import quote

from tilecalc import __version__
from tilecalc.errors import counted, printable
from tilecalc.output.ci.annotations import BAD_ROW, NO_VERDICT, Annotation, worst_first
from tilecalc.output.ci.checkout import Checkout
from tilecalc.output.ci.records import CiReport
from tilecalc.output.formats import json_text
from tilecalc.results.check import Place
from tilecalc.results.codes import Code

_SCHEMA = "https://json.schemastore.org/sarif-2.1.0.json"
_ROOT = "%SRCROOT%"
# GitHub refuses a file with more.
_MOST_RESULTS = 25_000


class _Rule(NamedTuple):
    level: str
    when: str
    why: str


_RULES = {
    **{str(code): _Rule(code.severity, code.when, code.why) for code in Code},
    BAD_ROW: _Rule(
        "warning",
        "A row in a file of test cases has a mistake.",
        "The row was not checked. With --strict, it fails the check.",
    ),
    NO_VERDICT: _Rule(
        "error",
        "tilecalc could not judge this, or not all of it.",
        "For example, the source does not compile, or it uses something that tilecalc does not model. It may have "
        "faults that are not reported.",
    ),
}


def render(report: CiReport) -> str:
    annotations, checkout = worst_first(report.annotations), Checkout(report.subject)
    # GitHub shows no notifications among its alerts, so a missing verdict is a result too. A result needs a file.
    placed = [each for each in annotations if each.place.file]
    notifications = [_notification(each, checkout) for each in annotations if each.rule == NO_VERDICT]
    if rest := len(placed[_MOST_RESULTS:]):
        text = f"This file leaves out {counted(rest, 'more result')}, since GitHub takes only {_MOST_RESULTS:,}."
        notifications.append({"level": "warning", "message": {"text": text}})
    rules = list(dict.fromkeys(each.rule for each in placed))
    run = {
        "tool": {"driver": {"name": "tilecalc", "version": __version__, "rules": list(map(_rule, rules))}},
        # GitHub reads no result of a run that is not successful, and so closes no alert as fixed.
        "invocations": [{"executionSuccessful": report.has_verdict, "toolExecutionNotifications": notifications}],
        "originalUriBaseIds": {_ROOT: {"uri": checkout.root.as_uri().removesuffix("/") + "/"}},
        "columnKind": "utf16CodeUnits",
        "results": [_result(each, rules.index(each.rule), checkout) for each in placed[:_MOST_RESULTS]],
    }
    return json_text({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _literal(text: str) -> str:
    """Square brackets would make a link, and braces a placeholder."""
    return re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text)))


def _rule(name: str) -> dict[str, Any]:
    level, when, why = _RULES[name]
    return {
        "id": name,
        "shortDescription": {"text": _literal(when)},
        "fullDescription": {"text": _literal(f"{when} {why}")},
        "help": {"text": _literal(why)},
        "defaultConfiguration": {"level": level},
    }


def _notification(annotation: Annotation, checkout: Checkout) -> dict[str, Any]:
    lines = [f"{annotation.owner}: {annotation.message}", *annotation.details]
    return {
        "level": annotation.level,
        "message": {"text": "\n".join(map(_literal, lines))},
        "locations": [_location(annotation.place, checkout)] if annotation.place.file else [],
    }


def _result(annotation: Annotation, rule_index: int, checkout: Checkout) -> dict[str, Any]:
    # GitHub shows a related place only where the message links to it.
    links, related = [], []
    for number, (label, place) in enumerate(annotation.related, 1):
        links.append(f"{label}: [{_literal(checkout.name(place))}]({number})")
        related.append({"id": number, **_location(place, checkout), "message": {"text": label}})
    lines = [_literal(annotation.message), *links, *map(_literal, annotation.details)]
    return {
        "ruleId": annotation.rule,
        "ruleIndex": rule_index,
        "level": annotation.level,
        "message": {"text": "\n".join(lines)},
        "locations": [_location(annotation.place, checkout)],
        "relatedLocations": related,
        "partialFingerprints": {"primaryLocationLineHash": checkout.fingerprint(annotation.place)},
    }


def _location(place: Place, checkout: Checkout) -> dict[str, Any]:
    """GitHub needs a region, so a whole file or folder has its first line."""
    path, line, (start, end) = checkout.path(place.file), place.line or 1, checkout.columns(place)
    artifact = {"uri": path.as_uri()} if path.is_absolute() else {"uri": quote(os.fsencode(path)), "uriBaseId": _ROOT}
    region = {"startLine": line, "startColumn": start, "endLine": line, "endColumn": end}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}}
