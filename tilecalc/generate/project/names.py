"""The names in a new operator: its own, and its inputs'."""

import keyword
import re
from collections.abc import Sequence
from typing import NamedTuple

from tilecalc.errors import InputError, quoted
from tilecalc.generate.project.taken import is_taken_function, is_taken_type
from tilecalc.spec.dtypes import DType, find_dtype, parse_dtype
from tilecalc.spec.identifiers import parse_global_identifier, parse_identifier
from tilecalc.spec.shapes import parse_shape

_LONGEST_NAME = 64
_MISTYPED_DTYPE = re.compile(r"(b?f(p|l[a-z]+)|bf|u?int)\d\d+")
# These stand beside the inputs' names, in the entry, the kernel's class or golden.py.
_TAKEN_BY_FUNCTIONS = re.compile(
    r"tiling|workspace|pipe|op|walker|buffers|count|scheme|half|np|wide|golden|limits|queue|scratch|(cast|whole|bits|spare)\d+"
)


class OperatorName(NamedTuple):
    # MyMul, as the OpDef has it.
    type: str
    # my_mul, for the files and the kernel's entry.
    stem: str


class NamedInput(NamedTuple):
    name: str
    # None if it follows --dtype.
    dtype: DType | None


def camel_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in re.split(r"[-_ ]", name))


def operator_name(text: str) -> OperatorName:
    """The toolkit derives the stem from the type, so we do too: my_2d is My2d, whose files are my2d."""
    hint = "Choose another, like my_op, as the folder's name or with --name."
    if not re.fullmatch(rf"[A-Za-z][A-Za-z0-9_ -]{{0,{_LONGEST_NAME - 1}}}", text):
        rule = f"It takes up to {_LONGEST_NAME} letters, digits and _, with a letter first."
        raise InputError(f"{quoted(text)} cannot name an operator. {rule} {hint}")
    type_name = camel_case(text)
    stem = re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", type_name).lower()
    try:
        is_taken = is_taken_function(parse_global_identifier(stem))
    except ValueError:
        is_taken = True
    if is_taken or is_taken_type(type_name):
        taken = stem if is_taken else type_name
        raise InputError(f"{quoted(taken)} cannot name an operator: C++ or the toolkit has that name already. {hint}")
    return OperatorName(type_name, stem)


def named_inputs(texts: Sequence[str]) -> list[NamedInput]:
    inputs = []
    for number, text in enumerate(texts, 1):
        try:
            name, dtype = _parse_input(text)
        except ValueError as error:
            raise InputError(str(error), key="inputs") from None
        inputs.append(NamedInput(name or ("x" if len(texts) == 1 else f"x{number}"), dtype))
    # Each gets a C++ type that is named after it in camel case.
    spelled = [camel_case(each.name) for each in inputs]
    if repeated := [each.name for each in inputs if spelled.count(camel_case(each.name)) > 1]:
        raise InputError(f"two inputs are named {repeated[-1]}. Rename one.", key="inputs")
    return inputs


def output_name(inputs: Sequence[NamedInput]) -> str:
    """An output with an input's name would share its memory."""
    taken = {camel_case(each.name) for each in inputs}
    names = ("y", "z", *(f"out{number}" for number in range(len(inputs))))
    return next(name for name in names if camel_case(name) not in taken)


def _parse_input(text: str) -> tuple[str, DType | None]:
    """NAME, DTYPE or NAME:DTYPE. A shape, as `plan` and `run` take one, is checked and has no effect."""
    name, dtype = "", None
    *words, last = (word.strip() for word in re.split("[=:]", text))
    if find_dtype(last) or ":" in text or _MISTYPED_DTYPE.fullmatch(last):
        dtype = parse_dtype(last)
    else:
        words.append(last)
    if words and words[0][:1].isalpha() and words[0] != "scalar":
        name = _input_name(words.pop(0))
    if len(words) > 1:
        raise ValueError(f"{quoted(text)} should be a name, a dtype, or both, like mask:bool.")
    for shape in words:
        parse_shape(shape)
    return name, dtype


def _input_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        raise ValueError(f"{quoted(name)} cannot name an input. Use small letters, digits and _, like grad_out.")
    if keyword.iskeyword(parse_identifier(name)) or _TAKEN_BY_FUNCTIONS.fullmatch(name):
        raise ValueError(f"{quoted(name)} already has a meaning in the generated code. Choose another name.")
    return name
