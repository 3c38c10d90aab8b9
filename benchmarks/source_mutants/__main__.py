"""Prints the table of the mutants, and the faults that a sweep did not fail."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import get_args

import click

from benchmarks.markdown import print_table
from benchmarks.source_mutants.behaviour import Change
from benchmarks.source_mutants.trials import FAULTS, measure
from tilecalc.results.operator_sweep import Verdict

_ROOT = Path(__file__).resolve().parents[2]
_OURS = (*_ROOT.glob("examples/*/op_kernel"), *_ROOT.glob("benchmarks/small_calls/*/op_kernel"))


@click.command()
@click.argument("folders", nargs=-1, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--number", default=10, show_default=True, type=click.IntRange(min=1), help="Faults for each operator.")
@click.option("--seed", default=0, show_default=True, help="Of the choice of mutants.")
@click.option("--whole", is_flag=True, help="Run each sweep to its end, not only to its first error.")
@click.option("-j", "--jobs", type=click.IntRange(min=1), help="Operators at once. The default is one for each CPU.")
def main(folders: tuple[Path, ...], number: int, seed: int, whole: bool, jobs: int | None) -> None:
    """Mutate the operators in FOLDERS, or our own, and sweep each mutant that is a fault in one dtype."""
    folders = folders or tuple(sorted(each.parent for each in _OURS))
    tallies: dict[str, Counter[str]] = {}
    with ProcessPoolExecutor(jobs) as pool:
        results = pool.map(partial(measure, number=number, seed=seed, is_whole=whole), folders)
        for folder, mutants in zip(folders, results, strict=True):
            if isinstance(mutants, str):
                click.echo(f"{folder} is left out: {mutants}\n")
                continue
            tallies[folder.name] = Counter(each.change for each in mutants)
            tallies[folder.name]["failed"] = sum(each.verdict is Verdict.FAILED for each in mutants)
            for each in mutants:
                if each.verdict not in (None, Verdict.FAILED):
                    told = ", ".join((str(each.verdict), *each.warnings))
                    click.echo(f"Survivor in {folder.name} ({each.kind}; the sweep says {told}):\n")
                    click.echo(f"```diff\n{each.diff}\n```\n\nIt has {each.change} in `{each.command}`.\n")
    total = sum(tallies.values(), Counter[str]())
    columns = (*get_args(Change), "failed")
    rows = [(name, *(tally[column] for column in columns)) for name, tally in {**tallies, "All": total}.items()]
    print_table(("Operator", *map(str.capitalize, columns)), rows)
    click.echo(f"The sweep fails {total['failed']} of the {sum(total[each] for each in FAULTS)} faults.")


if __name__ == "__main__":
    main()
