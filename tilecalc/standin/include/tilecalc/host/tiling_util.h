// Two helpers that the open repositories' tiling functions share.
#pragma once

#include "tilecalc/host/core.h"

namespace Ops::Base {

// Arch 2201 has no register-level vector unit.
inline bool IsRegbaseSocVersion(const gert::ExtendedKernelContext* /*context*/) { return false; }
// A scalar counts as one element.
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);

}  // namespace Ops::Base
