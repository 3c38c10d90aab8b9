"""The cases that an operator's folder ships, as keys of a launch."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from tilecalc.errors import InputError
from tilecalc.native.source.definition import Definition
from tilecalc.native.source.op_api import passes_one_shape
from tilecalc.rules.target import target_of
from tilecalc.spec.chips import Chip
from tilecalc.spec.tensors import DataRange
from tilecalc.suites.csv.cells import Unusable
from tilecalc.suites.csv.ops import spellings
from tilecalc.suites.shipped.files import ShippedFiles, is_for_another_chip
from tilecalc.suites.shipped.keys import KeyMaker
from tilecalc.suites.shipped.written import ApiCall, Source


class ShippedCase(NamedTuple):
    # `inputs`, `results`, `attrs` and `data`. What the file does not tell is missing.
    keys: dict[str, Any]
    # The values of the inputs that have no `data`.
    ranges: dict[str, DataRange]
    source: Source
    file: Path
    line: int
    # It is from a file of cases, and describes this kernel's own inputs on this chip. The others are hints.
    is_firm: bool
    # Neither its folder nor its own list of chips says that it is for another chip.
    is_for_chip: bool = True
    # It goes through an aclnn function that is written by hand, and may test that this refuses it.
    may_be_refused: bool = False


def shipped_cases(folder: Path, definition: Definition, chip: Chip) -> list[ShippedCase]:
    """Each distinct case once, the firm ones first. What cannot be understood is left out."""
    files, maker = ShippedFiles(folder), KeyMaker(definition)
    found: list[ShippedCase] = []
    for path in files.candidates:
        with suppress(InputError, OSError):
            found.extend(_cases_in(path, files, maker, definition.name, chip))
    if definition.inputs[1:] and passes_one_shape(folder, definition.name, len(definition.inputs)):
        found = [each for each in found if each.is_firm or len({one.shape for one in each.keys["inputs"]}) < 2]
    distinct: dict[str, ShippedCase] = {}
    for case in sorted(found, key=lambda case: (not case.is_firm, not case.is_for_chip)):
        distinct.setdefault(repr(case.keys), case)
    return list(distinct.values())


def _cases_in(path: Path, files: ShippedFiles, maker: KeyMaker, operator: str, chip: Chip) -> Iterator[ShippedCase]:
    target = target_of(chip)
    is_in_own_folder = not is_for_another_chip(path.relative_to(files.folder), chip)
    family, (name, stem) = target.family_of(chip.name).lower(), spellings(operator)
    for source, (line, _, call, socs) in files.cases(path):
        if isinstance(call, Unusable) or (not isinstance(call, ApiCall) and spellings(call.op or operator)[1] != stem):
            continue
        matched = maker.match(call)
        if isinstance(call, ApiCall) and files.may_broadcast(call, matched.keys["inputs"]):
            continue
        is_for_chip = is_in_own_folder and (family in socs.lower() or not re.search(r"\d", socs))
        is_firm = (
            source in ("ttk", "atk")
            and is_for_chip
            and spellings(call.op)[0] == name
            and matched.has_dtypes
            and matched.is_certain
            and not matched.unknown
        )
        if is_firm and isinstance(call, ApiCall):
            is_firm = not (files.own_api or files.script_beside(path).prepares_inputs)
        if not is_firm:
            _without_negative_indices(matched.keys["data"])
        if matched.keys["inputs"] or matched.keys["results"]:
            may_be_refused = isinstance(call, ApiCall) and bool(files.own_api) and source in ("ttk", "atk")
            yield ShippedCase(matched.keys, matched.ranges, source, path, line, is_firm, is_for_chip, may_be_refused)


def _without_negative_indices(data: dict[str, Any]) -> None:
    """An aclnn function may count them from the end, and a test's script may replace them."""
    for name, values in data.items():
        if isinstance(values, DataRange) and isinstance(values.lowest, int) and values.lowest < 0 < values.highest:
            data[name] = DataRange(0, values.highest)
