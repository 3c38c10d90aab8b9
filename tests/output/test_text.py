"""The text report: one screen, the verdict first, and figures that can be trusted."""

import itertools
import random
import re

import pytest

from tests.output.screen import screen_lines
from tests.random_cases import mutants, planned, verified
from tests.spec.test_chips import PLATFORM
from tilecalc import plan, verify
from tilecalc.model.schemes import SCHEMES
from tilecalc.output.plan.text import render_text

GUIDE = {"scheme": "coef", "recipe": "guide", "ub_blocks": 100, "cores": 8}
RECIPES = [(name, recipe) for name, scheme in SCHEMES.items() for recipe in scheme.recipes]


def words(lines):
    return " ".join(" ".join(lines).split())


def full_text(report, **settings):
    return render_text(report, None, full=True, **settings).plain


def bar(lines, label):
    [line] = [line for line in lines if line.startswith(label)]
    return line.split()[1:]


@pytest.mark.parametrize(("scheme", "recipe"), RECIPES)
@pytest.mark.parametrize("rows", [1, 1023, 2**20 + 1])
def test_one_screen_for_any_core_count(scheme, recipe, rows):
    bcast = (rows, 1) if scheme in ("coef", "strided") else None
    for cores in (1, 2, 7, 48, 63, 64, 65, 1000, 65_535):
        report = plan(shape=(rows, 1000), bcast=bcast, scheme=scheme, recipe=recipe, cores=cores, replay="off")
        lines = screen_lines(report)
        if report.ok:
            assert bar(lines, "Cores")[1] == f"{report.block_dim:,}"


@pytest.mark.parametrize("scheme", SCHEMES)
def test_one_screen_for_damaged_values_names_every_fault(scheme):
    rng = random.Random(scheme)
    for good in itertools.islice(planned(rng, scheme), 6):
        for tiling, block_dim in rng.sample(list(mutants(good)), 10):
            report = verified(good, tiling, block_dim)
            text = words(screen_lines(report))
            assert all(finding.code in text for finding in report.findings if finding.severity != "note"), text
            assert report.ok or "error[" in text


def test_sixteen_inputs_of_eight_axes_fit_and_full_leaves_nothing_out():
    inputs = [[3 if (number + 1) >> axis % 5 & 1 or number == axis else 1 for axis in range(8)] for number in range(16)]
    report = plan(inputs=inputs, op="custom", replay="off")
    assert report.ok and "--full" in screen_lines(report)[-1]
    text = full_text(report)
    assert all(buffer["name"] in text for buffer in report.to_dict()["ub"]["buffers"])
    assert max(map(len, text.split("\n"))) <= 80 and "--full" not in text


def test_the_guides_uneven_split():
    lines = screen_lines(plan(shape=1999, cores=8, recipe="guide"))
    text = words(lines)
    assert "cores 0-4 former: 256 elements each" in text and "cores 5-7 tail: 240 elements each" in text
    assert len(list(itertools.groupby(bar(lines, "Cores")[0]))) == 8


def test_the_vector_calls():
    # 255 repeats of 128 are 32,640 elements.
    tiling = [32641] * 3
    report = verify(shape=32641, op="abs", buffer_num=1, scheme="block-factor", tiling=tiling, block_dim=1)
    assert "32,641 = 255 repeats of 128 + 1 repeat of 1 at 32,640" in words(screen_lines(report))


@pytest.mark.parametrize(("ub", "percent", "free_cells"), [(24576, "50%", 32), (12288, "100%", 0), (12256, "101%", 0)])
def test_the_ub_bar(ub, percent, free_cells):
    # Six buffers of 1024 float16 are 12,288 B.
    lines = screen_lines(verify(shape=1024, ub=ub, scheme="block-factor", tiling=[1024] * 3, block_dim=1))
    picture, shown = bar(lines, "UB")
    assert (len(picture), picture.count("·"), shown) == (64, free_cells, percent)
    assert f"12,288 of {ub:,} B" in words(lines)


def test_a_fault_says_where_why_and_what_to_do():
    lines = screen_lines(plan(shape="33x8", bcast="33x1", **GUIDE))
    text = words(lines)
    assert lines[0] == "FAILED   add 33x8, 33x1 float16 on Ascend910B1: uncovered"
    assert "out[256:264]" in text and "[32, 0]" in text and "help: " in text
    assert bar(lines, "Cores")[0].index("?") >= 60


def test_best_says_that_the_guide_fails():
    report = plan(shape="33x8", bcast="33x1", **GUIDE | {"recipe": "best"})
    assert "guide fails (uncovered)" in words(screen_lines(report))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_struct_line_can_be_pasted_into_verify(scheme):
    for report in itertools.islice(planned(random.Random(1), scheme), 5):
        fields = re.split(r"\n\S", full_text(report).partition("\nStruct")[2].partition(";")[2])[0]
        assert verified(report, fields, report.block_dim).tiling == report.tiling


def test_ascii_only():
    report = plan(shape="64x256", bcast="64x1", **GUIDE)
    assert full_text(report, ascii_only=True).isascii() and not full_text(report).isascii()


def test_a_chips_name_is_neither_markup_nor_an_escape(tmp_path):
    (tmp_path / "chip.ini").write_text(PLATFORM.replace("Ascend910B9", "[red]A\x1b[2J"))
    assert screen_lines(plan(shape=64, platform=tmp_path / "chip.ini"))[0].endswith("on [red]A\\x1b[2J")
