"""Whether a fault comes from indices that the sweep made up. It does only if other indices make it go away."""

from collections.abc import Callable, Iterator
from math import prod

from tilecalc.native.judge.report import Judged
from tilecalc.native.launch.binding import Operand
from tilecalc.results.codes import Code
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.rules.arith import ceil_div
from tilecalc.spec.launch import Launch
from tilecalc.spec.shapes import largest_shape
from tilecalc.spec.tensors import Data, DataArray, DataList, DataRange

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
# And what ids in no order do, where they must be sorted.
_OF_ORDER = _OF_COLLISIONS | {Code.UNDEFINED_VALUE}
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
    for name, tensor in {each.port.name: each for each in binding.inputs}.items():
        if binding.row.may_hold_indices(tensor.dtype.name) and name not in given:
            for values, excused in _other_indices(tensor, judged):
                yield launch.model_copy(update={"data": {**launch.data, name: values}}), excused


def _other_indices(tensor: Operand, judged: Judged) -> Iterator[tuple[Data, set[Code]]]:
    main = largest_shape(each.shape for each in judged.source.binding.inputs)
    distinct = DataRange(0, max(tensor.size - 1, 0))
    if isinstance(tensor.data, DataRange) and _may_need_order(tensor.port.name, judged):
        yield _rising(tensor.data, tensor.size), _OF_ORDER
    if isinstance(tensor.data, DataList) and len(tensor.data.values) == 1 < tensor.size:
        yield distinct, _OF_COLLISIONS
        # They were taken for the ends of groups. As positions they lie past the axis.
        if tensor.data.values[0] in (*main, *tensor.shape):
            yield DataList((0,)), _OF_GROUPS | {Code.BUFFER_OVERRUN, Code.UB_OVERFLOW}
    if isinstance(tensor.data, DataList | DataArray) or tensor.shape == main:
        return
    is_list = max(tensor.shape, default=1) == tensor.size
    for rows in dict.fromkeys([prod(main[:-1]), *main[:1]]) if is_list else ():
        yield from ((DataList(values), _OF_GROUPS) for values in _groups(rows, tensor.size))
    yield distinct, _OF_COLLISIONS


def _may_need_order(name: str, judged: Judged) -> bool:
    words = f"{judged.report().operator} {name}".lower()
    return "unsorted" not in words and ("sorted" in words or "segment" in name.lower())


def _rising(indices: DataRange, count: int) -> DataList:
    """Through the whole range, or if that would be too long a list, all at its end."""
    lowest, highest = int(indices.lowest), int(indices.highest)
    if not 1 < count <= _MOST_GROUPS:
        return DataList((highest,))
    return DataList(tuple(lowest + (highest - lowest + 1) * at // count for at in range(count)))


def _groups(rows: int, count: int) -> Iterator[tuple[int, ...]]:
    """The ends of even groups, which keep the operator's real faults. Then those of one group that has all the rows."""
    if 1 < count <= _MOST_GROUPS:
        yield tuple(ceil_div(rows * (at + 1), count) for at in range(count))
    yield (rows,)
