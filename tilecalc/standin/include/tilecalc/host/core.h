// What every host source is compiled with. Real hosts count on the toolkit's headers to include the standard library.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cinttypes>
#include <climits>
#include <cmath>
#include <csignal>
#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <limits>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "tilecalc/host/context.h"
#include "tilecalc/host/op_def.h"
#include "tilecalc/host/platform.h"
#include "tilecalc/host/registry.h"
#include "tilecalc/host/securec.h"
#include "tilecalc/host/tiling_def.h"

// The toolkit's headers leak these names, and real hosts use them bare.
using std::map;     // NOLINT(misc-unused-using-decls)
using std::string;  // NOLINT(misc-unused-using-decls)
using std::vector;  // NOLINT(misc-unused-using-decls)

// Sources open these namespaces whether or not they use anything in them.
namespace AscendC {}
namespace matmul_tiling {}
namespace Ops::Base {}

// It marks what opbase exports.
#define OPBASE_API
