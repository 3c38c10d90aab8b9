"""Scalar C++ that works on a CPU, and that the vendor's compiler rejects or the device cannot run.

A warning names only a narrowing conversion. The others are read from the listing of simple statements that g++ writes
while it compiles.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tilecalc.files import source_line, source_line_count
from tilecalc.native.paths import is_users_file
from tilecalc.native.source.cpp_text import code_only
from tilecalc.native.source.host_functions import host_functions

_ENTRY = "tilecalc_kernel_entry"
_FUNCTION = re.compile(r"^;; Function .* \(\*?([\w.$]+), funcdef_no.*$", re.MULTILINE)
_CALLEE = re.compile(r" ([\w.$]+) \(")
_PLACE = r"^  \[(?P<file>.+?):(?P<line>\d+):(?P<column>\d+)(?: discrim \d+)?\] "
_CONVERSION = re.compile(_PLACE + r"[\w.]+ = \((?P<type>[\w ]+)\) (?P<operand>[\w.]+)(?:\(D\))?;$")
_MATHS_CALL = re.compile(
    _PLACE + r"[\w.]+ = (?P<name>(?:sqrt|exp|exp2|expm1|log|log2|log10|log1p|pow|erf|a?(?:sin|cos|tan)h?)f) \("
)
_UB_ADDRESS = re.compile(_PLACE + r"[\w.]+ = _ZNK7AscendC11LocalTensorI\w+10GetPhyAddr")
# A name with __ubuf__ before it would make two words.
_PLAIN_POINTER = re.compile(
    r"(\(\s*(const\s+)?\w+\s*\*\s*\)|_cast<\s*(const\s+)?\w+\s*\*\s*>)[\s(]*[\w\[\]>.-]+GetPhyAddr"
)
# Any other name may be a macro or an alias that has the mark.
_PLAIN_TARGET = r"\s*(?:const\s+)?(?:half|float|bool|u?int\d*(?:_t)?|b?float\d+_t|[A-Z]\d?|DTYPE_\w+)\s*\*\s*"
_GM_CAST = re.compile(rf"SetGlobalBuffer\s*\(\s*(?:\({_PLAIN_TARGET}\)|\w+_cast<{_PLAIN_TARGET}>)")
_STATEMENT = re.compile(r"^  \[(/.+?):(\d+):", re.MULTILINE)
_NARROWING = re.compile(r"^(.+?):(\d+):\d+: warning: (.*) \[-W(?:c\+\+11-)?narrowing\]$", re.MULTILINE)
_NAME = r"\w+(?:(?:\.|->)\w+)*"
_CAST = r"(?:static_cast<\s*\w+\s*>|\(\s*\w+\s*\)|float(?=\())"
# Arithmetic with a float converts by itself, so an operand with a float literal may have been converted already.
_CAST_HERE = re.compile(_CAST + r"\s*(?:\w|\((?![^()]*\d(?:\.|[eE][-+]?\d)))")
_WHOLE_STATEMENT = re.compile(
    rf"\s*(?:(?:const\s+)?float\s+\w+\s*=\s*{_NAME}|(?:[\w\s.>-]+=|return)\s*{_CAST}\s*\(?{_NAME}\)?)\s*;"
)
_DECLARATION = re.compile(r"(?:^  |[(,] ?)(\w[\w ]*) ([\w.]+)(?=[;,)])", re.MULTILINE)
# The vendor's compiler is not known to reject narrower unsigned types.
_KINDS = {
    "float": "float",
    "float32_t": "float",
    "double": "double",
    **dict.fromkeys(("unsigned int", "uint32_t", "long unsigned int", "uint64_t", "size_t"), "unsigned"),
}


class _Rule(NamedTuple):
    message: str
    help: str


_UNSIGNED = _Rule(
    "The vendor's compiler rejects a cast between float and an unsigned integer in a kernel.",
    "Go through a signed type, as in static_cast<float>(static_cast<int64_t>(n)), or convert on the host.",
)
_DOUBLE = _Rule(
    "The vendor's compiler rejects a cast to or from double in a kernel.",
    "Use float, or compute the value on the host.",
)
_NO_ADDRESS_SPACE = _Rule(
    "A UB address becomes a pointer without __ubuf__. On the device that does not point into the UB.",
    "Cast it as in (__ubuf__ float*)tensor.GetPhyAddr(), or use GetValue and SetValue.",
)
_NO_GM = _Rule(
    "The vendor's compiler rejects a pointer without __gm__ in SetGlobalBuffer.",
    "Cast the address as in (__gm__ float*)x.",
)
_NO_AICORE = _Rule(
    "The vendor's compiler rejects a kernel's call of this function, because it is not marked __aicore__.",
    "Write `__aicore__ inline` before it.",
)
_CONVERSION_RULES: dict[frozenset[str | None], _Rule] = {
    frozenset({"float", "unsigned"}): _UNSIGNED,
    frozenset({"float", "double"}): _DOUBLE,
}


def rejected_code(listing: str) -> list[tuple[str, int, str, str]]:
    """The file, the line, a message and its help, for each line of the user's and rule."""
    functions = list(_kernel_functions(listing))
    broken = {each for function in functions for each in _broken_rules(function)}
    lines: dict[str, set[int]] = defaultdict(set)
    for file, line in {each for function in functions for each in _STATEMENT.findall(function)}:
        lines[os.path.normpath(file)].add(int(line))
    for file in filter(is_users_file, lines):
        broken |= {(file, *each) for each in _missing_marks(file, lines[file])}
    return [(file, line, *rule) for file, line, rule in sorted(broken) if is_users_file(file)]


