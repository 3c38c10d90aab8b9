"""What a sweep takes an operator's shapes to be: the user's, those derived from its cases, or the best guess."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path

from tilecalc.errors import counted
from tilecalc.native.source.definition import HostAnswer
from tilecalc.results.codes import Code
from tilecalc.spec.axes import TensorFamily, largest_axes
from tilecalc.spec.shapes import format_shape, largest_shape
from tilecalc.suites.shipped.folder import ShippedCase
from tilecalc.suites.sweep.source.bench import Bench
from tilecalc.suites.sweep.source.cases import Setting, SweptCase
from tilecalc.suites.sweep.source.forms import NAMES_BY_RANK, Form, equal_form
from tilecalc.suites.sweep.source.host_paths import HostPaths
from tilecalc.suites.sweep.source.keys import SweepKeys
from tilecalc.suites.sweep.source.shapes.derive import Derivation
from tilecalc.suites.sweep.source.shapes.fit import Fit, Prober, is_blind_to
from tilecalc.suites.sweep.source.shapes.guesses import Guesses
from tilecalc.suites.sweep.source.shapes.search import Search, smaller
from tilecalc.suites.sweep.source.shapes.stated import Stated, stated_cases, whole_attrs
from tilecalc.suites.sweep.source.shapes.variants import Variants

# For each rank, in the order in which they are tried: one size that even a careless tiling divides evenly.
_PROBES = {2: (192, 256), 1: (49_152,), 3: (3, 64, 256), 4: (2, 3, 32, 256), 5: (2, 3, 2, 16, 256)}
_PROBE_ELEMENTS, _TELLING_ELEMENTS = 49_152, 8
_RARE_SHARE = 0.1
_MOST_SEEDS, _MOST_GUESSED_ROWS = 8, 3
_GUESSING_EFFORT, _DERIVING_EFFORT, _MENDING_EFFORT, _ROW_EFFORT = 900, 900, 100, 300


@dataclass
class Shapes:
    # For each form to sweep, a case that the host accepts. The form that shows most comes first.
    starts: list[SweptCase] = field(default_factory=list)
    # Cases to run once: the stated ones, and those that the operator is probably not meant for.
    single: list[SweptCase] = field(default_factory=list)
    origin: str = ""
    assumptions: list[str] = field(default_factory=list)
    # Why more could not be swept, with the flags to try.
    doubt: str = ""
    # The forms whose errors are in doubt, each with why.
    doubted: dict[Form, str] = field(default_factory=dict)


def with_variants(bench: Bench, starts: list[SweptCase]) -> Shapes:
    """Of the forms that the user gave, in all that the user left open."""
    prober = Prober(bench)
    report = (first := prober.fit(starts[0])).report
    given = [str(each.name) for each in report.inputs] if report else []
    search = Search(prober, Guesses(bench.launches.definition, bench.keys, given))
    variants = Variants(search, [first], varies_shapes=False)
    variants.find()
    return _with_findings_of(Shapes([*starts, *(each.case for each in variants.fits[1:])]), variants)


def _with_findings_of(shapes: Shapes, variants: Variants) -> Shapes:
    shapes.single += [*variants.outside, *variants.doubted]
    kept = {each.form for each in shapes.starts}
    shapes.doubted |= {case.form: why for case, why in variants.doubted.items() if case.form not in kept}
    shapes.doubt = "\n".join(filter(None, [shapes.doubt, *variants.doubts]))
    shapes.assumptions = list(dict.fromkeys([*shapes.assumptions, *variants.assumptions]))
    return shapes


def find_shapes(bench: Bench, settings: list[Setting], shipped: Sequence[ShippedCase], folder: Path) -> Shapes:
    """Of settings that differ only in their dtype rows."""
    keys = bench.keys
    search = Search(Prober(bench), Guesses(bench.launches.definition, keys))
    stated = stated_cases(search, shipped, settings, keys.max_elements)
    shapes = Shapes(single=[case for case in stated.cases if _is_in_ranges(search.guesses, case, keys)])
    fits = sorted(_derived(search, stated, shapes), key=_narrowness)
    fits = [fit for fit in fits if fit.case.form.names] or fits
    shapes.origin = _origin(stated.used, folder)
    if not any(fit.case.form.names or fit.is_blocked for fit in fits):
        guessed = _guessed(search, bench, settings, shapes, shipped)
        if guessed or not fits:
            shapes.origin = f"guessed, and {shapes.origin}" if stated.used else "guessed"
        if fits and not any(fit.case.form.names for fit in guessed):
            shapes.doubt = (
                "Only the folder's own cases ran, since no other shapes fitted. Say how the shapes belong together, "
                "like --input x=MxN --result y=Mx2N."
            )
        fits[:0] = guessed
    of_rows = _for_other_rows(search, bench, settings, fits)
    variants = Variants(search, fits, varies_shapes=True, stated=stated.accepted, of_rows=of_rows)
    variants.find()
    shapes.starts = [fit.case for fit in _flat_first(variants.fits)]
    if any(each.is_for_chip for each in shipped) and not stated.used:
        wild = (each.form for each in shapes.starts if search.guesses.has_numbers(each))
        shapes.doubted = dict.fromkeys(wild, "in guessed shapes, since none of the folder's own cases fitted,")
    return _with_findings_of(shapes, variants)


def _is_in_ranges(guesses: Guesses, case: SweptCase, keys: SweepKeys) -> bool:
    """Its main tensor's last two axes are M and N."""
    lengths = zip(reversed(NAMES_BY_RANK[4]), reversed(guesses.main_axes(case)), strict=False)
    return case.size <= keys.max_elements and all(length in keys.dims.get(name, [length]) for name, length in lengths)


