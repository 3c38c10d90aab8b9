// The shared library that holds the user's kernel.
#pragma once

#include <cstdint>
#include <string>

namespace tilecalc {

using KernelEntry = void (*)(uint8_t** arguments);

KernelEntry load_kernel(const std::string& path);
// Where an address of code lies in the library's file, or -1 if it lies elsewhere.
int64_t offset_in_kernel(const void* address);
// Whether these bytes are the library's own, as a __gm__ table is. On the device they are in global memory.
bool is_kernel_data(const void* start, int64_t bytes);
// How many bytes from here on belong to the same variable of the library.
int64_t bytes_left_in_variable(const void* start);

}  // namespace tilecalc
