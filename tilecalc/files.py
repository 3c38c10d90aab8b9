"""Reading users' files within a size limit, and replacing files without ever leaving half of one."""

import errno
import json
import os
import re
import stat
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from tilecalc.errors import InputError, printable, quoted
from tilecalc.limits import MAX_CONFIG_BYTES, MAX_KEY_PARTS

# In an operator's folder.
SWEEP_SETTINGS_FILE = "tilecalc.toml"
# Names here, such as /dev/stdout, stand for streams that are already open, even if those lead to a plain file.
_STREAM_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))
_TOML_STRING_OR_COMMENT = re.compile(
    r'"""(?:\\.?|[^\\])*?(?:"{3,5}|\Z)' r"|'{3}.*?(?:'{3,5}|\Z)" r'|"(?:\\.|[^"\\\n])*"?' r"|'[^'\n]*'?|#[^\n]*",
    re.DOTALL,
)
_TOO_MANY_KEY_PARTS = re.compile(rf"(?:\.[^.=,\n]*){{{MAX_KEY_PARTS}}}")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def control_character_in(name: str) -> str | None:
    """The rest of a sentence about a file name that has one, or None."""
    if not (found := _CONTROL_CHARACTER.search(name)):
        return None
    return (
        f"is not a usable file name: it has the control character {printable(found[0])}. In double quotes, a "
        "backslash and the next letter become one character. Write / between folders."
    )


@contextmanager
def _as_input_errors(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot {verb} {path}: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{quoted(str(path))} is not a file name.") from None


def read_bytes(path: Path) -> bytes:
    with _as_input_errors("read", path), path.open("rb") as stream:
        content = stream.read(MAX_CONFIG_BYTES + 1)
    if len(content) > MAX_CONFIG_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_CONFIG_BYTES // 2**20} MiB.")
    return content


def read_text(path: Path) -> str:
    try:
        return read_bytes(path).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise _not_text(path, error) from None


@lru_cache(maxsize=32)
def _lines_of(file: str, *_version: int) -> list[bytes]:
    return read_bytes(Path(file)).splitlines()


def _raw_lines(file: str) -> list[bytes]:
    try:
        facts = os.stat(file)
        return _lines_of(file, facts.st_ctime_ns, facts.st_size)
    except (OSError, ValueError):
        return []


def source_line_count(file: str) -> int:
    """0 if the file cannot be had."""
    return len(_raw_lines(file))


def source_line(file: str, line: int) -> str:
    """A line of the user's source for an excerpt, or "" if it cannot be had."""
    lines = _raw_lines(file)
    return lines[line - 1].decode("utf-8-sig", errors="replace") if 0 < line <= len(lines) else ""


def _not_text(path: Path, error: UnicodeDecodeError) -> InputError:
    return InputError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.")


def read_json(path: Path) -> Any:
    content = read_bytes(path)
    if not content.strip():
        raise InputError(f"{path} is empty, which is not valid JSON.")
    try:
        return json.loads(content, object_pairs_hook=_without_repeated_keys)
    except UnicodeDecodeError as error:
        raise _not_text(path, error) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def read_toml(path: Path) -> dict[str, Any]:
    if sys.version_info >= (3, 11):
        import tomllib
    else:
        import tomli as tomllib

    text = read_text(path)
    # The parser's time and memory grow with the square of a key's parts.
    if _TOO_MANY_KEY_PARTS.search(_TOML_STRING_OR_COMMENT.sub("text", text)):
        raise InputError(f"{path} has a dotted key that is past the limit of {MAX_KEY_PARTS} parts.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None


def read_document(path: Path) -> Any:
    """A JSON file if its name says so, else a TOML file."""
    return read_json(path) if path.suffix.lower() == ".json" else read_toml(path)


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"the key {quoted(key)} is given twice")
        table[key] = value
    return table


def is_stream(path: Path) -> bool:
    """A device or a pipe must be written to, not replaced."""
    return path.exists() and (path.parent in _STREAM_FOLDERS or not path.is_file())


def replace_file(path: Path, content: bytes) -> None:
    """Give `path` this content, or leave it exactly as it was."""
    if problem := control_character_in(str(path)):
        raise InputError(f"{quoted(str(path))} {problem}")
    with _as_input_errors("write", path):
        if is_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
        elif path.exists() and not os.access(path, os.W_OK):
            # Renaming would get around the file's write protection.
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        else:
            _write_and_rename(Path(os.path.realpath(path)), content)


def create_files(folder: Path, texts: Mapping[str, str]) -> None:
    """Write all of these new files under `folder`, or none of them."""
    if taken := [name for name in texts if os.path.lexists(folder / name)]:
        raise InputError(f"{folder} already has {', '.join(taken)}. Nothing was written; choose another folder.")
    created: list[Path] = []
    try:
        for name, text in texts.items():
            with _as_input_errors("write", path := folder / name):
                path.parent.mkdir(parents=True, exist_ok=True)
                with path.open("x", encoding="utf-8") as stream:
                    created.append(path)
                    stream.write(text)
        created = []
    finally:
        for path in created:
            path.unlink()


def _write_and_rename(path: Path, content: bytes) -> None:
    draft = path.with_name(f".tilecalc-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            draft.chmod(stat.S_IMODE(path.stat().st_mode))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