def _for_other_rows(search: Search, bench: Bench, settings: list[Setting], fits: list[Fit]) -> list[Fit]:
    """A dtype row may need more than the others do, as whole numbers need their scales."""
    found: list[Fit] = []
    # One search for each dtype of the first input.
    for setting in (
        {each.row.inputs[:1]: each for each in reversed(settings)}.values() if fits and fits[0].has_run else ()
    ):
        cases = [fit.case._replace(setting=setting) for fit in (*fits, *found)]
        if not any(isinstance(search.prober.answer(case), HostAnswer) for case in cases):
            best = search.best(
                [cases[0], *first_guesses(search.guesses, bench, setting)], search.every_move, _ROW_EFFORT
            )
            found += [best] * bool(best.result and search.is_borne_out(best))
    return found


def _narrowness(fit: Fit) -> tuple[bool, ...]:
    """The first form gets the most cases, so it should have rows that several cores share."""
    has_no_rows = largest_axes(fit.case.form.shapes, fit.case.sizes)[-1:] == (1,)
    return not fit.has_several_cores, has_no_rows, len(fit.case.lengths) < 2, len(fit.case.lengths) > 3


def _flat_first(fits: list[Fit]) -> list[Fit]:
    """Where the host looks only at the number of elements, one axis reaches each edge exactly."""
    flat = [
        fit
        for fit in fits
        if len(fit.case.lengths) == 1 and fit.case.form.shape is not None and is_blind_to(fits[0], fit)
    ]
    return [*flat[:1], *(fit for fit in fits if not flat or fit is not flat[0])]


def _derived(search: Search, stated: Stated, shapes: Shapes) -> Iterator[Fit]:
    limit, paths = search.prober.effort + _DERIVING_EFFORT, HostPaths()
    traits, patterns = set[object](), set[object]()
    for seed in sorted(stated.seeds, key=_plainness):
        if seed.is_blocked:
            yield seed
            return
        form = seed.case.form
        own = {*whole_attrs(form), tuple(dict.fromkeys(each.name for each in form.inputs)), seed.tiling_key}
        lengths = [axis for each in form.inputs for axis in each.axes]
        pattern = repr(
            (
                [(each.name, [axis == 1 or lengths.index(axis) for axis in each.axes]) for each in form.inputs],
                sorted(map(repr, own)),
            )
        )
        # In a tiny case, many relations fit.
        is_telling = seed.case.size >= _TELLING_ELEMENTS or not patterns
        is_new = is_telling and (paths.is_new(seed.answer) or own - traits) and pattern not in patterns
        if (
            not is_new
            or len(patterns) >= _MOST_SEEDS
            or (patterns and search.prober.effort > limit)
            or not seed.case.size
        ):
            continue
        paths.enter(seed.answer)
        traits, patterns = traits | own, patterns | {pattern}
        derived = Derivation(search, seed, stated.listed, stated.accepted).derived()
        shapes.single += derived.outside
        shapes.assumptions += derived.assumptions if len(patterns) == 1 else ()
        yield _enlarged(search, derived.start)


