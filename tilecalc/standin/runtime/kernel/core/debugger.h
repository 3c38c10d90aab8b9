// Where gdb stops. See native/run/debugger.py.
#pragma once

namespace tilecalc {

enum class DebugEvent { Error, Warning, WatchedStore };

__attribute__((cold)) void tell_debugger(DebugEvent event);

}  // namespace tilecalc
