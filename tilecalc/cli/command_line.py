"""The command as it was typed, for reports that record it."""

import shlex

import click

_KEY = "tilecalc.command"


def remember_command(context: click.Context, arguments: list[str]) -> None:
    context.meta[_KEY] = shlex.join(["tilecalc", *arguments])


def typed_command() -> str:
    return str(click.get_current_context().meta[_KEY])
