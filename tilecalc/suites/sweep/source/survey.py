"""The first stage of a sweep: probes show the forms, the landmarks and the tile of each setting."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice, product
from random import Random
from typing import NamedTuple

from tilecalc.native.source.op_api import only_dtype_passed
from tilecalc.results.operator_sweep import Verdict
from tilecalc.results.run_report import RunReport
from tilecalc.suites.shipped.binaries import unbuilt_rows
from tilecalc.suites.shipped.docs import Docs
from tilecalc.suites.shipped.folder import ShippedCase, shipped_cases
from tilecalc.suites.sweep.edges import Scale
from tilecalc.suites.sweep.source.bench import Attempt
from tilecalc.suites.sweep.source.cases import Setting, SweptCase, row_text
from tilecalc.suites.sweep.source.doubts import Doubts
from tilecalc.suites.sweep.source.edges import ordinary_lengths, scale_of
from tilecalc.suites.sweep.source.forms import Form, Values
from tilecalc.suites.sweep.source.landmarks import Landmarks, aligned, find_landmarks
from tilecalc.suites.sweep.source.limits import SizeLimits
from tilecalc.suites.sweep.source.modes import DocumentedModes
from tilecalc.suites.sweep.source.shapes.find import Shapes, find_shapes, with_variants
from tilecalc.suites.sweep.source.shapes.given import given_forms, require_dimensions, sample_case
from tilecalc.suites.sweep.source.state import GLANCE_SECONDS, LEAST_LIMIT_SECONDS, SweepState

_KERNELS_AT_ONCE, _MANY_ROWS = 16, 12


class Ground(NamedTuple):
    """What the probes showed of one setting."""

    # One for each form. The first has the ranges that the host accepts.
    starts: list[SweptCase]
    landmarks: Landmarks
    scale: Scale


def survey(state: SweepState) -> list[list[Ground]]:
    """For each combination of the user's attributes."""
    given = given_forms(state.launches)
    # With some of the tensors given, the folder's cases would not go with them.
    is_open = not (given or state.keys.templates)
    shipped = shipped_cases(state.operator.folder.path, state.launches.definition, state.chip) if is_open else []
    for name, values in dict.fromkeys(each for case in shipped for each in case.ranges.items()):
        state.value_ranges.setdefault(name, []).append(values)
    required = [port.name for port in state.launches.definition.inputs if port.presence == "required"]
    if not given:
        folder, definition = state.operator.folder, state.launches.definition
        docs, cast_dtype = Docs(folder.path, folder.target), only_dtype_passed(folder.path, definition.name)
        state.limits = SizeLimits(docs, shipped, required, bool(state.keys.dims))
        state.ledger.doubts = Doubts(definition, shipped, docs, state.keys, cast_dtype)
        socs = folder.target.socs_for(state.chip.name, folder.listed_socs)
        state.ledger.doubts.unbuilt_rows = unbuilt_rows(folder.path, definition, socs)
    rows = [_plain_settings(state, given, attrs) for attrs in state.launches.combinations()]
    state.assumptions += (str(floor) for settings in rows for each in settings[:1] for floor in each.floors)
    grounds = [_grounds(state, settings, _shapes(state, settings, given, shipped)) for settings in rows]
    if state.forms:
        require_dimensions(state.keys, sorted({name for form in state.forms for name in form.names}))
    return grounds


def _plain_settings(state: SweepState, given: list[Form], attrs: Values) -> list[Setting]:
    settings, not_modelled = state.launches.settings(sample_case(state.launches, given, attrs), asks_host=False)
    if not_modelled:
        state.ledger.obstacles[Verdict.NOT_MODELLED] = (
            f"tilecalc does not model the dtypes of {', '.join(map(row_text, not_modelled))}. This is a limit of "
            "tilecalc. --dtype selects other dtypes."
        )
    if doubt := state.launches.doubt_of_dtypes:
        state.ledger.obstacles.setdefault(Verdict.NEEDS_FLAGS, doubt)
    return settings


def _shapes(state: SweepState, settings: list[Setting], given: list[Form], shipped: list[ShippedCase]) -> Shapes:
    if not settings:
        return Shapes()
    if doubts := state.ledger.doubts:
        shapes = find_shapes(state.bench, settings, shipped, state.operator.folder.path)
        doubts.forms |= shapes.doubted
        if state.operator.folder.listed_targets[1:]:
            doubts.forms_for_golden |= _in_ignored_modes(state, [*shapes.starts, *shapes.single])
        return _in_documented_modes(shapes, doubts.modes)
    # A form may suit only some dtype rows.
    accepted = (next(filter(None, (_accepted(state, setting, form) for setting in settings)), None) for form in given)
    if starts := [start for start in accepted if start]:
        return replace(Shapes(starts) if state.keys.forms else with_variants(state.bench, starts), origin="given")
    return Shapes(single=[SweptCase(setting, given[0], given[0].filled(512, 32)) for setting in settings])


