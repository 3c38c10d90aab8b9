#include "kernel/checks/order/races.h"

#include <cstring>

#include "kernel/core/gm.h"
#include "kernel/core/rules.h"
#include "kernel/core/ub.h"

namespace tilecalc::order {
namespace {

enum class Kind : uint8_t { WithinCore, AcrossCores, SharedLine, LeftInCache, NotFollowed, OtherValues };

// Each pair of lines gets one finding of each kind.
Finding* report_pair(Kind kind, Severity severity, const Party& shown, const Party& other, const Place& place) {
    const int64_t other_line =
        other.site.line() != 0 ? other.site.line() : reinterpret_cast<intptr_t>(other.site.code_address());
    Finding* finding = report_on(shown.core, other.core, Code::Race, shown.site, severity,
                                 other_line * 8 + static_cast<int64_t>(kind));
    if (finding == nullptr) return nullptr;
    finding->related = other.site;
    if (place.memory != Access::kUb) {
        const Allocation& tensor = allocations()[place.memory];
        finding->operand = tensor.name;
        finding->start = tensor.element_at(place.bytes.start);
        finding->stop = tensor.elements_to(place.bytes.stop);
    }
    return finding;
}

std::string bytes_text(const Place& place) {
    const Range bytes = place.bytes;
    if (place.memory != Access::kUb) {
        return text("bytes ", range_text(bytes.start, bytes.stop), " of ", allocations()[place.memory].name);
    }
    return ub_bytes_text(place.buffer, bytes.start, bytes.stop);
}

const char* verb(const Party& party) {
    return party.use == kRead ? "reads" : party.use == kWrite ? "writes" : "atomically updates";
}

std::string on_pipe(const Party& party) {
    return text(call_at(party.call, party.site), " (pipe ", pipe_of(party.lane), ")");
}

std::string on_core(const Party& party) {
    return text(call_at(party.call, party.site), " (core ", party.core, ", pipe ", pipe_of(party.lane), ")");
}

const char* doubt_text(Doubt doubt) {
    if (doubt == Doubt::Polling)
        return "The kernel's own polling may order the two cores, but the reference does not promise that.";
    if (doubt == Doubt::Padding) return "That is harmless only if these last bytes of the atomic store change nothing.";
    return "Nothing orders the two cores.";
}

const char* excuse_text(Excuse excuse) {
    if (excuse == Excuse::Delay) return " It does wait for work that was issued later, which is likely long enough.";
    if (excuse == Excuse::CompilerFlags)
        return " Auto-sync may order them by chance, with its flags for a scalar write between the two.";
    if (excuse == Excuse::Polling) return " The kernel's own polling may order the two, but tilecalc cannot follow it.";
    if (excuse == Excuse::SameValues)
        return " That is harmless if these elements keep their places, which only a case with values shows.";
    if (excuse == Excuse::MayBeUnused) return " The two store different values, and either may come last.";
    return "";
}

const char* queue_advice(Lane earlier, Lane later) {
    if (earlier == kLoad && later == kVector) return " EnQue and DeQue of a VECIN queue do this.";
    if (earlier == kVector && later == kStore) return " EnQue and DeQue of a VECOUT queue do this.";
    if (earlier == kVector && later == kLoad) return " A VECIN queue does this if FreeTensor follows the last use.";
    if (earlier == kStore && later == kVector) return " A VECOUT queue does this if FreeTensor follows the last use.";
    if (earlier != kScalar && later != kScalar) return " A TQueBind from VECIN to VECOUT does this for its buffers.";
    return "";
}

std::string missing_order(const Party& first, const Party& second) {
    const Lane earlier = first.lane;
    const Lane later = second.lane;
    const auto is_plain_scalar = [](const Party& party) { return party.lane == kScalar && party.use != kAtomic; };
    const std::string event = event_name(earlier, later);
    const bool compiler_would =
        is_plain_scalar(first) || is_plain_scalar(second) || (earlier == kVector && later == kVector);
    const char* ending = compiler_would ? " With auto-sync on, the compiler does this." : "";
    if (earlier == later) return text("Call PipeBarrier<PIPE_", pipe_of(later), ">() between the two.", ending);
    return text("Order them with the event ", event, ": call SetFlag<HardEvent::", event,
                "> after the earlier call, and WaitFlag before the later one.", queue_advice(earlier, later), ending);
}

}  // namespace

std::string event_name(Lane from, Lane to) { return text(pipe_of(from), "_", pipe_of(to)); }

std::string call_at(const char* call, Site site) {
    if (site.line() != 0) return text(call, " at ", line_of(site));
    return std::strcmp(call, "pointer") == 0 ? "`*pointer`" : call;
}

Severity severity_within_core(const Party& earlier, const Party& later, Excuse excuse) {
    // The later call starts after the earlier one in both, and shipped operators count on that being enough.
    const bool is_vector_chain = earlier.lane == kVector && later.lane == kVector;
    const bool follows_scalar_read = earlier.lane == kScalar && earlier.use == kRead;
    return is_vector_chain || follows_scalar_read || excuse != Excuse::None ? Severity::Warning : Severity::Error;
}

void report_race_within_core(const Party& earlier, const Party& later, const Place& place, Excuse excuse) {
    const Kind kind = excuse == Excuse::MayBeUnused ? Kind::OtherValues : Kind::WithinCore;
    Finding* finding = report_pair(kind, severity_within_core(earlier, later, excuse), later, earlier, place);
    if (finding == nullptr) return;
    finding->message = text(on_pipe(later), " ", verb(later), " ", bytes_text(place), ". Before it, ", on_pipe(earlier),
                            " ", verb(earlier), " them, and nothing waits for that to end.", excuse_text(excuse));
    finding->help = missing_order(earlier, later);
    if (excuse == Excuse::StoredTwice) finding->help += " If both store the same values, their order does not matter.";
    finding->is_open_choice = excuse == Excuse::MayBeUnused;
}

void report_race_across_cores(const Party& first, const Party& second, const Place& place, Doubt doubt) {
    const Severity severity = doubt == Doubt::None ? Severity::Error : Severity::Warning;
    Finding* finding = report_pair(Kind::AcrossCores, severity, second, first, place);
    if (finding == nullptr) return;
    finding->message = text(on_core(second), " ", verb(second), " ", bytes_text(place), " while ", on_core(first), " ",
                            verb(first), " them. ", doubt_text(doubt));
    finding->help = "Call SyncAll on every core between the two, or give each core bytes of its own.";
}

void report_shared_line(const Party& scalar_write, const Party& other_write, const Place& line) {
    Finding* finding = report_pair(Kind::SharedLine, Severity::Error, scalar_write, other_write, line);
    if (finding == nullptr) return;
    finding->message = text(on_core(scalar_write), " and ", on_core(other_write), " write into one cache line, ",
                            bytes_text(line), ". A scalar write goes out as a whole line, so it can undo the other.");
    finding->help = text("Split the tensor between cores at multiples of ", limits().cache_line_bytes,
                         " B, or collect the values in the UB and store them with DataCopyPad.");
}

void report_write_left_in_cache(const Party& scalar_write, const Party& later, const Place& place) {
    Finding* finding = report_pair(Kind::LeftInCache, Severity::Warning, later, scalar_write, place);
    if (finding == nullptr) return;
    finding->message =
        text(on_core(later), " ", verb(later), later.use == kRead ? " " : " in the cache line of ", bytes_text(place),
             ", but what ", on_core(scalar_write), " wrote there may still be in that core's data cache.");
    finding->help = "Call DataCacheCleanAndInvalid after the scalar write, and before any SyncAll that follows it.";
}

void report_reads_not_followed(const Party& write, int32_t memory) {
    Finding* finding = report(Code::Race, write.site, Severity::Warning, static_cast<int64_t>(Kind::NotFollowed));
    if (finding == nullptr) return;
    finding->message = text(write.call, " writes to the input ", allocations()[memory].name,
                            ". Its reads were too scattered to follow, so races between them and this write were "
                            "not looked for.");
    finding->help = "Declare a tensor that the kernel changes as an output too, or try a smaller case.";
}

}  // namespace tilecalc::order
