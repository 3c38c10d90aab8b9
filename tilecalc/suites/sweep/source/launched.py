"""The launches of a kernel with a launcher. It has no OpDef, so the sweep's own keys say what there is to vary."""

from dataclasses import replace
from functools import partial

from tilecalc.native.failures import HostRefusal, NeedsFlags, OperatorFault
from tilecalc.native.operator import Operator
from tilecalc.native.source.definition import DtypeRow
from tilecalc.spec.axes import with_axes
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.cases import Launches, Setting, SweptCase
from tilecalc.suites.sweep.source.floors import Floor, floors_of_indices, floors_of_refusals
from tilecalc.suites.sweep.source.forms import Form, Lengths, broadcast_forms, given_form, listed_form
from tilecalc.suites.sweep.source.keys import SweepKeys
from tilecalc.suites.sweep.source.launcher_dtypes import launcher_dtypes

_SAMPLE_LENGTHS = (16, 64, 1, 512)


class LauncherLaunches(Launches):
    def __init__(self, operator: Operator, keys: SweepKeys) -> None:
        dtypes = [each.name for each in keys.dtypes] or [""]
        if not (keys.dtypes or "dtype" in keys.launch):
            samples = [_sample(operator, keys, "", length) for length in _SAMPLE_LENGTHS]
            dtypes, self.doubt_of_dtypes = launcher_dtypes(operator, samples)
        definitions = [operator.bind(_sample(operator, keys, dtype)).definition for dtype in dtypes]
        self._picks: dict[DtypeRow, str] = {}
        for definition, dtype in zip(definitions, dtypes, strict=True):
            self._picks.setdefault(definition.rows[0], dtype)
        # Nothing says which numbers and words are valid, but every bool is.
        varied = (each for each in definitions[0].attributes if each.kind == "bool" or each.name in keys.attrs)
        super().__init__(operator, keys, replace(definitions[0], rows=(*self._picks,), attributes=tuple(varied)))

    def settings(self, sample: SweptCase, asks_host: bool) -> tuple[list[Setting], list[DtypeRow]]:
        attrs = sample.setting.attrs
        settings = [Setting(0, row, attrs, (("dtype", name),) * bool(name)) for row, name in self._picks.items()]
        floors: dict[tuple[str, str], Floor] = {}
        for form in _forms(self.keys):
            accepts = partial(self._accepts, SweptCase(settings[0], form, ()))
            for floor in (*floors_of_indices(form, self.keys.data), *floors_of_refusals(form, accepts)):
                floors[floor[:2]] = max(floors.get(floor[:2], floor), floor, key=lambda each: each.ratio)
        return self._numbered(settings, [*floors.values()]), []

    def _accepts(self, case: SweptCase, lengths: Lengths) -> bool:
        try:
            self._operator.ask_host(self.of(case.at(lengths)))
        except HostRefusal:
            return False
        except OperatorFault:
            # It is for the sweep to find.
            pass
        return True


def _forms(keys: SweepKeys) -> list[Form]:
    if keys.forms:
        return [listed_form(keys, each) for each in keys.forms]
    return [given_form(keys)] if keys.pattern == "same" else list(broadcast_forms(keys))


def _sample(operator: Operator, keys: SweepKeys, dtype: str, length: int = _SAMPLE_LENGTHS[0]) -> Launch:
    """A case of the first form. The launcher need not accept it."""
    form = _forms(keys)[0]
    if not form.shapes:
        flags = " ".join(f"--input {name}=SHAPE" for name in operator.direct_kernel.tensor_pointers())
        raise NeedsFlags(
            f"A launcher does not tell the shapes. Add {flags}, with shapes like MxN. "
            "A tensor that the kernel updates is given with --inout, and one that it only writes with --result."
        )
    lengths = form.nearest([length] * len(form.names))
    sizes = dict(zip(form.names, lengths, strict=True))
    attrs = dict(form.attrs) | {name: values[0] for name, values in keys.attrs.items()}
    return Launch(
        **(keys.launch | ({"dtype": dtype} if dtype else {})),
        **form.launch_keys(lengths),
        attrs={name: with_axes(text, sizes) for name, text in attrs.items()},
    )
