"""The modes that an operator's own docs rule out. A fault that only they have is a warning."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tilecalc.native.source.definition import Definition
from tilecalc.suites.shipped.folder import ShippedCase
from tilecalc.suites.shipped.input_limits import plain_name
from tilecalc.suites.shipped.pinned import Pin, pinned
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.keys import SweepKeys


class DocumentedModes:
    def __init__(self, folder: Path, definition: Definition, shipped: Sequence[ShippedCase], keys: SweepKeys) -> None:
        self._folder, pins = folder, pinned(folder)
        self._defaults = {each.name: str(each.default) for each in definition.attributes}
        names = [*self._defaults, *(port.name for port in definition.inputs if port.presence == "optional")]
        self._pins = {name: pins[plain_name(name)] for name in names if plain_name(name) in pins}
        # The user, and a case file of this kernel, know better than the docs.
        firm = [each.keys for each in shipped if each.is_firm]
        self._pins = {
            name: pin
            for name, pin in self._pins.items()
            if name not in keys.attrs
            and all(
                self._keeps(name, pin, each.get("attrs", {}), [one.name for one in each.get("inputs", ())])
                for each in firm
            )
        }

    def _keeps(self, name: str, pin: Pin, attrs: dict[str, str], inputs: Sequence[str | None]) -> bool:
        if name not in self._defaults:
            return pin.value is not None or name not in inputs
        default = self._defaults[name]
        return str(attrs.get(name, default)).lower() == (pin.value or default).lower()

    def marked(self, case: SweptCase) -> SweptCase:
        """As outside, if its mode is ruled out."""
        attrs, inputs = dict(case.form.attrs), [each.name for each in case.form.inputs]
        for name, pin in self._pins.items():
            if not (case.form.outside or self._keeps(name, pin, attrs, inputs)):
                place = f"{pin.file.relative_to(self._folder)}:{pin.line}"
                return case._replace(form=replace(case.form, outside=f"with a {name} that {place} rules out"))
        return case
