"""A tiling struct as C lays it out, and its values as bytes."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from tilecalc.errors import InputError, counted, quoted, suggestion
from tilecalc.rules.arith import round_up
from tilecalc.spec.dtypes import DType
from tilecalc.spec.structs import FieldSpec, StructSpec
from tilecalc.spec.tilings import GivenTiling, Value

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
    """A field of the struct that ships."""

    name: str
    # The scheme's name for it, or None for an extra constant.
    role: str | None
    type: DType
    array_length: int
    constant: int
    offset_bytes: int

    @property
    def default(self) -> Value:
        return (0,) * self.array_length if self.array_length else self.constant


def entries(value: Value) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else (value,)


class Layout:
    """Values are tables keyed by the members' own names, in struct order."""

    def __init__(self, name: str, members: Sequence[Member]) -> None:
        self.name = name
        self.members = tuple(members)
        self.by_role = {member.role: member for member in members if member.role}
        self.value_count = sum(member.array_length or 1 for member in members)
        last = members[-1]
        end_bytes = last.offset_bytes + last.type.bytes * (last.array_length or 1)
        self.size_bytes = round_up(end_bytes, max(member.type.bytes for member in members))

    def limit(self, role: str) -> int:
        return self.by_role[role].type.values.stop - 1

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
        rest = iter(given)
        return {
            member.name: tuple(next(rest) for _ in range(member.array_length)) if member.array_length else next(rest)
            for member in self.members
        }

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
            elif member.array_length and len(entries(value)) > member.array_length:
                problems.append(f"{name} takes at most {member.array_length} numbers, not {len(entries(value))}.")
        if problems:
            raise InputError(*problems, key="tiling")
        return {name: _filled(members[name], value) for name, value in given.items()}

    def _slots(self) -> Iterator[tuple[Member, slice]]:
        for member in self.members:
            for index in range(member.array_length or 1):
                start = member.offset_bytes + index * member.type.bytes
                yield member, slice(start, start + member.type.bytes)

    def pack(self, values: Mapping[str, Value]) -> bytes:
        """The struct's bytes. A value that does not fit wraps, as it would in C."""
        packed = bytearray(self.size_bytes)
        numbers = (number for member in self.members for number in entries(values[member.name]))
        for (member, place), number in zip(self._slots(), numbers, strict=True):
            packed[place] = (number % (1 << 8 * member.type.bytes)).to_bytes(member.type.bytes, "little")
        return bytes(packed)

    def unpack(self, packed: bytes) -> dict[str, Value]:
        # The macro form rounds the size up to a word.
        sizes = sorted({self.size_bytes, round_up(self.size_bytes, WORD_BYTES)})
        if len(packed) not in sizes:
            wanted = " or ".join(map(str, sizes))
            raise InputError(f"got {len(packed):,} B, but {self.name} has {wanted} B. {_OTHER_STRUCT}", key="tiling")
        return self.from_given(
            tuple(int.from_bytes(packed[at], "little", signed=m.type.kind == "int") for m, at in self._slots())
        )

    def to_words(self, values: Mapping[str, Value]) -> list[int]:
        """The struct as host unit tests print it: whole signed 64-bit words only."""
        packed = self.pack(values)
        starts = range(0, len(packed) - WORD_BYTES + 1, WORD_BYTES)
        return [int.from_bytes(packed[start : start + WORD_BYTES], "little", signed=True) for start in starts]

    def from_words(self, words: Sequence[int]) -> tuple[dict[str, Value], list[Member]]:
        """The values in a unit-test string, and the members that lie past its last word."""
        printed_words = self.size_bytes // WORD_BYTES
        packed = b"".join((word % 2**64).to_bytes(WORD_BYTES, "little") for word in words)
        if len(words) != printed_words and len(packed) != round_up(self.size_bytes, WORD_BYTES):
            got = counted(len(words), "word")
            raise InputError(f"got {got}, but {self.name} has {printed_words}. {_OTHER_STRUCT}", key="tiling_ut")
        unprinted = dict.fromkeys(member for member, place in self._slots() if place.stop > len(packed))
        return self.unpack(packed.ljust(self.size_bytes, b"\0")), list(unprinted)


def _filled(member: Member, value: Value) -> Value:
    if not member.array_length:
        return value
    return entries(value) + (0,) * (member.array_length - len(entries(value)))


@lru_cache(maxsize=256)
def lay_out(name: str, fields: tuple[SchemeField, ...], struct: StructSpec | None, forced_type: DType | None) -> Layout:
    """The scheme's fields under the user's own names, order and types."""
    by_name = {field.name: field for field in fields}
    usual_type = struct.type if struct else None
    if struct and struct.fields is not None:
        _check_own_fields(name, by_name, struct.fields)
        wanted = [(own.name, own.field or own.name, own.type or usual_type, own.value) for own in struct.fields]
    else:
        wanted = [(field.name, field.name, usual_type, None) for field in fields]
    members = []
    end_bytes = 0
    for own_name, role, own_type, constant in wanted:
        if constant is None:
            member_type, array_length = forced_type or own_type or by_name[role].type, by_name[role].array_length
        else:
            member_type, array_length = own_type or forced_type or fields[0].type, 0
            if constant not in member_type.values:
                raise InputError(
                    f"the value {constant} of {own_name} does not fit {member_type}. Widen its type.", key="struct"
                )
        if own_name == name:
            raise InputError(f"{name} names both the struct and a field, which C++ forbids. Rename one.", key="struct")
        offset_bytes = round_up(end_bytes, member_type.bytes)
        members.append(
            Member(own_name, role if constant is None else None, member_type, array_length, constant or 0, offset_bytes)
        )
        end_bytes = offset_bytes + member_type.bytes * (array_length or 1)
    return Layout(name, members)


def _check_own_fields(name: str, by_name: dict[str, SchemeField], own_fields: Sequence[FieldSpec]) -> None:
    names = [own.name for own in own_fields]
    roles = [own.field or own.name for own in own_fields if own.value is None]
    repeated = dict.fromkeys(word for words in (names, roles) for word in words if words.count(word) > 1)
    problems = [f"{quoted(word)} stands twice in {name}. Keep one." for word in repeated]
    problems += [
        f"the scheme has no field {quoted(role)}.{suggestion(role, by_name)} Give the scheme's name for it "
        "as field, or a constant as value."
        for role in roles
        if role not in by_name
    ]
    if missing := [field.name for field in by_name.values() if not field.optional and field.name not in roles]:
        problems.append(f"the kernel's loop needs {', '.join(missing)}. Add each, under any name.")
    if problems:
        raise InputError(*problems, key="struct")
