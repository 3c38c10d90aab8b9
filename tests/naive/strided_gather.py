"""The strided-gather kernel, written from the text of `tilecalc explain strided-gather`."""

from math import prod

from tests.naive.device import Halt, up
from tests.naive.strided import boxes_of, copy_parameters, expanded_inputs, is_packed, part, read_struct, strided

# From the API reference, for the archs that have DataCopyPad.
GATHER_WIDTHS = {"2201": (2, 4), "3002": (1, 2, 4), "3510": (1, 2, 4, 8)}


def source(element, tile, lacks):
    has = [0 if lacking else 1 for lacking in lacks]
    return element * has[-1] + sum(
        element // prod(tile[axis + 1 :]) * (has[axis] - has[axis + 1]) * prod(part(tile, lacks)[axis + 1 :])
        for axis in range(len(tile) - 1)
    )


def strided_gather(device, core):
    dims, lacks, tile, order = read_struct(device)
    table_length, length = device.read("tableLength"), prod(tile)
    if not table_length:
        return strided(device, core)
    _check_rules(device, dims, lacks, tile, table_length)
    expanded = [index for index, is_expanded in enumerate(expanded_inputs(device, tile, lacks)) if is_expanded]
    offsets = [(len(expanded) + 1) * up(4 * table_length)] if expanded else []
    parts = {index: prod(part(tile, lacks[index])) for index in expanded}
    device.declare(length, parts, packed=is_packed(device), other_bytes=offsets)

    tables, offset_of, loaded, tiles = {}, {}, {}, {}
    for corner, extents in boxes_of(device, core, dims, tile, order):
        for index, lacking in enumerate(lacks):
            own = part(extents, lacking)
            parameters = copy_parameters(corner, own, part(dims, lacking), own[-1])
            if is_packed(device) or offset_of.get(index) != parameters[0]:
                offset_of[index], loaded[index] = parameters[0], device.load(index, *parameters)
            elif not (device.work.in_place and index == 0):
                continue
            tiles[index] = loaded[index]
            if index in expanded:
                device.spend(length)
                if index not in tables:
                    tables[index] = [source(element, tile, lacking) for element in range(table_length)]
                tiles[index] = _gathered(loaded[index], parts[index], tables[index], tile, lacking)
        device.compute_and_store(
            list(tiles.values()), prod(extents), *copy_parameters(corner, extents, dims, extents[-1])
        )
        if device.work.in_place:
            tiles[0].clear()
    return None


def _check_rules(device, dims, lacks, tile, table_length):
    widths = [width for width, lacking in zip(device.widths, lacks, strict=False) if any(lacking)]
    if device.whole_blocks or not set(widths) <= set(GATHER_WIDTHS[device.arch.name]):
        raise Halt("unsupported")
    later = list(tile)
    while len(later) > 1 and later[0] == 1:
        del later[0]
    del later[0]
    if tuple(later) != dims[len(dims) - len(later) :] or prod(tile) > 65_536:
        raise Halt("field-mismatch")
    is_piece = table_length < prod(tile) and table_length % prod(later) == 0 and table_length % device.block == 0
    if table_length != prod(tile) and not is_piece:
        raise Halt("field-mismatch")


def _gathered(loaded, part_length, table, tile, lacks):
    """An offset outside the part's buffer is a KeyError, since no values that keep the rules may give one."""
    buffer = dict.fromkeys(range(part_length)) | dict(enumerate(loaded))
    whole = []
    for first in range(0, prod(tile), len(table)):
        base = source(first, tile, lacks)
        whole += [buffer[base + offset] for offset in table[: prod(tile) - first]]
    return whole
