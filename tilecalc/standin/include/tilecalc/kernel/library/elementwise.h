// The forms that the elementwise high-level calls come in.
#pragma once

#include "tilecalc/kernel/addressable.h"
#include "tilecalc/kernel/library/room.h"

namespace tilecalc::library {

// A tensor, a scalar, or nothing.
struct Source {
    Source() = default;
    template <typename Number>
    Source(const Number& number) : is_scalar(true), scalar(static_cast<double>(number)) {}
    template <typename T>
    Source(const AscendC::LocalTensor<T>& given) : is_tensor(true), tensor(given.operand()) {}
    Source(const Local& given) : is_tensor(true), tensor(given) {}

    bool is_tensor = false;
    bool is_scalar = false;
    Local tensor{};
    double scalar = 0;
};

struct Options {
    bool reuses_source = false;
    // Exp's Taylor level, SwiGLU's beta, or 1 for an exact Fmod.
    double parameter = 0;
    // The call divides by way of Reciprocal.
    bool high_performance = false;
};

void elementwise(const char* name, const Local& dst, const Source& first, const Source& second, const Room& room,
                 uint32_t count, const Options& options, Site site);
void axpy(const Local& dst, const Local& src, double scalar, const Room& room, uint32_t count, Site site);

}  // namespace tilecalc::library

// Each of these defines a call with a count, and with or without a temporary.
#define TILECALC_UNARY_WITH_COUNT(name)                                                                         \
    template <typename T, bool isReuseSource = false>                                                           \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary,      \
              uint32_t count, TILECALC_SITE) {                                                                  \
        tilecalc::library::elementwise(#name, dst.operand(), src, {}, temporary, count, {isReuseSource}, site); \
    }                                                                                                           \
    TILECALC_UNARY_WITHOUT_ROOM(name)

#define TILECALC_UNARY_WITHOUT_ROOM(name)                                                                \
    template <typename T, bool isReuseSource = false>                                                    \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, TILECALC_SITE) {     \
        tilecalc::library::elementwise(#name, dst.operand(), src, {}, {}, count, {isReuseSource}, site); \
    }                                                                                                    \
    TILECALC_ADDRESSABLE(name)

#define TILECALC_BINARY_WITH_COUNT(name)                       \
    TILECALC_COUNT_FORMS(name, LocalTensor<T>, LocalTensor<T>) \
    TILECALC_ADDRESSABLE(name)

#define TILECALC_COUNT_FORMS(name, First, Second)                                                                      \
    template <typename T, bool isReuseSource = false>                                                                  \
    void name(const LocalTensor<T>& dst, const First& src0, const Second& src1, const LocalTensor<uint8_t>& temporary, \
              uint32_t count, TILECALC_SITE) {                                                                         \
        tilecalc::library::elementwise(#name, dst.operand(), src0, src1, temporary, count, {isReuseSource}, site);     \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    void name(const LocalTensor<T>& dst, const First& src0, const Second& src1, uint32_t count, TILECALC_SITE) {       \
        tilecalc::library::elementwise(#name, dst.operand(), src0, src1, {}, count, {isReuseSource}, site);            \
    }

// These add the forms without a count, which take all of a source.
#define TILECALC_UNARY_OR_WHOLE(name)                                                                      \
    TILECALC_UNARY_WITH_COUNT(name)                                                                        \
    TILECALC_WHOLE_WITHOUT_ROOM(name)                                                                      \
    template <typename T, bool isReuseSource = false>                                                      \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& temporary, \
              TILECALC_SITE) {                                                                             \
        AscendC::name<T, isReuseSource>(dst, src, temporary, src.GetSize(), site);                         \
    }

#define TILECALC_UNARY_OR_WHOLE_WITHOUT_ROOM(name) \
    TILECALC_UNARY_WITHOUT_ROOM(name)              \
    TILECALC_WHOLE_WITHOUT_ROOM(name)

#define TILECALC_WHOLE_WITHOUT_ROOM(name)                                            \
    template <typename T, bool isReuseSource = false>                                \
    void name(const LocalTensor<T>& dst, const LocalTensor<T>& src, TILECALC_SITE) { \
        AscendC::name<T, isReuseSource>(dst, src, src.GetSize(), site);              \
    }

#define TILECALC_BINARY_OR_WHOLE(name) \
    TILECALC_BINARY_WITH_COUNT(name)   \
    TILECALC_WHOLE_FORMS(name, LocalTensor<T>, LocalTensor<T>, src0)

#define TILECALC_WHOLE_FORMS(name, First, Second, whole)                                                               \
    template <typename T, bool isReuseSource = false>                                                                  \
    void name(const LocalTensor<T>& dst, const First& src0, const Second& src1, const LocalTensor<uint8_t>& temporary, \
              TILECALC_SITE) {                                                                                         \
        AscendC::name<T, isReuseSource>(dst, src0, src1, temporary, whole.GetSize(), site);                            \
    }                                                                                                                  \
    template <typename T, bool isReuseSource = false>                                                                  \
    void name(const LocalTensor<T>& dst, const First& src0, const Second& src1, TILECALC_SITE) {                       \
        AscendC::name<T, isReuseSource>(dst, src0, src1, whole.GetSize(), site);                                       \
    }
