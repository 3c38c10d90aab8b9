// What a kernel asks about its launch: the kernel type, the workspace, tensor lists and shapes.
#include "tilecalc/kernel/system.h"

#include <cstring>

#include "kernel/core/arena.h"
#include "kernel/core/findings.h"
#include "kernel/core/gm.h"
#include "kernel/core/rules.h"
#include "kernel/core/watchdog.h"
#include "tilecalc/kernel/debug.h"
#include "tilecalc/kernel/tensor_list.h"

namespace tilecalc {
namespace {

KernelMetaType declared_type = KERNEL_TYPE_MAX;
bool type_is_for_this_key = false;
uint8_t* workspace_start = nullptr;
std::vector<AscendC::ShapeInfo> shapes(1);

const Allocation& list_at(const void* list, Site site) {
    const int32_t memory = tensor_near(list);
    if (memory < 0 || allocations()[memory].role != Role::List || allocations()[memory].start != list) {
        stop_kernel("a ListTensorDesc of something that is no tensor list", site);
    }
    return allocations()[memory];
}

}  // namespace

uint64_t tiling_key() { return request().tiling_key; }

void declare_kernel_type(KernelMetaType type, bool is_default, Site site) {
    if (is_default && type_is_for_this_key) return;
    declared_type = type;
    type_is_for_this_key = !is_default;
    const bool uses_cube = type == KERNEL_TYPE_AIC_ONLY || type == KERNEL_TYPE_MIX_AIC_1_0 ||
                           type == KERNEL_TYPE_MIX_AIC_1_1 || type == KERNEL_TYPE_MIX_AIC_1_2;
    if (uses_cube) not_modelled(site, "a kernel type with cube cores (matmul is out of scope)");
}

KernelMetaType kernel_type() { return declared_type; }
uint8_t* system_workspace() { return workspace_start; }

void set_system_workspace(uint8_t* workspace) {
    if (workspace_start == nullptr) workspace_start = workspace;
}

uint8_t* user_workspace(uint8_t* workspace) {
    const auto start = reinterpret_cast<uintptr_t>(workspace_start != nullptr ? workspace_start : workspace);
    return reinterpret_cast<uint8_t*>(start + limits().system_workspace_bytes);
}

int64_t usable_ub_bytes() { return limits().usable_ub_bytes; }

int64_t next_cycle() {
    static int64_t cycle = 0;
    // A loop that waits for the clock is not endless.
    ++writes_off_stack;
    return cycle += 1000;
}

uint32_t list_size(const void* list, Site site) {
    const Allocation& words = list_at(list, site);
    return static_cast<uint32_t>((words.bytes - *static_cast<const int64_t*>(list)) / sizeof(uint64_t));
}

ListMember list_member(const void* list, uint32_t index, Site site) {
    if (const uint32_t size = list_size(list, site); index >= size)
        stop_kernel(text("tensor ", index, " of a list of ", size).c_str(), site);
    const auto* words = static_cast<const uint64_t*>(list);
    const uint64_t* shape = words + 1;
    for (uint32_t before = 0; before < index; ++before) shape += 1 + static_cast<uint32_t>(*shape);
    return {reinterpret_cast<uint8_t*>(words[words[0] / sizeof(uint64_t) + index]), shape + 1,
            static_cast<uint32_t>(*shape)};
}

int32_t keep_shape(const AscendC::ShapeInfo& shape) {
    for (size_t at = 0; at < shapes.size(); ++at) {
        const AscendC::ShapeInfo& kept = shapes[at];
        if (kept.shapeDim == shape.shapeDim && kept.originalShapeDim == shape.originalShapeDim &&
            kept.dataFormat == shape.dataFormat && std::memcmp(kept.shape, shape.shape, sizeof(kept.shape)) == 0 &&
            std::memcmp(kept.originalShape, shape.originalShape, sizeof(kept.originalShape)) == 0) {
            return static_cast<int32_t>(at);
        }
    }
    shapes.push_back(shape);
    return static_cast<int32_t>(shapes.size() - 1);
}

AscendC::ShapeInfo kept_shape(int32_t number) {
    return shapes[static_cast<size_t>(number) < shapes.size() ? number : 0];
}

}  // namespace tilecalc
