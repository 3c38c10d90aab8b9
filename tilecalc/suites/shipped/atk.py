"""The cases of an ATK file: a JSON list in which each case has the inputs of one aclnn function."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, quoted
from tilecalc.spec.tensors import DataList, DataRange
from tilecalc.suites.csv.cells import Unusable, modelled_dtype, unreadable
from tilecalc.suites.shipped.written import (
    ApiCall,
    Argument,
    WrittenCase,
    WrittenTensor,
    expects_failure,
    known_dtype,
    known_shape,
    type_code,
    value_range,
)

_BETWEEN_CASES = re.compile(r"[\s,]*")
_INTERVAL = re.compile(r"\s*[\[(]([^,]+),([^,]+)[\])]\s*")
_TYPE = re.compile("(?:tensor|scalar|attr)(?:s|_tuple)?")
# The range of a tensor that is left out.
_ABSENT = ("default", "null", ["default"], ["null"])


def atk_cases(path: Path, text: str, has_script: bool) -> Iterator[WrittenCase]:
    """`has_script`: Python beside the file prepares the inputs."""
    for number, (line, case) in enumerate(_entries(path, text)):
        name = f"id {case.get('id', number)}" if isinstance(case, dict) else f"entry {number}"
        try:
            yield WrittenCase(line, name, _call(case, has_script))
        except Unusable as unusable:
            yield WrittenCase(line, name, unusable)


def _entries(path: Path, text: str) -> Iterator[tuple[int, Any]]:
    """The members of the list, each with its line."""
    decoder, line, counted_to, at = json.JSONDecoder(), 1, 0, text.find("[") + 1
    while (gap := _BETWEEN_CASES.match(text, at)) and not text.startswith("]", gap.end()):
        line, counted_to = line + text.count("\n", counted_to, gap.end()), gap.end()
        try:
            entry, at = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise InputError(f"{path}:{error.lineno}: not valid JSON: {error.msg}.") from None
        except (RecursionError, ValueError):
            raise InputError(f"{path}:{line}: a case is nested too deeply, or has a huge number.") from None
        yield line, entry


def _call(case: Any, has_script: bool) -> ApiCall:
    if not isinstance(case, dict) or not isinstance(case.get("inputs"), list):
        raise unreadable("The case has no list of inputs.")
    if case.get("expected_error_msg"):
        raise expects_failure()
    api = str(case.get("aclnn_name") or "")
    op = f"aclnn{api.removeprefix('aclnn')}" if api else str(case.get("name") or "")
    entries = [each if isinstance(each, list) else [each] for each in case["inputs"]]
    if not all(isinstance(member, dict) for members in entries for member in members):
        raise unreadable("An input is not a table with a type, a dtype and a shape.")
    # A non_param is for the test's own script.
    passed = [members for members in entries if not members or members[0].get("dtype") != "non_param"]
    return ApiCall(op, [_argument(members, has_script) for members in passed])


def _argument(members: list[dict[str, Any]], has_script: bool) -> Argument:
    first = members[0] if members else {"range_values": "null"}
    name, kind = str(first.get("name") or ""), str(first.get("type"))
    # A script passes a null pointer for an optional tensor that has no axes.
    is_placeholder = has_script and kind == "tensor" and first.get("required") is False and first.get("shape") == []
    if first.get("range_values") in _ABSENT or is_placeholder:
        return Argument(name, "absent", is_output=False)
    if not _TYPE.fullmatch(kind):
        raise unreadable(f"The type {quoted(kind)} is not tensor, scalar or attr, or a list of one of them.")
    if kind.startswith("tensor"):
        tensors = list(map(_tensor, members))
        return Argument(name, "tensor" if kind == "tensor" else "tensors", tensors, is_output=False)
    values = list(map(_value, members))
    is_list = len(members) > 1 or kind not in ("attr", "scalar")
    return Argument(name, "value", value=(None if None in values else values) if is_list else values[0])


def _tensor(entry: dict[str, Any]) -> WrittenTensor:
    if (shape := known_shape(entry.get("shape"))) is None:
        raise unreadable(f"{quoted(entry.get('shape'))} is not a shape.")
    dtype = known_dtype(entry.get("dtype")) or modelled_dtype(str(entry.get("dtype")))
    return WrittenTensor(shape, dtype, _values(entry.get("range_values")))


def _values(given: Any) -> DataList | DataRange | None:
    """None for NaN, infinity and a normal distribution."""
    if isinstance(given, str) and given.count(",") > 1:
        given = [each.strip() for each in given.strip("[] ").split(",")]
    elif isinstance(given, str) and (interval := _INTERVAL.fullmatch(given)):
        given = list(interval.groups())
    listed = given if isinstance(given, list) else [given]
    if len(listed) > 2:
        each_alone = [value_range(each, each) for each in listed]
        values = tuple(each.values[0] for each in each_alone if isinstance(each, DataList))
        return DataList(values) if len(values) == len(listed) else None
    return value_range(listed[0], listed[-1]) if listed else None


def _value(entry: dict[str, Any]) -> Any:
    given = entry.get("range_values")
    first = given[0] if isinstance(given, list) and given else given
    if entry.get("dtype") == "torch_dtype":
        return type_code(first)
    if entry.get("dtype") in ("string", "str"):
        return first if isinstance(first, str) else None
    values = _values(given)
    return values.values[0] if isinstance(values, DataList) else values
