"""The command that writes a whole operator."""

import os
import shlex
from pathlib import Path
from typing import Any

import click

from tilecalc.cli.options import (
    CASE_FLAGS,
    DTYPE_WORDS,
    FORMULA_FLAGS,
    flag,
    flag_keys,
    has_formula,
    keys_named_as_flags,
    table_options,
)
from tilecalc.cli.streams import emit
from tilecalc.errors import printable

_SCHEME_WORDS = "former-tail coef big-small block-factor strided strided-gather"
_FLAGS = {
    "op": CASE_FLAGS["op"],
    **FORMULA_FLAGS,
    "dtype": flag("DTYPE", "Repeat it for each dtype to support.  [default: float16]", DTYPE_WORDS, multiple=True),
    "inputs": flag(
        "NAME[:DTYPE]",
        "One input; for a formula NAME=SHAPE[:DTYPE], like x=MxN. With no dtype it takes those of --dtype. Repeatable.",
        multiple=True,
    ),
    "out_dtype": CASE_FLAGS["out_dtype"],
    "scheme": flag(
        "SCHEME", f"One of {_SCHEME_WORDS}.  [default: strided-gather, or block-factor for one input]", _SCHEME_WORDS
    ),
    "scratch": flag(
        "DTYPE|SIZE", "One more buffer for Compute: a tile of a dtype, or a fixed size. Repeatable.", multiple=True
    ),
    **{key: CASE_FLAGS[key] for key in ("reserve", "soc", "buffer_num", "ub_blocks", "min_core_bytes")},
}


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False))
@click.option("--name", metavar="NAME", help="The operator's name.  [default: the folder's]")
@table_options(_FLAGS)
def new(folder: str, name: str | None, **flags: Any) -> None:
    """Write a whole operator: its host, its kernel and a golden.

    DIR gets op_host/ and op_kernel/ as an msopgen project has them. With --op custom, you fill in one marked
    function. No file is ever overwritten.

    \b
    tilecalc new my_mul --op mul --dtype fp16 --dtype bf16 --dtype fp32
    tilecalc new my_lerp --op custom --input start --input end --input weight
    tilecalc new my_l1 --formula 'y = x / sum(abs(x), axis=-1)' --input x=MxN
    """
    from tilecalc.files import create_files

    keys, root = flag_keys(flags), Path(folder)
    write = _from_formula if has_formula(flags) else _from_op
    with keys_named_as_flags():
        files, first_line, last_lines = write(Path(os.path.abspath(folder)).name if name is None else name, keys, root)
    create_files(root, files)
    lines = [first_line, *(f"  {root / path}" for path in files), *last_lines]
    emit("".join(f"{printable(line)}\n" for line in lines))


# The files, and what to say before and after their list.
_Written = tuple[dict[str, str], str, list[str]]


def _from_op(name: str, keys: dict[str, Any], root: Path) -> _Written:
    from tilecalc.generate.project import render_project, sweep_commands
    from tilecalc.generate.project.design import design_operator

    design = design_operator(name, keys)
    dtypes = ", ".join(str(row.dtype) for row in design.rows)
    lines = [f"Fill in YOUR COMPUTATION in op_kernel/{design.name.stem}.cpp and golden.py."] * (design.op == "custom")
    lines += ["Check it with:", *(f"  {command}" for command in sweep_commands(design, str(root)))]
    return render_project(design), f"Wrote {design.name.type} ({design.op}, {dtypes}; scheme {design.scheme}):", lines


def _from_formula(name: str, keys: dict[str, Any], root: Path) -> _Written:
    from tilecalc.generate.formula import design_formula, render_formula_project

    design = design_formula(name, keys)
    dtypes = ", ".join(
        str(row.tensors[0] if row.dtype not in row.tensors else row.dtype) for row in design.program.rows
    )
    tilings = ", ".join(each.name for each in design.program.tilings.values())
    check = ["Check it with:", f"  {shlex.join(['tilecalc', 'sweep', str(root), '--strict'])}"]
    return render_formula_project(design), f"Wrote {design.name.type} ({dtypes}; tiling {tilings}):", check
