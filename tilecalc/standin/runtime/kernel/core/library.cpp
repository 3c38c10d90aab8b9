#include "kernel/core/library.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "kernel/core/findings.h"

namespace tilecalc {
namespace {

const void* kernel_base = nullptr;
// The start and the end of each part of the library that is in memory.
std::vector<std::pair<uintptr_t, uintptr_t>> segments;

int note_segments(dl_phdr_info* library, size_t /*size*/, void* /*data*/) {
    if (library->dlpi_addr != reinterpret_cast<uintptr_t>(kernel_base)) return 0;
    for (int at = 0; at < library->dlpi_phnum; ++at) {
        const auto& header = library->dlpi_phdr[at];
        const uintptr_t start = library->dlpi_addr + header.p_vaddr;
        if (header.p_type == PT_LOAD) segments.emplace_back(start, start + header.p_memsz);
    }
    return 1;
}

}  // namespace

KernelEntry load_kernel(const std::string& path) {
    void* library = dlopen(path.c_str(), RTLD_NOW);
    void* entry = library != nullptr ? dlsym(library, "tilecalc_kernel_entry") : nullptr;
    if (entry == nullptr) end_run(Ending::Unlinked, dlerror());
    Dl_info found;
    if (dladdr(entry, &found) != 0) kernel_base = found.dli_fbase;
    dl_iterate_phdr(note_segments, nullptr);
    return reinterpret_cast<KernelEntry>(entry);
}

int64_t offset_in_kernel(const void* address) {
    return is_kernel_data(address, 1) ? static_cast<const char*>(address) - static_cast<const char*>(kernel_base) : -1;
}

bool is_kernel_data(const void* start, int64_t bytes) {
    const auto first = reinterpret_cast<uintptr_t>(start);
    return std::any_of(segments.begin(), segments.end(), [&](const auto& segment) {
        return first >= segment.first && first < segment.second &&
               static_cast<uintptr_t>(bytes) <= segment.second - first;
    });
}

// One byte back is within the call, and so on its line.
__attribute__((noinline)) Site calling_site() {
    return Site::at_code(static_cast<char*>(__builtin_return_address(0)) - 1);
}

}  // namespace tilecalc
