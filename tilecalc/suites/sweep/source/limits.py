"""The sizes that an operator's own docs and cases say it is for. A sweep keeps within them, or names them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import lcm, prod

from tilecalc.errors import quoted
from tilecalc.rules.arith import round_up
from tilecalc.spec.axes import Axes, Dim, TensorFamily, largest_axes
from tilecalc.spec.dtypes import TENSOR_DTYPES
from tilecalc.spec.tensors import Tensor
from tilecalc.suites.shipped.docs import Docs, plain_name
from tilecalc.suites.shipped.folder import ShippedCase
from tilecalc.suites.shipped.input_limits import axis_limits, input_limits
from tilecalc.suites.shipped.limits import DocumentedLimit, documented_limits
from tilecalc.suites.sweep.source.cases import SweptCase
from tilecalc.suites.sweep.source.forms import Form, changed
from tilecalc.suites.sweep.source.ledger import Ledger


def _main(tensors: Sequence[Tensor]) -> Tensor:
    return max(tensors, key=lambda each: prod(each.shape), default=Tensor(None, (), None))


class SizeLimits:
    def __init__(
        self, docs: Docs, shipped: Sequence[ShippedCase], required: Sequence[str] = (), is_overruled: bool = False
    ) -> None:
        """The `required` inputs have a form's shape. Where the user gives ranges, the limits are only named."""
        self._docs, self._required = docs, required
        self._shapes = [shape for each in shipped if (shape := _main(each.keys.get("inputs", ())).shape)]
        self._documented = documented_limits(docs)
        # A case file of this kernel knows better than the docs.
        firm = [each.keys["inputs"] for each in shipped if each.is_firm and each.keys.get("inputs")]
        self._kept = [
            each for each in self._documented if each.about and all(_allows(each, _main(one)) for one in firm)
        ]
        self._of_inputs = input_limits(docs)
        for tensor in (each for inputs in firm for each in inputs):
            if (limit := self._of_inputs.get(name := plain_name(str(tensor.name)))) and not _allows(limit, tensor):
                del self._of_inputs[name]
        stated = [(plain_name(str(each.name)), each.shape) for inputs in firm for each in inputs]
        self._of_axes = {
            (name, at): limit
            for (name, at), limit in axis_limits(docs).items()
            if all(_allows(limit, Tensor(None, shape[at : at + 1], None)) for own, shape in stated if own == name)
        }
        if is_overruled:
            self._kept, self._of_inputs, self._of_axes = [], {}, {}
        self.assumptions: list[str] = []

    def _place(self, limit: DocumentedLimit) -> str:
        return self._docs.place(limit.file, limit.line)

    def _placed(self, form: Form) -> Iterator[tuple[DocumentedLimit, Axes | None]]:
        """Each limit with the axes that it is on, or None for those of the largest tensor."""
        yield from ((limit, None) for limit in self._kept)
        shapes = {plain_name(name): form.shape or () for name in self._required}
        shapes |= {plain_name(str(each.name)): each.axes for each in form.inputs}
        yield from ((limit, shapes.get(name, ())[at : at + 1]) for (name, at), limit in self._of_axes.items())

    def within(self, case: SweptCase) -> SweptCase:
        """A case whose lengths cannot change is marked as outside."""
        for limit, own_axes in self._placed(case.form):
            narrow = _narrowed(case, limit, own_axes)
            shapes = narrow.form.shapes if own_axes is None else [own_axes]
            main = _main([TensorFamily(None, axes).sized(narrow.sizes) for axes in shapes])
            dtype = TENSOR_DTYPES.get(next(iter(case.setting.row.inputs), ""))
            if not (case.form.outside or _allows(limit, main._replace(dtype=dtype))):
                return case._replace(form=replace(case.form, outside=f"past the limit in {self._place(limit)}"))
            case = self._noted(case, narrow, limit)
        for tensor in case.form.inputs:
            if own := self._of_inputs.get(plain_name(str(tensor.name))):
                case = self._noted(case, _narrowed(case, own._replace(about="any axis"), tensor.axes), own)
        return case

    def _noted(self, case: SweptCase, narrow: SweptCase, limit: DocumentedLimit) -> SweptCase:
        if (narrow.form.ranges, narrow.form.most_elements) == (case.form.ranges, case.form.most_elements):
            return case
        sentence = f"Sizes keep to {self._place(limit)}: {quoted(limit.text)}"
        self.assumptions += [sentence] * (sentence not in self.assumptions)
        return narrow

    def beyond(self, case: SweptCase) -> Iterator[SweptCase]:
        """Cases just past each limit. `case` is one that `within` has not narrowed."""
        for limit, own_axes in self._placed(case.form):
            inside = _narrowed(case, limit, own_axes)
            outside = replace(case.form, outside=f"past the limit in {self._place(limit)}")
            for axis, allowed in enumerate(inside.form.ranges):
                if allowed != case.form.ranges[axis]:
                    length = 2 * limit.most + 1 if limit.most else inside.lengths[axis] + 1
                    lengths = changed(inside.form.nearest([2] * len(case.lengths)), axis, length)
                    yield SweptCase(case.setting, outside, lengths)

    def name_in_faults(self, ledger: Ledger) -> None:
        """For an error that needs a larger tensor than any of the folder's cases has."""
        for group in ledger.groups.values():
            shape, finding = _main(group.report.inputs).shape, group.finding
            if finding.severity != "error" or not shape:
                continue
            most, longest = (max(map(size, self._shapes), default=0) for size in (prod, max))
            if prod(shape) <= most and max(shape) <= longest:
                continue
            said = [f"{self._place(each)} says: {quoted(each.text)}" for each in self._documented[:2]]
            if len(self._shapes) > 2:
                said.append(f"The folder's own cases have at most {most:,} elements, and axes of up to {longest:,}.")
            if said and max(shape) > 256:
                advice = "If the operator is not meant for this size, make its host refuse it."
                group.finding = replace(finding, help=" ".join([finding.help, *said, advice]))


def _multiple(limit: DocumentedLimit, element_bytes: int) -> int:
    return limit.multiple or max((limit.multiple_bytes or 0) // element_bytes, 1)


def _allows(limit: DocumentedLimit, tensor: Tensor) -> bool:
    shape, multiple = tensor.shape, _multiple(limit, tensor.dtype.bytes if tensor.dtype else 4)
    lengths = {"elements": [prod(shape)], "last axis": shape[-1:]}.get(limit.about or "", shape)
    return all(length <= (limit.most or length) and length % multiple == 0 for length in lengths)


def _narrowed(case: SweptCase, limit: DocumentedLimit, main: Axes | None = None) -> SweptCase:
    """`main` has the axes of the tensor that the limit is on. By default that is the largest."""
    form = case.form
    main = largest_axes(form.shapes, case.sizes) if main is None else main
    multiple = _multiple(limit, case.setting.widths[0])
    if limit.about == "elements" and limit.most:
        form = replace(form, most_elements=min(form.most_elements, limit.most))
    for axis in main if limit.about == "any axis" else main[-1:]:
        if isinstance(axis, Dim) and not axis.plus:
            allowed = form.ranges[form.names.index(axis.name)]
            step = lcm(allowed.step, lcm(multiple, axis.times) // axis.times)
            stop = limit.most // axis.times + 1 if limit.most and limit.about != "elements" else allowed.stop
            form = form.with_range(
                axis.name, range(round_up(allowed.start, step), min(stop, allowed.stop), step) or allowed
            )
    return case._replace(form=form, lengths=form.nearest(case.lengths))
