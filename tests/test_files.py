import os
import stat

import pytest

from tilecalc.errors import InputError, printable, quoted
from tilecalc.files import read_document, read_text, replace_file

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes, links and pipes")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", b'{"a": 1}'),
        ("a.JSON", '{"a": 1}\r\n'.encode("utf-8-sig")),
        ("powershell.json", '{"a": 1}'.encode("utf-16")),
        ("a.toml", "a = 1\r\n".encode("utf-8-sig")),
    ],
)
def test_documents(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert read_document(tmp_path / name) == {"a": 1}


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.json", b"\n", "is empty"),
        ("a.json", b'{"a": 1,}', "not valid JSON.*line 1"),
        ("a.json", b'{"a": 1, "a": 2}', "'a' is given twice"),
        ("a.json", b"[" * 200_000, "not valid JSON"),
        ("a.json", b'["\xff"]', "Save it as UTF-8"),
        ("a.toml", b"\na = ", "not valid TOML"),
        ("a.toml", b"a = " + b"[" * 5000, "not valid TOML"),
        ("a.toml", "a = 1".encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=lambda each: ascii(each)[:16],
)
def test_malformed_documents(tmp_path, name, content, reason):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=f"{name} .*{reason}"):
        read_document(tmp_path / name)


@pytest.mark.parametrize("name", ["no/such", ".", "a\0b", "x" * 300], ids=["missing", "folder", "nul", "long"])
def test_paths_that_are_no_file(tmp_path, name):
    with pytest.raises(InputError, match=r"cannot read|not a (usable )?file name"):
        read_text(tmp_path / name)
    with pytest.raises(InputError, match=r"cannot write|not a (usable )?file name"):
        replace_file(tmp_path / name, b"new")
    assert not list(tmp_path.iterdir())


@posix_only
def test_replacing_keeps_the_mode_and_the_link(tmp_path):
    real, link = tmp_path / "real.h", tmp_path / "link.h"
    real.write_bytes(b"old and longer")
    real.chmod(0o640)
    link.symlink_to(real)
    replace_file(link, b"new")
    assert (real.read_bytes(), stat.S_IMODE(real.stat().st_mode), link.is_symlink()) == (b"new", 0o640, True)
    assert sorted(tmp_path.iterdir()) == [link, real]


@posix_only
def test_a_named_pipe_is_written_to(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        replace_file(tmp_path / "pipe", b"new")
        assert reader.read() == b"new"


@posix_only
def test_an_open_stream_keeps_what_it_has(tmp_path):
    with (tmp_path / "log").open("ab", buffering=0) as log:
        log.write(b"before ")
        replace_file(tmp_path.joinpath(f"/dev/fd/{log.fileno()}"), b"new")
    assert (tmp_path / "log").read_bytes() == b"before new"


def test_an_interrupted_write_leaves_the_old_file(tmp_path, monkeypatch):
    def interrupt(_descriptor):
        raise KeyboardInterrupt

    (tmp_path / "a.h").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        replace_file(tmp_path / "a.h", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_users_value_is_shown_short_and_inert():
    assert printable("a\x1b[2J\n核") == "a\\x1b[2J\\n核"
    assert quoted("a\x1b") == "'a\\x1b'"
    assert len(quoted("x" * 10**6)) == 60
