"""What an operator's own build files say about compiling its kernel."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tilecalc.native.source.files import read_source, same_name
from tilecalc.rules.target import Target

_REPOSITORY_TABLE = "scripts/kernel/binary_config/ascendc_config.json"
_MODE_MACROS = ("HIGH_PERFORMANCE", "HIGH_PRECISION")
_AUTO_SYNC_OFF = re.compile(r"--cce-auto-sync=(off|false)", re.IGNORECASE)
_COMMAND = re.compile(r"\b(\w+)\s*\(([^()]*)\)")
_OPTION_COMMANDS = ("add_kernel_sources", "add_ops_compile_options", "npu_op_kernel_options")
_DEFINITION_COMMANDS = ("ascendc_compile_options", "ascendc_compile_definitions")


@dataclass
class KernelOptions:
    auto_sync: bool = True
    defines: list[str] = field(default_factory=list)
    # Relative to op_kernel, or "".
    source: str = ""
    impl_mode: str = "high_performance"

    def framework_defines(self, users_defines: Sequence[str]) -> list[str]:
        """What the toolkit defines for the kernel of an operator with an OpDef. A user's mode replaces its own."""
        is_chosen = any(each.partition("=")[0] in _MODE_MACROS for each in users_defines)
        modes = [] if is_chosen else [macro for macro in _MODE_MACROS if macro.lower() in self.impl_mode]
        return [*(f"{macro}=1" for macro in modes), "DETERMINISTIC_MODE=0"]

    def add(self, words: Sequence[str]) -> None:
        for word in words:
            if _AUTO_SYNC_OFF.fullmatch(word):
                self.auto_sync = False
            elif re.fullmatch(r"-D\w+(=[^$]*)?", word) and not word.startswith(("-DASCENDC_D", "-DHAVE_")):
                self.defines.append(word[2:])


def kernel_options(folder: Path, operator: str, repository: Path | None, target: Target) -> KernelOptions:
    options = KernelOptions()
    if repository and (repository / _REPOSITORY_TABLE).is_file():
        _read_table(repository / _REPOSITORY_TABLE, operator, target, options)
    for command, words in _commands(folder):
        if command in _DEFINITION_COMMANDS:
            options.add(words)
        elif command in _OPTION_COMMANDS and _applies(command, words, operator, target):
            options.add(words)
            if values := _values(words, "AUTO_SYNC"):
                options.auto_sync = values[0].lower() not in ("false", "off")
            if values := _values(words, "KERNEL_SRC"):
                options.source = values[0]
            if values := _values(words, "IMPL_MODE"):
                options.impl_mode = values[0]
    return options


def listed_host_files(folder: Path) -> set[str]:
    """The names of the files in op_host that CMakeLists.txt compiles, where it lists them one by one."""
    listings = (words for command, words in _commands(folder) if command == "target_sources")
    return {Path(word).name for words in listings for word in words if word.startswith("op_host/")}


def _read_table(table: Path, operator: str, target: Target, options: KernelOptions) -> None:
    try:
        rows = json.loads(read_source(table))
    except ValueError:
        return
    for row in rows if isinstance(rows, list) else ():
        if not same_name(row.get("name", ""), operator):
            continue
        soc = next((name for name in target.soc_names if name in row.get("compute_units", ())), None)
        if soc:
            auto_sync, flags = row.get("auto_sync", True), row.get("compile_options", {})
            options.auto_sync = bool(auto_sync.get(soc, True) if isinstance(auto_sync, dict) else auto_sync)
            options.impl_mode = str(row.get("impl_mode") or options.impl_mode)
            options.add(" ".join(flags.get(soc, ()) if isinstance(flags, dict) else flags).split())


def _commands(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for name in ("CMakeLists.txt", "op_host/CMakeLists.txt", "op_kernel/CMakeLists.txt", "cmake/npu_lib.cmake"):
        if (folder / name).is_file():
            text = re.sub(r"#.*", "", read_source(folder / name))
            for command, arguments in _COMMAND.findall(text):
                yield command.lower(), arguments.replace('"', " ").split()


def _values(words: list[str], keyword: str) -> list[str]:
    """The arguments between a CMake keyword and the next one."""
    if keyword not in words:
        return []
    rest = words[words.index(keyword) + 1 :]
    keywords = ("OPTIONS", "COMPUTE_UNIT", "COMPUTE_UNITS", "AUTO_SYNC", "KERNEL_SRC", "SIMPLIFIED_KEY", "IMPL_MODE")
    return rest[: next((at for at, word in enumerate(rest) if word in keywords), len(rest))]


def _applies(command: str, words: list[str], operator: str, target: Target) -> bool:
    units = [unit.lower() for unit in _values(words, "COMPUTE_UNITS") + _values(words, "COMPUTE_UNIT")]
    if units and not any(unit.startswith((*target.soc_names, "$")) for unit in units):
        return False
    return command == "add_kernel_sources" or any(word == "ALL" or same_name(word, operator) for word in words[:2])
