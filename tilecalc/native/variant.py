"""Compiles an operator's kernel for one dtype row and tiling key, behind the entry that the runner calls."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from tilecalc.errors import InputError, counted, printable
from tilecalc.native.build_files import same_name
from tilecalc.native.cpp_text import arguments_at, code_only
from tilecalc.native.debug_types import DebugTypes
from tilecalc.native.definition import Definition, DtypeRow
from tilecalc.native.diagnosis import explained, shown_path
from tilecalc.native.failures import DoesNotCompile, NotModelled, OperatorFault
from tilecalc.native.folder import OperatorFolder, is_for_other_chip
from tilecalc.native.kernel_scan import Entry, KernelScan
from tilecalc.native.launcher import mirrored, without_host_code
from tilecalc.native.layouts import Layout
from tilecalc.native.template_keys import Choice, TemplateKeys
from tilecalc.native.tiling_structs import struct_declarations, struct_for_key
from tilecalc.native.toolchain import (
    INCLUDE,
    CompileError,
    build_kernel,
    compile_object,
    generated_file,
    generated_folder,
    user_code_flags,
)
from tilecalc.native.toolkit_headers import Headers, Reach
from tilecalc.native.type_codes import TOOLKIT_DTYPES, kernel_macros
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding

Role = Literal["input", "output", "shapes", "workspace", "tiling", "pointer", "value"]
_MOST_LISTED_KEYS = 1024
# Uses of the key that need it as a constant. Otherwise one variant serves every key.
_CONSTANT_KEY = re.compile(
    r"TILING_KEY_VAR|(constexpr|#\s*(el)?if|static_assert)[^;{\n]*TILING_KEY_IS|<\s*TILING_KEY_IS"
)


@dataclass(frozen=True)
class Parameter:
    """A parameter of the entry. Only a kernel alone has the roles pointer and value."""

    name: str
    role: Role
    # Of the input or output in the Definition.
    index: int = 0
    # For a struct or a scalar that is passed by value.
    layout: Layout | None = None

    @property
    def size_bytes(self) -> int:
        return self.layout.size_bytes if self.layout else 0

    @property
    def dtype(self) -> str | None:
        return self.layout.dtype if self.layout else None

    def decode(self, data: bytes) -> Any:
        return self.layout.decode(data) if self.layout else {}

    def encode(self, value: Any) -> bytes:
        return self.layout.encode(value, self.name) if self.layout else b""


@dataclass(frozen=True)
class Variant:
    library: Path
    entry: str
    source: Path
    parameters: tuple[Parameter, ...]
    # Those that the kernel is compiled for in this row. Empty if they cannot be told.
    tiling_keys: tuple[int, ...]
    # Builds the library again, without optimisation.
    unoptimised: Callable[[], Path]


@dataclass(frozen=True)
class _Row:
    """What is known of the kernel under one row's macros, before it is compiled."""

    macros: str
    scan: KernelScan
    entry: Entry
    template: TemplateKeys | None
    keys: tuple[int, ...]


