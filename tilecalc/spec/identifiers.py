"""Names that are safe to put into C and C++."""

import re

from tilecalc.errors import quoted

_KEYWORDS = """
alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl
concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default delete do
double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable namespace
new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires restrict
return short signed sizeof static static_assert static_cast struct switch template this thread_local throw true try
typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq
"""
# What the standard headers or the compiler define, and so cannot name a struct or a field either.
_PREDEFINED = re.compile(
    r"_[A-Z].*|.*__.*|u?int(_least|_fast)?(8|16|32|64|ptr|max)_t|(s?size|ptrdiff)_t"
    r"|(U?INT\w*|SIZE|PTRDIFF|WCHAR|WINT|SIG_ATOMIC)_(MIN|MAX|WIDTH)"
    r"|NULL|EOF|assert|errno|offsetof|std|stdin|stdout|stderr|linux|unix|main|optiling"
)
# Names in the C library that an operator is likely to have too. A field may have them, but nothing at file scope.
_LIBRARY_NAMES = """
FILE abs acos acosh asin asinh atan atan2 atanh cbrt ceil clock copysign cos cosh div erf erfc exit exp exp10 exp2 expm1
fabs fdim floor fma fmax fmin fmod frexp gamma hypot index isfinite isinf isnan labs ldexp lgamma log log10 log1p log2
logb modf nan nearbyint nextafter pow rand random remainder remove rint round select signbit sin sinh sqrt tan tanh
tgamma time trunc
"""


def parse_identifier(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,127}", value):
        raise ValueError(f"{quoted(value)} is not a C identifier. Use letters, digits and _, with no digit first.")
    if value in _KEYWORDS.split():
        raise ValueError(f"{quoted(value)} is a keyword of C or C++. Choose another name.")
    if _PREDEFINED.fullmatch(value):
        raise ValueError(f"{quoted(value)} is reserved in C or C++. Choose another name.")
    return value


def parse_global_identifier(value: object) -> str:
    """The name of a struct or a namespace."""
    name = parse_identifier(value)
    if name in _LIBRARY_NAMES.split():
        raise ValueError(f"{quoted(name)} is a name in the C library. Choose another, like {name}_tiling.")
    return name
