"""A kernel with no host, and what is said about source that does not compile."""

import pytest

from tests.native.host.support import needs_compiler, write, written_numbers
from tilecalc.errors import InputError
from tilecalc.native.builds.variant import Kernel
from tilecalc.native.failures import DoesNotCompile, NotModelled
from tilecalc.native.source.cpp_text import literal_value
from tilecalc.native.source.folder import find_operator

pytestmark = needs_compiler

WITH_LAUNCHER = """#include <torch/extension.h>
#include "acl/acl.h"
#include "kernel_operator.h"
#include "tools.h"
extern __aicore__ int64_t from_other_source(float scale);
class Table {
    static constexpr int kSlots = 2;
    aclrtStream stream;

public:
    using Key = int64_t;
    struct Row { Key keys[kSlots]; };
    void clear() { aclrtFree(stream); }
};
using Row = Table::Row;
Table* the_table() { return new Table; }
namespace demo {
struct Tiling { uint8_t small; int64_t values[2]; };
constexpr char kBrace = '{';  // }} <<<
template <typename T>
__global__ __aicore__ void round(__gm__ int64_t* y, Tiling tiling, float scale, GM_ADDR tilingData) {
    const int64_t sum = tiling.small + tiling.values[1];
    const int64_t values[] = {sum, from_other_source(scale), sizeof(T) + sizeof(Row), kFromTools, __LINE__};
    for (int at = 0; at < 5; ++at) y[at] = values[at];
}
#ifdef NEVER
void launch(int64_t* y) {
#else
void launch(int64_t* y, void* stream) {
#endif
    round<half><<<1, nullptr, stream>>>(y, {}, 1, nullptr);
}
void twice() { launch(nullptr, nullptr); }
at::Tensor run(const at::Tensor& x) { return x; }
}
#define ENTRY(name) __global__ __aicore__ void name(__gm__ int64_t* y) { y[0] = __LINE__; }
ENTRY(second)
namespace more { void start() { second<<<1, nullptr, nullptr>>>(nullptr); } }
#define START(name) name<<<1, nullptr, nullptr>>>(nullptr)
#define START_SECOND() START(second)
void start_by_macro() { START_SECOND(); }
namespace optiling {
BEGIN_TILING_DATA_DEF(Plan)
TILING_DATA_FIELD_DEF(uint32_t, rows);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Demo, Plan)
}
const std::vector<int> kSteps = {1, 2};
int first_step() { return kSteps[0]; }
void save(void* to, int rows) { memcpy(to, &rows, sizeof(rows)); }
PYBIND11_MODULE(demo, module) { module.def("run", &demo::run); }
int main() { check(aclInit(nullptr)); }
"""
TOOLS = "constexpr int kFromTools = 33;\ninline void check(aclError error) {}\n"
OTHER_SOURCES = {
    "first.asc": "__aicore__ int by2(float);\n__aicore__ int64_t from_other_source(float x) { return by2(x); }\n",
    "second.asc": "__aicore__ int by2(float x) { return x * 2; }\n",
    "unrelated.cpp": "__aicore__ int other() { return does_not_compile; }\n",
}


def variant_of(path, **options):
    return Kernel(find_operator(path, **options), None).variant()


@pytest.fixture(scope="module")
def launched(tmp_path_factory):
    files = {"demo.asc": WITH_LAUNCHER, "tools.h": TOOLS, **OTHER_SOURCES}
    return write(tmp_path_factory.mktemp("alone"), files) / "demo.asc"


def test_host_code_is_left_out_and_values_are_passed(launched):
    variant = variant_of(f"{launched}:round")
    _, tiling, scale, _ = variant.parameters
    assert [(each.name, each.role, each.size_bytes, each.dtype) for each in variant.parameters] == [
        ("y", "pointer", 0, None),
        ("tiling", "value", 24, None),
        ("scale", "value", 4, "float32"),
        ("tilingData", "tiling", 0, None),
    ]
    given = {"tiling": tiling.encode({"small": 3, "values": [0, -10]}), "scale": scale.encode(4.5)}
    assert written_numbers(variant, "y", 5, given) == [-7, 9, 18, 33, 23]
    assert tiling.decode(given["tiling"]) == {"small": 3, "values": [0, -10]}
    with pytest.raises(InputError, match="small is uint8, which cannot hold 256"):
        tiling.encode({"small": 256, "values": []})
    with pytest.raises(InputError, match="needs a value for values"):
        tiling.encode({"small": 1})


def test_the_path_chooses_the_entry_and_its_template_arguments(launched):
    assert written_numbers(variant_of(f"{launched}:second"), "y", 1, {}) == [37]
    given = {"tiling": bytes(24), "scale": bytes(4)}
    assert written_numbers(variant_of(f"{launched}:round<int64_t>"), "y", 5, given)[2] == 8 + 16
    with pytest.raises(InputError, match=r"several entries: round, second\. Choose one as .*demo.asc:NAME"):
        variant_of(launched)


@pytest.mark.parametrize(
    ("line", "kind", "words"),
    [
        ("int count = ;", DoesNotCompile, "The kernel does not compile. .*:3: expected"),
        ("AscendC::Addd(t, t, t, 8);", DoesNotCompile, ":3: .*Addd"),
        ("AscendC::Subs(t, t, 1.0f, 8);", DoesNotCompile, ":3: Subs exists only on other chips"),
        ("DTYPE_X value;", DoesNotCompile, ":3: DTYPE_X is not defined.*-D DTYPE_X=float"),
        ('#include "mine.h"', DoesNotCompile, ":3: the header mine.h was not found.*-I"),
        ("} int a = DataCopyUB2L1Impl(8); void f() {", NotModelled, ":3: tilecalc does not model DataCopyUB2L1Impl"),
        ("} int a = AscendC::AddImpl(8); void f() {", NotModelled, ":3: tilecalc does not model AscendC::AddImpl"),
        ("void AddsImpl(int); AddImpl(8);", DoesNotCompile, ":3: .*did you mean 'AddsImpl'"),
        ("AscendC::Add(t, 1);", NotModelled, ":3: tilecalc has no form of this call: Add"),
        ("} matmul::Matmul<int, int, int> product; void f() {", NotModelled, ":3: this kernel uses the cube unit"),
        ("AscendC::TPipe pipe; AscendC::TBuf<> b; pipe.InitBuffer(b, 1, 32);", DoesNotCompile, "with no count"),
    ],
)
def test_an_error_names_its_line_and_whose_gap_it_is(tmp_path, line, kind, words):
    source = f'#include "kernel_operator.h"\n__global__ void k() {{ AscendC::LocalTensor<float> t;\n{line}\n}}\n'
    with pytest.raises(kind, match=words) as raised:
        variant_of(write(tmp_path, {"k.cpp": source}))
    assert "k.cpp:3" in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("(10UL)", 10),
        ("0x1Fu", 31),
        ("010", 8),
        ("1'000", 1000),
        ("(100 + (2)) << 1", 204),
        ("true", 1),
        ("kKey", None),
    ],
)
def test_keys_are_read_as_the_compiler_reads_numbers(text, value):
    assert literal_value(text) == value


def test_a_dtype_code_gives_its_type(tmp_path):
    kernel = """#include "kernel_operator.h"
static_assert(std::is_same_v<TypeFromId<27>::type, bfloat16_t> && std::is_same_v<TypeFromId<DT_INT8>::type, int8_t>);
__global__ __aicore__ void typed(GM_ADDR y) {}
"""
    assert variant_of(write(tmp_path, {"typed.cpp": kernel}) / "typed.cpp").entry == "typed"
