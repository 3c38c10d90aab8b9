"""The cases of ATK files, tiling tests and aclnn examples as launches for `check --operator`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, quoted
from tilecalc.native.failures import NeedsFlags, NoSuchRow, NotModelled
from tilecalc.native.source.definition import Definition
from tilecalc.results.check import Place, Skipped, SkipSeverity
from tilecalc.spec.case import overridden
from tilecalc.spec.chips import Chip
from tilecalc.spec.launch import Launch
from tilecalc.spec.tensors import Tensor
from tilecalc.suites.csv.cases import job_or_skip
from tilecalc.suites.csv.cells import Unusable
from tilecalc.suites.csv.ops import ops_of
from tilecalc.suites.discovery import OperatorSource
from tilecalc.suites.jobs import CheckOptions, Job, NotACaseFile, too_many_cases
from tilecalc.suites.shipped.files import ShippedFiles, is_for_another_chip
from tilecalc.suites.shipped.keys import KeyMaker
from tilecalc.suites.shipped.written import ApiCall, KernelCall


class LaunchMaker:
    """Each method gives a launch, and a text that is equal for equal launches. They raise Unusable."""

    def __init__(self, folder: Path, definition: Definition, settings: CheckOptions, chip: Chip) -> None:
        self.definition, self.settings, self.chip = definition, settings, chip
        self.files, self._key_maker = ShippedFiles(folder), KeyMaker(definition)

    def another_op(self, op: str) -> Unusable:
        return Unusable("another op", f"The op {quoted(op)} is not {self.definition.name}.")

    def of_keys(self, keys: dict[str, Any], is_exact: bool) -> tuple[Launch, str]:
        """`is_exact` if the keys were written for the kernel itself, so that they must fit it."""
        if "dtype" in self.settings.flags:
            keys = keys | {side: [each._replace(dtype=None) for each in keys[side]] for side in ("inputs", "results")}
        try:
            launch = self.settings.dialect.case(overridden(keys, self.settings.flags), Path())
            self.settings.subject.admit(launch)
        except NeedsFlags as error:
            raise Unusable("needs flags", " ".join(error.problems), "warning") from None
        except InputError as error:
            # Each chip may have its own dtype rows, but the names and the attributes are those of all.
            severity: SkipSeverity = "warning" if isinstance(error, NoSuchRow | NotModelled) else "error"
            raise Unusable("not for this operator", " ".join(error.problems), severity if is_exact else None) from None
        return launch, " ".join(launch.flags())

    def of_call(self, call: KernelCall | ApiCall, file: Path) -> tuple[Launch, str]:
        matched = self._key_maker.match(call)
        keys = matched.keys
        if isinstance(call, ApiCall):
            self._require_kernels_inputs(call, keys["inputs"], file)
        if not matched.has_dtypes and "dtype" not in self.settings.flags:
            given = call.inputs if isinstance(call, KernelCall) else [each.tensors for each in call.arguments]
            dtypes = ", ".join(str(group[0].dtype) for group in given if group and group[0].dtype)
            raise Unusable("not for this operator", f"{self.definition.name} has no dtype row with {dtypes}.")
        if unknown := [name for name in matched.unknown if name not in self._given_by_flags]:
            raise Unusable("not in the text", f"The file gives no plain value for {', '.join(unknown)}.")
        if self.definition.infers_shapes and all(port.presence != "dynamic" for port in self.definition.outputs):
            # Tests of a host are often careless about the outputs' shapes, which the host itself knows.
            first = [each for each in keys["results"][:1] if each.name == self.definition.outputs[0].name]
            has_dtype = first and first[0].dtype and "dtype" not in self.settings.flags
            keys = keys | {"results": []} | ({"out_dtype": first[0].dtype} if has_dtype else {})
        return self.of_keys(keys, is_exact=False)

    @property
    def _given_by_flags(self) -> set[str]:
        launch = self.settings.dialect.case({"shape": 1}, Path())
        return {*launch.attrs, *launch.data}

    def _require_kernels_inputs(self, call: ApiCall, inputs: list[Tensor], file: Path) -> None:
        values = {each.name for each in call.arguments if each.kind == "value"}
        if file.suffix.lower() == ".json" and self.files.script_beside(file).replaced - values:
            raise Unusable(
                "changed before the kernel", "The Python script beside the file replaces some of its inputs."
            )
        if self.files.may_broadcast(call, inputs):
            raise Unusable("changed before the kernel", "The folder's aclnn function may broadcast these shapes.")


class WrittenLaunches:
    def __init__(
        self,
        path: Path,
        source: OperatorSource,
        is_named: bool,
        launch_maker: LaunchMaker,
        first_places: dict[str, Place],
        room_for_cases: int,
    ) -> None:
        self._path, self._launch_maker, self._first_places = path, launch_maker, first_places
        folder = launch_maker.files.folder.resolve()
        is_own = path.resolve().is_relative_to(folder)
        if is_own and not is_named and is_for_another_chip(path.resolve().relative_to(folder), launch_maker.chip):
            raise NotACaseFile(path, "Its path says that it is for another chip. Name the file to run it.")
        self._cases = list(launch_maker.files.read(path, source))
        if not self._cases:
            raise NotACaseFile(path, "No case was found in it. Its tensors may be made by code in another file.")
        ops = list(dict.fromkeys(each.call.op for each in self._cases if not isinstance(each.call, Unusable)))
        self._ops = ops_of(launch_maker.definition.name, list(filter(None, ops)), may_differ=is_named or is_own)
        if is_own and source != "tiling test":
            # An operator's aclnn functions have names of their own.
            self._ops = self._ops or ops
        if is_named or is_own:
            self._ops.append("")
        self.size = self.case_count = len(self._cases)
        if self.case_count > room_for_cases:
            raise too_many_cases(path)

    def jobs(self) -> Iterator[Job | Skipped]:
        for case in self._cases:
            place = Place(str(self._path), case.line)
            yield job_or_skip(
                place, case.name, self._launch(case.call), self._first_places, self._launch_maker.settings
            )

    def _launch(self, call: KernelCall | ApiCall | Unusable) -> tuple[Launch, str] | Unusable:
        if isinstance(call, Unusable):
            return call
        try:
            return (
                self._launch_maker.of_call(call, self._path)
                if call.op in self._ops
                else self._launch_maker.another_op(call.op)
            )
        except Unusable as unusable:
            return unusable
