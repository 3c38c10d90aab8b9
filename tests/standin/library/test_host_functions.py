"""The host functions of the high-level calls. The expected sizes are worked out by hand from the stated rules."""

import json
import shutil
from pathlib import Path

import pytest

from tilecalc.native.builds.cache import generated_file
from tilecalc.native.host.host import Host
from tilecalc.native.source.definition import HostTensor
from tilecalc.native.source.folder import find_operator
from tilecalc.rules.target import target_of
from tilecalc.spec.chips import CHIPS

OPERATOR = Path(__file__).with_name("softmax_op")
pytestmark = pytest.mark.skipif(not (shutil.which("g++") or shutil.which("clang++")), reason="needs a C++ compiler")

# Each sets a and b: the most and the least bytes, or a factor and extra bytes.
ANSWERS = {
    "GetTanhMaxMinTmpSize(S({1000}), 2, false, a, b)": (8000, 1024),
    "GetTanhMaxMinTmpSize(S({3}), 4, false, a, b)": (256, 256),
    "GetErfMaxMinTmpSize(S({10, 100}), 4, false, a, b)": (12000, 768),
    "GetSinMaxMinTmpSize(S({1000}), 4, true, a, b)": (8000, 512),
    "GetAcoshMaxMinTmpSize(S({8}), 4, false, a, b)": (1024, 256),
    "GetFloorMaxMinTmpSize(S({1000}), 4, false, a, b)": (0, 0),
    "GetXorMaxMinTmpSize(S({1000}), 2, false, a, b)": (2000, 256),
    "GetGeluMaxMinTmpSize(S({1000}), 2, a, b)": (12000, 768),
    "GetExpMaxMinTmpSize(S({1000}), 2, false, a, b)": (16000, 1024),
    "GetClampMaxMinTmpSize(S({1000}), 2, false, a, b)": (1000, 128),
    "GetRoundMaxMinTmpSize(chip, S({1000}), 2, false, a, b)": (2000, 256),
    "GetSwiGLUMaxMinTmpSize(S({1000}), 2, a, b, false)": (12000, 1536),
    "GetPowerMaxMinTmpSize(S({1000}), S({1000}), false, 2, false, a, b)": (28256, 2048),
    "GetPowerMaxMinTmpSize(S({1}), S({1000}), true, 4, false, a, b)": (28000, 1792),
    "GetPowerTmpBufferFactorSize(true, false, false, 4, a, b)": (5, 256),
    "GetTanTmpBufferFactorSize(2, a, b)": (10, 0),
    "GetLgammaTmpBufferFactorSize(2, a, b)": (13, 0),
    "GetBroadCastMaxMinTmpSize(chip, S({20, 1}), S({20, 16}), 4, false, a, b)": (24 * 32, 256),
    "GetBroadCastMaxMinTmpSize(chip, S({20, 1}), S({20, 9}), 4, false, a, b)": (24 * 32 + 20 * 64, 8 * (32 + 64)),
    "GetBroadCastMaxMinTmpSize(chip, S({1, 32}), S({4, 32}), 1, false, a, b)": (64 + 256 + 32, 64 + 256 + 32),
    "GetCumSumMaxMinTmpSize(S({20, 8}), 4, true, false, a, b)": (2 * 32 * 32, 2 * 16 * 32),
    "GetSumMaxMinTmpSize(1000, 4, false, a, b)": (64, 64),
    "GetMeanMaxMinTmpSize(1000, 2, 4, false, a, b)": (32 + 1008 * 4, 32 + 1008 * 4),
    "GetReduceSumMaxMinTmpSize(S({3, 200}), ge::DT_FLOAT, ReducePattern::AR, true, false, a, b)": (1536, 1536),
    "GetReduceMaxMaxMinTmpSize(S({8, 20}), ge::DT_FLOAT16, ReducePattern::RA, true, false, a, b)": (256, 256),
    "GetLayerNormMaxMinTmpSize(S({2, 3, 16, 16}), 4, false, a, b)": (3 * 384 + 64, 3 * 64 + 64),
    "GetRmsNormMaxMinTmpSize(S({2, 3, 16}), 2, a, b)": (2 * 384 + 64, 2 * 64 + 32),
    "GetPadMaxMinTmpSize(S({4, 13}), 2, a, b)": (4096, 1024),
    "GetSelectMaxMinTmpSize(S({9, 512}), S({1}), 2, S({9, 512}), 1, true, a, b)": (9216 + 512, 8192 + 512),
    "GetAscendQuantMaxMinTmpSize(S({1000}), 4, a, b)": (2016, 512),
    "GetAscendDequantMaxMinTmpSize(S({3, 16}), 4, a, b)": (4 * (64 + 48 + 24), 4 * (64 + 16 + 24)),
    "a = GetSortTmpSize(chip, 64, 2); b = GetConcatTmpSize(chip, 64, 2)": (512, 0),
    "a = GetSoftMaxMaxTmpSize(S({2, 5, 96}), 4, false); b = GetSoftMaxMinTmpSize(S({96}), 4, false)": (6720, 672),
    # Room for 21 rows gives passes of 16. Rows of 64 are a basic block, whose passes must be equal.
    "SoftMaxTiling t; SoftMaxTilingFunc(S({40, 96}), 4, 21 * 672, t); a = t.get_splitM(); b = t.get_tailM()": (16, 8),
    "tiling::SoftMaxTiling t; SoftMaxTilingFunc(S({40, 64}), 4, 21 * 544, t); a = t.splitM; b = t.rangeM": (8, 5),
    "tiling::SoftMaxTiling t; SoftMaxGradTilingFunc(S({9, 32}), 2, 4 * 768, t); a = t.splitM; b = t.tailM": (4, 1),
    "tiling::SoftMaxTiling t; SoftMaxFlashV2TilingFunc(S({9, 32}), 4, 4, 600, t, true); a = t.splitM; b = t.tailM": (
        2,
        1,
    ),
    "tiling::LayerNormTiling t; GetLayerNormNDTilingInfo(S({1, 7, 16, 13}), 600, 4, false, t); "
    "a = t.oneTmpSize; b = t.inputTailPos": (48, 96),
    "tiling::RmsNormTiling t; GetRmsNormTilingInfo(S({1, 7, 16}), S({1, 7, 13}), 300, 4, t); "
    "a = t.mainBsLength; b = t.tailBshLength": (4, 48),
    "RmsNormTiling t; a = GetRmsNormTilingInfo(S({1, 7, 16}), S({1, 7, 13}), 64, 4, t)": (0, 0),
    "GetNormalizeMaxMinTmpSize(S({3, 20}), 4, 2, false, true, false, a, b)": (256, 96),
    "GetWelfordUpdateMaxMinTmpSize(S({1, 1000}), 2, 4, false, false, a, b)": (4000, 256),
    "GetTopKMaxMinTmpSize(chip, 32, 5, false, false, TopKMode::TOPK_NSMALL, true, 4, a, b)": (160 * 12 + 64,) * 2,
    "GetTopKMaxMinTmpSize(chip, 64, 5, false, true, TopKMode::TOPK_NORMAL, true, 4, a, b)": (1024, 1024),
    "GetAscendAntiQuantMaxMinTmpSize(S({8, 64}), S({1, 64}), false, ge::DT_INT8, ge::DT_BF16, a, b)": (2048, 256),
    "LayerNormSeparateTiling t; GetLayerNormNDTilingInfo(S({7, 20}), 200, 2, false, true, t); "
    "a = t.get_aLength(); b = t.get_oneTmpSize()": (7, 40),
    "tiling::GroupNormTiling t; GetGroupNormMaxMinTmpSize(S({2, 6, 4, 2}), 4, false, 3, a, b); "
    "GetGroupNormNDTilingInfo(S({2, 6, 4, 2}), b, 4, false, 3, t); a = t.hw; b = t.oneTmpSize": (8, 16),
    "tiling::BatchNormTiling t; GetBatchNormMaxMinTmpSize(S({8, 4, 8}), S({5, 4, 8}), 4, false, a, b); "
    "a = GetBatchNormNDTilingInfo(S({8, 4, 8}), S({5, 4, 8}), b, 4, false, t); b = t.originalBLength": (1, 5),
    "DeepNormTiling t; a = GetDeepNormTilingInfo(S({1, 7, 16}), S({1, 7, 13}), 64, 4, false, false, t); "
    "b = GetDeepNormTilingInfo(S({1, 7, 16}), S({1, 7, 13}), 63, 4, false, false, t)": (1, 0),
    "tiling::LayerNormGradTiling t; GetLayerNormGradNDTilingInfo(S({2, 3, 16, 13}), 128, 4, false, t); "
    "a = t.originalHLength; b = t.oneCalSize": (13, 32),
    "TopkTiling t; a = TopKTilingFunc(chip, 64, 2, 9, 2, false, TopKMode::TOPK_NORMAL, true, t); "
    "b = t.get_kAlignFourBytes()": (1, 16),
    "PadTiling t; PadTilingFunc(S({4, 16}), S({4, 13}), 0, 2, t); a = t.get_srcWidth(); b = t.get_srcOriWidth()": (
        16,
        13,
    ),
}

