"""The user's own spelling of a scheme's struct."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, model_validator

from tilecalc.errors import quoted
from tilecalc.limits import MAX_STRUCT_FIELDS
from tilecalc.spec.dtypes import DType, find_dtype
from tilecalc.spec.identifiers import parse_global_identifier, parse_identifier
from tilecalc.spec.model import InputModel, Parsed
from tilecalc.spec.numbers import parse_integer


def parse_field_type(value: object) -> DType:
    dtype = find_dtype(value)
    if dtype is None or not dtype.is_integer:
        raise ValueError(f"{quoted(value)} is not an integer type. Use int8 to int64, or uint8 to uint64.")
    return dtype


_NAME_SCHEMA = {"type": "string", "pattern": "^[A-Za-z_][A-Za-z0-9_]*$"}
FieldName = Annotated[str, Parsed(parse_identifier, _NAME_SCHEMA)]
StructName = Annotated[str, Parsed(parse_global_identifier, _NAME_SCHEMA)]
FieldType = Annotated[DType, Parsed(parse_field_type, {"type": "string", "examples": ["uint32", "int64"]})]


class FieldSpec(InputModel):
    """One field of the struct. The short form is the text NAME or NAME:TYPE."""

    name: FieldName = Field(description="The field's name in your struct.")
    field: str | None = Field(None, description="The scheme's name for it, if that differs.")
    type: FieldType | None = Field(None, description="Its integer type.")
    value: Annotated[int, Parsed(parse_integer, {"type": "integer"})] | None = Field(
        None, description="Makes it an extra field that always has this value."
    )

    @model_validator(mode="after")
    def _is_one_kind(self) -> "FieldSpec":
        if self.field is not None and self.value is not None:
            raise ValueError(f"{self.name} has both field and value. A field is either the scheme's or a constant.")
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
    return {key: value.name if isinstance(value, DType) else value for key, value in model if value is not None}
