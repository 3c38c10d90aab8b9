"""What every input model shares: frozen, strict about keys, and errors as plain sentences."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, GetJsonSchemaHandler, ValidationError
from pydantic_core import CoreSchema, core_schema

from tilecalc.errors import InputError, Problem, quoted, suggestion
from tilecalc.spec.entries import named_entries
from tilecalc.spec.tensors import NAME

_Value = TypeVar("_Value")


class InputModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class WithInouts(InputModel):
    """Its keys `inputs` and `inouts` become one list, `inputs`, in the order in which they are given."""

    def __init__(self, /, **keys: Any) -> None:
        super().__init__(**keys)
        if inouts := self.__dict__["inouts"]:
            given = {"inputs": self.__dict__["inputs"], "inouts": [each._replace(is_inout=True) for each in inouts]}
            self.__dict__.update(inputs=tuple(each for key in keys for each in given.get(key, ())), inouts=())


class Parsed:
    """Annotates a field that one of our own parsers reads, with the JSON Schema of what that parser takes."""

    def __init__(self, parse: Callable[[Any], object], json_schema: dict[str, Any]) -> None:
        self.parse = parse
        self.json_schema = json_schema

    def __get_pydantic_core_schema__(self, _source: Any, _handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.parse)

    def __get_pydantic_json_schema__(self, _schema: CoreSchema, _handler: GetJsonSchemaHandler) -> dict[str, Any]:
        return dict(self.json_schema)


def one_of(*choices: str) -> Parsed:
    def parse(value: object) -> str:
        return parse_choice(value, choices)

    return Parsed(parse, {"enum": list(choices)})


def parse_choice(value: object, choices: tuple[str, ...]) -> str:
    word = value.strip().lower().replace("_", "-") if isinstance(value, str) else None
    if word not in choices:
        raise ValueError(f"{quoted(value)} is not one of {', '.join(choices)}.{suggestion(word, choices)}")
    return word


def problems_of(
    error: ValidationError,
    known_keys: list[str],
    keys_within: Mapping[str, list[str]] | None = None,
    homes: Mapping[str, str] | None = None,
) -> list[Problem]:
    """`keys_within` has the keys of inner tables, by their name. `homes` says where a misplaced key belongs."""
    problems = []
    for detail in error.errors(include_url=False):
        path, kind = detail["loc"], detail["type"]
        if kind == "invalid_key":
            problems.append(Problem(f"a key should be text, not {quoted(detail['input'])}.", path[:-1]))
        elif kind == "extra_forbidden":
            *tables, name = (part for part in path if isinstance(part, str))
            choices = (keys_within or {}).get(tables[-1], known_keys) if tables else known_keys
            home = (homes or {}).get(name)
            text = f"unknown key here. It belongs in {home}." if home else f"unknown key.{suggestion(name, choices)}"
            problems.append(Problem(text, path))
        elif kind == "value_error":
            cause = detail["ctx"]["error"]
            inner = cause.records if isinstance(cause, InputError) else (Problem(str(cause)),)
            problems += [problem.under(*path) for problem in inner]
        elif kind == "missing":
            problems.append(Problem("is missing.", path))
        elif kind in ("model_type", "dict_type"):
            problems.append(Problem(f"should be a table, not {quoted(detail['input'])}.", path))
        else:
            wanted = detail["msg"].removeprefix("Input ").replace("tuple", "list").replace("Tuple", "list")
            problems.append(Problem(f"{wanted} (got {quoted(detail['input'])}).", path))
    return problems


def by_name(parse: Callable[[object], _Value], example: str) -> Parsed:
    """A table by name, which may also be written as a list of NAME=VALUE."""

    def parse_table(value: object) -> dict[str, _Value]:
        table: dict[str, _Value] = {}
        for name, given in named_entries(value, example):
            if not isinstance(name, str) or not NAME.fullmatch(name):
                raise ValueError(f"{quoted(name)} is not a name. Write it like {example}.")
            if name in table:
                raise ValueError(f"{name} is given twice.")
            table[name] = parse(given)
        return table

    return Parsed(parse_table, {"type": ["object", "array"]})
