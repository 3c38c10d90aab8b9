"""The body of a kernel's Compute: the vector calls for one op and one set of dtypes."""

from collections.abc import Sequence
from typing import NamedTuple

from tilecalc.errors import InputError
from tilecalc.model.kernel.compute import cast_chain, computation, wraps_around
from tilecalc.rules.target import TARGETS
from tilecalc.spec.chips import BLOCK_BYTES, Arch
from tilecalc.spec.dtypes import DTYPES, DType

_HALF, _FLOAT, _INT8, _UINT8 = (DTYPES[name] for name in ("float16", "float32", "int8", "uint8"))
# What gives 0 or 1 on bools, as numpy does.
_BOOL_CALLS = {"add": "Max", "mul": "Min", "max": "Max", "min": "Min", "abs": "Abs", "relu": "Relu"}
_USE_CUSTOM = "or use --op custom and write it yourself."


class LocalTensor(NamedTuple):
    name: str
    dtype: DType
    # The tensor whose bytes it shows as another dtype.
    view_of: str = ""


class Body:
    """Statements in order, with a barrier wherever a call depends on an earlier one."""

    def __init__(self, arch: Arch) -> None:
        self.arch = arch
        # The scratch buffers that it needs, each one tile long.
        self.tiles: list[LocalTensor] = []
        self.lines: list[str] = []
        # The last call is a cast, which stops at the ends of its result's range.
        self.saturates = False
        self._stops: dict[DType, LocalTensor] = {}
        self._written: set[str] = set()
        self._read: set[str] = set()

    def tile(self, dtype: DType) -> LocalTensor:
        self.tiles.append(LocalTensor(f"cast{len(self.tiles)}", dtype))
        return self.tiles[-1]

    def view(self, name: str, tensor: LocalTensor, dtype: DType) -> LocalTensor:
        self.lines.append(f"const auto {name} = {_seen_as(tensor, dtype).name};")
        return LocalTensor(name, dtype, tensor.name)

    def call(self, name: str, result: LocalTensor, sources: Sequence[LocalTensor], rest: str = "count") -> None:
        written, *read = (each.view_of or each.name for each in (result, *sources))
        if written in self._read or self._written & {written, *read}:
            self.lines.append("PipeBarrier<PIPE_V>();")
            self._written, self._read = set(), set()
        self.saturates = name == "Cast"
        self._written.add(written)
        self._read.update(read)
        self.lines.append(f"{name}({', '.join(each.name for each in (result, *sources))}, {rest});")

    def cast(self, result: LocalTensor, source: LocalTensor) -> LocalTensor:
        chain = cast_chain(source.dtype, result.dtype, self.arch)
        assert chain is not None
        if len(chain) == 1:
            per_block = BLOCK_BYTES // source.dtype.bytes
            self.call("DataCopy", result, [source], f"(count + {per_block - 1}) / {per_block} * {per_block}")
        for at in range(1, len(chain)):
            target = result if at == len(chain) - 1 else self._stop(chain[at])
            mode = _rounding(chain[at - 1], chain[at], self.arch, truncates=result.dtype.kind != "float")
            if (chain[at - 1], chain[at]) == (DTYPES["int32"], _HALF):
                self.lines.append("SetDeqScale(half(1.0f)); // A cast from int32_t to half multiplies by it.")
            self.call("Cast", target, [source], f"RoundMode::{mode}, count")
            source = target
        return result

    def _stop(self, dtype: DType) -> LocalTensor:
        if dtype not in self._stops:
            self._stops[dtype] = self.tile(dtype)
        return self._stops[dtype]


def _rounding(source: DType, target: DType, arch: Arch, truncates: bool) -> str:
    """As in numpy: towards zero on the way to an integer, and otherwise to the nearest."""
    rule = next(family.calls["Cast"] for family in TARGETS[arch.name].call_families if "Cast" in family.calls)
    allowed = rule["modes"][source.name][target.name].split()
    wanted = ["CAST_TRUNC"] * (truncates and source.kind == "float") + ["CAST_NONE", "CAST_RINT"]
    return next(mode for mode in wanted if mode in allowed)


def _seen_as(tensor: LocalTensor, dtype: DType) -> LocalTensor:
    if dtype == tensor.dtype:
        return tensor
    return LocalTensor(f"{tensor.name}.ReinterpretCast<{dtype.c_type}>()", dtype, tensor.name)


