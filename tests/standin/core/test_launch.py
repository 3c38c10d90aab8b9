"""What a kernel is given: tensor lists and the workspace."""

import numpy as np
import pytest

from tests.standin.harness import LIMITS, RUNNER, build, run
from tilecalc.native.child.kernel_records import KernelRequest, ListMember, Memory
from tilecalc.native.child.shared_bytes import SharedBytes

PROGRAM = """
void kernel(uint8_t** tensors, const int64_t* n) {
    auto* out = reinterpret_cast<int64_t*>(tensors[0]);
    if (n[0] != 0) {
        auto* own = reinterpret_cast<int64_t*>(tensors[1]);
        own[n[0]] = 5;
        out[0] = reinterpret_cast<int64_t*>(GetUserWorkspace(tensors[1]))[n[0]];
        return;
    }
    ListTensorDesc list(tensors[1]);
    TensorDesc<int64_t> desc;
    uint64_t dims[8];
    desc.SetShapeAddr(dims);
    list.GetDesc(desc, 1);
    // Many kernels read the addresses without the API.
    auto* words = reinterpret_cast<uint64_t*>(tensors[1]);
    const int64_t values[] = {list.GetSize(), int64_t(desc.GetDim()), int64_t(desc.GetShape(1)),
                              desc.GetDataObj().GetValue(5), list.GetDataPtr<int64_t>(0)[1],
                              *reinterpret_cast<int64_t*>(words[words[0] / 8 + 1])};
    for (int at = 0; at < 6; ++at) out[at] = values[at];
}
"""


def test_a_tensor_list():
    def tensor(role, values):
        return Memory("x", role, 8 * len(values), 8, SharedBytes.of(np.array(values, np.int64).tobytes()))

    memories = [
        tensor("tiling", [0]),
        tensor("output", [0] * 6),
        Memory("list", "list", members=(ListMember(3, (2,)), ListMember(4, (2, 3)))),
        tensor("input", [10, 11]),
        tensor("input", range(20, 26)),
    ]
    recording = RUNNER.run(KernelRequest(build(PROGRAM), memories, [0, 1, 2], 1, LIMITS))
    assert (memories[1].data.array(np.int64).tolist(), recording.findings) == ([2, 2, 3, 25, 11, 20], ())


@pytest.mark.parametrize(
    ("asked", "codes"),
    [(2**24 + 800, set()), (2**24 + 512, {"allocator-slack", "gm-write-oob"}), (800, {"gm-read-oob", "gm-write-oob"})],
)
def test_the_kernel_gets_the_workspace_after_the_systems_part(asked, codes):
    result = run(PROGRAM, [], [((1,), np.int64)], [99], workspace_bytes=asked, framework_launch=True)
    assert result.codes == codes
    assert asked < 2**24 or result.outputs[0].tolist() == [5]


def test_the_memory_for_reported_shapes_has_no_system_part():
    program = "void kernel(uint8_t** tensors, const int64_t*) { tensors[0][0] = 7; tensors[1][0] = 9; }"
    memories = [
        Memory("numbers", "tiling", 8, 8, SharedBytes.of(bytes(8))),
        Memory("shapes", "workspace", 72),
        Memory("workspace", "workspace", 2**24 + 32),
    ]
    recording = RUNNER.run(KernelRequest(build(program), memories, [0, 1, 2], 1, LIMITS, framework_launch=True))
    assert (recording.status, recording.findings) == ("finished", ())
