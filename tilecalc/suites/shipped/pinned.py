"""The attributes and optional inputs of which an operator's docs allow only one value on one chip, and the layouts
that they rule out.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tilecalc.suites.shipped.docs import Docs, plain_name
from tilecalc.suites.shipped.limits import CONDITION

_RESERVED = re.compile(r"^(?:[预保]留参数|(?i:reserved(?: parameter| for future use|, |$)))")
_ONLY = r"(?:[仅只]支持|(?i:only supports?|supports? only) )"
_LIST = r"\w+(?:(?:、|, | and )\w+)*"
_ABSENT = re.compile(rf"{_ONLY}({_LIST})(?:为空(?:指针)?| (?:being|as|to be) (?:null|empty))$", re.ASCII)
_VALUES = re.compile(rf"{_ONLY}({_LIST})(?:(?:分别)?(?:取值)?为| set to )({_LIST})$", re.ASCII)
_ELEMENTS = re.compile(rf"(?:elements of )?(\w+)(?:中?的?元素的?值?{_ONLY}为?| must all be )(\d+)$", re.ASCII)
_TELLING = re.compile(rf"[预保]留参数|[Rr]eserved|{_ONLY}|must all be")
_LAYOUT = r"\b[NCDHWL]{3,5}\b"
_NO_LAYOUT = re.compile(rf"(?:不支持|not support )({_LAYOUT})|({_LAYOUT}) is not supported", re.ASCII)


class Pin(NamedTuple):
    # As --attr takes it, or each element of a list. None for an attribute's default, and for an input that is left out.
    value: str | None
    file: Path
    line: int


def pinned(docs: Docs) -> dict[str, Pin]:
    """By `plain_name`."""
    found: dict[str, Pin] = {}
    for each in docs.sentences(_TELLING):
        pairs = [(docs.parameter_of(each), None)] if _RESERVED.search(each.text) else _pairs(each.text)
        found |= {name: Pin(value, each.file, each.line) for name, value in pairs if name}
    return found


def unsupported_layouts(docs: Docs) -> dict[str, Pin]:
    """Such as NHWC, each with the place that says so."""
    found: dict[str, Pin] = {}
    for text, file, line in docs.sentences(re.compile("不支持|not support")):
        if (layout := _NO_LAYOUT.search(text)) and not CONDITION.search(text):
            found.setdefault(layout[1] or layout[2], Pin(None, file, line))
    return found


def _pairs(sentence: str) -> Iterator[tuple[str, str | None]]:
    if CONDITION.search(sentence):
        return
    if absent := _ABSENT.search(sentence):
        yield from ((plain_name(name), None) for name in _words(absent[1]))
    elif elements := _ELEMENTS.search(sentence):
        yield plain_name(elements[1]), elements[2]
    elif (given := _VALUES.search(sentence)) and len(_words(given[1])) == len(_words(given[2])):
        yield from zip(map(plain_name, _words(given[1])), _words(given[2]), strict=True)


def _words(text: str) -> list[str]:
    return re.split("、|, | and ", text)
