"""The sentences of an operator's README and docs that limit the sizes of its tensors, in Chinese or English."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from tilecalc.suites.shipped.docs import Docs

About = Literal["last axis", "any axis", "elements"]


class DocumentedLimit(NamedTuple):
    text: str
    file: Path
    line: int
    # None if it is about another axis, or does not say.
    about: About | None
    # These three are None unless `about` is known, the limit has no condition, and no other tensor is meant.
    most: int | None
    multiple: int | None
    multiple_bytes: int | None
    # Where they are None: the upper bounds that the sentence has, on something.
    loose_bounds: tuple[int, ...] = ()


_LONGEST_SENTENCE = 200
# A smaller bound is on the rank.
_LEAST_SIZE = 17
_NUMBER = r"(?P<number>\d{1,3}(?:,\d{3})+|\d{1,19}(?:\^\d{1,2})?)(?![\d^]|\.\d)"
_BYTES = r"\s*-?\s*(?P<bytes>字节|[Bb]ytes?|B)"
# A number that is multiplied, or has a unit, is no count of elements.
_ALONE = r"(?!\s*(?:[-+*/×xX%]|[KMGT]i?B?\b|[kKMG万亿维位]|B|字节|[bB]ytes?|bits?|dim))"


def _pattern(*forms: str) -> list[re.Pattern[str]]:
    return [re.compile(form.replace("#", _NUMBER)) for form in forms]


MOST = _pattern(
    r"(?:不能?超过|不得超过|不可超过|不能?大于|(?<![不能])小于或?等于|最大(?:支持|为)|上限为|≤|<=)\s*(?:U?INT32(?:_MAX|的?最大值)[（(]?)?#"
    + _ALONE,
    r"(?:at most|(?:not|cannot|never) exceed|no (?:more|larger|greater|longer) than|less than or equal to|limited to"
    r"|not be (?:more|larger|greater|longer) than) #" + _ALONE,
    r"(?:(?:需要?|必须)在|must be in (?:the range )?)\s*\$?[(\[][01][,，] ?#\]",
)
_MULTIPLE = _pattern(
    r"(?<!不)[是为]\s*#\s*的(?:整数倍|倍数)",
    r"(?<!不)(?<!不能)(?<!不可)被\s*#\s*整除(?!时)",
    r"(?<!不)[是为]偶数",
    r"(?<!not )(?:be|is) (?:a multiple of|divisible by) #(?:" + _BYTES + r"\b)?",
    r"must be even\b",
    r"(?:必须|需要?|要求|须)[是为]?(?:满足|按)?\s*#(?:" + _BYTES + r")?\s*对齐",
    r"不支持[^，,]*非\s*#" + _BYTES + r"\s*对齐",
    r"(?:must|needs? to|has to) be (?:aligned to )?#" + _BYTES + r"\b",
)
_ABOUT: dict[About, re.Pattern[str]] = {
    "last axis": re.compile(r"尾轴|最后一个?[维轴]|末维|(?i:\b(?:last|innermost) (?:axis|dim))"),
    "any axis": re.compile(r"每一?个?[维轴]|各个?维|(?i:\b(?:each|every|any) (?:axis|dim))"),
    "elements": re.compile(r"元素(?:总个?数|个数|数量?)|总元素|(?i:(?:number of|total) elements|element count)"),
}
_SIZE = re.compile(r"[维轴]|[行列]数|(?i:shape|\baxis|\baxes|\bdim|\brows?\b|\bcolumns?\b|\blength\b)")
_NOT_A_SIZE = re.compile(r"(?:维度?数|rank|[Tt]ensor的?(?:数量|个数)|列表|取值范围|元素值|元素的值)[^，,]*$")
CONDITION = re.compile(r"当(?!前)|若|如果|时|情况|场景下|(?i:\b(?:if|when|unless|for|with|in \w+ mode)\b)")
# Advice, and how the kernel works.
_NO_RULE = re.compile(
    r"建议|典型|推荐|性能|适[用合]|回退|(?i:recommend|typical|faster|performance|tile|tiling|\bUB\b|block)"
)
# Its number cannot be compared with the main input.
_OTHER_TENSOR = re.compile(r"^(?!.*(?:输入|input)).*(?:输出|出参|output)|^1\s*维|[为是]\s*1\s*维", re.IGNORECASE)


def documented_limits(docs: Docs) -> list[DocumentedLimit]:
    """Each sentence once. One that may mean something else is left out."""
    found: dict[str, DocumentedLimit] = {}
    for each in docs.sentences():
        if limit := _limit(each.text, each.file, each.line):
            found.setdefault(each.text, limit)
    return list(found.values())


def _limit(sentence: str, file: Path, line: int) -> DocumentedLimit | None:
    if len(sentence) > _LONGEST_SENTENCE or _NO_RULE.search(sentence):
        return None
    bounds = [each for each in _matches(MOST, sentence) if number_in(each) >= _LEAST_SIZE]
    multiples = [each for each in _matches(_MULTIPLE, sentence) if number_in(each) > 1]
    if not (bounds or multiples):
        return None
    subjects = {_subject(each) for each in (*bounds, *multiples)}
    about = subjects.pop() if len(subjects) == 1 else None
    is_plain = not (CONDITION.search(sentence) or _OTHER_TENSOR.search(sentence))
    if about is None or not is_plain or len(bounds) > 1 or len(multiples) > 1:
        return DocumentedLimit(sentence, file, line, about, None, None, None, tuple(map(number_in, bounds)))
    most, multiple = (number_in(each[0]) if each else None for each in (bounds, multiples))
    if multiples and multiples[0].groupdict().get("bytes"):
        return DocumentedLimit(sentence, file, line, about, most, None, multiple)
    return DocumentedLimit(sentence, file, line, about, most, multiple, None)


def _matches(patterns: list[re.Pattern[str]], sentence: str) -> Iterator[re.Match[str]]:
    """Those that follow a word for a size."""
    for found in (each for pattern in patterns for each in pattern.finditer(sentence)):
        before = sentence[: found.end()]
        if (_SIZE.search(before) or _ABOUT["elements"].search(before)) and not _NOT_A_SIZE.search(before):
            yield found


def number_in(found: re.Match[str]) -> int:
    """An even length is a multiple of 2."""
    base, _, power = (found.groupdict().get("number") or "2").replace(",", "").partition("^")
    return int(int(base) ** int(power or 1))


def _subject(found: re.Match[str]) -> About | None:
    """What the clause of a limit names, if that is one thing."""
    clause = re.split("[，,](?! ?\\d)", found.string[: found.end()])[-1]
    named = [about for about, pattern in _ABOUT.items() if pattern.search(clause)]
    return (
        named[0]
        if len(named) == 1 and not re.search("除|其[他余]|乘积|other|product", clause.replace("整除", ""))
        else None
    )
