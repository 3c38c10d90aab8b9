"""The flags that describe a launch of an operator's source. They stay text until Launch reads them."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import click

from tilecalc.cli.command_line import typed_keys
from tilecalc.cli.options import CASE_FLAGS, DTYPE_WORDS, OP_WORDS, Command, flag, keys_named_as_flags, table_options
from tilecalc.errors import InputError

_GOLDEN_OPS = OP_WORDS.removesuffix(" custom")
_TENSOR = "[NAME=]SHAPE[:DTYPE]"
BUILD_KEYS = ("include_dirs", "defines", "opbase")
LAUNCH_FLAGS = {
    "shape": flag("SHAPE", "The shape of every required input that is not given otherwise."),
    "bcast": flag("SHAPE", "The second input's shape."),
    "dtype": flag(
        "DTYPE",
        "The first input's dtype. It selects one of the OpDef's dtype combinations.  [default: the first]",
        DTYPE_WORDS,
    ),
    "out_dtype": flag("DTYPE", "The first output's dtype. It also selects the combination.", DTYPE_WORDS),
    "row": flag("N", "The combination's place in the OpDef's lists, from 0. It tells apart formats and later outputs."),
    "inputs": flag(_TENSOR, "One input. Repeat a name for a tensor list.", multiple=True),
    "inouts": flag(_TENSOR, "A tensor that the kernel reads and updates, such as a cache. Repeatable.", multiple=True),
    "results": flag(_TENSOR, "An output's shape and dtype, if shape inference does not give them.", multiple=True),
    "attrs": flag("NAME=VALUE", "An attribute. Repeatable.", multiple=True),
    "data": flag(
        "NAME=VALUES", "A tensor's values: LO..HI, or -1..1,nan,inf, or 1,2,3, or FILE.npy. Repeatable.", multiple=True
    ),
    "golden": flag(
        "FILE[:FUNCTION]",
        "A Python function that computes the correct outputs.  [default: the folder's golden.py]",
        type=click.Path(),
    ),
    "no_golden": {"help": "Do not use the folder's golden.", "is_flag": True, "default": None},
    "op": flag("OP", f"A built-in golden, instead of --golden: one of {_GOLDEN_OPS}.", _GOLDEN_OPS),
    "rtol": flag("NUMBER", "A relative tolerance against the golden, in place of the vendor's precision standard."),
    "atol": flag("NUMBER", "An absolute tolerance.  [default with --rtol: that times the mean magnitude]"),
    **{key: CASE_FLAGS[key] for key in ("soc", "platform", "cores", "ub")},
    "launcher": flag(
        "FILE[:FUNCTION]",
        "For a kernel without a host: a Python function that gives its block dim and its arguments.  "
        "[default function: launch]",
        type=click.Path(),
    ),
    "block_dim": flag("N", "For a kernel without a host: the number of cores to launch."),
    "tiling": flag(
        "FILE", "For a kernel without a host: a file of tiling data, or a plan's JSON report.", type=click.Path()
    ),
    "tiling_key": flag("N", "For a kernel without a host: the tiling key.  [default: 0]"),
    "timeout": flag("SECONDS", "The CPU time limit for one run of the host or the kernel.  [default: 60]"),
    "auto_sync": {
        "help": "Whether the vendor's compiler adds synchronisation automatically.  [default: as the build files say]",
        "default": None,
    },
}


def launch_options(*left_out: str) -> Callable[[Command], Command]:
    return table_options(LAUNCH_FLAGS, *left_out)


def build_options(command: Command) -> Command:
    """Adds -I, -D and --opbase, as the arguments in BUILD_KEYS."""
    folders: dict[str, Any] = {"type": click.Path(path_type=Path), "metavar": "DIR", "multiple": True}
    macros: dict[str, Any] = {"metavar": "NAME[=VALUE]", "multiple": True}
    command = click.option(
        "--opbase",
        type=click.Path(path_type=Path),
        metavar="DIR",
        help="Your checkout of opbase, which has the DAG templates.  [default: opbase beside the repository]",
    )(command)
    command = click.option("-D", "defines", help="Define a macro. Repeatable.", **macros)(command)
    return click.option("-I", "include_dirs", help="Look for headers here too. Repeatable.", **folders)(command)


def in_typed_order(flags: dict[str, Any]) -> dict[str, Any]:
    """Tensors without a name go to the kernel in the order of their flags, also where --inout is among them."""
    if all("=" in each for each in flags["inouts"]):
        return flags
    from tilecalc.spec.tensors import INOUT_MARK

    texts = {key: iter(flags[key]) for key in ("inputs", "inouts", "results")}
    typed = [(key, next(texts[key])) for key in typed_keys() if key in texts]
    unnamed = [key for key, text in typed if "=" not in text]
    if "results" in unnamed and "inouts" in unnamed[unnamed.index("results") :]:
        raise InputError("--inout: after a --result with no name, it needs one. Write it like cache=64x128.")
    if "inputs" not in unnamed:
        return flags
    inputs = tuple(INOUT_MARK * (key == "inouts") + text for key, text in typed if key != "results")
    return flags | {"inputs": inputs, "inouts": ()}


def launch_keys_named_as_flags() -> AbstractContextManager[None]:
    return keys_named_as_flags({*LAUNCH_FLAGS, "opbase", "save_tensors", "debug", "set", "budget"})
