"""What an operator's build files say about compiling its kernel."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import InputError, printable
from tilecalc.native.paths import shown_path
from tilecalc.native.source.cmake.project import Project
from tilecalc.native.source.cmake.reading import ANY_OTHER, FOR_ALL_CODE, LISTS, Call
from tilecalc.native.source.cmake.syntax import flat_commands
from tilecalc.native.source.cmake.values import AUTO_SYNC_FLAG, UNKNOWN
from tilecalc.native.source.files import read_source, same_name

_REPOSITORY_TABLE = "scripts/kernel/binary_config/ascendc_config.json"
_PARTS = (f"op_host/{LISTS}", f"op_kernel/{LISTS}", "cmake/npu_lib.cmake")
_MODE_MACROS = ("HIGH_PERFORMANCE", "HIGH_PRECISION")
# It may be inside a generator expression, whose condition is not read.
_AUTO_SYNC = re.compile(rf"{AUTO_SYNC_FLAG}(?:=([\w{UNKNOWN}]+))?", re.IGNORECASE)
# A value that cannot be told may be off.
_OFF = ("off", "false", UNKNOWN)
_KEYWORDS = (
    *("OP_NAME", "OPTIONS", "COMPUTE_UNIT", "COMPUTE_UNITS"),
    *("AUTO_SYNC", "KERNEL_SRC", "SIMPLIFIED_KEY", "IMPL_MODE"),
)
# Commands for an operator by its name, and for a target.
_FOR_OPERATOR = ("add_ops_compile_options", "npu_op_kernel_options")
_FOR_KERNEL_TARGET = ("ascendc_compile_options", "ascendc_compile_definitions")
_FOR_ALL_BELOW = (FOR_ALL_CODE, "add_definitions", "set_directory_properties", "set_property")
_WITH_SOURCES = ("ascendc_library", "ascendc_fatbin_library", "add_library", "add_executable", "target_sources")
_FOR_KERNEL = ("add_kernel_sources", *_FOR_OPERATOR, *_FOR_KERNEL_TARGET)


class AutoSync(NamedTuple):
    """Whether the compiler orders the pipes by itself."""

    is_on: bool = True
    # The file and line that say so.
    place: tuple[Path, int] | None = None


@dataclass
class KernelOptions:
    auto_sync: AutoSync = field(default_factory=AutoSync)
    defines: list[str] = field(default_factory=list)
    # Relative to op_kernel, or "".
    source: str = ""
    impl_mode: str = "high_performance"

    @property
    def effect(self) -> object:
        """Equal for two builds that behave alike."""
        return self.auto_sync.is_on, sorted(self.defines), self.source, self.impl_mode

    def framework_defines(self, users_defines: Sequence[str]) -> list[str]:
        """What the toolkit defines for the kernel of an operator with an OpDef. A user's mode replaces its own."""
        is_chosen = any(each.partition("=")[0] in _MODE_MACROS for each in users_defines)
        modes = [] if is_chosen else [macro for macro in _MODE_MACROS if macro.lower() in self.impl_mode]
        return [*(f"{macro}=1" for macro in modes), "DETERMINISTIC_MODE=0"]

    def add_defines(self, words: Iterable[str]) -> None:
        for word in words:
            if re.fullmatch(r"-D\w+(=[^$\0]*)?", word) and not word.startswith(("-DASCENDC_D", "-DHAVE_")):
                self.defines = [*(each for each in self.defines if each != word[2:]), word[2:]]

    def take_flag(self, call: Call) -> None:
        for found in _AUTO_SYNC.finditer(" ".join(call.words)):
            self.decide(AutoSync((found[1] or "on").lower() not in _OFF, call.place_of(found[0])))

    def decide(self, said: AutoSync) -> None:
        """Off wins over on, so that no race is missed where the files say both."""
        if self.auto_sync.is_on:
            self.auto_sync = said


def kernel_options(
    folder: Path, operator: str, repository: Path | None, socs: tuple[str, ...], chip: str
) -> KernelOptions:
    """For a build for one chip. `socs` are the names of its family, its own first."""
    options = KernelOptions()
    if repository and (repository / _REPOSITORY_TABLE).is_file():
        _read_table(repository / _REPOSITORY_TABLE, operator, socs, options)
    from_table, options.auto_sync = options.auto_sync, AutoSync()
    given = {"ASCEND_COMPUTE_UNIT": socs[0], "SOC_VERSION": chip}
    project = Project(folder, [folder / part for part in _PARTS], given)
    for call in _concerning(project, _FOR_KERNEL, folder, operator, socs):
        words = call.words
        options.take_flag(call)
        if call.command == "ascendc_compile_definitions":
            words = [
                f"-D{word.removeprefix('-D')}" for word in words[1:] if word not in ("PRIVATE", "PUBLIC", "INTERFACE")
            ]
        options.add_defines(words)
        for value in _values(words, "AUTO_SYNC")[:1]:
            options.decide(AutoSync(value.lower() not in _OFF, call.place_of(value)))
            # It replaces the table's word.
            from_table = AutoSync() if call.is_sure else from_table
        options.source = _value(words, "KERNEL_SRC") or options.source
        options.impl_mode = _value(words, "IMPL_MODE") or options.impl_mode
    if options.auto_sync.is_on and project.mentions(AUTO_SYNC_FLAG):
        # Other commands also serve hosts, so only this flag is taken from them.
        for call in _concerning(project, (*_FOR_KERNEL, ANY_OTHER), folder, operator, socs):
            options.take_flag(call)
    if not from_table.is_on:
        options.decide(from_table)
    return options