ANSWERS_ON_THE_950 = {
    "GetTanhMaxMinTmpSize(S({1000}), 2, false, a, b)": (8000, 1024),
    "GetPowerMaxMinTmpSize(S({1000}), S({1000}), false, 2, false, a, b)": (12000, 12000),
    "GetPowerTmpBufferFactorSize(true, false, false, 4, a, b)": (3, 0),
    "GetPowerTmpBufferFactorSize(true, true, true, 4, a, b)": (0, 0),
    "GetLayerNormMaxMinTmpSize(S({5, 9000}), 4, false, true, false, a, b)": (4 * (256 + 5),) * 2,
    "LayerNormSeparateTiling t; GetLayerNormNDTilingInfo(S({5, 9000}), 4 * (256 + 5), 4, false, true, t); "
    "a = t.get_rLength(); b = t.get_oneTmpSize()": (9000, 256 + 5),
    "GetWelfordFinalizeMaxMinTmpSize(S({200}), 4, false, a, b)": (4 * (200 + 128),) * 2,
    "GetNormalizeMaxMinTmpSize(S({5, 64}), 4, 4, false, true, false, a, b)": (0, 0),
    "GetSinMaxMinTmpSize(SinConfig{}, S({1000}), 4, false, a, b)": (0, 0),
    "GetCosMaxMinTmpSize({CosAlgo::RADIAN_REDUCTION}, S({1000}), 2, false, a, b)": (8 * 1024 + 32,) * 2,
    "GetSinTmpBufferFactorSize({SinAlgo::RADIAN_REDUCTION}, 4, a, b)": (2, 32),
    "GetSortMaxMinTmpSize(S({100}), ge::DT_FLOAT, ge::DT_UINT32, false, {SortType::MERGE_SORT}, a, b)": (800, 800),
    "GetSortMaxMinTmpSize(S({100}), ge::DT_INT16, ge::DT_UINT32, false, {{}, false, false, true}, a, b)": (
        128 * 13 + 512,
    )
    * 2,
    "GetSortMaxMinTmpSize(S({100}), ge::DT_INT8, ge::DT_UINT32, false, {}, a, b)": (128 * 7 + 512,) * 2,
    "a = GetSoftMaxMaxTmpSize(S({10, 96}), 4, false); b = GetSoftMaxMinTmpSize(S({10, 96}), 4, false)": (
        4 * 10 * (8 + 96 + 64),
        4 * (10 * (8 + 96) + 16 + 256),
    ),
    "a = GetSoftMaxGradMinTmpSize(S({70, 96}), 4, false, false); b = GetSoftMaxGradMinTmpSize(S({70, 96}), 4, true, "
    "false)": (1024, 512),
    "a = GetSoftMaxFlashV2MaxTmpSize(S({8, 96}), 2, 4, true); b = GetSoftMaxFlashV2MinTmpSize(S({8, 96}), 2, 4, "
    "true)": (4 * 8 * (16 + 96 + 64), 4 * (128 + 8 * (24 + 96))),
    "a = GetSoftMaxFlashV2MinTmpSize(S({8, 64}), 4, 4, true); b = GetSoftMaxFlashV2MinTmpSize(S({8, 64}), 4, 4, "
    "false, true)": (4 * (64 + 8 * 16), 4 * (8 * 68 + 256 + 8)),
    "GetLayerNormGradMaxMinTmpSize(S({2, 3, 100, 100}), 2, true, a, b)": (832, 832),
    "GetLayerNormGradMaxMinTmpSize(S({2, 3, 100, 100}), 4, true, a, b)": (0, 0),
    "GetDigammaMaxMinTmpSize(S({1000}), 2, false, a, b)": (8000, 8000),
    "GetDigammaMaxMinTmpSize(S({1000}), 4, false, a, b)": (0, 0),
    "GetLgammaMaxMinTmpSize(S({1000}), 2, false, a, b)": (4000, 4000),
    "GetLgammaTmpBufferFactorSize(4, a, b)": (8, 0),
    "GetTopKMaxMinTmpSize(chip, 32, 5, false, false, TopKMode::TOPK_NSMALL, false, 4, a, b)": (1920, 1920),
}