def built_in(op: str, inputs: Sequence[LocalTensor], out: LocalTensor, arch: Arch) -> Body:
    """For an op that the chip can run on these dtypes."""
    body, dtypes = Body(arch), tuple(each.dtype for each in inputs)
    all_bool = all(dtype.kind == "bool" for dtype in dtypes)
    if out.dtype.kind == "bool" and not (all_bool and op in (*_BOOL_CALLS, "cast")):
        raise InputError(f"there is no kernel for {op} with a bool result. Give another --out-dtype, {_USE_CUSTOM}")
    if op in ("exp", "sqrt") and out.dtype.kind != "float":
        raise InputError(f"{op} gives fractions, which {out.dtype} cannot hold. Give a float as --out-dtype.")
    if op == "cast":
        body.cast(out, inputs[0])
    elif wraps_around(op, (*dtypes, out.dtype)) and out.dtype.name not in arch.native[op]:
        _wrapping(body, op.capitalize(), inputs, out)
    else:
        compute = _compute_dtype(op, dtypes, out.dtype, arch)
        if compute not in dtypes:
            body.lines.append(f"// This computes in {compute.c_type}.")
        operands = [each if each.dtype == compute else body.cast(body.tile(compute), each) for each in inputs]
        own = [operand for operand in operands if operand not in inputs]
        result = out if out.dtype == compute else own[0] if own else body.tile(compute)
        body.call(_BOOL_CALLS[op] if out.dtype.kind == "bool" else op.capitalize(), result, operands)
        if result != out:
            body.cast(out, result)
    return body


def _compute_dtype(op: str, inputs: tuple[DType, ...], out: DType, arch: Arch) -> DType:
    """The planner's choice, unless that would round away digits that the result can show."""
    usual = computation(op, inputs, out, arch).dtype
    has_float = any(dtype.kind == "float" for dtype in inputs)
    if out.kind == "float":
        wanted = [out] if out.bytes > usual.bytes or not has_float else []
    elif has_float:
        wanted = [_FLOAT]
    else:
        # Small integers go through half, which is exact up to 2,048 only.
        wanted = [DTYPES["int32"]] if out.bytes > max(dtype.bytes for dtype in inputs) else []
    wider = computation(op, (*inputs, *wanted), out, arch)
    return usual if wider.lacks or wider.dtype.bytes < usual.bytes else wider.dtype


def _wrapping(body: Body, call: str, inputs: Sequence[LocalTensor], out: LocalTensor) -> None:
    body.lines.append(f"// The chip has no 8-bit {call}. This goes through half to int16_t, and keeps the low byte.")
    if out.dtype == _UINT8:
        body.lines.append("// That byte is the same for signed inputs, whose product cannot overflow.")
    halves = [body.cast(body.tile(_HALF), _seen_as(each, _INT8)) for each in inputs]
    wholes = [body.view(f"whole{at}", half, DTYPES["int16"]) for at, half in enumerate(halves)]
    bits = body.view("bits0", halves[0], DTYPES["uint16"])
    for whole, half in zip(wholes, halves, strict=True):
        body.cast(whole, half)
    body.call(call, wholes[0], wholes)
    for shift in ("ShiftLeft", "ShiftRight"):
        body.call(shift, bits, [bits], "uint16_t(8), count")
    body.cast(_seen_as(out, _UINT8), body.cast(halves[0], wholes[0]))
    body.saturates = False


def can_sum(inputs: Sequence[LocalTensor], out: LocalTensor, arch: Arch) -> bool:
    dtypes = tuple(each.dtype for each in inputs)
    return out.dtype.kind != "bool" and not computation("add", dtypes, out.dtype, arch).lacks


def example_sum(inputs: Sequence[LocalTensor], out: LocalTensor, arch: Arch) -> Body:
    """What a custom op starts with. It reads every input, so that a sweep checks how each arrives."""
    body = Body(arch)
    if len(inputs) == 1 and inputs[0].dtype == out.dtype:
        body.cast(out, inputs[0])
        return body
    compute = _compute_dtype("add", tuple(each.dtype for each in inputs), out.dtype, arch)
    if len(inputs) > 2 and compute == _HALF and any(each.dtype == _HALF for each in inputs):
        # In half, the roundings of several additions would add up to more than the golden's tolerance.
        compute = _FLOAT
    result = out if out.dtype == compute else body.tile(compute)
    total = inputs[0] if inputs[0].dtype == compute else body.cast(result, inputs[0])
    spare = body.tile(compute) if any(each.dtype != compute for each in inputs[1:]) else result
    for each in inputs[1:]:
        body.call("Add", result, [total, each if each.dtype == compute else body.cast(spare, each)])
        total = result
    if total != out:
        body.cast(out, total)
    return body


def example_copy(source: LocalTensor | None, out: LocalTensor, arch: Arch) -> Body:
    """For dtypes that the chip cannot add: a copy of an input, or zeros."""
    body = Body(arch)
    if source:
        body.cast(out, source)
    else:
        words = "(count + 1) / 2" if out.dtype.bytes == 1 else f"count * {out.dtype.bytes // 2}"
        body.call("Duplicate", _seen_as(out, DTYPES["uint16"]), [], f"uint16_t(0), {words}")
    return body
