"""In a folder, other programs' files are skipped, and our own with mistakes are not."""

import json

import pytest

OTHERS = {
    "add_binary.json": '{"op_type": "Add", "op_list": [{"bin_filename": "a", "inputs": [], "outputs": []}]}',
    "tests.json": '{"cases": [{"name": "a", "url": "b", "method": "GET", "expected": 1}]}',
    "comments.json": '{"a": 1, // why\n}',
    "empty.json": "",
    "notes.csv": "名称,说明\n加法,无\n".encode("gbk"),
    "wide.csv": "a,b\n".encode("utf-16"),
    "notes.toml": 'title = "说明"'.encode("gbk"),
    "model.json": '{"inputs": [{"name": "x", "shape": [1, 2], "dtype": "float16"}], "outputs": []}',
    "tool.toml": "[defaults]\ncolour = true\n",
}
BROKEN = {
    "open.toml": '[[cases]]\nshape = "8',
    "cut.json": '{"cases": [{"shape": 8}',
    "typo.json": '{"csaes": [{"shape": 8}]}',
    "key.json": '{"cases": [{"name": "a", "shpae": 8}]}',
    "gbk.toml": "# 说明\n[[cases]]\nshape = 8".encode("gbk"),
    "gbk.csv": "op_name,input_shapes,input_dtypes,说明\n".encode("gbk"),
    "wide.csv": "op_name,input_shapes,input_dtypes\n".encode("utf-16"),
}


@pytest.fixture
def check(cli, tmp_path):
    def run(name, content):
        (tmp_path / "ours.toml").write_text("[[cases]]\nshape = 16\n")
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return cli("check", tmp_path, "--strict", "-f", "json")

    return run


@pytest.mark.parametrize("name", OTHERS)
def test_what_is_not_ours_is_listed_unless_it_was_named(check, cli, tmp_path, name):
    result = check(name, OTHERS[name])
    assert (result.exit_code, [each["file"] for each in json.loads(result.stdout)["skipped"]]) == (
        0,
        [str(tmp_path / name)],
    )
    assert cli("check", tmp_path / name).exit_code == 2


@pytest.mark.parametrize("name", BROKEN)
def test_ours_with_a_mistake_is_an_error(check, name):
    result = check(name, BROKEN[name])
    assert result.exit_code == 2 and name in result.stderr


@pytest.mark.parametrize("part", ["a", '"a"', " 'a=' "])
def test_a_deeply_dotted_key_is_refused(check, part):
    assert "limit of 16 parts" in check("deep.toml", f"[[cases]]\n{'.'.join([part] * 20_000)} = 1").stderr


def test_dots_in_text_and_comments_are_no_key(check):
    assert check("dots.toml", f'# {"." * 80}\n[[cases]]\nshape = 16\nname = "{"a." * 80}"').exit_code == 0
