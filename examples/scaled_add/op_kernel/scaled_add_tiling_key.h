#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

#define SCALED_ADD_DIRECT 0
#define SCALED_ADD_THROUGH_FLOAT 1

ASCENDC_TPL_ARGS_DECL(ScaledAdd,
                      ASCENDC_TPL_UINT_DECL(mode, 1, ASCENDC_TPL_UI_LIST, SCALED_ADD_DIRECT, SCALED_ADD_THROUGH_FLOAT));

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(mode, ASCENDC_TPL_UI_LIST, SCALED_ADD_DIRECT,
                                                          SCALED_ADD_THROUGH_FLOAT)));
