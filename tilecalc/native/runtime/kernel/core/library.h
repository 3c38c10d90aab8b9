// The shared library that holds the user's kernel.
#pragma once

#include <cstdint>
#include <string>

namespace tilecalc {

using KernelEntry = void (*)(uint8_t** arguments);

KernelEntry load_kernel(const std::string& path);
// Where an address of code lies in the library's file, or -1 if it lies elsewhere.
int64_t offset_in_kernel(const void* address);

}  // namespace tilecalc
