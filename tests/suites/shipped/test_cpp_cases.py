"""Cases from the text of aclnn examples and tiling tests."""

import random

import pytest

HELPERS = """
#define REQUIRE(holds, otherwise) do { if (!(holds)) { otherwise; } } while (0)
int64_t Count(const std::vector<int64_t>& axes) { int64_t n = 1; for (auto axis : axes) n *= axis; return n; }
template <class T>
int Upload(const std::vector<T>& values, const std::vector<int64_t>& axes, aclDataType type, aclTensor** made) {
    void* memory = nullptr;
    auto status = aclrtMalloc(&memory, Count(axes) * sizeof(T), ACL_MEM_MALLOC_HUGE_FIRST);
    REQUIRE(status == ACL_SUCCESS, printf("no memory: %d", status); return status);
    if (aclrtMemcpy(memory, 0, values.data(), 0, ACL_MEMCPY_HOST_TO_DEVICE) != ACL_SUCCESS) return 1;
    *made = aclCreateTensor(axes.data(), axes.size(), type, nullptr, 0, ACL_FORMAT_ND, nullptr, 0, memory);
    return 0;
}
aclTensor* Make(std::vector<int64_t> axes, aclDataType type = ACL_FLOAT) {
    aclTensor* made = nullptr;
    Upload(std::vector<float>(), axes, type, &made);
    return made;
}
"""
EXAMPLE = (
    HELPERS
    + """
constexpr int64_t ROWS = 3;  // 行数
int main() {
    std::vector<int64_t> shape = {ROWS * 2, 1 << 3};
    std::vector<float> values(Count(shape), 0.5f);
    for (size_t i = 0; i < values.size(); ++i) values[i] = std::sin(i);
    std::vector<int32_t> picks;
    for (int i = 0; i < ROWS; i++) picks.push_back(5 - 2 * i);
    aclTensor *self = nullptr, *index = nullptr;
    Upload(values, shape, aclDataType::ACL_FLOAT16, &self);
    Upload(picks, {ROWS}, ACL_INT32, &index);
    shape[0] = picks.size();
    char mode[] = "max";
    REQUIRE(aclnnPickRowsGetWorkspaceSize(self, index, nullptr, -2, 1e-3, mode, Make(shape, ACL_FLOAT16), &size, &run)
            == ACL_SUCCESS, return 1);
}
"""
)


def example(folder, body, before=""):
    folder.write("examples/test_aclnn_op.cpp", f"{HELPERS}{before}\nint main(int argc, char** argv) {{ {body} }}")
    return folder.shown()


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_an_example_is_followed_through_its_helpers_and_loops(folder, line_end):
    folder.write("examples/test_aclnn_pick_rows.cpp", EXAMPLE.replace("\n", line_end))
    assert folder.shown() == [
        "x=6x8:float16 indices=3:int32 -> y=3x8:float16 axis=-2 epsilon=0.001 mode=max indices@5,3,1"
    ]
    [case] = folder.cases()
    assert (case.source, case.is_firm) == ("aclnn example", False)
    assert "aclnnPickRowsGetWorkspaceSize" in EXAMPLE.split("\n")[case.line - 1]


@pytest.mark.parametrize(
    ("before", "body", "lengths"),
    [
        ("", "for (int n : {4, 9, 4}) Go(n);", [4, 9]),
        ("", "Go(-7 / 2 + 10); Go(static_cast<int>(2.9) % 3); Go(0x10UL);", [7, 2, 16]),
        ("", "Go(argc > 1 ? atoi(argv[1]) : 12);", [12]),
        ("", "auto twice = [&](int n) { Go(2 * n); }; twice(3);", [6]),
        (
            "struct C { int n; int times = 2; }; C table[] = {{3}, {5, 1}};",
            "for (auto& c : table) Go(c.n * c.times);",
            [6, 5],
        ),
        ("#define N 21\n#if 0\nint n = 1;\n#else\nint n = 2;\n#endif", "Go(N * n);", [42]),
        ("void Grow(int& n, int m) { n++; m++; }", "int n = 1, m = 1; Grow(n, m); Go(10 * n + m);", [21]),
        (
            "int Of(aclDataType t) { switch (t) { case ACL_INT8: return 1; default: return 4; } }",
            "Go(Of(ACL_INT8));",
            [1],
        ),
        ("", "int n[3] = {8}; Go(n[0] + n[2]);", [8]),
        ("", "/* Go(1); */ Go(2); // Go(3);\n", [2]),
        # What the text does not tell is never made up.
        ("", "Go(rand());", []),
        ("", "int n = 0; for (int i = 0; i < 100000; ++i) n += 1; Go(n);", []),
        ("", "int n = 1; while (Waiting()) n *= 2; Go(n); Go(3);", [3]),
        ("int Deep(int n) { return Deep(n) + Deep(n); }", "Go(5); Go(Deep(1));", [5]),
    ],
)
def test_the_forms_in_which_a_length_is_written(folder, before, body, lengths):
    folder.definition = folder.define("Neg", "x", "y")
    go = "\nvoid Go(int64_t n) { aclnnNegGetWorkspaceSize(Make({n}), Make({n}), &size, &run); }"
    assert example(folder, body, before + go) == [f"x={n}:float32 -> y={n}:float32" for n in lengths]


