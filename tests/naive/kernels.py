"""The kernels of the fixed contracts. Each function is what one core runs."""

from tests.naive.device import Halt, broadcast_temporary
from tests.naive.strided import merged_axes

DTYPE_CODES = {"bfloat16": 0, "float16": 1, "float32": 2, "int8": 3, "int16": 4, "int32": 5}


def plain_step(device, offset, length):
    tiles = [device.load(index, offset, length) for index in range(len(device.shapes))]
    device.compute_and_store(tiles, length, offset, length)


def guide_core(device, core):
    """The core's start, the field with its share, and its tileNum, tileLength and lastTileLength field names."""
    device.restates("dataType", DTYPE_CODES[device.work.out.dtype.name])
    if device.fields["isEvenCore"][0]:
        return core and core * device.read("blockLength"), "blockLength", "tileNum", "tileLength", "lastTileLength"
    formers = min(core, device.read("formerNum"))
    start = formers and formers * device.read("formerLength")
    start += (core - formers) and (core - formers) * device.read("tailLength")
    kind = "former" if core < device.read("formerNum") else "tail"
    return start, *(kind + suffix for suffix in ("Length", "TileNum", "TileLength", "LastTileLength"))


def former_tail(device, core):
    device.whole_blocks = device.pads_end = True
    device.restates("totalLength", device.size)
    start, _, *fields = guide_core(device, core)
    tiles, tile, last = map(device.read, fields)
    half, steps = tile // device.buffer_num, tiles * device.buffer_num
    device.declare(max(half, last))
    for step in range(steps):
        plain_step(device, device.held("blockLength", start + step * half), half)
    if last:
        plain_step(device, device.held("blockLength", start + steps * half), last)


def coef(device, core):
    dims, lacks = merged_axes(device.shapes)
    short = 0 if any(lacks[0]) else 1
    row, axis = dims[-1], int(lacks[short][-1])
    if len(dims) == 1 and device.fields["axis"][0] == 0:
        row, axis = 1, 0
    for field, fact in {"xLen": device.sizes[0], "yLen": device.sizes[1], "coef": row, "axis": axis}.items():
        device.restates(field, fact)
    start, share_field, tiles_field, tile_field, last_field = guide_core(device, core)
    buffers = device.buffer_num
    steps, half = buffers * device.read(tiles_field), device.read(tile_field) // buffers
    if axis:
        device.declare(half, {short: row}, broadcast_temporary(device.arch.name, device.widths[0], half // row, row))
    else:
        device.declare(half)
    for step in range(steps):
        at = step * half
        if axis and step == steps - 1:
            at = device.held(share_field, (steps - buffers - 1) * half + device.read(last_field))
        offset = device.held("blockLength", start + at)
        tiles = []
        for index in (0, 1):
            if index != short:
                tiles.append(device.load(index, offset, half))
            elif axis:
                column = device.load(index, start // row + at // row, half // row)
                tiles.append([element for element in column for _ in range(row)])
            else:
                tiles.append(device.load(index, step % buffers * half, half))
        device.compute_and_store(tiles, half, offset, half)


def counted_tiles(device, start, offset_field, tile_field, count_field, tail_field):
    tile = device.read(tile_field)
    device.declare(tile)
    whole_tiles = device.held(count_field, device.read(count_field) - 1)
    device.flag("field-mismatch", whole_tiles < 0)
    for step in range(whole_tiles):
        plain_step(device, device.held(offset_field, start + step * tile), tile)
    plain_step(device, device.held(offset_field, start + whole_tiles * tile), device.read(tail_field))


def big_small(device, core):
    device.whole_blocks = device.pads_end = True
    bigs = min(core, device.read("tailBlockNum"))
    start = bigs and bigs * device.read("bigCoreDataNum")
    start += (core - bigs) and (core - bigs) * device.read("smallCoreDataNum")
    is_big = core < device.read("tailBlockNum")
    fields = ("finalBigTileNum", "bigTailDataNum") if is_big else ("finalSmallTileNum", "smallTailDataNum")
    counted_tiles(device, start, "smallCoreDataNum", "tileDataNum", *fields)


def block_factor(device, core):
    device.longest_burst_bytes = 65_535
    device.restates("totalNum", device.size)
    share, tile = device.read("blockFactor"), device.read("ubFactor")
    if not tile:
        raise Halt("field-mismatch")
    start = device.held("blockFactor", core * share)
    # C subtracts in the wider type, and in the unsigned one of two that are as wide.
    wider = max("totalNum", "blockFactor", key=lambda field: device.fields[field][1][-1])
    end = start + min(share, device.held(wider, device.size - start))
    device.declare(tile)
    for offset in range(start, end, tile):
        plain_step(device, device.held("blockFactor", offset), min(tile, end - offset))


def block_former(device, core):
    for field, fact in {"dim0": device.size, "elemNum": device.read("ubFormer"), "scheMode": 0}.items():
        device.restates(field, fact)
    kind = "TailBlock" if core == device.fields["blockNum"][0] - 1 else "FormerBlock"
    start = core and core * device.read("blockFormer")
    counted_tiles(device, start, "blockFormer", "ubFormer", f"ubLoopOf{kind}", f"ubTailOf{kind}")


def uniform(device, core):
    device.whole_blocks = device.pads_end = True
    device.restates("totalLength", device.size)
    if not device.read("tileNum"):
        raise Halt("field-mismatch")
    share = device.size // device.block_dim
    half = share // device.read("tileNum") // device.buffer_num
    device.declare(half)
    for step in range(device.read("tileNum") * device.buffer_num):
        plain_step(device, core * share + step * half, half)
