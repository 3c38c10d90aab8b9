"""What a new operator is made of: its names, its scheme, and for each dtype a tiling header and a computation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tilecalc.errors import InputError
from tilecalc.formula.language.in_numpy import op_source
from tilecalc.generate import generated_scheme, render_cpp
from tilecalc.generate.project import arithmetic
from tilecalc.generate.project.arithmetic import Body, LocalTensor
from tilecalc.generate.project.names import OperatorName, named_inputs, operator_name, output_name
from tilecalc.model.kernel.workload import Workload, workload_of
from tilecalc.model.schemes.strided.contract import packs_inputs
from tilecalc.rules.target import target_of
from tilecalc.spec.case import Case
from tilecalc.spec.dtypes import DType
from tilecalc.spec.ops import INPUT_COUNTS


class DesignRow(NamedTuple):
    """One combination of dtypes. The toolkit builds the kernel once for each."""

    # The --dtype that it stands for.
    dtype: DType
    # The case keys, without shapes, under which `plan` describes this kernel.
    keys: dict[str, Any]
    work: Workload
    body: Body
    namespace: str
    header_name: str
    header: str


@dataclass(frozen=True)
class Design:
    name: OperatorName
    op: str
    scheme: str
    inputs: tuple[str, ...]
    output: str
    rows: tuple[DesignRow, ...]
    # The index of the input whose dtype tells the rows apart.
    selector: int
    # What Compute does, in numpy.
    formula: str

    @property
    def operands(self) -> tuple[str, ...]:
        return (*self.inputs, self.output)

    @property
    def struct_name(self) -> str:
        return _struct_name(self.name)

    @property
    def has_boxes(self) -> bool:
        return self.scheme in ("strided", "strided-gather")

    @property
    def gathers(self) -> bool:
        return self.scheme == "strided-gather"

    @property
    def is_packed(self) -> bool:
        return packs_inputs(self.rows[0].work)


def _struct_name(name: OperatorName) -> str:
    return f"{name.type}TilingData"


def design_operator(name: str, keys: Mapping[str, Any]) -> Design:
    """`keys` are case keys, but `dtype` lists one for each row, and `inputs` have names in place of shapes."""
    own_name = operator_name(name)
    keys = dict(keys)
    input_texts, dtype_texts = keys.pop("inputs", ()), keys.pop("dtype", ())
    given = [Case(shape=1, **keys, dtype=text) for text in dtype_texts or ["float16"]]
    op, chip = given[0].op, workload_of(given[0]).chip
    # Kernels of another arch cannot be run, and so could not be checked.
    target_of(chip, doing="`tilecalc codegen` writes the tiling for any chip. Whole operators are written")
    inputs = named_inputs(input_texts or ["scalar"] * (INPUT_COUNTS[op] or 1))
    selector = next((at for at, each in enumerate(inputs) if each.dtype is None), None)
    if selector is None and dtype_texts:
        raise InputError(
            "has no effect, since every --input names its dtype. Leave out --dtype, or the dtypes of the inputs.",
            key="dtype",
        )
    if op == "cast" and "out_dtype" not in keys:
        raise InputError("is missing. Op cast needs the dtype to cast to.", key="out_dtype")

    output = output_name(inputs)
    cases = {
        case.dtype: Case(**{**keys, "inputs": [f"scalar:{each.dtype or case.dtype}" for each in inputs]})
        for case in given
    }
    first = next(iter(cases.values()))
    # codegen's default needs no Gather in the user's kernel. Here the kernel is ours too.
    scheme = "strided-gather" if first.scheme == "auto" and len(inputs) > 1 else generated_scheme(first).name
    names = [each.name for each in inputs]
    bodies, formula = _computations(op, [workload_of(case) for case in cases.values()], names, output)
    rows = tuple(
        _row(
            own_name, dtype if len(cases) > 1 else None, case, {**keys, "op": op, "scheme": scheme}, body, selector or 0
        )
        for (dtype, case), body in zip(cases.items(), bodies, strict=True)
    )
    return Design(own_name, op, scheme, tuple(names), output, rows, selector or 0, formula)


def _computations(op: str, works: Sequence[Workload], names: Sequence[str], output: str) -> tuple[list[Body], str]:
    """Each row's Compute, and the one formula that they all follow."""
    arch = works[0].chip.arch
    rows = []
    for work in works:
        if work.chip_lacks:
            raise InputError(f"{work.chip.name} {work.chip_lacks}. Choose other dtypes, or use --op custom.")
        inputs = [LocalTensor(name, operand.dtype) for name, operand in zip(names, work.inputs, strict=True)]
        rows.append((inputs, LocalTensor(output, work.out.dtype)))
    if op != "custom":
        return [arithmetic.built_in(op, *row, arch) for row in rows], op_source(op, names)
    if all(arithmetic.can_sum(*row, arch) for row in rows):
        return [arithmetic.example_sum(*row, arch) for row in rows], " + ".join(names)
    if len(names) == 1 and all(inputs[0].dtype == out.dtype for inputs, out in rows):
        return [arithmetic.example_copy(inputs[0], out, arch) for inputs, out in rows], names[0]
    zeros = f"np.zeros(np.broadcast({', '.join(names)}).shape)"
    return [arithmetic.example_copy(None, out, arch) for _, out in rows], zeros


def _row(
    name: OperatorName, label: DType | None, case: Case, keys: dict[str, Any], body: Body, selector: int
) -> DesignRow:
    plain = workload_of(case.model_copy(update={"scratch": None, "reserve": 0}))
    if keys["scheme"] == "big-small" and len({operand.dtype.bytes for operand in plain.operands}) > 1:
        raise InputError(
            "big-small copies whole blocks of the narrowest dtype, which would pass the end of a wider tensor. Use "
            "block-factor or strided.",
            key="scheme",
        )
    keys = {**keys, "inputs": [f"scalar:{operand.dtype}" for operand in plain.inputs]}
    planned_widths = sorted(each.element_bytes for each in plain.scratch)
    if case.scratch or planned_widths != sorted(tile.dtype.bytes for tile in body.tiles):
        scratch = [*(tile.dtype for tile in body.tiles), *(case.scratch or ())]
        keys["scratch"] = [str(each) for each in scratch] or ["none"]
    else:
        keys.pop("scratch", None)
    full = Case(**keys, struct_name=_struct_name(name))
    namespace = f"{name.stem}_{label or 'tiling'}"
    header_name = f"{name.stem}_tiling_{label}.h" if label else f"{name.stem}_tiling.h"
    header = render_cpp(full, namespace=namespace)
    return DesignRow(plain.inputs[selector].dtype, keys, workload_of(full), body, namespace, header_name, header)
