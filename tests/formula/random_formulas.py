"""Seeded random formulas, each with a numpy function that is written beside it and shares no code with tilecalc."""

import math
from random import Random
from typing import NamedTuple

import numpy as np

# All keep a number's size near 1 and are smooth, so that float32 and float64 agree.
UNARY = {
    "-({0})": lambda a: -a,
    "abs({0})": np.abs,
    "exp(-abs({0}))": lambda a: np.exp(-np.abs(a)),
    "log(abs({0}) + 2)": lambda a: np.log(np.abs(a) + 2),
    "log1p(abs({0}))": lambda a: np.log1p(np.abs(a)),
    "sqrt(abs({0}) + 1)": lambda a: np.sqrt(np.abs(a) + 1),
    "rsqrt(abs({0}) + 0.5)": lambda a: 1 / np.sqrt(np.abs(a) + 0.5),
    "tanh({0})": np.tanh,
    "sigmoid({0})": lambda a: 1 / (1 + np.exp(-a)),
    "erf({0})": np.vectorize(math.erf, otypes=[float]),
    "clip({0}, -1.5, 2) ** 3": lambda a: np.clip(a, -1.5, 2) ** 3,
    "(abs({0}) + 1) ** -1.5": lambda a: (np.abs(a) + 1) ** -1.5,
    "(1 - {0}) / 3": lambda a: (1 - a) / 3,
    "where({0} > 0, {0}, 0.25 * {0})": lambda a: np.where(a > 0, a, 0.25 * a),
}
BINARY = {
    "{0} + {1}": np.add,
    "{0} - {1}": np.subtract,
    "{0} * tanh({1})": lambda a, b: a * np.tanh(b),
    "{0} / (abs({1}) + 1)": lambda a, b: a / (np.abs(b) + 1),
    "maximum({0}, {1})": np.maximum,
    "minimum({0}, {1})": np.minimum,
    "where({0} <= {1}, {1}, {0})": np.maximum,
}
REDUCTIONS = {"sum": np.sum, "mean": np.mean, "max": np.max, "min": np.min}
DTYPES = ("float16", "bfloat16", "float32")
NAMES = "BMN"


class RandomFormula(NamedTuple):
    text: str
    # Each axis is a name, twice a name, or 1.
    inputs: dict[str, tuple[str, ...]]
    results: list[str]
    attrs: dict[str, float]
    dtype: str
    steps: list
    rank: int
    reduced: tuple[int, ...]

    def declared(self):
        return [f"{name}={'x'.join(axes) or 'scalar'}" for name, axes in self.inputs.items()]

    def shapes(self, sizes):
        lengths = {"1": 1, **sizes, **{f"2{name}": 2 * size for name, size in sizes.items()}}
        return {name: tuple(lengths[axis] for axis in axes) for name, axes in self.inputs.items()}

    def sized(self, sizes):
        return [f"{name}={'x'.join(map(str, shape)) or 'scalar'}" for name, shape in self.shapes(sizes).items()]

    def values(self, arrays):
        known = {name: np.asarray(array, np.float64) for name, array in arrays.items()} | self.attrs
        for name, function, args in self.steps:
            known[name] = function(*(known[arg] for arg in args))
        return [known[name] for name in self.results]


def random_formula(seed):
    rng = Random(seed)
    rank = rng.choice((1, 2, 2, 2, 3, 3))
    axes = tuple(NAMES[-rank:])
    first = rng.choice([rank - 1, rank - 1, rng.randrange(rank)])
    reduced = tuple(range(first - rank, rng.randrange(first, rank) + 1 - rank)) if rng.random() < 0.7 else ()
    cut = rng.choice([None, None, None, "pairs", -1, rng.randrange(-rank, 0)])
    lines, steps, attrs = [], [], {}

    def assign(template, function, *args):
        name = f"v{len(steps)}"
        lines.append(f"{name} = {template.format(*args)}")
        steps.append((name, function, args))
        return name

    inputs, value = {"x": axes}, "x"
    if cut:
        at = -1 if cut == "pairs" else cut
        inputs["x"] = tuple(f"2{name}" if axis == at else name for axis, name in enumerate(axes, -rank))
        lines.append("a, b = deinterleave(x)" if cut == "pairs" else f"a, b = split(x, 2, axis={at})")
        for name, part in (("a", 0), ("b", 1)):
            take = (lambda x, p=part: x[..., p::2]) if cut == "pairs" else (lambda x, p=part: np.split(x, 2, at)[p])
            steps.append((name, take, ("x",)))
        value = assign(*rng.choice([*BINARY.items()]), "a", "b")
    wholes, totals = [value], []
    for _ in range(rng.randint(1, 5)):
        choice = rng.random()
        if reduced and (choice < 0.35 or not totals):
            name, function = rng.choice([*REDUCTIONS.items()])
            # A long sum is brought back near 1.
            template = f"{name}({{0}}, axis={reduced if reduced[1:] else reduced[0]})"
            template = f"log({template.replace('{0}', 'abs({0})')} + 1)" if name == "sum" else template
            plain = lambda a, f=function: f(a, axis=reduced, keepdims=True)  # noqa: E731
            other = assign(template, (lambda a, f=plain: np.log(f(np.abs(a)) + 1)) if name == "sum" else plain, value)
            totals.append(other)
        elif choice < 0.5:
            value = assign(*rng.choice([*UNARY.items()]), value)
            continue
        elif choice < 0.6:
            other = f"k{len(attrs)}"
            attrs[other] = rng.choice((0.5, -1.25, 3.0))
        elif choice < 0.7:
            other = rng.choice(wholes)
        else:
            other = f"w{len(inputs)}"
            inputs[other] = tuple(name if rng.random() < 0.55 else "1" for name in axes)[rng.choice((0, 0, 1)) :]
        value = assign(*rng.choice([*BINARY.items()]), *rng.sample([value, other], 2))
        wholes.append(value)
    if cut and rng.random() < 0.6:
        if cut == "pairs":
            weave = lambda a, b: np.stack((a, b), -1).reshape(*a.shape[:-1], -1)  # noqa: E731
            value = assign("interleave({0}, {1})", weave, value, "b")
        else:
            value = assign(f"concat(({{0}}, {{1}}), axis={cut})", lambda a, b: np.concatenate((a, b), cut), value, "b")
    if reduced and rng.random() < 0.25:
        results = [assign(f"max({{0}}, axis={reduced})", lambda a: a.max(axis=reduced, keepdims=True), value)]
    else:
        results = [value, *rng.sample([*totals, *wholes[1:-1]], min(rng.randint(0, 2), len(totals)))]
    return RandomFormula("\n".join(lines), inputs, results, attrs, rng.choice(DTYPES), steps, rank, reduced)


def random_sizes(formula, rng, ub_bytes, most_elements):
    """From one element to rows ten times the UB."""
    names = list(NAMES[-formula.rank :])
    sizes, room = {}, most_elements
    for name in rng.sample(names, len(names)):
        longest = min(room, 10 * ub_bytes // 2)
        wanted = rng.choice((1, 2, 7, 64, 65, rng.randint(1, 300), round(longest ** rng.random()), longest))
        sizes[name] = max(min(wanted, longest), 1)
        room //= sizes[name]
    return sizes
