"""The chips, as data from chips.json."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, InstanceOf

from tilecalc.errors import quoted, suggestion

BLOCK_BYTES = 32
DEFAULT_SOC = "Ascend910B1"


@dataclass(frozen=True, eq=False)
class Arch:
    """The rules that a family of chips shares."""

    name: str
    # The widest element that DataCopyPad, Broadcast and Duplicate take; 0 where the call is missing.
    copy_pad_bytes: int
    broadcast_bytes: int
    fill_bytes: int
    queue_buffers: int
    bfloat16: bool
    native: dict[str, frozenset[str]]
    casts: tuple[tuple[str, str], ...]
    # The bytes of the elements that Gather takes. Only listed for a chip with DataCopyPad.
    gather_widths: Sequence[int] = ()
    aic_version: str = ""
    reserved_ub_bytes: int = 0
    # What Select and a few other calls use of the UB, beside the kernel's buffers.
    api_reserve_bytes: int = 0
    gm_alignment_bytes: int = 0
    # A kernel with more than `queue_buffers` has passed on such a chip.
    has_spare_event_ids: bool = False


class Chip(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    arch: InstanceOf[Arch]
    cores: int
    ub_bytes: int

    def with_cores(self, cores: int) -> "Chip":
        return self.model_copy(update={"cores": cores})


def _arch(name: str, facts: dict[str, Any]) -> Arch:
    native = {op: frozenset(dtypes.split()) for ops, dtypes in facts["native"].items() for op in ops.split()}
    casts = []
    # "a=b" is a cast in both directions, "a>b" in one.
    for cast in facts["casts"].split():
        source, target = cast.replace("=", ">").split(">")
        casts += [(source, target), (target, source)] if "=" in cast else [(source, target)]
    return Arch(name=name, **{**facts, "native": native, "casts": tuple(casts)})


_DATA = json.loads(Path(__file__).with_name("chips.json").read_bytes())
ARCHS = {name: _arch(name, facts) for name, facts in _DATA["archs"].items()}
CHIPS = {
    f"Ascend{name}": Chip(name=f"Ascend{name}", arch=ARCHS[row["arch"]], cores=row["cores"], ub_bytes=row["ub_bytes"])
    for row in _DATA["chips"]
    for name in row["names"].split()
}


def _lookup_key(name: str) -> str:
    return name.strip().lower().removeprefix("ascend").lstrip(" _-")


_NAMES_BY_KEY = {_lookup_key(name): name for name in CHIPS}


def parse_soc(value: object) -> str:
    key = _lookup_key(value if isinstance(value, str) else quoted(value))
    if key in _NAMES_BY_KEY:
        return _NAMES_BY_KEY[key]
    family = [name for other, name in _NAMES_BY_KEY.items() if len(key) > 2 and other.startswith(key)]
    if key == "910b":
        family.append("Ascend910ProB (which equals the old 30-core 910B)")
    if family:
        raise ValueError(f"{quoted(value)} is ambiguous. Choose one of {', '.join(family)}.")
    hint = suggestion(f"Ascend{key}", CHIPS) if key[:1].isdigit() else ""
    raise ValueError(f"{quoted(value)} is not a known chip.{hint} `tilecalc socs` lists them; or give a platform file.")
