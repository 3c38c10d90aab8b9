// The bounds-checked C library functions. One that does not fit fails, and clears its destination.
#include "tilecalc/host/securec.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

namespace {

errno_t check(const void* destination, size_t capacity, size_t bytes) {
    if (destination == nullptr) {
        return EINVAL;
    }
    return capacity == 0 || capacity > SECUREC_MEM_MAX_LEN || bytes > capacity ? ERANGE : EOK;
}

}  // namespace

errno_t memset_s(void* destination, size_t capacity, int value, size_t bytes) {
    if (check(destination, capacity, 0) == EOK) {
        std::memset(destination, value, std::min(bytes, capacity));
    }
    return check(destination, capacity, bytes);
}

errno_t memmove_s(void* destination, size_t capacity, const void* source, size_t bytes) {
    const errno_t error = source == nullptr ? EINVAL : check(destination, capacity, bytes);
    if (error == EOK) {
        std::memmove(destination, source, bytes);
    } else {
        memset_s(destination, capacity, 0, capacity);
    }
    return error;
}

errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t bytes) {
    return memmove_s(destination, capacity, source, bytes);
}

errno_t strncpy_s(char* destination, size_t capacity, const char* source, size_t most) {
    const size_t length = source == nullptr ? 0 : strnlen(source, most);
    const errno_t error = source == nullptr ? EINVAL : check(destination, capacity, length + 1);
    if (error == EOK) {
        std::memmove(destination, source, length);
    }
    if (check(destination, capacity, 1) == EOK) {
        destination[error == EOK ? length : 0] = '\0';
    }
    return error;
}

errno_t strcpy_s(char* destination, size_t capacity, const char* source) {
    return strncpy_s(destination, capacity, source, SECUREC_MEM_MAX_LEN);
}

errno_t strncat_s(char* destination, size_t capacity, const char* source, size_t most) {
    if (destination == nullptr) {
        return EINVAL;
    }
    const size_t used = strnlen(destination, capacity);
    return strncpy_s(destination + used, capacity - used, source, most);
}

errno_t strcat_s(char* destination, size_t capacity, const char* source) {
    return strncat_s(destination, capacity, source, SECUREC_MEM_MAX_LEN);
}

int vsnprintf_s(char* destination, size_t capacity, size_t most, const char* format, va_list values) {
    if (check(destination, capacity, 1) != EOK) {
        return -1;
    }
    const size_t room = std::min(capacity - 1, most);
    const int length = std::vsnprintf(destination, room + 1, format, values);
    return length >= 0 && static_cast<size_t>(length) <= room ? length : -1;
}

int vsprintf_s(char* destination, size_t capacity, const char* format, va_list values) {
    return vsnprintf_s(destination, capacity, capacity, format, values);
}

int snprintf_s(char* destination, size_t capacity, size_t most, const char* format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsnprintf_s(destination, capacity, most, format, values);
    va_end(values);
    return length;
}

int sprintf_s(char* destination, size_t capacity, const char* format, ...) {
    va_list values;
    va_start(values, format);
    const int length = vsprintf_s(destination, capacity, format, values);
    va_end(values);
    return length;
}
