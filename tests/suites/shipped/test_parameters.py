"""Which port each parameter of an aclnn function is."""

import pytest

from tilecalc.native.source.definition import Definition, Port
from tilecalc.suites.shipped.parameters import Parameter, roles_of


@pytest.mark.parametrize(
    ("names", "ports"),
    [("gradOut self indices", "grad x argmax"), ("first self indices", "x grad argmax"), ("a b c", "x grad argmax")],
)
def test_names_of_like_meaning_overrule_the_order_only_in_pairs(names, ports):
    definition = Definition("Op", tuple(map(Port, ("x", "grad", "argmax"))), (Port("y"),), (), ())
    parameters = [Parameter(name, "tensor", False, None) for name in (*names.split(), "out")]
    assert [role.name for role in roles_of("Op", parameters, definition).roles] == [*ports.split(), "y"]
