"""A whole operator from a formula, laid out as msopgen lays one out."""

import json
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import tomli_w

from tilecalc.errors import InputError
from tilecalc.formula.language.in_numpy import numpy_definitions, numpy_statements
from tilecalc.formula.lowering import tiler
from tilecalc.formula.lowering.code import called_by
from tilecalc.formula.lowering.names import Names, type_name
from tilecalc.formula.lowering.program import Program, lower
from tilecalc.formula.lowering.tile_calls import C_TYPES
from tilecalc.formula.planning.plan import planned
from tilecalc.formula.planning.report import chip_for, signature_of
from tilecalc.generate import templates
from tilecalc.generate.cpp import Writer, wrapped_line
from tilecalc.generate.formula.shapes import Dimensions, length_text, needed_keys
from tilecalc.generate.project.names import OperatorName, operator_name
from tilecalc.generate.project.toolkit import described_port, ge_type
from tilecalc.output.plan.c import literal
from tilecalc.rules.target import TARGETS
from tilecalc.spec.axes import SIZE_LETTERS
from tilecalc.spec.chips import Chip
from tilecalc.spec.dtypes import DTYPES
from tilecalc.spec.formula_case import FormulaCase
from tilecalc.spec.numbers import json_number
from tilecalc.spec.shapes import format_shape


class FormulaDesign(NamedTuple):
    name: OperatorName
    case: FormulaCase
    chip: Chip
    program: Program
    dimensions: Dimensions


def design_formula(name: str, keys: Mapping[str, Any]) -> FormulaDesign:
    """`keys` are those of a formula's case, but `dtype` lists one for each row."""
    own_name, keys = operator_name(name), dict(keys)
    texts = keys.pop("dtype", ())
    cases = [FormulaCase(**keys, dtype=text) for text in texts or ["float16"]]
    case, chip = cases[0], chip_for(cases[0])
    if texts and all(each.dtype for each in case.inputs):
        raise InputError("has no effect, since every --input names its dtype. Leave it out.", key="dtype")
    program = lower(signature := signature_of(case), [each.dtype for each in cases])
    dimensions = Dimensions(signature)
    if any(not length.times for length in signature.domain):
        raise InputError("an axis is always empty, so there is nothing to compute.", key="inputs")
    if not all(planned(program, chip, next(dimensions.samples()), row).key for row in program.rows):
        raise InputError("it needs more buffers than fit the UB. Make two operators of it.", key="formula")
    kept = needed_keys(program, dimensions, chip)
    tilings = {key: tiling for key, tiling in program.tilings.items() if key in kept}
    return FormulaDesign(own_name, case, chip, replace(program, tilings=tilings), dimensions)


def render_formula_project(design: FormulaDesign) -> dict[str, str]:
    """Each file's text, by its path in the operator's folder."""
    program, stem = design.program, design.name.stem
    has_integers = any(row.value.is_integer for row in program.rows)
    selector = next((at for at, each in enumerate(program.tensors) if each.port.dtype is None), 0)
    facts = {
        **design._asdict(),
        "signature": program.signature,
        "inputs": [each for each in program.tensors if each.is_input],
        "results": [each for each in program.tensors if not each.is_input],
        "selector": selector,
        "soc": TARGETS[design.chip.arch.name].family_of(design.chip.name).lower(),
        "kernel": Writer("__aicore__ inline ", has_integers),
        "host": Writer(""),
        "has_integers": has_integers,
        "combines": any(each.totals for each in program.tilings.values()),
        "helpers": called_by([each.code for each in program.tilings.values()]),
        "tiler_functions": [*called_by([program.tiler]), program.tiler],
        "tiler": tiler,
        "golden": _golden_parts(program, design.dimensions),
        "leader": next((each for each in program.tensors if each.port is design.dimensions.leader), None),
        "shares_leading": sum(design.dimensions.is_like_leader(port) for port in program.signature.inputs) > 1,
        "float_literal": lambda number: literal(number, DTYPES["float32"]),
        "plan_command": _plan_command(design),
        **{each.__name__: each for each in (ge_type, type_name, length_text, format_shape, wrapped_line)},
        "c_types": C_TYPES,
    }
    sources = {
        "README.md": "README.md.j2",
        "golden.py": "golden.py.j2",
        f"op_host/{stem}.cpp": "host.cpp.j2",
        f"op_host/{stem}_tiler.h": "tiler.h.j2",
        f"op_kernel/{stem}.cpp": "kernel.cpp.j2",
        f"op_kernel/{stem}_tiles.h": "tiles.h.j2",
        f"op_kernel/{stem}_tiling.h": "tiling.h.j2",
    }
    return {
        f"{stem}.json": _description(design),
        "tilecalc.toml": _settings(design),
        **{path: templates().get_template(f"formula/{source}").render(facts) for path, source in sources.items()},
    }


