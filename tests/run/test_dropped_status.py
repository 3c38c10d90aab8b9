"""A host that logs an error and returns success is blamed for what its kernel then does."""

from tests.operators.table import SHAPES_FOLDER
from tilecalc import run


def test_the_error_is_the_hosts():
    assert run(SHAPES_FOLDER, shape="4x200", dtype="fp32", attrs={"kind": "drops_status"}).ok
    report = run(SHAPES_FOLDER, shape="4x201", dtype="fp32", attrs={"kind": "drops_status"})
    [error] = [each for each in report.findings if each.severity == "error"]
    assert (error.code, error.file[-18:], error.related[0][-20:]) == (
        "host-failed",
        "op_host/shapes.cpp",
        "op_kernel/shapes.cpp",
    )
    assert 'logged the error "The rows are too long"' in error.message
