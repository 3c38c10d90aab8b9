"""With no shapes given: which ranks the operator takes, and whether its inputs can all have one shape.

That they can is our guess. So a fault counts only where the operator supports the guess: it runs some ordinary shape
of that rank soundly, or its host looks at nothing but the number of elements.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from math import prod
from typing import NamedTuple

from tilecalc.errors import InputError, counted
from tilecalc.machine import MachineLimit
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.rules.arith import round_up
from tilecalc.spec.chips import BLOCK_BYTES
from tilecalc.suites.sweep.source.bench import Attempt, Bench, Result, Tried
from tilecalc.suites.sweep.source.cases import Setting, SweptCase
from tilecalc.suites.sweep.source.forms import NAMES_BY_RANK, Form, Lengths, axes_text, equal_form

# For each rank: one size for all that even a careless tiling divides evenly, a small shape, and a square one.
_PROBES: dict[int, list[Lengths]] = {
    1: [(49_152,), (256,), (8,)],
    2: [(192, 256), (16, 32), (16, 16)],
    3: [(3, 64, 256), (2, 16, 32), (2, 16, 16)],
    4: [(2, 3, 32, 256), (2, 3, 16, 32), (2, 3, 16, 16)],
    5: [(2, 3, 2, 16, 256), (2, 3, 2, 16, 32), (2, 3, 2, 16, 16)],
}
_USUAL_RANKS = (2, 1, 3, 4)
_PROBE_SECONDS = 0.5
# What a wrong shape leads to.
_OF_WRONG_SHAPES = {
    *(Code.GM_READ_OOB, Code.GM_WRITE_OOB, Code.UNCOVERED, Code.CORE_OVERLAP),
    *(Code.HOST_FAILED, Code.KERNEL_FAILED, Code.BLOCK_DIM),
}
_STOPPING = {Code.KERNEL_FAILED, Code.DEADLOCK, Code.QUEUE_MISUSE}


class Probe(NamedTuple):
    case: SweptCase
    result: Result

    @property
    def report(self) -> RunReport | None:
        """None unless there is a verdict."""
        return self.result.report if isinstance(self.result, Tried) and self.result.is_judged else None

    @property
    def misfit(self) -> Finding | None:
        errors = (each for each in (self.report.findings if self.report else ()) if each.severity == "error")
        return next((each for each in errors if each.code in _OF_WRONG_SHAPES), None)

    @property
    def is_refused(self) -> bool:
        return isinstance(self.result, Tried) and self.result.ending is Ending.REFUSED

    @property
    def fits(self) -> bool:
        return bool(self.report and not self.misfit and any(prod(each.shape) for each in self.report.outputs))


@dataclass
class Ranks:
    # For each form to sweep, a case that the host accepts. The form that shows most comes first.
    starts: list[SweptCase] = field(default_factory=list)
    # The probes that count as cases.
    probes: list[Probe] = field(default_factory=list)
    # Why more could not be swept, each with the flags to try.
    doubts: list[str] = field(default_factory=list)


def find_ranks(bench: Bench, setting: Setting) -> Ranks:
    def probes_of(rank: int, branch: Bench) -> list[Probe]:
        return list(_probes(branch, setting, rank))

    by_rank = dict(
        zip(_USUAL_RANKS, bench.in_branches([partial(probes_of, rank) for rank in _USUAL_RANKS]), strict=True)
    )
    if not any(probes[-1].fits for probes in by_rank.values()):
        by_rank[5] = list(_probes(bench, setting, 5))
    judged = {rank: probes for rank, probes in by_rank.items() if any(probe.report for probe in probes)}
    if doubt := next((_doubt_equal_shapes(probes[0]) for probes in judged.values()), None):
        return Ranks(doubts=[doubt])
    is_blind = _is_blind_to_axes([probes[0] for probes in judged.values()])
    found = Ranks(probes=[probe for rank, probes in by_rank.items() if rank not in judged for probe in probes])
    trusted = [rank for rank, probes in judged.items() if _is_borne_out(probes, is_blind, len(judged))]
    for rank in sorted(trusted, key=lambda rank: is_blind and rank != 1):
        found.probes += judged[rank]
        found.starts.append(_start(bench, judged[rank]))
    if is_blind and trusted:
        found.starts.append(SweptCase(setting, equal_form(bench.keys, ""), ()))
    if doubted := [probes for rank, probes in judged.items() if rank not in trusted]:
        found.doubts.append(_doubt_ranks(doubted, [start.form for start in found.starts]))
    return found


def _probes(bench: Bench, setting: Setting, rank: int) -> Iterator[Probe]:
    """Up to the first that fits."""
    form = equal_form(bench.keys, NAMES_BY_RANK[rank])
    # Under a low --max-elements, a power of two keeps the first probes of all ranks at one size.
    most = form.most_elements
    most = most if most >= _PROBES[1][0][0] else min(1 << most.bit_length() - 1, 2**14)

    def probe_at(lengths: Lengths) -> Probe:
        case = SweptCase(setting, form, lengths)
        [result] = bench.run([Attempt(case, _PROBE_SECONDS, needs_report=True)])
        if isinstance(result, MachineLimit):
            # It would pass for a shape that does not fit.
            raise result
        return Probe(case, result)

    shapes = list(dict.fromkeys(form.nearest(wanted, most) for wanted in _PROBES[rank]))
    for lengths in shapes:
        yield (probe := probe_at(lengths))
        if probe.fits and lengths == shapes[0] and shapes[1:] and _leaves_an_end_unread(probe):
            # A kernel that takes one axis for another fits only while that other axis is the longer one.
            turned = probe_at(form.nearest(lengths[::-1], most))
            if turned.misfit:
                yield from (turned, probe_at(shapes[-1]))
        if probe.fits or isinstance(probe.result, InputError):
            return


def _leaves_an_end_unread(probe: Probe) -> bool:
    uses = probe.report.input_uses if probe.report else ()
    return any(0 < use.reach < probe.case.size for use in uses)


def _is_blind_to_axes(firsts: list[Probe]) -> bool:
    def answer(report: RunReport) -> object:
        crash = [(each.file, each.line) for each in report.findings if each.code is Code.HOST_FAILED]
        return report.block_dim, report.tiling_key, report.tiling_bytes, crash

    answers = [answer(probe.report) for probe in firsts if probe.report]
    return len(answers) >= len(_USUAL_RANKS) and all(each == answers[0] for each in answers)


def _open_inputs(probe: Probe) -> list[str]:
    """Those that have our shape."""
    tensors = probe.report.inputs if probe.report else ()
    return [str(tensor.name) for tensor in tensors if tensor.shape == probe.case.lengths]


def _fits_only_squares(probes: list[Probe]) -> bool:
    return len(probes) == 3 and len(probes[-1].case.lengths) > 1 and probes[-1].fits


def _is_borne_out(probes: list[Probe], is_blind: bool, accepted_ranks: int) -> bool:
    if probes[-1].fits:
        return is_blind or not (_fits_only_squares(probes) and probes[1].misfit)
    codes = {finding.code for probe in probes if probe.report for finding in probe.report.findings}
    if any(len(_open_inputs(probe)) > 1 for probe in probes) and codes & {Code.GM_READ_OOB, Code.HOST_FAILED}:
        return False
    # A host that refuses every other rank has said which one it takes.
    return any(probe.misfit for probe in probes) and (is_blind or accepted_ranks == 1)


def _start(bench: Bench, probes: list[Probe]) -> SweptCase:
    probe = [probe for probe in probes if probe.report][-1]
    case = probe.case
    if _fits_only_squares(probes) and probes[1].is_refused:
        form = equal_form(bench.keys, (*case.form.names[:-2], "N", "N"))
        case = SweptCase(case.setting, form, case.lengths[:-1])
    if probe.fits and probe.report:
        # The kernel wrote exactly the outputs that we guessed, so later faults are not blamed on that guess.
        case = case._replace(form=case.form.with_results(probe.report.guessed_outputs))
    return case


def _doubt_equal_shapes(probe: Probe) -> str | None:
    """An input of which the kernel reads one value, one row or one column is meant to have that shape."""
    names, report, case = _open_inputs(probe), probe.report, probe.case
    if not report or len(names) < 2 or case.size < 1024:
        return None
    if any(finding.code in _STOPPING for finding in report.findings):
        # It did not get to read the rest.
        return None
    smaller = {}
    for tensor, use in zip(report.inputs, report.input_uses, strict=False):
        block = BLOCK_BYTES // (tensor.dtype.bytes if tensor.dtype else 1)
        for axis, length in (*zip(case.form.names, case.lengths, strict=True), ("1", 1)):
            if tensor.name in names and length < case.size and length <= use.reach <= round_up(length, block):
                # One value may be loaded as a whole block.
                smaller[tensor.name] = str(use.reach) if use.reach < block else axis
    # If the kernel reads too little of all its inputs, the rank is more likely what is wrong.
    if len(smaller) < len(names) and not (smaller and any(use.reach >= case.size for use in report.input_uses)):
        return None
    flags = [f"--input {name}={axis}" for name, axis in smaller.items()]
    if len(smaller) < len(names):
        flags.insert(0, f"--shape {axes_text(case.form.names)}")
    errors = ", ".join(dict.fromkeys(each.code for each in report.findings if each.severity == "error"))
    seen = errors and f" That case also has {errors}, which --shape {axes_text(case.form.names)} alone shows."
    return (
        f"With all inputs of {axes_text(case.lengths)}, the kernel reads only the start of "
        f"{' and '.join(map(str, smaller))}. So the inputs seem to differ in shape. Try {' '.join(flags)}.{seen}"
    )


def _doubt_ranks(doubted: list[list[Probe]], swept: list[Form]) -> str:
    probe = next((probe for probes in doubted for probe in probes if probe.misfit), doubted[0][0])
    ranks = sorted(len(probes[0].case.lengths) for probes in doubted)
    axes = counted(ranks[-1], "axis", "axes")
    axes = f"{', '.join(map(str, ranks[:-1]))} or {axes}" if ranks[1:] else axes
    ending = f"ends in {probe.misfit.code}" if probe.misfit else "gives an empty output"
    seen = f"The host accepts shapes of {axes}, but {axes_text(probe.case.lengths)} {ending}, and so do similar shapes."
    own = f"--shape {axes_text(probe.case.form.names)}"
    flags = [f"--input {name}=SHAPE" for name in _open_inputs(probe)]
    differing = f" If the inputs differ in shape, add {' '.join(flags)}, with shapes like MxN." if flags[1:] else ""
    if squares := next((probes[-1].case.form.names for probes in doubted if _fits_only_squares(probes)), None):
        square = f" If it is meant for square matrices, add --shape {axes_text((*squares[:-2], 'N', 'N'))}."
        return f"{seen}{square}{differing} If not, {own} shows the fault."
    if swept:
        meant = axes_text(swept[0].shape or ())
        return f"{seen} If it is meant only for {meant}, add --shape {meant}. If not, {own} shows the fault."
    if differing:
        return f"{seen}{differing} If not, {own} shows the fault."
    return (
        f"{seen} Give the shapes that it is meant for, like --shape Bx16xN, and its attributes. {own} shows the fault."
    )
