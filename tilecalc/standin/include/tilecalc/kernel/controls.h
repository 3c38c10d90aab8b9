// A core's control register, and the calls that let cores take turns.
#pragma once

#include "tilecalc/kernel/vector/operands.h"

namespace AscendC {

enum class SaturationMode : uint8_t { FLOAT, CAST };

}  // namespace AscendC

namespace tilecalc {

void set_saturation(AscendC::SaturationMode mode, bool is_on);
bool saturates(AscendC::SaturationMode mode);
void set_control_bits(int first, int last, int64_t value, Site site);
void reset_control_bits(int first, int last, Site site);
int64_t control_bits(int first, int last, Site site);
void set_control_register(uint64_t bits, Site site);

void prepare_turns(const Global& flags, const Local& copy, Site site);
void wait_for_turn(const Global& flags, const Local& copy, Site site);
void pass_turn(const Global& flags, const Local& copy, Site site);

}  // namespace tilecalc

namespace AscendC {

template <SaturationMode mode>
void SetSaturationFlag(bool enableSat) {
    tilecalc::set_saturation(mode, enableSat);
}

template <SaturationMode mode>
bool GetSaturationFlag() {
    return tilecalc::saturates(mode);
}

template <int8_t startBit, int8_t endBit>
void SetCtrlSpr(int64_t value, TILECALC_SITE) {
    tilecalc::set_control_bits(startBit, endBit, value, site);
}

template <int8_t startBit, int8_t endBit>
void ResetCtrlSpr(TILECALC_SITE) {
    tilecalc::reset_control_bits(startBit, endBit, site);
}

template <int8_t startBit, int8_t endBit>
int64_t GetCtrlSpr(TILECALC_SITE) {
    return tilecalc::control_bits(startBit, endBit, site);
}

inline void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& gmWorkspace,
                                          const LocalTensor<int32_t>& ubWorkspace, TILECALC_SITE) {
    tilecalc::prepare_turns(gmWorkspace.operand(), ubWorkspace.operand(), site);
}

inline void WaitPreBlock(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                         TILECALC_SITE) {
    tilecalc::wait_for_turn(gmWorkspace.operand(), ubWorkspace.operand(), site);
}

inline void NotifyNextBlock(const GlobalTensor<int32_t>& gmWorkspace, const LocalTensor<int32_t>& ubWorkspace,
                            TILECALC_SITE) {
    tilecalc::pass_turn(gmWorkspace.operand(), ubWorkspace.operand(), site);
}

// These concern a profiler, or the kernels before and after this one.
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
template <pipe_t vectorPipe = PIPE_MTE3, pipe_t cubePipe = PIPE_FIX, bool force = false>
void SetNextTaskStart() {}
template <bool force = false>
void WaitPreTaskEnd() {}

}  // namespace AscendC
