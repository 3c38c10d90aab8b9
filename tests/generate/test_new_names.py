"""`new` takes no name that would break the build. Every name in the headers is tried."""

import re
from contextlib import suppress

import pytest

from tests.native.host.support import needs_compiler
from tilecalc.errors import InputError
from tilecalc.generate.project.names import operator_name
from tilecalc.native.builds.compiler import compiler, run_tool
from tilecalc.native.builds.user_flags import target_flags
from tilecalc.native.paths import INCLUDE
from tilecalc.rules.target import DEFAULT_TARGET

HOST = """namespace ops {{ class {0} : public OpDef {{ public: explicit {0}(const char* name) : OpDef(name) {{
    this->Input("x").ParamType(REQUIRED); this->Output("y"); this->SetInferShape(nullptr); this->AICore(); }} }}; }}
"""
KERNEL = 'extern "C" __global__ __aicore__ void {0}(GM_ADDR, GM_ADDR) {{}}\n'


@needs_compiler
@pytest.mark.slow
@pytest.mark.parametrize(
    ("headers", "field", "use"),
    [(("host/core.h", "host/log.h", "host/system_log.h"), "type", HOST), (("tiling_data.h",), "stem", KERNEL)],
    ids=["host", "kernel"],
)
def test_every_name_that_is_accepted_compiles(tmp_path, headers, field, use):
    source, opening = tmp_path / "names.cpp", "".join(f'#include "tilecalc/{each}"\n' for each in headers)
    source.write_text(opening)
    command = [*compiler().command, "-std=gnu++17", "-w", f"-I{INCLUDE}", *target_flags(DEFAULT_TARGET), str(source)]
    run_tool([*command, "-E", "-dD", "-o", str(tmp_path / "names.txt")])
    words, names = set(re.findall(r"\b[A-Za-z]\w*", (tmp_path / "names.txt").read_text())), set()
    for word in words:
        with suppress(InputError):
            names.add(getattr(operator_name(word), field))
    assert len(names & words) > 100
    source.write_text(opening + "".join(map(use.format, sorted(names & words))))
    run_tool([*command, "-fsyntax-only"])


@pytest.mark.parametrize("name", ["ELU", "SIGMOID", "EQUAL", "Shape", "PRelu"])
def test_a_name_that_only_looks_like_a_macro_is_accepted(name):
    assert operator_name(name).type == name
