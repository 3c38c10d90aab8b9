// The logging and checking macros of the open repositories. An error's text becomes the reason for a refusal.
#pragma once

#include "tilecalc/host/system_log.h"

namespace Ops::Base {

std::string ToString(ge::DataType dtype);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);
std::string ToString(const std::vector<const gert::Shape*>& shapes);
inline std::string Shape2String(const gert::Shape& shape) { return ToString(shape); }
inline uint64_t GetTid() { return 0; }
inline const char* GetSafeStr(const char* text) { return text; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetOpInfo(const char* name) { return name; }
inline const char* GetOpInfo(const std::string& name) { return name.c_str(); }
inline const char* GetOpInfo(const gert::ExtendedKernelContext* context) { return context->GetNodeName(); }

}  // namespace Ops::Base

namespace tilecalc::host {

template <typename... Parts>
void log_parts(const char* file, int line, const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    log_error(file, line, "%s", text.str().c_str());
}

}  // namespace tilecalc::host

#ifndef OP_SUBMOD_NAME
#define OP_SUBMOD_NAME ""
#endif
#define OP_MODULE_ID OP

#ifndef unlikely
#define unlikely(condition) (condition)
#define likely(condition) (condition)
#endif

#define OP_LOGE(name, ...) TILECALC_LOG_ERROR(__VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(name, ...) TILECALC_LOG_ERROR(__VA_ARGS__)
#define OP_LOGE_LIBOPAPI_REPORT(name, ...) TILECALC_LOG_ERROR(__VA_ARGS__)
#define D_OP_LOGE(name, ...) TILECALC_LOG_ERROR(__VA_ARGS__)
// As at the toolkit's default log level, the arguments of these are not evaluated.
#define OP_LOGW(...) void()
#define OP_LOGI(...) void()
#define OP_LOGD(...) void()
#define D_OP_LOGW(...) void()
#define D_OP_LOGI(...) void()
#define D_OP_LOGD(...) void()

#define OP_CHECK_IF(failed, log, leave) \
    do {                                \
        if (failed) {                   \
            log;                        \
            leave;                      \
        }                               \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, TILECALC_LOG_ERROR("%s is null", #pointer), return ge::GRAPH_FAILED)

#define TILECALC_LOG_PARTS(...) tilecalc::host::log_parts(__FILE__, __LINE__, __VA_ARGS__)
#define TILECALC_EXPECTED(what, of, found, wanted) \
    TILECALC_LOG_PARTS("The " what " of ", of, " is ", found, ", and must be ", wanted)
#define TILECALC_BECAUSE(what, of, found, reason) \
    TILECALC_LOG_PARTS("The " what " of ", of, " is ", found, ". ", reason)

#define OP_LOGE_WITH_INVALID_INPUT(name, of) TILECALC_LOG_PARTS(of, " is missing or invalid")
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(name, of, reason) TILECALC_LOG_PARTS(of, " is invalid. ", reason)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(name, reason) TILECALC_LOG_PARTS(reason)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(name, ...) TILECALC_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(name, ...) TILECALC_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(name, ...) TILECALC_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(name, ...) TILECALC_EXPECTED("dtype", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(name, ...) TILECALC_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(name, ...) TILECALC_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(name, ...) TILECALC_EXPECTED("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(name, ...) TILECALC_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(name, ...) TILECALC_BECAUSE("shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(name, ...) TILECALC_EXPECTED("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(name, ...) TILECALC_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(name, ...) TILECALC_BECAUSE("rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(name, ...) TILECALC_EXPECTED("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(name, ...) TILECALC_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(name, ...) TILECALC_BECAUSE("size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(name, ...) TILECALC_EXPECTED("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(name, ...) TILECALC_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(name, ...) TILECALC_BECAUSE("format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(name, ...) TILECALC_EXPECTED("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(name, ...) TILECALC_BECAUSE("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(name, ...) TILECALC_BECAUSE("dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(name, ...) TILECALC_EXPECTED("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(name, ...) TILECALC_BECAUSE("tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(name, ...) TILECALC_EXPECTED("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(name, ...) TILECALC_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(name, ...) TILECALC_BECAUSE("value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(name, ...) TILECALC_EXPECTED("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(name, ...) TILECALC_BECAUSE("length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(name, ...) TILECALC_EXPECTED("stride", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG(name, file, ...) TILECALC_EXPECTED("setting", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(name, file, ...) TILECALC_BECAUSE("setting", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON(name, file, ...) TILECALC_BECAUSE("setting", __VA_ARGS__)