def listed_host_files(folder: Path) -> set[str]:
    """The names of the files in op_host that CMakeLists.txt compiles, where it lists them one by one."""
    file = folder / LISTS
    commands = flat_commands(file, read_source(file)) if file.is_file() else ()
    words = (each.text for command in commands if command.name == "target_sources" for each in command.arguments)
    return {Path(word).name for word in words if word.startswith("op_host/")}


def _read_table(table: Path, operator: str, socs: Sequence[str], options: KernelOptions) -> None:
    text = read_source(table)
    try:
        rows = json.loads(text)
    except ValueError as error:
        raise InputError(f"{printable(shown_path(table))} has the build's options, but is not JSON: {error}.") from None
    for row in rows if isinstance(rows, list) else ():
        if not isinstance(row, dict) or not same_name(name := str(row.get("name", "")), operator):
            continue
        soc = next((name for name in socs if name in row.get("compute_units", ())), None)
        if soc:
            auto_sync, flags = row.get("auto_sync", True), row.get("compile_options", {})
            words = " ".join(flags.get(soc, ()) if isinstance(flags, dict) else flags)
            is_on = bool(auto_sync.get(soc, True) if isinstance(auto_sync, dict) else auto_sync)
            is_on = is_on and not any(said.lower() in _OFF for said in _AUTO_SYNC.findall(words))
            options.auto_sync = AutoSync(is_on, (table, text.count("\n", 0, text.find(f'"{name}"')) + 1))
            options.impl_mode = str(row.get("impl_mode") or options.impl_mode)
            options.add_defines(words.split())


def _concerning(
    project: Project, commands: Sequence[str], folder: Path, operator: str, socs: tuple[str, ...]
) -> Iterator[Call]:
    """The calls that give options to this operator's kernel. A folder above it may have others too."""
    inside = os.path.join(folder, "")

    def names_own_file(call: Call) -> bool:
        return any(os.path.normpath(os.path.join(call.folder, word)).startswith(inside) for word in call.words)

    @cache
    def own_targets() -> set[str]:
        calls = project.calls(_WITH_SOURCES)
        return {call.words[0] for call in calls if names_own_file(call._replace(words=call.words[1:]))}

    def reaches_down(call: Call) -> bool:
        match [call.command, *call.words]:
            case ["set_property", "SOURCE", *_] | ["set_source_files_properties", *_]:
                return names_own_file(call)
            case ["set_property", "TARGET", name, *_]:
                return name in own_targets()
        return call.command in _FOR_ALL_BELOW or call.words[0] in own_targets()

    for call in project.calls(commands):
        # The toolkit passes options on as text, which splits the quoted ones too.
        words = re.findall(r'[^\s;"]+', " ".join(call.words))
        call, is_own = call._replace(words=words), os.path.join(call.folder, "").startswith(inside)
        units = [unit.lower() for unit in _values(words, "COMPUTE_UNITS") + _values(words, "COMPUTE_UNIT")]
        if not words or (call.command not in _FOR_KERNEL and AUTO_SYNC_FLAG not in "".join(words)):
            continue
        if units and not any(unit.startswith(socs) or UNKNOWN in unit for unit in units):
            continue
        if call.command in _FOR_OPERATOR:
            names = _values(words, "OP_NAME") or words[: 2 if call.command == "npu_op_kernel_options" else 1]
            if any(name == "ALL" or same_name(name, operator) for name in names) or (is_own and UNKNOWN in names[-1]):
                yield call
        elif is_own or reaches_down(call):
            yield call


def _values(words: list[str], keyword: str) -> list[str]:
    """The arguments between a CMake keyword and the next one."""
    if keyword not in words:
        return []
    rest = words[words.index(keyword) + 1 :]
    return rest[: next((at for at, word in enumerate(rest) if word in _KEYWORDS), len(rest))]


def _value(words: list[str], keyword: str) -> str:
    return next((value for value in _values(words, keyword)[:1] if UNKNOWN not in value), "")
