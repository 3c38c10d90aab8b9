"""The command that writes a whole operator."""

import os
from pathlib import Path
from typing import Any

import click

from tilecalc.cli.options import CASE_FLAGS, DTYPE_WORDS, flag, flag_keys, keys_named_as_flags, table_options
from tilecalc.cli.streams import emit
from tilecalc.errors import printable

_SCHEME_WORDS = "former-tail coef big-small block-factor strided"
_FLAGS = {
    "op": CASE_FLAGS["op"],
    "dtype": flag("DTYPE", "Repeat it for each dtype to support.  [default: float16]", DTYPE_WORDS, multiple=True),
    "inputs": flag(
        "NAME[:DTYPE]", "Repeat it for each input. An input with no dtype takes those of --dtype.", multiple=True
    ),
    "out_dtype": CASE_FLAGS["out_dtype"],
    "scheme": flag(
        "SCHEME", f"One of {_SCHEME_WORDS}.  [default: strided, or block-factor for one input]", _SCHEME_WORDS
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
    """
    from tilecalc.files import create_files
    from tilecalc.generate.project import render_project, sweep_commands
    from tilecalc.generate.project.design import design_operator

    with keys_named_as_flags():
        design = design_operator(Path(os.path.abspath(folder)).name if name is None else name, flag_keys(flags))
    files, root = render_project(design), Path(folder)
    create_files(root, files)

    dtypes = ", ".join(str(row.dtype) for row in design.rows)
    lines = [f"Wrote {design.name.type} ({design.op}, {dtypes}; scheme {design.scheme}):"]
    lines += [f"  {root / path}" for path in files]
    if design.op == "custom":
        lines += [f"Fill in YOUR COMPUTATION in op_kernel/{design.name.stem}.cpp and golden.py."]
    lines += ["Check it with:", *(f"  {command}" for command in sweep_commands(design, str(root)))]
    emit("".join(f"{printable(line)}\n" for line in lines))
