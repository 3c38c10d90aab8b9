"""What a scheme is, and how its contract is run on a struct's values."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tilecalc.limits import MAX_CORES
from tilecalc.model.kernel.layout import Layout, SchemeField, entries
from tilecalc.model.kernel.schedule import Schedule
from tilecalc.model.kernel.workload import Workload
from tilecalc.results.codes import Code
from tilecalc.results.findings import Finding, Refusal
from tilecalc.rules.copies import CopyCall
from tilecalc.spec.tilings import Value

_WIDEN = "Use a wider type for the field, or a scheme with 64-bit fields."
_OTHER_CASE = "Check that the values were computed for this shape and dtype, and are in the struct's order."


class Tiling(NamedTuple):
    """What a recipe chooses, under the scheme's field names. Omitted fields are 0."""

    values: dict[str, Value]
    block_dim: int


class Reader:
    """The struct as the kernel sees it. It collects what is wrong with the values as they are read."""

    def __init__(self, layout: Layout, values: Mapping[str, Value], block_dim: int) -> None:
        self.layout = layout
        self.values = values
        self.block_dim = block_dim
        self.problems: list[Finding] = []

    def name(self, field: str) -> str:
        return self.layout.by_role[field].name

    def array(self, field: str) -> tuple[int, ...]:
        return entries(self.values[self.layout.by_role[field].name])

    def given(self, field: str) -> int | None:
        """The value unchecked, or None if the user's struct lacks the field."""
        return self.array(field)[0] if field in self.layout.by_role else None

    def at_least(self, lowest: int, field: str, index: int | None = None) -> int:
        value = self.array(field)[index or 0]
        if value < lowest:
            name = self.name(field) if index is None else f"{self.name(field)}[{index}]"
            use = "the kernel divides by it" if value == 0 else "it is a length or a count"
            raise Refusal(Code.FIELD_MISMATCH, f"{name} is {value}, and {use}.", f"Make it at least {lowest}.")
        return value

    def count(self, field: str) -> int:
        return self.at_least(0, field)

    def divisor(self, field: str) -> int:
        return self.at_least(1, field)

    def restates(self, field: str, expected: Value, meaning: str) -> None:
        """Check a field that only repeats a fact. An array's entries past the expected ones are not read."""
        if field not in self.layout.by_role:
            return
        wanted = entries(expected)
        if (given := self.array(field)[: len(wanted)]) != wanted:
            shown = [list(each) if isinstance(expected, tuple) else each[0] for each in (given, wanted)]
            self.report(
                Code.FIELD_MISMATCH, f"{self.name(field)} is {shown[0]}, but {meaning} is {shown[1]}.", _OTHER_CASE
            )

    def computed(self, field: str, value: int, what: str) -> None:
        """Check a number that the kernel computes in this field's type."""
        member = self.layout.by_role[field]
        if value not in member.type.values:
            self.report(
                Code.FIELD_OVERFLOW,
                f"{what} is {value:,}, which does not fit {member.type}, the type of {member.name}.",
                _WIDEN if value > 0 else "Change the values so that it is not negative.",
            )

    def report(self, code: Code, message: str, help: str) -> None:
        if all(problem.code != code for problem in self.problems):
            self.problems.append(Finding(code, message, help))


Recipe = Callable[[Workload, Layout], Tiling]


