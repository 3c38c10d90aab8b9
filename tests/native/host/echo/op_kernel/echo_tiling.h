#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

namespace echo {
struct Chip {
    uint32_t cores;
    uint64_t ubBytes;
};

struct Counts {
    bool hasBias;
    uint16_t tensors;
};

struct Tiling : Counts {
    static constexpr int kMostParts = 3;
    Chip chip;
    int64_t partSizes[kMostParts];
    float scale;
    int8_t lastAxis;
    bool secondSwitch;
    int32_t grid[2][2];
};
}  // namespace echo

#define ECHO_LAST_MODE 40

// The modes are 4, 5, 6, 40 and 9.
ASCENDC_TPL_ARGS_DECL(Echo, ASCENDC_TPL_DATATYPE_DECL(T, ASCENDC_TPL_INPUT(0)),
                      ASCENDC_TPL_UINT_DECL(mode, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 4, 6, ECHO_LAST_MODE, 9),
                      ASCENDC_TPL_BOOL_DECL(flag, 0, 1), ASCENDC_TPL_FORMAT_DECL(format, C_FORMAT_ND, C_FORMAT_NCHW));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT16, C_DT_FLOAT),
                                     ASCENDC_TPL_UINT_SEL(mode, ASCENDC_TPL_UI_LIST, 5, ECHO_LAST_MODE),
                                     ASCENDC_TPL_BOOL_SEL(flag, 0, 1),
                                     ASCENDC_TPL_FORMAT_SEL(format, C_FORMAT_ND, C_FORMAT_NCHW),
                                     ASCENDC_TPL_KERNEL_TYPE_SEL(ASCENDC_TPL_AIV_ONLY)), );
