"""What a core declares in the Unified Buffer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from tilecalc.model.kernel.workload import Workload
from tilecalc.results.ub_use import used_bytes
from tilecalc.rules.arith import largest, round_up
from tilecalc.spec.chips import BLOCK_BYTES, Arch

TEMPORARY = "broadcast-temp"
OFFSETS = "offsets"
# Of one entry in a table for Gather.
OFFSET_BYTES = 4


@dataclass(slots=True)
class Buffer:
    name: str
    count: int
    bytes: int
    # Bytes per element if it holds a whole tile, and 0 if its size does not follow the tile's.
    element_bytes: int = 0
    # It holds one bit for each element of the tile.
    is_mask: bool = False


@dataclass(slots=True)
class UbLayout:
    # As declared, in order, with Broadcast's temporary last.
    buffers: list[Buffer]
    # Where each input is loaded. In a packed queue these are parts of one declared buffer.
    load_slots: list[Buffer]
    store_slot: Buffer
    # The other buffers that a step's computation runs through.
    work_slots: list[Buffer]
    packed: bool
    # The elements that a buffer of a whole tile was declared for.
    tile_length: int
    # Gather expands the inputs, this many elements in a call. 0 if Broadcast and copies do.
    table_length: int = 0
    # The longest step that fits, from a kernel whose steps are whole rows and whose other buffers follow them.
    longest_rows_step: Callable[[], int] | None = field(default=None, compare=False)

    @property
    def used_bytes(self) -> int:
        return used_bytes(self.buffers)

    @property
    def input_queue_buffers(self) -> int:
        return self.load_slots[0].count * (1 if self.packed else len(self.load_slots))

    @property
    def expanded_inputs(self) -> list[int]:
        names = {buffer.name for buffer in self.work_slots}
        return [at for at, slot in enumerate(self.load_slots) if f"{slot.name}-expanded" in names]

    def summary(self) -> str:
        return ", ".join(
            f"{buffer.name} {buffer.bytes:,} B"
            if buffer.count == 1
            else f"{buffer.name} {buffer.count} x {buffer.bytes:,} B"
            for buffer in self.buffers
        )

    def longest_tile(self, work: Workload) -> int:
        """The most elements, in whole blocks, that fit the UB if only the buffers that hold a tile change."""
        slots = [*self.load_slots, *self.work_slots]
        tiles = [(slot.count, slot.element_bytes) for slot in slots if slot.element_bytes]
        following_bytes = sum(slot.count * slot.bytes for slot in slots if slot.element_bytes or slot.is_mask)
        room = work.ub_bytes - self.used_bytes + following_bytes
        block = work.block_elements

        def fits(blocks: int) -> bool:
            tile_bytes = sum(count * round_up(blocks * block * width, BLOCK_BYTES) for count, width in tiles)
            return tile_bytes + work.masks * mask_bytes(blocks * block) <= room

        return block * largest(fits, room // (block * sum(count * width for count, width in tiles)))


def mask_bytes(length: int) -> int:
    return round_up(length, 8 * BLOCK_BYTES) // 8


def result_bytes(work: Workload, index: int) -> int:
    """Bytes per element of the buffer that holds input `index` as a whole tile, and in place the result too."""
    width = work.inputs[index].dtype.bytes
    return max(width, work.out.dtype.bytes) if work.in_place and index == 0 else width


def declare(
    work: Workload,
    length: int,
    expanded: Mapping[int, int] | None = None,
    temporary_bytes: int = 0,
    packed: bool = False,
    table_length: int = 0,
) -> UbLayout:
    """The buffers for tiles of `length` elements.

    `expanded` maps the index of each input that is expanded in the UB to the elements that its queue buffer holds.
    """

    def tile_buffer(name: str, count: int, width: int) -> Buffer:
        return Buffer(name, count, round_up(length * width, BLOCK_BYTES), width)

    loads, expansions = [], []
    for index, operand in enumerate(work.inputs):
        if expanded and index in expanded:
            loaded_bytes = round_up(expanded[index] * operand.dtype.bytes, BLOCK_BYTES)
            loads.append(Buffer(operand.name, work.buffer_num, loaded_bytes))
            expansions.append(tile_buffer(f"{operand.name}-expanded", 1, result_bytes(work, index)))
        else:
            loads.append(tile_buffer(operand.name, work.buffer_num, result_bytes(work, index)))
    if work.in_place:
        store = expansions[0] if expanded and 0 in expanded else loads[0]
        others = expansions
    else:
        store = tile_buffer("out", work.buffer_num, work.out.dtype.bytes)
        others = [store, *expansions]
    for name, width, fixed_bytes in work.scratch:
        others.append(tile_buffer(name, 1, width) if width else Buffer(name, 1, round_up(fixed_bytes, BLOCK_BYTES)))
    others += [Buffer(f"mask{index}", 1, mask_bytes(length), is_mask=True) for index in range(work.masks)]
    if table_length and expanded:
        # A table for each, and one of scratch for making them.
        others.append(Buffer(OFFSETS, 1, (len(expanded) + 1) * round_up(table_length * OFFSET_BYTES, BLOCK_BYTES)))
    queues = [Buffer("inputs", work.buffer_num, sum(slot.bytes for slot in loads))] if packed else loads
    temporary = [Buffer(TEMPORARY, 1, temporary_bytes)] if temporary_bytes else []
    return UbLayout([*queues, *others, *temporary], loads, store, others, packed, length, table_length)


def broadcast_temporary_bytes(arch: Arch, width: int, rows: int, columns: int) -> int:
    """What Broadcast takes from the leftover UB to turn (rows, 1) into (rows, columns)."""
    if arch.name == "3510":
        return 0
    working_width = max(width, 2)
    # 8-bit data is widened to float16 on the way.
    widened_bytes = 2 * (round_up(rows, 16) + round_up(rows * columns, 16)) if width == 1 else 0
    if arch.name == "2002":
        return BLOCK_BYTES + rows * columns * working_width + widened_bytes
    per_block = BLOCK_BYTES // working_width
    padding_bytes = BLOCK_BYTES * round_up(columns, per_block) if columns % per_block else 0
    return BLOCK_BYTES * per_block + widened_bytes + padding_bytes
