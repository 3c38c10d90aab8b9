"""The space of a scheme: the dtypes, broadcasts and sizes that its struct can describe."""

from collections.abc import Container, Mapping
from dataclasses import replace
from typing import Any

from tilecalc.errors import InputError
from tilecalc.limits import AUTO_REPLAY_ELEMENTS
from tilecalc.model.kernel.buffers import declare
from tilecalc.model.kernel.workload import Workload, workload_of
from tilecalc.model.planning.one_scheme import layout_of, proved, refusal_of
from tilecalc.model.schemes import SCHEMES
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.results.report import Report
from tilecalc.results.sweep import SchemeScope, SweepOutcome
from tilecalc.rules.vector import MAX_REPEATS, full_mask
from tilecalc.spec.case import Case, Input, given_keys, input_tensors
from tilecalc.spec.dtypes import DTYPES, DType
from tilecalc.spec.ops import INPUT_COUNTS
from tilecalc.subjects.base import Subject
from tilecalc.suites.sweep.edges import Scale
from tilecalc.suites.sweep.tilings.broadcasts import Broadcasts
from tilecalc.suites.sweep.tilings.space import SweepCandidate

# The largest output that is replayed. The proof decides every case; replaying them all would take minutes.
_REPLAYED_ELEMENTS = {"off": 0, "auto": 2**14, "on": AUTO_REPLAY_ELEMENTS}


