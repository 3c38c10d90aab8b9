"""Compiles an operator's kernel for one dtype row and tiling key, behind the entry that the runner calls."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

from tilecalc.errors import InputError
from tilecalc.native.builds.compiler import CompileError
from tilecalc.native.builds.diagnosis import explained
from tilecalc.native.builds.kernel_build import KernelLibrary
from tilecalc.native.builds.kernel_source import INCLUDE_KERNEL, KernelSource
from tilecalc.native.builds.struct_layouts import structs_in
from tilecalc.native.builds.tiling_structs import struct_declarations, struct_for_key
from tilecalc.native.builds.user_flags import WITH_TYPES
from tilecalc.native.failures import DoesNotCompile, OperatorFault
from tilecalc.native.paths import shown_path
from tilecalc.native.source.definition import Definition, DtypeRow
from tilecalc.native.source.folder import OperatorFolder
from tilecalc.native.source.kernel_scan import KernelEntry, KernelScan
from tilecalc.native.source.parameters import Parameter, parameters_of
from tilecalc.native.source.template_keys import Choice, TemplateKeys
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.threads import Once

_MOST_LISTED_KEYS = 1024
# Uses of the key that need it as a constant. Otherwise one variant serves every key.
_CONSTANT_KEY = re.compile(
    r"TILING_KEY_VAR|(constexpr|#\s*(el)?if|static_assert)[^;{\n]*TILING_KEY_IS|<\s*TILING_KEY_IS"
)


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
    # What the vendor's compiler would not take.
    rejected: tuple[Finding, ...] = ()


@dataclass(frozen=True)
class _Build:
    library: Path
    parameters: tuple[Parameter, ...]
    rejected: tuple[Finding, ...]


@dataclass(frozen=True)
class _Row:
    """What is known of the kernel under one row's macros, before it is compiled."""

    macros: str
    scan: KernelScan
    entry: KernelEntry
    template: TemplateKeys | None
    keys: tuple[int, ...]


