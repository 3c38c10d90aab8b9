"""Seeded cases for any scheme, and damaged copies of their values. The benchmarks use them too."""

import math

from tilecalc import Case, plan, verify
from tilecalc.model.schemes import SCHEMES

GUIDE_DTYPES = ("float16", "float32", "bfloat16", "int8", "int16", "int32")
ALL_DTYPES = (*GUIDE_DTYPES, "uint8", "bool", "int64", "float64", "uint16")
CHIPS = ("910B1",) * 5 + ("950PR_9579", "950PR_9579", "310P3", "310B1", "910A")
BINARY_OPS, UNARY_OPS = ("add", "sub", "mul", "div", "max", "min"), ("abs", "relu", "exp", "sqrt", "cast")


def side(rng, longest):
    """A length up to `longest`: log-uniform, and often whole blocks."""
    length = round(math.exp(rng.uniform(0, math.log(max(longest, 1)))))
    multiple = rng.choice((1, 1, 1, 2, 8, 16, 32, 64))
    return length - length % multiple or length


def shapes_for(rng, pattern, inputs, elements):
    if pattern == "same":
        return [(side(rng, elements),)] * inputs
    rank = 2 if pattern in ("row", "column") else rng.randint(1, 5)
    dims = []
    for axis in range(rank):
        dims.insert(0, side(rng, min(elements // math.prod(dims), 4 * elements ** (1 / (rank - axis)))))
    if pattern == "any":
        return [tuple(size if rng.random() < 0.6 else 1 for size in dims) for _ in range(inputs)]
    return rng.sample([tuple(dims), (1, dims[1]) if pattern == "row" else (dims[0], 1)], 2)


def short_rows(rng, inputs, elements):
    dims = [rng.randint(2, 9) for _ in range(rng.randint(1, 3))]
    dims.insert(rng.randrange(len(dims)), max(side(rng, elements) // math.prod(dims), 2) * 2 - 1)
    return [tuple(size if rng.random() < kept else 1 for size in dims) for kept in (0.9, *[0.5] * (inputs - 1))]


def random_case(rng, scheme, elements=1500):
    pattern = rng.choice(SCHEMES[scheme].patterns)
    one_dtype = any(field.name == "dataType" for field in SCHEMES[scheme].fields)
    inputs = 2 if pattern in ("row", "column") else rng.choice((1, 2, 2, 2, 3, 5))
    op = rng.choice({1: UNARY_OPS, 2: BINARY_OPS}.get(inputs, ()) * 2 + ("custom",))
    dtypes = [rng.choice(GUIDE_DTYPES)] * (inputs + 1)
    if not one_dtype and rng.random() < 0.4:
        dtypes = rng.choices(ALL_DTYPES, k=inputs + 1)
    shapes = shapes_for(rng, pattern, inputs, elements)
    if scheme == "strided-gather" and rng.random() < 0.8:
        shapes = rng.sample(short_rows(rng, inputs, elements), inputs)
    keys = {
        "inputs": [{"shape": shape, "dtype": dtype} for shape, dtype in zip(shapes, dtypes, strict=False)],
        "out_dtype": dtypes[-1],
        "op": op,
        "scheme": scheme,
        "soc": rng.choice(CHIPS),
        "cores": rng.choice((1, 2, 3, 4, 7, 8, 20, 48)),
        "buffer_num": rng.choice((1, 2, 2)),
        "in_place": rng.random() < 0.2,
        "replay": "off",
    }
    sometimes = {
        "ub": (0.6, 32 * side(rng, min(max(elements // 2, 64), 2**20)) + 512),
        "ub_blocks": (0.3, rng.randint(2, 40)),
        "scratch": (0.15, rng.sample(["float32", "int8", 100, 256], 2)),
        "min_core_bytes": (0.15, side(rng, elements)),
        "field_type": (0.1, rng.choice(("int32", "int64", "uint64", "uint16"))),
    }
    return Case(**keys, **{key: value for key, (chance, value) in sometimes.items() if rng.random() < chance})


def planned(rng, scheme, elements=1500, **keys):
    """Endless reports that have values."""
    while True:
        report = plan(random_case(rng, scheme, elements), **keys)
        if report.tiling is not None:
            yield report


def mutants(report):
    """Each way to damage one field or the block dim, as (tiling, block dim)."""
    block = report.work.block_elements

    def damaged(number, allowed):
        changes = {number + 1, number - 1, number + block, number - block, 0, 2 * number, allowed[-1], -number, -1}
        return sorted(change for change in changes - {number} if change in allowed)

    for member in report.layout.members:
        value = report.tiling[member.name]
        if not member.array_length:
            changed = damaged(value, member.type.values)
        else:
            # One entry past those in use stands for the rest, which no kernel reads.
            in_use = max(len(report.work.dims), len(report.work.inputs))
            changed = [
                (*value[:index], number, *value[index + 1 :])
                for index in range(min(in_use + 1, member.array_length))
                for number in damaged(value[index], member.type.values)
            ]
        yield from (({**report.tiling, member.name: each}, report.block_dim) for each in changed)
    yield from ((report.tiling, block_dim) for block_dim in damaged(report.block_dim, range(65_536)))


def verified(report, tiling, block_dim, **keys):
    # A cap on the tile is the user's wish, which no kernel knows of.
    return verify(report.case, tiling=tiling, block_dim=block_dim, ub_blocks=None, **keys)