def test_lists_scalars_arrays_and_smart_pointers(folder):
    folder.definition = folder.define("Stack", "x* alpha sizes!:int64", "y", [("flags", "list_bool", None)])
    body = """
        std::unique_ptr<aclTensor> first(nullptr);
        first.reset(Make({2}));
        aclTensor* members[] = {first.get(), Make({3})};
        float alpha = 1.5f;
        std::vector<int64_t> sizes{2, 3};
        bool flags[2] = {true, false};
        aclnnStackGetWorkspaceSize(aclCreateTensorList(members, 2), aclCreateScalar(&alpha, ACL_FLOAT),
            aclCreateIntArray(sizes.data(), 2), aclCreateBoolArray(&flags[0], 2), Make({5}), &size, &run);"""
    assert example(folder, body) == [
        "x=2:float32 x=3:float32 alpha=1 sizes=2 -> y=5:float32 flags=[true,false] alpha@1.5 sizes@2,3"
    ]


def test_the_header_names_the_parameters(folder):
    folder.write(
        "op_api/aclnn_pick.h",
        """aclnnStatus aclnnPickGetWorkspaceSize(const aclTensor* biasOptional, /* m, n */ const aclTensor* self,
           double eps, int64_t dim, const aclTensor* index, aclTensor* out, uint64_t* size, aclOpExecutor** run);""",
    )
    body = "aclnnPickGetWorkspaceSize(Make({8}), Make({4, 8}), 1, 0, Make({2}, ACL_INT32), Make({2, 8}), &s, &r);"
    assert example(folder, body) == ["x=4x8:float32 indices=2:int32 bias=8:float32 -> y=2x8:float32 axis=0 epsilon=1"]


def test_dtypes_that_aclnn_casts_are_left_open(folder):
    body = "aclnnPickGetWorkspaceSize(Make({4}, ACL_DOUBLE), Make({2}, ACL_INT64), Make({2}, ACL_DOUBLE), &s, &r);"
    assert example(folder, body) == ["x=4 indices=2 -> y=2"]


