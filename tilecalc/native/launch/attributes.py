"""The text of --attr as the types that an operator's definition gives its attributes."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from tilecalc.errors import InputError, quoted, suggestion
from tilecalc.native.failures import NeedsFlags
from tilecalc.native.source.definition import Attribute, AttributeValue
from tilecalc.spec.numbers import parse_integer, within
from tilecalc.spec.tensors import parse_value, split_list


def _boolean(text: str) -> bool:
    return {"true": True, "1": True, "false": False, "0": False}[text.strip().lower()]


def _integer(text: str) -> int:
    return within(parse_integer(text), -(2**63), 2**63 - 1)


def _real(text: str) -> float:
    return float(parse_value(text))


def _list_of(parse: Callable[[str], Any]) -> Callable[[str], list[Any]]:
    return lambda text: [parse(entry.strip("\"'")) for entry in split_list(text)]


def _integer_lists(text: str) -> list[list[int]]:
    inner = re.findall(r"\[[^][]*\]", text.strip()[1:-1] if text.replace(" ", "").startswith("[[") else text)
    if re.sub(r"\[[^][]*\]", "", text).strip("[], "):
        raise ValueError(text)
    return [] if text.strip() == "[]" else list(map(_list_of(_integer), inner))


# For each kind: its parser, its name in a message, and an example.
_KINDS: dict[str, tuple[Callable[[str], Any], str, str]] = {
    "bool": (_boolean, "true or false", "true"),
    "int": (_integer, "a whole number of 64 bits", "1"),
    "float": (_real, "a number", "0.5"),
    "string": (str, "a text", "TEXT"),
    "list_bool": (_list_of(_boolean), "a list of true and false", "true,false"),
    "list_int": (_list_of(_integer), "a list of whole numbers", "0,1"),
    "list_float": (_list_of(_real), "a list of numbers", "0.5,2"),
    "list_string": (_list_of(str), "a list of texts", "A,B"),
    "list_list_int": (_integer_lists, "a list of lists of whole numbers", "[[0,1],[2,3]]"),
}


def untyped_attribute(name: str, text: str, default: Any) -> Attribute:
    """One that no OpDef declares has the first kind that can read its text. A default tells more than that."""
    first = {bool: "bool", float: "float", str: "string", list: "list_int", tuple: "list_int"}.get(type(default))
    is_word = text.strip().lower() in ("true", "false")
    lists = ["list_int", "list_float", "list_list_int"] if re.search(r"[][,]", text) else []
    kinds = [
        *filter(None, [first]),
        *["bool"] * is_word,
        "int",
        "float",
        *lists,
        *["list_float"] * (first == "list_int"),
    ]
    if first == "list_int":
        kinds = [each for each in kinds if each.startswith("list")]
    kind: Any = next((each for each in kinds if _can_read(each, text)), "string")
    return Attribute(name, kind, False, list(default) if isinstance(default, tuple) else default)


def _can_read(kind: str, text: str) -> bool:
    try:
        _KINDS[kind][0](text)
    except (ValueError, KeyError):
        return False
    return True


def typed_attributes(declared: Sequence[Attribute], given: Mapping[str, str]) -> dict[str, AttributeValue]:
    """Every attribute that has a value, in the definition's order."""
    names = [attribute.name for attribute in declared]
    for name in given:
        if name not in names:
            known = f"Its attributes are {', '.join(names)}." if names else "It has no attributes."
            raise InputError(f"the operator has no attribute {name}.{suggestion(name, names)} {known}", key="attrs")
    missing = [each for each in declared if each.required and each.default is None and each.name not in given]
    if missing:
        flags = " ".join(f"--attr {each.name}={_KINDS[each.kind][2]}" for each in missing)
        raise NeedsFlags(
            f"The operator needs a value for {', '.join(each.name for each in missing)}. For example, add {flags}"
        )
    values = {each.name: _parsed(each, given[each.name]) if each.name in given else each.default for each in declared}
    return {name: value for name, value in values.items() if value is not None}


def _parsed(attribute: Attribute, text: str) -> Any:
    parse, wanted, example = _KINDS[attribute.kind]
    try:
        return parse(text)
    except (ValueError, KeyError):
        problem = f"{attribute.name} should be {wanted}, like {attribute.name}={example}, not {quoted(text)}."
        raise InputError(problem, key="attrs") from None