def _in_ignored_modes(state: SweepState, cases: list[SweptCase]) -> Iterator[tuple[Form, str]]:
    """The forms with a bool that changes nothing in this chip's tiling, each with words for that."""
    bools = [each for each in state.launches.definition.attributes if each.kind == "bool" and each.default is not None]
    for case, attribute in product(cases, bools):
        default = str(attribute.default).lower()
        if (text := dict(case.form.attrs).get(attribute.name, default).lower()) != default:
            usual = case._replace(form=case.form.with_attr(attribute.name, default))
            if state.bench.ask_host(case) == state.bench.ask_host(usual):
                yield case.form, f"with {attribute.name}={text}, which the host ignores on this chip,"


def _in_documented_modes(shapes: Shapes, modes: DocumentedModes) -> Shapes:
    """A form in another mode gets one case. If all are, they are swept, and their errors doubted."""
    marked = list(map(modes.marked, shapes.starts))
    if not (starts := [each for each in marked if not each.form.outside]):
        return shapes
    others = [each for each in marked if each.form.outside]
    return replace(shapes, starts=starts, single=[*map(modes.marked, shapes.single), *others])


def _grounds(state: SweepState, plain: list[Setting], shapes: Shapes) -> list[Ground]:
    state.origin = state.origin or shapes.origin
    if shapes.doubt:
        state.ledger.obstacles.setdefault(Verdict.NEEDS_FLAGS, shapes.doubt)
    settings = _final_settings(state, plain, shapes.starts[0]) if shapes.starts else plain
    starts, single = ([_in_its_row(each, settings) for each in some] for some in (shapes.starts, shapes.single))
    within = state.limits.within if state.limits else lambda case: case
    single = list(map(within, single))
    starts = [each for each in starts if not within(each).form.outside] or starts
    firsts = [_first_case(state, setting, starts) for setting in settings if starts]
    single += state.limits.beyond(firsts[0]) if state.limits and firsts else ()
    firsts = list(map(within, firsts))
    # The landmarks do this for the first form, in each dtype row.
    starts = [*map(within, starts[:1]), *(aligned(state.bench, within(each)) for each in starts[1:])]
    state.forms += [each.form for each in starts]
    firsts = _built(state, firsts, starts)
    settings = [first.setting for first in firsts] or settings
    state.settings += settings
    single = [each if each.setting in settings else _in_its_row(each, settings) for each in single]
    single += [each.at(each.form.least) for each in starts[1:]]
    state.attempt_all(state.if_within(case, max(state.seconds_left / 8, GLANCE_SECONDS)) for case in single)
    firsts = [case for case in firsts if not state.bench.is_refused(case)]
    landmarks = _landmarks_by_kind(state, firsts)
    by_first = [landmarks[_kind(first)] for first in firsts]
    firsts = [first._replace(form=own.form) for first, own in zip(firsts, by_first, strict=True)]
    grounds = []
    for first, own, scale in zip(firsts, by_first, _scales(state, firsts), strict=True):
        others = [within(each._replace(setting=first.setting)) for each in starts if each.form != first.form]
        grounds.append(Ground([first, *others], own, scale))
    assumed = [*state.assumptions, *shapes.assumptions, *(state.limits.assumptions if state.limits else ())]
    state.assumptions = list(dict.fromkeys(assumed))
    return grounds


def _built(state: SweepState, firsts: list[SweptCase], starts: list[SweptCase]) -> list[SweptCase]:
    """Running these builds the kernels. After an error, many dtype rows would mostly repeat it, at a build each."""

    def run(cases: list[SweptCase]) -> None:
        state.attempt_all((Attempt(case, LEAST_LIMIT_SECONDS) for case in cases), _KERNELS_AT_ONCE)

    if len(firsts) > _MANY_ROWS:
        few = _with_each_dtype(firsts, {each.setting for each in starts})
        run([*few, *starts])
        if state.ledger.has_failed and len(few) < len(firsts):
            state.assumptions.append(
                f"Until the errors are mended, {len(few):,} of the {len(firsts):,} dtype rows stand for all."
            )
            return few
    run([*firsts, *starts])
    return firsts


