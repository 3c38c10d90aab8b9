"""Reference text in Markdown. `explain` prints it, and the docs hold the same."""

from importlib.resources import files
from itertools import groupby

from tilecalc.model.schemes import SCHEMES
from tilecalc.results.codes import CODES
from tilecalc.spec.chips import CHIPS

NOTATION = (
    "`N` is the number of output elements, `B` is the number of buffers per queue (`buffer_num`), and `a` is the "
    "number of elements of the narrowest dtype in one block of 32 bytes. Lengths are in elements, and `/` rounds "
    "down. A core's *share* is the part of the output that it computes. A *step* loads one piece of each input into "
    "the UB (Unified Buffer), computes, and stores the result. In field names, the vendor also writes `block` for a "
    "core."
)

AUTO_REFERENCE = """## auto

Scheme auto takes the first scheme that works, in this order:

- For equal shapes: former-tail, block-factor, big-small, strided.
- With a scalar operand: strided.
- For any other broadcast: coef, strided.

It skips a scheme if the chip does not have the scheme's calls, or if `best` has no plan. The note `scheme-fallback`
gives the reason. With recipe `guide`, auto takes the first scheme whose struct can describe the case, even if its
values are wrong.

Auto never takes strided-gather, whose values need another kernel. Where that scheme is clearly better, the note
`cheaper-scheme` says so.
"""


def agents_skill() -> str:
    return files("tilecalc").joinpath("SKILL.md").read_text("utf-8")


def scheme_reference(name: str) -> str:
    scheme = SCHEMES[name]
    rows = [
        f"| `{field.name}` | {field.type}{f'[{field.array_length}]' if field.array_length else ''} "
        f"| {field.meaning}{'; optional' if field.optional else ''} |"
        for field in scheme.fields
    ]
    table = "\n".join(["| Field | Type | Meaning |", "|---|---|---|", *rows])
    example = f"```sh\ntilecalc plan --scheme {name} {scheme.example}\n```"
    return "\n\n".join([f"## {name}", scheme.summary, table, scheme.manual.strip(), example]) + "\n"


def finding_reference(name: str) -> str:
    code = CODES[name]
    parts = [f"## {code}", f"**{code.severity.capitalize()}.** {code.when}", code.why]
    return "\n\n".join([*parts, *([f"```sh\ntilecalc {code.example}\n```"] if code.example else [])]) + "\n"


CHIP_COLUMNS = ("Chips", "Arch", "Cores", "UB (B)", "DataCopyPad", "Broadcast", "Queue buffers")


def chip_rows() -> list[tuple[str, ...]]:
    """One row for each run of chips with the same figures."""
    return [
        (
            " ".join(chip.name for chip in chips),
            arch.name,
            str(cores),
            str(ub_bytes),
            "yes" if arch.copy_pad_bytes else "no",
            "yes" if arch.broadcast_bytes else "no",
            str(arch.queue_buffers),
        )
        for (arch, cores, ub_bytes), chips in groupby(CHIPS.values(), lambda c: (c.arch, c.cores, c.ub_bytes))
    ]
