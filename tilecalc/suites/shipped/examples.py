"""The cases of a C++ program that calls an operator through aclnn, such as examples/test_aclnn_add.cpp."""

import re
from collections.abc import Iterator
from math import prod

from tilecalc.spec.tensors import DataList
from tilecalc.suites.shipped.cpp.program import calls_of_each_test
from tilecalc.suites.shipped.cpp.values import UNKNOWN, Call, Symbol, Value, is_number, numbers
from tilecalc.suites.shipped.signatures import Signatures
from tilecalc.suites.shipped.written import (
    ApiCall,
    Argument,
    WrittenCase,
    WrittenTensor,
    known_dtype,
    known_shape,
    not_in_the_text,
    type_code,
)

_FIRST_PHASE = re.compile(r"(aclnn\w+)GetWorkspaceSize")
_ARRAY = re.compile(r"aclCreate(?:Int|Float|Bool)Array|aclCreateScalar(?:List)?")


def example_cases(text: str, signatures: Signatures) -> Iterator[WrittenCase]:
    for _, calls in calls_of_each_test(text):
        # What was first copied to each piece of device memory.
        copies = [call.arguments for call in reversed(calls) if call.name == "aclrtMemcpy" and len(call.arguments) > 2]
        contents = {target: source for target, _, source, *_ in copies if isinstance(target, Call)}
        for call in calls:
            if not (api := _FIRST_PHASE.fullmatch(call.name)):
                continue
            # The last two receive the workspace's size and the executor.
            given = call.arguments[:-2]
            names = signatures.names(api[1], len(given)) or list(map(_variable_name, call.texts))
            arguments = [_argument(name, value, contents) for name, value in zip(names, given, strict=False)]
            known = [each for each in arguments if each]
            is_whole = len(known) == len(arguments) and any(each.tensors for each in known)
            line = text.count("\n", 0, call.offset) + 1
            yield WrittenCase(line, api[1], ApiCall(api[1], known) if is_whole else not_in_the_text("every shape"))


def _variable_name(text: str) -> str:
    words = [word for word in re.findall(r"[A-Za-z_]\w*", text) if word not in ("get", "tensor", "nullptr", "c_str")]
    return words[-1] if words else ""


def _argument(name: str, value: Value, contents: dict[Call, Value]) -> Argument | None:
    """None for a tensor whose shape is unknown."""
    if value is None:
        return Argument(name, "absent")
    if not isinstance(value, Call) or _ARRAY.fullmatch(value.name):
        return Argument(name, "value", value=plain_value(value))
    is_list = value.name == "aclCreateTensorList"
    members = value.arguments[0] if is_list and value.arguments else value
    tensors = [_tensor(each, contents) for each in (members if isinstance(members, list) else [members])]
    if not all(tensors):
        return None if "tensor" in value.name.lower() else Argument(name, "value")
    return Argument(name, "tensors" if is_list else "tensor", [each for each in tensors if each])


def plain_value(value: Value) -> Value:
    """A number, a text or a list of them, out of whatever wraps it. None if it is unknown."""
    if isinstance(value, Call):
        wraps = value.arguments and (_ARRAY.fullmatch(value.name) or value.name == "CreateFrom")
        inner = plain_value(value.arguments[0]) if wraps else None
        return [inner] if is_number(inner) and value.name.endswith("Array") else inner
    if isinstance(value, Symbol):
        return type_code(value.name)
    if isinstance(value, list):
        members = list(map(plain_value, value))
        return None if None in members else members
    return value if is_number(value) or isinstance(value, str) else None


def _tensor(made: Value, contents: dict[Call, Value]) -> WrittenTensor | None:
    if not isinstance(made, Call) or len(made.arguments) < 3:
        return None
    if made.name == "aclCreateTensor":
        axes, rank, address = made.arguments[0], made.arguments[1], made.arguments[-1]
        axes = [] if rank == 0 else [axes] if rank == 1 and is_number(axes) else axes
        data = contents.get(address) if isinstance(address, Call) else UNKNOWN
    elif made.name == "CreateAclTensor":
        # The samples' usual helper, here from a header.
        data, axes = made.arguments[:2]
    else:
        return None
    if (shape := known_shape(axes)) is None:
        return None
    dtypes = (known_dtype(each.name) for each in made.arguments if isinstance(each, Symbol))
    dtype, values = next(filter(None, dtypes), None), numbers([data] if is_number(data) else data)
    # Whole numbers for a tensor of 16-bit floats are its bits.
    are_bits = dtype and dtype.kind == "float" and dtype.bytes == 2 and values and isinstance(values[0], int)
    is_listed = values and len(values) >= prod(shape) > 0 and not are_bits
    return WrittenTensor(shape, dtype, DataList(tuple(values[: prod(shape)])) if values and is_listed else None)