def _golden_parts(program: Program, dimensions: Dimensions) -> dict[str, Any]:
    signature, names = program.signature, Names(program.signature)
    inputs = list(names.inputs.values())
    names.reserve(*inputs)
    named = {node: (names.inputs | names.attrs)[node.name] for node in signature.nodes if node.op == "name"}
    statements = list(numpy_statements(signature.formula, signature.roots, named, names.for_assignment))
    opening = [
        f"{name} = _wide({name}, {len(port.shape)})" for name, port in zip(inputs, signature.inputs, strict=True)
    ]
    opening += [f'{own} = np.float64(np.float32(attrs["{name}"]))' for name, own in names.attrs.items()]
    results, follows = (
        [],
        next((name for name, port in zip(inputs, signature.inputs, strict=True) if not port.dtype), ""),
    )
    for at, (port, root) in enumerate(zip(signature.results, signature.roots, strict=True), len(inputs)):
        text = named[root]
        if any(row.tensors[at].kind != "float" for row in program.rows):
            text = f"_stored({text}, {f'np.{port.dtype}'.replace('np.bool', 'bool') if port.dtype else 'given_dtype'})"
        if dimensions.has_leading(port.shape) and port.shape[0].name:
            text = f"_with_leading({text}, leading)"
        results.append(text)
    if any("given_dtype" in each for each in results):
        opening.insert(0, f"given_dtype = {follows}.dtype")
    if dimensions.leader and any("_with_leading" in each for each in results):
        leader = names.inputs[dimensions.leader.name]
        opening.insert(0, f"leading = {leader}.shape[: {leader}.ndim - {dimensions.rank - 1}]")
    return {
        "definitions": numpy_definitions(signature.formula),
        "has_leading": any("_with_leading" in each for each in results),
        "has_whole_results": any("_stored" in each for each in results),
        "inputs": inputs,
        "parameters": ["**attrs"] * bool(names.attrs),
        "opening": opening,
        "statements": statements,
        "results": results,
    }


def _plan_command(design: FormulaDesign) -> str:
    case, row = design.case, design.program.rows[0]
    sizes = {name: 4096 * design.dimensions.unit(name) for name in design.dimensions.names[-2:]}
    sizes = dict.fromkeys(design.dimensions.names, 2) | sizes
    words = ["--formula", design.program.signature.formula.line]
    words += [word for each in case.inputs for word in ("--input", str(each.sized(sizes)))]
    words += [word for name, value in case.attrs.items() for word in ("--attr", f"{name}={str(value).lower()}")]
    words += [word for name, dtype in case.results for word in ("--result", f"{name}:{dtype}" if dtype else name)]
    return shlex.join(["tilecalc", "plan", *words, "--dtype", row.dtype.name])


def _settings(design: FormulaDesign) -> str:
    """For `tilecalc sweep`."""
    dimensions = design.dimensions
    lengths = [length for port in design.program.signature.inputs for length in port.shape]
    dims = {each.name: "1.." for each in lengths if each.times > 1 and each.name in SIZE_LETTERS}
    dims |= {name: f"{unit}../{unit}" for name in dimensions.names if (unit := dimensions.unit(name)) > 1}
    settings = {
        "inputs": [f"{port.name}={format_shape(port.shape)}" for port in design.program.signature.inputs],
        "golden": "golden.py",
        "auto_sync": False,
        "soc": design.case.soc,
        "dims": dims or None,
    }
    return tomli_w.dumps({key: value for key, value in settings.items() if value is not None})


def _ports(design: FormulaDesign, is_input: bool) -> Iterator[dict[str, Any]]:
    for at, tensor in enumerate(design.program.tensors):
        if tensor.is_input == is_input:
            yield described_port(tensor.port.name, [row.tensors[at] for row in design.program.rows])


def _description(design: FormulaDesign) -> str:
    """The file that msopgen makes a project from."""
    attrs = [
        {"name": name, "param_type": "optional", "type": type(value).__name__, "default_value": json_number(value)}
        for name, value in design.case.attrs.items()
    ]
    ports = {"input_desc": list(_ports(design, True)), "output_desc": list(_ports(design, False))}
    return json.dumps([{"op": design.name.type, **ports, **({"attr": attrs} if attrs else {})}], indent=4) + "\n"
