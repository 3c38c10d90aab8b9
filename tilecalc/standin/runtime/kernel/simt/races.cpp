#include "kernel/simt/races.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernel/core/findings.h"
#include "kernel/core/rules.h"
#include "kernel/core/values.h"
#include "kernel/simt/accesses.h"

namespace tilecalc::simt {
namespace {

const char* verb_of(Use use) { return use == kRead ? "reads" : use == kWrite ? "writes" : "atomically updates"; }

}  // namespace

Races races;

void Races::update(Cell& cell, LineNumber line, const Spot& spot, Update kind) {
    cell.update = static_cast<uint8_t>(kind);
    for (const Use use : {kWrite, kRead}) {
        if (is_rival(cell.turns[use])) note(cell, use, kUpdate, line, spot);
    }
    keep(cell, kUpdate, line);
}

Races::Found Races::found_at(const Cell& cell, Use earlier, Use later, LineNumber line, const Spot& spot) const {
    return {{cell.lines[earlier], earlier, threads_[cell.turns[earlier] - stretch_start_]},
            {line, later, threads_.back()},
            spot,
            static_cast<Update>(cell.update),
            1};
}

void Races::add(const Found& found) {
    const auto old = std::find_if(found_.begin(), found_.end(), [&](const Found& each) {
        return each.later.line == found.later.line && each.earlier.line == found.earlier.line;
    });
    if (old == found_.end()) return found_.push_back(found);
    ++old->count;
}

__attribute__((noinline)) void Races::note(const Cell& cell, Use earlier, Use later, LineNumber line,
                                           const Spot& spot) {
    add(found_at(cell, earlier, later, line, spot));
}

// Only each thread's last value can stay. The values before it matter only to a read.
__attribute__((noinline)) void Races::write_again(Cell& cell, LineNumber line, const Spot& spot, const uint8_t* pointer,
                                                  uint64_t old_bits, bool changes) {
    cell.is_shared = true;
    cell.has_varied = cell.has_varied || changes;
    cell.is_disputed = cell.is_disputed && cell.last_write == now_;
    if (!holds_values() || (cell.has_varied && cell.is_read_back)) return note(cell, kWrite, kWrite, line, spot);
    if (!changes || cell.is_disputed) return;
    cell.is_disputed = true;
    disputes_.push_back({found_at(cell, kWrite, kWrite, line, spot), pointer, old_bits});
}

void Races::settle_disputes() {
    for (const Dispute& each : disputes_) {
        if (std::memcmp(each.pointer, &each.others_bits, each.found.spot.bytes) != 0) add(each.found);
    }
    disputes_.clear();
}

void Races::report_race(const Found& found) const {
    // Which came first is only our order of threads, and must not choose the line.
    const auto rank = [](const Party& party) { return std::pair(party.use, site_of(party.line).code_address()); };
    const bool is_turned = rank(found.later) < rank(found.earlier);
    const Party& shown = is_turned ? found.later : found.earlier;
    const Party& other = is_turned ? found.earlier : found.later;
    const bool reads_update = shown.use == kRead && other.use == kUpdate;
    if (reads_update && found.update == Update::Compares) return;
    const bool both_write = shown.use == kWrite && other.use == kWrite;
    const char* excuse = protocols.may_order(shown.line, other.line, kWithinCore)
                             ? " The kernel's own fences and flags may order the two, but tilecalc cannot follow them."
                         : both_write && !holds_values()
                             ? " That is harmless if the values are equal, which only a smaller case shows."
                         : reads_update && found.update == Update::Settles
                             ? " That is harmless if the read only decides whether to update."
                             : "";
    const Site related = site_of(other.line);
    Finding* finding = report(Code::Race, site_of(shown.line), *excuse != 0 ? Severity::Warning : Severity::Error,
                              reinterpret_cast<intptr_t>(related.code_address()));
    if (finding == nullptr) return;
    finding->count = found.count;
    finding->related = related;
    const std::string place = describe(*finding, found.spot);
    if (both_write) {
        finding->message =
            text("Threads ", int64_t{shown.thread}, " and ", int64_t{other.thread}, " both write ", place,
                 holds_values() ? ", with different values" : "", ", and nothing decides which is last.");
        finding->help = "Give each thread places of its own, or use an atomic such as asc_atomic_add.";
    } else {
        finding->message =
            text("Thread ", int64_t{shown.thread}, " ", verb_of(shown.use), " ", place, " while thread ",
                 int64_t{other.thread}, " ", verb_of(other.use), " there. No barrier lies between them.");
        finding->help = "Call asc_syncthreads in all threads between the two. To change a shared value, use an atomic.";
    }
    finding->message += excuse;
    if (shown.thread / warpSize == other.thread / warpSize && *excuse == 0)
        finding->help += " A warp's threads often run in step, which can hide this. The reference does not promise it.";
}

void Races::end_launch() {
    disputes_.clear();
    for (const Found& each : std::exchange(found_, {})) {
        if (request().checks_order) report_race(each);
    }
    now_ = 0;
    begin_stretch();
    begin_warp();
    begin_round();
}

}  // namespace tilecalc::simt
