"""Dtype rows that differ only in their formats. Cases that passed are tried in each that changes the launch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from tilecalc.native.launch.binding import Binding
from tilecalc.native.source.definition import DtypeRow, HostAnswer
from tilecalc.native.source.type_codes import FORMAT_RANKS, PLAIN_FORMAT_OF_RANK
from tilecalc.results.operator_sweep import listed
from tilecalc.results.run_report import RunReport
from tilecalc.spec.axes import Axes, TensorFamily
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.bench import Attempt
from tilecalc.suites.sweep.source.cases import Setting, SweptCase
from tilecalc.suites.sweep.source.coverage import Sample
from tilecalc.suites.sweep.source.forms import Form
from tilecalc.suites.sweep.source.state import LEAST_LIMIT_SECONDS, SweepState

# For each setting and other row. Later stages search near them, and make them deep.
_MOST_CASES = 6
# A golden that is not told the format would read the axes in the wrong order.
_WITHOUT_GOLDEN = (("golden", None), ("rtol", None), ("atol", None), ("no_golden", True))


def try_other_formats(state: SweepState) -> None:
    rows = state.launches.definition.rows
    if len({*rows}) == len({(row.inputs, row.outputs) for row in rows}) or state.ledger.has_failed:
        return
    passed: dict[Setting, dict[Form, list[Sample]]] = {}
    for sample in state.ledger.coverage.judged():
        case, tried = sample
        if tried.ok and tried.held_values and case.size and not case.overrides:
            passed.setdefault(case.setting, {}).setdefault(case.form, []).append(sample)
    unswept: list[DtypeRow] = []
    for setting, by_form in passed.items():
        bindings = {form: state.operator.bind(state.launches.of(alike[0].case)) for form, alike in by_form.items()}
        for row in dict.fromkeys(rows):
            is_alike = (row.inputs, row.outputs) == (setting.row.inputs, setting.row.outputs)
            if is_alike and all(each.row != row for each in bindings.values()):
                samples = [each for form in by_form if _has_ranks(bindings[form], row) for each in by_form[form]]
                if not _is_covered(state, row, [(case, bindings[case.form]) for case in _varied(samples)]):
                    unswept.append(row)
    if unswept:
        state.assumptions.append(
            f"No case suits the rows in {listed(map(_formats_text, unswept))}, so they are not swept. "
            f"`tilecalc run --row {rows.index(unswept[0])}` runs the first."
        )


def _formats_text(row: DtypeRow) -> str:
    return "/".join(dict.fromkeys((*row.input_formats, *row.output_formats)))


def _has_ranks(binding: Binding, row: DtypeRow) -> bool:
    """Those of the first input. A weight may be declared in the same format, and still have one axis."""
    rank = FORMAT_RANKS.get(row.input_formats[0]) if row.input_formats else None
    first = binding.inputs_of(binding.definition.inputs[0].name) if rank else []
    return all(len(each.shape) == rank for each in first)


def _varied(samples: Sequence[Sample]) -> list[SweptCase]:
    """The largest of each tiling key, and then others of all sizes."""
    ordered = sorted(samples, key=lambda each: each.case.size)
    largest = {tried.tiling_key: case for case, tried in ordered}
    spread = (case for case, _ in ordered[:: len(ordered) // _MOST_CASES + 1])
    return [*dict.fromkeys([*largest.values(), *spread])][:_MOST_CASES]


def _is_covered(state: SweepState, row: DtypeRow, cases: list[tuple[SweptCase, Binding]]) -> bool:
    """Whether some case ran in this row, or is launched there exactly as in its own."""
    bench, is_covered = state.bench, False
    moved = []
    for case, binding in cases:
        same = case._replace(setting=_in_row(state, case, binding, row))
        answer = bench.ask_host(same)
        if answer == bench.ask_host(case) and state.operator.is_built_alike(binding.row, row):
            is_covered = True
        elif options := [each for each in _arrangements(same, binding) if not bench.is_refused(each)]:
            moved.append(min(options, key=lambda each: _misfit(state, each)) if options[1:] else options[0])
    return bool(state.attempt_all(Attempt(each, LEAST_LIMIT_SECONDS) for each in moved)) or is_covered


def _misfit(state: SweepState, case: SweptCase) -> tuple[bool, bool]:
    report, _ = state.bench.probe(case, LEAST_LIMIT_SECONDS)
    return not isinstance(state.bench.ask_host(case), HostAnswer), not (isinstance(report, RunReport) and report.ok)


def _in_row(state: SweepState, case: SweptCase, binding: Binding, row: DtypeRow) -> Setting:
    golden = state.operator.goldens.of(Launch(**state.keys.launch))
    picks: tuple[tuple[str, Any], ...] = (("row", binding.definition.rows.index(row)),)
    picks += _WITHOUT_GOLDEN if golden and not golden.knows_formats else ()
    doubt = f"in {_formats_text(row)}, in shapes that come from another format," * _may_not_carry_over(binding, row)
    return state.launches.with_number(replace(case.setting, row=row, picks=picks, spells_inputs=False, doubt=doubt))


def _may_not_carry_over(binding: Binding, row: DtypeRow) -> bool:
    """A private format has shapes of its own. Other inputs and whole numbers may be tied to the order of the axes."""
    is_private = any(each != "ND" and not each.isalpha() for each in row.input_formats)
    has_numbers = any("int" in each.kind for each in binding.definition.attributes)
    return is_private or has_numbers or len({each.shape for each in binding.inputs}) > 1


def _arrangements(case: SweptCase, binding: Binding) -> Iterator[SweptCase]:
    """With the axes in the new format's order, and as they are. The case has the new row, and `binding` the old."""
    definition, form, old, new = binding.definition, case.form, binding.row, case.setting.row
    ports = (*definition.outputs, *definition.inputs)
    sides = ((*row.output_formats, *row.input_formats) for row in (old, new))
    formats = {port.name: pair for port, pair in zip(ports, zip(*sides, strict=True), strict=True)}
    first = formats[definition.inputs[0].name] if definition.inputs else ("ND", "ND")
    for each in definition.attributes if first[1] in FORMAT_RANKS else ():
        if each.kind == "string" and "format" in each.name.lower():
            form = form.with_attr(each.name, first[1])

    def reordered(tensors: tuple[TensorFamily, ...]) -> tuple[TensorFamily, ...]:
        return tuple(each._replace(axes=_in_order(each.axes, *formats.get(each.name or "", first))) for each in tensors)

    shape, bcast = (axes and _in_order(axes, *first) for axes in (form.shape, form.bcast))
    turned = replace(form, shape=shape, bcast=bcast, inputs=reordered(form.inputs), results=reordered(form.results))
    return (case._replace(form=each) for each in dict.fromkeys((turned, form)))


def _in_order(axes: Axes, old: str, new: str) -> Axes:
    old, new = (PLAIN_FORMAT_OF_RANK.get(len(axes), each) if each == "ND" else each for each in (old, new))
    is_reordering = len(old) == len(axes) == FORMAT_RANKS.get(new) and sorted(old) == sorted(new)
    return tuple(axes[old.index(letter)] for letter in new) if is_reordering else axes
