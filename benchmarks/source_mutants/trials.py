"""One operator's mutants: each is compared with the original, and swept if it behaves otherwise."""

import difflib
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from benchmarks.source_mutants.behaviour import HELD_BYTES, Change, Reference, change_of, references
from benchmarks.source_mutants.edits import Edit, edits_of
from tilecalc.errors import InputError
from tilecalc.native.operator import Operator
from tilecalc.results.operator_sweep import OperatorSweep, Verdict
from tilecalc.spec.launch import Launch
from tilecalc.suites.sweep.source.keys import keys_for
from tilecalc.suites.sweep.source.run import sweep_with
from tilecalc.suites.sweep.source.state import SweepState

# Those that a sweep must fail. It cannot know which cases a host should accept, or how quick a kernel should be.
FAULTS: tuple[Change, ...] = ("other results", "a faulty access")
_PREFERRED_DTYPES = ("float32", "float16")
# Brute force takes its cases from a sweep with another seed than the one that is tested.
_OTHER_SEED = 1
_CASES = 80
_WORK_FOR_CASES = 2.0
_MOST_DRAWS_PER_FAULT = 4

_Result = TypeVar("_Result")


class Mutant(NamedTuple):
    kind: str
    diff: str
    change: Change
    # The `run` command of a case that shows the change.
    command: str = ""
    # The sweep's, if it is one of FAULTS.
    verdict: Verdict | None = None
    warnings: tuple[str, ...] = ()


class Original(NamedTuple):
    flags: dict[str, Any]
    edits: list[Edit]
    cases: list[Reference]


class _FoundError(Exception):
    pass


def _swept(path: Path, flags: dict[str, Any], stops_at_error: bool) -> tuple[OperatorSweep, SweepState]:
    def advance(_done: int, _total: int | None) -> None:
        if stops_at_error and any(state.ledger.fails(group.finding) for group in state.ledger.groups.values()):
            raise _FoundError

    keys = keys_for(path, flags)
    with Operator(path, keys.build_options) as operator:
        state = SweepState(operator, keys, advance, cpus=1)
        return operator.home.serve(lambda: sweep_with(state)), state


def _original(path: Path) -> Original | str:
    """Or why its mutants would show nothing."""
    try:
        with Operator(path) as operator:
            folder, definition = operator.folder, operator.definition
        dtypes = [(row.inputs or row.outputs)[0] for row in definition.rows] if definition else []
        flags = {"no_golden": True, "dtype": next((each for each in _PREFERRED_DTYPES if each in dtypes), dtypes[0])}
        sweep, state = _swept(path, {**flags, "seed": _OTHER_SEED}, stops_at_error=False)
    except (InputError, IndexError) as error:
        return str(error)
    if sweep.verdict is not Verdict.OK or not sweep.scope:
        return f"its own sweep says {sweep.verdict}"
    reached = {(Path(file).resolve(), line) for (file, line), ran in sweep.scope.coverage.by_line.items() if ran}
    files = {file for file, _ in reached} | set(folder.host_sources)
    edits = [
        edit
        for file in sorted(each for each in files if each.is_relative_to(folder.path))
        for edit in edits_of(file.relative_to(folder.path), file.read_bytes())
        if file in folder.host_sources or (file, edit.line) in reached
    ]
    return Original(flags, edits, references(path, _launches(state), _WORK_FOR_CASES))


def _launches(state: SweepState) -> list[Launch]:
    """The largest that can be held comes first, since it alone shows some faults."""
    cases = [case for case in state.ledger.places if not case.is_past_limits and case.size_bytes <= HELD_BYTES]
    cases.sort(key=lambda case: -case.size)
    picked = cases[:1] + Random(0).sample(cases[1:], min(_CASES, len(cases)) - 1)
    return [state.launches.of(case) for case in picked]


def _copy_in_place(path: Path, root: Path, repository: Path) -> Path:
    """A copy under `root`, with links to all that lies around it, since operators include their neighbours' files."""
    copy = root / repository.name / path.relative_to(repository)
    shutil.copytree(path, copy)
    for real, shadow in zip(path.parents, copy.parents, strict=False):
        if not real.is_relative_to(repository):
            break
        for entry in real.iterdir():
            if not (shadow / entry.name).exists():
                (shadow / entry.name).symlink_to(entry)
    return copy


def _tried(path: Path, copy: Path, original: Original, edit: Edit, is_whole: bool) -> Mutant:
    text = (path / edit.file).read_bytes()
    old, new = (each.decode(errors="replace").splitlines() for each in (text, edit.applied(text)))
    diff = "\n".join([*difflib.unified_diff(old, new, "", str(edit.file), n=0, lineterm="")][1:])
    (copy / edit.file).write_bytes(edit.applied(text))
    try:
        change, launch = change_of(copy, path, original.cases)
        mutant = Mutant(edit.kind, diff, change, launch.command(path) if launch else "")
        if change not in FAULTS:
            return mutant
        sweep, _ = _swept(copy, original.flags, stops_at_error=not is_whole)
        return mutant._replace(verdict=sweep.verdict, warnings=tuple(str(each.finding.code) for each in sweep.warnings))
    except _FoundError:
        return mutant._replace(verdict=Verdict.FAILED)
    finally:
        (copy / edit.file).write_bytes(text)


def _in_new_process(task: Callable[[], _Result]) -> _Result:
    """tilecalc takes it that no file changes while it runs."""
    with ProcessPoolExecutor(1, get_context("fork")) as pool:
        return pool.submit(task).result()


def _mutants(path: Path, original: Original, number: int, seed: int, is_whole: bool) -> Iterator[Mutant]:
    with Operator(path) as operator:
        repository = operator.folder.repository or path
    edits = Random(f"{seed} {path.name}").sample(original.edits, len(original.edits))
    with TemporaryDirectory() as root:
        copy = _copy_in_place(path, Path(root).resolve(), repository)
        for edit in edits[: _MOST_DRAWS_PER_FAULT * number]:
            yield (mutant := _in_new_process(partial(_tried, path, copy, original, edit, is_whole)))
            if not (number := number - (mutant.change in FAULTS)):
                return


def measure(path: Path, number: int, seed: int, is_whole: bool) -> list[Mutant] | str:
    """Draws mutants until `number` of them are faults. A text says why the operator is left out."""
    original = _in_new_process(partial(_original, path := path.resolve()))
    return original if isinstance(original, str) else list(_mutants(path, original, number, seed, is_whole))
