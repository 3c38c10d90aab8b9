"""The words in a host's source that a string attribute may be compared with.

They are read from the text. A run cannot show them all, since std::string compares lengths first and a map hashes.
"""

import re
from collections.abc import Iterable

from tilecalc.native.source.cpp_text import code_only

_WORD = re.compile(r"[\w.+-]{1,40}")
_LITERAL = re.compile(r'" +"')
# What stands before a literal in its statement.
_COMPARES = re.compile(r"([=!]=|(cmp|compare|find|count|String)\s*\([^()]*(\(\)[^()]*)*|\{[^()]*)\s*$")
_NAMES_SOMETHING_ELSE = re.compile(
    r"(#\s*include|extern|(Input|Output|Attr|AddConfig|ExtendCfgInfo|Follow|LOG\w*|REPORT\w*|printf)\s*\([^()]*)\s*$"
)
_MOST_WORDS = 64


def words_in(texts: Iterable[str]) -> tuple[str, ...]:
    """First those in a comparison or a table, and then the others, such as named constants."""
    compared: list[str] = []
    others: list[str] = []
    for text in texts:
        code = code_only(text)
        for literal in _LITERAL.finditer(code):
            start, end = literal.span()
            before = code[max(start - 200, 0) : start].rpartition(";")[2]
            if _WORD.fullmatch(word := text[start + 1 : end - 1]) and not _NAMES_SOMETHING_ELSE.search(before):
                is_compared = _COMPARES.search(before) or code[end : end + 8].lstrip().startswith(("==", "!="))
                (compared if is_compared else others).append(word)
    return tuple(dict.fromkeys([*compared, *others]))[:_MOST_WORDS]
