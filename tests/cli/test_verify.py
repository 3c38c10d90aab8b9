"""verify, with the values in each form that --tiling takes."""

import json
import struct
from pathlib import Path

import pytest

from tilecalc.model.schemes import SCHEMES

CASE = ("--shape", 4096, "--scheme", "block-factor", "--block-dim", 8)
STORED_REPORT = Path(__file__).parents[1] / "fixtures" / "report_v1.json"

FORMS = {
    "commas": lambda share: ("--tiling", f"4096,{share},256"),
    "spaces": lambda share: ("--tiling", f"4096 {share} 256"),
    "names": lambda share: ("--tiling", f"ubFactor=256,totalNum=4096,blockFactor={share}"),
    "words": lambda share: ("--tiling-ut", f"4096 {share} 256 "),
    "list.json": lambda share: json.dumps([4096, share, 256]).encode(),
    "table.JSON": lambda share: json.dumps({"ubFactor": 256, "totalNum": 4096, "blockFactor": share}).encode(),
    "values.bin": lambda share: struct.pack("<3q", 4096, share, 256),
}


@pytest.fixture
def verify(cli):
    def run(*arguments):
        result = cli("verify", *arguments, "--format", "json")
        assert result.stderr == ""
        report = json.loads(result.stdout)
        assert result.exit_code == (0 if report["ok"] else 1)
        return report

    return run


def codes(report):
    return [finding["code"] for finding in report["findings"]]


@pytest.mark.parametrize(("share", "findings"), [(512, []), (496, ["uncovered"])])
@pytest.mark.parametrize("form", FORMS)
def test_each_form(verify, tmp_path, form, share, findings):
    given = FORMS[form](share)
    if isinstance(given, bytes):
        (tmp_path / form).write_bytes(given)
        given = ("--tiling", tmp_path / form)
    report = verify(*CASE, *given)
    assert report["tiling"] == {"totalNum": 4096, "blockFactor": share, "ubFactor": 256}
    assert (codes(report), report["recipe"], report["block_dim"]) == (findings, None, 8)


def test_the_block_dim_is_the_cores_by_default(verify):
    assert verify("--shape", 4096, "--scheme", "block-factor", "--tiling", "4096,512,256", "--cores", 8)["ok"]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_what_plan_writes_verify_reads(cli, verify, tmp_path, scheme):
    bcast = ("--bcast", "100x1") if scheme in ("coef", "strided") else ()
    case = ("--shape", "100x96", *bcast, "--dtype", "bf16", "--cores", 7, "--buffer-num", 1, "--scheme", scheme)
    cli("plan", *case, "-o", tmp_path / "a.json")
    cli("plan", *case, "-o", tmp_path / "a.bin")
    planned = json.loads((tmp_path / "a.json").read_text())
    launched = (*case, "--block-dim", planned["block_dim"])
    for arguments in (
        ("--tiling", tmp_path / "a.json"),
        (*case, "--tiling", tmp_path / "a.json"),
        (*launched, "--tiling", tmp_path / "a.bin"),
        (*launched, "--tiling-ut", cli("plan", *case, "-f", "ut").stdout),
    ):
        report = verify(*arguments)
        assert all(report[key] == planned[key] for key in ("ok", "block_dim", "tiling", "ub", "movement"))


def test_a_report_of_format_version_1_is_read_and_its_keys_are_kept(verify):
    """Never write the stored report anew: it stands for those that users have."""
    stored, report = json.loads(STORED_REPORT.read_text()), verify("--tiling", STORED_REPORT)
    for key in ("ok", "scheme", "block_dim", "tiling", "vector", "replay"):
        assert report[key] == stored[key]
    for key in ("case", "ub", "movement"):
        assert report[key].items() >= stored[key].items()
    assert codes(report) == codes(stored) == ["recomputed"]
    assert report.keys() >= stored.keys() and report["findings"][0].keys() >= stored["findings"][0].keys()


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        (("--block-dim", 7), "uncovered"),
        (("--ub", 512), "ub-overflow"),
        (("--soc", "310P3"), "unsupported"),
        (("--dtype", "fp32"), "field-mismatch"),
        (("--shape", "34x8", "--bcast", "34x1"), "field-mismatch"),
    ],
)
def test_flags_override_a_report(verify, flags, code):
    assert code in codes(verify("--tiling", STORED_REPORT, *flags))


def test_an_edited_report_is_judged_by_its_values(cli, verify, tmp_path):
    report = verify(*CASE, "--tiling", "4096,512,256")
    report["tiling"]["blockFactor"] = 496
    (tmp_path / "a.json").write_text(json.dumps(report))
    assert codes(verify("--tiling", tmp_path / "a.json")) == ["uncovered"]


def test_the_field_that_a_unit_test_string_lacks_can_be_given(verify):
    case = ("--shape", 16, "--scheme", "former-tail", "--block-dim", 1)
    words = ("--tiling-ut", f"{16 + 2**32} 16 {16 * 2**32} 0 0 0 0 0 ")
    assert codes(verify(*case, *words)) == ["assumed-field"]
    assert codes(verify(*case, *words, "--tiling", "isEvenCore=1")) == []
    assert "uncovered" in codes(verify(*case, *words, "--tiling", "isEvenCore=0"))


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.bin", "x" * 23, "got 23 B, but BlockFactorTilingData has 24 B"),
        ("a.json", "7", "neither a table of fields, a list of values nor a report"),
        ("a.json", '{"ubfactor": 1}', "Did you mean ubFactor?"),
        ("a.json", "[4096, 512", "a.json is not valid JSON"),
        ("a.json", '{"format_version": 1, "case": {}, "tiling": null}', "has no values"),
        ("a.json", '{"format_version": 99, "case": {}, "tiling": [1, 2, 3]}', "format version 99"),
        ("a.txt", "4096 512 256", "only a .json or .bin"),
    ],
)
def test_unusable_files(cli, tmp_path, monkeypatch, name, content, reason):
    monkeypatch.chdir(tmp_path)
    Path(name).write_text(content)
    result = cli("verify", *CASE, "--tiling", name)
    assert (result.exit_code, result.stdout) == (2, "") and reason in result.stderr
