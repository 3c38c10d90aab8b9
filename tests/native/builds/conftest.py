import shutil

import pytest


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty one. Nothing that uses it may need the stand-in's programs, which are slow to build."""
    if not (shutil.which("g++") or shutil.which("clang++")):
        pytest.skip("needs a C++ compiler")
    monkeypatch.setenv("TILECALC_CACHE", str(tmp_path / "cache"))
    for name in ("TILECALC_SANITIZE", "TILECALC_CACHE_SIZE", "CPATH", "CPLUS_INCLUDE_PATH"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "cache"


@pytest.fixture
def project(tmp_path, cache):
    folder = tmp_path / "my op\N{IDEOGRAPHIC SPACE}算子 $x #1"
    folder.mkdir()
    return folder
