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
template <typename Closure>
__attribute__((flatten)) void run_thread(void* closure) {
    (*static_cast<Closure*>(closure))();
}

template <typename Closure>
TILECALC_SIMT Body body_of(const Closure& closure) {
    return {run_thread<Closure>, &closure, sizeof(closure)};
}

// A closure copies it, and a reference in it stays one.
template <typename T>
struct Held {
    T value;
};

template <auto function, typename... Parameters>
TILECALC_SIMT auto closure_of(Held<Parameters>... held) {
    return [=]() mutable { function(held.value...); };
}

template <auto function, typename = decltype(function)>
struct Threads;

template <auto function, typename... Parameters, bool kThrowsNothing>
struct Threads<function, void (*)(Parameters...) noexcept(kThrowsNothing)> {
    // The scalar pipe reads the arguments, once.
    TILECALC_SIMT static void start(dim3 threads, Parameters... values) {
        const Argument arguments[] = {{&values, sizeof(values)}..., {}};
        run_threads(threads, body_of(closure_of<function>(Held<Parameters>{values}...)), arguments, sizeof...(values));
    }
};

template <typename Closure>
TILECALC_SIMT void run_entry(Closure closure) {
    run_entry_threads(body_of(closure));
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
