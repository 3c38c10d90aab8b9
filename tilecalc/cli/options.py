"""The flags that describe a case. They stay text until Case reads them, so flags and configs agree."""

from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import click
from click.core import ParameterSource

from tilecalc.errors import InputError, Problem, quoted
from tilecalc.output.formats import FORMATS_BY_SUFFIX
from tilecalc.spec.flags import flag_name

Command = TypeVar("Command", bound=Callable[..., Any])

SCHEME_WORDS = "auto former-tail coef big-small block-factor block-former uniform strided strided-gather"
OP_WORDS = "add sub mul div max min abs relu exp sqrt cast custom"


def _completes(words: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    return lambda _context, _parameter, typed: [word for word in words.split() if word.startswith(typed)]


def _files(context: click.Context, parameter: click.Parameter, typed: str) -> list[Any]:
    return click.Path().shell_complete(context, parameter, typed)


def flag(metavar: str, help: str, words: str = "", **settings: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, **({"shell_complete": _completes(words)} if words else {}), **settings}


DTYPE_WORDS = "float16 bfloat16 float32 float64 bool int8 int16 int32 int64 uint8 uint16 uint32 uint64"
CASE_FLAGS = {
    "shape": flag("SHAPE", "The first input's shape, like 32x8, or scalar."),
    "bcast": flag("SHAPE", "The second input's shape. Either input may be broadcast."),
    "inputs": flag(
        "SHAPE[:DTYPE]",
        "One input, instead of --shape and --bcast; NAME=SHAPE for a formula. Repeatable.",
        multiple=True,
    ),
    "dtype": flag("DTYPE", "The inputs' dtype.  [default: float16]", DTYPE_WORDS),
    "out_dtype": flag("DTYPE", "The output's dtype.  [default: the widest input's]", DTYPE_WORDS),
    "op": flag("OP", f"One of {OP_WORDS}.  [default: add]", OP_WORDS),
    "soc": flag("CHIP", "A chip from `tilecalc socs`.  [default: Ascend910B1]"),
    "platform": flag("FILE", "A CANN platform .ini file, instead of --soc.", type=click.Path()),
    "cores": flag("N", "The maximum number of cores.  [default: the chip's]"),
    "ub": flag("SIZE", "The size of the UB (Unified Buffer), like 192KiB.  [default: the chip's]"),
    "buffer_num": flag("N", "Buffers per queue.  [default: 2]"),
    "scratch": flag(
        "DTYPE|SIZE|none",
        "A scratch buffer: a dtype (one tile of it), mask (one bit per element) or a size. These replace the "
        "automatic cast buffers. Repeatable.",
        multiple=True,
    ),
    "reserve": flag("SIZE", "UB space to keep free. Select needs 8KiB."),
    "in_place": {"help": "The result reuses the first input's buffer.", "default": None},
    "alias": flag("N", "The output has the same global memory as this input. The first input is 0."),
    "scheme": flag("SCHEME", f"One of {SCHEME_WORDS}.  [default: auto]", SCHEME_WORDS),
    "recipe": flag(
        "best|guide",
        "best gives correct values; guide uses the vendor's published formulas.  [default: best]",
        "best guide",
    ),
    "ub_blocks": flag("N", "The maximum tile size, in 32 B blocks (the guide's UB_BLOCK_NUM)."),
    "tile_multiple": flag("SIZE", "Tiles must be multiples of this size. Compare needs 256."),
    "min_core_bytes": flag("SIZE", "The minimum output size per core, for recipe best."),
    "replay": flag(
        "auto|on|off", "Run the plan on test data in numpy. auto means on for up to 2^22 elements.", "auto on off"
    ),
    "struct": flag("FILE", "A TOML or JSON file with your struct's name and fields.", type=click.Path()),
    "struct_name": flag("NAME", "The struct's name in C."),
    "field_type": flag("TYPE", "An integer type for all the struct's fields."),
    "tiling": flag("VALUES", "Your values: a=1,b=2 or all in order, or a .json or .bin file.", shell_complete=_files),
    "tiling_ut": flag("WORDS", "Your values as a host unit test prints them."),
    "block_dim": flag("N", "The number of cores launched with your values.  [default: --cores]"),
}
FORMULA_FLAGS = {
    "formula": flag("TEXT|@FILE", "A formula instead of --op, on inputs like x=32x8. See `tilecalc explain formula`."),
    "attrs": flag("NAME=NUMBER", "A number of the formula that is known at the launch. Repeatable.", multiple=True),
    "results": flag(
        "NAME[:DTYPE]", "An output of the formula. Repeatable.  [default: the last assignment]", multiple=True
    ),
}
OWN_VALUE_KEYS = ("tiling", "tiling_ut", "block_dim")
# The flags that take no value, and have a --no- form.
_SWITCHES = ("in_place", "auto_sync")


def table_options(flags: dict[str, dict[str, Any]], *left_out: str) -> Callable[[Command], Command]:
    """Adds the flags but `left_out`. The command gets them as keyword arguments, for `flag_keys`."""

    def decorate(command: Command) -> Command:
        for key, settings in reversed(flags.items()):
            if key not in left_out:
                name = flag_name(key)
                command = click.option(f"{name}/--no-{name[2:]}" if key in _SWITCHES else name, key, **settings)(
                    command
                )
        return command

    return decorate


def case_options(*left_out: str) -> Callable[[Command], Command]:
    return table_options(CASE_FLAGS, *left_out)


# In the context's meta: whether --format named the format, and not the output's suffix.
FORMAT_IS_GIVEN = "tilecalc.format_is_given"


def implied_format(output: Path, formats: Sequence[str]) -> str:
    implied = FORMATS_BY_SUFFIX.get(output.suffix.lower(), "")
    return implied if implied in formats else formats[0]


def format_option(*formats: str) -> Callable[[Command], Command]:
    """Without the flag, the name of -o's file decides, so that `-o tiling.h` never puts a text report in a header."""

    def chosen(context: click.Context, _parameter: click.Parameter, given: str | None) -> str:
        # click reads the flags that were given before those that were not.
        output = context.params.get("output")
        context.meta[FORMAT_IS_GIVEN] = given is not None
        return given or implied_format(output if isinstance(output, Path) else Path(), formats)

    choices = click.Choice(formats, case_sensitive=False)
    default = f"[default: {formats[0]}, or what an output file's suffix implies]"
    return click.option("-f", "--format", "output_format", type=choices, callback=chosen, help=default)


output_option = click.option(
    "-o", "--output", type=click.Path(path_type=Path, readable=False), help="Write to this file, atomically."
)
jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(1, 1024),
    metavar="N",
    help="How many CPUs to use. The report does not depend on it.  [default: all]",
)
strict_option = click.option("--strict", is_flag=True, help="Treat warnings as errors.")


