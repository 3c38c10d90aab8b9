"""The longest that one input, or one of its axes, may be by an operator's README or docs."""

import re

from tilecalc.suites.shipped.docs import Docs, plain_name
from tilecalc.suites.shipped.limits import CONDITION, MOST, DocumentedLimit, number_in

_LENGTH = re.compile(
    r"(?:^|且|\band )\s*(?:其|[Ii]ts |[Tt]he )?(?:长度|元素(?:总个?数|个数|数量)|[Ll]ength|[Nn]umber of elements)"
)
_IF_GIVEN = re.compile(r"(?:不为|非)空(?:指针)?时|(?i:\b(?:if|when) (?:it is )?(?:given|not null))")
_ORDINALS = ("一 first", "二 second", "三 third", "四 fourth", "五 fifth")
_AXES = [
    re.compile(rf"^(?:(\w+)的第{chinese}个?[维轴]度?|[Tt]he {english} (?:axis|dimension) of (\w+) )", re.ASCII)
    for chinese, english in map(str.split, _ORDINALS)
]


def axis_limits(docs: Docs) -> dict[tuple[str, int], DocumentedLimit]:
    """By `plain_name` and axis, as in "The second axis of x is at most 64"; of several, the loosest."""
    found: dict[tuple[str, int], DocumentedLimit] = {}
    for each in docs.sentences():
        for axis, pattern in enumerate(_AXES):
            if (subject := pattern.search(each.text)) and (most := _plain_bound(each.text[subject.end() :])):
                key = plain_name(subject[1] or subject[2]), axis
                if key not in found or most > (found[key].most or 0):
                    found[key] = DocumentedLimit(*each, "any axis", most, None, None)
    return found


def _plain_bound(rest: str) -> int | None:
    """The number, if a bound is all that is said."""
    rest = re.sub(r"^(?:is |must (?=not))", "", rest).rstrip("$")
    return next((number_in(found) for pattern in MOST if (found := pattern.fullmatch(rest))), None)


def input_limits(docs: Docs) -> dict[str, DocumentedLimit]:
    """By `plain_name`. Each is on the number of elements; of several, the loosest."""
    found: dict[str, DocumentedLimit] = {}
    for each in docs.sentences():
        if most := _most(each.text):
            name = docs.parameter_of(each)
            if name and (name not in found or most > (found[name].most or 0)):
                found[name] = DocumentedLimit(*each, "elements", most, None, None)
    return found


def _most(sentence: str) -> int | None:
    if CONDITION.search(_IF_GIVEN.sub("", sentence)):
        return None
    clauses = filter(_LENGTH.search, re.split(r"[，,] ?(?!\d)", sentence))
    bounds = [number_in(found) for clause in clauses for pattern in MOST for found in pattern.finditer(clause)]
    return bounds[0] if len(bounds) == 1 else None