@pytest.mark.parametrize(("soc", "answers"), [("Ascend910B1", ANSWERS), ("Ascend950PR_9599", ANSWERS_ON_THE_950)])
def test_sizes_and_tilings(soc, answers):
    asked = "".join(f'{{ uint32_t a = 0, b = 0; {code}; printf("%u %u\\n", a, b); }}\n' for code in answers)
    start = "using namespace AscendC; const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());\n"
    questions = generated_file(
        "questions.h", f"{start}#define S(...) ge::Shape(std::vector<int64_t>__VA_ARGS__)\n{asked}"
    )
    host = Host(find_operator(OPERATOR, defines=[f'QUESTIONS="{questions}"'], target=target_of(CHIPS[soc])), CHIPS[soc])
    answer = host.tile(host.definition.rows[0], [[HostTensor((4, 16))]], [[HostTensor(None)]], {})
    assert (
        dict(zip(answers, (tuple(map(int, line.split())) for line in answer.printed.splitlines()), strict=True))
        == answers
    )


@pytest.mark.parametrize(("planned", "given", "codes"), [(3, 3, []), (3, 2, ["ub-overflow"]), (0, 3, ["vector-limit"])])
def test_a_tiling_from_the_host_reaches_the_kernel(cli, tmp_path, planned, given, codes):
    golden = tmp_path / "golden.py"
    golden.write_text("import numpy as np\ndef golden(x, **_): return np.exp(x) / np.exp(x).sum(-1, keepdims=True)\n")
    flags = ["--attr", f"planned={planned}", "--attr", f"given={given}", *(() if codes else ("--golden", str(golden)))]
    report = json.loads(cli("run", str(OPERATOR), "--shape", "7x48", "-f", "json", *flags).stdout)
    assert [each["code"] for each in report["findings"] if each["severity"] != "note"] == codes
    assert report["tiling"]["softmax"]["splitM"] == planned
