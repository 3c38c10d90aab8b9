"""The user's own spelling of a scheme's struct."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from tilecalc.errors import quoted
from tilecalc.limits import MAX_STRUCT_FIELDS
from tilecalc.spec.dtypes import DType, find_dtype
from tilecalc.spec.identifiers import parse_global_identifier, parse_identifier
from tilecalc.spec.model import InputModel, Parsed
from tilecalc.spec.numbers import json_number, parse_number


def parse_field_type(value: object) -> DType:
    dtype = find_dtype(value)
    if dtype is None or not dtype.is_integer:
        raise ValueError(f"{quoted(value)} is not an integer type. Use int8 to int64, or uint8 to uint64.")
    return dtype


def _parse_own_type(value: object) -> DType:
    dtype = find_dtype(value)
    if dtype is None or not (dtype.is_integer or dtype.name in ("float32", "float64")):
        raise ValueError(
            f"{quoted(value)} is not an integer type, float or double. Use int8 to int64, or uint8 to uint64."
        )
    return dtype


def _parse_extra_value(value: object) -> int | float | Literal["any"]:
    return "any" if isinstance(value, str) and value.strip().lower() == "any" else parse_number(value)


_NAME_SCHEMA = {"type": "string", "pattern": "^[A-Za-z_][A-Za-z0-9_]*$"}
FieldName = Annotated[str, Parsed(parse_identifier, _NAME_SCHEMA)]
StructName = Annotated[str, Parsed(parse_global_identifier, _NAME_SCHEMA)]
FieldType = Annotated[DType, Parsed(parse_field_type, {"type": "string", "examples": ["uint32", "int64"]})]


class FieldSpec(InputModel):
    """One field of the struct. The short form is the text NAME or NAME:TYPE."""

    name: FieldName = Field(description="The field's name in your struct.")
    field: str | None = Field(None, description="The scheme's name for it, if that differs.")
    type: Annotated[DType, Parsed(_parse_own_type, {"type": "string"})] | None = Field(
        None, description="Its integer type. An extra field may also be a float or a double."
    )
    value: (
        Annotated[int | float | Literal["any"], Parsed(_parse_extra_value, {"type": ["number", "string"]})] | None
    ) = Field(
        None,
        description="Makes it an extra field: one that always has this value, or with any, one that is not judged.",
    )

    @property
    def is_extra(self) -> bool:
        """The scheme's own fields are all integers, so a float needs no `value` to be extra."""
        return self.value is not None or (self.type is not None and self.type.kind == "float")

    @model_validator(mode="after")
    def _is_one_kind(self) -> "FieldSpec":
        if self.field is not None and self.value is not None:
            raise ValueError(f"{self.name} has both field and value. A field is either the scheme's or a constant.")
        if self.field is not None and self.is_extra:
            raise ValueError(f"{self.name} stands for {quoted(self.field)}, so it needs an integer type.")
        return self


def _long_form(value: object) -> object:
    if not isinstance(value, str):
        return value
    name, colon, type_name = value.partition(":")
    return {"name": name.strip(), "type": type_name if colon else None}


class StructSpec(InputModel):
    """Your struct: its name, and its fields in order."""

    name: StructName | None = Field(None, description="The struct's name in C.")
    type: FieldType | None = Field(None, description="The type of every field that names none.")
    fields: tuple[Annotated[FieldSpec, BeforeValidator(_long_form, str | FieldSpec)], ...] | None = Field(
        None, max_length=MAX_STRUCT_FIELDS, description="The fields in order; by default the scheme's."
    )

    def to_keys(self) -> dict[str, Any]:
        keys = _given(self)
        if self.fields is not None:
            keys["fields"] = [_given(field) for field in self.fields]
        return keys


def _given(model: InputModel) -> dict[str, Any]:
    return {
        key: value.name if isinstance(value, DType) else json_number(value) for key, value in model if value is not None
    }