def _with_each_dtype(cases: list[SweptCase], kept: set[Setting]) -> list[SweptCase]:
    """A few in which each tensor has each of its dtypes."""
    dtypes = {case: set(enumerate(case.setting.row.inputs + case.setting.row.outputs)) for case in cases}
    chosen = {case for case in cases if case.setting in kept}
    while lacking := set().union(*dtypes.values()).difference(*(dtypes[case] for case in chosen)):
        chosen.add(max(cases, key=lambda case: len(dtypes[case] & lacking)))
    return [case for case in cases if case in chosen]


def _final_settings(state: SweepState, plain: list[Setting], start: SweptCase) -> list[Setting]:
    """Now that a case is known which the host accepts, it can show what decides an output's dtype."""
    known = {(row.inputs, row.outputs) for row in state.launches.definition.rows}
    if len(known) == len({inputs for inputs, _ in known}):
        return plain
    settings, _ = state.launches.settings(start, asks_host=True)
    rows = {each.row.inputs for each in settings}
    # These differ only in an optional input that this case lacks.
    return settings + [each for each in plain if each.row.inputs not in rows]


def _in_its_row(case: SweptCase, settings: list[Setting]) -> SweptCase:
    row = case.setting.row
    return case._replace(setting=min(settings, key=lambda each: (each.row != row, each.row.inputs != row.inputs)))


def _first_case(state: SweepState, setting: Setting, starts: list[SweptCase]) -> SweptCase:
    """One that the host accepts, if there is one. Other rows may need other lengths, as of whole blocks."""
    own = [each for each in starts if each.setting.row == setting.row and each.form.names]
    cases = [each._replace(setting=setting) for each in (*own[:1], *starts)]
    first = next((case for case in cases if not state.bench.is_refused(case)), None)
    return first or _accepted(state, setting, starts[0].form) or cases[0]


def _kind(start: SweptCase) -> object:
    return start.setting.widths, start.form


def _landmarks_by_kind(state: SweepState, starts: list[SweptCase]) -> dict[object, Landmarks]:
    by_kind: dict[object, SweptCase] = {}
    for start in starts:
        by_kind.setdefault(_kind(start), start)
    seconds = max(state.seconds_left / (len(by_kind) + 1), GLANCE_SECONDS)
    tasks = [
        partial(find_landmarks, start=each, cores=state.chip.cores, most_seconds=seconds) for each in by_kind.values()
    ]
    return dict(zip(by_kind, state.bench.in_branches(tasks), strict=True))


def _accepted(state: SweepState, setting: Setting, form: Form) -> SweptCase | None:
    """An ordinary case that the host does not refuse."""
    usual = [form.filled(512, 32), form.filled(49_152, 256)]
    even = [form.nearest([length] * len(form.names)) for length in (16, 1, 2, 3, 4, 8, 64, 128, 1024)]
    drawn = islice(ordinary_lengths(form, scale_of(setting, state.chip, None), None, Random(0)), 30)
    cases = (SweptCase(setting, form, lengths) for some in (usual, even, drawn) for lengths in some)
    return next((case for case in cases if not state.bench.is_refused(case)), None)


def _scales(state: SweepState, starts: list[SweptCase]) -> list[Scale]:
    """The tile shows in a case that gives every core more than its UB holds."""

    def sized(start: SweptCase, is_large: bool) -> SweptCase:
        ub_elements = state.chip.ub_bytes // start.setting.widths[0]
        size = state.chip.cores * ub_elements if is_large else 2**16
        return start.at(start.form.filled(min(size, start.form.most_elements), min(size // 2, ub_elements)))

    def attempts(is_large: bool) -> Iterator[Attempt | None]:
        tried = set()
        for start in starts:
            # With no time left, one dtype row stands for the others of its widths.
            if state.seconds_left > 0 or start.setting.widths[0] not in tried:
                tried.add(start.setting.widths[0])
                yield state.unless_shown_slow(sized(start, is_large), 0, needs_report=True)

    reports: dict[object, RunReport | None] = {}
    # The smaller one stands in if the kernel is too slow for the larger.
    for is_large in (False, True):
        for case, tried in state.attempt_all(attempts(is_large)).items():
            reports[case.setting] = reports[case.setting.widths[0]] = tried.report
    known = (reports.get(start.setting) or reports.get(start.setting.widths[0]) for start in starts)
    return [scale_of(start.setting, state.chip, report) for start, report in zip(starts, known, strict=True)]