def flag_keys(flags: dict[str, Any]) -> dict[str, Any]:
    """The case keys that the user gave as flags."""
    return {key: value for key, value in flags.items() if value is not None and value != ()}


def has_formula(flags: dict[str, Any]) -> bool:
    """Refuses a formula's other flags without one."""
    given = flag_keys(flags).keys() & FORMULA_FLAGS.keys()
    if given and "formula" not in given:
        raise InputError("--attr and --result go with --formula.")
    return bool(given)


def without_flags(flags: dict[str, Any], keys: Container[str], why: str) -> dict[str, Any]:
    """The flags other than `keys`. One of those that the user gave is refused."""
    context = click.get_current_context()
    for option in context.command.params:
        if option.name in keys and context.get_parameter_source(str(option.name)) is ParameterSource.COMMANDLINE:
            raise InputError(f"{option.opts[-1]}: {why}")
    return {key: value for key, value in flags.items() if key not in keys}


def given_values(command: click.Command, arguments: Sequence[str]) -> tuple[dict[str, list[str]], list[str]]:
    """All the values of each flag that takes one, as typed, and the other words. It refuses nothing."""
    valued = [each for each in command.params if isinstance(each, click.Option) and not each.is_flag]
    lenient = click.Command(
        None,
        params=[click.Option([*each.opts, str(each.name)], multiple=True) for each in valued],
        add_help_option=False,
    )
    context = click.Context(lenient, resilient_parsing=True, ignore_unknown_options=True)
    values, others, _ = lenient.make_parser(context).parse_args(list(arguments))
    return values, others


def refuse_repeated_flags(command: click.Command, arguments: list[str]) -> None:
    """click would keep the last value of a flag that takes one, and drop the others in silence."""
    values, _ = given_values(command, arguments)
    for option in (each for each in command.params if not each.multiple):
        key = str(option.name)
        given = list(dict.fromkeys(values.get(key, ())))
        for other in given[1:]:
            if _meaning(key, other) != _meaning(key, given[0]):
                raise InputError(
                    f"{option.opts[-1]}: is given as both {quoted(given[0])} and {quoted(other)}. Keep one."
                )


def _meaning(key: str, text: str) -> object:
    """fp16 and float16 are one value."""
    from pydantic import TypeAdapter

    from tilecalc.spec.case import Case

    try:
        return TypeAdapter(Case.model_fields[key].rebuild_annotation()).validate_python(text)
    except (KeyError, ValueError, InputError):
        return text


def refuse_recipe_flags(flags: dict[str, Any], values_flag: str | None) -> None:
    """Refuse the flags that would have no effect. `values_flag` names the one that gives the values, if any does."""
    recipe = flags.get("recipe")
    if values_flag and recipe is not None:
        raise InputError(f"--recipe and {values_flag} both say where the values come from. Give one of them.")
    if flags.get("min_core_bytes") is not None and (values_flag or (recipe or "").strip().lower() == "guide"):
        raise InputError(
            f"--min-core-bytes: only recipe best uses it, and {values_flag or 'guide'} does not. Remove it."
        )


@contextmanager
def keys_named_as_flags(keys: Container[object] = CASE_FLAGS | FORMULA_FLAGS) -> Iterator[None]:
    """Turns `ub_blocks: …` into `--ub-blocks: …` in the errors of a case that came from flags."""
    try:
        yield
    except InputError as error:
        raise InputError(*(named_as_flag(each, keys) for each in error.records)) from None


def named_as_flag(problem: Problem, keys: Container[object]) -> Problem:
    if problem.places or not problem.key or problem.key[0] not in keys:
        return problem
    # The rest leads to a key within the flag's file, as in struct.name.
    key, *rest = problem.key
    return problem._replace(key=tuple(rest)).at(flag_name(str(key)))
