"""The C headers that configs keep current."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from tilecalc.errors import InputError
from tilecalc.files import read_text, replace_file
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.report import Report
from tilecalc.suites.jobs import CheckOptions

if TYPE_CHECKING:
    from tilecalc.formula.planning.report import FormulaReport

# Whatever a config says, --update writes only headers: never a .cpp file, a script or git's own files.
_SUFFIXES = (".h", ".hh", ".hpp", ".hxx", ".inc")
_NOT_OURS = "Give the case another header, or move this file away and run `tilecalc check --update`."


class Headers:
    """Nothing is written before `write`, so a run that ends on bad input or Ctrl-C changes no file."""

    def __init__(self, settings: CheckOptions) -> None:
        self._update = settings.update
        self._is_overridden = bool(settings.subject.supplied_keys or settings.flags.keys() - {"replay"})
        self._owners: dict[Path, str] = {}
        self._rewrites: dict[Path, str] = {}

    def claim(self, path: Path, owner: str) -> str | None:
        """Reserve the path for one case, or say why it cannot be a header."""
        try:
            real = Path(os.path.realpath(path))
            is_special = real.exists() and not real.is_file()
        except (OSError, ValueError):
            return "is not a usable file name."
        if self._update and not real.is_relative_to(os.path.realpath(os.curdir)):
            return f"leads to {real}, outside the working directory. Run --update from a folder that holds it."
        if is_special or real.suffix.lower() not in _SUFFIXES:
            return f"is not a header file. Its name must end in one of {' '.join(_SUFFIXES)}."
        if real in self._owners:
            return f"is also the header of {self._owners[real]}. Give each case its own."
        self._owners[real] = owner
        return None

    @property
    def are_claimed(self) -> bool:
        return bool(self._owners)

    def __contains__(self, path: Path) -> bool:
        return Path(os.path.realpath(path)) in self._owners

    def compare(self, path: Path, report: "Report | FormulaReport", case_failed: bool) -> list[Finding]:
        """`stale-file`, unless the header is current or will be rewritten."""
        from tilecalc.output.plan.c import BANNER_START, render_header

        if not report.ok:
            message = f"{path} cannot be current: a plan with errors has no header."
            return [Finding(Code.STALE_FILE, message, "Fix the errors, or remove the case's header key.")]
        wanted = render_header(report)
        state = "is missing"
        if os.path.exists(path):
            try:
                text = read_text(path).replace("\r\n", "\n")
            except InputError:
                return [Finding(Code.STALE_FILE, f"{path} cannot be read, so it is left as it is.", _NOT_OURS)]
            if text == wanted:
                return []
            if text.strip() and not text.startswith(BANNER_START):
                message = f"{path} was not written by tilecalc, so it is left as it is."
                return [Finding(Code.STALE_FILE, message, _NOT_OURS)]
            state = "is out of date"
        if self._update and not case_failed:
            self._rewrites[path] = wanted
            return []
        fix = "Fix the case's other findings; then run" if case_failed else "Run"
        help = f"{fix} `tilecalc check --update` and commit the header."
        if self._is_overridden:
            help += " This run's flags override the case: give the same ones there, or none here."
        return [Finding(Code.STALE_FILE, f"{path} {state}.", help)]

    def write(self) -> list[Path]:
        for path, text in self._rewrites.items():
            real = Path(os.path.realpath(path))
            try:
                real.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"cannot make the folder of {path}: {error.strerror}.") from None
            replace_file(real, text.encode())
        return list(self._rewrites)
