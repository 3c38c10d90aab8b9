"""The vendor's published examples, and the faults that are known from the guide and from the field."""

import pytest

from tilecalc import plan, verify
from tilecalc.model.schemes import SCHEMES

GUIDE_COEF = {"scheme": "coef", "recipe": "guide", "ub_blocks": 100, "cores": 8}


def faults(report):
    return {finding.code: finding for finding in report.findings if finding.severity != "note"}


@pytest.mark.parametrize("recipe", ["best", "guide"])
def test_the_guides_broadcast(recipe):
    report = plan(shape="32x8", bcast="32x1", cores=8, scheme="coef", recipe=recipe)
    assert list(report.tiling.values()) == [256, 32, 8, 1, 1, 1, 32, 1, 32, 32, *[0] * 10]
    assert (report.scheme, report.block_dim, report.replay, report.findings) == ("coef", 8, "passed", ())
    assert list(report.to_dict()["movement"].values()) == [32, 16, 576, 512, 1088, 49288]


@pytest.mark.parametrize("recipe", ["best", "guide"])
def test_the_guides_former_and_tail_cores(recipe):
    values = plan(shape=1999, cores=8, recipe=recipe).tiling
    assert [values[name] for name in ("formerNum", "formerLength", "tailNum", "tailLength")] == [5, 256, 3, 240]


