"""Whether an error may rest on something that the sweep made up, against what the operator's folder says.

Such an error is no verdict, until a plainer case has it too.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from math import prod
from typing import NamedTuple

from tilecalc.native.source.definition import Definition, DtypeRow
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.golden_use import GoldenTally
from tilecalc.results.run_report import RunReport
from tilecalc.spec.axes import Axes, Axis, Dim, length_of
from tilecalc.spec.shapes import Shape
from tilecalc.suites.shipped.docs import Docs, plain_name
from tilecalc.suites.shipped.folder import ShippedCase
from tilecalc.suites.shipped.limits import documented_limits
from tilecalc.suites.sweep.source.bench import Tried
from tilecalc.suites.sweep.source.cases import SweptCase, row_text
from tilecalc.suites.sweep.source.forms import Form
from tilecalc.suites.sweep.source.keys import SweepKeys
from tilecalc.suites.sweep.source.modes import DocumentedModes

_FEW_CASES = 2
# What an axis leads to that is too long for the UB. Docs limit an axis for that reason.
_OF_LONG_AXES = {Code.UB_OVERFLOW, Code.BUFFER_OVERRUN, Code.VECTOR_LIMIT, Code.COPY_LIMIT}
# And what a wrong index does.
_OF_INDICES = {Code.GM_READ_OOB, Code.GM_WRITE_OOB, Code.BUFFER_OVERRUN, Code.CORE_OVERLAP, Code.KERNEL_FAILED}
# A position that lies outside its window also spoils results.
_OF_POSITIONS = {*_OF_INDICES, Code.WRONG_VALUE, Code.API_RULE}


class _Equality(NamedTuple):
    """Axes of two inputs that are all equal in the stated cases. Some may be by chance, so one equal pair keeps it."""

    pairs: tuple[tuple[Axis, Axis], ...]
    words: str


class Doubts:
    """Each reason is worded to follow "Only". What the user gave is never doubted."""

    def __init__(
        self,
        definition: Definition,
        shipped: Sequence[ShippedCase],
        docs: Docs,
        keys: SweepKeys,
        cast_dtype: str | None = None,
    ) -> None:
        """`cast_dtype` is the only one that the folder's aclnn functions pass on."""
        self._definition, self._docs = definition, docs
        self.modes = DocumentedModes(docs, definition, shipped, keys)
        # Those that the search for shapes doubts, each with why.
        self.forms: dict[Form, str] = {}
        # Those in a mode that a golden may have for another chip.
        self.forms_for_golden: dict[Form, str] = {}
        self.unbuilt_rows: dict[DtypeRow, str] = {}
        single = {port.name for port in definition.inputs if port.presence != "dynamic" and not port.value_dependent}
        self._stated = [
            {str(each.name): each.shape for each in case.keys.get("inputs", ()) if each.name in single}
            for case in shipped
            if case.is_for_chip and not keys.dims
        ]
        stated = [each for case in shipped for each in case.keys.get("inputs", ())]
        self._shortest_lists = {
            port.name: min(sizes)
            for port in definition.inputs
            if port.value_dependent and (sizes := [prod(each.shape) for each in stated if each.name == port.name])
        }
        self._bounds = {} if keys.dims else {n: each for each in documented_limits(docs) for n in each.loose_bounds}
        # A case file of this kernel shows that there is another way in than the aclnn function.
        is_only_way = not (any(each.is_firm for each in shipped) or "dtype" in keys.launch)
        self._dtype = cast_dtype if is_only_way else None
        names = (port.name for port in definition.inputs if port.name not in keys.data)
        self._chosen_elsewhere = [name for name in names if plain_name(name).startswith(("argmax", "argmin"))]
        self._equalities: dict[Form, list[_Equality]] = {}

    def about(self, case: SweptCase, code: Code) -> str:
        """Or "" if an error with this code is certain."""
        return next(self._reasons(case, code), "")

    def about_golden(self, case: SweptCase, tally: GoldenTally, has_agreed: bool) -> str:
        """About a difference from a golden that nobody asked for."""
        if not has_agreed and tally.unapplied_cases > max(tally.cases, _FEW_CASES):
            return f"against {tally.name}, which agreed with no case and could not be applied to most,"
        return self.forms_for_golden.get(case.form, "")

    def about_finding(self, case: SweptCase, tried: Tried, finding: Finding) -> str:
        row, report = case.setting.row, tried.report
        if report and any(map(row.may_hold_indices, row.inputs)):
            if finding.code in _OF_INDICES and (finding.code, finding.line) in tried.after_made_up:
                return "in a case that is too large for values, so that indices from the UB were made up,"
            # Lengths or positions may leave a part of a later output unused. A form comes from a case where none does.
            if finding.code is Code.UNCOVERED and not case.lengths:
                first, count = report.outputs[0], report.written_counts[0]
                if count == prod(first.shape) and finding.operand != first.name:
                    return f"in {finding.operand}, of which the indices may be meant to leave a part unused,"
        return self.about(case, finding.code)

    def _reasons(self, case: SweptCase, code: Code) -> Iterator[str]:
        if mode := self.modes.ruled_out(case):
            yield mode
        if listing := self.unbuilt_rows.get(case.setting.row):
            yield f"in {row_text(case.setting.row)}, which {listing} does not list,"
        if self._dtype and (dtype := case.setting.row.inputs[0]) != self._dtype:
            yield f"in {dtype}, which the folder's aclnn function casts to {self._dtype},"
        for each in case.form.inputs:
            if prod(each.sized(case.sizes).shape) < self._shortest_lists.get(str(each.name), 0):
                yield f"with fewer numbers in {each.name} than in any of the folder's own cases"
        for name in self._chosen_elsewhere if code in _OF_POSITIONS else ():
            # Listed values are those of a stated case.
            if case.lengths or "," not in dict(case.form.data).get(name, ""):
                yield f"with made-up values for {name}, which another operator should compute,"
        if case.form in self.forms:
            yield self.forms[case.form]
        yield from (f"where {each.words}, unlike in the folder's own cases," for each in self._broken(case))
        for bound, limit in self._bounds.items() if code in _OF_LONG_AXES else ():
            # The first of several axes counts rows, of which docs expect any number.
            if max(case.lengths[1:] or case.lengths, default=0) > bound:
                yield f"with an axis past the {bound:,} in {self._docs.place(limit.file, limit.line)}"

    def plainer(self, case: SweptCase) -> Iterator[SweptCase]:
        """Cases of the same form that may leave no doubt."""
        for follows_longer in (True, False):
            equal = case
            for _ in case.lengths:
                if broken := next(self._broken(equal), None):
                    equal = _with_equal(equal, *broken.pairs[-1], follows_longer)
            yield equal
            for bound in self._bounds:
                yield equal.at(equal.form.nearest([min(length, bound) for length in equal.lengths]))

    def _broken(self, case: SweptCase) -> Iterator[_Equality]:
        if case.form not in self._equalities:
            self._equalities[case.form] = list(self._equalities_in(case.form))
        sizes = case.sizes
        for each in self._equalities[case.form]:
            if all(length_of(one, sizes) != length_of(other, sizes) for one, other in each.pairs):
                yield each

    def _equalities_in(self, form: Form) -> Iterator[_Equality]:
        required = [port.name for port in self._definition.inputs if port.presence == "required"]
        axes: dict[str, Axes] = {} if form.shape is None else dict.fromkeys(required, form.shape)
        axes |= {str(each.name): each.axes for each in form.inputs}
        for one, other in combinations(axes, 2) if form.names else ():
            alike = [
                each
                for each in self._stated
                if all(name in each and len(each[name]) == len(axes[name]) for name in (one, other))
            ]
            ours, theirs = (_axes_by_lengths(axes[name], [each[name] for each in alike]) for name in (one, other))
            for lengths in (each for each in ours if each in theirs and set(each) - {1}):
                pairs = tuple(product(ours[lengths], theirs[lengths]))
                # An axis of 1 is a broadcast, which is kept only if the host and the kernel implement it.
                if all(1 not in pair and pair[0] != pair[1] for pair in pairs):
                    yield _Equality(pairs, f"an axis of {other} does not match that of {one}")