@dataclass(frozen=True)
class Scheme:
    name: str
    summary: str
    # For `explain` and the docs: the kernel's loop and the recipes, in Markdown.
    manual: str
    # Case flags that the scheme plans well.
    example: str
    struct_name: str
    fields: tuple[SchemeField, ...]
    # The fields that the kernel computes offsets from; none where it always uses 64 bits.
    offset_fields: tuple[str, ...]
    # The broadcasts it takes, as `sweep` names them.
    patterns: tuple[str, ...]
    # None: DataCopyPad where the chip has it, else DataCopy.
    call: CopyCall | None
    # Raises a Refusal if the struct cannot describe the case, or the chip lacks a call that the case needs.
    admit: Callable[[Workload], None]
    contract: Callable[[Workload, Reader], Schedule]
    recipes: Mapping[str, Recipe]
    # Guesses the last field, which a unit-test string may leave out, from the others. None if it cannot.
    infer_last: Callable[[Reader], int | None] | None = None
    # The fields that hold a whole tensor's length.
    size_fields: tuple[str, ...] = ()
    # The fields that a host may fill in before it sees that the tensor is empty.
    setup_fields: tuple[str, ...] = ()
    # For a scheme that extends another: False where recipe best is sure to repeat that one's plan.
    has_own_plan: Callable[[Workload], bool] | None = None

    @property
    def takes_broadcasts(self) -> bool:
        return self.patterns != ("same",)

    def repeats_another(self, work: Workload) -> bool:
        return self.has_own_plan is not None and not self.has_own_plan(work)

    def asks_for_no_work(self, struct: Reader) -> bool:
        """For an empty tensor, the kernel is then taken to return at once."""
        return not any(any(struct.array(field)) for field in struct.layout.by_role if field not in self.setup_fields)

    def offset_field(self, layout: Layout) -> str | None:
        """The field whose type offsets must fit. A kernel may use the type of any such field, so take the narrowest."""
        return min(self.offset_fields, key=layout.limit, default=None)


def check_support(scheme: Scheme, work: Workload) -> None:
    chip = work.chip
    if work.chip_lacks:
        raise Refusal(
            Code.UNSUPPORTED,
            f"{chip.name} {work.chip_lacks}.",
            "Use another dtype or chip. If your kernel computes this in another way, describe it with op custom and "
            "scratch.",
        )
    first, has_spare_tile = work.inputs[0], any(each.element_bytes for each in work.scratch)
    if work.in_place and work.op != "custom" and work.out.dtype.bytes > first.dtype.bytes and not has_spare_tile:
        raise Refusal(
            Code.IN_PLACE_OVERLAP,
            f"A cast in place from {first.dtype} to {work.out.dtype} overwrites elements before it reads them.",
            "Leave out in_place, or cast through a scratch buffer of one tile.",
        )
    if scheme.call and not scheme.call.whole_blocks and work.widest_bytes > chip.arch.copy_pad_bytes:
        detail = f" for {8 * work.widest_bytes}-bit types" if chip.arch.copy_pad_bytes else ""
        raise Refusal(
            Code.UNSUPPORTED,
            f"{scheme.name} copies with DataCopyPad, which {chip.name} lacks{detail}.",
            "Use a scheme that copies with DataCopy: former-tail or big-small, or strided on whole blocks.",
        )


def run_contract(scheme: Scheme, work: Workload, struct: Reader) -> Schedule | None:
    """What the kernel does with these values, or None if it cannot run at all. Faults go to `struct.problems`."""
    _check_members(struct)
    if not 1 <= struct.block_dim <= MAX_CORES:
        struct.report(
            Code.BLOCK_DIM, f"The block dim is {struct.block_dim:,}.", f"Use a block dim from 1 to {MAX_CORES:,}."
        )
        return None
    if not work.out.size and scheme.asks_for_no_work(struct):
        return None
    try:
        schedule = scheme.contract(work, struct)
    except Refusal as refusal:
        struct.report(refusal.finding.code, refusal.finding.message, refusal.finding.help)
        return None
    if offset_field := scheme.offset_field(struct.layout):
        for _, nest in schedule.nests:
            for offset in (nest.store.terms[0].base, nest.store.offset_at(nest.last_indices)):
                struct.computed(offset_field, offset, "A step's offset")
    return schedule


def _check_members(struct: Reader) -> None:
    for member, allowed in struct.layout.members_with_ranges:
        value = struct.values[member.name]
        if allowed and (
            not all(map(allowed.__contains__, value)) if isinstance(value, tuple) else value not in allowed
        ):
            number = next(each for each in entries(value) if each not in allowed)
            struct.report(
                Code.FIELD_OVERFLOW,
                f"{member.name} is {number:,}, but {member.type} holds {allowed[0]:,} to {allowed[-1]:,}.",
                _WIDEN if number > 0 else "Give a value that the type holds.",
            )
        if member.role is None and not member.is_free and str(value) != str(member.constant):
            struct.report(
                Code.FIELD_MISMATCH,
                f"{member.name} is {value}, but the struct declares it as the constant {member.constant}.",
                _OTHER_CASE,
            )
