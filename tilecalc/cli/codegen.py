"""The command that writes a scheme's tiling function and step walker as C++."""

from pathlib import Path
from typing import Any

import click

from tilecalc.cli.options import OWN_VALUE_KEYS, case_options, keys_named_as_flags, output_option
from tilecalc.cli.streams import emit


@click.command()
@case_options(*OWN_VALUE_KEYS)
@click.option("--namespace", metavar="NAME", help="The C++ namespace.  [default: tilecalc_ and the struct's name]")
@click.option("--main", "with_main", is_flag=True, help="Add a main function for use with `sweep --host-cmd`.")
@output_option
def codegen(namespace: str | None, with_main: bool, output: Path | None, **flags: Any) -> None:
    """Write a C++ tiling function for shapes known only at run time.

    The header also has a step walker for the kernel. --scheme is one of former-tail, coef, big-small, block-factor,
    strided and strided-gather; auto is strided, or block-factor for one input. The op, dtypes, chip and buffers are
    fixed in the header. Shapes, cores and UB are the function's arguments, so their flags change nothing, and --input
    may be just a dtype. `tilecalc new` writes a whole operator around this header.

    \b
    tilecalc codegen --op mul -o mul_tiling.h
    tilecalc codegen --scheme big-small --dtype bf16 -o add_tiling.h
    tilecalc codegen --scheme strided --input fp16 --input fp32 --main
    """
    from tilecalc.cli.flag_files import keys_without_shapes
    from tilecalc.generate import render_cpp
    from tilecalc.spec.case import Case

    with keys_named_as_flags():
        keys = keys_without_shapes(flags)
        if "inputs" not in keys:
            keys.setdefault("shape", "scalar")
        source = render_cpp(Case(**keys), with_main=with_main, namespace=namespace)
    emit(source, output)
