"""The table of schemes. A scheme is a struct, the kernel loop that reads it, and recipes that choose its values."""

from tilecalc.model.schemes import (
    big_small,
    block_factor,
    block_former,
    coef,
    former_tail,
    strided,
    strided_gather,
    uniform,
)
from tilecalc.model.schemes.base import Scheme

SCHEMES: dict[str, Scheme] = {
    module.SCHEME.name: module.SCHEME
    for module in (former_tail, coef, big_small, block_factor, block_former, uniform, strided, strided_gather)
}