class Kernel:
    """An operator's kernel. It keeps what it has built, and rows or keys that compile alike share a variant."""

    def __init__(self, folder: OperatorFolder, definition: Definition | None) -> None:
        self._folder = folder
        self._definition = definition
        self._rows: dict[DtypeRow | None, _Row] = {}
        self._scans: dict[str, KernelScan] = {}
        self._variants: dict[tuple[DtypeRow | None, int], Variant] = {}
        self._builds: dict[str, tuple[Path, tuple[Parameter, ...]] | InputError] = {}

    def variant(self, row: DtypeRow | None = None, tiling_key: int = 0) -> Variant:
        if (row, tiling_key) not in self._variants:
            known = self._rows[row] = self._rows.get(row) or self._read(row)
            glue = self._glue(known, tiling_key)
            built = self._builds[glue] = self._builds.get(glue) or self._build(glue, known.entry)
            if isinstance(built, InputError):
                raise built.with_traceback(None)
            unoptimised = partial(self._library, glue, known.entry, ["-O0"])
            self._variants[row, tiling_key] = Variant(
                built[0], known.entry.name, self.source, built[1], known.keys, unoptimised
            )
        return self._variants[row, tiling_key]

    @cached_property
    def source(self) -> Path:
        folder = self._folder
        named = self._definition.kernel_file if self._definition else ""
        fitting = [each for each in folder.kernel_sources if not is_for_other_chip(each, folder.path, folder.name)]
        if fitting and re.search(r"arch(22|32)", str(fitting[0].relative_to(folder.path))):
            return fitting[0]
        return next((each for each in folder.kernel_sources if each.stem == named), folder.kernel_sources[0])

    @cached_property
    def _reach(self) -> Reach:
        return Headers(self._folder, "kernel").reach(self.source)

    @cached_property
    def _all_text(self) -> str:
        return "\n".join([*self._reach.texts.values(), *self._folder.defines, *self._folder.kernel_defines])

    @cached_property
    def _compiled_source(self) -> tuple[Path, list[str]]:
        """The file to include, and the flags. Files with host code in them are compiled from copies without it."""
        source, folders = self.source, list(self._folder.include_dirs)
        if stripped := without_host_code(self._reach.texts):
            mirror = generated_folder(mirrored(stripped))
            source, *copies = (mirror / path.relative_to(path.anchor) for path in (source, *folders))
            folders = [*copies, *folders]
        flags = [f"-D{each}" for each in (*self._folder.kernel_defines, *self._folder.defines)]
        return source, [*flags, *(f"-I{each}" for each in folders), *self._reach.flags()]

    def _opening(self, macros: str) -> str:
        codes = generated_file("type_codes.h", kernel_macros())
        return f'#define TILECALC_KERNEL\n{macros}#include "tilecalc/tiling_data.h"\n#include "{codes}"\n'

    def _row_macros(self, row: DtypeRow | None) -> str:
        """Only those that the source mentions, so that a kernel that uses none is compiled once for all rows."""
        if row is None or self._definition is None:
            return ""
        inputs = [port.name.upper() for port in self._definition.inputs]
        outputs = [port.name.upper() for port in self._definition.outputs]
        names = inputs + [f"{name}_REF" if name in inputs else name for name in outputs]
        macros = {}
        for name, dtype, layout in zip(
            names, row.inputs + row.outputs, row.input_formats + row.output_formats, strict=True
        ):
            macros[f"DTYPE_{name}"] = TOOLKIT_DTYPES[dtype].kernel_type
            macros[f"ORIG_DTYPE_{name}"] = TOOLKIT_DTYPES[dtype].macro
            macros[f"FORMAT_{name}"] = f"FORMAT_{layout}"
        pasted = re.search(r"(DTYPE|FORMAT)_\s*##", self._all_text)
        return "".join(
            f"#define {name} {value}\n" for name, value in macros.items() if pasted or name in self._all_text
        )

    def _read(self, row: DtypeRow | None) -> _Row:
        macros = self._row_macros(row)
        if macros not in self._scans:
            source, flags = self._compiled_source
            text = f'#define TILECALC_SCAN\n{self._opening(macros)}#include "{source}"\n'
            try:
                flags = [*user_code_flags(), *flags, f"-I{INCLUDE}", "-E"]
                self._scans[macros] = KernelScan(compile_object(generated_file("scan.cpp", text), flags))
            except CompileError as error:
                raise explained(error, "kernel", self._reach.texts) from None
        scan = self._scans[macros]
        entry = self._entry(scan)
        if entry.is_template and self._definition and (template := TemplateKeys(scan.text, row)):
            return _Row(macros, scan, entry, template, tuple(sorted(set(islice(template.keys(), _MOST_LISTED_KEYS)))))
        tested = scan.branch_keys() or [0]
        keys = () if None in tested else tuple(sorted(key for key in tested if key is not None))
        return _Row(macros, scan, entry, None, keys)

    def _entry(self, scan: KernelScan) -> Entry:
        entries = scan.entries(with_scopes=self._definition is None)
        shown = shown_path(self.source)
        if not entries:
            raise InputError(f"{shown} has no __global__ function for arch 2201.")
        names = ", ".join(entry.name for entry in entries)
        if wanted := self._folder.entry.partition("<")[0].rpartition("::")[2]:
            entries = [entry for entry in entries if entry.name == wanted]
            if not entries:
                raise InputError(f"{shown} has no entry named {printable(wanted)}. It has {names}.")
        likely = (self._definition.kernel_entry if self._definition else "", self._folder.name, self.source.stem)
        named = [entry for name in likely for entry in entries if same_name(entry.name, name)]
        if len(entries) > 1 and not named:
            hint = "None is named after the operator" if self._definition else f"Choose one as {shown}:NAME"
            raise InputError(f"{shown} has several entries: {names}. {hint}.")
        return (named or entries)[0]

    def _choice(self, known: _Row, tiling_key: int) -> Choice:
        if known.template:
            choice = known.template.choice(tiling_key)
        else:
            lacks_key = self._definition and known.keys and tiling_key not in known.keys
            choice = None if lacks_key else Choice(self._launched_arguments(known.entry), "")
        if choice is None:
            raise OperatorFault(_missing_key(known, tiling_key))
        return choice

    def _launched_arguments(self, entry: Entry) -> tuple[str, ...]:
        """A template that no tiling key chooses has the arguments that the user names, or those of its launcher."""
        if not entry.is_template:
            return ()
        if "<" in self._folder.entry:
            return tuple(arguments_at(self._folder.entry, self._folder.entry.index("<"), angles=True))
        code = code_only(self._all_text)
        launched = {"".join(each.split()): each for each in re.findall(rf"\b{entry.name}\s*<([^;{{}}]+?)>\s*<<<", code)}
        if len(launched) == 1:
            return (*launched.values(),)
        place = f"{shown_path(entry.file)}:{entry.line}"
        if self._definition:
            raise DoesNotCompile(
                f"{place}: {entry.name} is a template, but the kernel includes no ASCENDC_TPL_ARGS_DECL."
            )
        example = f"'{shown_path(self.source)}:{entry.name}<{next(iter(launched), 'float')}>'"
        raise InputError(f"{place}: {entry.name} is a template. Give its arguments with the path, as in {example}.")

    def _glue(self, known: _Row, tiling_key: int) -> str:
        choice, entry = self._choice(known, tiling_key), known.entry
        macros = known.macros
        tiling_type = self._tiling_type(known.scan, choice, tiling_key)
        if known.template or self._needs_constant_key or "TILING_KEY_VAR" in tiling_type:
            macros += f"#define TILING_KEY_VAR {tiling_key}UL\n"
        structs = struct_declarations(self._definition, known.scan.defines) if self._definition else ""
        function = entry.scope + entry.name + (f"<{', '.join(choice.arguments)}>" if entry.is_template else "")
        values, arguments = "", []
        for at, parameter in enumerate(self._parameters(entry)):
            if parameter.role == "value":
                values += f"    tilecalc::ParameterOf<{at}, decltype({function})>::Type p{at};\n"
                arguments.append(f"tilecalc::TilingCopy<decltype(tilecalc_values::p{at})>(arguments[{at}]).get()")
            else:
                arguments.append(f"tilecalc::PointerArgument{{arguments[{at}]}}")
        # The variable puts the types of the values into the debug information.
        values = values and f"struct tilecalc_values {{\n{values}}};\ntilecalc_values* tilecalc_values_used;\n"
        return (
            f"{self._opening(macros)}{structs}#define TILECALC_TILING_TYPE {tiling_type}\n"
            f'#include "{self._compiled_source[0]}"\n{values}'
            'extern "C" void tilecalc_kernel_entry(uint8_t** arguments) {\n'
            f"    ::{function}({', '.join(arguments)});\n}}\n"
        )

    @cached_property
    def _needs_constant_key(self) -> bool:
        return bool(_CONSTANT_KEY.search(re.sub(r'"[^"\n]*TILING_KEY_VAR[^"\n]*"', "", self._all_text)))

    def _tiling_type(self, scan: KernelScan, choice: Choice, tiling_key: int) -> str:
        """What GET_TILING_DATA reads."""
        if not scan.reads_default_tiling():
            return "void"
        name = choice.tiling_type or scan.default_tiling_type()
        name = name or (struct_for_key(self._definition, tiling_key) if self._definition else "")
        if not name:
            raise DoesNotCompile(
                f"{shown_path(self.source)} uses GET_TILING_DATA, but no struct is registered for it, with "
                "REGISTER_TILING_DEFAULT in the kernel or REGISTER_TILING_DATA_CLASS in the host."
            )
        for condition, other in scan.tiling_types_by_condition():
            name = f"std::conditional_t<bool({condition}), {other}, {name}>"
        return name

    def _parameters(self, entry: Entry) -> list[Parameter]:
        names = [_declared_name(text, at) for at, text in enumerate(entry.parameters)]
        if self._definition is None:
            return [
                Parameter(name, _role_by_name(name, text)) for name, text in zip(names, entry.parameters, strict=True)
            ]
        inputs, outputs = self._definition.inputs, self._definition.outputs
        roles: list[tuple[Role, int]] = [("input", at) for at in range(len(inputs))]
        roles += [("output", at) for at in range(len(outputs))]
        roles += [("shapes", 0)] * any(port.shape_from_kernel for port in outputs)
        rest: Sequence[Role] = ("workspace", "tiling")
        if len(names) == len(roles) + 1:
            rest = ("tiling",) if "tiling" in names[-1].lower() else ("workspace",)
        if len(names) != len(roles) + len(rest):
            raise DoesNotCompile(
                f"{shown_path(entry.file)}:{entry.line}: {entry.name} takes {counted(len(names), 'parameter')}, but is "
                f"called with {len(roles) + 2}: the OpDef's {counted(len(inputs), 'input')} and "
                f"{counted(len(outputs), 'output')}, then the workspace and the tiling."
            )
        roles += [(role, 0) for role in rest]
        return [Parameter(name, role, index) for name, (role, index) in zip(names, roles, strict=True)]

    def _library(self, glue: str, entry: Entry, more_flags: list[str]) -> Path:
        # Entries have names such as exp and round, which must not be taken for the C library's.
        flags = [*self._compiled_source[1], f"-fno-builtin-{entry.name}", *more_flags]
        return build_kernel(generated_file("variant.cpp", glue), flags)

    def _build(self, glue: str, entry: Entry) -> tuple[Path, tuple[Parameter, ...]] | InputError:
        parameters = self._parameters(entry)
        by_value = any(parameter.role == "value" for parameter in parameters)
        try:
            library = self._library(glue, entry, ["-g2", "-gdwarf-4"] * by_value)
        except CompileError as error:
            return explained(error, "kernel", self._reach.texts)
        if by_value:
            values = next(DebugTypes(library).structs("tilecalc_values"), None)
            if values is None:
                return NotModelled("A kernel that takes values needs readelf, from GNU binutils, to tell their types.")
            for name, _, layout in values.members:
                parameters[int(name[1:])] = replace(parameters[int(name[1:])], layout=layout)
        return library, tuple(parameters)


