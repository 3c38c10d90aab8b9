"""The language of formulas, for `explain formula` and the manual."""

from tilecalc import limits
from tilecalc.formula.language.parse import ELEMENTWISE, REDUCTIONS
from tilecalc.formula.language.recipes import RECIPES


def _listed(names: "tuple[str, ...] | dict[str, int]") -> str:
    return ", ".join(f"`{name}`" for name in names)


def formula_reference() -> str:
    recipes = "\n\n".join(f"```sh\n{recipe.command(name)}\n```" for name, recipe in RECIPES.items())
    return f"""\
A formula is assignments in Python's syntax, separated by `;` or by lines. It is parsed, and never run as Python.

- **Names** are inputs (`--input NAME=SHAPE[:DTYPE]`), numbers that are known at the launch (`--attr NAME=DEFAULT`), and
  earlier assignments. A tensor that names no dtype follows `--dtype`. The host computes what depends only on
  attributes.
- **Results** are given with `--result NAME[:DTYPE]`, in their order. By default the result is the last assignment, in
  the first input's dtype. A result with the name of an input is written in place. A result has all the axes of the
  formula's tensors, or all but the reduced ones.
- **Elementwise:** `+ - * /`, `**` (a tensor's exponent must be a constant), comparisons (which give 1 or 0),
  {_listed(ELEMENTWISE)}.
  They broadcast as in numpy.
- **Reductions:** {_listed(REDUCTIONS)}. `axis=` is one axis, neighbouring axes like `(1, 2)`, or `None` for all. The
  reduced axes stay, with length 1, also in a result. All reductions of a formula are over the same axes, and a reduced
  value must have all of them or none.
- **Parts of an axis:** `a, b = split(x, 2, axis=-1)` and `concat((a, b), axis=-1)`. For neighbours on the last axis,
  `even, odd = deinterleave(x)` and `interleave(even, odd)`. A formula may cut one axis in one way, into 2 to 8 parts.
- **Numbers** are computed in float32, and `inf` is infinity. A result is rounded once, to the nearest. A whole result
  stops at the ends of its range, and is 0 for NaN. Whole inputs too go through float32, which is exact up to 2^24. But
  if all tensors are int32, `+ - *`, `abs`, `maximum`, `minimum` and `clip` are exact and wrap around; nothing else is
  allowed then. The chip has no such arithmetic for int64.
- **Shapes** must all broadcast to one shape. They are numbers for `plan`. For `new` they have names in capital letters,
  like `MxN` or `Mx2N`. The first name stands for any number of leading axes, and `axis=0` then means all of them. But
  it is one axis if it names another too, or if the formula counts it from the end, as `axis=-1` does for the shape `N`.
- **Limits:** {limits.MAX_FORMULA_CHARACTERS:,} characters, {limits.MAX_FORMULA_OPERATIONS} operations, a nesting of
  {limits.MAX_FORMULA_NESTING}, {limits.MAX_MERGED_RANK} axes, and {limits.MAX_INPUTS} each of inputs and results.

Recipes follow. The one for gelu is its form with tanh.

{recipes}
"""
