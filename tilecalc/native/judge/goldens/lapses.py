"""Whether an OK can stand though the folder's golden was not applied.

One beside the operator is there for tilecalc, and must work. One for the vendor's test kit may need what this machine
lacks, or inputs that only the kit makes.
"""

import ast
import sys
from importlib.util import find_spec
from pathlib import Path

from tilecalc.native.judge.goldens.results import (
    GoldenError,
    GoldenOfAnother,
    GoldenTooSlow,
    GoldenUnfit,
    GoldenWithoutNumbers,
)
from tilecalc.native.judge.goldens.source import is_in_kits_place
from tilecalc.results.golden_use import Lapse


def lapse_of(error: GoldenError, path: Path) -> Lapse:
    if isinstance(error, GoldenWithoutNumbers):
        return Lapse.EXCUSED if is_in_kits_place(path) else Lapse.OF_VALUES
    cause = error.__cause__
    if isinstance(error, GoldenOfAnother):
        return Lapse.EXCUSED
    if isinstance(error, GoldenTooSlow):
        return Lapse.OF_CASE
    if not is_in_kits_place(path) or isinstance(cause, SyntaxError):
        return Lapse.BROKEN
    if isinstance(error, GoldenUnfit) or isinstance(cause, ImportError) or _lacks_a_package(path):
        return Lapse.EXCUSED
    return Lapse.BROKEN if _is_misspelt_name(cause) else Lapse.OF_CASE


def _is_misspelt_name(cause: BaseException | None) -> bool:
    return isinstance(cause, NameError) and not isinstance(cause, UnboundLocalError)


def _lacks_a_package(path: Path) -> bool:
    """A golden may catch the ImportError, and fail later."""
    try:
        nodes = [*ast.walk(ast.parse(path.read_bytes()))]
    except (OSError, ValueError):
        return False
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module and not node.level]
    packages = {each.partition(".")[0] for each in modules} - {each.stem for each in path.parent.iterdir()}
    return any(not (sys.modules[each] if each in sys.modules else find_spec(each)) for each in packages)
