"""The condition of an if. It is True, False, or None where the files alone do not tell."""

import operator
import os
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from tilecalc.native.source.cmake.values import UNKNOWN, UNKNOWN_VALUE, Variables, Word, items_of

Truth = bool | None

_FALSE = re.compile(r"|0+(\.0*)?|OFF|NO|FALSE|N|IGNORE|(.*-)?NOTFOUND", re.IGNORECASE)
_TRUE = re.compile(r"ON|YES|TRUE|Y|[-+]?\d+(\.\d*)?", re.IGNORECASE)
_ON_PATHS = {"EXISTS": os.path.exists, "IS_DIRECTORY": os.path.isdir}
_ON_NUMBERS = {
    "EQUAL": operator.eq,
    "LESS": operator.lt,
    "GREATER": operator.gt,
    "LESS_EQUAL": operator.le,
    "GREATER_EQUAL": operator.ge,
}
_SPELLED = {True: Word("1", False), False: Word("0", False), None: Word(UNKNOWN, False)}


def agreed(truths: Iterable[Truth]) -> Truth:
    distinct = set(truths)
    return distinct.pop() if len(distinct) == 1 else None


def holds(words: Sequence[Word], variables: Variables) -> Truth:
    levels: list[list[Word]] = [[]]
    for word in words:
        if word == ("(", False):
            levels.append([])
        elif word == (")", False) and len(levels) > 1:
            inner = _joined(levels.pop(), variables)
            levels[-1].append(_SPELLED[inner])
        else:
            levels[-1].append(word)
    return _joined(levels[0], variables)


def _joined(words: Sequence[Word], variables: Variables) -> Truth:
    """AND and OR have the same precedence. CMake joins neighbours in pairs, from the left, until one is left."""
    cuts = [at for at, word in enumerate(words) if word.text in ("AND", "OR") and not word.is_quoted]
    truths = [_test(words[start + 1 : end], variables) for start, end in pairwise([-1, *cuts, len(words)])]
    # The value that decides each joint: True for OR.
    joints = [words[at].text == "OR" for at in cuts]
    while joints:
        pairs = zip(joints[::2], truths[::2], truths[1::2], strict=False)
        joined = [decisive if decisive in both else agreed(both) for decisive, *both in pairs]
        truths, joints = joined + truths[2 * len(joined) :], joints[1::2]
    return truths[0]


def _test(words: Sequence[Word], variables: Variables) -> Truth:
    match [word.text for word in words]:
        case []:
            return False
        case ["NOT", _, *_]:
            truth = _test(words[1:], variables)
            return None if truth is None else not truth
        case [text] if _FALSE.fullmatch(text) or _TRUE.fullmatch(text) or words[0].is_quoted:
            return None if UNKNOWN in text else bool(_TRUE.fullmatch(text)) and not _FALSE.fullmatch(text)
        case [name]:
            return _for_all(variables.get(name, UNKNOWN_VALUE).choices, lambda text: not _FALSE.fullmatch(text))
        case ["DEFINED", name]:
            # One that was unset is held as empty.
            return _for_all(variables.get(name, UNKNOWN_VALUE).choices, lambda text: bool(text) or None)
        case [test, path] if test in _ON_PATHS:
            # A path outside the project may exist only on the machine that builds.
            return _for_all([path], lambda path: _ON_PATHS[test](path) or None)
        case [_, test, right]:
            lefts = _operand(words[0], variables)
            if test == "IN_LIST":
                rights = variables.get(right, UNKNOWN_VALUE).choices
            else:
                rights = (right,) if test == "MATCHES" else _operand(words[2], variables)
            return agreed(_compared(left, test, right) for left in lefts for right in rights)
    return None


def _for_all(texts: Iterable[str], test: Callable[[str], Truth]) -> Truth:
    return agreed(None if UNKNOWN in text else test(text) for text in texts)


def _operand(word: Word, variables: Variables) -> tuple[str, ...]:
    if not word.is_quoted and word.text in variables:
        return variables[word.text].choices
    # A name in capitals may be a variable from the command line.
    may_be_given = not word.is_quoted and word.text.isidentifier() and word.text.isupper()
    return (UNKNOWN if may_be_given and not (_TRUE.fullmatch(word.text) or _FALSE.fullmatch(word.text)) else word.text,)


def _compared(left: str, test: str, right: str) -> Truth:
    if UNKNOWN in left or UNKNOWN in right:
        return None
    try:
        if test in _ON_NUMBERS:
            return bool(_ON_NUMBERS[test](float(left), float(right)))
        if test == "MATCHES":
            return bool(re.search(right, left))
    except (ValueError, re.error):
        return None
    return {"STREQUAL": left == right, "IN_LIST": left in items_of(right)}.get(test)