class SchemeSpace:
    """The cases that a sweep may try. Of `inputs`, only their number and dtypes count."""

    def __init__(self, keys: Mapping[str, Any], pattern: str | None = None) -> None:
        if "scheme" not in keys or str(keys["scheme"]).strip().lower() == "auto":
            raise InputError(f"a sweep needs your kernel's scheme. Name one of {', '.join(SCHEMES)}.", key="scheme")
        template = Case(**keys) if "inputs" in keys else Case(**{"shape": 1, **keys})
        self.scheme = SCHEMES[template.scheme]
        self.layout = layout_of(template, self.scheme)
        self.recipe, self.replay = template.recipe, template.replay
        self._keys = {key: value for key, value in given_keys(template).items() if key not in ("shape", "bcast")}
        # None where an input takes the swept dtype.
        self._own_dtypes = [each.dtype for each in self._keys.pop("inputs", ())]
        self.input_count = len(input_tensors(template))
        if INPUT_COUNTS[template.op] is None and not self._own_dtypes and self._wants_broadcast(pattern):
            self.input_count = 2
        # Naming one of these is the way to sweep an operator that takes only matrices.
        self.family = Broadcasts(self.input_count, self._patterns(pattern, template.op), pattern in ("row", "column"))
        dtypes = list(DTYPES.values())
        if self._own_dtypes and all(self._own_dtypes):
            dtypes = self._own_dtypes[:1]
        elif "dtype" in keys:
            dtypes = [template.dtype]
        # For each dtype that the scheme, the op and the chip take, a workload that tells its block, UB and cores.
        self.workloads = self._workloads(dtypes)
        self.dtypes = list(self.workloads)
        offset_field = self.scheme.offset_field(self.layout)
        self._offset_reach = self.layout.limit(offset_field) if offset_field else 2**62
        # One wide length shows that the host is meant to take such tensors, even where the other fields are narrow.
        lengths = [
            name for name in (*self.scheme.offset_fields, *self.scheme.size_fields) if name in self.layout.by_role
        ]
        self.most_elements = max(map(self.layout.limit, lengths), default=2**62)
        length_fields = [field.name for field in self.scheme.fields if field.type.bytes >= 4]
        self._safe_elements = min(self.layout.limit(name) for name in length_fields if name in self.layout.by_role) // 2

    def _dtype_names(self, swept: Container[DType]) -> tuple[str, ...]:
        """Every dtype that an input has in the candidates of these dtypes."""
        names = (each.dtype.name for dtype, work in self.workloads.items() if dtype in swept for each in work.inputs)
        return tuple(dict.fromkeys(names))

    def require_told_apart(self, subject: Subject[Case, Report]) -> None:
        first_dtypes = {work.inputs[0].dtype for work in self.workloads.values()}
        if not subject.is_told_every_dtype and len(first_dtypes) < len(self.dtypes):
            text = "is needed, as the host is told only the first input's dtype, and that one is fixed."
            raise InputError(text, key="dtype")

    def scope(self, host_command: str | None, outcome: SweepOutcome[Report]) -> SchemeScope:
        work, checked = self.workloads[self.dtypes[0]], self._dtype_names(outcome.checked_dtypes)
        skipped = tuple(name for name in self._dtype_names(outcome.skipped_dtypes) if name not in checked)
        source = f"recipe {self.recipe}" if host_command is None else f"host {host_command}"
        return SchemeScope(
            self.scheme.name, source, host_command is not None, work, checked, skipped, self.family.patterns
        )

    def _wants_broadcast(self, pattern: str | None) -> bool:
        return pattern != "same" and self.scheme.patterns != ("same",)

    def _patterns(self, pattern: str | None, op: str) -> tuple[str, ...]:
        taken = self.scheme.patterns
        # For a scheme that takes only some broadcasts, "any" is any of those.
        if pattern is None or (pattern == "any" and pattern not in taken):
            patterns = taken
        elif pattern in taken:
            patterns = (pattern,)
        else:
            raise InputError(f"--pattern: scheme {self.scheme.name} takes {' and '.join(taken)}, not {pattern}.")
        if self.input_count > 1:
            return patterns
        if "same" not in taken or pattern in ("row", "column"):
            raise InputError(
                f"{op} has one input here, so nothing is broadcast. Sweep equal shapes, or two inputs.", key="op"
            )
        return ("same",)

    def _workloads(self, dtypes: list[DType]) -> dict[DType, Workload]:
        workloads, reasons = {}, []
        for dtype in dtypes:
            for pattern in self.family.patterns:
                work = workload_of(self.case(SweepCandidate(dtype, self.family.matrices(pattern, 2, 64))))
                if reason := refusal_of(self.scheme, work):
                    reasons.append(reason)
                else:
                    workloads[dtype] = work
        if not workloads:
            raise InputError(f"there is nothing to sweep. {reasons[0].message} {reasons[0].help}")
        return workloads

    def large_size(self, dtype: DType) -> int:
        return min(self.workloads[dtype].cores * 2**21, 2**27, self._offset_reach // 2)

    def scale(self, dtype: DType, large: Report | None) -> Scale:
        work = self.workloads[dtype]
        schedule = large and large.schedule
        step = max((nest.length for _, nest in schedule.nests), default=0) if schedule else 0
        ub_elements = work.ub_bytes // work.widest_bytes
        tiles = [
            # Some structs count a tile as one step, and some as one step per buffer.
            *([step, step * work.buffer_num] if step <= ub_elements else []),
            (work.ub_blocks or 0) * work.block_elements,
            declare(work, work.block_elements).longest_tile(work),
        ]
        return Scale(
            cores=work.cores,
            buffers=work.buffer_num,
            element_bytes=work.widest_bytes,
            block=work.block_elements,
            tiles=tuple(dict.fromkeys(tile for tile in tiles if tile > 0)) or (work.block_elements,),
            ub=ub_elements,
            full_call=MAX_REPEATS * full_mask(work.compute_dtype),
            reach=self.most_elements,
        )

    def case(self, candidate: SweepCandidate, sought: str | None = None) -> Case:
        shapes = candidate.shapes
        tensors: dict[str, Any]
        if len(shapes) > 2 or any(own not in (None, candidate.dtype) for own in self._own_dtypes):
            dtypes = self._own_dtypes or [None] * len(shapes)
            tensors = {"inputs": [Input(*each) for each in zip(shapes, dtypes, strict=True)]}
        elif len(shapes) == 1 or (shapes[0] == shapes[1] and self._keys.get("op") != "custom"):
            tensors = {"shape": shapes[0]}
        else:
            tensors = {"shape": shapes[0], "bcast": shapes[1]}
        # Only a disagreement of the judges needs the replay.
        proof_only = sought not in (None, Code.INTERNAL_ERROR)
        replay = "off" if proof_only or self.family.size(shapes) > _REPLAYED_ELEMENTS[self.replay] else "auto"
        return Case(**{**self._keys, **tensors, "dtype": candidate.dtype, "replay": replay})

    def within_reach(self, candidate: SweepCandidate) -> bool:
        """Whether the struct's fields can hold the case. Where they cannot, no tiling function is to blame."""
        size = self.family.size(candidate.shapes)
        if size > self.most_elements:
            return False
        if size <= self._safe_elements:
            return True
        case = self.case(candidate)
        work = workload_of(case)
        if size > self._offset_reach:
            try:
                self.scheme.admit(work)
                return self.layout.holds(self.layout.from_roles(self.scheme.recipes["best"](work, self.layout).values))
            except Refusal:
                return False
        best = proved(case, work, self.scheme, "best")
        return all(finding.code != Code.FIELD_OVERFLOW for finding in best.findings)

    def blamed(self, report: Report) -> Report:
        """Past the narrowest share field, offsets overflow whatever the values are. The other faults still count."""
        if report.work.out.size <= self._offset_reach or not (report.tiling and self.layout.holds(report.tiling)):
            return report
        others = replace(report, findings=tuple(each for each in report.findings if each.code != Code.FIELD_OVERFLOW))
        if others.ok and not report.ok:
            return replace(report, status="skipped", skip_reason=Code.FIELD_OVERFLOW)
        return others

    def checked_values(self, report: Report) -> bool:
        return report.replay != "skipped"
