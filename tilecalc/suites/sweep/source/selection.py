"""From the paths that a sweep is given to the operators that it sweeps, and what it must say of the rest."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.source.folder import find_operator
from tilecalc.native.source.search import PARTS, Found, lies_aside, search
from tilecalc.results.not_swept import NotSwept, PassedOver, Reason
from tilecalc.results.operator_sweep import OperatorSweep, Verdict


class Selection(NamedTuple):
    # Each once.
    operators: list[Path]
    # These have their verdict already.
    unreadable: list[OperatorSweep]
    not_swept: NotSwept
    # The paths name one operator, rather than places to look for some.
    is_one: bool


def select(paths: Sequence[Path]) -> Selection:
    """Raises InputError for a path that leads to nothing at all."""
    roots = [path for path in paths if path.is_dir() and path.resolve().name not in PARTS]
    named = [path for path in paths if path not in roots]
    found = search(roots)
    reached = [*found.operators, *found.unreadable, *found.kernels, *(each.path for each in found.passed_over)]
    for path in paths:
        is_fruitful = path.is_file() or any(each.is_relative_to(path) for each in reached)
        # What it holds may have been found through another path.
        if not is_fruitful and (path in named or search([path]) == Found()):
            # It says what is wrong, unless this is an operator in some other way.
            find_operator(path)
    is_one = len(paths) == 1 and (bool(named) or _keep_only(paths[0], found))
    by_real_path: dict[Path, Path] = {}
    for path in (*found.operators, *named):
        real = path.resolve()
        by_real_path.setdefault(real.parent if real.name in PARTS else real, path)
    unreadable = [
        OperatorSweep(path.resolve().name, path, Verdict.UNREADABLE, error.records)
        for path, error in found.unreadable.items()
    ]
    return Selection(list(by_real_path.values()), unreadable, NotSwept(found.kernels, found.passed_over), is_one)


def _keep_only(folder: Path, found: Found) -> bool:
    """Whether the folder is one operator. Others among its tests and build products are then only listed."""
    everything = [*found.operators, *found.unreadable]
    if not everything and [each.parent for each in found.kernels] in ([folder], [folder / "op_kernel"]):
        # Its sweep says how to run a kernel alone.
        found.operators.append(folder)
        return True
    launched = [each for each in found.operators if each.parent in (folder, folder / "op_kernel") and not each.is_dir()]
    own = launched[0] if len(launched) == 1 and folder not in everything else folder
    others = [each for each in everything if each != own]
    if own not in everything or not all(lies_aside(each, folder) for each in others):
        return False
    found.kernels = [each for each in found.kernels if not lies_aside(each, folder)]
    found.passed_over = [each for each in found.passed_over if not lies_aside(each.path, folder)]
    found.passed_over += [PassedOver(each, Reason.INSIDE_OPERATOR) for each in others]
    found.operators = [each for each in found.operators if each == own]
    found.unreadable = {path: error for path, error in found.unreadable.items() if path == folder}
    return True
