"""SARIF, for code scanning."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tilecalc import __version__
from tilecalc.output.ci.records import Annotation, CiReport
from tilecalc.results.codes import CODES


def render(report: CiReport) -> str:
    rules = [
        {
            "id": str(code),
            "shortDescription": {"text": CODES[code].when},
            "help": {"text": CODES[code].why},
            "defaultConfiguration": {"level": code.severity},
        }
        for code in dict.fromkeys(each.code for each in report.annotations if each.code)
    ]
    obstacles = [_message(each, f"{each.title}: ") for each in report.annotations if not each.code]
    run = {
        "tool": {"driver": {"name": "tilecalc", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": not obstacles, "toolExecutionNotifications": obstacles}],
        "results": [_result(each) for each in report.annotations if each.code],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _message(annotation: Annotation, start: str = "") -> dict[str, Any]:
    # Square brackets would start a link.
    text = (start + "\n".join(annotation.lines)).replace("[", "\\[").replace("]", "\\]")
    locations = [_location(annotation.file, annotation.line)] if annotation.file else []
    return {"level": annotation.level, "message": {"text": text}, "locations": locations}


def _result(annotation: Annotation) -> dict[str, Any]:
    return {
        "ruleId": str(annotation.code),
        **_message(annotation),
        **({"relatedLocations": [_location(*annotation.related)]} if annotation.related else {}),
        **({"suppressions": [{"kind": "external"}]} if annotation.is_accepted else {}),
    }


def _location(file: str, line: int | None) -> dict[str, Any]:
    uri = Path(file).as_uri() if Path(file).is_absolute() else quote(file, errors="surrogateescape")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}}}
