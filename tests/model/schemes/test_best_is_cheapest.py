"""`best` against a brute-force search of its stated family, in which the naive interpreter says what is correct."""

from dataclasses import replace
from itertools import product

import pytest

from tests.naive import interpret
from tilecalc import plan
from tilecalc.results.codes import CODES

BLOCK = 4  # elements of 8 bytes
WIDE = {"op": "custom", "dtype": "int64", "replay": "off"}


def cost_and_ub(report, changes=(), block_dim=None):
    """Infinite for values that draw an error or a warning."""
    outcome = interpret(replace(report, tiling=report.tiling | dict(changes), block_dim=block_dim or report.block_dim))
    if any(CODES[code].severity != "note" for code in outcome.codes):
        return float("inf"), 0
    return outcome.movement["busiest_cost"], outcome.ub_bytes


def assert_cheapest(report, candidates):
    assert cost_and_ub(report)[0] < float("inf"), report
    assert cost_and_ub(report) == min(cost_and_ub(report, candidate) for candidate in candidates), report


def tile_fields(tiles, tile_length, last_length):
    return {"tileNum": tiles, "tileLength": tile_length, "lastTileLength": last_length}


@pytest.mark.parametrize("buffers", [1, 2])
@pytest.mark.parametrize("cap", [None, 2, 5, 7])
def test_former_tail_tiles(buffers, cap):
    for blocks, fitting in product(range(1, 27), (1, 2, 3, 5)):
        keys = {"op": "abs", "dtype": "float32", "cores": 1, "buffer_num": buffers, "ub_blocks": cap, "replay": "off"}
        report = plan(shape=8 * blocks - 3, scheme="former-tail", ub=64 * buffers * fitting, **keys)
        choices = [
            (tiles, tile, blocks - tiles * tile)
            for tile in range(0, blocks + 1, buffers)
            for tiles in range(blocks // tile + 1 if tile else 1)
        ]
        allowed = [(n, tile, last) for n, tile, last in choices if max(tile, last) <= min(cap or 99, 2 * fitting + 1)]
        assert_cheapest(report, [tile_fields(n, 8 * tile, 8 * last) for n, tile, last in allowed])


@pytest.mark.parametrize("buffers", [1, 2])
@pytest.mark.parametrize(("row", "ub"), [(3, None), (9, None), (9, 1700), (40, 3400)])
def test_coef_column_tiles(buffers, row, ub):
    for rows in range(2, 36):
        keys = {"dtype": "float32", "cores": 1, "buffer_num": buffers, "ub": ub, "replay": "off"}
        report = plan(shape=(rows, row), bcast=(rows, 1), scheme="coef", **keys)
        assert_cheapest(
            report,
            [
                tile_fields(tiles, buffers * step * row, (rows - (tiles - 1) * buffers * step) * row)
                for step in range(1, rows + 1)
                for tiles in range(-(-rows // (buffers * step)), rows // (buffers * step) + 2)
            ],
        )


@pytest.mark.parametrize(
    ("scheme", "unit", "shapes"),
    [
        ("former-tail", 16, lambda units: {"shape": 16 * units - 5}),
        ("coef", 6, lambda units: {"shape": (units, 6), "bcast": (units, 1)}),
        ("coef", 6, lambda units: {"shape": (1, 6), "bcast": (units, 6)}),
    ],
)
def test_the_guides_structs_deal_units_evenly(scheme, unit, shapes):
    for units, cores in product(range(2, 30), (1, 2, 3, 8)):
        report = plan(**shapes(units), scheme=scheme, cores=cores, replay="off")
        values, used = report.tiling, min(cores, units)
        if values["isEvenCore"]:
            shares = [values["blockLength"]] * report.block_dim
        else:
            shares = [values["formerLength"]] * values["formerNum"] + [values["tailLength"]] * values["tailNum"]
        assert shares == [unit * len(range(core, units, used)) for core in range(used)]
        unused = ("former", "tail") if values["isEvenCore"] else ("block", "tile", "last")
        assert not any(value for name, value in values.items() if name.startswith(unused))


def steps_and_tail(share, tile):
    starts = range(0, share, tile)
    return len(starts), share - starts[-1]


def test_big_small_tiles():
    for blocks, cores, fitting in product(range(1, 26), (1, 2, 3), (1, 2, 3, 5)):
        report = plan(shape=BLOCK * blocks - 1, scheme="big-small", cores=cores, ub=128 * fitting, **WIDE)
        used = min(cores, blocks)
        small = blocks // used * BLOCK
        assert (report.block_dim, report.tiling["smallCoreDataNum"]) == (used, small)
        candidates = []
        for tile in range(BLOCK, 7 * BLOCK, BLOCK):
            pairs = (*steps_and_tail(small, tile), *steps_and_tail(small + BLOCK, tile), tile)
            names = ("finalSmallTileNum", "smallTailDataNum", "finalBigTileNum", "bigTailDataNum", "tileDataNum")
            candidates.append(zip(names, pairs, strict=True))
        assert cost_and_ub(report)[0] == min(cost_and_ub(report, each)[0] for each in candidates), report


def block_factor(_size, share, tile):
    return {"blockFactor": share, "ubFactor": tile}


def block_former(size, share, tile):
    cores, last_share = steps_and_tail(size, share)
    names = ("ubLoopOfFormerBlock", "ubTailOfFormerBlock", "ubLoopOfTailBlock", "ubTailOfTailBlock")
    loops = zip(names, (*steps_and_tail(share, tile), *steps_and_tail(last_share, tile)), strict=True)
    return {"blockFormer": share, "blockNum": cores, "ubFormer": tile, "elemNum": tile, **dict(loops)}


@pytest.mark.parametrize(("scheme", "values"), [("block-factor", block_factor), ("block-former", block_former)])
def test_equal_shares_are_within_one_percent(scheme, values):
    for size, cores, fitting in product((*range(1, 40, 3), 127, 129, 250), (1, 2, 5), (1, 3, 17)):
        report = plan(shape=size, scheme=scheme, cores=cores, ub=128 * fitting, **WIDE)
        shares = [share for share in range(BLOCK, size + BLOCK, BLOCK) if share * cores >= size][:3]
        cheapest = min(
            cost_and_ub(report, values(size, share, tile), -(-size // share))[0]
            for share, tile in product(shares, range(BLOCK, BLOCK * fitting + 1, BLOCK))
        )
        on_512_bytes = all(value % 64 == 0 for name, value in report.tiling.items() if name in block_factor(0, 0, 0))
        assert cost_and_ub(report)[0] <= cheapest * (1.01 if on_512_bytes else 1), report


def test_equal_shares_go_on_512_bytes_where_that_is_nearly_free():
    # 10^7 / 48 is 208,334 elements, and 814 * 256 is 208,384.
    values = plan(shape=10**7, scheme="block-factor").tiling
    assert (values["blockFactor"], values["ubFactor"] % 256) == (208_384, 0)


def test_uniform_takes_the_cheapest_that_divides():
    for units, cores, fitting in product(range(1, 25), (1, 3, 8), (1, 2, 5)):
        report = plan(shape=2 * BLOCK * units, scheme="uniform", cores=cores, ub=128 * fitting, **WIDE)
        choices = [(n, used) for n, used in product(range(1, units + 1), range(1, cores + 1)) if n * used <= units]
        assert cost_and_ub(report) == min(cost_and_ub(report, {"tileNum": n}, used) for n, used in choices), report


@pytest.mark.parametrize("scheme", ["former-tail", "big-small", "block-factor", "block-former", "uniform", "strided"])
def test_min_core_bytes_and_ub_blocks_hold(scheme):
    assert plan(shape=8192, scheme=scheme, min_core_bytes="4KiB").block_dim == 4
    capped = plan(shape=8192, scheme=scheme, ub_blocks=4, cores=2).to_dict()
    assert max(step["length"] for step in capped["vector"]) <= 4 * 16
