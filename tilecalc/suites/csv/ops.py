"""Which of the ops in test cases and profiles are elementwise."""

import re
import unicodedata
from functools import lru_cache

from tilecalc.spec.ops import find_op, plain_op_name
from tilecalc.spec.shapes import Shape

# One output, each element of which comes from the inputs' elements at the same place. They are checked as `custom`.
_OTHER_ELEMENTWISE = """
neg negative sign square reciprocal inv rsqrt log log2 log10 log1p exp2 expm1 erf erfc erfinv lgamma digamma
sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinc atan2 floor ceil round rint trunc frac
sigmoid logsigmoid hardsigmoid gelu fastgelu silu swish hardswish mish elu celu selu relu6 leakyrelu softplus softsign
hardtanh hardshrink softshrink threshold isnan isinf isfinite isposinf isneginf signbit nantonum isclose
less lessequal greater greaterequal equal notequal lt le gt ge eq ne logicaland logicalor logicalnot logicalxor
bitwiseand bitwiseor bitwisexor bitwisenot invert leftshift rightshift
pow power mod fmod floormod remainder floordiv floordivide truncatediv truncatemod divnonan mulnonan xdivy xlogy gcd
squareddifference logaddexp logaddexp2 copysign hypot heaviside rsub axpy adds subs muls divs rsubs addn
select swhere maskedfill clipbyvalue clip clamp clampmin clampmax lerp addcmul addcdiv fusedmuladd
biasadd assignadd assignsub eltwise maskedscale fusedmuladdn adacast populationcount tensormove approximateequal
xlog1py logit shrink
""".split()  # noqa: SIM905
# AddCustom, SelectV2, aclnnLtScalar and aclnnPowTensorTensor are Add, Select, Lt and Pow.
_VARIANT = re.compile(r"(custom|v[0-9]|(tensor|scalar){1,2})$")
# Ops of one input, whose gradient is elementwise too. That of a broadcasting op is a sum.
_HAS_ELEMENTWISE_GRADIENT = """
abs relu relu6 leakyrelu elu celu selu sigmoid logsigmoid hardsigmoid tanh hardtanh gelu fastgelu silu swish hardswish
mish softplus softsign hardshrink softshrink threshold sqrt rsqrt reciprocal inv logit asin acos atan asinh acosh
""".split()  # noqa: SIM905
_GRADIENT = re.compile(r"(.+?)(?:v[0-9])?(?:grad|backward)(?:v[0-9]d?)?")
# The ops that call Select, Power, Sign, Lgamma or Digamma, which work in a reserved part of the UB.
_USE_THE_RESERVE = ("select", "swhere", "maskedfill", "pow", "power", "sign", "lgamma", "digamma")


def is_in_place(name: str) -> bool:
    """Whether an aclnn API writes to its first input. (The kernel named InplaceAdd is a scatter.)"""
    return name.lower().replace("_", "").startswith("aclnninplace")


def spellings(name: str) -> tuple[str, str]:
    """The plain name, and the same without its variant's ending."""
    plain = plain_op_name(unicodedata.normalize("NFKC", name).rpartition(".")[2])
    if is_in_place(name):
        plain = plain.removeprefix("inplace")
    return plain, _VARIANT.sub("", plain)


def ops_of(operator: str, ops: list[str], may_differ: bool) -> list[str]:
    """Those with the operator's name, else with that of a variant: Add for AddCustom. Else a file's only op."""
    for spelling in (0, 1):
        if alike := [op for op in ops if spellings(op)[spelling] == spellings(operator)[spelling]]:
            return alike
    return ops if may_differ and len(ops) == 1 else []


def uses_the_reserve(name: str) -> bool:
    return spellings(name)[1] in _USE_THE_RESERVE


def overwrites_first_input(name: str) -> bool:
    return is_in_place(name) or spellings(name)[1] in ("assignadd", "assignsub")


def broadcast_shapes(name: str, shapes: list[Shape], attributes: str) -> list[Shape]:
    """The shapes as numpy would need them, for the two ops that line a vector up with another axis than the last."""
    op = spellings(name)[0]
    if op == "biasadd" and len(shapes) == 2 and len(shapes[1]) == 1:
        tensor, bias = shapes
        # A profile has no attributes, so there the sizes must tell.
        is_channel_first = bool(re.search("NCD?HW", attributes)) if attributes else tensor[-1:] != bias
        if is_channel_first:
            return [tensor, bias + (1,) * (len(tensor) - 2)]
    if op == "select" and len(shapes) == 3 and len(shapes[0]) == 1:
        return [shapes[0] + (1,) * (len(shapes[1]) - 1), *shapes[1:]]
    return shapes


@lru_cache(maxsize=1024)
def elementwise_op(name: str) -> str | None:
    """Our op for a row's, `custom` for another elementwise one, or None."""
    plain, stem = spellings(name)
    # aclnnEqual compares whole tensors; the elementwise one is aclnnEqTensor.
    if plain == "equal" and plain != name.lower():
        return None
    for word in (plain, stem):
        gradient = _GRADIENT.fullmatch(word)
        if word in _OTHER_ELEMENTWISE or (gradient and gradient[1] in _HAS_ELEMENTWISE_GRADIENT):
            return "custom"
        if op := find_op(word):
            return op
    return None
