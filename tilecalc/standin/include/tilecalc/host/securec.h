// The bounds-checked C library functions that hosts use.
#pragma once

#include <cstdarg>
#include <cstddef>

using errno_t = int;
#ifndef EOK
#define EOK 0
#endif
#define SECUREC_MEM_MAX_LEN 0x7fffffffUL

extern "C" {
errno_t memset_s(void* destination, size_t capacity, int value, size_t bytes);
errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t bytes);
errno_t memmove_s(void* destination, size_t capacity, const void* source, size_t bytes);
errno_t strcpy_s(char* destination, size_t capacity, const char* source);
errno_t strncpy_s(char* destination, size_t capacity, const char* source, size_t most);
errno_t strcat_s(char* destination, size_t capacity, const char* source);
errno_t strncat_s(char* destination, size_t capacity, const char* source, size_t most);
int vsnprintf_s(char* destination, size_t capacity, size_t most, const char* format, va_list values);
int vsprintf_s(char* destination, size_t capacity, const char* format, va_list values);
int snprintf_s(char* destination, size_t capacity, size_t most, const char* format, ...);
int sprintf_s(char* destination, size_t capacity, const char* format, ...);
}
