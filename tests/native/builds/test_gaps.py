"""What tilecalc does not model matters only to a case that reaches it."""

import pytest

from tests.native.host.support import line_with, needs_compiler, write
from tilecalc.native.builds import toolchain
from tilecalc.native.builds.symbols import binutil
from tilecalc.native.builds.variant import Kernel
from tilecalc.native.failures import DoesNotCompile, NotModelled
from tilecalc.native.operator import Operator
from tilecalc.native.source.folder import find_operator
from tilecalc.native.source.statements import Structure
from tilecalc.rules.target import TARGETS
from tilecalc.spec.launch import Launch

PARTS = """#pragma once
using Pair = AscendC::complex64;
constexpr int kLimit = AscendC::MAX_LOAD3D_PAD;
constexpr int kTwice = 2 * kLimit;
#define SPILL(pipe) do { (pipe).InitSpmBuffer(64); } while (0)

template <typename T>
class Worker {
public:
    __aicore__ int Pick(const AscendC::AippParams<T>& params) { return params.cropSizeW; }  // parameter
    __aicore__ int Pick(int number) { return number; }
    __aicore__ int Crop() { return Pick(params_); }
    __aicore__ int Plain() { return Pick(kept_); }

private:
    AscendC::AippParams<T> params_;
    int kept_ = 7;
};
"""
KERNEL = """#include <cmath>
#include "kernel_operator.h"
#include "../shared/parts.h"
__global__ __aicore__ void one(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {
    AscendC::TPipe pipe;
    Worker<half> worker;
    int result = 0;
    const int choice = *(int*)tiling;
    switch (choice) {
        case 1:
            AscendC::SetAippFunctions(x);  // call
            result = 1;
            break;
        case 2: result = kTwice; break;  // constant
        case 3: result = sizeof(Pair); break;  // type
        case 4: result = worker.Crop(); break;
        case 5: SPILL(pipe); break;  // macro
        default: result = worker.Plain();
    }
\tif (choice == 6) /* 分支 */ vmax(x, x, x); else if (choice == 7) {  // intrinsic
        AscendC::MicroAPI::RegTensor<float> a, b;  // register
        AscendC::MicroAPI::Add(a, a, b);
    } else {
        result += 10;
    }
    *(int*)y = result + *(int*)x * 0;
    if (result != 17) AscendC::Trap();
}
"""
HOST = """#include "register/op_def_registry.h"
static ge::graphStatus Tile(gert::TilingContext* context) {
    const int choice = *context->GetAttrs()->GetInt(0);
    if (choice == 8) {
        matmul_tiling::MatmulApiTiling cube;  // host
        cube.SetShape(1, 1, 1);
    }
    *context->GetTilingData<int>() = choice;
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}
struct One : ops::OpDef {
    explicit One(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_INT32}).Format({ge::FORMAT_ND});
        Output("y").Follow("x");
        Attr("choice").Int();
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};
OP_ADD(One);
"""
FILES = {"one/op_kernel/one.cpp": KERNEL, "shared/op_kernel/parts.h": PARTS, "one/op_host/one.cpp": HOST}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return write(tmp_path_factory.mktemp("gaps"), FILES)


@pytest.fixture(scope="module")
def operator(root):
    with Operator(root / "one") as opened:
        yield opened


def report_of(operator, choice):
    return operator.run(Launch(shape=(1,), attrs={"choice": choice}))


