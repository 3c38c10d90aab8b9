"""The cases that an operator's folder ships: which of them to run, and which to derive forms from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import NamedTuple

from tilecalc.native.source.definition import Definition, DtypeRow, HostAnswer
from tilecalc.results.codes import Code
from tilecalc.spec.axes import TensorFamily
from tilecalc.spec.shapes import largest_shape
from tilecalc.spec.tensors import Tensor
from tilecalc.suites.shipped.folder import ShippedCase
from tilecalc.suites.shipped.keys import has_dtypes
from tilecalc.suites.sweep.source.cases import Setting, SweptCase
from tilecalc.suites.sweep.source.forms import Form, Values
from tilecalc.suites.sweep.source.host_paths import HostPaths
from tilecalc.suites.sweep.source.shapes.fit import Fit
from tilecalc.suites.sweep.source.shapes.search import Search
from tilecalc.suites.sweep.turns import in_turn

_MOST_ASKED, _MOST_RUN, _MOST_MENDED = 120, 40, 4
# A larger case is probed with fewer rows. The derived forms reach its size.
_PROBED_ELEMENTS = 2**20
_FEW_ROWS = (6, 10, 14, 18)
_TELLING_ELEMENTS = 256
_MENDING_EFFORT = 250


class _Candidate(NamedTuple):
    case: SweptCase
    shipped: ShippedCase
    results: tuple[TensorFamily, ...]
    # One of the swept rows has its dtypes.
    has_own_row: bool

    @property
    def is_firm(self) -> bool:
        """Its file is no hint, and gives all that the launch needs."""
        stated = self.shipped.keys.get("data", {}).keys()
        return self.shipped.is_firm and self.has_own_row and dict(self.case.form.data).keys() <= stated


@dataclass
class Stated:
    # Their faults are the operator's.
    cases: list[SweptCase] = field(default_factory=list)
    # Those that ran soundly, perhaps after a change.
    seeds: list[Fit] = field(default_factory=list)
    # All that the host accepts, and those of them in case files. They show what the operator is meant for.
    accepted: list[Form] = field(default_factory=list)
    listed: list[Form] = field(default_factory=list)
    # The origin of each seed and case.
    used: list[ShippedCase] = field(default_factory=list)


def stated_cases(search: Search, shipped: Sequence[ShippedCase], settings: list[Setting], most_elements: int) -> Stated:
    by_case: dict[SweptCase, _Candidate] = {}
    for written in shipped:
        candidate = _candidate(search, written, settings, most_elements)
        by_case.setdefault(candidate.case, candidate)
    by_kind: dict[object, list[_Candidate]] = {}
    # What we add to a case that lacks an input is only a guess.
    whole = [
        each for each in by_case.values() if len(each.case.form.inputs) == len(each.shipped.keys.get("inputs", ()))
    ]
    for each in sorted(whole or by_case.values(), key=lambda each: each.case.size):
        by_kind.setdefault((each.shipped.source, _kind(each.case.form)), []).append(each)
    asked = list(in_turn(by_kind.values()))[:_MOST_ASKED]
    stated, new, known, refused = Stated(), list[_Candidate](), list[_Candidate](), list[_Candidate]()
    paths = HostPaths()
    for each in asked:
        answer = search.prober.answer(each.case)
        if not isinstance(answer, HostAnswer):
            # A host that crashes has not refused.
            (new if answer is None and search.prober.fit(each.case).host_failure else refused).append(each)
            continue
        (new if paths.enter(answer) else known).append(each)
        stated.accepted.append(each.case.form)
        if each.shipped.source not in ("aclnn example", "tiling test"):
            stated.listed.append(each.case.form)
    mendings, fitted = 0, list[tuple[Fit, _Candidate, bool]]()
    for each in [*[*new, *known][:_MOST_RUN], *refused[:_MOST_RUN]]:
        if each in refused and stated.seeds and not each.shipped.is_firm:
            continue
        if each.case.size > _PROBED_ELEMENTS:
            stated.cases += [each.case] * each.is_firm
            each = _with_fewer_rows(each)
        if each.case.size > _PROBED_ELEMENTS:
            continue
        fit = _with_right_results(search, each)
        is_open = not (fit.is_sound or fit.is_blocked) and each.case.size > 0
        if is_open and not (each.shipped.is_for_chip and _is_fault_of_any_shape(search, fit)):
            mendings += 1
            fit = _mended(search, fit, each, may_search=mendings <= _MOST_MENDED) or fit
        stated.seeds += [fit] * _is_seed(fit, each)
        fitted.append((fit, each, mendings <= _MOST_MENDED))
        if fit.is_blocked:
            break
    for fit, each, was_searched in fitted:
        _enter(search, stated, fit, each, was_searched)
    _drop_partly_read(search, stated)
    return stated


def _drop_partly_read(search: Search, stated: Stated) -> None:
    """Where other cases read an input whole, and no number picks from it, the shapes of such a hint do not agree."""
    if any(not fit.unread for fit in stated.seeds):
        doubted = [fit for fit in stated.seeds if fit.unread and not search.guesses.has_numbers(fit.case)]
        stated.seeds = [fit for fit in stated.seeds if all(fit is not each for each in doubted)]


def _with_fewer_rows(candidate: _Candidate) -> _Candidate:
    """Equal lengths change together. The result is only a hint."""
    form = candidate.case.form
    *leading, last = largest_shape(each.sized({}).shape for each in (*form.inputs, *form.results))
    long = sorted({length for length in leading if length > _FEW_ROWS[-1] and length != last})
    shorter: dict[object, int] = dict(zip(long, _FEW_ROWS, strict=False))

    def shortened(tensors: tuple[TensorFamily, ...]) -> tuple[TensorFamily, ...]:
        return tuple(each._replace(axes=tuple(shorter.get(axis, axis) for axis in each.axes)) for each in tensors)

    case = candidate.case._replace(form=replace(form, inputs=shortened(form.inputs), results=shortened(form.results)))
    return _Candidate(
        case, candidate.shipped._replace(is_firm=False), shortened(candidate.results), candidate.has_own_row
    )


def _is_seed(fit: Fit, candidate: _Candidate) -> bool:
    return (fit.is_sound or fit.is_blocked) and (candidate.is_firm or not fit.takes_more)


def _ran_as_written(search: Search, fit: Fit, candidate: _Candidate) -> bool:
    """Whether its author ran it on a device, with no number or output of ours."""
    written, form = candidate.shipped.keys, fit.case.form
    indices = {
        port.name for port in search.guesses.present(form) if search.guesses.may_be_index(fit.case.setting, port)
    }
    return (
        candidate.shipped.source == "aclnn example"
        and bool(fit.has_run or fit.misfits)
        and indices.union(dict(form.data)) <= written.get("data", {}).keys()
        and dict(form.attrs).keys() <= written.get("attrs", {}).keys()
        and not (fit.report and fit.report.guessed_outputs)
    )


def _is_fault_of_any_shape(search: Search, fit: Fit) -> bool:
    """Indices, and lists such as pads, may place an access anywhere."""
    lists = {each.name for each in search.guesses.attributes if "list" in each.kind}
    may_place = search.guesses.has_indices(fit.case) or lists & dict(fit.case.form.attrs).keys()
    return (fit.starts_too_early and not may_place) or search.fits_on_other_cores(fit)


def _enter(search: Search, stated: Stated, fit: Fit, candidate: _Candidate, was_searched: bool) -> None:
    is_firm, is_for_chip, fits = candidate.is_firm, candidate.shipped.is_for_chip, _is_seed(fit, candidate)
    # If the operator is meant for it, the forms that come from a sound case of its kind reach it too.
    is_excused = candidate.shipped.may_be_refused and any(
        _kind(each.case.form) == _kind(fit.case.form) for each in stated.seeds
    )
    is_fault = bool(fit.misfits and is_for_chip and fit.case.size and not is_excused) and (
        _is_fault_of_any_shape(search, fit)
        or (
            was_searched
            and (_ran_as_written(search, fit, candidate) or (not fit.takes_more and search.is_borne_out(fit)))
        )
    )
    # A tiny hint may only seem to fit. The forms that come from it show its faults.
    is_telling = fit.is_blocked or (is_for_chip and fit.case.size >= _TELLING_ELEMENTS)
    if is_run := is_firm or is_fault or (fits and is_telling):
        stated.cases.append(fit.case)
    if fits or is_run:
        stated.used.append(candidate.shipped)


def _candidate(search: Search, shipped: ShippedCase, settings: list[Setting], most_elements: int) -> _Candidate:
    definition = search.guesses.definition
    inputs, results = (list[Tensor](shipped.keys.get(key, ())) for key in ("inputs", "results"))
    own = next((each for each in settings if _is_row_of(definition, each.row, shipped)), None)
    attrs, data = (
        tuple(sorted((name, str(text)) for name, text in shipped.keys.get(key, {}).items()))
        for key in ("attrs", "data")
    )
    form = Form((), (), most_elements, inputs=_families(inputs), results=_families(results), attrs=attrs, data=data)
    case = search.guesses.completed(SweptCase(own or settings[0], form, ()))
    if results and not search.guesses.needs_results(case.form):
        case = case._replace(form=replace(case.form, results=()))
    return _Candidate(case, shipped, _families(results), own is not None)


def _is_row_of(definition: Definition, row: DtypeRow, shipped: ShippedCase) -> bool:
    stated = shipped.keys.get("row")
    has_formats = stated is None or row.input_formats == definition.rows[stated].input_formats
    return has_formats and has_dtypes(definition, row, shipped.keys)


def _families(tensors: list[Tensor]) -> tuple[TensorFamily, ...]:
    return tuple(TensorFamily(each.name, each.shape) for each in tensors)


def whole_attrs(form: Form) -> Values:
    """Without the fractions, which rarely change what an operator does."""
    return tuple((name, text) for name, text in form.attrs if "." not in text and "e-" not in text)


def _kind(form: Form) -> object:
    return tuple(dict.fromkeys((each.name, len(each.axes)) for each in form.inputs)), whole_attrs(form)


def _with_right_results(search: Search, candidate: _Candidate) -> Fit:
    """The case's own outputs stand in for shape inference only where that is missing or does not fit."""
    case = candidate.case
    fit = search.prober.fit(case)
    report = fit.report
    # Where the kernel reports the shape, a case gives only room for it.
    if candidate.results and not (fit.is_blocked or any(port.shape_from_kernel for port in search.guesses.outputs)):
        inferred = [prod(each.shape) for each in report.outputs] if report else []
        stated = [prod(each.sized({}).shape) for each in candidate.results]
        # A store past a tiny output stays within its last block, and so shows nothing.
        if (
            (report and report.guessed_outputs)
            or sum(stated) > sum(inferred)
            or (stated != inferred and not fit.is_sound)
        ):
            own = search.prober.fit(case._replace(form=replace(case.form, results=candidate.results)))
            return (
                own if own.flaws < fit.flaws or (own.has_run and not (fit.is_sound and fit.flaws < own.flaws)) else fit
            )
    return fit