PARA = """
struct Row { std::vector<int64_t> shape; ge::DataType dtype; ge::graphStatus status; };
gert::StorageShape Stored(const std::vector<int64_t>& axes) {
    gert::StorageShape shape;
    for (auto axis : axes) { shape.MutableOriginShape().AppendDim(axis); shape.MutableStorageShape().AppendDim(axis); }
    return shape;
}
TEST_F(Tiling, plain) {
    int32_t picks[] = {1, 0};
    gert::TilingContextPara para("PickRows",
        {{{{4, 8}, {4, 8}}, ge::DT_FLOAT16, ge::FORMAT_ND}, {{{2}, {2}}, ge::DT_INT32, ge::FORMAT_ND, true, picks}},
        {{{{2, 8}, {2, 8}}, ge::DT_FLOAT16, ge::FORMAT_ND}},
        {gert::TilingContextPara::OpAttr("dim", Ops::Math::AnyValue::CreateFrom<int64_t>(1))}, &info);
    ExecuteTestCase(para, ge::GRAPH_SUCCESS, 0);
}
TEST_F(Tiling, refused) {
    gert::TilingContextPara para("PickRows", {{{{7}, {7}}, ge::DT_FLOAT, ge::FORMAT_ND}}, {}, &info);
    EXPECT_FALSE(ExecuteTiling(para, answer));
}
TEST_F(Tiling, of_another_op) { gert::TilingContextPara para("Sort", {{{{9}, {9}}, ge::DT_FLOAT, ge::FORMAT_ND}}, {}); }
TEST_F(Tiling, dynamic) { gert::TilingContextPara para("PickRows", {{{{-1}, {-1}}, ge::DT_FLOAT, ge::FORMAT_ND}}, {}); }
TEST_P(Table, rows) {
    const Row& row = GetParam();
    gert::TilingContextPara para("PickRows",
        {{Stored(row.shape), row.dtype, ge::FORMAT_ND}, {Stored({1}), ge::DT_INT32, ge::FORMAT_ND}}, {}, &info);
    ExecuteTestCase(para, row.status);
}
const Row rows[] = {{{5, 6}, ge::DT_FLOAT, ge::GRAPH_SUCCESS}, {{3}, ge::DT_FLOAT, ge::GRAPH_FAILED}};
INSTANTIATE_TEST_SUITE_P(All, Table, testing::ValuesIn(rows));
"""
FAKER = """
void Try(gert::StorageShape x, bool hasBias, ge::graphStatus expected = ge::GRAPH_SUCCESS) {
    gert::StorageShape picks = {{2}, {2}}, bias = {{8}, {8}};
    auto holder = gert::TilingContextFaker().NodeIoNum(3, 1).IrInstanceNum({1, 1, 1})
        .InputShapes({&x, &picks, hasBias ? &bias : nullptr}).OutputShapes({&x})
        .NodeInputTd(0, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND)
        .NodeAttrs({{"axis", AnyValue::CreateFrom<int64_t>(0)}, {"eps", AnyValue::CreateFrom<float>(0.5)},
                    {"mode", AnyValue::CreateFrom<std::string>("max")}})
        .Build();
    EXPECT_EQ(tiling(holder.GetContext<gert::TilingContext>()), expected);
}
TEST(A, b) { Try({{2, 8}, {2, 8}}, true); Try({{1}, {1}}, true, ge::GRAPH_FAILED); Try({{3, 8}, {3, 8}}, false); }
"""


def test_tiling_tests_with_a_para_and_a_table(folder):
    folder.write("tests/ut/op_host/test_tiling.cpp", PARA)
    assert folder.shown() == [
        "x=4x8:float16 indices=2:int32 -> y=2x8:float16 axis=1 indices@1,0",
        "x=5x6:float32 indices=1:int32 ->",
    ]


def test_tiling_tests_with_a_faker(folder):
    folder.write("tests/ut/op_host/test_tiling.cpp", FAKER)
    assert folder.shown() == [
        "x=2x8:float32 indices=2 bias=8 -> y=2x8 axis=0 epsilon=0.5 mode=max",
        "x=3x8:float32 indices=2 -> y=3x8 axis=0 epsilon=0.5 mode=max",
    ]


@pytest.mark.parametrize("counts", ["", ".IrInstanceNum({2, 2, 1})"])
def test_the_members_of_lists_go_to_their_ports(folder, counts):
    folder.definition = folder.define("AddLists", "a* b* alpha", "y*")
    shapes = "gert::StorageShape s = {{3}, {3}}, t = {{5}, {5}}, one = {{1}, {1}};"
    faker = f"gert::TilingContextFaker(){counts}.InputShapes({{&s, &t, &s, &t, &one}}).OutputShapes({{&s, &t}});"
    folder.write("tests/test_tiling.cpp", f"TEST(A, b) {{ {shapes} {faker} }}")
    assert folder.shown() == ["a=3 a=5 b=3 b=5 alpha=1 -> y=3 y=5"]


def test_damaged_source_raises_nothing(folder):
    chance, read = random.Random(0), 0
    for _ in range(100):
        words = chance.choice([EXAMPLE, PARA, FAKER]).split(" ")
        for _ in range(4):
            words[chance.randrange(len(words))] = chance.choice([*words, "", "{", "}", "(", "0", "{}", '"', "\0"])
        folder.write("tests/test.cpp", " ".join(words))
        read += bool(folder.cases())
    assert 10 < read < 100
