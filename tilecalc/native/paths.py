"""Where our own files lie, and so which files are the user's."""

import os
from functools import lru_cache
from pathlib import Path

# The compiler runs here, so our own files have relative names and the user's have absolute ones.
STANDIN = Path(__file__).resolve().parents[1] / "standin"
INCLUDE = STANDIN / "include"
# In a checkout of opbase.
TEMPLATES_FOLDER = "pkg_inc/op_common/atvoss"


def cache_root() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "tilecalc"
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("TILECALC_CACHE") or usual)))


def cache_folder() -> Path:
    """The root may hold other things, even the user's source. This folder in it is ours alone."""
    return cache_root() / "tilecalc-builds"


def is_system_file(file: str) -> bool:
    return file.startswith(("/usr/include/", "/usr/lib/")) or "/include/c++/" in file


@lru_cache(maxsize=1024)
def is_users_file(file: str) -> bool:
    """Ours have relative names or are generated into the cache."""
    return os.path.isabs(file) and not is_system_file(file) and not Path(file).is_relative_to(cache_folder())


def is_template_file(file: str) -> bool:
    """It is compiled as the user's, but it is their dependency."""
    return f"/{TEMPLATES_FOLDER}/" in file or "/src/op_common/atvoss/" in file


def shown_path(path: str | Path) -> str:
    """A path that opens from the working directory, and is short if the file is inside it."""
    return _shown_from(os.getcwd(), path)


@lru_cache(maxsize=1024)
def _shown_from(folder: str, path: str | Path) -> str:
    relative = os.path.relpath(path, folder)
    return os.path.normpath(path) if relative.startswith("..") else relative