@needs_compiler
@pytest.mark.slow
class TestOneOperator:
    def test_a_case_that_reaches_no_gap_gets_its_verdict(self, operator):
        assert report_of(operator, 0).ok

    @pytest.mark.parametrize(
        ("choice", "mark", "name"),
        [
            (1, "// call", "SetAippFunctions"),
            (2, "// constant", "MAX_LOAD3D_PAD"),
            (3, "// type", "complex64"),
            (4, "// parameter", "AippParams"),
            (5, "// macro", "InitSpmBuffer"),
            (6, "// intrinsic", "vmax"),
            (7, "// register", "RegTensor, which belongs to register-level code"),
            (8, "// host", "MatmulApiTiling, which belongs to matmul"),
        ],
    )
    def test_a_case_that_reaches_one_ends_at_its_line(self, root, operator, choice, mark, name):
        report = report_of(operator, choice)
        file = next(root / each for each, text in FILES.items() if mark in text)
        assert not report.ok and not report.findings
        assert f"{file}:{line_with(file, mark)}: Not modelled: " in report.reason and name in report.reason

    def test_the_next_build_runs_no_compiler(self, root, operator, monkeypatch):
        report_of(operator, 0)
        monkeypatch.setattr(toolchain, "run_compiler", None)
        with Operator(root / "one") as again:
            assert report_of(again, 0).ok


def variant_of(folder, lines, before="", target=None):
    body = f"AscendC::LocalTensor<float> t;\nif (x == nullptr) {{ {lines} }}"
    text = f'#include "kernel_operator.h"\n{before} __global__ void k(GM_ADDR x) {{ {body}\n}}\n'
    return Kernel(find_operator(write(folder, {"k.cpp": text}) / "k.cpp", target=target), None).variant()


@needs_compiler
@pytest.mark.parametrize(
    ("lines", "before", "kind", "words"),
    [
        ("AscendC::SetAippFunctions(t); AscendC::Addd(t, t, t, 8);", "", DoesNotCompile, "Addd"),
        ("AscendC::SetAippFunctions(t, lenght);", "", DoesNotCompile, "lenght"),
        ("AscendC::SetAippFunctions(t); } t.GetSize() = ; {", "", DoesNotCompile, "expected"),
        ("get_lenght(t);", "template <typename T> int get_length(T);", DoesNotCompile, "get_lenght"),
        ("valeu(t);", "template <typename T> int value(T);", DoesNotCompile, "valeu"),
        ("PipeBarrier<PIPE_V>();", "", DoesNotCompile, "PipeBarrier"),
        ("if ASCEND_IS_AIC { AscendC::Mmad(t, t, t); }", "", NotModelled, r"uses the cube .*\(Mmad\)"),
        ("", "struct Plan { TCubeTiling cube; int rows; };", NotModelled, r"uses the cube .*\(TCubeTiling\)"),
        ("t = ;\nMmad(t, t, t);", "", NotModelled, "k.cpp:4: this kernel uses the cube"),
        ("Hccl<SERVER> all;", '#include "no_such.h"\n', NotModelled, "k.cpp:4: this kernel uses communication"),
        ("t = ;", '#include "lib/matmul_intf.h"\n#if 0\nMmad(t);\n#endif\n', DoesNotCompile, "expected"),
        ("", "int spare = AscendC::GetProgramCounter();", NotModelled, "does not model AscendC::GetProgramCounter"),
    ],
)
def test_what_could_hide_a_fault_still_stops_the_build(tmp_path, lines, before, kind, words):
    with pytest.raises(kind, match=words):
        variant_of(tmp_path, lines, before)


@needs_compiler
def test_a_choice_between_a_half_and_a_float_compiles(tmp_path):
    lines = "half h = 2; auto f = *x ? h :\n x[1] ? ::std::size_t{1} * 0.5F : h; static_assert(sizeof(f) == 4);"
    assert b"reach_gap" not in variant_of(tmp_path, lines).library.read_bytes()


@needs_compiler
def test_only_an_assertion_that_cannot_compile_is_left_out(tmp_path):
    library = variant_of(tmp_path, "\nASSERT(renamed != 0 &&\n x[2]);\nASSERT(x[1] == 7);").library.read_bytes()
    assert b"x[1] == 7" in library and b"renamed" not in library and b"reach_gap" not in library


@needs_compiler
def test_a_config_that_is_a_member_of_a_class_template_compiles(tmp_path):
    before = """struct MyConfig { int size; };
    template <typename T, bool b, const MyConfig& config> int size_of() { return config.size; }
    template <typename A, typename B, bool c> struct Owner {
        static constexpr MyConfig kOwn{3};
        int size() { return size_of<int, false, kOwn>(); }
    };"""
    assert variant_of(tmp_path, "*x = Owner<char, float, true>().size();", before).library.exists()


