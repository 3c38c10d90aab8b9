"""The tilecalc.toml of an operator's folder, or beside a kernel that has no host."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tilecalc.errors import InputError, Problem, quoted
from tilecalc.files import SWEEP_SETTINGS_FILE, read_toml
from tilecalc.native.paths import shown_path
from tilecalc.native.source.files import has_entry, sources_in
from tilecalc.spec.launch import BuildOptions, FunctionFile, Launch, function_file

# Where a folder has several kernels, each has a table under this key.
KERNELS_KEY = "kernels"


class Settings(NamedTuple):
    """The file need not exist."""

    path: Path
    keys: Mapping[str, Any]

    def function(self, key: str) -> FunctionFile | None:
        """The Python function that this key names."""
        if (named := self.keys.get(key)) is None:
            return None
        if not (isinstance(named, str) and named.strip()):
            raise InputError(Problem(f'should be a file, like "{key}.py".', (key,)).at(self.path))
        file = function_file(named.replace("\\", "/"))
        return file._replace(path=self.path.parent / file.path)

    def texts(self, key: str) -> list[str]:
        """A list, or a table as NAME=VALUE."""
        value = self.keys.get(key, [])
        if isinstance(value, dict):
            return [f"{name}={each}" for name, each in value.items()]
        return list(map(str, value if isinstance(value, list) else [value]))

    @property
    def build_options(self) -> BuildOptions:
        folder, opbase = self.path.parent, self.keys.get("opbase")
        return BuildOptions(
            tuple(folder / each for each in self.texts("include_dirs")),
            tuple(self.texts("defines")),
            folder / opbase if isinstance(opbase, str) else None,
        )

    @property
    def auto_sync(self) -> bool | None:
        if (given := self.keys.get("auto_sync")) is None:
            return None
        try:
            return Launch(auto_sync=given).auto_sync
        except InputError as error:
            raise InputError(*(problem.at(self.path) for problem in error.records)) from None

    @property
    def inout_names(self) -> set[str]:
        forms = self.keys.get("forms")
        tables = [self.keys, *(each for each in (forms if isinstance(forms, list) else ()) if isinstance(each, dict))]
        texts = (text for table in tables for text in self._replace(keys=table).texts("inouts"))
        return {each.partition("=")[0].strip() for each in texts if "=" in each}


def settings_file(path: Path) -> Path:
    """Of an operator's folder or a kernel's file. It need not exist."""
    homes = [path.parent, *[path.parent.parent] * (path.parent.name == "op_kernel")] if path.is_file() else [path]
    files = [Path(shown_path(home / SWEEP_SETTINGS_FILE)) for home in homes]
    return next(filter(Path.is_file, files), files[-1])


def settings_of(path: Path, entry: str = "") -> Settings:
    """A kernel's own table replaces keys that stand at the top."""
    if not (file := settings_file(path)).is_file():
        return Settings(file, {})
    keys, tables = _read(file)
    names = [name + suffix for suffix in (f":{entry}", "") for name in (path.name, path.stem)] if path.is_file() else []
    return Settings(file, keys | next((tables[name] for name in names if name in tables), {}))


def kernels_in(folder: Path) -> list[Path]:
    """The files of a folder without a host that define an entry."""
    return list(filter(has_entry, sources_in(folder, deep=False) + sources_in(folder / "op_kernel")))


def launched_kernels(folder: Path) -> Iterator[Path]:
    """Those to which the folder's tilecalc.toml gives a launcher, each as `find_operator` takes it."""
    file = folder / SWEEP_SETTINGS_FILE
    keys, tables = _read(file)
    kernels = kernels_in(folder) if tables or "launcher" in keys else []
    names = ", ".join(each.stem for each in kernels)
    if kernels[1:] and not tables:
        problem = f"the folder has several kernels: {names}. Put each one's keys in a table, like "
        raise InputError(Problem(f"{problem}[{KERNELS_KEY}.{kernels[0].stem}].", ("launcher",)).at(file))
    yield from () if tables else kernels
    for name, table in tables.items():
        stem, colon, entry = name.partition(":")
        kernel = next((each for each in kernels if stem in (each.name, each.stem)), None)
        if kernel is None:
            problem = f"no kernel's file here has this name.{f' The kernels are {names}.' * bool(names)}"
            raise InputError(Problem(problem, (KERNELS_KEY, name)).at(file))
        if "launcher" not in keys | table:
            raise InputError(Problem("has no launcher.", (KERNELS_KEY, name)).at(file))
        yield Path(f"{kernel}{colon}{entry}")


def _read(file: Path) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    keys = read_toml(file)
    tables = keys.pop(KERNELS_KEY, {})
    if not (isinstance(tables, dict) and all(isinstance(each, dict) for each in tables.values())):
        problem = f"should have a table for each kernel's file, like [{KERNELS_KEY}.my_kernel], not {quoted(tables)}."
        raise InputError(Problem(problem, (KERNELS_KEY,)).at(file))
    return keys, tables