class Kernel:
    """An operator's kernel. It keeps what it has built, and rows or keys that compile alike share a variant.

    Threads may share it. Each variant is built once, and different ones are built at the same time.
    """

    def __init__(self, folder: OperatorFolder, definition: Definition | None) -> None:
        self._source = KernelSource(folder, definition)
        self._definition = definition
        self._target = folder.target
        self._rows: Once[_Row] = Once()
        self._variants: Once[Variant] = Once()
        self._builds: Once[_Build | InputError] = Once()

    def variant(self, row: DtypeRow | None = None, tiling_key: int = 0) -> Variant:
        return self._variants.get((row, tiling_key), lambda: self._variant(row, tiling_key))

    def _variant(self, row: DtypeRow | None, tiling_key: int) -> Variant:
        known = self._rows.get(row, lambda: self._read(row))
        glue = self._glue(known, tiling_key)
        built = self._builds.get(glue, lambda: self._build(glue, known.entry))
        if isinstance(built, InputError):
            raise built.with_traceback(None)
        unoptimised = partial(self._unoptimised, glue, known.entry)
        return Variant(
            built.library,
            known.entry.name,
            self._source.path,
            built.parameters,
            known.keys,
            unoptimised,
            built.rejected,
        )

    def _read(self, row: DtypeRow | None) -> _Row:
        macros = self._source.row_macros(row)
        scan = self._source.scan(macros)
        entry = self._source.entry(scan)
        if entry.is_template and self._definition and (template := TemplateKeys(scan.text, row)):
            return _Row(macros, scan, entry, template, tuple(sorted(set(islice(template.keys(), _MOST_LISTED_KEYS)))))
        # As in the toolkit, a kernel that tests for no key has the key 0.
        tested = scan.branch_keys() or {0}
        # With a key that cannot be read, every key is run. If no branch takes it, the outputs are found unwritten.
        keys = () if None in tested else tuple(sorted(key for key in tested if key is not None))
        return _Row(macros, scan, entry, None, keys)

    def _choice(self, known: _Row, tiling_key: int) -> Choice:
        if known.template:
            choice = known.template.choice(tiling_key)
        else:
            lacks_key = self._definition and known.keys and tiling_key not in known.keys
            choice = None if lacks_key else Choice(self._source.launched_arguments(known.entry), "")
        if choice is None:
            raise OperatorFault(_missing_key(known, tiling_key))
        return choice

    def _glue(self, known: _Row, tiling_key: int) -> str:
        choice, entry = self._choice(known, tiling_key), known.entry
        macros = known.macros
        tiling_type = self._tiling_type(known.scan, choice, tiling_key)
        if known.template or self._needs_constant_key or "TILING_KEY_VAR" in tiling_type:
            macros += f"#define TILING_KEY_VAR {tiling_key}UL\n"
        structs = struct_declarations(self._definition, known.scan.defines) if self._definition else ""
        function = entry.scope + entry.name + (f"<{', '.join(choice.arguments)}>" if entry.is_template else "")
        values, arguments = "", []
        for at, parameter in enumerate(parameters_of(entry, self._definition)):
            if parameter.role == "value":
                values += f"    tilecalc::ParameterOf<{at}, decltype({function})>::Type p{at};\n"
                arguments.append(f"tilecalc::TilingCopy<decltype(tilecalc_values::p{at})>(arguments[{at}]).get()")
            else:
                arguments.append(f"tilecalc::PointerArgument{{arguments[{at}]}}")
        # The variable puts the types of the values into the debug information.
        values = values and f"struct tilecalc_values {{\n{values}}};\ntilecalc_values* tilecalc_values_used;\n"
        return (
            f"{self._source.opening(macros)}{structs}#define TILECALC_TILING_TYPE {tiling_type}\n"
            f"{INCLUDE_KERNEL}{values}"
            'extern "C" void tilecalc_kernel_entry(uint8_t** arguments) {\n'
            f"    ::{function}({', '.join(arguments)});\n}}\n"
        )

    @cached_property
    def _needs_constant_key(self) -> bool:
        return bool(_CONSTANT_KEY.search(re.sub(r'"[^"\n]*TILING_KEY_VAR[^"\n]*"', "", self._source.all_text)))

    def _tiling_type(self, scan: KernelScan, choice: Choice, tiling_key: int) -> str:
        """What GET_TILING_DATA reads."""
        if not scan.reads_default_tiling():
            return "void"
        name = choice.tiling_type or scan.default_tiling_type()
        name = name or (struct_for_key(self._definition, tiling_key) if self._definition else "")
        if not name:
            raise DoesNotCompile(
                f"{shown_path(self._source.path)} uses GET_TILING_DATA, but no struct is registered for it, with "
                "REGISTER_TILING_DEFAULT in the kernel or REGISTER_TILING_DATA_CLASS in the host."
            )
        for condition, other in scan.tiling_types_by_condition():
            name = f"std::conditional_t<bool({condition}), {other}, {name}>"
        return name

    def _compile(self, glue: str, entry: KernelEntry, other_code: Sequence[str]) -> KernelLibrary:
        return self._source.library(glue, entry.name, other_code)

    def _unoptimised(self, glue: str, entry: KernelEntry) -> Path:
        return self._compile(glue, entry, ["-O0"]).path

    def _build(self, glue: str, entry: KernelEntry) -> _Build | InputError:
        parameters = parameters_of(entry, self._definition)
        by_value = any(parameter.role == "value" for parameter in parameters)
        try:
            library, rejected = self._compile(glue, entry, WITH_TYPES if by_value else ())
        except CompileError as error:
            return explained(error, "kernel", self._source.reach.texts, self._target)
        if by_value:
            for name, _, layout in structs_in(library, "tilecalc_values")[0].members:
                parameters[int(name[1:])] = replace(parameters[int(name[1:])], layout=layout)
        return _Build(library, tuple(parameters), rejected)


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
