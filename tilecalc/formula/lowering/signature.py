"""A formula with its tensors and attributes: what each name is, and the shape of each value."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from tilecalc.errors import InputError, counted, suggestion
from tilecalc.formula.language.parse import REDUCTIONS, Cut, Formula, Node
from tilecalc.limits import MAX_INPUTS, MAX_MERGED_RANK
from tilecalc.spec.axes import Axis, TensorFamily
from tilecalc.spec.dtypes import DType
from tilecalc.spec.shapes import format_shape


class Length(NamedTuple):
    """So many times a named dimension, or a plain number."""

    times: Fraction
    name: str = ""

    def __str__(self) -> str:
        times, parts = self.times.as_integer_ratio()
        return f"{'' if times == 1 and self.name else times}{self.name}{f'/{parts}' * (parts > 1)}"

    def scaled(self, factor: Fraction | int) -> "Length":
        return self._replace(times=self.times * factor)


ONE = Length(Fraction(1))
Lengths = tuple[Length, ...]


class Port(NamedTuple):
    name: str
    shape: Lengths
    # None if it follows --dtype.
    dtype: DType | None


def _length(axis: Axis) -> Length:
    if isinstance(axis, int):
        return Length(Fraction(axis))
    if axis.plus:
        raise InputError(
            f"{axis} adds to a name. An axis may be a number, a name, or a multiple like 2N.", key="inputs"
        )
    return Length(Fraction(axis.times), axis.name)


class Signature:
    """Axes are numbered from the end, as they broadcast: the last is -1."""

    def __init__(
        self,
        formula: Formula,
        inputs: Sequence[TensorFamily],
        attrs: Mapping[str, float],
        results: Sequence[tuple[str, DType | None]],
    ) -> None:
        self.formula, self.attrs = formula, attrs
        self.inputs = tuple(Port(str(each.name), tuple(map(_length, each.axes)), each.dtype) for each in inputs)
        results = results or [(formula.assignments[-1].name, None)]
        self._require_names([name for name, _ in results])
        self.roots = [formula.assigned[name] for name, _ in results]
        self.nodes = formula.needed_for(self.roots)
        self._require_each_is_used()
        self.reduced: frozenset[int] = frozenset()
        self.cut: Cut | None = None
        # Of one part.
        self._cut_length = ONE
        self.shapes: dict[Node, Lengths] = {}
        for node in self.nodes:
            self.shapes[node] = self._shape(node)
        self.results = tuple(
            Port(name, self.shapes[root], dtype or self.inputs[0].dtype)
            for (name, dtype), root in zip(results, self.roots, strict=True)
        )
        # The shape that the kernel goes through, in which a cut axis has the length of one part.
        self.domain = self._domain()

    def is_whole(self, shape: Lengths) -> bool:
        """Whether it has all the parts of the cut axis."""
        return bool(self.cut and self.length_at(shape, self.cut.axis) == self._cut_length.scaled(self.cut.parts))

    @staticmethod
    def length_at(shape: Lengths, axis: int) -> Length:
        return shape[axis] if -axis <= len(shape) else ONE

    def axes_of(self, shape: Lengths) -> frozenset[int]:
        """Those along which such a tensor is not broadcast."""
        return frozenset(axis for axis in range(-len(shape), 0) if shape[axis] != ONE or self.domain[axis] == ONE)

    def _require_names(self, results: list[str]) -> None:
        for key, names in (("inputs", [*(each.name for each in self.inputs), *self.attrs]), ("results", results)):
            if len(names) > 2 * MAX_INPUTS:
                raise InputError(f"{len(names):,} names are past the limit of {2 * MAX_INPUTS}.", key=key)
            if repeated := [name for name in names if [each.lower() for each in names].count(name.lower()) > 1]:
                raise InputError(f"the name {repeated[-1]} is given twice.", key=key)
        given = {each.name.lower(): each.name for each in self.inputs}
        for name in results:
            if given.get(name.lower(), name) != name:
                raise InputError(f"{name} and {given[name.lower()]} would have one dtype macro in C++.", key="results")
            if name not in (assigned := self.formula.assigned):
                raise InputError(f"the formula assigns no {name}.{suggestion(name, assigned)}", key="results")

    def _require_each_is_used(self) -> None:
        known = [*(each.name for each in self.inputs), *self.attrs]
        for node in self.formula.nodes:
            if node.op == "name" and node.name not in known:
                hint = suggestion(node.name, known) or f" Add --input {node.name}=SHAPE or --attr {node.name}=NUMBER."
                raise self.formula.error(
                    node, f"{node.name} is not an input, an attribute or an earlier assignment.{hint}"
                )
        used = {node.name for node in self.nodes}
        if unused := [name for name in known if name not in used]:
            problem = f"no result depends on {unused[0]}. Leave it out, or name more results with --result."
            raise InputError(problem, key="attrs" if unused[0] in self.attrs else "inputs")

    def _shape(self, node: Node) -> Lengths:
        shapes = [self.shapes[arg] for arg in node.args]
        if node.op == "name":
            return next((each.shape for each in self.inputs if each.name == node.name), ())
        if node.op in REDUCTIONS:
            return self._reduced_shape(node, shapes[0])
        if node.cut:
            return self._cut_shape(node, node.cut, shapes)
        lengths = []
        for axis in range(-max(map(len, shapes), default=0), 0):
            if len(longer := {self.length_at(shape, axis) for shape in shapes} - {ONE}) > 1:
                raise self.formula.error(
                    node, f"the shapes {' and '.join(map(format_shape, shapes))} do not broadcast."
                )
            lengths.append(next(iter(longer), ONE))
        return tuple(lengths)

    def _axis(self, node: Node, axis: int, shape: Lengths) -> int:
        if not -len(shape) <= axis < len(shape):
            raise self.formula.error(node, f"there is no axis {axis} in the shape {format_shape(shape)}.")
        return axis % len(shape) - len(shape)

    def _reduced_shape(self, node: Node, shape: Lengths) -> Lengths:
        axes = range(-len(shape), 0) if node.axes is None else sorted(self._axis(node, at, shape) for at in node.axes)
        if not axes:
            raise self.formula.error(node, "a scalar has no axis to reduce.")
        if list(axes) != list(range(axes[0], axes[-1] + 1)):
            raise self.formula.error(node, "the axes of a reduction must be neighbours, and each may stand only once.")
        if self.reduced and self.reduced != frozenset(axes):
            problem = "all reductions of a formula must be over the same axes. Make two operators of it."
            raise self.formula.error(node, problem)
        self.reduced = frozenset(axes)
        return tuple(ONE if axis in axes else shape[axis] for axis in range(-len(shape), 0))

    def _cut_shape(self, node: Node, cut: Cut, shapes: list[Lengths]) -> Lengths:
        if len(set(shapes)) > 1:
            raise self.formula.error(
                node, f"the parts need one shape, but have {' and '.join(map(format_shape, shapes))}."
            )
        shape = list(shapes[0])
        cut = cut._replace(axis=self._axis(node, cut.axis, shapes[0]))
        before = shape[cut.axis]
        shape[cut.axis] = before.scaled(cut.parts if node.op == "join" else Fraction(1, cut.parts))
        part = before if node.op == "join" else shape[cut.axis]
        if node.op == "join" and cut.axis in self.reduced and part == ONE and self._has_reduced_part(node):
            raise self.formula.error(node, "reduced values cannot be joined along that axis. Make a result of each.")
        if not part.times:
            raise self.formula.error(node, "an empty axis has no parts.")
        if part.times.denominator > 1 and not part.name:
            raise self.formula.error(node, f"an axis of {before} has no {cut.parts} equal parts.")
        if self.cut and (self.cut, self._cut_length) != (cut, part):
            problem = "a formula may cut only one axis, in one way, into parts of one length."
            raise self.formula.error(node, problem)
        self.cut, self._cut_length = cut, part
        return tuple(shape)

    def _has_reduced_part(self, join: Node) -> bool:
        """Whether one of them has tensors only from reductions. Its shape does not tell, if a part's length is 1."""
        is_reduced: dict[Node, bool] = {}
        for node, shape in self.shapes.items():
            is_plain = bool(shape) if node.op == "name" else not all(is_reduced[arg] for arg in node.args)
            is_reduced[node] = node.op in REDUCTIONS or not is_plain
        return any(is_reduced[arg] for arg in join.args)

    def _domain(self) -> Lengths:
        rank = max(len(each.shape) for each in self.inputs)
        if rank > MAX_MERGED_RANK:
            raise InputError(f"{counted(rank, 'axis', 'axes')} are past the limit of {MAX_MERGED_RANK}.", key="inputs")
        domain = {self.cut.axis: self._cut_length} if self.cut else {}
        for node, shape in self.shapes.items():
            for axis in range(-len(shape), 0):
                is_cut = self.cut and axis == self.cut.axis and self.is_whole(shape)
                if not is_cut and shape[axis] != ONE and domain.setdefault(axis, shape[axis]) != shape[axis]:
                    problem = (
                        f"axis {axis} is {shape[axis]} long here, and {domain[axis]} elsewhere. All tensors of a "
                        "formula must broadcast to one shape."
                    )
                    raise self.formula.error(node, problem)
        return tuple(domain.get(axis, ONE) for axis in range(-rank, 0))
