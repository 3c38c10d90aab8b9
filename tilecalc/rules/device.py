"""The limits of arch 2201 that the stand-in is given."""

from tilecalc.rules.arith import round_down
from tilecalc.rules.buffers import MAX_BUFFERS
from tilecalc.rules.copies import DATA_COPY_PAD, MAX_BURSTS
from tilecalc.rules.vector import REPEAT_BYTES
from tilecalc.spec.chips import ARCHS, BLOCK_BYTES

MODELLED_ARCH = ARCHS["2201"]
SYSTEM_WORKSPACE_BYTES = 16 * 2**20
# A high-level call's temporary stops this far short of the UB's end.
_TEMPORARY_MARGIN_BYTES = 128


def short_soc_name(chip_name: str) -> str:
    """The toolkit's name for the family of a chip of this arch."""
    return "Ascend910_93" if "910_93" in chip_name else "Ascend910B"


def device_limits(cores: int, ub_bytes: int) -> dict[str, int]:
    """`ub_bytes` is what the host's query gives."""
    physical_ub_bytes = ub_bytes + MODELLED_ARCH.reserved_ub_bytes
    # The end of the UB, which Select and some high-level calls write.
    reserve_bytes = MODELLED_ARCH.api_reserve_bytes
    return {
        "cores": cores,
        "block_bytes": BLOCK_BYTES,
        "repeat_bytes": REPEAT_BYTES,
        "usable_ub_bytes": ub_bytes,
        "physical_ub_bytes": physical_ub_bytes,
        "reserve_start": round_down(max(physical_ub_bytes - reserve_bytes, 0), BLOCK_BYTES),
        "reserve_bytes": reserve_bytes,
        "temporary_end": physical_ub_bytes - _TEMPORARY_MARGIN_BYTES,
        "buffers": MAX_BUFFERS,
        "bursts": MAX_BURSTS,
        "padded_burst_bytes": DATA_COPY_PAD.max_burst_bytes,
        # For each ordered pair of pipes.
        "event_ids": 8,
        "cache_line_bytes": 64,
        "system_workspace_bytes": SYSTEM_WORKSPACE_BYTES,
        # PyTorch's allocator adds the first to a size, and rounds up to the second.
        "allocator_extra_bytes": 32,
        "allocator_unit_bytes": 512,
    }