def _declared_name(declaration: str, position: int) -> str:
    words = re.findall(r"\w+|\*", re.sub(r"\[\[.*?\]\]|__attribute__\s*\(\(.*\)\)|=.*|\[.*", "", declaration))
    return words[-1] if len(words) > 1 and words[-1] != "*" else f"parameter{position + 1}"


def _role_by_name(name: str, declaration: str) -> Role:
    if "*" not in declaration:
        return "value"
    if "tiling" in name.lower():
        return "tiling"
    return "workspace" if "workspace" in name.replace("_", "").lower() else "pointer"


def _missing_key(known: _Row, tiling_key: int) -> Finding:
    meaning = f" ({known.template.describe(tiling_key)})" if known.template else ""
    listed = ", ".join(map(str, known.keys[:12])) + (", …" if known.keys[12:] else "")
    macro = "ASCENDC_TPL_SEL" if known.template else "a TILING_KEY_IS branch"
    return Finding(
        Code.KERNEL_FAILED,
        f"The host chose tiling key {tiling_key}{meaning}, but for these dtypes the kernel has "
        f"{'only ' + listed if listed else 'no key'}. The launch fails.",
        f"Add the key to the kernel with {macro}, or have the host choose another or refuse the case.",
        file=shown_path(known.entry.file),
        line=known.entry.line,
    )
