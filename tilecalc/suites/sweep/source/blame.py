"""Whether a fault comes from indices that the sweep made up. It does only if other indices make it go away."""

from collections.abc import Callable, Iterator
from math import prod

from tilecalc.results.codes import Code
from tilecalc.results.run_report import Ending, RunReport
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import DataList, DataRange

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
}
_INDEX_BYTES = 4

_Place = tuple[Code, str | None, int | None]


def _places(report: RunReport) -> set[_Place]:
    return {(each.code, each.file, each.line) for each in report.findings if each.severity == "error"}


def better_launch(report: RunReport, given: set[str], run: Callable[[Launch], RunReport]) -> Launch | None:
    """The same case with other indices, if it then has fewer errors and no new one. `given` are the user's."""
    best, places = None, _places(report)
    is_open = report.ending is Ending.NEEDS_FLAGS
    for launch, excused in _rivals(report, given):
        other = run(launch)
        left = _places(other)
        is_better = left < places or (is_open and left == places)
        # A kernel that guards its indices skips its work for those that are out of range.
        uses = zip(report.input_uses, other.input_uses, strict=False)
        works = all(theirs.reach or not ours.reach for ours, theirs in uses)
        if other.status == "judged" and works and is_better and all(code in excused for code, _, _ in places - left):
            best, places, is_open = launch, left, False
            if not places:
                break
    return best


def _rivals(report: RunReport, given: set[str]) -> Iterator[tuple[Launch, set[Code]]]:
    launch, main = report.launch, max((each.shape for each in report.inputs), key=prod, default=())
    dtypes = {each.dtype for each in (*report.inputs, *report.outputs)}
    for tensor in report.inputs:
        name, dtype = str(tensor.name), tensor.dtype
        is_index = dtype and dtype.is_integer and dtype.bytes >= _INDEX_BYTES and len(dtypes) > 1
        if not is_index or name in given or isinstance(launch.data.get(name), DataList) or tensor.shape == main:
            continue
        # The ends of groups, of which the first has all the rows.
        for rows in dict.fromkeys([prod(main[:-1]), *main[:1]]):
            yield launch.model_copy(update={"data": {**launch.data, name: DataList((rows,))}}), _OF_GROUPS
        distinct = DataRange(0, max(prod(tensor.shape) - 1, 0))
        yield launch.model_copy(update={"data": {**launch.data, name: distinct}}), _OF_COLLISIONS
