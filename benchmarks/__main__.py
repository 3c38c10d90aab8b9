"""Runs the benchmarks and prints their tables as Markdown."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks import (
    estimate,
    estimate_agreement,
    generated_cpp,
    mutants,
    new_operators,
    operators,
    ordering,
    speed,
)
from benchmarks.markdown import print_table
from benchmarks.real_shapes import broadcasting, shape_pairs
from tilecalc.model.schemes import SCHEMES
from tilecalc.rules.target import TARGETS

PARTS = ("speed", "run", "order", "codegen", "new", "estimate", "mutants")


def _speed(samples: Path | None, rounds: int) -> None:
    with TemporaryDirectory() as folder:
        pairs = broadcasting(shape_pairs(samples)) if samples else []
        timings = speed.measure(speed.commands(pairs, Path(folder)), rounds)
    _ratios(speed.RATIOS, timings)
    click.echo(f"Peak memory of the replays: {max(timings[name].peak_megabytes for name in speed.REPLAYS):.0f} MB.\n")


def _run(rounds: int) -> None:
    with TemporaryDirectory() as folder:
        commands, prepare = operators.commands(Path(folder))
        # This round builds the runtime and the host.
        speed.measure(commands, 1, prepare)
        timings = speed.measure(commands, rounds, prepare)
    _ratios(operators.RATIOS, timings)
    click.echo(f"Peak memory of the sweep: {timings[operators.SWEEP].peak_megabytes:.0f} MB; the bound is 1,000.")
    click.echo(f"Peak memory at {operators.HUGE}: {timings[operators.HUGE].peak_megabytes:.0f} MB; the bound is 300.\n")


def _order(rounds: int) -> None:
    rows = [
        (load, f"{without:.2f} s", f"{checked:.2f} s", f"{checked / without:.2f}")
        for load, (without, checked) in ordering.times(rounds).items()
    ]
    print_table(("Load", "Without the check", "With it", "Ratio"), rows)
    print_table(
        ("Tiles", "Peak MB"),
        [(f"{tiles:,}", f"{ordering.peak_megabytes(tiles):.1f}") for tiles in ordering.TILE_COUNTS],
    )


def _ratios(ratios: Iterable[tuple[str, str, str, float]], timings: dict[str, speed.Timing]) -> None:
    rows = []
    for what, name, other, bound in ratios:
        if name in timings:
            own, base = timings[name].seconds, timings[other].seconds
            rows.append((what, f"{own:.2f} s", f"{other}: {base:.2f} s", f"{own / base:.2f}", bound))
    print_table(("Process", "Time", "Against", "Ratio", "Bound"), rows)


def _codegen(samples: Path) -> None:
    rows = [(scheme, f"{micros:.2f}") for scheme, micros in generated_cpp.measure(samples).items()]
    print_table(("Scheme", "Median call (µs)"), rows)


def _new(samples: Path | None, cases: int) -> None:
    pairs = broadcasting(shape_pairs(samples)) if samples else []
    designs, counts = (
        [keys for each in TARGETS.values() for keys in new_operators.all_designs(each.usual_chip.name)],
        defaultdict[str, Counter[str]](Counter),
    )
    with ProcessPoolExecutor() as pool:
        outcomes = pool.map(partial(new_operators.measure, cases=cases, real_pairs=pairs), designs)
        for keys, outcome in zip(designs, outcomes, strict=True):
            counts[f"{keys['scheme']} on {keys['soc']}"].update(outcome.counts, faults=len(outcome.problems))
            click.echo("\n".join([f"{keys}: {dict(outcome.counts)}", *outcome.problems]), err=True)
    columns = ("kernels", "runs", "real", "real with values", "refused", "faults")
    rows = [(scheme, *(f"{each[column]:,}" for column in columns)) for scheme, each in counts.items()]
    print_table(("Scheme", *map(str.capitalize, columns)), rows)


def _estimate_on(arch: str) -> None:
    fitted = estimate.fit(estimate.measurements("fit", arch=arch))
    print_table((f"Figure of arch {arch}", "Fitted"), [(name, f"{value:.3g}") for name, value in fitted.items()])
    errors = []
    for name, rows in {
        "Set aside": estimate.measurements("aside", arch=arch),
        "Known": estimate.measurements("fit", "known", arch=arch),
    }.items():
        for kind in ("all", *sorted({row.kind for row in rows})):
            own = [row for row in rows if kind in (row.kind, "all")]
            _, operators, median, nine_in_ten, low, high = estimate.error_among(own)
            errors.append((name, kind, operators, len(own), f"{median:.0%}", f"{nine_in_ten:.0%}", f"{low} to {high}"))
    print_table(("Kernels", "Kind", "Operators", "Times", "Median", "Nine in ten", "Measured / estimate"), errors)
    versions = [
        (
            each.slow.kernel,
            each.slow.version,
            each.fast.version,
            f"{each.measured_gain:.2f}",
            f"{each.estimated_gain:.2f}",
        )
        for each in estimate.version_pairs(estimate.measurements(arch=arch))
    ]
    print_table(("Operator", "Slower", "Faster", "Measured gain", "Estimated gain"), sorted(versions))


def _estimate() -> None:
    for arch in estimate.FITTED_BY_ARCH:
        _estimate_on(arch)
    pairs = [pair for keys in estimate_agreement.DESIGNS for pair in estimate_agreement.pairs(keys, 60)]
    differences = sorted(abs(pair.difference) for pair in pairs)
    shares = (f"{differences[round(share * (len(pairs) - 1))]:.1%}" for share in (0.5, 0.9, 1))
    print_table(("A plan against a run", "Median", "Nine in ten", "Worst"), [(f"{len(pairs)} cases", *shares)])


def _mutants(per_scheme: int) -> None:
    with ProcessPoolExecutor() as pool:
        tallies = dict(zip(SCHEMES, pool.map(partial(mutants.measure, number=per_scheme), SCHEMES), strict=True))
    keys = ("mutants", "too large", "still right", "misses", "false alarms", "other differences", "judges disagree")
    rows = [(scheme, *(f"{tally.counts[key]:,}" for key in keys)) for scheme, tally in tallies.items()]
    print_table(("Scheme", *map(str.capitalize, keys)), rows)
    seconds = max(tally.slowest_seconds for tally in tallies.values())
    megabytes = max(tally.peak_megabytes for tally in tallies.values())
    click.echo(f"A mutant that is too large takes at most {seconds:.2f} s and allocates at most {megabytes:.0f} MB.\n")


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option("--samples", type=click.Path(exists=True, file_okay=False, path_type=Path), help="A folder of real CSVs.")
@click.option("--rounds", default=9, show_default=True, type=click.IntRange(min=1), help="Runs of each timed process.")
@click.option("--mutants", "per_scheme", default=16_000, show_default=True, help="Mutants per scheme.")
@click.option("--cases", default=10, show_default=True, type=click.IntRange(min=2), help="Shapes for each new kernel.")
def main(parts: tuple[str, ...], samples: Path | None, rounds: int, per_scheme: int, cases: int) -> None:
    """Run PARTS, or all of them. Figures on real shapes need --samples."""
    for part in parts or PARTS:
        click.echo(f"## {part}\n")
        if part == "speed":
            _speed(samples, rounds)
        elif part == "run":
            _run(rounds)
        elif part == "new":
            _new(samples, cases)
        elif part == "order":
            _order(rounds)
        elif part == "estimate":
            _estimate()
        elif part == "mutants":
            _mutants(per_scheme)
        elif samples is None:
            click.echo("Left out: it needs --samples.\n")
        else:
            _codegen(samples)


if __name__ == "__main__":
    main()
