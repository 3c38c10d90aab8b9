"""Every finding has a case that draws it, and a twin that differs as little as it can and does not."""

import shlex

import pytest

from tilecalc import Case
from tilecalc.api import evaluate
from tilecalc.results.codes import CODES

FLAT = {"shape": 512, "scheme": "big-small", "block_dim": 2}
FACTOR = {"scheme": "block-factor", "shape": 4096, "tiling": [4096, 512, 512], "block_dim": 8}


def big_small(share=256, tiles=2, tile=128, tail=128):
    return {"tiling": [share, 0, 0, tiles, tile, tail, 0, 0]}


def column(tile_length):
    facts = {"xLen": 96, "yLen": 4, "coef": 24, "axis": 1, "dataType": 1, "isEvenCore": 1, "blockLength": 96}
    return {"tiling": {**facts, "tileNum": 96 // tile_length, "tileLength": tile_length, "lastTileLength": tile_length}}


CLEAN_FLAT = FLAT | big_small()
UNIT_TEST_STRING = {"shape": 16, "scheme": "former-tail", "block_dim": 1, "tiling": {"isEvenCore": 1}}

# The code: the passing case, and what makes it fail.
TWINS = {
    "uncovered": (CLEAN_FLAT, big_small(tail=112)),
    "wrong-value": ({"shape": "4x24", "bcast": "4x1", "scheme": "coef", "block_dim": 1, **column(48)}, column(32)),
    "core-overlap": (CLEAN_FLAT, big_small(share=240)),
    "gm-read-oob": (CLEAN_FLAT, {"shape": 496}),
    "gm-write-oob": (CLEAN_FLAT, {"shape": 496}),
    "buffer-overrun": (CLEAN_FLAT, big_small(tile=112, tail=144)),
    "ub-overflow": (CLEAN_FLAT | {"ub": 6 * 256}, {"ub": 6 * 256 - 1}),
    "unaligned-copy": (CLEAN_FLAT, big_small(tile=136, tail=120)),
    "copy-limit": (
        FACTOR | {"shape": 70000, "dtype": "int8", "op": "custom", "buffer_num": 1, "tiling": [70000, 70000, 65535]}
        | {"block_dim": 1},
        {"tiling": [70000, 70000, 65536]},
    ),
    "buffer-limit": (FACTOR | {"scratch": [32] * 58}, {"scratch": [32] * 59}),
    "field-overflow": (FACTOR | {"field_type": "int16"}, {"field_type": "uint8"}),
    "field-mismatch": (FACTOR, {"tiling": [4097, 512, 512]}),
    "in-place-overlap": ({"op": "cast", "shape": 4096, "out_dtype": "fp32"}, {"in_place": True}),
    "tile-limit": (FACTOR | {"ub_blocks": 32}, {"ub_blocks": 31}),
    "missing-scratch": (FACTOR | {"dtype": "bf16", "scratch": ["fp32", "fp32"]}, {"scratch": ["fp32"]}),
    "block-dim": (FACTOR | {"shape": 65535, "tiling": [65535, 1, 1], "block_dim": 65535}, {"block_dim": 65536}),
    "unsupported": (FACTOR, {"soc": "310P3"}),
    "no-plan": ({"shape": "17x1024", "bcast": "1x1024", "scheme": "coef"}, {"shape": "17x1023", "bcast": "1x1023"}),
    "zero-copy": (CLEAN_FLAT, big_small(tiles=3, tail=0)),
    "zero-buffer": ({"shape": 128, "scheme": "former-tail", "recipe": "guide", "cores": 8}, {"shape": 112}),
    "idle-core": (FACTOR, {"block_dim": 9}),
    "end-padding": (CLEAN_FLAT, {"shape": 511}),
    "recomputed": ({"shape": "2x8", "bcast": "2x1", "cores": 1}, {"shape": "3x8", "bcast": "3x1"}),
    "small-copy": (FACTOR | {"tiling": [4096, 512, 171]}, {"tiling": [4096, 512, 170]}),
    "unaligned-gm": (FACTOR | {"shape": 2**19, "tiling": [2**19, 2**16, 8192]}, {"tiling": [2**19, 2**16, 8208]}),
    "scheme-fallback": ({"shape": 64}, {"dtype": "uint8"}),
    "cheaper-scheme": ({"shape": "48x8", "bcast": "1x8", "buffer_num": 1}, {"buffer_num": 2}),
    "assumed-field": (UNIT_TEST_STRING | {"tiling_ut": [16 + 2**32, 16, 16 * 2**32, 0, 0, 0, 0, 0]}, {"tiling": None}),
    "empty": ({"shape": "1x8"}, {"shape": "0x8"}),
}  # fmt: skip

# These take a config, a host command or a bug, and are tested where those are.
ELSEWHERE = {"expectation", "stale-file", "host-failed", "internal-error"}
# These take an operator's source.
ELSEWHERE |= {"undefined-value", "unaligned-ub", "queue-misuse", "race", "deadlock", "kernel-failed"}
ELSEWHERE |= {"allocator-slack", "ub-overdeclared", "operand-overlap", "size-limit", "low-precision"}
ELSEWHERE |= {"vector-limit", "input-overwritten", "stale-read", "zero-count", "api-rule", "host-state"}
ELSEWHERE |= {"unwritten-output", "unread-input", "unset-field", "biased-rounding", "unreached"}
ELSEWHERE |= {"missing-barrier", "lost-store", "loop-wraps", "loop-mode-left-on", "mutex-misuse", "index-wraps"}
ELSEWHERE |= {"array-overrun"}
# These are the estimate's. For a plan they are not findings.
ELSEWHERE |= {"scalar-loop", "no-overlap", "short-bursts", "unused-cores", "many-cores"}


def codes_of(keys):
    return {finding.code for finding in evaluate(Case(**keys)).findings}


def test_every_code_has_twins():
    assert set(TWINS) | ELSEWHERE == set(CODES)


@pytest.mark.parametrize("code", TWINS)
def test_twins(code):
    passing, change = TWINS[code]
    assert all(other != code and CODES[other].severity == "note" for other in codes_of(passing))
    assert code in codes_of(passing | change)
    assert "internal-error" not in codes_of(passing | change)


@pytest.mark.parametrize("code", sorted(set(CODES) - ELSEWHERE))
def test_the_example_in_explain_draws_its_finding(cli, code):
    result = cli(*shlex.split(CODES[code].example), "--format", "json")
    assert f'"code": "{code}"' in result.stdout


def test_a_finding_says_where():
    # Core 0 writes [0, 128) and [128, 240); core 1 starts at 256.
    [gap] = evaluate(Case(**{**FLAT, **big_small(tail=112), "shape": "16x32"})).findings
    assert (gap.core, gap.step, gap.operand, gap.elements, gap.count) == (0, 1, "out", (240, 256), 32)
    assert "out[240:256] (at [7, 16] to [7, 31])" in gap.message


def test_a_wrong_value_names_both_elements():
    keys, _ = TWINS["wrong-value"]
    # Steps of 48 from element 12 on: the first step's element 24 begins row 1, but is given row 0's value.
    shifted = {**keys["tiling"], "tileNum": 1, "tileLength": 96, "lastTileLength": 60}
    wrong = next(f for f in evaluate(Case(**{**keys, "tiling": shifted})).findings if f.code == "wrong-value")
    assert (wrong.core, wrong.step, wrong.elements) == (0, 1, (24, 25))
    assert "in1[0] in place of in1[1]" in wrong.message