@needs_compiler
def test_a_call_with_template_arguments_is_found_by_its_tensors(tmp_path):
    assert b"reach_gap" not in variant_of(tmp_path, "ReduceSum<float>(t, t, t, 8);").library.read_bytes()


@needs_compiler
def test_register_level_code_that_only_clang_takes_as_written(tmp_path):
    before = """template <typename T> __simd_vf__ inline void defined_later(__ubuf__ T* at);
    template <typename T, int n> struct Summer { void sum(__ubuf__ T* at); };
    template <typename T, int n> using Short = Summer<T, n>;
    template <typename T, int n> void Short<T, n>::sum(__ubuf__ T* at) { asc_vf_call<defined_later<float>>(at); }
    template <typename T> __simd_vf__ inline void defined_later(__ubuf__ T* at) {
        AscendC::Reg::RegTensor<T> value;
        Reduce<AscendC::Reg::ReduceType::SUM>(value, value, AscendC::Reg::CreateMask<T>());
        *at = clz(*at) + bcnt1(*at);
    }"""
    library = variant_of(tmp_path, "Short<float, 1>().sum((float*)t.GetPhyAddr());", before, TARGETS["3510"]).library
    assert b"reach_gap" not in library.read_bytes()
    assert "defined_later" not in binutil("nm", "--dynamic", "--undefined-only", library)


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("void f() { a(); «@b(); c(); if (d) { e(); }» }", "statement"),
        ("void f() { if (a) «@b();» else c(); d(); }", "statement"),
        ("void f() { if constexpr (a) b(); else «if (@c) d(); else e();» g(); }", "statement"),
        ("void f() { for (int i = 0; i < 3; ++i) «x[i] = {@b};» c(); }", "statement"),
        ("void f() { «do { a(); } while (@b); c();» }", "statement"),
        ("void f() { switch (a) { case A::B: «@b(); break;» default: c(); } }", "statement"),
        ("void f() { if (a) RUN(x)\n «@b();» }", "statement"),
        ("void f() { if ASCEND_IS_AIV { «@b();» } c(); }", "statement"),
        ("void f() { auto g = [&](int a) { «return @b;» }; c(); }", "statement"),
        ('void f() { «@b("}"); /* } */ c();»\n#if A\n d();\n#endif\n}', "statement"),
        ("namespace n { template <class T> struct S { public: bool operator<(S a) const { «@b();» } }; }", "statement"),
        ("struct S { S(int a) : m(a) { «@b();» } };", "statement"),
        ("class S { private: «@B<int, 2> m;» int n; };", "member"),
        ("struct S { «static constexpr int m = @B;» };", "constant"),
        ("«constexpr @B m = {1, 2}»;", "constant"),
        ("«typedef @B m;»", "alias"),
        ("inline void S<T>::f(int a, «const @B<int, 2>& m = {}», int c) {}", "parameter"),
        ("template <typename T, «const @B& m = D»> void f() {}", "template parameter"),
        ("void f() {\n#if A\n a(1,\n#else\n a(2,\n#endif\n @b); }", None),
        ("struct S : @B { int m; };", None),
        ("struct S { S() : m(@b) {} };", None),
        ("struct S { @B m, n; };", None),
        ("enum E { m = @B, n };", None),
        ("REGISTER(const @B m);", None),
        ("static bool m = @b();", None),
        ("#define M @b();\nvoid f() {}", None),
    ],
)
def test_the_piece_around_a_place(text, kind):
    """@ is the place, and the piece is between « and »."""
    plain = text.replace("«", "").replace("»", "")
    code = plain.replace("@", "")
    piece = Structure(code).piece_at(plain.index("@"))
    if kind is None:
        assert piece is None
    else:
        expected = text.replace("@", "").partition("«")[2].partition("»")[0]
        assert (piece.kind, code[piece.start : piece.end]) == (kind, expected)
        assert piece.name == ("" if kind == "statement" else "m")
