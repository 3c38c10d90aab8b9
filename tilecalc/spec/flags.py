"""Case keys as flags of the command line."""

from collections.abc import Iterator, Mapping
from typing import Any

# A flag that is given once for each entry has the singular.
_REPEATED = {"inputs": "--input", "inouts": "--inout", "results": "--result", "attrs": "--attr", "dims": "--dim"}


def flag_name(key: str) -> str:
    return _REPEATED.get(key) or "--" + key.replace("_", "-")


def flag_words(keys: Mapping[str, Any]) -> Iterator[str]:
    """The arguments that set these keys. Each value is a switch, a text, or the texts of a repeated flag."""
    for key, value in keys.items():
        if value is True:
            yield flag_name(key)
        elif value is not False:
            for each in [value] if isinstance(value, str) else value:
                yield from (flag_name(key), each)