@pytest.mark.parametrize(
    ("keys", "values", "block_dim"),
    [
        (
            {"scheme": "big-small", "shape": "1023x2047", "dtype": "float32", "cores": 40, "ub_blocks": 8144 // 8},
            [52352, 52360, 7, 7, 8144, 3488, 3496, 1],
            40,
        ),
        ({"scheme": "big-small", "shape": 8192, "ub": 261_888}, [8192, 8208, 1, 1, 21824, 8192, 8208, 0], 1),
        (
            {"scheme": "block-factor", "shape": 2048, "dtype": "float32", "cores": 64, "ub": 261_888},
            [2048, 32, 10912],
            64,
        ),
    ],
)
def test_published_values(keys, values, block_dim):
    assert not faults(verify(**keys, tiling=values, block_dim=block_dim))
    guide = plan(**keys, recipe="guide")
    assert (list(guide.tiling.values()), guide.block_dim) == (values, block_dim)


def test_block_formers_guide():
    # 48 shares of 20,834 round up to 41 * 512, which 48 cores still cover. 196,352 / 12 rounds down to 127 * 128.
    values = plan(shape=10**6, scheme="block-former", recipe="guide").tiling
    assert list(values.values()) == [10**6, 48, 16256, 20992, 48, 2, 1, 4736, 13376, 16256, 0]


@pytest.mark.parametrize(
    ("rows", "row", "codes"),
    [
        (33, 8, {"uncovered"}),
        (64, 256, {"core-overlap", "gm-read-oob", "gm-write-oob"}),
        (4096, 8, {"buffer-overrun"}),
        (16, 4096, {"wrong-value"}),
    ],
)
def test_where_the_guide_goes_wrong_best_does_not(rows, row, codes):
    shapes = {"shape": (rows, row), "bcast": (rows, 1)}
    guide, best = plan(**shapes, **GUIDE_COEF), plan(**shapes, scheme="coef", cores=8)
    assert codes <= set(faults(guide))
    assert (guide.replay, best.replay, faults(best)) == ("failed", "passed", {})


def test_a_tile_that_fits_until_the_cast_scratch_is_counted():
    keys = {"shape": 16000, "scheme": "block-factor", "tiling": [16000] * 3, "block_dim": 1}
    assert not faults(verify(**keys, dtype="float16"))
    overflow = faults(verify(**keys, dtype="bfloat16"))["ub-overflow"]
    assert "cast0 64,000 B, cast1 64,000 B" in overflow.message
    # 196,352 B at 20 B per element, in whole blocks.
    assert "9808" in overflow.help


def test_fixed_scratch_that_leaves_no_room():
    refusal = faults(plan(shape=4096, scheme="big-small", scratch=[196_352 - 160]))["no-plan"]
    assert "scratch0 196,192 B" in refusal.message
    assert plan(shape=4096, scheme="big-small", scratch=[196_352 - 192]).ok


def test_a_last_core_that_starts_past_the_end():
    found = faults(verify(shape=65537, scheme="block-factor", tiling=[65537, 1056, 1056], block_dim=64))
    assert {code: finding.core for code, finding in found.items()} == {"idle-core": 63}


@pytest.mark.parametrize(("tiles", "codes"), [(3, {"zero-copy"}), (2, {"zero-copy", "uncovered"})])
def test_a_tail_of_length_zero(tiles, codes):
    report = verify(shape=512, scheme="big-small", tiling=[512, 0, 0, tiles, 256, 0, 0, 0], block_dim=1)
    assert set(faults(report)) == codes


def test_a_byte_count_past_16_bits():
    keys = {"shape": 20000, "op": "abs", "dtype": "float32", "buffer_num": 1, "scheme": "block-factor", "cores": 1}
    assert set(faults(verify(**keys, tiling=[20000] * 3))) == {"copy-limit"}
    assert not faults(plan(**keys))


@pytest.mark.parametrize("recipe", ["best", "guide"])
def test_a_length_past_int32(recipe):
    keys = {"scheme": "block-factor", "field_type": "int32", "recipe": recipe}
    assert "totalNum" in faults(plan(shape=2**31 + 1, **keys))["field-overflow"].message
    assert not faults(plan(shape=2**31 - 1, **keys))


@pytest.mark.parametrize(
    ("keys", "lacks"), [({"scheme": "block-factor"}, "DataCopyPad"), ({"dtype": "bf16"}, "bfloat16")]
)
def test_what_a_310p_lacks(keys, lacks):
    report = plan(shape=4096, soc="Ascend310P3", **keys)
    assert lacks in faults(report)["unsupported"].message
    assert report.tiling is None


def test_uniform_drops_what_does_not_divide():
    assert {"uncovered", "unaligned-copy"} <= set(faults(plan(shape=1000, scheme="uniform", recipe="guide", cores=8)))


@pytest.mark.parametrize("field_type", ["uint32", "uint64"])
def test_a_core_past_the_end_is_not_idle_where_its_length_wraps(field_type):
    keys = {"shape": 65537, "scheme": "block-factor", "tiling": [65537, 1056, 1056], "field_type": field_type}
    # 65,537 - 63 x 1,056.
    assert "-991" in faults(verify(**keys, block_dim=64))["field-overflow"].message
    assert not faults(verify(**keys, block_dim=63))


@pytest.mark.parametrize(("cores", "codes"), [(8, set()), (9, {"field-overflow"})])
def test_offsets_are_held_to_the_narrowest_share_field(cores, codes):
    names = [field.name for field in SCHEMES["big-small"].fields]
    struct = {"fields": [f"{name}:uint16" if name == "bigCoreDataNum" else name for name in names]}
    tiling = [0, 8192, 1, 0, 8192, 0, 8192, cores]
    report = verify(shape=cores * 8192, scheme="big-small", struct=struct, tiling=tiling, block_dim=cores)
    assert set(faults(report)) == codes


def test_a_step_count_of_zero_in_a_signed_field():
    tiling = [128, 2, 64, 128, 2, 1, 0, 64, 64, 64, 0]
    assert set(faults(verify(shape=128, scheme="block-former", tiling=tiling, block_dim=2))) == {"field-mismatch"}


@pytest.mark.parametrize(("scheme", "field"), [("block-factor", "blockFactor"), ("block-former", "blockFormer")])
def test_a_lone_share_is_not_rounded_past_its_type(scheme, field):
    report = plan(shape=2**31 - 1, scheme=scheme, field_type="int32", cores=1)
    assert (faults(report), report.tiling[field]) == ({}, 2**31 - 1)


def test_the_tile_that_a_column_broadcast_is_told_to_take_is_the_largest_that_fits():
    def findings(rows):
        tile = {"tileNum": 1, "tileLength": 1024 * rows, "lastTileLength": 1024 * rows, "blockLength": 1024 * rows}
        facts = {"xLen": 512 * 512, "yLen": 512, "coef": 512, "axis": 1, "dataType": 3, "isEvenCore": 1}
        return faults(verify(shape="512x512", bcast="512x1", dtype="int8", scheme="coef", tiling=tile | facts, cores=1))

    # 11 B per element, and 1,024 + 512 + 96 B that do not follow the tile: 34 rows of 512.
    assert "17408 elements" in findings(256)["ub-overflow"].help
    assert "ub-overflow" in findings(35) and "ub-overflow" not in findings(34)


def test_no_room_advises_only_what_is_left_to_try():
    refusal = faults(plan(shape=4096, scheme="big-small", ub=32, buffer_num=1, in_place=True))["no-plan"]
    assert refusal.help == "Free 32 B: a larger ub."
