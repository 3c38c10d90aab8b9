"""Runs an operator's own OpDef, shape inference and tiling function, in a worker's child for each case."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, printable
from tilecalc.machine import MachineLimit, memory_limit_bytes
from tilecalc.native.builds.diagnosis import undefined_symbol
from tilecalc.native.builds.host_build import HostBuild
from tilecalc.native.builds.runtime_build import host_program
from tilecalc.native.builds.symbols import users_blocks
from tilecalc.native.child.host_records import Description, Failure, HostCase, HostReply, HostRequest, Question
from tilecalc.native.child.wire import Bits
from tilecalc.native.child.work import spend
from tilecalc.native.child.workers import NoAnswer, Workers
from tilecalc.native.failures import DoesNotCompile, HostRefusal, NotModelled, OperatorFault, ShapeUnknown
from tilecalc.native.host.described import read_definition
from tilecalc.native.host.failures import dropped_error, failure_finding, gap_in_host, overruns_of, refusal_of
from tilecalc.native.host.history import Call, EarlierCallFailed, History, earlier_calls
from tilecalc.native.host.literals import words_in
from tilecalc.native.host.request import Tensors, gaps_in, host_case
from tilecalc.native.paths import shown_path
from tilecalc.native.source.cpp_text import code_only
from tilecalc.native.source.definition import AttributeValue, Definition, DtypeRow, HostAnswer, HostTensor
from tilecalc.native.source.files import read_source
from tilecalc.native.source.folder import OperatorFolder
from tilecalc.native.source.op_api import launching_sources, undeclared_attributes
from tilecalc.native.source.type_codes import DTYPE_NAMES, PLAIN_FORMAT_OF_RANK
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding
from tilecalc.rules.target import MODELLED_ARCHS
from tilecalc.spec.chips import Chip
from tilecalc.spec.type_layouts import StructMember, TypeLayout

_MOST_COMPANION_ROUNDS = 4
# Below this, a host's work is left out. It would depend on the compiler.
_LEAST_COUNTED_WORK = 1e-3


class Host:
    """An operator's host. It is compiled when first used. `seconds` is the counted work that one call may take."""

    def __init__(self, folder: OperatorFolder, chip: Chip, seconds: float = 10.0) -> None:
        self._folder = folder
        self._chip = chip
        self._seconds = seconds
        self._build = HostBuild(folder)
        self._layouts: dict[tuple[str, int], TypeLayout | None] = {}
        self._workers = Workers(partial(host_program, folder.target))
        self._platforms: dict[tuple[str, int, int], dict[str, dict[str, str]]] = {}

    def close(self) -> None:
        self._workers.close()

    @cached_property
    def definition(self) -> Definition:
        definition = read_definition(self._folder.name, self._loaded[1], self._folder.target, self._chip.name)
        definition = self._with_launched_attributes(definition)
        target = self._folder.target
        # A newer chip has a kernel file of its own.
        if any(soc not in target.soc_names and not re.search("950|910_95", soc) for soc in definition.socs):
            asks = re.search(rb"GetSocVersion|GetCurNpuArch", self._loaded[0].read_bytes())
            definition = replace(definition, tells_chips_apart=bool(asks))
        if all(each.kind != "string" for each in definition.attributes):
            return definition
        return replace(definition, string_literals=words_in(self._build.texts().values()))

    def tile(
        self,
        row: DtypeRow,
        inputs: Tensors,
        outputs: Tensors,
        attributes: Mapping[str, AttributeValue],
        chip: Chip | None = None,
        history: History = History.NONE,
    ) -> HostAnswer:
        """There is one sequence of tensors for each port: empty for an optional one that is left out."""
        if not self._loaded[1].has_tiling and (misnamed := self._misnamed_tiling()):
            raise OperatorFault(misnamed)
        outputs = self._with_followed_shapes(inputs, outputs)

        def ask(asked: DtypeRow) -> tuple[HostReply, str]:
            return self._tile((asked, inputs, outputs, attributes), chip or self._chip, history)

        reply, printed = ask(row)
        if reply.is_refused:
            refusal = refusal_of(reply, printed)
            if (named := _with_named_axes(row, inputs)) == row:
                raise refusal
            reply, printed = ask(named)
            if reply.is_refused and str(other := refusal_of(reply, printed)) != str(refusal):
                formats = "/".join(dict.fromkeys(named.input_formats))
                raise HostRefusal(f"{refusal} It was also tried as {formats}. {other}", refusal.reached | other.reached)
            if reply.is_refused:
                raise refusal
        flat = iter(reply.shapes)
        shapes: Any = tuple(tuple(islice(flat, len(tensors))) for tensors in outputs)
        unknown = [port.name for port, each in zip(self.definition.outputs, shapes, strict=True) if None in each]
        if unknown:
            cause = (
                "Shape inference does not give" if self.definition.infers_shapes else "There is no shape inference for"
            )
            raise ShapeUnknown(f"{cause} the shape of {' and '.join(unknown)}.", tuple(unknown))
        tiling = reply.tiling
        assert tiling is not None
        return HostAnswer(
            shapes,
            tiling.block_dim,
            tiling.key,
            tiling.data,
            sum(tiling.workspace_bytes),
            printed,
            tiling.type_name,
            reply.reached,
            dropped_error(reply),
            tiling.dynamic_ub_bytes,
            overruns_of(reply),
        )

    def _tile(self, call: Call, chip: Chip, history: History) -> tuple[HostReply, str]:
        """Launchers differ over an optional input that is left out, and a host need suit only its own.

        The aclnn function that the toolkit generates keeps an empty place for it. In a graph, and in an aclnn function
        of the operator's own, the inputs after it move up.
        """

        def ask(keeps_gaps: bool) -> tuple[HostReply, str]:
            calls = [call, *earlier_calls(history, self.definition, call)]
            case, *earlier = (host_case(self.definition, *each, keeps_gaps) for each in calls)
            reply, printed = self._ask("tile", self._loaded[0], chip, case, earlier, history is not History.NONE)
            # Hosts drop the status of their own checks. With no core to launch, the caller still gets the error.
            gave_up = bool(reply.errors and reply.tiling and reply.tiling.block_dim == 0)
            reached = Bits(reply.reached & self._users_blocks)
            return reply._replace(reached=reached, is_refused=reply.is_refused or gave_up), printed

        if not gaps_in(self.definition, call[1]) or self._own_launchers:
            return ask(keeps_gaps=False)
        try:
            kept = ask(keeps_gaps=True)
        except OperatorFault:
            return ask(keeps_gaps=False)
        if kept[0].is_refused:
            with suppress(OperatorFault):
                moved = ask(keeps_gaps=False)
                # The refusal that comes later is the one that the host means.
                if not moved[0].is_refused or moved[0].reached.bit_count() > kept[0].reached.bit_count():
                    return moved
        return kept

    @cached_property
    def _own_launchers(self) -> list[str]:
        return launching_sources(self._folder.path)

    def _with_launched_attributes(self, definition: Definition) -> Definition:
        for code in self._own_launchers:
            more = tuple(undeclared_attributes(code, definition.name, definition.attributes))
            if more and any("GetAttrs" in text for text in self._build.texts().values()):
                return replace(definition, attributes=definition.attributes + more)
        return definition

    def output_dtypes(
        self, row: DtypeRow, inputs: Tensors, attributes: Mapping[str, AttributeValue]
    ) -> tuple[str | None, ...]:
        """What the operator's dtype inference gives for the row's inputs. None where it gives nothing."""
        library, described = self._loaded
        outputs = [[HostTensor(None)] for _ in self.definition.outputs]
        codes = (-1,) * len(outputs)
        if described.infers_dtypes:
            case = host_case(self.definition, row, inputs, outputs, attributes)
            # A single launch never calls this function, so its failure is no finding.
            with suppress(OperatorFault):
                codes = self._ask("dtypes", library, self._chip, case)[0].dtypes or codes
        return tuple(None if DTYPE_NAMES.get(code) == "undefined" else DTYPE_NAMES.get(code) for code in codes)

    def tiling_fields(self, answer: HostAnswer) -> dict[str, Any]:
        """The tiling data by name, or {} if its struct cannot be told."""
        layout = self.tiling_layout(answer)
        return dict(layout.decode(answer.tiling)) if layout else {}

    def tiling_layout(self, answer: HostAnswer) -> TypeLayout | None:
        key = (answer.tiling_type, len(answer.tiling))
        if key not in self._layouts:
            self._layouts[key] = self._find_layout(*key)
        return self._layouts[key]

    def fields_without_setter(self, answer: HostAnswer) -> list[StructMember]:
        """Those of a BEGIN_TILING_DATA_DEF that are still 0, and for which the host has no call that sets them."""
        layouts = [layout for _, layout in self.definition.tiling_classes if layout.name == answer.tiling_type]
        fields = layouts[0].members if layouts and layouts[0].size_bytes <= len(answer.tiling) else ()
        zeros = [each for each in fields if each.layout.dtype and not each.layout.decode(answer.tiling[each[1] :])]
        # Only the inline functions that are called are compiled, and a symbol has the length of each name.
        symbols = self._loaded[0].read_bytes() if zeros else b""
        return [each for each in zeros if b"%d%b" % (len(name := f"set_{each.name}".encode()), name) not in symbols]

    def declaration_of(self, field: str) -> tuple[str, int] | None:
        return self.line_with(rf"\w[ \t]+{field}\s*[;[=]|TILING_DATA_FIELD_DEF\w*\([^()]*\b{field}\s*\)")

    def line_with(self, pattern: str) -> tuple[str, int] | None:
        texts = self._build.texts()
        for path in sorted(texts, key=lambda path: (path.suffix != ".h", "tiling" not in path.name)):
            if found := re.search(pattern, code := code_only(texts[path])):
                return str(path), code.count("\n", 0, found.start()) + 1
        return None

    def _find_layout(self, type_name: str, size_bytes: int) -> TypeLayout | None:
        declared = {layout.name: layout for _, layout in self.definition.tiling_classes}
        name = re.sub(r"^(\w+::|\{anonymous\}::|\(anonymous namespace\)::)+", "", type_name)
        if name in declared:
            return declared[name]
        # A host that copies its struct into the raw buffer never names it.
        pattern = re.escape(name) if name else r"\w*[Tt]iling\w*"
        for source in sorted(self._build.objects, key=lambda source: "tiling" not in source.stem):
            structs = self._build.structs(source, pattern)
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
    def _loaded(self) -> tuple[Path, Description]:
        """The library, and its description of the operator."""
        build, name = self._build, self._folder.name
        build.add(self._folder.host_sources)
        build.add(build.tiling_classes_elsewhere())
        library, reply = self._describe()
        if reply.description and not reply.description.has_tiling:
            self._refuse_other_chips(reply.description)
            build.add(build.registrations_elsewhere("_OPTILING", everywhere=True))
            build.add(build.tiling_classes_elsewhere())
            library, reply = self._describe()
        lacks_inference = reply.description and not reply.description.infers_shapes
        if lacks_inference and (shared := build.registrations_elsewhere("_INFERSHAPE", False)):
            # Output shapes can be given instead, so a source that was set aside need not compile.
            with suppress(DoesNotCompile, NotModelled):
                build.add(shared)
            library, reply = self._describe()
        if reply.load_error:
            raise build.obstacle or undefined_symbol(reply.load_error, self._folder.target)
        if reply.description is None:
            raise InputError(
                f"The host did not register {name}. Is its OP_ADD inside an #if? Macros are given with -D."
            )
        if not reply.description.has_tiling and not self._misnamed_tiling():
            raise InputError(f"{name} has no tiling function: found neither IMPL_OP_OPTILING({name}) nor SetTiling.")
        return library, reply.description

    @cached_property
    def _users_blocks(self) -> int:
        """The C++ library's would make a refusal with a long message look like progress."""
        return users_blocks(self._loaded[0])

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

    def _refuse_other_chips(self, described: Description) -> None:
        target = self._folder.target
        socs = ", ".join(config.soc for config in described.configs)
        if socs and self._folder.spare_host_sources and not any(soc in socs.lower() for soc in target.soc_names):
            raise NotModelled(
                f"{self._folder.name} is written for {printable(socs)}, and has no tiling function for "
                f"{target.soc_names[0]}. tilecalc runs source for {MODELLED_ARCHS}."
            )

    def _describe(self) -> tuple[Path, HostReply]:
        for _ in range(_MOST_COMPANION_ROUNDS):
            library = self._build.library()
            reply, _printed = self._ask("describe", library, self._chip, HostCase())
            if reply.is_complete or not self._build.add_companions(bool(reply.load_error)):
                break
        return library, reply

    def _platform(self, chip: Chip) -> dict[str, dict[str, str]]:
        if (key := (chip.name, chip.cores, chip.ub_bytes)) not in self._platforms:
            sections = self._folder.target.platform_sections(chip).items()
            self._platforms[key] = {name: {key: str(value) for key, value in keys.items()} for name, keys in sections}
        return self._platforms[key]

    def _ask(
        self,
        question: Question,
        library: Path,
        chip: Chip,
        case: HostCase,
        earlier: Sequence[HostCase] = (),
        has_junk: bool = False,
    ) -> tuple[HostReply, str]:
        # The clock is for time that is spent in the C library, where no work is counted.
        guard = 2 + 4 * self._seconds
        request = HostRequest(
            question, library, self._folder.name, self._seconds, guard, self._platform(chip), case, earlier, has_junk
        )
        try:
            reply, printed = self._workers.ask(request, HostReply, guard)
        except NoAnswer as silence:
            if "undefined symbol: " in silence.printed:
                raise self._build.obstacle or undefined_symbol(silence.printed, self._folder.target) from None
            failure = (
                Failure("endless", "", ()) if silence.status is None else Failure("misuse", "ended its process", ())
            )
            raise OperatorFault(failure_finding("code", failure, self._seconds, library, silence.printed)) from None
        spend(reply.work if reply.work >= _LEAST_COUNTED_WORK else 0)
        if reply.failure and reply.stage == "earlier call":
            raise EarlierCallFailed
        if reply.failure and reply.failure.kind == "no-memory" and memory_limit_bytes():
            raise MachineLimit.because("the host ran out of memory")
        if reply.failure and reply.failure.kind == "not-modelled":
            raise gap_in_host(reply.failure)
        if reply.failure:
            raise OperatorFault(failure_finding(reply.stage, reply.failure, self._seconds, library, printed))
        return reply, printed


def _with_named_axes(row: DtypeRow, inputs: Tensors) -> DtypeRow:
    """PyTorch passes a plain tensor of rank 3, 4 or 5 as NCL, NCHW or NCDHW. Some hosts that declare ND need that."""
    ranks = [len(tensors[0].shape or ()) if tensors else 0 for tensors in inputs]
    formats = [
        PLAIN_FORMAT_OF_RANK.get(rank, own) if own == "ND" else own
        for own, rank in zip(row.input_formats, ranks, strict=True)
    ]
    return replace(row, input_formats=tuple(formats))


def _is_users(layout: TypeLayout) -> bool:
    """Our own classes end their members' names with an underscore."""
    return not layout.members[0].name.endswith("_")
