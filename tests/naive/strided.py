"""The strided kernel, written from the text of `tilecalc explain strided`."""

from itertools import pairwise, product
from math import prod

from tests.naive.device import Halt, broadcast_temporary, up


def merged_axes(shapes):
    """The merged dims, and for each input whether it lacks each of them."""
    rank = max(map(len, shapes))
    axes = []
    for sizes in zip(*((1,) * (rank - len(shape)) + shape for shape in shapes), strict=True):
        lacking = [size == 1 for size in sizes]
        if axes and axes[-1][1] == lacking:
            axes[-1][0] *= max(sizes)
        elif max(sizes) > 1:
            axes.append([max(sizes), lacking])
    axes = axes or [[1, [False] * len(shapes)]]
    return tuple(size for size, _ in axes), [[lacking[index] for _, lacking in axes] for index in range(len(shapes))]


def part(extents, lacks):
    return [1 if lacking else extent for extent, lacking in zip(extents, lacks, strict=True)]


def flat_index(position, extents):
    index = 0
    for at, extent in zip(position, extents, strict=True):
        index = index * extent + (at if extent > 1 else 0)
    return index


def pitch_of(device, extents):
    return extents[-1] if prod(extents[:-1]) == 1 else up(extents[-1], device.block)


def copy_parameters(corner, extents, dims, pitch):
    """Offset, length, bursts, stride and UB stride, found by listing the rows and joining those that touch."""
    bursts = []
    for row, position in enumerate(product(*map(range, extents[:-1]))):
        in_gm = flat_index([start + at for start, at in zip(corner, (*position, 0), strict=True)], dims)
        if bursts and bursts[-1][0] + bursts[-1][2] == in_gm and bursts[-1][1] + bursts[-1][2] == row * pitch:
            bursts[-1][2] += extents[-1]
        else:
            bursts.append([in_gm, row * pitch, extents[-1]])
    gaps = {(after[0] - before[0], after[1] - before[1]) for before, after in pairwise(bursts)}
    if len(gaps) > 1:
        raise Halt("copy-limit")
    return bursts[0][0], bursts[0][2], len(bursts), *(gaps.pop() if gaps else (0, 0))


def read_struct(device):
    device.whole_blocks = max(device.widths) > device.arch.copy_pad_bytes
    dims, lacks = merged_axes(device.shapes)
    rank = len(dims)
    masks = tuple(sum(2**axis for axis in range(rank) if lacking[axis]) for lacking in lacks)
    for field, fact in {"rank": rank, "inputCount": len(lacks), "dims": dims, "broadcastMask": masks}.items():
        device.restates(field, fact)
    tile, order = device.fields["tile"][0][:rank], device.fields["order"][0][:rank]
    if min(tile) < 1 or sorted(order) != list(range(rank)):
        raise Halt("field-mismatch")
    return dims, lacks, tile, order


def expanded_inputs(device, tile, lacks):
    is_expanded = [part(tile, lacking) != list(tile) for lacking in lacks]
    is_expanded[0] |= device.work.in_place and any(lacks[0])
    return is_expanded


def is_packed(device):
    return len(device.shapes) * device.buffer_num > device.arch.queue_buffers


def boxes_of(device, core, dims, tile, order):
    """The corner and the extents of each."""
    counts = [-(-size // extent) for size, extent in zip(dims, tile, strict=True)]
    steps = device.read("stepsPerCore")
    for box in range(core * steps, min((core + 1) * steps, prod(counts))):
        corner = [0] * len(dims)
        for axis in reversed(order):
            box, index = divmod(box, counts[axis])
            corner[axis] = index * tile[axis]
        yield corner, [min(extent, size - start) for extent, size, start in zip(tile, dims, corner, strict=True)]


def strided(device, core):
    dims, lacks, tile, order = read_struct(device)
    inputs, packed, held = range(len(lacks)), is_packed(device), {}
    is_column = [lacks[index][-1] and tile[-1] > 1 for index in inputs]
    is_expanded = expanded_inputs(device, tile, lacks)
    _declare(device, tile, lacks, is_column, is_expanded, packed)

    for corner, extents in boxes_of(device, core, dims, tile, order):
        pitch, tiles = pitch_of(device, extents), []
        for index in inputs:
            own, own_pitch = part(extents, lacks[index]), 1 if is_column[index] else pitch
            parameters = copy_parameters(corner, own, part(dims, lacks[index]), own_pitch)
            if packed or index not in held or held[index][0] != parameters[0]:
                held[index] = parameters[0], device.load(index, *parameters)
            too_wide = device.widths[index] > device.arch.broadcast_bytes
            device.flag("unsupported", is_column[index] and prod(own) > 1 and too_wide)
            loaded = held[index][1]
            tiles.append(_expanded(loaded, own, own_pitch, extents, pitch) if is_expanded[index] else loaded)
        device.compute_and_store(tiles, prod(extents[:-1]) * pitch, *copy_parameters(corner, extents, dims, pitch))
        if device.work.in_place:
            tiles[0].clear()


def _declare(device, tile, lacks, is_column, is_expanded, packed):
    pitch, short_lengths, temporaries = pitch_of(device, tile), {}, [0]
    for index, lacking in enumerate(lacks):
        rows = prod(part(tile, lacking)[:-1])
        if is_expanded[index]:
            short_lengths[index] = rows if is_column[index] else rows * pitch
        if is_column[index] and rows > 1:
            temporaries.append(broadcast_temporary(device.arch.name, device.widths[index], rows, pitch))
    device.declare(prod(tile[:-1]) * pitch, short_lengths, max(temporaries), packed)


def _expanded(loaded, own, own_pitch, extents, pitch):
    tile = []
    for position in product(*map(range, extents[:-1])):
        start = flat_index(position, own[:-1]) * own_pitch
        row = (loaded[start : start + own_pitch] + [None] * own_pitch)[:own_pitch]
        tile += row * pitch if own_pitch == 1 else row
    return tile
