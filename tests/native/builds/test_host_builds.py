"""What makes a host's build quick changes no result."""

from tests.native.host.support import needs_compiler, write
from tilecalc.native.builds.host_build import HostBuild
from tilecalc.native.source.folder import find_operator

pytestmark = needs_compiler

DEFINITION = "struct One : ops::OpDef { using OpDef::OpDef; };\nOP_ADD(One);\n"


def host_of(folder, text):
    write(folder, {"op_host/one.cpp": DEFINITION + text, "op_kernel/one.cpp": "__global__ void one() {}"})
    operator = find_operator(folder)
    build = HostBuild(operator)
    build.add(operator.host_sources)
    return build, operator.host_sources[0]


def test_a_host_may_call_a_special_function(tmp_path):
    build, _ = host_of(tmp_path, "double window(double x) { return std::cyl_bessel_i(0.0, x); }")
    assert b"cyl_bessel_i" in build.library().read_bytes()


def test_a_struct_is_never_read_from_source_that_changed_after_the_build(tmp_path):
    def members(build, source):
        return [(name, offset) for each in build.structs(source, "Data") for name, offset, _ in each.members]

    before = host_of(tmp_path, "struct Data { int32_t a, b; } data;")
    after = host_of(tmp_path, "struct Data { int32_t b, a; } data;")
    assert members(*before) == []
    assert members(*after) == [("b", 0), ("a", 4)]
