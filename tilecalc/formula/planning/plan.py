"""One case of a Program, with the numbers that its host chooses. A core can then be run on any machine."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, NamedTuple

import numpy as np

from tilecalc.formula.lowering import tiler
from tilecalc.formula.lowering.names import type_name
from tilecalc.formula.lowering.program import DtypeRow, Program, Tensor
from tilecalc.formula.lowering.tile_calls import C_TYPES
from tilecalc.formula.lowering.tilings import Tiling
from tilecalc.formula.planning.interpreter import MACHINE, Machine, Place, Scope, run, run_function, value_of
from tilecalc.results.ub_use import used_bytes
from tilecalc.rules.arith import round_up
from tilecalc.spec.chips import BLOCK_BYTES, Chip
from tilecalc.spec.dtypes import DTYPES, DType
from tilecalc.spec.shapes import Shape

WORKSPACE = "workspace"
BYTES = DTYPES["uint8"]


class UbBuffer(NamedTuple):
    name: str
    count: int  # type: ignore[assignment]
    bytes: int
    start_bytes: int


class Operand(NamedTuple):
    tensor: Tensor
    shape: Shape
    dtype: DType
    # The formula's name. A result that has an input's gets .out after it.
    label: str

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def size_bytes(self) -> int:
        return self.size * self.dtype.bytes


@dataclass(frozen=True)
class Plan:
    program: Program
    chip: Chip
    operands: list[Operand]
    # 0 if no tiling fits the UB.
    key: int
    block_dim: int
    # The struct.
    values: dict[str, int | float]

    @property
    def tiling(self) -> Tiling:
        return self.program.tilings[self.key]

    @property
    def has_work(self) -> bool:
        return bool(self.key and self.values["share"])

    @cached_property
    def types(self) -> dict[str, DType]:
        """By their names in C++."""
        types = {name: DTYPES[dtype] for dtype, name in C_TYPES.items() if dtype != "bool"}
        own = {type_name(each.tensor.name): types[C_TYPES[each.dtype.name]] for each in self.operands}
        return types | own | {"Value": self.program.rows[0].value, "uint32_t": DTYPES["uint32"]}

    @cached_property
    def _scope(self) -> Scope:
        scope: Scope = {f"t.{name}": value for name, value in self.values.items()}
        scope |= {f"{each.tensor.name}Bytes": each.dtype.bytes for each in self.operands}
        run(self.tiling.sizes, scope)
        return scope

    @cached_property
    def buffers(self) -> list[UbBuffer]:
        buffers, start = [], 0
        for buffer in self.tiling.buffers if self.has_work else ():
            count = 1 if buffer.count is None else value_of(buffer.count, self._scope)
            buffers.append(
                UbBuffer(buffer.name, count, round_up(value_of(buffer.bytes, self._scope), BLOCK_BYTES), start)
            )
            start += count * buffers[-1].bytes
        return buffers

    @property
    def ub_bytes(self) -> int:
        return used_bytes(self.buffers)

    @property
    def workspace_bytes(self) -> int:
        """Without the system's part."""
        if not self.has_work or self.values["parts"] == 1:
            return 0
        return int(self.tiling.totals * self.block_dim * value_of(self.tiling.total_size, self._scope) * 4)

    @property
    def cores(self) -> Iterator[int]:
        """Those that do something."""
        return iter(range(self.block_dim * self.has_work))

    def run_core(self, machine: "CoreMachine") -> None:
        scope = {**self._scope, MACHINE: machine, "sharedGm": Place(WORKSPACE, 0, DTYPES["float32"])}
        for each in self.operands:
            scope[f"{each.tensor.name}Gm"] = Place(each.tensor.name, 0, self.types[type_name(each.tensor.name)])
        for buffer, declared in zip(self.buffers, self.tiling.buffers, strict=True):
            scope[buffer.name] = (
                buffer if declared.is_queue else Place("", buffer.start_bytes, self.types[declared.type])
            )
        run_function(self.tiling.code, scope)


