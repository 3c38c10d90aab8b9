"""Whether a fault comes from indices that the sweep made up. It does only if other indices make it go away."""

from collections.abc import Callable, Iterator
from math import prod

from tilecalc.native.judge.report import Judged
from tilecalc.results.codes import Code
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.rules.arith import ceil_div
from tilecalc.spec.launch import Launch
from tilecalc.spec.shapes import largest_shape
from tilecalc.spec.tensors import DataArray, DataList, DataRange

# What equal indices lead to.
_OF_COLLISIONS = {Code.CORE_OVERLAP, Code.RACE, Code.WRONG_VALUE, Code.UNCOVERED}
# And what the wrong ends of groups do.
_OF_GROUPS = {
    Code.UNCOVERED,
    Code.CORE_OVERLAP,
    Code.GM_READ_OOB,
    Code.GM_WRITE_OOB,
    Code.WRONG_VALUE,
    Code.UNDEFINED_VALUE,
    Code.KERNEL_FAILED,
}
_MOST_GROUPS = 1024

_Place = tuple[Code, str | None, int | None]


def _places(report: RunReport) -> set[_Place]:
    return {(each.code, each.file, each.line) for each in report.findings if each.severity == "error"}


def with_better_indices(judged: Judged, given: set[str], judge: Callable[[Launch], Judged]) -> Judged:
    """The same case with other indices, if it then has fewer errors and no new one. `given` are the user's."""
    if judged.is_clean or not (rivals := list(_rivals(judged, given))):
        return judged
    report = judged.report()
    best, places, is_open = judged, _places(report), report.ending is Ending.NEEDS_FLAGS
    for launch, excused in rivals if places or is_open else ():
        other = (rival := judge(launch)).report()
        left = _places(other)
        is_better = left < places or (is_open and left == places)
        # A kernel that guards its indices skips its work for those that are out of range.
        uses = zip(report.input_uses, other.input_uses, strict=False)
        works = all(theirs.reach or not ours.reach for ours, theirs in uses)
        if other.status == "judged" and works and is_better and all(code in excused for code, _, _ in places - left):
            best, places, is_open = rival, left, False
            if not places:
                break
    return best


def _rivals(judged: Judged, given: set[str]) -> Iterator[tuple[Launch, set[Code]]]:
    launch, binding = judged.launch, judged.source.binding
    main = largest_shape(each.shape for each in binding.inputs)
    for tensor in {each.port.name: each for each in binding.inputs}.values():
        name, is_index = tensor.port.name, binding.row.may_hold_indices(tensor.dtype.name)
        if not is_index or name in given or isinstance(tensor.data, DataList | DataArray) or tensor.shape == main:
            continue
        for rows in dict.fromkeys([prod(main[:-1]), *main[:1]]):
            for values in _groups(rows, tensor.size):
                yield launch.model_copy(update={"data": {**launch.data, name: DataList(values)}}), _OF_GROUPS
        distinct = DataRange(0, max(tensor.size - 1, 0))
        yield launch.model_copy(update={"data": {**launch.data, name: distinct}}), _OF_COLLISIONS


def _groups(rows: int, count: int) -> Iterator[tuple[int, ...]]:
    """The ends of even groups, which keep the operator's real faults. Then those of one group that has all the rows."""
    if 1 < count <= _MOST_GROUPS:
        yield tuple(ceil_div(rows * (at + 1), count) for at in range(count))
    yield (rows,)
