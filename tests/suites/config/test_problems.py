"""A config that cannot be used gets all its problems at once, exit status 2, and no report."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tilecalc.spec.case import Case

SOUND = '[defaults]\nreplay = "off"\n[[cases]]\nname = "a"\nshape = "32x8"\nmatrix = { cores = [2, 4] }\n'


@pytest.fixture
def problems(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(content, *flags, name="a.toml"):
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        result = cli("check", name, *flags)
        assert (result.exit_code, result.stdout) == (2, "")
        return [line.removeprefix("error: ") for line in result.stderr.splitlines()]

    return run


def test_all_problems_come_together_each_with_its_case_and_key(problems):
    found = problems("""default = 1
[[cases]]
name = "spelling"
shape = 16
coers = 4
dtype = "flaot16"
expect = { max_copy = 4 }
[[cases]]
name = "sound"
shape = 16
[[cases]]
shape = "32x8"
matrix = { bcast = ["32x1", "31x1"], dtype = ["fp16", "fp32"] }
[[cases]]
shape = 16
scheme = "strided"
recipe = "guide"
[[cases]]
shape = "65536x65537"
replay = "on"
[[cases]]
shape = 16
scheme = "block-factor"
tiling = { ubfactr = 1 }
[[cases]]
shape = 16
platform = "absent.ini"
""")
    wanted = [
        ("a.toml: 'default': unknown key.", "Did you mean defaults?"),
        ("a.toml:2: case 'spelling': expect.max_copy: unknown key.", "Did you mean max_copies?"),
        ("a.toml:2: case 'spelling': coers: unknown key.", "Did you mean cores?"),
        ("a.toml:2: case 'spelling': dtype: 'flaot16'", "Did you mean float16?"),
        ("a.toml:11: case 3: the shapes 32x8 and 31x1 do not broadcast", "[bcast=31x1,dtype=fp16]"),
        ("a.toml:14: case 4: recipe:", "Use recipe best."),
        ("a.toml:18: case 5: replay:", "limit of 2^32"),
        ("a.toml:21: case 6: tiling:", "Did you mean ubFactor?"),
        ("a.toml:25: case 7: platform:", "absent.ini"),
    ]
    assert len(found) == len(wanted)
    for line, (start, part) in zip(found, wanted, strict=True):
        assert line.startswith(start) and part in line


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("max_copies = 3", "max_copies: unknown key here. It belongs in expect."),
        ("expect.cores = 3", "expect.cores: unknown key here. It belongs in a case."),
        ('host_cmd = "./host"', "host_cmd: unknown key."),
        ("expect = 3", "expect: should be a table"),
        ("expect.max_copies = -1", "expect.max_copies: -1"),
        ("expect.tiling = [1, 2]", "should name its fields"),
        ('expect.findings = ["uncoverd"]', "Did you mean uncovered?"),
        ('expect.findings = ["expectation"]', "cannot be expected"),
        ('expect.findings = ["host-failed"]', "cannot be expected"),
        ('ignore = ["uncovered"]', "errors cannot be ignored. List it in expect.findings."),
        ("matrix = [1]", "matrix: should be a table"),
        ("matrix.cores = []", "matrix.cores: should be a list of one or more values"),
        ("matrix.cores = 4", "matrix.cores: should be a list of one or more values"),
        ("matrix.cores = [4, 0]", "matrix.cores: 0 is too small"),
        ('matrix.dtyp = ["fp16"]', "Did you mean dtype?"),
        ("matrix.shape = [32]", "the same table also sets shape"),
        ("name = 2024-01-01", "name: should be a valid string"),
        ("block_dim = 4", "block_dim: goes with tiling"),
    ],
)
def test_one_fault_is_one_message(problems, line, message):
    [found] = problems(f"[[cases]]\nshape = 16\n{line}\n")
    assert found.startswith("a.toml:1: case 1: ") and message in found


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.toml", "", "it has no cases"),
        ("a.toml", "cases = []", "there are none"),
        ("a.toml", "[cases]\nshape = 16", "start each case with [[cases]]"),
        ("a.toml", "cases = [16]", "case 1: should be a table"),
        ("a.toml", "[[caess]]\nshape = 16", "Did you mean cases?"),
        ("a.toml", "cores = 8\n[[cases]]\nshape = 16", "It belongs in defaults or in a case."),
        ("a.toml", '[defaults]\nheader = "a.h"\n[[cases]]\nshape = 16', "defaults: header: unknown key here"),
        ("a.toml", "format_version = 2\n[[cases]]\nfuture = 16", "Upgrade tilecalc."),
        ("a.toml", "[[cases]]\nshape = 32x8", "line 2"),
        ("a.toml", SOUND.encode("utf-16"), "Save it as UTF-8."),
        ("a.json", '{"cases": [{"shape": 16, "shape": 32}]}', "'shape' is given twice"),
        ("a.json", '{"cases": [{"shape": NaN}]}', "shape: "),
        ("a.json", '[{"shape": 16}]', "A config is a table"),
        ("a.json", '{"format_version": 1, "ok": true, "cases": []}', "Not a config, but a report"),
        pytest.param("a.json", '{"cases": ' + "[" * 100_000, "not valid JSON", id="deep"),
        ("a.yaml", "cases: []", "those end in .toml .json .csv"),
        ("a.xlsx", "PK", "Save the sheet as CSV UTF-8."),
    ],
)
def test_a_file_that_is_no_config(problems, name, content, message):
    assert message in problems(content, name=name)[0]


def test_a_bad_default_is_told_once_and_hides_no_bad_key_of_a_case(problems):
    found = problems("[defaults]\ncores = 0\n[[cases]]\nshape = 16\n[[cases]]\nshape = 16\nbuffer_num = 0\n")
    assert [line.split(": ")[1:3] for line in found] == [["defaults", "cores"], ["case 2", "buffer_num"]]


def test_a_flag_does_not_hide_a_bad_value_that_it_overrides(problems):
    [found] = problems("[[cases]]\nshape = 16\ncores = 0\n", "--cores", 4)
    assert found.startswith("a.toml:1: case 1: cores: ")


def test_a_bad_flag_is_told_once_as_a_flag(problems):
    [found] = problems(SOUND, "--ub-blocks", 0)
    assert found.startswith("--ub-blocks: ")


def test_the_problems_of_several_files_come_together(problems):
    Path("b.json").write_text('{"cases": [{}]}')
    found = problems("[[cases]]\n", "b.json", "absent.csv")
    assert [line.split(":")[0] for line in found] == ["a.toml", "b.json", "cannot read absent.csv"]


def test_endless_problems_are_cut_short(problems):
    found = problems("[[cases]]\n" * 5000)
    assert (len(found), found[-1]) == (201, "a.toml: stopped after 200 problems.")


_WORDS = ["32x8", "32x1", "scalar", "fp32", "int8", "coef", "strided", "guide", "custom", "uncovered", "a.h", "\ud800"]
_KEYS = st.sampled_from([*Case.model_fields, "name", "header", "ignore", "matrix", "expect", "findings", "fields"])
_VALUES = st.recursive(
    st.sampled_from([*_WORDS, None, True, 0, 1, 2, 64, -1, 2**64, 1.5]) | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(_KEYS, inner, max_size=2),
    max_leaves=5,
)
_TABLES = st.dictionaries(_KEYS, _VALUES, max_size=2)
fuzz = settings(max_examples=300, suppress_health_check=list(HealthCheck))


def assert_report_or_message(result):
    if result.exit_code == 2:
        lines = result.stderr.splitlines()
        assert lines and all(line.startswith("error: a.") and line.isprintable() for line in lines)
    else:
        assert json.loads(result.stdout)["ok"] == (result.exit_code == 0)


@fuzz
@given(defaults=st.just({}) | _TABLES, case=_TABLES, flags=st.sampled_from([(), ("--cores", "3")]))
def test_any_keys_give_a_report_or_a_message(cli, tmp_path, monkeypatch, defaults, case, flags):
    monkeypatch.chdir(tmp_path)
    Path("a.json").write_text(json.dumps({"defaults": defaults, "cases": [{"shape": "32x8"} | case]}))
    assert_report_or_message(cli("check", "a.json", "-f", "json", *flags))


@fuzz
@given(at=st.integers(0, len(SOUND)), cut=st.integers(0, 4), put=st.binary(max_size=3))
def test_a_damaged_file_gives_a_report_or_a_message(cli, tmp_path, monkeypatch, at, cut, put):
    monkeypatch.chdir(tmp_path)
    Path("a.toml").write_bytes(SOUND[:at].encode() + put + SOUND[at + cut :].encode())
    assert_report_or_message(cli("check", "a.toml", "-f", "json"))
