"""A whole operator, laid out as msopgen lays one out, around the headers of `tilecalc.generate`."""

import json
import shlex
from collections.abc import Iterator, Sequence
from itertools import cycle

from tilecalc.formula.lowering.tile_calls import adding_jumps, starting_offsets
from tilecalc.generate import templates
from tilecalc.generate.cpp import Writer
from tilecalc.generate.project.design import Design, DesignRow
from tilecalc.generate.project.names import camel_case
from tilecalc.generate.project.toolkit import described_port, ge_type
from tilecalc.model.schemes import SCHEMES
from tilecalc.rules.target import TARGETS
from tilecalc.spec.dtypes import find_dtype
from tilecalc.spec.flags import flag_words


def render_project(design: Design) -> dict[str, str]:
    """Each file's text, by its path in the operator's folder."""
    stem, chip = design.name.stem, design.rows[0].work.chip
    facts = {
        "design": design,
        "name": design.name,
        "rows": design.rows,
        "chip": chip,
        "soc": TARGETS[chip.arch.name].family_of(chip.name).lower(),
        "scratch_buffers": max(len(list(_scratch_of(row))) for row in design.rows),
        "ge_type": ge_type,
        "type_of": lambda operand: f"Type{camel_case(operand)}",
        "by_row": lambda texts: _by_row(design, texts),
        "scratch_of": _scratch_of,
        "codegen_command": lambda row: _codegen_command(design, row),
        "sweep_commands": sweep_commands(design, "."),
        "result_limits": _result_limits(design),
        "table_functions": _table_functions,
    }
    sources = {
        "README.md": "README.md.j2",
        "golden.py": "golden.py.j2",
        f"op_host/{stem}.cpp": "host.cpp.j2",
        f"op_kernel/{stem}.cpp": "kernel.cpp.j2",
        f"op_kernel/{stem}_operands.h": "operands.h.j2",
    }
    return {
        f"{stem}.json": _description(design),
        **{path: templates().get_template(f"project/{source}").render(facts) for path, source in sources.items()},
        **{f"op_kernel/{row.header_name}": row.header for row in design.rows},
    }


def sweep_commands(design: Design, folder: str) -> list[str]:
    """Between them, they try every shape that the scheme serves."""
    patterns = SCHEMES[design.scheme].patterns if len(design.inputs) > 1 else ("same",)
    golden = "golden.py" if folder == "." else f"{folder}/golden.py"
    choices = [["--pattern", each] * (each != "same") for each in (["any"] if "any" in patterns else patterns)]
    if design.gathers and len(design.inputs) > 1:
        # Gather runs only if a core has many short rows, which few of the other cases give it.
        shapes = zip(design.inputs, cycle(("Mx1x3", "MxNx3", "Nx1")), strict=False)
        choices.append([*(word for pair in shapes for word in ("--input", "=".join(pair))), "--cores", "2"])
    return [shlex.join(["tilecalc", "sweep", folder, *flags, "--golden", golden]) for flags in choices]


def _by_row(design: Design, texts: Sequence[str]) -> str:
    """One text for each row, under as few #if as it takes."""
    macro = f"ORIG_DTYPE_{design.inputs[design.selector].upper()}"
    conditions: dict[str, list[str]] = {}
    for row, text in zip(design.rows, texts, strict=True):
        conditions.setdefault(text, []).append(f"{macro} == {ge_type(row.dtype)}")
    if len(conditions) == 1:
        return texts[0]
    *rarer, commonest = sorted(conditions, key=lambda text: len(conditions[text]))
    branches = [f"#{'el' * bool(at)}if {' || '.join(conditions[text])}\n{text}" for at, text in enumerate(rarer)]
    return "".join([*branches, f"#else\n{commonest}" if commonest else "", "#endif\n"])


def _scratch_of(row: DesignRow) -> Iterator[tuple[str, str, str]]:
    """Each scratch buffer's name in Compute, its element type, and its bytes as a C++ expression."""
    for tile in row.body.tiles:
        yield tile.name, tile.dtype.c_type, f"buffers.length * sizeof({tile.dtype.c_type})"
    for number, entry in enumerate(row.keys.get("scratch", [])[len(row.body.tiles) :]):
        if dtype := find_dtype(entry):
            yield f"spare{number}", dtype.c_type, f"buffers.length * sizeof({dtype.c_type})"
        elif entry != "none":
            yield f"spare{number}", "uint8_t", entry


def _table_functions() -> list[str]:
    """They make Gather's offsets, here as in a formula's kernel."""
    return list(map(Writer("__aicore__ inline ").function, (starting_offsets(), adding_jumps())))


def _result_limits(design: Design) -> dict[str, tuple[int, int]]:
    """Where the cast to the output stops, for each row that has such limits. numpy's cast would wrap around."""
    outs = {row.dtype.name: row.work.out.dtype for row in design.rows if row.body.saturates}
    return {name: (out.values[0], out.values[-1]) for name, out in outs.items() if out.is_integer and out.bytes < 8}


def _codegen_command(design: Design, row: DesignRow) -> str:
    keys = {key: value if isinstance(value, list) else str(value) for key, value in row.keys.items()}
    keys["inputs"] = [str(operand.dtype) for operand in row.work.inputs]
    names = ("--struct-name", design.struct_name, "--namespace", row.namespace)
    return shlex.join(["tilecalc", "codegen", *flag_words(keys), *names, "-o", f"op_kernel/{row.header_name}"])


def _description(design: Design) -> str:
    """The file that msopgen makes a project from."""
    ports = [
        described_port(name, [row.work.operands[at].dtype for row in design.rows])
        for at, name in enumerate(design.operands)
    ]
    return json.dumps([{"op": design.name.type, "input_desc": ports[:-1], "output_desc": ports[-1:]}], indent=4) + "\n"
