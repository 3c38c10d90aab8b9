"""A made-up operator, and a way to read the files that a test puts in its folder."""

import pytest

from tilecalc.native.source.definition import Attribute, Definition, DtypeRow, Port
from tilecalc.spec.chips import CHIPS
from tilecalc.suites.shipped.folder import shipped_cases


def _definition(name, inputs, outputs, attributes=(), rows=("float32", "float16")):
    """A port is NAME, with ? if optional, * for a list, ! if the host reads it, and :DTYPE if it has only that one."""

    def port(text):
        presence = "optional" if "?" in text else "dynamic" if "*" in text else "required"
        return Port(text.partition(":")[0].strip("?*!"), presence, value_dependent="!" in text)

    def dtypes(ports, row):
        return tuple(each.partition(":")[2] or row for each in ports.split())

    return Definition(
        name,
        tuple(map(port, inputs.split())),
        tuple(map(port, outputs.split())),
        tuple(Attribute(name, kind, False, default) for name, kind, default in attributes),
        tuple(DtypeRow(dtypes(inputs, row), dtypes(outputs, row), (), ()) for row in rows),
    )


class Folder:
    define = staticmethod(_definition)

    def __init__(self, path):
        self.path = path
        attributes = [("axis", "int", 0), ("epsilon", "float", 1e-6), ("mode", "string", "sum")]
        self.definition = _definition("PickRows", "x indices:int32 bias?", "y", attributes)

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def cases(self):
        return shipped_cases(self.path, self.definition, CHIPS["Ascend910B1"])

    def shown(self):
        return [
            " ".join(
                [
                    *map(str, keys["inputs"]),
                    "->",
                    *map(str, keys["results"]),
                    *(f"{name}={text}" for name, text in keys["attrs"].items()),
                    *(f"{name}@{values}" for name, values in keys["data"].items()),
                ]
            )
            for keys in (case.keys for case in self.cases())
        ]


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)
