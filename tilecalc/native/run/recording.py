"""What one run of a kernel did, with its findings at the user's lines."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.builds.symbols import line_of_frames
from tilecalc.native.child.kernel_records import CoreWork, Ending, KernelAnswer, Loads, Place, RunFinding
from tilecalc.native.paths import is_template_file, is_users_file, shown_path
from tilecalc.results.findings import Finding


class SourceLine(NamedTuple):
    # Absolute.
    file: str
    line: int


@dataclass(frozen=True)
class Recording:
    answer: KernelAnswer
    printed: str
    library: Path
    # It ran out of time, whatever a further run then showed.
    was_slow: bool = False

    @property
    def status(self) -> Ending:
        return self.answer.ending

    @property
    def cores(self) -> tuple[CoreWork, ...]:
        return self.answer.cores

    @property
    def loads(self) -> tuple[Loads, ...]:
        return self.answer.loads

    @property
    def ended_at(self) -> SourceLine | None:
        return self.locate(self.answer.ended_at)

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        return tuple(map(self._finding, self.answer.findings))

    @property
    def certain_findings(self) -> list[Finding]:
        """Those from before the first made-up value, which cannot rest on one."""
        return [self._finding(each) for each in self.answer.findings if not each.follows_made_up_value]

    @property
    def failed_assertion(self) -> Finding | None:
        return next((self._finding(each) for each in self.answer.findings if each.is_assertion), None)

    @property
    def open_choices(self) -> list[Finding]:
        return [self._finding(each) for each in self.answer.findings if each.is_open_choice]

    def locate(self, place: Place) -> SourceLine | None:
        """The user's line."""
        own = SourceLine(os.path.normpath(place.file), place.line) if is_users_file(place.file) else None
        if place.file and not is_template_file(place.file):
            return own
        found = line_of_frames(self.library, place.addresses)
        return SourceLine(*found) if found else own

    def _finding(self, record: RunFinding) -> Finding:
        file, line = self.locate(record.place) or (None, None)
        inner, message = record.place, record.message
        if is_template_file(inner.file) and file and not is_template_file(file):
            message += f" This is inside the DAG templates, at {shown_path(inner.file)}:{inner.line}."
        return Finding(
            record.code,
            message,
            record.help,
            core=record.core if record.core >= 0 else None,
            operand=record.operand or None,
            elements=(record.start, record.stop) if record.stop > record.start else None,
            count=record.count,
            file=file,
            line=line,
            related=self.locate(record.related),
            severity_override=None if record.severity == record.code.severity else record.severity,
            cores=record.cores,
        )
