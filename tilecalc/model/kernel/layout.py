"""A tiling struct as C lays it out, and its values as bytes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from math import copysign, inf
from typing import Any, NamedTuple

from tilecalc.errors import InputError, counted, quoted, suggestion
from tilecalc.rules.arith import round_up
from tilecalc.spec.dtypes import DType
from tilecalc.spec.structs import FieldSpec, StructSpec
from tilecalc.spec.tilings import GivenTiling, Value
from tilecalc.spec.type_layouts import StructMember, TypeLayout, array

WORD_BYTES = 8
_OTHER_STRUCT = "Check the scheme; if your struct's fields or types differ, give struct or field_type."


class SchemeField(NamedTuple):
    name: str
    type: DType
    meaning: str
    # 0 for a plain integer.
    array_length: int = 0
    # The kernel's loop does not need it, so a user's struct may lack it.
    optional: bool = False


class Member(NamedTuple):
    """A field of the struct that the kernel really receives."""

    name: str
    # The scheme's name for it, or None for an extra field.
    role: str | None
    type: DType
    array_length: int
    constant: int | float
    offset_bytes: int
    # An extra field that may have any value. Plans give it `constant`, which is 0.
    is_free: bool = False

    @property
    def default(self) -> Value:
        return (0,) * self.array_length if self.array_length else self.constant

    @property
    def type_layout(self) -> TypeLayout:
        one = TypeLayout(self.type.bytes, self.type.name)
        return array(one, self.array_length) if self.array_length else one

    @property
    def end_bytes(self) -> int:
        return self.offset_bytes + self.type.bytes * (self.array_length or 1)


def entries(value: Value) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


class Layout:
    """Values are tables keyed by the members' own names, in struct order."""

    def __init__(self, name: str, members: Sequence[Member]) -> None:
        self.name = name
        self.members = tuple(members)
        self.by_role = {member.role: member for member in members if member.role}
        # What each member can hold; None for a float.
        self.members_with_ranges = [(each, each.type.values if each.type.is_integer else None) for each in members]
        self._limits = {role: member.type.values.stop - 1 for role, member in self.by_role.items()}
        self.value_count = sum(member.array_length or 1 for member in members)
        self.size_bytes = round_up(members[-1].end_bytes, max(member.type.bytes for member in members))
        placed = tuple(StructMember(each.name, each.offset_bytes, each.type_layout) for each in members)
        self._type_layout = TypeLayout(self.size_bytes, members=placed, name=name)

    def limit(self, role: str) -> int:
        return self._limits[role]

    def holds(self, values: Mapping[str, Value]) -> bool:
        """Whether each of the scheme's values fits its field's type."""
        return all(number in m.type.values for m in self.by_role.values() for number in entries(values[m.name]))

    def from_roles(self, by_role: Mapping[str, Value]) -> dict[str, Value]:
        """A recipe's values under the struct's own names. What it leaves out is 0."""
        return {
            member.name: _filled(member, by_role[member.role])
            if member.role and member.role in by_role
            else member.default
            for member in self.members
        }

    def from_given(self, given: GivenTiling) -> dict[str, Value]:
        if isinstance(given, dict):
            return {member.name: member.default for member in self.members} | self.checked_table(given)
        if len(given) != self.value_count:
            names = " ".join(f"{m.name}[{m.array_length}]" if m.array_length else m.name for m in self.members)
            raise InputError(
                f"got {counted(len(given), 'value')}, but {self.name} has {self.value_count}: {names}.", key="tiling"
            )
        rest: Iterator[Any] = iter(given)
        return self.checked_table({m.name: tuple(islice(rest, m.array_length)) or next(rest) for m in self.members})

    def checked_table(self, given: Mapping[str, Value]) -> dict[str, Value]:
        """Some of the fields, with short arrays filled up with zeros."""
        members = {member.name: member for member in self.members}
        problems = []
        for name, value in given.items():
            member = members.get(name)
            if member is None:
                hint = suggestion(name, members) or f" Its fields are {', '.join(members)}."
                problems.append(f"{self.name} has no field {quoted(name)}.{hint}")
            elif not member.array_length and isinstance(value, tuple):
                problems.append(f"{name} takes one number, not a list.")
            elif member.type.is_integer and (
                parts := [each for each in entries(value) if each % 1 or _is_inexact(each)]
            ):
                problems.append(f"{name} is an integer field, and {parts[0]} is not an exact whole number.")
            elif member.array_length and len(entries(value)) > member.array_length:
                problems.append(f"{name} takes at most {member.array_length} numbers, not {len(entries(value))}.")
        if problems:
            raise InputError(*problems, key="tiling")
        return {name: _filled(members[name], value) for name, value in given.items()}

    def pack(self, values: Mapping[str, Value]) -> bytes:
        """The struct's bytes. A value that does not fit wraps, as it would in C."""
        return self._type_layout.encode({member.name: _fitted(member, values[member.name]) for member in self.members})

    def unpack(self, packed: bytes) -> dict[str, Value]:
        # The macro form rounds the size up to a word.
        sizes = sorted({self.size_bytes, round_up(self.size_bytes, WORD_BYTES)})
        if len(packed) not in sizes:
            wanted = " or ".join(map(str, sizes))
            raise InputError(f"got {len(packed):,} B, but {self.name} has {wanted} B. {_OTHER_STRUCT}", key="tiling")
        fields = self._type_layout.decode(packed)
        return self.from_given({name: tuple(each) if isinstance(each, list) else each for name, each in fields.items()})

    def to_words(self, values: Mapping[str, Value]) -> list[int]:
        """The struct as host unit tests print it: whole signed 64-bit words only."""
        packed = self.pack(values)
        starts = range(0, len(packed) - WORD_BYTES + 1, WORD_BYTES)
        return [int.from_bytes(packed[start : start + WORD_BYTES], "little", signed=True) for start in starts]

    def from_words(self, words: Sequence[int]) -> tuple[dict[str, Value], list[Member]]:
        """The values in a unit-test string, and the members that lie past its last word."""
        # Tests print whole words of 64 or of 32 bits, and the macro form first pads the struct to 64.
        sizes = (self.size_bytes, round_up(self.size_bytes, WORD_BYTES))
        width = next((each for each in (WORD_BYTES, 4) if len(words) in [size // each for size in sizes]), 0)
        if not width or not all(-(2 ** (8 * width - 1)) <= word < 2 ** (8 * width) for word in words):
            got, wanted = counted(len(words), "word"), f"{sizes[0] // WORD_BYTES} of 64 bits, or {sizes[0] // 4} of 32"
            raise InputError(f"got {got}, but {self.name} has {wanted}. {_OTHER_STRUCT}", key="tiling_ut")
        packed = b"".join((word % 2 ** (8 * width)).to_bytes(width, "little") for word in words)
        unprinted = [member for member in self.members if member.end_bytes > len(packed)]
        return self.unpack(packed.ljust(self.size_bytes, b"\0")), unprinted


def _filled(member: Member, value: Value) -> Value:
    if not member.array_length:
        return _stored(value[0] if isinstance(value, tuple) else value, member.type)
    numbers = entries(value)
    return (*map(int, numbers), *[0] * (member.array_length - len(numbers)))


def _is_inexact(number: int | float) -> bool:
    return isinstance(number, float) and abs(number) > 2**53


def _fitted(member: Member, value: Value) -> Value:
    if not member.type.is_integer:
        return _filled(member, value)
    numbers = tuple(member.type.wrapped(int(number)) for number in entries(value))
    return numbers if member.array_length else numbers[0]


def _stored(number: int | float, dtype: DType) -> int | float:
    """A float as the field rounds it. An integer keeps its value, so that one which does not fit is found."""
    if dtype.is_integer:
        return int(number)
    exact = _rounded(number, dtype)
    # The fewest digits that give the same bits: 0.1, not 0.10000000149.
    shortened = (float(f"{exact:.{digits}g}") for digits in range(1, 18))
    return next((each for each in shortened if _rounded(each, dtype) == exact), exact)


def _rounded(number: int | float, dtype: DType) -> float:
    field = TypeLayout(dtype.bytes, dtype.name)
    try:
        return float(field.decode(field.encode(number)))
    except InputError:
        return copysign(inf, number)


@lru_cache(maxsize=256)
def lay_out(name: str, fields: tuple[SchemeField, ...], struct: StructSpec | None, forced_type: DType | None) -> Layout:
    """The scheme's fields under the user's own names, order and types."""
    by_name = {field.name: field for field in fields}
    usual_type = struct.type if struct else None
    if struct and struct.fields is not None:
        _check_own_fields(name, by_name, struct.fields)
    usual = [FieldSpec.model_construct(name=field.name) for field in fields]
    members = []
    end_bytes = 0
    for own in usual if struct is None or struct.fields is None else struct.fields:
        if own.name == name:
            raise InputError(f"{name} names both the struct and a field, which C++ forbids. Rename one.", key="struct")
        if own.is_extra:
            member = _extra_member(own, own.type or usual_type or forced_type or fields[0].type)
        else:
            field = by_name[own.field or own.name]
            member_type = forced_type or own.type or usual_type or field.type
            member = Member(own.name, field.name, member_type, field.array_length, 0, 0)
        members.append(member._replace(offset_bytes=round_up(end_bytes, member.type.bytes)))
        end_bytes = members[-1].end_bytes
    return Layout(name, members)


def _extra_member(own: FieldSpec, dtype: DType) -> Member:
    if own.value is None or isinstance(own.value, str):
        return Member(own.name, None, dtype, 0, _stored(0, dtype), 0, is_free=True)
    if dtype.is_integer and (isinstance(own.value, float) or own.value not in dtype.values):
        raise InputError(f"the value {own.value} of {own.name} does not fit {dtype}. Widen its type.", key="struct")
    return Member(own.name, None, dtype, 0, _stored(own.value, dtype), 0)


def _check_own_fields(name: str, by_name: dict[str, SchemeField], own_fields: Sequence[FieldSpec]) -> None:
    names = [own.name for own in own_fields]
    roles = [own.field or own.name for own in own_fields if not own.is_extra]
    repeated = dict.fromkeys(word for words in (names, roles) for word in words if words.count(word) > 1)
    problems = [f"{quoted(word)} appears twice in {name}. Keep one." for word in repeated]
    problems += [
        f"the scheme has no field {quoted(role)}.{suggestion(role, by_name)} Give the scheme's name for it "
        "as field, a constant as value, or value any."
        for role in roles
        if role not in by_name
    ]
    if missing := [field.name for field in by_name.values() if not field.optional and field.name not in roles]:
        problems.append(f"the kernel's loop needs {', '.join(missing)}. Add each, under any name.")
    if problems:
        raise InputError(*problems, key="struct")
