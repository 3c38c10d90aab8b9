"""What a sweep holds fixed, and how a choice of dtype and shapes becomes a case."""

from collections.abc import Container, Mapping
from math import prod
from typing import Any, NamedTuple

from tilecalc.errors import InputError
from tilecalc.limits import AUTO_REPLAY_ELEMENTS
from tilecalc.model.kernel.workload import Workload, workload_of
from tilecalc.model.planning.one_scheme import layout_of, proved
from tilecalc.model.schemes import SCHEMES
from tilecalc.model.schemes.base import check_support
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.spec.case import Case, Input, given_keys, input_tensors
from tilecalc.spec.dtypes import DTYPES, DType
from tilecalc.spec.ops import INPUT_COUNTS
from tilecalc.spec.shapes import Shape, broadcast_shape

# The largest output that is replayed. The proof decides every case; replaying them all would take minutes.
_REPLAYED_ELEMENTS = {"off": 0, "auto": 2**14, "on": AUTO_REPLAY_ELEMENTS}


class Trial(NamedTuple):
    """What varies from one swept case to the next."""

    dtype: DType
    shapes: tuple[Shape, ...]

    @property
    def size(self) -> int:
        return prod(broadcast_shape(self.shapes))


class Space:
    """The cases that a sweep may try. Of `inputs`, only their number and dtypes count."""

    def __init__(self, keys: Mapping[str, Any], pattern: str | None = None) -> None:
        if "scheme" not in keys or str(keys["scheme"]).strip().lower() == "auto":
            raise InputError(f"scheme: a sweep needs your kernel's scheme. Name one of {', '.join(SCHEMES)}.")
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
        self.patterns = self._patterns(pattern, template.op)
        # Naming one of these is the way to sweep an operator that takes only matrices.
        self.has_two_axes = pattern in ("row", "column")
        dtypes = list(DTYPES.values())
        if self._own_dtypes and all(self._own_dtypes):
            dtypes = self._own_dtypes[:1]
        elif "dtype" in keys:
            dtypes = [template.dtype]
        # For each dtype that the scheme, the op and the chip take, a workload that tells its block, UB and cores.
        self.workloads = self._workloads(dtypes)
        offset_field = self.scheme.offset_field(self.layout)
        self.most_elements = self.layout.limit(offset_field) if offset_field else 2**62
        length_fields = [field.name for field in self.scheme.fields if field.type.bytes >= 4]
        self._safe_elements = min(self.layout.limit(name) for name in length_fields if name in self.layout.by_role) // 2

    def dtype_names(self, swept: Container[DType]) -> tuple[str, ...]:
        """Every dtype that an input has in the trials of these dtypes."""
        names = (each.dtype.name for dtype, work in self.workloads.items() if dtype in swept for each in work.inputs)
        return tuple(dict.fromkeys(names))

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
                f"op: {op} has one input here, so nothing is broadcast. Sweep equal shapes, or two inputs."
            )
        return ("same",)

    def _workloads(self, dtypes: list[DType]) -> dict[DType, Workload]:
        workloads, reasons = {}, []
        for dtype in dtypes:
            for pattern in self.patterns:
                work = workload_of(self.case(Trial(dtype, self.shapes(pattern, 2, 64))))
                try:
                    check_support(self.scheme, work)
                    self.scheme.admit(work)
                    workloads[dtype] = work
                except Refusal as refusal:
                    reasons.append(refusal.finding)
        if not workloads:
            raise InputError(f"there is nothing to sweep. {reasons[0].message} {reasons[0].help}")
        return workloads

    def shapes(self, pattern: str, rows: int, columns: int, short_input: int = -1) -> tuple[Shape, ...]:
        """The inputs of a two-axis output. Pattern any is a column against a row."""
        if pattern == "same":
            return ((rows * columns,),) * self.input_count
        shapes: list[Shape] = [(1, columns) if pattern == "any" else (rows, columns)] * self.input_count
        shapes[short_input] = (1, columns) if pattern == "row" else (rows, 1)
        return tuple(shapes)

    def case(self, trial: Trial, proof_only: bool = False) -> Case:
        shapes = trial.shapes
        tensors: dict[str, Any]
        if len(shapes) > 2 or any(own not in (None, trial.dtype) for own in self._own_dtypes):
            dtypes = self._own_dtypes or [None] * len(shapes)
            tensors = {"inputs": [Input(*each) for each in zip(shapes, dtypes, strict=True)]}
        elif len(shapes) == 1 or (shapes[0] == shapes[1] and self._keys.get("op") != "custom"):
            tensors = {"shape": shapes[0]}
        else:
            tensors = {"shape": shapes[0], "bcast": shapes[1]}
        replay = "off" if proof_only or trial.size > _REPLAYED_ELEMENTS[self.replay] else "auto"
        return Case(**{**self._keys, **tensors, "dtype": trial.dtype, "replay": replay})

    def within_reach(self, trial: Trial) -> bool:
        """Whether the struct's fields can hold the case. Where they cannot, no tiling function is to blame."""
        size = trial.size
        if size > self.most_elements:
            return False
        if size <= self._safe_elements:
            return True
        case = self.case(trial)
        best = proved(case, workload_of(case), self.scheme, "best")
        return all(finding.code != Code.FIELD_OVERFLOW for finding in best.findings)
