"""Which of the ops in test cases and profiles are elementwise."""

import re
from functools import lru_cache

from tilecalc.spec.ops import find_op, plain_op_name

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
relugrad relu6grad leakyrelugrad elugrad sigmoidgrad tanhgrad gelugrad fastgelugrad silugrad sqrtgrad rsqrtgrad absgrad
""".split()  # noqa: SIM905
# AddCustom, SelectV2, aclnnLtScalar and aclnnPowTensorTensor are Add, Select, Lt and Pow.
_VARIANT = re.compile(r"(custom|v[0-9]|(tensor|scalar){1,2})$")


def is_in_place(name: str) -> bool:
    """Whether an aclnn API writes to its first input. (The kernel named InplaceAdd is a scatter.)"""
    return name.lower().replace("_", "").startswith("aclnninplace")


@lru_cache(maxsize=1024)
def elementwise_op(name: str) -> str | None:
    """Our op for a row's, `custom` for another elementwise one, or None."""
    plain = plain_op_name(name.rpartition(".")[2])
    if is_in_place(name):
        plain = plain.removeprefix("inplace")
    # aclnnEqual compares whole tensors; the elementwise one is aclnnEqTensor.
    if plain == "equal" and plain != name.lower():
        return None
    for word in (plain, _VARIANT.sub("", plain)):
        if op := find_op(word) or ("custom" if word in _OTHER_ELEMENTWISE else None):
            return op
    return None
