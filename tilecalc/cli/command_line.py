"""The command as it was typed, for reports that record it."""

import shlex

import click

_KEY = "tilecalc.arguments"


def remember_command(context: click.Context, arguments: list[str]) -> None:
    context.meta[_KEY] = tuple(arguments)


def typed_keys() -> list[str]:
    """The key of each flag, as often and in the order in which it was typed."""
    context = click.get_current_context()
    words = list(context.meta[_KEY])
    _, _, order = context.command.make_parser(context).parse_args(words[words.index(str(context.info_name)) + 1 :])
    return [str(each.name) for each in order]


def typed_command() -> str:
    """Without --output and --format, so that a report is the same wherever it is written."""
    context = click.get_current_context()
    valued = [each for each in context.command.params if isinstance(each, click.Option) and not each.is_flag]
    names = {flag: option.name for option in valued for flag in option.opts}
    kept, words = ["tilecalc"], iter(context.meta[_KEY])
    for word in words:
        flag = word.partition("=")[0] if word.startswith("--") else word[:2]
        with_value = [word, next(words, "")] if word in names else [word]
        if names.get(flag) not in ("output", "output_format"):
            kept += with_value
    return shlex.join(kept)
