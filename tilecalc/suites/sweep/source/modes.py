"""The modes that an operator's own docs rule out. A fault that only they have is a warning."""

from collections.abc import Sequence
from dataclasses import replace

from tilecalc.native.source.definition import Definition
from tilecalc.spec.tensors import split_list
from tilecalc.suites.shipped.docs import Docs, plain_name
from tilecalc.suites.shipped.folder import ShippedCase
from tilecalc.suites.shipped.pinned import Pin, pinned, unsupported_layouts
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.keys import SweepKeys


class DocumentedModes:
    def __init__(self, docs: Docs, definition: Definition, shipped: Sequence[ShippedCase], keys: SweepKeys) -> None:
        self._docs, pins = docs, pinned(docs)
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
        known = {*self._defaults.values(), *(str(text) for each in firm for text in each.get("attrs", {}).values())}
        self._layouts = {word: pin for word, pin in unsupported_layouts(docs).items() if word not in known}

    def _keeps(self, name: str, pin: Pin, attrs: dict[str, str], inputs: Sequence[str | None]) -> bool:
        if name not in self._defaults:
            return pin.value is not None or name not in inputs
        default = self._defaults[name]
        text = str(attrs.get(name, default)).lower()
        return {(pin.value or default).lower()} in ({text}, set(split_list(text)))

    def ruled_out(self, case: SweptCase) -> str:
        """If its mode is: why, worded to follow "Only"."""
        attrs, inputs = dict(case.form.attrs), [each.name for each in case.form.inputs]
        broken = [(name, pin) for name, pin in self._pins.items() if not self._keeps(name, pin, attrs, inputs)]
        broken += [(name, self._layouts[text]) for name, text in attrs.items() if text in self._layouts]
        reasons = (f"with a {name} that {self._docs.place(pin.file, pin.line)} rules out" for name, pin in broken)
        return next(reasons, "")

    def marked(self, case: SweptCase) -> SweptCase:
        """As outside, if its mode is ruled out."""
        return case._replace(form=replace(case.form, outside=case.form.outside or self.ruled_out(case)))
