"""What the commands that work on strings, lists and paths assign."""

import os
from collections.abc import Sequence

from tilecalc.native.source.cmake.values import AUTO_SYNC_FLAG, UNKNOWN, UNKNOWN_VALUE, Variables, items_of

# The possible values of each variable that is written.
Assigned = dict[str, list[str]]
# Of the commands that are not followed, these may write to a variable that they name.
_WRITERS = ("list", "string", "file", "math", "execute_process", "cmake_path", "get_", "find_")
ASSIGNING = (*_WRITERS, "separate_arguments", "cmake_parse_arguments")


def assigned(command: str, words: Sequence[str], variables: Variables) -> Assigned:
    def values(name: str) -> tuple[str, ...]:
        return variables.get(name, UNKNOWN_VALUE).choices

    def lists(name: str) -> list[list[str]]:
        return [each.split(";") if each else [] for each in values(name)] if name in variables else [[]]

    match [command, *words]:
        case ["list", "APPEND", name, *more]:
            return {name: [";".join([*items, *more]) for items in lists(name)]}
        case ["list", "PREPEND", name, *more] | ["list", "INSERT", name, _, *more]:
            return {name: [";".join([*more, *items]) for items in lists(name)]}
        case ["list", "REMOVE_ITEM", name, *gone]:
            return {name: [";".join(item for item in items if item not in gone) for items in lists(name)]}
        case ["list", "REMOVE_DUPLICATES", name]:
            return {name: [";".join(dict.fromkeys(items)) for items in lists(name)]}
        case ["list", "JOIN", name, glue, result]:
            return {result: [glue.join(items_of(each)) for each in values(name)]}
        case ["list", "FIND", name, item, result]:
            return {result: [_position(item, each) for each in values(name)]}
        case ["string", "APPEND" | "PREPEND" as where, name, *more]:
            texts, added = values(name) if name in variables else ("",), "".join(more)
            return {name: [text + added if where == "APPEND" else added + text for text in texts]}
        case ["string", "CONCAT", result, *parts]:
            return {result: ["".join(parts)]}
        case ["string", "JOIN", glue, result, *parts]:
            return {result: [glue.join(parts)]}
        case ["string", "REPLACE", old, new, result, *parts]:
            return {result: ["".join(parts).replace(old, new) if old else "".join(parts)]}
        case ["string", "TOLOWER" | "TOUPPER" | "STRIP" as change, text, result]:
            return {result: [{"TOLOWER": text.lower(), "TOUPPER": text.upper(), "STRIP": text.strip()}[change]]}
        case ["separate_arguments", name]:
            return {name: [";".join(text.split()) for text in values(name)]}
        case ["separate_arguments", result, _, *texts]:
            return {result: [";".join(" ".join(texts).split())]}
        case ["get_filename_component", result, path, "NAME" | "DIRECTORY" | "PATH" as part]:
            return {result: [os.path.basename(path) if part == "NAME" else os.path.dirname(path)]}
        case ["file", "GLOB" | "GLOB_RECURSE", result, *patterns]:
            # They tell which folder a target's sources are in.
            return {result: [";".join(pattern.replace("*", UNKNOWN) for pattern in patterns)]}
        case ["cmake_parse_arguments", "PARSE_ARGV", skipped, prefix, switches, single, many] if skipped.isdecimal():
            given = [word for each in values("ARGV") for word in items_of(each)[int(skipped) :]]
            return _parsed(prefix, items_of(switches), items_of(f"{single};{many}"), given)
        case ["cmake_parse_arguments", prefix, switches, single, many, *given]:
            return _parsed(prefix, items_of(switches), items_of(f"{single};{many}"), given)
    read = " ".join([*words, *(text for name in words if name in variables for text in values(name))])
    flags = [word for word in read.replace(";", " ").split() if AUTO_SYNC_FLAG in word]
    # Any name may be the result's, and the result may have the flag.
    names = [name for name in words if name in variables or (flags and name.isidentifier())]
    return {name: [*values(name), ";".join([*flags, UNKNOWN])] for name in names}


def _position(item: str, text: str) -> str:
    items = items_of(text)
    return UNKNOWN if UNKNOWN in item + text else str(items.index(item) if item in items else -1)


def _parsed(prefix: str, switches: Sequence[str], keywords: Sequence[str], given: Sequence[str]) -> Assigned:
    current = "UNPARSED_ARGUMENTS"
    lists: dict[str, list[str]] = {keyword: [] for keyword in (current, *keywords)}
    for word in given:
        if word in keywords:
            current = word
        elif word not in switches:
            lists[current].append(word)
    lists |= {switch: ["TRUE" if switch in given else "FALSE"] for switch in switches}
    return {f"{prefix}_{keyword}": [";".join(items)] for keyword, items in lists.items()}
