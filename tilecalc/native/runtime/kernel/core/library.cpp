#include "kernel/core/library.h"

#include <dlfcn.h>

#include "kernel/core/findings.h"

namespace tilecalc {
namespace {

const void* kernel_base = nullptr;

}  // namespace

KernelEntry load_kernel(const std::string& path) {
    void* library = dlopen(path.c_str(), RTLD_NOW);
    void* entry = library != nullptr ? dlsym(library, "tilecalc_kernel_entry") : nullptr;
    if (entry == nullptr) end_run(Ending::Unlinked, dlerror());
    Dl_info found;
    if (dladdr(entry, &found) != 0) kernel_base = found.dli_fbase;
    return reinterpret_cast<KernelEntry>(entry);
}

int64_t offset_in_kernel(const void* address) {
    Dl_info found;
    if (address == nullptr || dladdr(address, &found) == 0 || found.dli_fbase != kernel_base) return -1;
    return static_cast<const char*>(address) - static_cast<const char*>(kernel_base);
}

// One byte back is within the call, and so on its line.
__attribute__((noinline)) Site calling_site() {
    return Site::at_code(static_cast<char*>(__builtin_return_address(0)) - 1);
}

}  // namespace tilecalc
