"""What the programming guide's two structs share: the even, former and tail groups, and the dtype code."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from tilecalc.model.kernel.layout import SchemeField
from tilecalc.model.kernel.workload import Workload
from tilecalc.model.schemes.base import Reader
from tilecalc.model.schemes.flat import Cores, end_to_end
from tilecalc.results.codes import Code
from tilecalc.results.findings import Refusal
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.tilings import Value

UINT32 = DTYPES["uint32"]
DTYPE_CODES = ("bfloat16", "float16", "float32", "int8", "int16", "int32")


class GroupFields(NamedTuple):
    share: str
    tile_num: str
    tile_length: str
    last_tile_length: str


GROUPS = {
    "even": GroupFields("blockLength", "tileNum", "tileLength", "lastTileLength"),
    "former": GroupFields("formerLength", "formerTileNum", "formerTileLength", "formerLastTileLength"),
    "tail": GroupFields("tailLength", "tailTileNum", "tailTileLength", "tailLastTileLength"),
}
SHARE_FIELDS = tuple(group.share for group in GROUPS.values())
TILE_FIELDS = tuple(field for group in GROUPS.values() for field in (group.tile_length, group.last_tile_length))


def _group_fields(label: str) -> Iterator[SchemeField]:
    whose = "each core's" if label == "even" else f"a {label} core's"
    for name, meaning in zip(GROUPS[label], ("share", "tile count", "tile length", "last tile length"), strict=True):
        yield SchemeField(name, UINT32, f"{whose} {meaning}")


DATA_TYPE = SchemeField(
    "dataType", UINT32, ", ".join(f"{code} {name}" for code, name in enumerate(DTYPE_CODES)), optional=True
)
IS_EVEN_CORE = SchemeField("isEvenCore", UINT32, "if not 0, all cores use the fields without a prefix")
GROUP_FIELDS = (
    *_group_fields("even"),
    SchemeField("formerNum", UINT32, "the number of former cores"),
    *_group_fields("former"),
    SchemeField("tailNum", UINT32, "the number of tail cores (not read)", optional=True),
    *_group_fields("tail"),
)


def dtype_code(work: Workload) -> int:
    names = list(dict.fromkeys(operand.dtype.name for operand in work.operands))
    if len(names) > 1 or names[0] not in DTYPE_CODES:
        raise Refusal(
            Code.NO_PLAN,
            f"dataType stands for one of {', '.join(DTYPE_CODES)}, not for {' and '.join(names)}.",
            "Use scheme block-factor or big-small, or strided for a broadcast.",
        )
    return DTYPE_CODES.index(names[0])


def read_cores(work: Workload, struct: Reader) -> Iterator[tuple[Cores, GroupFields]]:
    """The groups that some launched core uses."""
    struct.restates("dataType", dtype_code(work), f"the code of {work.out.dtype}")
    if struct.given("isEvenCore"):
        numbers = {"even": struct.block_dim}
    else:
        former = min(struct.count("formerNum"), struct.block_dim)
        numbers = {"former": former, "tail": struct.block_dim - former}
    kinds = [(label, number, GROUPS[label].share) for label, number in numbers.items()]
    return ((cores, GROUPS[cores.label]) for cores in end_to_end(struct, kinds))


# From a share's length: tileNum, tileLength and lastTileLength.
Tiler = Callable[[int], tuple[int, int, int]]


def even_split(share: int, tiler: Tiler) -> dict[str, Value]:
    return {"isEvenCore": 1, **dict(zip(GROUPS["even"], (share, *tiler(share)), strict=True))}


def uneven_split(units: int, unit_elements: int, cores: int, tiler: Tiler) -> dict[str, Value]:
    """Former cores take one unit more than tail cores."""
    tail_units, former_cores = divmod(units, cores)
    values: dict[str, Value] = {"formerNum": former_cores, "tailNum": cores - former_cores}
    for label, share in (("former", (tail_units + 1) * unit_elements), ("tail", tail_units * unit_elements)):
        values.update(zip(GROUPS[label], (share, *tiler(share)), strict=True))
    return values


def split(units: int, unit_elements: int, cores: int, tiler: Tiler) -> dict[str, Value]:
    if units % cores:
        return uneven_split(units, unit_elements, cores, tiler)
    return even_split(units // cores * unit_elements, tiler)
