"""Runs of the vendor's own two sample kernels, compiled for a CPU."""

import json

import pytest

from tilecalc import plan, verify

RECORDED = {
    *("uncovered", "wrong-value", "core-overlap", "gm-read-oob", "gm-write-oob", "buffer-overrun"),
    *("unaligned-copy", "zero-copy", "zero-buffer"),
}
COUNTS = ("copies_in", "copies_out", "bytes_in", "bytes_out")


@pytest.fixture(scope="module")
def runs(reference_data):
    lines = (reference_data / "data" / "vendor_runs.jsonl").read_text().splitlines()
    assert len(lines) >= 240
    return [json.loads(line) for line in lines]


def test_verify_sees_what_the_kernel_did(runs):
    for run in runs:
        report, observed = verify(**run["case"], tiling=run["tiling"]).to_dict(), run["observed"]
        found = {finding["code"]: finding for finding in report["findings"]}
        assert "internal-error" not in found
        added = (set(found) & RECORDED) ^ set(observed["faults"])
        # The runs judged the final output only, where another core may have overwritten a wrong value.
        assert not added or (added == {"wrong-value"} <= set(found) and observed["faults"]), run
        assert found.get("uncovered", {"count": 0})["count"] == observed["uncovered"], run
        assert [report["movement"][key] for key in COUNTS] == [observed[key] for key in COUNTS], run
        declared = [buffer for buffer in report["ub"]["buffers"] if buffer["name"] != "broadcast-temp"]
        assert sum(buffer["count"] * buffer["bytes"] for buffer in declared) == observed["ub_bytes"], run


def test_guide_gives_the_samples_values_where_the_two_texts_agree(runs):
    compared = 0
    for run in runs:
        case = run["case"]
        # Unlike the guide, the sample rounds ub_blocks down to even, and splits evenly whenever the cores divide M.
        report = plan(**{**case, "ub_blocks": case["ub_blocks"] // 2 * 2}, recipe="guide", replay="off")
        if report.tiling.get("axis") == 1:
            rows = min(report.tiling["xLen"], report.tiling["yLen"])
            if rows % case["cores"] == 0 and rows % (2 * case["cores"]):
                continue
        assert list(report.tiling.values()) == run["tiling"], run
        compared += 1
    assert compared > 200
