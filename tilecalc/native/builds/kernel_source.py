"""An operator's kernel as the compiler is given it: its file, its macros, its flags and its entry."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from tilecalc.errors import InputError, printable
from tilecalc.native.builds.cache import generated_file
from tilecalc.native.builds.compiler import CompileError
from tilecalc.native.builds.diagnosis import explained
from tilecalc.native.builds.gaps import Copy, built_around_gaps
from tilecalc.native.builds.kernel_build import KernelBuilder, KernelLibrary
from tilecalc.native.builds.mirror import Sources
from tilecalc.native.builds.other_units import use_of_other_units
from tilecalc.native.builds.user_flags import stand_in_flags
from tilecalc.native.failures import DoesNotCompile, NotModelled
from tilecalc.native.paths import shown_path
from tilecalc.native.source.class_aliases import with_classes_for_aliases
from tilecalc.native.source.cpp_text import arguments_at, code_only
from tilecalc.native.source.definition import Definition, DtypeRow
from tilecalc.native.source.files import read_source, same_name
from tilecalc.native.source.folder import OperatorFolder, is_for_other_chip
from tilecalc.native.source.host_code import without_host_code
from tilecalc.native.source.kernel_scan import KernelEntry, KernelScan
from tilecalc.native.source.member_configs import with_configs_by_address
from tilecalc.native.source.other_sources import other_sources
from tilecalc.native.source.simt_code import has_simt_code, has_simt_entries, spelt_out
from tilecalc.native.source.structs import Struct, struct_named, structs_defined_in
from tilecalc.native.source.toolkit_headers import HeaderFinder, Reach
from tilecalc.native.source.type_codes import TOOLKIT_DTYPES, kernel_macros, types_from_codes
from tilecalc.threads import Once

INCLUDE_KERNEL = "#include KERNEL\n"
_NO_DTYPE = "undefined"


class KernelSource:
    def __init__(self, folder: OperatorFolder, definition: Definition | None) -> None:
        self._folder = folder
        self._definition = definition
        self._scans: Once[KernelScan] = Once()

    @cached_property
    def path(self) -> Path:
        folder = self._folder
        named = self._definition.kernel_file if self._definition else ""
        fitting = [
            each
            for each in folder.kernel_sources
            if not is_for_other_chip(each, folder.path, folder.name, folder.target)
        ]
        if fitting and folder.target.marks_own(str(fitting[0].relative_to(folder.path))):
            return fitting[0]
        return next((each for each in folder.kernel_sources if each.stem == named), folder.kernel_sources[0])

    @cached_property
    def _reaches(self) -> dict[Path, Reach]:
        """Its own, and those of the sources that define what it only declares."""
        finder = HeaderFinder(self._folder, "kernel")
        own = finder.reach(self.path)
        # The toolkit compiles an operator's kernel as one file.
        others = [] if self._definition else other_sources(self.path, own.texts)
        return {self.path: own} | {path: finder.reach(path) for path in others}

    @cached_property
    def reach(self) -> Reach:
        reaches = self._reaches.values()
        return Reach(
            {path: text for each in reaches for path, text in each.texts.items()},
            {name: text for each in reaches for name, text in each.stand_ins.items()},
        )

    @cached_property
    def all_text(self) -> str:
        return "\n".join([*self.reach.texts.values(), *self._folder.defines, *self._folder.kernel_defines])

    @cached_property
    def _has_simt(self) -> bool:
        return self._folder.target.has_threads and has_simt_code(self.all_text)

    @cached_property
    def runs_in_threads(self) -> bool:
        """Whether its entries are themselves SIMT functions."""
        return self._has_simt and has_simt_entries(self.all_text)

    @cached_property
    def _given(self) -> Sources:
        return Sources(self.path, self._folder.include_dirs, self.reach)

    @cached_property
    def _compiled(self) -> Sources:
        """Files with host code in them are compiled from copies without it. SIMT code needs copies too."""
        texts = without_host_code(self.reach.texts)
        texts = with_configs_by_address(texts or self.reach.texts) or texts
        texts = with_classes_for_aliases(texts or self.reach.texts) or texts
        if self._has_simt:
            texts = spelt_out(texts or self.reach.texts)
        if includes := "".join(f'\n#include "{path.name}"' for path in self._reaches if path != self.path):
            texts = texts or dict(self.reach.texts)
            texts[self.path] += includes
        return self._given.mirrored(texts) if texts else self._given

    def _flags(self, sources: Sources) -> list[str]:
        flags = [f"-D{each}" for each in (*self._folder.kernel_defines, *self._folder.defines)]
        return [*flags, *(f"-I{each}" for each in sources.include_dirs), *stand_in_flags(sources.reach)]

    @cached_property
    def _builder(self) -> KernelBuilder:
        return self._builder_with(self._flags(self._compiled))

    def _builder_with(self, flags: Sequence[str]) -> KernelBuilder:
        return KernelBuilder(flags, self._folder.target, self._has_simt)

    def library(self, glue: str, entry: str, other_code: Sequence[str]) -> KernelLibrary:
        """`glue` has the line INCLUDE_KERNEL. Raises CompileError."""

        def build(copy: Copy | None) -> KernelLibrary:
            sources = self._given.mirrored(copy.texts, copy.opening) if copy else self._compiled
            builder = self._builder_with([*self._flags(sources), *copy.flags]) if copy else self._builder
            text = glue.replace(INCLUDE_KERNEL, f'#include "{sources.source}"\n')
            return builder.library(generated_file("variant.cpp", text), entry, other_code)

        target = self._folder.target
        return built_around_gaps(build, self._compiled.reach.texts, [glue, *self._flags(self._compiled)], target)

    def opening(self, macros: str) -> str:
        types = types_from_codes(self._folder.target.has_registers) if self._needs_types_from_codes else ""
        codes = generated_file("type_codes.h", kernel_macros() + types)
        return f'#define TILECALC_KERNEL\n{macros}#include "tilecalc/tiling_data.h"\n#include "{codes}"\n'

    @cached_property
    def _needs_types_from_codes(self) -> bool:
        return "TypeFromId" in self.all_text and not re.search(r"\bstruct\s+TypeFromId\b", self.all_text)

    def row_macros(self, row: DtypeRow | None) -> str:
        """Only those that the source mentions, so that a kernel that uses none is compiled once for all rows."""
        if row is None or self._definition is None:
            return ""
        inputs = [port.name.upper() for port in self._definition.inputs]
        outputs = [port.name.upper() for port in self._definition.outputs]
        names = inputs + [f"{name}_REF" if name in inputs else name for name in outputs]
        tensors = zip(names, row.inputs + row.outputs, row.input_formats + row.output_formats, strict=True)
        return self._macros(each for each in tensors if each[1] != _NO_DTYPE)

    def row_without(self, row: DtypeRow, left_out: Collection[str]) -> DtypeRow:
        """An optional input that is left out has no dtype macros. That matters where the kernel asks for them."""
        assert self._definition is not None
        lacking = {name for name in left_out if f"DTYPE_{name.upper()}" in self._asked_macros}
        ports = zip(self._definition.inputs, row.inputs, strict=True)
        return replace(row, inputs=tuple(_NO_DTYPE if port.name in lacking else dtype for port, dtype in ports))

    @cached_property
    def _asked_macros(self) -> set[str]:
        return set(re.findall(r"\b(?:defined|ifn?def)\b[\s(]*(?:ORIG_)?(\w+)", self.all_text))

    def tensor_macros(self, dtypes: Sequence[tuple[str, str]]) -> str:
        """For the tensors of a kernel with no host, each as its name and its dtype. The user's -D comes first."""
        given = {each.partition("=")[0] for each in self._folder.defines}
        return self._macros(((name.upper(), dtype, "ND") for name, dtype in dtypes), given)

    def header_with(self, struct: str) -> tuple[Path, Struct] | None:
        """A binding may keep the struct in a header that the kernel does not include."""
        roots = [each for each in self._folder.include_dirs if self.path.is_relative_to(each)][:2]
        for path in dict.fromkeys(each for root in roots for each in sorted(root.rglob("*.h*")) if each.is_file()):
            text = read_source(path)
            if struct.rpartition(":")[2] in text and (found := struct_named(struct, [*structs_defined_in(text)])):
                return path, found
        return None

    def _macros(self, tensors: Iterable[tuple[str, str, str]], given: Collection[str] = ()) -> str:
        macros = {}
        for name, dtype, layout in tensors:
            macros[f"DTYPE_{name}"] = TOOLKIT_DTYPES[dtype].kernel_type
            macros[f"ORIG_DTYPE_{name}"] = TOOLKIT_DTYPES[dtype].macro
            macros[f"FORMAT_{name}"] = f"FORMAT_{layout}"
        pasted = re.search(r"(DTYPE|FORMAT)_\s*##", self.all_text)
        used = (name for name in macros if name not in given and (pasted or name in self.all_text))
        return "".join(f"#define {name} {macros[name]}\n" for name in used)

    def scan(self, macros: str) -> KernelScan:
        return self._scans.get(macros, lambda: self._scan(macros))

    def _scan(self, macros: str) -> KernelScan:
        source = self._compiled.source
        glue = generated_file("scan.cpp", f'#define TILECALC_SCAN\n{self.opening(macros)}#include "{source}"\n')
        try:
            return KernelScan(self._builder.preprocessed(glue))
        except CompileError as error:
            raise self.failure(error, None) from None

    def failure(self, error: CompileError, scan: KernelScan | None) -> InputError:
        return self.other_units(scan) or explained(error, "kernel", self.reach.texts, self._folder.target)

    def other_units(self, scan: KernelScan | None) -> NotModelled | None:
        """With a scan, code that an #if leaves out does not count."""
        pieces = scan.pieces() if scan else [(path, 1, text) for path, text in self.reach.texts.items()]
        return use_of_other_units(pieces, self._folder.path)

    def likely_entries(self, scan: KernelScan, named: str) -> list[KernelEntry]:
        """The one that is named, or else all that may be meant."""
        entries = scan.entries(with_scopes=self._definition is None)
        shown = shown_path(self.path)
        if not entries:
            raise InputError(f"{shown} has no __global__ function for arch {self._folder.target.name}.")
        if wanted := named.partition("<")[0].rpartition("::")[2].strip():
            if all(entry.name != wanted for entry in entries):
                names = ", ".join(entry.name for entry in entries)
                raise InputError(f"{shown} has no entry named {printable(wanted)}. It has {names}.")
            return [entry for entry in entries if entry.name == wanted]
        likely = (self._definition.kernel_entry if self._definition else "", self._folder.name, self.path.stem)
        return [entry for name in likely for entry in entries if same_name(entry.name, name)][:1] or entries

    def entry(self, scan: KernelScan, named: str) -> KernelEntry:
        entries, shown = self.likely_entries(scan, named), shown_path(self.path)
        if len(entries) > 1:
            choose = f"Choose one as {shown}:NAME, or with the key entry of a launcher"
            hint = "None is named after the operator" if self._definition else choose
            raise InputError(f"{shown} has several entries: {', '.join(entry.name for entry in entries)}. {hint}.")
        return entries[0]

    def launched_arguments(self, entry: KernelEntry, named: str) -> tuple[str, ...]:
        """A template that no tiling key chooses has the arguments that the user names, or those of its <<<…>>> call."""
        if not entry.is_template:
            return ()
        if "<" in named:
            return tuple(arguments_at(named, named.index("<"), angles=True))
        code = code_only(self.all_text)
        launched = {"".join(each.split()): each for each in re.findall(rf"\b{entry.name}\s*<([^;{{}}]+?)>\s*<<<", code)}
        if len(launched) == 1:
            return (*launched.values(),)
        place = f"{shown_path(entry.file)}:{entry.line}"
        if self._definition:
            raise DoesNotCompile(
                f"{place}: {entry.name} is a template, but the kernel includes no ASCENDC_TPL_ARGS_DECL."
            )
        example = f"'{shown_path(self.path)}:{entry.name}<{next(iter(launched), 'float')}>'"
        raise InputError(f"{place}: {entry.name} is a template. Give its arguments with the path, as in {example}.")
