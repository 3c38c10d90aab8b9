"""Values for an empty tensor are judged by the kernel's loop, unless they ask for no work."""

import pytest

from tilecalc import plan, verify
from tilecalc.model.schemes import SCHEMES


def errors(report):
    return {finding.code for finding in report.findings if finding.severity == "error"}


def test_values_for_another_size_leave_the_tensor():
    report = verify(shape="0x8", scheme="block-factor", tiling=[4096, 512, 512], block_dim=8)
    assert errors(report) == {"field-mismatch", "gm-read-oob", "gm-write-oob"}


def test_a_step_with_no_share_still_runs():
    report = verify(
        shape=0,
        scheme="big-small",
        tiling={"tileDataNum": 512, "finalSmallTileNum": 1, "smallTailDataNum": 512},
        block_dim=1,
    )
    assert errors(report) == {"gm-read-oob", "gm-write-oob"}


@pytest.mark.parametrize(
    ("scheme", "tiling"),
    [("block-factor", {"ubFactor": 512}), ("big-small", {"tileDataNum": 512}), ("former-tail", {"dataType": 1})],
)
def test_a_tile_with_no_work_is_fine(scheme, tiling):
    report = verify(shape=0, scheme=scheme, tiling=tiling, block_dim=1)
    assert [finding.code for finding in report.findings] == ["empty"]


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("shape", ["0x16", "16x0"])
@pytest.mark.parametrize("output_format", ["text", "json", "html"])
def test_the_values_of_a_real_plan_fail_in_every_format(cli, scheme, shape, output_format):
    is_flat = SCHEMES[scheme].patterns == ("same",)
    real = plan(shape="16x16", bcast="16x16" if is_flat else "16x1", scheme=scheme, cores=2)
    values = ",".join(f"{name}={list(v) if isinstance(v, tuple) else v}" for name, v in real.tiling.items())
    case = ("--shape", shape, "--bcast", shape if is_flat else shape.split("x")[0] + "x1", "--scheme", scheme)
    assert cli("verify", *case, "--tiling", values, "--block-dim", 2, "-f", output_format).exit_code == 1
