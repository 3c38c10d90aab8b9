"""The formula's own names as names in C++ and in a golden."""

import keyword
import re

from tilecalc.formula.lowering.graph import Value
from tilecalc.formula.lowering.signature import Signature
from tilecalc.spec.identifiers import parse_identifier

# What the generated code calls its own things. Its other names have a capital letter, which ours never get.
_TAKEN = re.compile(
    r"t|in|out|pipe|tiling|workspace|rows?|columns?|lines?|start|stop|parts?|piece|group|pitch|share|holds|half|bits"
    r"|blocks|spread|temporary|partials|offsets|cores|ub|key|best|most|steps|groups|context|golden|np|math|shape|leading"
    r"|attrs|given_dtype|block|packed|slice|shared|load|store"
    r"|(tile|line|row|one|wide|outer|depth)\w*\d|min|max|printf|matmul|bfloat16_t|(un)?likely|block_(idx|num)"
)


class Names:
    def __init__(self, signature: Signature) -> None:
        self._used: set[str] = set()
        self.inputs = {port.name: self.new(port.name) for port in signature.inputs}
        self.attrs = {name: self.new(name) for name in signature.attrs}
        self.results = {
            port.name: self.new(port.name + "_out" * (port.name in self.inputs)) for port in signature.results
        }
        # A value may have the name of the tensor that it comes from or goes to, since those get a suffix.
        self._free = {*self.inputs.values(), *self.results.values()}
        self._of_values: dict[Value, str] = {}

    def reserve(self, *names: str) -> None:
        self._free -= {*names}

    def new(self, wanted: str) -> str:
        stem = re.sub("_+", "_", wanted.lower()).strip("_") or "value"
        stem = f"value_{stem}" if stem[0].isdigit() else stem
        candidates = (stem, f"{stem}_", *(f"{stem}_{at}_" for at in range(2, len(self._used) + 3)))
        name = next(each for each in candidates if each not in self._used and _is_free(each))
        self._used.add(name)
        return name

    def of(self, value: Value) -> str:
        if value not in self._of_values:
            is_attr = value.op == "attr"
            self._of_values[value] = (
                self.attrs[value.detail] if is_attr else self.for_assignment(value.name or "number")
            )
        return self._of_values[value]

    def for_assignment(self, wanted: str) -> str:
        if (name := wanted.lower()) not in self._free:
            return self.new(wanted)
        self._free.remove(name)
        return name


def _is_free(name: str) -> bool:
    try:
        return not (_TAKEN.fullmatch(parse_identifier(name)) or keyword.iskeyword(name))
    except ValueError:
        return False


def type_name(tensor: str) -> str:
    """Of its elements."""
    return f"{tensor}Type"
