"""Element types: their spellings, widths and promotion."""

from collections.abc import Mapping
from functools import cache
from typing import Literal, NamedTuple

from tilecalc.errors import quoted, suggestion

_C_TYPES = {"float16": "half", "float32": "float", "float64": "double", "bool": "uint8_t"}


class DType(NamedTuple):
    name: str
    bytes: int
    kind: Literal["float", "int", "uint", "bool", "complex"]
    # Where several elements share a byte, `bytes` is 1.
    per_byte: int = 1

    def __str__(self) -> str:
        return self.name

    @property
    def is_integer(self) -> bool:
        return self.kind in ("int", "uint")

    @property
    def is_narrow_float(self) -> bool:
        return self.kind == "float" and self.bytes == 1

    @property
    def c_type(self) -> str:
        """As a kernel spells it."""
        return _C_TYPES.get(self.name, f"{self.name}_t")

    def bytes_of(self, elements: int) -> int:
        return -(-elements * self.bytes // self.per_byte)

    def elements_in(self, size_bytes: int) -> int:
        """Whole ones."""
        return size_bytes * self.per_byte // self.bytes

    def elements_touched(self, size_bytes: int) -> int:
        return -self.elements_in(-size_bytes)

    @property
    def values(self) -> range:
        """What an integer type, or bool, can hold."""
        return _integers(1 if self.kind == "bool" else 8 * self.bytes // self.per_byte, self.kind == "int")

    def wrapped(self, number: int) -> int:
        """The number as an integer type stores it."""
        span = self.values
        return (number - span.start) % (span.stop - span.start) + span.start


@cache
def _integers(bits: int, is_signed: bool) -> range:
    span = 1 << bits
    return range(-span // 2, span // 2) if is_signed else range(span)


DTYPES = {
    dtype.name: dtype
    for dtype in (
        DType("float16", 2, "float"),
        DType("bfloat16", 2, "float"),
        DType("float32", 4, "float"),
        DType("float64", 8, "float"),
        *(DType(f"int{8 * width}", width, "int") for width in (1, 2, 4, 8)),
        *(DType(f"uint{8 * width}", width, "uint") for width in (1, 2, 4, 8)),
        DType("bool", 1, "bool"),
    )
}

# An operator's source may take these too. Plans have no use for them.
TENSOR_DTYPES = DTYPES | {
    dtype.name: dtype
    for dtype in (
        *(DType(f"complex{8 * width}", width, "complex") for width in (4, 8, 16)),
        *(DType(name, 1, "float") for name in ("float8_e4m3fn", "float8_e5m2", "float8_e8m0", "hifloat8")),
        *(DType(name, 1, "float", per_byte=2) for name in ("float4_e2m1", "float4_e1m2")),
        DType("int4", 1, "int", per_byte=2),
        DType("uint1", 1, "bool", per_byte=8),
    )
}

_OTHER_NAMES = {
    **dict.fromkeys(("fp16", "f16", "half"), "float16"),
    **dict.fromkeys(("fp32", "f32", "float"), "float32"),
    **dict.fromkeys(("fp64", "f64", "double"), "float64"),
    **{f"{short}{bits}": f"{long}{bits}" for short, long in (("i", "int"), ("u", "uint")) for bits in (8, 16, 32, 64)},
    "bf16": "bfloat16",
    "int": "int32",
    **dict.fromkeys(("fp8_e4m3fn", "fp8_e4m3", "float8_e4m3"), "float8_e4m3fn"),
    "fp8_e5m2": "float8_e5m2",
    **dict.fromkeys(("fp8_e8m0", "float8_e8m0fnu"), "float8_e8m0"),
    "hif8": "hifloat8",
    **dict.fromkeys(("fp4_e2m1", "fp4x2_e2m1", "float4_e2m1fn"), "float4_e2m1"),
    **dict.fromkeys(("fp4_e1m2", "fp4x2_e1m2"), "float4_e1m2"),
    "int4b": "int4",
}


def find_dtype(value: object, among: Mapping[str, DType] = DTYPES) -> DType | None:
    if isinstance(value, DType):
        return value
    if isinstance(value, str) and value in among:
        return among[value]
    if any(kind.__name__ == "dtype" for kind in type(value).__mro__):
        # numpy's and PyTorch's dtype objects print as their names.
        value = str(value)
    elif isinstance(value, type) and value.__module__ in ("numpy", "ml_dtypes"):
        value = value.__name__
    if not isinstance(value, str):
        return None
    name = value.strip().lower()
    for prefix in ("ge::", "dt_", "acl_", "torch.", "np.", "std::"):
        name = name.removeprefix(prefix)
    name = name.removesuffix("_t")
    return among.get(_OTHER_NAMES.get(name, name))


def parse_dtype(value: object, among: Mapping[str, DType] = DTYPES) -> DType:
    dtype = find_dtype(value, among)
    if dtype is None:
        hint = suggestion(value, [*among, "fp16", "fp32", "bf16"])
        raise ValueError(f"{quoted(value)} is not a dtype.{hint} The dtypes are {', '.join(among)}.")
    return dtype


def parse_tensor_dtype(value: object) -> DType:
    return parse_dtype(value, TENSOR_DTYPES)


def promote(first: DType, second: DType) -> DType | None:
    """The common type by PyTorch's rules, or None where it has none."""
    if first == second:
        return first
    narrow, wide = sorted((first, second), key=lambda dtype: (dtype.kind == "float", dtype.kind != "bool", dtype.bytes))
    if wide.kind == "float":
        return DTYPES["float32"] if narrow.kind == "float" and narrow.bytes == wide.bytes else wide
    if any(dtype.kind == "uint" and dtype.bytes > 1 for dtype in (narrow, wide)):
        return None
    return DTYPES["int16"] if narrow.is_integer and wide.bytes == 1 else wide
