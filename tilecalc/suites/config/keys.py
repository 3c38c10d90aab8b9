"""The keys that a config has beyond those of a case, and the JSON Schema of a whole config."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from tilecalc.errors import InputError, quoted, suggestion
from tilecalc.limits import MAX_CASES
from tilecalc.results.codes import CODES, Code
from tilecalc.results.findings import FORMAT_VERSION
from tilecalc.spec.case import Case
from tilecalc.spec.formula_case import FormulaKeys
from tilecalc.spec.launch import Launch
from tilecalc.spec.model import InputModel, Parsed
from tilecalc.spec.numbers import parse_integer, parse_size, within
from tilecalc.spec.tilings import Value, parse_tiling

# These say that the check itself went wrong, so no config may accept them.
_NEVER_EXPECTED = (Code.EXPECTATION, Code.STALE_FILE, Code.HOST_FAILED, Code.INTERNAL_ERROR)
_EXPECTABLE = [code for code in CODES if code not in _NEVER_EXPECTED]
_IGNORABLE = [code for code, facts in CODES.items() if facts.severity != "error"]


class CaseKeys(Case):
    """Some of a case's keys, each valid by itself: defaults, flags, or one value of a matrix."""

    @model_validator(mode="after")
    def _keys_agree(self) -> "CaseKeys":
        return self


def _codes(allowed: list[str], refusal: str) -> Parsed:
    def parse(value: object) -> frozenset[str]:
        words = value if isinstance(value, list) else [value]
        codes = [word.strip().lower().replace("_", "-") if isinstance(word, str) else quoted(word) for word in words]
        problems = [
            f"{code} {refusal}" if code in CODES else f"{quoted(code)} is not a finding.{suggestion(code, CODES)}"
            for code in [code for code in dict.fromkeys(codes) if code not in allowed][: len(CODES)]
        ]
        if problems:
            raise InputError(*problems)
        return frozenset(codes)

    return Parsed(parse, {"anyOf": [{"type": "array", "items": {"enum": allowed}}, {"enum": allowed}]})


def _parse_some_fields(value: object) -> dict[str, Value]:
    fields = parse_tiling(value)
    if not isinstance(fields, dict):
        raise ValueError(f"{quoted(value)} should name its fields, like {{ tileNum = 1 }}.")
    return fields


_Count = Annotated[int, Parsed(lambda value: within(parse_integer(value), 0, 2**64), {"type": "integer", "minimum": 0})]
_Size = Annotated[int, Parsed(lambda value: within(parse_size(value), 0, 2**64), {"type": ["integer", "string"]})]


class Expect(InputModel):
    """What must hold for the plan, besides being correct."""

    max_copies: _Count | None = Field(
        None, description="The maximum number of copy calls (loads plus stores) of all cores."
    )
    max_ub: _Size | None = Field(None, description="The maximum UB size that any core uses.")
    block_dim: _Count | None = Field(None, description="The exact block dim.")
    tiling: Annotated[dict[str, Value], Parsed(_parse_some_fields, {"type": ["object", "string"]})] | None = Field(
        None, description="The exact values of some fields."
    )
    findings: Annotated[frozenset[str], _codes(_EXPECTABLE, "always fails a case, so it cannot be expected.")] = Field(
        frozenset(), description="Findings that must occur, and then do not fail the case."
    )


class SharedKeys(InputModel):
    """What both a case and the defaults may have."""

    matrix: dict[str, Any] = Field({}, description="Lists of values for case keys: one case per combination.")
    expect: Expect = Field(default_factory=Expect)
    ignore: Annotated[
        frozenset[str], _codes(_IGNORABLE, "is an error, and errors cannot be ignored. List it in expect.findings.")
    ] = Field(frozenset(), description="Warnings and notes to leave out.")


class EntryKeys(SharedKeys):
    name: str | None = Field(None, description="The case's name in reports.")
    header: str | None = Field(None, description="A C header that must be current; `check --update` rewrites it.")


TOP_LEVEL_KEYS = {
    "$schema": {"type": "string", "description": "For editors; tilecalc does not read it."},
    "format_version": {"const": FORMAT_VERSION},
    "operator": {"type": "string", "description": "The OpDef that the cases are for. They then need --operator."},
    "defaults": {"$ref": "#/$defs/Defaults"},
    "cases": {"type": "array", "minItems": 1, "maxItems": MAX_CASES, "items": {"$ref": "#/$defs/Case"}},
}


def config_schema() -> dict[str, Any]:
    from pydantic.json_schema import GenerateJsonSchema, models_json_schema

    class Plain(GenerateJsonSchema):
        """No defaults, since a config's own defaults come first, and no titles that only repeat the key."""

        def default_schema(self, schema: Any) -> dict[str, Any]:
            return self.generate_inner(schema["schema"])

        def field_title_should_be_set(self, schema: Any) -> bool:
            return False

    def table(description: str, properties: dict[str, Any]) -> dict[str, Any]:
        return {"description": description, "type": "object", "properties": properties, "additionalProperties": False}

    models = models_json_schema([(Case, "validation"), (EntryKeys, "validation")], schema_generator=Plain)[1]["$defs"]
    case_keys, entry_keys = (models.pop(name)["properties"] for name in ("Case", "EntryKeys"))
    launch_keys = Launch.model_json_schema(schema_generator=Plain)["properties"]
    case_keys |= {
        key: launch_keys[key] for key in ("inouts", "results", "attrs", "data", "rtol", "atol", "timeout", "auto_sync")
    }
    case_keys["formula"] = FormulaKeys.model_json_schema(schema_generator=Plain)["properties"]["formula"]
    axes = {key: {"type": "array", "minItems": 1, "items": schema} for key, schema in case_keys.items()}
    models["Matrix"] = table(entry_keys["matrix"]["description"], axes)
    entry_keys["matrix"] = {"$ref": "#/$defs/Matrix"}
    shared_keys = {key: entry_keys[key] for key in SharedKeys.model_fields}
    models["Defaults"] = table("Keys for every case that does not set them.", case_keys | shared_keys)
    models["Case"] = table("An operator, a chip, how to tile it, and what to expect.", case_keys | entry_keys)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "tilecalc config",
        **table("Cases for `tilecalc check`.", TOP_LEVEL_KEYS),
        "required": ["cases"],
        "$defs": models,
    }
