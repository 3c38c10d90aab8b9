"""The second judge: real values through modelled UB buffers, compared with numpy.

This file decides whether to replay and what the outcome means. It does not import numpy until a replay runs.
"""

from typing import Literal, NamedTuple

from tilecalc.errors import InputError
from tilecalc.limits import AUTO_REPLAY_ELEMENTS, MAX_REPLAY_ELEMENTS
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.verifier.proof import REPORT_BUG
from tilecalc.progress import Progress
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding

# The faults that both judges can see.
DATA_CODES = frozenset(
    {Code.UNCOVERED, Code.WRONG_VALUE, Code.CORE_OVERLAP, Code.GM_READ_OOB, Code.GM_WRITE_OOB, Code.BUFFER_OVERRUN}
)

_LONGEST_STEP = 2**22
_FURTHEST_OFFSET = 2**61


class Replay(NamedTuple):
    status: Literal["passed", "failed", "skipped"]
    skip_reason: str | None = None
    disagreement: Finding | None = None


def require_replayable(work: Workload) -> None:
    if work.out.size > MAX_REPLAY_ELEMENTS:
        raise InputError(
            f"{work.out.size:,} elements are past the limit of 2^32. The proof needs no replay.", key="replay"
        )


def replay(schedule: Schedule, mode: str, proved: list[Finding], progress: Progress | None = None) -> Replay:
    if reason := reason_to_skip(schedule, mode):
        return Replay("skipped", reason)
    from tilecalc.model.verifier.replay.machine import run

    expected = DATA_CODES & {finding.code for finding in proved}
    seen = run(schedule, progress)
    if Code.WRONG_VALUE in expected and not seen:
        # A narrow dtype has few values, and max or relu drop some, so a wrong element can give the right result.
        seen = run(schedule, progress, by_index=True)
    disagreement = None
    if bool(seen) != bool(expected):
        proof_says, replay_says = (", ".join(sorted(codes)) or "no fault in the data" for codes in (expected, seen))
        disagreement = Finding(
            Code.INTERNAL_ERROR, f"The proof finds {proof_says}, but the replay finds {replay_says}.", REPORT_BUG
        )
    return Replay("failed" if seen else "passed", None, disagreement)


def reason_to_skip(schedule: Schedule, mode: str) -> str | None:
    size = schedule.work.out.size
    if mode == "off":
        return "replay is off"
    if not size:
        return "the tensor is empty"
    if mode == "auto" and size > AUTO_REPLAY_ELEMENTS:
        if size > MAX_REPLAY_ELEMENTS:
            return "the output has over 2^32 elements"
        return "the output has over 2^22 elements; replay on forces it"
    moved = 0
    for _, nest in schedule.nests:
        longest = max(copy.bursts * copy.length for copy in nest.copies)
        if max(nest.length, longest) > _LONGEST_STEP:
            return "a step has over 2^22 elements"
        last = [count - 1 or 1 for count in nest.counts]
        if any(
            abs(t.base) + t._replace(base=0, divisor=1).at(last) > _FURTHEST_OFFSET
            for c in nest.copies
            for t in c.terms
        ):
            return "an offset is past 2^61"
        moved += nest.steps * max(longest, 1)
    if moved > MAX_REPLAY_ELEMENTS:
        return "the values move over 2^32 elements"
    if mode == "auto" and moved > 2 * size + 2**20:
        return "the values move far more than the tensor; replay on forces it"
    return None
