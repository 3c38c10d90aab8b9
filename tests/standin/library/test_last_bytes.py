"""A softmax whose tiling fixes its temporary may run into the 128 B that the free UB leaves out."""

import pytest

from tests.standin.harness import run

# Four rows of float take 4 * 288 B. The free UB ends at byte 196,480.
PROGRAM = """
void kernel(uint8_t**, const int64_t* n) {
    TPipe pipe;
    TBuf<> buffer;
    pipe.InitBuffer(buffer, 196480 - 4 * 288 + n[0]);
    LocalTensor<float> rows = buffer.Get<float>();
    SoftMax(rows[512], rows, tilecalc::library::softmax_tiling<SoftMaxTiling>(8, 64, 8, 4), {8, 64, 8, 64});
}
"""


@pytest.mark.parametrize(("short", "severities"), [(0, []), (32, ["warning"]), (128, ["warning"]), (160, ["error"])])
def test_only_a_temporary_that_leaves_the_ub_is_an_error(short, severities):
    findings = run(PROGRAM, numbers=[short]).recording.findings
    assert [each.severity for each in findings if each.code == "ub-overflow"] == severities
