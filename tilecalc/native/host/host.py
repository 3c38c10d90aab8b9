"""Runs an operator's own OpDef, shape inference and tiling function, in a child process for each case."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, printable
from tilecalc.native.builds.debug_types import DebugTypes
from tilecalc.native.builds.diagnosis import undefined_symbol
from tilecalc.native.builds.host_build import HostBuild, host_program
from tilecalc.native.builds.symbols import line_of_frames
from tilecalc.native.child.process import run_child
from tilecalc.native.failures import DoesNotCompile, HostRefusal, NotModelled, OperatorFault, ShapeUnknown
from tilecalc.native.host.described import Facts, read_definition
from tilecalc.native.host.request import Tensors, case_words, platform_words, word
from tilecalc.native.paths import shown_path
from tilecalc.native.source.build_files import read_source
from tilecalc.native.source.cpp_text import code_only
from tilecalc.native.source.definition import AttributeValue, Definition, DtypeRow, HostAnswer, HostTensor
from tilecalc.native.source.folder import OperatorFolder
from tilecalc.native.source.type_codes import DTYPE_NAMES
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.spec.chips import Chip
from tilecalc.spec.type_layouts import TypeLayout

_MOST_COMPANION_ROUNDS = 4
_FORMAT_OF_RANK = {3: "NCL", 4: "NCHW", 5: "NCDHW"}
_REFUSE_INSTEAD = "If the operator does not support this case, return ge::GRAPH_FAILED for it."
# What the host program reports: what happened, and what to do.
_FAILURES = {
    "memory": (
        "crashed on a bad memory access",
        "Look for a null pointer or an index past the end. An optional input that is not given is null, and so are "
        "the values of an input without ValueDepend.",
    ),
    "division": (
        "divided an integer by zero",
        "An x86 host crashes here, and an Arm host continues with the result 0. Check the divisor first. "
        + _REFUSE_INSTEAD,
    ),
    "abort": ("aborted", _REFUSE_INSTEAD),
    "trap": (
        "reached code that the compiler assumed to be unreachable",
        "Look for a function that ends without a return.",
    ),
    "exit": ("called exit", "That ends the user's whole program. " + _REFUSE_INSTEAD),
    "endless": ("did not return within {seconds:g} s", "Look for a loop whose step can be 0, or whose counter wraps."),
}


class Host:
    """An operator's host. It is compiled when first used."""

    def __init__(self, folder: OperatorFolder, chip: Chip, seconds: float = 10.0) -> None:
        self._folder = folder
        self._chip = chip
        self._seconds = seconds
        self._build = HostBuild(folder)
        self._layouts: dict[tuple[str, int], TypeLayout | None] = {}

    @cached_property
    def definition(self) -> Definition:
        return read_definition(self._folder.name, self._loaded[1], self._folder.target)

    def tile(
        self,
        row: DtypeRow,
        inputs: Tensors,
        outputs: Tensors,
        attributes: Mapping[str, AttributeValue],
        chip: Chip | None = None,
    ) -> HostAnswer:
        """There is one sequence of tensors for each port: empty for an optional one that is left out."""
        if not self._loaded[1]["has_tiling"] and (misnamed := self._misnamed_tiling()):
            raise OperatorFault(misnamed)
        outputs = self._with_followed_shapes(inputs, outputs)
        words = case_words(self.definition, row, inputs, outputs, attributes)
        answer, printed = self._ask("tile", self._loaded[0], chip or self._chip, words)
        if answer.get("refused"):
            refusal = _refusal(answer, printed)
            named = _with_named_axes(row, inputs)
            if named == row or not any("format" in error["text"].lower() for error in answer["errors"]):
                raise refusal
            return self.tile(named, inputs, outputs, attributes, chip)
        flat = (None if shape is None else tuple(shape) for shape in answer["shapes"])
        shapes: Any = tuple(tuple(islice(flat, len(tensors))) for tensors in outputs)
        unknown = [port.name for port, each in zip(self.definition.outputs, shapes, strict=True) if None in each]
        if unknown:
            cause = (
                "Shape inference does not give" if self.definition.infers_shapes else "There is no shape inference for"
            )
            raise ShapeUnknown(f"{cause} the shape of {' and '.join(unknown)}.", tuple(unknown))
        return HostAnswer(
            output_shapes=shapes,
            block_dim=answer["block_dim"],
            tiling_key=answer["tiling_key"],
            tiling=bytes.fromhex(answer["tiling"]),
            workspace_bytes=sum(answer["workspaces"]),
            printed=printed,
            tiling_type=answer["tiling_type"],
        )

    def output_dtypes(
        self, row: DtypeRow, inputs: Tensors, attributes: Mapping[str, AttributeValue]
    ) -> tuple[str | None, ...]:
        """What the operator's dtype inference gives for the row's inputs. None where it gives nothing."""
        library, described = self._loaded
        outputs = [[HostTensor(None)] for _ in self.definition.outputs]
        codes = [-1] * len(outputs)
        if described["infers_dtypes"]:
            words = case_words(self.definition, row, inputs, outputs, attributes)
            # A single launch never calls this function, so its failure is no finding.
            with suppress(OperatorFault):
                codes = self._ask("dtypes", library, self._chip, words)[0].get("dtypes", codes)
        return tuple(None if DTYPE_NAMES.get(code) == "undefined" else DTYPE_NAMES.get(code) for code in codes)

    def tiling_fields(self, answer: HostAnswer) -> dict[str, Any]:
        """The tiling data by name, or {} if its struct cannot be told."""
        key = (answer.tiling_type, len(answer.tiling))
        if key not in self._layouts:
            self._layouts[key] = self._find_layout(*key)
        layout = self._layouts[key]
        return dict(layout.decode(answer.tiling)) if layout else {}

    def _find_layout(self, type_name: str, size_bytes: int) -> TypeLayout | None:
        declared = {layout.name: layout for _, layout in self.definition.tiling_classes}
        name = re.sub(r"^(\w+::|\{anonymous\}::|\(anonymous namespace\)::)+", "", type_name)
        if name in declared:
            return declared[name]
        # A host that copies its struct into the raw buffer never names it.
        pattern = re.escape(name) if name else r"\w*[Tt]iling\w*"
        for source in sorted(self._build.objects, key=lambda source: "tiling" not in source.stem):
            structs = DebugTypes(self._build.objects[source]).structs(pattern)
            fitting = {each for each in structs if each.size_bytes == size_bytes and (name or _is_users(each))}
            if fitting:
                return fitting.pop() if len(fitting) == 1 else None
        return None

    def _with_followed_shapes(self, inputs: Tensors, outputs: Tensors) -> Tensors:
        """Without shape inference, an output has the shape of the input that it follows or shares its name with."""
        if self.definition.infers_shapes:
            return outputs
        by_name = {port.name: tensors for port, tensors in zip(self.definition.inputs, inputs, strict=True)}
        filled = []
        for port, tensors in zip(self.definition.outputs, outputs, strict=True):
            followed = by_name.get(port.shape_of or port.name, ())
            if len(followed) == len(tensors):
                tensors = [
                    HostTensor(source.shape) if own.shape is None else own
                    for own, source in zip(tensors, followed, strict=True)
                ]
            filled.append(tensors)
        return filled

    @cached_property
    def _loaded(self) -> tuple[Path, Facts]:
        """The library, and its description of the operator."""
        build, name = self._build, self._folder.name
        build.add(self._folder.host_sources)
        library, described = self._describe()
        if described.get("has_tiling") is False:
            self._refuse_other_chips(described)
            build.add(build.registrations_elsewhere("_OPTILING", everywhere=True))
            library, described = self._describe()
        if described.get("infers_shapes") is False and (shared := build.registrations_elsewhere("_INFERSHAPE", False)):
            # Output shapes can be given instead, so a source that was set aside need not compile.
            with suppress(DoesNotCompile, NotModelled):
                build.add(shared)
            library, described = self._describe()
        if "load_error" in described:
            raise build.obstacle or undefined_symbol(described["load_error"], self._folder.target)
        if "inputs" not in described:
            raise InputError(
                f"The host did not register {name}. Is its OP_ADD inside an #if? Macros are given with -D."
            )
        if not described["has_tiling"] and not self._misnamed_tiling():
            raise InputError(f"{name} has no tiling function: found neither IMPL_OP_OPTILING({name}) nor SetTiling.")
        return library, described

    def _misnamed_tiling(self) -> Finding | None:
        for source in self._folder.host_sources:
            code = code_only(read_source(source))
            found = re.search(r"\bIMPL_OP_OPTILING\s*\(\s*(\w+)", code)
            if found and found[1] != self._folder.name:
                return Finding(
                    Code.HOST_FAILED,
                    f"The tiling function is registered for {found[1]}, but the OpDef is {self._folder.name}. "
                    "The framework does not find it.",
                    f"Write IMPL_OP_OPTILING({self._folder.name}).",
                    file=shown_path(source),
                    line=code.count("\n", 0, found.start()) + 1,
                )
        return None

    def _refuse_other_chips(self, described: Facts) -> None:
        target = self._folder.target
        socs = ", ".join(config["soc"] for config in described["configs"])
        if socs and self._folder.spare_host_sources and not any(soc in socs.lower() for soc in target.soc_names):
            raise NotModelled(
                f"{self._folder.name} is written for {printable(socs)}. "
                f"tilecalc models arch {target.name} ({target.soc_names[0]}) only."
            )

    def _describe(self) -> tuple[Path, Facts]:
        for _ in range(_MOST_COMPANION_ROUNDS):
            library = self._build.library()
            described, _printed = self._ask("describe", library, self._chip, ())
            if described.get("complete") or not self._build.add_companions("load_error" in described):
                break
        return library, described

    def _ask(self, command: str, library: Path, chip: Chip, words: Sequence[str]) -> tuple[Facts, str]:
        target = self._folder.target
        platform = platform_words(target.platform_sections(chip))
        request = [command, str(self._seconds), self._folder.name, word(str(library)), *platform, *words]
        # The program ends itself in time, to say where the host was. This limit is for a host that prevents that.
        ended = run_child([str(host_program(target))], " ".join(request).encode(), 4 * self._seconds + 5)
        printed = ended.printed
        try:
            answer: Facts = json.loads(ended.answer.decode(errors="replace"))
        except ValueError:
            if "undefined symbol: " in printed:
                raise self._build.obstacle or undefined_symbol(printed, target) from None
            answer = {"stage": "code", "frames": [], "failure": "endless" if ended.timed_out else "ended its process"}
        if "failure" in answer:
            raise OperatorFault(self._finding(answer, library, printed))
        return answer, printed

    def _finding(self, answer: Facts, library: Path, printed: str) -> Finding:
        what, help = _FAILURES.get(answer["failure"], (answer["failure"], _REFUSE_INSTEAD))
        if answer["failure"] == "endless":
            what = what.format(seconds=self._seconds)
        if answer["failure"] == "abort" and printed.strip():
            assertion = re.search(r"Assertion `(.*)' failed", printed)
            what = f"failed the assertion {assertion[1]}" if assertion else f"aborted: {_last_line(printed)}"
        stage = "static initialisation" if answer["stage"] == "loading" else answer["stage"]
        file, line = line_of_frames(library, answer["frames"]) or (None, None)
        message = f"The host's {stage} {printable(what.rstrip('.'))}."
        return Finding(Code.HOST_FAILED, message, help, file=file and shown_path(file), line=line)


