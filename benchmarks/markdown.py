"""Prints a benchmark's figures."""

from collections.abc import Iterable, Sequence

import click


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for cells in (columns, ["---"] * len(columns), *rows):
        click.echo(f"| {' | '.join(map(str, cells))} |")
    click.echo()
