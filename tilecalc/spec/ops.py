"""The ops, their usual names, and how many inputs each takes."""

import re

from tilecalc.errors import quoted, suggestion

# What each computes from its inputs a and b, as a formula.
OP_FORMULAS = {
    "add": "a + b",
    "sub": "a - b",
    "mul": "a * b",
    "div": "a / b",
    "max": "maximum(a, b)",
    "min": "minimum(a, b)",
    "abs": "abs(a)",
    "relu": "maximum(a, 0)",
    "exp": "exp(a)",
    "sqrt": "sqrt(a)",
    "cast": "a",
}
# None: any number.
INPUT_COUNTS: dict[str, int | None] = {
    **{op: len(set(re.findall(r"\b[ab]\b", formula))) for op, formula in OP_FORMULAS.items()},
    "custom": None,
}

_OTHER_NAMES = {
    "addv2": "add",
    "subtract": "sub",
    "multiply": "mul",
    "divide": "div",
    "realdiv": "div",
    "truediv": "div",
    "maximum": "max",
    "minimum": "min",
}


def plain_op_name(name: str) -> str:
    """`aclnnRealDiv`, `real_div` and `RealDiv` are all `realdiv`."""
    return name.strip().lower().replace("_", "").removeprefix("aclnn")


def find_op(name: str) -> str | None:
    plain = plain_op_name(name)
    return plain if plain in INPUT_COUNTS else _OTHER_NAMES.get(plain)


def parse_op(value: object) -> str:
    op = find_op(value) if isinstance(value, str) else None
    if op is None:
        raise ValueError(
            f"{quoted(value)} is not an op.{suggestion(value, INPUT_COUNTS)} The ops are {', '.join(INPUT_COUNTS)}; "
            "custom stands for any other elementwise op."
        )
    return op
