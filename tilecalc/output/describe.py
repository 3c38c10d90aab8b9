"""Plain words for a report's parts, shared by the terminal, the C header and the HTML page."""

from tilecalc.errors import counted
from tilecalc.model.kernel.schedule import CoreGroup, Nest
from tilecalc.model.kernel.workload import Workload
from tilecalc.results.judgement import Judgement
from tilecalc.results.report import Report
from tilecalc.rules.vector import VectorCall
from tilecalc.spec.shapes import format_shape


def brief_operator_text(work: Workload) -> str:
    """Such as 'custom of 16 inputs to 32x8 float16'."""
    return f"{work.op} of {counted(len(work.inputs), 'input')} to {format_shape(work.out.shape)} {work.out.dtype}"


def error_codes(report: Judgement) -> list[str]:
    return list(dict.fromkeys(finding.code for finding in report.findings if finding.severity == "error"))


def judges_text(report: Report) -> str:
    if report.schedule is None:
        return "no kernel runs"
    proof = "proved" if report.ok else "proof failed"
    return f"{proof}, replay {report.replay}" + (f" ({report.replay_skip_reason})" if report.replay_skip_reason else "")


def cores_text(group: CoreGroup) -> str:
    last = group.first_core + group.cores - 1
    return f"{group.first_core}" if group.cores == 1 else f"{group.first_core}-{last}"


def tile_text(nest: Nest, rank: int) -> str:
    """A step's extents if it is a box of `rank` axes, else its length."""
    store = nest.store
    return format_shape(store.extents) if rank > 1 else f"{store.bursts * store.length:,}"


def steps_text(group: CoreGroup, boxed: bool) -> str:
    """What the group's first core runs, such as '6 steps of 800 + 1 of 400'."""
    steps: dict[str, int] = {}
    nests = group.nests_of(group.first_core) if group.nests else []
    for nest in sorted(nests, key=lambda nest: nest.serial.base):
        tile = tile_text(nest, len(nest.store.extents) if boxed else 1)
        steps[tile] = steps.get(tile, 0) + nest.steps
    parts = [
        f"{f'{count:,}' if at else counted(count, 'step')} of {tile}" for at, (tile, count) in enumerate(steps.items())
    ]
    return " + ".join(parts) or "no steps"


def call_text(call: VectorCall) -> str:
    times = f"{call.times:,} x " if call.times > 1 else ""
    return f"{times}{counted(call.repeat, 'repeat')} of {call.mask}" + (f" at {call.offset:,}" if call.offset else "")


_TRY_RUN = "`tilecalc run DIR` checks your real kernel."
ASSUMED_OF_EACH = (
    "Your kernel has the scheme's loop and only the buffers that the case describes. Its output has the broadcast "
    f"shape of the inputs. {_TRY_RUN}"
)


def assumptions(report: Report) -> str | None:
    """What an OK on the user's own values rests on, since their kernel was never read."""
    if report.recipe is not None or not report.ok:
        return None
    size = counted(report.work.out.size, "element")
    return f"Your kernel has {report.scheme}'s loop, only these buffers, and an output of {size}. {_TRY_RUN}"
