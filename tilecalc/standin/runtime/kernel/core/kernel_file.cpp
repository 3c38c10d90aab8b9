#include "kernel/core/kernel_file.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <utility>
#include <vector>

#include "kernel/core/findings.h"

namespace tilecalc {
namespace {

std::string kernel_path;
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

template <typename Record>
std::vector<Record> records_in_file(size_t offset, size_t count) {
    std::vector<Record> records(count);
    std::ifstream(kernel_path, std::ios::binary)
        .seekg(static_cast<std::streamoff>(offset))
        .read(reinterpret_cast<char*>(records.data()), static_cast<std::streamsize>(count * sizeof(Record)));
    return records;
}

// Each variable's start, by its end. dladdr knows only those that the library exports.
std::map<int64_t, int64_t> variables_in_file() {
    std::map<int64_t, int64_t> starts;
    const auto* file = static_cast<const Elf64_Ehdr*>(kernel_base);
    for (const auto& section : records_in_file<Elf64_Shdr>(file->e_shoff, file->e_shnum)) {
        if (section.sh_type != SHT_SYMTAB) continue;
        for (const auto& symbol : records_in_file<Elf64_Sym>(section.sh_offset, section.sh_size / sizeof(Elf64_Sym))) {
            if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size != 0)
                starts[static_cast<int64_t>(symbol.st_value + symbol.st_size)] = static_cast<int64_t>(symbol.st_value);
        }
    }
    return starts;
}

}  // namespace

KernelEntry load_kernel(const std::string& path) {
    kernel_path = path;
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

int64_t bytes_left_in_variable(const void* start) {
    static const auto starts = variables_in_file();
    const int64_t offset = offset_in_kernel(start);
    const auto found = starts.upper_bound(offset);
    return found != starts.end() && found->second <= offset ? found->first - offset : 0;
}

__attribute__((noinline)) Site calling_site() { return site_of_call(__builtin_return_address(0)); }

}  // namespace tilecalc