class CoreMachine(Machine):
    """The calls that mean the same on every machine. A vector call is any other name, and goes to `vector`."""

    def __init__(self, plan: Plan, core: int) -> None:
        self.plan, self.core = plan, core
        self._allocated = dict.fromkeys(("inQueue", "outQueue"), 0)

    def call(self, name: str, args: list[Any]) -> Any:
        method = getattr(self, name, None)
        return method(*args) if method else self.vector(name, args)

    def vector(self, name: str, args: list[Any]) -> None:
        pass

    def copy(
        self, ub: Place, gm: Place, is_load: bool, bursts: int, length_bytes: int, gm_step: int, ub_step: int
    ) -> None:
        """The steps are the bytes from one burst's start to the next."""

    def DataCopyPad(self, dst: Place, src: Place, params: list[int], _padding: object = None) -> None:
        bursts, length, source_gap, target_gap, _ = params
        ub, gm, ub_gap, gm_gap = (
            (src, dst, source_gap, target_gap) if dst.memory else (dst, src, target_gap, source_gap)
        )
        self.copy(
            ub,
            gm,
            not dst.memory,
            bursts,
            length,
            length + gm_gap,
            round_up(length, BLOCK_BYTES) + ub_gap * BLOCK_BYTES,
        )

    def GetBlockIdx(self) -> int:
        return self.core

    def GetBlockNum(self) -> int:
        return self.plan.block_dim

    def ElementBytes(self, tensor: Place) -> int:
        return tensor.dtype.bytes

    def ReinterpretCast(self, tensor: Place, c_type: str) -> Place:
        return Place(tensor.memory, tensor.start_bytes, self.plan.types[c_type])

    def AllocTensor(self, queue: UbBuffer) -> Place:
        self._allocated[queue.name] += 1
        return self._current(queue)

    def DeQue(self, queue: UbBuffer) -> Place:
        return self._current(queue)

    def _current(self, queue: UbBuffer) -> Place:
        return Place("", queue.start_bytes + (self._allocated[queue.name] - 1) % queue.count * queue.bytes, BYTES)

    def EnQue(self, queue: UbBuffer, tensor: Place) -> None:
        pass

    def FreeTensor(self, queue: UbBuffer, tensor: Place) -> None:
        pass

    def PipeBarrier(self, pipe: str) -> None:
        pass

    def SyncAll(self) -> None:
        pass


def planned(program: Program, chip: Chip, sizes: dict[str, int], row: DtypeRow) -> Plan:
    """`sizes` has the lengths of the named dimensions, if the shapes have any."""
    signature = program.signature

    def shape_of(lengths: Any) -> Shape:
        return tuple(int(length.times * sizes.get(length.name, 1)) for length in lengths)

    def label(tensor: Tensor) -> str:
        return tensor.port.name + ".out" * (not tensor.is_input and tensor.port.name in program.names.inputs)

    pairs = zip(program.tensors, row.tensors, strict=True)
    operands = [Operand(each, shape_of(each.port.shape), dtype, label(each)) for each, dtype in pairs]
    domain = shape_of(signature.domain)
    scope: Scope = {f"{prefix}.{name}": 0 for name in program.fields for prefix in ("t", "best")}
    scope |= {f"t.{axis.field}": prod(domain[at] for at in axis.members) for axis in program.geometry.axes}
    scope |= {f"{each.tensor.name}Bytes": each.dtype.bytes for each in operands}
    scope |= {MACHINE: Machine(), tiler.CORES.detail: chip.cores, tiler.UB_BYTES.detail: chip.ub_bytes}
    scope |= {tiler.KEY.detail: 0, tiler.BEST_TIME.detail: tiler.NO_TIME}
    key, block_dim = min(program.tilings), 1
    if prod(domain):
        run_function(program.tiler, scope)
        key = scope[tiler.KEY.detail]
        block_dim = value_of(tiler.block_dim(), scope) if key else 0
    values: dict[str, int | float] = {name: int(scope[f"t.{name}"]) for name in program.fields}
    with np.errstate(over="ignore"):
        # The framework passes an attribute as a float32.
        scope |= {
            f"{program.names.attrs[name]}Attr": float(np.float32(value)) for name, value in signature.attrs.items()
        }
        values |= {name: float(np.float32(value_of(expr, scope))) for name, expr in program.numbers.items()}
    return Plan(program, chip, operands, key, block_dim, values)
