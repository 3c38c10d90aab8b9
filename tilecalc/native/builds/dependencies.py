"""What a build was made from, so that it is used again only while the compiler would read just the same.

That depends on the files that it read, and on every place where it looked for one.
"""

import os
import re
import stat
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from tilecalc.native.builds.cache import digest, drafting, found_folder, found_note, keep_folder, keep_note
from tilecalc.native.paths import STANDIN, cache_folder, is_system_file

# A file system's clock is coarse, so a file this young can change again and keep its times.
_SETTLED_NANOSECONDS = 2 * 10**9
_FOLDER_FLAG = re.compile(r"(?:-I|-iquote|-isystem|-idirafter)(.*)", re.DOTALL)
_GAP = r"(?:\s|/\*.*?\*/)*"
# These ignore #if and comments, so they may find more than the compiler looks for.
_LOOKUP = re.compile(
    rf'(?:#{_GAP}(?:include|import|embed)|__has_include)(?:_next)?{_GAP}(?:\({_GAP})?("[^"\n\0]+"|<[^>\n\0]+>)'
)
_LOOKUP_BY_MACRO = re.compile(rf"(?<!define )__has_include(?:_next)?{_GAP}\({_GAP}\w")


class Inputs(NamedTuple):
    """Relative paths start at the stand-in, where the compiler runs."""

    # What was read, and what was looked for beside a file.
    paths: Sequence[str]
    # Each of the names was looked for in these folders.
    folders: Sequence[str]
    names: Sequence[str]
    # False if it cannot be told what the compiler read or looked for.
    is_complete: bool

    def present(self) -> dict[str, str]:
        """The state of each of these files that exists."""
        states = {path: state for path in self.paths if (state := state_of(path))}
        return states | files_in(self.folders, self.names)

    def state(self) -> str:
        return digest(repr(self.present()))


class Built(NamedTuple):
    folder: Path
    inputs: Inputs
    # That of the inputs, when it was built.
    state: str


def built_from_sources(key: str, make: Callable[[Path], Inputs]) -> Built:
    """The folder that `make` fills. The key's note has its last inputs, and their state names the folder."""
    if built := _still_valid(key):
        return built
    with drafting(key) as draft:
        if built := _still_valid(key):
            return built
        started = time.time_ns()
        (draft / "made").mkdir()
        inputs = make(draft / "made")
        present = inputs.present()
        state = digest(repr(present))
        # A file that was saved while the compiler ran may differ from what was compiled.
        if not inputs.is_complete or _any_changed(present, started):
            for_once = keep_folder(digest(draft.name, str(started)), draft / "made")
            return Built(for_once, inputs._replace(is_complete=False), state)
        folder = keep_folder(digest(key, state), draft / "made")
        keep_note(key, inputs, draft)
        return Built(folder, inputs, state)


def _still_valid(key: str) -> Built | None:
    if note := found_note(key):
        inputs = Inputs(*note)
        if folder := found_folder(digest(key, state := inputs.state())):
            return Built(folder, inputs, state)
    return None


def _any_changed(paths: Iterable[str], since_nanoseconds: int) -> bool:
    generated = f"{cache_folder()}/"
    wholes = [os.path.join(STANDIN, path) for path in paths if not path.startswith(generated)]
    try:
        return any(look(path).st_ctime_ns > since_nanoseconds for path in wholes for look in (os.stat, os.lstat))
    except OSError:
        return True


def joined(several: Sequence[Inputs]) -> Inputs:
    paths, folders, names, is_complete = zip(*several, strict=True)
    return Inputs(_all_of(paths), _all_of(folders), _all_of(names), all(is_complete))


def _all_of(groups: Iterable[Iterable[str]]) -> list[str]:
    return sorted(set().union(*groups))


def folders_in(flags: Sequence[str]) -> Iterator[str]:
    for at, flag in enumerate(flags):
        if found := _FOLDER_FLAG.match(flag):
            yield found[1] or flags[at + 1]


def inputs_of(make_rule: str, given: Sequence[str], folders: Sequence[str]) -> Inputs:
    """From what the compiler's -MD wrote. `given` are the words of its command, and `folders` are searched."""
    read = _files_of_rule(make_rule)
    paths, names, is_complete = set(), set(), bool(read)
    for file in read:
        try:
            text = os.fsdecode((STANDIN / file).read_bytes()).replace("\\\r\n", "").replace("\\\n", "")
        except OSError:
            is_complete = False
            continue
        for written in _LOOKUP.findall(text):
            names.add(written[1:-1])
            if written[0] == '"':
                paths.add(os.path.join(os.path.dirname(file), written[1:-1]))
        if not is_system_file(file) and "__has_include" in text and _LOOKUP_BY_MACRO.search(text):
            is_complete = False
    # The other files were named by a macro. Any end of such a path may be the name that it gave.
    named = {*given, *paths, *files_in(folders, names)}
    besides = {os.path.dirname(file) for file in read if not is_system_file(file)}
    for file in set(read) - named:
        ends = {
            file[len(start) :].lstrip("/") for start in (*folders, *besides) if file.startswith(start.rstrip("/") + "/")
        }
        names |= ends
        paths |= {os.path.join(folder, end) for folder in besides for end in ends if not is_system_file(file)}
    return Inputs(sorted({*read, *paths}), list(dict.fromkeys(folders)), sorted(names), is_complete)


def _files_of_rule(make_rule: str) -> list[str]:
    words = re.findall(
        r"(?:\\[ #]|\S)+", make_rule.replace("\\\n", " ").partition(": ")[2].partition("\n")[0], re.ASCII
    )
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in words]


def files_in(folders: Iterable[str], names: Iterable[str]) -> dict[str, str]:
    """The state of each of the named files that these folders have."""
    by_first_part = defaultdict(list)
    for name in names:
        by_first_part[name.partition("/")[0]].append(name)
    states: dict[str, str] = {}
    for start in (os.path.join(folder, "") for folder in folders):
        whole = os.path.join(STANDIN, start)
        # Most are missing, and this is the quickest way to tell.
        for first in by_first_part if os.path.isdir(whole) else ():
            if os.access(whole + first, os.F_OK):
                paths = (start + name if first else name for name in by_first_part[first])
                states |= {path: state for path in paths if (state := state_of(path))}
    return states


def state_of(path: str) -> str:
    """It changes with the file's content. It is empty where there is no file."""
    if is_system_file(path):
        return _system_state(path)
    whole = path if path[0] == "/" else f"{STANDIN}/{path}"
    try:
        status = os.stat(whole)
        is_settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NANOSECONDS
        read = _content if is_settled else _content.__wrapped__
        return read(whole, status.st_ctime_ns, status.st_ino) if stat.S_ISREG(status.st_mode) else ""
    except OSError:
        return ""


@cache
def _system_state(path: str) -> str:
    """There are hundreds of these, and only an installer changes them. So a process looks once, and reads none."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size} {status.st_mtime_ns}" if stat.S_ISREG(status.st_mode) else ""


@lru_cache(maxsize=8192)
def _content(path: str, _changed_nanoseconds: int, _inode: int) -> str:
    with open(path, "rb") as file:
        return digest(file.read())
