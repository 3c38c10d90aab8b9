import compileall
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from tilecalc.cli.main import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("seeded")


def pytest_configure(config):
    """Under PYTHONDONTWRITEBYTECODE, each of the many processes that the tests start would compile tilecalc again."""
    if not hasattr(config, "workerinput"):
        compileall.compile_dir(Path(__file__).parents[1] / "tilecalc", quiet=2)


@pytest.fixture
def cli(monkeypatch):
    """Runs tilecalc in this process. The result has exit_code, stdout and stderr; a bug raises."""
    monkeypatch.setenv("TILECALC_DEBUG", "1")

    def run(*arguments):
        return CliRunner().invoke(main, [str(each) for each in arguments], catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def reference_data():
    """The vendor's sample files and recorded runs, which are not ours to ship."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "samples").is_dir():
        pytest.skip("the vendor's sample files are not beside this checkout")
    return folder
