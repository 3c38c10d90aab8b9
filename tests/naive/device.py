"""What a naive kernel can do: read its struct, declare buffers, copy, and compute. Elements are their own indices."""

from collections import Counter, defaultdict
from math import prod

import numpy as np

# In elements moved, with each copy call counted as 50 more.
BUDGET = 300_000


class TooBig(Exception):
    """The values describe more work than can be listed."""


class Halt(Exception):
    """The kernel cannot go on. The argument is the finding's code."""


def up(size, multiple=32):
    return (size + multiple - 1) // multiple * multiple


def broadcast_temporary(arch, width, rows, columns):
    wide = max(width, 2)
    per_block = 32 // wide
    widening = 2 * (up(rows, 16) + up(rows * columns, 16)) if width == 1 else 0
    if arch == "3510":
        return 0
    if arch == "2002":
        return 32 + rows * columns * wide + widening
    return 32 * per_block + widening + (32 * up(columns, per_block) if columns % per_block else 0)


class Device:
    def __init__(self, work, layout, values, block_dim):
        self.work, self.block_dim, self.arch = work, block_dim, work.chip.arch
        self.fields = {member.role: (values[member.name], member.type.values) for member in layout.members}
        self.buffer_num = work.buffer_num
        self.shapes = [operand.shape for operand in work.inputs]
        self.out_shape = np.broadcast_shapes(*self.shapes)
        self.size = prod(self.out_shape)
        if self.size > BUDGET:
            raise TooBig
        self.sizes = [*map(prod, self.shapes), self.size]
        self.widths = [operand.dtype.bytes for operand in work.operands]
        self.block = 32 // min(self.widths)
        self.wanted = [
            np.broadcast_to(np.arange(prod(shape)).reshape(shape), self.out_shape).ravel().tolist()
            for shape in self.shapes
        ]
        self.whole_blocks = self.pads_end = False
        self.longest_burst_bytes = 2_097_151
        self.codes, self.trace = set(), []
        # For each element and core: how often it was written.
        self.writers = defaultdict(dict)
        # For each input and core: the output elements that got a wrong element of that input.
        self.wrong = defaultdict(lambda: defaultdict(set))
        self.copies, self.moved_bytes, self.cost = Counter(), Counter(), Counter()
        self.small_steps = Counter()
        self.busy_cores = set()
        self.most_ub_bytes = self.most_buffers = self.spent = 0
        self.core = self.step = 0

    def spend(self, amount):
        self.spent += amount
        if self.spent > BUDGET:
            raise TooBig

    def read(self, field):
        value = self.fields[field][0]
        if min(value if isinstance(value, tuple) else [value]) < 0:
            raise Halt("field-mismatch")
        return value

    def restates(self, field, fact):
        if field in self.fields:
            value = self.fields[field][0]
            if (value[: len(fact)] if isinstance(value, tuple) else value) != fact:
                raise Halt("field-mismatch")

    def held(self, field, number):
        """A number that the kernel keeps in this field's type."""
        if number not in self.fields[field][1]:
            raise Halt("field-overflow")
        return number

    def declare(self, length, short_lengths=None, temporary_bytes=0, packed=False, other_bytes=()):
        """Buffers for tiles of `length`. An input in `short_lengths` is loaded at that length and then expanded."""
        short_lengths, count = short_lengths or {}, self.buffer_num
        *in_widths, out_width = self.widths
        tile_widths = list(in_widths)
        if self.work.in_place:
            tile_widths[0] = max(in_widths[0], out_width)
        self.slot_bytes = [
            up(short_lengths[index] * width if index in short_lengths else length * tile_widths[index])
            for index, width in enumerate(in_widths)
        ]
        queues = [sum(self.slot_bytes)] if packed else self.slot_bytes
        single_widths = [tile_widths[index] for index in short_lengths]
        single_widths += [width for _, width, _ in self.work.scratch if width]
        sizes = queues * count + [up(length * width) for width in single_widths]
        sizes += [up(fixed) for _, width, fixed in self.work.scratch if not width] + list(other_bytes)
        if not self.work.in_place:
            sizes += [up(length * out_width)] * count
        self.longest_computation = min(up(length * width) // width for width in [*self.widths, *single_widths])
        self.most_ub_bytes = max(self.most_ub_bytes, sum(sizes) + temporary_bytes)
        self.flag("ub-overflow", sum(sizes) + temporary_bytes > self.work.ub_bytes)
        self.flag("buffer-limit", len(queues) * count > self.arch.queue_buffers or len(sizes) > 64)
        self.most_buffers = max(self.most_buffers, len(sizes))
        self.flag("zero-buffer", 0 in sizes)

    def flag(self, code, happened=True):
        if happened:
            self.codes.add(code)

    def _copy(self, index, offset, length, bursts, stride, ub_stride):
        """Pairs of a UB position and the GM elements that the call really moves there."""
        is_store, width = index == len(self.shapes), self.widths[index]
        moved = length * width // 32 * 32 // width if self.whole_blocks else length
        self.spend(moved * bursts + 50)
        name, way = ("out", "out") if is_store else (f"in{index}", "in")
        self.trace.append((self.core, self.step, name, offset, bursts, length, stride if bursts > 1 else length))
        self.copies[way] += 1
        self.moved_bytes[way] += moved * bursts * width
        self.cost[self.core] += moved * bursts * width + 8192
        self.flag("zero-copy", length == 0)
        self.flag("unaligned-copy", moved != length)
        self.flag("copy-limit", moved * width > self.longest_burst_bytes or bursts > 4095)
        if bursts > 1:
            self.flag("copy-limit", ub_stride * width % 32)
            self.flag("copy-limit", self.whole_blocks and moved == length and stride * width % 32)
        runs = [(k * ub_stride, range(offset + k * stride, offset + k * stride + moved)) for k in range(bursts)]
        end = up(self.sizes[index], 32 // width if is_store else self.block) if self.pads_end else self.sizes[index]
        outside = moved and (offset < 0 or runs[-1][1][-1] >= end)
        self.flag("gm-write-oob" if is_store else "gm-read-oob", outside)
        return runs

    def load(self, index, offset, length, bursts=1, stride=0, ub_stride=0):
        """The input's queue buffer, as far as the copy reaches. None is what no copy loaded."""
        buffer = []
        for position, elements in self._copy(index, offset, length, bursts, stride, ub_stride):
            buffer += [None] * (position - len(buffer))
            buffer[position:] = elements
        self.flag("buffer-overrun", len(buffer) * self.widths[index] > self.slot_bytes[index])
        return buffer

    def compute_and_store(self, tiles, computed, offset, length, bursts=1, stride=0, ub_stride=0):
        self.flag("buffer-overrun", computed > self.longest_computation)
        runs = self._copy(len(self.shapes), offset, length, bursts, stride, ub_stride)
        for position, elements in runs:
            for element in elements:
                times = self.writers[element]
                times[self.core] = times.get(self.core, 0) + 1
            for index, (tile, wanted) in enumerate(zip(tiles, self.wanted, strict=True)):
                arrived = tile[position : min(position + len(elements), computed)]
                arrived += [None] * (len(elements) - len(arrived))
                if elements.start >= 0 and arrived == wanted[elements.start : elements.stop]:
                    continue
                for element, source in zip(elements, arrived, strict=True):
                    if 0 <= element < self.size and source != wanted[element]:
                        self.flag("wrong-value")
                        self.wrong[f"in{index}"][self.core].add(element)
        stored_bytes = sum(len(elements) for _, elements in runs) * self.widths[-1]
        if stored_bytes:
            self.busy_cores.add(self.core)
            self.small_steps[self.core] += stored_bytes < 4096
        self.step += 1