def _with_named_axes(row: DtypeRow, inputs: Tensors) -> DtypeRow:
    """PyTorch passes a plain tensor of rank 3, 4 or 5 as NCL, NCHW or NCDHW. Some hosts that declare ND need that."""
    ranks = [len(tensors[0].shape or ()) if tensors else 0 for tensors in inputs]
    formats = [
        _FORMAT_OF_RANK.get(rank, own) if own == "ND" else own
        for own, rank in zip(row.input_formats, ranks, strict=True)
    ]
    return replace(row, input_formats=tuple(formats))


def _is_users(layout: TypeLayout) -> bool:
    """Our own classes end their members' names with an underscore."""
    return not layout.members[0].name.endswith("_")


def _last_line(printed: str) -> str:
    return printed.strip().splitlines()[-1][:300]


def _refusal(answer: Facts, printed: str) -> HostRefusal:
    """The first error logged is the cause. Those after it come from its callers."""
    opening = f"The host's {answer['stage']} refused this case"
    if not answer["errors"]:
        said = f" It printed: {printable(_last_line(printed))}" if printed.strip() else ""
        return HostRefusal(f"{opening}, and logged no reason.{said}")
    error = answer["errors"][0]
    place = f" ({shown_path(error['file'])}:{error['line']})" if error["file"] else ""
    return HostRefusal(f"{opening}: {printable(error['text'].strip().rstrip('.'))}{printable(place)}.")
