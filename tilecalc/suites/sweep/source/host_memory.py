"""A few small cases, one for each path through the host, show whether a result depends on what its memory held."""

from tilecalc.errors import InputError
from tilecalc.machine import MachineLimit
from tilecalc.native.judge.host_memory import question_host
from tilecalc.suites.sweep.source.bench import USUAL_HELD_BYTES
from tilecalc.suites.sweep.source.coverage import Sample
from tilecalc.suites.sweep.source.state import LEAST_LIMIT_SECONDS, SweepState

_MOST_CASES = 12
# A field may have no effect on a single element.
_TELLING_ELEMENTS = 64


def question_hosts(state: SweepState) -> None:
    if "launcher" in state.keys.launch:
        return
    fitting = [each for each in state.ledger.coverage.judged() if each.tried.held_values and each.tried.ok]
    fitting = [each for each in fitting if each.case.size_bytes <= USUAL_HELD_BYTES]
    fitting.sort(key=lambda each: (each.case.size < _TELLING_ELEMENTS, each.case.size))
    chosen: list[Sample] = []
    seen: dict[object, int] = {}
    for sample in fitting:
        tried = sample.tried
        paths = {"host": tried.host_reached, tried.library: tried.reached}
        if any(blocks & ~seen.get(code, 0) for code, blocks in paths.items()):
            seen |= {code: blocks | seen.get(code, 0) for code, blocks in paths.items()}
            chosen.append(sample)
    # Every tiling key comes before the second case of any.
    firsts = {each.tried.tiling_key: each for each in reversed(chosen)}
    chosen.sort(key=lambda each: firsts[each.tried.tiling_key] is not each)
    for sample in chosen[:_MOST_CASES]:
        _question(state, sample)


def _question(state: SweepState, sample: Sample) -> None:
    try:
        judged = state.operator.judge(state.launches.of(sample.case), USUAL_HELD_BYTES, LEAST_LIMIT_SECONDS)
        known = len(judged.outcome.findings)
        question_host(judged)
    except MachineLimit:
        raise
    except InputError:
        return
    if judged.outcome.findings[known:]:
        state.ledger.add_extra(sample.case, sample.tried._replace(report=judged.report()))