def with_split_byte(report: RunReport) -> str:
    """Frameworks pack 4-bit elements in pairs along the last axis, so they pass no such tensor."""
    paired = [each for each in (*report.inputs, *report.outputs) if each.dtype and each.dtype.per_byte == 2]
    most = max((prod(each.shape) for each in paired), default=0)
    for each in paired:
        if each.shape and prod(each.shape) == most and each.shape[-1] % 2:
            return f"where a row of {each.dtype} ends within a byte"
    return ""


def _axes_by_lengths(axes: Axes, stated: list[Shape]) -> dict[tuple[int, ...], list[Axis]]:
    """By the lengths that they have in the stated cases."""
    found: dict[tuple[int, ...], list[Axis]] = {}
    for axis, lengths in zip(axes, zip(*stated, strict=True), strict=False):
        found.setdefault(lengths, []).append(axis)
    return found


def _with_equal(case: SweptCase, one: Axis, other: Axis, follows_longer: bool) -> SweptCase:
    sizes = case.sizes
    moved, kept = sorted((one, other), key=lambda axis: length_of(axis, sizes), reverse=not follows_longer)
    if not isinstance(moved, Dim):
        moved, kept = kept, moved
    if not isinstance(moved, Dim):
        return case
    wanted = (length_of(kept, sizes) - moved.plus) // moved.times
    return case.at(case.form.with_length(case.lengths, case.form.names.index(moved.name), wanted))