def _plainness(seed: Fit) -> tuple[object, ...]:
    """A few axes of different lengths show best what belongs together."""
    main = largest_shape(each.sized({}).shape for each in (*seed.case.form.inputs, *seed.case.form.results))
    members = max(Counter(each.name for each in seed.case.form.inputs).values(), default=1)
    return (
        seed.case.size > 2**17,
        max(members, 3),
        1 in main,
        len(set(main)) < len(main),
        abs(len(main) - 2.4),
        seed.case.size,
    )


def _enlarged(search: Search, case: SweptCase) -> Fit:
    """In a larger case, a tensor that is too short cannot hide in the rest of its block."""
    form, lengths = case.form, case.lengths
    for axis in dict.fromkeys([len(lengths) - 1, *range(len(lengths))]) if lengths else ():
        wanted = 256 if axis == len(lengths) - 1 > 0 else _PROBE_ELEMENTS
        longest = form.with_length(lengths, axis, wanted, min(_PROBE_ELEMENTS, form.most_elements))[axis]
        lengths = form.with_length(lengths, axis, max(longest // lengths[axis], 1) * lengths[axis])
    larger = search.prober.fit(case.at(lengths))
    if any(each.code is Code.GM_READ_OOB for each in larger.misfits):
        mended = search.best([larger.case], search.shape_moves, _MENDING_EFFORT)
        if mended.is_no_worse_than(search.prober.fit(case)) and mended.has_several_cores >= larger.has_several_cores:
            return mended
    return larger if larger.is_sound else search.prober.fit(case)


def _guessed(
    search: Search, bench: Bench, settings: list[Setting], shapes: Shapes, shipped: Sequence[ShippedCase]
) -> list[Fit]:
    """Another dtype row may do better only against a refusal."""
    bests = []
    for setting in settings[:_MOST_GUESSED_ROWS]:
        fits = search.fits(first_guesses(search.guesses, bench, setting), search.every_move, _GUESSING_EFFORT)
        bests.append(fits)
        if fits[0].result:
            break
    fits = min(bests, key=lambda fits: fits[0].flaws)
    best = fits[0]
    if not best.is_sound:
        best = next((fit for fit in fits if fit.flaws[0] == best.flaws[0] and search.is_borne_out(fit)), best)
    if not search.is_borne_out(best) or _is_contradicted(search, best, shipped):
        shapes.doubt = _doubt(search, best) if best.misfits or best.is_accepted else ""
        shapes.single += [best.case] * (not shapes.doubt)
        return []
    if (
        best.case.form.shape
        and isinstance(best.case.form.shape[-1], int)
        and (freed := _freed(search, _with_own_results(search, best)))
    ):
        return [freed]
    if wider := search.widest.get(best.case.form.shape):
        shape, wide = (format_shape(each.case.form.shape or ()) for each in (best, wider))
        shapes.single.append(search.guesses.as_outside(wider.case, f"for other shapes than {shape}"))
        if all(not isinstance(axis, int) for axis in best.case.form.shape or ()):
            shapes.doubt = (
                "Only square matrices were swept: one ran well where another shape had a fault, though the host "
                f"accepts both. If the operator is meant for {shape}, add --shape {shape}. If not, add --shape {wide}."
            )
    spread = next((fit for fit in fits if fit.has_several_cores), best)
    if best.has_several_cores or spread is best or not search.is_borne_out(spread):
        return [_with_own_results(search, best)]
    # What only one core does cannot clear the others.
    return [_with_own_results(search, spread), _with_own_results(search, best)]


def _is_contradicted(search: Search, fit: Fit, shipped: Sequence[ShippedCase]) -> bool:
    """It never fits, and gives one shape to two inputs that differ in nearly all of the folder's own cases."""
    if not fit.misfits or not shipped or search.prober.fit(smaller(fit.case)).is_sound:
        return False
    guesses, form = search.guesses, fit.case.form
    stated = [{each.name: each.shape for each in case.keys.get("inputs", ())} for case in shipped]
    for one, other in combinations(guesses.present(form), 2):
        pairs = [(each[one.name], each[other.name]) for each in stated if {one.name, other.name} <= each.keys()]
        is_rare = sum(a == b for a, b in pairs) < _RARE_SHARE * len(pairs)
        if is_rare and guesses.members(form, one) == guesses.members(form, other) and search.has_rival(fit.case, other):
            return True
    return False


def _freed(search: Search, fit: Fit) -> Fit | None:
    """A host may have taken a fixed axis only because the other tensors then agreed with it by chance."""
    case, guesses = smaller(fit.case), search.guesses
    if fit.case.form.shape in search.widest or guesses.has_numbers(case):
        return None
    given = [
        TensorFamily(port.name, axes) for port in guesses.definition.inputs for axes in guesses.members(case.form, port)
    ]
    inputs, results = (
        tuple(TensorFamily(each.name, each.sized(case.sizes).shape) for each in some)
        for some in (given, case.form.results)
    )
    form = replace(case.form, names=(), ranges=(), shape=None, inputs=inputs, results=results)
    seed = search.prober.fit(case._replace(form=form, lengths=()))
    freed = _enlarged(search, Derivation(search, seed, [], []).derived().start) if seed.is_sound else seed
    return freed if freed.is_no_worse_than(fit) and len(freed.case.lengths) > len(case.lengths) else None


def first_guesses(guesses: Guesses, bench: Bench, setting: Setting) -> Iterator[SweptCase]:
    """All the inputs in one shape, for each rank."""
    for rank, wanted in _PROBES.items():
        form = equal_form(bench.keys, NAMES_BY_RANK[rank])
        # Under a low --max-elements, a power of two keeps all the ranks at one size.
        most = form.most_elements
        most = most if most >= _PROBE_ELEMENTS else min(1 << most.bit_length() - 1, 2**14)
        yield guesses.completed(SweptCase(setting, form, form.nearest(wanted, most)))


def _with_own_results(search: Search, fit: Fit) -> Fit:
    """The kernel wrote exactly the outputs that we guessed, so later faults are not blamed on that guess."""
    form = fit.case.form
    if not (fit.is_sound and fit.report and fit.report.guessed_outputs):
        return fit
    for name in fit.report.guessed_outputs:
        form = form.with_result(name, [search.guesses.main_axes(fit.case)])
    own = search.prober.fit(fit.case._replace(form=form))
    return own if own.is_sound else fit


def _doubt(search: Search, fit: Fit) -> str:
    guesses, report = search.guesses, fit.report
    ending = f"ends in {fit.misfits[0].code}" if fit.misfits else "gives an empty output"
    if report and report.status != "judged":
        ending = f"has no verdict ({report.skip_reason})"
    flags = [f"--input {port.name}=SHAPE" for port in guesses.present(fit.case.form)]
    flags = ["--shape SHAPE"] if len(flags) == 1 else flags
    flags += [f"--attr {name}=VALUE" for name, _ in fit.case.form.attrs]
    flags += [f"--data {name}=VALUES" for name, _ in fit.case.form.data]
    seen = f" To see that: {report.command}" if report else ""
    return (
        f"No guess at the operator's shapes fits. The best, {fit.case.form}, {ending}. Say what the operator is meant "
        f"for with {' '.join(flags)}, using shapes like MxN.{seen}"
    )


def _origin(used: list[ShippedCase], folder: Path) -> str:
    files = list(dict.fromkeys(each.file for each in used))
    names = [str(file.relative_to(folder) if file.is_relative_to(folder) else file) for file in files[:2]]
    more = f" and {counted(len(files) - 2, 'more file')}" if files[2:] else ""
    return f"derived from {counted(len(used), 'case')} in {', '.join(names)}{more}"
