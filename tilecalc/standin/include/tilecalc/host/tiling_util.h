// Two helpers that the open repositories' tiling functions share.
#pragma once

#include "tilecalc/host/core.h"

namespace Ops::Base {

bool IsRegbaseSocVersion(const gert::ExtendedKernelContext* context);
// A scalar counts as one element.
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);

}  // namespace Ops::Base
