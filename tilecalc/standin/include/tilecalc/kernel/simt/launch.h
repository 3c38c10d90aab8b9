// Starting threads, and what a thread knows of itself.
#pragma once

#include "tilecalc/kernel/simt/runtime.h"

#define __simt_vf__
#define __simt_callee__
#define __callee__
// A copy of the source checks the bound, in the function's body.
#define __launch_bounds__(...)
#define LAUNCH_BOUND(...)
#define __maxnreg__(...)

// Constant for one thread, so their loads need no hooks.
extern const dim3 threadIdx, blockDim, blockIdx, gridDim;

namespace tilecalc::simt {

// g++ calls no hook for a struct, such as a half, that a function takes from memory or returns to it. So all is
// inlined.
template <typename Body>
__attribute__((flatten)) void run_thread(void* body) {
    (*static_cast<Body*>(body))();
}

template <auto function, typename = decltype(function)>
struct Threads;

template <auto function, typename... Parameters, bool kThrowsNothing>
struct Threads<function, void (*)(Parameters...) noexcept(kThrowsNothing)> {
    // The scalar pipe reads the arguments, once.
    TILECALC_SIMT static void start(dim3 threads, Parameters... values) {
        const Argument arguments[] = {{&values, sizeof(values)}..., {}};
        auto body = [&] { function(values...); };
        run_threads(threads, run_thread<decltype(body)>, &body, arguments, sizeof...(values));
    }
};

template <typename Body>
TILECALC_SIMT void run_entry(Body body) {
    run_entry_threads(run_thread<Body>, &body);
}

template <typename T>
TILECALC_SIMT T& static_variable(int number, Site site = Site::here()) {
    return *static_cast<T*>(static_ub(sizeof(T), number, site));
}

constexpr unsigned along(const dim3& all, int32_t axis) { return axis == 0 ? all.x : axis == 1 ? all.y : all.z; }

}  // namespace tilecalc::simt

namespace AscendC {

template <auto function, typename... Arguments>
TILECALC_SIMT auto asc_vf_call(dim3 threads, Arguments&&... arguments) -> decltype(void(function(arguments...))) {
    tilecalc::simt::Threads<function>::start(threads, arguments...);
}

namespace Simt {

using Dim3 = dim3;

template <auto function, typename... Arguments>
TILECALC_SIMT void VF_CALL(Dim3 threads, Arguments&&... arguments) {
    tilecalc::simt::Threads<function>::start(threads, arguments...);
}

template <int32_t axis = 0>
TILECALC_SIMT uint32_t GetThreadIdx() {
    return tilecalc::simt::along(threadIdx, axis);
}
template <int32_t axis = 0>
TILECALC_SIMT uint32_t GetThreadNum() {
    return tilecalc::simt::along(blockDim, axis);
}
TILECALC_SIMT uint32_t GetBlockIdx() { return blockIdx.x; }
TILECALC_SIMT uint32_t GetBlockNum() { return gridDim.x; }
constexpr int32_t GetWarpSize() { return warpSize; }

using AscendC::printf;
using AscendC::PRINTF;

}  // namespace Simt
}  // namespace AscendC

using AscendC::asc_vf_call;

namespace cce {

using ::dim3;

}  // namespace cce

// tilecalc has no cache for threads, so these are plain loads and stores, and hints.
template <typename T>
TILECALC_SIMT std::remove_cv_t<T> asc_ldcg(T* address) {
    return *address;
}
template <typename T>
TILECALC_SIMT std::remove_cv_t<T> asc_ldca(T* address) {
    return *address;
}
template <typename T>
TILECALC_SIMT void asc_stcg(T* address, tilecalc::Exactly<T> value) {
    *address = value;
}
template <typename T>
TILECALC_SIMT void asc_stwt(T* address, tilecalc::Exactly<T> value) {
    *address = value;
}
inline void asc_dcci_single(const volatile void*) {}
inline void asc_dcci_entire(const volatile void*) {}
inline void __builtin_cce_dcci(const volatile void*, int, int) {}
inline void asc_nop() {}

inline unsigned __isGlobal(const void* at) { return tilecalc::simt::space_of(at) == tilecalc::simt::Space::Global; }
inline unsigned __isUbuf(const void* at) { return tilecalc::simt::space_of(at) == tilecalc::simt::Space::Ub; }
inline unsigned __isLocal(const void* at) { return tilecalc::simt::space_of(at) == tilecalc::simt::Space::Local; }
