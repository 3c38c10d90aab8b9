"""The named dimensions of a formula's operator: how its host reads them, and which shapes it gives its results."""

from collections.abc import Iterator
from itertools import product
from math import lcm

from tilecalc.formula.lowering.program import Program
from tilecalc.formula.lowering.signature import ONE, Length, Lengths, Port, Signature
from tilecalc.formula.planning.plan import planned
from tilecalc.spec.chips import Chip

# Short and long rows, and few and many. A tiling that none of these gets is left out of the kernel.
_SAMPLE_LENGTHS = (1, 2**20)


class Dimensions:
    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        shapes = [port.shape for port in signature.inputs]
        self.names = list(dict.fromkeys(length.name for shape in shapes for length in shape if length.name))
        self.rank = len(signature.domain)
        first = signature.domain[0].name if signature.domain else ""
        others = [length.name for shape in shapes for at, length in enumerate(shape) if at or len(shape) < self.rank]
        written = [axis for node in signature.nodes for axis in ([node.cut.axis] if node.cut else node.axes or ())]
        # It stands for any number of leading axes, unless it names another axis too, or is counted from the end.
        self.leading = first if first not in others and -self.rank not in written else ""
        # The input that gives those axes.
        self.leader = next(
            (port for port in signature.inputs if self.has_leading(port.shape) and port.shape[0].name), None
        )

    def is_like_leader(self, port: Port) -> bool:
        return bool(self.leader and self.has_leading(port.shape) and port.shape[0] == self.leader.shape[0])

    def unit(self, name: str) -> int:
        """Its length must be a multiple of this, for the parts to be equal."""
        return lcm(*(length.times.denominator for length in self._signature.domain if length.name == name))

    def has_leading(self, shape: Lengths) -> bool:
        """Whether its first axis may be several."""
        return bool(self.leading and len(shape) == self.rank and (shape[0].name == self.leading or shape[0] == ONE))

    def samples(self) -> Iterator[dict[str, int]]:
        lasts = self.names[-3:]
        for lengths in product(_SAMPLE_LENGTHS, repeat=len(lasts)):
            chosen = dict.fromkeys(self.names, 1) | dict(zip(lasts, lengths, strict=True))
            yield {
                name: min(length, 2 ** (44 // len(lasts or "1"))) * self.unit(name) for name, length in chosen.items()
            }


def length_text(length: Length) -> str:
    """In C++."""
    times, parts = length.times.as_integer_ratio()
    if not length.name:
        return str(times)
    return f"{f'{times} * ' * (times > 1)}dims.{length.name.lower()}_{f' / {parts}' * (parts > 1)}"


def needed_keys(program: Program, dimensions: Dimensions, chip: Chip) -> list[int]:
    """Of the tilings that some shape gets."""
    signature = program.signature
    is_free = len(program.tilings) == 1 or any(signature.domain[at].name for at in program.geometry.column.members)
    # Packing pays for lengths between the samples too, on any axis.
    may_pack = dimensions.names and any(each.name == "packed" for each in program.tilings.values())
    if is_free or may_pack:
        return list(program.tilings)
    keys = {planned(program, chip, sizes, row).key for sizes in dimensions.samples() for row in program.rows}
    return sorted(keys - {0})