def _has_wrong_outputs(fit: Fit) -> bool:
    codes = {each.code for each in fit.misfits}
    return bool(codes) and codes <= {Code.GM_WRITE_OOB, Code.UNCOVERED} and not (fit.overreads or fit.unread)


def _mended(search: Search, fit: Fit, candidate: _Candidate, may_search: bool) -> Fit | None:
    """A case that was read from C++, or that an aclnn layer changes first, is only a hint."""
    keeps_shapes = candidate.shipped.is_firm and fit.is_accepted
    if not may_search or (keeps_shapes and candidate.is_firm and candidate.case.form.data):
        return None
    if candidate.results and _has_wrong_outputs(fit) and not keeps_shapes:
        # Examples are careless about an output's shape, and shape inference is not called for them.
        others = (search.prober.fit(each) for each in search.guesses.related(fit.case, search.guesses.outputs, True))
        if (other := next((each for each in others if each.is_sound), None)) is not None:
            return other
    moves = search.shape_moves if _ran_as_written(search, fit, candidate) else search.every_move
    best = search.best([fit.case], search.data_moves if keeps_shapes else moves, _MENDING_EFFORT)
    # In so small a case, a tensor of the wrong shape can seem to fit.
    is_doubtful = best.case.form.inputs != fit.case.form.inputs and (best.unread or best.ignored or best.overreads)
    return best if (best.is_sound or best.is_blocked) and not is_doubtful else None
