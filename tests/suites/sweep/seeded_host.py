"""A host command for an Add, written from the contracts alone. Usage: seeded_host.py SCHEME [BUG]

With no bug its values are correct. Each bug changes one expression.
"""

import math
import struct
import sys

# Bytes per element, of the dtype and of its cast buffers.
WIDTHS = {"bfloat16": (2, 8), "float16": (2, 0), "float32": (4, 0), "int8": (1, 4), "int16": (2, 0), "int32": (4, 0)}


def ceil_div(value, divisor):
    return -(-value // divisor)


def as_float32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


class Host:
    def __init__(self, line, bug=None):
        self.bug = bug
        dtype, cores, ub, *shapes = line.split()
        self.cores, self.ub = int(cores), int(ub)
        self.shapes = [[] if shape == "scalar" else [int(size) for size in shape.split("x")] for shape in shapes]
        self.is_served = dtype in WIDTHS
        if not self.is_served:
            return
        self.code = list(WIDTHS).index(dtype)
        self.width, self.scratch = WIDTHS[dtype]
        self.width = self.pick(self.width, wrong_dtype_size=2 if dtype == "int32" else self.width)
        self.block = self.pick(32 // self.width, block_of_16=16)
        dims = self.shapes[0]
        self.size = self.pick(math.prod(dims), two_axes_read=math.prod(dims[:2]), scalar_is_0=math.prod(dims or [0]))
        per_element = self.pick(6 * self.width + self.scratch, scratch_left_out=6 * self.width)
        per_element -= self.pick(0, single_buffered=3 * self.width)
        room = self.pick(self.ub, whole_192k=192 * 1024) // per_element
        whole_blocks = room // self.block * self.block
        self.tile = self.pick(whole_blocks, tile_unaligned=room, tile_rounded_up=self.round_up(room))

    def pick(self, right, **wrong):
        return wrong.get(self.bug, right)

    def round_up(self, length):
        return ceil_div(length, self.block) * self.block

    def blocks(self):
        return self.pick(
            ceil_div(self.size, self.block),
            floor_for_ceil=max(1, self.size // self.block),
            ceil_as_plus_1=self.size // self.block + 1,
            float_ceil=math.ceil(as_float32(self.size) / self.block),
            bytes_in_32_bits=max(1, ceil_div(self.size * self.width % 2**32, 32)),
            sum_in_32_bits=max(1, (self.size + self.block - 1) % 2**32 // self.block),
        )

    def steps_and_tail(self, share):
        steps = self.pick(ceil_div(share, self.tile), steps_plus_1=share // self.tile + 1)
        tail = self.pick(share - (steps - 1) * self.tile, tail_0_when_exact=share % self.tile)
        return self.pick(steps, steps_in_16_bits=steps % 2**16), tail

    def big_small(self):
        cores = self.pick(min(self.cores, self.blocks()), all_cores=self.cores)
        small, big_cores = self.blocks() // cores * self.block, self.blocks() % cores
        big = small + self.block
        (small_steps, small_tail), (big_steps, big_tail) = self.steps_and_tail(small), self.steps_and_tail(big)
        big_steps = self.pick(big_steps, big_takes_small_steps=small_steps)
        big_tail = self.pick(big_tail, big_tail_as_small_plus_block=small_tail + self.block)
        big_cores = self.pick(big_cores, remainder_dropped=0)
        return [cores, small, big, big_steps, small_steps, self.tile, small_tail, big_tail, big_cores]

    def block_factor(self):
        even = self.pick(ceil_div(self.size, self.cores), share_floored=max(1, self.size // self.cores))
        share = self.round_up(even)
        cores = self.pick(ceil_div(self.size, share), cores_not_recomputed=ceil_div(self.size, even))
        return [min(cores, self.cores), self.size, share, self.tile]

    def block_former(self):
        wanted = min(self.cores, ceil_div(self.size * self.width, 4096))
        share = ceil_div(ceil_div(self.size, wanted), 512) * 512
        cores = self.pick(ceil_div(self.size, share), cores_not_recomputed=wanted)
        last = self.pick(self.size - (cores - 1) * share, last_share_0_when_exact=self.size % share)
        (steps, tail), (last_steps, last_tail) = self.steps_and_tail(share), self.steps_and_tail(last)
        last_steps = self.pick(last_steps, tail_core_takes_former_steps=steps)
        return [cores, self.size, wanted, self.tile, share, cores, steps, last_steps, tail, last_tail, self.tile, 0]

    def guide_groups(self, units, unit, group):
        """The block dim, isEvenCore, and the fields from blockLength on."""
        cores = min(self.cores, units)
        tail, formers = units // cores * unit, units % cores
        if self.pick(formers == 0, even_by_elements=self.size % cores == 0 or formers == 0):
            return cores, 1, [tail, *group(tail), *[0] * 10]
        return cores, 0, [0, 0, 0, 0, formers, tail + unit, *group(tail + unit), cores - formers, tail, *group(tail)]

    def former_tail(self):
        unit = self.pick(2 * self.block, half_tile_unaligned=self.block)
        tile = (self.tile - self.pick(0, half_tile_unaligned=self.block)) // unit * unit

        def group(share):
            return share // tile, tile, self.pick(share % tile, last_tile_whole_when_exact=share % tile or tile)

        cores, is_even, groups = self.guide_groups(self.blocks(), self.block, group)
        return [cores, self.size, self.code, *groups, is_even]

    def uniform(self):
        unit = self.pick(2 * self.block, halves_forgotten=self.block)
        units, rest = divmod(self.size, unit)
        if rest or not units:
            return None
        cores = math.gcd(units, self.cores)
        return [cores, self.size, ceil_div(units // cores, math.gcd(units // cores, 64))]

    def coef(self):
        sizes = [math.prod(shape) for shape in self.shapes]
        self.size = max(sizes)
        short, full = sorted(self.shapes, key=math.prod)
        axis = int(next(own == 1 for own, size in zip([*short[::-1], 1, 1], full[::-1], strict=False) if size > 1))
        row = self.pick(self.size // min(sizes) if axis else min(sizes), last_axis_is_the_row=full[-1])
        rows = self.size // row
        is_too_long = row > self.pick(256 if axis else self.tile, any_row_fits=math.inf)
        if is_too_long or self.pick(axis == 0 and row % 2, odd_row_halved=False):
            return None

        def group(share):
            if axis == 0:
                return share // row, row, row
            # Steps of m rows, the last one moved back. One row always works.
            count = share // row
            m = self.pick(min(row, 4), short_buffer_ignored=32 if row <= 16 else 4)
            if self.pick((2 * ceil_div(count, 2 * m) - 1) * m > count, step_past_share=count < m):
                m = 1
            tiles = self.pick(ceil_div(count, 2 * m), odd_row_dropped=max(1, count // (2 * m)))
            return tiles, 2 * m * row, min(count - (2 * tiles - 2) * m, 2 * m) * row

        cores, is_even, groups = self.guide_groups(rows, row, group)
        lengths = self.pick(sizes, second_is_short=sorted(sizes, reverse=True))
        return [cores, *lengths, row, axis, self.code, is_even, *groups]


def answer(line, scheme, bug=None):
    if any("0" in shape.split("x") for shape in line.split()[3:]):
        return "skip"
    host = Host(line, bug)
    numbers = getattr(host, scheme.replace("-", "_"))() if host.is_served else None
    return " ".join(map(str, numbers)) if numbers else "skip"


if __name__ == "__main__":
    for request in sys.stdin:
        print(answer(request, *sys.argv[1:]), flush=True)
