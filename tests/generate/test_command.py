"""What `tilecalc codegen` takes and refuses."""

import json

import pytest

BAD_NAMES = {
    "9lives": "is not a C identifier",
    "a-b": "is not a C identifier",
    "x; int y": "is not a C identifier",
    "name\n": "is not a C identifier",
    "平铺": "is not a C identifier",
    "": "is not a C identifier",
    "class": "is a keyword",
    "restrict": "is a keyword",
    "uint64_t": "is reserved",
    "__aicore__": "is reserved",
    "TILECALC_QUALIFIER": "cannot name",
}


@pytest.fixture
def refusal(cli, tmp_path):
    def run(*flags):
        old = tmp_path / "old.h"
        old.write_text("kept")
        result = cli("codegen", *flags, "-o", old)
        assert (result.exit_code, result.stdout, old.read_text()) == (2, "", "kept")
        return " ".join(result.stderr.split())

    return run


@pytest.mark.parametrize("name", BAD_NAMES)
@pytest.mark.parametrize("flag", ["--struct-name", "--namespace"])
def test_bad_global_names_are_refused(flag, name, refusal):
    assert BAD_NAMES[name] in refusal("--scheme", "coef", flag, name)


@pytest.mark.parametrize("name", BAD_NAMES)
def test_bad_field_names_are_refused(name, refusal, tmp_path):
    fields = [{"name": role, "type": "int64"} for role in ("totalNum", "blockFactor")]
    fields.append({"name": name, "field": "ubFactor", "type": "int64"})
    (tmp_path / "struct.json").write_text(json.dumps({"fields": fields}))
    assert BAD_NAMES[name] in refusal("--scheme", "block-factor", "--struct", tmp_path / "struct.json")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("", "--scheme: codegen needs one of former-tail, coef, big-small, block-factor, strided, not auto."),
        ("--scheme uniform", "big-small, block-factor, strided, not uniform."),
        ("--scheme block-former", "big-small, block-factor, strided, not block-former."),
        ("--scheme coef --recipe guide", "--recipe: codegen writes recipe best only"),
        ("--scheme coef --op abs", "coef takes two inputs, not 1"),
        ("--scheme block-factor --soc 310P3", "DataCopyPad, which Ascend310P3 lacks"),
        ("--scheme former-tail --input fp16 --input fp32", "no shape would have a plan"),
        ("--scheme coef --struct-name Op --namespace Op", "names both the struct and the namespace"),
    ],
)
def test_what_cannot_be_generated_is_refused_with_its_cause(flags, cause, refusal):
    assert cause in refusal(*flags.split())


def test_run_time_arguments_change_nothing(cli):
    plain = cli("codegen", "--scheme", "strided", "--input", "fp16", "--input", "fp32").stdout
    shaped = ("--input", "8x1:fp16", "--input", "300:fp32", "--cores", 3, "--ub", 64)
    assert "// Op add of float16, float32 to float32" in plain
    assert cli("codegen", "--scheme", "strided", *shaped).stdout == plain


@pytest.mark.parametrize("name", ["exp", "div", "FILE"])
@pytest.mark.parametrize("flag", ["--struct-name", "--namespace"])
def test_the_c_librarys_names_are_refused_at_file_scope(flag, name, refusal):
    assert "a name in the C library" in refusal("--scheme", "coef", flag, name)
