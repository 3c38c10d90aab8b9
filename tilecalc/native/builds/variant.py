"""Compiles an operator's kernel for one dtype row and tiling key, behind the entry that the runner calls."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tilecalc.errors import InputError, printable, suggestion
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
from tilecalc.native.source.files import read_source
from tilecalc.native.source.folder import OperatorFolder
from tilecalc.native.source.kernel_scan import KernelEntry, KernelScan
from tilecalc.native.source.parameters import Parameter, parameters_of
from tilecalc.native.source.structs import Struct, struct_behind, struct_named, structs_defined_in
from tilecalc.native.source.template_keys import Choice, TemplateKeys
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.type_layouts import TypeLayout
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
    # Builds the library again, without optimisation, and with any other flags that it is given.
    unoptimised: Callable[..., Path]
    # What the vendor's compiler would not take.
    rejected: tuple[Finding, ...] = ()


class KernelCall(NamedTuple):
    """What chooses the variant of a kernel that has no host."""

    # With template arguments if it has some. By default it is the one that the path names.
    entry: str = ""
    tiling_key: int = 0
    # The pointers that are given a struct, each with that struct's name.
    structs: tuple[tuple[str, str], ...] = ()
    # The name and the dtype of each tensor.
    dtypes: tuple[tuple[str, str], ...] = ()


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
    # How the user named the entry, or "".
    named: str


class Kernel:
    """An operator's kernel. It keeps what it has built, and rows or keys that compile alike share a variant.

    Threads may share it. Each variant is built once, and different ones are built at the same time.
    """

    def __init__(self, folder: OperatorFolder, definition: Definition | None) -> None:
        self._source = KernelSource(folder, definition)
        self._definition = definition
        self._target = folder.target
        self.named_entry = folder.entry
        self._rows: Once[_Row] = Once()
        self._variants: Once[Variant] = Once()
        self._builds: Once[_Build | InputError] = Once()
        self._entries: Once[list[KernelEntry]] = Once()
        self._behind: Once[dict[str, Struct]] = Once()

    @property
    def runs_in_threads(self) -> bool:
        return self._source.runs_in_threads

    def other_units(self) -> InputError | None:
        """Says so if it uses the cube or communication."""
        try:
            return self._source.other_units(self._source.scan(""))
        except InputError:
            return self._source.other_units(None)

    def variant(self, row: DtypeRow | None = None, tiling_key: int = 0, left_out: Collection[str] = ()) -> Variant:
        """`left_out` names the optional inputs that the launch lacks."""
        row = self._source.row_without(row, left_out) if row and left_out else row
        return self._variants.get(
            (row, tiling_key), lambda: self._variant(self._row(self._source.row_macros(row), "", row), tiling_key, {})
        )

    def is_built_alike(self, one: DtypeRow, other: DtypeRow) -> bool:
        return self._source.row_macros(one) == self._source.row_macros(other)

    def follows_dtypes(self, tensors: Collection[str]) -> bool:
        """Whether a kernel with no host takes one of these tensors' types from a macro."""
        return bool(self._source.tensor_macros([(name, "float16") for name in tensors]))

    def called(self, call: KernelCall) -> Variant:
        return self._variants.get(call, lambda: self._called(call))

    def entry(self, named: str = "") -> KernelEntry:
        """Of a kernel that has no host. It is not compiled for this, nor for the next three."""
        return self._row("", named).entry

    def likely_entries(self) -> list[KernelEntry]:
        return self._entries.get("", lambda: self._source.likely_entries(self._source.scan(""), self.named_entry))

    def tensor_pointers(self) -> list[str]:
        """Those of the likeliest entry that seem to be for tensors."""
        entry = self.likely_entries()[0]
        pointers = (each for each in parameters_of(entry, None) if each.role == "pointer" and not each.is_for_sync)
        return [each.name for each in pointers if each.name not in self.structs_behind(entry)]

    def structs_behind(self, entry: KernelEntry, fields: tuple[str, ...] = ()) -> dict[str, Struct]:
        """By the pointers through which the kernel seems to read one. `fields` are some that it should have."""

        def find() -> dict[str, Struct]:
            text, pairs = self._source.scan("").text, zip(parameters_of(entry, None), entry.parameters, strict=True)
            pointers = {each.name: declared for each, declared in pairs if each.role in ("pointer", "tiling")}
            found = {name: struct_behind(name, each, text, self._structs, fields) for name, each in pointers.items()}
            return {name: struct for name, struct in found.items() if struct}

        return self._behind.get((entry, fields), find)

    @cached_property
    def _structs(self) -> list[Struct]:
        return list(structs_defined_in(self._source.scan("").text))

    def _called(self, call: KernelCall) -> Variant:
        known = self._row(self._source.tensor_macros(call.dtypes), call.entry)
        own, others = {}, {}
        for pointer, name in call.structs:
            if struct := struct_named(name, self._structs):
                own[pointer] = str(struct)
            elif header := self._source.header_with(name):
                others[pointer] = self._layout_in(*header)
            elif re.search(rf"\b{re.escape(name.partition('<')[0].rpartition(':')[2])}\b", known.scan.text):
                own[pointer] = name
            else:
                hint = suggestion(name, [each.name for each in self._structs])
                raise InputError(f"Neither the kernel nor a header beside it has a struct {printable(name)}.{hint}")
        variant = self._variant(known, call.tiling_key, own)
        parameters = (
            replace(each, role="tiling", layout=others.get(each.name, each.layout))
            if each.name in own | others
            else each
            for each in variant.parameters
        )
        return replace(variant, parameters=tuple(parameters))

    def _layout_in(self, header: Path, struct: Struct) -> TypeLayout:
        glue = f'{self._source.opening("")}#include "{header}"\n{_with_types([f"{struct} p0"])}'
        try:
            library = self._source.library(glue, "", WITH_TYPES).path
        except CompileError as error:
            raise explained(error, "kernel", {header: read_source(header)}, self._target) from None
        return structs_in(library, "tilecalc_values")[0].members[0].layout

    def _variant(self, known: _Row, tiling_key: int, structs: Mapping[str, str]) -> Variant:
        glue = self._glue(known, tiling_key, structs)
        built = self._builds.get(glue, lambda: self._build(glue, known))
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

    def _row(self, macros: str, named: str, row: DtypeRow | None = None) -> _Row:
        return self._rows.get((macros, named, row), lambda: self._read(macros, named or self.named_entry, row))

    def _read(self, macros: str, named: str, row: DtypeRow | None) -> _Row:
        scan = self._source.scan(macros)
        entry = self._source.entry(scan, named)
        if entry.is_template and self._definition and (template := TemplateKeys(scan.text, row)):
            return _Row(
                macros, scan, entry, template, tuple(sorted(set(islice(template.keys(), _MOST_LISTED_KEYS)))), named
            )
        # As in the toolkit, a kernel that tests for no key has the key 0.
        tested = scan.branch_keys() or {0}
        # With a key that cannot be read, every key is run. If no branch takes it, the outputs are found unwritten.
        keys = () if None in tested else tuple(sorted(key for key in tested if key is not None))
        return _Row(macros, scan, entry, None, keys, named)

    def _choice(self, known: _Row, tiling_key: int) -> Choice:
        if known.template:
            choice = known.template.choice(tiling_key)
        else:
            lacks_key = self._definition and known.keys and tiling_key not in known.keys
            choice = None if lacks_key else Choice(self._source.launched_arguments(known.entry, known.named), "")
        if choice is None:
            raise OperatorFault(_missing_key(known, tiling_key))
        return choice

    def _glue(self, known: _Row, tiling_key: int, behind: Mapping[str, str]) -> str:
        """`behind` has the struct of some pointers."""
        choice, entry = self._choice(known, tiling_key), known.entry
        macros = known.macros
        tiling_type = self._tiling_type(known.scan, choice, tiling_key, next(iter(behind.values()), ""))
        if known.template or self._needs_constant_key or "TILING_KEY_VAR" in tiling_type:
            macros += f"#define TILING_KEY_VAR {tiling_key}UL\n"
        structs = struct_declarations(self._definition, known.scan.defines) if self._definition else ""
        function = entry.scope + entry.name + (f"<{', '.join(choice.arguments)}>" if entry.is_template else "")
        values, arguments = [], []
        for at, parameter in enumerate(parameters_of(entry, self._definition)):
            if parameter.role == "value":
                values.append(f"tilecalc::ParameterOf<{at}, decltype({function})>::Type p{at}")
                arguments.append(f"tilecalc::TilingCopy<decltype(tilecalc_values::p{at})>(arguments[{at}]).get()")
            else:
                values += [f"{behind[parameter.name]} p{at}"] if parameter.name in behind else []
                arguments.append(f"tilecalc::PointerArgument{{arguments[{at}]}}")
        call = f"::{function}({', '.join(arguments)});"
        if self._source.runs_in_threads:
            call = f"tilecalc::simt::run_entry([&] {{ {call} }});"
        return (
            f"{self._source.opening(macros)}{structs}#define TILECALC_TILING_TYPE {tiling_type}\n"
            f"{INCLUDE_KERNEL}{_with_types(values)}"
            'extern "C" void tilecalc_kernel_entry(uint8_t** arguments) {\n'
            f"    {call}\n}}\n"
        )

    @cached_property
    def _needs_constant_key(self) -> bool:
        return bool(_CONSTANT_KEY.search(re.sub(r'"[^"\n]*TILING_KEY_VAR[^"\n]*"', "", self._source.all_text)))

    def _tiling_type(self, scan: KernelScan, choice: Choice, tiling_key: int, passed: str) -> str:
        """What GET_TILING_DATA reads. `passed` is the struct that a launch gives, if any."""
        if not scan.reads_default_tiling():
            return "void"
        name = choice.tiling_type or scan.default_tiling_type()
        name = name or (struct_for_key(self._definition, tiling_key) if self._definition else passed)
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

    def _unoptimised(self, glue: str, entry: KernelEntry, *flags: str) -> Path:
        return self._compile(glue, entry, ["-O0", *flags]).path

    def _build(self, glue: str, known: _Row) -> _Build | InputError:
        entry = known.entry
        parameters = parameters_of(entry, self._definition)
        has_types = "tilecalc_values" in glue
        try:
            library, rejected = self._compile(glue, entry, WITH_TYPES if has_types else ())
        except CompileError as error:
            return self._source.failure(error, known.scan)
        if has_types:
            for name, _, layout in structs_in(library, "tilecalc_values")[0].members:
                parameters[int(name[1:])] = replace(parameters[int(name[1:])], layout=layout)
        return _Build(library, tuple(parameters), rejected)


def _with_types(members: Sequence[str]) -> str:
    """The variable puts their types into the debug information."""
    lines = "".join(f"    {each};\n" for each in members)
    return lines and f"struct tilecalc_values {{\n{lines}}};\ntilecalc_values* tilecalc_values_used;\n"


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
