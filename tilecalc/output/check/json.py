"""The outcomes of `check` as JSON. It keeps text, never a Report."""

import json

from tilecalc.results.check import CheckOutcome, Skipped, Tally
from tilecalc.results.findings import FORMAT_VERSION


class JsonReport:
    """One case to a line, so that a large report can be searched and compared line by line."""

    def __init__(self) -> None:
        self._cases: list[str] = []
        self._skipped: list[str] = []

    def add(self, outcome: CheckOutcome) -> None:
        place = {"file": outcome.place.file, "line": outcome.place.line}
        if isinstance(outcome, Skipped):
            self._skipped.append(
                json.dumps(place | {"reason": outcome.reason} | ({"failed": True} if outcome.fails else {}))
            )
            return
        report = outcome.report.to_dict()
        for finding in report["findings"]:
            finding["expected"] = finding["code"] in outcome.expected
        self._cases.append(json.dumps({"name": outcome.name, **place, **report, "ok": not outcome.failures}))

    def render(self, tally: Tally) -> str:
        def listed(items: list[str]) -> list[str]:
            return ["[\n    ", ",\n    ".join(items), "\n  ]"] if items else ["[]"]

        start = f'{{\n  "format_version": {FORMAT_VERSION},\n  "ok": {json.dumps(tally.ok)},\n  "cases": '
        return "".join([start, *listed(self._cases), ',\n  "skipped": ', *listed(self._skipped), "\n}\n"])
