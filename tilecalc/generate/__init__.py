"""A scheme as C++: recipe best for the host, and the contract's loop for the kernel.

The templates repeat `tilecalc.model.schemes` function by function, under the same names. Change both together.
"""

import re
import zlib
from collections import Counter
from functools import cache
from typing import Any

from jinja2 import Environment

from tilecalc import limits
from tilecalc.errors import InputError, quoted
from tilecalc.model.kernel.buffers import OFFSET_BYTES, result_bytes
from tilecalc.model.kernel.layout import Layout
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import workload_of
from tilecalc.model.planning.one_scheme import layout_of, proved
from tilecalc.model.schemes import SCHEMES, flat, guide_struct, strided_gather
from tilecalc.model.schemes.base import Scheme
from tilecalc.output.plan.c import literal, struct_definition
from tilecalc.output.templating import environment_for
from tilecalc.results.movement import COPY_COST_BYTES
from tilecalc.rules.arith import round_up
from tilecalc.rules.buffers import MAX_BUFFERS
from tilecalc.rules.copies import MAX_BURSTS
from tilecalc.spec.case import Case, Input, given_keys, overridden
from tilecalc.spec.chips import BLOCK_BYTES
from tilecalc.spec.identifiers import parse_global_identifier

GENERATED_SCHEMES = ("former-tail", "coef", "big-small", "block-factor", "strided", "strided-gather")


def render_cpp(case: Case, *, with_main: bool = False, namespace: str | None = None) -> str:
    """The header for the case's op, dtypes, chip, buffers and struct. Its shapes, cores and UB play no part."""
    if case.recipe != "best":
        raise InputError(f"codegen writes recipe best only, not {case.recipe}. Leave it out.", key="recipe")
    _refuse_what_is_not_generated(case)
    scheme = generated_scheme(case)
    layout = layout_of(case, scheme)
    _check_names(layout, namespace)
    facts = {
        **_facts(scheme, layout, _easiest_schedule(case, scheme)),
        "namespace": namespace or f"tilecalc_{layout.name}",
        "with_main": with_main,
    }
    template = templates().get_template(f"{scheme.name}.j2")
    return template.render(facts, digest=f"{zlib.crc32(template.render(facts, digest='').encode()):08x}")


def generated_scheme(case: Case) -> Scheme:
    """The shapes come later, so auto is a scheme that serves them all."""
    if case.scheme == "auto":
        work = workload_of(case)
        is_flat = len(work.inputs) == 1 and work.widest_bytes <= work.chip.arch.copy_pad_bytes
        return SCHEMES["block-factor" if is_flat else "strided"]
    if case.scheme not in GENERATED_SCHEMES:
        raise InputError(f"code is written for {', '.join(GENERATED_SCHEMES)}, not {case.scheme}.", key="scheme")
    return SCHEMES[case.scheme]


def _refuse_what_is_not_generated(case: Case) -> None:
    work = workload_of(case)
    is_guide_loop = case.scheme in ("former-tail", "coef")
    for key, is_asked, text in (
        ("tile_multiple", work.tile_unit > 1, "cannot round tiles to it. Use plan for fixed shapes."),
        ("scratch", work.masks, "takes no mask. Give uint8, which is large enough for one."),
        ("buffer_num", is_guide_loop and work.buffer_num > 2, f"takes 1 or 2 for {case.scheme}. Use scheme strided."),
        ("alias", case.scheme == "coef" and work.overwritten_input, "may compute rows twice in coef. Use strided."),
    ):
        if is_asked:
            raise InputError(f"codegen {text}", key=key)


def _check_names(layout: Layout, namespace: str | None) -> None:
    """All other generated names are inside the namespace, and parse_global_identifier has already refused main."""
    global_names = {"the struct": layout.name}
    if namespace is not None:
        try:
            global_names["the namespace"] = parse_global_identifier(namespace)
        except ValueError as error:
            raise InputError(f"--namespace: {error}") from None
    problems = [
        f"{quoted(name)} cannot name {what}: the generated code's own names begin with tilecalc."
        for what, name in global_names.items()
        if name.lower().startswith("tilecalc")
    ]
    problems += [
        f"{quoted(member.name)} cannot name a field: the generated code's macros begin with TILECALC_."
        for member in layout.members
        if member.name.startswith("TILECALC_")
    ]
    if namespace == layout.name:
        problems.append(f"{quoted(namespace)} names both the struct and the namespace, which C++ forbids.")
    if problems:
        raise InputError(*(f"{problem} Choose another name." for problem in problems))


def _easiest_schedule(case: Case, scheme: Scheme) -> Schedule:
    """The plan for one block, with no input expanded and the largest UB. If there is none, no shape has one."""
    work = workload_of(case)
    shapes = [(1, work.block_elements)] * len(work.inputs)
    if "same" not in scheme.patterns:
        if len(shapes) != 2:
            raise InputError(f"{scheme.name} takes two inputs, not {len(shapes)}. Use scheme strided.", key="scheme")
        shapes[0] = (2, work.block_elements)
    inputs = [Input(shape, operand.dtype) for shape, operand in zip(shapes, work.inputs, strict=True)]
    easiest = Case(**overridden(given_keys(case), {"inputs": inputs, "cores": 1, "ub": limits.MAX_UB_BYTES}))
    report = proved(easiest, workload_of(easiest), scheme, "best")
    schedule = report.schedule
    if schedule is None:
        finding = report.findings[0]
        raise InputError(f"no shape would have a plan ({finding.code}). {finding.message} {finding.help}")
    return schedule


def _facts(scheme: Scheme, layout: Layout, easiest: Schedule) -> dict[str, Any]:
    work, ub = easiest.work, easiest.groups[0].ub
    return {
        "scheme": scheme,
        "layout": layout,
        "work": work,
        "arch": work.chip.arch,
        # A platform file's chip name is the user's text.
        "chip_name": re.sub(r"[^A-Za-z0-9-]", "_", work.chip.name),
        "call": easiest.call,
        "packed": ub.packed,
        "gathers": scheme is strided_gather.SCHEME,
        "most_expansions": MAX_BUFFERS - sum(buffer.count for buffer in ub.buffers),
        "first_input_result_bytes": result_bytes(work, 0),
        "tile_scratch": sorted(Counter(each.element_bytes for each in work.scratch if each.element_bytes).items()),
        "fixed_scratch_bytes": sum(round_up(each.fixed_bytes, BLOCK_BYTES) for each in work.scratch),
        "field": lambda role, index="": f"uint64_t(tiling.{layout.by_role[role].name}{index})",
    }


@cache
def templates() -> Environment:
    environment = environment_for(__name__)
    environment.globals.update(
        limits=limits,
        flat=flat,
        strided_gather=strided_gather,
        guide_struct=guide_struct,
        struct_definition=struct_definition,
        literal=literal,
        BLOCK_BYTES=BLOCK_BYTES,
        COPY_COST_BYTES=COPY_COST_BYTES,
        MAX_BUFFERS=MAX_BUFFERS,
        MAX_BURSTS=MAX_BURSTS,
        OFFSET_BYTES=OFFSET_BYTES,
    )
    return environment