def narrowed_in_braces(warnings: str) -> list[tuple[str, int, str, str]]:
    """The same, from the compiler's warnings."""
    said = {(os.path.normpath(file), int(line)): text for file, line, text in _NARROWING.findall(warnings)}
    message = "The vendor's compiler rejects a narrowing conversion in braces: {}."
    advice = "Write the conversion out, as in static_cast<uint32_t>(length)."
    return [(*place, message.format(text), advice) for place, text in sorted(said.items()) if is_users_file(place[0])]


def _missing_marks(file: str, reached: set[int]) -> Iterator[tuple[int, _Rule]]:
    """`reached` has the lines that the entry may run."""
    code = code_only("\n".join(source_line(file, line + 1) for line in range(source_line_count(file))))
    for found in _GM_CAST.finditer(code):
        if (line := code.count("\n", 0, found.start()) + 1) in reached:
            yield line, _NO_GM
    for lines in host_functions(code):
        if not reached.isdisjoint(lines):
            yield lines.start, _NO_AICORE


def _kernel_functions(listing: str) -> Iterator[str]:
    """Those that the entry reaches. A kernel's file may hold host code too."""
    parts = _FUNCTION.split(listing)
    unseen = dict(zip(map(_symbol, parts[1::2]), parts[2::2], strict=True))
    waiting = [_ENTRY]
    while waiting:
        if function := unseen.pop(_symbol(waiting.pop()), None):
            waiting += _CALLEE.findall(function)
            yield function


def _symbol(name: str) -> str:
    """A constructor or destructor is called by one of its two names and listed by the other."""
    return re.sub(r"([CD])1(?=[EI])", r"\g<1>2", name)


def _broken_rules(function: str) -> Iterator[tuple[str, int, _Rule]]:
    # Only the user's files have absolute names.
    statements = [line for line in function.split("\n") if line.startswith("  [/")]
    if not statements:
        return

    def matching(pattern: re.Pattern[str], mark: str) -> Iterator[re.Match[str]]:
        """To look for a plain text first is much quicker."""
        return filter(None, (pattern.match(line) for line in statements if mark in line))

    kinds: dict[str, set[str | None]] = defaultdict(set)
    for type_name, name in _DECLARATION.findall(function.partition("<bb ")[0]):
        kinds[name].add(_kind(type_name))
    for found in matching(_CONVERSION, " = ("):
        # Scopes may share a name among variables of different types.
        source = kinds.get(found["operand"]) or kinds[_variable(found["operand"])]
        pair = {_kind(found["type"]), *source} if len(source) == 1 else set()
        if (rule := _CONVERSION_RULES.get(frozenset(pair))) and _is_written_out(found):
            yield *_place(found), rule
    for found in matching(_MATHS_CALL, "f ("):
        # The listing gives a builtin the same name.
        if re.search(rf"\b{found['name']}\b", source_line(*_place(found))):
            advice = "Use a vector call, or compute the value on the host. For a root there is sqrt."
            yield (
                *_place(found),
                _Rule(f"The vendor's compiler rejects the C library's {found['name']} in a kernel.", advice),
            )
    for found in matching(_UB_ADDRESS, "GetPhyAddr"):
        line = source_line(*_place(found)).partition("//")[0]
        if _PLAIN_POINTER.search(line) and "__ubuf__" not in line and line.count("GetPhyAddr") == 1:
            yield *_place(found), _NO_ADDRESS_SPACE


def _is_written_out(conversion: re.Match[str]) -> bool:
    """The vendor's compiler rejects a cast and an initialisation. It takes mixed arithmetic, such as sum / count."""
    line = source_line(*_place(conversion))
    # Where the conversion is all of a statement, its column is the statement's.
    return bool(_CAST_HERE.match(line, int(conversion["column"]) - 1) or _WHOLE_STATEMENT.match(line))


def _kind(type_name: str) -> str | None:
    return _KINDS.get(type_name.removeprefix("const "))


def _variable(value: str) -> str:
    """Each value of a variable has a number of its own. A temporary has only that."""
    return value.rpartition("_")[0]


def _place(found: re.Match[str]) -> tuple[str, int]:
    return os.path.normpath(found["file"]), int(found["line"])
