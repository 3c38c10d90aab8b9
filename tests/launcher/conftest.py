import shutil
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "update_cache"


@pytest.fixture
def example(tmp_path):
    """Makes a copy of the example with one edit in one of its Python or TOML files. The kernel is built only once."""

    def copy(name="launch.py", old="", new=""):
        for each in ("launch.py", "golden.py", "tilecalc.toml"):
            shutil.copy(EXAMPLE / each, tmp_path)
        text = (tmp_path / name).read_text()
        assert old in text
        (tmp_path / name).write_text(text.replace(old, new))
        return tmp_path

    return copy
