#include "child/blocks.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>

namespace tilecalc::worker {

ReachedBlocks reached_blocks;

void ReachedBlocks::follow(const void* address) {
    Dl_info library{};
    dladdr(address, &library);
    base = reinterpret_cast<uintptr_t>(library.dli_fbase);
    const auto* file = static_cast<const ElfW(Ehdr)*>(library.dli_fbase);
    const auto* segments = reinterpret_cast<const ElfW(Phdr)*>(reinterpret_cast<const char*>(file) + file->e_phoff);
    uintptr_t end = 0;
    for (const auto* segment = segments; segment != segments + file->e_phnum; ++segment) {
        if ((segment->p_flags & PF_X) != 0) end = std::max<uintptr_t>(end, segment->p_vaddr + segment->p_memsz);
    }
    words = new uint64_t[end / kBytesPerWord + 1]();
    code_end = end;
}

wire::Bits ReachedBlocks::bits() const { return {words, (code_end + kBytesPerWord - 1) / kBytesPerWord}; }

}  // namespace tilecalc::worker
