// The toolkit's lowest logging layer, on which the repositories build their own macros. Only errors are kept.
#pragma once

#include "tilecalc/host/core.h"

namespace tilecalc::host {
void log_error(const char* file, int line, const char* format, ...);
}  // namespace tilecalc::host

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_EVENT 16
// The number of the operators' module in the log.
enum { OP = 63 };

#define TILECALC_LOG_ERROR(...) tilecalc::host::log_error(__FILE__, __LINE__, __VA_ARGS__)
#define TILECALC_LOG(level, ...) ((level) == DLOG_ERROR ? TILECALC_LOG_ERROR(__VA_ARGS__) : void())

inline int CheckLogLevel(int /*module*/, int level) { return level == DLOG_ERROR ? 1 : 0; }
inline int AlogCheckDebugLevel(int module, int level) { return CheckLogLevel(module, level); }
#define DlogRecord(module, level, ...) TILECALC_LOG(level, __VA_ARGS__)
#define DlogSub(module, submodule, level, ...) TILECALC_LOG(level, __VA_ARGS__)
#define AlogRecord(module, type, level, ...) TILECALC_LOG(level, __VA_ARGS__)
#define dlog_error(module, ...) TILECALC_LOG_ERROR(__VA_ARGS__)
#define dlog_warn(...) void()
#define dlog_info(...) void()
#define dlog_debug(...) void()

#define ASC_CPU_LOG_ERROR(...) TILECALC_LOG_ERROR(__VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) void()
#define ASC_CPU_LOG_INFO(...) void()
#define ASC_CPU_LOG_DEBUG(...) void()

#define REPORT_INNER_ERR_MSG(code, ...) TILECALC_LOG_ERROR(__VA_ARGS__)
#define REPORT_INNER_ERROR(code, ...) TILECALC_LOG_ERROR(__VA_ARGS__)
#define REPORT_CALL_ERROR(code, ...) TILECALC_LOG_ERROR(__VA_ARGS__)
// These repeat, by catalogue number, what the caller has just logged.
#define REPORT_PREDEFINED_ERR_MSG(...) void()
#define REPORT_INPUT_ERROR(...) void()
